// Direct3D 12's debug layer: each mistake gives its identifier once, and correct calls give nothing.
#include <d3d12sdklayers.h>
#include <dxgi1_4.h>
#include <gmock/gmock.h>

#include <climits>

#include "../fixture.h"

namespace weft::test {
namespace {

using Ids = std::vector<D3D12_MESSAGE_ID>;
using testing::HasSubstr;

constexpr auto kCommon = D3D12_RESOURCE_STATE_COMMON;
constexpr auto kTarget = D3D12_RESOURCE_STATE_RENDER_TARGET;
constexpr auto kPixelRead = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr auto kOtherRead = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
constexpr auto kCopyTo = D3D12_RESOURCE_STATE_COPY_DEST;
constexpr auto kCopyFrom = D3D12_RESOURCE_STATE_COPY_SOURCE;
constexpr auto kViews = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
constexpr auto kFormat = DXGI_FORMAT_R8G8B8A8_UNORM;

constexpr const char* kRoot =
    "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), DescriptorTable(SRV(t0, numDescriptors = 2)), CBV(b0), "
    "StaticSampler(s0)";
constexpr const char* kVertexShader = "float4 main(float4 p : POSITION) : SV_Position { return p; }";
constexpr const char* kPixelShader = R"(
  Texture2D bricks; SamplerState smooth; float4 tint;
  float4 main() : SV_Target { return bricks.Sample(smooth, 0.5) * tint; })";

/// What was reported since the last look is just these.
#define EXPECT_IDS(...) EXPECT_EQ(take(), (Ids{__VA_ARGS__})) << text

struct LayerOn {
  LayerOn() {
    ComPtr<ID3D12Debug> debug;
    check(D3D12GetDebugInterface(IID_PPV_ARGS(&debug)));
    debug->EnableDebugLayer();
  }
};

class DebugLayer12 : LayerOn, public Direct3D12Test {
 protected:
  DebugLayer12() { check(device.As(&info)); }

  void TearDown() override { EXPECT_IDS(); }

  /// Waits for the queue, and empties the info queue into `text`.
  Ids take() {
    finish(queue);
    Ids ids;
    text.clear();
    for (UINT64 i = 0; i < info->GetNumStoredMessages(); ++i) {
      SIZE_T size = 0;
      info->GetMessage(i, nullptr, &size);
      std::vector<std::byte> bytes(size);
      auto* message = reinterpret_cast<D3D12_MESSAGE*>(bytes.data());
      check(info->GetMessage(i, message, &size));
      ids.push_back(message->ID);
      text += message->pDescription + std::string("\n");
    }
    info->ClearStoredMessages();
    return ids;
  }

  ID3D12Resource* makeTexture(D3D12_RESOURCE_STATES state, UINT16 mips = 1) {
    ID3D12Resource* texture =
        create(Shape::Tex2D(kFormat, 4, 4, 1, mips, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET), state);
    texture->SetName(L"Bricks");
    return texture;
  }

  ComPtr<ID3D12PipelineState> tryPipeline(ID3D12RootSignature* signature,
                                          const char* pixelShader = kPixelShader,
                                          const char* semantic = "POSITION") {
    const auto vs = compile(kVertexShader, "main", "vs_5_1");
    const auto ps = compile(pixelShader, "main", "ps_5_1");
    const D3D12_INPUT_ELEMENT_DESC element = {semantic, 0, DXGI_FORMAT_R32_FLOAT};
    auto desc = describePipeline(vs.Get(), ps.Get(), kFormat);
    desc.pRootSignature = signature;
    desc.InputLayout = {&element, 1};
    ComPtr<ID3D12PipelineState> state;
    device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&state));
    return state;
  }

  void setVertices(ID3D12Resource* buffer) {
    const D3D12_VERTEX_BUFFER_VIEW view = {buffer->GetGPUVirtualAddress(), 12, 4};
    list->IASetVertexBuffers(0, 1, &view);
  }

  /// Sets all that a draw needs but the heap and the root arguments.
  void setPipeline(const char* pixelShader = kPixelShader) {
    const D3D12_CPU_DESCRIPTOR_HANDLE view = at(targets, 0);
    const D3D12_VIEWPORT viewport = {0, 0, 4, 4, 0, 1};
    const D3D12_RECT scissor = {0, 0, 4, 4};
    device->CreateRenderTargetView(target, nullptr, view);
    list->OMSetRenderTargets(1, &view, FALSE, nullptr);
    list->RSSetViewports(1, &viewport);
    list->RSSetScissorRects(1, &scissor);
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    list->SetGraphicsRootSignature(root);
    list->SetPipelineState(keep(tryPipeline(root, pixelShader)));
    setVertices(zeros);
  }

  void setAll(const char* pixelShader = kPixelShader) {
    setPipeline(pixelShader);
    list->SetDescriptorHeaps(1, &heap);
    list->SetGraphicsRootDescriptorTable(0, heap->GetGPUDescriptorHandleForHeapStart());
    list->SetGraphicsRootConstantBufferView(1, zeros->GetGPUVirtualAddress());
  }

  void describe(ID3D12Resource* texture, UINT index = 0) {
    const D3D12_SHADER_RESOURCE_VIEW_DESC desc = {
        .Format = kFormat,
        .ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2D,
        .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
        .Texture2D = {0, UINT_MAX}};
    device->CreateShaderResourceView(texture, &desc, at(heap, index));
  }

  void draw() {
    list->DrawInstanced(3, 1, 0, 0);
    execute();
  }

  void sample(ID3D12Resource* texture) {
    describe(texture);
    setAll();
    draw();
  }

  void barrier(ID3D12Resource* resource, D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to,
               UINT subresource, D3D12_RESOURCE_BARRIER_FLAGS flags = D3D12_RESOURCE_BARRIER_FLAG_NONE) {
    const auto one = CD3DX12_RESOURCE_BARRIER::Transition(resource, from, to, subresource, flags);
    list->ResourceBarrier(1, &one);
  }

  void reopen() {
    list->Close();
    check(list->Reset(list.allocator.Get(), nullptr));
  }

  ComPtr<ID3D12InfoQueue> info;
  std::string text;
  ID3D12RootSignature* root = makeRoot(kRoot);
  ID3D12DescriptorHeap* heap = makeHeap(kViews, 2, true);
  ID3D12DescriptorHeap* targets = makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 2);
  ID3D12Resource* target = makeTexture(kTarget);
  ID3D12Resource* zeros = upload(Words(256));
};

TEST_P(DebugLayer12, CorrectDrawsPrintNothing) {
  EXPECT_SILENT({
    sample(makeTexture(kPixelRead));
    finish(queue);
    sample(makeTexture(kCommon));
    finish(queue);
    sample(nullptr);
    finish(queue);
  });
}

TEST_P(DebugLayer12, MissingBarrierNamesTheTextureAndTheFix) {
  sample(makeTexture(kCopyTo));
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  for (const char* words :
       {"DrawInstanced", "texture 'Bricks'", "t0 ('bricks')", "from COPY_DEST to PIXEL_SHADER"})
    EXPECT_THAT(text, HasSubstr(words));
  sample(makeTexture(kOtherRead));
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  sample(target);
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
}

TEST_P(DebugLayer12, EachSubresourceHasAState) {
  ID3D12Resource* texture = makeTexture(kCopyTo, 2);
  barrier(texture, kCopyTo, kPixelRead, 0);
  sample(texture);
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  EXPECT_THAT(text, HasSubstr("Subresource 1"));
  barrier(texture, kCopyTo, kPixelRead, 1);
  sample(texture);
}

TEST_P(DebugLayer12, WrongBarriers) {
  transition(target, kPixelRead, kCopyFrom);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_RESOURCE_BARRIER_BEFORE_AFTER_MISMATCH);
  transition(target, kCopyFrom, kCopyFrom);
  transition(zeros, D3D12_RESOURCE_STATE_GENERIC_READ, kCopyTo);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_RESOURCE_BARRIER_MATCHING_STATES,
             D3D12_MESSAGE_ID_RESOURCE_BARRIER_INVALID_HEAP);
  makeList(D3D12_COMMAND_LIST_TYPE_COMPUTE)
      ->ResourceBarrier(1, &CD3DX12_RESOURCE_BARRIER::Transition(target, kCopyFrom, kTarget));
  EXPECT_IDS(D3D12_MESSAGE_ID_RESOURCE_BARRIER_INVALID_COMMAND_LIST_TYPE);
}

TEST_P(DebugLayer12, PromotedReadsDecayAndPromotedWritesStay) {
  ID3D12Resource* from = makeTexture(kCommon);
  ID3D12Resource* to = makeTexture(kCommon);
  list->CopyResource(to, from);
  execute();
  transition(from, kCommon, kTarget);
  sample(to);
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  EXPECT_THAT(text, HasSubstr("is in COPY_DEST"));
}

TEST_P(DebugLayer12, BuffersDecayOnlyBetweenExecutions) {
  ID3D12Resource* vertices = create(Shape::Buffer(12), kCommon);
  describe(nullptr);
  for (const bool between : {true, false}) {
    list->CopyBufferRegion(vertices, 0, zeros, 0, 12);
    if (between) execute();
    setAll();
    setVertices(vertices);
    draw();
    EXPECT_EQ(take(), between ? Ids() : Ids{D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE}) << text;
  }
}

TEST_P(DebugLayer12, SplitBarriers) {
  ID3D12Resource* texture = makeTexture(kCopyTo);
  barrier(texture, kCopyTo, kPixelRead, 0, D3D12_RESOURCE_BARRIER_FLAG_BEGIN_ONLY);
  sample(texture);
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  barrier(texture, kCopyTo, kPixelRead, 0, D3D12_RESOURCE_BARRIER_FLAG_END_ONLY);
  sample(texture);
  EXPECT_IDS();
  barrier(texture, kPixelRead, kCopyTo, 0, D3D12_RESOURCE_BARRIER_FLAG_END_ONLY);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_RESOURCE_BARRIER_UNMATCHED_END);
}

TEST_P(DebugLayer12, StatesFollowFencesAndDecayAfterACopyQueue) {
  ID3D12Resource* texture = makeTexture(kCopyTo);
  ID3D12CommandQueue* copier = makeQueue(D3D12_COMMAND_LIST_TYPE_COPY);
  ID3D12Fence* copied = makeFence();
  check(queue->Wait(copied, 1));
  sample(texture);
  const List copy = makeList(D3D12_COMMAND_LIST_TYPE_COPY);
  copy->CopyResource(texture, makeTexture(kCommon));
  check(copy->Close());
  copier->ExecuteCommandLists(1, CommandListCast(copy.commands.GetAddressOf()));
  check(copier->Signal(copied, 1));
  EXPECT_IDS();
}

TEST_P(DebugLayer12, TargetsResolvesAndIndirectArguments) {
  const float black[4] = {};
  device->CreateRenderTargetView(makeTexture(kCommon), nullptr, at(targets, 1));
  list->ClearRenderTargetView(at(targets, 1), black, 0, nullptr);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);

  const auto shape = Shape::Tex2D(kFormat, 4, 4, 1, 1, 4, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
  list->ResolveSubresource(makeTexture(D3D12_RESOURCE_STATE_RESOLVE_DEST), 0, create(shape, kTarget), 0,
                           kFormat);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  EXPECT_THAT(text, HasSubstr("RESOLVE_SOURCE"));

  // The records set the root parameter, so the list need not.
  const D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {
      {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW, .ConstantBufferView = {1}},
      {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_DRAW}};
  const D3D12_COMMAND_SIGNATURE_DESC desc = {24, 2, arguments};
  ComPtr<ID3D12CommandSignature> signature;
  check(device->CreateCommandSignature(&desc, root, IID_PPV_ARGS(&signature)));
  ID3D12Resource* records = create(Shape::Buffer(24), kCommon);
  list->CopyBufferRegion(records, 0, zeros, 0, 24);
  describe(nullptr);
  setPipeline();
  list->SetDescriptorHeaps(1, &heap);
  list->SetGraphicsRootDescriptorTable(0, heap->GetGPUDescriptorHandleForHeapStart());
  list->ExecuteIndirect(signature.Get(), 1, records, 0, nullptr, 0);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  EXPECT_THAT(text, HasSubstr("INDIRECT_ARGUMENT"));
}

TEST_P(DebugLayer12, PresentNeedsItsState) {
  setenv("WEFT_HEADLESS", "1", 1);
  const WNDCLASSW windowClass = {.lpfnWndProc = DefWindowProcW, .lpszClassName = L"Test"};
  RegisterClassW(&windowClass);
  HWND window = CreateWindowExW(0, L"Test", L"", WS_POPUP, 0, 0, 4, 4, nullptr, nullptr, nullptr, nullptr);
  ComPtr<IDXGIFactory4> factory;
  ComPtr<IDXGISwapChain1> chain;
  ComPtr<ID3D12Resource> buffer;
  const DXGI_SWAP_CHAIN_DESC1 desc = {.Width = 4,
                                      .Height = 4,
                                      .Format = kFormat,
                                      .SampleDesc = {1, 0},
                                      .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                      .BufferCount = 2,
                                      .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
  check(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
  check(factory->CreateSwapChainForHwnd(queue, window, &desc, nullptr, nullptr, &chain));
  check(chain->Present(0, 0));
  EXPECT_IDS();
  check(chain->GetBuffer(1, IID_PPV_ARGS(&buffer)));
  transition(buffer.Get(), D3D12_RESOURCE_STATE_PRESENT, kTarget);
  execute();
  check(chain->Present(0, 0));
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE);
  EXPECT_THAT(text, HasSubstr("Present: The unnamed back buffer"));
  DestroyWindow(window);
}

TEST_P(DebugLayer12, DescriptorHeapsLeftOutOrTwoOfAType) {
  heap->SetName(L"Materials");
  setPipeline();
  list->SetGraphicsRootDescriptorTable(0, heap->GetGPUDescriptorHandleForHeapStart());
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_IDS(D3D12_MESSAGE_ID_SET_DESCRIPTOR_TABLE_INVALID);
  EXPECT_THAT(text, HasSubstr("call SetDescriptorHeaps with the handle's heap 'Materials'"));
  reopen();

  ID3D12DescriptorHeap* both[] = {makeHeap(kViews, 2, true), heap};
  list->SetDescriptorHeaps(2, both);
  EXPECT_IDS(D3D12_MESSAGE_ID_SET_DESCRIPTOR_HEAP_INVALID);
  reopen();

  describe(nullptr);
  setAll();
  list->SetDescriptorHeaps(1, both);
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_SET_DESCRIPTOR_TABLE_INVALID);
}

TEST_P(DebugLayer12, DescriptorsAreReadWhenTheListIsExecuted) {
  setAll();
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_UNINITIALIZED);

  ID3D12Resource* texture = makeTexture(kPixelRead);
  setAll();
  list->DrawInstanced(3, 1, 0, 0);
  describe(texture);
  execute();
  EXPECT_IDS();

  release(texture);
  setAll();
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_DESCRIPTOR_HANDLE_WITH_INVALID_RESOURCE);

  device->CopyDescriptorsSimple(1, at(heap, 0), at(makeHeap(kViews, 1), 0), kViews);
  setAll();
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_UNINITIALIZED);

  const D3D12_CONSTANT_BUFFER_VIEW_DESC constants = {zeros->GetGPUVirtualAddress(), 256};
  device->CreateConstantBufferView(&constants, at(heap, 0));
  setAll();
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_TYPE_MISMATCH);

  const D3D12_CPU_DESCRIPTOR_HANDLE unwritten = at(targets, 1);
  list->OMSetRenderTargets(1, &unwritten, FALSE, nullptr);
  EXPECT_IDS(D3D12_MESSAGE_ID_INVALID_DESCRIPTOR_HANDLE);
}

TEST_P(DebugLayer12, ARawViewIsNoStructuredBuffer) {
  const D3D12_SHADER_RESOURCE_VIEW_DESC raw = {
      .Format = DXGI_FORMAT_R32_TYPELESS,
      .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
      .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
      .Buffer = {0, 4, 0, D3D12_BUFFER_SRV_FLAG_RAW}};
  device->CreateShaderResourceView(zeros, &raw, at(heap, 0));
  setAll("ByteAddressBuffer b; float4 main() : SV_Target { return b.Load(0); }");
  draw();
  EXPECT_IDS();
  setAll("StructuredBuffer<float> b; float4 main() : SV_Target { return b[0]; }");
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_SRV_RESOURCE_DIMENSION_MISMATCH);
  EXPECT_THAT(text, AllOf(HasSubstr("as a StructuredBuffer"), HasSubstr("is a ByteAddressBuffer")));
}

TEST_P(DebugLayer12, OnlyElementsNamedByLiteralsAreChecked) {
  describe(nullptr);
  setAll("Texture2D t[2]; uint i; float4 main() : SV_Target { return t[i].Load(0) + t[0].Load(0); }");
  draw();
  EXPECT_IDS();
  setAll("Texture2D t[2]; float4 main() : SV_Target { return t[1].Load(0); }");
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_UNINITIALIZED);
  EXPECT_THAT(text, HasSubstr("Descriptor 1"));
}

TEST_P(DebugLayer12, WhatOnlyABranchReadsMayBeLeftEmpty) {
  constexpr const char* kOptional = R"(
    Texture2D t; bool textured;
    float4 main() : SV_Target { [branch] if (textured) return t.Load(0); return 1; })";
  setPipeline(kOptional);
  list->SetGraphicsRootConstantBufferView(1, zeros->GetGPUVirtualAddress());
  draw();
  setAll(kOptional);
  draw();
  EXPECT_IDS();
}

TEST_P(DebugLayer12, RootParametersUnsetOrOutOfRange) {
  root->SetName(L"Scene");
  setPipeline();
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_COMMAND_LIST_ROOT_CONSTANT_BUFFER_VIEW_NOT_SET,
             D3D12_MESSAGE_ID_COMMAND_LIST_DESCRIPTOR_TABLE_NOT_SET);
  setPipeline();
  list->SetGraphicsRootConstantBufferView(2, zeros->GetGPUVirtualAddress());
  EXPECT_IDS(D3D12_MESSAGE_ID_SET_ROOT_CONSTANT_BUFFER_VIEW_INVALID);
  EXPECT_THAT(text, HasSubstr("number 2, but the root signature 'Scene' has 2"));
}

TEST_P(DebugLayer12, PipelinesThatDoNotFit) {
  const std::string start = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), CBV(b0), StaticSampler(s0)";
  EXPECT_FALSE(tryPipeline(makeRoot(start)));
  EXPECT_IDS(D3D12_MESSAGE_ID_CREATEGRAPHICSPIPELINESTATE_PS_ROOT_SIGNATURE_MISMATCH);
  EXPECT_THAT(text, HasSubstr("t0 in space 0 ('bricks')"));
  EXPECT_FALSE(
      tryPipeline(makeRoot(start + ", DescriptorTable(SRV(t0), visibility = SHADER_VISIBILITY_VERTEX)")));
  EXPECT_IDS(D3D12_MESSAGE_ID_CREATEGRAPHICSPIPELINESTATE_PS_ROOT_SIGNATURE_MISMATCH);
  EXPECT_THAT(text, HasSubstr("visible only to the vertex shader"));
  EXPECT_FALSE(tryPipeline(root, kPixelShader, "NORMAL"));
  EXPECT_IDS(D3D12_MESSAGE_ID_CREATEINPUTLAYOUT_MISSINGELEMENT);
  EXPECT_FALSE(tryPipeline(root, "float4 main(float4 c : COLOR) : SV_Target { return c; }"));
  EXPECT_IDS(D3D12_MESSAGE_ID_CREATEGRAPHICSPIPELINESTATE_SHADER_LINKAGE_SEMANTICNAME_NOT_FOUND);
}

TEST_P(DebugLayer12, DrawsThatLackSomething) {
  describe(nullptr);
  setAll();
  list->DrawInstanced(4, 1, 0, 0);
  execute();
  EXPECT_IDS(D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_VERTEX_BUFFER_TOO_SMALL);
  setAll();
  list->RSSetScissorRects(0, nullptr);
  draw();
  EXPECT_IDS(D3D12_MESSAGE_ID_DRAW_EMPTY_SCISSOR_RECTANGLE);
  setAll();
  list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_UNDEFINED);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_IDS(D3D12_MESSAGE_ID_COMMAND_LIST_DRAW_INVALID_PRIMITIVETOPOLOGY);
}

TEST_P(DebugLayer12, MisalignedRowPitchIsPrintedOnce) {
  zeros->SetName(L"Staging");
  const CD3DX12_TEXTURE_COPY_LOCATION to(makeTexture(kCopyTo), 0);
  const CD3DX12_TEXTURE_COPY_LOCATION from(zeros, {0, {kFormat, 4, 4, 1, 16}});
  const std::string printed = printedBy([&] { list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr); });
  EXPECT_EQ(std::ranges::count(printed, '\n'), 1);
  EXPECT_THAT(printed, HasSubstr("'Staging'"));
  EXPECT_IDS(D3D12_MESSAGE_ID_COPYTEXTUREREGION_INVALIDSRCROWPITCH);
}

TEST_P(DebugLayer12, AllocatorIsResetOnlyAfterAWait) {
  check(list->Close());
  queue->ExecuteCommandLists(1, CommandListCast(list.commands.GetAddressOf()));
  check(queue->Signal(makeFence(), 1));
  check(list.allocator->Reset());
  EXPECT_IDS(D3D12_MESSAGE_ID_COMMAND_ALLOCATOR_SYNC);
  check(list.allocator->Reset());
}

TEST_P(DebugLayer12, UploadBufferIsReleasedOnlyAfterAWait) {
  enum When { kRecorded, kExecuted, kFinished };
  for (const When when : {kRecorded, kExecuted, kFinished}) {
    ID3D12Resource* staging = upload(Words(4));
    staging->SetName(L"Staging");
    list->CopyBufferRegion(makeReadback(16), 0, staging, 0, 16);
    if (when == kRecorded) release(staging);
    execute();
    if (when == kFinished) finish(queue);
    if (when != kRecorded) release(staging);
    EXPECT_EQ(take(), when == kFinished ? Ids() : Ids{D3D12_MESSAGE_ID_OBJECT_DELETED_WHILE_STILL_IN_USE});
    EXPECT_EQ(text.find("upload buffer 'Staging'") == std::string::npos, when == kFinished) << text;
  }
}

TEST_P(DebugLayer12, LiveObjects) {
  ComPtr<ID3D12DebugDevice> debug;
  check(device.As(&debug));
  check(debug->ReportLiveDeviceObjects(D3D12_RLDO_SUMMARY));
  EXPECT_IDS(D3D12_MESSAGE_ID_LIVE_DEVICE);
  release(zeros);
  check(debug->ReportLiveDeviceObjects(D3D12_RLDO_DETAIL));
  EXPECT_EQ(std::ranges::count(take(), D3D12_MESSAGE_ID_LIVE_RESOURCE), 1);
  EXPECT_THAT(text, HasSubstr("texture 'Bricks'"));
}

TEST_P(DebugLayer12, LiveObjectsAreListedAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), "At exit: The texture 'Bricks'.*LIVE_RESOURCE");
}

WEFT_ON_BOTH_ADAPTERS(DebugLayer12);

}  // namespace
}  // namespace weft::test
