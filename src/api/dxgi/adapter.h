// DXGI adapters: the names under which programs see Weft's adapter modules.
#pragma once

#include "api/dxgi/choice.h"
#include "api/dxgi/object.h"

namespace weft::dxgi {

class Adapter final
    : public Object<IDXGIAdapter4, IDXGIAdapter3, IDXGIAdapter2, IDXGIAdapter1, IDXGIAdapter> {
 public:
  Adapter(com::ComPtr<IDXGIFactory1> factory, const Listing& listing)
      : factory_(std::move(factory)), listing_(listing) {}

  /// Throws Error if the adapter is not one of Weft's.
  static com::ComPtr<Adapter> from(IDXGIAdapter& adapter);

  AdapterId id() const { return listing_.id; }
  LUID luid() const { return {listing_.number(), listing_.roleNumber()}; }

  HRESULT QueryInterface(REFIID iid, void** object) override;
  HRESULT GetParent(REFIID iid, void** parent) override { return factory_->QueryInterface(iid, parent); }
  HRESULT EnumOutputs(UINT index, IDXGIOutput** output) override;
  HRESULT GetDesc(DXGI_ADAPTER_DESC* desc) override;
  HRESULT GetDesc1(DXGI_ADAPTER_DESC1* desc) override;
  HRESULT CheckInterfaceSupport(REFGUID iid, LARGE_INTEGER* driverVersion) override;
  HRESULT GetDesc2(DXGI_ADAPTER_DESC2* desc) override;
  HRESULT GetDesc3(DXGI_ADAPTER_DESC3* desc) override;
  HRESULT QueryVideoMemoryInfo(UINT node, DXGI_MEMORY_SEGMENT_GROUP group,
                               DXGI_QUERY_VIDEO_MEMORY_INFO* info) override;
  HRESULT SetVideoMemoryReservation(UINT node, DXGI_MEMORY_SEGMENT_GROUP group, UINT64 bytes) override;

  // The budget never changes and nothing is protected, so these events are never set.
  HRESULT RegisterVideoMemoryBudgetChangeNotificationEvent(HANDLE, DWORD* cookie) override {
    return giveCookie(cookie);
  }
  void UnregisterVideoMemoryBudgetChangeNotification(DWORD) override {}
  HRESULT RegisterHardwareContentProtectionTeardownStatusEvent(HANDLE, DWORD* cookie) override {
    return giveCookie(cookie);
  }
  void UnregisterHardwareContentProtectionTeardownStatus(DWORD) override {}

 private:
  template <typename Desc>
  HRESULT describe(Desc* desc) const;
  /// Null for an adapter that runs on the CPU.
  const core::GpuInfo* gpu() const;
  UINT64 dedicatedMemory() const { return gpu() ? gpu()->dedicatedMemory : 0; }
  UINT64 budget(DXGI_MEMORY_SEGMENT_GROUP group) const;

  com::ComPtr<IDXGIFactory1> factory_;
  Listing listing_;
  std::atomic<UINT64> reservations_[2] = {};  ///< By segment group.
};

}  // namespace weft::dxgi
