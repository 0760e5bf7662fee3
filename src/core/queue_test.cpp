// The order in which a queue drives its executor and its fences.
#include "core/queue.h"

#include <cfenv>
#include <functional>
#include <thread>

#include "core/command_list.h"
#include "core/test_objects.h"

namespace weft::core {
namespace {

/// Hands 'e' for execute and 'f' for finish to a function.
class LoggingExecutor : public Executor {
 public:
  explicit LoggingExecutor(std::function<void(char)> log) : log_(std::move(log)) {}
  void execute(const CommandList& /*list*/) override { log_('e'); }
  void finish() override { log_('f'); }

 private:
  std::function<void(char)> log_;
};

/// Counts the lists that it starts in one fence, and completes as many as the other says.
class ConcurrentExecutor : public Executor {
 public:
  ConcurrentExecutor(Fence& started, Fence& completed) : started_(started), completed_(completed) {}
  void execute(const CommandList& /*list*/) override { ++lists_; }
  void finish() override { completed_.wait(launch()); }
  uint64_t launch() override {
    started_.signal(lists_);
    return lists_;
  }
  bool await(uint64_t ticket, std::chrono::nanoseconds timeout) override {
    std::this_thread::sleep_for(timeout);
    return completed_.value() >= ticket;
  }
  Pacing pacing() const override { return {.callsPerList = 1, .spin = std::chrono::microseconds(50)}; }

 private:
  Fence& started_;
  Fence& completed_;
  uint64_t lists_ = 0;
};

class QueueTest : public testing::Test {
 protected:
  std::unique_ptr<Executor> logger() {
    return std::make_unique<LoggingExecutor>([this](char call) { calls += call; });
  }

  std::string calls;
  CommandList list;
  std::shared_ptr<Fence> fence = std::make_shared<Fence>();
};

TEST_F(QueueTest, FinishesOnlyBeforeASignalAndAtItsEnd) {
  {
    Queue queue(logger());
    queue.submit(list);
    queue.submit(list);
    queue.signal(fence, 1);
    queue.signal(fence, 2);
    fence->wait(2);
    EXPECT_EQ(calls, "eef");
    queue.submit(list);
  }
  EXPECT_EQ(calls, "eefef");
}

TEST_F(QueueTest, WaitHoldsBackLaterWork) {
  const auto gate = std::make_shared<Fence>();
  Queue queue(logger());
  queue.signal(fence, 1);
  queue.wait(gate, 5);
  queue.submit(list);
  queue.signal(fence, 2);
  fence->wait(1);
  gate->signal(4);
  calls += 'g';
  gate->signal(6);
  fence->wait(2);
  EXPECT_EQ(calls, "gef");
}

TEST_F(QueueTest, CallsComeAfterEarlierWorkAndAWaitDoesNotHoldUpTheEnd) {
  {
    Queue queue(logger());
    queue.submit(list);
    queue.call([this] { calls += 'c'; });
    queue.wait(fence, 1);
  }
  fence->signal(1);
  EXPECT_EQ(calls, "efc");
}

TEST_F(QueueTest, ASignalWaitsForConcurrentWorkButLaterListsDoNot) {
  Fence started;
  Fence completed;
  Queue queue(std::make_unique<ConcurrentExecutor>(started, completed));
  queue.submit(list);
  queue.signal(fence, 1);
  queue.submit(list);
  queue.call([this] { calls += 'c'; });
  queue.signal(fence, 2);
  queue.submit(list);
  started.wait(3);
  EXPECT_EQ(fence->value(), 0);
  completed.signal(1);
  fence->wait(1);
  EXPECT_EQ(calls, "");
  completed.signal(3);
  fence->wait(2);
  EXPECT_EQ(calls, "c");
}

TEST_F(QueueTest, AWaitDoesNotHoldBackEarlierSignalsOfConcurrentWork) {
  Fence started;
  Fence completed;
  Queue queue(std::make_unique<ConcurrentExecutor>(started, completed));
  queue.submit(list);
  queue.signal(fence, 1);
  queue.wait(std::make_shared<Fence>(), 1);
  queue.submit(list);
  started.wait(1);
  completed.signal(2);
  fence->wait(1);
  EXPECT_EQ(started.value(), 1);
}

TEST_F(QueueTest, AFenceTellsEachListenerOnceWhenItsValueIsReached) {
  fence->notify(0, [this] { calls += '0'; });
  fence->notify(3, [this] { calls += '3'; });
  fence->notify(2, [this] { calls += '2'; });
  fence->signal(2);
  EXPECT_EQ(calls, "02");
  fence->signal(9);
  EXPECT_EQ(calls, "023");
}

TEST_F(QueueTest, AFailureStopsListsButNotSignals) {
  Queue queue(std::make_unique<LoggingExecutor>([this](char call) {
    calls += call;
    throw std::bad_alloc();
  }));
  EXPECT_FALSE(queue.failure());
  queue.submit(list);
  queue.submit(list);
  queue.signal(fence, 1);
  fence->wait(1);
  EXPECT_EQ(calls, "e");
  EXPECT_EQ(queue.failure().value().code(), ErrorCode::OutOfMemory);
}

TEST_F(QueueTest, IgnoresItsCreatorsRoundingMode) {
  int mode = -1;
  std::fesetround(FE_UPWARD);
  Queue(std::make_unique<LoggingExecutor>([&](char) { mode = std::fegetround(); })).submit(list);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_TONEAREST);
}

}  // namespace
}  // namespace weft::core
