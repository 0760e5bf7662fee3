// A texture under one distant light, whose shadow is the mean of 3x3 filtered comparisons.
#include "common.hlsl"

static const float AMBIENT = 0.35;
static const float BIAS = 0.002;
static const float TEXEL = 1.0 / 2048;

Texture2D<float> shadowMap : register(t1);

struct Pixel {
  float4 position : SV_Position;
  float4 lightPosition : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  float4 position = mul(world, float4(vertex.position, 1));
  Pixel pixel;
  pixel.position = mul(viewProjection, position);
  pixel.lightPosition = mul(lightViewProjection, position);
  pixel.normal = mul((float3x3)world, vertex.normal);
  pixel.uv = vertex.uv;
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  float3 projected = pixel.lightPosition.xyz / pixel.lightPosition.w;
  float2 centre = projected.xy * float2(0.5, -0.5) + 0.5;
  float light = 0;
  [unroll] for (int y = -1; y <= 1; ++y) {
    [unroll] for (int x = -1; x <= 1; ++x) {
      light += shadowMap.SampleCmpLevelZero(depthSampler, centre + float2(x, y) * TEXEL, projected.z - BIAS);
    }
  }
  float diffuse = saturate(dot(normalize(pixel.normal), normalize(lightPositions[0].xyz)));
  float3 albedo = colorMap.Sample(mapSampler, pixel.uv).rgb * tint.rgb;
  return float4(albedo * (AMBIENT + diffuse * (light / 9) * lightColors[0].rgb), 1);
}
