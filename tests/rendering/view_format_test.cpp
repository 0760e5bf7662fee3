// Views of the formats that GPUs keep in some other way, or cannot view at all (§5, §19).
#include <bit>

#include "rendering/formats.h"
#include "rendering/srgb_tolerance.h"
#include "rendering/unordered.h"

namespace weft::test {
namespace {

class ViewFormats : public UnorderedTest {
 protected:
  ViewFormats() {
    useTarget(1, 1);
    useStandardPipeline();
  }

  void useExpression(const std::string& type, const std::string& expression) {
    usePixelShader(type + " t; SamplerState s; float4 main(float4 p : SV_Position) : SV_Target { return " +
                   expression + "; }");
  }

  Float4 evaluate(const std::string& type, const std::string& expression) {
    useExpression(type, expression);
    fill();
    return read().at(0);
  }

  void useBorder(const Float4& color) {
    D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_MIN_MAG_MIP_POINT, D3D11_TEXTURE_ADDRESS_BORDER);
    std::ranges::copy(color, desc.BorderColor);
    useSampler(desc);
  }

  /// Binds the second slice of a new depth target as t0.
  ComPtr<ID3D11DepthStencilView> useDepthAs(DXGI_FORMAT family, DXGI_FORMAT drawn, DXGI_FORMAT seen) {
    const auto texture = makeTexture(
        CD3D11_TEXTURE2D_DESC(family, 2, 2, 2, 1, D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE));
    const CD3D11_DEPTH_STENCIL_VIEW_DESC asTarget(D3D11_DSV_DIMENSION_TEXTURE2DARRAY, drawn, 0, 1, 1);
    ComPtr<ID3D11DepthStencilView> view;
    check(device->CreateDepthStencilView(texture.Get(), &asTarget, &view));
    const CD3D11_SHADER_RESOURCE_VIEW_DESC asTexture(D3D11_SRV_DIMENSION_TEXTURE2DARRAY, seen, 0, 1, 1, 1);
    useTexture(texture.Get(), 0, &asTexture);
    return view;
  }
};
WEFT_ON_EVERY_ADAPTER(ViewFormats);

TEST_P(ViewFormats, DepthIsReadAsItsBitsEachTimeThatItChanges) {
  const auto words = useDepthAs(DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_R32_UINT);
  for (const float depth : {0.25F, 0.625F}) {
    context->ClearDepthStencilView(words.Get(), D3D11_CLEAR_DEPTH, depth, 0);
    EXPECT_EQ(evaluate("Texture2DArray<uint>", "t.Load(0) >> 20")[0], std::bit_cast<uint32_t>(depth) >> 20);
  }
  const auto halves = useDepthAs(DXGI_FORMAT_R16_TYPELESS, DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_R16_SINT);
  context->ClearDepthStencilView(halves.Get(), D3D11_CLEAR_DEPTH, 1, 0);
  EXPECT_EQ(evaluate("Texture2DArray<int4>", "t.Load(0)"), (Float4{-1, 0, 0, 1}));
}

TEST_P(ViewFormats, StencilIsReadInGreen) {
  for (const auto [family, drawn, seen] :
       {std::array{DXGI_FORMAT_R24G8_TYPELESS, DXGI_FORMAT_D24_UNORM_S8_UINT,
                   DXGI_FORMAT_X24_TYPELESS_G8_UINT},
        std::array{DXGI_FORMAT_R32G8X24_TYPELESS, DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
                   DXGI_FORMAT_X32_TYPELESS_G8X24_UINT}}) {
    context->ClearDepthStencilView(useDepthAs(family, drawn, seen).Get(),
                                   D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 0.5F, 201);
    EXPECT_EQ(evaluate("Texture2DArray<uint4>", "t.Load(0)")[1], 201) << family;
  }
}

TEST_P(ViewFormats, EveryBufferFormatIsLoadedFromAnyElement) {
  Random random(1);
  for (const TestFormat& format : testFormats()) {
    if (!format.inVertices) continue;
    const std::vector<uint8_t> texels = format.randomTexels(random, 3);
    const CD3D11_SHADER_RESOURCE_VIEW_DESC desc(D3D11_SRV_DIMENSION_BUFFER, format.format, 1, 2);
    useTexture(makeBuffer(D3D11_BIND_SHADER_RESOURCE, texels).Get(), 0, &desc);
    const Float4 loaded = evaluate("Buffer<" + format.hlslType() + ">", "t[1]");
    const std::array<double, 4> expected = format.decode(&texels[size_t{2} * texelBytes(format.format)]);
    for (size_t c = 0; c < 4; ++c)
      EXPECT_NEAR(loaded[c], expected[c], std::abs(expected[c]) * 1e-6) << format.format;
  }
}

// §7.18.9.1
TEST_P(ViewFormats, TheBorderLacksTheChannelsThatTheFormatLacks) {
  useBorder({0.2F, 0.4F, 0.6F, 0.8F});
  const auto border = [&](DXGI_FORMAT format) {
    useTexture(makeTexture(2, 1, format, std::array<Float4, 2>()).Get());
    return evaluate("Texture2D", "t.SampleLevel(s, 3, 0)");
  };
  constexpr float kTolerance = 0.6F / 255;
  EXPECT_TRUE(near(border(DXGI_FORMAT_A8_UNORM), {0, 0, 0, 0.8F}, kTolerance));
  EXPECT_TRUE(near(border(DXGI_FORMAT_B8G8R8X8_UNORM), {0.2F, 0.4F, 0.6F, 1}, kTolerance));
  EXPECT_TRUE(near(border(DXGI_FORMAT_R8G8_B8G8_UNORM), {0.2F, 0.4F, 0.6F, 1}, kTolerance));
  EXPECT_TRUE(near(border(DXGI_FORMAT_R32G32B32_FLOAT), {0.2F, 0.4F, 0.6F, 1}));
}

TEST_P(ViewFormats, AStoredTexelIsRoundedAndFilledAsItsFormatSays) {
  const auto stored = [&](DXGI_FORMAT format) {
    const Unordered image = makeUnordered(
        makeTexture(CD3D11_TEXTURE2D_DESC(format, 1, 1, 1, 1, D3D11_BIND_UNORDERED_ACCESS)).Get());
    const Unordered loaded = makeElements(Float4(), sizeof(Float4));
    const std::string head =
        "RWTexture2D<unorm float4> u; RWStructuredBuffer<float4> o; [numthreads(1, 1, 1)] void main() {";
    dispatch(head + "u[uint2(0, 0)] = float4(0.2, 0.4, 0.6, 0.8); }", {image});
    dispatch(head + "o[0] = u[uint2(0, 0)]; }", {image, loaded});
    return contents<Float4>(loaded)[0];
  };
  EXPECT_TRUE(near(stored(DXGI_FORMAT_A8_UNORM), {0, 0, 0, 0.8F}));
  EXPECT_TRUE(near(stored(DXGI_FORMAT_B8G8R8X8_UNORM), {0.2F, 0.4F, 0.6F, 1}));
  EXPECT_TRUE(near(stored(DXGI_FORMAT_B5G6R5_UNORM), {6 / 31.0F, 25 / 63.0F, 19 / 31.0F, 1}));
}

// §5.3.9.5
TEST_P(ViewFormats, ATypelessTextureTakesAtomicsAsWordsAndIsSampledAsSrgb) {
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(
      DXGI_FORMAT_R8G8B8A8_TYPELESS, 1, 1, 1, 1, D3D11_BIND_UNORDERED_ACCESS | D3D11_BIND_SHADER_RESOURCE));
  const CD3D11_UNORDERED_ACCESS_VIEW_DESC words(D3D11_UAV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R32_UINT);
  dispatch(
      "RWTexture2D<uint> u; [numthreads(51, 1, 1)] void main() { InterlockedAdd(u[uint2(0, 0)], 0x01000105); "
      "}",
      {makeUnordered(texture.Get(), &words)});
  const CD3D11_SHADER_RESOURCE_VIEW_DESC srgb(D3D11_SRV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB);
  useTexture(texture.Get(), 0, &srgb);
  EXPECT_TRUE(near(evaluate("Texture2D", "t.Load(0)"), {1, static_cast<float>(srgbToLinear(0.2)), 0, 0.2F},
                   static_cast<float>(srgbTolerance(srgbToLinear(0.2)))));
}

TEST_P(ViewFormats, AVolumeIsDrawnToAtTheViewsLevelAndSlice) {
  const CD3D11_TEXTURE3D_DESC desc(DXGI_FORMAT_R32_FLOAT, 2, 2, 8, 2,
                                   D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE);
  ComPtr<ID3D11Texture3D> volume;
  check(device->CreateTexture3D(&desc, nullptr, &volume));
  const CD3D11_RENDER_TARGET_VIEW_DESC slices(D3D11_RTV_DIMENSION_TEXTURE3D, DXGI_FORMAT_R32_FLOAT, 1, 1, 2);
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(volume.Get(), &slices, &view));
  context->ClearRenderTargetView(view.Get(), Float4{3}.data());
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  fill({7});
  useTarget(1, 1);
  useTexture(volume.Get());
  EXPECT_EQ(evaluate("Texture3D<float>",
                     "float4(t.mips[1][uint3(0, 0, 0)], t.mips[1][uint3(0, 0, 1)], t.mips[1][uint3(0, 0, "
                     "2)], t.mips[1][uint3(0, 0, 3)])"),
            (Float4{0, 7, 3, 0}));
}

TEST_P(ViewFormats, NewResourcesAreZeroWhereOthersHaveBeen) {
  const Words ones(64, ~0U);
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 200; ++i) {
      makeBuffer(D3D11_BIND_VERTEX_BUFFER, ones);
      makeTexture(8, 8, DXGI_FORMAT_R32_UINT, ones);
    }
    read();
    const CD3D11_BUFFER_DESC desc(256, D3D11_BIND_VERTEX_BUFFER);
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, nullptr, &buffer));
    EXPECT_EQ(read(buffer.Get()).all<uint32_t>(), Words(64));
    EXPECT_EQ(
        read(makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_UINT, 8, 8, 1, 1)).Get()).all<uint32_t>(),
        Words(64));
  }
}

}  // namespace
}  // namespace weft::test
