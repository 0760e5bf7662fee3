// The clock that programs read, which is either real or driven by the frames that they present.
#pragma once

#include <cstdint>

namespace weft::platform {

constexpr uint64_t kTicksPerSecond = 10'000'000;
constexpr uint64_t kTicksPerMillisecond = kTicksPerSecond / 1000;

/// The time in ticks. The fixed clock stands still between frames, except that a program which reads it over
/// and over, and so is waiting for it, sees it move on by a millisecond a read.
uint64_t readClock();

/// Moves the fixed clock on, in place of a wait.
void skipTime(uint64_t ticks);

/// How often countFrame() has been called.
uint64_t framesPresented();

}  // namespace weft::platform
