// Queues and fences: running command lists beside the thread that recorded them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/error.h"
#include "base/timeout.h"

namespace weft::core {

class CommandList;

/// A counter that threads and queues wait for.
class Fence {
 public:
  explicit Fence(uint64_t value = 0);
  ~Fence();

  uint64_t value() const;
  /// Allocates nothing.
  void signal(uint64_t value);
  /// Signals UINT64_MAX, at which the counter then stays.
  void abandon();
  /// Returns once the counter is at least `value`.
  void wait(uint64_t value) const;
  /// Calls `reached` once the counter is at least `value`: now, or on the thread that signals.
  void notify(uint64_t value, std::function<void()> reached);

 private:
  friend class Queue;
  struct State;
  std::unique_ptr<State> state_;
};

/// How an adapter is best fed.
struct Pacing {
  /// If not 0, recording overlaps with running when lists are handed over after about this many calls.
  uint32_t callsPerList = 0;
  /// How long a thread that waits on the queue, or the queue's own, stays awake before it sleeps.
  std::chrono::microseconds spin{0};
};

/// An adapter's half of a queue. Only the queue's thread calls it.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Comes before any other call. Work that outlasts the timeout is to throw ErrorCode::DeviceHung.
  virtual void start(const Timeout& /*timeout*/) {}
  /// Starts a list. Work may be put off until finish(); the list stays as it is until then.
  virtual void execute(const CommandList& list) = 0;
  /// Completes all that was started, and makes its results visible in mapped memory.
  virtual void finish() = 0;

  // For an adapter whose work runs beside the queue's thread.

  /// Sends off all that was started, and returns a ticket for await(), or 0 if it is already complete.
  virtual uint64_t launch() {
    finish();
    return 0;
  }
  /// Whether the work up to the ticket is complete, as after finish(). Waits up to `timeout` for that.
  virtual bool await(uint64_t /*ticket*/, std::chrono::nanoseconds /*timeout*/) { return true; }
  virtual Pacing pacing() const { return {}; }
};

/// Runs work in order on a thread of its own, which sleeps when idle. Every call returns at once, and
/// allocates nothing while only a few dozen are outstanding.
class Queue {
 public:
  explicit Queue(std::unique_ptr<Executor> executor, const Timeout& timeout = {});
  /// Waits for the work already submitted, but not for a fence that holds it back.
  ~Queue();

  /// The list, and all that it names, must stay as it is until a later signal has been reached.
  void submit(const CommandList& list);
  void signal(std::shared_ptr<Fence> fence, uint64_t value);
  void wait(std::shared_ptr<Fence> fence, uint64_t value);
  /// Calls `action` on the queue's thread once earlier work is complete or has failed. If it throws, the
  /// queue fails.
  void call(std::function<void()> action);

  /// What the executor threw, if it has. The queue has then reported it and runs no more lists, but still
  /// signals.
  std::optional<Error> failure() const;
  /// Waits until the list has run. Throws Error if the queue has failed.
  void runAndWait(const CommandList& list);

  Pacing pacing() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::core
