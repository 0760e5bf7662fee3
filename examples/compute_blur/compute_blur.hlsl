// `blur` averages along rows or columns, and pixelMain shows a texture. Both use this root signature.
#include "../common/panel.hlsli"

#define ROOT_SIGNATURE "DescriptorTable(SRV(t0)), DescriptorTable(UAV(u0)), RootConstants(num32BitConstants = 1, b0)"

static const int kSize = 64;
static const int kRadius = 3;

cbuffer RootConstants : register(b0) {
  bool alongColumns;
};
Texture2D source : register(t0);
RWTexture2D<unorm float4> destination : register(u0);

// A group takes one row or column. Its threads load a texel each, and share them here.
groupshared float4 texels[kSize];

[numthreads(kSize, 1, 1)]
void blur(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
  uint2 place = alongColumns ? uint2(group.x, thread) : uint2(thread, group.x);
  texels[thread] = source[place];

  // No thread goes on until all have stored theirs.
  GroupMemoryBarrierWithGroupSync();

  float4 sum = 0;
  for (int step = -kRadius; step <= kRadius; ++step) sum += texels[clamp(int(thread) + step, 0, kSize - 1)];
  destination[place] = sum / (2 * kRadius + 1);
}

float4 pixelMain(PanelPixel pixel) : SV_Target {
  return source[uint2(kSize * pixel.uv)];
}
