// Factories, outputs and swap chains, as DXGI's documentation describes them.
#include <d3d12.h>
#include <dxgi1_6.h>

#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

using Rgba = std::array<uint8_t, 4>;

class Dxgi : public ObjectTest {
 protected:
  Dxgi() {
    setenv("WEFT_HEADLESS", "1", 1);
    const WNDCLASSW windowClass = {.lpfnWndProc = DefWindowProcW, .lpszClassName = L"Test"};
    RegisterClassW(&windowClass);
    window = CreateWindowExW(0, L"Test", L"", WS_POPUP, 0, 0, 40, 30, nullptr, nullptr, nullptr, nullptr);
    check(CreateDXGIFactory2(0, IID_PPV_ARGS(&factory)));
  }
  ~Dxgi() override { DestroyWindow(window); }

  HRESULT make(IUnknown* owner) {
    ComPtr<IDXGISwapChain1> made;
    const HRESULT result = factory->CreateSwapChainForHwnd(owner, window, &desc, nullptr, nullptr, &made);
    return FAILED(result) ? result : made.As(&chain);
  }

  template <typename T = ID3D11Texture2D>
  ComPtr<T> buffer(UINT index = 0) {
    ComPtr<T> texture;
    check(chain->GetBuffer(index, IID_PPV_ARGS(&texture)));
    return texture;
  }

  void startDirect3D12() {
    const D3D12_COMMAND_QUEUE_DESC queueDesc = {};
    check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device12)));
    check(device12->CreateCommandQueue(&queueDesc, IID_PPV_ARGS(&queue)));
  }

  HWND window = nullptr;
  ComPtr<IDXGIFactory6> factory;
  ComPtr<ID3D12Device> device12;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<IDXGISwapChain4> chain;
  DXGI_SWAP_CHAIN_DESC1 desc = {.Format = kColor,
                                .SampleDesc = {1, 0},
                                .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                .BufferCount = 2,
                                .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
};

TEST_F(Dxgi, WarpIsTheSoftwareAdapterAndIsFoundByItsLuid) {
  ComPtr<IDXGIAdapter4> adapter;
  DXGI_ADAPTER_DESC3 first{}, warp{}, found{};
  check(factory->EnumAdapterByGpuPreference(0, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE, IID_PPV_ARGS(&adapter)));
  check(adapter->GetDesc3(&first));
  check(factory->EnumWarpAdapter(IID_PPV_ARGS(&adapter)));
  check(adapter->GetDesc3(&warp));
  check(factory->EnumAdapterByLuid(warp.AdapterLuid, IID_PPV_ARGS(&adapter)));
  check(adapter->GetDesc3(&found));
  EXPECT_EQ(first.Flags, DXGI_ADAPTER_FLAG3_NONE);
  EXPECT_EQ(warp.Flags, DXGI_ADAPTER_FLAG3_SOFTWARE);
  EXPECT_EQ(found.Flags, DXGI_ADAPTER_FLAG3_SOFTWARE);
  EXPECT_EQ(factory->EnumAdapterByLuid({}, IID_PPV_ARGS(&adapter)), DXGI_ERROR_NOT_FOUND);
}

TEST_F(Dxgi, TheOutputListsModesUpToItsOwnSize) {
  ComPtr<IDXGIAdapter> adapter;
  ComPtr<IDXGIOutput> output;
  check(factory->EnumAdapters(0, &adapter));
  EXPECT_EQ(adapter->EnumOutputs(1, &output), DXGI_ERROR_NOT_FOUND);
  check(adapter->EnumOutputs(0, &output));
  DXGI_OUTPUT_DESC screen{};
  check(output->GetDesc(&screen));
  UINT count = 0;
  check(output->GetDisplayModeList(kColor, 0, &count, nullptr));
  std::vector<DXGI_MODE_DESC> modes(count);
  check(output->GetDisplayModeList(kColor, 0, &count, modes.data()));
  ASSERT_GT(count, 1U);
  EXPECT_EQ(static_cast<LONG>(modes.back().Width), screen.DesktopCoordinates.right);
  count = 1;
  EXPECT_EQ(output->GetDisplayModeList(kColor, 0, &count, modes.data()), DXGI_ERROR_MORE_DATA);
  const DXGI_MODE_DESC wanted = {.Width = 810, .Height = 590, .Format = kColor};
  check(output->FindClosestMatchingMode(&wanted, modes.data(), nullptr));
  EXPECT_EQ(modes[0].Width, 800U);
}

TEST_F(Dxgi, BuffersTakeTheWindowsSizeAndResizeOnceReleased) {
  check(make(device.Get()));
  D3D11_TEXTURE2D_DESC texture{};
  auto held = buffer();
  held->GetDesc(&texture);
  EXPECT_EQ(std::tuple(texture.Width, texture.Height, texture.Format), std::tuple(40U, 30U, kColor));
  auto view = targetView(held.Get());
  EXPECT_REFUSED(chain->ResizeBuffers(0, 8, 4, DXGI_FORMAT_UNKNOWN, 0), DXGI_ERROR_INVALID_CALL,
                 "still in use");
  held.Reset();
  EXPECT_REFUSED(chain->ResizeBuffers(0, 8, 4, DXGI_FORMAT_UNKNOWN, 0), DXGI_ERROR_INVALID_CALL,
                 "still in use");
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  view.Reset();
  check(chain->ResizeBuffers(0, 8, 4, DXGI_FORMAT_UNKNOWN, 0));
  EXPECT_REFUSED(chain->ResizeBuffers(0, 20000, 4, DXGI_FORMAT_UNKNOWN, 0), DXGI_ERROR_INVALID_CALL, "20000");
  buffer()->GetDesc(&texture);
  EXPECT_EQ(std::tuple(texture.Width, texture.Height, texture.Format), std::tuple(8U, 4U, kColor));
}

TEST_F(Dxgi, AUnormBackBufferTakesAnSrgbView) {
  check(make(device.Get()));
  const CD3D11_RENDER_TARGET_VIEW_DESC srgb(D3D11_RTV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB);
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(buffer().Get(), &srgb, &view));
  context->ClearRenderTargetView(view.Get(), Float4{0.25F, 0, 1, 1}.data());
  EXPECT_EQ(read(buffer().Get()).at<Rgba>(0), (Rgba{137, 0, 255, 255}));
}

TEST_F(Dxgi, OnlyAFlipUnbindsTheBackBuffer) {
  for (const DXGI_SWAP_EFFECT effect : {DXGI_SWAP_EFFECT_DISCARD, DXGI_SWAP_EFFECT_FLIP_DISCARD}) {
    desc.SwapEffect = effect;
    check(make(device.Get()));
    auto view = targetView(buffer().Get());
    context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
    check(chain->Present(0, 0));
    context->OMGetRenderTargets(1, &view, nullptr);
    EXPECT_EQ(view.Get() != nullptr, effect == DXGI_SWAP_EFFECT_DISCARD);
  }
}

TEST_F(Dxgi, SequentialBuffersComeRoundAgain) {
  desc.SwapEffect = DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL;
  check(make(device.Get()));
  const auto view = targetView(buffer().Get());
  for (const Float4& color : {Float4{1, 0, 0, 1}, Float4{0, 1, 0, 1}}) {
    context->ClearRenderTargetView(view.Get(), color.data());
    check(chain->Present(0, 0));
  }
  EXPECT_EQ(read(buffer(0).Get()).at<Rgba>(0), (Rgba{255, 0, 0, 255}));
  EXPECT_EQ(read(buffer(1).Get()).at<Rgba>(0), (Rgba{0, 255, 0, 255}));
}

TEST_F(Dxgi, LaterBuffersShowTheirBindFlagsButAreReadOnly) {
  desc.SwapEffect = DXGI_SWAP_EFFECT_SEQUENTIAL;
  check(make(device.Get()));
  D3D11_TEXTURE2D_DESC texture{};
  DXGI_USAGE usage = 0;
  buffer(1)->GetDesc(&texture);
  check(buffer<IDXGIResource>(1)->GetUsage(&usage));
  EXPECT_EQ(texture.BindFlags, UINT{D3D11_BIND_RENDER_TARGET});
  EXPECT_TRUE(usage & DXGI_USAGE_BACK_BUFFER);
  EXPECT_TRUE(usage & DXGI_USAGE_READ_ONLY);
  EXPECT_REFUSED(device->CreateRenderTargetView(buffer(1).Get(), nullptr, nullptr), E_INVALIDARG,
                 "RENDER_TARGET");
}

TEST_F(Dxgi, TheOlderSwapEffectsLeaveTheFormatToTheDevice) {
  desc.SwapEffect = DXGI_SWAP_EFFECT_SEQUENTIAL;
  desc.Format = DXGI_FORMAT_R32_FLOAT;
  EXPECT_REFUSED(make(device.Get()), E_INVALIDARG, "cannot be displayed");
  desc.Format = DXGI_FORMAT_R10G10B10_XR_BIAS_A2_UNORM;
  check(make(device.Get()));
  EXPECT_EQ(messagesOf([&] { check(chain->Present(0, 0)); }), "");

  const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_10_1;
  ComPtr<ID3D11Device> older;
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_REFERENCE, nullptr, 0, &level, 1, D3D11_SDK_VERSION,
                          &older, nullptr, nullptr));
  EXPECT_REFUSED(make(older.Get()), E_INVALIDARG, "feature level");
}

TEST_F(Dxgi, BrokenRulesAreNamed) {
  startDirect3D12();
  const DXGI_SWAP_CHAIN_DESC1 good = desc;
  const auto refused = [&](IUnknown* owner, const char* words) {
    EXPECT_REFUSED(make(owner), DXGI_ERROR_INVALID_CALL, words);
    desc = good;
  };
  refused(nullptr, "device is null");
  refused(device12.Get(), "direct command queue");
  desc.SwapEffect = DXGI_SWAP_EFFECT_DISCARD;
  refused(queue.Get(), "FLIP_DISCARD");
  desc.BufferCount = 1;
  refused(device.Get(), "2 to 16");
  desc.SampleDesc.Count = 4;
  refused(queue.Get(), "resolve");
  desc.Format = DXGI_FORMAT_R8G8B8A8_UNORM_SRGB;
  refused(device.Get(), "UNORM twin");
  desc.Format = DXGI_FORMAT_R32_FLOAT;
  refused(device.Get(), "R32_FLOAT");
  check(make(device.Get()));
  ComPtr<ID3D11Texture2D> second;
  EXPECT_REFUSED(chain->GetBuffer(1, IID_PPV_ARGS(&second)), DXGI_ERROR_INVALID_CALL, "only 1");
  EXPECT_REFUSED(chain->Present(5, 0), DXGI_ERROR_INVALID_CALL, "0 to 4");
  DestroyWindow(window);
  EXPECT_EQ(chain->Present(0, 0), S_OK);
  refused(device.Get(), "names no window");
}

TEST_F(Dxgi, Direct3D12TakesItsBuffersInTurnUntilResized) {
  startDirect3D12();
  desc.BufferCount = 3;
  check(make(queue.Get()));
  check(chain->Present(0, DXGI_PRESENT_TEST));
  for (const UINT index : {0, 1, 2, 0}) {
    EXPECT_EQ(chain->GetCurrentBackBufferIndex(), index);
    check(chain->Present(1, 0));
  }
  auto held = buffer<ID3D12Resource>(2);
  EXPECT_REFUSED(chain->ResizeBuffers(2, 8, 4, kColor, 0), DXGI_ERROR_INVALID_CALL, "still in use");
  held.Reset();
  check(chain->ResizeBuffers(2, 8, 4, kColor, 0));
  EXPECT_EQ(chain->GetCurrentBackBufferIndex(), 0U);
  EXPECT_EQ(buffer<ID3D12Resource>(1)->GetDesc().Width, 8U);
}

TEST_F(Dxgi, Direct3D12PresentsInTheOrderOfItsQueue) {
  startDirect3D12();
  desc.Flags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
  check(make(queue.Get()));
  HANDLE ready = chain->GetFrameLatencyWaitableObject();
  EXPECT_EQ(WaitForSingleObject(ready, 0), WAIT_OBJECT_0);
  ComPtr<ID3D12Fence> gate;
  check(device12->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&gate)));
  check(queue->Wait(gate.Get(), 1));
  EXPECT_EQ(chain->Present(0, 0), S_OK);
  EXPECT_EQ(chain->Present(0, 0), S_OK);
  EXPECT_EQ(chain->Present(0, DXGI_PRESENT_DO_NOT_WAIT), DXGI_ERROR_WAS_STILL_DRAWING);
  EXPECT_EQ(WaitForSingleObject(ready, 20), static_cast<DWORD>(WAIT_TIMEOUT));
  check(gate->Signal(1));
  EXPECT_EQ(WaitForSingleObject(ready, INFINITE), WAIT_OBJECT_0);
  CloseHandle(ready);
}

}  // namespace
}  // namespace weft::test
