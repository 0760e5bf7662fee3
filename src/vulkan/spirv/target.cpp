// Asks the driver which of Direct3D's rules for floats it can be told to keep.
#include "vulkan/gpu.h"
#include "vulkan/spirv/translator.h"

namespace weft::vulkan::spirv {

Target targetOf(const Gpu& gpu) {
  VkPhysicalDeviceFloatControlsProperties floats = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &floats};
  vkGetPhysicalDeviceProperties2(gpu.physical(), &properties);
  const bool independent = floats.denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  return {.doubles = gpu.abilities().doubles,
          .interlock = gpu.abilities().interlock,
          .sharesCoarseDerivatives = !gpu.abilities().software,
          .flushesDenormals = independent && floats.shaderDenormFlushToZeroFloat32 == VK_TRUE,
          .keepsDoubleDenormals = independent && floats.shaderDenormPreserveFloat64 == VK_TRUE,
          .keepsSpecialValues = floats.shaderSignedZeroInfNanPreserveFloat32 == VK_TRUE,
          .keepsSpecialDoubleValues = floats.shaderSignedZeroInfNanPreserveFloat64 == VK_TRUE};
}

}  // namespace weft::vulkan::spirv
