// Texture coordinates from positions. Space is left-handed with y up, and the front is seen from -z.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace weft::image {

using Position = std::array<float, 3>;
using Uv = std::array<float, 2>;

enum class Projection : uint8_t { Planar, Cylindrical, Spherical };

/// A projection about a box. Positions are first scaled so that the box runs from -1 to 1.
class Projector {
 public:
  /// Throws Error unless `kind` is a projection, all is finite and the half sizes are positive.
  Projector(Projection kind, const Position& center, const Position& halfSize);

  /// Throws Error if the position is not finite. On the axis, u is 0.5.
  Uv project(const Position& position) const;

  /// The same, but u takes the short way round, so it may leave [0, 1] in a triangle across the seam. A
  /// corner on the axis takes the mean u of the others.
  std::array<Uv, 3> projectTriangle(const std::array<Position, 3>& corners) const;

 private:
  std::array<double, 3> toLocal(const Position& position) const;

  Projection kind_;
  Position center_;
  Position halfSize_;
};

struct Box {
  Position center;
  Position halfSize;
};

/// The smallest box, but with a half size of 1 along an axis where the positions have no extent. Throws Error
/// if there is no position, or one is not finite.
Box boundingBox(std::span<const Position> positions);

}  // namespace weft::image
