// A Vulkan driver that passes lavapipe off as hardware, and can lose its device or hang.
//
// Each copy of the file plays the part that its name gives: discrete.so, integrated.so or old.so.
// MOCK_LAVAPIPE is the path of lavapipe's library. Submissions fail while MOCK_LOSE_DEVICE is set. While
// MOCK_HANG is set they never finish, and a call that would then wait for ever, or free memory in use,
// aborts.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <type_traits>

namespace {

constexpr uint32_t kVendor = 0x1234;

template <typename Function>
Function lavapipe(const char* name) {
  static void* const library = dlopen(std::getenv("MOCK_LAVAPIPE"), RTLD_NOW | RTLD_NODELETE);
  return reinterpret_cast<Function>(dlsym(library, name));
}

PFN_vkGetPhysicalDeviceProperties realProperties;
PFN_vkGetPhysicalDeviceProperties2 realProperties2;
PFN_vkGetDeviceProcAddr realDeviceFunction;
PFN_vkQueueSubmit2 realSubmit;
PFN_vkQueueWaitIdle realWaitIdle;
PFN_vkFreeMemory realFree;
PFN_vkDestroyDevice realDestroy;
std::atomic<bool> hung = false;

void disguise(VkPhysicalDeviceProperties& properties) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&disguise), &self);
  const std::string part = std::filesystem::path(self.dli_fname).stem();
  std::snprintf(properties.deviceName, sizeof properties.deviceName, "Mock %s GPU", part.c_str());
  properties.deviceType =
      part == "integrated" ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  properties.vendorID = kVendor;
  properties.deviceID = properties.deviceType;
  if (part == "old") properties.apiVersion = VK_API_VERSION_1_1;
}

void getProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  realProperties(physical, properties);
  disguise(*properties);
}

void getProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* properties) {
  realProperties2(physical, properties);
  disguise(properties->properties);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo2* submissions, VkFence fence) {
  hung = std::getenv("MOCK_HANG") != nullptr;
  if (hung) return VK_SUCCESS;
  return std::getenv("MOCK_LOSE_DEVICE") ? VK_ERROR_DEVICE_LOST
                                         : realSubmit(queue, count, submissions, fence);
}

template <auto& kReal, typename... Arguments>
auto unlessHung(Arguments... arguments) {
  if (hung) std::abort();
  return kReal(arguments...);
}

template <typename Function>
PFN_vkVoidFunction replace(PFN_vkVoidFunction found, Function& real, std::type_identity_t<Function> own) {
  real = reinterpret_cast<Function>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(own);
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name);

PFN_vkVoidFunction intercept(std::string_view name, PFN_vkVoidFunction found) {
  if (!found) return nullptr;
  if (name == "vkGetPhysicalDeviceProperties") return replace(found, realProperties, getProperties);
  if (name.starts_with("vkGetPhysicalDeviceProperties2"))
    return replace(found, realProperties2, getProperties2);
  if (name == "vkGetDeviceProcAddr") return replace(found, realDeviceFunction, deviceFunction);
  if (name == "vkQueueSubmit2") return replace(found, realSubmit, submit);
  if (name == "vkQueueWaitIdle") return replace(found, realWaitIdle, unlessHung<realWaitIdle>);
  if (name == "vkFreeMemory") return replace(found, realFree, unlessHung<realFree>);
  if (name == "vkDestroyDevice") return replace(found, realDestroy, unlessHung<realDestroy>);
  return found;
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name) {
  return intercept(name, realDeviceFunction(device, name));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names.
extern "C" [[gnu::visibility("default")]] VkResult vk_icdNegotiateLoaderICDInterfaceVersion(
    uint32_t* version) {
  return lavapipe<VkResult (*)(uint32_t*)>(__func__)(version);
}

extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance,
                                                                                       const char* name) {
  return intercept(name, lavapipe<PFN_vkGetInstanceProcAddr>(__func__)(instance, name));
}
// NOLINTEND(readability-identifier-naming)
