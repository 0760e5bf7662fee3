// The bodies of sampling routines, one for each kind of texture instruction.
#pragma once

#include "cpu/texture/batch.h"
#include "cpu/texture/routine_key.h"

namespace weft::cpu::texture {

/// Generates what the routine computes. Each operand that the operation has is a whole vector.
void emitOperation(const Context& context, const Batch& batch);

}  // namespace weft::cpu::texture
