// Direct3D 11's one endless stream of commands, cut into batches for the core's queue.
//
// Batches are numbered from 1, and the queue's fence counts the finished ones. Nothing tracks which objects a
// batch uses: whatever dies or is replaced is kept until every batch begun by then has finished.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "api/d3d11/upload_pool.h"
#include "core/command_list.h"

namespace weft::d3d11 {

/// Memory for one command to read.
struct Upload {
  core::BufferRange range;
  std::byte* data = nullptr;
};

/// Only the context's thread may call it, except where a function says otherwise.
class CommandStream {
 public:
  /// `isChecked` if the debug layer will look at each draw's state.
  CommandStream(core::Device& device, bool timesOut, bool isChecked);
  /// Waits for submitted batches, and forgets the open one.
  ~CommandStream();

  /// The open batch's list. A new batch's list has no state set but the predicate.
  core::CommandList& list() { return openBatch().list; }
  /// The newest batch, open or submitted; 0 before the first.
  uint64_t serial() const { return serial_.load(std::memory_order_relaxed); }

  /// Holds for the commands from now on, in whichever batch.
  void setPredicate(const core::SetPredicate& predicate);
  bool isPredicated() const { return predicate_.value.buffer; }

  /// Ends an API call that recorded or allocated something, and submits the batch if it is over budget.
  void endCall() {
    ++calls_;
    if (calls_ >= earlyEnd_ || isOverBudget() || hasInspector_) endBatchIfDue();
  }

  /// Submits the open batch, if there is one. Waits if the queue is too far behind.
  void submit();
  /// Each submits batch `serial` if it is still open.
  bool poll(uint64_t serial);
  void wait(uint64_t serial);

  /// For work that follows the submitted batches.
  core::Queue& queue() { return *queue_; }

  /// Whether the adapter has failed and stopped running commands. Thread-safe.
  bool failed() const { return queue_->failure().has_value(); }

  /// Keeps an object until no command can name it. `bytes` is the memory that this ties up. Thread-safe.
  void retire(std::shared_ptr<const void> object, uint64_t bytes = 0) noexcept;

  /// A block with any contents, for the caller to keep.
  UploadBlock takeBlock(uint64_t minimumSize);
  /// Returns a block to the pool once the commands recorded so far have run.
  void recycle(UploadBlock&& block);
  /// Memory for a command that is recorded before the call ends.
  Upload allocateUpload(uint64_t size);

 private:
  // Generous, since an adapter works best on a whole frame.
  static constexpr uint32_t kMaxCallsPerBatch = 1U << 16;
  static constexpr uint64_t kMaxBytesPerBatch = uint64_t{32} << 20;

  struct Batch {
    uint64_t serial = 0;
    core::CommandList list;
    std::vector<UploadBlock> spentBlocks;
  };

  struct Retired {
    uint64_t serial;
    std::shared_ptr<const void> object;
  };

  Batch& openBatch() {
    if (!open_) beginBatch();
    return *open_;
  }
  void beginBatch();
  bool isOverBudget() const {
    return calls_ >= kMaxCallsPerBatch ||
           bytes_ + retiredBytes_.load(std::memory_order_relaxed) >= kMaxBytesPerBatch;
  }
  /// In the frame that is inspected, each call is run before the program can crash.
  void endBatchIfDue();
  void handOver();
  /// For an adapter that works beside the program: ends a batch early, and leaves the budget as it is.
  void endEarly();
  /// Starts the budget afresh.
  void resetBudget();
  /// Frees or recycles what finished batches used.
  void collect();
  // The caller of these two holds `retiredMutex_`.
  void freeRetired(uint64_t finished);
  /// Removes the oldest of `parked_`.
  void unpark();

  core::Device& device_;
  std::shared_ptr<core::Fence> fence_;
  std::atomic<uint64_t> serial_ = 0;

  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> submitted_;
  std::vector<std::unique_ptr<Batch>> spare_;
  core::SetPredicate predicate_;
  bool allowsSeries_ = false;
  bool hasInspector_ = false;
  uint32_t calls_ = 0;
  uint64_t bytes_ = 0;
  uint32_t callsPerList_ = 0;
  uint32_t earlyEnd_ = 0;  ///< The value of `calls_` at which the open batch ends early.
  /// The batches that the last calls of submit() ended with, oldest first. The program gets no further ahead.
  std::array<uint64_t, 2> marks_ = {};

  UploadPool pool_;
  UploadBlock scratch_;
  uint32_t scratchUsed_ = 0;

  std::mutex retiredMutex_;
  std::deque<Retired> retired_;
  /// What follows `retired_` while there is no memory for that to grow.
  std::array<Retired, 64> parked_ = {};
  size_t parkedCount_ = 0;
  std::atomic<uint64_t> retiredBytes_ = 0;  ///< Since the last submission.

  std::unique_ptr<core::Queue> queue_;  ///< Last, so that it stops before the lists it runs are destroyed.
};

}  // namespace weft::d3d11
