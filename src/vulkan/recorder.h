// The command buffer being filled, and the memory and objects that live until the GPU has run it.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>

#include "base/timeout.h"
#include "vulkan/api.h"

namespace weft::vulkan {

class Gpu;

/// Part of a buffer that has every usage.
struct Scratch {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize size = 0;
  std::byte* data = nullptr;  ///< Null unless the host can reach it.
};

/// A descriptor set that later submissions may use too, if they keep() its owner.
struct LastingSet {
  VkDescriptorSet set = VK_NULL_HANDLE;
  std::shared_ptr<const void> owner;  ///< Null for a small set, which ends with the open submission.
};

/// One thread uses it at a time. Submissions are numbered from 1.
class Recorder {
 public:
  explicit Recorder(Gpu& gpu);
  /// Waits for what was submitted.
  ~Recorder();

  Gpu& gpu() const { return gpu_; }
  /// In place of the GPU's own. Nothing has been submitted yet.
  void setTimeout(const Timeout& timeout);

  /// The open command buffer.
  VkCommandBuffer commands() { return open_ != VK_NULL_HANDLE ? open_ : begin(); }
  /// The same, after a barrier that orders what follows after all earlier work. No rendering may be open.
  VkCommandBuffer commandsAfterBarrier();

  // Each lasts until the open submission has run. Offsets suit every usage.
  Scratch hostScratch(VkDeviceSize size);
  Scratch deviceScratch(VkDeviceSize size);
  LastingSet allocateSet(VkDescriptorSetLayout layout, std::span<const VkDescriptorPoolSize> sizes);
  void keep(std::shared_ptr<const void> object);

  /// Submits what is recorded, makes its writes visible to the host, and returns its number.
  /// With nothing recorded or kept, that is the number of the submission before.
  uint64_t submit();
  /// Whether the submission has run, within `timeout`. Frees what it kept. Throws
  /// ErrorCode::DeviceHung once the GPU has finished nothing for too long, over however many calls.
  bool wait(uint64_t submission, std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max());
  /// Returns once the GPU has no use for what any submission names, or is lost or hung.
  void drain() noexcept;
  /// The number that the open submission will have.
  uint64_t serial() const { return submitted_ + 1; }

 private:
  struct State;
  VkCommandBuffer begin();

  Gpu& gpu_;
  VkCommandBuffer open_ = VK_NULL_HANDLE;
  uint64_t submitted_ = 0;
  std::unique_ptr<State> state_;
};

}  // namespace weft::vulkan
