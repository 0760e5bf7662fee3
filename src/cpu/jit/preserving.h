// Calls that cost the code around them nothing. An ordinary call, however seldom it is made, takes every
// vector register, and LLVM then keeps a loop's values in memory.
#pragma once

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

/// Tells LLVM that the call which gave `result` changes no register but that of its 32-bit result. Its target
/// must be a WEFT_PRESERVING_BODY.
void preserveRegisters(UInt result);

}  // namespace weft::cpu::jit

/// The body of a [[gnu::naked]] function that passes its arguments on to the extern "C" function `target`,
/// and saves every register round it. That takes some hundred cycles.
#define WEFT_PRESERVING_BODY(target) \
  asm("push %r11\n"                  \
      "lea " #target                 \
      "(%rip), %r11\n"               \
      "jmp weftCallPreserving")
