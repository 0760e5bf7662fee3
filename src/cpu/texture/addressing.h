// From coordinates to texels in memory (§7.18.5-9).
#pragma once

#include "cpu/texture/cube.h"
#include "cpu/texture/routine_key.h"

namespace weft::cpu::texture {

/// A mip for each lane. Its numbers are loaded where they are asked for.
class Level {
 public:
  /// `index` must lie in the view. It is cheapest as a scalar, and next when each quad's lanes agree.
  Level(const Context& context, jit::Int index, bool sameInQuad);

  jit::Ptr<const LevelData> ofLane(uint32_t lane) const { return data_[lane * data_.size() / width_]; }

  jit::Float scale(uint32_t axis) const;
  jit::Int span(uint32_t axis) const;
  jit::Int size(uint32_t axis) const;
  jit::Int lastInside(uint32_t axis) const;
  jit::UInt pitch(uint32_t axis) const;  ///< The bytes from a texel to the next.
  jit::UInt rowTexels() const;
  jit::UInt offset() const;

 private:
  template <typename Member>
  auto field(Member member, uint32_t element = 0) const;

  uint32_t width_;
  uint32_t texelBytes_;
  std::vector<jit::Ptr<const LevelData>> data_;  ///< One, one for each quad, or one for each lane.
};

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

/// The texel that an address mode turns a tap's index into. Border clamps: its caller replaces what is read.
jit::Int applyAddressMode(const Context& context, uint32_t axis, jit::Int index, jit::Int size);

/// The `wordCount` words at each lane's byte offset into the view. It reads up to 16 bytes.
TexelWords fetchWords(const Context& context, jit::UInt offsets, uint32_t wordCount);

}  // namespace weft::cpu::texture
