// Arithmetic on constants, as the instructions define it (§22).
#pragma once

#include <optional>

#include "hlsl/ir.h"

namespace weft::hlsl {

/// One lane of `instr`, given each source's bits before its modifiers. Nothing if the opcode is not folded.
std::optional<uint32_t> fold(const Instr& instr, std::array<uint32_t, kLanes> operands);

}  // namespace weft::hlsl
