// The program in Direct3D 11.
#include <cstring>

#include "faults/program.h"
#include "support/renderer.h"

namespace weft::test {
namespace {

/// What only the commands hold once they are recorded.
struct Objects {
  HRESULT makeShaders(ID3D11Device& device) {
    const Shaders& code = Shaders::get();
    const auto make = [&](auto create, const ComPtr<ID3DBlob>& blob, auto& shader) {
      return (device.*create)(blob->GetBufferPointer(), blob->GetBufferSize(), nullptr, &shader);
    };
    WEFT_TRY(make(&ID3D11Device::CreateVertexShader, code.vertex, vertex));
    WEFT_TRY(make(&ID3D11Device::CreateHullShader, code.hull, hull));
    WEFT_TRY(make(&ID3D11Device::CreateDomainShader, code.domain, domain));
    WEFT_TRY(make(&ID3D11Device::CreateGeometryShader, code.geometry, geometry));
    WEFT_TRY(make(&ID3D11Device::CreatePixelShader, code.pixel, pixel));
    return make(&ID3D11Device::CreateComputeShader, code.compute, compute);
  }

  HRESULT makeResources(ID3D11Device& device, const Scene& scene) {
    const CD3D11_BUFFER_DESC dynamic(sizeof scene.constants, D3D11_BIND_CONSTANT_BUFFER, D3D11_USAGE_DYNAMIC,
                                     D3D11_CPU_ACCESS_WRITE);
    WEFT_TRY(device.CreateBuffer(&dynamic, nullptr, &constants));
    const CD3D11_TEXTURE2D_DESC texel(Scene::kFormat, 1, 1, 1, 1,
                                      D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS);
    WEFT_TRY(device.CreateTexture2D(&texel, nullptr, &texture));
    WEFT_TRY(device.CreateShaderResourceView(texture.Get(), nullptr, &source));
    WEFT_TRY(device.CreateUnorderedAccessView(texture.Get(), nullptr, &destination));
    const CD3D11_TEXTURE2D_DESC frame(Scene::kFormat, Scene::kWidth, Scene::kHeight, 1, 1,
                                      D3D11_BIND_RENDER_TARGET);
    WEFT_TRY(device.CreateTexture2D(&frame, nullptr, &target));
    WEFT_TRY(device.CreateRenderTargetView(target.Get(), nullptr, &targetView));
    constexpr char kName[] = "the target";
    WEFT_TRY(target->SetPrivateData(WKPDID_D3DDebugObjectName, sizeof kName - 1, kName));

    D3D11_SAMPLER_DESC filter = sampling(D3D11_FILTER_ANISOTROPIC);
    filter.MipLODBias = scene.lodBias;
    filter.MaxAnisotropy = 3;
    WEFT_TRY(device.CreateSamplerState(&filter, &sampler));
    const D3D11_BLEND_DESC addition = blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE);
    WEFT_TRY(device.CreateBlendState(&addition, &blend));
    const D3D11_RASTERIZER_DESC bothSides = noCulling();
    return device.CreateRasterizerState(&bothSides, &rasterizer);
  }

  void dispatch(ID3D11DeviceContext& context) const {
    context.CSSetShader(compute.Get(), nullptr, 0);
    context.CSSetConstantBuffers(0, 1, constants.GetAddressOf());
    context.CSSetUnorderedAccessViews(1, 1, destination.GetAddressOf(), nullptr);
    context.Dispatch(1, 1, 1);
    context.ClearState();
  }

  void draw(ID3D11DeviceContext& context, const Scene& scene) const {
    context.ClearRenderTargetView(targetView.Get(), scene.background.data());
    context.OMSetRenderTargets(1, targetView.GetAddressOf(), nullptr);
    context.OMSetBlendState(blend.Get(), nullptr, ~0U);
    context.RSSetState(rasterizer.Get());
    context.RSSetViewports(1, &scene.viewport);
    context.VSSetShader(vertex.Get(), nullptr, 0);
    context.PSSetShader(pixel.Get(), nullptr, 0);
    context.PSSetShaderResources(0, 1, source.GetAddressOf());
    context.PSSetSamplers(0, 1, sampler.GetAddressOf());
    for (const auto set :
         {&ID3D11DeviceContext::VSSetConstantBuffers, &ID3D11DeviceContext::HSSetConstantBuffers,
          &ID3D11DeviceContext::DSSetConstantBuffers, &ID3D11DeviceContext::GSSetConstantBuffers,
          &ID3D11DeviceContext::PSSetConstantBuffers})
      (context.*set)(0, 1, constants.GetAddressOf());
    context.IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context.Draw(3, 0);
    if (!scene.tessellates) return;
    context.HSSetShader(hull.Get(), nullptr, 0);
    context.DSSetShader(domain.Get(), nullptr, 0);
    context.GSSetShader(geometry.Get(), nullptr, 0);
    context.IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST);
    context.Draw(3, 0);
  }

  ComPtr<ID3D11VertexShader> vertex;
  ComPtr<ID3D11HullShader> hull;
  ComPtr<ID3D11DomainShader> domain;
  ComPtr<ID3D11GeometryShader> geometry;
  ComPtr<ID3D11PixelShader> pixel;
  ComPtr<ID3D11ComputeShader> compute;
  ComPtr<ID3D11Buffer> constants;
  ComPtr<ID3D11Texture2D> texture, target;
  ComPtr<ID3D11ShaderResourceView> source;
  ComPtr<ID3D11UnorderedAccessView> destination;
  ComPtr<ID3D11RenderTargetView> targetView;
  ComPtr<ID3D11SamplerState> sampler;
  ComPtr<ID3D11BlendState> blend;
  ComPtr<ID3D11RasterizerState> rasterizer;
};

}  // namespace

HRESULT Program11::run(const Scene& scene, Frame& frame) {
  WEFT_TRY(create(scene));
  WEFT_TRY(draw(scene));
  if (chain) WEFT_TRY(chain->Present(0, 0));
  return read(frame);
}

HRESULT Program11::create(const Scene& scene) {
  const UINT flags = (scene.timesOut ? 0 : D3D11_CREATE_DEVICE_DISABLE_GPU_TIMEOUT) |
                     (scene.debugs ? D3D11_CREATE_DEVICE_DEBUG : 0);
  WEFT_TRY(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, flags, nullptr, 0, D3D11_SDK_VERSION,
                             &device, nullptr, &context));
  const CD3D11_TEXTURE2D_DESC readable(Scene::kFormat, Scene::kWidth, Scene::kHeight, 1, 1, 0,
                                       D3D11_USAGE_STAGING, D3D11_CPU_ACCESS_READ);
  WEFT_TRY(device->CreateTexture2D(&readable, nullptr, &staging));
  const CD3D11_QUERY_DESC occlusion(D3D11_QUERY_OCCLUSION), event(D3D11_QUERY_EVENT);
  WEFT_TRY(device->CreateQuery(&occlusion, &samples));
  WEFT_TRY(device->CreateQuery(&event, &done));
  return makeSwapChain(device.Get(), scene.window, chain);
}

HRESULT Program11::draw(const Scene& scene) {
  Objects objects;
  WEFT_TRY(objects.makeShaders(*device.Get()));
  WEFT_TRY(objects.makeResources(*device.Get(), scene));
  D3D11_MAPPED_SUBRESOURCE mapped;
  WEFT_TRY(context->Map(objects.constants.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
  std::memcpy(mapped.pData, &scene.constants, sizeof scene.constants);
  context->Unmap(objects.constants.Get(), 0);

  ComPtr<ID3D11DeviceContext> deferred;
  ComPtr<ID3D11CommandList> list;
  WEFT_TRY(device->CreateDeferredContext(0, &deferred));
  objects.dispatch(*deferred.Get());
  WEFT_TRY(deferred->FinishCommandList(FALSE, &list));
  context->ExecuteCommandList(list.Get(), FALSE);

  context->Begin(samples.Get());
  objects.draw(*context.Get(), scene);
  context->End(samples.Get());
  context->CopyResource(staging.Get(), objects.target.Get());
  context->End(done.Get());
  context->ClearState();
  return S_OK;
}

HRESULT Program11::read(Frame& frame) {
  D3D11_MAPPED_SUBRESOURCE mapped;
  WEFT_TRY(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped));
  for (size_t y = 0; y < Scene::kHeight; ++y) {
    std::memcpy(&frame[y * Scene::kWidth], static_cast<const char*>(mapped.pData) + y * mapped.RowPitch,
                Scene::kWidth * sizeof frame[0]);
  }
  context->Unmap(staging.Get(), 0);
  return S_OK;
}

}  // namespace weft::test
