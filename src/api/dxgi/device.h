// The face that a Direct3D device shows to DXGI.
#pragma once

#include <atomic>

#include "api/com/part.h"
#include "api/dxgi/adapter.h"

namespace weft::dxgi {

/// A member of `owner`, whose identity, reference count and private data it shares.
class Device final : public com::Part<IDXGIDevice3> {
 public:
  Device(IUnknown& owner, com::PrivateData& privateData, com::ComPtr<Adapter> adapter)
      : Part(owner), privateData_(privateData), adapter_(std::move(adapter)) {}

  static bool implements(REFIID iid) {
    return iid == IID_IDXGIObject || iid == IID_IDXGIDevice || iid == IID_IDXGIDevice1 ||
           iid == IID_IDXGIDevice2 || iid == IID_IDXGIDevice3;
  }

  HRESULT SetPrivateData(REFGUID key, UINT size, const void* data) override {
    return privateData_.set(key, size, data);
  }
  HRESULT SetPrivateDataInterface(REFGUID key, const IUnknown* object) override {
    return privateData_.setInterface(key, object);
  }
  HRESULT GetPrivateData(REFGUID key, UINT* size, void* data) override {
    return privateData_.get(key, size, data);
  }
  HRESULT GetParent(REFIID iid, void** parent) override { return adapter_->QueryInterface(iid, parent); }

  HRESULT GetAdapter(IDXGIAdapter** adapter) override;
  HRESULT CreateSurface(const DXGI_SURFACE_DESC*, UINT, DXGI_USAGE, const DXGI_SHARED_RESOURCE*,
                        IDXGISurface**) override;
  HRESULT QueryResourceResidency(IUnknown* const* resources, DXGI_RESIDENCY* residency, UINT count) override;
  HRESULT SetGPUThreadPriority(INT priority) override;
  HRESULT GetGPUThreadPriority(INT* priority) override;
  HRESULT SetMaximumFrameLatency(UINT latency) override;
  HRESULT GetMaximumFrameLatency(UINT* latency) override;
  HRESULT OfferResources(UINT, IDXGIResource* const*, DXGI_OFFER_RESOURCE_PRIORITY) override;
  HRESULT ReclaimResources(UINT, IDXGIResource* const*, BOOL*) override;
  HRESULT EnqueueSetEvent(HANDLE) override;
  /// A hint, which Weft does not take.
  void Trim() override {}

 private:
  static constexpr UINT kDefaultFrameLatency = 3;

  com::PrivateData& privateData_;
  com::ComPtr<Adapter> adapter_;
  std::atomic<INT> priority_ = 0;
  std::atomic<UINT> frameLatency_ = kDefaultFrameLatency;
};

}  // namespace weft::dxgi
