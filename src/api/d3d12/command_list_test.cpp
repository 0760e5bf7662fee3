// What command lists, pipeline states and root signatures add to the core, as a program sees it.
#include <d3d12.h>
#include <d3dcompiler.h>
#include <d3dx12.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <wrl/client.h>

#include <cstring>

namespace {

using Microsoft::WRL::ComPtr;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr UINT kWidth = 4;
constexpr UINT kPitch = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R32_UINT;

constexpr char kShaders[] = R"hlsl(
#define ROOT "RootConstants(num32BitConstants = 2, b0), SRV(t0)"
cbuffer Constants : register(b0) { uint first, second; };
struct Pair { uint skipped, value; };
StructuredBuffer<Pair> pairs : register(t0);
[RootSignature(ROOT)] float4 vs(uint id : SV_VertexID) : SV_Position {
  return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0.5, 1);
}
uint ps(float4 position : SV_Position) : SV_Target { return first + second + pairs[position.x].value; }
uint unlinked(float4 position : SV_Position, float2 uv : TEXCOORD) : SV_Target { return uv.x; }
)hlsl";

ComPtr<ID3DBlob> compile(const char* entry, const char* target) {
  ComPtr<ID3DBlob> code;
  EXPECT_EQ(D3DCompile(kShaders, sizeof kShaders - 1, "test", nullptr, nullptr, entry, target, 0, 0, &code,
                       nullptr),
            S_OK);
  return code;
}

class CommandLists : public testing::Test {
 protected:
  struct List {
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList> list;
    ID3D12GraphicsCommandList* operator->() const { return list.Get(); }
  };

  void SetUp() override {
    ASSERT_TRUE(vs && ps);
    ASSERT_EQ(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)), S_OK);
    const D3D12_COMMAND_QUEUE_DESC queueDesc = {};
    ASSERT_EQ(device->CreateCommandQueue(&queueDesc, IID_PPV_ARGS(&queue)), S_OK);
    ASSERT_EQ(
        device->CreateRootSignature(0, vs->GetBufferPointer(), vs->GetBufferSize(), IID_PPV_ARGS(&root)),
        S_OK);
    list = makeList(D3D12_COMMAND_LIST_TYPE_DIRECT);
    target = makeTarget(kFormat, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET);
    depth = makeTarget(DXGI_FORMAT_D24_UNORM_S8_UINT, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL,
                       D3D12_RESOURCE_STATE_DEPTH_WRITE);
    rtv = makeHandle(D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
    dsv = makeHandle(D3D12_DESCRIPTOR_HEAP_TYPE_DSV);
    device->CreateRenderTargetView(target.Get(), nullptr, rtv);
    device->CreateDepthStencilView(depth.Get(), nullptr, dsv);
    desc.VS = CD3DX12_SHADER_BYTECODE(vs.Get());
    desc.PS = CD3DX12_SHADER_BYTECODE(ps.Get());
    desc.BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL;
  }

  List makeList(D3D12_COMMAND_LIST_TYPE type) const {
    List made;
    EXPECT_EQ(device->CreateCommandAllocator(type, IID_PPV_ARGS(&made.allocator)), S_OK);
    EXPECT_EQ(device->CreateCommandList(0, type, made.allocator.Get(), nullptr, IID_PPV_ARGS(&made.list)),
              S_OK);
    return made;
  }

  ComPtr<ID3D12Resource> makeResource(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& shape,
                                      D3D12_RESOURCE_STATES initial) const {
    const CD3DX12_HEAP_PROPERTIES heap(type);
    ComPtr<ID3D12Resource> resource;
    EXPECT_EQ(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &shape, initial, nullptr,
                                              IID_PPV_ARGS(&resource)),
              S_OK);
    return resource;
  }

  ComPtr<ID3D12Resource> makeTarget(DXGI_FORMAT format, D3D12_RESOURCE_FLAGS flags,
                                    D3D12_RESOURCE_STATES initial) const {
    return makeResource(D3D12_HEAP_TYPE_DEFAULT,
                        CD3DX12_RESOURCE_DESC::Tex2D(format, kWidth, 1, 1, 1, 1, 0, flags), initial);
  }

  ComPtr<ID3D12Resource> upload(const std::vector<uint32_t>& words) const {
    const size_t size = words.size() * sizeof(uint32_t);
    auto buffer = makeResource(D3D12_HEAP_TYPE_UPLOAD, CD3DX12_RESOURCE_DESC::Buffer(size),
                               D3D12_RESOURCE_STATE_GENERIC_READ);
    void* data = nullptr;
    EXPECT_EQ(buffer->Map(0, nullptr, &data), S_OK);
    std::memcpy(data, words.data(), size);
    return buffer;
  }

  D3D12_CPU_DESCRIPTOR_HANDLE makeHandle(D3D12_DESCRIPTOR_HEAP_TYPE type) {
    const D3D12_DESCRIPTOR_HEAP_DESC heap = {type, 1};
    EXPECT_EQ(device->CreateDescriptorHeap(&heap, IID_PPV_ARGS(&heaps.emplace_back())), S_OK);
    return heaps.back()->GetCPUDescriptorHandleForHeapStart();
  }

  HRESULT makeState() { return device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&state)); }

  void bind(const D3D12_CPU_DESCRIPTOR_HANDLE* depthView = nullptr) {
    const D3D12_VIEWPORT viewport = {0, 0, kWidth, 1, 0, 1};
    list->RSSetViewports(1, &viewport);
    scissor(0, kWidth);
    list->OMSetRenderTargets(1, &rtv, FALSE, depthView);
    list->SetGraphicsRootSignature(root.Get());
    list->SetPipelineState(state.Get());
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  }

  void scissor(LONG left, LONG right) {
    const D3D12_RECT rect = {left, 0, right, 1};
    list->RSSetScissorRects(1, &rect);
  }

  /// Runs the list, and gives the subresource's one row as words.
  std::array<uint32_t, kWidth> read(const ComPtr<ID3D12Resource>& texture, UINT subresource = 0) {
    const auto buffer = makeResource(D3D12_HEAP_TYPE_READBACK, CD3DX12_RESOURCE_DESC::Buffer(kPitch),
                                     D3D12_RESOURCE_STATE_COPY_DEST);
    const D3D12_RESOURCE_DESC shape = texture->GetDesc();
    D3D12_PLACED_SUBRESOURCE_FOOTPRINT footprint;
    device->GetCopyableFootprints(&shape, subresource, 1, 0, &footprint, nullptr, nullptr, nullptr);
    const CD3DX12_TEXTURE_COPY_LOCATION to(buffer.Get(), footprint);
    const CD3DX12_TEXTURE_COPY_LOCATION from(texture.Get(), subresource);
    list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
    EXPECT_EQ(list->Close(), S_OK);
    ID3D12CommandList* lists[] = {list.list.Get()};
    queue->ExecuteCommandLists(1, lists);
    EXPECT_EQ(list->Reset(list.allocator.Get(), nullptr), S_OK);
    ComPtr<ID3D12Fence> fence;
    EXPECT_EQ(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)), S_OK);
    queue->Signal(fence.Get(), 1);
    fence->SetEventOnCompletion(1, nullptr);
    void* data = nullptr;
    EXPECT_EQ(buffer->Map(0, nullptr, &data), S_OK);
    std::array<uint32_t, kWidth> words;
    std::memcpy(words.data(), data, sizeof words);
    return words;
  }

  /// What the calls report, given that they make Close fail.
  template <typename Calls>
  std::string complaint(Calls calls, HRESULT expected = E_INVALIDARG) {
    testing::internal::CaptureStderr();
    calls();
    std::string text = testing::internal::GetCapturedStderr();
    EXPECT_EQ(list->Close(), expected) << text;
    EXPECT_EQ(list->Reset(list.allocator.Get(), nullptr), S_OK);
    return text;
  }

  ComPtr<ID3D12Device2> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3DBlob> vs = compile("vs", "vs_5_1");
  ComPtr<ID3DBlob> ps = compile("ps", "ps_5_1");
  ComPtr<ID3D12RootSignature> root;
  ComPtr<ID3D12PipelineState> state;
  ComPtr<ID3D12Resource> target, depth;
  std::vector<ComPtr<ID3D12DescriptorHeap>> heaps;
  D3D12_CPU_DESCRIPTOR_HANDLE rtv = {}, dsv = {};
  List list;
  D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {.SampleMask = ~0U,
                                             .RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT),
                                             .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
                                             .NumRenderTargets = 1,
                                             .RTVFormats = {kFormat},
                                             .SampleDesc = {1, 0}};
};

TEST_F(CommandLists, EachDrawKeepsTheRootConstantsThatItWasRecordedWith) {
  ASSERT_EQ(makeState(), S_OK);
  bind();
  list->SetGraphicsRoot32BitConstant(0, 100'000, 0);
  constexpr UINT kDraws = 5000;  // More constants than one block of upload memory holds.
  for (UINT i = 0; i < kDraws; ++i) {
    const LONG column = i == 0 ? 0 : i == kDraws / 2 ? 1 : 2;
    scissor(column, column + 1);
    list->SetGraphicsRootSignature(root.Get());
    list->SetGraphicsRoot32BitConstant(0, i, 1);
    list->DrawInstanced(3, 1, 0, 0);
  }
  state.Reset();
  root.Reset();
  EXPECT_THAT(read(target), ElementsAre(100'000, 102'500, 104'999, 0));
}

TEST_F(CommandLists, ATargetAndAHeapThatAreReleasedBeforeTheListRunsDoNoHarm) {
  // Large enough for its memory to go back to the system.
  auto large = makeResource(
      D3D12_HEAP_TYPE_DEFAULT,
      CD3DX12_RESOURCE_DESC::Tex2D(kFormat, 2048, 2048, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET),
      D3D12_RESOURCE_STATE_RENDER_TARGET);
  const D3D12_CPU_DESCRIPTOR_HANDLE handle = makeHandle(D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
  device->CreateRenderTargetView(large.Get(), nullptr, handle);
  const D3D12_DESCRIPTOR_HEAP_DESC heapDesc = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1,
                                               D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  ASSERT_EQ(device->CreateDescriptorHeap(&heapDesc, IID_PPV_ARGS(&heaps.emplace_back())), S_OK);
  list->SetDescriptorHeaps(1, heaps.back().GetAddressOf());
  const float color[] = {7, 0, 0, 0};
  list->ClearRenderTargetView(handle, color, 0, nullptr);
  list->ClearRenderTargetView(rtv, color, 0, nullptr);
  EXPECT_EQ(large.Reset(), 0U);
  heaps.clear();
  EXPECT_THAT(read(target), ElementsAre(7, 7, 7, 7));
}

TEST_F(CommandLists, ARootViewTakesItsStrideFromTheShader) {
  ASSERT_EQ(makeState(), S_OK);
  bind();
  auto buffer = upload({0, 1, 2, 3, 4, 5, 6, 7, 8});
  list->SetGraphicsRootShaderResourceView(1, buffer->GetGPUVirtualAddress() + sizeof(uint32_t));
  list->DrawInstanced(3, 1, 0, 0);
  buffer.Reset();
  EXPECT_THAT(read(target), ElementsAre(2, 4, 6, 8));
}

TEST_F(CommandLists, ABundleInheritsArgumentsAndLeavesItsOwnBehind) {
  ASSERT_EQ(makeState(), S_OK);
  const List bundle = makeList(D3D12_COMMAND_LIST_TYPE_BUNDLE);
  bundle->SetPipelineState(state.Get());
  bundle->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  bundle->SetGraphicsRootSignature(root.Get());
  bundle->SetGraphicsRoot32BitConstant(0, 7, 1);
  bundle->DrawInstanced(3, 1, 0, 0);
  ASSERT_EQ(bundle->Close(), S_OK);
  bind();
  for (const LONG column : {0, 1, 2}) {
    scissor(column, column + 1);
    list->SetGraphicsRoot32BitConstant(0, 10 * column, 0);
    if (column < 2) list->ExecuteBundle(bundle.list.Get());
  }
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(read(target), ElementsAre(7, 17, 27, 0));
}

TEST_F(CommandLists, TargetsNeedNotBeThoseThatTheStateNames) {
  desc.NumRenderTargets = 2;
  desc.RTVFormats[1] = DXGI_FORMAT_R8G8B8A8_UNORM;
  ASSERT_EQ(makeState(), S_OK);
  bind(&dsv);
  list->SetGraphicsRoot32BitConstant(0, 5, 0);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(read(target), testing::Each(5));
}

TEST_F(CommandLists, AStreamDescribesTheSameState) {
  CD3DX12_PIPELINE_STATE_STREAM1 stream(desc);
  const D3D12_PIPELINE_STATE_STREAM_DESC whole = {sizeof stream, &stream};
  const D3D12_PIPELINE_STATE_STREAM_DESC cut = {sizeof stream - 8, &stream};
  EXPECT_EQ(device->CreatePipelineState(&cut, IID_PPV_ARGS(&state)), E_INVALIDARG);
  ASSERT_EQ(device->CreatePipelineState(&whole, IID_PPV_ARGS(&state)), S_OK);
  bind();
  list->SetGraphicsRoot32BitConstant(0, 9, 0);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(read(target), testing::Each(9));
}

TEST_F(CommandLists, DepthAndStencilAreCopiedAsSeparatePlanes) {
  list->ClearDepthStencilView(dsv, D3D12_CLEAR_FLAG_DEPTH | D3D12_CLEAR_FLAG_STENCIL, 1, 0x55, 0, nullptr);
  EXPECT_EQ(read(depth, 1)[0], 0x55555555U);
  {
    const auto buffer = upload({0x04030201});
    const CD3DX12_TEXTURE_COPY_LOCATION from(buffer.Get(),
                                             {0, {DXGI_FORMAT_R8_TYPELESS, kWidth, 1, 1, kPitch}});
    const CD3DX12_TEXTURE_COPY_LOCATION to(depth.Get(), 1);
    list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
  }
  EXPECT_EQ(read(depth, 1)[0], 0x04030201U);
  EXPECT_THAT(read(depth, 0), testing::Each(0xFFFFFF));
}

TEST_F(CommandLists, AMistakeIsNamedAndFailsClose) {
  ASSERT_EQ(makeState(), S_OK);
  EXPECT_THAT(complaint([&] { list->DrawInstanced(3, 1, 0, 0); }), HasSubstr("No pipeline state"));
  EXPECT_THAT(complaint([&] { list->SetGraphicsRoot32BitConstant(0, 0, 0); }),
              HasSubstr("No root signature"));
  EXPECT_THAT(complaint([&] {
                bind();
                list->SetGraphicsRoot32BitConstant(0, 0, 2);
              }),
              HasSubstr("end at word 3, but root parameter 0 has 2"));
  EXPECT_THAT(complaint([&] {
                bind();
                list->SetGraphicsRootConstantBufferView(1, 0);
              }),
              HasSubstr("is a shader resource view, not a constant buffer view"));
  EXPECT_THAT(complaint([&] {
                const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(
                    target.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET,
                    D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_COPY_SOURCE);
                list->ResourceBarrier(1, &barrier);
              }),
              HasSubstr("cannot be combined"));
  EXPECT_THAT(complaint([&] { list->Dispatch(1, 1, 1); }, E_NOTIMPL), HasSubstr("compute shaders"));
  EXPECT_EQ(list->Close(), S_OK);
}

TEST_F(CommandLists, AnAllocatorServesOneOpenListOfItsType) {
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

TEST_F(CommandLists, ObjectsOfAnotherDeviceAreRefused) {
  ASSERT_EQ(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)), S_OK);
  ASSERT_EQ(makeState(), S_OK);
  EXPECT_THAT(complaint([&] { list->SetPipelineState(state.Get()); }), HasSubstr("another device"));
  desc.pRootSignature = root.Get();
  EXPECT_EQ(makeState(), E_INVALIDARG);
}

TEST_F(CommandLists, StagesMustAgree) {
  const auto unlinked = compile("unlinked", "ps_5_1");
  desc.PS = CD3DX12_SHADER_BYTECODE(unlinked.Get());
  testing::internal::CaptureStderr();
  EXPECT_EQ(makeState(), E_INVALIDARG);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("TEXCOORD0"));
}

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
