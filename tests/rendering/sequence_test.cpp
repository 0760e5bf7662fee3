// Each command sees the state and the results of those before it, however an adapter groups them.
#include <gmock/gmock.h>

#include <numeric>

#include "support/fixture.h"

namespace weft::test {
namespace {

using testing::Each;

class Sequence : public AdapterTest {
 protected:
  template <typename T>
  void discard(ID3D11Buffer* buffer, const T& value) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context->Map(buffer, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    std::memcpy(mapped.pData, &value, sizeof value);
    context->Unmap(buffer, 0);
  }

  /// Draws over one column of a target that is a single row.
  void fillColumn(float x, float red = 1) {
    useViewport({x, 0, 1, 1, 0, 1});
    fill({red});
  }
};

TEST_P(Sequence, ThousandsOfDrawsKeepTheirOwnConstantsTheirDepthAndOneQuery) {
  constexpr UINT kEdge = 64;
  constexpr UINT kPixels = kEdge * kEdge;
  useTarget(kEdge, kEdge, DXGI_FORMAT_R32_FLOAT);
  useDepthTarget();
  useVertexShader(R"(
    float4 place;
    float4 main() : SV_Position { return float4((place.xy + 0.5) / float2(32, -32) + float2(-1, 1), 0.5, 1); })");
  usePixelShader("float4 place; float main() : SV_Target { return place.z; }");
  const auto constants = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4(), D3D11_USAGE_DYNAMIC);
  context->VSSetConstantBuffers(0, 1, constants.GetAddressOf());
  context->PSSetConstantBuffers(0, 1, constants.GetAddressOf());
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  ComPtr<ID3D11Query> query;
  const D3D11_QUERY_DESC occlusion = {D3D11_QUERY_OCCLUSION};
  check(device->CreateQuery(&occlusion, &query));

  // The second time round, every point fails the depth test.
  context->Begin(query.Get());
  for (UINT i = 0; i < kPixels + kPixels / 4; ++i) {
    const UINT row = i % kPixels / kEdge;
    discard(constants.Get(), Float4{1.0F * (i % kEdge), 1.0F * row, 1.0F + i});
    context->Draw(1, 0);
  }
  context->End(query.Get());

  std::vector<float> expected(kPixels);
  std::iota(expected.begin(), expected.end(), 1.0F);
  EXPECT_EQ(read().all<float>(), expected);
  UINT64 passed = 0;
  EXPECT_EQ(context->GetData(query.Get(), &passed, sizeof passed, 0), S_OK);
  EXPECT_EQ(passed, kPixels);
}

TEST_P(Sequence, ARunOfDrawsMayChangeEitherStagesConstantsItsTextureAndItsKindOfDraw) {
  constexpr UINT kDraws = 3000;
  useTarget(kDraws, 1, DXGI_FORMAT_R32_FLOAT);
  useVertexShader(R"(
    float column;
    void main(uint id : SV_VertexID, out float4 position : SV_Position, out float vertex : VERTEX) {
      position = float4((column + 0.5) / 1500 - 1, 0, 0.5, 1);
      vertex = id;
    })");
  usePixelShader(R"(
    Texture2D t;
    float added;
    float main(float4 position : SV_Position, nointerpolation float vertex : VERTEX) : SV_Target {
      return vertex + t.Load(0).x + added;
    })");
  const auto column = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4(), D3D11_USAGE_DYNAMIC);
  const auto added = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4(), D3D11_USAGE_DYNAMIC);
  context->VSSetConstantBuffers(0, 1, column.GetAddressOf());
  context->PSSetConstantBuffers(0, 1, added.GetAddressOf());
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  useIndices(std::vector<uint16_t>{1, 2, 3}, DXGI_FORMAT_R16_UINT);
  const std::array textures = {makeView(makeTexture(1, 1, DXGI_FORMAT_R32_FLOAT, 10.0F).Get()),
                               makeView(makeTexture(1, 1, DXGI_FORMAT_R32_FLOAT, 20.0F).Get())};

  std::vector<float> expected;
  UINT texture = 0, hundreds = 0;
  for (UINT i = 0; i < kDraws; ++i) {
    discard(column.Get(), Float4{1.0F * i});
    if (i < kDraws / 2 && i % 5 == 0) discard(added.Get(), Float4{100.0F * (hundreds = i)});
    if (i >= kDraws / 2 && i % 37 == 0) texture ^= 1;
    context->PSSetShaderResources(0, 1, textures[texture].GetAddressOf());
    const bool indexed = i % 11 > 2;
    const UINT start = i % 97 == 0 ? 3 : i % 3;  // The last is past the buffer.
    indexed ? context->DrawIndexed(1, start, 0) : context->Draw(1, 0);
    expected.push_back((indexed && start < 3 ? start + 1 : 0) + 10 * (texture + 1) + 100 * hundreds);
  }
  EXPECT_EQ(read().all<float>(), expected);
}

TEST_P(Sequence, ShadersWithAlikeBindingsReadTheirOwnSlots) {
  useTarget(5, 1);
  useStandardPipeline();
  const auto useSlot = [&](const std::string& slot) {
    usePixelShader("Texture2D t : register(t" + slot + "); cbuffer C : register(b" + slot +
                   ") { float added; }; float4 main() : SV_Target { return t.Load(0) + added; }");
  };
  const auto one = makeTexture(1, 1, DXGI_FORMAT_R32_FLOAT, 1.0F);
  const auto two = makeTexture(1, 1, DXGI_FORMAT_R32_FLOAT, 2.0F);
  useTexture(one.Get(), 0);
  useTexture(two.Get(), 1);
  useConstants(Float4{0}, 0);
  useConstants(Float4{4}, 1);
  useSlot("0");
  fillColumn(0);
  useSlot("1");
  fillColumn(1);
  useTexture(one.Get(), 1);
  fillColumn(2);
  useSlot("0");
  fillColumn(3);
  useSlot("2");
  fillColumn(4);
  EXPECT_EQ(picture(), "1651.");
}

TEST_P(Sequence, ThreeStagesReadFourteenConstantBuffersEach) {
  constexpr UINT kCount = D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT;
  std::string prelude;
  std::string sum = "0";
  for (UINT i = 0; i < kCount; ++i) {
    const std::string n = std::to_string(i);
    prelude.append("cbuffer C")
        .append(n)
        .append(" : register(b")
        .append(n)
        .append(") { float v" + n + "; };");
    sum += " + v" + n;
  }
  prelude += "struct V { float4 p : SV_Position; float4 c : COLOR; }; float sum() { return " + sum + "; }";
  useTarget(2, 1);
  useVertexShader(prelude + "V main() { V v = {0, 0, 0, 1, sum(), 0, 0, 0}; return v; }");
  usePixelShader(prelude + "float4 main(V v) : SV_Target { return float4(v.c.xy, sum(), 0); }");
  const auto code = compile(prelude + R"([maxvertexcount(1)] void main(point V v[1], inout PointStream<V> s) {
    V w = v[0]; w.c.y = sum(); s.Append(w); })",
                            "main", "gs_5_0");
  ComPtr<ID3D11GeometryShader> geometry;
  check(device->CreateGeometryShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &geometry));
  context->GSSetShader(geometry.Get(), nullptr, 0);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);

  ComPtr<ID3D11Buffer> last;
  for (UINT i = 0; i < kCount; ++i) {
    last = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4{1.0F * (1U << i)}, D3D11_USAGE_DYNAMIC);
    context->VSSetConstantBuffers(i, 1, last.GetAddressOf());
    context->GSSetConstantBuffers(i, 1, last.GetAddressOf());
    context->PSSetConstantBuffers(i, 1, last.GetAddressOf());
  }
  useViewport({0, 0, 1, 1, 0, 1});
  context->Draw(1, 0);
  discard(last.Get(), Float4());
  useViewport({1, 0, 1, 1, 0, 1});
  context->Draw(1, 0);
  const Image image = read();
  EXPECT_TRUE(near(image.at(0), {16383, 16383, 16383, 0}, 0.01F));
  EXPECT_TRUE(near(image.at(1), {8191, 8191, 8191, 0}, 0.01F));
}

TEST_P(Sequence, TheLastClearBeforeADrawWinsAndOthersReachWhatItReads) {
  useTarget(3, 1);
  useStandardPipeline();
  const Target other = makeTarget(1, 1);
  useTexture(other.texture.Get());
  usePixelShader("Texture2D t; float4 main() : SV_Target { return t.Load(0); }");
  clear({1});
  context->ClearRenderTargetView(other.view.Get(), Float4{2}.data());
  clear({3});
  fillColumn(0);
  context->ClearRenderTargetView(other.view.Get(), Float4{4}.data());
  fillColumn(1);
  EXPECT_EQ(picture(), "243");
}

TEST_P(Sequence, AClearFillsADepthTargetThatIsLargerThanTheDraws) {
  useTarget(2, 1);
  useStandardPipeline();
  const DepthTarget depth = makeDepthTarget(4, 2, DXGI_FORMAT_D32_FLOAT);
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), depth.view.Get());
  context->ClearDepthStencilView(depth.view.Get(), D3D11_CLEAR_DEPTH, 0.25F, 0);
  fill();
  EXPECT_EQ(picture(), "..");
  EXPECT_THAT(read(depth.texture.Get()).all<float>(), Each(0.25F));
}

TEST_P(Sequence, IndicesPastADynamicBufferAreZeroThoughALaterDiscardFollowsIt) {
  using Indices = std::array<uint32_t, 16>;
  useTarget(3, 1);
  useStandardPipeline();
  useAddition();
  useVertices(0, std::vector{at(0.5F, 0.5F), at(1.5F, 0.5F), at(2.5F, 0.5F)}, sizeof(Vertex));
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  const auto indices = makeBuffer(D3D11_BIND_INDEX_BUFFER, Indices(), D3D11_USAGE_DYNAMIC);
  context->IASetIndexBuffer(indices.Get(), DXGI_FORMAT_R32_UINT, 0);
  ComPtr<ID3D11Buffer> arguments;
  const UINT record[] = {2, 1, 15, 0, 0};
  const D3D11_SUBRESOURCE_DATA data = {record};
  const D3D11_BUFFER_DESC desc = {.ByteWidth = sizeof record,
                                  .MiscFlags = D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS};
  check(device->CreateBuffer(&desc, &data, &arguments));

  // Each draw has the buffer's last index, and one that is missing.
  Indices contents;
  contents.fill(2);
  contents.back() = 1;
  for (int round = 0; round < 8; ++round) {
    discard(indices.Get(), contents);
    if (round % 2 == 0) context->DrawIndexed(2, 15, 0);
    if (round % 2 == 1) context->DrawIndexedInstancedIndirect(arguments.Get(), 0);
  }
  EXPECT_EQ(picture(), "88.");
}

WEFT_ON_EVERY_ADAPTER(Sequence);

}  // namespace
}  // namespace weft::test
