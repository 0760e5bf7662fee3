// A user interface: a texture times the colour of the vertices.
#include "common.hlsl"

struct Pixel {
  float4 position : SV_Position;
  float4 color : COLOR;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(float2 position : POSITION, float2 uv : TEXCOORD, float4 color : COLOR) {
  Pixel pixel;
  pixel.position = mul(viewProjection, float4(position, 0, 1));
  pixel.color = color;
  pixel.uv = uv;
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  return pixel.color * colorMap.Sample(mapSampler, pixel.uv);
}
