// The constant and slope-scaled terms of depth bias.
#include "pipeline/depth_bias.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/bits.h"

namespace weft::pipeline {
namespace {

using FloatLimits = std::numeric_limits<float>;

/// With no depth buffer, the bias shows only in SV_Position, and is that of the commonest format.
constexpr uint32_t kDefaultDepthBits = 24;

float resolvableDifference(core::Format depthFormat, std::span<const ScreenPosition, 3> triangle) {
  const format::Channel depth = format::info(depthFormat).channels[0];
  if (depth.type != format::NumericType::Float) {
    return 1 / static_cast<float>(lowBits(depth.present() ? depth.bits : kDefaultDepthBits));
  }
  float largest = FloatLimits::min();
  for (const ScreenPosition& corner : triangle) largest = std::max(largest, std::abs(corner.z));
  return std::ldexp(FloatLimits::epsilon(), std::ilogb(largest));
}

/// Per pixel. It is infinite for a triangle seen edge on.
float maxDepthSlope(std::span<const ScreenPosition, 3> triangle) {
  const double x1 = triangle[1].x - triangle[0].x;
  const double y1 = triangle[1].y - triangle[0].y;
  const double z1 = static_cast<double>(triangle[1].z) - triangle[0].z;
  const double x2 = triangle[2].x - triangle[0].x;
  const double y2 = triangle[2].y - triangle[0].y;
  const double z2 = static_cast<double>(triangle[2].z) - triangle[0].z;
  const double rise = std::max(std::abs(z1 * y2 - z2 * y1), std::abs(z2 * x1 - z1 * x2));
  return rise == 0 ? 0 : static_cast<float>(rise * kSubPixels / std::abs(x1 * y2 - x2 * y1));
}

}  // namespace

float depthBias(const core::RasterizerState& state, core::Format depthFormat,
                std::span<const ScreenPosition, 3> triangle) {
  float bias = 0;
  if (state.depthBias != 0)
    bias = static_cast<float>(state.depthBias) * resolvableDifference(depthFormat, triangle);
  if (state.slopeScaledDepthBias != 0) bias += state.slopeScaledDepthBias * maxDepthSlope(triangle);
  if (state.depthBiasClamp > 0) return std::fmin(bias, state.depthBiasClamp);
  if (state.depthBiasClamp < 0) return std::fmax(bias, state.depthBiasClamp);
  return bias;
}

}  // namespace weft::pipeline
