#include "base/float_guard.h"

#include <utility>

namespace weft {
namespace {

/// The innermost one that has switched.
thread_local const FloatGuard* current = nullptr;

void writeSse(uint32_t value) { asm volatile("ldmxcsr %0" : : "m"(value) : "memory"); }

}  // namespace

FloatControl FloatGuard::callers() {
  return current ? FloatControl{current->sse_ & ~FloatControl::kSseFlags, current->x87_} : FloatControl();
}

void FloatGuard::enter(FloatControl wanted) {
  switched_ = true;
  outer_ = std::exchange(current, this);
  writeSse(wanted.sse | (sse_ & FloatControl::kSseFlags));
  switchedX87_ = x87_ != wanted.x87;
  // A flag that is raised while its trap is unmasked traps the next instruction, so flags change with the
  // mode.
  if (switchedX87_) asm volatile("fnstenv %0; fnclex; fldcw %1" : "=m"(x87Environment_) : "m"(wanted.x87));
}

void FloatGuard::leave() {
  writeSse(sse_);
  if (!switched_) return;
  current = outer_;
  if (switchedX87_) asm volatile("fldenv %0" : : "m"(x87Environment_));
}

}  // namespace weft
