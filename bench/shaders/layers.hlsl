// A full-screen layer, whose texture coordinates `world` transforms.
#include "common.hlsl"

struct Pixel {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  Pixel pixel;
  pixel.position = float4(vertex.position, 1);
  pixel.uv = mul(world, float4(vertex.uv, 0, 1)).xy;
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  return colorMap.Sample(mapSampler, pixel.uv) * tint;
}
