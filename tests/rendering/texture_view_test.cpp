// Shapes of texture, views of them, block-compressed formats, and the formats' capabilities (§5, §19).
#include <cmath>

#include "rendering/formats.h"
#include "rendering/old_lavapipe.h"
#include "rendering/srgb_tolerance.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

constexpr DXGI_FORMAT kFloat = DXGI_FORMAT_R32_FLOAT;
constexpr UINT kAllLevels = ~0U;
using Block = std::array<uint64_t, 2>;

class Views : public AdapterTest {
 protected:
  Views() {
    useTarget(1, 1);
    useStandardPipeline();
    useSampler(sampling(D3D11_FILTER_MIN_MAG_MIP_LINEAR));
  }

  /// The value of an expression in the resource t and the sampler s, on which both stages must agree.
  Float4 evaluate(const std::string& type, const std::string& expression) {
    const std::string head = type + " t; SamplerState s; float4 value() { return " + expression + "; }";
    useVertexShader(head + R"(void main(float4 p : POSITION, out float4 q : SV_Position,
                                        nointerpolation out float4 c : COLOR) { q = p; c = value(); })",
                    {{"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT}});
    usePixelShader(head +
                   R"(float4 main(float4 p : SV_Position, nointerpolation float4 c : COLOR) : SV_Target {
                               return all(c == value()) ? c : -999; })");
    fill();
    return read().at(0);
  }

  Float4 firstTexel(DXGI_FORMAT format, Bytes block) {
    useTexture(makeTexture(4, 4, format, block).Get());
    return evaluate("Texture2D", "t.Load(0)");
  }

  /// Three of the five levels of a 21x5 texture, each holding its number.
  ComPtr<ID3D11Texture2D> makePartialChain() {
    const std::vector<float> zeros(105, 0), ones(20, 1), twos(5, 2);
    CD3D11_TEXTURE2D_DESC desc(kFloat, 21, 5, 1, 3);
    desc.MiscFlags = D3D11_RESOURCE_MISC_RESOURCE_CLAMP;
    return makeTexture(desc, {zeros, ones, twos});
  }

  UINT support(DXGI_FORMAT format) {
    UINT bits = 0;
    return SUCCEEDED(device->CheckFormatSupport(format, &bits)) ? bits : 0;
  }
};
WEFT_ON_EVERY_ADAPTER(Views);

TEST_P(Views, OneDimensionalTexturesAndArraysAreFiltered) {
  const float rows[2][3] = {{0, 4, 8}, {10, 20, 30}};
  const D3D11_SUBRESOURCE_DATA data[] = {{rows[0]}, {rows[1]}};
  for (const UINT slices : {1, 2}) {
    const D3D11_TEXTURE1D_DESC desc = {3, 1, slices, kFloat, D3D11_USAGE_DEFAULT, D3D11_BIND_SHADER_RESOURCE};
    ComPtr<ID3D11Texture1D> texture;
    check(device->CreateTexture1D(&desc, data, &texture));
    useTexture(texture.Get());
    if (slices == 1) {
      EXPECT_EQ(evaluate("Texture1D", "t.SampleLevel(s, 2.0 / 3, 0)")[0], 6);
    } else {
      EXPECT_EQ(
          evaluate("Texture1DArray", "t.SampleLevel(s, float2(1.0 / 3, 1), 0) + t.Load(int3(2, 0, 0))")[0],
          23);
    }
  }
}

TEST_P(Views, ACubeArraysEdgesAndCornersStayWithinOneCube) {
  CD3D11_TEXTURE2D_DESC desc(kFloat, 1, 1, 12, 1);
  desc.MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE;
  const std::vector<float> faces = {0, 1, 2, 3, 4, 5, 60, 61, 62, 63, 64, 65};
  useTexture(makeTexture(desc, std::vector<Bytes>(faces.begin(), faces.end())).Get());
  // Weights of eight bits cannot be thirds.
  EXPECT_TRUE(near(evaluate("TextureCubeArray", R"(float4(
      t.SampleLevel(s, float4(0, -1, 0, 1), 0).x, t.SampleLevel(s, float4(-1, 0, 1, 1), 0).x,
      t.SampleLevel(s, float4(1, 1, 1, 1), 0).x, t.SampleLevel(s, float4(0, 1, 0, -3), 0).x))"),
                   {63, 62.5F, 62, 2}, onCard() ? 4.0F / 256 : 1e-5F));
}

// §7.18.11
TEST_P(Views, ACubesLevelFollowsTheDerivativeAndNotWhereTheGradientEnds) {
  CD3D11_TEXTURE2D_DESC desc(kFloat, 16, 16, 6, 3);
  desc.MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE;
  const std::vector<float> levels[] = {std::vector(256, 0.0F), std::vector(64, 1.0F), std::vector(16, 2.0F)};
  std::vector<Bytes> texels;
  for (int face = 0; face < 6; ++face) texels.insert(texels.end(), std::begin(levels), std::end(levels));
  useTexture(makeTexture(desc, texels).Get());
  // y / x changes by 0.25, which is two texels of a face that spans 2.
  EXPECT_NEAR(evaluate("TextureCube", "t.SampleGrad(s, float3(1, 0.25, 0), float3(-1, 0, 0), 0)")[0], 1,
              0.05);
}

TEST_P(Views, AllLevelsMeansTheRestOfAPartialChain) {
  const CD3D11_SHADER_RESOURCE_VIEW_DESC view(D3D11_SRV_DIMENSION_TEXTURE2D, kFloat, 1, kAllLevels);
  useTexture(makePartialChain().Get(), 0, &view);
  EXPECT_EQ(evaluate("Texture2D", R"(float4(t.SampleLevel(s, 0.5, 9).x, t.Load(int3(9, 1, 0)).x,
                                            t.Load(int3(10, 1, 0)).x, t.Load(int3(0, 0, 2)).x))"),
            (Float4{2, 1, 0, 0}));
}

// §5.8
TEST_P(Views, TheResourcesClampHidesFinerLevels) {
  if (onOldLavapipe(*this)) GTEST_SKIP() << "This lavapipe lacks VK_EXT_image_view_min_lod.";
  const auto texture = makePartialChain();
  useTexture(texture.Get());
  const auto with = [&](float clamp) {
    context->SetResourceMinLOD(texture.Get(), clamp);
    return evaluate("Texture2D", R"(float4(t.SampleLevel(s, 0.5, 0).x, t.SampleGrad(s, 0.5, 0, 0).x,
                                           t.Load(int3(0, 0, 1)).x, t.Load(int3(0, 0, 2)).x))");
  };
  EXPECT_EQ(with(1.5F), (Float4{1.5F, 1.5F, 1, 2}));
  EXPECT_EQ(with(2), (Float4{2, 2, 0, 2}));
  EXPECT_EQ(with(2.1F), (Float4{0, 0, 0, 0}));
  EXPECT_EQ(with(0), (Float4{0, 0, 1, 2}));
}

TEST_P(Views, PointMipFilteringWithABiasReachesCoarserLevels) {
  useTexture(makePartialChain().Get());
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_MIN_MAG_MIP_POINT);
  desc.MipLODBias = 2;
  useSampler(desc);
  usePixelShader(R"(Texture2D t; SamplerState s;
    float4 main(float4 p : SV_Position) : SV_Target { return t.Sample(s, p.xy / float2(21, 5)); })");
  fill();
  EXPECT_EQ(read().at(0)[0], 2);
}

TEST_P(Views, MinimumAndMaximumFiltersReduceTheTapsThatGatherReturns) {
  useTexture(makeTexture(2, 2, kFloat, Float4{3, 7, 2, 5}).Get());
  EXPECT_EQ(evaluate("Texture2D", "t.Gather(s, 0.5)"), (Float4{2, 5, 7, 3}));
  const std::string both =
      "float4(t.SampleLevel(s, 0.5, 0).x, t.SampleLevel(s, float2(0.5, 0.25), 0).x, 0, 0)";
  useSampler(sampling(D3D11_FILTER_MINIMUM_MIN_MAG_MIP_LINEAR));
  EXPECT_EQ(evaluate("Texture2D", both), (Float4{2, 3, 0, 0}));
  useSampler(sampling(D3D11_FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR));
  EXPECT_EQ(evaluate("Texture2D", both), (Float4{7, 7, 0, 0}));
}

TEST_P(Views, MinimumFiltersOfSeveralChannelsAreAdvertisedOrElseRefusedByName) {
  D3D11_FEATURE_DATA_D3D11_OPTIONS1 options = {};
  check(device->CheckFeatureSupport(D3D11_FEATURE_D3D11_OPTIONS1, &options, sizeof options));
  const uint32_t texels[] = {0xFF00FFFF, 0xFFFFFF00};
  useTexture(makeTexture(2, 1, DXGI_FORMAT_R8G8B8A8_UNORM, texels).Get());
  useSampler(sampling(D3D11_FILTER_MINIMUM_MIN_MAG_MIP_LINEAR));
  testing::internal::CaptureStderr();
  const Float4 least = evaluate("Texture2D", "t.SampleLevel(s, 0.5, 0)");
  const std::string messages = testing::internal::GetCapturedStderr();
  if (options.MinMaxFiltering || GetParam() != Adapter::Gpu) {
    EXPECT_TRUE(options.MinMaxFiltering);
    EXPECT_EQ(least, (Float4{0, 1, 0, 1}));
    EXPECT_EQ(messages, "");
  } else {
    EXPECT_NE(messages.find("minimum or maximum filter for the format R8G8B8A8_UNORM"), std::string::npos);
  }
}

// §7.18.9.1.
TEST_P(Views, OneSamplersBorderIsClampedForEachTextureThatItReads) {
  D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_MIN_MAG_MIP_POINT, D3D11_TEXTURE_ADDRESS_BORDER);
  std::ranges::copy(Float4{-3, 2, 0, 5}, desc.BorderColor);
  useSampler(desc);
  const std::pair<DXGI_FORMAT, Float4> borders[] = {{DXGI_FORMAT_R8G8B8A8_UNORM, {0, 1, 0, 1}},
                                                    {DXGI_FORMAT_R8G8B8A8_SNORM, {-1, 1, 0, 1}},
                                                    {DXGI_FORMAT_R16G16_FLOAT, {-3, 2, 0, 1}},
                                                    {DXGI_FORMAT_A8_UNORM, {0, 0, 0, 1}}};
  const uint32_t black[] = {0};
  for (const auto& [format, border] : borders) {
    useTexture(makeTexture(1, 1, format, black).Get());
    EXPECT_EQ(evaluate("Texture2D", "t.SampleLevel(s, 2, 0)"), border) << format;
  }
  useTexture(makeTexture(1, 1, kFloat, black).Get(), 1);
  EXPECT_EQ(evaluate("Texture2D a : register(t0); Texture2D",
                     "float4(a.SampleLevel(s, 2, 0).ar, t.SampleLevel(s, 2, 0).ra)"),
            (Float4{1, 0, -3, 1}));
}

TEST_P(Views, RawAndStructuredViewsStartAtTheirFirstElement) {
  const float words[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const auto use = [&](UINT flags, UINT stride, const D3D11_SHADER_RESOURCE_VIEW_DESC& view) {
    const D3D11_BUFFER_DESC desc = {sizeof words, D3D11_USAGE_DEFAULT, D3D11_BIND_SHADER_RESOURCE, 0, flags,
                                    stride};
    const D3D11_SUBRESOURCE_DATA data = {words};
    ComPtr<ID3D11Buffer> buffer;
    check(device->CreateBuffer(&desc, &data, &buffer));
    useTexture(buffer.Get(), 0, &view);
  };
  D3D11_SHADER_RESOURCE_VIEW_DESC view = {DXGI_FORMAT_R32_TYPELESS, D3D11_SRV_DIMENSION_BUFFEREX};
  view.BufferEx = {4, 4, D3D11_BUFFEREX_SRV_FLAG_RAW};
  use(D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS, 0, view);
  EXPECT_EQ(evaluate("ByteAddressBuffer", "asfloat(t.Load4(4))"), (Float4{5, 6, 7, 0}));
  view.Format = DXGI_FORMAT_UNKNOWN;
  view.BufferEx = {1, 2, 0};
  use(D3D11_RESOURCE_MISC_BUFFER_STRUCTURED, 3 * sizeof(float), view);
  EXPECT_EQ(evaluate("StructuredBuffer<float3>", "float4(t[1], t[2].x)"), (Float4{6, 7, 8, 0}));
}

TEST_P(Views, OnlyBc1HasTransparentBlack) {
  constexpr uint64_t kColors = 0xFFFFFFFFFFFF0000;
  constexpr float kGrey = 170 / 255.0F;
  // §19.5.2, with endpoints of black and white.
  const float tolerance = GetParam() == Adapter::Gpu ? 1 / 255.0F + 0.03F : 1e-5F;
  EXPECT_EQ(firstTexel(DXGI_FORMAT_BC1_UNORM, kColors), (Float4{0, 0, 0, 0}));
  EXPECT_TRUE(
      near(firstTexel(DXGI_FORMAT_BC2_UNORM, Block{3, kColors}), {kGrey, kGrey, kGrey, 0.2F}, tolerance));
  EXPECT_TRUE(
      near(firstTexel(DXGI_FORMAT_BC3_UNORM, Block{102, kColors}), {kGrey, kGrey, kGrey, 0.4F}, tolerance));
}

TEST_P(Views, Bc4Bc5AndBc7GiveTheirEndpoints) {
  EXPECT_TRUE(near(firstTexel(DXGI_FORMAT_BC4_UNORM, uint64_t{51}), {0.2F, 0, 0, 1}));
  EXPECT_EQ(firstTexel(DXGI_FORMAT_BC5_SNORM, Block{0x80, 0x7F}), (Float4{-1, 1, 0, 1}));
  // Mode 6, whose first endpoint has red 51 and alpha 102 above a P-bit of 0.
  const Block block = {1 << 6 | 51 << 7 | uint64_t{102} << 49, 0};
  EXPECT_TRUE(near(firstTexel(DXGI_FORMAT_BC7_UNORM, block), {0.4F, 0, 0, 0.8F}));
  const auto red = static_cast<float>(srgbToLinear(0.4));
  EXPECT_TRUE(near(firstTexel(DXGI_FORMAT_BC7_UNORM_SRGB, block), {red, 0, 0, 0.8F},
                   GetParam() == Adapter::Gpu ? srgbTolerance(red) : 1e-5));
}

TEST_P(Views, OneBc6hBlockIsWhiteWhenSignedAndDarkWhenUnsigned) {
  // The 16-bit mode, whose six high bits are stored reversed. 0x3DF0 scales to the half 0x3C00, or to 0x1E00.
  constexpr uint64_t kLow = 0x1F0, kHigh = 0b111100;
  const Block block = {
      0b01111 | kLow << 5 | kLow << 15 | kLow << 25 | kHigh << 39 | kHigh << 49 | kHigh << 59, 1};
  const auto texture = makeTexture(4, 4, DXGI_FORMAT_BC6H_TYPELESS, block);
  for (const auto& [format, grey] :
       {std::pair{DXGI_FORMAT_BC6H_SF16, 1.0F}, {DXGI_FORMAT_BC6H_UF16, 0x1.8p-8F}}) {
    const CD3D11_SHADER_RESOURCE_VIEW_DESC view(D3D11_SRV_DIMENSION_TEXTURE2D, format);
    useTexture(texture.Get(), 0, &view);
    EXPECT_EQ(evaluate("Texture2D", "t.Load(0)"), (Float4{grey, grey, grey, 1}));
  }
}

TEST_P(Views, SubsampledPairsShareRedAndBlue) {
  const std::vector<uint32_t> pairs(2, 0xCC996633);
  useTexture(makeTexture(2, 1, DXGI_FORMAT_R8G8_B8G8_UNORM, pairs).Get());
  EXPECT_TRUE(near(evaluate("Texture2D", "t.SampleLevel(s, 0.5, 0)"), {0.2F, 0.6F, 0.6F, 1}));
  useTexture(makeTexture(2, 1, DXGI_FORMAT_G8R8_G8B8_UNORM, pairs).Get());
  EXPECT_TRUE(near(evaluate("Texture2D", "t.Load(int3(1, 0, 0))"), {0.4F, 0.6F, 0.8F, 1}));
}

TEST_P(Views, EncodedFormatsWithoutAlphaAreOpaqueOutOfBounds) {
  // §22.4.6.
  const std::vector<uint32_t> blocks(16, 0);
  for (const DXGI_FORMAT format :
       {DXGI_FORMAT_R8G8_B8G8_UNORM, DXGI_FORMAT_G8R8_G8B8_UNORM, DXGI_FORMAT_BC4_SNORM,
        DXGI_FORMAT_BC5_UNORM, DXGI_FORMAT_BC6H_UF16, DXGI_FORMAT_BC6H_SF16}) {
    useTexture(makeTexture(4, 4, format, blocks).Get());
    EXPECT_EQ(evaluate("Texture2D", "t.Load(int3(4, 0, 0))"), (Float4{0, 0, 0, 1})) << format;
  }
}

TEST_P(Views, TheEightBySixLevelOfABc3ChainTakes64Bytes) {
  constexpr UINT kLevel = 6;
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_BC3_UNORM, 512, 384, 1, 10));
  const std::vector<uint64_t> blocks = {0, 0, 0, 0, 0, 0, 255, 0xF800};
  context->UpdateSubresource(texture.Get(), kLevel, nullptr, blocks.data(), 32, 64);
  EXPECT_EQ(read(texture.Get(), kLevel).all<uint64_t>(), blocks);
  useTexture(texture.Get());
  EXPECT_EQ(evaluate("Texture2D", "t.Load(int3(7, 5, 6))"), (Float4{1, 0, 0, 1}));
}

TEST_P(Views, TwoAppendedR16ElementsSitAtOffsets0And2) {
  useVertexShader(R"(void main(uint a : A, uint b : B, out float4 p : SV_Position, out float4 c : COLOR) {
                       p = float4(0, 0, 0, 1); c = float4(a, b, 0, 0); })",
                  {{"A", 0, DXGI_FORMAT_R16_UINT, 0, D3D11_APPEND_ALIGNED_ELEMENT},
                   {"B", 0, DXGI_FORMAT_R16_UINT, 0, D3D11_APPEND_ALIGNED_ELEMENT}});
  useVertices(0, std::vector<uint16_t>{1, 2, 3, 4}, 8);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  context->Draw(1, 0);
  EXPECT_EQ(read().at(0), (Float4{1, 2, 0, 0}));
}

TEST_P(Views, FormatsHaveTheUsesThatLevel11Point1Requires) {
  constexpr UINT kLoaded = D3D11_FORMAT_SUPPORT_TEXTURE2D | D3D11_FORMAT_SUPPORT_TEXTURE3D |
                           D3D11_FORMAT_SUPPORT_TEXTURECUBE | D3D11_FORMAT_SUPPORT_MIP |
                           D3D11_FORMAT_SUPPORT_SHADER_LOAD;
  constexpr UINT kSampled = kLoaded | D3D11_FORMAT_SUPPORT_SHADER_SAMPLE | D3D11_FORMAT_SUPPORT_SHADER_GATHER;
  const auto expectHas = [&](int format, UINT bits) {
    EXPECT_EQ(support(static_cast<DXGI_FORMAT>(format)) & bits, bits) << "format " << format;
  };
  for (const TestFormat& each : testFormats()) {
    expectHas(each.format, kLoaded | D3D11_FORMAT_SUPPORT_TEXTURE1D | D3D11_FORMAT_SUPPORT_RENDER_TARGET);
    if (each.inVertices)
      expectHas(each.format, D3D11_FORMAT_SUPPORT_IA_VERTEX_BUFFER | D3D11_FORMAT_SUPPORT_BUFFER);
    if (each.number == Number::Uint || each.number == Number::Sint) continue;
    expectHas(each.format, kSampled | D3D11_FORMAT_SUPPORT_MIP_AUTOGEN);
    // Lavapipe offers no blending into SNORM targets, and the query says so.
    if (each.number != Number::Snorm || !onLavapipe()) expectHas(each.format, D3D11_FORMAT_SUPPORT_BLENDABLE);
  }
  for (const int typeless : {DXGI_FORMAT_BC1_TYPELESS, DXGI_FORMAT_BC2_TYPELESS, DXGI_FORMAT_BC3_TYPELESS,
                             DXGI_FORMAT_BC4_TYPELESS, DXGI_FORMAT_BC5_TYPELESS, DXGI_FORMAT_BC6H_TYPELESS,
                             DXGI_FORMAT_BC7_TYPELESS}) {
    for (const int typed : {typeless + 1, typeless + 2}) {
      expectHas(typed, kSampled | D3D11_FORMAT_SUPPORT_CAST_WITHIN_BIT_LAYOUT);
      EXPECT_EQ(support(static_cast<DXGI_FORMAT>(typed)) & D3D11_FORMAT_SUPPORT_RENDER_TARGET, 0U);
    }
  }
  for (const int format :
       {DXGI_FORMAT_R9G9B9E5_SHAREDEXP, DXGI_FORMAT_R8G8_B8G8_UNORM, DXGI_FORMAT_G8R8_G8B8_UNORM})
    expectHas(format, kSampled | D3D11_FORMAT_SUPPORT_TEXTURE1D);
  for (const int format : {kFloat, DXGI_FORMAT_R16_UNORM, DXGI_FORMAT_R24_UNORM_X8_TYPELESS,
                           DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS})
    expectHas(format,
              D3D11_FORMAT_SUPPORT_SHADER_SAMPLE_COMPARISON | D3D11_FORMAT_SUPPORT_SHADER_GATHER_COMPARISON);
  for (const int format : {DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_D32_FLOAT,
                           DXGI_FORMAT_D32_FLOAT_S8X24_UINT})
    expectHas(format, D3D11_FORMAT_SUPPORT_DEPTH_STENCIL | D3D11_FORMAT_SUPPORT_TEXTURECUBE);
  expectHas(DXGI_FORMAT_R10G10B10_XR_BIAS_A2_UNORM,
            D3D11_FORMAT_SUPPORT_TEXTURE2D | D3D11_FORMAT_SUPPORT_CPU_LOCKABLE);
}

TEST_P(Views, CreationAcceptsExactlyWhatIsAdvertised) {
  testing::internal::CaptureStderr();
  for (UINT number = 1; number <= DXGI_FORMAT_B4G4R4A4_UNORM; ++number) {
    SCOPED_TRACE(number);
    const auto format = static_cast<DXGI_FORMAT>(number);
    const auto has = [&](UINT bit) { return (support(format) & bit) != 0; };
    const D3D11_TEXTURE1D_DESC line = {8, 1, 1, format};
    const D3D11_TEXTURE3D_DESC volume = {8, 8, 2, 1, format};
    EXPECT_EQ(SUCCEEDED(device->CreateTexture1D(&line, nullptr, nullptr)),
              has(D3D11_FORMAT_SUPPORT_TEXTURE1D));
    EXPECT_EQ(SUCCEEDED(device->CreateTexture3D(&volume, nullptr, nullptr)),
              has(D3D11_FORMAT_SUPPORT_TEXTURE3D));
    const auto create = [&](UINT bindFlags) {
      const CD3D11_TEXTURE2D_DESC desc(format, 8, 8, 1, 1, bindFlags);
      ComPtr<ID3D11Texture2D> texture;
      device->CreateTexture2D(&desc, nullptr, &texture);
      return texture;
    };
    EXPECT_EQ(create(0) != nullptr, has(D3D11_FORMAT_SUPPORT_TEXTURE2D));
    EXPECT_EQ(SUCCEEDED(device->CreateShaderResourceView(create(D3D11_BIND_SHADER_RESOURCE).Get(), nullptr,
                                                         nullptr)),
              has(D3D11_FORMAT_SUPPORT_SHADER_LOAD));
    EXPECT_EQ(
        SUCCEEDED(device->CreateRenderTargetView(create(D3D11_BIND_RENDER_TARGET).Get(), nullptr, nullptr)),
        has(D3D11_FORMAT_SUPPORT_RENDER_TARGET));
    EXPECT_EQ(
        SUCCEEDED(device->CreateDepthStencilView(create(D3D11_BIND_DEPTH_STENCIL).Get(), nullptr, nullptr)),
        has(D3D11_FORMAT_SUPPORT_DEPTH_STENCIL));
  }
  EXPECT_NE(testing::internal::GetCapturedStderr().find("BC7_UNORM"), std::string::npos);
}

}  // namespace
}  // namespace weft::test
