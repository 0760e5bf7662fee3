// A point is in shadow if the light, looking towards it, saw something nearer.

#define ROOT_SIGNATURE                                                                          \
  "CBV(b0), RootConstants(num32BitConstants = 12, b1), DescriptorTable(SRV(t0)),"               \
  "StaticSampler(s0, filter = FILTER_COMPARISON_MIN_MAG_MIP_POINT,"                             \
  "  addressU = TEXTURE_ADDRESS_BORDER, addressV = TEXTURE_ADDRESS_BORDER,"                     \
  "  comparisonFunc = COMPARISON_LESS_EQUAL, borderColor = STATIC_BORDER_COLOR_OPAQUE_WHITE),"  \
  "StaticSampler(s1, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT,"                      \
  "  addressU = TEXTURE_ADDRESS_BORDER, addressV = TEXTURE_ADDRESS_BORDER,"                     \
  "  comparisonFunc = COMPARISON_LESS_EQUAL, borderColor = STATIC_BORDER_COLOR_OPAQUE_WHITE)"

cbuffer Scene : register(b0) {
  float4x4 worldToCamera;
  float4x4 worldToLight;
  float3 toLight;
};
cbuffer Box : register(b1) {
  float4 lowCorner;
  float4 highCorner;
  float4 paint;
};
Texture2D<float> shadowMap : register(t0);
// Beyond the map, a white border is the greatest depth, which shades nothing.
SamplerComparisonState oneTexel : register(s0);
SamplerComparisonState fourTexels : register(s1);

static const float kAmbient = 0.3;

// The three bits of a corner's number choose its x, y and z.
float4 cornerOfBox(uint corner) {
  return float4(lerp(lowCorner.xyz, highCorner.xyz, float3(corner & 1, corner >> 1 & 1, corner >> 2)), 1);
}

float4 lightVertex(uint corner : SV_VertexID) : SV_Position {
  return mul(worldToLight, cornerOfBox(corner));
}

struct Pixel {
  float4 position : SV_Position;
  float3 world : POSITION;
};

Pixel cameraVertex(uint corner : SV_VertexID) {
  float4 world = cornerOfBox(corner);
  Pixel pixel = {mul(worldToCamera, world), world.xyz};
  return pixel;
}

float4 shade(float3 world, SamplerComparisonState comparison) {
  // The light's projection is parallel, so there is no w to divide by.
  float3 seen = mul(worldToLight, float4(world, 1)).xyz;
  float2 uv = seen.xy * float2(0.5, -0.5) + 0.5;
  // The sampler compares first and filters after, so this is the share of its texels that are no nearer.
  float lit = shadowMap.SampleCmpLevelZero(comparison, uv, seen.z);
  float3 normal = normalize(cross(ddx(world), ddy(world)));
  return float4(paint.rgb * lerp(kAmbient, 1, lit * saturate(dot(normal, toLight))), 1);
}

float4 hardPixel(Pixel pixel) : SV_Target {
  return shade(pixel.world, oneTexel);
}

float4 softPixel(Pixel pixel) : SV_Target {
  return shade(pixel.world, fourTexels);
}
