// Setting a primitive up again, with one reason for rejecting it taken away at a time.
#include "inspect/near_miss.h"

#include <algorithm>
#include <cmath>

#include "pipeline/clipper.h"

namespace weft::inspect {
namespace {

using pipeline::ClipPosition;
using reference::ScreenPrimitive;

/// In pixels from the centre; it takes in the centres of the eight neighbours.
constexpr double kNearDistance = 1.5;

double distanceToEdge(const pipeline::ScreenPosition& a, const pipeline::ScreenPosition& b, Point pixel) {
  const double alongX = b.x - a.x;
  const double alongY = b.y - a.y;
  const double x = (pixel.x + 0.5) * pipeline::kSubPixels - a.x;
  const double y = (pixel.y + 0.5) * pipeline::kSubPixels - a.y;
  const double squared = alongX * alongX + alongY * alongY;
  const double t = squared > 0 ? std::clamp((x * alongX + y * alongY) / squared, 0.0, 1.0) : 0;
  return std::hypot(x - t * alongX, y - t * alongY) / pipeline::kSubPixels;
}

bool isNear(const ScreenPrimitive& part, Point pixel) {
  for (uint32_t i = 0; i < part.corners; ++i) {
    if (distanceToEdge(part.vertices[i].position, part.vertices[(i + 1) % part.corners].position, pixel) <=
        kNearDistance)
      return true;
  }
  return false;
}

bool hasNoArea(const ScreenPrimitive& part) {
  const auto& [a, b, c] = part.vertices;
  return part.corners == 3 && int64_t{b.position.x - a.position.x} * (c.position.y - a.position.y) ==
                                  int64_t{b.position.y - a.position.y} * (c.position.x - a.position.x);
}

struct Trial {
  const core::GraphicsPipelineDesc& desc;
  const core::Viewport& viewport;
  Point pixel;

  /// Nothing is culled.
  std::vector<ScreenPrimitive> parts(std::span<const ClipPosition> positions, bool depthClip) const {
    core::RasterizerState state = desc.rasterizer;
    state.cull = core::CullMode::None;
    state.depthClip = depthClip;
    uint64_t count = 0;
    return reference::setUp(positions, state, viewport, desc.depthFormat, count);
  }

  std::optional<ScreenPrimitive> covering(const std::vector<ScreenPrimitive>& candidates) const {
    for (const ScreenPrimitive& part : candidates) {
      bool covers = false;
      reference::rasterize(part, desc.rasterSampleCount(), {pixel.x, pixel.y, pixel.x + 1, pixel.y + 1},
                           [&](const reference::Quad&) { covers = true; });
      if (covers) return part;
    }
    return std::nullopt;
  }

  /// Whether the pixel sees the primitive's image through the eye, or the primitive lies in the eye's plane.
  bool isBehindEye(std::vector<ClipPosition> positions) const {
    if (std::ranges::any_of(positions, [](const ClipPosition& p) { return p[3] > 0; })) return false;
    if (std::ranges::all_of(positions, [](const ClipPosition& p) { return p[3] == 0; })) return true;
    for (ClipPosition& position : positions) {
      for (float& coordinate : position) coordinate = -coordinate;
    }
    return covering(parts(positions, false)).has_value();
  }
};

bool isScissored(const core::DrawState& state, uint32_t viewport, Point pixel) {
  if (!state.pipeline->desc().rasterizer.scissor) return false;
  if (viewport >= state.scissors.size()) return true;
  const core::Rect& rect = state.scissors[viewport];
  return pixel.x < rect.left || pixel.x >= rect.right || pixel.y < rect.top || pixel.y >= rect.bottom;
}

/// The primitive's outline holds the pixel. The reasons come in the pipeline's order.
Fate rejection(const core::DrawState& state, const Trial& trial, const PrimitiveStory& story) {
  const reference::RasterInput& input = story.input;
  const core::RasterizerState& rasterizer = trial.desc.rasterizer;
  if (input.rejectedByDistances) return Fate::CullDistance;
  if (rasterizer.depthClip && !trial.covering(trial.parts(input.positions, true))) {
    double z = 0;
    double w = 0;
    for (size_t i = 0; i < input.positions.size(); ++i) {
      z += story.fragment->perspective[i] * input.positions[i][2];
      w += story.fragment->perspective[i] * input.positions[i][3];
    }
    return z < w / 2 ? Fate::ClippedNear : Fate::ClippedFar;
  }
  if (input.positions.size() == 3 &&
      rasterizer.cull == (*story.frontFacing ? core::CullMode::Front : core::CullMode::Back))
    return *story.frontFacing ? Fate::CulledFront : Fate::CulledBack;
  return isScissored(state, input.viewport, trial.pixel) ? Fate::Scissored : Fate::OutsideViewport;
}

}  // namespace

bool hasViewport(const core::DrawState& state, uint32_t index) {
  return index < state.viewports.size() && state.viewports[index].width > 0 &&
         state.viewports[index].height > 0;
}

bool explainMiss(const core::DrawState& state, Point pixel, PrimitiveStory& story) {
  const reference::RasterInput& input = story.input;
  if (input.slice != 0 || !hasViewport(state, input.viewport)) return false;
  for (const ClipPosition& position : input.positions) {
    if (std::ranges::all_of(position, [](float coordinate) { return std::isfinite(coordinate); })) continue;
    story.fate = Fate::InvalidPosition;
    return true;
  }

  const Trial trial = {state.pipeline->desc(), state.viewports[input.viewport], pixel};
  const std::vector<ScreenPrimitive> parts = trial.parts(input.positions, false);
  if (const std::optional<ScreenPrimitive> part = trial.covering(parts)) {
    story.frontFacing = part->frontFacing;
    story.fragment = reference::interpolate(*part, pixel.x, pixel.y);
    story.fate = rejection(state, trial, story);
    return true;
  }
  if (std::ranges::any_of(parts, [&](const ScreenPrimitive& part) { return isNear(part, pixel); })) {
    story.fate = std::ranges::all_of(parts, hasNoArea) ? Fate::Degenerate : Fate::Missed;
    return true;
  }
  story.fate = Fate::BehindEye;
  return trial.isBehindEye(input.positions);
}

}  // namespace weft::inspect
