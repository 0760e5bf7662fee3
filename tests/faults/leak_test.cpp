// Devices come and go, and the process is left as it was.
#include <malloc.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "faults/allocations.h"
#include "faults/fixture.h"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

int64_t countEntries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

struct Usage {
  /// The system lists a thread for a moment after it has been joined, so it waits for their number to fall.
  static Usage now(int64_t expectedThreads = INT64_MAX) {
    const auto countThreads = [] { return countEntries("/proc/self/task"); };
    for (int tries = 0; tries < 1000 && countThreads() > expectedThreads; ++tries)
      std::this_thread::sleep_for(10ms);
    Usage usage = {.threads = countThreads(), .descriptors = countEntries("/proc/self/fd")};
    {
      std::ifstream maps("/proc/self/maps");
      usage.mappings = std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
    }
    const struct mallinfo2 heap = mallinfo2();
    usage.heapBytes = static_cast<int64_t>(heap.uordblks + heap.hblkhd);
    usage.allocations = liveAllocations();
    return usage;
  }

  int64_t threads = 0;
  int64_t descriptors = 0;
  int64_t mappings = 0;
  int64_t heapBytes = 0;
  int64_t allocations = 0;
};

class Devices : public ProgramTest {
 protected:
  static int rounds() {
    if (adapter() != Adapter::Cpu) return 40;
    return kSanitized ? 100 : 1000;
  }

  static void expectNoGrowth(const Usage& before) {
    const Usage after = Usage::now(before.threads);
    EXPECT_LE(after.threads, before.threads);
    EXPECT_EQ(after.descriptors, before.descriptors);
    // A driver and its layers keep what they like, and a sanitizer has a heap and mappings of its own.
    if (adapter() == Adapter::Gpu) return;
    EXPECT_EQ(after.allocations, before.allocations);
    if (kSanitized) return;
    // The C library keeps some stacks, heaps and small blocks for reuse, but not more for more rounds.
    EXPECT_LT(after.mappings - before.mappings, 39);
    EXPECT_LT(after.heapBytes - before.heapBytes, 128 << 10);
  }

  const Variable threads{"WEFT_THREADS", "2"};
};
WEFT_IN_BOTH_APIS(Devices, testedAdapters());

TEST_P(Devices, OneAfterAnotherLeaveNothing) {
  Scene scene = {.window = testWindow()};
  const auto run = [&](int count) {
    for (int round = 0; round < count; ++round) {
      scene.tessellates = round % 8 == 0;
      ASSERT_TRUE(works(scene)) << round;
    }
  };
  run(2);
  const Usage before = Usage::now();
  run(rounds());
  expectNoGrowth(before);
}

TEST_P(Devices, OnSeveralThreadsAtOnceLeaveNothing) {
  constexpr int kThreads = 4;
  const auto run = [](int count) {
    std::array<std::jthread, kThreads> all;
    for (std::jthread& thread : all) {
      thread = std::jthread([count] {
        for (int round = 0; round < count; ++round) ASSERT_TRUE(works({.tessellates = round % 8 == 0}));
      });
    }
  };
  run(2);
  const Usage before = Usage::now();
  run(rounds() / kThreads);
  expectNoGrowth(before);
}

}  // namespace
}  // namespace weft::test
