// The faces of a cube (§7.18.7), and how they join (§7.18.12).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace weft::test::sweep {

using Vector = std::array<double, 3>;

/// For each face: the directions of its u, of its v, and of its centre.
constexpr Vector kFaceAxes[6][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

inline double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

inline int32_t faceOf(const Vector& direction) {
  int32_t axis = 2;
  for (const int32_t other : {1, 0}) {
    if (std::abs(direction[other]) > std::abs(direction[axis])) axis = other;
  }
  return 2 * axis + (direction[axis] < 0 ? 1 : 0);
}

/// The components along the face's axes.
inline Vector onFace(int32_t face, const Vector& vector) {
  return {dot(vector, kFaceAxes[face][0]), dot(vector, kFaceAxes[face][1]), dot(vector, kFaceAxes[face][2])};
}

/// Normalised coordinates.
inline Vector project(int32_t face, const Vector& direction) {
  const Vector local = onFace(face, direction);
  return {(local[0] / local[2] + 1) / 2, (local[1] / local[2] + 1) / 2, 0};
}

struct CubeTexel {
  int32_t face;
  int32_t x;
  int32_t y;
};

/// For a texel that is one past one edge of its face: its centre folds over that edge.
inline CubeTexel acrossEdge(const CubeTexel& texel, int32_t size) {
  const auto along = [&](int32_t i) { return std::fmax(-1, std::fmin((2.0 * i + 1) / size - 1, 1)); };
  const Vector local = {along(texel.x), along(texel.y), 1 - 1.0 / size};
  Vector direction{};
  for (size_t axis = 0; axis < local.size(); ++axis) {
    for (size_t i = 0; i < direction.size(); ++i)
      direction[i] += local[axis] * kFaceAxes[texel.face][axis][i];
  }
  const int32_t face = faceOf(direction);
  const Vector place = project(face, direction);
  return {face, static_cast<int32_t>(place[0] * size), static_cast<int32_t>(place[1] * size)};
}

}  // namespace weft::test::sweep
