// Returns from main() while the GPU works, and leaves its devices to static destructors, as Windows programs
// do. It fails by crashing or hanging.
#include <d3d11.h>
#include <d3d12.h>
#include <wrl/client.h>

namespace {

using Microsoft::WRL::ComPtr;

struct Drawing11 {
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  ComPtr<ID3D11Texture2D> texture;
  ComPtr<ID3D11ShaderResourceView> view;

  bool start() {
    // Levels of odd sizes need shaders, which the driver is still compiling at the exit.
    const D3D11_TEXTURE2D_DESC desc = {.Width = 999,
                                       .Height = 999,
                                       .ArraySize = 1,
                                       .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                       .SampleDesc = {1, 0},
                                       .BindFlags = D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE,
                                       .MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS};
    if (FAILED(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                                 &device, nullptr, &context)) ||
        FAILED(device->CreateTexture2D(&desc, nullptr, &texture)) ||
        FAILED(device->CreateShaderResourceView(texture.Get(), nullptr, &view))) {
      return false;
    }
    context->GenerateMips(view.Get());
    context->Flush();
    return true;
  }
} drawing11;

struct Waiting12 {
  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3D12Fence> fence;

  bool start() {
    const D3D12_COMMAND_QUEUE_DESC desc = {};
    return SUCCEEDED(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device))) &&
           SUCCEEDED(device->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue))) &&
           SUCCEEDED(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
  }

  ~Waiting12() {
    if (!fence) return;
    queue->Signal(fence.Get(), 1);
    fence->SetEventOnCompletion(1, nullptr);
  }
} waiting12;

}  // namespace

int main() { return waiting12.start() && drawing11.start() ? 0 : 1; }
