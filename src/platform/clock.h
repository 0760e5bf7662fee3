// The clock that programs read, which is either real or driven by the frames that they present.
#pragma once

#include <cstdint>
#include <optional>

namespace weft::platform {

constexpr uint64_t kTicksPerSecond = 10'000'000;
constexpr uint64_t kTicksPerMillisecond = kTicksPerSecond / 1000;

/// The time in ticks. The fixed clock stands still between frames, except that a program which reads it over
/// and over, and so is waiting for it, sees it move on by a millisecond a read.
uint64_t readClock();

/// Moves the fixed clock on, in place of a wait.
void skipTime(uint64_t ticks);

/// Counts a frame. Call it once for each Present, on the program's own thread and before returning to it. It
/// moves the fixed clock (WEFT_FIXED_CLOCK=1) on by 1/60 s, and after WEFT_FRAMES frames asks every window to
/// close. Returns the number of frames before this one.
uint64_t countFrame();

/// The value of WEFT_FRAMES, if it is set.
std::optional<uint64_t> frameLimit();

/// Whether WEFT_FIXED_CLOCK is set, in which case nothing should wait for real time to pass.
bool hasFixedClock();

/// How often countFrame() has been called.
uint64_t framesPresented();

}  // namespace weft::platform
