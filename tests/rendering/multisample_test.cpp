// Multisampling: coverage, shading and tests for each sample (§3.5), and resolving (§5.6.6).
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "rendering/multisampled.h"
#include "rendering/old_lavapipe.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr UINT kEdge = 8;
constexpr DXGI_FORMAT kFloats = DXGI_FORMAT_R32G32B32A32_FLOAT;
constexpr DXGI_FORMAT kBytes = DXGI_FORMAT_R8G8B8A8_UNORM;

struct Point {
  float x;
  float y;
};

/// §19.2.4, in sixteenths of a pixel from its centre.
std::vector<Point> pattern(UINT count) {
  if (count == 1) return {{0, 0}};
  if (count == 2) return {{4, 4}, {-4, -4}};
  if (count == 4) return {{-2, -6}, {6, -2}, {-6, 2}, {2, 6}};
  return {{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7}};
}

struct Sample {
  Point center;
  UINT index;
  Point at;
};

class Multisample : public AdapterTest {
 protected:
  /// A GPU need not have all of them.
  std::vector<UINT> counts() const {
    std::vector<UINT> found = {2, 4, 8};
    if (GetParam() == Adapter::Gpu)
      std::erase_if(found, [this](UINT count) { return count != 4 && !has(count); });
    return found;
  }

  bool has(UINT samples) const {
    UINT levels = 0;
    check(device->CheckMultisampleQualityLevels(kFloats, samples, &levels));
    return levels != 0;
  }

  void begin(UINT samples, DXGI_FORMAT format = kFloats) {
    context->ClearState();
    shape = {kEdge, kEdge, samples};
    useSampledTarget(*this, shape, format);
    useStandardPipeline();
  }

  void useDepth(DXGI_FORMAT format) {
    depthTarget = makeSampledDepthTarget(*this, shape, format);
    context->OMSetRenderTargets(1, target.view.GetAddressOf(), depthTarget.view.Get());
  }

  void useMask(UINT mask) { context->OMSetBlendState(nullptr, nullptr, mask); }

  void useShader(const std::string& parameters, const std::string& body, const std::string& mode = "") {
    usePixelShader("float4 main(float4 p : SV_Position, " + mode + " float4 c : COLOR" + parameters +
                   ") : SV_Target {" + body + "}");
  }

  /// Covers what lies to the left of `right`, with one triangle whose colour is its position. The viewport
  /// holds all of it, since clipping would cut it into several (§15.4).
  void drawLeftOf(float right) {
    const auto marked = [](float x, float y) { return Vertex{{x / 64, -y / 64, 0.5F, 1}, {x, y, 0, 1}}; };
    useViewport({-64, -64, 128, 128, 0, 1});
    draw({marked(right, -32), marked(right, 32), marked(-32, 0)});
    useViewport({0, 0, kEdge, kEdge, 0, 1});
  }

  Point position(Point center, UINT index) const {
    const Point offset = pattern(shape.samples)[index];
    return {center.x + offset.x / 16, center.y + offset.y / 16};
  }

  /// The samples of a pixel that drawLeftOf() covers.
  UINT coverageLeftOf(float right, Point center) const {
    UINT mask = 0;
    for (UINT index = 0; index < shape.samples; ++index) mask |= (position(center, index).x < right) << index;
    return mask;
  }

  /// One sample of each pixel, times 1 / count: a copy of the target is resolved with the others zeroed.
  Image readShare(UINT index) {
    const Target copy = makeSampledTarget(*this, shape, kFloats);
    context->CopyResource(copy.texture.Get(), target.texture.Get());
    context->OMSetRenderTargets(1, copy.view.GetAddressOf(), nullptr);
    useStandardPipeline();
    useMask(~(1U << index));
    fill({});
    return readResolved(*this, copy);
  }

  /// Compares every sample with `expected(Sample)`. It changes the bound state.
  template <typename Expected>
  void expectSamples(Expected expected) {
    for (UINT index = 0; index < shape.samples; ++index) {
      const Image image = readShare(index);
      for (UINT y = 0; y < kEdge; ++y) {
        for (UINT x = 0; x < kEdge; ++x) {
          const Point center = {x + 0.5F, y + 0.5F};
          Float4 value = image.at(x, y);
          for (float& component : value) component *= shape.samples;
          ASSERT_TRUE(near(value, expected(Sample{center, index, position(center, index)}), 1e-3F))
              << "pixel " << x << ", " << y << ", sample " << index << " of " << shape.samples;
        }
      }
    }
  }

  /// White where `covered(Sample)`, and otherwise zero.
  template <typename Covered>
  void expectCoverage(Covered covered) {
    expectSamples([&](const Sample& sample) { return covered(sample) ? Float4{1, 1, 1, 1} : Float4{}; });
  }

  /// Gives sample i the colour `colors[i]` in every pixel, and resolves. Where there is no such count, each
  /// colour has two samples.
  Image resolveColors(DXGI_FORMAT format, const std::vector<Float4>& colors) {
    begin(has(colors.size()) ? colors.size() : 2 * colors.size(), format);
    for (UINT index = 0; index < shape.samples; ++index) {
      useMask(1U << index);
      fill(colors[index % colors.size()]);
    }
    return readResolved(*this, target);
  }

  TargetShape shape = {};
};
WEFT_ON_EVERY_ADAPTER(Multisample);

// At 8x, samples lie on each of the three edges.
TEST_P(Multisample, TrianglesCoverTheStandardPatternByTheTopLeftRule) {
  constexpr float kCorner = 1 + 1 / 16.0F;
  constexpr float kSum = 7.125F;
  for (const UINT count : counts()) {
    begin(count);
    draw({at(kCorner, kCorner), at(kSum - kCorner, kCorner), at(kCorner, kSum - kCorner)});
    expectCoverage(
        [](const Sample& s) { return s.at.x >= kCorner && s.at.y >= kCorner && s.at.x + s.at.y < kSum; });
  }
}

// §22.4.7, §22.4.21 and §22.4.22.
TEST_P(Multisample, AShaderReadsEachDrawnSampleAndItsPosition) {
  for (const UINT count : counts()) {
    begin(count);
    useShader("", "return float4(c.xy, GetRenderTargetSampleCount(), GetRenderTargetSamplePosition(1).y);",
              "sample");
    drawLeftOf(4 * kEdge);
    const Target drawn = target;
    useTarget(kEdge, kEdge);
    useTexture(drawn.texture.Get());
    usePixelShader(R"(Texture2DMS<float4> drawn;
      float4 main(float4 p : SV_Position) : SV_Target {
        uint width, height, count;
        drawn.GetDimensions(width, height, count);
        const uint index = uint(p.x) % count;
        return drawn.Load(p.xy, index) + float4(drawn.GetSamplePosition(index), 10 * width, 0);
      })");
    fill();
    const Image image = read();
    for (UINT x = 0; x < kEdge; ++x) {
      const Point offset = pattern(count)[x % count];
      const Float4 expected = {x + 0.5F + offset.x / 8, 2.5F + offset.y / 8, 10.0F * kEdge + count,
                               pattern(count)[1].y / 16};
      EXPECT_TRUE(near(image.at(x, 2), expected, 1e-3F)) << "pixel " << x << " with " << count << " samples";
    }
  }
}

TEST_P(Multisample, ATriangleBetweenCentresStillCoversItsSample) {
  begin(4);
  draw({at(2.75F, 3.25F), at(3, 3.25F), at(2.875F, 3.49F)});
  expectCoverage([](const Sample& s) { return s.at.x == 2.875F && s.at.y == 3.375F; });
}

TEST_P(Multisample, TrianglesThatShareAnEdgeBlendIntoEachSampleOnce) {
  for (const UINT count : counts()) {
    begin(count);
    useAddition();
    draw({at(0, 0), at(8, 0), at(0, 8), at(8, 0), at(8, 8), at(0, 8)});
    expectCoverage([](const Sample&) { return true; });
  }
}

TEST_P(Multisample, APointIsASquareOfOnePixel) {
  for (const UINT count : counts()) {
    begin(count);
    draw({at(2.25F, 3.875F)}, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
    expectCoverage([](const Sample& s) {
      return s.at.x >= 1.75F && s.at.x < 2.75F && s.at.y >= 3.375F && s.at.y < 4.375F;
    });
  }
}

TEST_P(Multisample, AnAliasedLineCoversWholePixels) {
  begin(4);
  draw({at(1.5F, 2.3F), at(5.5F, 2.3F)}, D3D11_PRIMITIVE_TOPOLOGY_LINELIST);
  expectCoverage([](const Sample& s) { return s.center.y == 2.5F && s.center.x > 1 && s.center.x < 5; });
}

// §3.4.5 and §3.5.4.1. The line is 5 long, in the direction (0.8, 0.6).
TEST_P(Multisample, AQuadrilateralLineIsARectangleThatIsConstantAcrossItsWidth) {
  if (onOldLavapipe(*this))
    GTEST_SKIP() << "This lavapipe is half a width from Vulkan's \"Basic Line Segment Rasterization\".";
  constexpr Point kStart = {1.5F + 1 / 64.0F, 2};
  for (const UINT count : {1U, 4U, counts().back()}) {
    begin(count);
    D3D11_RASTERIZER_DESC state = noCulling();
    state.MultisampleEnable = TRUE;
    useState(state);
    useShader("", "return c;", "sample");
    draw({at(kStart.x, kStart.y, {0, 0, 0, 1}), at(kStart.x + 4, kStart.y + 3, {5, 0, 0, 1})},
         D3D11_PRIMITIVE_TOPOLOGY_LINELIST);
    expectSamples([&](const Sample& s) {
      const float along = 0.8F * (s.at.x - kStart.x) + 0.6F * (s.at.y - kStart.y);
      const float across = 0.6F * (s.at.x - kStart.x) - 0.8F * (s.at.y - kStart.y);
      return along > 0 && along < 5 && std::abs(across) < 0.7F ? Float4{along, 0, 0, 1} : Float4{};
    });
  }
}

TEST_P(Multisample, AttributesAreTakenAtTheCentreEvenIfItIsNotCovered) {
  begin(4);
  useShader("", "return float4(c.xy, p.xy);");
  drawLeftOf(3.25F);
  expectSamples([](const Sample& s) {
    return s.at.x < 3.25F ? Float4{s.center.x, s.center.y, s.center.x, s.center.y} : Float4{};
  });
}

// §3.5.5
TEST_P(Multisample, TheCentroidOfAPartlyCoveredPixelIsItsFirstCoveredSample) {
  for (const UINT count : counts()) {
    for (const UINT mask : {~0U, ~1U}) {
      begin(count);
      usePixelShader(
          "float4 main(centroid float4 p : SV_Position, centroid float4 c : COLOR) : SV_Target { return "
          "float4(c.xy, p.xy); }");
      useMask(mask);
      drawLeftOf(3.5F);
      expectSamples([&](const Sample& s) {
        const UINT covered = coverageLeftOf(3.5F, s.center) & mask;
        if ((covered >> s.index & 1) == 0) return Float4{};
        const Point at = covered == (1U << count) - 1 ? s.center : position(s.center, __builtin_ctz(covered));
        return Float4{at.x, at.y, at.x, at.y};
      });
    }
  }
}

TEST_P(Multisample, ASampleInputShadesEachSampleAtItsOwnPosition) {
  for (const UINT count : counts()) {
    begin(count);
    usePixelShader(
        "float4 main(sample float4 p : SV_Position, sample float4 c : COLOR) : SV_Target { return "
        "float4(c.xy, p.y, ddx(c.x)); }");
    drawLeftOf(4.5F);
    expectSamples(
        [](const Sample& s) { return s.at.x < 4.5F ? Float4{s.at.x, s.at.y, s.at.y, 1} : Float4{}; });
  }
}

// §3.5.4.1.1 and §16.3.2
TEST_P(Multisample, TheSampleIndexShadesEachSampleAndLeavesOtherInputsAlone) {
  for (const UINT count : counts()) {
    begin(count);
    useShader(", uint index : SV_SampleIndex, uint covered : SV_Coverage",
              "if (index == 2) discard; return float4(c.xy, index, covered);");
    drawLeftOf(4.5F);
    expectSamples([&](const Sample& s) {
      if (s.at.x >= 4.5F || s.index == 2) return Float4{};
      // Vulkan's "Sample Mask" shows an invocation only the samples that it shades, as docs/gpu.md says.
      const UINT covered = GetParam() == Adapter::Gpu ? 1U << s.index : coverageLeftOf(4.5F, s.center);
      return Float4{s.center.x, s.center.y, static_cast<float>(s.index), static_cast<float>(covered)};
    });
  }
}

// §16.3.2 and §16.9.4
TEST_P(Multisample, CoverageComesInAfterTheSampleMaskAndGoesOutOnlyToClearSamples) {
  constexpr UINT kMask = 0b11011011;
  constexpr UINT kKept = 0b01111110;
  begin(counts().back());
  useShader(", uint covered : SV_Coverage, out uint kept : SV_Coverage",
            "kept = " + std::to_string(kKept) + "; return covered;");
  useMask(kMask);
  drawLeftOf(2.5F);
  expectSamples([&](const Sample& s) {
    const UINT covered = coverageLeftOf(2.5F, s.center) & kMask;
    const float value = ((covered & kKept) >> s.index & 1) != 0 ? covered : 0;
    return Float4{value, value, value, value};
  });
}

// §17.18
TEST_P(Multisample, AlphaToCoverageKeepsThatShareOfTheSamples) {
  CD3D11_BLEND_DESC blend(D3D11_DEFAULT);
  blend.AlphaToCoverageEnable = TRUE;
  for (const UINT count : counts()) {
    begin(count);
    useState(blend);
    for (const float alpha : {-1.0F, 0.0F, 1.0F / count, 0.5F, 1.0F, 7.0F, NAN}) {
      clear();
      fill({1, 0, 0, alpha});
      // Only the ends are specified, and between them a GPU may dither.
      const bool isFree = GetParam() == Adapter::Gpu && alpha > 0 && alpha < 1;
      EXPECT_NEAR(readResolved(*this, target).at(3, 3)[0], alpha > 0 ? std::min(alpha, 1.0F) : 0,
                  (isFree ? 1.0 / count : 0) + 1e-5)
          << alpha << " of " << count;
    }
  }
  useShader(", out uint kept : SV_Coverage", "kept = 3; return float4(1, 0, 0, 0);");
  fill();
  EXPECT_EQ(readResolved(*this, target).at(3, 3)[0], 2.0F / shape.samples);
}

TEST_P(Multisample, ClipDistancesAreTestedAtEachSampleAndMoveTheCentroid) {
  begin(counts().back());
  useVertexShader(R"(
    void main(float4 p : POSITION, float4 c : COLOR, out float4 position : SV_Position, out float4 color : COLOR,
              out float distance : SV_ClipDistance) {
      position = p;
      color = c;
      distance = p.x - 0.125;
    })",
                  {{"POSITION", 0, kFloats, 0, 0}, {"COLOR", 0, kFloats, 0, sizeof(Float4)}});
  // Vulkan's "Basic Polygon Rasterization" lets a clipped polygon be drawn as several triangles. lavapipe
  // does so, and each has its own centroid.
  const bool moves = !onLavapipe();
  usePixelShader(std::string("float4 main(") + (moves ? "centroid" : "") +
                 " float4 p : SV_Position) : SV_Target { return float4(p.xy, 0, 1); }");
  fill();
  expectSamples([&](const Sample& s) {
    const Point at = moves && s.center.x == 4.5F ? position(s.center, 0) : s.center;
    return s.at.x > 4.5F ? Float4{at.x, at.y, 0, 1} : Float4{};
  });
}

TEST_P(Multisample, SurfacesCrossInsideAPixel) {
  for (const DXGI_FORMAT format :
       {DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_D32_FLOAT}) {
    for (const UINT count : counts()) {
      begin(count);
      useDepth(format);
      fill({}, 3.5F / 16);
      const Float4 white = {1, 1, 1, 1};
      draw({at(0, 0, white, 0), at(16, 0, white, 1), at(0, 16, white, 0)});
      expectCoverage([](const Sample& s) { return s.at.x < 3.5F; });
    }
  }
}

TEST_P(Multisample, AShadersDepthIsTestedAgainstEachSample) {
  begin(4);
  useDepth(DXGI_FORMAT_D32_FLOAT);
  useMask(0b0101);
  fill({}, 0.25F);
  useMask(~0U);
  useShader(", out float z : SV_Depth", "z = 0.5; return 1;");
  fill({}, 0.125F);
  expectCoverage([](const Sample& s) { return s.index % 2 == 1; });
}

TEST_P(Multisample, EachSampleHasItsOwnStencil) {
  begin(4);
  useDepth(DXGI_FORMAT_D32_FLOAT_S8X24_UINT);
  CD3D11_DEPTH_STENCIL_DESC state(D3D11_DEFAULT);
  state.DepthEnable = FALSE;
  state.StencilEnable = TRUE;
  state.FrontFace.StencilPassOp = state.BackFace.StencilPassOp = D3D11_STENCIL_OP_INCR;
  useState(state);
  context->PSSetShader(nullptr, nullptr, 0);
  drawLeftOf(2.25F);
  drawLeftOf(5.5F);
  state.FrontFace.StencilFunc = D3D11_COMPARISON_EQUAL;
  useState(state, 1);
  useStandardPipeline();
  fill();
  expectCoverage([](const Sample& s) { return s.at.x > 2.25F && s.at.x < 5.5F; });
}

TEST_P(Multisample, AClearReachesEverySample) {
  begin(counts().back());
  fill({5, 5, 5, 5});
  clear({1, 1, 1, 1});
  expectCoverage([](const Sample&) { return true; });
}

TEST_P(Multisample, ResolvingAveragesBytesToTheNearestCode) {
  const auto bytes = [](float r, float g, float b, float a) {
    return Float4{r / 255, g / 255, b / 255, a / 255};
  };
  const std::vector colors = {bytes(255, 1, 10, 0), bytes(255, 0, 20, 0), bytes(255, 0, 30, 0),
                              bytes(255, 0, 43, 255)};
  EXPECT_THAT(resolveColors(kBytes, colors).all<uint32_t>(), Each(0x401A00FFU));
  EXPECT_THAT(resolveColors(DXGI_FORMAT_R8_UNORM, {bytes(10, 0, 0, 0), bytes(250, 0, 0, 0)}).bytes,
              Each(130));
}

// Half of white is 1.055 * 0.5^(1/2.4) - 0.055 = 0.7354, or code 188. Alpha stays linear.
TEST_P(Multisample, ResolvingAveragesSrgbInLinearLight) {
  const Image image = resolveColors(DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, {{1, 1, 0, 200 / 255.0F}, {0, 1, 0, 0}});
  // It is 187.52, so a GPU may also give 187 (§3.2.3.8).
  const uint32_t lowest = GetParam() == Adapter::Gpu ? 0x64BBFF00U : 0x64BCFF00U;
  EXPECT_THAT(image.all<uint32_t>(), Each(testing::AnyOf(lowest, 0x64BCFF00U)));
}

TEST_P(Multisample, ResolvingAveragesHalvesAndSignedValues) {
  using Words = std::array<uint16_t, 4>;
  EXPECT_THAT(resolveColors(DXGI_FORMAT_R16G16B16A16_FLOAT, {{4, -1, 1, 0}, {0, -3, 1, 1}}).at<Words>(7, 7),
              ElementsAre(0x4000, 0xC000, 0x3C00, 0x3800));
  EXPECT_THAT(resolveColors(DXGI_FORMAT_R8_SNORM, {{-100 / 127.0F}, {20 / 127.0F}}).all<int8_t>(), Each(-40));
}

TEST_P(Multisample, ASliceOfATypelessArrayResolvesIntoAMip) {
  begin(4, kBytes);
  CD3D11_TEXTURE2D_DESC desc = shape.desc(DXGI_FORMAT_R8G8B8A8_TYPELESS, D3D11_BIND_RENDER_TARGET);
  desc.ArraySize = 3;
  desc.SampleDesc.Quality = D3D11_STANDARD_MULTISAMPLE_PATTERN;
  const auto array = makeTexture(desc);
  const CD3D11_RENDER_TARGET_VIEW_DESC middle(D3D11_RTV_DIMENSION_TEXTURE2DMSARRAY, kBytes, 0, 1, 1);
  check(device->CreateRenderTargetView(array.Get(), &middle, &target.view));
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
  clear({0, 1, 0, 0});
  useMask(0b1000);
  fill({1, 1, 0, 0});
  const auto mips = makeTexture(CD3D11_TEXTURE2D_DESC(kBytes, 2 * kEdge, 2 * kEdge, 1, 2));
  for (const UINT slice : {0, 1, 2}) {
    context->ResolveSubresource(mips.Get(), 1, array.Get(), slice, kBytes);
    EXPECT_THAT(read(mips.Get(), 1).all<uint32_t>(), Each(slice == 1 ? 0xFF40U : 0U));
  }
}

// §22.4.7
TEST_P(Multisample, AShaderLoadsEachSampleOfColourAndDepth) {
  for (const UINT count : counts()) {
    begin(count);
    const auto depth = makeTexture(
        shape.desc(DXGI_FORMAT_R32_TYPELESS, D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE));
    const CD3D11_DEPTH_STENCIL_VIEW_DESC asDepth(D3D11_DSV_DIMENSION_TEXTURE2DMS, DXGI_FORMAT_D32_FLOAT);
    const CD3D11_SHADER_RESOURCE_VIEW_DESC asFloat(D3D11_SRV_DIMENSION_TEXTURE2DMS, DXGI_FORMAT_R32_FLOAT);
    check(device->CreateDepthStencilView(depth.Get(), &asDepth, &depthTarget.view));
    context->ClearDepthStencilView(depthTarget.view.Get(), D3D11_CLEAR_DEPTH, 1, 0);
    context->OMSetRenderTargets(1, target.view.GetAddressOf(), depthTarget.view.Get());
    useShader("", "return c;", "sample");
    draw({at(0, 0, {}, 0), at(16, 0, {16}, 0), at(0, 16, {}, 1)});

    const Target drawn = target;
    begin(count);
    useTexture(drawn.texture.Get());
    useTexture(depth.Get(), 1, &asFloat);
    usePixelShader(R"(
      Texture2DMS<float4> colors : register(t0);
      Texture2DMS<float> depths : register(t1);
      float4 main(float4 p : SV_Position, uint index : SV_SampleIndex) : SV_Target {
        uint width, height, count;
        colors.GetDimensions(width, height, count);
        return float4(colors.Load(int2(p.xy), index).x, depths.Load(int2(p.xy), index) * 16,
                      colors.GetSamplePosition(index).y, count + 10 * GetRenderTargetSampleCount());
      })");
    fill();
    expectSamples(
        [&](const Sample& s) { return Float4{s.at.x, s.at.y, s.at.y - s.center.y, 11.0F * count}; });
  }
}

class MultisampleRules : public testing::Test, public Renderer {
 protected:
  MultisampleRules() : Renderer(Adapter::Reference) {}

  template <typename Call>
  static std::string messagesOf(Call call) {
    testing::internal::CaptureStderr();
    call();
    return testing::internal::GetCapturedStderr();
  }

  Target make(UINT samples, DXGI_FORMAT format = kBytes, UINT edge = kEdge) {
    return makeSampledTarget(*this, {edge, edge, samples}, format);
  }
};

TEST_F(MultisampleRules, TheQueriesPromiseExactlyTheTexturesThatCanBeMade) {
  messagesOf([&] {
    for (UINT number = 1; number <= DXGI_FORMAT_B4G4R4A4_UNORM; ++number) {
      const auto format = static_cast<DXGI_FORMAT>(number);
      UINT support = 0;
      device->CheckFormatSupport(format, &support);
      const bool drawable =
          support & (D3D11_FORMAT_SUPPORT_RENDER_TARGET | D3D11_FORMAT_SUPPORT_DEPTH_STENCIL);
      EXPECT_EQ((support & D3D11_FORMAT_SUPPORT_MULTISAMPLE_RENDERTARGET) != 0, drawable) << number;
      for (const UINT count : {2, 3, 4, 8, 16}) {
        UINT levels = 0;
        check(device->CheckMultisampleQualityLevels(format, count, &levels));
        const CD3D11_TEXTURE2D_DESC desc = TargetShape{kEdge, kEdge, count}.desc(format, 0);
        EXPECT_EQ(SUCCEEDED(device->CreateTexture2D(&desc, nullptr, nullptr)), levels != 0) << number;
        EXPECT_TRUE(!drawable || levels == (count == 3 || count == 16 ? 0U : 1U)) << number;
      }
    }
  });
}

TEST_F(MultisampleRules, BadResolvesAreRefusedByName) {
  const auto resolve = [&](const Target& to, const Target& from, DXGI_FORMAT format = kBytes,
                           UINT slice = 0) {
    return messagesOf(
        [&] { context->ResolveSubresource(to.texture.Get(), 0, from.texture.Get(), slice, format); });
  };
  constexpr DXGI_FORMAT kIntegers = DXGI_FORMAT_R8_UINT;
  EXPECT_EQ(resolve(make(1), make(4)), "");
  EXPECT_THAT(resolve(make(1), make(1)), HasSubstr("not multisampled"));
  EXPECT_THAT(resolve(make(2), make(4)), HasSubstr("destination is 2, but must be 1"));
  EXPECT_THAT(resolve(make(1, kBytes, 4), make(4)), HasSubstr("8x8 and its destination 4x4"));
  EXPECT_THAT(resolve(make(1, kFloats), make(4)), HasSubstr("destination is R32G32B32A32_FLOAT"));
  EXPECT_THAT(resolve(make(1, kIntegers), make(4, kIntegers), kIntegers),
              HasSubstr("R8_UINT cannot be resolved"));
  EXPECT_THAT(resolve(make(1), make(4), kBytes, 1), HasSubstr("subresource 1"));
  EXPECT_THAT(resolve(make(1), {}), HasSubstr("null"));
}

TEST_F(MultisampleRules, SampleCountsMustMatchInCopiesViewsAndBindings) {
  const Target four = make(4);
  ID3D11Texture2D* texture = four.texture.Get();
  const D3D11_BOX corner = {0, 0, 0, 2, 2, 1};
  const CD3D11_RENDER_TARGET_VIEW_DESC plainTarget(D3D11_RTV_DIMENSION_TEXTURE2D);
  const CD3D11_SHADER_RESOURCE_VIEW_DESC plainView(D3D11_SRV_DIMENSION_TEXTURE2D);
  const DepthTarget depth = makeDepthTarget(kEdge, kEdge, DXGI_FORMAT_D16_UNORM);
  EXPECT_THAT(messagesOf([&] { context->CopyResource(make(1).texture.Get(), texture); }),
              HasSubstr("resolve a multisampled"));
  EXPECT_THAT(messagesOf([&] {
                context->CopySubresourceRegion(make(4).texture.Get(), 0, 0, 0, 0, texture, 0, &corner);
              }),
              HasSubstr("only whole"));
  EXPECT_THAT(messagesOf([&] { context->UpdateSubresource(texture, 0, &corner, Float4().data(), 8, 0); }),
              HasSubstr("is multisampled"));
  EXPECT_THAT(messagesOf([&] { device->CreateRenderTargetView(texture, &plainTarget, nullptr); }),
              HasSubstr("needs TEXTURE2DMS"));
  EXPECT_THAT(messagesOf([&] { device->CreateShaderResourceView(texture, &plainView, nullptr); }),
              HasSubstr("needs TEXTURE2DMS"));
  EXPECT_THAT(messagesOf([&] { context->OMSetRenderTargets(1, four.view.GetAddressOf(), depth.view.Get()); }),
              HasSubstr("sample counts of 4 and 1"));
}

}  // namespace
}  // namespace weft::test
