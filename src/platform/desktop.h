// Makes windows and reports what the user does. It is an interface because weft-win32 reaches it across a
// library boundary.
#pragma once

#include <span>

#include "platform/window.h"

namespace weft::platform {

enum class Placement : uint8_t { Normal, Minimized, Maximized };
enum class Button : uint8_t { Left, Middle, Right, Back, Forward };
enum class Cursor : uint8_t {
  Hidden,
  Arrow,
  Text,
  Wait,
  Cross,
  Falling,
  Rising,
  Across,
  UpDown,
  Move,
  No,
  Hand
};

struct WindowDesc {
  std::string title;
  Extent size;
  std::optional<Point> position;
  bool resizable = false;
  bool borderless = false;
};

struct Input {
  enum class Kind : uint8_t {
    Close,
    Quit,  ///< The program goes on presenting although its windows were asked to close.
    Resize,
    Place,
    Move,
    Focus,
    Key,
    Text,
    MouseMove,
    MouseLeave,
    Button,
    Wheel,
  };

  Kind kind;
  void* window = nullptr;
  Point point;        ///< The mouse in the window, or the wheel's steps to the right and away from the user.
  bool down = false;  ///< Of a key or button; for Focus, whether it was gained.
  bool doubleClick = false;
  Button button = Button::Left;
  Placement placement = Placement::Normal;
  uint32_t usage = 0;      ///< Which key, on the keyboard page of the USB HID Usage Tables.
  uint32_t character = 0;  ///< What the key types by itself, if that is ASCII.
  std::string text;
};

/// Every function may be called from any thread. A handle that names no window is ignored.
class Desktop {
 public:
  /// The window starts out hidden. Throws Error.
  virtual std::shared_ptr<Window> createWindow(const WindowDesc& desc) = 0;
  /// Whoever still holds the window may go on using it, to no effect.
  virtual void destroyWindow(void* window) = 0;
  virtual void setPlacement(void* window, Placement placement) = 0;
  virtual void setMinimumSize(void* window, Extent size) = 0;

  /// Shows the frames that were presented, and returns the next thing that happened, if any.
  virtual std::optional<Input> poll() = 0;
  /// Waits until poll() is worth calling again, and no longer than `milliseconds` of the program's clock.
  virtual void idle(std::optional<uint64_t> milliseconds) = 0;

  virtual Extent screenSize() = 0;
  virtual void setCursor(Cursor cursor) = 0;
  virtual void captureMouse(bool captured) = 0;
  virtual void moveMouse(Point onScreen) = 0;

  /// Shows a dialog, and returns the index of the button chosen: the last if it was dismissed. Returns
  /// nothing when nobody can answer, which is when headless or under a frame limit.
  virtual std::optional<size_t> ask(const std::string& title, const std::string& text,
                                    std::span<const char* const> buttons) = 0;

 protected:
  ~Desktop() = default;
};

Desktop& desktop();

}  // namespace weft::platform
