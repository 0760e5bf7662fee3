// Blending, masks and several render targets (§17).
#include <algorithm>
#include <cmath>

#include "rendering/formats.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

// Multiples of 1/255, so that an 8-bit target holds them exactly.
constexpr Float4 kSource = {0.2F, 0.4F, 0.8F, 0.6F};
constexpr Float4 kDestination = {0.6F, 0.2F, 0.4F, 0.8F};
constexpr Float4 kConstant = {0.8F, 0.6F, 0.2F, 0.4F};
constexpr float kStep = 1 / 255.0F;

// §17.1
float factorValue(D3D11_BLEND factor, size_t channel) {
  switch (factor) {
    case D3D11_BLEND_ZERO: return 0;
    case D3D11_BLEND_ONE: return 1;
    case D3D11_BLEND_SRC_COLOR: return kSource[channel];
    case D3D11_BLEND_SRC_ALPHA: return kSource[3];
    case D3D11_BLEND_DEST_COLOR: return kDestination[channel];
    case D3D11_BLEND_DEST_ALPHA: return kDestination[3];
    case D3D11_BLEND_BLEND_FACTOR: return kConstant[channel];
    case D3D11_BLEND_SRC_ALPHA_SAT: return channel == 3 ? 1 : std::min(kSource[3], 1 - kDestination[3]);
    // Each inverse follows its factor.
    default: return 1 - factorValue(static_cast<D3D11_BLEND>(factor - 1), channel);
  }
}

class Blending : public AdapterTest {
 protected:
  Blending() {
    useStandardPipeline();
    usePixelShader(
        "float4 main(float4 p : SV_Position, nointerpolation float4 c : COLOR) : SV_Target { return c; }");
  }

  Float4 valueIn(const Target& drawn, DXGI_FORMAT format) {
    const auto [r, g, b, a] = testFormat(format).decode(read(drawn.texture.Get()).bytes.data());
    return {static_cast<float>(r), static_cast<float>(g), static_cast<float>(b), static_cast<float>(a)};
  }

  Float4 blended(DXGI_FORMAT format, const Float4& source = kSource,
                 const Float4& destination = kDestination) {
    useTarget(1, 1, format);
    clear(destination);
    fill(source);
    return valueIn(target, format);
  }
};
WEFT_ON_EVERY_ADAPTER(Blending);

TEST_P(Blending, EachFactorScalesTheSourceOrTheDestination) {
  const D3D11_BLEND factors[] = {D3D11_BLEND_ZERO,
                                 D3D11_BLEND_SRC_COLOR,
                                 D3D11_BLEND_ONE,
                                 D3D11_BLEND_SRC_ALPHA_SAT,
                                 D3D11_BLEND_INV_SRC_COLOR,
                                 D3D11_BLEND_SRC_ALPHA,
                                 D3D11_BLEND_INV_SRC_ALPHA,
                                 D3D11_BLEND_DEST_ALPHA,
                                 D3D11_BLEND_INV_DEST_ALPHA,
                                 D3D11_BLEND_DEST_COLOR,
                                 D3D11_BLEND_INV_DEST_COLOR,
                                 D3D11_BLEND_BLEND_FACTOR,
                                 D3D11_BLEND_INV_BLEND_FACTOR};
  for (size_t i = 0; i < std::size(factors); ++i) {
    const D3D11_BLEND source = factors[i];
    const D3D11_BLEND destination = factors[(i + 1) % std::size(factors)];
    useState(blending(source, destination), kConstant);
    Float4 expected;
    for (size_t c = 0; c < 4; ++c) {
      expected[c] = kSource[c] * factorValue(source, c) + kDestination[c] * factorValue(destination, c);
    }
    EXPECT_TRUE(near(blended(DXGI_FORMAT_R32G32B32A32_FLOAT), expected)) << source << ", " << destination;
    for (float& value : expected) value = std::min(value, 1.0F);
    EXPECT_TRUE(near(blended(DXGI_FORMAT_B8G8R8A8_UNORM), expected, kStep)) << source << ", " << destination;
  }
}

TEST_P(Blending, OperationsSubtractEitherWayAndMinAndMaxIgnoreFactors) {
  const auto with = [&](D3D11_BLEND factor, D3D11_BLEND_OP op, DXGI_FORMAT format) {
    useState(blending(factor, factor, op));
    return blended(format);
  };
  constexpr DXGI_FORMAT kFloat = DXGI_FORMAT_R32G32B32A32_FLOAT;
  constexpr DXGI_FORMAT kBytes = DXGI_FORMAT_R8G8B8A8_UNORM;
  EXPECT_TRUE(near(with(D3D11_BLEND_ONE, D3D11_BLEND_OP_SUBTRACT, kFloat), {-0.4F, 0.2F, 0.4F, -0.2F}));
  EXPECT_TRUE(near(with(D3D11_BLEND_ONE, D3D11_BLEND_OP_SUBTRACT, kBytes), {0, 0.2F, 0.4F, 0}));
  EXPECT_TRUE(near(with(D3D11_BLEND_ONE, D3D11_BLEND_OP_REV_SUBTRACT, kFloat), {0.4F, -0.2F, -0.4F, 0.2F}));
  for (const DXGI_FORMAT format : {kFloat, kBytes}) {
    EXPECT_TRUE(near(with(D3D11_BLEND_ZERO, D3D11_BLEND_OP_MIN, format), {0.2F, 0.2F, 0.4F, 0.6F}));
    EXPECT_TRUE(near(with(D3D11_BLEND_ZERO, D3D11_BLEND_OP_MAX, format), {0.6F, 0.4F, 0.8F, 0.8F}));
  }
}

TEST_P(Blending, AlphaHasItsOwnEquation) {
  D3D11_BLEND_DESC desc = blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA);
  desc.RenderTarget[0].SrcBlendAlpha = desc.RenderTarget[0].DestBlendAlpha = D3D11_BLEND_ONE;
  desc.RenderTarget[0].BlendOpAlpha = D3D11_BLEND_OP_REV_SUBTRACT;
  useState(desc);
  EXPECT_TRUE(near(blended(DXGI_FORMAT_R8G8B8A8_UNORM), {0.36F, 0.32F, 0.64F, 0.2F}, kStep));
}

// §17.6
TEST_P(Blending, TheSecondOutputCanBeAFactor) {
  usePixelShader(
      "void main(out float4 a : SV_Target0, out float4 b : SV_Target1) { a = 1; b = float4(0, 0.25, 0.5, "
      "0.75); }");
  D3D11_BLEND_DESC desc = {};
  desc.RenderTarget[0] = {TRUE,
                          D3D11_BLEND_SRC1_COLOR,
                          D3D11_BLEND_INV_SRC1_ALPHA,
                          D3D11_BLEND_OP_ADD,
                          D3D11_BLEND_SRC1_ALPHA,
                          D3D11_BLEND_ZERO,
                          D3D11_BLEND_OP_ADD,
                          D3D11_COLOR_WRITE_ENABLE_ALL};
  useState(desc);
  EXPECT_TRUE(near(blended(DXGI_FORMAT_R8G8B8A8_UNORM), {0.15F, 0.3F, 0.6F, 0.75F}, kStep));
}

TEST_P(Blending, TransparentAndOpaqueSourcesAreExact) {
  useState(blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA));
  for (const DXGI_FORMAT format : {DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB}) {
    useTarget(256, 1, format);
    std::vector<uint32_t> ramp(256);
    for (uint32_t i = 0; i < ramp.size(); ++i) ramp[i] = i * 0x01010101;
    context->UpdateSubresource(target.texture.Get(), 0, nullptr, ramp.data(), 1024, 0);
    fill({1, 1, 1, 0});
    EXPECT_EQ(read().all<uint32_t>(), ramp);
    fill({1, 0, 1, 1});
    EXPECT_EQ(read().all<uint32_t>(), std::vector<uint32_t>(256, 0xFFFF00FF));
  }
}

// §17.5
TEST_P(Blending, InputsAreClampedToTheTargetsRange) {
  useState(blending(D3D11_BLEND_BLEND_FACTOR, D3D11_BLEND_ONE), {0.2F, 3, 1, -1});
  const Float4 source = {5, 0.2F, -1, 0.4F};
  const Float4 destination = {0, 0, 0.4F, 0.6F};
  EXPECT_TRUE(
      near(blended(DXGI_FORMAT_R8G8B8A8_UNORM, source, destination), {0.2F, 0.2F, 0.4F, 0.6F}, kStep));
  EXPECT_TRUE(near(blended(DXGI_FORMAT_R32G32B32A32_FLOAT, source, destination), {1, 0.6F, -0.6F, 0.2F}));
  if (onLavapipe()) GTEST_SKIP() << "lavapipe reports that it cannot blend SNORM formats.";
  EXPECT_TRUE(
      near(blended(DXGI_FORMAT_R16G16B16A16_SNORM, source, destination), {0.2F, 0.2F, -0.6F, 0.2F}, 1e-4F));
}

TEST_P(Blending, FloatTargetsKeepNanThroughAZeroWeight) {
  useState(blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA));
  EXPECT_TRUE(near(blended(DXGI_FORMAT_R8G8B8A8_UNORM, {NAN, 1, 1, NAN}), kDestination));
  if (onCard()) GTEST_SKIP() << "Vulkan does not promise that blending keeps a NaN.";
  EXPECT_TRUE(std::isnan(blended(DXGI_FORMAT_R32G32B32A32_FLOAT, {1, 1, 1, 1}, {NAN})[0]));
}

// §17.4
TEST_P(Blending, SrgbTargetsBlendInLinearLight) {
  useState(blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA));
  blended(DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, {1, 0, 1, 0.25F}, {0, 1, 1, 1});
  // 0.25 and 0.75 encode as 136.96 and 224.6; alpha is 0.8125 * 255.
  const auto bytes = read().at<std::array<uint8_t, 4>>(0);
  EXPECT_EQ(bytes[0], 137);
  EXPECT_NEAR(bytes[1], 224.6, 1);
  EXPECT_EQ(bytes[2], 255);
  EXPECT_EQ(bytes[3], 207);
}

TEST_P(Blending, ATargetWithoutAlphaHasAlphaOne) {
  useState(blending(D3D11_BLEND_DEST_ALPHA, D3D11_BLEND_INV_DEST_ALPHA));
  EXPECT_TRUE(near(blended(DXGI_FORMAT_B8G8R8X8_UNORM), {0.2F, 0.4F, 0.8F, 1}));
  EXPECT_TRUE(near(blended(DXGI_FORMAT_R32_FLOAT), {0.2F, 0, 0, 1}));
}

TEST_P(Blending, TheWriteMaskNamesChannelsNotBytes) {
  CD3D11_BLEND_DESC desc(D3D11_DEFAULT);
  desc.RenderTarget[0].RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_RED | D3D11_COLOR_WRITE_ENABLE_GREEN;
  useState(desc);
  for (const DXGI_FORMAT format :
       {DXGI_FORMAT_B8G8R8A8_UNORM, DXGI_FORMAT_R16G16B16A16_FLOAT, DXGI_FORMAT_B4G4R4A4_UNORM}) {
    EXPECT_TRUE(near(blended(format), {0.2F, 0.4F, 0.4F, 0.8F}, 1e-3F)) << format;
  }
  desc.RenderTarget[0].RenderTargetWriteMask = 0;
  useState(desc);
  EXPECT_EQ(blended(DXGI_FORMAT_R32G32B32A32_FLOAT), kDestination);
}

TEST_P(Blending, PrimitivesOfOneDrawBlendInOrder) {
  // Each layer halves what is there and adds its bit, so the pixel spells out their order.
  useState(blending(D3D11_BLEND_ONE, D3D11_BLEND_SRC_ALPHA));
  useTarget(2, 2);
  constexpr uint32_t kBits = 0xB5C3A1;
  std::vector<Vertex> layers;
  for (int i = 0; i < 24; ++i) {
    const Float4 color = {static_cast<float>(kBits >> i & 1), 0, 0, 0.5F};
    layers.insert(layers.end(), {at(0, 0, color), at(1.5, 0), at(0, 1.5)});
  }
  draw(layers);
  EXPECT_EQ(read().at(0)[0], kBits * 0x1p-23F);
}

// §17.17, §17.18
TEST_P(Blending, TheSampleMaskAndAlphaToCoverageActOnASingleSample) {
  constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R32G32B32A32_FLOAT;
  CD3D11_BLEND_DESC desc(D3D11_DEFAULT);
  useState(desc, kConstant, ~1U);
  EXPECT_EQ(blended(kFormat), kDestination);
  desc.AlphaToCoverageEnable = TRUE;
  useState(desc, kConstant, 1);
  EXPECT_EQ(blended(kFormat, {1, 1, 1, 1}), (Float4{1, 1, 1, 1}));
  EXPECT_EQ(blended(kFormat, {1, 1, 1, 0}), kDestination);
  EXPECT_EQ(blended(kFormat, {1, 1, 1, NAN}), kDestination);
}

TEST_P(Blending, WrittenCoverageMasksPixelsAndDisablesAlphaToCoverage) {
  CD3D11_BLEND_DESC desc(D3D11_DEFAULT);
  desc.AlphaToCoverageEnable = TRUE;
  useState(desc);
  useTarget(4, 1);
  usePixelShader(R"(
    float4 main(float4 p : SV_Position, out uint coverage : SV_Coverage) : SV_Target {
      coverage = uint(p.x);
      return float4(1, 0, 0, 0);
    })");
  fill();
  EXPECT_EQ(picture(), ".1.1");
}

TEST_P(Blending, EightTargetsHaveTheirOwnFormatsAndOptionallyTheirOwnStates) {
  // lavapipe reports that it cannot blend SNORM formats.
  const DXGI_FORMAT sixteenBits = onLavapipe() ? DXGI_FORMAT_R16_UNORM : DXGI_FORMAT_R16_SNORM;
  const DXGI_FORMAT formats[] = {DXGI_FORMAT_R8G8B8A8_UNORM,
                                 DXGI_FORMAT_R32_FLOAT,
                                 DXGI_FORMAT_R16G16_FLOAT,
                                 DXGI_FORMAT_B8G8R8A8_UNORM,
                                 DXGI_FORMAT_R10G10B10A2_UNORM,
                                 DXGI_FORMAT_R8_UNORM,
                                 sixteenBits,
                                 DXGI_FORMAT_R32G32B32A32_FLOAT};
  usePixelShader(R"(
    void main(out float4 colors[8] : SV_Target) {
      [unroll] for (int i = 0; i < 8; ++i) colors[i] = i * 0.1;
    })");
  useTarget(1, 1);
  D3D11_BLEND_DESC desc = blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE);
  desc.RenderTarget[2].BlendEnable = FALSE;
  desc.RenderTarget[5].RenderTargetWriteMask = 0;
  for (const bool independent : {false, true}) {
    std::array<Target, 8> targets;
    std::array<ID3D11RenderTargetView*, 8> views;
    for (size_t i = 0; i < 8; ++i) {
      targets[i] = makeTarget(1, 1, formats[i]);
      views[i] = targets[i].view.Get();
      context->ClearRenderTargetView(views[i], kSource.data());
    }
    desc.IndependentBlendEnable = independent;
    useState(desc);
    context->OMSetRenderTargets(8, views.data(), nullptr);
    fill();
    for (size_t i = 0; i < 8; ++i) {
      const float expected =
          (independent && i == 2 ? 0 : kSource[0]) + (independent && i == 5 ? 0 : 0.1F * i);
      EXPECT_NEAR(valueIn(targets[i], formats[i])[0], expected, kStep) << "target " << i;
    }
  }
}

TEST_P(Blending, EmptySlotsAndTargetsThatTheShaderSkipsAreLeftAlone) {
  useTarget(1, 1);
  const Target skipped = makeTarget(1, 1);
  const Target integers = makeTarget(1, 1, DXGI_FORMAT_R32_UINT);
  context->ClearRenderTargetView(skipped.view.Get(), kDestination.data());
  ID3D11RenderTargetView* views[] = {nullptr, target.view.Get(), skipped.view.Get(), integers.view.Get()};
  context->OMSetRenderTargets(4, views, nullptr);
  usePixelShader(R"(
    void main(out float4 a : SV_Target0, out float4 b : SV_Target1, out uint c : SV_Target3) {
      a = 1;
      b = 2;
      c = 0xFEDCBA98;
    })");
  fill();
  EXPECT_EQ(picture(), "2");
  EXPECT_EQ(read(skipped.texture.Get()).at(0), kDestination);
  EXPECT_EQ(read(integers.texture.Get()).at<uint32_t>(0), 0xFEDCBA98);
}

}  // namespace
}  // namespace weft::test
