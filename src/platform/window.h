// Windows to present to. They are SDL2's when there is a display, else headless.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace weft::platform {

struct Extent {
  uint32_t width = 0;
  uint32_t height = 0;
  bool operator==(const Extent&) const = default;
};

struct Point {
  int32_t x = 0;
  int32_t y = 0;
  bool operator==(const Point&) const = default;
};

/// A picture with 8 bits a channel, already encoded for the screen. Its fourth channel is ignored.
struct Frame {
  Extent size;
  const std::byte* pixels = nullptr;
  size_t rowPitch = 0;
  bool blueFirst = false;  ///< BGRA rather than RGBA.
};

/// Every function may be called from any thread.
class Window {
 public:
  virtual ~Window() = default;

  /// The HWND.
  virtual void* handle() const = 0;
  virtual Extent size() const = 0;
  virtual Point position() const = 0;
  /// False when headless or hidden, so that a frame need not be prepared.
  virtual bool showsFrames() const = 0;

  /// Copies the frame, which is stretched over the window when its messages are next read.
  virtual void present(const Frame& frame) = 0;

  /// These two return at once; the program then gets a message.
  virtual void resize(Extent size) = 0;
  virtual void setFullscreen(bool fullscreen) = 0;

  virtual void move(Point position) = 0;
  virtual void setVisible(bool visible) = 0;
  virtual void setTitle(const std::string& title) = 0;
};

/// The window that an HWND names, or null if there is none.
std::shared_ptr<Window> findWindow(void* handle);

/// The display's size; 1920x1080 when headless or until a window has been made.
Extent screenSize();

}  // namespace weft::platform
