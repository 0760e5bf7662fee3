#include "base/timeout.h"

#include <charconv>
#include <ctime>
#include <string>

#include "base/environment.h"
#include "base/error.h"

namespace weft {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr double kLeastSeconds = 0.001;
constexpr double kMostSeconds = 1e6;

/// Reading a thread's clock takes a system call.
constexpr std::chrono::nanoseconds kReadingInterval = 1ms;

std::chrono::nanoseconds readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

[[noreturn]] void failHung(std::string_view what) {
  fail(ErrorCode::DeviceHung,
       "{} If the work is not endless, set WEFT_TIMEOUT to more seconds, or to \"off\".", what);
}

}  // namespace

Timeout Timeout::configured() {
  const std::string_view text = environment("WEFT_TIMEOUT");
  if (text.empty()) return {};
  if (text == "off") return {kNever, true};
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  const bool inRange = seconds >= kLeastSeconds && seconds <= kMostSeconds;
  if (error != std::errc() || end != text.end() || !inRange) {
    failInvalid("WEFT_TIMEOUT is \"{}\", but must be a number of seconds from {} to {}, or \"off\".", text,
                kLeastSeconds, kMostSeconds);
  }
  return {std::chrono::round<std::chrono::nanoseconds>(Seconds(seconds)), true};
}

void Timeout::failShader(std::string_view stage) const {
  failHung(fmt::format("A {} shader was still looping after {} s of processor time.", stage,
                       Seconds(limit).count()));
}

void Timeout::failGpu() const {
  failHung(fmt::format("The GPU has finished nothing for {} s.", Seconds(limit).count()));
}

bool Stopwatch::exceeds(const Timeout& timeout) noexcept {
  const std::chrono::nanoseconds now = readClock(CLOCK_MONOTONIC);
  if (now < nextReading_) return false;
  const bool isFirst = nextReading_ == 0ns;
  nextReading_ = now + kReadingInterval;
  if (isFirst) return false;
  const std::chrono::nanoseconds used = readClock(CLOCK_THREAD_CPUTIME_ID);
  if (start_ == 0ns) start_ = used;
  return used - start_ > timeout.limit;
}

}  // namespace weft
