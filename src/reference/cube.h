// The faces of a cube map and how they join (§7.18.7, §7.18.11, §7.18.12).
#pragma once

#include <array>
#include <cstdint>

#include "core/view_shape.h"

namespace weft::reference {

using core::kCubeFaces;

using Vector3 = std::array<float, 3>;

struct CubePoint {
  uint32_t face = 0;
  float u = 0;  ///< From 0 to 1 across the face.
  float v = 0;
};

CubePoint projectOnCube(const Vector3& direction);

/// How fast (u, v, 0) changes on the face that `direction` points at, when the direction changes by `change`.
Vector3 cubeDerivative(const Vector3& direction, const Vector3& change);

struct CubeTexel {
  uint32_t face = 0;
  int32_t x = 0;
  int32_t y = 0;
};

/// The texel of the neighbouring face that stands for `texel`, of which one coordinate is -1 or `size`.
CubeTexel crossCubeEdge(const CubeTexel& texel, int32_t size);

}  // namespace weft::reference
