// Constant data that lives with a routine's code.
#pragma once

#include "cpu/jit/memory.h"

namespace weft::cpu::jit {

/// A copy of the words, aligned to 16 bytes.
Ptr<const uint32_t> constantTable(std::span<const uint32_t> words);

}  // namespace weft::cpu::jit
