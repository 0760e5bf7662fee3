// A Gaussian blur along `tint.xy`. Each group first loads its part of the line, and a margin.
#include "common.hlsl"

#define GROUP 128
#define RADIUS 7

static const float WEIGHTS[RADIUS + 1] = {0.1346, 0.1273, 0.1078, 0.0816, 0.0553, 0.0336, 0.0182, 0.0089};

RWTexture2D<float4> result : register(u0);
groupshared float4 cache[GROUP + 2 * RADIUS];

[numthreads(GROUP, 1, 1)]
void computeMain(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex) {
  int2 size;
  colorMap.GetDimensions(size.x, size.y);
  int2 along = int2(tint.xy);
  int2 texel = int(id.x) * along + int(id.y) * along.yx;
  cache[local] = colorMap[clamp(texel - RADIUS * along, 0, size - 1)];
  if (local < 2 * RADIUS) cache[local + GROUP] = colorMap[clamp(texel + (GROUP - RADIUS) * along, 0, size - 1)];
  GroupMemoryBarrierWithGroupSync();

  float4 sum = 0;
  for (int i = -RADIUS; i <= RADIUS; ++i) sum += WEIGHTS[abs(i)] * cache[local + RADIUS + i];
  result[texel] = sum;
}
