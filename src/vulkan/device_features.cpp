// Reading a GPU's extensions, features and properties.
#include "vulkan/device_features.h"

#include <algorithm>
#include <string_view>

namespace weft::vulkan {
namespace {

template <typename Head, typename Link>
void attach(Head& head, Link& link, VkStructureType type) {
  link.sType = type;
  chain(head, link);
}

uint32_t findQueueFamily(VkPhysicalDevice physical) {
  constexpr VkQueueFlags kWanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & kWanted) == kWanted) return i;
  }
  return VK_QUEUE_FAMILY_IGNORED;
}

}  // namespace

DeviceFeatures::DeviceFeatures(VkPhysicalDevice physical) : queueFamily_(findQueueFamily(physical)) {
  uint32_t count = 0;
  check(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr),
        "vkEnumerateDeviceExtensionProperties");
  available_.resize(count);
  check(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, available_.data()),
        "vkEnumerateDeviceExtensionProperties");
  readFeatures(physical);
  dropUnusedFeatures();
  readProperties(physical);
}

bool DeviceFeatures::use(const char* extension) {
  const bool found = std::ranges::any_of(available_, [&](const VkExtensionProperties& each) {
    return std::string_view(each.extensionName) == extension;
  });
  if (found) extensions_.push_back(extension);
  return found;
}

bool DeviceFeatures::uses(const char* extension) const {
  return std::ranges::find(extensions_, std::string_view(extension)) != extensions_.end();
}

void DeviceFeatures::readFeatures(VkPhysicalDevice physical) {
  core_.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  attach(core_, core11_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  attach(core_, core12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  attach(core_, core13_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  const auto want = [&](const char* extension, auto& features, VkStructureType type) {
    if (use(extension)) attach(core_, features, type);
  };
  want(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, robustness_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  want(VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME, borderColor_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT);
  want(VK_EXT_BORDER_COLOR_SWIZZLE_EXTENSION_NAME, borderSwizzle_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BORDER_COLOR_SWIZZLE_FEATURES_EXT);
  want(VK_EXT_DEPTH_CLIP_ENABLE_EXTENSION_NAME, depthClip_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_CLIP_ENABLE_FEATURES_EXT);
  want(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, feedback_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT);
  want(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME, divisor_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT);
  want(VK_EXT_IMAGE_VIEW_MIN_LOD_EXTENSION_NAME, minLod_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_VIEW_MIN_LOD_FEATURES_EXT);
  want(VK_EXT_FRAGMENT_SHADER_INTERLOCK_EXTENSION_NAME, interlock_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT);
  want(VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME, lines_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT);
  want(VK_EXT_PRIMITIVE_TOPOLOGY_LIST_RESTART_EXTENSION_NAME, listRestart_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT);
  want(VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME, provokingVertex_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT);
  want(VK_EXT_4444_FORMATS_EXTENSION_NAME, formats4444_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_4444_FORMATS_FEATURES_EXT);
  // Vulkan 1.3 implies it, but older validation layers look for the feature itself.
  want(VK_EXT_TEXEL_BUFFER_ALIGNMENT_EXTENSION_NAME, texelAlignment_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TEXEL_BUFFER_ALIGNMENT_FEATURES_EXT);
  use(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  use(VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME);
  use(VK_NV_FRAMEBUFFER_MIXED_SAMPLES_EXTENSION_NAME);
  use(VK_EXT_SAMPLE_LOCATIONS_EXTENSION_NAME);
  use(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
  vkGetPhysicalDeviceFeatures2(physical, &core_);
}

// These may cost something merely by being on, or bring rules of their own, such as that a geometry shader
// must write its points' size. The rest stay on.
void DeviceFeatures::dropUnusedFeatures() {
  VkPhysicalDeviceFeatures& core = core_.features;
  for (VkBool32* feature : {&core.shaderTessellationAndGeometryPointSize,
                            &core.sparseBinding,
                            &core.sparseResidencyBuffer,
                            &core.sparseResidencyImage2D,
                            &core.sparseResidencyImage3D,
                            &core.sparseResidency2Samples,
                            &core.sparseResidency4Samples,
                            &core.sparseResidency8Samples,
                            &core.sparseResidency16Samples,
                            &core.sparseResidencyAliased,
                            &core.shaderResourceResidency,
                            &core11_.protectedMemory,
                            &core12_.bufferDeviceAddress,
                            &core12_.bufferDeviceAddressCaptureReplay,
                            &core12_.bufferDeviceAddressMultiDevice,
                            &core12_.vulkanMemoryModel,
                            &core12_.vulkanMemoryModelDeviceScope,
                            &core12_.vulkanMemoryModelAvailabilityVisibilityChains,
                            &core12_.descriptorBindingUniformBufferUpdateAfterBind,
                            &core12_.descriptorBindingUniformTexelBufferUpdateAfterBind,
                            &core12_.descriptorBindingStorageTexelBufferUpdateAfterBind,
                            &core12_.descriptorBindingStorageBufferUpdateAfterBind,
                            &core13_.descriptorBindingInlineUniformBlockUpdateAfterBind}) {
    *feature = VK_FALSE;
  }
}

void DeviceFeatures::readProperties(VkPhysicalDevice physical) {
  properties_.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
  attach(properties_, properties12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  attach(properties_, properties13_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  const auto want = [&](const char* extension, auto& properties, VkStructureType type) {
    if (uses(extension)) attach(properties_, properties, type);
  };
  want(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, pushProperties_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR);
  want(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, feedbackProperties_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT);
  want(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME, divisorProperties_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT);
  want(VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME, borderProperties_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_PROPERTIES_EXT);
  want(VK_EXT_SAMPLE_LOCATIONS_EXTENSION_NAME, locationProperties_,
       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SAMPLE_LOCATIONS_PROPERTIES_EXT);
  vkGetPhysicalDeviceProperties2(physical, &properties_);
}

std::vector<std::string> DeviceFeatures::missing() const {
  std::vector<std::string> names;
  const auto need = [&](bool present, const char* name) {
    if (!present) names.emplace_back(name);
  };
  need(queueFamily_ != VK_QUEUE_FAMILY_IGNORED, "a graphics queue");
  need(uses(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME), VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
#define WEFT_NEED(features, name) need((features).name, #name)
  WEFT_NEED(core_.features, robustBufferAccess);
  WEFT_NEED(core_.features, fullDrawIndexUint32);
  WEFT_NEED(core_.features, imageCubeArray);
  WEFT_NEED(core_.features, independentBlend);
  WEFT_NEED(core_.features, geometryShader);
  WEFT_NEED(core_.features, tessellationShader);
  WEFT_NEED(core_.features, sampleRateShading);
  WEFT_NEED(core_.features, dualSrcBlend);
  WEFT_NEED(core_.features, multiDrawIndirect);
  WEFT_NEED(core_.features, drawIndirectFirstInstance);
  WEFT_NEED(core_.features, depthClamp);
  WEFT_NEED(core_.features, depthBiasClamp);
  WEFT_NEED(core_.features, fillModeNonSolid);
  WEFT_NEED(core_.features, multiViewport);
  WEFT_NEED(core_.features, samplerAnisotropy);
  WEFT_NEED(core_.features, textureCompressionBC);
  WEFT_NEED(core_.features, occlusionQueryPrecise);
  WEFT_NEED(core_.features, pipelineStatisticsQuery);
  WEFT_NEED(core_.features, vertexPipelineStoresAndAtomics);
  WEFT_NEED(core_.features, fragmentStoresAndAtomics);
  WEFT_NEED(core_.features, shaderImageGatherExtended);
  WEFT_NEED(core_.features, shaderStorageImageWriteWithoutFormat);
  WEFT_NEED(core_.features, shaderClipDistance);
  WEFT_NEED(core_.features, shaderCullDistance);
  WEFT_NEED(core11_, shaderDrawParameters);
  WEFT_NEED(core12_, samplerMirrorClampToEdge);
  WEFT_NEED(core12_, drawIndirectCount);
  WEFT_NEED(core12_, hostQueryReset);
  WEFT_NEED(core12_, descriptorBindingPartiallyBound);
  WEFT_NEED(core12_, shaderOutputLayer);
  WEFT_NEED(core12_, shaderOutputViewportIndex);
  WEFT_NEED(robustness_, robustBufferAccess2);
  WEFT_NEED(robustness_, robustImageAccess2);
  WEFT_NEED(robustness_, nullDescriptor);
  WEFT_NEED(borderColor_, customBorderColorWithoutFormat);
  WEFT_NEED(depthClip_, depthClipEnable);
  WEFT_NEED(feedback_, transformFeedback);
  WEFT_NEED(feedback_, geometryStreams);
  WEFT_NEED(divisor_, vertexAttributeInstanceRateDivisor);
  WEFT_NEED(divisor_, vertexAttributeInstanceRateZeroDivisor);
#undef WEFT_NEED
  // A view of a buffer may start at any element.
  need(properties13_.uniformTexelBufferOffsetSingleTexelAlignment ||
           properties13_.uniformTexelBufferOffsetAlignmentBytes == 1,
       "uniformTexelBufferOffsetSingleTexelAlignment");
  need(properties13_.storageTexelBufferOffsetSingleTexelAlignment ||
           properties13_.storageTexelBufferOffsetAlignmentBytes == 1,
       "storageTexelBufferOffsetSingleTexelAlignment");
  return names;
}

Abilities DeviceFeatures::abilities() const {
  const VkPhysicalDeviceFeatures& core = core_.features;
  Abilities has;
  has.software = properties_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  has.unifiedMemory =
      has.software || properties_.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  has.driver = properties12_.driverID;
  has.imageViewMinLod = minLod_.minLod;
  has.borderColorSwizzle = borderSwizzle_.borderColorSwizzle;
  has.borderColorSwizzleFromImage = borderSwizzle_.borderColorSwizzleFromImage;
  has.minMaxFilters = core12_.samplerFilterMinmax;
  has.doubles = core.shaderFloat64;
  has.interlock = interlock_.fragmentShaderPixelInterlock;
  has.smoothLines = lines_.smoothLines;
  has.rectangularLines = lines_.rectangularLines;
  has.bresenhamLines = lines_.bresenhamLines;
  has.wideLines = core.wideLines;
  has.logicOp = core.logicOp;
  has.listRestart =
      listRestart_.primitiveTopologyListRestart && listRestart_.primitiveTopologyPatchListRestart;
  has.mixedSamples = uses(VK_NV_FRAMEBUFFER_MIXED_SAMPLES_EXTENSION_NAME);
  has.readsClock = uses(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
  if (locationProperties_.variableSampleLocations)
    has.sampleLocationCounts = locationProperties_.sampleLocationSampleCounts;
  has.maxPushDescriptors = pushProperties_.maxPushDescriptors;
  has.maxVertexAttribDivisor = divisorProperties_.maxVertexAttribDivisor;
  has.maxCustomBorderSamplers = borderProperties_.maxCustomBorderColorSamplers;
  has.properties12 = properties12_;
  has.properties12.pNext = nullptr;
  has.transformFeedback = feedbackProperties_;
  has.transformFeedback.pNext = nullptr;
  return has;
}

}  // namespace weft::vulkan
