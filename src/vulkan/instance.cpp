// Finding the loader and the GPUs, and saying why one cannot be used.
#include "vulkan/instance.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "vulkan/device.h"
#include "vulkan/device_features.h"
#include "vulkan/exit.h"
#include "vulkan/gpu.h"
#include "vulkan/memory.h"
#include "vulkan/watchdog.h"

namespace weft::vulkan {
namespace {

core::GpuKind kindOf(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return core::GpuKind::Discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return core::GpuKind::Integrated;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return core::GpuKind::Software;
    default: return core::GpuKind::Virtual;
  }
}

std::string versionName(uint32_t version) {
  return fmt::format("{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
}

uint64_t largestLocalHeap(VkPhysicalDevice physical) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  uint64_t largest = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) largest = std::max(largest, heap.size);
  }
  return largest;
}

core::GpuInfo describe(VkPhysicalDevice physical) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);
  core::GpuInfo info = {.name = properties.deviceName,
                        .driver = "Vulkan " + versionName(properties.apiVersion),
                        .kind = kindOf(properties.deviceType),
                        .vendorId = properties.vendorID,
                        .deviceId = properties.deviceID};
  if (info.kind == core::GpuKind::Discrete || info.kind == core::GpuKind::Virtual)
    info.dedicatedMemory = largestLocalHeap(physical);
  if (properties.apiVersion < VK_API_VERSION_1_3) {
    info.problem = fmt::format("Its driver has {}, but Weft needs 1.3.", info.driver);
    return info;
  }
  try {
    const DeviceFeatures features(physical);
    const VkPhysicalDeviceVulkan12Properties driver = features.abilities().properties12;
    info.driver = fmt::format("{} {}, {}", driver.driverName, driver.driverInfo, info.driver);
    if (const std::vector<std::string> missing = features.missing(); !missing.empty())
      info.problem = fmt::format("Its Vulkan driver lacks {}.", fmt::join(missing, ", "));
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

}  // namespace

Instance& Instance::get() {
  static auto* const instance = new Instance;
  return *instance;
}

Instance::Instance() {
  try {
    create();
    findGpus();
  } catch (const Error& error) {
    list_.problem = error.what();
  }
}

void Instance::create() {
  if (volkInitialize() != VK_SUCCESS)
    fail(ErrorCode::NotFound, "The Vulkan loader, libvulkan.so.1, is not installed.");
  if (const uint32_t version = volkGetInstanceVersion(); version < VK_API_VERSION_1_3)
    fail(ErrorCode::NotFound, "The Vulkan loader has version {}, but Weft needs 1.3.", versionName(version));
  const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Weft", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  const VkResult result = vkCreateInstance(&info, nullptr, &instance_);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail(ErrorCode::NotFound, "No Vulkan driver is installed.");
  check(result, "vkCreateInstance");
  volkLoadInstance(instance_);
  spareHungDevices();
}

void Instance::findGpus() {
  uint32_t count = 0;
  const VkResult result = vkEnumeratePhysicalDevices(instance_, &count, nullptr);
  // The loader gives this error when every driver finds no hardware of its own.
  if (result != VK_ERROR_INITIALIZATION_FAILED) check(result, "vkEnumeratePhysicalDevices");
  if (result < VK_SUCCESS || count == 0) fail(ErrorCode::NotFound, "No Vulkan driver finds a GPU.");
  physical_.resize(count);
  check(vkEnumeratePhysicalDevices(instance_, &count, physical_.data()), "vkEnumeratePhysicalDevices");
  physical_.resize(count);
  open_.resize(count);
  for (VkPhysicalDevice physical : physical_) list_.gpus.push_back(describe(physical));
}

std::shared_ptr<Gpu> Instance::open(uint32_t index) {
  if (index >= list_.gpus.size())
    fail(ErrorCode::NotFound, "There is no GPU number {}; Vulkan finds {}.", index, list_.gpus.size());
  if (const core::GpuInfo& info = list_.gpus[index]; !info.problem.empty())
    fail(ErrorCode::NotFound, "{} cannot be used. {}", info.name, info.problem);
  if (isExiting()) fail(ErrorCode::DeviceLost, "The GPU cannot be used while the process exits.");
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Gpu>& gpu = open_[index];
  if (gpu && gpu->isLost()) gpu.reset();
  if (!gpu) gpu = std::make_shared<Gpu>(physical_[index]);
  stopAtExit([] { get().stop(); });
  return gpu;
}

void Instance::stop() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  for (const std::shared_ptr<Gpu>& gpu : open_) {
    if (gpu) gpu->stop();
  }
}

std::unique_ptr<core::Device> Instance::createDevice(uint32_t index) { return makeDevice(open(index)); }

uint64_t Instance::usedMemory(uint32_t index) {
  const std::scoped_lock lock(mutex_);
  return index < open_.size() && open_[index] ? open_[index]->allocator().localBytes() : 0;
}

}  // namespace weft::vulkan
