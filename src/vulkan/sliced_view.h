// VK_EXT_image_sliced_view_of_3d, which Vulkan's headers declare only from version 1.3.241.
#pragma once

#include "vulkan/api.h"

namespace weft::vulkan {

constexpr const char* kSlicedViewExtension = "VK_EXT_image_sliced_view_of_3d";

struct SlicedViewFeatures {
  VkStructureType sType = static_cast<VkStructureType>(1000418000);
  void* pNext = nullptr;
  VkBool32 imageSlicedViewOf3D = VK_FALSE;
};

struct SlicedViewCreateInfo {
  VkStructureType sType = static_cast<VkStructureType>(1000418001);
  const void* pNext = nullptr;
  uint32_t sliceOffset = 0;
  uint32_t sliceCount = 0;
};

}  // namespace weft::vulkan
