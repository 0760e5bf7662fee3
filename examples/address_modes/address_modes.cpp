// Direct3D 11: what a sampler reads outside the texture, in each of the five address modes.
//
// The first row runs over UV 0 to 3. MIRROR_ONCE differs from CLAMP only below 0, so the second runs from -1
// to 2.
#include <WICTextureLoader.h>

#include "common/canvas11.h"

using namespace sample;

namespace {

constexpr std::pair<D3D11_TEXTURE_ADDRESS_MODE, const char*> kModes[] = {
    {D3D11_TEXTURE_ADDRESS_WRAP, "WRAP"},
    {D3D11_TEXTURE_ADDRESS_MIRROR, "MIRROR"},
    {D3D11_TEXTURE_ADDRESS_CLAMP, "CLAMP"},
    {D3D11_TEXTURE_ADDRESS_BORDER, "BORDER"},
    {D3D11_TEXTURE_ADDRESS_MIRROR_ONCE, "MIRROR_ONCE"}};

ComPtr<ID3D11SamplerState> createSampler(ID3D11Device* device, D3D11_TEXTURE_ADDRESS_MODE mode) {
  const D3D11_SAMPLER_DESC desc = {.Filter = D3D11_FILTER_MIN_MAG_MIP_POINT,
                                   .AddressU = mode,
                                   .AddressV = mode,
                                   .AddressW = mode,
                                   .ComparisonFunc = D3D11_COMPARISON_NEVER,
                                   .BorderColor = {0.4F, 0.2F, 0.6F, 1},
                                   .MaxLOD = D3D11_FLOAT32_MAX};
  ComPtr<ID3D11SamplerState> sampler;
  check(device->CreateSamplerState(&desc, &sampler), "CreateSamplerState");
  return sampler;
}

Image draw(const Sheet& sheet) {
  const Canvas11 canvas(sheet, SHADER_FILE);
  ComPtr<ID3D11ShaderResourceView> letter;
  check(DirectX::CreateWICTextureFromFile(canvas.device.Get(), ASSETS L"/letter.png", nullptr, &letter),
        "CreateWICTextureFromFile");
  canvas.context->PSSetShaderResources(0, 1, letter.GetAddressOf());
  canvas.context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);

  UINT panel = 0;
  for (const float first : {0.0F, -1.0F}) {
    // A constant buffer's size is a multiple of 16 bytes.
    const float firstUv[4] = {first, first};
    const auto constants =
        createImmutableBuffer(canvas.device.Get(), D3D11_BIND_CONSTANT_BUFFER, firstUv, sizeof firstUv);
    canvas.context->PSSetConstantBuffers(0, 1, constants.GetAddressOf());
    for (const auto& [mode, name] : kModes) {
      canvas.context->PSSetSamplers(0, 1, createSampler(canvas.device.Get(), mode).GetAddressOf());
      canvas.selectPanel(panel++);
      canvas.context->Draw(4, 0);
    }
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Sheet sheet = {.columns = std::size(kModes)};
  for (const std::string range : {", 0 to 3", ", -1 to 2"}) {
    for (const auto& [mode, name] : kModes) sheet.titles.push_back(name + range);
  }
  return runLesson(argc, argv, sheet, draw);
}
