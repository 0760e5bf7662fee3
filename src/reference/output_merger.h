// The output merger, for one sample: stencil and depth, blending or a logic operation, and the write mask
// (§17).
#pragma once

#include "core/fixed_state.h"
#include "core/view.h"
#include "reference/numeric.h"

namespace weft::reference {

struct SampleAddress {
  int32_t x = 0;
  int32_t y = 0;
  uint32_t sample = 0;
  uint32_t slice = 0;  ///< Counted from the view's first.
};

enum class DepthStencilResult : uint8_t { Passed, FailedStencil, FailedDepth };

struct DepthStencilInput {
  float depth = 0;  ///< Already clamped to the viewport's range.
  uint8_t stencilReference = 0;
  bool frontFacing = true;
};

/// Tests a sample, and updates it. What the view lacks passes.
DepthStencilResult testDepthStencil(const core::TargetView& view, const SampleAddress& address,
                                    const core::DepthStencilState& state, const DepthStencilInput& input);

struct BlendInputs {
  format::Color source{};
  format::Color secondSource{};  ///< o1, for dual-source blending.
  format::Color constant{};
};

/// In linear light, with the inputs clamped to the format's range. Storing the result clamps that too.
format::Color blend(const core::TargetBlend& state, core::Format format, BlendInputs inputs,
                    const format::Color& destination);

/// The source of an integer format holds integers' bits.
void writeColor(const core::TargetView& view, const SampleAddress& address, const core::TargetBlend& state,
                const BlendInputs& inputs);

}  // namespace weft::reference
