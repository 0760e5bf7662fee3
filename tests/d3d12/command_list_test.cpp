// What command lists, pipeline states and root signatures add to the core, as a program sees it.
#include <gmock/gmock.h>

#include <array>
#include <latch>
#include <thread>
#include <vector>

#include "fixture.h"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr UINT kWidth = 4;
constexpr UINT kPitch = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R32_UINT;
constexpr DXGI_FORMAT kDepthFormat = DXGI_FORMAT_D24_UNORM_S8_UINT;
constexpr auto kDrawn = D3D12_RESOURCE_STATE_RENDER_TARGET;
constexpr auto kDepthWritten = D3D12_RESOURCE_STATE_DEPTH_WRITE;
using Row = std::array<uint32_t, kWidth>;

constexpr char kShaders[] = R"hlsl(
#define ROOT "RootConstants(num32BitConstants = 2, b0), SRV(t0)"
cbuffer Constants : register(b0) { uint first, second; };
struct Pair { uint skipped, value; };
StructuredBuffer<Pair> pairs : register(t0);
[RootSignature(ROOT)] float4 vs(uint id : SV_VertexID) : SV_Position {
  return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0.5, 1);
}
uint ps(float4 position : SV_Position) : SV_Target { return first + second + pairs[position.x].value; }
uint chosen(float4 position : SV_Position) : SV_Target {
  if (uint(position.x) != (second == 1 ? 0 : second == 300 ? 1 : second == 2000 ? 2 : 3)) discard;
  return ps(position);
}
uint unlinked(float4 position : SV_Position, float2 uv : TEXCOORD) : SV_Target { return uv.x; }
)hlsl";

class CommandLists : public Direct3D12Test {
 protected:
  void SetUp() override {
    check(device->CreateRootSignature(0, vs->GetBufferPointer(), vs->GetBufferSize(), IID_PPV_ARGS(&root)));
    device->CreateRenderTargetView(target, nullptr, rtv);
    device->CreateDepthStencilView(depth, nullptr, dsv);
  }

  ID3D12Resource* makeTarget(UINT width = kWidth, UINT height = 1) {
    return create(Shape::Tex2D(kFormat, width, height, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET),
                  kDrawn);
  }

  ID3D12Resource* makeDepth() {
    return create(Shape::Tex2D(kDepthFormat, kWidth, 1, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
                  kDepthWritten);
  }

  HRESULT makeState() { return device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&state)); }

  void bind(const List& on, const D3D12_CPU_DESCRIPTOR_HANDLE* depthView = nullptr) const {
    const D3D12_VIEWPORT viewport = {0, 0, kWidth, 1, 0, 1};
    on->RSSetViewports(1, &viewport);
    scissor(on, 0, kWidth);
    on->OMSetRenderTargets(1, &rtv, FALSE, depthView);
    on->SetGraphicsRootSignature(root.Get());
    on->SetPipelineState(state.Get());
    on->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  }

  static void scissor(const List& on, LONG left, LONG right) {
    const D3D12_RECT rect = {left, 0, right, 1};
    on->RSSetScissorRects(1, &rect);
  }

  Row readTarget() { return runAndRead<Row>(target, kDrawn); }
  Row readDepth(UINT plane) { return runAndRead<Row>(depth, kDepthWritten, plane); }

  ComPtr<ID3DBlob> vs = compile(kShaders, "vs", "vs_5_1");
  ComPtr<ID3DBlob> ps = compile(kShaders, "ps", "ps_5_1");
  ComPtr<ID3D12RootSignature> root;
  ComPtr<ID3D12PipelineState> state;
  ID3D12Resource* target = makeTarget();
  ID3D12Resource* depth = makeDepth();
  ID3D12DescriptorHeap* targetHeap = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 2);
  ID3D12DescriptorHeap* depthHeap = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1);
  D3D12_CPU_DESCRIPTOR_HANDLE rtv = at(targetHeap, 0);
  D3D12_CPU_DESCRIPTOR_HANDLE dsv = at(depthHeap, 0);
  D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = describePipeline(vs.Get(), ps.Get(), kFormat);
};

TEST_P(CommandLists, EachDrawKeepsTheRootConstantsThatItWasRecordedWith) {
  ASSERT_EQ(makeState(), S_OK);
  bind(list);
  list->SetGraphicsRoot32BitConstant(0, 100'000, 0);
  constexpr UINT kDraws = 5000;  // More constants than one block of upload memory holds.
  for (UINT i = 0; i < kDraws; ++i) {
    const LONG column = i == 0 ? 0 : i == kDraws / 2 ? 1 : 2;
    scissor(list, column, column + 1);
    list->SetGraphicsRootSignature(root.Get());
    list->SetGraphicsRoot32BitConstant(0, i, 1);
    list->DrawInstanced(3, 1, 0, 0);
  }
  state.Reset();
  root.Reset();
  EXPECT_THAT(readTarget(), ElementsAre(100'000, 102'500, 104'999, 0));
}

TEST_P(CommandLists, DrawsThatChangeOneArgumentKeepTheOthers) {
  const ComPtr<ID3DBlob> chosen = compile(kShaders, "chosen", "ps_5_1");
  desc.PS = {chosen->GetBufferPointer(), chosen->GetBufferSize()};
  ASSERT_EQ(makeState(), S_OK);
  bind(list);
  auto* pairs = upload<uint32_t>({0, 0, 0, 0, 0, 20'000, 0, 30'000});
  for (UINT i = 0; i < 3000; ++i) {
    list->SetGraphicsRoot32BitConstant(0, i, 1);
    if (i == 1500) list->SetGraphicsRootShaderResourceView(1, pairs->GetGPUVirtualAddress());
    list->DrawInstanced(3, 1, 0, 0);
  }
  EXPECT_THAT(readTarget(), ElementsAre(1, 300, 22'000, 32'999));
}

TEST_P(CommandLists, ATargetAndAHeapThatAreReleasedBeforeTheListRunsDoNoHarm) {
  // Large enough for its memory to go back to the system.
  auto* large = makeTarget(2048, 2048);
  const D3D12_CPU_DESCRIPTOR_HANDLE handle = at(targetHeap, 1);
  device->CreateRenderTargetView(large, nullptr, handle);
  auto* views = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1, true);
  list->SetDescriptorHeaps(1, &views);
  const float color[] = {7, 0, 0, 0};
  list->ClearRenderTargetView(handle, color, 0, nullptr);
  list->ClearRenderTargetView(rtv, color, 0, nullptr);
  EXPECT_EQ(release(large), 0U);
  for (auto* heap : {targetHeap, depthHeap, views}) release(heap);
  EXPECT_THAT(readTarget(), ElementsAre(7, 7, 7, 7));
}

TEST_P(CommandLists, ARootViewTakesItsStrideFromTheShader) {
  ASSERT_EQ(makeState(), S_OK);
  bind(list);
  auto* buffer = upload<uint32_t>({0, 1, 2, 3, 4, 5, 6, 7, 8});
  list->SetGraphicsRootShaderResourceView(1, buffer->GetGPUVirtualAddress() + sizeof(uint32_t));
  list->DrawInstanced(3, 1, 0, 0);
  release(buffer);
  EXPECT_THAT(readTarget(), ElementsAre(2, 4, 6, 8));
}

TEST_P(CommandLists, ABundleInheritsArgumentsAndLeavesItsOwnBehind) {
  ASSERT_EQ(makeState(), S_OK);
  const List bundle = makeList(D3D12_COMMAND_LIST_TYPE_BUNDLE);
  bundle->SetPipelineState(state.Get());
  bundle->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  bundle->SetGraphicsRootSignature(root.Get());
  bundle->SetGraphicsRoot32BitConstant(0, 7, 1);
  bundle->DrawInstanced(3, 1, 0, 0);
  ASSERT_EQ(bundle->Close(), S_OK);
  bind(list);
  for (const LONG column : {0, 1, 2}) {
    scissor(list, column, column + 1);
    list->SetGraphicsRoot32BitConstant(0, 10 * column, 0);
    if (column < 2) list->ExecuteBundle(bundle.commands.Get());
  }
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(readTarget(), ElementsAre(7, 17, 27, 0));
}

TEST_P(CommandLists, TargetsNeedNotBeThoseThatTheStateNames) {
  desc.NumRenderTargets = 2;
  desc.RTVFormats[1] = DXGI_FORMAT_R8G8B8A8_UNORM;
  ASSERT_EQ(makeState(), S_OK);
  bind(list, &dsv);
  list->SetGraphicsRoot32BitConstant(0, 5, 0);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(readTarget(), testing::Each(5));
}

TEST_P(CommandLists, AStreamDescribesTheSameState) {
  CD3DX12_PIPELINE_STATE_STREAM1 stream(desc);
  const D3D12_PIPELINE_STATE_STREAM_DESC whole = {sizeof stream, &stream};
  const D3D12_PIPELINE_STATE_STREAM_DESC cut = {sizeof stream - 8, &stream};
  EXPECT_EQ(device->CreatePipelineState(&cut, IID_PPV_ARGS(&state)), E_INVALIDARG);
  ASSERT_EQ(device->CreatePipelineState(&whole, IID_PPV_ARGS(&state)), S_OK);
  bind(list);
  list->SetGraphicsRoot32BitConstant(0, 9, 0);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(readTarget(), testing::Each(9));
}

TEST_P(CommandLists, DepthAndStencilAreCopiedAsSeparatePlanes) {
  list->ClearDepthStencilView(dsv, D3D12_CLEAR_FLAG_DEPTH | D3D12_CLEAR_FLAG_STENCIL, 1, 0x55, 0, nullptr);
  EXPECT_EQ(readDepth(1)[0], 0x55555555U);
  auto* buffer = upload<uint32_t>({0x04030201});
  const CD3DX12_TEXTURE_COPY_LOCATION from(buffer, {0, {DXGI_FORMAT_R8_TYPELESS, kWidth, 1, 1, kPitch}});
  const CD3DX12_TEXTURE_COPY_LOCATION to(depth, 1);
  list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
  release(buffer);
  EXPECT_EQ(readDepth(1)[0], 0x04030201U);
  EXPECT_THAT(readDepth(0), testing::Each(0xFFFFFF));
}

TEST_P(CommandLists, AMistakeIsNamedAndFailsClose) {
  ASSERT_EQ(makeState(), S_OK);
  EXPECT_THAT(complaint([&] { list->DrawInstanced(3, 1, 0, 0); }), HasSubstr("No pipeline state"));
  EXPECT_THAT(complaint([&] { list->SetGraphicsRoot32BitConstant(0, 0, 0); }),
              HasSubstr("No root signature"));
  EXPECT_THAT(complaint([&] {
                bind(list);
                list->SetGraphicsRoot32BitConstant(0, 0, 2);
              }),
              HasSubstr("end at word 3, but root parameter 0 has 2"));
  EXPECT_THAT(complaint([&] {
                bind(list);
                list->SetGraphicsRootConstantBufferView(1, 0);
              }),
              HasSubstr("is a shader resource view, not a constant buffer view"));
  EXPECT_THAT(complaint([&] {
                const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(
                    target, D3D12_RESOURCE_STATE_RENDER_TARGET,
                    D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_COPY_SOURCE);
                list->ResourceBarrier(1, &barrier);
              }),
              HasSubstr("cannot be combined"));
  const CD3DX12_TEXTURE_COPY_LOCATION from(upload<uint32_t>({1, 2}), {0, {DXGI_FORMAT_R32_UINT, 1, 2, 1, 0}});
  const CD3DX12_TEXTURE_COPY_LOCATION to(target, 0);
  const D3D12_BOX empty = {};
  EXPECT_THAT(complaint([&] { list->CopyTextureRegion(&to, 0, 0, 0, &from, &empty); }),
              HasSubstr("RowPitch is 0, but a row takes 4 bytes"));
  EXPECT_THAT(complaint([&] { list->CopyTiles(target, nullptr, nullptr, nullptr, 0, {}); }, E_NOTIMPL),
              HasSubstr("tiled resources"));
  EXPECT_EQ(list->Close(), S_OK);
}

TEST_P(CommandLists, AnAllocatorServesOneOpenListOfItsType) {
  const List copy = makeList(D3D12_COMMAND_LIST_TYPE_COPY);
  const List other = makeList(D3D12_COMMAND_LIST_TYPE_DIRECT);
  copy->DrawInstanced(3, 1, 0, 0);
  EXPECT_EQ(copy->Close(), E_INVALIDARG);
  EXPECT_EQ(list.allocator->Reset(), E_FAIL);
  EXPECT_EQ(list->Reset(list.allocator.Get(), nullptr), E_FAIL);
  EXPECT_EQ(list->Close(), S_OK);
  EXPECT_EQ(list->Close(), E_FAIL);
  EXPECT_EQ(list->Reset(copy.allocator.Get(), nullptr), E_INVALIDARG);
  EXPECT_EQ(list->Reset(other.allocator.Get(), nullptr), E_INVALIDARG);
  EXPECT_EQ(list.allocator->Reset(), S_OK);
}

TEST_P(CommandLists, ObjectsOfAnotherDeviceAreRefused) {
  ASSERT_EQ(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)), S_OK);
  ASSERT_EQ(makeState(), S_OK);
  EXPECT_THAT(complaint([&] { list->SetPipelineState(state.Get()); }), HasSubstr("another device"));
  desc.pRootSignature = root.Get();
  EXPECT_EQ(makeState(), E_INVALIDARG);
}

TEST_P(CommandLists, StagesMustAgree) {
  const auto unlinked = compile(kShaders, "unlinked", "ps_5_1");
  desc.PS = CD3DX12_SHADER_BYTECODE(unlinked.Get());
  testing::internal::CaptureStderr();
  EXPECT_EQ(makeState(), E_INVALIDARG);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("TEXCOORD0"));
}

TEST_P(CommandLists, ListsRecordedOnSeveralThreadsRunInTheOrderGiven) {
  ASSERT_EQ(makeState(), S_OK);
  constexpr UINT kDraws = 200;
  std::array<List, kWidth> lists;
  std::latch start(kWidth);
  // List i covers the columns from i on, so each column shows the last draw of the last list to reach it.
  const auto record = [&](UINT i) {
    start.arrive_and_wait();
    lists[i] = makeList();
    bind(lists[i]);
    scissor(lists[i], static_cast<LONG>(i), kWidth);
    lists[i]->SetGraphicsRoot32BitConstant(0, 1000 * i, 0);
    for (UINT draw = 1; draw <= kDraws; ++draw) {
      lists[i]->SetGraphicsRoot32BitConstant(0, draw, 1);
      lists[i]->DrawInstanced(3, 1, 0, 0);
    }
    EXPECT_EQ(lists[i]->Close(), S_OK);
  };
  std::array<std::thread, kWidth> threads;
  for (UINT i = 0; i < kWidth; ++i) threads[i] = std::thread(record, i);
  for (std::thread& thread : threads) thread.join();
  const auto run = [&](std::array<UINT, kWidth> order) {
    std::array<ID3D12CommandList*, kWidth> batch = {};
    for (UINT i = 0; i < kWidth; ++i) batch[i] = lists[order[i]].commands.Get();
    queue->ExecuteCommandLists(kWidth, batch.data());
    return readTarget();
  };
  EXPECT_THAT(run({0, 1, 2, 3}), ElementsAre(200, 1200, 2200, 3200));
  EXPECT_THAT(run({3, 0, 2, 1}), ElementsAre(200, 1200, 1200, 1200));
}

TEST_P(CommandLists, AFenceHoldsACopyQueueWhileTheDirectQueueGoesOn) {
  auto* source = upload<uint32_t>({1, 2, 3, 4});
  auto* copied = makeReadback(sizeof(Row));
  const List copy = makeList(D3D12_COMMAND_LIST_TYPE_COPY);
  copy->CopyBufferRegion(copied, 0, source, 0, sizeof(Row));
  check(copy->Close());
  auto* copier = makeQueue(D3D12_COMMAND_LIST_TYPE_COPY);
  auto* gate = makeFence();
  auto* done = makeFence();
  ID3D12CommandList* lists[] = {copy.commands.Get()};
  check(copier->Wait(gate, 1));
  copier->ExecuteCommandLists(1, lists);
  check(copier->Signal(done, 1));

  const float color[] = {7, 0, 0, 0};
  list->ClearRenderTargetView(rtv, color, 0, nullptr);
  EXPECT_THAT(readTarget(), testing::Each(7));
  EXPECT_EQ(done->GetCompletedValue(), 0U);
  EXPECT_THAT(*map<Row>(copied), testing::Each(0));

  map<uint32_t>(source)[0] = 9;
  check(queue->Signal(gate, 1));
  finish(copier);
  EXPECT_EQ(done->GetCompletedValue(), 1U);
  EXPECT_THAT(*map<Row>(copied), ElementsAre(9, 2, 3, 4));
}

TEST_P(CommandLists, DepthViewsAreCopiedWhenRecorded) {
  desc.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC(D3D12_DEFAULT);
  desc.DSVFormat = kDepthFormat;
  ASSERT_EQ(makeState(), S_OK);
  list->ClearDepthStencilView(dsv, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
  bind(list, &dsv);
  // A draw that used the other buffer would fail the depth test.
  auto* other = makeDepth();
  device->CreateDepthStencilView(other, nullptr, dsv);
  list->ClearDepthStencilView(dsv, D3D12_CLEAR_FLAG_DEPTH, 0, 0, 0, nullptr);
  scissor(list, 0, 2);
  list->SetGraphicsRoot32BitConstant(0, 5, 0);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(readTarget(), ElementsAre(5, 5, 0, 0));
  const auto half = testing::AnyOf(0x7FFFFFU, 0x800000U);  // 0.5 lies midway between them.
  EXPECT_THAT(readDepth(0), ElementsAre(half, half, 0xFFFFFF, 0xFFFFFF));
  EXPECT_THAT(runAndRead<Row>(other, kDepthWritten), testing::Each(0));
}

TEST_P(CommandLists, IndexViewsAreCopiedWhenRecorded) {
  ASSERT_EQ(makeState(), S_OK);
  bind(list);
  // The second triangle has no area.
  auto* indices = upload<uint32_t>({0, 1, 2, 0, 0, 0});
  D3D12_INDEX_BUFFER_VIEW view = {indices->GetGPUVirtualAddress(), 3 * sizeof(uint32_t),
                                  DXGI_FORMAT_R32_UINT};
  list->IASetIndexBuffer(&view);
  view.BufferLocation += view.SizeInBytes;
  list->SetGraphicsRoot32BitConstant(0, 5, 0);
  list->DrawIndexedInstanced(3, 1, 0, 0, 0);
  list->IASetIndexBuffer(&view);
  view.BufferLocation -= view.SizeInBytes;
  list->SetGraphicsRoot32BitConstant(0, 6, 0);
  list->DrawIndexedInstanced(3, 1, 0, 0, 0);
  EXPECT_THAT(readTarget(), testing::Each(5));
}

WEFT_ON_BOTH_ADAPTERS(CommandLists);

TEST(RootSignatureBlob, IsReadBackInEitherVersion) {
  const CD3DX12_DESCRIPTOR_RANGE range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 3, 2, 1);
  CD3DX12_ROOT_PARAMETER parameters[2];
  parameters[0].InitAsDescriptorTable(1, &range, D3D12_SHADER_VISIBILITY_PIXEL);
  parameters[1].InitAsConstants(5, 4);
  const CD3DX12_STATIC_SAMPLER_DESC sampler(6);
  const CD3DX12_ROOT_SIGNATURE_DESC desc(2, parameters, 1, &sampler);
  ComPtr<ID3DBlob> blob, errors;
  ASSERT_EQ(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, &errors), S_OK);

  ComPtr<ID3D12VersionedRootSignatureDeserializer> reader;
  ASSERT_EQ(D3D12CreateVersionedRootSignatureDeserializer(blob->GetBufferPointer(), blob->GetBufferSize(),
                                                          IID_PPV_ARGS(&reader)),
            S_OK);
  const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* read = reader->GetUnconvertedRootSignatureDesc();
  ASSERT_EQ(read->Version, D3D_ROOT_SIGNATURE_VERSION_1_0);
  EXPECT_EQ(read->Desc_1_0.pParameters[1].Constants.Num32BitValues, 5U);
  EXPECT_EQ(read->Desc_1_0.pStaticSamplers[0].ShaderRegister, 6U);
  ASSERT_EQ(reader->GetRootSignatureDescAtVersion(D3D_ROOT_SIGNATURE_VERSION_1_1, &read), S_OK);
  const D3D12_DESCRIPTOR_RANGE1& converted =
      read->Desc_1_1.pParameters[0].DescriptorTable.pDescriptorRanges[0];
  EXPECT_EQ(converted.BaseShaderRegister, 2U);
  EXPECT_EQ(converted.Flags,
            D3D12_DESCRIPTOR_RANGE_FLAG_DESCRIPTORS_VOLATILE | D3D12_DESCRIPTOR_RANGE_FLAG_DATA_VOLATILE);

  parameters[1].InitAsConstants(64, 4);
  EXPECT_EQ(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, &errors), E_INVALIDARG);
  EXPECT_THAT(static_cast<const char*>(errors->GetBufferPointer()), HasSubstr("64"));
}

}  // namespace
}  // namespace weft::test
