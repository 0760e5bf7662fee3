#include "cpu/shader/loop_watch.h"

#include "cpu/jit/compiler.h"
#include "cpu/jit/control.h"
#include "cpu/jit/preserving.h"

namespace weft::cpu {
namespace {

using namespace jit;

/// The shortest loop runs for a hundred times as long between two questions as each of them takes.
constexpr uint32_t kIterationsPerQuestion = 1 << 15;

}  // namespace

extern "C" [[gnu::used]] uint32_t weftGrantIterations(const Watchdog* watchdog, Stopwatch* stopwatch) {
  return stopwatch->exceeds(watchdog->timeout) ? 0 : kIterationsPerQuestion;
}

[[gnu::naked]] uint32_t Watchdog::grantIterations(const Watchdog*, Stopwatch*) {
  WEFT_PRESERVING_BODY(weftGrantIterations);
}

LoopWatch::LoopWatch(Ptr<const StageBindings> bindings)
    : bindings_(bindings),
      stopwatch_(stackArray<Stopwatch>(1)),
      iterationsLeft_(UInt(kIterationsPerQuestion)) {
  stopwatch_.cast<uint32_t>().store(splat(UInt(0), sizeof(Stopwatch) / sizeof(uint32_t)));
}

void LoopWatch::countIteration(Block abandon) const {
  const Block ask = newBlock();
  const Block next = newBlock();
  iterationsLeft_.set(iterationsLeft_.get() - 1);
  branch(timedOut(), ask, next, Likelihood::Unlikely);
  enter(ask);
  const Ptr<const Watchdog> watchdog = bindings_[&StageBindings::watchdog].load();
  const UInt granted = call(watchdog[&Watchdog::ask].load(), watchdog, stopwatch_);
  preserveRegisters(granted);
  iterationsLeft_.set(granted);
  branch(timedOut(), abandon, next, Likelihood::Unlikely);
  enter(next);
}

}  // namespace weft::cpu
