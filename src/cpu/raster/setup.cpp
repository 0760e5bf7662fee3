#include "cpu/raster/setup.h"

#include <limits>

#include "base/bits.h"
#include "pipeline/line.h"
#include "pipeline/samples.h"

namespace weft::cpu {
namespace {

using pipeline::kSubPixelBits;
using pipeline::kSubPixels;
using simd::Floats;
using simd::Ints;

static_assert(int64_t{pipeline::kGuardBandMax - pipeline::kGuardBandMin} * kSubPixels * 2 * kTileSize <
                  kExactLimit,
              "an edge function must not change by 2^30 across a tile");

/// The snapped coordinate of the centre of pixel `pixel`.
int32_t centreOf(int32_t pixel) { return pixel * kSubPixels + kSubPixels / 2; }

/// `perX` and `perY` point inward; (x, y) leads from a point on the edge to the centre of the tile's first
/// pixel.
///
/// The true function, less one where the edge itself is outside (§3.4.2.1), moves in steps of 256 from one
/// pixel to the next. Dividing it by 256, rounding down, therefore keeps its sign at every pixel. A value too
/// large to reach zero inside the tile is replaced by one that fits 32 bits.
EdgeFunctions edgeFunctions(Ints perX, Ints perY, Ints x, Ints y) {
  const Ints topLeft = (perX > 0) | ((perX == 0) & (perY > 0));
  const Ints whole = simd::wrappingDot(perX, x >> kSubPixelBits, perY, y >> kSubPixelBits);
  const Ints half = simd::splat(kSubPixels / 2);
  const Ints fraction =
      simd::wrappingDot(perX, (x & (kSubPixels - 1)) - half, perY, (y & (kSubPixels - 1)) - half);
  // The fractions were centred to stay within 32 bits. What that left out is 128 (perX + perY).
  const Ints sum = perX + perY;
  const Ints rest =
      (sum >> 1) + ((fraction + ((sum & 1) << (kSubPixelBits - 1)) + ~topLeft) >> kSubPixelBits);
  const auto exact = Ints(simd::UInts(whole) + simd::UInts(rest));

  const Floats estimate = simd::toFloats(perX) * simd::toFloats(x) + simd::toFloats(perY) * simd::toFloats(y);
  const Ints limit = simd::splat(static_cast<int32_t>(kExactLimit));
  const Ints far = simd::select(simd::asInts(estimate), -limit, limit);
  return {perX, perY, simd::abs(estimate) < kExactLimit * kSubPixels ? exact : far};
}

[[gnu::noinline]] void setUpSamples(const Triangles& triangles, uint32_t sampleCount,
                                    TriangleCoverage& coverage) {
  const std::span<const pipeline::SampleOffset> offsets = pipeline::sampleOffsets(sampleCount);
  for (uint32_t sample = 0; sample < sampleCount; ++sample) {
    for (int edge = 0; edge < 3; ++edge) {
      const int from = (edge + 1) % 3;
      coverage.toSamples[sample][edge] = edgeFunctions(coverage.edges[edge].perX, coverage.edges[edge].perY,
                                                       centreOf(0) + offsets[sample].x - triangles.x[from],
                                                       centreOf(0) + offsets[sample].y - triangles.y[from])
                                             .atOrigin -
                                         coverage.edges[edge].atOrigin;
    }
  }
}

/// pipeline::depthBias().
Floats depthBias(const RasterState& state, const Triangles& triangles, Floats perX, Floats perY) {
  constexpr int32_t kExponentBits = 0x7F800000;
  constexpr uint32_t kBitsWithNoBuffer = 24;
  const core::RasterizerState& rasterizer = state.rasterizer;
  const uint32_t depthBits = state.depthLayout.depthBits;
  Floats step = simd::splat(1 / static_cast<float>(lowBits(depthBits != 0 ? depthBits : kBitsWithNoBuffer)));
  if (depthBits == 32) {
    const auto& z = triangles.z;
    const Floats largest = simd::max(simd::max(simd::abs(z[0]), simd::abs(z[1])), simd::abs(z[2]));
    step = simd::asFloats(simd::asInts(largest) & kExponentBits) * std::numeric_limits<float>::epsilon();
  }
  Floats bias = static_cast<float>(rasterizer.depthBias) * step;
  if (rasterizer.slopeScaledDepthBias != 0) {
    bias += rasterizer.slopeScaledDepthBias * simd::max(simd::abs(perX), simd::abs(perY));
  }
  if (rasterizer.depthBiasClamp > 0) return simd::min(bias, simd::splat(rasterizer.depthBiasClamp));
  if (rasterizer.depthBiasClamp < 0) return simd::max(bias, simd::splat(rasterizer.depthBiasClamp));
  return bias;
}

uint32_t primitiveId(const Segment& segment, const Primitive& primitive) {
  return segment.primitiveIds != nullptr ? segment.primitiveIds[primitive.index] : 0;
}

}  // namespace

[[gnu::flatten]] void setUpTriangles(const Segment& segment, uint32_t first, const Tile& tile,
                                     const core::Rect& bounds, TriangleCoverage& coverage,
                                     Interpolants* out) {
  const Primitive* primitives = segment.primitives + first;
  const auto count = static_cast<int32_t>(std::min<uint32_t>(segment.primitiveCount - first, simd::kLanes));
  Triangles triangles(segment.vertices, primitives, count);
  auto& x = triangles.x;
  auto& y = triangles.y;
#pragma GCC unroll 3
  for (int corner = 0; corner < 3; ++corner) {
    x[corner] -= tile.left * kSubPixels;
    y[corner] -= tile.top * kSubPixels;
  }
  const RasterState& state = *segment.draw->state;
  coverage.boxes = triangles.boxes(bounds, state.sampleCount);

  const Floats area = triangles.area();
  const Ints counterClockwise = area < 0;
  const Floats inverseArea = 1.0F / simd::abs(area);
  // Each vertex's barycentric weight on the screen is the function of the edge opposite it, over the area.
  struct Weight {
    Floats perX, perY, atOrigin;
  };
  std::array<Weight, 3> weights;
#pragma GCC unroll 3
  for (int corner = 0; corner < 3; ++corner) {
    const int from = (corner + 1) % 3;
    const int to = (corner + 2) % 3;
    const Ints perX = ((y[from] - y[to]) ^ counterClockwise) - counterClockwise;
    const Ints perY = ((x[to] - x[from]) ^ counterClockwise) - counterClockwise;
    const Ints toOriginX = centreOf(0) - x[from];
    const Ints toOriginY = centreOf(0) - y[from];
    coverage.edges[corner] = edgeFunctions(perX, perY, toOriginX, toOriginY);
    weights[corner] = {simd::toFloats(perX) * (inverseArea * kSubPixels),
                       simd::toFloats(perY) * (inverseArea * kSubPixels),
                       wideDot(perX, toOriginX, perY, toOriginY) * inverseArea};
  }

  if (state.sampleCount > 1) setUpSamples(triangles, state.sampleCount, coverage);

  // Differences from vertex 0 keep a w or z that is the same at all three exactly so.
  const auto& w = triangles.inverseW;
  const auto& z = triangles.z;
  const auto functions = [&](Floats weight1, Floats weight2, Floats baseW, Floats baseZ) {
    return simd::Columns{simd::asInts(weight1 * w[1]), simd::asInts(weight2 * w[2]),
                         simd::asInts(weight1 * (w[1] - w[0]) + weight2 * (w[2] - w[0]) + baseW),
                         simd::asInts(weight1 * (z[1] - z[0]) + weight2 * (z[2] - z[0]) + baseZ)};
  };
  const simd::Columns perX = functions(weights[1].perX, weights[2].perX, Floats{}, Floats{});
  const simd::Columns perY = functions(weights[1].perY, weights[2].perY, Floats{}, Floats{});
  Floats baseZ = z[0];
  if (state.rasterizer.depthBias != 0 || state.rasterizer.slopeScaledDepthBias != 0) {
    baseZ += depthBias(state, triangles, simd::asFloats(perX[Interpolants::kDepth]),
                       simd::asFloats(perY[Interpolants::kDepth]));
  }
  simd::storeColumns([out](int lane) { return &out[lane].perX; }, perX);
  simd::storeColumns([out](int lane) { return &out[lane].perY; }, perY);
  simd::storeColumns([out](int lane) { return &out[lane].atOrigin; },
                     functions(weights[1].atOrigin, weights[2].atOrigin, w[0], baseZ));

  const Ints front = state.rasterizer.frontCounterClockwise ? counterClockwise : ~counterClockwise;
  const Vertices vertices = segment.vertices;
  for (int32_t lane = 0; lane < count; ++lane) {
    const Primitive primitive = primitives[lane];
    out[lane].vertices = {vertices[primitive.vertices[0]], vertices[primitive.vertices[1]],
                          vertices[primitive.vertices[2]]};
    out[lane].primitiveId = primitiveId(segment, primitive);
    out[lane].frontFacing = front[lane];
  }
}

Interpolants setUpPointOrLine(const Segment& segment, const Primitive& primitive, const Tile& tile) {
  const bool line = segment.corners == 2;
  const uint16_t startVertex = primitive.vertices[0];
  const uint16_t endVertex = primitive.vertices[line ? 1 : 0];
  const pipeline::ScreenPosition start = segment.vertices.position(startVertex);
  const pipeline::ScreenPosition end = segment.vertices.position(endVertex);

  // Values change along a rectangle's length (§3.5.4.1), and along an aliased line's major axis.
  const core::RasterizerState& rasterizer = segment.draw->state->rasterizer;
  const bool rectangle = rasterizer.multisample || rasterizer.antialiasedLines;
  const bool xMajor = pipeline::isXMajor(start, end);
  const double alongX = rectangle || xMajor ? end.x - start.x : 0;
  const double alongY = rectangle || !xMajor ? end.y - start.y : 0;
  const double squaredLength = alongX * alongX + alongY * alongY;
  const double toOrigin = alongX * (centreOf(tile.left) - start.x) + alongY * (centreOf(tile.top) - start.y);
  const auto functions = [&](double projection, double baseW, double baseZ) {
    const double weight = squaredLength != 0 ? projection / squaredLength : 0;
    return std::array{static_cast<float>(weight * end.inverseW), 0.0F,
                      static_cast<float>(weight * (end.inverseW - start.inverseW) + baseW),
                      static_cast<float>(weight * (end.z - start.z) + baseZ)};
  };
  return {
      .perX = functions(alongX * kSubPixels, 0, 0),
      .perY = functions(alongY * kSubPixels, 0, 0),
      .atOrigin = functions(toOrigin, start.inverseW, start.z),
      .vertices = {segment.vertices[startVertex], segment.vertices[endVertex], segment.vertices[startVertex]},
      .primitiveId = primitiveId(segment, primitive),
      .frontFacing = line && primitive.vertices[2] != 0 ? 0 : ~0U,
  };
}

}  // namespace weft::cpu
