// Generates the code that stops a shader whose loops do not end.
#pragma once

#include "cpu/shader/emitter.h"

namespace weft::cpu {

/// Times one run: of a vector of invocations, or of a whole thread group. A loop pays a decrement and a
/// branch, and asks the Watchdog only when the count runs out.
class LoopWatch {
 public:
  /// The run starts here.
  explicit LoopWatch(jit::Ptr<const StageBindings> bindings);

  /// Counts one trip round a loop. The code jumps to `abandon` if the time is up, and otherwise goes on.
  void countIteration(jit::Block abandon) const;
  jit::Mask timedOut() const { return iterationsLeft_.get() == 0; }

 private:
  jit::Ptr<const StageBindings> bindings_;
  jit::Ptr<Stopwatch> stopwatch_;
  jit::Variable<uint32_t> iterationsLeft_;
};

}  // namespace weft::cpu
