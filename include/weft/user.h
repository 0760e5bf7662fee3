/* The Win32 calls in weft-win32: windows, messages, the keyboard and the mouse. The narrow forms take UTF-8.
 * Include <windows.h> rather than this file. */
#pragma once

#include <weft/types.h>
#include <weft/user_constants.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A program defines one of these, or main. */
__attribute__((visibility("default"))) int WinMain(HINSTANCE instance, HINSTANCE previous, LPSTR arguments,
                                                   int show);
__attribute__((visibility("default"))) int wWinMain(HINSTANCE instance, HINSTANCE previous, LPWSTR arguments,
                                                    int show);

typedef LRESULT (*WNDPROC)(HWND, UINT, WPARAM, LPARAM);
typedef void (*TIMERPROC)(HWND, UINT, UINT_PTR, DWORD);

#define WEFT_WINDOW_CLASS_FIELDS(Text) \
  UINT style;                          \
  WNDPROC lpfnWndProc;                 \
  int cbClsExtra;                      \
  int cbWndExtra;                      \
  HINSTANCE hInstance;                 \
  HICON hIcon;                         \
  HCURSOR hCursor;                     \
  HBRUSH hbrBackground;                \
  Text lpszMenuName;                   \
  Text lpszClassName;

#define WEFT_WINDOW_STRUCTURES(Form, Text) \
  typedef struct tagWNDCLASS##Form {       \
    WEFT_WINDOW_CLASS_FIELDS(Text)         \
  } WNDCLASS##Form;                        \
  typedef struct tagWNDCLASSEX##Form {     \
    UINT cbSize;                           \
    WEFT_WINDOW_CLASS_FIELDS(Text)         \
    HICON hIconSm;                         \
  } WNDCLASSEX##Form;                      \
  typedef struct tagCREATESTRUCT##Form {   \
    LPVOID lpCreateParams;                 \
    HINSTANCE hInstance;                   \
    HMENU hMenu;                           \
    HWND hwndParent;                       \
    int cy, cx, y, x;                      \
    LONG style;                            \
    Text lpszName;                         \
    Text lpszClass;                        \
    DWORD dwExStyle;                       \
  } CREATESTRUCT##Form, *LPCREATESTRUCT##Form;

WEFT_WINDOW_STRUCTURES(A, LPCSTR)
WEFT_WINDOW_STRUCTURES(W, LPCWSTR)
#undef WEFT_WINDOW_STRUCTURES
#undef WEFT_WINDOW_CLASS_FIELDS
typedef __MINGW_NAME_AW(WNDCLASS) WNDCLASS;
typedef __MINGW_NAME_AW(WNDCLASSEX) WNDCLASSEX;
typedef __MINGW_NAME_AW(CREATESTRUCT) CREATESTRUCT, *LPCREATESTRUCT;

typedef struct tagMSG {
  HWND hwnd;
  UINT message;
  WPARAM wParam;
  LPARAM lParam;
  DWORD time;
  POINT pt;
} MSG, *LPMSG;

typedef struct tagMINMAXINFO {
  POINT ptReserved, ptMaxSize, ptMaxPosition, ptMinTrackSize, ptMaxTrackSize;
} MINMAXINFO, *LPMINMAXINFO;

typedef struct tagPAINTSTRUCT {
  HDC hdc;
  BOOL fErase;
  RECT rcPaint;
  BOOL fRestore;
  BOOL fIncUpdate;
  BYTE rgbReserved[32];
} PAINTSTRUCT, *LPPAINTSTRUCT;

typedef struct tagTRACKMOUSEEVENT {
  DWORD cbSize;
  DWORD dwFlags;
  HWND hwndTrack;
  DWORD dwHoverTime;
} TRACKMOUSEEVENT, *LPTRACKMOUSEEVENT;

#define MAKEINTRESOURCEA(number) ((LPSTR)(ULONG_PTR)(WORD)(number))
#define MAKEINTRESOURCEW(number) ((LPWSTR)(ULONG_PTR)(WORD)(number))
#define MAKEINTATOM(atom) MAKEINTRESOURCE(atom)
#define IS_INTRESOURCE(name) ((ULONG_PTR)(name) >> 16 == 0)
#define MAKEWPARAM(low, high) ((WPARAM)(DWORD)MAKELONG(low, high))
#define MAKELPARAM(low, high) ((LPARAM)(DWORD)MAKELONG(low, high))
#define MAKELRESULT(low, high) ((LRESULT)(DWORD)MAKELONG(low, high))
#define GET_WHEEL_DELTA_WPARAM(parameter) ((short)HIWORD(parameter))
#define GET_KEYSTATE_WPARAM(parameter) LOWORD(parameter)
#define GET_XBUTTON_WPARAM(parameter) HIWORD(parameter)

/* Windows */

ATOM RegisterClassA(const WNDCLASSA* description);
ATOM RegisterClassW(const WNDCLASSW* description);
ATOM RegisterClassExA(const WNDCLASSEXA* description);
ATOM RegisterClassExW(const WNDCLASSEXW* description);
BOOL UnregisterClassA(LPCSTR name, HINSTANCE instance);
BOOL UnregisterClassW(LPCWSTR name, HINSTANCE instance);
HWND CreateWindowExA(DWORD extendedStyle, LPCSTR className, LPCSTR title, DWORD style, int x, int y,
                     int width, int height, HWND parent, HMENU menu, HINSTANCE instance, LPVOID parameter);
HWND CreateWindowExW(DWORD extendedStyle, LPCWSTR className, LPCWSTR title, DWORD style, int x, int y,
                     int width, int height, HWND parent, HMENU menu, HINSTANCE instance, LPVOID parameter);
#define CreateWindowA(...) CreateWindowExA(0, __VA_ARGS__)
#define CreateWindowW(...) CreateWindowExW(0, __VA_ARGS__)
#define CreateWindow(...) CreateWindowEx(0, __VA_ARGS__)
BOOL DestroyWindow(HWND window);
BOOL IsWindow(HWND window);
BOOL IsChild(HWND parent, HWND window);
BOOL IsIconic(HWND window);
BOOL IsWindowVisible(HWND window);
BOOL ShowWindow(HWND window, int command);
BOOL SetWindowTextA(HWND window, LPCSTR title);
BOOL SetWindowTextW(HWND window, LPCWSTR title);
LONG_PTR GetWindowLongPtrA(HWND window, int index);
LONG_PTR GetWindowLongPtrW(HWND window, int index);
LONG_PTR SetWindowLongPtrA(HWND window, int index, LONG_PTR value);
LONG_PTR SetWindowLongPtrW(HWND window, int index, LONG_PTR value);
LONG GetWindowLongA(HWND window, int index);
LONG GetWindowLongW(HWND window, int index);
LONG SetWindowLongA(HWND window, int index, LONG value);
LONG SetWindowLongW(HWND window, int index, LONG value);
BOOL GetClientRect(HWND window, LPRECT rectangle);
BOOL GetWindowRect(HWND window, LPRECT rectangle);
BOOL AdjustWindowRect(LPRECT rectangle, DWORD style, BOOL menu);
BOOL AdjustWindowRectEx(LPRECT rectangle, DWORD style, BOOL menu, DWORD extendedStyle);
BOOL SetWindowPos(HWND window, HWND after, int x, int y, int width, int height, UINT flags);
BOOL MoveWindow(HWND window, int x, int y, int width, int height, BOOL repaint);
BOOL ClientToScreen(HWND window, LPPOINT point);
BOOL ScreenToClient(HWND window, LPPOINT point);
BOOL UpdateWindow(HWND window);
BOOL InvalidateRect(HWND window, const RECT* rectangle, BOOL erase);
BOOL ValidateRect(HWND window, const RECT* rectangle);
HDC BeginPaint(HWND window, LPPAINTSTRUCT paint);
BOOL EndPaint(HWND window, const PAINTSTRUCT* paint);

/* Messages */

BOOL PeekMessageA(LPMSG message, HWND window, UINT first, UINT last, UINT flags);
BOOL PeekMessageW(LPMSG message, HWND window, UINT first, UINT last, UINT flags);
BOOL GetMessageA(LPMSG message, HWND window, UINT first, UINT last);
BOOL GetMessageW(LPMSG message, HWND window, UINT first, UINT last);
/* Not a macro, because the debug layer has a method of this name and its headers undefine one. */
static inline BOOL GetMessage(LPMSG message, HWND window, UINT first, UINT last) {
  return GetMessageW(message, window, first, last);
}
BOOL WaitMessage(void);
BOOL TranslateMessage(const MSG* message);
LRESULT DispatchMessageA(const MSG* message);
LRESULT DispatchMessageW(const MSG* message);
LRESULT SendMessageA(HWND window, UINT message, WPARAM wParam, LPARAM lParam);
LRESULT SendMessageW(HWND window, UINT message, WPARAM wParam, LPARAM lParam);
BOOL PostMessageA(HWND window, UINT message, WPARAM wParam, LPARAM lParam);
BOOL PostMessageW(HWND window, UINT message, WPARAM wParam, LPARAM lParam);
LRESULT DefWindowProcA(HWND window, UINT message, WPARAM wParam, LPARAM lParam);
LRESULT DefWindowProcW(HWND window, UINT message, WPARAM wParam, LPARAM lParam);
LRESULT CallWindowProcA(WNDPROC procedure, HWND window, UINT message, WPARAM wParam, LPARAM lParam);
LRESULT CallWindowProcW(WNDPROC procedure, HWND window, UINT message, WPARAM wParam, LPARAM lParam);
void PostQuitMessage(int status);
UINT_PTR SetTimer(HWND window, UINT_PTR timer, UINT milliseconds, TIMERPROC procedure);
BOOL KillTimer(HWND window, UINT_PTR timer);
int MessageBoxA(HWND owner, LPCSTR text, LPCSTR caption, UINT type);
int MessageBoxW(HWND owner, LPCWSTR text, LPCWSTR caption, UINT type);

/* The keyboard and the mouse */

SHORT GetKeyState(int key);
SHORT GetAsyncKeyState(int key);
BOOL GetKeyboardState(PBYTE keys);
HWND GetFocus(void);
HWND SetFocus(HWND window);
HWND GetActiveWindow(void);
HWND GetForegroundWindow(void);
BOOL SetForegroundWindow(HWND window);
HWND GetCapture(void);
HWND SetCapture(HWND window);
BOOL ReleaseCapture(void);
BOOL TrackMouseEvent(LPTRACKMOUSEEVENT request);
BOOL GetCursorPos(LPPOINT point);
BOOL SetCursorPos(int x, int y);
HCURSOR LoadCursorA(HINSTANCE instance, LPCSTR name);
HCURSOR LoadCursorW(HINSTANCE instance, LPCWSTR name);
HCURSOR SetCursor(HCURSOR cursor);
int ShowCursor(BOOL show);

/* The screen. Nothing can be drawn with GDI; its handles only fill in a window class or ask for the DPI. */

#define WHITE_BRUSH 0
#define LTGRAY_BRUSH 1
#define GRAY_BRUSH 2
#define DKGRAY_BRUSH 3
#define BLACK_BRUSH 4
#define NULL_BRUSH 5
#define LOGPIXELSX 88
#define LOGPIXELSY 90

int GetSystemMetrics(int metric);
HMONITOR MonitorFromWindow(HWND window, DWORD flags);
BOOL SetProcessDPIAware(void);
HICON LoadIconA(HINSTANCE instance, LPCSTR name);
HICON LoadIconW(HINSTANCE instance, LPCWSTR name);
HGDIOBJ GetStockObject(int object);
HDC GetDC(HWND window);
int ReleaseDC(HWND window, HDC context);
int GetDeviceCaps(HDC context, int index);
HRGN CreateRectRgn(int left, int top, int right, int bottom);
BOOL DeleteObject(HGDIOBJ object);

#ifdef __cplusplus
}
#endif

#define MAKEINTRESOURCE __MINGW_NAME_AW(MAKEINTRESOURCE)
#define RegisterClass __MINGW_NAME_AW(RegisterClass)
#define RegisterClassEx __MINGW_NAME_AW(RegisterClassEx)
#define UnregisterClass __MINGW_NAME_AW(UnregisterClass)
#define CreateWindowEx __MINGW_NAME_AW(CreateWindowEx)
#define SetWindowText __MINGW_NAME_AW(SetWindowText)
#define GetWindowLongPtr __MINGW_NAME_AW(GetWindowLongPtr)
#define SetWindowLongPtr __MINGW_NAME_AW(SetWindowLongPtr)
#define GetWindowLong __MINGW_NAME_AW(GetWindowLong)
#define SetWindowLong __MINGW_NAME_AW(SetWindowLong)
#define PeekMessage __MINGW_NAME_AW(PeekMessage)
#define DispatchMessage __MINGW_NAME_AW(DispatchMessage)
#define SendMessage __MINGW_NAME_AW(SendMessage)
#define PostMessage __MINGW_NAME_AW(PostMessage)
#define DefWindowProc __MINGW_NAME_AW(DefWindowProc)
#define CallWindowProc __MINGW_NAME_AW(CallWindowProc)
#define MessageBox __MINGW_NAME_AW(MessageBox)
#define LoadCursor __MINGW_NAME_AW(LoadCursor)
#define LoadIcon __MINGW_NAME_AW(LoadIcon)
