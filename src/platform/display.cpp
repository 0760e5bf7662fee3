// Windows and input through SDL2.
#include "platform/display.h"

#include <SDL.h>
#include <dlfcn.h>

#include <array>
#include <vector>

#include "base/environment.h"
#include "base/error.h"

namespace weft::platform {
namespace {

constexpr const char* kLibrary = "libSDL2-2.0.so.0";
constexpr const char* kHandleKey = "weft";
constexpr int kLastAscii = 0x7f;
constexpr int kBitsPerPixel = 32;

/// Indexed by Cursor; the first is never shown.
constexpr std::array kCursors = {
    SDL_SYSTEM_CURSOR_ARROW,    SDL_SYSTEM_CURSOR_ARROW,     SDL_SYSTEM_CURSOR_IBEAM,
    SDL_SYSTEM_CURSOR_WAIT,     SDL_SYSTEM_CURSOR_CROSSHAIR, SDL_SYSTEM_CURSOR_SIZENWSE,
    SDL_SYSTEM_CURSOR_SIZENESW, SDL_SYSTEM_CURSOR_SIZEWE,    SDL_SYSTEM_CURSOR_SIZENS,
    SDL_SYSTEM_CURSOR_SIZEALL,  SDL_SYSTEM_CURSOR_NO,        SDL_SYSTEM_CURSOR_HAND};

/// SDL's functions, without their prefix. The library is never unloaded.
class Sdl {
  static void* load() {
    void* library = ::dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
    if (!library) fail(ErrorCode::NotFound, "Cannot load SDL2, Debian's libsdl2-2.0-0: {}.", ::dlerror());
    return library;
  }

  void* find(const char* name) const {
    void* function = ::dlsym(library_, name);
    if (!function) fail(ErrorCode::NotFound, "{} lacks {}; install a newer SDL2.", kLibrary, name);
    return function;
  }

  void* library_ = load();

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared.
#define WEFT_SDL(name) \
  decltype(&SDL_##name) name = reinterpret_cast<decltype(&SDL_##name)>(find("SDL_" #name))
  WEFT_SDL(InitSubSystem);
  WEFT_SDL(SetHint);
  WEFT_SDL(GetError);
  WEFT_SDL(GetCurrentVideoDriver);
  WEFT_SDL(GetDesktopDisplayMode);
  WEFT_SDL(PollEvent);
  WEFT_SDL(CreateWindow);
  WEFT_SDL(DestroyWindow);
  WEFT_SDL(GetWindowFromID);
  WEFT_SDL(GetWindowData);
  WEFT_SDL(SetWindowData);
  WEFT_SDL(GetWindowSize);
  WEFT_SDL(SetWindowSize);
  WEFT_SDL(SetWindowMinimumSize);
  WEFT_SDL(GetWindowPosition);
  WEFT_SDL(SetWindowPosition);
  WEFT_SDL(SetWindowFullscreen);
  WEFT_SDL(SetWindowTitle);
  WEFT_SDL(GetWindowFlags);
  WEFT_SDL(ShowWindow);
  WEFT_SDL(HideWindow);
  WEFT_SDL(MinimizeWindow);
  WEFT_SDL(MaximizeWindow);
  WEFT_SDL(RestoreWindow);
  WEFT_SDL(GetWindowSurface);
  WEFT_SDL(UpdateWindowSurface);
  WEFT_SDL(CreateRGBSurfaceWithFormatFrom);
  WEFT_SDL(UpperBlitScaled);
  WEFT_SDL(FreeSurface);
  WEFT_SDL(CreateSystemCursor);
  WEFT_SDL(SetCursor);
  WEFT_SDL(ShowCursor);
  WEFT_SDL(CaptureMouse);
  WEFT_SDL(WarpMouseGlobal);
  WEFT_SDL(ShowMessageBox);
#undef WEFT_SDL
  // NOLINTEND(bugprone-macro-parentheses)
};

class SdlWindow final : public NativeWindow {
 public:
  SdlWindow(const Sdl& sdl, const WindowDesc& desc, void* handle) : sdl_(sdl) {
    const Point at = desc.position.value_or(Point{SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED});
    const uint32_t flags = SDL_WINDOW_HIDDEN | (desc.resizable ? SDL_WINDOW_RESIZABLE : 0) |
                           (desc.borderless ? SDL_WINDOW_BORDERLESS : 0);
    window_ = sdl.CreateWindow(desc.title.c_str(), at.x, at.y, desc.size.width, desc.size.height, flags);
    if (!window_) fail(ErrorCode::Internal, "SDL2 cannot make a window: {}.", sdl.GetError());
    sdl.SetWindowData(window_, kHandleKey, handle);
  }
  SdlWindow(const SdlWindow&) = delete;
  SdlWindow& operator=(const SdlWindow&) = delete;
  ~SdlWindow() override { sdl_.DestroyWindow(window_); }

  Extent size() const override {
    int width = 0;
    int height = 0;
    sdl_.GetWindowSize(window_, &width, &height);
    return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  }

  Point position() const override {
    Point point;
    sdl_.GetWindowPosition(window_, &point.x, &point.y);
    return point;
  }

  void show(const Frame& frame) override {
    SDL_Surface* source = sdl_.CreateRGBSurfaceWithFormatFrom(
        const_cast<std::byte*>(frame.pixels), frame.size.width, frame.size.height, kBitsPerPixel,
        frame.rowPitch, frame.blueFirst ? SDL_PIXELFORMAT_RGB888 : SDL_PIXELFORMAT_BGR888);
    SDL_Surface* target = sdl_.GetWindowSurface(window_);
    const bool shown = source && target && sdl_.UpperBlitScaled(source, nullptr, target, nullptr) == 0 &&
                       sdl_.UpdateWindowSurface(window_) == 0;
    if (!shown && !hasFailed_)
      report("Present", fmt::format("SDL2 cannot show the frame: {}.", sdl_.GetError()));
    hasFailed_ = !shown;
    sdl_.FreeSurface(source);
  }

  void setPlacement(Placement placement) override {
    switch (placement) {
      case Placement::Normal: return sdl_.RestoreWindow(window_);
      case Placement::Minimized: return sdl_.MinimizeWindow(window_);
      case Placement::Maximized: return sdl_.MaximizeWindow(window_);
    }
  }

  void resize(Extent size) override { sdl_.SetWindowSize(window_, size.width, size.height); }
  void setMinimumSize(Extent size) override { sdl_.SetWindowMinimumSize(window_, size.width, size.height); }
  void setFullscreen(bool fullscreen) override {
    sdl_.SetWindowFullscreen(window_, fullscreen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
  }
  void move(Point position) override { sdl_.SetWindowPosition(window_, position.x, position.y); }
  void setVisible(bool visible) override { (visible ? sdl_.ShowWindow : sdl_.HideWindow)(window_); }
  void setTitle(const std::string& title) override { sdl_.SetWindowTitle(window_, title.c_str()); }

 private:
  const Sdl& sdl_;
  SDL_Window* window_;
  bool hasFailed_ = false;
};

class SdlDisplay final : public Display {
 public:
  SdlDisplay() {
    sdl_.SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    sdl_.SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    sdl_.SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    sdl_.SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    // Under X11 shared memory does, and spares loading OpenGL. Wayland's windows need it.
    if (isSet("DISPLAY")) sdl_.SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    if (sdl_.InitSubSystem(SDL_INIT_VIDEO) != 0) {
      fail(ErrorCode::NotFound, "SDL2 cannot open the display: {}.", sdl_.GetError());
    }
    const std::string_view driver = sdl_.GetCurrentVideoDriver();
    if (driver == "offscreen" || driver == "dummy") {
      fail(ErrorCode::NotFound, "SDL2 cannot open the display that DISPLAY or WAYLAND_DISPLAY names.");
    }
  }

  std::unique_ptr<NativeWindow> createWindow(const WindowDesc& desc, void* handle) override {
    return std::make_unique<SdlWindow>(sdl_, desc, handle);
  }

  std::optional<Input> poll() override {
    for (SDL_Event event; sdl_.PollEvent(&event);) {
      std::optional<Input> input = translate(event);
      if (!input) continue;
      // Every event that translates has its window's number in the same place.
      SDL_Window* window = sdl_.GetWindowFromID(event.window.windowID);
      input->window = window ? sdl_.GetWindowData(window, kHandleKey) : nullptr;
      if (input->window) return input;
    }
    return std::nullopt;
  }

  Extent screenSize() override {
    SDL_DisplayMode mode{};
    sdl_.GetDesktopDisplayMode(0, &mode);
    return {static_cast<uint32_t>(mode.w), static_cast<uint32_t>(mode.h)};
  }

  void setCursor(Cursor cursor) override {
    if (cursor == cursor_) return;
    cursor_ = cursor;
    sdl_.ShowCursor(cursor != Cursor::Hidden);
    const auto index = static_cast<size_t>(cursor);
    if (!cursors_[index]) cursors_[index] = sdl_.CreateSystemCursor(kCursors[index]);
    sdl_.SetCursor(cursors_[index]);
  }

  void captureMouse(bool captured) override { sdl_.CaptureMouse(captured ? SDL_TRUE : SDL_FALSE); }
  void moveMouse(Point onScreen) override { sdl_.WarpMouseGlobal(onScreen.x, onScreen.y); }

  std::optional<size_t> ask(const std::string& title, const std::string& text,
                            std::span<const char* const> buttons) override {
    std::vector<SDL_MessageBoxButtonData> choices;
    for (const char* label : buttons) choices.push_back({0, static_cast<int>(choices.size()), label});
    choices.front().flags |= SDL_MESSAGEBOX_BUTTON_RETURNKEY_DEFAULT;
    choices.back().flags |= SDL_MESSAGEBOX_BUTTON_ESCAPEKEY_DEFAULT;
    const SDL_MessageBoxData box{
        SDL_MESSAGEBOX_BUTTONS_LEFT_TO_RIGHT, nullptr,        title.c_str(), text.c_str(),
        static_cast<int>(choices.size()),     choices.data(), nullptr};
    int chosen = -1;
    if (sdl_.ShowMessageBox(&box, &chosen) != 0) return std::nullopt;
    return chosen < 0 ? buttons.size() - 1 : chosen;
  }

 private:
  using Kind = Input::Kind;

  std::optional<Input> translate(const SDL_WindowEvent& event) const {
    SDL_Window* window = sdl_.GetWindowFromID(event.windowID);
    if (!window) return std::nullopt;
    switch (event.event) {
      case SDL_WINDOWEVENT_CLOSE: return Input{Kind::Close};
      // The window's picture is lost either way.
      case SDL_WINDOWEVENT_EXPOSED:
      case SDL_WINDOWEVENT_SIZE_CHANGED: return Input{Kind::Resize};
      case SDL_WINDOWEVENT_MOVED: return Input{Kind::Move};
      case SDL_WINDOWEVENT_MINIMIZED: return Input{.kind = Kind::Place, .placement = Placement::Minimized};
      case SDL_WINDOWEVENT_MAXIMIZED:
      case SDL_WINDOWEVENT_RESTORED: {
        const bool maximized = sdl_.GetWindowFlags(window) & SDL_WINDOW_MAXIMIZED;
        return Input{.kind = Kind::Place, .placement = maximized ? Placement::Maximized : Placement::Normal};
      }
      case SDL_WINDOWEVENT_FOCUS_GAINED: return Input{.kind = Kind::Focus, .down = true};
      case SDL_WINDOWEVENT_FOCUS_LOST: return Input{Kind::Focus};
      case SDL_WINDOWEVENT_LEAVE: return Input{Kind::MouseLeave};
      default: return std::nullopt;
    }
  }

  std::optional<Input> translate(const SDL_Event& event) const {
    switch (event.type) {
      case SDL_WINDOWEVENT: return translate(event.window);
      case SDL_KEYDOWN:
      case SDL_KEYUP: {
        const SDL_Keysym& key = event.key.keysym;
        return Input{.kind = Kind::Key,
                     .down = event.type == SDL_KEYDOWN,
                     .usage = key.scancode,
                     .character = static_cast<uint32_t>(key.sym <= kLastAscii ? key.sym : 0)};
      }
      case SDL_TEXTINPUT: return Input{.kind = Kind::Text, .text = event.text.text};
      case SDL_MOUSEMOTION: return Input{.kind = Kind::MouseMove, .point = {event.motion.x, event.motion.y}};
      case SDL_MOUSEBUTTONDOWN:
      case SDL_MOUSEBUTTONUP:
        if (event.button.button > SDL_BUTTON_X2) return std::nullopt;
        return Input{.kind = Kind::Button,
                     .point = {event.button.x, event.button.y},
                     .down = event.type == SDL_MOUSEBUTTONDOWN,
                     .doubleClick = event.button.clicks % 2 == 0,
                     .button = static_cast<Button>(event.button.button - SDL_BUTTON_LEFT)};
      case SDL_MOUSEWHEEL: return Input{.kind = Kind::Wheel, .point = {event.wheel.x, event.wheel.y}};
      default: return std::nullopt;
    }
  }

  Sdl sdl_;
  Cursor cursor_ = Cursor::Arrow;
  std::array<SDL_Cursor*, kCursors.size()> cursors_{};
};

}  // namespace

std::unique_ptr<Display> openDisplay() {
  if (!isSet("DISPLAY") && !isSet("WAYLAND_DISPLAY")) return nullptr;
  return std::make_unique<SdlDisplay>();
}

}  // namespace weft::platform
