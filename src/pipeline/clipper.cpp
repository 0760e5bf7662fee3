// Sutherland and Hodgman's clipper, in homogeneous coordinates and double precision.
#include "pipeline/clipper.h"

#include <algorithm>
#include <cmath>

namespace weft::pipeline {
namespace {

constexpr size_t kW = 3;

struct Vertex {
  std::array<double, 4> position;
  std::array<double, 3> weights;
  int source;
  uint32_t flags;  ///< Of an input vertex.
  bool edgeVisible;
};

struct Polygon {
  std::array<Vertex, kMaxClippedVertices> vertices;
  uint32_t count = 0;

  /// Only a sliver that rounding has bent again and again could lose a vertex here.
  void add(const Vertex& vertex, bool edgeVisible) {
    if (count == kMaxClippedVertices) return;
    vertices[count] = vertex;
    vertices[count++].edgeVisible = edgeVisible;
  }
};

/// The half-space sign * (position[axis] - bound) >= 0, where bound = slope * w + constant.
struct Plane {
  ClipFlag flag;
  size_t axis;
  double sign;
  double slope;
  double constant = 0;

  double bound(const Vertex& vertex) const { return slope * vertex.position[kW] + constant; }

  /// An input vertex is on the side that clipFlags() says, as it is in a neighbour that needed no clipping.
  double distance(const Vertex& vertex) const {
    const double exact = sign * (vertex.position[axis] - bound(vertex));
    return vertex.source >= 0 && (vertex.flags & flag) == 0 ? std::max(exact, 0.0) : exact;
  }
};

/// Depends only on which end is inside, not on the edge's direction, so neighbours agree.
Vertex crossing(const Plane& plane, const Vertex& inside, const Vertex& outside) {
  const double in = plane.distance(inside);
  const double out = plane.distance(outside);
  // Two quotients, because 1 - t would lose the small share of a very distant end.
  const double insideShare = out / (out - in);
  const double outsideShare = in / (in - out);
  Vertex vertex = {.source = -1};
  for (size_t i = 0; i < vertex.position.size(); ++i) {
    vertex.position[i] = insideShare * inside.position[i] + outsideShare * outside.position[i];
  }
  for (size_t i = 0; i < vertex.weights.size(); ++i) {
    vertex.weights[i] = insideShare * inside.weights[i] + outsideShare * outside.weights[i];
  }
  vertex.position[plane.axis] = plane.bound(vertex);
  return vertex;
}

void clipLine(const Plane& plane, Polygon& line) {
  Vertex& start = line.vertices[0];
  Vertex& end = line.vertices[1];
  const bool startOutside = plane.distance(start) < 0;
  const bool endOutside = plane.distance(end) < 0;
  if (startOutside && endOutside) {
    line.count = 0;
  } else if (startOutside) {
    start = crossing(plane, end, start);
    start.edgeVisible = true;
  } else if (endOutside) {
    end = crossing(plane, start, end);
  }
}

void clipPolygon(const Plane& plane, Polygon& polygon) {
  std::array<double, kMaxClippedVertices> distances;
  bool anyOutside = false;
  for (uint32_t i = 0; i < polygon.count; ++i) {
    distances[i] = plane.distance(polygon.vertices[i]);
    anyOutside |= distances[i] < 0;
  }
  if (!anyOutside) return;

  Polygon kept;
  for (uint32_t i = 0; i < polygon.count; ++i) {
    const uint32_t next = (i + 1) % polygon.count;
    const Vertex& from = polygon.vertices[i];
    const Vertex& to = polygon.vertices[next];
    // A vertex on the plane is its own crossing.
    if (distances[i] >= 0) kept.add(from, from.edgeVisible && (distances[i] > 0 || distances[next] >= 0));
    if (distances[i] > 0 && distances[next] < 0) kept.add(crossing(plane, from, to), false);
    if (distances[i] < 0 && distances[next] > 0) kept.add(crossing(plane, to, from), from.edgeVisible);
  }
  polygon.count = kept.count;
  std::copy_n(kept.vertices.begin(), kept.count, polygon.vertices.begin());
}

ClippedVertex narrow(const Vertex& vertex, std::span<const ClipPosition> inputs) {
  ClippedVertex result = {.source = vertex.source, .edgeVisible = vertex.edgeVisible};
  std::ranges::copy(vertex.position, result.position.begin());
  for (size_t i = 0; i < inputs.size(); ++i) {
    result.weights[i] = static_cast<float>(vertex.weights[i]);
    // What is linear on the screen is linear in clip space once it is multiplied by w.
    result.screenWeights[i] = static_cast<float>(vertex.weights[i] * inputs[i][kW] / vertex.position[kW]);
  }
  return result;
}

}  // namespace

uint32_t clipFlags(const ClipPosition& position, const ViewportTransform& transform, bool depthClip) {
  const auto [x, y, z, w] = position;
  uint32_t flags = 0;
  if (x < transform.guardMin[0] * w) flags |= kClipMinX;
  if (x > transform.guardMax[0] * w) flags |= kClipMaxX;
  if (y < transform.guardMin[1] * w) flags |= kClipMinY;
  if (y > transform.guardMax[1] * w) flags |= kClipMaxY;
  if (depthClip && z < 0) flags |= kClipNear;
  if (depthClip && z > w) flags |= kClipFar;
  if (w < kMinW) flags |= kClipW;
  if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z) || !std::isfinite(w)) flags |= kClipInvalid;
  return flags;
}

ClippedPrimitive clip(std::span<const ClipPosition> positions, const ViewportTransform& transform,
                      bool depthClip) {
  ClippedPrimitive result;
  Polygon polygon;
  uint32_t anyFlags = 0;
  uint32_t commonFlags = ~0U;
  for (size_t i = 0; i < positions.size(); ++i) {
    Vertex vertex = {.source = static_cast<int>(i), .flags = clipFlags(positions[i], transform, depthClip)};
    std::ranges::copy(positions[i], vertex.position.begin());
    vertex.weights[i] = 1;
    polygon.add(vertex, true);
    anyFlags |= vertex.flags;
    commonFlags &= vertex.flags;
  }
  if (commonFlags != 0 || (anyFlags & kClipInvalid) != 0) return result;

  // Every primitive meets every plane in this order, so that a shared edge is cut alike in both. The w plane
  // is first because every later vertex is then a mean of positive w.
  const std::array<Plane, 7> planes = {{
      {kClipW, kW, 1, 0, kMinW},
      {kClipNear, 2, 1, 0},
      {kClipFar, 2, -1, 1},
      {kClipMinX, 0, 1, transform.guardMin[0]},
      {kClipMaxX, 0, -1, transform.guardMax[0]},
      {kClipMinY, 1, 1, transform.guardMin[1]},
      {kClipMaxY, 1, -1, transform.guardMax[1]},
  }};
  for (const Plane& plane : planes) {
    if (!depthClip && (plane.flag & (kClipNear | kClipFar)) != 0) continue;
    if (positions.size() == 2) {
      clipLine(plane, polygon);
    } else {
      clipPolygon(plane, polygon);
    }
    if (polygon.count < positions.size()) return result;
  }

  result.count = polygon.count;
  for (uint32_t i = 0; i < polygon.count; ++i) result.vertices[i] = narrow(polygon.vertices[i], positions);
  return result;
}

}  // namespace weft::pipeline
