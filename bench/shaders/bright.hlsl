// Keeps what is brighter than `tint.x`.
#include "screen.hlsl"

float4 pixelMain(Pixel pixel) : SV_Target {
  float3 color = colorMap.Sample(surfaceSampler, pixel.uv).rgb;
  float luminance = dot(color, float3(0.2126, 0.7152, 0.0722));
  return float4(color * (max(luminance - tint.x, 0) / max(luminance, 0.001)), 1);
}
