// A removed device: why it was removed, and its fences, which from then on hold nobody back.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_set>

#include "api/com/guard.h"
#include "core/queue.h"

namespace weft::d3d12 {

/// Thread-safe.
class Removal {
 public:
  /// S_OK until the device is removed.
  HRESULT reason() const { return reason_; }

  /// The first reason stands.
  void remove(HRESULT reason) {
    HRESULT none = S_OK;
    if (!reason_.compare_exchange_strong(none, reason)) return;
    const std::lock_guard lock(mutex_);
    for (core::Fence* fence : fences_) fence->abandon();
  }

  void add(core::Fence& fence) {
    const std::lock_guard lock(mutex_);
    fences_.insert(&fence);
    if (reason_ != S_OK) fence.abandon();
  }
  void forget(core::Fence& fence) {
    const std::lock_guard lock(mutex_);
    fences_.erase(&fence);
  }

 private:
  std::atomic<HRESULT> reason_ = S_OK;
  std::mutex mutex_;
  std::unordered_set<core::Fence*> fences_;
};

}  // namespace weft::d3d12
