// What x86 does in an instruction or two: narrow dot products, small tables, half floats and prefetches.
#pragma once

#include "cpu/jit/memory.h"

namespace weft::cpu::jit {

/// Lane i is a[2i] * b[2i] + a[2i + 1] * b[2i + 1]. The sum must fit, and both vectors have the same length.
Short multiplyAddPairs(Byte a, SByte b);
Int multiplyAddPairs(Short a, Short b);

/// `table[index]` for each lane. The table has kSmallTable words, and every index lies within it.
constexpr uint32_t kSmallTable = 16;
UInt lookUp(Ptr<const uint32_t> table, Int index);

/// The same for 64 indices into 256 bytes, only if target().vbmi.
Byte lookUp(Ptr<const uint8_t> table, Byte index);

/// Conversions of vectors of 16-bit floats, only if target().f16c. Narrowing rounds toward zero, and both
/// make NaN quiet.
Float widenHalves(UShort halves);
UShort narrowToHalves(Float values);

/// Asks for a cache line. Any address is safe.
void prefetch(Ptr<const uint8_t> address);

}  // namespace weft::cpu::jit
