#include "base/futex.h"

#include <immintrin.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <climits>

namespace weft {
namespace {

/// About what a tile takes, so that workers stay awake from one phase of a frame to the next.
constexpr std::chrono::microseconds kSpinTime{200};
constexpr int kPollsPerClockReading = 64;

}  // namespace

uint32_t Futex::waitWhile(uint32_t old, Spin spin) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int poll = 0; poll < kPollsPerClockReading; ++poll) {
      if (const uint32_t now = value; now != old) return now;
      _mm_pause();
    }
    if (spin == Spin::Yield) sched_yield();
  } while (std::chrono::steady_clock::now() < deadline);

  ++sleepers_;
  uint32_t now = 0;
  while ((now = value) == old) syscall(SYS_futex, &value, FUTEX_WAIT_PRIVATE, old, nullptr);
  --sleepers_;
  return now;
}

void Futex::wakeAll() {
  if (sleepers_ != 0) syscall(SYS_futex, &value, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace weft
