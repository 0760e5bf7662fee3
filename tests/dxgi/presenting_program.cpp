// A program for "weft run" to run. Frame n, from 1, is 4x2 pixels of (n / 8, 1/4, 1, 0).
//
// Usage: presenting_program 11|12 DXGI_FORMAT SAMPLES FRAMES STATUS [deaf]
// It exits with STATUS, releasing nothing, at WM_QUIT or after FRAMES frames. A deaf one reads no messages.
#include <d3d11.h>
#include <d3d12.h>
#include <dxgi1_4.h>
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

namespace {

using Clear = std::function<void(const float* color)>;

void check(HRESULT result) {
  if (FAILED(result)) std::abort();
}

LRESULT CALLBACK onMessage(HWND window, UINT message, WPARAM first, LPARAM second) {
  if (message == WM_DESTROY) PostQuitMessage(0);
  return DefWindowProcW(window, message, first, second);
}

Clear start11(DXGI_SWAP_CHAIN_DESC desc, IDXGISwapChain*& chain) {
  ID3D11Device* device = nullptr;
  ID3D11DeviceContext* context = nullptr;
  check(D3D11CreateDeviceAndSwapChain(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0,
                                      D3D11_SDK_VERSION, &desc, &chain, &device, nullptr, &context));
  ID3D11Texture2D* buffer = nullptr;
  ID3D11RenderTargetView* view = nullptr;
  check(chain->GetBuffer(0, IID_PPV_ARGS(&buffer)));
  check(device->CreateRenderTargetView(buffer, nullptr, &view));
  return [=](const float* color) { context->ClearRenderTargetView(view, color); };
}

/// It never waits for its queue: each frame has a list of its own.
Clear start12(DXGI_SWAP_CHAIN_DESC desc, IDXGISwapChain*& chain) {
  IDXGIFactory4* factory = nullptr;
  ID3D12Device* device = nullptr;
  ID3D12CommandQueue* queue = nullptr;
  ID3D12DescriptorHeap* heap = nullptr;
  IDXGISwapChain3* indexed = nullptr;
  const D3D12_COMMAND_QUEUE_DESC queueDesc = {};
  const D3D12_DESCRIPTOR_HEAP_DESC heapDesc = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
  desc.SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD;
  check(CreateDXGIFactory2(0, IID_PPV_ARGS(&factory)));
  check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  check(device->CreateCommandQueue(&queueDesc, IID_PPV_ARGS(&queue)));
  check(device->CreateDescriptorHeap(&heapDesc, IID_PPV_ARGS(&heap)));
  check(factory->CreateSwapChain(queue, &desc, &chain));
  check(chain->QueryInterface(IID_PPV_ARGS(&indexed)));
  return [=](const float* color) {
    ID3D12Resource* buffer = nullptr;
    ID3D12CommandAllocator* allocator = nullptr;
    ID3D12GraphicsCommandList* list = nullptr;
    check(indexed->GetBuffer(indexed->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&buffer)));
    device->CreateRenderTargetView(buffer, nullptr, heap->GetCPUDescriptorHandleForHeapStart());
    check(device->CreateCommandAllocator(queueDesc.Type, IID_PPV_ARGS(&allocator)));
    check(device->CreateCommandList(0, queueDesc.Type, allocator, nullptr, IID_PPV_ARGS(&list)));
    D3D12_RESOURCE_BARRIER barrier = {
        .Transition = {buffer, 0, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET}};
    list->ResourceBarrier(1, &barrier);
    list->ClearRenderTargetView(heap->GetCPUDescriptorHandleForHeapStart(), color, 0, nullptr);
    std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    list->ResourceBarrier(1, &barrier);
    check(list->Close());
    ID3D12CommandList* lists[] = {list};
    queue->ExecuteCommandLists(1, lists);
  };
}

bool hasQuit() {
  for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE); DispatchMessageW(&message)) {
    if (message.message == WM_QUIT) return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6) return EXIT_FAILURE;
  const auto number = [&](int index) { return static_cast<UINT>(std::strtoul(argv[index], nullptr, 10)); };
  const WNDCLASSW windowClass = {.lpfnWndProc = onMessage, .lpszClassName = L"Frames"};
  RegisterClassW(&windowClass);
  const DXGI_SWAP_CHAIN_DESC desc = {
      .BufferDesc = {.Width = 4, .Height = 2, .Format = static_cast<DXGI_FORMAT>(number(2))},
      .SampleDesc = {number(3), 0},
      .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
      .BufferCount = 2,
      .OutputWindow =
          CreateWindowExW(0, L"Frames", L"", WS_POPUP, 0, 0, 64, 32, nullptr, nullptr, nullptr, nullptr),
      .Windowed = TRUE};
  IDXGISwapChain* chain = nullptr;
  const Clear clear = number(1) == 11 ? start11(desc, chain) : start12(desc, chain);
  const ULONGLONG start = GetTickCount64();
  UINT frames = 0;
  while (frames < number(4) && (argc > 6 || !hasQuit())) {
    const float color[] = {static_cast<float>(++frames) / 8, 0.25F, 1, 0};
    clear(color);
    check(chain->Present(1, 0));
  }
  std::printf("%u frames in %u ms\n", frames, static_cast<UINT>(GetTickCount64() - start));
  std::fflush(stdout);
  std::_Exit(static_cast<int>(number(5)));
}
