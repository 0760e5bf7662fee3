// A Windows program for program_test.py. It prints its arguments, its messages and the time of each frame,
// and clears its window to one colour whenever it is painted.
//
// With --animate it never validates its window, and so paints for ever. With --stubborn it ignores WM_CLOSE
// too.
#define UNICODE
#include <d3d11.h>
#include <windowsx.h>
#include <wrl.h>

namespace {

using Microsoft::WRL::ComPtr;

constexpr int kExitStatus = 7;
constexpr float kColor[] = {1.0F, 0.4F, 0.2F, 1.0F};

ComPtr<ID3D11Device> device;
ComPtr<ID3D11DeviceContext> context;
ComPtr<IDXGISwapChain> swapChain;
bool isStubborn = false;
bool isAnimated = false;

void draw() {
  ComPtr<ID3D11Texture2D> buffer;
  ComPtr<ID3D11RenderTargetView> target;
  swapChain->GetBuffer(0, IID_PPV_ARGS(&buffer));
  device->CreateRenderTargetView(buffer.Get(), nullptr, &target);
  context->ClearRenderTargetView(target.Get(), kColor);
  printf("frame %u\n", GetTickCount());
  swapChain->Present(0, 0);
}

LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM wParam, LPARAM lParam) {
  const int x = GET_X_LPARAM(lParam);
  const int y = GET_Y_LPARAM(lParam);
  const auto value = static_cast<unsigned>(wParam);
  switch (message) {
    case WM_KEYDOWN: printf("down %#x scan %#x shift %d\n", value, y, GetKeyState(VK_SHIFT) < 0); break;
    case WM_KEYUP: printf("up %#x\n", value); break;
    case WM_CHAR: printf("char %#x\n", value); break;
    case WM_MOUSEMOVE: printf("move %d %d flags %u\n", x, y, value); break;
    case WM_RBUTTONDOWN: printf("right %d %d flags %u\n", x, y, value); break;
    case WM_MOUSEWHEEL: printf("wheel %d\n", GET_WHEEL_DELTA_WPARAM(wParam)); break;
    case WM_DESTROY: PostQuitMessage(kExitStatus); break;
    case WM_SIZE:
      printf("size %d %d\n", x, y);
      swapChain->ResizeBuffers(0, 0, 0, DXGI_FORMAT_UNKNOWN, 0);
      break;
    case WM_CLOSE:
      puts("close");
      if (isStubborn) return 0;
      break;
    case WM_PAINT:
      draw();
      if (isAnimated) return 0;
      break;
    default: break;
  }
  return DefWindowProc(window, message, wParam, lParam);
}

}  // namespace

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE, LPWSTR line, int show) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  isStubborn = wcscmp(line, L"--stubborn") == 0;
  isAnimated = isStubborn || wcscmp(line, L"--animate") == 0;
  int count = 0;
  LPWSTR* arguments = CommandLineToArgvW(GetCommandLineW(), &count);
  for (int i = 1; i < count; ++i) printf("argument %ls\n", arguments[i]);
  LocalFree(arguments);

  const WNDCLASS type{.lpfnWndProc = procedure, .hInstance = instance, .lpszClassName = L"Logger"};
  RegisterClass(&type);
  HWND window = CreateWindow(L"Logger", L"Logger", WS_OVERLAPPEDWINDOW, 10, 20, 100, 80, nullptr, nullptr,
                             instance, nullptr);
  if (!window) return EXIT_FAILURE;
  const DXGI_SWAP_CHAIN_DESC desc{.BufferDesc = {.Format = DXGI_FORMAT_R8G8B8A8_UNORM},
                                  .SampleDesc = {1, 0},
                                  .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                  .BufferCount = 1,
                                  .OutputWindow = window,
                                  .Windowed = TRUE};
  if (FAILED(D3D11CreateDeviceAndSwapChain(nullptr, D3D_DRIVER_TYPE_REFERENCE, nullptr, 0, nullptr, 0,
                                           D3D11_SDK_VERSION, &desc, &swapChain, &device, nullptr,
                                           &context))) {
    return EXIT_FAILURE;
  }
  ShowWindow(window, show);

  MSG message{};
  while (GetMessage(&message, nullptr, 0, 0)) {
    TranslateMessage(&message);
    DispatchMessage(&message);
  }
  return static_cast<int>(message.wParam);
}
