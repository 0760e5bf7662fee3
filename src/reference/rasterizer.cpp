// Set-up, coverage and barycentric interpolation.
#include "reference/rasterizer.h"

#include <algorithm>
#include <cmath>

#include "pipeline/clipper.h"
#include "pipeline/depth_bias.h"
#include "pipeline/line.h"

namespace weft::reference {
namespace {

using pipeline::kSubPixelBits;
using pipeline::kSubPixels;
using pipeline::ScreenPosition;

ScreenPosition pointInPixel(int32_t x, int32_t y, pipeline::SampleOffset offset) {
  return {x * kSubPixels + kSubPixels / 2 + offset.x, y * kSubPixels + kSubPixels / 2 + offset.y};
}

/// Twice the area of the triangle (a, b, p): positive if it runs clockwise on the screen, where y points
/// down.
int64_t edgeFunction(const ScreenPosition& a, const ScreenPosition& b, const ScreenPosition& p) {
  return int64_t{b.x - a.x} * (p.y - a.y) - int64_t{b.y - a.y} * (p.x - a.x);
}

std::array<ScreenPosition, 3> positionsOf(const ScreenPrimitive& primitive) {
  return {primitive.vertices[0].position, primitive.vertices[1].position, primitive.vertices[2].position};
}

/// §3.4.2.1, for an edge of a clockwise triangle: its top edge runs to the right, and its left edges run up.
bool isInside(const ScreenPosition& from, const ScreenPosition& to, const ScreenPosition& point) {
  const int64_t side = edgeFunction(from, to, point);
  const bool topOrLeft = to.y < from.y || (to.y == from.y && to.x > from.x);
  return side > 0 || (side == 0 && topOrLeft);
}

bool contains(const core::Rect& rect, int32_t x, int32_t y) {
  return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

void rasterizeTriangle(std::array<ScreenPosition, 3> corners, uint32_t sampleCount, const core::Rect& bounds,
                       const std::function<void(const Quad&)>& visit) {
  const int64_t area = edgeFunction(corners[0], corners[1], corners[2]);
  if (area == 0) return;
  if (area < 0) std::swap(corners[1], corners[2]);
  const auto [a, b, c] = corners;
  const core::Rect box = {
      std::max(bounds.left, std::min({a.x, b.x, c.x}) >> kSubPixelBits),
      std::max(bounds.top, std::min({a.y, b.y, c.y}) >> kSubPixelBits),
      std::min(bounds.right, (std::max({a.x, b.x, c.x}) >> kSubPixelBits) + 1),
      std::min(bounds.bottom, (std::max({a.y, b.y, c.y}) >> kSubPixelBits) + 1),
  };
  const std::span<const pipeline::SampleOffset> offsets = pipeline::sampleOffsets(sampleCount);
  for (int32_t top = box.top & ~1; top < box.bottom; top += 2) {
    for (int32_t left = box.left & ~1; left < box.right; left += 2) {
      Quad quad = {left, top};
      for (int32_t lane = 0; lane < 4; ++lane) {
        const int32_t x = left + lane % 2;
        const int32_t y = top + lane / 2;
        if (!contains(box, x, y)) continue;
        for (uint32_t sample = 0; sample < sampleCount; ++sample) {
          const ScreenPosition p = pointInPixel(x, y, offsets[sample]);
          if (isInside(a, b, p) && isInside(b, c, p) && isInside(c, a, p))
            quad.coverage[lane] |= 1U << sample;
        }
      }
      if (quad.coverage != Quad().coverage) visit(quad);
    }
  }
}

/// The share of a line's end. A rectangle is constant across its width (§3.5.4.1).
double shareOfEnd(const ScreenPosition& a, const ScreenPosition& b, const ScreenPosition& p, LineMode mode) {
  const double alongX = b.x - a.x;
  const double alongY = b.y - a.y;
  if (mode != LineMode::Aliased)
    return ((p.x - a.x) * alongX + (p.y - a.y) * alongY) / (alongX * alongX + alongY * alongY);
  return pipeline::isXMajor(a, b) ? (p.x - a.x) / alongX : (p.y - a.y) / alongY;
}

/// Of the primitive's own vertices, linear on the screen.
Weights barycentrics(const ScreenPrimitive& primitive, const ScreenPosition& p) {
  const auto [a, b, c] = positionsOf(primitive);
  if (primitive.corners == 1) return {1, 0, 0};
  if (primitive.corners == 2) {
    const double t = shareOfEnd(a, b, p, primitive.lineMode);
    return {1 - t, t, 0};
  }
  const auto area = static_cast<double>(edgeFunction(a, b, c));
  return {edgeFunction(b, c, p) / area, edgeFunction(c, a, p) / area, edgeFunction(a, b, p) / area};
}

/// §15.11.1. A triangle with no area faces backwards.
bool facesFront(const std::array<ScreenPosition, 3>& corners, const core::RasterizerState& state) {
  const int64_t area = edgeFunction(corners[0], corners[1], corners[2]);
  return state.frontCounterClockwise ? area < 0 : area > 0;
}

LineMode lineMode(const core::RasterizerState& state) {
  if (state.multisample) return LineMode::Quadrilateral;
  return state.antialiasedLines ? LineMode::Antialiased : LineMode::Aliased;
}

/// Adds a triangle of a clipped polygon's fan, or in wireframe those of its edges that are visible (§15.13).
void addTriangle(std::vector<ScreenPrimitive>& primitives, const std::array<ScreenVertex, 3>& vertices,
                 const std::array<bool, 3>& edgeVisible, const core::RasterizerState& state,
                 core::Format depthFormat) {
  ScreenPrimitive triangle = {3, vertices};
  const std::array<ScreenPosition, 3> corners = positionsOf(triangle);
  triangle.frontFacing = facesFront(corners, state);
  if (state.cull == (triangle.frontFacing ? core::CullMode::Front : core::CullMode::Back)) return;
  triangle.depthBias = pipeline::depthBias(state, depthFormat, corners);
  if (state.fill == core::FillMode::Solid) {
    primitives.push_back(triangle);
    return;
  }
  for (size_t i = 0; i < vertices.size(); ++i) {
    if (edgeVisible[i])
      primitives.push_back({2,
                            {vertices[i], vertices[(i + 1) % 3]},
                            triangle.frontFacing,
                            triangle.depthBias,
                            lineMode(state)});
  }
}

}  // namespace

std::vector<ScreenPrimitive> setUp(std::span<const pipeline::ClipPosition> positions,
                                   const core::RasterizerState& state, const core::Viewport& viewport,
                                   core::Format depthFormat, uint64_t& clippedCount) {
  const pipeline::ViewportTransform transform = pipeline::viewportTransform(viewport);
  std::vector<ScreenPrimitive> primitives;
  if (positions.size() == 1) {
    const ScreenVertex point = {pipeline::project(positions[0], transform), {1}, {1}};
    if (pipeline::clipFlags(positions[0], transform, state.depthClip) == 0)
      primitives.push_back({1, {point}});
    clippedCount += primitives.size();
  } else {
    const pipeline::ClippedPrimitive clipped = pipeline::clip(positions, transform, state.depthClip);
    const auto vertex = [&](uint32_t i) {
      const pipeline::ClippedVertex& source = clipped.vertices[i];
      return ScreenVertex{pipeline::project(source.position, transform), source.weights,
                          source.screenWeights};
    };
    if (clipped.count == 2)
      primitives.push_back({.corners = 2, .vertices = {vertex(0), vertex(1)}, .lineMode = lineMode(state)});
    clippedCount += primitives.size();
    for (uint32_t i = 1; i + 1 < clipped.count; ++i) {
      ++clippedCount;
      addTriangle(primitives, {vertex(0), vertex(i), vertex(i + 1)}, clipped.visibleEdges(i), state,
                  depthFormat);
    }
  }
  return primitives;
}

void rasterize(const ScreenPrimitive& primitive, uint32_t sampleCount, const core::Rect& bounds,
               const std::function<void(const Quad&)>& visit) {
  const std::array<ScreenPosition, 3> corners = positionsOf(primitive);
  const auto visitPixel = [&](int32_t x, int32_t y, uint32_t samples) {
    Quad quad = {x & ~1, y & ~1};
    quad.coverage[x % 2 + y % 2 * 2] = samples;
    visit(quad);
  };
  if (primitive.corners == 3) {
    rasterizeTriangle(corners, sampleCount, bounds, visit);
  } else if (primitive.corners == 2) {
    pipeline::rasterizeLine(corners[0], corners[1],
                            {.multisample = primitive.lineMode == LineMode::Quadrilateral,
                             .antialiasedLines = primitive.lineMode == LineMode::Antialiased},
                            sampleCount, bounds, visitPixel);
  } else {
    pipeline::rasterizePoint(corners[0], sampleCount, bounds, visitPixel);
  }
}

float alphaCoverage(const ScreenPrimitive& primitive, int32_t x, int32_t y) {
  if (primitive.lineMode != LineMode::Antialiased) return 1;
  const std::array<ScreenPosition, 3> ends = positionsOf(primitive);
  return static_cast<float>(pipeline::lineCoverage(ends[0], ends[1], x, y)) / kSubPixels;
}

// Depth and 1/w are linear on the screen, and so is an attribute once it is divided by w (§16.4).
Fragment interpolate(const ScreenPrimitive& primitive, int32_t x, int32_t y, pipeline::SampleOffset offset) {
  const Weights shares = barycentrics(primitive, pointInPixel(x, y, offset));
  const double firstZ = primitive.vertices[0].position.z;
  double z = firstZ;
  double inverseW = 0;
  Fragment fragment;
  for (uint32_t i = 0; i < primitive.corners; ++i) {
    const ScreenVertex& vertex = primitive.vertices[i];
    if (i > 0) z += shares[i] * (vertex.position.z - firstZ);
    inverseW += shares[i] * vertex.position.inverseW;
    for (size_t source = 0; source < shares.size(); ++source) {
      fragment.perspective[source] += shares[i] * vertex.position.inverseW * vertex.weights[source];
      fragment.screenLinear[source] += shares[i] * vertex.screenWeights[source];
    }
  }
  // The clipper's weights are floats. Dividing by their sum keeps an attribute constant that is so at the
  // vertices.
  for (Weights* weights : {&fragment.perspective, &fragment.screenLinear}) {
    const double sum = (*weights)[0] + (*weights)[1] + (*weights)[2];
    for (double& weight : *weights) weight /= sum;
  }
  fragment.z = static_cast<float>(z + primitive.depthBias);
  fragment.w = static_cast<float>(1 / inverseW);
  return fragment;
}

}  // namespace weft::reference
