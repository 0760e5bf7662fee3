// Primitive set-up, relative to the tile's corner. It is done anew in each tile, which keeps the bins small
// and the numbers too. For kernels only.
#pragma once

#include "cpu/geometry/triangles.h"
#include "cpu/raster/raster_draw.h"

namespace weft::cpu {

/// Pixel (x, y) of the tile is covered where `atOrigin + perX * x + perY * y` is at least 0 for all three
/// edges.
struct EdgeFunctions {
  simd::Ints perX, perY, atOrigin;
};

struct TriangleCoverage {
  std::array<EdgeFunctions, 3> edges;
  /// Where there are several samples, what each edge's function gains from a pixel's centre to each.
  std::array<std::array<simd::Ints, 3>, core::kMaxForcedSamples> toSamples;
  PixelBoxes boxes;  ///< In the tile's pixels.
};

/// Sets up a vector of the segment's triangles from `first` on, and fills `out` with as many Interpolants.
/// `bounds` is in the tile's pixels.
void setUpTriangles(const Segment& segment, uint32_t first, const Tile& tile, const core::Rect& bounds,
                    TriangleCoverage& coverage, Interpolants* out);

Interpolants setUpPointOrLine(const Segment& segment, const Primitive& primitive, const Tile& tile);

}  // namespace weft::cpu
