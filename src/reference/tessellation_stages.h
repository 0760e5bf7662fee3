// The hull shader, the tessellator and the domain shader (§10 to §12).
#pragma once

#include "pipeline/tessellator.h"
#include "reference/stage.h"

namespace weft::reference {

class TessellationStages {
 public:
  TessellationStages(const core::DrawState& state, core::PipelineStatistics& statistics, Observer* observer);

  /// Gives `next` the patch's points, lines or triangles.
  void run(const Primitive& patch, const PrimitiveSink& next);

 private:
  void runHullShader(const Primitive& patch);
  pipeline::TessellationFactors factors() const;
  void runDomainShader(uint32_t patchId);

  BoundShader hullShader_;
  BoundShader domainShader_;
  std::vector<Interpreter> phases_;
  core::PipelineStatistics& statistics_;

  // Of the patch in hand.
  std::vector<IoRegisters> controlPoints_;
  IoRegisters constants_{};
  pipeline::Tessellation mesh_;
  std::vector<IoRegisters> vertices_;
};

}  // namespace weft::reference
