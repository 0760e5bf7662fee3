// The double-precision instructions (§22.14 to §22.17).
#pragma once

#include "reference/invocation.h"

namespace weft::reference {

/// A register holds two doubles, in xy and zw. A result that is a double has been saturated if the
/// instruction asks for that.
Register computeDoubles(const shader::Instruction& instruction, const RegisterFile& registers);

}  // namespace weft::reference
