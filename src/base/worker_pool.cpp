#include "base/worker_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/bits.h"
#include "base/error.h"

namespace weft {
namespace {

constexpr uint32_t kMaxThreads = 256;

uint32_t usableProcessors() {
  cpu_set_t set;
  uint64_t count =
      sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : std::thread::hardware_concurrency();
  // The file holds "max PERIOD" when there is no quota, which fails to read as a number.
  uint64_t quota = 0;
  uint64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period != 0) {
    count = std::min(count, divideRoundingUp(quota, period));
  }
  return std::clamp<uint64_t>(count, 1, kMaxThreads);
}

}  // namespace

uint32_t configuredThreadCount() {
  const char* setting = std::getenv("WEFT_THREADS");
  if (setting == nullptr || *setting == '\0') return usableProcessors();
  const std::string_view text = setting;
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 1 || count > kMaxThreads) {
    failInvalid("WEFT_THREADS is \"{}\", but must be a number from 1 to {}.", text, kMaxThreads);
  }
  return count;
}

struct WorkerPool::State {
  uint32_t threadCount = 1;
  std::mutex turn;  ///< Held for the length of a loop.
  std::vector<std::thread> threads;

  std::mutex mutex;
  std::condition_variable started;
  std::condition_variable finished;
  const std::function<void(uint32_t, uint32_t)>* body = nullptr;  ///< Null when workers may not join.
  uint32_t count = 0;
  uint64_t generation = 0;
  uint32_t busy = 0;
  bool stopping = false;
  std::exception_ptr failure;
  alignas(64) std::atomic<uint64_t> next = 0;

  void takeItems(const std::function<void(uint32_t, uint32_t)>& call, uint32_t worker) {
    try {
      for (uint64_t item = next++; item < count; item = next++) call(item, worker);
    } catch (...) {
      next = count;
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
    }
  }

  void serve(uint32_t worker) {
    pthread_setname_np(pthread_self(), "weft-worker");
    uint64_t seen = 0;
    std::unique_lock lock(mutex);
    while (true) {
      started.wait(lock, [&] { return stopping || (body != nullptr && generation != seen); });
      if (stopping) return;
      seen = generation;
      ++busy;
      const auto& call = *body;
      lock.unlock();
      takeItems(call, worker);
      lock.lock();
      if (--busy == 0) finished.notify_one();
    }
  }
};

WorkerPool::WorkerPool(uint32_t threadCount) : state_(std::make_unique<State>()) {
  state_->threadCount = threadCount;
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->stopping = true;
  }
  state_->started.notify_all();
  for (std::thread& thread : state_->threads) thread.join();
}

uint32_t WorkerPool::threadCount() const { return state_->threadCount; }

void WorkerPool::forEach(uint32_t count, const std::function<void(uint32_t, uint32_t)>& body) {
  State& state = *state_;
  const std::lock_guard turn(state.turn);
  if (count <= 1 || state.threadCount == 1) {
    for (uint32_t item = 0; item < count; ++item) body(item, 0);
    return;
  }
  while (state.threads.size() + 1 < state.threadCount) {
    state.threads.emplace_back(&State::serve, &state, state.threads.size() + 1);
  }

  std::unique_lock lock(state.mutex);
  state.body = &body;
  state.count = count;
  state.next = 0;
  ++state.generation;
  lock.unlock();
  state.started.notify_all();
  state.takeItems(body, 0);

  // A worker that has not woken yet is not waited for: it finds no loop to join.
  lock.lock();
  state.body = nullptr;
  state.finished.wait(lock, [&] { return state.busy == 0; });
  if (state.failure) std::rethrow_exception(std::exchange(state.failure, nullptr));
}

}  // namespace weft
