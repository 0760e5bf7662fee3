// The rasterizer, the pixel shader and the output merger, in their order (§15 to §17).
#pragma once

#include <optional>

#include "pipeline/counters.h"
#include "reference/observer.h"

namespace weft::reference {

class PixelStages {
 public:
  PixelStages(const core::DrawState& state, pipeline::Counters& counters, Observer* observer);

  /// Draws a point, line or triangle.
  void run(const Primitive& primitive);

 private:
  using Pixels = std::array<Pixel, kQuadLanes>;

  RasterInput rasterInput(const Primitive& primitive) const;
  core::Rect bounds(const RasterInput& input) const;
  bool isIgnored(const Pixel& pixel) const;
  bool isRejectedByDistances(const Primitive& primitive) const;
  bool passesClipDistances(const Pixel& pixel, uint32_t sample) const;
  void drawQuad(const Primitive& primitive, const ScreenPrimitive& onScreen, const Quad& quad);
  void shade(const Pixels& pixels, uint32_t samples);
  uint32_t inTargets(uint32_t rasterized) const;
  void merge(const Pixel& pixel, uint32_t rasterized, Invocation& result);
  uint32_t keptCoverage(const Invocation& result) const;
  std::optional<float> writtenDepth(const Invocation& result) const;
  uint32_t passingDepthStencil(const Pixel& pixel, uint32_t samples, std::optional<float> written) const;
  void writeColors(const SampleAddress& address, const Invocation& result) const;

  const core::DrawState& state_;
  const core::GraphicsPipelineDesc& desc_;
  pipeline::Counters& counters_;
  Observer* observer_;
  std::optional<BoundShader> shader_;
  PixelLinkage linkage_;
  uint32_t targetSampleMask_;
  bool testsEarly_;
  std::array<Invocation, kQuadLanes> lanes_;

  // What the primitive in hand has chosen.
  core::Viewport viewport_;
  uint32_t slice_ = 0;
};

}  // namespace weft::reference
