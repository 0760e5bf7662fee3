// From a primitive in clip space to the pixels that it covers (§3.4, §15).
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pipeline/viewport.h"

namespace weft::reference {

/// The share of each of up to three vertices.
using Weights = std::array<double, 3>;

struct ScreenVertex {
  pipeline::ScreenPosition position{};
  /// How this vertex is made from the unclipped primitive's, for perspective and for `noperspective`
  /// attributes.
  std::array<float, 3> weights{};
  std::array<float, 3> screenWeights{};
};

/// A point, line or triangle that is ready to be rasterized.
struct ScreenPrimitive {
  uint32_t corners = 0;
  std::array<ScreenVertex, 3> vertices{};
  bool frontFacing = true;
  float depthBias = 0;
};

/// Clips, projects and culls one to three positions. A triangle can become several, or lines in wireframe.
std::vector<ScreenPrimitive> setUp(std::span<const pipeline::ClipPosition> positions,
                                   const core::RasterizerState& state, const core::Viewport& viewport,
                                   core::Format depthFormat);

/// Two by two pixels, from even coordinates.
struct Quad {
  int32_t x = 0;
  int32_t y = 0;
  uint32_t coverage = 0;  ///< Bit i stands for the pixel (x + i % 2, y + i / 2).
};

/// Visits the quads in which a primitive covers a pixel inside `bounds`. No pixel is covered twice.
void rasterize(const ScreenPrimitive& primitive, const core::Rect& bounds,
               const std::function<void(const Quad&)>& visit);

/// A primitive at the centre of one pixel, which it need not cover.
struct Fragment {
  float z = 0;  ///< Biased, but neither clamped nor rounded to the depth format.
  float w = 0;
  Weights perspective{};  ///< Of the unclipped primitive's vertices.
  Weights screenLinear{};
};

Fragment interpolate(const ScreenPrimitive& primitive, int32_t x, int32_t y);

}  // namespace weft::reference
