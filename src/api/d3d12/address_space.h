// Addresses that programs do arithmetic on: GPU virtual addresses and descriptor handles.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "base/error.h"

namespace weft::d3d12 {

/// Gives each object a 4 GiB window, so that the top half of an address names the object and the bottom half
/// is an offset. Finding an object takes two loads and no lock.
template <typename T>
class AddressSpace {
 public:
  /// Returns the start of the object's window, which is never 0.
  uint64_t add(T* object) {
    const std::lock_guard lock(mutex_);
    const uint32_t window = takeWindow();
    slot(window).store(object, std::memory_order_release);
    return uint64_t{window} << kOffsetBits;
  }

  /// Destructors call it, so with no memory the window is never used again.
  void remove(uint64_t address) noexcept {
    const std::lock_guard lock(mutex_);
    const auto window = static_cast<uint32_t>(address >> kOffsetBits);
    slot(window).store(nullptr, std::memory_order_release);
    try {
      freed_.push_back(window);
    } catch (const std::bad_alloc&) {
      return;
    }
  }

  /// Null if the address lies in no object's window.
  T* find(uint64_t address) const {
    const uint64_t window = address >> kOffsetBits;
    if (window == 0 || window >= end_.load(std::memory_order_acquire)) return nullptr;
    return slot(static_cast<uint32_t>(window)).load(std::memory_order_acquire);
  }

  static uint32_t offsetOf(uint64_t address) { return static_cast<uint32_t>(address); }

  /// No object is added or removed while the result lives.
  std::unique_lock<std::mutex> freeze() const { return std::unique_lock(mutex_); }

 private:
  static constexpr uint32_t kOffsetBits = 32;
  static constexpr uint32_t kPageWindows = 2048;
  static constexpr uint32_t kPages = 2048;
  /// A freed window waits behind this many others, so that a stale address is usually reported.
  static constexpr size_t kQuarantine = 256;
  using Page = std::array<std::atomic<T*>, kPageWindows>;

  std::atomic<T*>& slot(uint32_t window) const {
    return (*pages_[window / kPageWindows])[window % kPageWindows];
  }

  uint32_t takeWindow() {
    if (freed_.size() > kQuarantine) {
      const uint32_t window = freed_.front();
      freed_.pop_front();
      return window;
    }
    const uint32_t window = end_;
    if (window == kPages * kPageWindows)
      fail(ErrorCode::OutOfMemory, "The device has {} buffers or heaps, and no address for more.",
           window - 1);
    std::unique_ptr<Page>& page = pages_[window / kPageWindows];
    if (!page) page = std::make_unique<Page>();
    end_.store(window + 1, std::memory_order_release);
    return window;
  }

  mutable std::mutex mutex_;
  std::array<std::unique_ptr<Page>, kPages> pages_;
  std::atomic<uint32_t> end_ = 1;
  std::deque<uint32_t> freed_;
};

}  // namespace weft::d3d12
