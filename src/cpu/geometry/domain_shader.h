// The tessellator and the domain shader stage (§11, §12). All lanes hold points of one patch, so whatever
// comes from its control points and constants alone is worked out once, in scalars.
#pragma once

#include "cpu/geometry/hull_shader.h"

namespace weft::cpu {

jit::Routine compileDomainRoutine(const shader::Program& program, const PatchLayout& layout);

/// Consecutive patches of a draw, or one of `partCount` equal shares of the primitives of one.
struct PatchRange {
  const GeometryDraw* draw = nullptr;
  std::span<const Patch> patches;
  uint32_t part = 0;
  uint32_t partCount = 1;
};

class DomainShaderStage {
 public:
  /// The list lasts until the next call.
  PrimitiveList run(const PatchRange& range, core::PipelineStatistics& statistics);

 private:
  using Point = std::array<float, 2>;

  /// A tessellation, and all that it depends on.
  struct Pattern {
    std::array<uint32_t, 10> key = {};
    pipeline::Tessellation mesh;
  };

  const pipeline::Tessellation& tessellate(const shader::TessellationLayout& layout,
                                           pipeline::TessellationFactors factors);
  void takePart(const pipeline::Tessellation& mesh, uint32_t part, uint32_t partCount);
  void shadePoints(const StagedDraw& draw, const Patch& patch);

  std::array<Pattern, 16> patterns_;
  std::vector<Point> points_;  ///< Of one patch.
  std::vector<uint32_t> places_;
  std::vector<float> records_;
  uint32_t recordCount_ = 0;
  std::vector<uint32_t> indices_;
  std::vector<uint32_t> ids_;
};

}  // namespace weft::cpu
