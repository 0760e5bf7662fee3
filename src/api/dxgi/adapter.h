// DXGI adapters: the names under which programs see Weft's adapter modules.
#pragma once

#include "api/dxgi/adapter_module.h"
#include "api/dxgi/object.h"

namespace weft::dxgi {

/// Programs often skip adapters flagged as software, so the default one stands in for hardware.
enum class AdapterRole { Hardware, Software };

class Adapter final : public Object<IDXGIAdapter1, IDXGIAdapter> {
 public:
  Adapter(com::ComPtr<IDXGIFactory1> factory, AdapterKind kind, AdapterRole role)
      : factory_(std::move(factory)), kind_(kind), role_(role) {}

  /// Throws Error if the adapter is not one of Weft's.
  static com::ComPtr<Adapter> from(IDXGIAdapter& adapter);

  AdapterKind kind() const { return kind_; }

  HRESULT QueryInterface(REFIID iid, void** object) override;
  HRESULT GetParent(REFIID iid, void** parent) override { return factory_->QueryInterface(iid, parent); }
  HRESULT EnumOutputs(UINT index, IDXGIOutput** output) override;
  HRESULT GetDesc(DXGI_ADAPTER_DESC* desc) override;
  HRESULT GetDesc1(DXGI_ADAPTER_DESC1* desc) override;
  HRESULT CheckInterfaceSupport(REFGUID iid, LARGE_INTEGER* driverVersion) override;

 private:
  template <typename Desc>
  HRESULT describe(Desc* desc) const;

  com::ComPtr<IDXGIFactory1> factory_;
  AdapterKind kind_;
  AdapterRole role_;
};

}  // namespace weft::dxgi
