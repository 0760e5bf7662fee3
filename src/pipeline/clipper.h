// Clipping against the view volume's z planes and the guard band (§15.4).
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "pipeline/viewport.h"

namespace weft::pipeline {

/// The least w that is drawn. The volume demands w > 0, and a plane needs a place.
constexpr float kMinW = 1e-20F;

/// Clip distances are held within this before they are interpolated, so that infinity is inside (§15.4.1)
/// and no difference overflows.
constexpr float kLargestClipDistance = 1e37F;

/// A convex polygon gains at most a vertex at each of the seven planes. One more allows for a sliver that
/// rounding has bent.
constexpr uint32_t kMaxClippedVertices = 3 + 7 + 1;

/// A bit for each plane that a vertex is outside of, with the exact test; compiled code repeats these.
enum ClipFlag : uint32_t {
  kClipMinX = 1U << 0,     ///< x < guardMin[0] * w
  kClipMaxX = 1U << 1,     ///< x > guardMax[0] * w
  kClipMinY = 1U << 2,     ///< y < guardMin[1] * w
  kClipMaxY = 1U << 3,     ///< y > guardMax[1] * w
  kClipNear = 1U << 4,     ///< z < 0, if depth clipping is on
  kClipFar = 1U << 5,      ///< z > w, if depth clipping is on
  kClipW = 1U << 6,        ///< w < kMinW
  kClipInvalid = 1U << 7,  ///< A coordinate is NaN or infinite: the primitive is dropped.
};

uint32_t clipFlags(const ClipPosition& position, const ViewportTransform& transform, bool depthClip);

struct ClippedVertex {
  ClipPosition position;
  int source;  ///< The input vertex that this is, or -1 if the clipper made it.
  /// The share of each input vertex in this one's attributes: perspective-correct, and `noperspective`.
  std::array<float, 3> weights;
  std::array<float, 3> screenWeights;
  /// Whether the edge to the next vertex is part of an input edge, for wireframe (§15.13).
  bool edgeVisible;
};

/// A convex polygon in the input's winding, a line, or nothing.
struct ClippedPrimitive {
  std::array<ClippedVertex, kMaxClippedVertices> vertices;
  uint32_t count = 0;

  /// Which edges of the triangle (0, i, i + 1) wireframe shows. Only the fan's first and last spokes are
  /// edges of the polygon.
  std::array<bool, 3> visibleEdges(uint32_t i) const {
    return {i == 1 && vertices[0].edgeVisible, vertices[i].edgeVisible,
            i + 2 == count && vertices[i + 1].edgeVisible};
  }
};

/// Clips a line (two positions) or a triangle (three). Primitives that share an edge get the same vertices on
/// it. A polygon is drawn as the fan (0, i, i + 1), each triangle of it culled and set up by itself.
ClippedPrimitive clip(std::span<const ClipPosition> positions, const ViewportTransform& transform,
                      bool depthClip);

}  // namespace weft::pipeline
