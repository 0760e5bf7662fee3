// What Direct3D 12 leaves undefined and Weft makes safe, and uses that must not take ever more memory.
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

#include "row_fixture.h"

extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace weft::test {
namespace {

constexpr UINT64 kPage = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
constexpr auto kViewHeap = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
constexpr auto kCommon = D3D12_RESOURCE_STATE_COMMON;

constexpr char kCopyWord[] = R"hlsl(
ByteAddressBuffer words : register(t0);
RWByteAddressBuffer sum : register(u0);
[numthreads(1, 1, 1)] void main() { sum.Store(0, words.Load(0)); }
)hlsl";

int64_t allocatedBytes() {
  if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

class Misuse : public RowTest {
 protected:
  /// A buffer of words that are all `value`, at a page of `heap`.
  ID3D12Resource* place(UINT page, uint32_t value, UINT64 bytes = kPage) {
    const auto shape = Shape::Buffer(bytes, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
    ComPtr<ID3D12Resource> buffer;
    check(device->CreatePlacedResource(heap, page * kPage, &shape, kCommon, nullptr, IID_PPV_ARGS(&buffer)));
    list->CopyResource(buffer.Get(), upload(Words(bytes / sizeof value, value)));
    return keep(buffer);
  }

  ID3D12Heap* makeMemory() {
    const CD3DX12_HEAP_DESC desc(3 * kPage, D3D12_HEAP_TYPE_DEFAULT);
    ComPtr<ID3D12Heap> made;
    check(device->CreateHeap(&desc, IID_PPV_ARGS(&made)));
    return keep(made);
  }

  static D3D12_GPU_VIRTUAL_ADDRESS beforeEnd(ID3D12Resource* buffer, UINT bytes) {
    return buffer->GetGPUVirtualAddress() + buffer->GetDesc().Width - bytes;
  }

  /// Each dispatch adds the first word of the constants at the start of `views` to `sum`.
  void bindSumming() {
    bindCompute(makeRoot("DescriptorTable(CBV(b0)), UAV(u0)"), R"(cbuffer C : register(b0) { uint value; };
        RWByteAddressBuffer sum : register(u0);
        [numthreads(1, 1, 1)] void main() { sum.Store(0, sum.Load(0) + value); })");
    list->SetDescriptorHeaps(1, &views);
    list->SetComputeRootDescriptorTable(0, views->GetGPUDescriptorHandleForHeapStart());
    list->SetComputeRootUnorderedAccessView(1, sum->GetGPUVirtualAddress());
  }

  ID3D12Resource* describeConstant(uint32_t value, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    ID3D12Resource* buffer = upload(Words{value}, 256);
    const D3D12_CONSTANT_BUFFER_VIEW_DESC view = {buffer->GetGPUVirtualAddress(), 256};
    device->CreateConstantBufferView(&view, handle);
    return buffer;
  }

  void submit(const List& closed) const {
    ID3D12CommandList* lists[] = {closed.commands.Get()};
    queue->ExecuteCommandLists(1, lists);
  }

  ID3D12Heap* heap = makeMemory();
  ID3D12DescriptorHeap* views = makeHeap(kViewHeap, 4, true);
  ID3D12Resource* sum = makeWritable(1);
};

TEST_P(Misuse, RootViewsEndWithTheirPlacedBuffer) {
  ID3D12Resource* own = place(0, 1);
  ID3D12Resource* neighbour = place(1, 100);
  bindCompute(makeRoot("CBV(b0), SRV(t0), UAV(u0), UAV(u1)"), R"(cbuffer C : register(b0) { uint4 rows[17]; };
      ByteAddressBuffer words : register(t0);
      RWByteAddressBuffer written : register(u0), sum : register(u1);
      [numthreads(1, 1, 1)] void main() {
        sum.Store(0, rows[15].x + rows[16].x + words.Load(0) + words.Load(4));
        written.Store(4, 7);
      })");
  list->SetComputeRootConstantBufferView(0, beforeEnd(own, 256));
  list->SetComputeRootShaderResourceView(1, beforeEnd(own, 4));
  list->SetComputeRootUnorderedAccessView(2, beforeEnd(own, 4));
  list->SetComputeRootUnorderedAccessView(3, sum->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(sum), Words{2});
  EXPECT_EQ(runAndReadWords(neighbour)[0], 100U);
}

TEST_P(Misuse, VerticesEndWithTheirPlacedBufferUnlessALongerOneOverlapsIt) {
  ID3D12Resource* own = place(0, 1);
  place(1, 2);
  auto desc = describe("RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)", R"(
      struct Vertex { float4 position : SV_Position; uint value : VALUE; };
      Vertex vs(uint value : VALUE, uint id : SV_VertexID) { Vertex v = {pointAt(id), value + 10}; return v; }
      uint ps(Vertex v) : SV_Target { return v.value; })",
                       kPoints);
  const D3D12_INPUT_ELEMENT_DESC element = {"VALUE", 0, DXGI_FORMAT_R32_UINT};
  desc.InputLayout = {&element, 1};
  const auto draw = [&] {
    bind(desc, D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
    const D3D12_VERTEX_BUFFER_VIEW view = {beforeEnd(own, 8), 1000, 4};
    list->IASetVertexBuffers(0, 1, &view);
    list->DrawInstanced(kWidth, 1, 0, 0);
    return drawn();
  };
  EXPECT_EQ(draw(), (Row{11, 11, 10, 10}));
  ID3D12Resource* longer = place(0, 3, kPage + 4);
  EXPECT_EQ(draw(), (Row{13, 13, 13, 10}));
  release(longer);
  EXPECT_EQ(draw(), (Row{13, 13, 10, 10}));
}

TEST_P(Misuse, TheGapsOfAHeapHaveNoAddresses) {
  ID3D12Resource* buffer = place(1, 0, 8);
  const D3D12_GPU_VIRTUAL_ADDRESS start = buffer->GetGPUVirtualAddress();
  const auto setVertices = [&](D3D12_GPU_VIRTUAL_ADDRESS address) {
    const D3D12_VERTEX_BUFFER_VIEW view = {address, 4, 4};
    list->IASetVertexBuffers(0, 1, &view);
  };
  EXPECT_SILENT(setVertices(start + 8));
  EXPECT_COMPLAINT(setVertices(start + 12), "no buffer that is alive");
  EXPECT_COMPLAINT(setVertices(start - 4), "no buffer that is alive");
  const D3D12_STREAM_OUTPUT_BUFFER_VIEW stream = {start, 8, start + 8};
  EXPECT_COMPLAINT(list->SOSetTargets(0, 1, &stream), "only 0 bytes left");
  release(buffer);
  EXPECT_COMPLAINT(setVertices(start), "no buffer that is alive");
}

TEST_P(Misuse, AClearNamesTheBufferOfItsViewAndNotANeighbour) {
  ID3D12Resource* first = place(0, 0);
  ID3D12Resource* second = place(1, 0);
  const D3D12_UNORDERED_ACCESS_VIEW_DESC view = {DXGI_FORMAT_R32_UINT, D3D12_UAV_DIMENSION_BUFFER, {{0, 4}}};
  device->CreateUnorderedAccessView(second, nullptr, &view, at(views, 0));
  const UINT values[4] = {};
  EXPECT_COMPLAINT(list->ClearUnorderedAccessViewUint({}, at(views, 0), first, values, 0, nullptr),
                   "not an unordered access view of the resource");
}

TEST_P(Misuse, AListKeepsTheBufferOfARootViewFromWhenItIsSet) {
  bindCompute(makeRoot("SRV(t0), UAV(u0)"), kCopyWord);
  ID3D12Resource* source = upload(Words{5});
  list->SetComputeRootShaderResourceView(0, source->GetGPUVirtualAddress());
  list->SetComputeRootUnorderedAccessView(1, sum->GetGPUVirtualAddress());
  release(source);
  // Enough for the address to be given out again.
  for (int i = 0; i < 300; ++i) tryCreate(Shape::Buffer(4));
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(sum), Words{5});
}

TEST_P(Misuse, AListKeepsAReleasedHeapsDescriptorsUntilTheirResourcesGo) {
  ID3D12Resource* constants = describeConstant(5, at(views, 0));
  bindSumming();
  list->Dispatch(1, 1, 1);
  check(list->Close());
  const List closed = std::exchange(list, makeList());
  release(views);
  submit(closed);
  EXPECT_EQ(runAndReadWords(sum), Words{5});
  release(constants);
  submit(closed);
  EXPECT_EQ(runAndReadWords(sum), Words{5});
}

TEST_P(Misuse, AHeapInTheMemoryOfAReleasedOneIsNotTheOneThatIsSet) {
  bindSumming();
  release(views);
  const D3D12_GPU_DESCRIPTOR_HANDLE handle =
      makeHeap(kViewHeap, 4, true)->GetGPUDescriptorHandleForHeapStart();
  EXPECT_COMPLAINT(list->SetComputeRootDescriptorTable(0, handle), "given to SetDescriptorHeaps");
}

TEST_P(Misuse, ADescriptorThatIsRewrittenWhileItIsReadIsOldNewOrNull) {
  constexpr UINT kDispatches = 2000;
  constexpr uint32_t kOne = 1, kOther = 1 << 16;
  describeConstant(kOne, at(views, 1));
  describeConstant(kOther, at(views, 2));
  device->CreateShaderResourceView(target, nullptr, at(views, 3));
  bindSumming();
  for (UINT i = 0; i < kDispatches; ++i) list->Dispatch(1, 1, 1);
  std::atomic<bool> done = false;
  std::thread writer([&, first = at(views, 0)] {
    for (UINT i = 0; !done; ++i) device->CopyDescriptorsSimple(1, first, at(views, 1 + i % 3), kViewHeap);
  });
  const uint32_t total = runAndReadWords(sum)[0];
  done = true;
  writer.join();
  EXPECT_LE(total / kOther + total % kOther, kDispatches);
}

TEST_P(Misuse, ACopyOfDescriptorsWithOneBadRangeCopiesNone) {
  describeConstant(5, at(views, 0));
  describeConstant(9, at(views, 1));
  const D3D12_CPU_DESCRIPTOR_HANDLE to[] = {at(views, 0), at(views, 4)},
                                    from[] = {at(views, 1), at(views, 1)};
  EXPECT_REPORTS(device->CopyDescriptors(2, to, nullptr, 2, from, nullptr, kViewHeap), "the heap has 4");
  bindSumming();
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(sum), Words{5});
}

TEST_P(Misuse, ViewsHeapsAndListsOfAnotherDeviceAreRefused) {
  check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  const D3D12_CPU_DESCRIPTOR_HANDLE handle = at(makeHeap(kViewHeap, 1), 0);
  const D3D12_UNORDERED_ACCESS_VIEW_DESC view = {{}, D3D12_UAV_DIMENSION_BUFFER, {{0, 1, 4}}};
  EXPECT_REPORTS(device->CreateShaderResourceView(target, nullptr, handle), "resource belongs to another");
  EXPECT_REPORTS(device->CreateUnorderedAccessView(makeWritable(1), sum, &view, handle),
                 "counter belongs to another");
  const auto shape = Shape::Buffer(4);
  EXPECT_REPORTS(
      device->CreatePlacedResource(heap, 0, &shape, kCommon, nullptr, __uuidof(ID3D12Resource), nullptr),
      "heap belongs to another");
  list = makeList();
  EXPECT_COMPLAINT(list->SetDescriptorHeaps(1, &views), "heap belongs to another");
  check(list->Close());
  EXPECT_REPORTS(submit(list), "list belongs to another");
}

TEST_P(Misuse, AStaticSamplerThatDoesNotCompareMayHaveAnyFunction) {
  D3D12_STATIC_SAMPLER_DESC sampler = CD3DX12_STATIC_SAMPLER_DESC(0);
  std::memset(&sampler.ComparisonFunc, 0xCD, sizeof sampler.ComparisonFunc);
  const D3D12_ROOT_SIGNATURE_DESC desc = {0, nullptr, 1, &sampler};
  ComPtr<ID3DBlob> blob;
  check(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr));
  ComPtr<ID3D12RootSignature> root;
  EXPECT_EQ(
      device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&root)),
      S_OK);
}

TEST_P(Misuse, RootViewsOfEverNewAddressesAreForgotten) {
  constexpr UINT kBatch = 2000, kBatches = 16;
  ID3D12RootSignature* root = makeRoot("SRV(t0), UAV(u0)");
  ID3D12PipelineState* state = bindCompute(root, kCopyWord);
  const D3D12_GPU_VIRTUAL_ADDRESS ring = makeWritable(kBatch * kBatches)->GetGPUVirtualAddress();
  std::vector<int64_t> bytes;
  for (UINT batch = 0; batch < kBatches; ++batch) {
    check(list->Close());
    check(list->Reset(list.allocator.Get(), state));
    list->SetComputeRootSignature(root);
    for (UINT i = 0; i < kBatch; ++i) {
      list->SetComputeRootShaderResourceView(0, ring + sizeof(uint32_t) * (batch * kBatch + i));
      list->Dispatch(1, 1, 1);
    }
    bytes.push_back(allocatedBytes());
  }
  // No view takes less than 100 bytes.
  const auto half = bytes.begin() + kBatches / 2;
  EXPECT_LT(*std::max_element(half, bytes.end()) - *std::max_element(bytes.begin(), half),
            kBatch * kBatches / 2 * 100);
}

TEST_P(Misuse, AListThatIsAlwaysQueuedLetsGoOfWhatItGenerated) {
  constexpr UINT kRuns = 100;
  ID3D12RootSignature* root = makeRoot("RootConstants(num32BitConstants = 1, b0), UAV(u0)");
  bindCompute(root, R"(cbuffer C : register(b0) { uint value; };
      RWByteAddressBuffer sum : register(u0);
      [numthreads(1, 1, 1)] void main() { sum.Store(0, sum.Load(0) + value); })");
  const D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {
      {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT, .Constant = {0, 0, 1}},
      {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH}};
  const D3D12_COMMAND_SIGNATURE_DESC desc = {16, 2, arguments};
  ComPtr<ID3D12CommandSignature> signature;
  check(device->CreateCommandSignature(&desc, root, IID_PPV_ARGS(&signature)));
  list->SetComputeRootUnorderedAccessView(1, sum->GetGPUVirtualAddress());
  list->ExecuteIndirect(signature.Get(), 1, upload(Words{3, 1, 1, 1}), 0, nullptr, 0);
  check(list->Close());
  const List closed = std::exchange(list, makeList());

  ID3D12Fence* gate = makeFence();
  ID3D12Fence* done = makeFence();
  int64_t early = 0;
  for (UINT run = 1; run <= kRuns; ++run) {
    check(queue->Wait(gate, run));
    submit(closed);
    check(queue->Signal(done, run));
    check(gate->Signal(run - 1));
    check(done->SetEventOnCompletion(run - 1, nullptr));
    if (run == kRuns / 2) early = allocatedBytes();
  }
  // Each run makes a block of 64 KiB for its constants.
  EXPECT_LT(allocatedBytes() - early, kRuns / 2 * 16'000);
  check(gate->Signal(kRuns));
  EXPECT_EQ(runAndReadWords(sum), Words{3 * kRuns});
}

WEFT_ON_BOTH_ADAPTERS(Misuse);

}  // namespace
}  // namespace weft::test
