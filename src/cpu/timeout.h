// How a stage's routine gives up on a shader that does not end. The queue then fails, as a hung GPU would.
#pragma once

#include "base/error.h"
#include "cpu/jit/control.h"
#include "cpu/shader/emitter.h"

namespace weft::cpu {

constexpr uint32_t kTimedOut = ~0U;

inline void returnIfTimedOut(const ShaderOutputs& outputs) {
  if (!outputs.timedOut.isSet()) return;
  jit::ifThen(
      outputs.timedOut, [] { jit::returnValues(std::array{jit::UInt(kTimedOut).handle()}); },
      jit::Likelihood::Unlikely);
}

[[noreturn]] inline void failTimedOut(std::string_view stage) {
  failInvalid("A {} shader was stopped after {} iterations of its loops, which seem to be endless.", stage,
              kMaxLoopIterations);
}

}  // namespace weft::cpu
