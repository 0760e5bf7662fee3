// What the adapter asks of a GPU, and what it switches on.
#pragma once

#include <string>
#include <vector>

#include "vulkan/gpu.h"

namespace weft::vulkan {

/// The extensions and features that a GPU has and the adapter uses. The GPU must have Vulkan 1.3.
class DeviceFeatures {
 public:
  explicit DeviceFeatures(VkPhysicalDevice physical);
  DeviceFeatures(const DeviceFeatures&) = delete;
  DeviceFeatures& operator=(const DeviceFeatures&) = delete;

  /// The names of what the adapter needs and the GPU lacks.
  std::vector<std::string> missing() const;
  Abilities abilities() const;

  /// A family that both draws and computes, or VK_QUEUE_FAMILY_IGNORED.
  uint32_t queueFamily() const { return queueFamily_; }
  const VkPhysicalDeviceLimits& limits() const { return properties_.properties.limits; }
  const std::vector<const char*>& extensions() const { return extensions_; }
  const VkPhysicalDeviceFeatures2& chain() const { return core_; }

 private:
  bool use(const char* extension);
  bool uses(const char* extension) const;
  void readFeatures(VkPhysicalDevice physical);
  void readProperties(VkPhysicalDevice physical);
  void dropUnusedFeatures();

  std::vector<VkExtensionProperties> available_;
  std::vector<const char*> extensions_;
  uint32_t queueFamily_ = VK_QUEUE_FAMILY_IGNORED;

  VkPhysicalDeviceFeatures2 core_{};
  VkPhysicalDeviceVulkan11Features core11_{};
  VkPhysicalDeviceVulkan12Features core12_{};
  VkPhysicalDeviceVulkan13Features core13_{};
  VkPhysicalDeviceRobustness2FeaturesEXT robustness_{};
  VkPhysicalDeviceCustomBorderColorFeaturesEXT borderColor_{};
  VkPhysicalDeviceBorderColorSwizzleFeaturesEXT borderSwizzle_{};
  VkPhysicalDeviceDepthClipEnableFeaturesEXT depthClip_{};
  VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback_{};
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisor_{};
  VkPhysicalDeviceImageViewMinLodFeaturesEXT minLod_{};
  VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock_{};
  VkPhysicalDeviceLineRasterizationFeaturesEXT lines_{};
  VkPhysicalDevicePrimitiveTopologyListRestartFeaturesEXT listRestart_{};
  VkPhysicalDeviceProvokingVertexFeaturesEXT provokingVertex_{};
  VkPhysicalDevice4444FormatsFeaturesEXT formats4444_{};
  VkPhysicalDeviceTexelBufferAlignmentFeaturesEXT texelAlignment_{};

  VkPhysicalDeviceProperties2 properties_{};
  VkPhysicalDeviceVulkan12Properties properties12_{};
  VkPhysicalDeviceVulkan13Properties properties13_{};
  VkPhysicalDevicePushDescriptorPropertiesKHR pushProperties_{};
  VkPhysicalDeviceTransformFeedbackPropertiesEXT feedbackProperties_{};
  VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT divisorProperties_{};
  VkPhysicalDeviceCustomBorderColorPropertiesEXT borderProperties_{};
  VkPhysicalDeviceSampleLocationsPropertiesEXT locationProperties_{};
};

}  // namespace weft::vulkan
