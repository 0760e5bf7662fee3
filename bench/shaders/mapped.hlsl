// Colour, normal and gloss maps on a sphere, under Blinn-Phong point lights.
#include "common.hlsl"

static const float AMBIENT = 0.1;
static const float SHININESS = 32;
static const float FALLOFF = 0.001;

Texture2D normalMap : register(t1);
Texture2D glossMap : register(t2);

struct Pixel {
  float4 position : SV_Position;
  float3 worldPosition : POSITION;
  float3 normal : NORMAL;
  float3 tangent : TANGENT;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  float4 position = mul(world, float4(vertex.position, 1));
  float longitude = radians(360 * vertex.uv.x);
  Pixel pixel;
  pixel.position = mul(viewProjection, position);
  pixel.worldPosition = position.xyz;
  pixel.normal = mul((float3x3)world, vertex.normal);
  pixel.tangent = mul((float3x3)world, float3(cos(longitude), 0, -sin(longitude)));
  pixel.uv = vertex.uv;
  return pixel;
}

float4 pixelMain(Pixel pixel) : SV_Target {
  float3 albedo = colorMap.Sample(mapSampler, pixel.uv).rgb * tint.rgb;
  float3 bump = normalMap.Sample(mapSampler, pixel.uv).xyz * 2 - 1;
  float gloss = glossMap.Sample(mapSampler, pixel.uv).r;

  float3 n = normalize(pixel.normal);
  float3 t = normalize(pixel.tangent);
  n = normalize(bump.x * t + bump.y * cross(t, n) + bump.z * n);
  float3 toEye = normalize(eye.xyz - pixel.worldPosition);

  float3 color = albedo * AMBIENT;
  for (int i = 0; i < LIGHT_COUNT; ++i) {
    float3 toLight = lightPositions[i].xyz - pixel.worldPosition;
    float attenuation = 1 / (1 + FALLOFF * dot(toLight, toLight));
    toLight = normalize(toLight);
    float diffuse = saturate(dot(n, toLight));
    float specular = pow(saturate(dot(n, normalize(toLight + toEye))), SHININESS);
    color += lightColors[i].rgb * (albedo + gloss * specular) * (diffuse * attenuation);
  }
  return float4(color, 1);
}
