// What programs ask of the screen: its measures, stock objects and message boxes.
#include <dwmapi.h>

#include <algorithm>

#include "api/win32/user/session.h"
#include "base/error.h"
#include "base/unicode.h"

namespace weft::win32 {
namespace {

/// The one monitor and the one device context have handles that carry nothing.
constexpr uintptr_t kOnlyHandle = 1;
constexpr uintptr_t kFirstStockObject = 0x100;
constexpr int kDefaultButtonShift = 8;

/// Indexed by IDOK to IDNO.
constexpr const char* kLabels[] = {"", "OK", "Cancel", "Abort", "Retry", "Ignore", "Yes", "No"};

std::vector<int> buttonsOf(UINT type) {
  switch (type & MB_TYPEMASK) {
    case MB_OK: return {IDOK};
    case MB_OKCANCEL: return {IDOK, IDCANCEL};
    case MB_ABORTRETRYIGNORE: return {IDABORT, IDRETRY, IDIGNORE};
    case MB_YESNOCANCEL: return {IDYES, IDNO, IDCANCEL};
    case MB_YESNO: return {IDYES, IDNO};
    case MB_RETRYCANCEL: return {IDRETRY, IDCANCEL};
    default: failNotImplemented(fmt::format("message boxes of type {}", type & MB_TYPEMASK));
  }
}

/// The text always goes to standard error too, where a log keeps it.
int messageBox(const std::string& text, const std::string& caption, UINT type) {
  report("MessageBox", fmt::format("{}: {}", caption, text));
  const std::vector<int> buttons = buttonsOf(type);
  std::vector<const char*> labels(buttons.size());
  std::transform(buttons.begin(), buttons.end(), labels.begin(), [](int button) { return kLabels[button]; });
  if (const auto chosen = desktop().ask(caption, text, labels)) return buttons.at(*chosen);
  const int preferred =
      buttons[std::min<size_t>((type & MB_DEFMASK) >> kDefaultButtonShift, buttons.size() - 1)];
  // With nobody to mend the fault, a retry would never end.
  return preferred == IDRETRY ? buttons.back() : preferred;
}

/// A Linux program has no resources of its own; a system one's handle is its number.
HICON systemResource(HINSTANCE instance, const void* name) {
  if (instance || !IS_INTRESOURCE(name)) return refuse<HICON>(ERROR_NOT_SUPPORTED);
  return static_cast<HICON>(const_cast<void*>(name));
}

}  // namespace

WEFT_EXPORT int MessageBoxA(HWND, LPCSTR text, LPCSTR caption, UINT type) {
  return call("MessageBox", [&] { return messageBox(text ? text : "", caption ? caption : "Error", type); });
}

WEFT_EXPORT int MessageBoxW(HWND, LPCWSTR text, LPCWSTR caption, UINT type) {
  return call("MessageBox", [&] {
    return messageBox(narrow(text ? text : L""), narrow(caption ? caption : L"Error"), type);
  });
}

WEFT_EXPORT int GetSystemMetrics(int metric) {
  return call(__func__, [&]() -> int {
    switch (metric) {
      case SM_CXSCREEN: return desktop().screenSize().width;
      case SM_CYSCREEN: return desktop().screenSize().height;
      case SM_CMONITORS:
      case SM_MOUSEPRESENT: return 1;
      case SM_CXFRAME:
      case SM_CYFRAME:
      case SM_CYCAPTION: return 0;
      default: failNotImplemented(fmt::format("system metric {}", metric));
    }
  });
}

WEFT_EXPORT HMONITOR MonitorFromWindow(HWND, DWORD) { return reinterpret_cast<HMONITOR>(kOnlyHandle); }

/// Windows are never scaled.
WEFT_EXPORT BOOL SetProcessDPIAware() { return TRUE; }

WEFT_EXPORT HICON LoadIconA(HINSTANCE instance, LPCSTR name) { return systemResource(instance, name); }
WEFT_EXPORT HICON LoadIconW(HINSTANCE instance, LPCWSTR name) { return systemResource(instance, name); }
WEFT_EXPORT HCURSOR LoadCursorA(HINSTANCE instance, LPCSTR name) { return systemResource(instance, name); }
WEFT_EXPORT HCURSOR LoadCursorW(HINSTANCE instance, LPCWSTR name) { return systemResource(instance, name); }

WEFT_EXPORT HGDIOBJ GetStockObject(int object) {
  return object >= WHITE_BRUSH && object <= NULL_BRUSH ? reinterpret_cast<HGDIOBJ>(kFirstStockObject + object)
                                                       : nullptr;
}

WEFT_EXPORT BOOL DeleteObject(HGDIOBJ object) {
  return reinterpret_cast<uintptr_t>(object) - kFirstStockObject <= NULL_BRUSH;
}

WEFT_EXPORT HRGN CreateRectRgn(int, int, int, int) {
  return call(__func__, []() -> HRGN { failNotImplemented("GDI's regions"); });
}

WEFT_EXPORT HDC GetDC(HWND window) {
  return !window || IsWindow(window) ? reinterpret_cast<HDC>(kOnlyHandle) : nullptr;
}
WEFT_EXPORT int ReleaseDC(HWND, HDC context) { return context != nullptr; }

WEFT_EXPORT int GetDeviceCaps(HDC, int index) {
  return call(__func__, [&] {
    if (index != LOGPIXELSX && index != LOGPIXELSY)
      failNotImplemented(fmt::format("device capability {}", index));
    return USER_DEFAULT_SCREEN_DPI;
  });
}

WEFT_EXPORT HRESULT DwmIsCompositionEnabled(BOOL* enabled) {
  if (!enabled) return E_INVALIDARG;
  *enabled = FALSE;
  return S_OK;
}

WEFT_EXPORT HRESULT DwmGetColorizationColor(DWORD*, BOOL*) { return DWM_E_COMPOSITIONDISABLED; }
WEFT_EXPORT HRESULT DwmEnableBlurBehindWindow(HWND, const DWM_BLURBEHIND*) {
  return DWM_E_COMPOSITIONDISABLED;
}

}  // namespace weft::win32
