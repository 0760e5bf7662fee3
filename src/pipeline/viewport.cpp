// The viewport transform, snapping, and the rectangle that a draw is confined to.
#include "pipeline/viewport.h"

#include <algorithm>
#include <cmath>

#include "core/pipeline.h"

namespace weft::pipeline {
namespace {

/// Keeps the guard band of a vanishingly small viewport finite.
constexpr double kWidestGuard = 1e15;

float unproject(int32_t pixel, float scale, float offset) {
  const double coordinate = (static_cast<double>(pixel) * kSubPixels - offset) / scale;
  return static_cast<float>(std::clamp(coordinate, -kWidestGuard, kWidestGuard));
}

int32_t snap(float subPixels) {
  constexpr float kLowest = kGuardBandMin * kSubPixels;
  constexpr float kHighest = kGuardBandMax * kSubPixels;
  const float held = subPixels > kLowest ? std::min(subPixels, kHighest) : kLowest;
  return static_cast<int32_t>(std::lrint(held));
}

int32_t floorToInt(float value) { return static_cast<int32_t>(std::floor(value)); }

core::Rect intersect(const core::Rect& a, const core::Rect& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

core::Rect intersect(const core::Rect& rect, const core::TargetView& view) {
  if (view.resource == nullptr) return rect;
  const core::Extent extent = core::targetExtent(view);
  return intersect(rect, {0, 0, static_cast<int32_t>(extent.width), static_cast<int32_t>(extent.height)});
}

}  // namespace

ViewportTransform viewportTransform(const core::Viewport& viewport) {
  const float halfWidth = viewport.width * (0.5F * kSubPixels);
  const float halfHeight = viewport.height * (0.5F * kSubPixels);
  const float centerX = viewport.left * kSubPixels + halfWidth;
  const float centerY = viewport.top * kSubPixels + halfHeight;
  return {
      .scale = {halfWidth, -halfHeight, viewport.maxDepth - viewport.minDepth},
      .offset = {centerX, centerY, viewport.minDepth},
      .guardMin = {unproject(kGuardBandMin, halfWidth, centerX),
                   unproject(kGuardBandMax, -halfHeight, centerY)},
      .guardMax = {unproject(kGuardBandMax, halfWidth, centerX),
                   unproject(kGuardBandMin, -halfHeight, centerY)},
  };
}

ScreenPosition project(const ClipPosition& position, const ViewportTransform& transform) {
  const float inverseW = 1 / position[3];
  const auto map = [&](size_t axis) {
    return position[axis] * inverseW * transform.scale[axis] + transform.offset[axis];
  };
  return {snap(map(0)), snap(map(1)), map(2), inverseW};
}

core::Rect drawBounds(const core::DrawState& state, uint32_t index) {
  if (index >= state.viewports.size()) return {};
  const core::Viewport& viewport = state.viewports[index];
  core::Rect bounds =
      intersect({floorToInt(viewport.left), floorToInt(viewport.top),
                 floorToInt(viewport.left + viewport.width), floorToInt(viewport.top + viewport.height)},
                {0, 0, core::kMaxTextureEdge, core::kMaxTextureEdge});
  if (state.pipeline->desc().rasterizer.scissor) {
    bounds = intersect(bounds, index < state.scissors.size() ? state.scissors[index] : core::Rect{});
  }
  for (const core::TargetView& view : state.targets->colors) bounds = intersect(bounds, view);
  bounds = intersect(bounds, state.targets->depthStencil);
  return bounds.empty() ? core::Rect{} : bounds;
}

uint32_t layerCount(const core::RenderTargets& targets) {
  uint32_t count = targets.depthStencil.resource != nullptr ? targets.depthStencil.sliceCount : UINT32_MAX;
  for (const core::TargetView& view : targets.colors) {
    if (view.resource != nullptr) count = std::min(count, view.sliceCount);
  }
  return count != UINT32_MAX ? count : 1;
}

}  // namespace weft::pipeline
