// From clip space to snapped pixel positions (§15.4, §15.6, §15.16).
#pragma once

#include <array>
#include <cstdint>

#include "core/fixed_state.h"
#include "core/limits.h"

namespace weft::pipeline {

constexpr int32_t kSubPixelBits = 8;
constexpr int32_t kSubPixels = 1 << kSubPixelBits;

/// Primitives are clipped in x and y only where they leave this band of pixel positions. It holds the largest
/// target, and is narrow enough for a tile's edge functions to fit 32 bits.
constexpr int32_t kGuardBandMin = -4096;
constexpr int32_t kGuardBandMax = 20480;

/// With depth clipping off, z / w is held within this, so that neither it nor a plane through it overflows
/// (§15.16.1).
constexpr float kFarthestDepth = 1e20F;

using ClipPosition = std::array<float, 4>;

struct ScreenPosition {
  int32_t x;  ///< In 1/256 pixel.
  int32_t y;
  float z;  ///< Not yet biased or clamped.
  float inverseW;
};

struct ViewportTransform {
  std::array<float, 3> scale;     ///< x and y in 1/256 pixel; the y scale is negative.
  std::array<float, 3> offset;    ///< Likewise.
  std::array<float, 2> guardMin;  ///< The guard band, as bounds on x/w and y/w.
  std::array<float, 2> guardMax;
};

/// The viewport's width and height are above zero.
ViewportTransform viewportTransform(const core::Viewport& viewport);

/// Compiled code repeats this arithmetic exactly, so that both adapters cover the same pixels: inverseW = 1 /
/// w, then (coordinate * inverseW) * scale + offset with each step rounded, then x and y to the nearest even
/// integer. x and y are held inside the guard band, which a clipped vertex can leave by a rounding error,
/// and z * inverseW within kFarthestDepth.
ScreenPosition project(const ClipPosition& position, const ViewportTransform& transform);

/// The viewport that SV_ViewportArrayIndex chooses: the first, if it is out of range (§15.8.1).
constexpr uint32_t chosenViewport(uint32_t index) { return index < core::kMaxViewports ? index : 0; }

}  // namespace weft::pipeline
