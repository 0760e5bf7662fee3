// The other tests' silence means something only if the validation layer is really listening.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <vulkan/vulkan_core.h>

#include "validation_log.h"

namespace weft::test {
namespace {

TEST(ValidationLayer, ItsMessagesReachTheTests) {
  if (!isValidated()) GTEST_SKIP() << "VK_INSTANCE_LAYERS does not name the layer.";
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  ASSERT_NE(loader, nullptr);
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(dlsym(loader, "vkCreateInstance"));
  const auto enumerate =
      reinterpret_cast<PFN_vkEnumeratePhysicalDevices>(dlsym(loader, "vkEnumeratePhysicalDevices"));
  const auto describe =
      reinterpret_cast<PFN_vkGetPhysicalDeviceFeatures2>(dlsym(loader, "vkGetPhysicalDeviceFeatures2"));
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  ASSERT_EQ(create(&info, nullptr, &instance), VK_SUCCESS);
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  ASSERT_GE(enumerate(instance, &count, &physical), VK_SUCCESS);
  EXPECT_EQ(takeValidationMessages(), "");

  VkPhysicalDeviceFeatures2 untyped = {};
  describe(physical, &untyped);
  EXPECT_THAT(takeValidationMessages(), testing::HasSubstr("VUID-VkPhysicalDeviceFeatures2-sType-sType"));
}

}  // namespace
}  // namespace weft::test
