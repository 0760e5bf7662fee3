// For records of a few hundred bytes that are laid end to end, and that another processor had last.
#pragma once

#include <cstdint>

namespace weft {

enum class Intent : uint8_t { Read, Write };

/// Asks for the memory that the record a few after this one will probably have. It need not exist.
template <Intent kIntent>
inline void prefetchLaterRecord(const void* record) {
  constexpr uintptr_t kDistance = 2048;
  constexpr uintptr_t kBytes = 448;
  constexpr uintptr_t kCacheLine = 64;
  const uintptr_t start = reinterpret_cast<uintptr_t>(record) + kDistance;
#pragma GCC unroll 8
  for (uintptr_t offset = 0; offset < kBytes; offset += kCacheLine) {
    if constexpr (kIntent == Intent::Write) {
      // The builtin gives this only with a compiler flag; a processor that lacks it ignores it.
      asm volatile("prefetchw (%0)" : : "r"(start + offset));
    } else {
      __builtin_prefetch(reinterpret_cast<const void*>(start + offset));
    }
  }
}

}  // namespace weft
