// The geometry of cube maps: faces (§7.18.7), derivatives (§7.18.11) and seams (§7.18.12).
#pragma once

#include <array>

#include "cpu/jit/value.h"

namespace weft::cpu::texture {

using Vector = std::array<jit::Float, 3>;

/// The face that a direction points at.
class CubeFace {
 public:
  explicit CubeFace(const Vector& direction);

  /// 0 to 5 for any direction, NaN included.
  jit::Int index() const;

  /// A vector along the face's s and t, and out through the face.
  Vector toFaceAxes(const Vector& vector) const;

  /// The direction's coordinates on the face, from 0 to 1.
  Vector coordinates() const;

  /// How those change when the direction changes by `change`.
  Vector derivative(const Vector& change) const;

 private:
  jit::Mask isZ_;
  jit::Mask isY_;  ///< Matters only where isZ_ is false.
  jit::UInt sign_;
  Vector local_;
};

struct CubeTexel {
  jit::Int face;
  jit::Int x;
  jit::Int y;
};

/// The texel that one with coordinates from -1 to `size` stands for. One off a corner becomes a neighbour of
/// it.
CubeTexel foldOverEdge(const CubeTexel& texel, jit::Int size);

}  // namespace weft::cpu::texture
