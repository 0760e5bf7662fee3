// What the reference adapter says that a draw will do to one pixel.
#pragma once

#include "inspect/pixels.h"
#include "reference/observer.h"

namespace weft::inspect {

enum class Fate : uint8_t {
  Drawn,
  Missed,
  CulledBack,
  CulledFront,
  Degenerate,
  ClippedNear,
  ClippedFar,
  BehindEye,
  InvalidPosition,
  ClipDistance,
  CullDistance,
  Scissored,
  OutsideViewport,
  SampleMask,
  Discarded,
  NoCoverage,
  FailedStencil,
  FailedDepth,
};

/// The colour targets, and then the depth buffer.
constexpr size_t kDepthSlot = core::kMaxRenderTargets;
const core::TargetView& targetIn(const core::RenderTargets& targets, size_t slot);

/// The pixel in each slot; empty where the slot has no target that contains it.
using TargetPixels = std::array<StoredPixel, kDepthSlot + 1>;
TargetPixels readPixels(const core::RenderTargets& targets, Point pixel);

struct SampleTest {
  uint32_t sample = 0;
  reference::DepthStencilInput input;
  reference::DepthStencilResult result = reference::DepthStencilResult::Passed;
};

/// The pixel shader's first run for the pixel.
struct ShaderRun {
  reference::IoRegisters inputs;
  reference::IoRegisters outputs;
};

struct PrimitiveStory {
  reference::AssembledPrimitive assembled;
  reference::RasterInput input;
  Fate fate = Fate::Missed;
  std::optional<bool> frontFacing;
  std::optional<reference::Fragment> fragment;  ///< At the pixel's centre.

  // The rest is set only if the primitive covers the pixel.
  uint32_t coverage = 0;
  uint32_t sample = 0;  ///< The first that was drawn, or else tested, or else covered.
  std::optional<SampleTest> test;
  std::vector<reference::TextureRead> reads;
  uint64_t omittedReads = 0;
  const shader::Instruction* discard = nullptr;
  std::optional<ShaderRun> shader;
  TargetPixels before;
  TargetPixels after;
};

struct Rehearsal {
  std::vector<PrimitiveStory> primitives;  ///< In order; a bounded choice of those that came near.
  uint64_t omitted = 0;
  TargetPixels before;
  TargetPixels predicted;
};

/// It leaves all resources as they were, even when it throws. Earlier work on them is complete.
Rehearsal rehearse(const core::Draw& draw, Point pixel);

}  // namespace weft::inspect
