// The texture's coordinates run over three times its size.
#include "../common/panel.hlsli"

cbuffer Constants : register(b0) {
  float2 firstUv;
};
Texture2D letter : register(t0);
SamplerState letterSampler : register(s0);

float4 pixelMain(PanelPixel pixel) : SV_Target {
  return letter.Sample(letterSampler, firstUv + 3 * pixel.uv);
}
