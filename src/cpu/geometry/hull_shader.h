// The hull shader stage (§10): a patch in each lane, with the phases and their instances one after another.
#pragma once

#include "cpu/geometry/staged_draw.h"
#include "pipeline/tessellator.h"

namespace weft::cpu {

/// A patch that has been through the hull shader.
struct Patch {
  const float* words = nullptr;  ///< Its lane of a PatchLayout.
  uint32_t id = 0;
  uint32_t estimate = 0;  ///< Of its primitives, for planning: roughly the most that its factors can give.
  pipeline::TessellationFactors factors;
};

/// `inputRegisters` are those of the vertex shader's records.
TessellationState tessellationState(const shader::Program& hull, const shader::Program& domain,
                                    uint32_t inputRegisters, uint32_t width);

jit::Routine compileHullRoutine(const shader::Program& program, uint32_t inputRegisters,
                                const PatchLayout& layout);

/// The words that runHullShader() needs for so many patches.
size_t patchWords(const TessellationState& state, uint32_t count);

void runHullShader(const StagedDraw& draw, const PrimitiveList& input, float* words, Patch* patches);

}  // namespace weft::cpu
