// The instructions that name an unordered access view or group-shared memory (§7.14, §22.4, §22.17).
#pragma once

#include "reference/invocation.h"

namespace weft::reference {

bool usesWritableMemory(const shader::Instruction& instruction);

/// Runs such an instruction, and returns its result if it has one. What is out of bounds reads as zero and is
/// not written. A helper or discarded pixel writes nothing, and its atomic instructions return zero.
Register accessMemory(const ShaderContext& context, const shader::Instruction& instruction,
                      Invocation& invocation);

}  // namespace weft::reference
