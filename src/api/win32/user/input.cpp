// The keyboard and the mouse: their messages, their state and the cursor.
#include <algorithm>
#include <utility>

#include "api/win32/user/keys.h"
#include "api/win32/user/session.h"
#include "base/error.h"
#include "base/unicode.h"

namespace weft::win32 {
namespace {

using platform::Cursor;
using platform::Input;

constexpr BYTE kDown = 0x80;
constexpr BYTE kToggled = 0x01;
constexpr SHORT kDownState = -128;
constexpr SHORT kAsyncDownState = SHRT_MIN;

// The high word of a key message's lParam.
constexpr WORD kExtendedKey = 0x0100;
constexpr WORD kAltIsDown = 0x2000;
constexpr WORD kWasDown = 0x4000;
constexpr WORD kIsReleased = 0x8000;

struct MouseButton {
  BYTE key;
  WORD flag;
  UINT down, up, doubleClick;
  WORD number;
};

/// Indexed by platform::Button.
constexpr MouseButton kButtons[] = {
    {VK_LBUTTON, MK_LBUTTON, WM_LBUTTONDOWN, WM_LBUTTONUP, WM_LBUTTONDBLCLK, 0},
    {VK_MBUTTON, MK_MBUTTON, WM_MBUTTONDOWN, WM_MBUTTONUP, WM_MBUTTONDBLCLK, 0},
    {VK_RBUTTON, MK_RBUTTON, WM_RBUTTONDOWN, WM_RBUTTONUP, WM_RBUTTONDBLCLK, 0},
    {VK_XBUTTON1, MK_XBUTTON1, WM_XBUTTONDOWN, WM_XBUTTONUP, WM_XBUTTONDBLCLK, XBUTTON1},
    {VK_XBUTTON2, MK_XBUTTON2, WM_XBUTTONDOWN, WM_XBUTTONUP, WM_XBUTTONDBLCLK, XBUTTON2},
};

/// A cursor's handle is the number of its resource.
Cursor shapeOf(HCURSOR cursor) {
  const std::pair<const void*, Cursor> shapes[] = {
      {nullptr, Cursor::Hidden},    {IDC_IBEAM, Cursor::Text},       {IDC_WAIT, Cursor::Wait},
      {IDC_CROSS, Cursor::Cross},   {IDC_SIZENWSE, Cursor::Falling}, {IDC_SIZENESW, Cursor::Rising},
      {IDC_SIZEWE, Cursor::Across}, {IDC_SIZENS, Cursor::UpDown},    {IDC_SIZEALL, Cursor::Move},
      {IDC_NO, Cursor::No},         {IDC_HAND, Cursor::Hand}};
  for (const auto& [name, shape] : shapes) {
    if (name == cursor) return shape;
  }
  return Cursor::Arrow;
}

void updateCursor(const LockedSession& session) {
  desktop().setCursor(session->cursorShowCount < 0 ? Cursor::Hidden : shapeOf(session->cursor));
}

bool isDown(int key) { return GetKeyState(key) < 0; }

void setKey(BYTE key, bool down) {
  const LockedSession session;
  BYTE& state = session->keys[key];
  if (down && !(state & kDown)) state ^= kToggled;
  state = (state & kToggled) | (down ? kDown : 0);
}

/// Records a press or release, and returns the key as messages name it, which is without its side.
BYTE recordKey(BYTE key, bool down) {
  setKey(key, down);
  if (key < VK_LSHIFT || key > VK_RMENU) return key;
  const int pair = (key - VK_LSHIFT) / 2;
  const int left = VK_LSHIFT + 2 * pair;
  setKey(VK_SHIFT + pair, isDown(left) || isDown(left + 1));
  return VK_SHIFT + pair;
}

void deliverKey(HWND window, const Input& input) {
  const Key key = identifyKey(input.usage, input.character);
  if (key.code == 0) return;
  const bool wasDown = isDown(key.code) || !input.down;
  const BYTE code = recordKey(key.code, input.down);
  const bool isSystem = ((isDown(VK_MENU) || code == VK_MENU) && !isDown(VK_CONTROL)) || code == VK_F10;
  const WORD flags = key.scanCode | (key.isExtended ? kExtendedKey : 0) | (isDown(VK_MENU) ? kAltIsDown : 0) |
                     (wasDown ? kWasDown : 0) | (input.down ? 0 : kIsReleased);
  const UINT press = isSystem ? WM_SYSKEYDOWN : WM_KEYDOWN;
  const UINT release = isSystem ? WM_SYSKEYUP : WM_KEYUP;
  if (input.down) LockedSession()->translatesKeys = false;
  post(window, input.down ? press : release, code, MAKELPARAM(1, flags));
}

/// The display reports typed text just after the key, by when the program has or has not asked for it.
void deliverText(const Window& window, const std::string& text) {
  if (!LockedSession()->translatesKeys) return;
  if (window.type->isWide) {
    for (const wchar_t letter : widen(text)) post(window.handle(), WM_CHAR, static_cast<WPARAM>(letter), 1);
  } else {
    for (const char letter : text) post(window.handle(), WM_CHAR, static_cast<BYTE>(letter), 1);
  }
}

WORD mouseFlags() {
  WORD flags = (isDown(VK_SHIFT) ? MK_SHIFT : 0) | (isDown(VK_CONTROL) ? MK_CONTROL : 0);
  for (const MouseButton& button : kButtons) flags |= isDown(button.key) ? button.flag : 0;
  return flags;
}

void postMouse(HWND window, UINT message, WORD high, platform::Point at) {
  POINT point{at.x, at.y};
  ClientToScreen(window, &point);
  LockedSession()->mouse = point;
  HWND target = GetCapture() ? GetCapture() : window;
  ScreenToClient(target, &point);
  post(target, message, MAKEWPARAM(mouseFlags(), high), MAKELPARAM(point.x, point.y));
}

void deliverButton(const Window& window, const Input& input) {
  const MouseButton& button = kButtons[static_cast<size_t>(input.button)];
  setKey(button.key, input.down);
  const UINT press =
      input.doubleClick && (window.type->style & CS_DBLCLKS) ? button.doubleClick : button.down;
  postMouse(window.handle(), input.down ? press : button.up, button.number, input.point);
}

void postWheel(HWND window, UINT message, int steps) {
  const POINT mouse = LockedSession()->mouse;
  if (steps != 0)
    post(window, message, MAKEWPARAM(mouseFlags(), steps * WHEEL_DELTA), MAKELPARAM(mouse.x, mouse.y));
}

/// What a key types although the display reports no text for it, or 0.
WPARAM controlCharacter(WPARAM key) {
  if (key == VK_BACK || key == VK_TAB || key == VK_RETURN || key == VK_ESCAPE) return key;
  return key >= 'A' && key <= 'Z' && isDown(VK_CONTROL) && !isDown(VK_MENU) ? key - 'A' + 1 : 0;
}

}  // namespace

void deliver(const Input& input) {
  using Kind = Input::Kind;
  if (input.kind == Kind::Quit) return PostQuitMessage(EXIT_FAILURE);
  auto* handle = static_cast<HWND>(input.window);
  const auto window = findWindow(handle);
  if (!window) return;
  switch (input.kind) {
    case Kind::Quit: break;
    case Kind::Close: return post(handle, WM_CLOSE);
    case Kind::Place: window->placement = input.placement; [[fallthrough]];
    case Kind::Resize:
    case Kind::Move: return reportGeometry(*window);
    case Kind::Focus:
      if (input.down || GetFocus() == handle) setFocus(input.down ? handle : nullptr);
      break;
    case Kind::Key: return deliverKey(handle, input);
    case Kind::Text: return deliverText(*window, input.text);
    case Kind::MouseMove:
      if (!GetCapture())
        send(*window, WM_SETCURSOR, reinterpret_cast<WPARAM>(handle), MAKELPARAM(HTCLIENT, WM_MOUSEMOVE));
      return postMouse(handle, WM_MOUSEMOVE, 0, input.point);
    case Kind::MouseLeave:
      if (window->tracksLeave.exchange(false)) post(handle, WM_MOUSELEAVE);
      break;
    case Kind::Button: return deliverButton(*window, input);
    case Kind::Wheel:
      postWheel(handle, WM_MOUSEWHEEL, input.point.y);
      return postWheel(handle, WM_MOUSEHWHEEL, input.point.x);
  }
}

WEFT_EXPORT BOOL TranslateMessage(const MSG* message) {
  if (!message) return refuse(ERROR_INVALID_PARAMETER);
  const UINT kind = message->message;
  if (kind == WM_KEYDOWN) {
    LockedSession()->translatesKeys = true;
    if (const WPARAM character = controlCharacter(message->wParam))
      post(message->hwnd, WM_CHAR, character, message->lParam);
  }
  return kind == WM_KEYDOWN || kind == WM_KEYUP || kind == WM_SYSKEYDOWN || kind == WM_SYSKEYUP;
}

WEFT_EXPORT SHORT GetKeyState(int key) {
  const BYTE state = LockedSession()->keys[LOBYTE(key)];
  return (state & kDown ? kDownState : 0) | (state & kToggled);
}

WEFT_EXPORT SHORT GetAsyncKeyState(int key) { return isDown(key) ? kAsyncDownState : 0; }

WEFT_EXPORT BOOL GetKeyboardState(PBYTE keys) {
  if (!keys) return refuse(ERROR_INVALID_PARAMETER);
  std::copy_n(LockedSession()->keys.begin(), kKeyCount, keys);
  return TRUE;
}

WEFT_EXPORT HWND GetFocus() { return LockedSession()->focus; }
WEFT_EXPORT HWND GetActiveWindow() { return GetFocus(); }
WEFT_EXPORT HWND GetForegroundWindow() { return GetFocus(); }

WEFT_EXPORT HWND SetFocus(HWND window) {
  if (window && !IsWindow(window)) return nullptr;
  HWND previous = GetFocus();
  setFocus(window);
  return previous;
}

WEFT_EXPORT BOOL SetForegroundWindow(HWND window) {
  if (!IsWindow(window)) return FALSE;
  setFocus(window);
  return TRUE;
}

WEFT_EXPORT HWND GetCapture() { return LockedSession()->capture; }

WEFT_EXPORT HWND SetCapture(HWND window) {
  if (window && !IsWindow(window)) return nullptr;
  HWND previous = std::exchange(LockedSession()->capture, window);
  if (previous == window) return previous;
  desktop().captureMouse(window != nullptr);
  if (previous) SendMessageW(previous, WM_CAPTURECHANGED, 0, reinterpret_cast<LPARAM>(window));
  return previous;
}

WEFT_EXPORT BOOL ReleaseCapture() {
  SetCapture(nullptr);
  return TRUE;
}

WEFT_EXPORT BOOL TrackMouseEvent(LPTRACKMOUSEEVENT request) {
  return call(__func__, [&] {
    if (!request) failInvalid("The request is null.");
    if ((request->dwFlags & ~TME_CANCEL) != TME_LEAVE)
      failNotImplemented("mouse tracking other than TME_LEAVE");
    const auto window = findWindow(request->hwndTrack);
    if (window) window->tracksLeave = !(request->dwFlags & TME_CANCEL);
    return window != nullptr;
  });
}

WEFT_EXPORT BOOL GetCursorPos(LPPOINT point) {
  if (!point) return refuse(ERROR_INVALID_PARAMETER);
  *point = LockedSession()->mouse;
  return TRUE;
}

WEFT_EXPORT BOOL SetCursorPos(int x, int y) {
  LockedSession()->mouse = {x, y};
  desktop().moveMouse({x, y});
  return TRUE;
}

WEFT_EXPORT HCURSOR SetCursor(HCURSOR cursor) {
  const LockedSession session;
  HCURSOR previous = std::exchange(session->cursor, cursor);
  updateCursor(session);
  return previous;
}

WEFT_EXPORT int ShowCursor(BOOL show) {
  const LockedSession session;
  session->cursorShowCount += show ? 1 : -1;
  updateCursor(session);
  return session->cursorShowCount;
}

}  // namespace weft::win32
