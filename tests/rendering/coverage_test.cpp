// Coverage beyond plain pixels: forced sample counts (§3.5.6), antialiased lines (§3.4.4), inputs evaluated
// elsewhere (§22.4.23), and what occlusion queries count (§20.4.6). Also logic operations (§17.7).
#include <d3d11_1.h>
#include <gmock/gmock.h>

#include "rendering/multisampled.h"
#include "rendering/old_lavapipe.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

constexpr UINT kEdge = 8;

class Coverage : public AdapterTest {
 protected:
  Coverage() {
    check(device.As(&device1));
    useTarget(kEdge, kEdge);
    useStandardPipeline();
  }

  void forceSamples(UINT count) {
    const D3D11_RASTERIZER_DESC1 desc = {.FillMode = D3D11_FILL_SOLID,
                                         .CullMode = D3D11_CULL_NONE,
                                         .DepthClipEnable = TRUE,
                                         .ForcedSampleCount = count};
    ComPtr<ID3D11RasterizerState1> state;
    check(device1->CreateRasterizerState1(&desc, &state));
    context->RSSetState(state.Get());
  }

  void antialiasLines() {
    D3D11_RASTERIZER_DESC desc = noCulling();
    desc.AntialiasedLineEnable = TRUE;
    useState(desc);
  }

  /// Covers what lies to the left of `right`. The colour is the position.
  void drawLeftOf(float right) {
    const auto marked = [this](float x, float y) { return at(x, y, {x, y, 0, 1}); };
    draw({marked(right, -64), marked(right, 64), marked(-64, 0)});
  }

  template <typename Draw>
  UINT64 passed(Draw drawing) {
    const D3D11_QUERY_DESC desc = {D3D11_QUERY_OCCLUSION};
    ComPtr<ID3D11Query> query;
    check(device->CreateQuery(&desc, &query));
    context->Begin(query.Get());
    drawing();
    context->End(query.Get());
    UINT64 count = 0;
    HRESULT result = S_FALSE;
    while (result == S_FALSE) result = context->GetData(query.Get(), &count, sizeof count, 0);
    check(result);
    return count;
  }

  ComPtr<ID3D11Device1> device1;
};
WEFT_ON_EVERY_ADAPTER(Coverage);

TEST_P(Coverage, AForcedCountShowsItsPatternToTheShader) {
  if (onLavapipe()) GTEST_SKIP() << "This needs VK_NV_framebuffer_mixed_samples, which lavapipe lacks.";
  usePixelShader("float4 main(uint mask : SV_Coverage) : SV_Target { return mask; }");
  // The samples of §19.2.4 whose x is below 0, and for 16 those below -7/16.
  const struct {
    UINT count;
    float right;
    float mask;
  } cases[] = {
      {4, 2.5F, 0b0101}, {8, 2.5F, 0b0011'1010}, {16, 2.5F, 0b1001'1101'0001'0110}, {16, 2.03125F, 1 << 12}};
  for (const auto& [count, right, mask] : cases) {
    forceSamples(count);
    clear();
    drawLeftOf(right);
    const Image image = read();
    EXPECT_EQ(image.at(1, 3)[0], (1 << count) - 1) << count;
    EXPECT_EQ(image.at(2, 3)[0], mask) << count;
    EXPECT_EQ(image.at(3, 3)[0], 0) << count;
  }
}

TEST_P(Coverage, AForcedCountOfOneWritesAllTheSamplesInTheMask) {
  if (onOldLavapipe(*this)) GTEST_SKIP() << "This needs VK_EXT_sample_locations, which this lavapipe lacks.";
  useSampledTarget(*this, {kEdge, kEdge, 4});
  forceSamples(1);
  context->OMSetBlendState(nullptr, nullptr, 0b0111);
  drawLeftOf(2.5625F);
  const Image image = readResolved(*this, target);
  EXPECT_EQ(image.at(2, 0)[3], 0.75F);
  EXPECT_EQ(image.at(3, 0)[3], 0);
}

TEST_P(Coverage, OcclusionCountsTheRasterizersSamplesWithNoTarget) {
  context->OMSetRenderTargets(0, nullptr, nullptr);
  EXPECT_EQ(passed([&] { fill(); }), kEdge * kEdge);
  forceSamples(4);
  EXPECT_EQ(passed([&] { drawLeftOf(2.5F); }), (4 + 4 + 2) * kEdge);
  if (onOldLavapipe(*this)) GTEST_SKIP() << "This lavapipe has at most four samples.";
  forceSamples(8);
  EXPECT_EQ(passed([&] { drawLeftOf(2.5F); }), (8 + 8 + 4) * kEdge);
}

TEST_P(Coverage, OcclusionLeavesOutWhatFailsOrIsDiscarded) {
  useDepthTarget();
  EXPECT_EQ(passed([&] { drawLeftOf(2); }), 2 * kEdge);
  EXPECT_EQ(passed([&] { fill({}, 0.75F); }), 6 * kEdge);
  const std::string discarding =
      "float4 main(float4 p : SV_Position) : SV_Target { clip(p.y - 3); return 1; }";
  usePixelShader(discarding);
  EXPECT_EQ(passed([&] { fill({}, 0.25F); }), 5 * kEdge);
  usePixelShader("[earlydepthstencil] " + discarding);
  EXPECT_EQ(passed([&] { fill({}, 0.125F); }), kEdge * kEdge);
  context->PSSetShader(nullptr, nullptr, 0);
  EXPECT_EQ(passed([&] { fill({}, 0); }), kEdge * kEdge);
}

TEST_P(Coverage, OcclusionCountsSamplesInsideTheMask) {
  useSampledTarget(*this, {kEdge, kEdge, 4});
  context->OMSetBlendState(nullptr, nullptr, 0b1011);
  EXPECT_EQ(passed([&] { fill(); }), 3 * kEdge * kEdge);
}

TEST_P(Coverage, AnAntialiasedLineSharesItsAlphaByArea) {
  antialiasLines();
  draw({at(1.5F, 2.75F), at(5, 2.75F)}, D3D11_PRIMITIVE_TOPOLOGY_LINELIST);
  const Image image = read();
  const auto column = [&](UINT x) {
    return std::array{image.at(x, 1)[3], image.at(x, 2)[3], image.at(x, 3)[3], image.at(x, 4)[3]};
  };
  EXPECT_EQ(image.at(3, 3)[0], 1);
  if (GetParam() == Adapter::Gpu) {
    // Hardware chooses its filter, but the line must keep about its area (§3.4.4).
    const auto [above, nearest, next, below] = column(3);
    EXPECT_NEAR(above + nearest + next + below, 1, 0.15);
    EXPECT_TRUE(nearest > next && next > std::max(above, below));
    EXPECT_THAT(column(7), ElementsAre(0, 0, 0, 0));
    return;
  }
  EXPECT_THAT(column(0), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(column(1), ElementsAre(0, 0.375F, 0.125F, 0));
  EXPECT_THAT(column(4), ElementsAre(0, 0.75F, 0.25F, 0));
  EXPECT_THAT(column(5), ElementsAre(0, 0, 0, 0));
}

TEST_P(Coverage, AntialiasingLinesLeavesTrianglesAlone) {
  antialiasLines();
  draw({at(0, 0), at(8, 8)}, D3D11_PRIMITIVE_TOPOLOGY_LINELIST);
  drawLeftOf(4.25F);
  const Image image = read();
  EXPECT_EQ(image.at(3, 2)[3], 1);
  // The pixel's centre is 0.707 from the diagonal. Hardware chooses its filter (§3.4.4).
  EXPECT_THAT(image.at(6, 5)[3], FloatNear(0.293F, GetParam() == Adapter::Gpu ? 0.2F : 0.004F));
}

TEST_P(Coverage, InputsAreEvaluatedWhereTheShaderAsks) {
  useSampledTarget(*this, {kEdge, kEdge, 4});
  const auto evaluated = [&](const std::string& expression) {
    usePixelShader("float4 main(float4 p : SV_Position, float4 c : COLOR) : SV_Target { return " +
                   expression + "; }");
    clear();
    drawLeftOf(2.25F);
    return readResolved(*this, target);
  };
  EXPECT_TRUE(near(evaluated("EvaluateAttributeAtSample(c, 1)").at(1, 1), {1.875F, 1.375F, 0, 1}, 1e-3F));
  EXPECT_TRUE(near(evaluated("EvaluateAttributeAtSample(c, p.y)").at(1, 3), {1.625F, 3.875F, 0, 1}, 1e-3F));
  EXPECT_TRUE(
      near(evaluated("EvaluateAttributeSnapped(c, int2(-8, 3))").at(1, 1), {1, 1.6875F, 0, 1}, 1e-3F));
  // Of pixel 2, only sample 2 is covered.
  EXPECT_TRUE(near(evaluated("4 * EvaluateAttributeCentroid(c)").at(2, 1), {2.125F, 1.625F, 0, 1}, 1e-3F));
}

TEST_P(Coverage, LogicOperationsFollowTheirTruthTables) {
  // By D3D11_LOGIC_OP, for a source of 1100 and a destination of 1010.
  constexpr uint8_t kResults[] = {0b0000, 0b1111, 0b1100, 0b0011, 0b1010, 0b0101, 0b1000, 0b0111,
                                  0b1110, 0b0001, 0b0110, 0b1001, 0b0100, 0b0010, 0b1101, 0b1011};
  useTarget(kEdge, kEdge, DXGI_FORMAT_R8G8_UINT);
  usePixelShader("uint4 main() : SV_Target { return 0xCC; }");
  for (size_t op = 0; op < std::size(kResults); ++op) {
    D3D11_BLEND_DESC1 desc = {};
    desc.RenderTarget[0] = {.LogicOpEnable = TRUE,
                            .LogicOp = static_cast<D3D11_LOGIC_OP>(op),
                            .RenderTargetWriteMask = D3D11_COLOR_WRITE_ENABLE_RED};
    ComPtr<ID3D11BlendState1> state;
    check(device1->CreateBlendState1(&desc, &state));
    context->OMSetBlendState(state.Get(), nullptr, ~0U);
    clear({0xAA, 0xAA, 0, 0});
    fill();
    EXPECT_THAT((read().at<std::array<uint8_t, 2>>(5, 6)), ElementsAre(kResults[op] * 0x11, 0xAA)) << op;
  }
}

TEST_P(Coverage, ABufferIsDrawnToAsOneRow) {
  const ComPtr<ID3D11Buffer> buffer = makeBuffer(D3D11_BIND_RENDER_TARGET, std::array<float, 6>{});
  D3D11_RENDER_TARGET_VIEW_DESC desc = {DXGI_FORMAT_R32_FLOAT, D3D11_RTV_DIMENSION_BUFFER};
  desc.Buffer.FirstElement = 1;
  desc.Buffer.NumElements = 4;
  ComPtr<ID3D11RenderTargetView> view;
  check(device->CreateRenderTargetView(buffer.Get(), &desc, &view));
  context->OMSetRenderTargets(1, view.GetAddressOf(), nullptr);
  context->ClearRenderTargetView(view.Get(), Float4{9}.data());
  usePixelShader("float4 main(float4 p : SV_Position) : SV_Target { return p.x; }");
  drawLeftOf(3);
  EXPECT_THAT(read(buffer.Get()).all<float>(), ElementsAre(0, 0.5F, 1.5F, 2.5F, 9, 0));
}

}  // namespace
}  // namespace weft::test
