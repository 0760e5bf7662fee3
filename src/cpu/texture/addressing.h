// From coordinates to texels in memory (§7.18.5-9).
#pragma once

#include "cpu/texture/cube.h"
#include "cpu/texture/routine_key.h"

namespace weft::cpu::texture {

/// A mip for each lane. Its numbers are loaded where they are asked for.
class Level {
 public:
  /// `index` must lie in the view. It is cheapest as a scalar.
  Level(const Context& context, jit::Int index, bool sameInQuad);

  jit::Float scale(uint32_t axis) const;
  jit::Int span(uint32_t axis) const;
  jit::Int size(uint32_t axis) const;
  jit::UInt pitch(uint32_t axis) const;  ///< The bytes from a texel to the next.
  jit::UInt offset() const;

 private:
  template <typename T>
  jit::Value<T> entryOf(jit::Ptr<const T> table) const;

  uint32_t width_;
  uint32_t texelBytes_;
  jit::Ptr<const LevelTables> tables_;
  jit::Int index_;
};

/// Where one filter kernel lies, whatever the level.
struct Location {
  Vector coordinates;              ///< Normalised; for a cube, on the face.
  std::array<jit::Int, 3> offset;  ///< In texels. Set only if the operation has one.
  jit::UInt layerOffset = 0;       ///< The bytes to the array slice, or to the cube's first face.
  jit::Int face;
  jit::Mask linear;           ///< Set only if the minifying and magnifying filters differ.
  jit::Float reference;       ///< Already in the texture's precision.
  jit::UInt storedReference;  ///< The same as a texel's first word, if the format is normalised.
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
