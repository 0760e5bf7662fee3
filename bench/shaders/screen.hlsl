// The vertex shader of a pass over a whole surface.
#include "common.hlsl"

struct Pixel {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  Pixel pixel;
  pixel.position = float4(vertex.position, 1);
  pixel.uv = vertex.uv;
  return pixel;
}
