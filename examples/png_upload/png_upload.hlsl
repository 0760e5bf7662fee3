// The root signature says where in the heaps t0 and s0 come from.
#include "../common/panel.hlsli"

Texture2D letter : register(t0);
SamplerState letterSampler : register(s0);

float4 pixelMain(PanelPixel pixel) : SV_Target {
  return letter.Sample(letterSampler, 1.5 * pixel.uv);
}
