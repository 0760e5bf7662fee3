// The embedded language's atomic operations, on one aligned word each.
#pragma once

#include "cpu/jit/memory.h"

namespace weft::cpu::jit {

enum class Update : uint8_t { Exchange, Add, And, Or, Xor, SignedMax, SignedMin, UnsignedMax, UnsignedMin };

/// What an update makes of a word.
UInt updated(Update update, UInt word, UInt operand);

/// Each returns the word as it was, and orders no other access.
UInt atomicUpdate(Update update, Ptr<uint32_t> word, UInt operand);
UInt atomicCompareExchange(Ptr<uint32_t> word, UInt expected, UInt replacement);

/// No access moves across it, as this thread sees them or as all threads do.
void fence(bool forAllThreads);

}  // namespace weft::cpu::jit
