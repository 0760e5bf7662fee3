// A discrete GPU's memory, capabilities, loss and hanging. choice_test.py starts this program on
// mock_driver.cpp.
#include <d3d12.h>
#include <dxgi1_4.h>

#include <future>

#include "d3d11/object_fixture.h"
#include "faults/program.h"

namespace weft::test {
namespace {

class MockedGpu : public ObjectTest {
 protected:
  MockedGpu() { check(CreateDXGIFactory1(IID_PPV_ARGS(&factory))); }

  void lose() { loss.emplace("MOCK_LOSE_DEVICE", "1"); }

  static ComPtr<IDXGISwapChain1> makeSwapChain(IUnknown* owner) {
    ComPtr<IDXGISwapChain1> chain;
    check(test::makeSwapChain(owner, testWindow(), chain));
    return chain;
  }

  ComPtr<IDXGIFactory4> factory;
  std::optional<Variable> loss;
};

TEST_F(MockedGpu, CountsTexturesAgainstItsOwnMemory) {
  ComPtr<IDXGIAdapter1> first;
  ComPtr<IDXGIAdapter3> adapter;
  check(factory->EnumAdapters1(0, &first));
  check(first.As(&adapter));
  DXGI_ADAPTER_DESC desc{};
  DXGI_QUERY_VIDEO_MEMORY_INFO before{}, after{}, shared{};
  check(adapter->GetDesc(&desc));
  check(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &before));
  useTarget(2048, 4096);
  check(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &after));
  check(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL, &shared));
  EXPECT_GE(after.CurrentUsage, before.CurrentUsage + sizeof(Float4) * 2048 * 4096);
  EXPECT_EQ(after.Budget, desc.DedicatedVideoMemory);
  EXPECT_EQ(shared.Budget, desc.SharedSystemMemory);
}

TEST_F(MockedGpu, AdvertisesTheSampleCountsAndBlendingThatWork) {
  for (const UINT count : {2, 4, 8}) {
    UINT levels = 0;
    check(device->CheckMultisampleQualityLevels(kColor, count, &levels));
    const CD3D11_TEXTURE2D_DESC desc(kColor, 4, 4, 1, 1, kReadAndWritten, D3D11_USAGE_DEFAULT, 0, count);
    ComPtr<ID3D11Texture2D> texture;
    EXPECT_EQ(SUCCEEDED(device->CreateTexture2D(&desc, nullptr, &texture)), levels != 0) << count;
  }
  useStandardPipeline();
  useAddition();
  for (const DXGI_FORMAT format : {DXGI_FORMAT_R8_UNORM, DXGI_FORMAT_R8_SNORM}) {
    UINT support = 0;
    check(device->CheckFormatSupport(format, &support));
    useTarget(1, 1, format);
    const std::string messages = messagesOf([&] {
      fill();
      read();
    });
    EXPECT_EQ(messages.empty(), (support & D3D11_FORMAT_SUPPORT_BLENDABLE) != 0) << format << messages;
  }
}

TEST_F(MockedGpu, ALossRemovesADirect3D11DeviceAndANewOneWorks) {
  const auto chain = makeSwapChain(device.Get());
  const auto staging = makeBuffer(0, Uint4{}, D3D11_USAGE_STAGING);
  const auto source = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{1, 2, 3, 4});
  const CD3D11_QUERY_DESC eventDesc(D3D11_QUERY_EVENT);
  ComPtr<ID3D11Query> event;
  check(device->CreateQuery(&eventDesc, &event));
  const Renderer bystander(Adapter::Gpu);
  EXPECT_EQ(device->GetDeviceRemovedReason(), S_OK);

  lose();
  context->CopyResource(staging.Get(), source.Get());
  context->End(event.Get());
  D3D11_MAPPED_SUBRESOURCE mapped;
  EXPECT_REFUSED(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped), DXGI_ERROR_DEVICE_REMOVED,
                 "lost");
  EXPECT_NE(context->GetData(event.Get(), nullptr, 0, 0), S_FALSE);
  EXPECT_EQ(chain->Present(0, 0), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(device->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(bystander.device->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_REMOVED);

  loss.reset();
  Renderer fresh(Adapter::Gpu);
  fresh.useTarget(2, 1);
  fresh.clear({3, 0, 0, 0});
  EXPECT_EQ(fresh.picture(), "33");
  EXPECT_EQ(device->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_REMOVED);
}

TEST_F(MockedGpu, ALossRemovesADirect3D12DeviceAndWakesEveryWaiter) {
  ComPtr<ID3D12Device> device12;
  ComPtr<ID3D12CommandQueue> queue, held;
  ComPtr<ID3D12CommandAllocator> allocator;
  ComPtr<ID3D12GraphicsCommandList> list;
  ComPtr<ID3D12Fence> done, never;
  ComPtr<ID3D12Resource> buffers[2];
  const D3D12_COMMAND_QUEUE_DESC desc = {};
  check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device12)));
  check(device12->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue)));
  check(device12->CreateCommandQueue(&desc, IID_PPV_ARGS(&held)));
  check(device12->CreateCommandAllocator(desc.Type, IID_PPV_ARGS(&allocator)));
  check(device12->CreateCommandList(0, desc.Type, allocator.Get(), nullptr, IID_PPV_ARGS(&list)));
  check(device12->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&done)));
  check(device12->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&never)));
  const auto chain = makeSwapChain(queue.Get());
  for (UINT i = 0; i < 2; ++i) check(chain->GetBuffer(i, IID_PPV_ARGS(&buffers[i])));
  list->CopyResource(buffers[0].Get(), buffers[1].Get());
  check(list->Close());

  HANDLE event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  check(never->SetEventOnCompletion(1, event));
  check(held->Wait(never.Get(), 1));
  auto blocked = std::async(std::launch::async, [&] { return never->SetEventOnCompletion(2, nullptr); });
  EXPECT_EQ(device12->GetDeviceRemovedReason(), S_OK);

  lose();
  ID3D12CommandList* lists[] = {list.Get()};
  queue->ExecuteCommandLists(1, lists);
  check(queue->Signal(done.Get(), 1));
  check(done->SetEventOnCompletion(1, nullptr));
  EXPECT_EQ(blocked.get(), S_OK);
  EXPECT_EQ(WaitForSingleObject(event, INFINITE), WAIT_OBJECT_0);
  EXPECT_EQ(done->GetCompletedValue(), UINT64_MAX);
  EXPECT_EQ(never->GetCompletedValue(), UINT64_MAX);
  EXPECT_EQ(device12->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(chain->Present(0, 0), DXGI_ERROR_DEVICE_REMOVED);
  EXPECT_EQ(done->SetEventOnCompletion(100, nullptr), S_OK);
  CloseHandle(event);
}

class HungGpu : public testing::TestWithParam<Api> {
 protected:
  template <typename Program>
  static void hang(bool waits) {
    const Scene scene = {.window = testWindow()};
    const Variable hanging("MOCK_HANG", "1");
    Program program;
    ASSERT_EQ(program.create(scene), S_OK);
    ASSERT_EQ(program.draw(scene), S_OK);
    EXPECT_THAT(program.chain->Present(0, 0), testing::AnyOf(S_OK, DXGI_ERROR_DEVICE_REMOVED));
    if (!waits) return;
    Frame frame;
    EXPECT_EQ(program.read(frame), DXGI_ERROR_DEVICE_REMOVED);
    EXPECT_EQ(program.device->GetDeviceRemovedReason(), DXGI_ERROR_DEVICE_HUNG);
    EXPECT_EQ(program.chain->Present(0, 0), DXGI_ERROR_DEVICE_REMOVED);
  }
};
INSTANTIATE_TEST_SUITE_P(In, HungGpu, testing::ValuesIn(kApis), testing::PrintToStringParamName());

TEST_P(HungGpu, EndsEveryWaitAndANewDeviceWorks) {
  for (const bool waits : {true, false}) {
    const Variable timeout("WEFT_TIMEOUT", "0.1");
    const Messages messages;
    GetParam() == Api::Direct3D11 ? hang<Program11>(waits) : hang<Program12>(waits);
    EXPECT_THAT(messages.text(), testing::ContainsRegex("finished nothing for 0.1 s.*WEFT_TIMEOUT"));
  }
  const Variable timeout("WEFT_TIMEOUT", "off");
  const Outcome outcome = runProgram(GetParam(), {});
  EXPECT_EQ(outcome.result, S_OK);
  EXPECT_TRUE(isRight(outcome.frame, {}));
}

}  // namespace
}  // namespace weft::test
