// Unordered access views, stream output buffers and indirect work: making, binding and using them.
#include <d3dcompiler.h>

#include "context_fixture.h"

namespace weft::test {
namespace {

constexpr UINT kKeepTargets = D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL;
constexpr UINT kAppend = ~0U;

class Outputs : public ContextTest {
 protected:
  /// A texture with a view of every kind, for each of its two levels.
  struct Shared {
    ComPtr<ID3D11RenderTargetView> target;
    ComPtr<ID3D11ShaderResourceView> shader;
    ComPtr<ID3D11UnorderedAccessView> unordered;
    ComPtr<ID3D11UnorderedAccessView> secondLevel;
  };

  Shared makeShared() {
    const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(
        DXGI_FORMAT_R32_FLOAT, 2, 2, 1, 2,
        D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_UNORDERED_ACCESS));
    const CD3D11_SHADER_RESOURCE_VIEW_DESC first(D3D11_SRV_DIMENSION_TEXTURE2D, DXGI_FORMAT_UNKNOWN, 0, 1);
    D3D11_UNORDERED_ACCESS_VIEW_DESC second = {DXGI_FORMAT_UNKNOWN, D3D11_UAV_DIMENSION_TEXTURE2D};
    second.Texture2D.MipSlice = 1;
    Shared shared = {nullptr, makeView(texture.Get(), &first), unorderedView(texture.Get()),
                     unorderedView(texture.Get(), &second)};
    check(device->CreateRenderTargetView(texture.Get(), nullptr, &shared.target));
    return shared;
  }

  void bindToCompute(UINT slot, ID3D11UnorderedAccessView* view, UINT count = kAppend) {
    context->CSSetUnorderedAccessViews(slot, 1, &view, &count);
  }
  void bindToDraws(UINT slot, ID3D11UnorderedAccessView* view) {
    context->OMSetRenderTargetsAndUnorderedAccessViews(kKeepTargets, nullptr, nullptr, slot, 1, &view,
                                                       nullptr);
  }

  /// A letter for each place that holds something: the compute stage's u0 and u1, the draws' u1, render
  /// target 0, and the domain stage's t3.
  std::string occupied() {
    ComPtr<ID3D11UnorderedAccessView> views[3];
    ComPtr<ID3D11RenderTargetView> targetView;
    ComPtr<ID3D11ShaderResourceView> shaderView;
    context->CSGetUnorderedAccessViews(0, 1, &views[0]);
    context->CSGetUnorderedAccessViews(1, 1, &views[1]);
    context->OMGetRenderTargetsAndUnorderedAccessViews(1, &targetView, nullptr, 1, 1, &views[2]);
    context->DSGetShaderResources(3, 1, &shaderView);
    return {views[0] ? 'c' : '.', views[1] ? 'c' : '.', views[2] ? 'u' : '.', targetView ? 'r' : '.',
            shaderView ? 't' : '.'};
  }

  uint32_t countOf(const Unordered& unordered) {
    const auto copy = makeWords({7, 7}, 0);
    context->CopyStructureCount(copy.Get(), 4, unordered.view.Get());
    const Words words = wordsOf(copy);
    EXPECT_EQ(words[0], 7U);
    return words[1];
  }

  /// Streams out the word that the vertex shader makes, 10 more than the vertex's number.
  void useStreamOutput(bool bareSignature) {
    const std::string source = "uint main(uint id : SV_VertexID) : WORD { return id + 10; }";
    useVertexShader(source);
    ComPtr<ID3DBlob> code = compile(source, "main", "vs_5_0");
    if (const ComPtr<ID3DBlob> whole = code; bareSignature)
      check(D3DGetOutputSignatureBlob(whole->GetBufferPointer(), whole->GetBufferSize(), &code));
    const D3D11_SO_DECLARATION_ENTRY entry = {0, "WORD", 0, 0, 1, 0};
    ComPtr<ID3D11GeometryShader> shader;
    check(device->CreateGeometryShaderWithStreamOutput(code->GetBufferPointer(), code->GetBufferSize(),
                                                       &entry, 1, nullptr, 0, D3D11_SO_NO_RASTERIZED_STREAM,
                                                       nullptr, &shader));
    context->GSSetShader(shader.Get(), nullptr, 0);
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  }

  void streamTo(ID3D11Buffer* buffer, UINT offset) { context->SOSetTargets(1, &buffer, &offset); }

  void useVertexBuffer(ID3D11Buffer* buffer, UINT offset) {
    const UINT stride = sizeof(uint32_t);
    context->IASetVertexBuffers(0, 1, &buffer, &stride, &offset);
  }
};
WEFT_ON_EVERY_ADAPTER(Outputs);

TEST_P(Outputs, ViewsOfBuffersFollowTheBuffersKind) {
  const auto plain = makeWords(Words(8), D3D11_BIND_UNORDERED_ACCESS);
  const Unordered structured = makeUnordered(8);
  D3D11_UNORDERED_ACCESS_VIEW_DESC whole;
  unorderedView(structured.buffer.Get())->GetDesc(&whole);
  EXPECT_EQ(whole.Buffer.NumElements, 8U);

  const auto attempt = [&](ID3D11Buffer* buffer, const D3D11_UNORDERED_ACCESS_VIEW_DESC& desc) {
    return device->CreateUnorderedAccessView(buffer, &desc, nullptr);
  };
  EXPECT_EQ(attempt(plain.Get(), elements(DXGI_FORMAT_R32_UINT, 4, 4)), S_FALSE);
  EXPECT_REFUSED(device->CreateUnorderedAccessView(plain.Get(), nullptr, nullptr), E_INVALIDARG,
                 "structured");
  EXPECT_REFUSED(attempt(plain.Get(), elements(DXGI_FORMAT_R32_UINT, 4, 5)), E_INVALIDARG, "ends at byte 36");
  EXPECT_REFUSED(attempt(plain.Get(), elements(DXGI_FORMAT_R32_UINT, 0, 4, D3D11_BUFFER_UAV_FLAG_APPEND)),
                 E_INVALIDARG, "structured");
  EXPECT_REFUSED(attempt(plain.Get(), elements(DXGI_FORMAT_R32_TYPELESS, 0, 4, D3D11_BUFFER_UAV_FLAG_RAW)),
                 E_INVALIDARG, "ALLOW_RAW_VIEWS");
  EXPECT_REFUSED(attempt(structured.buffer.Get(), elements(DXGI_FORMAT_R32_UINT, 0, 4)), E_INVALIDARG,
                 "UNKNOWN");
  EXPECT_REFUSED(attempt(makeWords(Words(8), 0).Get(), elements(DXGI_FORMAT_R32_UINT, 0, 4)), E_INVALIDARG,
                 "BIND_UNORDERED_ACCESS");
}

TEST_P(Outputs, AnOutputTakesItsSubresourceFromEveryOtherSlot) {
  const Shared shared = makeShared();
  context->DSSetShaderResources(3, 1, shared.shader.GetAddressOf());
  bindToCompute(1, shared.secondLevel.Get());
  EXPECT_EQ(occupied(), ".c..t");
  bindToCompute(0, shared.unordered.Get());
  EXPECT_EQ(occupied(), "cc...");
  context->DSSetShaderResources(3, 1, shared.shader.GetAddressOf());
  EXPECT_EQ(occupied(), "cc...");
  context->OMSetRenderTargets(1, shared.target.GetAddressOf(), nullptr);
  EXPECT_EQ(occupied(), ".c.r.");
  bindToDraws(1, shared.unordered.Get());
  EXPECT_EQ(occupied(), ".cu..");
  bindToCompute(0, shared.unordered.Get());
  EXPECT_EQ(occupied(), "cc...");
  bindToCompute(1, shared.unordered.Get());
  EXPECT_EQ(occupied(), ".c...");
}

TEST_P(Outputs, TargetsAndViewsShareTheirSlotNumbers) {
  const Shared a = makeShared();
  const Shared b = makeShared();
  const auto setBoth = [&](UINT slot, const Shared& views) {
    context->OMSetRenderTargetsAndUnorderedAccessViews(1, a.target.GetAddressOf(), nullptr, slot, 1,
                                                       views.unordered.GetAddressOf(), nullptr);
  };
  EXPECT_REPORTED(setBoth(0, b), "Slot 0");
  EXPECT_REPORTED(setBoth(1, a), "share a subresource");
  EXPECT_EQ(occupied(), ".....");
  setBoth(1, b);
  EXPECT_EQ(occupied(), "..ur.");
  context->OMSetRenderTargetsAndUnorderedAccessViews(0, nullptr, nullptr, 0,
                                                     D3D11_KEEP_UNORDERED_ACCESS_VIEWS, nullptr, nullptr);
  EXPECT_EQ(occupied(), "..u..");
  context->OMSetRenderTargets(1, a.target.GetAddressOf(), nullptr);
  EXPECT_EQ(occupied(), "...r.");
  bindToDraws(0, b.unordered.Get());
  EXPECT_EQ(occupied(), ".....");

  ID3D11UnorderedAccessView* const twice[] = {a.unordered.Get(), a.unordered.Get()};
  EXPECT_REPORTED(context->CSSetUnorderedAccessViews(0, 2, twice, nullptr), "share a subresource");
  EXPECT_REPORTED(bindToCompute(64, a.unordered.Get()), "only 64");
  EXPECT_EQ(occupied(), ".....");
}

TEST_P(Outputs, AStreamOutputBufferIsNoInput) {
  const auto buffer =
      makeWords(Words(4), D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER);
  const auto inputs = [&] {
    ComPtr<ID3D11Buffer> vertices;
    ComPtr<ID3D11Buffer> indices;
    context->IAGetVertexBuffers(0, 1, &vertices, nullptr, nullptr);
    context->IAGetIndexBuffer(&indices, nullptr, nullptr);
    return (vertices ? 1 : 0) + (indices ? 1 : 0);
  };
  const auto bindInputs = [&] {
    useVertexBuffer(buffer.Get(), 0);
    context->IASetIndexBuffer(buffer.Get(), DXGI_FORMAT_R32_UINT, 0);
  };
  bindInputs();
  EXPECT_REPORTED(streamTo(buffer.Get(), 2), "multiple of 4");
  EXPECT_EQ(inputs(), 2);
  streamTo(buffer.Get(), 0);
  EXPECT_EQ(inputs(), 0);
  bindInputs();
  EXPECT_EQ(inputs(), 0);
  context->SOSetTargets(0, nullptr, nullptr);
  bindInputs();
  EXPECT_EQ(inputs(), 2);
}

TEST_P(Outputs, TheCountBelongsToTheViewAndIsSetOnBinding) {
  const Unordered list = makeUnordered(8, D3D11_BUFFER_UAV_FLAG_APPEND);
  context->CSSetShader(
      makeCompute("AppendStructuredBuffer<uint> list; [numthreads(1, 1, 1)] void main() { list.Append(9); }")
          .Get(),
      nullptr, 0);
  EXPECT_EQ(countOf(list), 0U);
  bindToCompute(0, list.view.Get(), 2);
  context->Dispatch(3, 1, 1);
  context->Flush();
  bindToCompute(0, nullptr);
  bindToCompute(0, list.view.Get());
  context->Dispatch(1, 1, 1);
  EXPECT_EQ(countOf(list), 6U);
  bindToCompute(0, list.view.Get(), 0);
  context->Dispatch(1, 1, 1);
  EXPECT_EQ(countOf(list), 1U);
  EXPECT_EQ(wordsOf(list.buffer), (Words{9, 0, 9, 9, 9, 9, 0, 0}));
  EXPECT_REPORTED(context->CopyStructureCount(list.buffer.Get(), 0, makeUnordered(1).view.Get()), "no count");
  EXPECT_REPORTED(context->CopyStructureCount(list.buffer.Get(), 32, list.view.Get()), "past the end");
}

TEST_P(Outputs, DrawsAndDispatchesKeepTheirOwnBindings) {
  const Unordered drawn = makeUnordered(2);
  const Unordered dispatched = makeUnordered(2);
  const std::string declarations = "RWStructuredBuffer<uint> words : register(u63); uint slot, value;";
  useVertexShader(declarations + "float4 main() : SV_Position { words[slot] = value; return 0; }");
  context->CSSetShader(
      makeCompute(declarations + "[numthreads(1, 1, 1)] void main() { words[slot] = value + 1; }").Get(),
      nullptr, 0);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  const auto constants = makeWords(Words(4), D3D11_BIND_CONSTANT_BUFFER);
  context->VSSetConstantBuffers(0, 1, constants.GetAddressOf());
  context->CSSetConstantBuffers(0, 1, constants.GetAddressOf());
  bindToDraws(63, drawn.view.Get());
  bindToCompute(63, dispatched.view.Get());
  for (const Uint4& values : {Uint4{0, 10}, Uint4{1, 20}}) {
    context->UpdateSubresource(constants.Get(), 0, nullptr, &values, 0, 0);
    context->Draw(1, 0);
    context->Dispatch(1, 1, 1);
  }
  EXPECT_EQ(wordsOf(drawn.buffer), (Words{10, 20}));
  EXPECT_EQ(wordsOf(dispatched.buffer), (Words{11, 21}));
}

TEST_P(Outputs, ClearsStayInsideTheView) {
  const auto buffer = makeWords({1, 1, 1, 1}, D3D11_BIND_UNORDERED_ACCESS);
  const auto view = [&](DXGI_FORMAT format, UINT element) {
    const auto desc = elements(format, element, 1);
    return unorderedView(buffer.Get(), &desc);
  };
  const Float4 color = {300, -200, -2.9F, 0.5F};
  context->ClearUnorderedAccessViewUint(view(DXGI_FORMAT_R8G8B8A8_UINT, 0).Get(),
                                        Uint4{0x101, 2, 3, 4}.data());
  context->ClearUnorderedAccessViewFloat(view(DXGI_FORMAT_R8G8B8A8_UNORM, 1).Get(), color.data());
  context1->ClearView(view(DXGI_FORMAT_R8G8B8A8_SINT, 2).Get(), color.data(), nullptr, 0);
  EXPECT_REPORTED(context->ClearUnorderedAccessViewFloat(view(DXGI_FORMAT_R32_UINT, 3).Get(), color.data()),
                  "integers");
  EXPECT_EQ(wordsOf(buffer), (Words{0x04030201, 0x800000FF, 0x00FE807F, 1}));
}

TEST_P(Outputs, StreamOutputAppendsAndDrawAutoTakesWhatWasWritten) {
  for (const bool bareSignature : {false, true}) {
    const auto first = makeWords(Words(7), D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_VERTEX_BUFFER);
    const auto second = makeWords(Words(5), D3D11_BIND_STREAM_OUTPUT);
    useStreamOutput(bareSignature);
    streamTo(first.Get(), 4);
    context->Draw(2, 0);
    streamTo(nullptr, 0);
    context->Flush();
    streamTo(first.Get(), kAppend);
    context->Draw(3, 0);
    EXPECT_EQ(wordsOf(first), (Words{0, 10, 11, 10, 11, 12, 0}));

    // 24 bytes are filled, which leaves four vertices after byte 8, and none after the end.
    streamTo(second.Get(), 0);
    for (const UINT offset : {8, 28}) {
      useVertexBuffer(first.Get(), offset);
      context->DrawAuto();
    }
    EXPECT_EQ(wordsOf(second), (Words{10, 11, 12, 13, 0}));
  }
  useVertexBuffer(makeWords(Words(4), D3D11_BIND_VERTEX_BUFFER).Get(), 0);
  EXPECT_REPORTED(context->DrawAuto(), "STREAM_OUTPUT");
}

TEST_P(Outputs, AStreamOffsetPastTheEndMeansAFullBuffer) {
  const auto first = makeWords(Words(3), D3D11_BIND_STREAM_OUTPUT | D3D11_BIND_VERTEX_BUFFER);
  const auto second = makeWords(Words(5), D3D11_BIND_STREAM_OUTPUT);
  useStreamOutput(false);
  streamTo(first.Get(), 0xFFFFFFFC);
  streamTo(second.Get(), 0);
  useVertexBuffer(first.Get(), 0);
  context->DrawAuto();
  EXPECT_EQ(wordsOf(second), (Words{10, 11, 12, 0, 0}));
}

TEST_P(Outputs, IndirectArgumentsAreReadWhenTheWorkRuns) {
  const auto arguments = makeWords(Words(10), 0, D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS);
  const Words records = {0, 2, 2, 0, 0, /* indexed: */ 2, 1, 1, 0, 0};
  const auto streamed = makeWords(Words(7), D3D11_BIND_STREAM_OUTPUT);
  useStreamOutput(false);
  useIndices(Words{5, 6, 7}, DXGI_FORMAT_R32_UINT);
  streamTo(streamed.Get(), 0);
  context->DrawInstancedIndirect(arguments.Get(), 4);
  context->UpdateSubresource(arguments.Get(), 0, nullptr, records.data(), 0, 0);
  context->DrawInstancedIndirect(arguments.Get(), 4);
  context->DrawIndexedInstancedIndirect(arguments.Get(), 20);
  EXPECT_EQ(wordsOf(streamed), (Words{10, 11, 10, 11, 16, 17, 0}));

  const Unordered groups = makeUnordered(1);
  EXPECT_REPORTED(context->DispatchIndirect(arguments.Get(), 20), "CSSetShader");
  context->CSSetShader(
      makeCompute(
          "RWStructuredBuffer<uint> n; [numthreads(5, 1, 1)] void main() { InterlockedAdd(n[0], 1); }")
          .Get(),
      nullptr, 0);
  bindToCompute(0, groups.view.Get());
  context->DispatchIndirect(arguments.Get(), 20);
  EXPECT_EQ(wordsOf(groups.buffer), Words{2 * 5});

  EXPECT_REPORTED(context->DrawInstancedIndirect(streamed.Get(), 0), "DRAWINDIRECT_ARGS");
  EXPECT_REPORTED(context->DrawInstancedIndirect(arguments.Get(), 2), "multiple of 4");
  EXPECT_REPORTED(context->DrawIndexedInstancedIndirect(arguments.Get(), 24), "past the end");
  EXPECT_REPORTED(context->DispatchIndirect(nullptr, 0), "null");
}

TEST_P(Outputs, Level11HasEightSlotsInTwoStages) {
  ComPtr<ID3D11Device> older;
  check(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_REFERENCE, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                          &older, nullptr, nullptr));
  const auto vertex =
      compile("RWBuffer<uint> u; float4 main() : SV_Position { u[0] = 1; return 0; }", "main", "vs_5_0");
  const auto compute = compile(
      "RWBuffer<uint> u : register(u8); [numthreads(1, 1, 1)] void main() { u[0] = 1; }", "main", "cs_5_0");
  EXPECT_REFUSED(
      older->CreateVertexShader(vertex->GetBufferPointer(), vertex->GetBufferSize(), nullptr, nullptr),
      E_INVALIDARG, "11_1");
  EXPECT_REFUSED(
      older->CreateComputeShader(compute->GetBufferPointer(), compute->GetBufferSize(), nullptr, nullptr),
      E_INVALIDARG, "u7");
}

}  // namespace
}  // namespace weft::test
