// The message queue, timers and the default window procedure.
#include <algorithm>

#include "api/win32/user/session.h"

namespace weft::win32 {
namespace {

struct Filter {
  HWND window = nullptr;
  UINT first = 0;
  UINT last = 0;

  bool passes(HWND target, UINT message) const {
    const bool wantsOnlyThreadMessages = window == reinterpret_cast<HWND>(-1);
    if (wantsOnlyThreadMessages ? target != nullptr : window && window != target) return false;
    return (first == 0 && last == 0) || (message >= first && message <= last);
  }

  bool isValid() const { return !window || window == reinterpret_cast<HWND>(-1) || IsWindow(window); }
};

std::optional<MSG> takePosted(const Filter& filter, bool remove) {
  const LockedSession session;
  const auto found =
      std::find_if(session->messages.begin(), session->messages.end(),
                   [&](const MSG& message) { return filter.passes(message.hwnd, message.message); });
  if (found != session->messages.end()) {
    const MSG message = *found;
    if (remove) session->messages.erase(found);
    return message;
  }
  if (!session->quitStatus) return std::nullopt;
  const MSG quit{nullptr, WM_QUIT, static_cast<WPARAM>(*session->quitStatus)};
  if (remove) session->quitStatus.reset();
  return quit;
}

/// WM_PAINT and WM_TIMER are never queued, but made up when nothing else waits. The two take turns, so that
/// a program that draws in WM_PAINT without validating its window still sees its timers.
std::optional<MSG> takeGenerated(const Filter& filter, bool remove) {
  const LockedSession session;
  const uint64_t now = session->timers.empty() ? 0 : GetTickCount64();
  Timer* earliest = nullptr;
  for (Timer& timer : session->timers) {
    const bool isDue = timer.due <= now && filter.passes(timer.window, WM_TIMER);
    if (isDue && (!earliest || timer.due < earliest->due)) earliest = &timer;
  }
  const bool paintsNext = session->timerWentLast;
  if (remove) session->timerWentLast = false;
  if (!earliest || paintsNext) {
    for (const auto& [handle, window] : session->windows) {
      const bool isSeen = IsWindowVisible(handle) && !IsIconic(handle);
      if (window->needsPaint && isSeen && filter.passes(handle, WM_PAINT)) return MSG{handle, WM_PAINT};
    }
  }
  if (!earliest) return std::nullopt;
  if (remove) {
    earliest->due = now + earliest->period;
    session->timerWentLast = true;
  }
  return MSG{
      earliest->window,        WM_TIMER,      earliest->id, reinterpret_cast<LPARAM>(earliest->procedure),
      static_cast<DWORD>(now), session->mouse};
}

/// Inputs are read one at a time, so that GetKeyState describes the moment of the message being handled.
std::optional<MSG> take(const Filter& filter, bool remove) {
  for (;;) {
    if (const auto message = takePosted(filter, remove)) return message;
    std::optional<platform::Input> input;
    if (!call("PeekMessage", [&] { return (input = desktop().poll()).has_value(); }))
      return takeGenerated(filter, remove);
    deliver(*input);
  }
}

std::optional<uint64_t> timeToNextTimer(const Filter& filter) {
  const LockedSession session;
  std::optional<uint64_t> due;
  for (const Timer& timer : session->timers) {
    if (filter.passes(timer.window, WM_TIMER)) due = std::min(due.value_or(timer.due), timer.due);
  }
  if (!due) return std::nullopt;
  return *due - std::min(*due, GetTickCount64());
}

MSG waitFor(const Filter& filter, bool remove) {
  for (;;) {
    if (const auto message = take(filter, remove)) return *message;
    desktop().idle(timeToNextTimer(filter));
  }
}

/// Only a procedure given to SetTimer is called, whatever a posted message claims.
TIMERPROC timerProcedure(const MSG& message) {
  const LockedSession session;
  for (const Timer& timer : session->timers) {
    if (reinterpret_cast<LPARAM>(timer.procedure) == message.lParam) return timer.procedure;
  }
  return nullptr;
}

void runSystemCommand(HWND window, WPARAM command) {
  constexpr WPARAM kCommandBits = 0xFFF0;
  switch (command & kCommandBits) {
    case SC_CLOSE: SendMessageW(window, WM_CLOSE, 0, 0); break;
    case SC_MINIMIZE: ShowWindow(window, SW_MINIMIZE); break;
    case SC_MAXIMIZE: ShowWindow(window, SW_MAXIMIZE); break;
    case SC_RESTORE: ShowWindow(window, SW_RESTORE); break;
    default: break;
  }
}

}  // namespace

WEFT_EXPORT BOOL PeekMessageW(LPMSG message, HWND window, UINT first, UINT last, UINT flags) {
  const Filter filter{window, first, last};
  if (!message) return refuse(ERROR_INVALID_PARAMETER);
  // The filter may name a window that is gone, and its WM_QUIT must still come through.
  const std::optional<MSG> next = take(filter, flags & PM_REMOVE);
  if (next) *message = *next;
  return next.has_value();
}

WEFT_EXPORT BOOL GetMessageW(LPMSG message, HWND window, UINT first, UINT last) {
  const Filter filter{window, first, last};
  if (!message) return refuse(ERROR_INVALID_PARAMETER, -1);
  if (!filter.isValid()) return -1;
  *message = waitFor(filter, true);
  return message->message != WM_QUIT;
}

WEFT_EXPORT BOOL WaitMessage() {
  waitFor({}, false);
  return TRUE;
}

WEFT_EXPORT LRESULT DispatchMessageW(const MSG* message) {
  if (!message) return refuse(ERROR_INVALID_PARAMETER);
  if (message->message == WM_TIMER && message->lParam != 0) {
    if (const TIMERPROC procedure = timerProcedure(*message))
      procedure(message->hwnd, WM_TIMER, message->wParam, message->time);
    return 0;
  }
  return message->hwnd ? SendMessageW(message->hwnd, message->message, message->wParam, message->lParam) : 0;
}

WEFT_EXPORT LRESULT SendMessageW(HWND handle, UINT message, WPARAM wParam, LPARAM lParam) {
  const auto window = findWindow(handle);
  return window ? send(*window, message, wParam, lParam) : 0;
}

WEFT_EXPORT BOOL PostMessageW(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  if (window && !IsWindow(window)) return FALSE;
  return call("PostMessage", [&] {
    post(window, message, wParam, lParam);
    return TRUE;
  });
}

WEFT_EXPORT void PostQuitMessage(int status) { LockedSession()->quitStatus = status; }

WEFT_EXPORT LRESULT CallWindowProcW(WNDPROC procedure, HWND window, UINT message, WPARAM wParam,
                                    LPARAM lParam) {
  return procedure ? procedure(window, message, wParam, lParam) : 0;
}

WEFT_EXPORT LRESULT DefWindowProcW(HWND handle, UINT message, WPARAM wParam, LPARAM) {
  switch (message) {
    case WM_NCCREATE: return TRUE;
    case WM_CLOSE: DestroyWindow(handle); break;
    case WM_NCHITTEST: return HTCLIENT;
    case WM_PAINT: ValidateRect(handle, nullptr); break;
    case WM_SYSCOMMAND: runSystemCommand(handle, wParam); break;
    case WM_SYSKEYDOWN:
      if (wParam == VK_F4) PostMessageW(handle, WM_SYSCOMMAND, SC_CLOSE, 0);
      break;
    case WM_SETCURSOR:
      if (const auto window = findWindow(handle); window && window->type->cursor)
        SetCursor(window->type->cursor);
      break;
    default: break;
  }
  return 0;
}

WEFT_EXPORT UINT_PTR SetTimer(HWND window, UINT_PTR id, UINT milliseconds, TIMERPROC procedure) {
  if (window && !IsWindow(window)) return 0;
  const LockedSession session;
  // A timer without a window is given a new number, unless it replaces one.
  if (!KillTimer(window, id) && !window) id = ++session->lastTimer;
  const uint64_t period = std::clamp<uint64_t>(milliseconds, USER_TIMER_MINIMUM, USER_TIMER_MAXIMUM);
  return call(__func__, [&] {
    session->timers.push_back({window, id, procedure, period, GetTickCount64() + period});
    return std::max<UINT_PTR>(id, 1);
  });
}

WEFT_EXPORT BOOL KillTimer(HWND window, UINT_PTR id) {
  const auto matches = [&](const Timer& timer) { return timer.window == window && timer.id == id; };
  return std::erase_if(LockedSession()->timers, matches) != 0;
}

// No message that these carry differs between the narrow and the wide forms.

WEFT_EXPORT BOOL PeekMessageA(LPMSG message, HWND window, UINT first, UINT last, UINT flags) {
  return PeekMessageW(message, window, first, last, flags);
}
WEFT_EXPORT BOOL GetMessageA(LPMSG message, HWND window, UINT first, UINT last) {
  return GetMessageW(message, window, first, last);
}
WEFT_EXPORT LRESULT DispatchMessageA(const MSG* message) { return DispatchMessageW(message); }
WEFT_EXPORT LRESULT SendMessageA(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  return SendMessageW(window, message, wParam, lParam);
}
WEFT_EXPORT BOOL PostMessageA(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  return PostMessageW(window, message, wParam, lParam);
}
WEFT_EXPORT LRESULT DefWindowProcA(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  return DefWindowProcW(window, message, wParam, lParam);
}
WEFT_EXPORT LRESULT CallWindowProcA(WNDPROC procedure, HWND window, UINT message, WPARAM wParam,
                                    LPARAM lParam) {
  return CallWindowProcW(procedure, window, message, wParam, lParam);
}

}  // namespace weft::win32
