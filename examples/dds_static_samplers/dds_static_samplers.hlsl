// A static sampler cannot be swapped between draws, so the shader names each and chooses.
#include "../common/panel.hlsli"

cbuffer RootConstants : register(b0) {
  uint panel;
};
Texture2D letter : register(t0);
SamplerState wrapping : register(s0);
SamplerState whiteBorder : register(s1);
SamplerState secondLevel : register(s2);

float4 pixelMain(PanelPixel pixel) : SV_Target {
  float2 uv = 1.5 * pixel.uv - 0.25;
  if (panel == 0) return letter.Sample(wrapping, uv);
  if (panel == 1) return letter.Sample(whiteBorder, uv);
  return letter.Sample(secondLevel, uv);
}
