// The compiled routine that interpolates, shades and merges a list of quads.
#pragma once

#include <span>

#include "cpu/jit/compiler.h"
#include "cpu/raster/raster_draw.h"

namespace weft::cpu {

struct PixelJob {
  const uint32_t* quads = nullptr;       ///< Padded to whole vectors with real quads that cover nothing.
  const QuadSamples* samples = nullptr;  ///< Parallel to `quads`, if there are several.
  int32_t count = 0;
  bool antialiasedLines = false;  ///< Then too there are `samples`.
  bool largePrimitives = false;   ///< Whether to look for vectors of one primitive, or of adjacent quads.
  uint64_t* samplesPassed = nullptr;
  LateTestFunction* testLate = nullptr;
  void* tester = nullptr;
};

/// Returns zero, or kTimedOut if the shader did not end.
using PixelFunction = uint32_t(const RasterDraw*, Tile*, const PixelJob*);

jit::Routine compilePixelRoutine(const core::GraphicsPipelineDesc& desc, const RasterState& state,
                                 std::span<const Varying> varyings, uint32_t width);

}  // namespace weft::cpu
