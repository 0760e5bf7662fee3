// A pixel shader's inputs: system values, and attributes at any point of a pixel (§16.3, §16.4).
#pragma once

#include <optional>

#include "reference/rasterizer.h"
#include "reference/stage.h"

namespace weft::reference {

/// What is the same for all the pixels of a draw.
struct PixelLinkage {
  std::vector<IoComponent> outputs;  ///< Of the stream that is rasterized.
  std::vector<IoComponent> inputs;   ///< Of the pixel shader.
  std::span<const pipeline::SampleOffset> offsets;
  uint32_t sampleMask = 0;  ///< The rasterizer's samples that can be covered.

  /// A system value at the leading vertex, if the stage before the rasterizer writes it.
  std::optional<uint32_t> leadingValue(const Primitive& primitive, shader::SystemValue value) const;
};

/// A pixel of a quad, which the primitive need not cover.
struct Pixel final : PixelInputs {
  Pixel() = default;
  Pixel(const PixelLinkage& ofDraw, const Primitive& unclipped, const ScreenPrimitive& part, int32_t column,
        int32_t row)
      : linkage(&ofDraw), primitive(&unclipped), onScreen(&part), x(column), y(row) {}

  Fragment at(pipeline::SampleOffset offset) const { return reference::interpolate(*onScreen, x, y, offset); }
  float interpolate(const IoComponent& attribute, const Weights& weights) const;

  /// Sets the inputs of a run of the shader. `sample` matters only if there is a run for each.
  void feed(Invocation& invocation, uint32_t sample) const;

  pipeline::SampleOffset centroid() const override;
  Register evaluate(uint32_t reg, pipeline::SampleOffset offset) const override;

  const PixelLinkage* linkage = nullptr;
  const Primitive* primitive = nullptr;
  const ScreenPrimitive* onScreen = nullptr;
  int32_t x = 0;
  int32_t y = 0;
  uint32_t coverage = 0;  ///< A bit for each sample that is in the primitive and the sample mask (§16.3.2).

 private:
  uint32_t inputAt(const IoComponent& input, pipeline::SampleOffset offset) const;
};

}  // namespace weft::reference
