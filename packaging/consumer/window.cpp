// A program that starts at WinMain, and exits with the status that its window posts.
#include <windows.h>

namespace {

LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  if (message == WM_DESTROY) PostQuitMessage(EXIT_SUCCESS);
  return DefWindowProc(window, message, wParam, lParam);
}

}  // namespace

int WINAPI WinMain(HINSTANCE instance, HINSTANCE, LPSTR arguments, int) {
  WNDCLASS type = {};
  type.lpfnWndProc = procedure;
  type.lpszClassName = "Example";
  RegisterClass(&type);
  HWND window = CreateWindow("Example", "Example", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr, instance, nullptr);
  if (!DestroyWindow(window)) return EXIT_FAILURE;
  puts(arguments);
  MSG message = {};
  while (GetMessage(&message, nullptr, 0, 0)) DispatchMessage(&message);
  return static_cast<int>(message.wParam);
}
