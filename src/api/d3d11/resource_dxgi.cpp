// IDXGIResource and IDXGISurface, in terms of the resource's own calls.
#include "api/com/guard.h"
#include "api/d3d11/device.h"
#include "api/d3d11/resource.h"

namespace weft::d3d11 {
namespace {

com::ComPtr<ID3D11DeviceContext> contextOf(const Resource& resource) {
  com::ComPtr<ID3D11DeviceContext> context;
  resource.device().GetImmediateContext(&context);
  return context;
}

HRESULT refuseGdi(const char* call) {
  report(call, "The surface was made without D3D11_RESOURCE_MISC_GDI_COMPATIBLE.");
  return DXGI_ERROR_INVALID_CALL;
}

}  // namespace

void* Resource::findDxgiFace(REFIID iid) {
  if (iid == IID_IDXGIObject || iid == IID_IDXGIDeviceSubObject || iid == IID_IDXGIResource ||
      iid == IID_IDXGIResource1)
    return &dxgiResource_;
  const bool flat =
      !isBuffer() && shape_.dimension != core::Dimension::Texture3D && shape_.subresourceCount() == 1;
  if (flat && (iid == IID_IDXGISurface || iid == IID_IDXGISurface1 || iid == IID_IDXGISurface2))
    return &dxgiSurface_;
  return nullptr;
}

template <typename Interface>
HRESULT DxgiFace<Interface>::QueryInterface(REFIID iid, void** object) {
  return owner_.asInterface()->QueryInterface(iid, object);
}

template <typename Interface>
ULONG DxgiFace<Interface>::AddRef() {
  return owner_.asInterface()->AddRef();
}

template <typename Interface>
ULONG DxgiFace<Interface>::Release() {
  return owner_.asInterface()->Release();
}

template <typename Interface>
HRESULT DxgiFace<Interface>::SetPrivateData(REFGUID key, UINT size, const void* data) {
  return owner_.asInterface()->SetPrivateData(key, size, data);
}

template <typename Interface>
HRESULT DxgiFace<Interface>::SetPrivateDataInterface(REFGUID key, const IUnknown* object) {
  return owner_.asInterface()->SetPrivateDataInterface(key, object);
}

template <typename Interface>
HRESULT DxgiFace<Interface>::GetPrivateData(REFGUID key, UINT* size, void* data) {
  return owner_.asInterface()->GetPrivateData(key, size, data);
}

template <typename Interface>
HRESULT DxgiFace<Interface>::GetDevice(REFIID iid, void** device) {
  return owner_.device().QueryInterface(iid, device);
}

template class DxgiFace<IDXGIResource1>;
template class DxgiFace<IDXGISurface2>;

/// A resource that is not shared has a null handle.
HRESULT DxgiResource::GetSharedHandle(HANDLE* handle) { return dxgi::give<HANDLE>(nullptr, handle); }

HRESULT DxgiResource::GetUsage(DXGI_USAGE* usage) {
  const UINT bind = owner_.flags().bind;
  return dxgi::give<DXGI_USAGE>((bind & D3D11_BIND_SHADER_RESOURCE ? DXGI_USAGE_SHADER_INPUT : 0) |
                                    (bind & D3D11_BIND_RENDER_TARGET ? DXGI_USAGE_RENDER_TARGET_OUTPUT : 0) |
                                    (bind & D3D11_BIND_UNORDERED_ACCESS ? DXGI_USAGE_UNORDERED_ACCESS : 0) |
                                    owner_.flags().swapChainUsage,
                                usage);
}

HRESULT DxgiResource::SetEvictionPriority(UINT priority) {
  owner_.asInterface()->SetEvictionPriority(priority);
  return S_OK;
}

HRESULT DxgiResource::GetEvictionPriority(UINT* priority) {
  return dxgi::give(owner_.asInterface()->GetEvictionPriority(), priority);
}

HRESULT DxgiResource::CreateSubresourceSurface(UINT, IDXGISurface2** surface) {
  com::clearOutput(surface);
  return com::notImplemented(__func__, "surfaces of single subresources");
}

HRESULT DxgiResource::CreateSharedHandle(const SECURITY_ATTRIBUTES*, DWORD, const WCHAR*, HANDLE* handle) {
  com::clearOutput(handle);
  return com::notImplemented(__func__, "shared resources");
}

HRESULT DxgiSurface::GetDesc(DXGI_SURFACE_DESC* desc) {
  const core::ResourceDesc& shape = owner_.shape();
  return dxgi::give({shape.width, shape.height, toDxgi(shape.format), {shape.sampleCount, 0}}, desc);
}

HRESULT DxgiSurface::Map(DXGI_MAPPED_RECT* mapped, UINT flags) {
  return com::guard(__func__, [&] {
    required(mapped, "mapped rectangle") = {};
    D3D11_MAP type = D3D11_MAP_READ;
    switch (flags) {
      case DXGI_MAP_READ: break;
      case DXGI_MAP_WRITE: type = D3D11_MAP_WRITE; break;
      case DXGI_MAP_READ | DXGI_MAP_WRITE: type = D3D11_MAP_READ_WRITE; break;
      case DXGI_MAP_WRITE | DXGI_MAP_DISCARD: type = D3D11_MAP_WRITE_DISCARD; break;
      default:
        failInvalid("The flags are {:#x}; they must be READ, WRITE, both, or WRITE with DISCARD.", flags);
    }
    D3D11_MAPPED_SUBRESOURCE memory{};
    const HRESULT result = contextOf(owner_)->Map(owner_.asInterface(), 0, type, 0, &memory);
    *mapped = {static_cast<INT>(memory.RowPitch), static_cast<BYTE*>(memory.pData)};
    return result;
  });
}

HRESULT DxgiSurface::Unmap() {
  contextOf(owner_)->Unmap(owner_.asInterface(), 0);
  return S_OK;
}

HRESULT DxgiSurface::GetDC(BOOL, HDC* context) {
  com::clearOutput(context);
  return refuseGdi(__func__);
}

HRESULT DxgiSurface::ReleaseDC(RECT*) { return refuseGdi(__func__); }

HRESULT DxgiSurface::GetResource(REFIID iid, void** resource, UINT* subresource) {
  if (subresource) *subresource = 0;
  return QueryInterface(iid, resource);
}

}  // namespace weft::d3d11
