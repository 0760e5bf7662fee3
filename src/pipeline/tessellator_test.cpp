#include "pipeline/tessellator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

namespace weft::pipeline {
namespace {

using Point = std::array<float, 2>;
using Points = std::vector<Point>;

constexpr uint32_t kLines = kIsolineDomain;
constexpr uint32_t kTriangle = kTriangleDomain;
constexpr uint32_t kQuad = kQuadDomain;
constexpr uint32_t kInteger = kIntegerPartitioning;
constexpr uint32_t kPow2 = kPow2Partitioning;
constexpr uint32_t kOdd = kOddPartitioning;
constexpr uint32_t kEven = kEvenPartitioning;

Tessellation run(uint32_t domain, uint32_t partitioning, const TessellationFactors& factors,
                 uint32_t output = kClockwiseOutput) {
  shader::TessellationLayout layout;
  layout.domain = domain;
  layout.partitioning = partitioning;
  layout.outputPrimitive = output;
  Tessellation result;
  tessellate(layout, factors, result);
  return result;
}

TessellationFactors all(float factor) { return {{factor, factor, factor, factor}, {factor, factor}}; }

Points corners(const Tessellation& mesh) {
  Points result;
  for (const uint16_t index : mesh.indices) result.push_back(mesh.points.at(index));
  return result;
}

/// Where a factor puts its points along one line.
std::vector<float> divisions(uint32_t partitioning, float factor) {
  std::vector<float> result;
  for (const Point& point : run(kLines, partitioning, {{1, factor}}, kLineOutput).points) {
    result.push_back(point[0]);
  }
  return result;
}

TEST(Tessellator, FactorsOfOneGiveThePatchItself) {
  for (const uint32_t partitioning : {kInteger, kPow2, kOdd}) {
    EXPECT_EQ(corners(run(kQuad, partitioning, all(1))),
              (Points{{0, 0}, {1, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 1}}));
    EXPECT_EQ(corners(run(kQuad, partitioning, all(0.25F), kCounterclockwiseOutput)),
              (Points{{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}}));
    EXPECT_EQ(corners(run(kTriangle, partitioning, all(1))), (Points{{0, 1}, {0, 0}, {1, 0}}));
  }
}

TEST(Tessellator, AnEdgeFactorThatIsNotPositiveCullsThePatch) {
  for (const auto& [domain, edges] : {std::pair{kLines, 2}, {kTriangle, 3}, {kQuad, 4}}) {
    for (int edge = 0; edge < 4; ++edge) {
      for (const float factor : {0.0F, -1.0F, NAN}) {
        TessellationFactors factors = all(3);
        factors.edges[edge] = factor;
        EXPECT_EQ(run(domain, kOdd, factors).points.empty(), edge < edges);
      }
    }
  }
  EXPECT_EQ(run(kQuad, kInteger, {{1, 1, 1, 1}, {NAN, -5}}).indices.size(), 6U);
}

TEST(Tessellator, PartitioningsRoundAndClampTheirOwnWay) {
  const auto segments = [](uint32_t partitioning, float factor) {
    return divisions(partitioning, factor).size() - 1;
  };
  EXPECT_EQ(segments(kInteger, 2.01F), 3U);
  EXPECT_EQ(segments(kPow2, 5), 5U);
  EXPECT_EQ(segments(kOdd, 3.1F), 5U);
  EXPECT_EQ(segments(kEven, 0.5F), 2U);
  EXPECT_EQ(segments(kEven, 4.1F), 6U);
  EXPECT_EQ(segments(kInteger, INFINITY), 64U);
  EXPECT_EQ(segments(kOdd, 100), 63U);
  EXPECT_EQ(segments(kOdd, 1 + 0x1p-17F), 1U);  // Rounds to even, in 16 bits of fraction.
  EXPECT_EQ(segments(kOdd, 1 + 0x1p-16F), 3U);

  Tessellation limited;
  tessellate({0, 0, kQuad, kInteger, kPointOutput, 4.0F}, all(9), limited);
  EXPECT_EQ(limited.indices.size(), 25U);
}

TEST(Tessellator, AFractionBlendsTwoEvenDivisions) {
  // Halfway from 2 to 4 segments, the new points have gone half of the way from the middle to the quarters.
  EXPECT_EQ(divisions(kEven, 3), (std::vector<float>{0, 0.375F, 0.5F, 0.625F, 1}));
  // From 1 to 3 they come from the ends. A third is 21845 / 65536, and half of that rounds up.
  EXPECT_EQ(divisions(kOdd, 2), (std::vector<float>{0, 10923 / 65536.0F, 1 - 10923 / 65536.0F, 1}));
}

TEST(Tessellator, PointsSplitInTheOrderOfTheRulerFunction) {
  // Just past a whole factor, the point that splits is doubled. Each of 4 points in a half has its turn.
  for (const auto& [factor, point] :
       {std::pair{2, 1}, {4, 1}, {6, 3}, {8, 1}, {10, 3}, {12, 5}, {14, 7}, {16, 1}}) {
    const std::vector<float> places = divisions(kEven, factor + 0.001F);
    EXPECT_LT(places[point + 1] - places[point], 0.001F) << factor;
  }
}

TEST(Tessellator, IsolinesStopShortOfOne) {
  EXPECT_EQ(corners(run(kLines, kEven, {{1.5F, 2}}, kLineOutput)),
            (Points{{0, 0}, {0.5F, 0}, {0.5F, 0}, {1, 0}, {0, 0.5F}, {0.5F, 0.5F}, {0.5F, 0.5F}, {1, 0.5F}}));
}

TEST(Tessellator, EvenDivisionsHaveTheCountsOfTheirGrids) {
  for (uint32_t n = 1; n <= 64; ++n) {
    const Tessellation quad = run(kQuad, kInteger, all(n), kPointOutput);
    EXPECT_EQ(quad.corners, 1U);
    const Points points = corners(quad);
    EXPECT_EQ(points.size(), (n + 1) * (n + 1));
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), points.size());
    EXPECT_EQ(run(kQuad, kInteger, all(n)).indices.size() / 3, 2 * n * n);
    EXPECT_EQ(run(kTriangle, kInteger, all(n)).indices.size() / 3, 3 * n * n / 2);
  }
}

TEST(Tessellator, DiagonalsPointAtTheNearestCornerAndTheCentreIsAZ) {
  const Points points = corners(run(kQuad, kInteger, all(5)));
  for (size_t i = 0; i < points.size(); ++i) {
    const Point a = points[i];
    const Point b = points[i / 3 * 3 + (i + 1) % 3];
    const float slope = (b[0] - a[0]) * (b[1] - a[1]);
    const float u = a[0] + b[0] - 1;
    const float v = a[1] + b[1] - 1;
    if (slope == 0) continue;
    if (u * v != 0) {
      EXPECT_EQ(slope > 0, u * v > 0);
    } else {
      // Between two corners the diagonals turn with the patch, and the centre's rises to the right.
      EXPECT_EQ(slope > 0, v != 0) << u << " " << v;
    }
  }
}

TEST(Tessellator, RandomPatchesAreCoveredOnceAndTheirEdgesDependOnOneFactor) {
  std::mt19937 random(11);
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    const uint32_t domain = round % 2 != 0 ? kQuad : kTriangle;
    const uint32_t partitioning = std::array{kInteger, kOdd, kEven}[round % 3];
    const auto factor = [&] { return 0.5F + random() % (round % 5 == 0 ? 6500 : 700) / 100.0F; };
    const TessellationFactors factors = {{factor(), factor(), factor(), factor()}, {factor(), factor()}};
    const Tessellation mesh = run(domain, partitioning, factors);

    double area = 0;
    std::set<std::pair<uint16_t, uint16_t>> edges;
    for (size_t i = 0; i < mesh.indices.size(); ++i) {
      const uint16_t from = mesh.indices[i];
      const uint16_t to = mesh.indices[i / 3 * 3 + (i + 1) % 3];
      ASSERT_TRUE(edges.emplace(from, to).second);
      area += (double{mesh.points[from][0]} * mesh.points[to][1] -
               double{mesh.points[to][0]} * mesh.points[from][1]) /
              2;
    }
    EXPECT_EQ(area, domain == kQuad ? 1 : 0.5);

    // An edge that only one triangle uses lies on the patch's boundary.
    std::map<int, std::multiset<float>> sides;
    for (const auto& [from, to] : edges) {
      if (edges.contains({to, from})) continue;
      const auto [u, v] = mesh.points[from];
      const auto [nextU, nextV] = mesh.points[to];
      if (u == nextU && v == nextV) continue;
      if (u == 0 && nextU == 0) {
        sides[0].insert(v);
      } else if (v == 0 && nextV == 0) {
        sides[1].insert(nextU);
      } else if (domain == kTriangle ? u + v == 1 : u == 1 && nextU == 1) {
        sides[2].insert(nextV);
      } else {
        ASSERT_TRUE(domain == kQuad && v == 1 && nextV == 1);
        sides[3].insert(u);
      }
    }
    for (const auto& [side, places] : sides) {
      const std::vector<float> line = divisions(partitioning, factors.edges[side]);
      std::set<float> mirrored;
      for (const float place : line) mirrored.insert(1 - place);
      mirrored.erase(0);
      EXPECT_TRUE(std::ranges::equal(places, mirrored)) << side;
    }
  }
}

TEST(Tessellator, DeclaredFactorsFindTheirPlaces) {
  const auto gather = [](uint32_t first, uint32_t last) {
    TessellationFactors factors;
    for (uint32_t value = first; value <= last; ++value) {
      tessellationFactor(factors, static_cast<shader::SystemValue>(value)) = value;
    }
    return factors;
  };
  EXPECT_EQ(gather(11, 16), (TessellationFactors{{11, 12, 13, 14}, {15, 16}}));
  EXPECT_EQ(gather(17, 20), (TessellationFactors{{17, 18, 19, 0}, {20, 0}}));
  EXPECT_EQ(gather(21, 22), (TessellationFactors{{22, 21, 0, 0}, {0, 0}}));
}

}  // namespace
}  // namespace weft::pipeline
