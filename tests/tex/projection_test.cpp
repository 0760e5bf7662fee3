// The public UV projections, against arithmetic.
#include <gtest/gtest.h>
#include <weft/projection.h>

#include <cmath>
#include <vector>

namespace weft::uv {
namespace {

using DirectX::XMFLOAT2;
using DirectX::XMFLOAT3;

void expectUvs(decltype(ProjectPoints) project, const Projector& projector,
               const std::vector<XMFLOAT3>& positions, const std::vector<XMFLOAT2>& expected) {
  std::vector<XMFLOAT2> uvs(positions.size());
  ASSERT_EQ(project(projector, positions.data(), positions.size(), uvs.data()), S_OK);
  for (size_t i = 0; i < uvs.size(); ++i) {
    EXPECT_NEAR(uvs[i].x, expected[i].x, 1e-6) << i;
    EXPECT_NEAR(uvs[i].y, expected[i].y, 1e-6) << i;
  }
}

TEST(Projection, PlanarSpansTheBoxAndIgnoresDepth) {
  expectUvs(ProjectPoints, {Projection::Planar, {10, 20, 0}, {2, 4, 1}},
            {{8, 24, 5}, {12, 16, -5}, {16, 21, 0}}, {{0, 0}, {1, 1}, {2, 0.375F}});
}

TEST(Projection, CylindricalIsAngleAndHeight) {
  expectUvs(ProjectPoints, {Projection::Cylindrical},
            {{0, 1, -1}, {3, 0, 0}, {-1, -1, 0}, {1, 0.5F, 1}, {0, 0, 0}},
            {{0.5F, 0}, {0.75F, 0.5F}, {0.25F, 1}, {0.875F, 0.25F}, {0.5F, 0.5F}});
}

TEST(Projection, SphericalIsLongitudeAndLatitude) {
  expectUvs(ProjectPoints, {Projection::Spherical},
            {{0, 2, 0}, {0, -1, 0}, {1, 1, 0}, {0, -1, -std::sqrt(3.0F)}, {0, 0, 0}},
            {{0.5F, 0}, {0.5F, 1}, {0.75F, 0.25F}, {0.5F, 2.0F / 3}, {0.5F, 0.5F}});
}

TEST(Projection, ATriangleAcrossTheSeamTakesTheShortWay) {
  expectUvs(ProjectTriangles, {Projection::Cylindrical},
            {{1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {-1, -1, 1}},
            {{0.875F, 0}, {1.125F, 0}, {0.875F, 1}, {-0.125F, 1}, {0.125F, 0}, {0.125F, 1}});
}

TEST(Projection, ATriangleThatTouchesTheSeamStaysInRange) {
  expectUvs(ProjectTriangles, {Projection::Cylindrical},
            {{0, 1, 1}, {-1, 1, 1}, {0, -1, 1}, {-0.0F, 1, 1}, {1, 1, 1}, {0, -1, 1}},
            {{0, 0}, {0.125F, 0}, {0, 1}, {1, 0}, {0.875F, 0}, {1, 1}});
}

TEST(Projection, APoleTakesTheMeanOfItsNeighbours) {
  expectUvs(ProjectTriangles, {Projection::Spherical}, {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
            {{0.875F, 0}, {0.75F, 0.5F}, {1, 0.5F}});
}

TEST(Projection, FittingFindsTheBoundingBox) {
  const std::vector<XMFLOAT3> positions = {{1, -6, 3}, {5, 2, 3}, {2, 0, 3}};
  Projector projector;
  ASSERT_EQ(FitProjector(positions.data(), positions.size(), projector), S_OK);
  EXPECT_EQ(projector.center.z, 3);
  EXPECT_EQ(projector.halfSize.z, 1);
  expectUvs(ProjectTriangles, projector, positions, {{0, 1}, {1, 0}, {0.25F, 0.25F}});
}

TEST(Projection, BadArgumentsAreRefused) {
  const XMFLOAT3 good(1, 2, 3);
  const XMFLOAT3 bad(1, NAN, 3);
  XMFLOAT2 uv;
  Projector projector;
  EXPECT_EQ(FitProjector(&good, 0, projector), E_INVALIDARG);
  EXPECT_EQ(FitProjector(&bad, 1, projector), E_INVALIDARG);
  EXPECT_EQ(ProjectPoints({}, &bad, 1, &uv), E_INVALIDARG);
  EXPECT_EQ(ProjectPoints({}, &good, 1, nullptr), E_INVALIDARG);
  EXPECT_EQ(ProjectPoints({.halfSize = {1, 0, 1}}, &good, 1, &uv), E_INVALIDARG);
  EXPECT_EQ(ProjectTriangles({}, &good, 1, &uv), E_INVALIDARG);
}

}  // namespace
}  // namespace weft::uv
