// Sampler states and texture instructions (§7.18, §22.4).
#include <algorithm>
#include <cmath>

#include "rendering/formats.h"
#include "rendering/old_lavapipe.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

constexpr D3D11_FILTER kPoint = D3D11_FILTER_MIN_MAG_MIP_POINT;
constexpr D3D11_FILTER kTrilinear = D3D11_FILTER_MIN_MAG_MIP_LINEAR;
constexpr DXGI_FORMAT kFloats = DXGI_FORMAT_R32G32B32A32_FLOAT;
constexpr DXGI_FORMAT kBytes = DXGI_FORMAT_R8G8B8A8_UNORM;
constexpr UINT kLevelsEdge = 256;

/// lavapipe draws straight lines between powers of two (Mesa's lp_build_fast_log2), which puts its level of
/// detail up to 0.044 too low. A card may approximate the lengths of derivatives (§7.18.11).
double levelTolerance(double usual) { return usual + (onLavapipe() ? 0.044 : onCard() ? 0.1 : 0); }

class Sampling : public AdapterTest {
 protected:
  Sampling() {
    useTarget(1, 1);
    useStandardPipeline();
  }

  /// The value of an HLSL expression in the texture t, the samplers s and cs, and the coordinate uv, whose
  /// derivatives along x and y are d.xy and d.zw. `argument.xy` is uv, and `argument.zw` are z and w.
  Float4 evaluate(const std::string& expression, const Float4& argument = {},
                  const Float4& derivatives = {}) {
    if (expression != expression_) {
      usePixelShader(declaration + R"(
        SamplerState s : register(s0);
        SamplerComparisonState cs : register(s1);
        cbuffer Arguments { float2 start; float z; float w; float4 d; };
        float4 main(float4 p : SV_Position) : SV_Target {
          float2 uv = start + (p.x - 0.5) * d.xy + (p.y - 0.5) * d.zw;
          return )" + expression +
                     "; }");
    }
    expression_ = expression;
    useConstants(std::array{argument, derivatives});
    fill();
    return read().at(0);
  }
  Float4 sample(float u, float v = 0.5F) { return evaluate("t.Sample(s, uv)", {u, v}); }

  /// Binds a full chain in which `texel(x, y, level)` gives each red value.
  template <typename Texel>
  ComPtr<ID3D11Texture2D> useChain(UINT edge, Texel texel) {
    std::vector<std::vector<float>> levels;
    for (UINT size = edge, level = 0; size != 0; size /= 2, ++level) {
      levels.emplace_back();
      for (UINT i = 0; i < size * size; ++i) levels.back().push_back(texel(i % size, i / size, level));
    }
    auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_FLOAT, edge, edge, 1, levels.size()),
                               std::vector<Bytes>(levels.begin(), levels.end()));
    useTexture(texture.Get());
    return texture;
  }

  /// Binds a texture whose texels hold the number of their level.
  ComPtr<ID3D11Texture2D> useLevels() {
    return useChain(kLevelsEdge, [](UINT, UINT, UINT level) { return level; });
  }
  /// The level that `expression` reads from useLevels(), with derivatives in texels.
  float level(Float4 derivatives, const std::string& expression = "t.Sample(s, uv)", float z = 0) {
    for (float& derivative : derivatives) derivative /= kLevelsEdge;
    return evaluate(expression, {0.5F, 0.5F, z}, derivatives)[0];
  }

  /// Binds one level whose texels hold their own coordinates, in red and green.
  void useCoordinates(UINT width, UINT height) {
    std::vector<Float4> texels;
    for (UINT y = 0; y < height; ++y) {
      for (UINT x = 0; x < width; ++x) texels.push_back({static_cast<float>(x), static_cast<float>(y), 0, 1});
    }
    useTexture(makeTexture(width, height, kFloats, texels).Get());
  }

  std::string declaration = "Texture2D t;";

 private:
  std::string expression_;
};
WEFT_ON_EVERY_ADAPTER(Sampling);

TEST_P(Sampling, AQuarterOfTheWayFromRedToBlueIsThreeQuartersRed) {
  useSampler(sampling(kTrilinear));
  useTexture(makeTexture(2, 1, kFloats, std::vector<Float4>{{1, 0, 0, 1}, {0, 0, 1, 1}}).Get());
  EXPECT_EQ(sample(0.375F), (Float4{0.75F, 0, 0.25F, 1}));
  useTexture(makeTexture(2, 1, kBytes, std::vector<uint32_t>{0xFF0000FF, 0xFFFF0000}).Get());
  EXPECT_TRUE(near(sample(0.375F), {0.75F, 0, 0.25F, 1}, 0.6F / 255));
}

TEST_P(Sampling, ATexelsCentreIsHalfATexelIn) {
  useCoordinates(7, 3);
  useSampler(sampling(kTrilinear));
  for (int i = 0; i < 7; ++i)
    EXPECT_EQ(sample((i + 0.5F) / 7, 2.5F / 3), (Float4{static_cast<float>(i), 2, 0, 1}));
}

TEST_P(Sampling, PointSamplingReadsTheTexelThatHoldsTheCoordinate) {
  useCoordinates(256, 256);
  useSampler(sampling(kPoint));
  EXPECT_EQ(sample(0.32F, 0.29F), (Float4{81, 74, 0, 1}));
}

TEST_P(Sampling, CoordinatesRoundToNearestAtEightFractionBits) {
  useCoordinates(2, 1);
  useSampler(sampling(kTrilinear));
  // A GPU may keep more than eight bits (§7.18.16.1).
  const bool mayBeFiner = GetParam() == Adapter::Gpu;
  const double tolerance = mayBeFiner ? 0.31 / 256 : 0;
  EXPECT_NEAR(sample((0.5F + 37.3F / 256) / 2)[0], 37 / 256.0, tolerance);
  EXPECT_NEAR(sample((0.5F + 37.7F / 256) / 2)[0], 38 / 256.0, tolerance);
  useSampler(sampling(kPoint));
  EXPECT_EQ(sample(mayBeFiner ? 0.5F : (1 - 0.3F / 256) / 2)[0], 1);
  EXPECT_EQ(sample((1 - 0.7F / 256) / 2)[0], 0);
}

// §7.18.9
TEST_P(Sampling, EachAxisHasItsOwnAddressMode) {
  constexpr float kBorder = -9;
  // The texels at 0.2 and 0.8 are 51 and 204, and the modes are in Direct3D's order.
  constexpr float kRead[5][3] = {
      {204, 51, 51}, {51, 204, 51}, {0, 255, 255}, {kBorder, kBorder, kBorder}, {51, 255, 255}};
  constexpr float kOutside[] = {-0.2F, 1.2F, 2.2F};
  useCoordinates(256, 256);
  for (int u = 0; u < 5; ++u) {
    const int v = (u + 1) % 5;
    D3D11_SAMPLER_DESC desc = sampling(kPoint, static_cast<D3D11_TEXTURE_ADDRESS_MODE>(u + 1));
    desc.AddressV = static_cast<D3D11_TEXTURE_ADDRESS_MODE>(v + 1);
    std::fill_n(desc.BorderColor, 4, kBorder);
    useSampler(desc);
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(sample(kOutside[i], 0.5F)[0], kRead[u][i]) << "mode " << u + 1 << " at u = " << kOutside[i];
      EXPECT_EQ(sample(0.5F, kOutside[i])[1], kRead[v][i]) << "mode " << v + 1 << " at v = " << kOutside[i];
    }
  }
}

/// The texel that tap `i` reads, or -1 for the border.
int addressed(int i, int size, int mode) {
  const int folded = i >= 0 ? i : -1 - i;
  switch (mode) {
    case D3D11_TEXTURE_ADDRESS_WRAP: return (i % size + size) % size;
    case D3D11_TEXTURE_ADDRESS_MIRROR:
      return std::min(folded % (2 * size), 2 * size - 1 - folded % (2 * size));
    case D3D11_TEXTURE_ADDRESS_CLAMP: return std::clamp(i, 0, size - 1);
    case D3D11_TEXTURE_ADDRESS_BORDER: return i >= 0 && i < size ? i : -1;
    default: return std::min(folded, size - 1);
  }
}

// §7.18.8
TEST_P(Sampling, BilinearTapsAreAddressedOneByOne) {
  constexpr int kEdge = 48;
  constexpr Float4 kBorder = {0.2F, 0.4F, 0.6F, 0.8F};
  // Each of the two interpolations may round to the format (§7.18.16.2).
  const float tolerance = (GetParam() == Adapter::Gpu ? 1.2F : 0.6F) / 255;
  Random random(7);
  useTarget(kEdge, kEdge);
  // Pixel x reads at (3x - 64) / 8 texels from the first centre, which eight fraction bits hold exactly.
  usePixelShader(R"(
    Texture2D t; SamplerState s; float2 size;
    float4 main(float4 p : SV_Position) : SV_Target { return t.Sample(s, ((3 * floor(p.xy) - 64) / 8 + 0.5) / size); })");
  for (const auto& [width, height] : {std::pair{4, 8}, {5, 3}, {1, 1}}) {
    useConstants(Float4{static_cast<float>(width), static_cast<float>(height)});
    const TestFormat& format = testFormat(width == 1 ? DXGI_FORMAT_R16G16B16A16_UNORM : kBytes);
    const std::vector<uint8_t> texels = format.randomTexels(random, 32);
    useTexture(makeTexture(width, height, format.format, texels).Get());
    for (int mode = D3D11_TEXTURE_ADDRESS_WRAP; mode <= D3D11_TEXTURE_ADDRESS_MIRROR_ONCE; ++mode) {
      D3D11_SAMPLER_DESC desc = sampling(kTrilinear, static_cast<D3D11_TEXTURE_ADDRESS_MODE>(mode));
      std::copy(kBorder.begin(), kBorder.end(), desc.BorderColor);
      useSampler(desc);
      fill();
      const std::vector<Float4> pixels = read().all();
      for (int pixel = 0; pixel < kEdge * kEdge; ++pixel) {
        const int u = 3 * (pixel % kEdge) - 64;
        const int v = 3 * (pixel / kEdge) - 64;
        Float4 expected = {};
        for (int tap = 0; tap < 4; ++tap) {
          const int x = addressed((u >> 3) + tap % 2, width, mode);
          const int y = addressed((v >> 3) + tap / 2, height, mode);
          const int weight = (tap % 2 != 0 ? u & 7 : 8 - (u & 7)) * (tap / 2 != 0 ? v & 7 : 8 - (v & 7));
          const bool outside = x < 0 || y < 0;
          const auto value =
              format.decode(&texels[outside ? 0 : (y * width + x) * texelBytes(format.format)]);
          for (size_t c = 0; c < 4; ++c) expected[c] += (outside ? kBorder[c] : value[c]) * weight / 64;
        }
        ASSERT_TRUE(near(pixels[pixel], expected, tolerance))
            << "mode " << mode << ", width " << width << ", pixel " << pixel;
      }
    }
  }
}

// §7.18.9.1
TEST_P(Sampling, TheBorderIsLinearAndTakesTheFormatsRangeAndFill) {
  D3D11_SAMPLER_DESC desc = sampling(kPoint, D3D11_TEXTURE_ADDRESS_BORDER);
  std::copy_n(Float4{0.4F, 7, -7, 0.2F}.begin(), 4, desc.BorderColor);
  useSampler(desc);
  const auto border = [&](DXGI_FORMAT format) {
    useTexture(makeTexture(1, 1, format, Float4()).Get());
    return sample(2);
  };
  EXPECT_TRUE(near(border(kFloats), {0.4F, 7, -7, 0.2F}));
  EXPECT_TRUE(near(border(DXGI_FORMAT_R8G8B8A8_UNORM_SRGB), {0.4F, 1, 0, 0.2F}, 0.6F / 255));
  EXPECT_TRUE(near(border(DXGI_FORMAT_R16G16B16A16_SNORM), {0.4F, 1, -1, 0.2F}, 1e-4F));
  EXPECT_TRUE(near(border(DXGI_FORMAT_R32_FLOAT), {0.4F, 0, 0, 1}));
}

// §7.18.6. Hardware need wrap only 32,768 texels each way (§7.18.16.1).
TEST_P(Sampling, WildCoordinatesStayInsideTheTexture) {
  useCoordinates(4, 4);
  useSampler(sampling(kPoint, D3D11_TEXTURE_ADDRESS_WRAP));
  const float wrapped = GetParam() == Adapter::Gpu ? 8000.625F : 1000000.625F;
  EXPECT_EQ(sample(wrapped, -wrapped), (Float4{2, 1, 0, 1}));
  useSampler(sampling(kPoint));
  // Vulkan clamps the coordinate as a real number, but lavapipe first makes it a 32-bit integer.
  EXPECT_EQ(onLavapipe() ? sample(1e8F, -1e8F) : sample(1e30F, -1e30F), (Float4{3, 0, 0, 1}));
  useTexture(makeTexture(3, 3, kBytes, std::vector<uint32_t>(9, 0xFF00FF00)).Get());
  for (const auto mode :
       {D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_MIRROR, D3D11_TEXTURE_ADDRESS_CLAMP}) {
    useSampler(sampling(kTrilinear, mode));
    for (const float u : {NAN, INFINITY, -3e38F, -1e-30F})
      EXPECT_EQ(sample(u, -u), (Float4{0, 1, 0, 1})) << u;
  }
}

// §19.1.3.2
TEST_P(Sampling, SrgbIsDecodedBeforeFiltering) {
  useSampler(sampling(kTrilinear));
  useTexture(makeTexture(2, 1, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, std::vector<uint32_t>{0x00008000, 0xFFFF8000})
                 .Get());
  EXPECT_TRUE(near(sample(0.5F), {0.5F, static_cast<float>(srgbToLinear(128 / 255.0)), 0, 0.5F}, 0.6F / 255));
}

TEST_P(Sampling, Bc1IsFilteredAcrossBlocksAndInLevelsSmallerThanOne) {
  const auto solid = [](uint16_t color) { return std::array<uint16_t, 4>{color, color, 0, 0}; };
  const std::array top = {solid(0xF800), solid(0x001F)};
  const std::array green = solid(0x07E0);
  useTexture(
      makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_BC1_UNORM, 8, 4, 1, 4), {top, top[0], top[1], green})
          .Get());
  useSampler(sampling(kTrilinear));
  EXPECT_TRUE(near(sample(3.75F / 8), {0.75F, 0, 0.25F, 1}, 0.6F / 255));
  EXPECT_TRUE(near(evaluate("t.SampleLevel(s, uv, 2.5)", {0.9F, 0.9F}), {0, 0.5F, 0.5F, 1}, 0.6F / 255));
}

// §7.18.10, §7.18.11
TEST_P(Sampling, MinMagAndMipFiltersAreChosenSeparately) {
  useChain(8, [](UINT x, UINT, UINT level) { return 10 * level + x % 2; });
  for (int choice = 0; choice < 8; ++choice) {
    const bool linearMin = (choice & 4) != 0;
    const bool linearMag = (choice & 2) != 0;
    const bool linearMip = (choice & 1) != 0;
    useSampler(sampling(
        static_cast<D3D11_FILTER>((linearMin ? 0x10 : 0) | (linearMag ? 0x4 : 0) | (linearMip ? 1 : 0))));
    // u = 0.3 lies 2.4, 1.2 and 0.6 texels into the first three levels.
    const float first = linearMin ? 10.7F : 11;
    const float second = linearMin ? 20.1F : 20;
    for (const float lod : {-1.0F, 0.0F, 1.25F}) {
      const float minified = linearMip ? 0.75F * first + 0.25F * second : first;
      const float expected = lod > 0 ? minified : linearMag ? 0.1F : 0;
      const float step = std::exp2(lod) / 8;
      EXPECT_NEAR(evaluate("t.Sample(s, uv)", {0.3F, 0.5F}, {0, step, 0, 0})[0], expected,
                  10 * levelTolerance(0.005))
          << choice << " at " << lod;
    }
  }
}

TEST_P(Sampling, TheLevelIsTheLogarithmOfTheLongerDerivative) {
  useLevels();
  useSampler(sampling(kTrilinear));
  for (const char* expression : {"t.Sample(s, uv)", "t.SampleGrad(s, 0.5, d.xy, d.zw)"}) {
    SCOPED_TRACE(expression);
    EXPECT_EQ(level({}, expression), 0);
    EXPECT_EQ(level({8, 0, 0, 1}, expression), 3);
    EXPECT_EQ(level({1, 0, 0, -4}, expression), 2);
    EXPECT_NEAR(level({3, 4, -4, 3}, expression), std::log2(5), levelTolerance(0.01));
    EXPECT_EQ(level({4096, 0, 0, 0}, expression), 8);
  }
  useSampler(sampling(kPoint));
  EXPECT_EQ(level({std::exp2(1.4F)}), 1);
  EXPECT_EQ(level({std::exp2(1.6F)}), 2);
}

TEST_P(Sampling, BiasesAddUpBeforeTheClamps) {
  useLevels();
  const auto with = [&](float bias, float minLod = 0, float maxLod = D3D11_FLOAT32_MAX) {
    D3D11_SAMPLER_DESC desc = sampling(kTrilinear);
    desc.MipLODBias = bias;
    desc.MinLOD = minLod;
    desc.MaxLOD = maxLod;
    useSampler(desc);
    return level({8});
  };
  EXPECT_EQ(with(2), 5);
  EXPECT_EQ(level({8}, "t.SampleBias(s, uv, z)", -0.5F), 4.5F);
  EXPECT_EQ(level({64}, "t.SampleLevel(s, uv, z)", 3), 5);
  EXPECT_EQ(level({8}, "t.SampleGrad(s, uv, d.xy, d.zw)"), 5);
  EXPECT_EQ(with(0), 3);
  EXPECT_EQ(level({8}, "t.SampleBias(s, uv, z)", 2), 5);
  EXPECT_EQ(with(-16), 0);
  EXPECT_EQ(with(2, 0, 4.25F), 4.25F);
  EXPECT_EQ(level({}, "t.SampleLevel(s, uv, z)", 7), 4.25F);
  EXPECT_EQ(with(-2, 2.5F), 2.5F);
  EXPECT_EQ(with(0, 6, 1), 6);
}

TEST_P(Sampling, TheClampedLevelDecidesBetweenMinAndMag) {
  useCoordinates(2, 1);
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT);
  useSampler(desc);
  EXPECT_EQ(evaluate("t.Sample(s, uv)", {0.375F, 0}, {4})[0], 0);
  desc.MaxLOD = 0;
  useSampler(desc);
  EXPECT_EQ(evaluate("t.Sample(s, uv)", {0.375F, 0}, {4})[0], 0.25F);
}

TEST_P(Sampling, LevelsCountFromTheViewsFirst) {
  const CD3D11_SHADER_RESOURCE_VIEW_DESC view(D3D11_SRV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R32_FLOAT, 2, 3);
  useTexture(useLevels().Get(), 0, &view);
  useSampler(sampling(kTrilinear));
  EXPECT_EQ(level({1}), 2);
  EXPECT_EQ(level({8}), 3);
  EXPECT_EQ(level({256}), 4);
  EXPECT_EQ(evaluate("t.Load(int3(0, 0, 1))")[0], 3);
}

TEST_P(Sampling, EachQuadHasItsOwnLevelAndEachPixelItsOwnExplicitOne) {
  useLevels();
  useSampler(sampling(kTrilinear));
  useTarget(16, 2);
  const std::string head =
      "Texture2D t; SamplerState s; float4 main(float4 p : SV_Position) : SV_Target { return ";
  usePixelShader(head +
                 "t.Sample(s, float2(0, p.y * exp2(floor(p.x / 2)) / 256 - exp2(floor(p.x / 2)) / 512)); }");
  fill();
  EXPECT_EQ(picture(), "..11223344556677 ..11223344556677");
  usePixelShader(head + "t.SampleLevel(s, 0, floor(p.x) % 7 + floor(p.y)); }");
  fill();
  EXPECT_EQ(picture(), ".123456.123456.1 1234567123456712");
}

TEST_P(Sampling, AnisotropyLowersTheLevelByItsRatio) {
  if (onOldLavapipe(*this))
    GTEST_SKIP()
        << "Vulkan leaves the scheme of anisotropic filtering open, and Mesa 25.0's reads other levels.";
  useLevels();
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_ANISOTROPIC);
  for (desc.MaxAnisotropy = 1; desc.MaxAnisotropy <= 16; ++desc.MaxAnisotropy) {
    // A card rounds the limit down to one that it has.
    if (onCard() && !std::has_single_bit(desc.MaxAnisotropy)) continue;
    useSampler(desc);
    EXPECT_NEAR(level({32, 0, 0, 2}), std::log2(32.0 / desc.MaxAnisotropy), levelTolerance(0.01))
        << desc.MaxAnisotropy;
  }
  EXPECT_NEAR(level({8, 0, 0, 8}), 3, 0.01);
  EXPECT_NEAR(level({0, 4, 16, 0}), 2, 0.01);
  EXPECT_NEAR(level({24, 32, -4, 3}, "t.SampleGrad(s, uv, d.xy, d.zw)"), std::log2(5), levelTolerance(0.01));
  EXPECT_EQ(level({32, 0, 0, 2}, "t.SampleLevel(s, uv, z)", 4), 4);
}

TEST_P(Sampling, AnisotropyBlursAlongTheFootprintButNotAcrossIt) {
  // Columns alternate in fours, which the levels from the fourth on no longer resolve.
  useChain(64, [](UINT x, UINT, UINT level) { return level > 2 ? 0.5F : (x << level) / 4 % 2; });
  const auto inStripe = [&](const Float4& derivatives) {
    return evaluate("t.Sample(s, uv)", {30 / 64.0F, 0.5F}, derivatives)[0];
  };
  const Float4 alongStripes = {1 / 64.0F, 0, 0, 16 / 64.0F};
  useSampler(sampling(kTrilinear));
  EXPECT_EQ(inStripe(alongStripes), 0.5F);
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_ANISOTROPIC);
  desc.MaxAnisotropy = 16;
  useSampler(desc);
  EXPECT_NEAR(inStripe(alongStripes), 1, 0.01);
  EXPECT_NEAR(inStripe({16 / 64.0F, 0, 0, 1 / 64.0F}), 0.5, 0.1);
}

// §22.4.15
TEST_P(Sampling, OffsetsCountTexelsOfTheLevelReadAndComeBeforeAddressing) {
  useChain(32, [](UINT x, UINT y, UINT) { return x + 100 * y; });
  useSampler(sampling(kPoint, D3D11_TEXTURE_ADDRESS_WRAP));
  const Float4 texel10 = {10.5F / 32, 10.5F / 32};
  EXPECT_EQ(evaluate("t.Sample(s, uv, int2(7, -8))", texel10)[0], 217);
  EXPECT_EQ(evaluate("t.SampleBias(s, uv, 0, int2(-1, 1))", texel10)[0], 1109);
  EXPECT_EQ(evaluate("t.SampleLevel(s, uv, 1, int2(1, -8))", texel10)[0], 1306);
  EXPECT_EQ(evaluate("t.SampleGrad(s, uv, 0, 0, int2(2, 3))", texel10)[0], 1312);
  EXPECT_EQ(evaluate("t.Load(int3(5, 5, 1), int2(-2, 7))")[0], 1203);
}

// §22.4.19
TEST_P(Sampling, EachComparisonPutsTheReferenceOnTheLeft) {
  // Whether references below, at and above the texel pass, from NEVER on.
  constexpr Float4 kPasses[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
  useTexture(makeTexture(1, 1, DXGI_FORMAT_R32_FLOAT, 0.5F).Get());
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT);
  for (int function = D3D11_COMPARISON_NEVER; function <= D3D11_COMPARISON_ALWAYS; ++function) {
    desc.ComparisonFunc = static_cast<D3D11_COMPARISON_FUNC>(function);
    useSampler(desc, 1);
    EXPECT_EQ(evaluate("float4(t.SampleCmp(cs, uv, 0.25), t.SampleCmp(cs, uv, 0.5), t.SampleCmpLevelZero(cs, "
                       "uv, 0.75), 0)"),
              kPasses[function - 1])
        << function;
  }
}

TEST_P(Sampling, ComparisonsAreMadeBeforeFilteringBordersIncluded) {
  D3D11_SAMPLER_DESC desc =
      sampling(D3D11_FILTER_COMPARISON_MIN_MAG_MIP_LINEAR, D3D11_TEXTURE_ADDRESS_BORDER);
  desc.ComparisonFunc = D3D11_COMPARISON_LESS_EQUAL;
  desc.BorderColor[0] = 1;
  useSampler(desc, 1);
  useTexture(makeTexture(2, 1, DXGI_FORMAT_R16_UNORM, std::vector<uint16_t>{1000, 65535}).Get());
  const auto compared = [&](float u, float reference) {
    return evaluate("t.SampleCmp(cs, uv, z)", {u, 0.5F, reference})[0];
  };
  EXPECT_EQ(compared(0.375F, 0.5F), 0.25F);
  EXPECT_EQ(compared(0, 0.5F), 0.5F);
  // The reference is clamped and rounded to the format.
  EXPECT_EQ(compared(0.75F, 5), 1);
  // Vulkan only clamps it, and lavapipe does no more.
  EXPECT_EQ(compared(0.25F, (onLavapipe() ? 999.9F : 1000.3F) / 65535), 1);
  EXPECT_EQ(compared(0.25F, 1000.7F / 65535), 0);

  useLevels();
  EXPECT_EQ(level({8}, "t.SampleCmp(cs, uv, z)", 0.5F), 1);
  EXPECT_EQ(level({8}, "t.SampleCmpLevelZero(cs, uv, z)", 0.5F), 0);
}

// §22.4.2
TEST_P(Sampling, GatherReturnsFourTapsFromLowerLeftAnticlockwise) {
  useCoordinates(4, 4);
  useSampler(sampling(kPoint, D3D11_TEXTURE_ADDRESS_WRAP));
  const Float4 centreOfTexel12 = {1.5F / 4, 2.5F / 4};
  EXPECT_EQ(evaluate("t.Gather(s, uv)", centreOfTexel12), (Float4{1, 2, 2, 1}));
  EXPECT_EQ(evaluate("t.GatherGreen(s, uv)", centreOfTexel12), (Float4{3, 3, 2, 2}));
  EXPECT_EQ(evaluate("t.GatherAlpha(s, uv)", centreOfTexel12), (Float4{1, 1, 1, 1}));
  EXPECT_EQ(evaluate("t.Gather(s, uv, int2(2, 0))", centreOfTexel12), (Float4{3, 0, 0, 3}));
  EXPECT_EQ(evaluate("t.GatherRed(s, uv, int2(z, w))", {1.5F / 4, 0, -29}), (Float4{0, 1, 1, 0}));
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT);
  desc.ComparisonFunc = D3D11_COMPARISON_LESS;
  useSampler(desc, 1);
  useTexture(makeTexture(2, 2, DXGI_FORMAT_R32_FLOAT, Float4{0, 0, 1, 0}).Get());
  EXPECT_EQ(evaluate("t.GatherCmp(cs, 0.5, 0.5)"), (Float4{1, 0, 0, 0}));
  useLevels();
  EXPECT_EQ(level({64}, "t.Gather(s, uv)"), 0);
}

// §22.4.6
TEST_P(Sampling, LoadOutsideTheTextureGivesZeroAndTheFill) {
  useChain(4, [](UINT x, UINT y, UINT level) { return 1 + x + 10 * y + 100 * level; });
  const auto load = [&](float x, float y, float level) {
    return evaluate("t.Load(int3(uv, z))", {x, y, level});
  };
  EXPECT_EQ(load(3, 2, 0), (Float4{24, 0, 0, 1}));
  EXPECT_EQ(load(1, 1, 1), (Float4{112, 0, 0, 1}));
  for (const Float4& outside :
       {Float4{4, 0, 0}, {0, -1, 0}, {2, 0, 1}, {0, 0, 3}, {0, 0, -1}, {1e9F, 1e9F, 0}}) {
    EXPECT_EQ(load(outside[0], outside[1], outside[2]), (Float4{0, 0, 0, 1}));
  }
  EXPECT_EQ(evaluate("t[uint2(1, 3)]")[0], 32);
  useTexture(makeTexture(1, 1, kBytes, ~0U).Get());
  EXPECT_EQ(load(1, 0, 0), Float4());
}

// §22.4.14
TEST_P(Sampling, GetDimensionsDescribesALevelOfTheView) {
  declaration +=
      "float4 size(uint level) { uint3 s; t.GetDimensions(level, s.x, s.y, s.z); return float4(s, 0); }";
  EXPECT_EQ(evaluate("size(z)"), Float4());
  const CD3D11_SHADER_RESOURCE_VIEW_DESC view(D3D11_SRV_DIMENSION_TEXTURE2D, kBytes, 1, 4);
  useTexture(makeTexture(CD3D11_TEXTURE2D_DESC(kBytes, 100, 6)).Get(), 0, &view);
  EXPECT_EQ(evaluate("size(z)"), (Float4{50, 3, 4, 0}));
  EXPECT_EQ(evaluate("size(z)", {0, 0, 3}), (Float4{6, 1, 4, 0}));
  EXPECT_EQ(evaluate("size(z)", {0, 0, 4}), (Float4{0, 0, 4, 0}));
}

// §7.18.17
TEST_P(Sampling, AnUnboundTextureIsZeroAndAnUnboundSamplerIsTrilinearAndClamps) {
  clear({1, 1, 1, 1});
  EXPECT_EQ(evaluate("t.Sample(s, uv) + t.Load(0) + t.Gather(s, uv)"), Float4());
  useCoordinates(2, 1);
  EXPECT_EQ(sample(0.375F)[0], 0.25F);
  EXPECT_EQ(sample(1.25F)[0], 1);
  useLevels();
  EXPECT_EQ(level({}, "t.SampleLevel(s, uv, z)", 1.5F), 1.5F);
}

TEST_P(Sampling, TexturesAndSamplersPairFreelyUpToTheLastSlots) {
  declaration =
      "Texture2D t : register(t127); Texture2D other : register(t3); SamplerState last : register(s15);";
  useTexture(makeTexture(2, 1, DXGI_FORMAT_R32_FLOAT, std::vector<float>{0, 4}).Get(), 127);
  useTexture(makeTexture(2, 1, DXGI_FORMAT_R16_FLOAT, std::vector<uint16_t>{0x3C00, 0}).Get(), 3);
  useSampler(sampling(kPoint), 0);
  useSampler(sampling(kTrilinear), 15);
  EXPECT_EQ(
      evaluate(
          "float4(t.Sample(s, uv).x, t.Sample(last, uv).x, other.Sample(s, uv).x, other.Sample(last, uv).x)",
          {0.375F}),
      (Float4{0, 1, 1, 0.75F}));
}

TEST_P(Sampling, AnArrayIndexRoundsToEvenAndClampsToTheView) {
  declaration = "Texture2DArray t;";
  const CD3D11_SHADER_RESOURCE_VIEW_DESC view(D3D11_SRV_DIMENSION_TEXTURE2DARRAY, DXGI_FORMAT_R32_FLOAT, 0, 1,
                                              1, 4);
  useTexture(makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_FLOAT, 1, 1, 6, 1),
                         {9.0F, 0.0F, 1.0F, 2.0F, 3.0F, 9.0F})
                 .Get(),
             0, &view);
  for (const auto& [index, slice] :
       {std::pair{-3.0F, 0}, {0.5F, 0}, {0.6F, 1}, {1.5F, 2}, {2.5F, 2}, {4.0F, 3}}) {
    EXPECT_EQ(evaluate("t.Sample(s, float3(uv, z))", {0, 0, index})[0], slice) << index;
  }
}

// §7.18.7, §7.18.12
TEST_P(Sampling, ACubesFaceFollowsTheLargestComponentAndEdgesBlendTwoFaces) {
  declaration = "TextureCube t;";
  CD3D11_TEXTURE2D_DESC desc(DXGI_FORMAT_R32_FLOAT, 1, 1, 6, 1);
  desc.MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE;
  useTexture(makeTexture(desc, {0.0F, 1.0F, 2.0F, 3.0F, 4.0F, 5.0F}).Get());
  const auto toward = [&](const Float4& direction) {
    return evaluate("t.Sample(s, float3(uv, z))", direction)[0];
  };
  for (int face = 0; face < 6; ++face) {
    Float4 direction = {};
    direction[face / 2] = face % 2 == 0 ? 3 : -3;
    EXPECT_EQ(toward(direction), face);
  }
  EXPECT_EQ(toward({-1, 0, 1}), 2.5F);
}

TEST_P(Sampling, AVolumeIsFilteredAndAddressedAlongItsDepth) {
  declaration = "Texture3D t;";
  const D3D11_TEXTURE3D_DESC desc = {
      1, 1, 2, 1, DXGI_FORMAT_R32_FLOAT, D3D11_USAGE_IMMUTABLE, D3D11_BIND_SHADER_RESOURCE};
  const float slices[] = {0, 8};
  const D3D11_SUBRESOURCE_DATA data = {slices, sizeof(float), sizeof(float)};
  ComPtr<ID3D11Texture3D> volume;
  check(device->CreateTexture3D(&desc, &data, &volume));
  useTexture(volume.Get());
  D3D11_SAMPLER_DESC sampler = sampling(kTrilinear);
  sampler.AddressW = D3D11_TEXTURE_ADDRESS_WRAP;
  useSampler(sampler);
  EXPECT_EQ(evaluate("t.Sample(s, float3(uv, z))", {0, 0, 1.375F})[0], 2);
}

TEST_P(Sampling, ABufferViewStartsAtItsFirstElementAndFollowsADiscard) {
  declaration = "Buffer<float4> t;";
  const auto buffer = makeBuffer(D3D11_BIND_SHADER_RESOURCE, Float4{1, 2, 3, 4}, D3D11_USAGE_DYNAMIC);
  const CD3D11_SHADER_RESOURCE_VIEW_DESC view(D3D11_SRV_DIMENSION_BUFFER, DXGI_FORMAT_R32_FLOAT, 1, 2);
  useTexture(buffer.Get(), 0, &view);
  const std::string firstThree = "float4(t[0].x, t[1].x, t[2].x, 0)";
  EXPECT_EQ(evaluate(firstThree), (Float4{2, 3, 0, 0}));
  D3D11_MAPPED_SUBRESOURCE mapped;
  check(context->Map(buffer.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
  *static_cast<Float4*>(mapped.pData) = {5, 6, 7, 8};
  context->Unmap(buffer.Get(), 0);
  EXPECT_EQ(evaluate(firstThree), (Float4{6, 7, 0, 0}));
}

TEST_P(Sampling, AVertexShaderSamplesAndLoads) {
  useLevels();
  useVertexShader(R"(
    Texture2D t; SamplerState s;
    void main(float4 p : POSITION, out float4 position : SV_Position, out float4 color : COLOR) {
      position = p;
      color = float4(t.SampleLevel(s, 0, 2.5).x, t.Load(int3(0, 0, 4)).x, t.SampleGrad(s, 0, float2(0.25, 0), 0).x, 0);
    })",
                  {{"POSITION", 0, kFloats}});
  fill();
  EXPECT_TRUE(near(read().at(0), {2.5F, 4, 6, 0}));
}

TEST_P(Sampling, APerspectiveFloorReadsCoarserLevelsTowardTheHorizon) {
  useLevels();
  useSampler(sampling(kTrilinear));
  useTarget(64, 64);
  usePixelShader(R"(
    Texture2D t; SamplerState s;
    float4 main(float4 p : SV_Position, float4 c : COLOR) : SV_Target { return t.Sample(s, float2(0, c.x)); })");
  const auto floor = [](float x, float w) { return Vertex{{x, -1, 0, w}, {w / 4}}; };
  draw({floor(-32, 32), floor(32, 32), floor(-32, 1), floor(32, 1)}, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  const Image image = read();
  for (UINT y = 36; y < 64; y += 2) {
    // Row y sees the floor at w = 32 / (y + 0.5 - 32).
    const double texels = (32 / (y - 31.5) - 32 / (y - 30.5)) / 4 * kLevelsEdge;
    EXPECT_NEAR(image.at(y / 2, y + 1)[0], std::log2(texels), levelTolerance(0.02)) << y;
  }
}

}  // namespace
}  // namespace weft::test
