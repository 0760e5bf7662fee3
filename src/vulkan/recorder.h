// The command buffer being filled, and the memory and objects that live until the GPU has run it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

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

/// One thread uses it at a time. Submissions are numbered from 1.
class Recorder {
 public:
  explicit Recorder(Gpu& gpu);
  /// Waits for what was submitted.
  ~Recorder();

  Gpu& gpu() const { return gpu_; }

  /// The open command buffer.
  VkCommandBuffer commands();
  /// The same, after a barrier that orders what follows after all earlier work. No rendering may be open.
  VkCommandBuffer commandsAfterBarrier();

  // Each lasts until the open submission has run. Offsets suit every usage.
  Scratch hostScratch(VkDeviceSize size);
  Scratch deviceScratch(VkDeviceSize size);
  VkDescriptorSet allocateSet(VkDescriptorSetLayout layout);
  void keep(std::shared_ptr<const void> object);
  /// Calls `action` once the open submission has run, before anyone is told that it has.
  void whenDone(std::function<void()> action);

  /// Submits what is recorded, makes its writes visible to the host, and returns its number.
  uint64_t submit();
  void wait(uint64_t submission);

 private:
  struct State;
  Gpu& gpu_;
  std::unique_ptr<State> state_;
};

}  // namespace weft::vulkan
