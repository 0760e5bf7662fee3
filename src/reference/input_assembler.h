// The input assembler: from a draw's arguments to primitives, and from buffers to a vertex's inputs (§8).
#pragma once

#include <functional>

#include "core/commands.h"
#include "reference/invocation.h"

namespace weft::reference {

struct AssembledPrimitive {
  uint32_t instanceId = 0;
  uint32_t primitiveId = 0;
  uint32_t vertexCount = 0;
  std::array<uint32_t, core::kMaxControlPoints> vertexIds{};  ///< SV_VertexID of each vertex.
};

/// Visits a draw's finished primitives in order, and returns how many vertices it read. A primitive has its
/// adjacent vertices only if there is a geometry shader; without them, its leading vertex is first.
uint64_t assemblePrimitives(const core::Draw& draw,
                            const std::function<void(const AssembledPrimitive&)>& visit);

/// The vertex shader's input registers, system values included.
IoRegisters fetchVertex(const core::Draw& draw, uint32_t instanceId, uint32_t vertexId);

}  // namespace weft::reference
