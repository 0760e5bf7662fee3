// Generates the instructions that compute registers from registers (§22.5, §22.6, §22.9 to §22.13).
#pragma once

#include "cpu/shader/register_file.h"

namespace weft::cpu {

/// A Register for each destination, before saturation. Components that are not written need not be set.
using Results = std::array<Register, 2>;

/// The components of each source that may go into the `written` components of a result.
uint8_t componentsRead(shader::Opcode opcode, uint8_t written);

/// A component is a scalar if all that it reads are.
Results emitArithmetic(const shader::Instruction& instruction, const RegisterFile& registers);

}  // namespace weft::cpu
