// The geometry shader, and the assembly of what it emits (§13).
#pragma once

#include "reference/stage.h"

namespace weft::reference {

class GeometryStage final : private VertexStreams {
 public:
  GeometryStage(const core::DrawState& state, core::PipelineStatistics& statistics, Observer* observer);

  /// Runs each instance in turn, and gives `next` its finished primitives once it has ended.
  void run(const Primitive& input, const PrimitiveSink& next);

 private:
  struct Stream {
    core::Topology topology = core::Topology::Undefined;
    std::vector<IoComponent> outputs;
    std::vector<std::vector<IoRegisters>> strips;
  };

  void emit(uint32_t stream, const IoRegisters& vertex) override;
  void cut(uint32_t stream) override;
  void assemble(uint32_t stream, uint32_t id, const PrimitiveSink& next);

  BoundShader shader_;
  core::PipelineStatistics& statistics_;
  std::array<Stream, core::kMaxStreams> streams_;
};

}  // namespace weft::reference
