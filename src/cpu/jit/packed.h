// Dot products of neighbouring narrow lanes, which x86 does in one instruction.
#pragma once

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

/// Lane i is a[2i] * b[2i] + a[2i + 1] * b[2i + 1]. The sum must fit, and both vectors have the same length.
Short multiplyAddPairs(Byte a, SByte b);
Int multiplyAddPairs(Short a, Short b);

}  // namespace weft::cpu::jit
