#include "cpu/geometry/binner.h"

#include <algorithm>

#include "cpu/geometry/triangles.h"

namespace weft::cpu {
namespace {

using pipeline::kSubPixelBits;
using pipeline::kSubPixels;
using pipeline::ScreenPosition;
using simd::Ints;
using simd::kLanes;

/// Whether some of a tile, widened by a pixel, lies on the side of an edge that is inside a clockwise
/// triangle.
bool reachesTile(const ScreenPosition& from, const ScreenPosition& to, int32_t column, int32_t row) {
  const int64_t a = from.y - to.y;
  const int64_t b = to.x - from.x;
  const int64_t x = (a > 0 ? (column + 1) * kTileSize + 1 : column * kTileSize - 1) * kSubPixels;
  const int64_t y = (b > 0 ? (row + 1) * kTileSize + 1 : row * kTileSize - 1) * kSubPixels;
  return a * (x - from.x) + b * (y - from.y) >= 0;
}

size_t areaOf(const core::Rect& rect) {
  return static_cast<size_t>(rect.right - rect.left) * (rect.bottom - rect.top);
}

/// Cuts the segments from `first` on, so that each has the primitives and the draw of one viewport.
void splitByViewport(const GeometryDraw& draw, const Route* routes, size_t first,
                     std::vector<Segment>& segments) {
  for (size_t i = first, count = segments.size(); i < count; ++i) {
    const Primitive* start = segments[i].primitives;
    const Primitive* end = start + segments[i].primitiveCount;
    for (Segment run = segments[i]; run.primitives != end; run.primitives += run.primitiveCount) {
      const uint16_t viewport = routes[run.primitives->index].viewport;
      const auto differs = [&](Primitive each) { return routes[each.index].viewport != viewport; };
      run.primitiveCount = std::find_if(run.primitives, end, differs) - run.primitives;
      run.draw = draw.viewports[viewport].raster;
      (run.primitives == start ? segments[i] : segments.emplace_back()) = run;
    }
  }
}

}  // namespace

size_t Binner::bin(const GeometryDraw& draw, const Segment& whole, const Route* routes, TileGrid grid,
                   Arena& arena, std::vector<Segment>& segments) {
  columns_ = grid.columns;
  firstTile_ = placementCount_ = runCount_ = 0;
  if (tileCounts_.size() < grid.count()) tileCounts_.resize(grid.count());
  if (routes == nullptr) {
    placeAll(*draw.state, draw.bounds, whole);
  } else {
    placeRouted(draw, whole, routes, grid);
  }

  // A counting sort over the tiles that were touched. Each count then becomes the place of the tile's next
  // primitive.
  if (placementCount_ == 0) return 0;
  runs_[runCount_].start = placementCount_;
  const std::span<const Run> runs(runs_.data(), runCount_);
  const auto length = [](const Run& run) { return (&run)[1].start - run.start; };
  uint32_t* counts = tileCounts_.data();
  const size_t firstSegment = segments.size();
  for (const Run& run : runs) {
    if (counts[run.tile] == 0) segments.emplace_back(whole).tile = run.tile;
    counts[run.tile] += length(run);
  }
  const std::span<Segment> added = std::span(segments).subspan(firstSegment);
  auto* sorted = arena.allocate<Primitive>(placementCount_);
  uint32_t next = 0;
  for (Segment& segment : added) {
    segment.primitives = sorted + next;
    segment.primitiveCount = counts[segment.tile];
    counts[segment.tile] = next;
    next += segment.primitiveCount;
  }
  for (const Run& run : runs) {
    Primitive* to = sorted + counts[run.tile];
    counts[run.tile] += length(run);
    *to = placements_[run.start];
    if (length(run) > 1) std::copy_n(&placements_[run.start], length(run), to);
  }
  for (const Segment& segment : added) counts[segment.tile] = 0;
  if (routes != nullptr && draw.viewports != nullptr) splitByViewport(draw, routes, firstSegment, segments);
  return placementCount_;
}

void Binner::placeAll(const GeometryState& state, const core::Rect& bounds, const Segment& whole) {
  lastTile_ = kNoTile;
  if (whole.corners == 3) {
    placeTriangles(state, bounds, whole);
  } else {
    placePointsOrLines(bounds, whole);
  }
}

void Binner::placeRouted(const GeometryDraw& draw, const Segment& whole, const Route* routes, TileGrid grid) {
  const Primitive* end = whole.primitives + whole.primitiveCount;
  for (Segment run = whole; run.primitives != end; run.primitives += run.primitiveCount) {
    const Route route = routes[run.primitives->index];
    run.primitiveCount =
        std::find_if(run.primitives, end, [&](Primitive each) { return routes[each.index] != route; }) -
        run.primitives;
    firstTile_ = route.layer * grid.layerTiles();
    placeAll(*draw.state, draw.viewports != nullptr ? draw.viewports[route.viewport].bounds : draw.bounds,
             run);
  }
}

void Binner::reserve(size_t more) {
  if (placementCount_ + more < placements_.size()) return;
  placements_.resize(2 * (placementCount_ + more));
  runs_.resize(placements_.size());
}

[[gnu::flatten]] void Binner::placeTriangles(const GeometryState& state, const core::Rect& bounds,
                                             const Segment& whole) {
  const core::RasterizerState& rasterizer = state.rasterizer;
  const core::CullMode clockwise =
      rasterizer.frontCounterClockwise ? core::CullMode::Back : core::CullMode::Front;
  const Ints keepsClockwise = simd::splat(rasterizer.cull != clockwise ? -1 : 0);
  const Ints keepsCounterClockwise =
      simd::splat(rasterizer.cull == clockwise || rasterizer.cull == core::CullMode::None ? -1 : 0);

  for (uint32_t first = 0; first < whole.primitiveCount; first += kLanes) {
    const Primitive* primitives = whole.primitives + first;
    const auto count = static_cast<int32_t>(whole.primitiveCount - first);
    const Triangles triangles = count >= kLanes ? Triangles(whole.vertices, primitives, kLanes)
                                                : Triangles(whole.vertices, primitives, count);
    const simd::Floats area = triangles.area();
    const PixelBoxes box = triangles.boxes(bounds, state.sampleCount);
    const Ints kept = (((area > 0) & keepsClockwise) | ((area < 0) & keepsCounterClockwise)) &
                      ~((box.lastX - box.firstX) | (box.lastY - box.firstY)) & (simd::kLaneIndex - count);

    const Ints left = box.firstX >> kTileShift;
    const Ints top = box.firstY >> kTileShift;
    const Ints right = box.lastX >> kTileShift;
    const Ints bottom = box.lastY >> kTileShift;
    const Ints tile = top * static_cast<int32_t>(columns_) + left;
    const uint32_t keptBits = simd::signBits(kept);
    if (keptBits == 0) continue;
    const int32_t firstTile = tile[std::countr_zero(keptBits)];
    if (simd::signBits(kept & ((left != right) | (top != bottom) | (tile != firstTile))) == 0) {
      reserve(kLanes);
      turnTo(firstTile);
      Primitive* out = &placements_[placementCount_];
      if (count >= kLanes) {
#pragma GCC unroll 16
        for (int32_t lane = 0; lane < kLanes; ++lane) {
          *out = primitives[lane];
          out += keptBits >> lane & 1;
        }
      } else {
        for (uint32_t bits = keptBits; bits != 0; bits &= bits - 1)
          *out++ = primitives[std::countr_zero(bits)];
      }
      placementCount_ = out - placements_.data();
      continue;
    }
    for (uint32_t bits = keptBits; bits != 0; bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      const core::Rect tiles = {left[lane], top[lane], right[lane] + 1, bottom[lane] + 1};
      reserve(areaOf(tiles));
      if (areaOf(tiles) > 2) {
        placeLargeTriangle(whole.vertices, primitives[lane], tiles);
        continue;
      }
      place(primitives[lane], tile[lane]);
      if (areaOf(tiles) == 2) place(primitives[lane], bottom[lane] * columns_ + right[lane]);
    }
  }
}

[[gnu::noinline]] void Binner::placeLargeTriangle(const Vertices& vertices, Primitive triangle,
                                                  const core::Rect& tiles) {
  const ScreenPosition a = vertices.position(triangle.vertices[0]);
  ScreenPosition b = vertices.position(triangle.vertices[1]);
  ScreenPosition c = vertices.position(triangle.vertices[2]);
  if (int64_t{b.x - a.x} * (c.y - a.y) < int64_t{c.x - a.x} * (b.y - a.y)) std::swap(b, c);
  for (int32_t row = tiles.top; row < tiles.bottom; ++row) {
    for (int32_t column = tiles.left; column < tiles.right; ++column) {
      if (reachesTile(a, b, column, row) && reachesTile(b, c, column, row) &&
          reachesTile(c, a, column, row)) {
        place(triangle, row * columns_ + column);
      }
    }
  }
}

void Binner::placePointsOrLines(const core::Rect& bounds, const Segment& whole) {
  for (const Primitive& line : std::span(whole.primitives, whole.primitiveCount)) {
    const ScreenPosition a = whole.vertices.position(line.vertices[0]);
    const ScreenPosition b = whole.vertices.position(line.vertices[whole.corners - 1]);
    // Neither reaches more than a pixel past its ends.
    const core::Rect pixels = {std::max((std::min(a.x, b.x) >> kSubPixelBits) - 1, bounds.left),
                               std::max((std::min(a.y, b.y) >> kSubPixelBits) - 1, bounds.top),
                               std::min((std::max(a.x, b.x) >> kSubPixelBits) + 2, bounds.right),
                               std::min((std::max(a.y, b.y) >> kSubPixelBits) + 2, bounds.bottom)};
    if (pixels.empty()) continue;
    const core::Rect tiles = {pixels.left >> kTileShift, pixels.top >> kTileShift,
                              ((pixels.right - 1) >> kTileShift) + 1,
                              ((pixels.bottom - 1) >> kTileShift) + 1};
    reserve(areaOf(tiles));
    for (int32_t row = tiles.top; row < tiles.bottom; ++row) {
      for (int32_t column = tiles.left; column < tiles.right; ++column) {
        if (reachesTile(a, b, column, row) && reachesTile(b, a, column, row))
          place(line, row * columns_ + column);
      }
    }
  }
}

}  // namespace weft::cpu
