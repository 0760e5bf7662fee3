// From process start to the first pixel, through Direct3D 11.
#include <d3d11.h>
#include <d3dcompiler.h>
#include <wrl/client.h>

#include "first_pixel.h"

namespace weft::bench::first_pixel {
namespace {

using Microsoft::WRL::ComPtr;

constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R8G8B8A8_UNORM;

constexpr const char* kVertexShader = R"(
void main(float4 corner : CORNER, out float4 clip : SV_Position, out float3 position : POSITION,
          out float2 uv : TEXCOORD) {
  position = float3(corner.xy, 0);
  clip = float4(position, 1);
  uv = corner.zw;
}
)";

constexpr const char* kPixelHead = R"(
Texture2D colorMap : register(t0);
Texture2D normalMap : register(t1);
Texture2D glossMap : register(t2);
SamplerState mapSampler : register(s0);
cbuffer Constants : register(b0) { float4 constants[16]; };
#define SAMPLE(map, uv) map.Sample(mapSampler, uv)
#define SAMPLE_TOP(map, uv) map.SampleLevel(mapSampler, uv, 0)
)";

constexpr const char* kPixelTail = R"(
float4 main(float4 clip : SV_Position, float3 position : POSITION, float2 uv : TEXCOORD) : SV_Target {
  return shade(position, uv);
}
)";

void check(HRESULT result, const char* call) {
  if (FAILED(result)) throw std::runtime_error(std::string(call) + " failed.");
}

ComPtr<ID3DBlob> compile(const std::string& text, const char* profile) {
  ComPtr<ID3DBlob> code;
  ComPtr<ID3DBlob> messages;
  if (FAILED(D3DCompile(text.data(), text.size(), profile, nullptr, nullptr, "main", profile, 0, 0, &code,
                        &messages))) {
    throw std::runtime_error(messages ? static_cast<char*>(messages->GetBufferPointer()) : "No shader.");
  }
  return code;
}

void bindShaders(ID3D11Device* device, ID3D11DeviceContext* context, const char* shaderText) {
  const ComPtr<ID3DBlob> vs = compile(kVertexShader, "vs_5_0");
  const ComPtr<ID3DBlob> ps = compile(std::string(kPixelHead) + shaderText + kPixelTail, "ps_5_0");
  const D3D11_INPUT_ELEMENT_DESC element{"CORNER", 0, DXGI_FORMAT_R32G32B32A32_FLOAT};
  ComPtr<ID3D11VertexShader> vertexShader;
  ComPtr<ID3D11PixelShader> pixelShader;
  ComPtr<ID3D11InputLayout> layout;
  check(device->CreateVertexShader(vs->GetBufferPointer(), vs->GetBufferSize(), nullptr, &vertexShader),
        "CreateVertexShader");
  check(device->CreatePixelShader(ps->GetBufferPointer(), ps->GetBufferSize(), nullptr, &pixelShader),
        "CreatePixelShader");
  check(device->CreateInputLayout(&element, 1, vs->GetBufferPointer(), vs->GetBufferSize(), &layout),
        "CreateInputLayout");
  context->VSSetShader(vertexShader.Get(), nullptr, 0);
  context->PSSetShader(pixelShader.Get(), nullptr, 0);
  context->IASetInputLayout(layout.Get());
}

void bindBuffers(ID3D11Device* device, ID3D11DeviceContext* context) {
  const auto upload = [&](const auto& contents, UINT bindFlags) {
    const CD3D11_BUFFER_DESC desc(sizeof contents, bindFlags, D3D11_USAGE_IMMUTABLE);
    const D3D11_SUBRESOURCE_DATA data{&contents};
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, &data, &buffer), "CreateBuffer");
    return buffer;
  };
  const UINT stride = sizeof kCorners[0];
  const UINT offset = 0;
  context->IASetVertexBuffers(0, 1, upload(kCorners, D3D11_BIND_VERTEX_BUFFER).GetAddressOf(), &stride,
                              &offset);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  context->PSSetConstantBuffers(0, 1, upload(constants(), D3D11_BIND_CONSTANT_BUFFER).GetAddressOf());
}

void bindTexture(ID3D11Device* device, ID3D11DeviceContext* context) {
  std::vector<Texel> levels[kTextureLevels];
  D3D11_SUBRESOURCE_DATA data[kTextureLevels];
  for (uint32_t level = 0; level < kTextureLevels; ++level) {
    levels[level] = textureLevel(level);
    data[level] = {levels[level].data(), UINT{sizeof(Texel)} * (kTextureEdge >> level)};
  }
  const CD3D11_TEXTURE2D_DESC desc(kFormat, kTextureEdge, kTextureEdge, 1, kTextureLevels,
                                   D3D11_BIND_SHADER_RESOURCE, D3D11_USAGE_IMMUTABLE);
  ComPtr<ID3D11Texture2D> texture;
  ComPtr<ID3D11ShaderResourceView> view;
  check(device->CreateTexture2D(&desc, data, &texture), "CreateTexture2D");
  check(device->CreateShaderResourceView(texture.Get(), nullptr, &view), "CreateShaderResourceView");
  ID3D11ShaderResourceView* const views[] = {view.Get(), view.Get(), view.Get()};
  context->PSSetShaderResources(0, std::size(views), views);

  CD3D11_SAMPLER_DESC trilinear(D3D11_DEFAULT);
  trilinear.AddressU = trilinear.AddressV = D3D11_TEXTURE_ADDRESS_WRAP;
  ComPtr<ID3D11SamplerState> sampler;
  check(device->CreateSamplerState(&trilinear, &sampler), "CreateSamplerState");
  context->PSSetSamplers(0, 1, sampler.GetAddressOf());
}

void draw(const char* shaderText) {
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_WARP, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION, &device,
                          nullptr, &context),
        "D3D11CreateDevice");
  const CD3D11_TEXTURE2D_DESC targetDesc(kFormat, kTargetEdge, kTargetEdge, 1, 1, D3D11_BIND_RENDER_TARGET);
  const CD3D11_TEXTURE2D_DESC stagingDesc(kFormat, 1, 1, 1, 1, 0, D3D11_USAGE_STAGING, D3D11_CPU_ACCESS_READ);
  ComPtr<ID3D11Texture2D> target;
  ComPtr<ID3D11Texture2D> staging;
  ComPtr<ID3D11RenderTargetView> targetView;
  check(device->CreateTexture2D(&targetDesc, nullptr, &target), "CreateTexture2D");
  check(device->CreateTexture2D(&stagingDesc, nullptr, &staging), "CreateTexture2D");
  check(device->CreateRenderTargetView(target.Get(), nullptr, &targetView), "CreateRenderTargetView");
  context->OMSetRenderTargets(1, targetView.GetAddressOf(), nullptr);
  const D3D11_VIEWPORT viewport{.Width = kTargetEdge, .Height = kTargetEdge, .MaxDepth = 1};
  context->RSSetViewports(1, &viewport);
  bindShaders(device.Get(), context.Get(), shaderText);
  bindBuffers(device.Get(), context.Get());
  bindTexture(device.Get(), context.Get());

  const float black[4] = {};
  context->ClearRenderTargetView(targetView.Get(), black);
  context->Draw(std::size(kCorners), 0);
  constexpr UINT kMiddle = kTargetEdge / 2;
  const D3D11_BOX middle{kMiddle, kMiddle, 0, kMiddle + 1, kMiddle + 1, 1};
  context->CopySubresourceRegion(staging.Get(), 0, 0, 0, 0, target.Get(), 0, &middle);
  D3D11_MAPPED_SUBRESOURCE mapped;
  check(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped), "Map");
  report(*static_cast<const Texel*>(mapped.pData));
  context->Unmap(staging.Get(), 0);
}

}  // namespace
}  // namespace weft::bench::first_pixel

int main(int argc, char** argv) {
  return weft::bench::first_pixel::run(argc, argv, weft::bench::first_pixel::draw);
}
