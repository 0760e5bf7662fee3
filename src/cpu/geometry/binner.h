// Culls a chunk's primitives and sorts the rest into the tiles that they may touch.
#pragma once

#include <vector>

#include "base/arena.h"
#include "cpu/geometry/chunk.h"

namespace weft::cpu {

class Binner {
 public:
  /// `whole` holds all the primitives. Appends a segment for each tile that gets any, with its primitives in
  /// `arena`, and returns how many those are together. `routes`, by Primitive::index, may be null. A tile
  /// gets a further segment at each change of viewport.
  size_t bin(const GeometryDraw& draw, const Segment& whole, const Route* routes, TileGrid grid, Arena& arena,
             std::vector<Segment>& segments);

 private:
  struct Placement {
    Primitive primitive;
    uint32_t tile;
  };

  void placeAll(const GeometryState& state, const core::Rect& bounds, const Segment& whole);
  void placeRouted(const GeometryDraw& draw, const Segment& whole, const Route* routes, TileGrid grid);
  void placeTriangles(const GeometryState& state, const core::Rect& bounds, const Segment& whole);
  void placePointsOrLines(const core::Rect& bounds, const Segment& whole);
  void placeLargeTriangle(const Vertices& vertices, Primitive triangle, const core::Rect& tiles);
  void reserve(size_t more);
  void place(Primitive primitive, uint32_t tile) { placements_[placementCount_++] = {primitive, tile}; }

  uint32_t columns_ = 0;
  std::vector<Placement> placements_;
  size_t placementCount_ = 0;
  std::vector<uint32_t> tileCounts_;  ///< All zero between calls.
};

}  // namespace weft::cpu
