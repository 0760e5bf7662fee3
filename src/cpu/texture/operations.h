// The bodies of sampling routines, one for each kind of texture instruction.
#pragma once

#include "cpu/texture/routine_key.h"

namespace weft::cpu::texture {

/// Generates what the routine computes. Each operand that the operation has is a whole vector.
Color emitOperation(const Context& context, const SampleOperands& operands);

}  // namespace weft::cpu::texture
