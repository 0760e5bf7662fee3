// The depth and stencil tests, and depth bias (§15.10, §17.8 to §17.12).
#include <cmath>

#include "rendering/old_lavapipe.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

constexpr Float4 kOne = {1, 1, 1, 1};
constexpr D3D11_PRIMITIVE_TOPOLOGY kStrip = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP;
constexpr DXGI_FORMAT kStencilFormats[] = {DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_D32_FLOAT_S8X24_UINT};

/// Whether a new value that is less than, equal to and greater than the stored one passes, from NEVER on.
constexpr const char* kPasses[] = {"....", "1...", ".1..", "11..", "..1.", "1.1.", ".11.", "111."};

class DepthStencil : public AdapterTest {
 protected:
  DepthStencil() {
    useStandardPipeline();
    useTarget(4, 1);
    useDepthTarget();
  }

  void reset(float depth, UINT8 stencil = 0) {
    clear();
    context->ClearDepthStencilView(depthTarget.view.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, depth,
                                   stencil);
  }

  void drawColumn(float x, float z, bool front = true, const Float4& color = kOne) {
    const float top = front ? 0 : 1;
    draw({at(x, top, color, z), at(x + 1, top, color, z), at(x, 1 - top, color, z),
          at(x + 1, 1 - top, color, z)},
         kStrip);
  }

  /// The depth at pixel x is `left + (x + 0.5) * slope`.
  void drawRamp(float left, float slope) {
    const float right = left + 4 * slope;
    draw({at(0, 0, kOne, left), at(4, 0, kOne, right), at(0, 1, kOne, left), at(4, 1, kOne, right)}, kStrip);
  }

  Image stored() { return read(depthTarget.texture.Get()); }
  Float4 depths() { return stored().at<Float4>(0); }
  int stencilAt(UINT x) {
    const Image image = stored();
    return image.address(x, 0, image.texelBytes)[image.texelBytes == 4 ? 3 : 4];
  }

  CD3D11_DEPTH_STENCIL_DESC state{D3D11_DEFAULT};
  D3D11_RASTERIZER_DESC rasterizer = noCulling();
};
WEFT_ON_EVERY_ADAPTER(DepthStencil);

TEST_P(DepthStencil, EachDepthFunctionComparesNewWithStored) {
  for (const DXGI_FORMAT format : {DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_D24_UNORM_S8_UINT,
                                   DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_D32_FLOAT_S8X24_UINT}) {
    useDepthTarget(format);
    for (int function = D3D11_COMPARISON_NEVER; function <= D3D11_COMPARISON_ALWAYS; ++function) {
      state.DepthFunc = static_cast<D3D11_COMPARISON_FUNC>(function);
      useState(state);
      reset(0.4F);
      drawColumn(0, 0.3F);
      drawColumn(1, 0.4F);
      drawColumn(2, 0.5F);
      EXPECT_EQ(picture(), kPasses[function - 1]) << "format " << format << ", function " << function;
    }
  }
}

TEST_P(DepthStencil, TheNearestOfCrossingSurfacesWinsAndTheFirstOfEqualOnes) {
  drawRamp(0, 0.25F);
  fill({2}, 0.5F);
  fill({3}, 0.5F);
  EXPECT_EQ(picture(), "1122");
  EXPECT_TRUE(near(depths(), {0.125F, 0.375F, 0.5F, 0.5F}));
  state.DepthFunc = D3D11_COMPARISON_LESS_EQUAL;
  useState(state);
  fill({4}, 0.5F);
  fill({5}, 0.5F);
  EXPECT_EQ(picture(), "1155");
}

TEST_P(DepthStencil, ASecondPassFindsItsOwnDepthEqual) {
  useTarget(64, 64);
  useDepthTarget(DXGI_FORMAT_D24_UNORM_S8_UINT);
  const std::vector slanted = {at(-1, -3, kOne, 0.1F), at(150, 0, kOne, 0.9F), at(0, 170, kOne, 0.37F)};
  context->OMSetRenderTargets(0, nullptr, depthTarget.view.Get());
  context->PSSetShader(nullptr, nullptr, 0);
  draw(slanted);
  useStandardPipeline();
  usePixelShader("float4 main(float4 p : SV_Position) : SV_Target { clip(p.z); return 1; }");
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), depthTarget.view.Get());
  state.DepthFunc = D3D11_COMPARISON_EQUAL;
  useState(state);
  draw(slanted);
  EXPECT_EQ(picture().find('.'), std::string::npos);
}

// §17.11
TEST_P(DepthStencil, DepthIsRoundedToTheFormatBeforeTheTest) {
  useDepthTarget(DXGI_FORMAT_D16_UNORM);
  reset(1000 / 65535.0F);
  drawColumn(0, 999.7F / 65535);
  drawColumn(1, 999.3F / 65535);
  EXPECT_EQ(picture(), ".1..");
  EXPECT_EQ(stored().all<uint16_t>(), (std::vector<uint16_t>{1000, 999, 1000, 1000}));

  useDepthTarget(DXGI_FORMAT_D24_UNORM_S8_UINT);
  state.DepthFunc = D3D11_COMPARISON_ALWAYS;
  useState(state);
  reset(0, 7);
  drawColumn(0, 1);
  drawColumn(1, 0.25F);
  EXPECT_EQ(stored().at<Uint4>(0), (Uint4{0x07FFFFFF, 0x07400000, 0x07000000, 0x07000000}));
}

// §17.9
TEST_P(DepthStencil, WritesNeedBothTheTestAndTheMask) {
  reset(0.5F);
  state.DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ZERO;
  useState(state);
  drawColumn(0, 0.25F);
  drawColumn(1, 0.75F);
  state.DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ALL;
  state.DepthEnable = FALSE;
  useState(state);
  drawColumn(2, 0.75F);
  EXPECT_EQ(picture(), "1.1.");
  EXPECT_EQ(depths(), (Float4{0.5F, 0.5F, 0.5F, 0.5F}));
}

TEST_P(DepthStencil, AbsentBuffersPass) {
  state.StencilEnable = TRUE;
  state.FrontFace.StencilFunc = D3D11_COMPARISON_NEVER;
  useState(state);
  drawColumn(0, 0.5F);
  state.DepthFunc = D3D11_COMPARISON_NEVER;
  useState(state);
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
  drawColumn(1, 0.5F);
  EXPECT_EQ(picture(), "11..");
}

TEST_P(DepthStencil, AReadOnlyViewTestsButIsNotWritten) {
  reset(0.5F);
  const CD3D11_DEPTH_STENCIL_VIEW_DESC desc(D3D11_DSV_DIMENSION_TEXTURE2D, DXGI_FORMAT_D32_FLOAT, 0, 0, 1,
                                            D3D11_DSV_READ_ONLY_DEPTH);
  ComPtr<ID3D11DepthStencilView> view;
  check(device->CreateDepthStencilView(depthTarget.texture.Get(), &desc, &view));
  context->OMSetRenderTargets(1, target.view.GetAddressOf(), view.Get());
  drawRamp(0, 0.25F);
  EXPECT_EQ(picture(), "11..");
  EXPECT_EQ(depths(), (Float4{0.5F, 0.5F, 0.5F, 0.5F}));
}

// §17.10
TEST_P(DepthStencil, DepthIsClampedToTheViewportsRange) {
  useViewport({0, 0, 4, 1, 0.25F, 0.75F});
  rasterizer.DepthClipEnable = FALSE;
  useState(rasterizer);
  drawRamp(-0.5F, 0.5F);
  EXPECT_TRUE(near(depths(), {0.25F, 0.375F, 0.625F, 0.75F}));
}

TEST_P(DepthStencil, DepthFromTheShaderIsClampedAndTested) {
  usePixelShader(R"(
    float4 main(float4 p : SV_Position, nointerpolation float4 c : COLOR, out float depth : SV_Depth) : SV_Target {
      depth = c.x;
      return 1;
    })");
  useViewport({0, 0, 4, 1, 0.25F, 0.75F});
  reset(0.5F);
  drawColumn(0, 1, true, {0.375F});
  drawColumn(1, 0, true, {0.625F});
  drawColumn(2, 1, true, {-3});
  drawColumn(3, 1, true, {NAN});
  EXPECT_EQ(picture(), "1.11");
  EXPECT_EQ(depths(), (Float4{0.375F, 0.5F, 0.25F, 0.25F}));
}

// §16.12
TEST_P(DepthStencil, DiscardedPixelsWriteNeitherDepthNorStencil) {
  useDepthTarget(DXGI_FORMAT_D32_FLOAT_S8X24_UINT);
  state.StencilEnable = TRUE;
  state.FrontFace.StencilPassOp = state.FrontFace.StencilDepthFailOp = D3D11_STENCIL_OP_INCR;
  useState(state);
  usePixelShader("float4 main(float4 p : SV_Position) : SV_Target { clip(p.x - 2); return 1; }");
  fill(kOne, 0.25F);
  fill(kOne, 0.75F);
  useStandardPipeline();
  fill({2}, 0.5F);
  EXPECT_EQ(picture(), "2211");
  EXPECT_EQ(stencilAt(0), 1);
  EXPECT_EQ(stencilAt(3), 3);
}

TEST_P(DepthStencil, ForcedEarlyTestsWriteBeforeTheShaderDiscards) {
  usePixelShader(
      "[earlydepthstencil] float4 main(float4 p : SV_Position) : SV_Target { clip(p.x - 2); return 1; }");
  fill(kOne, 0.25F);
  EXPECT_EQ(picture(), "..11");
  EXPECT_EQ(depths(), (Float4{0.25F, 0.25F, 0.25F, 0.25F}));
}

TEST_P(DepthStencil, WithoutAPixelShaderOnlyDepthIsWritten) {
  fill({3}, 0.75F);
  context->PSSetShader(nullptr, nullptr, 0);
  drawColumn(1, 0.25F);
  EXPECT_EQ(picture(), "3333");
  EXPECT_EQ(depths(), (Float4{0.75F, 0.25F, 0.75F, 0.75F}));
}

// §15.10
TEST_P(DepthStencil, ConstantBiasCountsInStepsOfTheFormat) {
  rasterizer.DepthBias = 1024;
  useState(rasterizer);
  drawColumn(0, 0.75F);
  drawColumn(1, 0.1875F);
  EXPECT_EQ(depths(), (Float4{0.75F + 1024 * 0x1p-24F, 0.1875F + 1024 * 0x1p-26F, 1, 1}));
  useDepthTarget(DXGI_FORMAT_D16_UNORM);
  drawColumn(0, 0.2F);
  // Vulkan's "Depth Bias Computation" lets a driver make its unit up to two UNORM steps.
  if (onOldLavapipe(*this)) GTEST_SKIP() << "This lavapipe's unit of UNORM bias is two steps.";
  EXPECT_NEAR(stored().at<uint16_t>(0), 13107 + 1024, onLavapipe() ? 1 : 0);
}

TEST_P(DepthStencil, SlopeBiasIsClampedTowardZero) {
  const auto bias = [&](float scale, float clamp) {
    rasterizer.SlopeScaledDepthBias = scale;
    rasterizer.DepthBiasClamp = clamp;
    useState(rasterizer);
    reset(1);
    drawRamp(0.625F, -0.0625F);
    return depths()[1] - (0.625F - 1.5F * 0.0625F);
  };
  EXPECT_NEAR(bias(2, 0), 0.125, 1e-6);
  EXPECT_NEAR(bias(2, 0.1F), 0.1, 1e-6);
  EXPECT_NEAR(bias(2, -0.1F), 0.125, 1e-6);
  EXPECT_NEAR(bias(-2, -0.1F), -0.1, 1e-6);
  EXPECT_NEAR(bias(100, 0), 1 - (0.625 - 1.5 * 0.0625), 1e-6);
}

TEST_P(DepthStencil, WireframeIsBiasedButLinesAndPointsAreNot) {
  rasterizer.DepthBias = 1 << 20;
  rasterizer.FillMode = D3D11_FILL_WIREFRAME;
  useState(rasterizer);
  draw({at(0.5, 0.5)}, D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  draw({at(1.5, 0.5), at(2.5, 0.5)}, D3D11_PRIMITIVE_TOPOLOGY_LINELIST);
  draw({at(3.5, 0.5), at(9.5, 0.5), at(9.5, 9.5)});
  EXPECT_EQ(depths(), (Float4{0.5F, 0.5F, 1, 0.5625F}));
}

// §17.8
TEST_P(DepthStencil, EachStencilFunctionComparesMaskedReferenceWithMaskedValue) {
  state.StencilEnable = TRUE;
  state.StencilReadMask = 0x0F;
  for (const DXGI_FORMAT format : kStencilFormats) {
    useDepthTarget(format);
    for (int function = D3D11_COMPARISON_NEVER; function <= D3D11_COMPARISON_ALWAYS; ++function) {
      state.FrontFace.StencilFunc = static_cast<D3D11_COMPARISON_FUNC>(function);
      reset(1, 0x85);
      const UINT references[] = {0xF4, 0x15, 0x06};
      for (int x = 0; x < 3; ++x) {
        useState(state, references[x]);
        drawColumn(x, 0.5F);
      }
      EXPECT_EQ(picture(), kPasses[function - 1]) << "format " << format << ", function " << function;
    }
  }
}

int applied(D3D11_STENCIL_OP op, int value, int reference) {
  const int results[] = {value,  0,         reference, std::min(value + 1, 255), std::max(value - 1, 0),
                         ~value, value + 1, value - 1};
  return results[op - D3D11_STENCIL_OP_KEEP] & 0xFF;
}

TEST_P(DepthStencil, EachOutcomeAndFacingHasItsOwnStencilOperation) {
  useTarget(8, 1);
  state.StencilEnable = TRUE;
  state.StencilReadMask = 0x0F;
  for (int turn = 0; turn < 8; ++turn) {
    const auto op = [&](int column) { return static_cast<D3D11_STENCIL_OP>(1 + (turn + column) % 8); };
    state.FrontFace = {op(0), op(1), op(2), D3D11_COMPARISON_EQUAL};
    state.BackFace = {op(3), op(4), op(5), D3D11_COMPARISON_EQUAL};
    useDepthTarget(kStencilFormats[turn % 2]);
    for (const int value : {0, 0x5A, 255}) {
      // Columns fail the stencil test, fail the depth test and pass; first facing front, then back.
      const auto reference = [&](int column) { return value ^ (column % 3 == 0 ? 0x33 : 0x30); };
      reset(0.5F, value);
      for (int x = 0; x < 6; ++x) {
        useState(state, reference(x));
        drawColumn(x, x % 3 == 1 ? 0.75F : 0.25F, x < 3);
      }
      EXPECT_EQ(picture(), "..1..1..");
      for (int x = 0; x < 6; ++x) {
        EXPECT_EQ(stencilAt(x), applied(op(x), value, reference(x)))
            << "operation " << op(x) << " in column " << x;
      }
    }
  }
}

TEST_P(DepthStencil, TheStencilWriteMaskKeepsOtherBits) {
  useDepthTarget(DXGI_FORMAT_D24_UNORM_S8_UINT);
  reset(1, 0xA5);
  state.DepthEnable = FALSE;
  state.StencilEnable = TRUE;
  state.StencilWriteMask = 0x3C;
  state.FrontFace.StencilPassOp = D3D11_STENCIL_OP_REPLACE;
  useState(state, 0x5A);
  fill();
  EXPECT_EQ(stored().at<uint32_t>(0), 0x99FFFFFF);
}

TEST_P(DepthStencil, DepthAndStencilAreClearedSeparately) {
  useDepthTarget(DXGI_FORMAT_D24_UNORM_S8_UINT);
  drawColumn(0, 0.25F);
  context->ClearDepthStencilView(depthTarget.view.Get(), D3D11_CLEAR_STENCIL, 0, 0x12);
  EXPECT_EQ(stored().at<Uint4>(0), (Uint4{0x12400000, 0x12FFFFFF, 0x12FFFFFF, 0x12FFFFFF}));
  context->ClearDepthStencilView(depthTarget.view.Get(), D3D11_CLEAR_STENCIL, 1, 0x34);
  context->ClearDepthStencilView(depthTarget.view.Get(), D3D11_CLEAR_DEPTH, 0, 0x56);
  EXPECT_EQ(stored().at<uint32_t>(0), 0x34000000U);
}

}  // namespace
}  // namespace weft::test
