// The table of windows. A window keeps its own state, which is all that a headless one is, and mirrors it to
// the display if there is one.
#include "platform/desktop.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/environment.h"
#include "base/error.h"
#include "platform/clock.h"
#include "platform/display.h"

namespace weft::platform {
namespace {

using Kind = Input::Kind;
using Lock = std::lock_guard<std::mutex>;
using RealTime = std::chrono::steady_clock;

constexpr Extent kHeadlessScreen{1920, 1080};
constexpr uint32_t kLargestWindow = 16384;
constexpr size_t kPixelBytes = 4;
/// Far from the small numbers that Win32 gives a meaning, such as HWND_BOTTOM.
constexpr uintptr_t kFirstHandle = 0x10000;
constexpr uintptr_t kHandleStep = 4;
/// SDL2 cannot be waited for without holding the display, so an idle program looks this often.
constexpr uint64_t kPollMilliseconds = 4;
/// Under a frame limit: how long a program may wait for messages without presenting, and how many frames it
/// may present after it was asked to close.
constexpr std::chrono::seconds kPatience{10};
constexpr uint64_t kFramesToClose = 60;

/// What windows share with the desktop. The mutex guards the display and all windows too.
struct Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Input> inputs;
  std::unique_ptr<Display> display;

  Extent screenSize() const { return display ? display->screenSize() : kHeadlessScreen; }
};

/// SDL2 has no empty window.
Extent fitForDisplay(Extent size) {
  return {std::clamp(size.width, 1U, kLargestWindow), std::clamp(size.height, 1U, kLargestWindow)};
}

class DesktopWindow final : public Window {
 public:
  DesktopWindow(Shared& shared, WindowDesc desc, void* handle) : shared_(shared), handle_(handle) {
    size_ = desc.size = fitForDisplay(desc.size);
    position_ = desc.position.value_or(Point{});
    if (shared.display) native_ = shared.display->createWindow(desc, handle);
    readBack();
  }

  void* handle() const override { return handle_; }
  bool showsFrames() const override { return showsFrames_; }

  Extent size() const override {
    const Lock lock(shared_.mutex);
    return size_;
  }

  Point position() const override {
    const Lock lock(shared_.mutex);
    return position_;
  }

  void present(const Frame& frame) override {
    if (!showsFrames_) return;
    const size_t rowBytes = frame.size.width * kPixelBytes;
    const Lock lock(frameMutex_);
    pixels_.resize(rowBytes * frame.size.height);
    for (size_t y = 0; y < frame.size.height; ++y) {
      std::memcpy(pixels_.data() + y * rowBytes, frame.pixels + y * frame.rowPitch, rowBytes);
    }
    frame_ = {frame.size, pixels_.data(), rowBytes, frame.blueFirst};
    needsShowing_ = true;
    shared_.changed.notify_all();
  }

  void resize(Extent size) override {
    const Lock lock(shared_.mutex);
    size_ = fitForDisplay(size);
    if (native_) native_->resize(size_);
    readBack();
    announce(Kind::Resize);
  }

  void setFullscreen(bool fullscreen) override {
    const Lock lock(shared_.mutex);
    if (fullscreen == windowedSize_.has_value()) return;
    const Extent next = fullscreen ? shared_.screenSize() : *windowedSize_;
    windowedSize_ = fullscreen ? std::optional(size_) : std::nullopt;
    size_ = next;
    if (native_) native_->setFullscreen(fullscreen);
    announce(Kind::Resize);
  }

  void move(Point position) override {
    const Lock lock(shared_.mutex);
    position_ = position;
    if (native_) native_->move(position);
    announce(Kind::Move);
  }

  void setVisible(bool visible) override {
    const Lock lock(shared_.mutex);
    showsFrames_ = visible && native_;
    if (native_) native_->setVisible(visible);
  }

  void setTitle(const std::string& title) override {
    const Lock lock(shared_.mutex);
    if (native_) native_->setTitle(title);
  }

  // The rest is for the desktop, which holds the shared mutex.

  NativeWindow* native() const { return native_.get(); }

  void destroy() {
    showsFrames_ = false;
    native_.reset();
  }

  void askToClose() {
    if (!std::exchange(wasAskedToClose_, true)) announce(Kind::Close);
  }

  /// Takes the size and position from the display.
  void readBack() {
    if (!native_) return;
    size_ = native_->size();
    position_ = native_->position();
    needsShowing_ = true;
  }

  void showFrame() {
    if (!native_ || !needsShowing_.exchange(false)) return;
    const Lock lock(frameMutex_);
    if (frame_.pixels) native_->show(frame_);
  }

 private:
  void announce(Kind kind) {
    shared_.inputs.push_back({kind, handle_});
    shared_.changed.notify_all();
  }

  Shared& shared_;
  void* handle_;
  std::unique_ptr<NativeWindow> native_;
  Extent size_;
  Point position_;
  std::optional<Extent> windowedSize_;  ///< Set while full screen.
  bool wasAskedToClose_ = false;
  std::atomic<bool> showsFrames_ = false;
  std::atomic<bool> needsShowing_ = false;

  std::mutex frameMutex_;
  std::vector<std::byte> pixels_;
  Frame frame_;
};

class TheDesktop final : public Desktop {
 public:
  std::shared_ptr<Window> createWindow(const WindowDesc& desc) override {
    const Lock lock(shared_.mutex);
    frameLimit_ = frameLimit();
    connect();
    void* handle = reinterpret_cast<void*>(lastHandle_ += kHandleStep);
    auto window = std::make_shared<DesktopWindow>(shared_, desc, handle);
    return windows_[handle] = std::move(window);
  }

  void destroyWindow(void* handle) override {
    const Lock lock(shared_.mutex);
    if (const auto window = windows_.extract(handle)) window.mapped()->destroy();
  }

  void setPlacement(void* handle, Placement placement) override {
    const Lock lock(shared_.mutex);
    if (NativeWindow* window = native(handle)) window->setPlacement(placement);
  }

  void setMinimumSize(void* handle, Extent size) override {
    const Lock lock(shared_.mutex);
    if (NativeWindow* window = native(handle)) window->setMinimumSize(fitForDisplay(size));
  }

  std::optional<Input> poll() override {
    const Lock lock(shared_.mutex);
    for (const auto& [handle, window] : windows_) window->showFrame();
    enforceFrameLimit();
    if (!shared_.inputs.empty()) {
      Input input = std::move(shared_.inputs.front());
      shared_.inputs.pop_front();
      return input;
    }
    std::optional<Input> input = shared_.display ? shared_.display->poll() : std::nullopt;
    if (input && (input->kind == Kind::Resize || input->kind == Kind::Move || input->kind == Kind::Place)) {
      windows_.at(input->window)->readBack();
    }
    return input;
  }

  void idle(std::optional<uint64_t> milliseconds) override {
    std::unique_lock lock(shared_.mutex);
    closeIfStalled();
    if (!shared_.inputs.empty()) return;
    if (milliseconds && hasFixedClock()) return skipTime(*milliseconds * kTicksPerMillisecond);
    const uint64_t wait = std::min(milliseconds.value_or(kPollMilliseconds), kPollMilliseconds);
    shared_.changed.wait_for(lock, std::chrono::milliseconds(wait));
  }

  Extent screenSize() override {
    const Lock lock(shared_.mutex);
    connect();
    return shared_.screenSize();
  }

  void setCursor(Cursor cursor) override {
    const Lock lock(shared_.mutex);
    if (shared_.display) shared_.display->setCursor(cursor);
  }

  void captureMouse(bool captured) override {
    const Lock lock(shared_.mutex);
    if (shared_.display) shared_.display->captureMouse(captured);
  }

  void moveMouse(Point onScreen) override {
    const Lock lock(shared_.mutex);
    if (shared_.display) shared_.display->moveMouse(onScreen);
  }

  std::optional<size_t> ask(const std::string& title, const std::string& text,
                            std::span<const char* const> buttons) override {
    if (isSet("WEFT_FRAMES")) return std::nullopt;
    const Lock lock(shared_.mutex);
    connect();
    return shared_.display ? shared_.display->ask(title, text, buttons) : std::nullopt;
  }

  std::shared_ptr<Window> find(void* handle) {
    const Lock lock(shared_.mutex);
    const auto found = windows_.find(handle);
    return found == windows_.end() ? nullptr : found->second;
  }

  Extent knownScreenSize() {
    const Lock lock(shared_.mutex);
    return shared_.screenSize();
  }

 private:
  void connect() {
    if (std::exchange(hasConnected_, true) || isSwitchedOn("WEFT_HEADLESS")) return;
    try {
      shared_.display = openDisplay();
    } catch (const Error& error) {
      report("windows", fmt::format("{} The program runs headless.", error.what()));
    }
  }

  NativeWindow* native(void* handle) const {
    const auto found = windows_.find(handle);
    return found == windows_.end() ? nullptr : found->second->native();
  }

  void enforceFrameLimit() {
    const uint64_t frames = framesPresented();
    if (!frameLimit_ || frames < *frameLimit_) return;
    for (const auto& [handle, window] : windows_) window->askToClose();
    if (!closedAt_) closedAt_ = frames;
    if (frames - *closedAt_ >= kFramesToClose) quit("The program goes on presenting after WM_CLOSE");
  }

  void closeIfStalled() {
    if (!frameLimit_) return;
    const RealTime::time_point now = RealTime::now();
    if (!stalledSince_ || framesWhenStalled_ != framesPresented()) {
      stalledSince_ = now;
      framesWhenStalled_ = framesPresented();
    } else if (now - *stalledSince_ >= kPatience) {
      quit(fmt::format("The program has waited {} s for messages after frame {}", kPatience.count(),
                       framesWhenStalled_));
    }
  }

  void quit(std::string_view reason) {
    if (std::exchange(hasQuit_, true)) return;
    report("WEFT_FRAMES", fmt::format("{}, so it is sent WM_QUIT.", reason));
    shared_.inputs.push_back({Kind::Quit});
  }

  Shared shared_;
  std::map<void*, std::shared_ptr<DesktopWindow>> windows_;
  uintptr_t lastHandle_ = kFirstHandle;
  bool hasConnected_ = false;

  std::optional<uint64_t> frameLimit_;
  std::optional<uint64_t> closedAt_;
  std::optional<RealTime::time_point> stalledSince_;
  uint64_t framesWhenStalled_ = 0;
  bool hasQuit_ = false;
};

/// Never destroyed: a program's static objects may present or destroy windows as they die.
TheDesktop& theDesktop() {
  static TheDesktop& instance = *new TheDesktop;
  return instance;
}

}  // namespace

Desktop& desktop() { return theDesktop(); }

std::shared_ptr<Window> findWindow(void* handle) { return theDesktop().find(handle); }

Extent screenSize() { return theDesktop().knownScreenSize(); }

}  // namespace weft::platform
