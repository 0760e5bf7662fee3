// Counts presented frames, and tells the time.
#include "platform/clock.h"

#include <atomic>
#include <charconv>
#include <chrono>

#include "base/environment.h"
#include "base/error.h"
#include "platform/window.h"

namespace weft::platform {
namespace {

constexpr uint64_t kFramesPerSecond = 60;
constexpr uint64_t kReadsBeforeWaiting = 1000;
/// Programs take a time of zero to mean that they have not read the clock yet.
constexpr uint64_t kFixedStart = kTicksPerSecond;

std::atomic<uint64_t> frames;
std::atomic<uint64_t> readsThisFrame;
std::atomic<uint64_t> skippedTicks;

}  // namespace

bool hasFixedClock() { return isSwitchedOn("WEFT_FIXED_CLOCK"); }

std::optional<uint64_t> frameLimit() {
  const std::string_view text = environment("WEFT_FRAMES");
  if (text.empty()) return std::nullopt;
  uint64_t limit = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(&text.front(), last, limit);
  if (error != std::errc() || end != last || limit == 0) {
    failInvalid("WEFT_FRAMES is \"{}\"; set it to a whole number from 1 up, or leave it unset.", text);
  }
  return limit;
}

uint64_t countFrame() {
  readsThisFrame = 0;
  return frames++;
}

uint64_t framesPresented() { return frames; }

void skipTime(uint64_t ticks) { skippedTicks += ticks; }

uint64_t readClock() {
  if (!hasFixedClock()) {
    using Ticks = std::chrono::duration<int64_t, std::ratio<1, kTicksPerSecond>>;
    return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
  if (++readsThisFrame > kReadsBeforeWaiting) skipTime(kTicksPerMillisecond);
  return kFixedStart + frames * kTicksPerSecond / kFramesPerSecond + skippedTicks;
}

}  // namespace weft::platform
