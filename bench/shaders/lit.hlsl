// A texture under one distant diffuse light.
#include "common.hlsl"

static const float AMBIENT = 0.3;

struct Pixel {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  Pixel pixel;
  pixel.position = mul(viewProjection, mul(world, float4(vertex.position, 1)));
  pixel.normal = mul((float3x3)world, vertex.normal);
  pixel.uv = vertex.uv;
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  float diffuse = saturate(dot(normalize(pixel.normal), normalize(lightPositions[0].xyz)));
  float3 albedo = colorMap.Sample(mapSampler, pixel.uv).rgb * tint.rgb;
  return float4(albedo * (AMBIENT + diffuse * lightColors[0].rgb), 1);
}
