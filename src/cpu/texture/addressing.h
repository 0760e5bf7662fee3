// From coordinates to texels in memory (§7.18.5-9).
#pragma once

#include "cpu/texture/cube.h"
#include "cpu/texture/routine_key.h"

namespace weft::cpu::texture {

/// A mip for each lane.
struct Level {
  std::array<jit::Float, 3> scale;  ///< From a normalised coordinate to fixed point.
  std::array<jit::UInt, 3> pitch;   ///< The bytes from a texel to the next along each axis.
  jit::UInt offset;

  /// An edge in fixed point, and in texels.
  jit::Int span(uint32_t axis) const;
  jit::Int size(uint32_t axis) const { return span(axis) >> kFractionBits; }
};

/// `index` must lie in the view. It is cheapest as a scalar, and next when each quad's lanes agree.
Level loadLevel(const Context& context, jit::Int index, bool sameInQuad);

/// Where one filter kernel lies, whatever the level.
struct Location {
  Vector coordinates;              ///< Normalised; for a cube, on the face.
  std::array<jit::Int, 3> offset;  ///< In texels. Set only if the operation has one.
  jit::UInt layerOffset = 0;       ///< The bytes to the array slice, or to the cube's first face.
  jit::Int face;
  jit::Mask linear;      ///< Set only if the minifying and magnifying filters differ.
  jit::Float reference;  ///< Already in the texture's precision.
};

/// The kernel's centre along one axis, in fixed point and within a bounded range for any coordinate. Where
/// filters are mixed, point lanes move to their texel's centre, so that a linear filter gives that texel.
jit::Int kernelCentre(const Context& context, const Location& location, const Level& level, uint32_t axis);

/// `index` modulo `size`, not negative. The quicker form takes only -size to 2 * size - 1.
jit::Int wrapIndex(jit::Int index, jit::Int size, bool isNear);

/// The texel that an address mode turns a tap's index into. Border clamps: its caller replaces what is read.
jit::Int applyAddressMode(const Context& context, uint32_t axis, jit::Int index, jit::Int size);

/// The `wordCount` words at each lane's byte offset into the view. It reads up to 16 bytes.
TexelWords fetchWords(const Context& context, jit::UInt offsets, uint32_t wordCount);

}  // namespace weft::cpu::texture
