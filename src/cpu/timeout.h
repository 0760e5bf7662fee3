// How a stage's routine gives up on a shader that does not end. The queue then fails, as a hung GPU would.
#pragma once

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

/// Throws if `status`, which a stage's routine returned, is kTimedOut.
inline void checkInTime(uint32_t status, const StageBindings& bindings, std::string_view stage) {
  if (status == kTimedOut) bindings.watchdog->timeout.failShader(stage);
}

}  // namespace weft::cpu
