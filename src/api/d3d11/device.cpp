// The device's life, and its creation calls.
#include "api/d3d11/device.h"

#include "api/com/guard.h"
#include "api/d3d11/context.h"
#include "api/d3d11/convert.h"
#include "api/d3d11/query.h"

namespace weft::d3d11 {
namespace {

/// With no output, a creation call only checks its arguments.
template <typename T, typename Interface>
HRESULT handOver(const Held<T>& object, Interface** output) {
  object.shareTo(output);
  return output ? S_OK : S_FALSE;
}

/// `make` returns the new object.
template <typename Interface, typename Make>
HRESULT create(const char* call, Interface** output, Make make) {
  com::clearOutput(output);
  return com::guard(call, [&] { return handOver(make(), output); });
}

template <typename T, typename Desc, typename Interface>
HRESULT createResource(const char* call, Device& device, const Desc* desc, const D3D11_SUBRESOURCE_DATA* data,
                       Interface** output) {
  return create(call, output, [&] { return makeChild<T>(device, required(desc, "description"), data); });
}

template <typename T, typename Desc, typename Interface>
HRESULT createState(const char* call, Device& device, StateTable& table, const Desc* desc,
                    Interface** output) {
  com::clearOutput(output);
  return com::guard(call, [&] {
    const Held<T> state = T::obtain(device, table, required(desc, "description"));
    if (state) return handOver(state, output);
    report(call, "The device already has 4096 different objects of this kind; release some.");
    return D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS;
  });
}

}  // namespace

Device::Device(const com::ComPtr<dxgi::Adapter>& adapter, D3D_FEATURE_LEVEL level, UINT flags)
    : level_(level),
      flags_(flags),
      dxgi_(*this, privateData_, adapter),
      core_(dxgi::createCoreDevice(adapter->kind())),
      stream_(*core_),
      context_(makeChild<Context>(*this)) {}

Device::~Device() = default;

HRESULT Device::QueryInterface(REFIID iid, void** object) {
  if (!object || !dxgi::Device::implements(iid)) return Object::QueryInterface(iid, object);
  *object = com::share<IDXGIDevice1>(&dxgi_);
  return S_OK;
}

HRESULT Device::GetDeviceRemovedReason() {
  return com::guard(__func__, [&] { return stream_.failed() ? DXGI_ERROR_DRIVER_INTERNAL_ERROR : S_OK; });
}

void Device::GetImmediateContext(ID3D11DeviceContext** context) { context_.shareTo(context); }

HRESULT Device::SetExceptionMode(UINT flags) {
  return flags == 0 ? S_OK : com::notImplemented(__func__, "exception modes");
}

HRESULT Device::CreateBuffer(const D3D11_BUFFER_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                             ID3D11Buffer** output) {
  return createResource<Buffer>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateTexture1D(const D3D11_TEXTURE1D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                ID3D11Texture1D** output) {
  return createResource<Texture1D>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateTexture2D(const D3D11_TEXTURE2D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                ID3D11Texture2D** output) {
  return createResource<Texture2D>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateTexture3D(const D3D11_TEXTURE3D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                ID3D11Texture3D** output) {
  return createResource<Texture3D>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateShaderResourceView(ID3D11Resource* resource,
                                         const D3D11_SHADER_RESOURCE_VIEW_DESC* desc,
                                         ID3D11ShaderResourceView** output) {
  return create(__func__, output,
                [&] { return makeChild<ShaderResourceView>(Resource::from(*this, resource), desc); });
}

HRESULT Device::CreateRenderTargetView(ID3D11Resource* resource, const D3D11_RENDER_TARGET_VIEW_DESC* desc,
                                       ID3D11RenderTargetView** output) {
  return create(__func__, output,
                [&] { return makeChild<RenderTargetView>(Resource::from(*this, resource), desc); });
}

HRESULT Device::CreateDepthStencilView(ID3D11Resource* resource, const D3D11_DEPTH_STENCIL_VIEW_DESC* desc,
                                       ID3D11DepthStencilView** output) {
  return create(__func__, output,
                [&] { return makeChild<DepthStencilView>(Resource::from(*this, resource), desc); });
}

HRESULT Device::CreateInputLayout(const D3D11_INPUT_ELEMENT_DESC* elements, UINT count, const void* bytecode,
                                  SIZE_T size, ID3D11InputLayout** output) {
  return create(__func__, output,
                [&] { return makeChild<InputLayout>(*this, elements, count, bytecode, size); });
}

HRESULT Device::CreateVertexShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage*,
                                   ID3D11VertexShader** output) {
  return create(__func__, output,
                [&] { return makeChild<VertexShader>(*this, shader::Stage::Vertex, bytecode, size); });
}

HRESULT Device::CreatePixelShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage*,
                                  ID3D11PixelShader** output) {
  return create(__func__, output,
                [&] { return makeChild<PixelShader>(*this, shader::Stage::Pixel, bytecode, size); });
}

HRESULT Device::CreateBlendState(const D3D11_BLEND_DESC* desc, ID3D11BlendState** output) {
  return createState<BlendState>(__func__, *this, blendStates_, desc, output);
}

HRESULT Device::CreateDepthStencilState(const D3D11_DEPTH_STENCIL_DESC* desc,
                                        ID3D11DepthStencilState** output) {
  return createState<DepthStencilState>(__func__, *this, depthStencilStates_, desc, output);
}

HRESULT Device::CreateRasterizerState(const D3D11_RASTERIZER_DESC* desc, ID3D11RasterizerState** output) {
  return createState<RasterizerState>(__func__, *this, rasterizerStates_, desc, output);
}

HRESULT Device::CreateSamplerState(const D3D11_SAMPLER_DESC* desc, ID3D11SamplerState** output) {
  return createState<SamplerState>(__func__, *this, samplerStates_, desc, output);
}

HRESULT Device::CreateQuery(const D3D11_QUERY_DESC* desc, ID3D11Query** output) {
  return create(__func__, output, [&] {
    const uint32_t type = number(required(desc, "description").Query);
    if (type > D3D11_QUERY_SO_OVERFLOW_PREDICATE_STREAM3)
      failInvalid("Query is {}, which is no D3D11_QUERY.", type);
    if (type != D3D11_QUERY_EVENT) failNotImplemented("queries other than D3D11_QUERY_EVENT");
    if (desc->MiscFlags != 0) failInvalid("MiscFlags is {:#x}; it must be 0 for an event.", desc->MiscFlags);
    return makeChild<EventQuery>(*this);
  });
}

}  // namespace weft::d3d11
