// The debug layer: each mistake gives Microsoft's identifier, and a correct program gives none.
#include <d3d11sdklayers.h>

#include <cstdlib>

#include "context_fixture.h"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

/// A base class, so that the variable is set before the device is made.
struct ForcedLayer {
  ForcedLayer() { ::setenv("WEFT_DEBUG", "1", 1); }
};

constexpr const char* kSampling = R"(
  Texture2D albedo : register(t2); SamplerState linearWrap : register(s1);
  float4 main() : SV_Target { return albedo.Sample(linearWrap, float2(0.5, 0.5)); })";

class DebugLayer : ForcedLayer, public ContextTest {
 protected:
  DebugLayer() {
    ::unsetenv("WEFT_DEBUG");
    check(device.As(&queue));
    useTarget(4, 4);
    useStandardPipeline();
    useVertices(0, std::vector<Vertex>(3), sizeof(Vertex));
  }

  /// Empties the queue.
  std::vector<std::pair<D3D11_MESSAGE_ID, std::string>> take() {
    std::vector<std::pair<D3D11_MESSAGE_ID, std::string>> all;
    for (UINT64 i = 0; i < queue->GetNumStoredMessages(); ++i) {
      SIZE_T size = 0;
      check(queue->GetMessage(i, nullptr, &size));
      std::vector<D3D11_MESSAGE> room(size / sizeof(D3D11_MESSAGE) + 1);
      check(queue->GetMessage(i, room.data(), &size));
      all.emplace_back(room[0].ID, room[0].pDescription);
    }
    queue->ClearStoredMessages();
    return all;
  }

  template <typename T>
  static ComPtr<T> named(ComPtr<T> object, std::string_view name) {
    check(object->SetPrivateData(WKPDID_D3DDebugObjectName, name.size(), name.data()));
    return object;
  }

  ComPtr<ID3D11Texture2D> bricks(DXGI_FORMAT format = DXGI_FORMAT_R32_FLOAT) {
    return named(makeTexture(1, 1, format, uint32_t{0}), "Bricks");
  }

  ComPtr<ID3D11InfoQueue> queue;
};
WEFT_ON_EVERY_ADAPTER(DebugLayer);

/// Expects the call to store one message, with that identifier and those words, and to print one line.
#define EXPECT_FOUND(call, id, words)                                                                  \
  do {                                                                                                 \
    const std::string printed = messagesOf([&] { call; });                                             \
    EXPECT_THAT(take(), testing::ElementsAre(testing::Pair(D3D11_MESSAGE_ID_##id, HasSubstr(words)))); \
    EXPECT_THAT(printed, AllOf(HasSubstr(words), HasSubstr(#id)));                                     \
    EXPECT_EQ(std::ranges::count(printed, '\n'), 1);                                                   \
  } while (false)

TEST_P(DebugLayer, ACorrectProgramHearsNothing) {
  usePixelShader(kSampling);
  useTexture(bricks().Get(), 2);
  useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR), 1);
  useIndices(std::vector<uint16_t>{1, 2, 3, 0xFFFF}, DXGI_FORMAT_R16_UINT);
  EXPECT_EQ(messagesOf([&] {
              context->Draw(3, 0);
              context->Draw(0, 99);
              context->DrawIndexed(4, 0, -1);
              usePixelShader(R"(
                Texture2D optional : register(t7);
                float4 main(float4 p : SV_Position, bool front : SV_IsFrontFace) : SV_Target {
                  [branch] if (p.x > 99 && front) return optional.Load(0);
                  return 0;
                })");
              context->Draw(3, 0);
            }),
            "");
  EXPECT_THAT(take(), IsEmpty());
}

TEST_P(DebugLayer, ALayoutMustHaveEachSemantic) {
  const std::string source = "float4 main(float4 p : PLACE) : SV_Position { return p; }";
  const auto code = compile(source, "main", "vs_5_0");
  const D3D11_INPUT_ELEMENT_DESC element = {"POSITION", 0, DXGI_FORMAT_R32_FLOAT};
  EXPECT_FOUND(
      device->CreateInputLayout(&element, 1, code->GetBufferPointer(), code->GetBufferSize(), nullptr),
      CREATEINPUTLAYOUT_MISSINGELEMENT, "PLACE0");
  ComPtr<ID3D11VertexShader> shader;
  check(device->CreateVertexShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader));
  context->VSSetShader(named(shader, "Skin").Get(), nullptr, 0);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_SHADER_LINKAGE_SEMANTICNAME_NOT_FOUND, "vertex shader 'Skin'");
  context->IASetInputLayout(nullptr);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_INPUTLAYOUT_NOT_SET, "IASetInputLayout");
}

TEST_P(DebugLayer, StageSignaturesMustMatch) {
  useVertexShader("void main(out float4 p : SV_Position, out float2 uv : UV) { p = 0; uv = 0; }");
  const auto drawWith = [&](const std::string& inputs) {
    usePixelShader("float4 main(" + inputs + ") : SV_Target { return v.x; }");
    context->Draw(3, 0);
  };
  EXPECT_FOUND(drawWith("float4 p : SV_Position, float2 v : NORMAL"),
               DEVICE_SHADER_LINKAGE_SEMANTICNAME_NOT_FOUND, "NORMAL0");
  EXPECT_FOUND(drawWith("float2 v : UV"), DEVICE_SHADER_LINKAGE_REGISTERINDEX, "writes it to register 1");
  EXPECT_FOUND(drawWith("float4 p : SV_Position, float3 v : UV"), DEVICE_SHADER_LINKAGE_REGISTERMASK, "xyz");
  EXPECT_FOUND(drawWith("float4 p : SV_Position, uint2 v : UV"), DEVICE_SHADER_LINKAGE_COMPONENTTYPE,
               "as uint");
}

TEST_P(DebugLayer, APixelShaderIsNotLinkedWhenNothingIsRasterized) {
  const std::string source = "float main() : DATA { return 1; }";
  useVertexShader(source);
  const auto code = compile(source, "main", "vs_5_0");
  const D3D11_SO_DECLARATION_ENTRY entry = {0, "DATA", 0, 0, 1, 0};
  ComPtr<ID3D11GeometryShader> shader;
  check(device->CreateGeometryShaderWithStreamOutput(code->GetBufferPointer(), code->GetBufferSize(), &entry,
                                                     1, nullptr, 0, D3D11_SO_NO_RASTERIZED_STREAM, nullptr,
                                                     &shader));
  context->GSSetShader(shader.Get(), nullptr, 0);
  context->RSSetViewports(0, nullptr);
  context->Draw(3, 0);
  EXPECT_THAT(take(), IsEmpty());
}

TEST_P(DebugLayer, VerticesAndIndicesMustExist) {
  const auto vertices =
      named(makeBuffer(D3D11_BIND_VERTEX_BUFFER, std::vector<Vertex>(3), D3D11_USAGE_DYNAMIC), "Mesh");
  const UINT stride = sizeof(Vertex), offset = 0;
  context->IASetVertexBuffers(0, 1, vertices.GetAddressOf(), &stride, &offset);
  EXPECT_FOUND(context->Draw(3, 1), DEVICE_DRAW_VERTEX_BUFFER_TOO_SMALL, "'Mesh' in slot 0 holds 3");
  EXPECT_FOUND(context->DrawIndexed(3, 0, 0), DEVICE_DRAW_INDEX_BUFFER_NOT_SET, "IASetIndexBuffer");

  const auto indices = named(makeWords({0, 1, 2}, D3D11_BIND_INDEX_BUFFER), "Faces");
  context->IASetIndexBuffer(indices.Get(), DXGI_FORMAT_R32_UINT, 0);
  EXPECT_FOUND(context->DrawIndexed(6, 0, 0), DEVICE_DRAW_INDEX_BUFFER_TOO_SMALL, "'Faces' holds 3");
  EXPECT_FOUND(context->DrawIndexed(3, 1U << 30, 0), DEVICE_DRAW_INDEX_BUFFER_TOO_SMALL, "wrap around");
  EXPECT_FOUND(context->DrawIndexed(3, 0, -1), DEVICE_DRAW_VERTEX_BUFFER_TOO_SMALL, "base vertex of -1");
  context->UpdateSubresource(indices.Get(), 0, nullptr, Words{0, 77, 2}.data(), 0, 0);
  EXPECT_FOUND(context->DrawIndexed(3, 0, 0), DEVICE_DRAW_VERTEX_BUFFER_TOO_SMALL, "the index 77");

  useVertices(0, std::vector<Vertex>(3), sizeof(Float4));
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_VERTEX_BUFFER_STRIDE_TOO_SMALL, "stride of 16");
  context->IASetVertexBuffers(0, 1, nullptr, nullptr, nullptr);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_VERTEX_BUFFER_NOT_SET, "slot 0");
}

TEST_P(DebugLayer, ADrawNeedsATargetAViewportAndATopology) {
  context->OMSetRenderTargets(0, nullptr, nullptr);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_RENDERTARGETVIEW_NOT_SET, "OMSetRenderTargets");
  useTarget(4, 4);
  D3D11_RASTERIZER_DESC scissored = noCulling();
  scissored.ScissorEnable = TRUE;
  useState(scissored);
  EXPECT_THAT(messagesOf([&] { context->Draw(3, 0); }), HasSubstr("RSSetScissorRects. [warning]"));
  EXPECT_THAT(take(),
              testing::ElementsAre(testing::Pair(D3D11_MESSAGE_ID_UNKNOWN, HasSubstr("ScissorEnable"))));
  useState(noCulling());
  useViewport({0, 0, 0, 4, 0, 1});
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_VIEWPORT_NOT_SET, "is 0x4");
  context->RSSetViewports(0, nullptr);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_VIEWPORT_NOT_SET, "RSSetViewports");
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_UNDEFINED);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_INVALID_PRIMITIVETOPOLOGY, "IASetPrimitiveTopology");
}

TEST_P(DebugLayer, TexturesAndSamplersMustBeBoundAndSuitTheShader) {
  usePixelShader(kSampling);
  useTexture(bricks().Get(), 2);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_SAMPLER_NOT_SET, "linearWrap (s1)");
  useSampler(sampling(D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT), 1);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_SAMPLER_MISMATCH, "has a comparison filter");
  useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_POINT), 1);
  context->PSSetShaderResources(2, 1, nullptr);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_SHADERRESOURCEVIEW_NOT_SET,
               "slot 2 with PSSetShaderResources");
  useTexture(bricks(DXGI_FORMAT_R32_UINT).Get(), 2);
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_RESOURCE_RETURN_TYPE_MISMATCH, "'Bricks'");

  useTexture(bricks().Get(), 2);
  usePixelShader("Texture3D t : register(t2); float4 main() : SV_Target { return t.Load(0); }");
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_VIEW_DIMENSION_MISMATCH, "'Bricks' is a Texture2D");
  usePixelShader(R"(
    Texture2D t : register(t2); SamplerComparisonState s : register(s1);
    float4 main() : SV_Target { return t.SampleCmp(s, float2(0, 0), 0.5); })");
  EXPECT_FOUND(context->Draw(3, 0), DEVICE_DRAW_SAMPLER_MISMATCH, "has no comparison filter");
}

TEST_P(DebugLayer, DispatchesAndDeferredDrawsAreChecked) {
  context->CSSetShader(
      makeCompute("RWBuffer<uint> sums; [numthreads(1, 1, 1)] void main() { sums[0] = 1; }").Get(), nullptr,
      0);
  EXPECT_FOUND(context->Dispatch(1, 1, 1), DEVICE_UNORDEREDACCESSVIEW_NOT_SET, "sums (u0)");
  ComPtr<ID3D11DeviceContext> deferred;
  ComPtr<ID3D11CommandList> list;
  check(device->CreateDeferredContext(0, &deferred));
  deferred->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
  deferred->VSSetShaderResources(0, 1, target.shaderView.GetAddressOf());
  check(deferred->FinishCommandList(FALSE, &list));
  EXPECT_FOUND(context->ExecuteCommandList(list.Get(), TRUE), DEVICE_VSSETSHADERRESOURCES_HAZARD, "slot 0");
}

TEST_P(DebugLayer, ATextureIsNotReadAndWrittenAtOnce) {
  const std::wstring_view name = L"Scène";
  check(
      target.texture->SetPrivateData(WKPDID_D3DDebugObjectNameW, name.size() * sizeof(wchar_t), name.data()));
  EXPECT_FOUND(context->PSSetShaderResources(3, 1, target.shaderView.GetAddressOf()),
               DEVICE_PSSETSHADERRESOURCES_HAZARD, "texture 'Scène'");
  context->OMSetRenderTargets(0, nullptr, nullptr);
  context->PSSetShaderResources(3, 1, target.shaderView.GetAddressOf());
  EXPECT_FOUND(context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr),
               DEVICE_OMSETRENDERTARGETS_HAZARD, "pixel stage");
}

TEST_P(DebugLayer, AnImmutableResourceIsNotWritten) {
  const Float4 data = {};
  const auto fixed = named(makeBuffer(D3D11_BIND_VERTEX_BUFFER, data, D3D11_USAGE_IMMUTABLE), "Fixed");
  const auto other = makeBuffer(D3D11_BIND_VERTEX_BUFFER, data);
  D3D11_MAPPED_SUBRESOURCE mapped;
  EXPECT_FOUND(context->UpdateSubresource(fixed.Get(), 0, nullptr, &data, 0, 0),
               UPDATESUBRESOURCE_INVALIDDESTINATIONSTATE, "buffer 'Fixed'");
  EXPECT_FOUND(context->CopyResource(fixed.Get(), other.Get()), COPYRESOURCE_INVALIDDESTINATIONSTATE,
               "'Fixed'");
  EXPECT_FOUND(context->CopySubresourceRegion(fixed.Get(), 0, 0, 0, 0, other.Get(), 0, nullptr),
               COPYSUBRESOURCEREGION_INVALIDDESTINATIONSTATE, "'Fixed'");
  EXPECT_FOUND(context->Map(fixed.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped), RESOURCE_MAP_INVALIDMAPTYPE,
               "'Fixed' is IMMUTABLE");
  EXPECT_FOUND(device->CreateBuffer(nullptr, nullptr, nullptr), CREATEBUFFER_INVALIDARG_RETURN, "null");
}

TEST_P(DebugLayer, ARefusalHasTheIdentifierOfWhatIsWrong) {
  D3D11_BLEND_DESC blend = blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE);
  blend.RenderTarget[0].SrcBlendAlpha = D3D11_BLEND_SRC_COLOR;
  EXPECT_FOUND(device->CreateBlendState(&blend, nullptr), CREATEBLENDSTATE_INVALIDSRCBLENDALPHA,
               "colour factor");
  blend.RenderTarget[0].SrcBlend = {};
  EXPECT_FOUND(device->CreateBlendState(&blend, nullptr), CREATEBLENDSTATE_INVALIDSRCBLEND, "SrcBlend is 0");

  const auto texture = bricks();
  const D3D11_BOX box = {0, 0, 0, 2, 1, 1};
  EXPECT_FOUND(context->CopySubresourceRegion(texture.Get(), 0, 0, 0, 0, texture.Get(), 1, nullptr),
               COPYSUBRESOURCEREGION_INVALIDSOURCESUBRESOURCE, "has only 1");
  EXPECT_FOUND(context1->CopySubresourceRegion1(bricks().Get(), 0, 0, 0, 0, texture.Get(), 0, &box, 0),
               COPYSUBRESOURCEREGION_INVALIDSOURCEBOX, "does not fit");
  EXPECT_FOUND(context->GetData(makeQuery(D3D11_QUERY_EVENT).Get(), nullptr, 0, 0),
               QUERY_GETDATA_INVALID_CALL, "call End");
  EXPECT_FOUND(
      context->DrawInstancedIndirect(makeWords(Words(4), 0, D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS).Get(), 4),
      DEVICE_DRAWINDIRECT_OFFSET_OVERFLOW, "16 bytes from offset 4");
}

TEST_P(DebugLayer, RepeatsArePrintedOnceAndDeniedOnesNever) {
  const auto lines = [&](auto body) { return std::ranges::count(messagesOf(body), '\n'); };
  EXPECT_EQ(lines([&] {
              for (int i = 0; i < 50; ++i) context->Draw(4, 0);
            }),
            1);
  EXPECT_EQ(take().size(), 50U);
  EXPECT_EQ(lines([&] {
              for (UINT i = 0; i < 50; ++i) context->Draw(5 + i, 0);
            }),
            19);
  EXPECT_EQ(take().size(), 50U);

  D3D11_MESSAGE_ID id = D3D11_MESSAGE_ID_DEVICE_DRAW_VIEWPORT_NOT_SET;
  D3D11_INFO_QUEUE_FILTER deny = {.DenyList = {.NumIDs = 1, .pIDList = &id}};
  check(queue->AddStorageFilterEntries(&deny));
  context->RSSetViewports(0, nullptr);
  EXPECT_EQ(lines([&] { context->Draw(3, 0); }), 0);
  EXPECT_THAT(take(), IsEmpty());
}

TEST_P(DebugLayer, LiveObjectsAreThoseThatTheProgramHolds) {
  ComPtr<ID3D11Debug> debug;
  check(device.As(&debug));
  auto leaked = bricks();
  target = {};
  context.Reset();
  context1.Reset();
  EXPECT_FOUND(debug->ReportLiveDeviceObjects(D3D11_RLDO_DETAIL), LIVE_TEXTURE2D, "texture 'Bricks'");
  EXPECT_FOUND(debug->ReportLiveDeviceObjects(D3D11_RLDO_SUMMARY), LIVE_OBJECT_SUMMARY, "1 of");
  leaked.Reset();
  check(debug->ReportLiveDeviceObjects(D3D11_RLDO_DETAIL));
  EXPECT_THAT(take(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
