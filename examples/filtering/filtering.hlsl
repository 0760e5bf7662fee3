// The shaders of the filtering demo. Colours here are linear; the textures and the target convert from and to sRGB.

cbuffer Constants : register(b0) {
  float4x4 viewProjection;
};

Texture2D colorMap : register(t0);
SamplerState colorSampler : register(s0);  // The one thing that differs between the four views.

static const float3 TO_SUN = float3(0.6, 0.74, -0.3);
static const float3 SUNLIGHT = float3(2.3, 2.1, 1.8);
static const float3 HORIZON = float3(0.86, 0.84, 0.8);
static const float3 ZENITH = float3(0.05, 0.18, 0.5);

struct Vertex {
  float3 position : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

struct Pixel {
  float4 position : SV_Position;
  float3 world : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  Pixel pixel;
  pixel.position = mul(viewProjection, float4(vertex.position, 1));
  pixel.world = vertex.position;
  pixel.normal = vertex.normal;
  pixel.uv = vertex.uv;
  return pixel;
}

float4 modelMain(Pixel pixel) : SV_Target {
  float3 normal = normalize(pixel.normal);
  float3 light = SUNLIGHT * saturate(dot(normal, TO_SUN)) + HORIZON * (0.6 + 0.3 * normal.y);
  return float4(colorMap.Sample(colorSampler, pixel.uv).rgb * light, 1);
}

float4 floorMain(Pixel pixel) : SV_Target {
  // A soft rectangle under the model stands in for its shadow.
  float outside = length(max(abs(pixel.world.xz) - float2(0.17, 0.36), 0));
  float light = lerp(0.08, 1, smoothstep(0, 0.2, outside));
  return float4(colorMap.Sample(colorSampler, pixel.uv).rgb * light, 1);
}

float4 skyMain(Pixel pixel) : SV_Target {
  float elevation = saturate(normalize(pixel.world).y);
  return float4(lerp(ZENITH, HORIZON, exp(-36 * elevation)), 1);
}
