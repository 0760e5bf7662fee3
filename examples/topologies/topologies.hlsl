// Each primitive gets the colour of its leading vertex, the first that is drawn.

struct Pixel {
  float4 position : SV_Position;
  nointerpolation float4 color : COLOR;
};

Pixel vertexMain(float2 position : POSITION, float4 color : COLOR) {
  Pixel pixel = {float4(position, 0, 1), color};
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  return pixel.color;
}
