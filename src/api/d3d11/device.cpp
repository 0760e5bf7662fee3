// The device's life, and its creation calls.
#include "api/d3d11/device.h"

#include "api/com/guard.h"
#include "api/d3d11/context.h"
#include "api/d3d11/convert.h"
#include "api/d3d11/creation.h"
#include "api/d3d11/debug_layer.h"
#include "api/dxgi/removal_reason.h"
#include "debug/settings.h"

namespace weft::d3d11 {
namespace {

template <typename T, typename Desc, typename Interface>
HRESULT createResource(const char* call, Device& device, const Desc* desc, const D3D11_SUBRESOURCE_DATA* data,
                       Interface** output) {
  return create(call, output, [&] { return makeChild<T>(device, required(desc, "description"), data); });
}

/// A description of Direct3D 11.0 as that of 11.1, where the two differ.
template <typename Desc>
Desc extend(const Desc& desc) {
  return desc;
}

D3D11_BLEND_DESC1 extend(const D3D11_BLEND_DESC& desc) {
  D3D11_BLEND_DESC1 extended = {desc.AlphaToCoverageEnable, desc.IndependentBlendEnable};
  for (uint32_t i = 0; i < core::kMaxRenderTargets; ++i)
    copyBlending(desc.RenderTarget[i], extended.RenderTarget[i]);
  return extended;
}

D3D11_RASTERIZER_DESC1 extend(const D3D11_RASTERIZER_DESC& desc) {
  D3D11_RASTERIZER_DESC1 extended{};
  std::memcpy(&extended, &desc, sizeof desc);
  return extended;
}

template <typename T, typename Desc, typename Interface>
HRESULT createState(const char* call, Device& device, StateTable& table, const Desc* desc,
                    Interface** output) {
  com::clearOutput(output);
  return com::guard(call, [&] {
    const Held<T> state = T::obtain(device, table, extend(required(desc, "description")));
    if (state) return handOver(state, output);
    report(call, "The device already has 4096 different objects of this kind; release some.");
    return D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS;
  });
}

HRESULT refuseSharing(const char* call, void** output) {
  com::clearOutput(output);
  return com::notImplemented(call, "shared resources");
}

}  // namespace

Device::Device(const com::ComPtr<dxgi::Adapter>& adapter, D3D_FEATURE_LEVEL level, UINT flags)
    : level_(level),
      flags_(flags),
      dxgi_(*this, privateData_, adapter),
      debugLayer_((flags & D3D11_CREATE_DEVICE_DEBUG) || debug::isForced()
                      ? std::make_unique<DebugLayer>(*this)
                      : nullptr),
      core_(dxgi::createCoreDevice(adapter->id())),
      stream_(*core_, (flags & D3D11_CREATE_DEVICE_DISABLE_GPU_TIMEOUT) == 0),
      context_(makeChild<Context>(*this)) {}

Device::~Device() = default;

HRESULT Device::QueryInterface(REFIID iid, void** object) {
  if (!object) return E_POINTER;
  if (dxgi::Device::implements(iid)) {
    *object = com::share(&dxgi_);
  } else if (iid == IID_ID3D11Multithread) {
    *object = com::share(&multithread_);
  } else if (iid == IID_ID3D11InfoQueue && debugLayer_) {
    *object = com::share(debugLayer_->infoQueue());
  } else if (iid == __uuidof(ID3D11Debug) && debugLayer_) {
    *object = com::share(debugLayer_.get());
  } else {
    return Object::QueryInterface(iid, object);
  }
  return S_OK;
}

HRESULT Device::GetDeviceRemovedReason() {
  return com::guard(__func__, [&] {
    return dxgi::removalReason(*core_, stream_.queue().failure(), DXGI_ERROR_DRIVER_INTERNAL_ERROR);
  });
}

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

HRESULT Device::CreateBlendState1(const D3D11_BLEND_DESC1* desc, ID3D11BlendState1** output) {
  return createState<BlendState>(__func__, *this, blendStates_, desc, output);
}

HRESULT Device::CreateRasterizerState1(const D3D11_RASTERIZER_DESC1* desc, ID3D11RasterizerState1** output) {
  return createState<RasterizerState>(__func__, *this, rasterizerStates_, desc, output);
}

HRESULT Device::OpenSharedResource(HANDLE, REFIID, void** output) { return refuseSharing(__func__, output); }

HRESULT Device::OpenSharedResource1(HANDLE, REFIID, void** output) { return refuseSharing(__func__, output); }

HRESULT Device::OpenSharedResourceByName(LPCWSTR, DWORD, REFIID, void** output) {
  return refuseSharing(__func__, output);
}

}  // namespace weft::d3d11
