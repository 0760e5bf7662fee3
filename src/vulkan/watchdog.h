// Giving up a GPU that finishes nothing, for drivers that would wait for ever.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>

#include "base/timeout.h"
#include "vulkan/api.h"

namespace weft::vulkan {

/// Vulkan cannot stop work, nor let go of what running work uses. After this call, volk's functions destroy
/// and free nothing that belongs to a device which a Watchdog has given up.
void spareHungDevices();

struct HungDevice;

/// One for each GPU. Thread-safe.
class Watchdog {
 public:
  /// How long one call of the driver may wait.
  static constexpr std::chrono::nanoseconds kSlice = std::chrono::milliseconds(50);

  /// Measures, for one waiter, how long the GPU has finished nothing.
  class Stall {
   public:
    /// To be called after each wait in vain. Gives the GPU up once that has gone on for the whole timeout.
    bool outlasts(const Timeout& timeout, Watchdog& watchdog) noexcept;

   private:
    uint64_t progress_ = 0;
    std::chrono::steady_clock::time_point lastCall_;
    std::chrono::nanoseconds processorTime_{0};  ///< The process's, at the last call.
    std::chrono::nanoseconds length_{0};
  };

  /// Throws Error if WEFT_TIMEOUT is malformed.
  explicit Watchdog(bool software);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  void watch(VkDevice device);

  /// A driver that runs on the processor has longer by default, and only while the process gets to run.
  Timeout adjust(const Timeout& timeout) const;
  /// For waits that belong to no queue.
  const Timeout& timeout() const { return timeout_; }

  void noteProgress() { progress_.fetch_add(1, std::memory_order_relaxed); }
  /// Work without a timeout keeps this. All work waits in one line, so meanwhile none times out.
  std::shared_ptr<const void> exemption() const { return exemption_; }

  bool hasGivenUp() const { return exceeded_.load().count() != 0; }
  /// Throws ErrorCode::DeviceHung if it has.
  void check() const;

  /// Returns once the queue, which the caller has locked, is idle, or gives the GPU up after the timeout.
  /// False if it has been given up.
  bool awaitIdle(VkQueue queue, const Timeout& timeout) noexcept;

 private:
  void giveUp(const Timeout& timeout) noexcept;

  const bool software_;
  const Timeout timeout_;
  VkDevice device_ = VK_NULL_HANDLE;
  std::unique_ptr<HungDevice> entry_;  ///< Joins the list of them, for good, when it gives up.
  std::once_flag listed_;
  std::atomic<uint64_t> progress_ = 1;
  std::atomic<std::chrono::nanoseconds> exceeded_{};
  const std::shared_ptr<const void> exemption_ = std::make_shared<int>();
};

}  // namespace weft::vulkan
