// Window classes and the calls on windows. The display's frame lies outside a window's rectangle, which is
// therefore its client area.
#include <algorithm>
#include <cstring>

#include "api/win32/user/session.h"
#include "base/error.h"
#include "base/unicode.h"

namespace weft::win32 {
namespace {

using platform::Extent;
using platform::Placement;

constexpr ATOM kFirstAtom = 0xC000;
constexpr Extent kDefaultSize{1024, 768};

std::wstring toWide(LPCSTR text) { return widen(text ? text : ""); }
std::wstring toWide(LPCWSTR text) { return text ? text : L""; }

Extent toExtent(int width, int height) {
  return {static_cast<uint32_t>(std::max(width, 0)), static_cast<uint32_t>(std::max(height, 0))};
}

/// The class that a name or an atom stands for, or 0.
template <typename Char>
ATOM findClass(const LockedSession& session, const Char* name) {
  if (IS_INTRESOURCE(name)) return session->classes.contains(LOWORD(name)) ? LOWORD(name) : 0;
  const std::wstring wanted = toWide(name);
  for (const auto& [atom, type] : session->classes) {
    if (_wcsicmp(type->name.c_str(), wanted.c_str()) == 0) return atom;
  }
  return 0;
}

template <typename Description>
ATOM registerClass(const Description* description) {
  return call("RegisterClass", [&]() -> ATOM {
    if (!description || !description->lpfnWndProc || IS_INTRESOURCE(description->lpszClassName)) {
      failInvalid("A window class needs both lpfnWndProc and lpszClassName.");
    }
    if (description->cbWndExtra < 0)
      failInvalid("cbWndExtra is {}; it cannot be negative.", description->cbWndExtra);
    const LockedSession session;
    if (findClass(session, description->lpszClassName)) return refuse(ERROR_CLASS_ALREADY_EXISTS);
    ATOM atom = kFirstAtom;
    while (session->classes.contains(atom)) ++atom;
    if (atom < kFirstAtom) return refuse(ERROR_NOT_ENOUGH_MEMORY);
    session->classes[atom] = std::make_shared<WindowClass>(
        WindowClass{toWide(description->lpszClassName), description->lpfnWndProc, description->style,
                    static_cast<size_t>(description->cbWndExtra), description->hCursor,
                    std::is_same_v<decltype(description->lpszClassName), LPCWSTR>});
    return atom;
  });
}

template <typename Char>
BOOL unregisterClass(const Char* name) {
  const LockedSession session;
  const ATOM atom = findClass(session, name);
  if (!atom) return refuse(ERROR_CLASS_DOES_NOT_EXIST);
  for (const auto& [handle, window] : session->windows) {
    if (window->type == session->classes[atom]) return refuse(ERROR_CLASS_HAS_WINDOWS);
  }
  session->classes.erase(atom);
  return TRUE;
}

std::shared_ptr<Window> makeWindow(const CREATESTRUCTW& request, ATOM atom) {
  const auto style = static_cast<DWORD>(request.style);
  if (style & WS_CHILD) failNotImplemented("child windows and controls");
  platform::WindowDesc desc{narrow(request.lpszName)};
  desc.size = request.cx == CW_USEDEFAULT ? kDefaultSize : toExtent(request.cx, request.cy);
  if (request.x != CW_USEDEFAULT) desc.position = {request.x, request.y};
  desc.resizable = style & WS_THICKFRAME;
  desc.borderless = (style & WS_POPUP) && (style & WS_CAPTION) != WS_CAPTION;

  const LockedSession session;
  auto window = std::make_shared<Window>();
  window->type = session->classes.at(atom);
  window->procedure = reinterpret_cast<LONG_PTR>(window->type->procedure);
  window->style = style & ~WS_VISIBLE;
  window->extendedStyle = request.dwExStyle;
  window->instance = reinterpret_cast<LONG_PTR>(request.hInstance);
  window->extra.resize(window->type->extraBytes);
  window->surface = desktop().createWindow(desc);
  return session->windows[window->handle()] = window;
}

void askForMinimumSize(const Window& window) {
  const Extent screen = desktop().screenSize();
  const POINT largest{static_cast<LONG>(screen.width), static_cast<LONG>(screen.height)};
  MINMAXINFO limits{.ptMaxSize = largest, .ptMaxTrackSize = largest};
  send(window, WM_GETMINMAXINFO, 0, reinterpret_cast<LPARAM>(&limits));
  desktop().setMinimumSize(window.handle(), toExtent(limits.ptMinTrackSize.x, limits.ptMinTrackSize.y));
}

/// What a window's procedure is told at its creation, in either kind of character.
struct CreationNames {
  std::wstring wideTitle;
  std::string title;
  std::string className;
};

/// Returns false if the procedure refuses the window.
bool sendCreation(const Window& window, const CREATESTRUCTW& wide, const CreationNames& names) {
  const CREATESTRUCTA bytes{wide.lpCreateParams,
                            wide.hInstance,
                            wide.hMenu,
                            wide.hwndParent,
                            wide.cy,
                            wide.cx,
                            wide.y,
                            wide.x,
                            wide.style,
                            names.title.c_str(),
                            names.className.c_str(),
                            wide.dwExStyle};
  const LPARAM request =
      window.type->isWide ? reinterpret_cast<LPARAM>(&wide) : reinterpret_cast<LPARAM>(&bytes);
  return send(window, WM_NCCREATE, 0, request) != 0 && send(window, WM_CREATE, 0, request) != -1;
}

template <typename Char>
HWND createWindow(CREATESTRUCTW request, const Char* className, const Char* title) {
  CreationNames names;
  // The procedure is called outside this, since what it throws is the program's to catch.
  const std::shared_ptr<Window> window = call("CreateWindow", [&]() -> std::shared_ptr<Window> {
    const ATOM atom = findClass(LockedSession(), className);
    if (!atom) {
      const std::string name =
          IS_INTRESOURCE(className) ? std::to_string(LOWORD(className)) : narrow(toWide(className));
      report("CreateWindow", fmt::format("No window class is named '{}'. Call RegisterClass first.", name));
      return refuse<std::shared_ptr<Window>>(ERROR_CANNOT_FIND_WND_CLASS);
    }
    names = {toWide(title), narrow(toWide(title)), narrow(LockedSession()->classes.at(atom)->name)};
    request.lpszName = names.wideTitle.c_str();
    return makeWindow(request, atom);
  });
  if (!window) return nullptr;

  HWND handle = window->handle();
  RECT bounds{};
  GetWindowRect(handle, &bounds);
  request.x = bounds.left;
  request.y = bounds.top;
  request.cx = bounds.right - bounds.left;
  request.cy = bounds.bottom - bounds.top;
  request.lpszClass = window->type->name.c_str();
  if (request.style & WS_THICKFRAME) askForMinimumSize(*window);
  if (!sendCreation(*window, request, names)) DestroyWindow(handle);
  if (request.style & WS_VISIBLE) ShowWindow(handle, SW_SHOW);
  return window->isDying ? nullptr : handle;
}

std::atomic<LONG_PTR>* standardField(Window& window, int index) {
  switch (index) {
    case GWLP_WNDPROC: return &window.procedure;
    case GWLP_USERDATA: return &window.userData;
    case GWLP_HINSTANCE: return &window.instance;
    case GWL_STYLE: return &window.style;
    case GWL_EXSTYLE: return &window.extendedStyle;
    default: return nullptr;
  }
}

/// Returns a window's value at `index`, and replaces it if there is a `replacement`.
template <typename Value>
Value windowValue(HWND handle, int index, std::optional<Value> replacement = {}) {
  const LockedSession session;
  const auto window = findWindow(handle);
  if (!window) return 0;
  const bool cutsPointer = index == GWLP_WNDPROC && sizeof(Value) < sizeof(WNDPROC);
  if (std::atomic<LONG_PTR>* field = cutsPointer ? nullptr : standardField(*window, index)) {
    return static_cast<Value>(replacement ? field->exchange(*replacement) : field->load());
  }
  if (index < 0 || index + sizeof(Value) > window->extra.size()) return refuse(ERROR_INVALID_INDEX);
  Value value = 0;
  std::memcpy(&value, &window->extra[index], sizeof(Value));
  if (replacement) std::memcpy(&window->extra[index], &*replacement, sizeof(Value));
  return value;
}

std::optional<Placement> placementFor(int command) {
  switch (command) {
    case SW_MINIMIZE:
    case SW_SHOWMINIMIZED:
    case SW_SHOWMINNOACTIVE: return Placement::Minimized;
    case SW_MAXIMIZE: return Placement::Maximized;
    case SW_RESTORE:
    case SW_SHOWNORMAL: return Placement::Normal;
    default: return std::nullopt;
  }
}

BOOL offsetByWindow(HWND handle, POINT* point, int sign) {
  const auto window = findWindow(handle);
  if (!window || !point) return FALSE;
  const platform::Point origin = window->surface->position();
  *point = {point->x + sign * origin.x, point->y + sign * origin.y};
  return TRUE;
}

BOOL setNeedsPaint(HWND handle, bool needsPaint) {
  const auto window = findWindow(handle);
  if (window) window->needsPaint = needsPaint;
  return window != nullptr;
}

}  // namespace

WEFT_EXPORT ATOM RegisterClassA(const WNDCLASSA* description) { return registerClass(description); }
WEFT_EXPORT ATOM RegisterClassW(const WNDCLASSW* description) { return registerClass(description); }
WEFT_EXPORT ATOM RegisterClassExA(const WNDCLASSEXA* description) { return registerClass(description); }
WEFT_EXPORT ATOM RegisterClassExW(const WNDCLASSEXW* description) { return registerClass(description); }
WEFT_EXPORT BOOL UnregisterClassA(LPCSTR name, HINSTANCE) {
  return call(__func__, [&] { return unregisterClass(name); });
}
WEFT_EXPORT BOOL UnregisterClassW(LPCWSTR name, HINSTANCE) {
  return call(__func__, [&] { return unregisterClass(name); });
}

WEFT_EXPORT HWND CreateWindowExA(DWORD extendedStyle, LPCSTR className, LPCSTR title, DWORD style, int x,
                                 int y, int width, int height, HWND parent, HMENU menu, HINSTANCE instance,
                                 LPVOID parameter) {
  return createWindow({parameter, instance, menu, parent, height, width, y, x, static_cast<LONG>(style),
                       nullptr, nullptr, extendedStyle},
                      className, title);
}

WEFT_EXPORT HWND CreateWindowExW(DWORD extendedStyle, LPCWSTR className, LPCWSTR title, DWORD style, int x,
                                 int y, int width, int height, HWND parent, HMENU menu, HINSTANCE instance,
                                 LPVOID parameter) {
  return createWindow({parameter, instance, menu, parent, height, width, y, x, static_cast<LONG>(style),
                       nullptr, nullptr, extendedStyle},
                      className, title);
}

WEFT_EXPORT BOOL DestroyWindow(HWND handle) {
  const auto window = findWindow(handle);
  if (!window) return FALSE;
  if (window->isDying.exchange(true)) return TRUE;
  if (GetFocus() == handle) setFocus(nullptr);
  if (GetCapture() == handle) ReleaseCapture();
  send(*window, WM_DESTROY);
  send(*window, WM_NCDESTROY);
  const LockedSession session;
  session->windows.erase(handle);
  std::erase_if(session->messages, [&](const MSG& message) { return message.hwnd == handle; });
  std::erase_if(session->timers, [&](const Timer& timer) { return timer.window == handle; });
  desktop().destroyWindow(handle);
  return TRUE;
}

WEFT_EXPORT BOOL IsWindow(HWND handle) { return findWindow(handle) != nullptr; }
WEFT_EXPORT BOOL IsWindowVisible(HWND handle) {
  return (windowValue<LONG>(handle, GWL_STYLE) & WS_VISIBLE) != 0;
}

/// CreateWindow makes no child windows.
WEFT_EXPORT BOOL IsChild(HWND, HWND) { return FALSE; }

WEFT_EXPORT BOOL IsIconic(HWND handle) {
  const auto window = findWindow(handle);
  return window && window->placement == Placement::Minimized;
}

WEFT_EXPORT BOOL ShowWindow(HWND handle, int command) {
  const auto window = findWindow(handle);
  if (!window) return FALSE;
  const bool isVisible = command != SW_HIDE;
  const bool wasVisible =
      (isVisible ? window->style.fetch_or(WS_VISIBLE) : window->style.fetch_and(~LONG_PTR{WS_VISIBLE})) &
      WS_VISIBLE;
  if (isVisible != wasVisible) {
    send(*window, WM_SHOWWINDOW, isVisible);
    window->surface->setVisible(isVisible);
    window->needsPaint = true;
  }
  if (const auto placement = placementFor(command);
      placement && window->placement.exchange(*placement) != *placement) {
    desktop().setPlacement(handle, *placement);
  }
  if (!isVisible || window->placement == Placement::Minimized) {
    if (GetFocus() == handle) setFocus(nullptr);
  } else if (command != SW_SHOWNA && command != SW_SHOWNOACTIVATE) {
    setFocus(handle);
  }
  if (isVisible) reportGeometry(*window);
  return wasVisible;
}

WEFT_EXPORT BOOL SetWindowTextA(HWND handle, LPCSTR title) {
  return call(__func__, [&] { return SetWindowTextW(handle, toWide(title).c_str()); });
}

WEFT_EXPORT BOOL SetWindowTextW(HWND handle, LPCWSTR title) {
  return call(__func__, [&] {
    const auto window = findWindow(handle);
    if (window) window->surface->setTitle(narrow(toWide(title)));
    return window != nullptr;
  });
}

WEFT_EXPORT LONG GetWindowLongA(HWND handle, int index) { return windowValue<LONG>(handle, index); }
WEFT_EXPORT LONG GetWindowLongW(HWND handle, int index) { return windowValue<LONG>(handle, index); }
WEFT_EXPORT LONG_PTR GetWindowLongPtrA(HWND handle, int index) {
  return windowValue<LONG_PTR>(handle, index);
}
WEFT_EXPORT LONG_PTR GetWindowLongPtrW(HWND handle, int index) {
  return windowValue<LONG_PTR>(handle, index);
}
WEFT_EXPORT LONG SetWindowLongA(HWND handle, int index, LONG value) {
  return windowValue<LONG>(handle, index, value);
}
WEFT_EXPORT LONG SetWindowLongW(HWND handle, int index, LONG value) {
  return windowValue<LONG>(handle, index, value);
}
WEFT_EXPORT LONG_PTR SetWindowLongPtrA(HWND handle, int index, LONG_PTR value) {
  return windowValue<LONG_PTR>(handle, index, value);
}
WEFT_EXPORT LONG_PTR SetWindowLongPtrW(HWND handle, int index, LONG_PTR value) {
  return windowValue<LONG_PTR>(handle, index, value);
}

WEFT_EXPORT BOOL GetClientRect(HWND handle, LPRECT rectangle) {
  const auto window = findWindow(handle);
  if (!window || !rectangle) return FALSE;
  const Extent size = window->surface->size();
  *rectangle = {0, 0, static_cast<LONG>(size.width), static_cast<LONG>(size.height)};
  return TRUE;
}

WEFT_EXPORT BOOL GetWindowRect(HWND handle, LPRECT rectangle) {
  POINT origin{};
  if (!GetClientRect(handle, rectangle) || !ClientToScreen(handle, &origin)) return FALSE;
  *rectangle = {origin.x, origin.y, origin.x + rectangle->right, origin.y + rectangle->bottom};
  return TRUE;
}

WEFT_EXPORT BOOL AdjustWindowRect(LPRECT rectangle, DWORD, BOOL) { return rectangle != nullptr; }
WEFT_EXPORT BOOL AdjustWindowRectEx(LPRECT rectangle, DWORD, BOOL, DWORD) { return rectangle != nullptr; }
WEFT_EXPORT BOOL ClientToScreen(HWND handle, LPPOINT point) { return offsetByWindow(handle, point, 1); }
WEFT_EXPORT BOOL ScreenToClient(HWND handle, LPPOINT point) { return offsetByWindow(handle, point, -1); }

WEFT_EXPORT BOOL SetWindowPos(HWND handle, HWND, int x, int y, int width, int height, UINT flags) {
  const auto window = findWindow(handle);
  if (!window) return FALSE;
  if (!(flags & SWP_NOMOVE)) window->surface->move({x, y});
  if (!(flags & SWP_NOSIZE)) window->surface->resize(toExtent(width, height));
  if (flags & SWP_SHOWWINDOW) ShowWindow(handle, flags & SWP_NOACTIVATE ? SW_SHOWNA : SW_SHOW);
  if (flags & SWP_HIDEWINDOW) ShowWindow(handle, SW_HIDE);
  reportGeometry(*window);
  return TRUE;
}

WEFT_EXPORT BOOL MoveWindow(HWND handle, int x, int y, int width, int height, BOOL) {
  return SetWindowPos(handle, nullptr, x, y, width, height, SWP_NOZORDER);
}

WEFT_EXPORT BOOL UpdateWindow(HWND handle) {
  const auto window = findWindow(handle);
  if (window && window->needsPaint && IsWindowVisible(handle)) send(*window, WM_PAINT);
  return window != nullptr;
}

WEFT_EXPORT BOOL InvalidateRect(HWND handle, const RECT*, BOOL) { return setNeedsPaint(handle, true); }
WEFT_EXPORT BOOL ValidateRect(HWND handle, const RECT*) { return setNeedsPaint(handle, false); }

WEFT_EXPORT HDC BeginPaint(HWND handle, LPPAINTSTRUCT paint) {
  if (!paint || !setNeedsPaint(handle, false)) return nullptr;
  *paint = {GetDC(handle)};
  GetClientRect(handle, &paint->rcPaint);
  return paint->hdc;
}

WEFT_EXPORT BOOL EndPaint(HWND handle, const PAINTSTRUCT*) { return IsWindow(handle); }

}  // namespace weft::win32
