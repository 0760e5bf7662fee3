// The queue's thread, and fences.
#include "core/queue.h"

#include <immintrin.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "base/thread.h"

namespace weft::core {
namespace {

using namespace std::chrono_literals;

/// How long the queue's thread waits for its adapter before it looks for new work.
constexpr std::chrono::nanoseconds kAwaitSlice = 1ms;
/// With nothing running, the spin is cut by this factor if the last pause outlasted a whole one. A thread
/// that has slept wakes on a cold processor, where it translates draws at half the speed.
constexpr int kIdleSpinDivisor = 8;
/// A yield is a system call, which takes time from a thread on the same core.
constexpr int kPollsPerYield = 256;
/// A signal that found no memory would leave its waiters waiting, so room for this many calls is kept.
constexpr size_t kSpareOperations = 64;

/// Whether `done` came true within `time`.
template <typename Done>
bool spinUntil(std::chrono::nanoseconds time, Done done) {
  if (time == 0ns) return false;
  const auto deadline = std::chrono::steady_clock::now() + time;
  do {
    for (int poll = 0; poll < kPollsPerYield; ++poll) {
      if (done()) return true;
      _mm_pause();
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace

struct Fence::State {
  std::atomic<uint64_t> value;  ///< Changed under the mutex; atomic so that polling takes no lock.
  std::atomic<bool> abandoned = false;
  std::mutex mutex;
  std::condition_variable changed;
  std::multimap<uint64_t, std::function<void()>> listeners;
  std::atomic<std::chrono::microseconds> spin{0us};  ///< Of the queue that was last told to signal it.
};

Fence::Fence(uint64_t value) : state_(std::make_unique<State>()) { state_->value = value; }

Fence::~Fence() = default;

uint64_t Fence::value() const { return state_->value; }

void Fence::signal(uint64_t value) {
  decltype(State::listeners) due;
  {
    const std::lock_guard lock(state_->mutex);
    if (state_->abandoned) value = UINT64_MAX;
    state_->value = value;
    state_->changed.notify_all();
    auto& listeners = state_->listeners;
    while (!listeners.empty() && listeners.begin()->first <= value)
      due.insert(listeners.extract(listeners.begin()));
  }
  for (const auto& [awaited, reached] : due) reached();
}

void Fence::abandon() {
  state_->abandoned = true;
  signal(UINT64_MAX);
}

void Fence::notify(uint64_t value, std::function<void()> reached) {
  {
    const std::lock_guard lock(state_->mutex);
    if (state_->value < value) {
      state_->listeners.emplace(value, std::move(reached));
      return;
    }
  }
  reached();
}

void Fence::wait(uint64_t value) const {
  const auto reached = [&] { return state_->value >= value; };
  if (reached() || spinUntil(state_->spin.load(), reached)) return;
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, reached);
}

struct Queue::State {
  struct Operation {
    enum class Kind : uint8_t { Execute, Signal, Wait, Call };
    Kind kind = Kind::Execute;
    const CommandList* list = nullptr;
    std::shared_ptr<Fence> fence;
    uint64_t value = 0;
    std::function<void()> action;
    uint64_t ticket = 0;  ///< What a signal or a call waits for.
  };
  /// An operation moves from list to list, so the queue's thread needs no memory for it.
  using Operations = std::list<Operation>;

  /// What a fence opens. It is shared with the fence, which may be signalled after the queue has gone.
  struct Gate {
    std::mutex mutex;
    std::condition_variable changed;
    bool open = false;

    void release() {
      const std::lock_guard lock(mutex);
      open = true;
      changed.notify_one();
    }
  };

  std::unique_ptr<Executor> executor;
  Pacing pacing;
  bool pausesAreShort = false;
  bool unlaunched = false;  ///< Whether a list has been started since the last launch().
  uint64_t ticket = 0;      ///< Of the last launch.
  Operations current;       ///< The one in hand.
  Operations due;           ///< Signals and calls whose work is not known to be complete.
  Operations spent;
  const Error noMemory{ErrorCode::OutOfMemory, "There is not enough memory."};

  std::mutex mutex;
  std::condition_variable changed;
  Operations operations;
  Operations spare{kSpareOperations};
  std::atomic<size_t> queued = 0;  ///< The number of operations, for polling without the lock.
  bool stopping = false;
  std::shared_ptr<Gate> gate;    ///< Of the latest wait.
  std::optional<Error> failure;  ///< Written only by the queue's thread, which may read it without the lock.
  std::thread thread;

  void push(Operation operation) {
    {
      const std::lock_guard lock(mutex);
      if (spare.empty()) spare.emplace_back();
      spare.front() = std::move(operation);
      operations.splice(operations.end(), spare, spare.begin());
      ++queued;
    }
    changed.notify_one();
  }

  /// Makes the next operation the current one. False once the queue is stopping and has run dry.
  bool pop() {
    const bool paced = pacing.callsPerList != 0;
    if (paced) keepWatch();
    const auto idleSince = std::chrono::steady_clock::now();
    const bool pauses = paced && queued == 0;
    if (pauses)
      spinUntil(pausesAreShort ? pacing.spin : pacing.spin / kIdleSpinDivisor, [&] { return queued != 0; });
    std::unique_lock lock(mutex);
    spare.splice(spare.begin(), spent);
    changed.wait(lock, [&] { return stopping || !operations.empty(); });
    if (operations.empty()) return false;
    if (pauses) pausesAreShort = std::chrono::steady_clock::now() - idleSince < pacing.spin;
    current.splice(current.end(), operations, operations.begin());
    --queued;
    return true;
  }

  /// Lets go of what the operation holds, which may call the queue.
  void spendFirst(Operations& list) {
    list.front() = {};
    spent.splice(spent.end(), list, list.begin());
  }

  void recordFailure(const Error& error) {
    if (failure) return;
    // An adapter that stops because the process exits has nothing to say.
    if (*error.what() != '\0') report("running a command list", error.what());
    const std::lock_guard lock(mutex);
    failure = error;
  }

  /// Whatever `step` throws fails the queue.
  template <typename Step>
  void catchFailure(Step step) {
    try {
      try {
        step();
      } catch (const Error& error) {
        recordFailure(error);
      } catch (const std::bad_alloc&) {
        throw;
      } catch (const std::exception& exception) {
        recordFailure(Error(ErrorCode::Internal, exception.what()));
      }
    } catch (const std::bad_alloc&) {
      recordFailure(noMemory);
    }
  }

  /// An executor that has thrown is not called again.
  template <typename Call>
  void callExecutor(Call call) {
    if (!failure) catchFailure(call);
  }

  void launch() {
    if (unlaunched) callExecutor([&] { ticket = executor->launch(); });
    unlaunched = false;
  }

  /// Performs the signals and calls whose work is complete, waiting up to `timeout` for each.
  void settle(std::chrono::nanoseconds timeout) {
    while (!due.empty()) {
      const Operation& operation = due.front();
      bool complete = true;
      if (operation.ticket != 0) callExecutor([&] { complete = executor->await(operation.ticket, timeout); });
      if (!complete) return;
      if (operation.kind == Operation::Kind::Signal) {
        operation.fence->signal(operation.value);
      } else {
        catchFailure(std::cref(operation.action));
      }
      spendFirst(due);
    }
  }

  void drain() {
    while (!due.empty()) settle(kAwaitSlice);
  }

  /// Looks after the work that runs beside this thread, until there is more to start or none left.
  void keepWatch() {
    const auto hasWork = [&] { return queued != 0; };
    if (!hasWork()) launch();
    const auto settled = [&] {
      settle(0ns);
      return hasWork() || due.empty();
    };
    if (!settled() && !spinUntil(pacing.spin, settled)) {
      while (!hasWork() && !due.empty()) settle(kAwaitSlice);
    }
  }

  /// Whether the wait's fence has its value, and no earlier signal is still to change that.
  bool isPassed(const Operation& wait) const {
    return wait.fence->value() >= wait.value &&
           std::ranges::none_of(due, [&](const Operation& each) { return each.fence == wait.fence; });
  }

  void waitFor(Fence& fence, uint64_t value) {
    const auto own = std::make_shared<Gate>();
    {
      const std::lock_guard lock(mutex);
      if (stopping) return;
      gate = own;
    }
    fence.notify(value, [own] { own->release(); });
    std::unique_lock lock(own->mutex);
    own->changed.wait(lock, [&] { return own->open; });
  }

  void serve(const Timeout& timeout) {
    callExecutor([&] { executor->start(timeout); });
    while (pop()) {
      Operation& operation = current.front();
      switch (operation.kind) {
        case Operation::Kind::Execute:
          callExecutor([&] { executor->execute(*operation.list); });
          unlaunched = true;
          break;
        case Operation::Kind::Signal:
        case Operation::Kind::Call:
          launch();
          operation.ticket = ticket;
          due.splice(due.end(), current);
          if (pacing.callsPerList == 0) drain();
          continue;
        case Operation::Kind::Wait:
          // Work that was put off must not see what is written while the queue waits.
          launch();
          if (isPassed(operation)) break;
          drain();
          catchFailure([&] { waitFor(*operation.fence, operation.value); });
          break;
      }
      spendFirst(current);
    }
    launch();
    drain();
    if (ticket != 0) callExecutor([&] { executor->finish(); });
  }
};

Queue::Queue(std::unique_ptr<Executor> executor, const Timeout& timeout) : state_(std::make_unique<State>()) {
  state_->pacing = executor->pacing();
  state_->executor = std::move(executor);
  state_->thread = startThread("weft-queue", [state = state_.get(), timeout] { state->serve(timeout); });
}

Queue::~Queue() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->stopping = true;
    if (state_->gate) state_->gate->release();
  }
  state_->changed.notify_one();
  state_->thread.join();
}

void Queue::submit(const CommandList& list) { state_->push({.list = &list}); }

void Queue::signal(std::shared_ptr<Fence> fence, uint64_t value) {
  fence->state_->spin = state_->pacing.spin;
  state_->push({.kind = State::Operation::Kind::Signal, .fence = std::move(fence), .value = value});
}

void Queue::wait(std::shared_ptr<Fence> fence, uint64_t value) {
  state_->push({.kind = State::Operation::Kind::Wait, .fence = std::move(fence), .value = value});
}

void Queue::call(std::function<void()> action) {
  state_->push({.kind = State::Operation::Kind::Call, .action = std::move(action)});
}

void Queue::runAndWait(const CommandList& list) {
  const auto done = std::make_shared<Fence>();
  submit(list);
  signal(done, 1);
  done->wait(1);
  if (const std::optional<Error> error = failure()) throw Error(*error);
}

Pacing Queue::pacing() const { return state_->pacing; }

std::optional<Error> Queue::failure() const {
  const std::lock_guard lock(state_->mutex);
  return state_->failure;
}

}  // namespace weft::core
