// The Vulkan format that holds each DXGI format on one GPU, and the substitutes for those that it lacks.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/resource.h"
#include "vulkan/api.h"

namespace weft::vulkan {

using core::Format;

/// The Vulkan format with the same bytes and channels, or undefined. A typeless format gives its UNORM or
/// FLOAT member, B8G8R8X8 gives B8G8R8A8, and all of the R24G8 and R32G8X24 families give a depth format.
VkFormat exactFormat(Format format);

/// How a texture's texels are kept.
struct Storage {
  VkFormat format = VK_FORMAT_UNDEFINED;  ///< The image's own.
  VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
  /// The DXGI format whose texels the image holds. It is the texture's own, unless `substitute` is set:
  ///
  ///   R32G32B32_*                            R32G32B32A32_* of the same type; the fourth word means nothing
  ///   A8, R8G8_B8G8, G8R8_G8B8, B4G4R4A4     R8G8B8A8_UNORM
  ///   B5G6R5, B5G5R5A1                       R16G16B16A16_UNORM
  ///   The R24G8 family                       D32_FLOAT_S8X24_UINT
  Format layout = Format::Unknown;
  bool substitute = false;  ///< Copies to and from anything else must convert.

  bool isDepth() const { return aspects != VK_IMAGE_ASPECT_COLOR_BIT; }
};

/// How a render target or depth-stencil format is drawn to. Channels keep their places in a substitute.
struct TargetFormat {
  VkFormat format = VK_FORMAT_UNDEFINED;
  /// The channels that the DXGI format has. Others must not be written, and blending must take alpha as 1.
  VkColorComponentFlags channels = 0;
  bool substitute = false;  ///< It is more precise than the DXGI format, or has more channels.
};

/// Immutable.
class FormatTable {
 public:
  struct Features {
    VkFormatFeatureFlags2 image = 0;  ///< With optimal tiling.
    VkFormatFeatureFlags2 buffer = 0;
  };

  explicit FormatTable(const std::function<Features(VkFormat)>& query);
  explicit FormatTable(VkPhysicalDevice physical);

  /// Of any format that this table or exactFormat() gives.
  Features features(VkFormat format) const;

  /// For a texture in device memory.
  Storage storage(const core::ResourceDesc& desc) const;
  /// It suits every texture that can have a target view of the format. Unknown gives undefined.
  TargetFormat target(Format format) const;
  bool canBlend(Format format) const {
    return (features(target(format).format).image & VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT) != 0;
  }
  /// Vulkan promises minimum and maximum filters only for formats of one channel.
  bool canReduce(VkFormat format) const {
    return has(format, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT);
  }

 private:
  bool has(VkFormat format, VkFormatFeatureFlags2 wanted) const;
  Storage storageFor(Format format, VkFormatFeatureFlags2 uses) const;

  std::map<VkFormat, Features> features_;
};

/// The format of a view of a texture that is kept in `storage`.
VkFormat viewFormat(const Storage& storage, Format view);

/// Every format that a view of the texture may have, the image's own first.
std::vector<VkFormat> viewFormats(const core::ResourceDesc& desc, const Storage& storage);

/// The unsigned integer format whose texels have this many bytes: 1, 2, 4, 8 or 16.
VkFormat bitsFormat(uint32_t bytes);

}  // namespace weft::vulkan
