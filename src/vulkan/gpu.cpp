// Opening a Vulkan device, and its one queue.
#include "vulkan/gpu.h"

#include "vulkan/device_features.h"
#include "vulkan/formats.h"
#include "vulkan/memory.h"
#include "vulkan/sampler.h"
#include "vulkan/uploads.h"
#include "vulkan/watchdog.h"

namespace weft::vulkan {
namespace {

VkDevice createDevice(VkPhysicalDevice physical, const DeviceFeatures& features) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = features.queueFamily(),
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features.chain(),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(features.extensions().size()),
      .ppEnabledExtensionNames = features.extensions().data()};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(physical, &info, nullptr, &device), "vkCreateDevice");
  return device;
}

}  // namespace

Gpu::Gpu(VkPhysicalDevice physical) : physical_(physical) {
  const DeviceFeatures features(physical);
  queueFamily_ = features.queueFamily();
  limits_ = features.limits();
  abilities_ = features.abilities();
  formats_ = std::make_unique<FormatTable>(physical);
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  watchdog_ = std::make_unique<Watchdog>(abilities_.software);

  device_ = createDevice(physical, features);
  watchdog_->watch(device_);
  try {
    vkGetDeviceQueue(device_, queueFamily_, 0, &queue_);
    allocator_ = std::make_unique<Allocator>(device_, memory);
    samplers_ = std::make_unique<SamplerPool>(*this);
    uploads_ = std::make_unique<Uploads>(*this);
  } catch (...) {
    release();
    throw;
  }
}

Gpu::~Gpu() { release(); }

void Gpu::release() {
  waitIdle();
  uploads_.reset();
  samplers_.reset();
  allocator_.reset();
  vkDestroyDevice(device_, nullptr);
}

void Gpu::submit(const VkSubmitInfo2& submission) {
  watchdog_->check();
  if (uploads_) uploads_->flush();
  const std::scoped_lock lock(queueMutex_);
  const VkResult result = vkQueueSubmit2(queue_, 1, &submission, VK_NULL_HANDLE);
  if (result == VK_ERROR_DEVICE_LOST) lost_ = true;
  check(result, "vkQueueSubmit2");
}

VkResult Gpu::waitIdle() {
  const bool idle = !watchdog_->hasGivenUp() && watchdog_->awaitIdle(queue_, watchdog_->timeout());
  return idle ? vkQueueWaitIdle(queue_) : VK_ERROR_DEVICE_LOST;
}

void Gpu::stop() {
  // The thread that calls exit() may be the one that holds the lock.
  if (const std::unique_lock lock(queueMutex_, std::try_to_lock); lock) waitIdle();
  lost_ = true;
}

void Gpu::abandon() {
  const std::scoped_lock lock(queueMutex_);
  waitIdle();
  lost_ = true;
}

// A failed call does not say which device it was made on, so after one each GPU asks its own queue.
bool Gpu::isLost() {
  if (const uint32_t losses = lossCount(); !lost_ && losses != lossesSeen_) {
    const std::scoped_lock lock(queueMutex_);
    if (waitIdle() == VK_ERROR_DEVICE_LOST) lost_ = true;
    lossesSeen_ = losses;
  }
  return lost_ || watchdog_->hasGivenUp();
}

}  // namespace weft::vulkan
