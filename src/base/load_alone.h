// For copying a structure whose members have only just been written, one at a time.
#pragma once

namespace weft {

/// Keeps the compiler from merging this load with its neighbours. A load that spans two recent stores waits
/// until all earlier ones are done, and a program's stores to a GPU's memory take long.
template <typename T>
T loadAlone(const T& member) {
  T value = member;
  asm("" : "+r"(value));
  return value;
}

}  // namespace weft
