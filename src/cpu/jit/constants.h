// Values that are known while a routine is generated.
#pragma once

#include "cpu/jit/memory.h"

namespace weft::cpu::jit {

/// A copy of the words, aligned to 16 bytes.
Ptr<const uint32_t> constantTable(std::span<const uint32_t> words);

bool isConstant(Handle value);

/// Zero for a scalar constant that is denormal; anything else is unchanged. LLVM folds constants without
/// flushing them, so this makes folded arithmetic agree with the processor's.
Float flushedIfConstant(Float value);

}  // namespace weft::cpu::jit
