// Threads that share the items of a loop.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace weft {

/// WEFT_THREADS if it is set, and otherwise the processors that this process may use, by its affinity and its
/// control group's quota. Throws Error if WEFT_THREADS is not a number from 1 to 256.
uint32_t configuredThreadCount();

class WorkerPool {
 public:
  using Body = std::function<void(uint32_t item, uint32_t worker)>;

  /// `threadCount` includes the thread that calls forEach(). The others start with the first loop, and sleep
  /// when no loop has come for a moment.
  explicit WorkerPool(uint32_t threadCount);
  ~WorkerPool();

  uint32_t threadCount() const;

  /// Calls `body(item, worker)` for each item below `count`, started in order, and returns when all are done.
  /// No two calls at once have the same `worker`, which is below threadCount(). If a call throws, the
  /// remaining items are dropped and the exception is thrown here. Loops from several threads take turns;
  /// they do not nest.
  void forEach(uint32_t count, const Body& body);

  /// The same, for items that share data with their neighbours. Only the first `urgent` are started in order.
  /// Each worker then has a stretch of the rest, the same in every such loop, and helps the others after it.
  void forEachInStretches(uint32_t count, uint32_t urgent, const Body& body);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft
