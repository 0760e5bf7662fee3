// Queues and fences: running command lists beside the thread that recorded them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/error.h"

namespace weft::core {

class CommandList;

/// A counter that threads and queues wait for.
class Fence {
 public:
  explicit Fence(uint64_t value = 0);
  ~Fence();

  uint64_t value() const;
  void signal(uint64_t value);
  /// Returns once the counter is at least `value`.
  void wait(uint64_t value) const;
  /// Calls `reached` once the counter is at least `value`: now, or on the thread that signals.
  void notify(uint64_t value, std::function<void()> reached);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// An adapter's half of a queue. Only the queue's thread calls it.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Starts a list. Work may be put off until finish(); the list stays as it is until then.
  virtual void execute(const CommandList& list) = 0;
  /// Completes all that was started, and makes its results visible in mapped memory.
  virtual void finish() = 0;
};

/// Runs work in order on a thread of its own, which sleeps when idle. Every call returns at once.
class Queue {
 public:
  explicit Queue(std::unique_ptr<Executor> executor);
  /// Waits for the work already submitted, but not for a fence that holds it back.
  ~Queue();

  /// The list, and all that it names, must stay as it is until a later signal has been reached.
  void submit(const CommandList& list);
  void signal(std::shared_ptr<Fence> fence, uint64_t value);
  void wait(std::shared_ptr<Fence> fence, uint64_t value);
  /// Calls `action` on the queue's thread once earlier work is complete or has failed. It must not throw.
  void call(std::function<void()> action);

  /// What the executor threw, if it has. The queue has then reported it and runs no more lists, but still
  /// signals.
  std::optional<Error> failure() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::core
