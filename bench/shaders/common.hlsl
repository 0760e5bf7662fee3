// What every scene's shaders receive. scene.h has the same structures in C++.

#define LIGHT_COUNT 4

cbuffer FrameConstants : register(b0) {
  float4x4 viewProjection;
  float4 eye;
  float4 lightPositions[LIGHT_COUNT];
  float4 lightColors[LIGHT_COUNT];
  float4x4 lightViewProjection;
};

cbuffer DrawConstants : register(b1) {
  float4x4 world;
  float4 tint;
};

Texture2D colorMap : register(t0);
SamplerState mapSampler : register(s0);
SamplerState surfaceSampler : register(s1);
SamplerComparisonState depthSampler : register(s2);

struct Vertex {
  float3 position : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};
