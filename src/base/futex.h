// A number that threads wait on: briefly awake, as waking a processor takes longer than most waits, then
// asleep.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

class alignas(64) Futex {
 public:
  /// What a thread does with its processor until it sleeps.
  enum class Spin : uint8_t {
    Keep,   ///< For a thread that others depend on.
    Yield,  ///< Any other thread that is ready goes first.
  };

  /// Call wakeAll() after a change that somebody may be waiting for.
  std::atomic<uint32_t> value = 0;

  /// Returns the value once it is no longer `old`.
  uint32_t waitWhile(uint32_t old, Spin spin);
  /// Makes no system call if nobody sleeps.
  void wakeAll();

 private:
  std::atomic<uint32_t> sleepers_ = 0;
};

}  // namespace weft
