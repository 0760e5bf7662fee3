// A normal map's directions are relative to the surface: x along the texture's u, y along v, and z outwards.

#define ROOT_SIGNATURE                             \
  "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)," \
  "DescriptorTable(SRV(t0)),"                      \
  "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR)"

Texture2D normalMap : register(t0);
SamplerState bilinear : register(s0);

// The viewer looks along +Z, so the light is up, to the left and in front.
static const float3 kToLight = float3(-1, 2, -2) / 3;
static const float3 kPaint = float3(1, 0.8, 0.6);

struct Pixel {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float3 tangent : TANGENT;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(float3 position : POSITION, float3 normal : NORMAL, float3 tangent : TANGENT,
                 float2 uv : TEXCOORD) {
  Pixel pixel = {float4(position, 1), normal, tangent, uv};
  return pixel;
}

float4 light(float3 normal) {
  return float4(kPaint * saturate(dot(normalize(normal), kToLight)), 1);
}

float4 mapPixel(Pixel pixel) : SV_Target {
  return normalMap.Sample(bilinear, pixel.uv);
}

float4 flatPixel(Pixel pixel) : SV_Target {
  return light(pixel.normal);
}

float4 bumpyPixel(Pixel pixel) : SV_Target {
  float3 stored = 2 * normalMap.Sample(bilinear, pixel.uv).xyz - 1;
  float3x3 toWorld = float3x3(pixel.tangent, cross(pixel.normal, pixel.tangent), pixel.normal);
  return light(mul(stored, toWorld));
}
