// D3D11CreateDevice: choosing an adapter and a feature level.
#include <algorithm>
#include <optional>

#include "api/com/guard.h"
#include "api/d3d11/device.h"
#include "api/dxgi/factory.h"

namespace weft::d3d11 {
namespace {

using dxgi::AdapterRole;

/// Null, after a message, if a GPU is demanded and there is none.
com::ComPtr<dxgi::Adapter> chooseAdapter(IDXGIAdapter* adapter, uint32_t driverType, HMODULE software) {
  if ((adapter != nullptr) != (driverType == D3D_DRIVER_TYPE_UNKNOWN)) {
    failInvalid(
        "The driver type is {}; pass either an adapter and D3D_DRIVER_TYPE_UNKNOWN, or no adapter and "
        "another type.",
        driverType);
  }
  if ((software != nullptr) != (driverType == D3D_DRIVER_TYPE_SOFTWARE))
    failInvalid("A software module goes with D3D_DRIVER_TYPE_SOFTWARE, and only with it.");
  const auto make = [](AdapterRole role) {
    return dxgi::createAdapter(dxgi::defaultAdapter("D3D11CreateDevice", role));
  };
  switch (driverType) {
    case D3D_DRIVER_TYPE_UNKNOWN: return dxgi::Adapter::from(*adapter);
    case D3D_DRIVER_TYPE_HARDWARE: return make(AdapterRole::Hardware);
    case D3D_DRIVER_TYPE_WARP: return make(AdapterRole::Software);
    case D3D_DRIVER_TYPE_REFERENCE:
      return dxgi::createAdapter(dxgi::Listing{{dxgi::AdapterKind::Reference}, AdapterRole::Software});
    case D3D_DRIVER_TYPE_NULL:
    case D3D_DRIVER_TYPE_SOFTWARE: failNotImplemented("the NULL and SOFTWARE driver types");
    default: failInvalid("The driver type is {}, which is no D3D_DRIVER_TYPE.", driverType);
  }
}

com::ComPtr<IDXGIFactory> factoryOf(ID3D11Device& device) {
  com::ComPtr<IDXGIDevice> face;
  com::ComPtr<IDXGIAdapter> adapter;
  com::ComPtr<IDXGIFactory> factory;
  device.QueryInterface(IID_PPV_ARGS(&face));
  face->GetAdapter(&adapter);
  adapter->GetParent(IID_PPV_ARGS(&factory));
  return factory;
}

}  // namespace

std::optional<D3D_FEATURE_LEVEL> chooseLevel(const D3D_FEATURE_LEVEL* levels, UINT count) {
  constexpr D3D_FEATURE_LEVEL kSupported[] = {
      D3D_FEATURE_LEVEL_11_1, D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_10_1, D3D_FEATURE_LEVEL_10_0,
      D3D_FEATURE_LEVEL_9_3,  D3D_FEATURE_LEVEL_9_2,  D3D_FEATURE_LEVEL_9_1};
  if (!levels || count == 0) return D3D_FEATURE_LEVEL_11_0;
  const D3D_FEATURE_LEVEL* first = std::find_first_of(
      levels, levels + count, std::begin(kSupported), std::end(kSupported),
      [](const D3D_FEATURE_LEVEL& asked, uint32_t supported) { return number(asked) == supported; });
  if (first == levels + count) return std::nullopt;
  return *first;
}

}  // namespace weft::d3d11

WEFT_EXPORT HRESULT D3D11CreateDevice(IDXGIAdapter* adapter, D3D_DRIVER_TYPE driverType, HMODULE software,
                                      UINT flags, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                      UINT /*sdkVersion*/, ID3D11Device** deviceOutput,
                                      D3D_FEATURE_LEVEL* levelOutput, ID3D11DeviceContext** contextOutput) {
  using namespace weft;
  com::clearOutput(deviceOutput);
  com::clearOutput(contextOutput);
  if (levelOutput) *levelOutput = {};
  return com::guard(__func__, [&] {
    const auto chosen = d3d11::chooseAdapter(adapter, d3d11::number(driverType), software);
    if (!chosen) return DXGI_ERROR_UNSUPPORTED;
    const auto level = d3d11::chooseLevel(levels, levelCount);
    if (!level) {
      report("D3D11CreateDevice", "None of the feature levels asked for is supported; Weft has 9_1 to 11_1.");
      return DXGI_ERROR_UNSUPPORTED;
    }
    if (flags & D3D11_CREATE_DEVICE_VIDEO_SUPPORT) failNotImplemented("video decoding and processing");
    const bool wanted = deviceOutput || contextOutput;
    if (wanted) {
      auto device = com::make<d3d11::Device>(chosen, *level, flags);
      device->GetImmediateContext(contextOutput);
      if (deviceOutput) *deviceOutput = device.Detach();
    }
    if (levelOutput) *levelOutput = *level;
    return wanted ? S_OK : S_FALSE;
  });
}

WEFT_EXPORT HRESULT D3D11CreateDeviceAndSwapChain(IDXGIAdapter* adapter, D3D_DRIVER_TYPE driverType,
                                                  HMODULE software, UINT flags,
                                                  const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                                  UINT sdkVersion, const DXGI_SWAP_CHAIN_DESC* desc,
                                                  IDXGISwapChain** swapChain, ID3D11Device** device,
                                                  D3D_FEATURE_LEVEL* level, ID3D11DeviceContext** context) {
  using namespace weft;
  if (!swapChain)
    return D3D11CreateDevice(adapter, driverType, software, flags, levels, levelCount, sdkVersion, device,
                             level, context);
  com::clearOutput(swapChain);
  com::clearOutput(device);
  com::clearOutput(context);
  if (level) *level = {};
  return com::guard(__func__, [&] {
    DXGI_SWAP_CHAIN_DESC copy = d3d11::required(desc, "swap chain's description");
    com::ComPtr<ID3D11Device> made;
    HRESULT result = D3D11CreateDevice(adapter, driverType, software, flags, levels, levelCount, sdkVersion,
                                       &made, nullptr, nullptr);
    if (FAILED(result)) return result;
    result = d3d11::factoryOf(*made.Get())->CreateSwapChain(made.Get(), &copy, swapChain);
    if (FAILED(result)) return result;
    if (level) *level = made->GetFeatureLevel();
    made->GetImmediateContext(context);
    if (device) *device = made.Detach();
    return S_OK;
  });
}
