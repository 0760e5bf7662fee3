// Updates, maps, copies, mip generation and render to texture, and their order among draws (§5.6).
#include <numeric>

#include "support/fixture.h"

namespace weft::test {
namespace {

constexpr DXGI_FORMAT kRed = DXGI_FORMAT_R32_FLOAT;
constexpr UINT kReadAndDraw = D3D11_BIND_SHADER_RESOURCE | D3D11_BIND_RENDER_TARGET;

std::vector<float> counting(size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

class Transfers : public AdapterTest {
 protected:
  Transfers() {
    useTarget(4, 1);
    useStandardPipeline();
  }

  void fillColumn(float x) {
    useViewport({x, 0, 1, 1, 0, 1});
    fill();
  }

  void write(ID3D11Resource* resource, D3D11_MAP type, Bytes contents, size_t offset = 0) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context->Map(resource, 0, type, 0, &mapped));
    std::memcpy(static_cast<uint8_t*>(mapped.pData) + offset, contents.data, contents.size);
    context->Unmap(resource, 0);
  }

  void update(ID3D11Resource* resource, Bytes contents, const D3D11_BOX* box = nullptr) {
    context->UpdateSubresource(resource, 0, box, contents.data, contents.size, 0);
  }

  ComPtr<ID3D11Buffer> useConstantColor(D3D11_USAGE usage) {
    usePixelShader("float4 color; float4 main() : SV_Target { return color; }");
    auto buffer = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Float4{1}, usage);
    context->PSSetConstantBuffers(0, 1, buffer.GetAddressOf());
    return buffer;
  }

  void useFirstTexel(const std::string& scale = "1") {
    usePixelShader(
        "Texture2D t; SamplerState s; float4 main() : SV_Target { return t.SampleLevel(s, 0, 0) * " + scale +
        "; }");
  }

  ComPtr<ID3D11Texture2D> makeChain(DXGI_FORMAT format, UINT width, UINT height) {
    CD3D11_TEXTURE2D_DESC desc(format, width, height, 1, 0, kReadAndDraw);
    desc.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
    return makeTexture(desc);
  }
};
WEFT_ON_EVERY_ADAPTER(Transfers);

TEST_P(Transfers, EachDrawSeesTheConstantsOfItsTime) {
  const auto buffer = useConstantColor(D3D11_USAGE_DEFAULT);
  fillColumn(0);
  update(buffer.Get(), Float4{2});
  fillColumn(1);
  context->CopyResource(buffer.Get(), makeBuffer(0, Float4{3}, D3D11_USAGE_STAGING).Get());
  fillColumn(2);
  update(buffer.Get(), Float4{9});
  update(buffer.Get(), Float4{4});
  fillColumn(3);
  update(buffer.Get(), Float4{5});
  EXPECT_EQ(picture(), "1234");
  EXPECT_EQ(read(buffer.Get()).at(0)[0], 5);
}

TEST_P(Transfers, TenThousandDrawsEachHaveNewConstants) {
  constexpr UINT kEdge = 100;
  useTarget(kEdge, kEdge, kRed);
  useVertexShader(R"(
    float number;
    void main(out float4 position : SV_Position, out float4 color : COLOR) {
      position = float4((uint(number) % 100 + 0.5) / 50 - 1, 1 - (uint(number) / 100 + 0.5) / 50, 0, 1);
      color = number;
    })");
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  const std::vector<float> numbers = counting(size_t{kEdge} * kEdge);
  for (const D3D11_USAGE usage : {D3D11_USAGE_DYNAMIC, D3D11_USAGE_DEFAULT}) {
    const auto buffer = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, std::vector<float>(256), usage);
    context->VSSetConstantBuffers(0, 1, buffer.GetAddressOf());
    clear({-1});
    for (const float number : numbers) {
      const std::array<float, 256> constants = {number};
      if (usage == D3D11_USAGE_DYNAMIC) {
        write(buffer.Get(), D3D11_MAP_WRITE_DISCARD, constants);
      } else {
        update(buffer.Get(), constants);
      }
      context->Draw(1, 0);
    }
    EXPECT_TRUE(read().all<float>() == numbers) << usage;
  }
}

TEST_P(Transfers, ADiscardedBufferKeepsItsContentsAcrossManyFrames) {
  const auto lasting = useConstantColor(D3D11_USAGE_DYNAMIC);
  write(lasting.Get(), D3D11_MAP_WRITE_DISCARD, Float4{7});
  const std::vector<float> noise(16384, 3);
  const auto busy = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, noise, D3D11_USAGE_DYNAMIC);
  for (int frame = 0; frame < 40; ++frame) {
    for (int i = 0; i < 10; ++i) write(busy.Get(), D3D11_MAP_WRITE_DISCARD, noise);
    clear();
    fill();
    ASSERT_EQ(picture(), "7777") << frame;
  }
}

TEST_P(Transfers, DynamicVerticesAndIndicesAreAppendedToAndDiscarded) {
  const auto vertices = makeBuffer(D3D11_BIND_VERTEX_BUFFER, std::vector<Vertex>(2), D3D11_USAGE_DYNAMIC);
  const auto indices = makeBuffer(D3D11_BIND_INDEX_BUFFER, 0U, D3D11_USAGE_DYNAMIC);
  const UINT stride = sizeof(Vertex);
  const UINT offset = 0;
  context->IASetVertexBuffers(0, 1, vertices.GetAddressOf(), &stride, &offset);
  context->IASetIndexBuffer(indices.Get(), DXGI_FORMAT_R32_UINT, 0);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  for (UINT x = 0; x < 4; ++x) {
    const UINT index = x % 2;
    write(vertices.Get(), index == 0 ? D3D11_MAP_WRITE_DISCARD : D3D11_MAP_WRITE_NO_OVERWRITE,
          at(x + 0.5F, 0.5F, {x + 1.0F}), size_t{index} * stride);
    write(indices.Get(), D3D11_MAP_WRITE_DISCARD, index);
    context->DrawIndexed(1, 0, 0);
  }
  EXPECT_EQ(picture(), "1234");
}

TEST_P(Transfers, PartOfAVertexBufferIsUpdatedBetweenDraws) {
  const auto vertices = makeBuffer(D3D11_BIND_VERTEX_BUFFER, at(0.5F, 0.5F, {6}));
  const UINT zero = 0;
  context->IASetVertexBuffers(0, 1, vertices.GetAddressOf(), &zero, &zero);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  context->Draw(1, 0);
  const D3D11_BOX position = {0, 0, 0, sizeof(Float4), 1, 1};
  update(vertices.Get(), at(2.5F, 0.5F).position, &position);
  context->Draw(1, 0);
  EXPECT_EQ(picture(), "6.6.");
}

TEST_P(Transfers, EachDrawSeesTheTexelsOfItsTime) {
  useFirstTexel();
  const auto texture = makeTexture(1, 1, kRed, 1.0F);
  useTexture(texture.Get());
  fillColumn(0);
  update(texture.Get(), 2.0F);
  fillColumn(1);
  const auto dynamic = makeTexture(CD3D11_TEXTURE2D_DESC(kRed, 1, 1, 1, 1, D3D11_BIND_SHADER_RESOURCE,
                                                         D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE));
  useTexture(dynamic.Get());
  write(dynamic.Get(), D3D11_MAP_WRITE_DISCARD, 3.0F);
  fillColumn(2);
  write(dynamic.Get(), D3D11_MAP_WRITE_DISCARD, 4.0F);
  fillColumn(3);
  EXPECT_EQ(picture(), "1234");
}

TEST_P(Transfers, ACompressedTextureIsDecodedAgainAfterItChanges) {
  const auto withRed = [](uint16_t red) { return std::array<uint16_t, 4>{static_cast<uint16_t>(red << 11)}; };
  useFirstTexel("2");
  const auto texture = makeTexture(4, 4, DXGI_FORMAT_BC1_UNORM, withRed(31));
  useTexture(texture.Get());
  fillColumn(0);
  update(texture.Get(), withRed(0));
  fillColumn(1);
  context->CopyResource(texture.Get(), makeTexture(1, 1, DXGI_FORMAT_R32G32_UINT, withRed(31)).Get());
  fillColumn(2);
  EXPECT_EQ(picture(), "2.2.");
}

TEST_P(Transfers, ObjectsReleasedAfterADrawOutliveIt) {
  useFirstTexel();
  for (int x = 0; x < 4; ++x) {
    useTexture(makeTexture(64, 64, kRed, std::vector<float>(4096, x + 1)).Get());
    fillColumn(x);
  }
  context->ClearState();
  EXPECT_EQ(picture(), "1234");
}

TEST_P(Transfers, ClearsAndCopiesFallBetweenTheDrawsAroundThem) {
  const Target saved = makeTarget(4, 1);
  fillColumn(0);
  clear({2});
  fillColumn(1);
  context->CopyResource(saved.texture.Get(), target.texture.Get());
  fillColumn(2);
  const D3D11_BOX last = {3, 0, 0, 4, 1, 1};
  update(target.texture.Get(), Float4{5}, &last);
  EXPECT_EQ(picture(), "2115");
  clear({3});
  context->CopySubresourceRegion(target.texture.Get(), 0, 0, 0, 0, saved.texture.Get(), 0, &last);
  EXPECT_EQ(picture(), "2333");
  target = saved;
  EXPECT_EQ(picture(), "2122");
}

TEST_P(Transfers, TwoTargetsFeedEachOtherInTurn) {
  // Each pass reads the far side of the other target, so that no region depends only on itself.
  usePixelShader(
      "Texture2D t; float4 main(float4 p : SV_Position) : SV_Target { return t.Load(int3(150 - p.xy, 0)) + "
      "1; }");
  useTarget(150, 150, kRed);
  Target other = makeTarget(150, 150, kRed);
  const std::vector<float> start = counting(size_t{150} * 150);
  context->UpdateSubresource(target.texture.Get(), 0, nullptr, start.data(), 150 * sizeof(float), 0);
  for (int pass = 0; pass < 6; ++pass) {
    std::swap(target, other);
    context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
    context->PSSetShaderResources(0, 1, other.shaderView.GetAddressOf());
    fill();
  }
  const std::vector<float> result = read().all<float>();
  for (size_t i = 0; i < result.size(); ++i) ASSERT_EQ(result[i], start[i] + 6) << i;
}

TEST_P(Transfers, ATextureIsReadBeforeALaterClearAndAfterAnEarlierOne) {
  useFirstTexel();
  const Target source = makeTarget(1, 1);
  context->PSSetShaderResources(0, 1, source.shaderView.GetAddressOf());
  for (int x = 0; x < 4; ++x) {
    context->ClearRenderTargetView(source.view.Get(), Float4{x + 1.0F}.data());
    fillColumn(x);
  }
  EXPECT_EQ(picture(), "1234");
}

TEST_P(Transfers, ATextureBoundForOutputReadsAsUnbound) {
  usePixelShader("Texture2D t; float4 main() : SV_Target { return t.Load(0) + 1; }");
  clear({5});
  context->PSSetShaderResources(0, 1, target.shaderView.GetAddressOf());
  fillColumn(1);
  context->OMSetRenderTargets(0, nullptr, nullptr);
  context->PSSetShaderResources(0, 1, target.shaderView.GetAddressOf());
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
  fillColumn(2);
  EXPECT_EQ(picture(), "5115");
}

TEST_P(Transfers, OneLevelAndSliceIsDrawnWhileAnotherIsRead) {
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(kRed, 4, 4, 2, 2, kReadAndDraw),
                                   {std::vector<float>(16, 3), Float4(), std::vector<float>(16), Float4()});
  const CD3D11_RENDER_TARGET_VIEW_DESC output(D3D11_RTV_DIMENSION_TEXTURE2DARRAY, kRed, 1, 1, 1);
  const CD3D11_SHADER_RESOURCE_VIEW_DESC input(D3D11_SRV_DIMENSION_TEXTURE2D, kRed, 0, 1);
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(texture.Get(), &output, &view));
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  useTexture(texture.Get(), 0, &input);
  useFirstTexel("2");
  fill();
  EXPECT_EQ(read(texture.Get(), 3).at(0), (Float4{6, 6, 0, 0}));
  EXPECT_EQ(read(texture.Get(), 1).at(0), Float4());
  EXPECT_EQ(read(texture.Get(), 2).all<float>(), std::vector<float>(16));
}

TEST_P(Transfers, BoxesMoveBetweenLevelsAndHonourPitches) {
  const auto source = makeTexture(4, 4, kRed, counting(16));
  const auto destination = makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_TYPELESS, 6, 6, 1, 2),
                                       {std::vector<float>(36), std::vector<float>(9, -1)});
  const D3D11_BOX from = {1, 2, 0, 3, 4, 1};
  context->CopySubresourceRegion(destination.Get(), 1, 1, 0, 0, source.Get(), 0, &from);
  const D3D11_BOX to = {0, 1, 0, 1, 3, 1};
  const float padded[] = {20, 0, 0, 21};
  context->UpdateSubresource(destination.Get(), 1, &to, padded, 3 * sizeof(float), 0);
  EXPECT_EQ(read(destination.Get(), 1).all<float>(), (std::vector<float>{-1, 9, 10, 20, 13, 14, 21, -1, -1}));
  EXPECT_EQ(read(destination.Get(), 0).all<float>(), std::vector<float>(36));
}

TEST_P(Transfers, BytesMoveBetweenBuffersOfEveryUsage) {
  const auto immutable = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Float4{1, 2, 3, 4}, D3D11_USAGE_IMMUTABLE);
  const auto dynamic = makeBuffer(D3D11_BIND_VERTEX_BUFFER, 0.0F, D3D11_USAGE_DYNAMIC);
  const auto staging = makeBuffer(0, 0.0F, D3D11_USAGE_STAGING);
  const auto result = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Float4());
  const D3D11_BOX third = {8, 0, 0, 12, 1, 1};
  context->CopySubresourceRegion(result.Get(), 0, 0, 0, 0, immutable.Get(), 0, &third);
  write(dynamic.Get(), D3D11_MAP_WRITE_DISCARD, 5.0F);
  context->CopySubresourceRegion(result.Get(), 0, 4, 0, 0, dynamic.Get(), 0, nullptr);
  // The second map must wait for the copy that reads the first one's value.
  for (UINT i = 2; i < 4; ++i) {
    write(staging.Get(), D3D11_MAP_WRITE, 4.0F + i);
    context->CopySubresourceRegion(result.Get(), 0, 4 * i, 0, 0, staging.Get(), 0, nullptr);
  }
  EXPECT_EQ(read(result.Get()).at(0), (Float4{3, 5, 6, 7}));
}

TEST_P(Transfers, GenerateMipsAveragesWhatWasJustDrawn) {
  const auto texture = makeChain(kRed, 4, 2);
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(texture.Get(), nullptr, &view));
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  useViewport({0, 0, 4, 2, 0, 1});
  usePixelShader("float4 main(float4 p : SV_Position) : SV_Target { return p.x + 2 * p.y; }");
  fill();
  context->GenerateMips(makeView(texture.Get()).Get());

  useTarget(1, 1);
  useTexture(texture.Get());
  usePixelShader("Texture2D t; float4 main() : SV_Target { return t.Load(int3(0, 0, 2)); }");
  fill();
  EXPECT_EQ(picture(), "4");
  EXPECT_EQ(read(texture.Get(), 1).all<float>(), (std::vector<float>{3, 5}));
}

TEST_P(Transfers, GenerateMipsAveragesSrgbInLinearLight) {
  const auto texture = makeChain(DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, 2, 2);
  const uint32_t oneWhite[] = {0xFFFFFFFF, 0, 0, 0};
  context->UpdateSubresource(texture.Get(), 0, nullptr, oneWhite, 8, 0);
  context->GenerateMips(makeView(texture.Get()).Get());
  // A quarter is 137 in sRGB, and 64 in linear alpha.
  EXPECT_EQ(read(texture.Get(), 1).at<uint32_t>(0), 0x40898989U);
}

TEST_P(Transfers, GenerateMipsFillsOnlyTheViewsLevels) {
  const auto texture = makeChain(kRed, 8, 1);
  for (UINT level = 0; level < 4; ++level) {
    context->UpdateSubresource(texture.Get(), level, nullptr, std::vector<float>(8, level).data(), 32, 0);
  }
  const CD3D11_SHADER_RESOURCE_VIEW_DESC middle(D3D11_SRV_DIMENSION_TEXTURE2D, kRed, 1, 2);
  context->GenerateMips(makeView(texture.Get(), &middle).Get());
  Float4 levels;
  for (UINT level = 0; level < 4; ++level) levels[level] = read(texture.Get(), level).at<float>(0);
  EXPECT_EQ(levels, (Float4{0, 1, 1, 3}));
}

}  // namespace
}  // namespace weft::test
