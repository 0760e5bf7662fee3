// An alpha-tested texture, lit on both sides and fogged.
#include "common.hlsl"

static const float AMBIENT = 0.4;
static const float3 FOG_COLOR = float3(0.55, 0.65, 0.75);
static const float FOG_DENSITY = 0.015;

struct Pixel {
  float4 position : SV_Position;
  float3 toEye : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

Pixel vertexMain(Vertex vertex) {
  float4 position = mul(world, float4(vertex.position, 1));
  Pixel pixel;
  pixel.position = mul(viewProjection, position);
  pixel.toEye = eye.xyz - position.xyz;
  pixel.normal = mul((float3x3)world, vertex.normal);
  pixel.uv = vertex.uv;
  return pixel;
}

float4 pixelMain(Pixel pixel, bool front : SV_IsFrontFace) : SV_Target {
  float4 albedo = colorMap.Sample(mapSampler, pixel.uv) * tint;
  clip(albedo.a - 0.5);
  float3 n = normalize(front ? pixel.normal : -pixel.normal);
  float diffuse = dot(n, normalize(lightPositions[0].xyz)) * 0.5 + 0.5;
  float3 color = albedo.rgb * (AMBIENT + diffuse * diffuse * lightColors[0].rgb);
  return float4(lerp(FOG_COLOR, color, exp(-FOG_DENSITY * length(pixel.toEye))), 1);
}
