// Dispatches, unordered access views and immediate writes, as a Direct3D 12 program sees them.
#include <algorithm>
#include <memory>

#include "fixture.h"

namespace weft::test {
namespace {

constexpr char kScaleRoot[] = "RootConstants(num32BitConstants = 1, b0), SRV(t0), UAV(u0)";
constexpr char kScale[] = R"hlsl(
cbuffer Constants : register(b0) { uint factor; };
ByteAddressBuffer source : register(t0);
RWStructuredBuffer<uint> result : register(u0);
[numthreads(2, 1, 1)] void main(uint id : SV_DispatchThreadID) { result[id] = factor * source.Load(4 * id); }
)hlsl";

class Compute : public Direct3D12Test {
 protected:
  void setArguments(const List& on, UINT factor, D3D12_GPU_VIRTUAL_ADDRESS result) const {
    on->SetComputeRoot32BitConstant(0, factor, 0);
    on->SetComputeRootShaderResourceView(1, source->GetGPUVirtualAddress());
    on->SetComputeRootUnorderedAccessView(2, result);
  }

  D3D12_GPU_DESCRIPTOR_HANDLE bindHeap() {
    list->SetDescriptorHeaps(1, &heap);
    return heap->GetGPUDescriptorHandleForHeapStart();
  }

  ID3D12Resource* source = upload(Words{1, 2, 3, 4});
  ID3D12RootSignature* scaleRoot = makeRoot(kScaleRoot);
  ID3D12DescriptorHeap* heap = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2, true);
};
WEFT_ON_BOTH_ADAPTERS(Compute);

TEST_P(Compute, EachDispatchHasTheRootArgumentsOfItsTime) {
  ID3D12Resource* result = makeWritable(7);
  bindCompute(scaleRoot, kScale);
  setArguments(list, 10, result->GetGPUVirtualAddress());
  list->Dispatch(2, 1, 1);
  list->SetGraphicsRootSignature(scaleRoot);
  list->SetGraphicsRoot32BitConstant(0, 99, 0);
  // The view ends with the buffer, so the last two threads write nothing.
  list->SetComputeRootUnorderedAccessView(2, result->GetGPUVirtualAddress() + 20);
  list->Dispatch(2, 1, 1);
  list->SetComputeRoot32BitConstant(0, 7, 0);
  list->Dispatch(2, 0, 1);
  EXPECT_EQ(runAndReadWords(result), (Words{10, 20, 30, 40, 0, 10, 20}));
}

TEST_P(Compute, ARootViewTakesTheShapeThatEachPipelineDeclares) {
  ID3D12Resource* result = makeWritable(4);
  bindCompute(scaleRoot, kScale);
  setArguments(list, 1, result->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  bindCompute(scaleRoot,
              R"(StructuredBuffer<uint2> pairs : register(t0); RWByteAddressBuffer raw : register(u0);
      [numthreads(1, 1, 1)] void main() { raw.Store2(8, pairs[1].yx); })");
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(result), (Words{1, 2, 4, 3}));
}

// A GPU cannot load from the second dispatch's B8G8R8X8 buffer, and drops it.
TEST_P(Compute, ADispatchThatIsDroppedLeavesTheNextItsOwnViews) {
  constexpr UINT kDispatches = 3;
  heap = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2 * kDispatches, true);
  ID3D12Resource* result = makeWritable(2);
  ID3D12Resource* zeros = makeWritable(1);
  bindCompute(makeRoot("DescriptorTable(UAV(u0, numDescriptors = 2))"),
              R"(RWBuffer<uint> result : register(u0); RWBuffer<unorm float4> zeros : register(u1);
      [numthreads(1, 1, 1)] void main() { result[0] = 7 + zeros[0].x; })");
  const auto describe = [&](UINT slot, ID3D12Resource* buffer, DXGI_FORMAT format, UINT element) {
    D3D12_UNORDERED_ACCESS_VIEW_DESC view = {format, D3D12_UAV_DIMENSION_BUFFER};
    view.Buffer = {element, 1};
    device->CreateUnorderedAccessView(buffer, nullptr, &view, at(heap, slot));
  };
  CD3DX12_GPU_DESCRIPTOR_HANDLE table(bindHeap());
  for (UINT i = 0; i < kDispatches; ++i) {
    describe(2 * i, result, DXGI_FORMAT_R32_UINT, std::min(i, 1U));
    describe(2 * i + 1, zeros, i == 1 ? DXGI_FORMAT_B8G8R8X8_UNORM : DXGI_FORMAT_R8G8B8A8_UNORM, 0);
    list->SetComputeRootDescriptorTable(0, table);
    list->Dispatch(1, 1, 1);
    table.Offset(2, device->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV));
  }
  EXPECT_EQ(runAndReadWords(result), (Words{7, 7}));
}

TEST_P(Compute, AComputeQueueWritesAMappedBufferInACustomHeap) {
  const auto result = tryCreate(Shape::Buffer(16, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS),
                                device->GetCustomHeapProperties(0, D3D12_HEAP_TYPE_READBACK), kUnordered);
  ASSERT_TRUE(result);
  auto* words = map<uint32_t>(result.Get());
  std::fill_n(words, 4, 5);
  queue = makeQueue(D3D12_COMMAND_LIST_TYPE_COMPUTE);
  list = makeList(D3D12_COMMAND_LIST_TYPE_COMPUTE);
  bindCompute(scaleRoot, kScale);
  setArguments(list, 3, result->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  execute();
  finish(queue);
  EXPECT_EQ(Words(words, words + 4), (Words{3, 6, 5, 5}));
}

TEST_P(Compute, AMappedBufferHasTheWholePageThatWindowsGivesIt) {
  constexpr UINT kLastWord = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT / 4 - 1;
  ID3D12Resource* result = makeWritable(2);
  map<uint32_t>(source)[kLastWord] = 21;
  bindCompute(scaleRoot, kScale);
  setArguments(list, 2, result->GetGPUVirtualAddress());
  list->SetComputeRootShaderResourceView(1, source->GetGPUVirtualAddress() + 4 * UINT64{kLastWord});
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(result), (Words{42, 0}));
  EXPECT_COMPLAINT(list->CopyBufferRegion(result, 0, source, 16, 4), "the buffer has 16");
}

TEST_P(Compute, AStreamMayHoldAComputeShaderWithItsRootSignature) {
  std::string text = kScale;
  text.insert(text.find("[numthreads"), std::string("[RootSignature(\"") + kScaleRoot + "\")]");
  const auto code = compile(text, "main", "cs_5_1");
  CD3DX12_PIPELINE_STATE_STREAM_CS subobject(CD3DX12_SHADER_BYTECODE(code.Get()));
  const D3D12_PIPELINE_STATE_STREAM_DESC stream = {sizeof subobject, std::addressof(subobject)};
  ComPtr<ID3D12PipelineState> state;
  ASSERT_EQ(device->CreatePipelineState(&stream, IID_PPV_ARGS(&state)), S_OK);
  ID3D12Resource* result = makeWritable(2);
  list->SetPipelineState(state.Get());
  list->SetComputeRootSignature(scaleRoot);
  setArguments(list, 2, result->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(result), (Words{2, 4}));
}

TEST_P(Compute, ABundleDispatchesAndWritesWithInheritedArguments) {
  ID3D12Resource* result = makeWritable(3);
  const List bundle = makeList(D3D12_COMMAND_LIST_TYPE_BUNDLE);
  bundle->SetPipelineState(bindCompute(scaleRoot, kScale));
  bundle->Dispatch(1, 1, 1);
  ComPtr<ID3D12GraphicsCommandList2> writer;
  check(bundle.commands.As(&writer));
  const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER write = {result->GetGPUVirtualAddress() + 8, 77};
  writer->WriteBufferImmediate(1, &write, nullptr);
  check(bundle->Close());
  setArguments(list, 4, result->GetGPUVirtualAddress());
  list->ExecuteBundle(bundle.commands.Get());
  EXPECT_EQ(runAndReadWords(result), (Words{4, 8, 77}));
}

TEST_P(Compute, ImmediateWritesLandInOrderInEveryMode) {
  ID3D12Resource* result = makeWritable(3, D3D12_RESOURCE_STATE_COPY_DEST);
  const D3D12_GPU_VIRTUAL_ADDRESS start = result->GetGPUVirtualAddress();
  ComPtr<ID3D12GraphicsCommandList2> writer;
  check(list.commands.As(&writer));
  const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER writes[] = {
      {start, 1}, {start + 8, 2}, {start, 3}, {start + 12, 4}};
  const D3D12_WRITEBUFFERIMMEDIATE_MODE modes[] = {D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_IN,
                                                   D3D12_WRITEBUFFERIMMEDIATE_MODE_DEFAULT,
                                                   D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_OUT};
  writer->WriteBufferImmediate(3, writes, modes);
  EXPECT_EQ(runAndReadWords(result, D3D12_RESOURCE_STATE_COPY_DEST), (Words{3, 0, 2}));
  EXPECT_COMPLAINT(writer->WriteBufferImmediate(4, writes, nullptr), "ends at byte 16");
}

TEST_P(Compute, ACounterInAnotherBufferCountsAppends) {
  constexpr UINT kCounterWord = D3D12_UAV_COUNTER_PLACEMENT_ALIGNMENT / 4;
  ID3D12Resource* items = makeWritable(4);
  ID3D12Resource* counter = makeWritable(kCounterWord + 1);
  const D3D12_UNORDERED_ACCESS_VIEW_DESC view = {.ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
                                                 .Buffer = {0, 4, 4, kCounterWord * 4}};
  device->CreateUnorderedAccessView(items, counter, &view, at(heap, 0));
  bindCompute(makeRoot("DescriptorTable(UAV(u0))"), R"(AppendStructuredBuffer<uint> odd : register(u0);
      [numthreads(7, 1, 1)] void main(uint id : SV_GroupIndex) { if (id & 1) odd.Append(id); })");
  list->SetComputeRootDescriptorTable(0, bindHeap());
  list->Dispatch(1, 1, 1);
  Words appended = runAndReadWords(items);
  std::sort(appended.begin(), appended.end() - 1);
  EXPECT_EQ(appended, (Words{1, 3, 5, 0}));
  EXPECT_EQ(runAndReadWords(counter).back(), 3U);
}

TEST_P(Compute, AShaderSamplesWithAStaticSamplerWhatAClearWrote) {
  ID3D12Resource* texture = create(
      Shape::Tex2D(DXGI_FORMAT_R32_FLOAT, 2, 1, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS),
      kUnordered);
  ID3D12Resource* result = makeWritable(1);
  device->CreateShaderResourceView(texture, nullptr, at(heap, 0));
  device->CreateUnorderedAccessView(texture, nullptr, nullptr, at(heap, 1));
  const D3D12_GPU_DESCRIPTOR_HANDLE table = bindHeap();
  const D3D12_RECT right = {1, 0, 2, 1};
  list->ClearUnorderedAccessViewFloat(table, at(heap, 1), texture, std::array{10.0F, 0.0F, 0.0F, 0.0F}.data(),
                                      0, nullptr);
  list->ClearUnorderedAccessViewFloat(table, at(heap, 1), texture, std::array{30.0F, 0.0F, 0.0F, 0.0F}.data(),
                                      1, &right);
  bindCompute(
      makeRoot("DescriptorTable(SRV(t0)), UAV(u0), StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR)"),
      R"(Texture2D<float> image; SamplerState smooth; RWByteAddressBuffer result;
      [numthreads(1, 1, 1)] void main() { result.Store(0, uint(image.SampleLevel(smooth, 0.5, 0))); })");
  list->SetComputeRootDescriptorTable(0, table);
  list->SetComputeRootUnorderedAccessView(1, result->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(result), Words{20});
}

TEST_P(Compute, AnIntegerClearKeepsTheLowBitsOfEachChannel) {
  ID3D12Resource* buffer = makeWritable(4);
  const D3D12_UNORDERED_ACCESS_VIEW_DESC view = {
      DXGI_FORMAT_R16G16_UINT, D3D12_UAV_DIMENSION_BUFFER, {{1, 2}}};
  device->CreateUnorderedAccessView(buffer, nullptr, &view, at(heap, 0));
  const UINT values[4] = {0x12345, 0xABCD};
  list->ClearUnorderedAccessViewUint(bindHeap(), at(heap, 0), buffer, values, 0, nullptr);
  EXPECT_EQ(runAndReadWords(buffer), (Words{0, 0xABCD2345, 0xABCD2345, 0}));
  EXPECT_COMPLAINT(list->ClearUnorderedAccessViewUint(bindHeap(), at(heap, 0), source, values, 0, nullptr),
                   "not an unordered access view of the resource");
  EXPECT_COMPLAINT(list->ClearUnorderedAccessViewUint(bindHeap(), at(heap, 1), buffer, values, 0, nullptr),
                   "not an unordered access view of the resource");
}

TEST_P(Compute, MistakesAreNamed) {
  EXPECT_COMPLAINT(list->Dispatch(1, 1, 1), "No pipeline state");
  ID3D12PipelineState* state = bindCompute(scaleRoot, kScale);
  EXPECT_COMPLAINT(list->DrawInstanced(3, 1, 0, 0), "is for dispatches");
  list->SetPipelineState(state);
  EXPECT_COMPLAINT(list->Dispatch(1, 1, 1), "SetComputeRootSignature");
  list->SetPipelineState(state);
  list->SetComputeRootSignature(makeRoot("UAV(u0)"));
  EXPECT_COMPLAINT(list->Dispatch(1, 1, 1), "not the one that the pipeline state was made with");
  bindCompute(scaleRoot, kScale);
  EXPECT_COMPLAINT(list->Dispatch(65536, 1, 1), "65535");
  bindCompute(scaleRoot, kScale);
  setArguments(list, 1, source->GetGPUVirtualAddress());
  EXPECT_COMPLAINT(list->Dispatch(1, 1, 1), "not created for unordered access");

  const auto refuse = [&](const std::string& declaration, const std::string& body) {
    const auto code =
        compile(declaration + "; [numthreads(1, 1, 1)] void main() { " + body + "; }", "main", "cs_5_1");
    const D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {scaleRoot, CD3DX12_SHADER_BYTECODE(code.Get())};
    EXPECT_EQ(device->CreateComputePipelineState(&desc, __uuidof(ID3D12PipelineState), nullptr),
              E_INVALIDARG);
  };
  EXPECT_REPORTS(refuse("RWBuffer<uint> typed", "typed[0] = 1"), "only a raw or structured buffer");
  EXPECT_REPORTS(refuse("RWStructuredBuffer<uint> counted", "counted.IncrementCounter()"), "has no counter");
  EXPECT_REPORTS(refuse("RWByteAddressBuffer raw : register(u1)", "raw.Store(0, 1)"), "u1");
}

TEST_P(Compute, TheDeviceHasFeatureLevelElevenOne) {
  EXPECT_EQ(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_1, __uuidof(ID3D12Device), nullptr), S_FALSE);
  CD3DX12FeatureSupport support;
  check(support.Init(device.Get()));
  EXPECT_EQ(support.MaxSupportedFeatureLevel(), D3D_FEATURE_LEVEL_11_1);
  D3D12_FORMAT_SUPPORT1 uses;
  D3D12_FORMAT_SUPPORT2 moreUses;
  check(support.FormatSupport(DXGI_FORMAT_R16G16B16A16_FLOAT, uses, moreUses));
  EXPECT_EQ(moreUses, D3D12_FORMAT_SUPPORT2_UAV_TYPED_LOAD | D3D12_FORMAT_SUPPORT2_UAV_TYPED_STORE);
}

TEST_P(Compute, DoublesWorkAsAdvertised) {
  CD3DX12FeatureSupport support;
  check(support.Init(device.Get()));
  ASSERT_TRUE(support.DoublePrecisionFloatShaderOps());
  ID3D12Resource* result = makeWritable(2);
  bindCompute(scaleRoot, R"(StructuredBuffer<double> terms : register(t0); RWStructuredBuffer<double> sum;
      [numthreads(1, 1, 1)] void main() { sum[0] = terms[0] + terms[1]; })");
  source = upload(std::vector{1.0, 0x1p-52});
  setArguments(list, 0, result->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  EXPECT_EQ(runAndReadWords(result), (Words{1, 0x3FF00000}));
}

}  // namespace
}  // namespace weft::test
