// The DXGI factory and the functions that make one.
#include "api/dxgi/factory.h"

#include <dxgi1_3.h>

#include "api/com/guard.h"
#include "api/dxgi/adapter.h"

namespace weft::dxgi {
namespace {

class Factory final : public Object<IDXGIFactory1, IDXGIFactory> {
 public:
  HRESULT GetParent(REFIID, void** parent) override {
    com::clearOutput(parent);
    return E_NOINTERFACE;
  }

  HRESULT EnumAdapters(UINT index, IDXGIAdapter** adapter) override { return enumerate(index, adapter); }
  HRESULT EnumAdapters1(UINT index, IDXGIAdapter1** adapter) override { return enumerate(index, adapter); }
  BOOL IsCurrent() override { return TRUE; }

  HRESULT MakeWindowAssociation(HWND, UINT) override {
    return com::notImplemented("MakeWindowAssociation", "windows");
  }

  HRESULT GetWindowAssociation(HWND* window) override {
    if (!window) return DXGI_ERROR_INVALID_CALL;
    *window = nullptr;
    return S_OK;
  }

  HRESULT CreateSwapChain(IUnknown*, DXGI_SWAP_CHAIN_DESC*, IDXGISwapChain** swapChain) override {
    com::clearOutput(swapChain);
    return com::notImplemented("CreateSwapChain", "swap chains");
  }

  HRESULT CreateSoftwareAdapter(HMODULE, IDXGIAdapter** adapter) override {
    com::clearOutput(adapter);
    return com::notImplemented("CreateSoftwareAdapter", "software driver modules");
  }

 private:
  template <typename Interface>
  HRESULT enumerate(UINT index, Interface** adapter) {
    // As on Windows, the software adapter comes last.
    constexpr AdapterRole kRoles[] = {AdapterRole::Hardware, AdapterRole::Software};
    if (!adapter) return DXGI_ERROR_INVALID_CALL;
    *adapter = nullptr;
    if (index >= std::size(kRoles)) return DXGI_ERROR_NOT_FOUND;
    return com::guard("EnumAdapters", [&] {
      *adapter = com::make<Adapter>(this, defaultAdapterKind(), kRoles[index]).Detach();
    });
  }
};

HRESULT createFactoryAs(const char* call, REFIID iid, void** factory) {
  if (!factory) return DXGI_ERROR_INVALID_CALL;
  *factory = nullptr;
  return com::guard(call, [&] { return createFactory()->QueryInterface(iid, factory); });
}

}  // namespace

com::ComPtr<IDXGIFactory1> createFactory() { return com::make<Factory>(); }

}  // namespace weft::dxgi

WEFT_EXPORT HRESULT CreateDXGIFactory(REFIID iid, void** factory) {
  return weft::dxgi::createFactoryAs(__func__, iid, factory);
}

WEFT_EXPORT HRESULT CreateDXGIFactory1(REFIID iid, void** factory) {
  return weft::dxgi::createFactoryAs(__func__, iid, factory);
}

WEFT_EXPORT HRESULT CreateDXGIFactory2(UINT, REFIID iid, void** factory) {
  return weft::dxgi::createFactoryAs(__func__, iid, factory);
}
