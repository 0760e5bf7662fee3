// From a primitive in clip space to the samples that it covers (§3.4, §3.5, §15).
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/resource.h"
#include "pipeline/samples.h"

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

/// §3.4.3 to §3.4.5.
enum class LineMode : uint8_t { Aliased, Antialiased, Quadrilateral };

/// A point, line or triangle that is ready to be rasterized.
struct ScreenPrimitive {
  uint32_t corners = 0;
  std::array<ScreenVertex, 3> vertices{};
  bool frontFacing = true;
  float depthBias = 0;
  LineMode lineMode = LineMode::Aliased;  ///< Of a line.
};

/// Clips, projects and culls one to three positions. A triangle can become several, or lines in wireframe.
/// `clippedCount` grows by the primitives that leave the clipper.
std::vector<ScreenPrimitive> setUp(std::span<const pipeline::ClipPosition> positions,
                                   const core::RasterizerState& state, const core::Viewport& viewport,
                                   core::Format depthFormat, uint64_t& clippedCount);

/// Two by two pixels, from even coordinates.
struct Quad {
  int32_t x = 0;
  int32_t y = 0;
  std::array<uint32_t, 4> coverage{};  ///< For the pixel (x + i % 2, y + i / 2), a bit for each sample.
};

/// Visits the quads in which a primitive covers a sample inside `bounds`. No sample is covered twice.
void rasterize(const ScreenPrimitive& primitive, uint32_t sampleCount, const core::Rect& bounds,
               const std::function<void(const Quad&)>& visit);

/// What the alpha of output 0 is multiplied by at a pixel: 1, but for an antialiased line (§3.4.4).
float alphaCoverage(const ScreenPrimitive& primitive, int32_t x, int32_t y);

/// A primitive at one point of a pixel, which it need not cover.
struct Fragment {
  float z = 0;  ///< Biased, but neither clamped nor rounded to the depth format.
  float w = 0;
  Weights perspective{};  ///< Of the unclipped primitive's vertices.
  Weights screenLinear{};
};

Fragment interpolate(const ScreenPrimitive& primitive, int32_t x, int32_t y,
                     pipeline::SampleOffset offset = {});

}  // namespace weft::reference
