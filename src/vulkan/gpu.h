// One Vulkan device, which all of a process's Direct3D devices on that GPU share.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "vulkan/api.h"

namespace weft::vulkan {

class Allocator;
class FormatTable;
class SamplerPool;
class Uploads;
class Watchdog;

/// What a usable GPU may still lack, and the limits that the adapter works around.
struct Abilities {
  bool software = false;  ///< The driver runs on the processor.
  bool unifiedMemory = false;
  VkDriverId driver{};
  bool imageViewMinLod = false;
  bool borderColorSwizzle = false;
  bool borderColorSwizzleFromImage = false;
  bool minMaxFilters = false;
  bool doubles = false;
  bool interlock = false;
  bool smoothLines = false;
  bool rectangularLines = false;
  bool bresenhamLines = false;
  bool wideLines = false;
  bool logicOp = false;
  bool listRestart = false;  ///< Of patches too.
  bool mixedSamples = false;
  bool readsClock = false;                      ///< The host can ask for the GPU's time.
  VkSampleCountFlags sampleLocationCounts = 0;  ///< The counts whose positions each pipeline may choose.
  uint32_t maxPushDescriptors = 0;
  uint32_t maxVertexAttribDivisor = 0;
  uint32_t maxCustomBorderSamplers = 0;
  VkPhysicalDeviceVulkan12Properties properties12{};
  VkPhysicalDeviceTransformFeedbackPropertiesEXT transformFeedback{};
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
  SamplerPool& samplers() const { return *samplers_; }
  Uploads& uploads() const { return *uploads_; }
  Watchdog& watchdog() const { return *watchdog_; }

  /// Everything goes to one queue, so a barrier orders a command after all that was submitted before it.
  /// The first contents of every resource that exists by now are submitted ahead of it.
  void submit(const VkSubmitInfo2& submission);
  /// Whether some call has found the device lost or hung, which is for good.
  bool isLost();
  /// Lets what was submitted run, and counts the device as lost from then on.
  void stop();
  /// The same, for a thread that is not exiting.
  void abandon();
  /// Whether any resource may be seen through a stand-in.
  bool hasStandIns() const { return standIns_.load(std::memory_order_relaxed) != 0; }

 private:
  friend class Resource;
  void release();
  /// The caller has the queue to itself.
  VkResult waitIdle();

  VkPhysicalDevice physical_;
  VkDevice device_ = VK_NULL_HANDLE;
  uint32_t queueFamily_ = 0;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::mutex queueMutex_;
  std::atomic<bool> lost_ = false;
  std::atomic<uint32_t> lossesSeen_ = lossCount();
  std::atomic<uint32_t> standIns_ = 0;
  VkPhysicalDeviceLimits limits_{};
  Abilities abilities_;
  std::unique_ptr<Watchdog> watchdog_;
  std::unique_ptr<FormatTable> formats_;
  std::unique_ptr<Allocator> allocator_;
  std::unique_ptr<SamplerPool> samplers_;
  std::unique_ptr<Uploads> uploads_;
};

}  // namespace weft::vulkan
