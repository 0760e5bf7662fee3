// One Vulkan device, which all of a process's Direct3D devices on that GPU share.
#pragma once

#include <memory>
#include <mutex>

#include "vulkan/api.h"

namespace weft::vulkan {

class Allocator;
class FormatTable;

/// What a usable GPU may still lack, and the limits that the adapter works around.
struct Abilities {
  bool imageViewMinLod = false;
  bool borderColorSwizzle = false;
  bool doubles = false;
  bool stencilExport = false;
  bool interlock = false;
  bool smoothLines = false;
  bool rectangularLines = false;
  bool depthRangeUnrestricted = false;
  uint32_t maxPushDescriptors = 0;
};

/// Thread-safe.
class Gpu {
 public:
  explicit Gpu(VkPhysicalDevice physical);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  VkDevice handle() const { return device_; }
  VkPhysicalDevice physical() const { return physical_; }
  uint32_t queueFamily() const { return queueFamily_; }
  const VkPhysicalDeviceLimits& limits() const { return limits_; }
  const Abilities& abilities() const { return abilities_; }
  const FormatTable& formats() const { return *formats_; }
  Allocator& allocator() const { return *allocator_; }

  /// Everything goes to one queue, so a barrier orders a command after all that was submitted before it.
  void submit(const VkSubmitInfo2& submission);

 private:
  VkPhysicalDevice physical_;
  VkDevice device_ = VK_NULL_HANDLE;
  uint32_t queueFamily_ = 0;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::mutex queueMutex_;
  VkPhysicalDeviceLimits limits_{};
  Abilities abilities_;
  std::unique_ptr<FormatTable> formats_;
  std::unique_ptr<Allocator> allocator_;
};

}  // namespace weft::vulkan
