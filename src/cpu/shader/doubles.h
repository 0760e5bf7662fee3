// Generates the double-precision instructions (§22.14 to §22.17.6).
#pragma once

#include "cpu/shader/register_file.h"

namespace weft::cpu {

/// The written components of the result. They are scalars if all that the instruction reads are.
Register emitDoubles(const shader::Instruction& instruction, const RegisterFile& registers);

}  // namespace weft::cpu
