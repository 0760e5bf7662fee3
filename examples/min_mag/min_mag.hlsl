// Nothing here chooses a filter: Sample compares the coordinates of neighbouring pixels, and decides.
#include "../common/panel.hlsli"

cbuffer Constants : register(b0) {
  float repeats;
};
Texture2D board : register(t0);
SamplerState boardSampler : register(s0);

float4 pixelMain(PanelPixel pixel) : SV_Target {
  return board.Sample(boardSampler, repeats * pixel.uv);
}
