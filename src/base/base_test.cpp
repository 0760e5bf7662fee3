#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <latch>
#include <thread>

#include "base/arena.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/worker_pool.h"

namespace weft {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Arena, KeepsAllocationsApartAndAligned) {
  Arena arena(256);
  std::vector<uint8_t*> blocks;
  for (size_t i = 0; i < 100; ++i) {
    blocks.push_back(static_cast<uint8_t*>(arena.allocate(i * 7 + 1, 64)));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(blocks[i]) % 64, 0U);
    std::memset(blocks[i], static_cast<int>(i), i * 7 + 1);
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    EXPECT_EQ(blocks[i][0], i);
    EXPECT_EQ(blocks[i][i * 7], i);
  }
}

TEST(Arena, ReusesItsMemoryAfterReset) {
  Arena arena;
  const int* first = arena.create(1);
  arena.reset();
  EXPECT_EQ(arena.create(2), first);
}

TEST(Hash, DependsOnValuesAndTheirOrder) {
  EXPECT_EQ(HashBuilder().add(1, 2).finish(), HashBuilder().add(1).add(2).finish());
  EXPECT_NE(HashBuilder().add(1, 2).finish(), HashBuilder().add(2, 1).finish());
}

TEST(WorkerPool, RunsEachItemOnceAndEachWorkerOnOneAtATime) {
  WorkerPool pool(7);
  std::vector<std::atomic<int>> runs(1000);
  std::vector<std::atomic<int>> busy(pool.threadCount());
  for (int round = 0; round < 20; ++round) {
    pool.forEach(runs.size(), [&](uint32_t item, uint32_t worker) {
      EXPECT_EQ(++busy.at(worker), 1);
      ++runs[item];
      --busy[worker];
    });
  }
  for (const auto& count : runs) EXPECT_EQ(count, 20);
}

TEST(WorkerPool, StretchesCoverEachItemOnce) {
  WorkerPool pool(5);
  for (const uint32_t count : {0U, 1U, 3U, 5U, 64U, 1001U}) {
    for (const uint32_t urgent : {0U, 1U, count / 2, count, count + 7}) {
      std::vector<std::atomic<int>> runs(count);
      pool.forEachInStretches(count, urgent, [&](uint32_t item, uint32_t) { ++runs.at(item); });
      for (const auto& each : runs) ASSERT_EQ(each, 1) << count << " items, " << urgent << " urgent";
    }
  }
}

TEST(WorkerPool, WakesEverySleepingWorker) {
  WorkerPool pool(4);
  for (int round = 0; round < 10; ++round) {
    // No item ends until each has a worker.
    std::latch arrived(pool.threadCount());
    std::atomic<uint32_t> workers = 0;
    pool.forEach(pool.threadCount(), [&](uint32_t, uint32_t worker) {
      workers |= 1U << worker;
      arrived.arrive_and_wait();
    });
    EXPECT_EQ(workers, 0b1111U);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

TEST(WorkerPool, PassesAnExceptionToTheCallerAndStaysUsable) {
  WorkerPool pool(3);
  const auto failing = [](uint32_t item, uint32_t) {
    if (item == 40) failInvalid("item {}", item);
  };
  EXPECT_THAT([&] { pool.forEach(100, failing); }, ThrowsMessage<Error>("item 40"));
  std::atomic<uint32_t> sum = 0;
  pool.forEach(10, [&](uint32_t item, uint32_t) { sum += item; });
  EXPECT_EQ(sum, 45U);
}

TEST(ThreadCount, FollowsTheEnvironmentAndRefusesNonsense) {
  setenv("WEFT_THREADS", "7", 1);
  EXPECT_EQ(configuredThreadCount(), 7U);
  for (const char* setting : {"0", "-1", "2x", "many", "257"}) {
    setenv("WEFT_THREADS", setting, 1);
    EXPECT_THAT(configuredThreadCount, ThrowsMessage<Error>(HasSubstr("WEFT_THREADS"))) << setting;
  }
  unsetenv("WEFT_THREADS");
  EXPECT_GE(configuredThreadCount(), 1U);
}

}  // namespace
}  // namespace weft
