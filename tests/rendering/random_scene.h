// Scenes drawn from a seed, on which adapters must agree.
#pragma once

#include "support/renderer.h"

namespace weft::test {

/// A target that a scene has drawn.
struct Outcome {
  DXGI_FORMAT format;
  Image image;
  /// How far colours or depths may differ between adapters, relative to values above 1. Stencil may not.
  double tolerance;
};

using Scene = std::vector<Outcome> (*)(Renderer& renderer, uint32_t seed);

/// Overlapping draws of any topology and of geometry at its worst, under changing state, with clears, copies
/// and render to texture between them. Colours are flat, and depths either equal or far apart, so that no
/// rounding error can change the result of a test.
std::vector<Outcome> drawMixedScene(Renderer& renderer, uint32_t seed);

/// The mixed scene, with one sample or four, and only what the specification leaves no GPU a choice in: solid
/// triangles on the subpixel grid that need no clipping, and no depth bias or alpha to coverage.
std::vector<Outcome> drawExactScene(Renderer& renderer, uint32_t seed);
std::vector<Outcome> drawExactMultisampledScene(Renderer& renderer, uint32_t seed);

/// The mixed scene with small primitives, but so many of them, or so many draws, that no batch can hold them.
std::vector<Outcome> drawCrowdedScene(Renderer& renderer, uint32_t seed);

/// The mixed scene and smooth gradients on targets of 2, 4 or 8 samples, which are resolved to be read.
std::vector<Outcome> drawMultisampledScene(Renderer& renderer, uint32_t seed);

/// Textured triangles in perspective that cross each other and the near and far planes.
std::vector<Outcome> drawSmoothScene(Renderer& renderer, uint32_t seed);

/// Geometry shaders of every kind, tessellation and stream output, through several viewports into several
/// slices, with the counts of queries. Nothing in it may differ between adapters.
std::vector<Outcome> drawStagedScene(Renderer& renderer, uint32_t seed);

}  // namespace weft::test
