// Cube maps, from one table of each face's axes.
#include "reference/cube.h"

#include <cmath>

namespace weft::reference {
namespace {

struct Axis {
  uint32_t index;
  float sign;

  float of(const Vector3& vector) const { return sign * vector[index]; }
};

struct Face {
  Axis s;
  Axis t;
  Axis major;
};

constexpr Axis kPlusX = {0, 1};
constexpr Axis kMinusX = {0, -1};
constexpr Axis kPlusY = {1, 1};
constexpr Axis kMinusY = {1, -1};
constexpr Axis kPlusZ = {2, 1};
constexpr Axis kMinusZ = {2, -1};

constexpr std::array<Face, kCubeFaces> kFaces = {{
    {kMinusZ, kMinusY, kPlusX},
    {kPlusZ, kMinusY, kMinusX},
    {kPlusX, kPlusZ, kPlusY},
    {kPlusX, kMinusZ, kMinusY},
    {kPlusX, kMinusY, kPlusZ},
    {kMinusX, kMinusY, kMinusZ},
}};

/// The largest magnitude wins, and ties prefer z, then y.
uint32_t selectFace(const Vector3& direction) {
  uint32_t axis = 0;
  for (uint32_t later = 1; later < direction.size(); ++later) {
    if (std::abs(direction[later]) >= std::abs(direction[axis])) axis = later;
  }
  return 2 * axis + (direction[axis] < 0 ? 1 : 0);
}

}  // namespace

CubePoint projectOnCube(const Vector3& direction) {
  const uint32_t index = selectFace(direction);
  const Face& face = kFaces[index];
  const float major = face.major.of(direction);
  return {index, face.s.of(direction) / major * 0.5F + 0.5F, face.t.of(direction) / major * 0.5F + 0.5F};
}

Vector3 cubeDerivative(const Vector3& direction, const Vector3& change) {
  const Face& face = kFaces[selectFace(direction)];
  const double major = face.major.of(direction);
  const double majorChange = face.major.of(change);
  const auto quotientRule = [&](const Axis& axis) {
    return static_cast<float>(0.5 * (major * axis.of(change) - axis.of(direction) * majorChange) /
                              (major * major));
  };
  return {quotientRule(face.s), quotientRule(face.t), 0};
}

// In half texels from the cube's centre, a face lies at `size` and texel centres at whole numbers. Folding
// the overhanging texel over the edge puts it at `size` on the axis it left by, and at `size - 1` on the old
// major axis.
CubeTexel crossCubeEdge(const CubeTexel& texel, int32_t size) {
  const auto edge = static_cast<float>(size);
  const auto fold = [&](int32_t position) {
    return std::fmax(-edge, std::fmin(2.0F * position + 1 - edge, edge));
  };
  const Face& from = kFaces[texel.face];
  Vector3 center{};
  center[from.s.index] = from.s.sign * fold(texel.x);
  center[from.t.index] = from.t.sign * fold(texel.y);
  center[from.major.index] = from.major.sign * (edge - 1);

  const uint32_t face = selectFace(center);
  const auto position = [&](const Axis& axis) {
    return static_cast<int32_t>(axis.of(center) + edge - 1) / 2;
  };
  return {face, position(kFaces[face].s), position(kFaces[face].t)};
}

}  // namespace weft::reference
