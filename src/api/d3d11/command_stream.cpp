// Submitting batches, throttling, and reclaiming what they used.
#include "api/d3d11/command_stream.h"

#include <algorithm>
#include <new>
#include <utility>

#include "api/dxgi/inspection.h"
#include "base/bits.h"
#include "debug/settings.h"

namespace weft::d3d11 {
namespace {

/// The first early batch is this much shorter than the adapter likes, so that it starts soon.
constexpr uint32_t kFirstBatchDivisor = 4;
constexpr uint32_t kScratchBlockSize = 1U << 20;
constexpr uint32_t kScratchAlignment = 64;

}  // namespace

CommandStream::CommandStream(core::Device& device, bool timesOut, bool isChecked)
    : device_(device), fence_(std::make_shared<core::Fence>()), queue_(device.createQueue(timesOut)) {
  hasInspector_ = debug::isInspected();
  allowsSeries_ = device.capabilities().drawSeries && !isChecked;
  callsPerList_ = queue_->pacing().callsPerList;
  resetBudget();
}

CommandStream::~CommandStream() {
  queue_.reset();
  freeRetired(serial());
}

void CommandStream::freeRetired(uint64_t finished) {
  // In order, so that views go before their resources.
  while (!retired_.empty() && retired_.front().serial <= finished) retired_.pop_front();
  while (parkedCount_ != 0 && parked_.front().serial <= finished) unpark();
}

void CommandStream::unpark() {
  parked_.front() = {};
  std::shift_left(parked_.begin(), parked_.begin() + parkedCount_--, 1);
}

void CommandStream::beginBatch() {
  if (spare_.empty()) {
    open_ = std::make_unique<Batch>();
    if (allowsSeries_) open_->list.allowSeries();
  } else {
    open_ = std::move(spare_.back());
    spare_.pop_back();
  }
  open_->serial = ++serial_;
  if (isPredicated()) open_->list.setPredicate(predicate_);
}

void CommandStream::endBatchIfDue() {
  if (isOverBudget() || dxgi::isInspecting()) {
    submit();
    dxgi::awaitInspector(*queue_);
  } else if (calls_ >= earlyEnd_) {
    endEarly();
  }
}

void CommandStream::endEarly() {
  handOver();
  earlyEnd_ = calls_ + std::min(calls_, callsPerList_);
  collect();
}

void CommandStream::resetBudget() {
  calls_ = 0;
  bytes_ = 0;
  retiredBytes_ = 0;
  earlyEnd_ = callsPerList_ != 0 ? callsPerList_ / kFirstBatchDivisor : UINT32_MAX;
}

void CommandStream::handOver() {
  if (!open_) return;
  const Batch& batch = *submitted_.emplace_back(std::move(open_));
  queue_->submit(batch.list);
  queue_->signal(fence_, batch.serial);
}

void CommandStream::setPredicate(const core::SetPredicate& predicate) {
  // The old predicate's query may be gone, so it is forgotten even if recording fails.
  const bool wasPredicated = std::exchange(predicate_, predicate).value.buffer;
  if (open_ && (wasPredicated || isPredicated())) open_->list.setPredicate(predicate);
}

void CommandStream::submit() {
  handOver();
  if (serial() != marks_.back()) {
    fence_->wait(marks_.front());
    marks_ = {marks_.back(), serial()};
  }
  resetBudget();
  collect();
}

bool CommandStream::poll(uint64_t serial) {
  if (open_ && open_->serial <= serial) submit();
  if (fence_->value() < serial) return false;
  collect();
  return true;
}

void CommandStream::wait(uint64_t serial) {
  if (poll(serial)) return;
  fence_->wait(serial);
  collect();
}

void CommandStream::collect() {
  const uint64_t finished = fence_->value();
  while (!submitted_.empty() && submitted_.front()->serial <= finished) {
    Batch& batch = *spare_.emplace_back(std::move(submitted_.front()));
    submitted_.pop_front();
    batch.list.reset();
    for (UploadBlock& block : batch.spentBlocks) pool_.give(std::move(block));
    batch.spentBlocks.clear();
  }
  const std::lock_guard lock(retiredMutex_);
  freeRetired(finished);
}

void CommandStream::retire(std::shared_ptr<const void> object, uint64_t bytes) noexcept {
  if (!object) return;
  const std::lock_guard lock(retiredMutex_);
  const uint64_t newest = serial();
  const uint64_t finished = fence_->value();
  freeRetired(finished);
  if (newest <= finished) return;
  retiredBytes_ += bytes;
  Retired entry = {newest, std::move(object)};
  try {
    for (; parkedCount_ != 0; unpark()) retired_.push_back(std::move(parked_.front()));
    retired_.push_back(std::move(entry));
  } catch (const std::bad_alloc&) {
    // Commands may still read the object, so with nowhere left to keep it, it is never freed.
    alignas(Retired) std::byte lost[sizeof(Retired)];
    new (parkedCount_ < parked_.size() ? static_cast<void*>(&parked_[parkedCount_++]) : lost)
        Retired(std::move(entry));
  }
}

UploadBlock CommandStream::takeBlock(uint64_t minimumSize) {
  // Draws still read the block that this one replaces, so recycle() must not then fail.
  std::vector<UploadBlock>& spent = openBatch().spentBlocks;
  if (spent.size() == spent.capacity()) spent.reserve(2 * spent.size() + 1);
  UploadBlock block = pool_.take(minimumSize);
  if (block.buffer) return block;
  collect();
  block = pool_.take(minimumSize);
  if (block.buffer) return block;
  return UploadBlock::create(device_, minimumSize);
}

void CommandStream::recycle(UploadBlock&& block) {
  if (!block.buffer) return;
  bytes_ += block.size;
  openBatch().spentBlocks.push_back(std::exchange(block, {}));
}

Upload CommandStream::allocateUpload(uint64_t size) {
  if (size > kScratchBlockSize) {
    UploadBlock block = takeBlock(size);
    const Upload upload = {{block.buffer.get(), 0, static_cast<uint32_t>(size)}, block.data};
    recycle(std::move(block));
    return upload;
  }
  if (scratchUsed_ + size > scratch_.size) {
    recycle(std::exchange(scratch_, takeBlock(kScratchBlockSize)));
    scratchUsed_ = 0;
  }
  const uint32_t offset = scratchUsed_;
  scratchUsed_ += alignUp(size, kScratchAlignment);
  return {{scratch_.buffer.get(), offset, static_cast<uint32_t>(size)}, scratch_.data + offset};
}

}  // namespace weft::d3d11
