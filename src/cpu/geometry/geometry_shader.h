// The geometry shader stage (§13): an invocation in each lane, each emitting into room of its own.
#pragma once

#include <functional>

#include "cpu/geometry/staged_draw.h"

namespace weft::cpu {

GeometryShaderState geometryShaderState(const shader::Program& program);

/// `inputRegisters` are those of the records that it reads.
jit::Routine compileGeometryRoutine(const shader::Program& program, uint32_t inputRegisters, uint32_t width);

class GeometryShaderStage {
 public:
  /// The list dies when it returns.
  using Sink = std::function<void(uint32_t stream, const PrimitiveList&)>;

  /// Hands on each stream's primitives in order, a bounded number at a time.
  void run(const GeometryDraw& draw, const PrimitiveList& input, core::PipelineStatistics& statistics,
           const Sink& sink);

 private:
  struct Stream {
    std::vector<uint32_t> indices;
    std::vector<uint32_t> ids;
  };

  void assemble(const GeometryShaderState& state, uint32_t firstRecord, uint32_t count, uint32_t id);

  std::vector<float> records_;
  std::vector<uint32_t> emitted_;
  std::array<Stream, core::kMaxStreams> streams_;
};

}  // namespace weft::cpu
