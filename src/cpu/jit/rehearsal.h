// Checking what generators make without waiting for machine code, which takes LLVM many times longer.
#pragma once

#include <utility>

namespace weft::cpu::jit {

/// While it exists, compile() on its thread generates and verifies a routine, and returns an empty one.
class Rehearsal {
 public:
  Rehearsal() : outer_(std::exchange(flag(), true)) {}
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal() { flag() = outer_; }

  static bool isOn() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool on = false;
    return on;
  }

  bool outer_;
};

}  // namespace weft::cpu::jit
