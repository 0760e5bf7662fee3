// Reading and writing each format, in vertices, textures and render targets (§3.2, §19).
#include <bit>
#include <cmath>

#include "rendering/formats.h"
#include "rendering/srgb_tolerance.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

constexpr UINT kTexels = 32;

class Formats : public AdapterTest {
 protected:
  Formats() { useStandardPipeline(); }

  /// Checks the 32-bit values in `target` against the texels that they were read from.
  void expectDecoded(const TestFormat& format, const std::vector<uint8_t>& texels) {
    const Image image = read();
    // A card may widen channels of five and six bits to eight.
    const bool widened =
        (format.format == DXGI_FORMAT_B5G6R5_UNORM || format.format == DXGI_FORMAT_B5G5R5A1_UNORM) &&
        onCard();
    for (UINT x = 0; x < kTexels; ++x) {
      const auto expected = format.decode(&texels[size_t{x} * texelBytes(format.format)]);
      for (size_t c = 0; c < 4; ++c) {
        const uint32_t bits = image.at<Uint4>(x)[c];
        double actual = std::bit_cast<float>(bits);
        if (format.number == Number::Uint) actual = bits;
        if (format.number == Number::Sint) actual = static_cast<int32_t>(bits);
        const bool exact = expected[c] == std::round(expected[c]) || format.number == Number::Float;
        double tolerance = exact ? 0 : format.number == Number::Srgb ? 1e-4 : 1.2e-7;
        if (GetParam() == Adapter::Gpu && format.number == Number::Srgb && !exact && c < 3)
          tolerance = srgbTolerance(expected[c]);
        if (widened && !exact) tolerance = 1.0 / 255;
        ASSERT_NEAR(actual, expected[c], tolerance) << "format " << format.format << ", texel " << x;
      }
    }
  }

  void expectSameValues(const TestFormat& format, const Image& image, const std::vector<uint8_t>& texels) {
    for (UINT x = 0; x < image.width; ++x) {
      ASSERT_EQ(format.decode(image.address(x, 0, 1)), format.decode(&texels[size_t{x} * image.texelBytes]))
          << "format " << format.format << ", texel " << x;
    }
  }

  void useLoading(const std::string& type, const std::string& result, const std::string& conversion = "") {
    usePixelShader("Texture2D<" + type + "> t; " + result +
                   " main(float4 p : SV_Position) : SV_Target { return " + conversion +
                   "(t.Load(int3(p.xy, 0))); }");
  }

  /// The texel that drawing `color` leaves, which must be the one that clearing to it leaves.
  template <typename T>
  T written(DXGI_FORMAT format, const Float4& color) {
    usePixelShader("float4 color; float4 main() : SV_Target { return color; }");
    useConstants(color);
    useTarget(1, 1, format);
    fill();
    const T drawn = read().at<T>(0);
    clear(color);
    EXPECT_EQ(read().at<T>(0), drawn) << "format " << format;
    return drawn;
  }

  Random random{1};
};
WEFT_ON_EVERY_ADAPTER(Formats);

TEST_P(Formats, EveryVertexFormatIsFetched) {
  useTarget(kTexels, 1, DXGI_FORMAT_R32G32B32A32_UINT);
  usePixelShader(
      "uint4 main(float4 p : SV_Position, nointerpolation uint4 v : VALUE) : SV_Target { return v; }");
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  for (const TestFormat& format : testFormats()) {
    if (!format.inVertices) continue;
    useVertexShader("void main(" + format.hlslType() + R"( v : VALUE, uint id : SV_VertexID,
                               out float4 p : SV_Position, out uint4 bits : VALUE) {
                      p = float4((id + 0.5) / 16 - 1, 0, 0, 1);
                      bits = asuint(v);
                    })",
                    {{"VALUE", 0, format.format}});
    const std::vector<uint8_t> texels = format.randomTexels(random, kTexels);
    useVertices(0, texels, texelBytes(format.format));
    context->Draw(kTexels, 0);
    expectDecoded(format, texels);
  }
}

TEST_P(Formats, EveryTextureFormatIsLoaded) {
  useTarget(kTexels, 1, DXGI_FORMAT_R32G32B32A32_UINT);
  for (const TestFormat& format : testFormats()) {
    const std::vector<uint8_t> texels = format.randomTexels(random, kTexels);
    useTexture(makeTexture(kTexels, 1, format.format, texels).Get());
    useLoading(format.hlslType(), "uint4", "asuint");
    fill();
    expectDecoded(format, texels);
  }
}

// §19.1.2
TEST_P(Formats, WritingWhatWasReadKeepsEveryValue) {
  for (const TestFormat& format : testFormats()) {
    const std::vector<uint8_t> texels = format.randomTexels(random, kTexels);
    useTarget(kTexels, 1, format.format);
    useTexture(makeTexture(kTexels, 1, format.format, texels).Get());
    useLoading(format.hlslType(), format.hlslType());
    fill();
    expectSameValues(format, read(), texels);
  }
}

TEST_P(Formats, EveryTargetFormatIsCleared) {
  for (const TestFormat& format : testFormats()) {
    std::vector<uint8_t> texel = format.randomTexels(random, 2);
    texel.erase(texel.begin(), texel.begin() + texelBytes(format.format));
    // A clear takes floats, which hold only 24 bits of an integer.
    if (format.bits[0] == 32 && format.number != Number::Float) {
      for (size_t i = 0; i < texel.size(); i += 4) texel[i] = 0;
    }
    const auto [r, g, b, a] = format.decode(texel.data());
    useTarget(1, 1, format.format);
    clear({static_cast<float>(r), static_cast<float>(g), static_cast<float>(b), static_cast<float>(a)});
    expectSameValues(format, read(), texel);
  }
}

TEST_P(Formats, NormalizedWritesClampAndRoundToNearest) {
  EXPECT_EQ(written<uint32_t>(DXGI_FORMAT_R8G8B8A8_UNORM, {-1, 2, NAN, INFINITY}), 0xFF00FF00);
  EXPECT_EQ(written<uint32_t>(DXGI_FORMAT_R8G8B8A8_UNORM, {16.3F / 255, 16.7F / 255, 0, 1}), 0xFF001110);
  EXPECT_EQ(written<uint32_t>(DXGI_FORMAT_B8G8R8A8_UNORM, {1, 0.2F, 0, 0.4F}), 0x66FF3300U);
  // Vulkan's conversion never gives -128 and leaves a NaN's result open; lavapipe gives -128 for both.
  const Float4 wild = onLavapipe() ? Float4{-1, 2, 0, -1.7F / 127} : Float4{-2, 2, NAN, -1.7F / 127};
  EXPECT_EQ(written<uint32_t>(DXGI_FORMAT_R8G8B8A8_SNORM, wild), 0xFE007F81);
  // 1.055 * 0.25^(1/2.4) - 0.055 is 136.96/255, 12.92 * 0.001 is 3.29/255, and alpha stays linear.
  EXPECT_EQ(written<uint32_t>(DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, {0.25F, 0.001F, NAN, 0.2F}), 0x33000389U);
}

// §3.2.2
TEST_P(Formats, SmallFloatsRoundTowardZero) {
  using Halves = std::array<uint16_t, 4>;
  const float almostOneStep = 1 + 0.9F / 1024;
  EXPECT_EQ(written<Halves>(DXGI_FORMAT_R16G16B16A16_FLOAT, {almostOneStep, -1e9F, INFINITY, 0x1p-24F}),
            (Halves{0x3C00, 0xFBFF, 0x7C00, 1}));
  EXPECT_EQ(written<uint32_t>(DXGI_FORMAT_R11G11B10_FLOAT, {1 + 0.9F / 64, -1, 1e9F, 0}),
            0x3C0U | 0x3DFU << 22);
}

TEST_P(Formats, ATypelessTextureIsWrittenAndReadThroughDifferentViews) {
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(
      DXGI_FORMAT_R8G8B8A8_TYPELESS, 1, 1, 1, 1, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE));
  const CD3D11_RENDER_TARGET_VIEW_DESC asSrgb(D3D11_RTV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB);
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(texture.Get(), &asSrgb, &view));
  useTarget(1, 1);
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  fill({0.25F, 0, 1, 0.2F});

  useTarget(1, 1);
  const CD3D11_SHADER_RESOURCE_VIEW_DESC asUnorm(D3D11_SRV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R8G8B8A8_UNORM);
  useTexture(texture.Get(), 0, &asUnorm);
  useLoading("float4", "float4");
  fill();
  EXPECT_TRUE(near(read().at(0), {137 / 255.0F, 0, 1, 0.2F}));
}

// §19.5.6
TEST_P(Formats, Bc1HasFourColoursOrThreeAndTransparency) {
  struct Block {
    uint16_t first;
    uint16_t second;
    uint32_t indices;
  };
  constexpr uint16_t kRed = 0xF800;
  constexpr uint16_t kBlue = 0x001F;
  constexpr uint32_t kIndexIsColumn = 0xE4E4E4E4;
  constexpr uint32_t kIndexIsRow = 0xFFAA5500;
  const Block blocks[] = {{kRed, kBlue, kIndexIsColumn}, {kBlue, kRed, kIndexIsRow}};
  useTarget(8, 4);
  useTexture(makeTexture(8, 4, DXGI_FORMAT_BC1_UNORM, blocks).Get());
  useLoading("float4", "float4");
  fill();
  const Image image = read();
  constexpr float kTolerance = 1 / 255.0F + 0.03F;
  EXPECT_EQ(image.at(0, 3), (Float4{1, 0, 0, 1}));
  EXPECT_EQ(image.at(1, 2), (Float4{0, 0, 1, 1}));
  EXPECT_TRUE(near(image.at(2, 1), {2 / 3.0F, 0, 1 / 3.0F, 1}, kTolerance));
  EXPECT_TRUE(near(image.at(3, 0), {1 / 3.0F, 0, 2 / 3.0F, 1}, kTolerance));
  EXPECT_EQ(image.at(7, 0), (Float4{0, 0, 1, 1}));
  EXPECT_EQ(image.at(6, 1), (Float4{1, 0, 0, 1}));
  EXPECT_TRUE(near(image.at(5, 2), {0.5F, 0, 0.5F, 1}, kTolerance));
  EXPECT_EQ(image.at(4, 3), (Float4{0, 0, 0, 0}));
}

TEST_P(Formats, DrawnDepthIsReadAsATexture) {
  struct Family {
    DXGI_FORMAT texture;
    DXGI_FORMAT target;
    DXGI_FORMAT view;
  };
  for (const Family& family :
       {Family{DXGI_FORMAT_R16_TYPELESS, DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_R16_UNORM},
        {DXGI_FORMAT_R24G8_TYPELESS, DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_R24_UNORM_X8_TYPELESS},
        {DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_R32_FLOAT},
        {DXGI_FORMAT_R32G8X24_TYPELESS, DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
         DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS}}) {
    const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(
        family.texture, 2, 1, 1, 1, D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE));
    const CD3D11_DEPTH_STENCIL_VIEW_DESC targetDesc(D3D11_DSV_DIMENSION_TEXTURE2D, family.target);
    ComPtr<ID3D11DepthStencilView> view;
    check(device->CreateDepthStencilView(texture.Get(), &targetDesc, &view));
    context->ClearDepthStencilView(view.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 0.8F, 0xFF);
    context->OMSetRenderTargets(0, nullptr, view.Get());
    context->PSSetShader(nullptr, nullptr, 0);
    useViewport({0, 0, 1, 1, 0, 1});
    fill({}, 0.2F);

    useTarget(2, 1);
    const CD3D11_SHADER_RESOURCE_VIEW_DESC viewDesc(D3D11_SRV_DIMENSION_TEXTURE2D, family.view);
    useTexture(texture.Get(), 0, &viewDesc);
    useLoading("float4", "float4");
    fill();
    EXPECT_TRUE(near(read().at(0), {0.2F, 0, 0, 1})) << family.target;
    EXPECT_TRUE(near(read().at(1), {0.8F, 0, 0, 1})) << family.target;
  }
}

}  // namespace
}  // namespace weft::test
