// The DXGI factory and the functions that make one.
#include "api/dxgi/factory.h"

#include "api/com/guard.h"
#include "api/dxgi/adapter.h"
#include "api/dxgi/swap_chain.h"

namespace weft::dxgi {
namespace {

/// Even a machine with no GPU lists this many.
constexpr UINT kFewestAdapters = 2;

class Factory final : public Object<IDXGIFactory7, IDXGIFactory6, IDXGIFactory5, IDXGIFactory4, IDXGIFactory3,
                                    IDXGIFactory2, IDXGIFactory1, IDXGIFactory> {
 public:
  explicit Factory(UINT flags) : flags_(flags) {}

  HRESULT GetParent(REFIID, void** parent) override {
    com::clearOutput(parent);
    return E_NOINTERFACE;
  }
  UINT GetCreationFlags() override { return flags_; }
  BOOL IsCurrent() override { return TRUE; }
  BOOL IsWindowedStereoEnabled() override { return FALSE; }

  HRESULT CheckFeatureSupport(DXGI_FEATURE feature, void* data, UINT size) override {
    if (feature != DXGI_FEATURE_PRESENT_ALLOW_TEARING || size != sizeof(BOOL)) return DXGI_ERROR_INVALID_CALL;
    return give<BOOL>(TRUE, static_cast<BOOL*>(data));
  }

  HRESULT EnumAdapters(UINT index, IDXGIAdapter** adapter) override {
    return enumerate(__func__, index, __uuidof(IDXGIAdapter), reinterpret_cast<void**>(adapter));
  }
  HRESULT EnumAdapters1(UINT index, IDXGIAdapter1** adapter) override {
    return enumerate(__func__, index, __uuidof(IDXGIAdapter1), reinterpret_cast<void**>(adapter));
  }
  HRESULT EnumAdapterByGpuPreference(UINT index, DXGI_GPU_PREFERENCE preference, REFIID iid,
                                     void** adapter) override {
    return enumerate(__func__, index, iid, adapter, preference == DXGI_GPU_PREFERENCE_MINIMUM_POWER);
  }
  HRESULT EnumWarpAdapter(REFIID iid, void** adapter) override {
    const char* call = __func__;
    return giveAdapter(call, iid, adapter, [&] { return defaultAdapter(call, AdapterRole::Software); });
  }
  HRESULT EnumAdapterByLuid(LUID luid, REFIID iid, void** adapter) override {
    return giveAdapter(__func__, iid, adapter, [&] { return findAdapter(luid.LowPart, luid.HighPart); });
  }

  /// Weft does not watch a window's keys, so the flags, which turn that off, change nothing.
  HRESULT MakeWindowAssociation(HWND window, UINT flags) override {
    if (flags & ~DXGI_MWA_VALID) return DXGI_ERROR_INVALID_CALL;
    window_ = window;
    return S_OK;
  }
  HRESULT GetWindowAssociation(HWND* window) override {
    return window ? give(window_.load(), window) : DXGI_ERROR_INVALID_CALL;
  }

  HRESULT CreateSwapChain(IUnknown* device, DXGI_SWAP_CHAIN_DESC* desc, IDXGISwapChain** output) override {
    com::clearOutput(output);
    const DXGI_SWAP_CHAIN_DESC old = desc ? *desc : DXGI_SWAP_CHAIN_DESC{};
    const DXGI_MODE_DESC& mode = old.BufferDesc;
    const DXGI_SWAP_CHAIN_DESC1 buffers = {.Width = mode.Width,
                                           .Height = mode.Height,
                                           .Format = mode.Format,
                                           .SampleDesc = old.SampleDesc,
                                           .BufferUsage = old.BufferUsage,
                                           .BufferCount = old.BufferCount,
                                           .SwapEffect = old.SwapEffect,
                                           .Flags = old.Flags};
    const DXGI_SWAP_CHAIN_FULLSCREEN_DESC fullscreen = {mode.RefreshRate, mode.ScanlineOrdering, mode.Scaling,
                                                        old.Windowed};
    IDXGISwapChain1* made = nullptr;
    const HRESULT result = createSwapChain(__func__, *this, device, old.OutputWindow,
                                           desc ? &buffers : nullptr, &fullscreen, output ? &made : nullptr);
    if (output) *output = made;
    return result;
  }
  HRESULT CreateSwapChainForHwnd(IUnknown* device, HWND window, const DXGI_SWAP_CHAIN_DESC1* desc,
                                 const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen, IDXGIOutput*,
                                 IDXGISwapChain1** output) override {
    return createSwapChain(__func__, *this, device, window, desc, fullscreen, output);
  }

  HRESULT CreateSwapChainForCoreWindow(IUnknown*, IUnknown*, const DXGI_SWAP_CHAIN_DESC1*, IDXGIOutput*,
                                       IDXGISwapChain1** output) override {
    com::clearOutput(output);
    return com::notImplemented(__func__, "CoreWindow");
  }
  HRESULT CreateSwapChainForComposition(IUnknown*, const DXGI_SWAP_CHAIN_DESC1*, IDXGIOutput*,
                                        IDXGISwapChain1** output) override {
    com::clearOutput(output);
    return com::notImplemented(__func__, "composition");
  }
  HRESULT CreateSoftwareAdapter(HMODULE, IDXGIAdapter** adapter) override {
    com::clearOutput(adapter);
    return com::notImplemented(__func__, "software driver modules");
  }
  HRESULT GetSharedResourceAdapterLuid(HANDLE, LUID*) override {
    return com::notImplemented(__func__, "shared resources");
  }

  // Stereo stays off, Present never reports occlusion and the adapters stay the same, so there is nothing to
  // tell.
  HRESULT RegisterStereoStatusWindow(HWND, UINT, DWORD* cookie) override { return giveCookie(cookie); }
  HRESULT RegisterStereoStatusEvent(HANDLE, DWORD* cookie) override { return giveCookie(cookie); }
  void UnregisterStereoStatus(DWORD) override {}
  HRESULT RegisterOcclusionStatusWindow(HWND, UINT, DWORD* cookie) override { return giveCookie(cookie); }
  HRESULT RegisterOcclusionStatusEvent(HANDLE, DWORD* cookie) override { return giveCookie(cookie); }
  void UnregisterOcclusionStatus(DWORD) override {}
  HRESULT RegisterAdaptersChangedEvent(HANDLE, DWORD* cookie) override { return giveCookie(cookie); }
  HRESULT UnregisterAdaptersChangedEvent(DWORD) override { return S_OK; }

 private:
  template <typename Find>
  HRESULT giveAdapter(const char* call, REFIID iid, void** adapter, Find find) {
    if (!adapter) return DXGI_ERROR_INVALID_CALL;
    *adapter = nullptr;
    return com::guard(call, [&] {
      const std::optional<Listing> found = find();
      return found ? com::make<Adapter>(this, *found)->QueryInterface(iid, adapter) : DXGI_ERROR_NOT_FOUND;
    });
  }

  HRESULT enumerate(const char* call, UINT index, REFIID iid, void** adapter, bool savePower = false) {
    const HRESULT result = giveAdapter(call, iid, adapter, [&] {
      const std::vector<Listing> listed = listAdapters(call, savePower);
      return index < listed.size() ? std::optional(listed[index]) : std::nullopt;
    });
    // Programs count up until they get NOT_FOUND, which a bad setting must not keep from them.
    return result == E_INVALIDARG && index >= kFewestAdapters ? DXGI_ERROR_NOT_FOUND : result;
  }

  UINT flags_;
  std::atomic<HWND> window_ = nullptr;
};

HRESULT createFactoryAs(const char* call, UINT flags, REFIID iid, void** factory) {
  if (!factory) return DXGI_ERROR_INVALID_CALL;
  *factory = nullptr;
  return com::guard(call, [&] { return com::make<Factory>(flags)->QueryInterface(iid, factory); });
}

}  // namespace

com::ComPtr<Adapter> createAdapter(const std::optional<Listing>& listing) {
  if (!listing) return nullptr;
  return com::make<Adapter>(com::make<Factory>(0), *listing);
}

}  // namespace weft::dxgi

WEFT_EXPORT HRESULT CreateDXGIFactory(REFIID iid, void** factory) {
  return weft::dxgi::createFactoryAs(__func__, 0, iid, factory);
}

WEFT_EXPORT HRESULT CreateDXGIFactory1(REFIID iid, void** factory) {
  return weft::dxgi::createFactoryAs(__func__, 0, iid, factory);
}

WEFT_EXPORT HRESULT CreateDXGIFactory2(UINT flags, REFIID iid, void** factory) {
  return weft::dxgi::createFactoryAs(__func__, flags, iid, factory);
}

/// Programs ask for it where they can do without, so like any missing interface it fails in silence.
WEFT_EXPORT HRESULT DXGIGetDebugInterface1(UINT, REFIID, void** debug) {
  weft::com::clearOutput(debug);
  return E_NOINTERFACE;
}
