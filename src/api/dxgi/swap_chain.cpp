// The rules of swap chains, their state, and the pace of Present.
#include "api/dxgi/swap_chain.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "api/com/guard.h"
#include "api/dxgi/frame_queue.h"
#include "api/dxgi/inspection.h"
#include "api/dxgi/output.h"
#include "platform/clock.h"

namespace weft::dxgi {
namespace {

using Clock = std::chrono::steady_clock;

constexpr UINT kMaxSyncInterval = 4;
constexpr UINT kDefaultFrameLatency = 3;
constexpr UINT kWaitable = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;

/// As com::guard, with DXGI's own code for a broken rule.
template <typename Body>
HRESULT guard(const char* call, Body&& body) {
  const HRESULT result = com::guard(call, body);
  return result == E_INVALIDARG ? DXGI_ERROR_INVALID_CALL : result;
}

bool flips(const DXGI_SWAP_CHAIN_DESC1& desc) {
  return desc.SwapEffect == DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL ||
         desc.SwapEffect == DXGI_SWAP_EFFECT_FLIP_DISCARD;
}

bool discards(const DXGI_SWAP_CHAIN_DESC1& desc) {
  return desc.SwapEffect == DXGI_SWAP_EFFECT_DISCARD || desc.SwapEffect == DXGI_SWAP_EFFECT_FLIP_DISCARD;
}

void checkFormat(DXGI_FORMAT format, Presenter& presenter) {
  const format::FormatInfo& info = format::info(static_cast<core::Format>(format));
  if (!info.supports(format::Capability::Display)) {
    failInvalid(
        "The format {} cannot be displayed; use R8G8B8A8_UNORM, B8G8R8A8_UNORM, R10G10B10A2_UNORM or "
        "R16G16B16A16_FLOAT.",
        info.name);
  }
  if (!presenter.allowsFormat(format))
    failInvalid("The device's feature level is too low to display the format {}.", info.name);
}

void validate(const DXGI_SWAP_CHAIN_DESC1& desc, Presenter& presenter) {
  const bool flip = flips(desc);
  if (!flip && desc.SwapEffect != DXGI_SWAP_EFFECT_DISCARD && desc.SwapEffect != DXGI_SWAP_EFFECT_SEQUENTIAL)
    failInvalid("SwapEffect is {}, which is no DXGI_SWAP_EFFECT.", static_cast<UINT>(desc.SwapEffect));
  if (presenter.isDirect3D12() && !flip)
    failInvalid("Direct3D 12 needs the swap effect FLIP_DISCARD or FLIP_SEQUENTIAL.");
  const UINT fewest = flip ? 2 : 1;
  if (desc.BufferCount < fewest || desc.BufferCount > DXGI_MAX_SWAP_CHAIN_BUFFERS)
    failInvalid("BufferCount is {}; this swap effect takes {} to {}.", desc.BufferCount, fewest,
                DXGI_MAX_SWAP_CHAIN_BUFFERS);
  checkFormat(desc.Format, presenter);
  const format::FormatInfo& info = format::info(static_cast<core::Format>(desc.Format));
  if (flip && info.srgb)
    failInvalid(
        "A flip swap effect cannot have the format {}; give the buffers its UNORM twin, and their views "
        "this.",
        info.name);
  if (desc.SampleDesc.Count == 0) failInvalid("SampleDesc.Count is 0; it must be at least 1.");
  if (desc.SampleDesc.Count > 1 && desc.SwapEffect != DXGI_SWAP_EFFECT_DISCARD) {
    failInvalid(
        "SampleDesc.Count is {}, but only DXGI_SWAP_EFFECT_DISCARD allows more than 1; draw to a "
        "multisampled texture and resolve it.",
        desc.SampleDesc.Count);
  }
  if (desc.SampleDesc.Count > 1 && !info.supports(format::Capability::RenderTarget))
    failInvalid("SampleDesc.Count is {}, but buffers of the format {} cannot be resolved.",
                desc.SampleDesc.Count, info.name);
  if (desc.Stereo) failNotImplemented("stereo swap chains");
  if (desc.Flags & DXGI_SWAP_CHAIN_FLAG_GDI_COMPATIBLE) failNotImplemented("GDI-compatible swap chains");
}

class SwapChain final : public Object<IDXGISwapChain4, IDXGISwapChain3, IDXGISwapChain2, IDXGISwapChain1,
                                      IDXGISwapChain, IDXGIDeviceSubObject> {
 public:
  SwapChain(IDXGIFactory1& factory, std::unique_ptr<Presenter> presenter,
            std::shared_ptr<platform::Window> window, const DXGI_SWAP_CHAIN_DESC1& desc,
            const DXGI_SWAP_CHAIN_FULLSCREEN_DESC& fullscreen)
      : factory_(&factory),
        presenter_(std::move(presenter)),
        window_(std::move(window)),
        fullscreen_(fullscreen),
        frames_(*presenter_) {
    makeBuffers(desc);
    if (desc.Flags & kWaitable)
      ready_ = std::make_shared<platform::Event>(platform::Event::Reset::Counted, latency_);
    if (!fullscreen.Windowed) window_->setFullscreen(true);
  }

  HRESULT GetParent(REFIID iid, void** parent) override { return factory_->QueryInterface(iid, parent); }
  HRESULT GetDevice(REFIID iid, void** device) override {
    return presenter_->device().QueryInterface(iid, device);
  }

  HRESULT Present(UINT interval, UINT flags) override {
    return guard(__func__, [&] { return present(interval, flags); });
  }
  /// Dirty rectangles only say what has changed, and the whole buffer is shown anyway.
  HRESULT Present1(UINT interval, UINT flags, const DXGI_PRESENT_PARAMETERS* parameters) override {
    if (parameters && parameters->pScrollRect) return com::notImplemented(__func__, "scroll rectangles");
    return guard(__func__, [&] { return present(interval, flags); });
  }

  HRESULT GetBuffer(UINT index, REFIID iid, void** buffer) override {
    com::clearOutput(buffer);
    return guard(__func__, [&] {
      if (!buffer) failInvalid("The output pointer is null.");
      if (index >= bufferCount_)
        failInvalid("The buffer is {}, but this swap chain lets a program reach only {}.", index,
                    bufferCount_);
      return presenter_->buffer(index).QueryInterface(iid, buffer);
    });
  }
  UINT GetCurrentBackBufferIndex() override { return current_; }

  HRESULT ResizeBuffers(UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags) override {
    return guard(__func__, [&] { resize(count, width, height, format, flags); });
  }
  HRESULT ResizeBuffers1(UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags, const UINT*,
                         IUnknown* const* queues) override {
    return guard(__func__, [&] {
      for (UINT i = 0; queues && i < std::min<UINT>(count, DXGI_MAX_SWAP_CHAIN_BUFFERS); ++i) {
        if (queues[i] != &presenter_->queue()) failNotImplemented("moving a swap chain to another queue");
      }
      resize(count, width, height, format, flags);
    });
  }
  HRESULT ResizeTarget(const DXGI_MODE_DESC* mode) override {
    return guard(__func__, [&] {
      if (!mode) failInvalid("The mode is null.");
      if (fullscreen_.Windowed && mode->Width != 0 && mode->Height != 0)
        window_->resize({mode->Width, mode->Height});
    });
  }

  HRESULT SetFullscreenState(BOOL fullscreen, IDXGIOutput*) override {
    return guard(__func__, [&] {
      if (!fullscreen == !!fullscreen_.Windowed) return;
      window_->setFullscreen(fullscreen);
      fullscreen_.Windowed = !fullscreen;
    });
  }
  HRESULT GetFullscreenState(BOOL* fullscreen, IDXGIOutput** output) override {
    com::clearOutput(output);
    if (fullscreen) *fullscreen = !fullscreen_.Windowed;
    return output && !fullscreen_.Windowed ? GetContainingOutput(output) : S_OK;
  }
  HRESULT GetContainingOutput(IDXGIOutput** output) override {
    com::clearOutput(output);
    com::ComPtr<IDXGIAdapter> adapter;
    const HRESULT result = factory_->EnumAdapters(0, &adapter);
    return FAILED(result) ? result : adapter->EnumOutputs(0, output);
  }
  HRESULT GetRestrictToOutput(IDXGIOutput** output) override { return give<IDXGIOutput*>(nullptr, output); }

  HRESULT GetDesc(DXGI_SWAP_CHAIN_DESC* desc) override {
    const DXGI_MODE_DESC mode = {
        desc_.Width,        desc_.Height, fullscreen_.RefreshRate, desc_.Format, fullscreen_.ScanlineOrdering,
        fullscreen_.Scaling};
    return give({mode, desc_.SampleDesc, desc_.BufferUsage, desc_.BufferCount, hwnd(), fullscreen_.Windowed,
                 desc_.SwapEffect, desc_.Flags},
                desc);
  }
  HRESULT GetDesc1(DXGI_SWAP_CHAIN_DESC1* desc) override { return give(desc_, desc); }
  HRESULT GetFullscreenDesc(DXGI_SWAP_CHAIN_FULLSCREEN_DESC* desc) override {
    return give(fullscreen_, desc);
  }
  HRESULT GetHwnd(HWND* window) override { return give(hwnd(), window); }
  HRESULT GetCoreWindow(REFIID, void** window) override {
    com::clearOutput(window);
    return DXGI_ERROR_INVALID_CALL;
  }
  HRESULT GetLastPresentCount(UINT* count) override {
    return give(static_cast<UINT>(frames_.pushed()), count);
  }
  HRESULT GetFrameStatistics(DXGI_FRAME_STATISTICS*) override {
    return com::notImplemented(__func__, "frame statistics");
  }
  BOOL IsTemporaryMonoSupported() override { return FALSE; }

  /// A frame always covers its window, so this colour is never seen.
  HRESULT SetBackgroundColor(const DXGI_RGBA* color) override {
    return color ? give(*color, &background_) : E_INVALIDARG;
  }
  HRESULT GetBackgroundColor(DXGI_RGBA* color) override { return give(background_, color); }
  HRESULT SetRotation(DXGI_MODE_ROTATION rotation) override {
    return rotation == DXGI_MODE_ROTATION_IDENTITY ? S_OK
                                                   : com::notImplemented(__func__, "rotated swap chains");
  }
  HRESULT GetRotation(DXGI_MODE_ROTATION* rotation) override {
    return give(DXGI_MODE_ROTATION_IDENTITY, rotation);
  }
  HRESULT SetMatrixTransform(const DXGI_MATRIX_3X2_F*) override {
    return com::notImplemented(__func__, "composition");
  }
  HRESULT GetMatrixTransform(DXGI_MATRIX_3X2_F*) override {
    return com::notImplemented(__func__, "composition");
  }

  HRESULT SetSourceSize(UINT width, UINT height) override {
    return com::guard(__func__, [&] {
      if (width == 0 || height == 0 || width > desc_.Width || height > desc_.Height)
        failInvalid("The size is {}x{}; it must be from 1x1 to the buffers' {}x{}.", width, height,
                    desc_.Width, desc_.Height);
      source_ = {width, height};
    });
  }
  HRESULT GetSourceSize(UINT* width, UINT* height) override {
    return FAILED(give(source_.width, width)) ? E_INVALIDARG : give(source_.height, height);
  }

  HRESULT SetMaximumFrameLatency(UINT latency) override {
    return guard(__func__, [&] {
      if (!ready_)
        failInvalid("The swap chain was made without DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT.");
      if (latency == 0 || latency > DXGI_MAX_SWAP_CHAIN_BUFFERS)
        failInvalid("The latency is {}; it must be 1 to {}.", latency, DXGI_MAX_SWAP_CHAIN_BUFFERS);
      for (UINT frames = latency_; frames < latency; ++frames) ready_->set();
      latency_ = latency;
    });
  }
  HRESULT GetMaximumFrameLatency(UINT* latency) override {
    return ready_ ? give(latency_, latency) : DXGI_ERROR_INVALID_CALL;
  }
  HANDLE GetFrameLatencyWaitableObject() override {
    HANDLE handle = nullptr;
    if (ready_) guard(__func__, [&] { handle = platform::openHandle(ready_); });
    return handle;
  }

  HRESULT CheckColorSpaceSupport(DXGI_COLOR_SPACE_TYPE space, UINT* support) override {
    return give<UINT>(space == colorSpace() ? DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG_PRESENT : 0, support);
  }
  HRESULT SetColorSpace1(DXGI_COLOR_SPACE_TYPE space) override {
    return space == colorSpace()
               ? S_OK
               : com::notImplemented(__func__, "colour spaces other than the format's default");
  }
  HRESULT SetHDRMetaData(DXGI_HDR_METADATA_TYPE type, UINT, void*) override {
    return type == DXGI_HDR_METADATA_TYPE_NONE ? S_OK : com::notImplemented(__func__, "HDR displays");
  }

 private:
  HWND hwnd() const { return static_cast<HWND>(window_->handle()); }

  DXGI_COLOR_SPACE_TYPE colorSpace() const {
    return desc_.Format == DXGI_FORMAT_R16G16B16A16_FLOAT ? DXGI_COLOR_SPACE_RGB_FULL_G10_NONE_P709
                                                          : DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709;
  }

  void makeBuffers(DXGI_SWAP_CHAIN_DESC1 desc);
  void resize(UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags);
  UINT frameLatency();
  void keepPace(UINT interval);
  HRESULT present(UINT interval, UINT flags);

  com::ComPtr<IDXGIFactory1> factory_;
  std::unique_ptr<Presenter> presenter_;
  std::shared_ptr<platform::Window> window_;
  DXGI_SWAP_CHAIN_DESC1 desc_{};
  DXGI_SWAP_CHAIN_FULLSCREEN_DESC fullscreen_;
  DXGI_RGBA background_ = {0, 0, 0, 1};
  platform::Extent source_;
  UINT bufferCount_ = 0;  ///< Those that exist.
  UINT current_ = 0;
  UINT latency_ = 1;  ///< Of a waitable swap chain.
  std::shared_ptr<platform::Event> ready_;
  Clock::time_point lastPresent_;
  FrameQueue frames_;  ///< Last, so that it drains while the buffers and the window live.
};

void SwapChain::makeBuffers(DXGI_SWAP_CHAIN_DESC1 desc) {
  validate(desc, *presenter_);
  const platform::Extent client = window_->size();
  if (desc.Width == 0) desc.Width = client.width;
  if (desc.Height == 0) desc.Height = client.height;
  const UINT count = !presenter_->isDirect3D12() && discards(desc) ? 1 : desc.BufferCount;
  presenter_->makeBuffers(desc, count);
  desc_ = desc;
  source_ = {desc.Width, desc.Height};
  bufferCount_ = count;
  current_ = 0;
}

void SwapChain::resize(UINT count, UINT width, UINT height, DXGI_FORMAT format, UINT flags) {
  if (presenter_->buffersInUse())
    failInvalid(
        "A buffer of the swap chain is still in use; release every reference to the buffers and their views "
        "first.");
  DXGI_SWAP_CHAIN_DESC1 desc = desc_;
  desc.Width = width;
  desc.Height = height;
  desc.Flags = (flags & ~kWaitable) | (desc_.Flags & kWaitable);
  if (count != 0) desc.BufferCount = count;
  if (format != DXGI_FORMAT_UNKNOWN) desc.Format = format;
  frames_.clear();
  makeBuffers(desc);
}

UINT SwapChain::frameLatency() {
  // A waitable swap chain leaves it to the program to wait, and holds it back only once the buffers run out.
  if (ready_) return std::max(latency_, desc_.BufferCount);
  UINT latency = kDefaultFrameLatency;
  com::ComPtr<IDXGIDevice1> device;
  if (SUCCEEDED(GetDevice(IID_PPV_ARGS(&device)))) device->GetMaximumFrameLatency(&latency);
  return latency;
}

/// Waiting for a tick would halve the rate of a program that just misses one, so only the interval is kept.
void SwapChain::keepPace(UINT interval) {
  if (platform::hasFixedClock() || !window_->showsFrames()) return;
  const auto due = lastPresent_ + std::chrono::nanoseconds(std::chrono::seconds(interval)) / kRefreshRate;
  lastPresent_ = std::max(due, Clock::now());
  std::this_thread::sleep_until(due);
}

HRESULT SwapChain::present(UINT interval, UINT flags) {
  if (interval > kMaxSyncInterval)
    failInvalid("SyncInterval is {}; it must be 0 to {}.", interval, kMaxSyncInterval);
  if ((flags & DXGI_PRESENT_ALLOW_TEARING) &&
      (interval != 0 || !(desc_.Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING)))
    failInvalid(
        "DXGI_PRESENT_ALLOW_TEARING needs a SyncInterval of 0 and a swap chain made with "
        "DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING.");
  if (presenter_->failed()) return DXGI_ERROR_DEVICE_REMOVED;
  if (flags & DXGI_PRESENT_TEST) return S_OK;
  const UINT ahead = frameLatency() - 1;
  if ((flags & DXGI_PRESENT_DO_NOT_WAIT) && frames_.pushed() - frames_.shown() > ahead)
    return DXGI_ERROR_WAS_STILL_DRAWING;
  frames_.waitUntilAtMost(ahead);
  keepPace(interval);

  const bool advances = !(flags & DXGI_PRESENT_DO_NOT_SEQUENCE);
  const bool indexed = presenter_->isDirect3D12();
  endInspectedFrame(*presenter_, current_, static_cast<core::Format>(desc_.Format));
  frames_.push({.buffer = current_,
                .format = static_cast<core::Format>(desc_.Format),
                .size = source_,
                .rotatedBuffers = advances && !indexed ? bufferCount_ : 0,
                .window = window_,
                .shown = ready_});
  if (advances && indexed) current_ = (current_ + 1) % bufferCount_;
  if (advances && flips(desc_)) presenter_->unbindBackBuffer();
  platform::countFrame();
  return S_OK;
}

}  // namespace

HRESULT createSwapChain(const char* call, IDXGIFactory1& factory, IUnknown* device, HWND window,
                        const DXGI_SWAP_CHAIN_DESC1* desc, const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                        IDXGISwapChain1** output) {
  com::clearOutput(output);
  std::unique_ptr<Presenter> presenter;
  std::shared_ptr<platform::Window> target;
  HRESULT result = guard(call, [&] {
    if (!device || !desc || !output)
      failInvalid("The {} is null.", !device ? "device" : !desc ? "description" : "output pointer");
    presenter = d3d11::makePresenter(*device);
    if (!presenter) presenter = d3d12::makePresenter(*device);
    if (!presenter)
      failInvalid("The device must be a Direct3D 11 device or, for Direct3D 12, a direct command queue.");
    target = platform::findWindow(window);
    if (!target)
      failInvalid("The HWND {} names no window; make one with CreateWindow.", static_cast<void*>(window));
  });
  // With the older swap effects, Windows leaves the format to the device, which refuses it with E_INVALIDARG.
  if (SUCCEEDED(result) && !flips(*desc))
    result = com::guard(call, [&] { checkFormat(desc->Format, *presenter); });
  if (FAILED(result)) return result;
  return guard(call, [&] {
    const DXGI_SWAP_CHAIN_FULLSCREEN_DESC windowed = {.Windowed = TRUE};
    *output = com::make<SwapChain>(factory, std::move(presenter), std::move(target), *desc,
                                   fullscreen ? *fullscreen : windowed)
                  .Detach();
  });
}

}  // namespace weft::dxgi
