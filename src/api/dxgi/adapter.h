// DXGI adapters: the names under which programs see Weft's adapter modules.
#pragma once

#include "api/dxgi/adapter_module.h"
#include "api/dxgi/object.h"

namespace weft::dxgi {

/// Programs often skip adapters flagged as software, so the default one stands in for hardware.
enum class AdapterRole { Hardware, Software };

class Adapter final
    : public Object<IDXGIAdapter4, IDXGIAdapter3, IDXGIAdapter2, IDXGIAdapter1, IDXGIAdapter> {
 public:
  Adapter(com::ComPtr<IDXGIFactory1> factory, AdapterKind kind, AdapterRole role)
      : factory_(std::move(factory)), kind_(kind), role_(role) {}

  /// Throws Error if the adapter is not one of Weft's.
  static com::ComPtr<Adapter> from(IDXGIAdapter& adapter);

  AdapterKind kind() const { return kind_; }
  LUID luid() const { return {static_cast<DWORD>(kind_) + 1, static_cast<LONG>(role_)}; }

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

  com::ComPtr<IDXGIFactory1> factory_;
  AdapterKind kind_;
  AdapterRole role_;
  std::atomic<UINT64> reservation_ = 0;
};

}  // namespace weft::dxgi
