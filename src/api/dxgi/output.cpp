// The monitor's description and display modes. Weft changes no mode: a frame is stretched over its window.
#include "api/dxgi/output.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

#include "api/com/guard.h"
#include "base/error.h"
#include "format/format.h"
#include "platform/clock.h"
#include "platform/window.h"

namespace weft::dxgi {
namespace {

using platform::Extent;

/// By width and then height, as Windows lists them. The last is the screen's own.
std::vector<Extent> modeSizes(DXGI_FORMAT format) {
  constexpr Extent kCommon[] = {{640, 480},   {800, 600},   {1024, 768}, {1280, 720},
                                {1280, 1024}, {1366, 768},  {1600, 900}, {1680, 1050},
                                {1920, 1080}, {2560, 1440}, {3840, 2160}};
  if (!format::info(static_cast<format::Format>(format)).supports(format::Capability::Display)) return {};
  const Extent screen = platform::screenSize();
  std::vector<Extent> sizes;
  for (const Extent size : kCommon) {
    if (size.width <= screen.width && size.height <= screen.height && size != screen) sizes.push_back(size);
  }
  sizes.push_back(screen);
  return sizes;
}

template <typename Mode>
Mode modeOf(Extent size, DXGI_FORMAT format) {
  return {size.width,
          size.height,
          {kRefreshRate, 1},
          format,
          DXGI_MODE_SCANLINE_ORDER_PROGRESSIVE,
          DXGI_MODE_SCALING_UNSPECIFIED};
}

template <typename Mode>
HRESULT listModes(DXGI_FORMAT format, UINT* count, Mode* modes) {
  if (!count) return DXGI_ERROR_INVALID_CALL;
  return com::guard("GetDisplayModeList", [&] {
    const std::vector<Extent> sizes = modeSizes(format);
    for (size_t i = 0; modes && i < std::min<size_t>(sizes.size(), *count); ++i)
      modes[i] = modeOf<Mode>(sizes[i], format);
    if (modes && *count < sizes.size()) return DXGI_ERROR_MORE_DATA;
    *count = sizes.size();
    return S_OK;
  });
}

template <typename Mode>
HRESULT findMode(const Mode* wanted, Mode* closest, const IUnknown* device) {
  if (!wanted || !closest || (wanted->Width == 0) != (wanted->Height == 0)) return DXGI_ERROR_INVALID_CALL;
  if (wanted->Format == DXGI_FORMAT_UNKNOWN && !device) return DXGI_ERROR_INVALID_CALL;
  return com::guard("FindClosestMatchingMode", [&] {
    const DXGI_FORMAT format =
        wanted->Format == DXGI_FORMAT_UNKNOWN ? DXGI_FORMAT_R8G8B8A8_UNORM : wanted->Format;
    const std::vector<Extent> sizes = modeSizes(format);
    if (sizes.empty()) return DXGI_ERROR_NOT_FOUND;
    const Extent target = wanted->Width == 0 ? sizes.back() : Extent{wanted->Width, wanted->Height};
    const auto distance = [&](Extent size) {
      return std::abs(int64_t{size.width} - target.width) + std::abs(int64_t{size.height} - target.height);
    };
    const auto nearer = [&](Extent a, Extent b) { return distance(a) < distance(b); };
    *closest = modeOf<Mode>(*std::min_element(sizes.begin(), sizes.end(), nearer), format);
    return S_OK;
  });
}

template <typename Desc>
HRESULT describe(Desc* desc) {
  static int monitor;
  if (!desc) return E_INVALIDARG;
  return com::guard("GetDesc", [&] {
    const Extent screen = platform::screenSize();
    wcscpy(desc->DeviceName, LR"(\\.\DISPLAY1)");
    desc->DesktopCoordinates = {0, 0, static_cast<LONG>(screen.width), static_cast<LONG>(screen.height)};
    desc->AttachedToDesktop = TRUE;
    desc->Rotation = DXGI_MODE_ROTATION_IDENTITY;
    desc->Monitor = reinterpret_cast<HMONITOR>(&monitor);
  });
}

class Output final : public Object<IDXGIOutput6, IDXGIOutput5, IDXGIOutput4, IDXGIOutput3, IDXGIOutput2,
                                   IDXGIOutput1, IDXGIOutput> {
 public:
  explicit Output(com::ComPtr<IDXGIAdapter> adapter) : adapter_(std::move(adapter)) {}

  HRESULT GetParent(REFIID iid, void** parent) override { return adapter_->QueryInterface(iid, parent); }
  HRESULT GetDesc(DXGI_OUTPUT_DESC* desc) override { return describe(desc); }

  HRESULT GetDesc1(DXGI_OUTPUT_DESC1* desc) override {
    if (!desc) return E_INVALIDARG;
    // An sRGB monitor: the primaries, white point and luminance of IEC 61966-2-1.
    constexpr DXGI_OUTPUT_DESC1 kSrgb = {.BitsPerColor = 8,
                                         .ColorSpace = DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709,
                                         .RedPrimary = {0.64F, 0.33F},
                                         .GreenPrimary = {0.30F, 0.60F},
                                         .BluePrimary = {0.15F, 0.06F},
                                         .WhitePoint = {0.3127F, 0.3290F},
                                         .MinLuminance = 0.2F,
                                         .MaxLuminance = 80,
                                         .MaxFullFrameLuminance = 80};
    *desc = kSrgb;
    return describe(desc);
  }

  HRESULT GetDisplayModeList(DXGI_FORMAT format, UINT, UINT* count, DXGI_MODE_DESC* modes) override {
    return listModes(format, count, modes);
  }
  HRESULT GetDisplayModeList1(DXGI_FORMAT format, UINT, UINT* count, DXGI_MODE_DESC1* modes) override {
    return listModes(format, count, modes);
  }
  HRESULT FindClosestMatchingMode(const DXGI_MODE_DESC* wanted, DXGI_MODE_DESC* closest,
                                  IUnknown* device) override {
    return findMode(wanted, closest, device);
  }
  HRESULT FindClosestMatchingMode1(const DXGI_MODE_DESC1* wanted, DXGI_MODE_DESC1* closest,
                                   IUnknown* device) override {
    return findMode(wanted, closest, device);
  }
  HRESULT WaitForVBlank() override { return com::guard(__func__, waitForVerticalBlank); }

  BOOL SupportsOverlays() override { return FALSE; }
  HRESULT CheckOverlaySupport(DXGI_FORMAT, IUnknown*, UINT* flags) override { return give(0U, flags); }
  HRESULT CheckOverlayColorSpaceSupport(DXGI_FORMAT, DXGI_COLOR_SPACE_TYPE, IUnknown*, UINT* flags) override {
    return give(0U, flags);
  }
  HRESULT CheckHardwareCompositionSupport(UINT* flags) override { return give(0U, flags); }

  HRESULT TakeOwnership(IUnknown*, BOOL) override { return notOwned(__func__); }
  void ReleaseOwnership() override {}
  HRESULT GetGammaControlCapabilities(DXGI_GAMMA_CONTROL_CAPABILITIES*) override {
    return notOwned(__func__);
  }
  HRESULT SetGammaControl(const DXGI_GAMMA_CONTROL*) override { return notOwned(__func__); }
  HRESULT GetGammaControl(DXGI_GAMMA_CONTROL*) override { return notOwned(__func__); }
  HRESULT SetDisplaySurface(IDXGISurface*) override { return notOwned(__func__); }
  HRESULT GetDisplaySurfaceData(IDXGISurface*) override { return notOwned(__func__); }
  HRESULT GetDisplaySurfaceData1(IDXGIResource*) override { return notOwned(__func__); }
  HRESULT GetFrameStatistics(DXGI_FRAME_STATISTICS*) override { return notOwned(__func__); }

  HRESULT DuplicateOutput(IUnknown*, IDXGIOutputDuplication** duplication) override {
    com::clearOutput(duplication);
    return com::notImplemented(__func__, "desktop duplication");
  }
  HRESULT DuplicateOutput1(IUnknown* device, UINT, UINT, const DXGI_FORMAT*,
                           IDXGIOutputDuplication** duplication) override {
    return DuplicateOutput(device, duplication);
  }

 private:
  static HRESULT notOwned(const char* call) {
    return com::notImplemented(call, "exclusive use of an output");
  }

  com::ComPtr<IDXGIAdapter> adapter_;
};

}  // namespace

com::ComPtr<IDXGIOutput> createOutput(com::ComPtr<IDXGIAdapter> adapter) {
  return com::make<Output>(std::move(adapter));
}

void waitForVerticalBlank() {
  if (platform::hasFixedClock()) return;
  constexpr auto kPeriod = std::chrono::nanoseconds(std::chrono::seconds(1)) / kRefreshRate;
  std::this_thread::sleep_for(kPeriod - std::chrono::steady_clock::now().time_since_epoch() % kPeriod);
}

}  // namespace weft::dxgi
