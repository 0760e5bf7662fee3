// The state behind the window and message calls. The process has one queue, whichever thread reads it.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/win32/call.h"
#include "platform/desktop.h"

namespace weft::win32 {

constexpr size_t kKeyCount = 256;

struct WindowClass {
  std::wstring name;
  WNDPROC procedure = nullptr;
  UINT style = 0;
  size_t extraBytes = 0;
  HCURSOR cursor = nullptr;
  bool isWide = false;  ///< Whether the procedure takes wide strings and characters.
};

struct Window {
  HWND handle() const { return static_cast<HWND>(surface->handle()); }

  std::shared_ptr<platform::Window> surface;
  std::shared_ptr<const WindowClass> type;

  /// What GetWindowLongPtr reads.
  std::atomic<LONG_PTR> procedure, userData, style, extendedStyle, instance;
  std::vector<std::byte> extra;  ///< Guarded by the session's lock.

  std::atomic<platform::Placement> placement;
  /// What the procedure was last told, so that it is told of each change once.
  std::atomic<LPARAM> reportedSize = -1, reportedPosition = -1;
  std::atomic<WPARAM> reportedPlacement;

  std::atomic<bool> needsPaint, tracksLeave, isDying;
};

struct Timer {
  HWND window = nullptr;
  UINT_PTR id = 0;
  TIMERPROC procedure = nullptr;
  uint64_t period = 0;
  uint64_t due = 0;
};

struct Session {
  std::map<ATOM, std::shared_ptr<const WindowClass>> classes;
  std::map<HWND, std::shared_ptr<Window>> windows;

  std::deque<MSG> messages;
  std::optional<int> quitStatus;
  std::vector<Timer> timers;
  UINT_PTR lastTimer = 0;
  bool timerWentLast = false;

  HWND focus = nullptr;
  HWND capture = nullptr;
  std::array<BYTE, kKeyCount> keys{};  ///< As GetKeyboardState gives them.
  bool translatesKeys = false;         ///< Whether the last key press went through TranslateMessage.
  POINT mouse{};                       ///< On the screen.
  HCURSOR cursor = reinterpret_cast<HCURSOR>(IDC_ARROW);
  int cursorShowCount = 0;
};

/// Locks the session for as long as it lives. None may live while a window procedure runs.
class LockedSession {
 public:
  LockedSession();
  Session* operator->() const { return &session_; }

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  Session& session_;
};

inline platform::Desktop& desktop() {
  static void* const function =
      reinterpret_cast<void*>(GetProcAddress(LoadLibraryA("dxgi"), kDesktopFunction));
  return reinterpret_cast<platform::Desktop& (*)()>(function)();
}

/// Null, with the last error set, if the handle names no window.
std::shared_ptr<Window> findWindow(HWND handle);

/// Calls the window's procedure. What that throws reaches the program, as it does on 32-bit Windows.
LRESULT send(const Window& window, UINT message, WPARAM wParam = 0, LPARAM lParam = 0);

void post(HWND window, UINT message, WPARAM wParam = 0, LPARAM lParam = 0);

/// Sends WM_SIZE and WM_MOVE for whatever has changed since they were last sent.
void reportGeometry(Window& window);

/// Sends the messages of activation to the window that loses it and to the one, if any, that gains it.
void setFocus(HWND handle);

/// Turns what the user did into messages.
void deliver(const platform::Input& input);

}  // namespace weft::win32
