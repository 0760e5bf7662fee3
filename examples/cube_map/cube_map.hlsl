// A cube map is sampled with a direction, of any length. The viewer looks along +Z, with +X right and +Y up.
#include "../common/panel.hlsli"

#define ROOT_SIGNATURE "DescriptorTable(SRV(t0)), StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT)"

TextureCube room : register(t0);
SamplerState nearest : register(s0);

// From -1 to 1, with y up.
float2 centered(float2 uv) {
  return float2(2 * uv.x - 1, 1 - 2 * uv.y);
}

// A view so wide that it takes in the four faces around the front one.
float4 skyPixel(PanelPixel pixel) : SV_Target {
  return room.Sample(nearest, float3(centered(pixel.uv), 0.5));
}

// The middle of a mirror ball shows what is behind the viewer, and its rim what is behind the ball.
float4 ballPixel(PanelPixel pixel) : SV_Target {
  float2 xy = centered(pixel.uv);
  float zSquared = 1 - dot(xy, xy);
  float3 normal = float3(xy, -sqrt(saturate(zSquared)));
  float4 color = room.Sample(nearest, reflect(float3(0, 0, 1), normal));
  clip(zSquared);
  return color;
}
