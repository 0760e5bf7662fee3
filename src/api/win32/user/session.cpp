// Holds the session, and tells windows what has happened to them.
#include "api/win32/user/session.h"

#include <utility>

namespace weft::win32 {
namespace {

/// Never destroyed: a program's static objects may destroy windows as they die.
template <typename T>
T& immortal() {
  static T& instance = *new T;
  return instance;
}

WPARAM sizeKind(platform::Placement placement) {
  if (placement == platform::Placement::Normal) return SIZE_RESTORED;
  return placement == platform::Placement::Minimized ? SIZE_MINIMIZED : SIZE_MAXIMIZED;
}

}  // namespace

LockedSession::LockedSession() : lock_(immortal<std::recursive_mutex>()), session_(immortal<Session>()) {}

std::shared_ptr<Window> findWindow(HWND handle) {
  const LockedSession session;
  const auto found = session->windows.find(handle);
  if (found != session->windows.end()) return found->second;
  SetLastError(ERROR_INVALID_WINDOW_HANDLE);
  return nullptr;
}

LRESULT send(const Window& window, UINT message, WPARAM wParam, LPARAM lParam) {
  return CallWindowProcW(reinterpret_cast<WNDPROC>(window.procedure.load()), window.handle(), message, wParam,
                         lParam);
}

void post(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  const LockedSession session;
  session->messages.push_back({window, message, wParam, lParam, GetTickCount(), session->mouse});
}

void reportGeometry(Window& window) {
  const WPARAM kind = sizeKind(window.placement);
  const platform::Extent extent = window.surface->size();
  const LPARAM size = kind == SIZE_MINIMIZED ? 0 : MAKELPARAM(extent.width, extent.height);
  const bool wasPlaced = window.reportedPlacement.exchange(kind) != kind;
  if (window.reportedSize.exchange(size) != size || wasPlaced) {
    window.needsPaint = true;
    send(window, WM_SIZE, kind, size);
  }
  const platform::Point point = window.surface->position();
  const LPARAM position = MAKELPARAM(point.x, point.y);
  if (window.reportedPosition.exchange(position) != position) send(window, WM_MOVE, 0, position);
}

void setFocus(HWND handle) {
  HWND previous = std::exchange(LockedSession()->focus, handle);
  if (previous == handle) return;
  if (const auto window = previous ? findWindow(previous) : nullptr) {
    send(*window, WM_ACTIVATE, WA_INACTIVE, reinterpret_cast<LPARAM>(handle));
    if (!handle) send(*window, WM_ACTIVATEAPP, FALSE);
    send(*window, WM_KILLFOCUS, reinterpret_cast<WPARAM>(handle));
  }
  if (const auto window = handle ? findWindow(handle) : nullptr) {
    if (!previous) send(*window, WM_ACTIVATEAPP, TRUE);
    send(*window, WM_ACTIVATE, WA_ACTIVE, reinterpret_cast<LPARAM>(previous));
    send(*window, WM_SETFOCUS, reinterpret_cast<WPARAM>(previous));
  }
}

}  // namespace weft::win32
