#include "base/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/environment.h"
#include "base/error.h"
#include "base/futex.h"
#include "base/processors.h"
#include "base/thread.h"

namespace weft {
namespace {

constexpr uint32_t kMaxThreads = 256;

}  // namespace

uint32_t configuredThreadCount() {
  const std::string_view text = environment("WEFT_THREADS");
  if (text.empty()) return std::min(usableProcessors(), kMaxThreads);
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 1 || count > kMaxThreads) {
    failInvalid("WEFT_THREADS is \"{}\", but must be a number from 1 to {}.", text, kMaxThreads);
  }
  return count;
}

struct WorkerPool::State {
  /// Items that are taken from the front.
  struct alignas(64) Stretch {
    std::atomic<uint64_t> next = 0;
    uint64_t end = 0;

    void set(uint64_t first, uint64_t last) {
      next.store(first, std::memory_order_relaxed);
      end = last;
    }
  };

  /// In `inside`, while workers may join the loop.
  static constexpr uint32_t kOpen = 1U << 31;

  explicit State(uint32_t count) : threadCount(count), stretches(count) {}

  const uint32_t threadCount;
  std::mutex turn;  ///< Held for the length of a loop.
  bool started = false;
  std::vector<std::thread> threads;
  std::atomic<bool> stopping = false;

  const Body* body = nullptr;
  std::vector<Stretch> stretches;  ///< One for each worker.
  bool usesStretches = false;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;  ///< Written by whoever sets `failed`.
  Stretch inOrder;
  Futex loops;
  Futex inside;  ///< The workers in the loop, but for its caller.

  void takeItems(Stretch& stretch, uint32_t worker) const {
    constexpr auto kRelaxed = std::memory_order_relaxed;
    while (stretch.next.load(kRelaxed) < stretch.end && !failed.load(kRelaxed)) {
      if (const uint64_t item = stretch.next.fetch_add(1, kRelaxed); item < stretch.end)
        (*body)(item, worker);
    }
  }

  void work(uint32_t worker) {
    try {
      takeItems(inOrder, worker);
      for (uint32_t i = 0; usesStretches && i < threadCount; ++i)
        takeItems(stretches[(worker + i) % threadCount], worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }

  void serve(uint32_t worker, uint32_t seen) {
    if (!claimThreadStorage()) return;
    while (!stopping) {
      seen = loops.waitWhile(seen, Futex::Spin::Yield);
      if ((inside.value & kOpen) == 0) continue;
      if ((inside.value++ & kOpen) != 0) work(worker);
      if (--inside.value == 0) inside.wakeAll();
    }
  }

  /// The share of a thread that cannot start is left to the others.
  void start() {
    threads.reserve(threadCount - 1);
    try {
      while (threads.size() + 1 < threadCount) {
        threads.push_back(startThread("weft-worker", [this, worker = threads.size() + 1,
                                                      seen = loops.value.load()] { serve(worker, seen); }));
      }
    } catch (const Error& error) {
      report("starting workers", fmt::format("{} The work goes on with {} of {} threads.", error.what(),
                                             threads.size() + 1, threadCount));
    }
    started = true;
  }

  void announce() {
    ++loops.value;
    loops.wakeAll();
  }
};

WorkerPool::WorkerPool(uint32_t threadCount) : state_(std::make_unique<State>(threadCount)) {}

WorkerPool::~WorkerPool() {
  state_->stopping = true;
  state_->announce();
  for (std::thread& thread : state_->threads) thread.join();
}

uint32_t WorkerPool::threadCount() const { return state_->threadCount; }

void WorkerPool::forEach(uint32_t count, const Body& body) { forEachInStretches(count, count, body); }

void WorkerPool::forEachInStretches(uint32_t count, uint32_t urgent, const Body& body) {
  State& state = *state_;
  const std::lock_guard turn(state.turn);
  if (count <= 1 || state.threadCount == 1) {
    for (uint32_t item = 0; item < count; ++item) body(item, 0);
    return;
  }
  if (!state.started) state.start();

  state.body = &body;
  state.inOrder.set(0, std::min(urgent, count));
  state.usesStretches = urgent < count;
  const auto startOf = [&](uint64_t worker) {
    return urgent + (count - urgent) * worker / state.threadCount;
  };
  for (uint32_t i = 0; state.usesStretches && i < state.threadCount; ++i)
    state.stretches[i].set(startOf(i), startOf(i + 1));
  state.inside.value |= State::kOpen;
  state.announce();
  state.work(0);

  // A worker that has not woken yet is not waited for: it finds no loop to join.
  for (uint32_t busy = state.inside.value &= ~State::kOpen; busy != 0;)
    busy = state.inside.waitWhile(busy, Futex::Spin::Keep);
  if (state.failed) {
    state.failed = false;
    std::rethrow_exception(std::exchange(state.failure, nullptr));
  }
}

}  // namespace weft
