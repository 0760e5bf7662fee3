// A square that fills the viewport, with no vertex buffer: draw four vertices as a triangle strip.

struct PanelPixel {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;  // From (0, 0) at the top left to (1, 1) at the bottom right.
};

PanelPixel vertexMain(uint corner : SV_VertexID) {
  PanelPixel pixel;
  pixel.uv = float2(corner & 1, corner >> 1);
  pixel.position = float4(2 * pixel.uv.x - 1, 1 - 2 * pixel.uv.y, 0, 1);
  return pixel;
}
