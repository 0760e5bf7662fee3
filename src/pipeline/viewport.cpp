// The viewport transform and snapping.
#include "pipeline/viewport.h"

#include <algorithm>
#include <cmath>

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
  const auto map = [&](size_t axis, float divided) {
    return divided * transform.scale[axis] + transform.offset[axis];
  };
  return {snap(map(0, position[0] * inverseW)), snap(map(1, position[1] * inverseW)),
          map(2, std::clamp(position[2] * inverseW, -kFarthestDepth, kFarthestDepth)), inverseW};
}

}  // namespace weft::pipeline
