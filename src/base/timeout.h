// WEFT_TIMEOUT: how long work may run before it counts as endless.
#pragma once

#include <chrono>
#include <string_view>

namespace weft {

struct Timeout {
  static constexpr std::chrono::nanoseconds kNever = std::chrono::nanoseconds::max();

  /// Throws Error if the variable is set to anything but a number of seconds or "off".
  static Timeout configured();

  /// For an adapter whose honest work takes longer: its own limit, unless the user has chosen one.
  Timeout withDefault(std::chrono::nanoseconds usual) const { return chosen ? *this : Timeout{usual}; }

  /// Throws ErrorCode::DeviceHung for a shader of that stage, such as "pixel".
  [[noreturn]] void failShader(std::string_view stage) const;
  /// The same for what a GPU was given.
  [[noreturn]] void failGpu() const;

  std::chrono::nanoseconds limit = std::chrono::seconds(10);
  bool chosen = false;
};

/// Times one run of a shader by its thread's processor time, which neither a busy machine nor a debugger adds
/// to. Generated code makes one by writing zeros.
class Stopwatch {
 public:
  /// Cheap enough to ask every few microseconds. The time counts from shortly after the first call.
  bool exceeds(const Timeout& timeout) noexcept;

 private:
  std::chrono::nanoseconds nextReading_{};  ///< By the steady clock.
  std::chrono::nanoseconds start_{};        ///< By the thread's.
};

}  // namespace weft
