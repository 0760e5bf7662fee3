// Keeps the host program's floating-point mode and Weft's apart.
#pragma once

#include <array>
#include <cstdint>

namespace weft {

/// A thread's rounding, traps and treatment of denormals. The default is what a process starts with.
struct FloatControl {
  static constexpr uint32_t kSseFlags = 0x3F;

  uint32_t sse = 0x1F80;  ///< MXCSR, without its flags.
  uint16_t x87 = 0x037F;  ///< The C library rounds by this one when it reads or prints a number.
};

/// For its lifetime the thread has the wanted mode. It then has its old mode and its old flags again.
/// Reading the registers is quick and writing them is not, so they are written only where they differ.
class FloatGuard {
 public:
  explicit FloatGuard(FloatControl wanted = {}) : sse_(readSse()) {
    asm volatile("fnstcw %0" : "=m"(x87_));
    if ((sse_ & ~FloatControl::kSseFlags) != wanted.sse || x87_ != wanted.x87) [[unlikely]]
      enter(wanted);
  }
  FloatGuard(const FloatGuard&) = delete;
  FloatGuard& operator=(const FloatGuard&) = delete;
  ~FloatGuard() {
    if (switched_ || readSse() != sse_) [[unlikely]]
      leave();
  }

  /// Inside an API call, the mode of the program that made it, for a guard round its callbacks.
  static FloatControl callers();

 private:
  /// No arithmetic that reads or writes memory moves across this.
  static uint32_t readSse() {
    uint32_t value;
    asm volatile("stmxcsr %0" : "=m"(value) : : "memory");
    return value;
  }
  void enter(FloatControl wanted);
  void leave();

  uint32_t sse_;
  uint16_t x87_;
  bool switched_ = false;
  // These are set only once it has switched.
  bool switchedX87_;
  const FloatGuard* outer_;
  std::array<uint32_t, 7> x87Environment_;
};

}  // namespace weft
