// Tests of projection, clipping, topologies, lines and depth bias.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "pipeline/clipper.h"
#include "pipeline/depth_bias.h"
#include "pipeline/line.h"
#include "pipeline/topology.h"

namespace weft::pipeline {
namespace {

using testing::ElementsAre;
using Pixels = std::vector<std::pair<int32_t, int32_t>>;

const ViewportTransform kTransform = viewportTransform({0, 0, 64, 32, 0, 1});

ScreenPosition at(double x, double y, float z = 0) {
  return {static_cast<int32_t>(x * kSubPixels), static_cast<int32_t>(y * kSubPixels), z, 1};
}

Pixels linePixels(const ScreenPosition& start, const ScreenPosition& end,
                  const core::Rect& bounds = {0, 0, 16, 16}) {
  Pixels pixels;
  rasterizeLine(start, end, bounds, [&](int32_t x, int32_t y) { pixels.emplace_back(x, y); });
  return pixels;
}

TEST(Viewport, MapsClipSpaceToItsRectangleWithYDown) {
  const ScreenPosition corner = project({-2, 2, 1, 2}, viewportTransform({10, 20, 64, 32, 0.5F, 1}));
  EXPECT_EQ(corner.x, 10 * kSubPixels);
  EXPECT_EQ(corner.y, 20 * kSubPixels);
  EXPECT_EQ(corner.z, 0.75F);
  EXPECT_EQ(corner.inverseW, 0.5F);
}

TEST(Viewport, SnapsTiesToEvenAndStaysInTheGuardBand) {
  const float subPixel = 1.0F / (32 * kSubPixels);
  EXPECT_EQ(project({-1 + 0.5F * subPixel, 0, 0, 1}, kTransform).x, 0);
  EXPECT_EQ(project({-1 + 1.5F * subPixel, 0, 0, 1}, kTransform).x, 2);
  EXPECT_EQ(project({1e30F, 1e30F, 0, kMinW}, kTransform).x, kGuardBandMax * kSubPixels);
  EXPECT_EQ(project({1e30F, 1e30F, 0, kMinW}, kTransform).y, kGuardBandMin * kSubPixels);
}

TEST(Clipper, CutsACornerOffAtTheNearPlane) {
  const std::array<ClipPosition, 3> triangle = {{{0, 0, -1, 1}, {1, 0, 3, 5}, {0, 1, 1, 1}}};
  const ClippedPrimitive result = clip(triangle, kTransform, true);
  ASSERT_EQ(result.count, 4U);
  const ClippedVertex& made = result.vertices[0];
  EXPECT_THAT(made.position, ElementsAre(0.25F, 0, 0, 2));
  EXPECT_THAT(made.weights, ElementsAre(0.75F, 0.25F, 0));
  // On the screen x is 0.125, between 0 and 0.2.
  EXPECT_THAT(made.screenWeights, ElementsAre(0.375F, 0.625F, 0));
  for (uint32_t i = 0; i < 4; ++i) {
    EXPECT_EQ(result.vertices[i].source, i == 0 || i == 3 ? -1 : static_cast<int>(i));
    EXPECT_EQ(result.vertices[i].edgeVisible, i != 3);
  }
  EXPECT_EQ(clip(triangle, kTransform, false).count, 3U);
}

TEST(Clipper, KeepsTheDirectionOfALine) {
  const std::array<ClipPosition, 2> line = {{{0, 0, 2, 1}, {1, 0, -2, 1}}};
  const ClippedPrimitive result = clip(line, kTransform, true);
  ASSERT_EQ(result.count, 2U);
  EXPECT_THAT(result.vertices[0].position, ElementsAre(0.25F, 0, 1, 1));
  EXPECT_THAT(result.vertices[1].position, ElementsAre(0.5F, 0, 0, 1));
}

TEST(Clipper, DropsWhatIsNotFiniteOrBehindTheEye) {
  for (const float w : {NAN, INFINITY, -1.0F, 0.0F}) {
    const std::array<ClipPosition, 3> triangle = {{{0, 0, 0, w}, {1, 0, 0, w}, {0, 1, 0, w}}};
    EXPECT_EQ(clip(triangle, kTransform, false).count, 0U) << w;
  }
}

TEST(Clipper, GivesNeighboursTheSameVerticesOnTheirSharedEdge) {
  std::mt19937 random(1);
  const auto coordinate = [&] {
    return std::ldexp(std::uniform_real_distribution<float>(-1, 1)(random),
                      static_cast<int>(random() % 24) - 4);
  };
  const auto onSharedEdge = [](const ClippedPrimitive& primitive) {
    std::vector<ClipPosition> positions;
    for (const ClippedVertex& vertex : std::span(primitive.vertices.data(), primitive.count)) {
      EXPECT_GE(vertex.position[3], kMinW);
      if (vertex.weights[2] == 0) positions.push_back(vertex.position);
    }
    std::ranges::sort(positions);
    return positions;
  };
  size_t shared = 0;
  for (int i = 0; i < 5000; ++i) {
    std::array<ClipPosition, 4> p;
    for (ClipPosition& position : p) std::ranges::generate(position, coordinate);
    const bool depthClip = i % 2 == 0;
    const auto first = onSharedEdge(clip(std::array{p[0], p[1], p[2]}, kTransform, depthClip));
    ASSERT_EQ(first, onSharedEdge(clip(std::array{p[1], p[0], p[3]}, kTransform, depthClip))) << i;
    shared += first.size();
  }
  EXPECT_GT(shared, 1000U);
}

TEST(Topology, OddStripTrianglesKeepTheirLeadingVertexAndWinding) {
  const TopologyShape& strip = topologyShape(core::Topology::TriangleStrip);
  EXPECT_THAT((std::array{strip.vertex(1, 0), strip.vertex(1, 1), strip.vertex(1, 2)}), ElementsAre(1, 3, 2));
  const TopologyShape& adjacent = topologyShape(core::Topology::TriangleStripAdjacency);
  EXPECT_THAT((std::array{adjacent.vertex(1, 0), adjacent.vertex(1, 1), adjacent.vertex(1, 2)}),
              ElementsAre(2, 6, 4));
}

TEST(Topology, UnfinishedPrimitivesVanish) {
  EXPECT_EQ(topologyShape(core::Topology::TriangleList).primitiveCount(8), 2U);
  EXPECT_EQ(topologyShape(core::Topology::LineStripAdjacency).primitiveCount(3), 0U);
  EXPECT_EQ(topologyShape(core::Topology::TriangleStripAdjacency).primitiveCount(9), 2U);
}

TEST(Line, LightsItsFirstPixelButNotItsLast) {
  EXPECT_EQ(linePixels(at(1.5, 2.5), at(4.5, 2.5)), (Pixels{{1, 2}, {2, 2}, {3, 2}}));
  EXPECT_EQ(linePixels(at(4.5, 2.5), at(1.5, 2.5)), (Pixels{{2, 2}, {3, 2}, {4, 2}}));
  EXPECT_EQ(linePixels(at(1.4, 2.5), at(1.6, 2.5)), Pixels{});
}

TEST(Line, OnAPixelBoundaryLightsThePixelsAboveOrToTheLeft) {
  EXPECT_EQ(linePixels(at(1, 2), at(3, 2)), (Pixels{{1, 1}, {2, 1}}));
  EXPECT_EQ(linePixels(at(2, 1), at(2, 3)), (Pixels{{1, 1}, {1, 2}}));
}

TEST(Line, IsCutToTheBounds) {
  EXPECT_EQ(linePixels(at(-4000.5, -4000.5), at(20000.5, 20000.5), {2, 3, 5, 9}), (Pixels{{3, 3}, {4, 4}}));
}

TEST(Line, SplitAnywhereLightsTheSamePixelsOnce) {
  std::mt19937 random(2);
  for (int i = 0; i < 2000; ++i) {
    // Quarter pixels make ends on the diamonds' edges and corners common.
    const double x = 6 + random() % 16 / 4.0;
    const double y = 6 + random() % 16 / 4.0;
    const double dx = random() % 9 / 4.0 - 1;
    const double dy = random() % 9 / 4.0 - 1;
    const ScreenPosition start = at(x - 3 * dx, y - 3 * dy);
    const ScreenPosition end = at(x + 2 * dx, y + 2 * dy);
    Pixels parts = linePixels(start, at(x, y));
    std::ranges::copy(linePixels(at(x, y), end), std::back_inserter(parts));
    ASSERT_THAT(parts, testing::UnorderedElementsAreArray(linePixels(start, end))) << i;
  }
}

TEST(DepthBias, AddsFormatStepsAndTheSteeperSlope) {
  const std::array triangle = {at(0, 0, 0.25F), at(4, 0, 0.5F), at(0, 4, 0.75F)};
  EXPECT_FLOAT_EQ(depthBias({.depthBias = 3}, core::Format::D16Unorm, triangle), 3.0F / 65535);
  EXPECT_EQ(depthBias({.depthBias = 3}, core::Format::D32Float, triangle), 3 * std::ldexp(1.0F, -24));
  EXPECT_EQ(depthBias({.slopeScaledDepthBias = 2}, core::Format::D32Float, triangle), 0.25F);
  EXPECT_EQ(
      depthBias({.depthBiasClamp = -0.1F, .slopeScaledDepthBias = -2}, core::Format::D32Float, triangle),
      -0.1F);
}

TEST(DepthBias, IgnoresTheInfiniteSlopeOfAnEdgeOnTriangleUnlessAskedFor) {
  const std::array triangle = {at(0, 0, 0), at(4, 0, 1), at(8, 0, 0)};
  EXPECT_EQ(depthBias({}, core::Format::D16Unorm, triangle), 0);
  EXPECT_EQ(depthBias({.slopeScaledDepthBias = 1}, core::Format::D16Unorm, triangle), INFINITY);
}

// Vertices 0, 2, 4, 6 and 8 make the strip. Each odd one lies beyond an outer edge.
TEST(Topology, AStripsTrianglesAreEachOthersNeighbours) {
  const auto vertices = [](uint32_t primitive, uint32_t count) {
    std::array<uint32_t, 6> result = {};
    for (uint32_t i = 0; i < result.size(); ++i)
      result[i] = inputVertex(core::Topology::TriangleStripAdjacency, primitive, i, count);
    return result;
  };
  EXPECT_THAT(vertices(0, 1), ElementsAre(0, 1, 2, 5, 4, 3));
  EXPECT_THAT(vertices(0, 3), ElementsAre(0, 1, 2, 6, 4, 3));
  EXPECT_THAT(vertices(1, 3), ElementsAre(2, 5, 6, 8, 4, 0));
  EXPECT_THAT(vertices(2, 3), ElementsAre(4, 2, 6, 9, 8, 7));
}

}  // namespace
}  // namespace weft::pipeline
