// The process's Vulkan instance, and the GPUs that it finds.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/gpu_module.h"
#include "vulkan/api.h"

namespace weft::vulkan {

class Gpu;

class Instance final : public core::GpuModule {
 public:
  /// It is never destroyed, because drivers may have shut down before a library's destructors run.
  static Instance& get();

  const core::GpuList& list() override { return list_; }
  std::unique_ptr<core::Device> createDevice(uint32_t index) override;
  uint64_t usedMemory(uint32_t index) override;

  /// Opens the GPU at first use, and again once it has been lost. Throws Error.
  std::shared_ptr<Gpu> open(uint32_t index);

 private:
  Instance();
  void create();
  void findGpus();
  void stop();

  VkInstance instance_ = VK_NULL_HANDLE;
  core::GpuList list_;
  std::vector<VkPhysicalDevice> physical_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Gpu>> open_;
};

}  // namespace weft::vulkan
