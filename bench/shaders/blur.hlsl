// Seven bilinear taps, `tint.xy` apart.
#include "screen.hlsl"

static const float WEIGHTS[7] = {0.0401, 0.1093, 0.2150, 0.2712, 0.2150, 0.1093, 0.0401};

float4 pixelMain(Pixel pixel) : SV_Target {
  float3 sum = 0;
  for (int i = 0; i < 7; ++i) {
    sum += WEIGHTS[i] * colorMap.Sample(surfaceSampler, pixel.uv + (i - 3) * tint.xy).rgb;
  }
  return float4(sum, 1);
}
