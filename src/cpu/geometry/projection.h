// The end of the last shader stage: from its outputs to the vertices that clipping and the tiles work with.
#pragma once

#include <functional>

#include "cpu/geometry/vertex_routine.h"

namespace weft::cpu {

/// The outputs of one vector of vertices.
struct ShadedVertices {
  std::array<Register, shader::kMaxIoRegisters> registers;
  jit::UInt viewport = 0;  ///< An index into VertexContext::viewports.
};

/// Generates the whole body of a VertexFunction. `shade` gets the place in the job of a vector's first
/// vertex.
void projectVertices(const RasterLinkage& linkage, jit::Ptr<const VertexContext> context,
                     jit::Ptr<const VertexJob> job, uint32_t width,
                     const std::function<ShadedVertices(jit::Int first)>& shade);

/// A VertexFunction that takes its vertices from records of `recordWords` words.
jit::Routine compileProjectionRoutine(const RasterLinkage& linkage, uint32_t recordWords, uint32_t width);

}  // namespace weft::cpu
