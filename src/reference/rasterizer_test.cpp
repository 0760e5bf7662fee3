// Tests of coverage and interpolation.
#include "reference/rasterizer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace weft::reference {
namespace {

using pipeline::ClipPosition;

constexpr int32_t kEdge = 4;
constexpr core::RasterizerState kNoCulling = {.cull = core::CullMode::None};

ClipPosition at(float x, float y, float z = 0, float w = 1) {
  return {(x * 2 / kEdge - 1) * w, (1 - y * 2 / kEdge) * w, z * w, w};
}

std::vector<ScreenPrimitive> prepare(const std::vector<ClipPosition>& positions,
                                     const core::RasterizerState& state = kNoCulling) {
  uint64_t clipped = 0;
  return setUp(positions, state, {0, 0, kEdge, kEdge, 0, 1}, core::Format::D32Float, clipped);
}

/// How often each pixel is covered, in rows.
std::string picture(const std::vector<std::vector<ClipPosition>>& shapes,
                    const core::RasterizerState& state = kNoCulling) {
  std::string counts = "0000 0000 0000 0000";
  for (const auto& positions : shapes) {
    for (const ScreenPrimitive& primitive : prepare(positions, state)) {
      rasterize(primitive, 1, {0, 0, kEdge, kEdge}, [&](const Quad& quad) {
        for (int32_t lane = 0; lane < 4; ++lane)
          counts[(quad.y + lane / 2) * (kEdge + 1) + quad.x + lane % 2] += quad.coverage[lane];
      });
    }
  }
  return counts;
}

TEST(Rasterizer, CentresOnTopAndLeftEdgesAreInsideInEitherWinding) {
  EXPECT_EQ(picture({{at(0.5, 0.5), at(3.5, 0.5), at(0.5, 3.5)}}), "1110 1100 1000 0000");
  EXPECT_EQ(picture({{at(3.5, 3.5), at(3.5, 0.5), at(0.5, 3.5)}}), "0000 0010 0110 0000");
}

TEST(Rasterizer, ClockwiseFacesFrontByDefault) {
  const std::vector clockwise = {at(0, 0), at(4, 0), at(0, 4)};
  EXPECT_EQ(prepare(clockwise, {}).size(), 1U);
  EXPECT_TRUE(prepare(clockwise, {.frontCounterClockwise = true}).empty());
  EXPECT_TRUE(prepare(clockwise, {.cull = core::CullMode::Front}).empty());
}

TEST(Rasterizer, AFanCoversEachPixelOnceEvenThroughTheGuardBand) {
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    const ClipPosition hub = at(random() % 9 / 2.0F, random() % 9 / 2.0F);
    std::array<ClipPosition, 7> rim;
    for (size_t k = 0; k < rim.size(); ++k) {
      const float radius = std::ldexp(16.0F, static_cast<int>(random() % 20));
      rim[k] = at(radius * std::cos(i + k * 0.9F), radius * std::sin(i + k * 0.9F), 0, 1.0F + random() % 5);
    }
    std::vector<std::vector<ClipPosition>> fan(rim.size());
    for (size_t k = 0; k < rim.size(); ++k) fan[k] = {hub, rim[k], rim[(k + 1) % rim.size()]};
    ASSERT_EQ(picture(fan), "1111 1111 1111 1111") << i;
  }
}

TEST(Rasterizer, APointOnACornerLightsThePixelAboveAndToTheLeft) {
  EXPECT_EQ(picture({{at(2, 2)}, {at(3.01F, 3.99F)}, {at(0.5, 0.5, -0.1F)}}), "0000 0100 0000 0001");
}

TEST(Rasterizer, WireframeHidesTheEdgesThatClippingMakes) {
  const core::RasterizerState wireframe = {.fill = core::FillMode::Wireframe};
  EXPECT_EQ(picture({{at(0.5, 0.5), at(3.5, 0.5), at(0.5, 3.5)}}, wireframe), "1111 1010 1100 1000");
  EXPECT_EQ(prepare({at(0, 0, -1), at(4, 0, 1), at(0, 4, 1)}, wireframe).size(), 3U);
}

TEST(Interpolation, WeighsByInverseWButKeepsDepthLinear) {
  // The centre of pixel (1, 0) is halfway along the first edge.
  const Fragment fragment =
      interpolate(prepare({at(0.5, 0.5, 0, 1), at(2.5, 0.5, 1, 4), at(0.5, 3, 0, 2)})[0], 1, 0);
  EXPECT_THAT(fragment.screenLinear, testing::ElementsAre(0.5, 0.5, 0));
  EXPECT_THAT(fragment.perspective, testing::ElementsAre(0.8, 0.2, 0));
  EXPECT_EQ(fragment.z, 0.5F);
  EXPECT_EQ(fragment.w, 1.6F);
}

TEST(Interpolation, IsUnchangedByClipping) {
  const std::vector triangle = {at(0, 0, -1, 1), at(4, 0, 1, 4), at(0, 4, 1, 2)};
  const Fragment whole = interpolate(prepare(triangle, {.depthClip = false})[0], 2, 0);
  const std::vector<ScreenPrimitive> pieces = prepare(triangle);
  ASSERT_EQ(pieces.size(), 2U);
  for (const ScreenPrimitive& piece : pieces) {
    const Fragment fragment = interpolate(piece, 2, 0);
    EXPECT_THAT(fragment.perspective, testing::Pointwise(testing::DoubleNear(1e-6), whole.perspective));
    EXPECT_THAT(fragment.screenLinear, testing::Pointwise(testing::DoubleNear(1e-6), whole.screenLinear));
  }
}

}  // namespace
}  // namespace weft::reference
