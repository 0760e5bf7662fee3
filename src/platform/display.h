// A real display, through SDL2, which is loaded on demand. Only one thread at a time may use it.
#pragma once

#include "platform/desktop.h"

namespace weft::platform {

class NativeWindow {
 public:
  virtual ~NativeWindow() = default;
  virtual Extent size() const = 0;
  virtual Point position() const = 0;
  virtual void show(const Frame& frame) = 0;
  virtual void resize(Extent size) = 0;
  virtual void setMinimumSize(Extent size) = 0;
  virtual void setFullscreen(bool fullscreen) = 0;
  virtual void setPlacement(Placement placement) = 0;
  virtual void move(Point position) = 0;
  virtual void setVisible(bool visible) = 0;
  virtual void setTitle(const std::string& title) = 0;
};

/// The functions have the contracts of Desktop's.
class Display {
 public:
  virtual ~Display() = default;
  /// Inputs name the window by `handle`.
  virtual std::unique_ptr<NativeWindow> createWindow(const WindowDesc& desc, void* handle) = 0;
  virtual std::optional<Input> poll() = 0;
  virtual Extent screenSize() = 0;
  virtual void setCursor(Cursor cursor) = 0;
  virtual void captureMouse(bool captured) = 0;
  virtual void moveMouse(Point onScreen) = 0;
  virtual std::optional<size_t> ask(const std::string& title, const std::string& text,
                                    std::span<const char* const> buttons) = 0;
};

/// Null if the environment names no display. Throws Error if it names one that cannot be used.
std::unique_ptr<Display> openDisplay();

}  // namespace weft::platform
