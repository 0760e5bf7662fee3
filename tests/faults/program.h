// One small whole program in each API: it makes a device, computes a texel, draws with it, presents and reads
// back. It allocates nothing itself, and stops at the first call that fails.
#pragma once

#include <d3d11.h>
#include <d3d12.h>
#include <dxgi1_4.h>
#include <wrl/client.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <iosfwd>
#include <string>

#include "support/adapters.h"

/// Returns the call's result from the enclosing function if it is a failure.
#define WEFT_TRY(call) \
  if (const HRESULT result = (call); FAILED(result)) return result

namespace weft::test {

using Microsoft::WRL::ComPtr;

enum class Api : uint8_t { Direct3D11, Direct3D12 };
std::ostream& operator<<(std::ostream& stream, Api api);
constexpr Api kApis[] = {Api::Direct3D11, Api::Direct3D12};

/// The places at which the shaders loop.
enum class Loop : uint8_t { Vertex, ControlPoint, Patch, Domain, Geometry, Pixel, Compute, Barrier, Nested };

struct Shaders {
  /// Compiled once, at the first call.
  static const Shaders& get();
  static const char* source();

  ComPtr<ID3DBlob> vertex, hull, domain, geometry, pixel, compute, root;
};

struct Scene {
  static constexpr UINT kWidth = 72;  ///< More than one of the CPU adapter's tiles.
  static constexpr UINT kHeight = 4;
  static constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R32G32B32A32_FLOAT;
  /// A loop counts in twos until it meets its limit, and so never meets this.
  static constexpr uint32_t kEndless = 1;

  struct Constants {
    uint32_t loop = 0;  ///< The Loop that has this limit; the others have none to go.
    uint32_t limit = 0;
    float slope = 0;  ///< Of a ramp that the pixel shader adds.
    float unused = 0;
  };

  static Scene looping(Loop loop, uint32_t limit) {
    return {.constants = {static_cast<uint32_t>(loop), limit}};
  }

  Constants constants;
  std::array<float, 4> background = {1, 1, 1, 1};
  D3D11_VIEWPORT viewport = {0, 0, kWidth, kHeight, 0, 1};
  float lodBias = 0;
  /// Whether a second draw follows, through the hull, domain and geometry shaders.
  bool tessellates = true;
  bool timesOut = true;
  bool debugs = false;    ///< Direct3D 11's debug layer; that of 12 cannot be switched off again.
  HWND window = nullptr;  ///< If set, a swap chain presents to it.
};

using Frame = std::array<std::array<float, 4>, size_t{Scene::kWidth} * Scene::kHeight>;

/// Whether the frame is what arithmetic gives for a scene whose viewport is whole and whose slope is 0.
bool isRight(const Frame& frame, const Scene& scene);

/// A headless one, which lasts as long as the process.
HWND testWindow();

HRESULT makeSwapChain(IUnknown* owner, HWND window, ComPtr<IDXGISwapChain1>& chain);

struct Program11 {
  HRESULT run(const Scene& scene, Frame& frame);
  HRESULT create(const Scene& scene);
  HRESULT draw(const Scene& scene);
  HRESULT read(Frame& frame);

  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  ComPtr<IDXGISwapChain1> chain;
  ComPtr<ID3D11Texture2D> staging;
  ComPtr<ID3D11Query> samples;  ///< Counts those of the draws.
  ComPtr<ID3D11Query> done;
};

struct Program12 {
  Program12() = default;
  Program12(const Program12&) = delete;
  Program12& operator=(const Program12&) = delete;
  ~Program12();

  HRESULT run(const Scene& scene, Frame& frame);
  HRESULT create(const Scene& scene);
  HRESULT draw(const Scene& scene);
  /// Signals `fence` with 1, and waits for it.
  HRESULT read(Frame& frame);

  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<IDXGISwapChain1> chain;
  ComPtr<ID3D12Fence> fence;
  HANDLE event = nullptr;

 private:
  HRESULT makePipelines();
  HRESULT makeResources(const Scene& scene);
  void record(const Scene& scene);

  ComPtr<ID3D12RootSignature> root_;
  ComPtr<ID3D12PipelineState> compute_, plain_, tessellating_;
  ComPtr<ID3D12Heap> heap_;
  ComPtr<ID3D12Resource> texture_, target_, readback_;
  ComPtr<ID3D12DescriptorHeap> views_, targets_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12GraphicsCommandList> list_;
};

struct Outcome {
  HRESULT result = S_OK;  ///< Of the call that failed, if one did.
  HRESULT reason = S_OK;  ///< GetDeviceRemovedReason's, if there was a device.
  Frame frame = {};
};

/// From the making of the device to its release, on the adapter that WEFT_ADAPTER names.
Outcome runProgram(Api api, const Scene& scene);

/// What the library prints while it lives. File descriptor 2 is left alone, so a sanitizer is still heard.
class Messages {
 public:
  Messages();
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  /// The first few thousand bytes.
  std::string text() const { return buffer_.data(); }

 private:
  std::array<char, 4096> buffer_ = {};
  std::FILE* original_;
};

}  // namespace weft::test
