// A tinted texture in perspective, for blending.
#include "common.hlsl"

struct Pixel {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  Pixel pixel;
  pixel.position = mul(viewProjection, mul(world, float4(vertex.position, 1)));
  pixel.uv = vertex.uv;
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  return colorMap.Sample(mapSampler, pixel.uv) * tint;
}
