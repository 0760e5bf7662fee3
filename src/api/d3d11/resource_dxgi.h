// The faces that a resource shows to DXGI. They share its identity, reference count and private data.
#pragma once

#include <dxgi1_2.h>

namespace weft::d3d11 {

class Resource;

template <typename Interface>
class DxgiFace : public Interface {
 public:
  explicit DxgiFace(Resource& owner) : owner_(owner) {}

  HRESULT QueryInterface(REFIID iid, void** object) final;
  ULONG AddRef() final;
  ULONG Release() final;
  HRESULT SetPrivateData(REFGUID key, UINT size, const void* data) final;
  HRESULT SetPrivateDataInterface(REFGUID key, const IUnknown* object) final;
  HRESULT GetPrivateData(REFGUID key, UINT* size, void* data) final;
  HRESULT GetParent(REFIID iid, void** parent) final { return GetDevice(iid, parent); }
  HRESULT GetDevice(REFIID iid, void** device) final;

 protected:
  Resource& owner_;
};

class DxgiResource final : public DxgiFace<IDXGIResource1> {
 public:
  using DxgiFace::DxgiFace;

  HRESULT GetSharedHandle(HANDLE* handle) override;
  HRESULT GetUsage(DXGI_USAGE* usage) override;
  HRESULT SetEvictionPriority(UINT priority) override;
  HRESULT GetEvictionPriority(UINT* priority) override;
  HRESULT CreateSubresourceSurface(UINT, IDXGISurface2** surface) override;
  HRESULT CreateSharedHandle(const SECURITY_ATTRIBUTES*, DWORD, const WCHAR*, HANDLE* handle) override;
};

/// Only a 1D or 2D texture with one subresource shows this one.
class DxgiSurface final : public DxgiFace<IDXGISurface2> {
 public:
  using DxgiFace::DxgiFace;

  HRESULT GetDesc(DXGI_SURFACE_DESC* desc) override;
  HRESULT Map(DXGI_MAPPED_RECT* mapped, UINT flags) override;
  HRESULT Unmap() override;
  HRESULT GetDC(BOOL, HDC* context) override;
  HRESULT ReleaseDC(RECT*) override;
  HRESULT GetResource(REFIID iid, void** resource, UINT* subresource) override;
};

}  // namespace weft::d3d11
