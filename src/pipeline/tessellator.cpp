// A triangle or a quad is a picture in a frame (§11.7.6). Its points are numbered ring by ring from the
// outside in, clockwise with v downward, and so are the triangles between one ring and the next.
#include "pipeline/tessellator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "pipeline/tessellator_axis.h"

namespace weft::pipeline {

namespace {

using Axis = TessellationAxis;
using Fixed = TessellatorFixed;

constexpr Fixed kOne = kTessellatorOne;
constexpr Fixed kOneThird = kOne / 3;
constexpr Fixed kTwoThirds = 2 * kOneThird;

// Factors (§11.7.11)

/// Turns a hull shader's factors into axes.
class Partitioning {
 public:
  Partitioning(uint32_t mode, float maxFactor) : mode_(mode), maxFactor_(maxFactor) {}

  Axis edge(float factor) const { return axis(clamp(factor)); }

  /// The inside of a patch that is more than its corners has at least one point.
  Axis inside(float factor) const {
    const Fixed clamped = clamp(factor);
    return axis(clamped > kOne ? clamped : (isWhole() ? 2 * kOne : kOne + 1));
  }

  bool areAllOne(std::span<const float> factors) const {
    return std::ranges::all_of(factors, [&](float factor) { return clamp(factor) == kOne; });
  }

 private:
  bool isOdd() const { return mode_ == kOddPartitioning; }
  bool isEven() const { return mode_ == kEvenPartitioning; }
  /// Rounding to a power of two is the shader's business (§11.7.7.1).
  bool isWhole() const { return !isOdd() && !isEven(); }

  Fixed clamp(float factor) const {
    const float lowest = isEven() ? 2 : 1;
    const float highest = isOdd() ? kMaxTessellationFactor - 1 : kMaxTessellationFactor;
    if (factor > maxFactor_) factor = maxFactor_;
    factor = factor > lowest ? std::min(factor, highest) : lowest;  // NaN takes the lowest.
    return static_cast<Fixed>(std::nearbyint((isWhole() ? std::ceil(factor) : factor) * kOne));
  }

  Axis axis(Fixed factor) const { return {factor, isWhole() ? (factor & kOne) != 0 : isOdd()}; }

  uint32_t mode_;
  float maxFactor_;
};

// Triangulation (§11.7.6)

/// The numbers of the points along one side of a ring, both corners included.
struct Row {
  std::array<uint16_t, kMaxTessellationFactor + 1> points;
  uint32_t segments = 0;
};

/// Collects points and primitives.
class Mesh {
 public:
  Mesh(Tessellation& result, uint32_t outputPrimitive)
      : result_(result), reversed_(outputPrimitive == kCounterclockwiseOutput) {}

  uint16_t nextPoint() const { return static_cast<uint16_t>(result_.points.size()); }

  uint16_t addPoint(Fixed u, Fixed v) {
    result_.points.push_back({static_cast<float>(u) / kOne, static_cast<float>(v) / kOne});
    return nextPoint() - 1;
  }

  void addLine(uint16_t from, uint16_t to) {
    result_.indices.push_back(from);
    result_.indices.push_back(to);
  }

  /// The corners are given clockwise.
  void addTriangle(uint16_t a, uint16_t b, uint16_t c) {
    result_.indices.push_back(a);
    result_.indices.push_back(reversed_ ? c : b);
    result_.indices.push_back(reversed_ ? b : c);
  }

 private:
  Tessellation& result_;
  bool reversed_;
};

/// Fills the band between two rows that run the same way. Each triangle uses up a segment of one of them.
class Band {
 public:
  Band(Mesh& mesh, const Row& outer, const Row& inner)
      : mesh_(mesh), outer_(outer.points.data()), inner_(inner.points.data()) {}

  /// Which corner a triangle starts from decides its flat attributes.
  enum class Lead { Outer, Inner };

  void stepOuter(Lead lead) {
    if (lead == Lead::Outer) {
      mesh_.addTriangle(outer_[0], outer_[1], inner_[0]);
    } else {
      mesh_.addTriangle(inner_[0], outer_[0], outer_[1]);
    }
    ++outer_;
  }

  void stepInner(Lead lead) {
    if (lead == Lead::Outer) {
      mesh_.addTriangle(outer_[0], inner_[1], inner_[0]);
    } else {
      mesh_.addTriangle(inner_[0], outer_[0], inner_[1]);
    }
    ++inner_;
  }

  /// A quad whose diagonal runs ahead from the outer row to the inner one, or from the inner to the outer.
  void inwardQuad() {
    stepInner(Lead::Outer);
    stepOuter(Lead::Outer);
  }
  void outwardQuad(Lead lead) {
    stepOuter(lead);
    stepInner(Lead::Inner);
  }

 private:
  Mesh& mesh_;
  const uint16_t* outer_;
  const uint16_t* inner_;
};

using Lead = Band::Lead;

/// Half of the finest axis has 32 segments. As a factor grows they appear in the ruler function's order
/// (§11.7.5): the one at the corner, then the middle one of the rest, then the quarters, and so on.
constexpr uint32_t kSegmentsInHalf = kMaxTessellationFactor / 2;

uint32_t orderOfAppearance(uint32_t segment) {
  return (kSegmentsInHalf + segment) >> (std::countr_zero(segment) + 1);
}

/// A side of the frame, in which a point joins its ancestor on the coarser row (§11.7.6.2). The inner row is
/// an axis without its first and last segment.
void joinFrame(Mesh& mesh, const Row& outer, const Row& inner) {
  const uint32_t outerHalf = outer.segments / 2;
  const uint32_t innerHalf = inner.segments / 2 + 1;
  // Only every `stride`th segment can have appeared on either row.
  const uint32_t stride = kSegmentsInHalf / std::bit_ceil(std::max(outerHalf, innerHalf));
  Band band(mesh, outer, inner);

  if (outerHalf > 0) band.stepOuter(Lead::Outer);
  for (uint32_t segment = stride; segment < kSegmentsInHalf; segment += stride) {
    if (orderOfAppearance(segment) < innerHalf) band.stepInner(Lead::Inner);
    if (orderOfAppearance(segment) < outerHalf) band.stepOuter(Lead::Outer);
  }

  if (inner.segments % 2 != 0) band.stepInner(Lead::Inner);
  if (outer.segments % 2 != 0) band.stepOuter(Lead::Inner);

  for (uint32_t segment = kSegmentsInHalf - stride; segment > 0; segment -= stride) {
    if (orderOfAppearance(segment) < outerHalf) band.stepOuter(Lead::Outer);
    if (orderOfAppearance(segment) < innerHalf) band.stepInner(Lead::Inner);
  }
  if (outerHalf > 0) band.stepOuter(Lead::Outer);
}

/// A side of a ring of the picture, whose diagonals point at the nearer corner.
void joinPicture(Mesh& mesh, const Row& outer, const Row& inner) {
  Band band(mesh, outer, inner);
  band.stepOuter(Lead::Outer);
  for (uint32_t quad = 0; quad < inner.segments; ++quad) {
    if (2 * quad < inner.segments) {
      band.inwardQuad();
    } else {
      band.outwardQuad(Lead::Inner);
    }
  }
  band.stepOuter(Lead::Outer);
}

template <size_t kSides>
using Ring = std::array<Row, kSides>;

/// Adds a closed ring. `place(side, step)` adds the point that is so many steps along that side.
template <size_t kSides, typename Place>
void addRing(Mesh& mesh, Ring<kSides>& ring, const std::array<uint32_t, kSides>& segments, Place place) {
  const uint16_t first = mesh.nextPoint();
  for (uint32_t side = 0; side < kSides; ++side) {
    Row& row = ring[side];
    row.segments = segments[side];
    for (uint32_t step = 0; step < row.segments; ++step) row.points[step] = place(side, step);
    row.points[row.segments] = side + 1 < kSides ? mesh.nextPoint() : first;
  }
}

template <size_t kSides>
void joinRings(Mesh& mesh, const Ring<kSides>& outer, const Ring<kSides>& inner, bool isFrame) {
  for (uint32_t side = 0; side < kSides; ++side) {
    (isFrame ? joinFrame : joinPicture)(mesh, outer[side], inner[side]);
  }
}

Row reversed(const Row& row) {
  Row result;
  result.segments = row.segments;
  std::reverse_copy(row.points.begin(), row.points.begin() + row.segments + 1, result.points.begin());
  return result;
}

Row loneRow(uint16_t point) {
  Row row;
  row.points[0] = point;
  return row;
}

// Triangles

/// The sides are u = 0, v = 0 and w = 0. `along` rises from a side's start, and `depth` is the coordinate
/// that is constant on it.
uint16_t addTrianglePoint(Mesh& mesh, uint32_t side, Fixed along, Fixed depth) {
  // A side that has moved in by `depth` has lost half as much at each end.
  const Fixed trim = (depth + 1) / 2;
  const Fixed rising = along - trim;
  const Fixed falling = kOne - along - trim;
  if (side == 0) return mesh.addPoint(depth, falling);
  if (side == 1) return mesh.addPoint(rising, depth);
  return mesh.addPoint(falling, kOne - falling - depth);
}

void tessellateTriangle(Mesh& mesh, const Partitioning& partitioning, const TessellationFactors& factors) {
  const auto& [edgeFactors, insideFactors] = factors;
  const std::array edges = {partitioning.edge(edgeFactors[0]), partitioning.edge(edgeFactors[1]),
                            partitioning.edge(edgeFactors[2])};
  std::array<Ring<3>, 2> rings;
  addRing(mesh, rings[0], {edges[0].segments(), edges[1].segments(), edges[2].segments()},
          [&](uint32_t side, uint32_t step) { return addTrianglePoint(mesh, side, edges[side][step], 0); });
  if (partitioning.areAllOne(std::array{edgeFactors[0], edgeFactors[1], edgeFactors[2], insideFactors[0]})) {
    mesh.addTriangle(0, 1, 2);
    return;
  }

  const Axis inside = partitioning.inside(insideFactors[0]);
  for (uint32_t inset = 1; 2 * inset <= inside.segments(); ++inset) {
    Ring<3>& ring = rings[inset % 2];
    const uint32_t segments = inside.segments() - 2 * inset;
    if (segments == 0) {
      ring.fill(loneRow(mesh.addPoint(kOneThird, kOneThird)));
    } else {
      // The middle of the axis is the middle of the triangle, a third of the way in.
      const Fixed depth = (inside[inset] * kTwoThirds + kOne / 2) / kOne;
      addRing(mesh, ring, {segments, segments, segments}, [&](uint32_t side, uint32_t step) {
        return addTrianglePoint(mesh, side, inside[inset + step], depth);
      });
    }
    joinRings(mesh, rings[(inset - 1) % 2], ring, inset == 1);
    if (segments == 1) mesh.addTriangle(ring[0].points[0], ring[1].points[0], ring[2].points[0]);
  }
}

// Quads

/// The sides are u = 0, v = 0, u = 1 and v = 1. `along` rises from a side's start, and `depth` is how far
/// the side has moved in.
uint16_t addQuadPoint(Mesh& mesh, uint32_t side, Fixed along, Fixed depth) {
  switch (side) {
    case 0: return mesh.addPoint(depth, kOne - along);
    case 1: return mesh.addPoint(along, depth);
    case 2: return mesh.addPoint(kOne - depth, along);
    default: return mesh.addPoint(kOne - along, kOne - depth);
  }
}

/// The last ring of an even axis has no width: it runs along the middle and back over the same points.
void addFlatRing(Mesh& mesh, Ring<4>& ring, uint32_t side, const Axis& axis, uint32_t inset) {
  Row& row = ring[side];
  row.segments = axis.segments() - 2 * inset;
  for (uint32_t step = 0; step <= row.segments; ++step) {
    row.points[step] = addQuadPoint(mesh, side, axis[inset + step], kOne / 2);
  }
  ring[side + 1] = loneRow(row.points[row.segments]);
  ring[side + 2] = reversed(row);
  ring[(side + 3) % 4] = loneRow(row.points[0]);
}

/// The last ring of an odd axis is one quad wide. A quad at the very centre is a Z (§11.7.6).
void fillLastRing(Mesh& mesh, const Ring<4>& ring, uint32_t side) {
  const Row opposite = reversed(ring[side + 2]);
  const bool hasZ = side == 0 && opposite.segments % 2 != 0;
  Band band(mesh, ring[side], opposite);
  for (uint32_t quad = 0; quad < opposite.segments; ++quad) {
    if (hasZ && quad == opposite.segments / 2) {
      band.inwardQuad();
    } else {
      band.outwardQuad(hasZ ? Lead::Outer : Lead::Inner);
    }
  }
}

void tessellateQuad(Mesh& mesh, const Partitioning& partitioning, const TessellationFactors& factors) {
  const auto& [edgeFactors, insideFactors] = factors;
  if (partitioning.areAllOne(edgeFactors) && partitioning.areAllOne(insideFactors)) {
    for (const uint32_t side : {1, 2, 3, 0}) addQuadPoint(mesh, side, 0, 0);
    mesh.addTriangle(0, 1, 3);
    mesh.addTriangle(1, 2, 3);
    return;
  }

  const std::array edges = {partitioning.edge(edgeFactors[0]), partitioning.edge(edgeFactors[1]),
                            partitioning.edge(edgeFactors[2]), partitioning.edge(edgeFactors[3])};
  std::array<Ring<4>, 2> rings;
  addRing(mesh, rings[0],
          {edges[0].segments(), edges[1].segments(), edges[2].segments(), edges[3].segments()},
          [&](uint32_t side, uint32_t step) { return addQuadPoint(mesh, side, edges[side][step], 0); });

  // By side: the even sides run along v, and the odd ones along u.
  const std::array inside = {partitioning.inside(insideFactors[1]), partitioning.inside(insideFactors[0])};
  const uint32_t longSide = inside[1].segments() > inside[0].segments() ? 1 : 0;
  const uint32_t shortSegments = inside[1 - longSide].segments();
  for (uint32_t inset = 1; 2 * inset <= shortSegments; ++inset) {
    Ring<4>& ring = rings[inset % 2];
    if (2 * inset == shortSegments) {
      addFlatRing(mesh, ring, longSide, inside[longSide], inset);
    } else {
      const uint32_t alongV = inside[0].segments() - 2 * inset;
      const uint32_t alongU = inside[1].segments() - 2 * inset;
      addRing(mesh, ring, {alongV, alongU, alongV, alongU}, [&](uint32_t side, uint32_t step) {
        return addQuadPoint(mesh, side, inside[side % 2][inset + step], inside[1 - side % 2][inset]);
      });
    }
    joinRings(mesh, rings[(inset - 1) % 2], ring, inset == 1);
    if (2 * inset + 1 == shortSegments) fillLastRing(mesh, ring, longSide);
  }
}

// Isolines (§11.7.8)

void tessellateIsolines(Mesh& mesh, const Axis& density, const Axis& detail) {
  for (uint32_t line = 0; line < density.segments(); ++line) {
    for (uint32_t step = 0; step <= detail.segments(); ++step) {
      const uint16_t point = mesh.addPoint(detail[step], density[line]);
      if (step > 0) mesh.addLine(point - 1, point);
    }
  }
}

bool isCulled(uint32_t domain, const TessellationFactors& factors) {
  const size_t edges = domain == kQuadDomain ? 4 : (domain == kTriangleDomain ? 3 : 2);
  return !std::ranges::all_of(std::span(factors.edges).first(edges), [](float factor) { return factor > 0; });
}

}  // namespace

float& tessellationFactor(TessellationFactors& factors, shader::SystemValue value) {
  // Declarations number a quad's six factors, then a triangle's four, then a line's detail and density.
  auto& [edges, inside] = factors;
  const std::array places = {&edges[0], &edges[1], &edges[2], &edges[3],  &inside[0], &inside[1],
                             &edges[0], &edges[1], &edges[2], &inside[0], &edges[1],  &edges[0]};
  return *places.at(static_cast<uint32_t>(value) -
                    static_cast<uint32_t>(shader::SystemValue::FirstTessFactor));
}

void tessellate(const shader::TessellationLayout& layout, const TessellationFactors& factors,
                Tessellation& result) {
  const bool wantsPoints = layout.outputPrimitive == kPointOutput;
  result.points.clear();
  result.indices.clear();
  result.corners = wantsPoints ? 1 : (layout.domain == kIsolineDomain ? 2 : 3);
  if (isCulled(layout.domain, factors)) return;

  Mesh mesh(result, layout.outputPrimitive);
  const float maxFactor = layout.maxFactor.value_or(kMaxTessellationFactor);
  const Partitioning partitioning(layout.partitioning, maxFactor);
  if (layout.domain == kQuadDomain) {
    tessellateQuad(mesh, partitioning, factors);
  } else if (layout.domain == kTriangleDomain) {
    tessellateTriangle(mesh, partitioning, factors);
  } else {
    const Partitioning whole(kIntegerPartitioning, maxFactor);
    tessellateIsolines(mesh, whole.edge(factors.edges[0]), partitioning.edge(factors.edges[1]));
  }

  if (wantsPoints) {
    result.indices.resize(result.points.size());
    std::iota(result.indices.begin(), result.indices.end(), 0);
  }
}

}  // namespace weft::pipeline
