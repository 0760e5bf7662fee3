// Adds three sizes of glow, darkens the corners, and applies a filmic curve and gamma.
#include "screen.hlsl"

Texture2D nearGlow : register(t1);
Texture2D middleGlow : register(t2);
Texture2D farGlow : register(t3);

float4 pixelMain(Pixel pixel) : SV_Target {
  float3 color = colorMap.Sample(surfaceSampler, pixel.uv).rgb;
  color += tint.x * nearGlow.Sample(surfaceSampler, pixel.uv).rgb;
  color += tint.y * middleGlow.Sample(surfaceSampler, pixel.uv).rgb;
  color += tint.z * farGlow.Sample(surfaceSampler, pixel.uv).rgb;
  color *= tint.w * (1 - smoothstep(0.4, 1.0, length(pixel.uv - 0.5)));
  color = saturate(color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14));
  return float4(pow(color, 1 / 2.2), 1);
}
