// Asks for adapters in the ways that its arguments name, and prints what it gets, a line for each.
#include <d3d11.h>
#include <d3d12.h>
#include <dxgi1_6.h>
#include <wrl/client.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>

namespace {

using Microsoft::WRL::ComPtr;

ComPtr<IDXGIFactory6> factory;

/// "name|software or hardware|LUID", from the adapter that the LUID leads back to.
void print(LUID luid) {
  ComPtr<IDXGIAdapter1> adapter;
  DXGI_ADAPTER_DESC1 desc{};
  if (SUCCEEDED(factory->EnumAdapterByLuid(luid, IID_PPV_ARGS(&adapter)))) adapter->GetDesc1(&desc);
  std::printf("%ls|%s|%d:%u\n", desc.Description,
              desc.Flags & DXGI_ADAPTER_FLAG_SOFTWARE ? "software" : "hardware", luid.HighPart, luid.LowPart);
}

void print(const ComPtr<IDXGIAdapter>& adapter) {
  DXGI_ADAPTER_DESC desc{};
  adapter->GetDesc(&desc);
  print(desc.AdapterLuid);
}

bool succeeded(HRESULT result) {
  if (FAILED(result)) std::printf("%#x\n", static_cast<unsigned>(result));
  return SUCCEEDED(result);
}

void create11(D3D_DRIVER_TYPE type, IDXGIAdapter* given = nullptr) {
  ComPtr<ID3D11Device> device;
  ComPtr<IDXGIDevice> dxgi;
  ComPtr<IDXGIAdapter> adapter;
  if (succeeded(D3D11CreateDevice(given, type, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION, &device, nullptr,
                                  nullptr)) &&
      succeeded(device.As(&dxgi)) && succeeded(dxgi->GetAdapter(&adapter))) {
    print(adapter);
  }
}

void create12(IDXGIAdapter* given) {
  ComPtr<ID3D12Device> device;
  if (succeeded(D3D12CreateDevice(given, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device))))
    print(device->GetAdapterLuid());
}

void list(DXGI_GPU_PREFERENCE preference) {
  ComPtr<IDXGIAdapter> adapter;
  for (UINT i = 0; factory->EnumAdapterByGpuPreference(i, preference, IID_PPV_ARGS(&adapter)) == S_OK; ++i)
    print(adapter);
}

void printLoaded() {
  std::ifstream file("/proc/self/maps");
  const std::string maps(std::istreambuf_iterator<char>(file), {});
  const bool loaded =
      maps.find("/gpu.so") != std::string::npos || maps.find("/libvulkan") != std::string::npos;
  std::puts(loaded ? "Vulkan" : "no Vulkan");
}

}  // namespace

int main(int count, char** words) {
  if (!succeeded(CreateDXGIFactory1(IID_PPV_ARGS(&factory)))) return 1;
  for (int i = 1; i < count; ++i) {
    const std::string word = words[i];
    ComPtr<IDXGIAdapter> adapter;
    if (word == "hardware") create11(D3D_DRIVER_TYPE_HARDWARE);
    if (word == "warp") create11(D3D_DRIVER_TYPE_WARP);
    if (word == "reference") create11(D3D_DRIVER_TYPE_REFERENCE);
    if (word == "null12") create12(nullptr);
    if (word == "warp12" && succeeded(factory->EnumWarpAdapter(IID_PPV_ARGS(&adapter))))
      create12(adapter.Get());
    if (word == "each") {
      for (UINT index = 0; factory->EnumAdapters(index, &adapter) != DXGI_ERROR_NOT_FOUND; ++index)
        create11(D3D_DRIVER_TYPE_UNKNOWN, adapter.Get());
    }
    if (word == "fastest") list(DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE);
    if (word == "coolest") list(DXGI_GPU_PREFERENCE_MINIMUM_POWER);
    if (word == "loaded") printLoaded();
  }
}
