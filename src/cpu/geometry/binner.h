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
  /// Placements that follow one another into the same tile. It ends where the next one starts.
  struct Run {
    uint32_t tile;
    uint32_t start;
  };

  void placeAll(const GeometryState& state, const core::Rect& bounds, const Segment& whole);
  void placeRouted(const GeometryDraw& draw, const Segment& whole, const Route* routes, TileGrid grid);
  void placeTriangles(const GeometryState& state, const core::Rect& bounds, const Segment& whole);
  void placePointsOrLines(const core::Rect& bounds, const Segment& whole);
  void placeLargeTriangle(const Vertices& vertices, Primitive triangle, const core::Rect& tiles);
  void reserve(size_t more);
  /// The next placements go to this tile of the current layer.
  void turnTo(uint32_t tile) {
    runs_[runCount_] = {firstTile_ + tile, placementCount_};
    runCount_ += tile != lastTile_;
    lastTile_ = tile;
  }
  void place(Primitive primitive, uint32_t tile) {
    turnTo(tile);
    placements_[placementCount_++] = primitive;
  }

  static constexpr uint32_t kNoTile = UINT32_MAX;

  uint32_t columns_ = 0;
  uint32_t firstTile_ = 0;  ///< Of the current layer.
  uint32_t lastTile_ = kNoTile;
  uint32_t placementCount_ = 0;
  size_t runCount_ = 0;
  std::vector<Primitive> placements_;
  std::vector<Run> runs_;
  std::vector<uint32_t> tileCounts_;  ///< All zero between calls.
};

}  // namespace weft::cpu
