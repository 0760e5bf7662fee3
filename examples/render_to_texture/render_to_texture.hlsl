// The first pass draws a triangle, and the second shows the result. Both use this root signature.
#include "../common/panel.hlsli"

#define ROOT_SIGNATURE                                             \
  "DescriptorTable(SRV(t0), visibility = SHADER_VISIBILITY_PIXEL)," \
  "RootConstants(num32BitConstants = 1, b0),"                      \
  "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT)"

struct TrianglePixel {
  float4 position : SV_Position;
  float3 color : COLOR;
};

TrianglePixel triangleVertex(uint corner : SV_VertexID) {
  const float2 corners[] = {float2(0, 0.875), float2(0.875, -0.875), float2(-0.875, -0.875)};
  TrianglePixel pixel = {float4(corners[corner], 0, 1), float3(corner == 0, corner == 1, corner == 2)};
  return pixel;
}

float4 trianglePixel(TrianglePixel pixel) : SV_Target {
  return float4(pixel.color, 1);
}

cbuffer RootConstants : register(b0) {
  uint repeats;
};
Texture2D firstPass : register(t0);
SamplerState wrapping : register(s0);

float4 pixelMain(PanelPixel pixel) : SV_Target {
  return firstPass.Sample(wrapping, repeats * pixel.uv);
}
