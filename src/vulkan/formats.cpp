// From DXGI's formats to Vulkan's.
#include "vulkan/formats.h"

#include <algorithm>

namespace weft::vulkan {
namespace {

using enum Format;

constexpr VkFormatFeatureFlags2 kSampled =
    VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
    VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
constexpr VkFormatFeatureFlags2 kDrawn =
    VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT;
constexpr VkFormatFeatureFlags2 kStored = VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT;
constexpr VkImageAspectFlags kBothAspects = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;

Storage substitute(Format layout) {
  return {.format = exactFormat(layout), .layout = layout, .substitute = true};
}

/// The member of the R32G32B32A32 family that has the type of one of the R32G32B32 family.
Format withFourthWord(Format format) {
  switch (format) {
    case R32G32B32Float: return R32G32B32A32Float;
    case R32G32B32Uint: return R32G32B32A32Uint;
    case R32G32B32Sint: return R32G32B32A32Sint;
    default: return R32G32B32A32Typeless;
  }
}

FormatTable::Features queryFeatures(VkPhysicalDevice physical, VkFormat format) {
  VkFormatProperties3 features = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
  VkFormatProperties2 properties = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, .pNext = &features};
  vkGetPhysicalDeviceFormatProperties2(physical, format, &properties);
  return {features.optimalTilingFeatures, features.bufferFeatures};
}

}  // namespace

VkFormat exactFormat(Format format) {
  switch (format) {
    case R32G32B32A32Typeless:
    case R32G32B32A32Float: return VK_FORMAT_R32G32B32A32_SFLOAT;
    case R32G32B32A32Uint: return VK_FORMAT_R32G32B32A32_UINT;
    case R32G32B32A32Sint: return VK_FORMAT_R32G32B32A32_SINT;
    case R32G32B32Typeless:
    case R32G32B32Float: return VK_FORMAT_R32G32B32_SFLOAT;
    case R32G32B32Uint: return VK_FORMAT_R32G32B32_UINT;
    case R32G32B32Sint: return VK_FORMAT_R32G32B32_SINT;
    case R16G16B16A16Typeless:
    case R16G16B16A16Unorm: return VK_FORMAT_R16G16B16A16_UNORM;
    case R16G16B16A16Snorm: return VK_FORMAT_R16G16B16A16_SNORM;
    case R16G16B16A16Uint: return VK_FORMAT_R16G16B16A16_UINT;
    case R16G16B16A16Sint: return VK_FORMAT_R16G16B16A16_SINT;
    case R16G16B16A16Float: return VK_FORMAT_R16G16B16A16_SFLOAT;
    case R32G32Typeless:
    case R32G32Float: return VK_FORMAT_R32G32_SFLOAT;
    case R32G32Uint: return VK_FORMAT_R32G32_UINT;
    case R32G32Sint: return VK_FORMAT_R32G32_SINT;
    case R8G8B8A8Typeless:
    case R8G8B8A8Unorm: return VK_FORMAT_R8G8B8A8_UNORM;
    case R8G8B8A8Snorm: return VK_FORMAT_R8G8B8A8_SNORM;
    case R8G8B8A8Uint: return VK_FORMAT_R8G8B8A8_UINT;
    case R8G8B8A8Sint: return VK_FORMAT_R8G8B8A8_SINT;
    case R8G8B8A8UnormSrgb: return VK_FORMAT_R8G8B8A8_SRGB;
    case R16G16Typeless:
    case R16G16Unorm: return VK_FORMAT_R16G16_UNORM;
    case R16G16Snorm: return VK_FORMAT_R16G16_SNORM;
    case R16G16Uint: return VK_FORMAT_R16G16_UINT;
    case R16G16Sint: return VK_FORMAT_R16G16_SINT;
    case R16G16Float: return VK_FORMAT_R16G16_SFLOAT;
    case R32Typeless:
    case R32Float: return VK_FORMAT_R32_SFLOAT;
    case R32Uint: return VK_FORMAT_R32_UINT;
    case R32Sint: return VK_FORMAT_R32_SINT;
    case R8G8Typeless:
    case R8G8Unorm: return VK_FORMAT_R8G8_UNORM;
    case R8G8Snorm: return VK_FORMAT_R8G8_SNORM;
    case R8G8Uint: return VK_FORMAT_R8G8_UINT;
    case R8G8Sint: return VK_FORMAT_R8G8_SINT;
    case R16Typeless:
    case R16Unorm: return VK_FORMAT_R16_UNORM;
    case R16Snorm: return VK_FORMAT_R16_SNORM;
    case R16Uint: return VK_FORMAT_R16_UINT;
    case R16Sint: return VK_FORMAT_R16_SINT;
    case R16Float: return VK_FORMAT_R16_SFLOAT;
    case R8Typeless:
    case R8Unorm: return VK_FORMAT_R8_UNORM;
    case R8Snorm: return VK_FORMAT_R8_SNORM;
    case R8Uint: return VK_FORMAT_R8_UINT;
    case R8Sint: return VK_FORMAT_R8_SINT;
    case R10G10B10A2Typeless:
    case R10G10B10XrBiasA2Unorm:
    case R10G10B10A2Unorm: return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
    case R10G10B10A2Uint: return VK_FORMAT_A2B10G10R10_UINT_PACK32;
    case R11G11B10Float: return VK_FORMAT_B10G11R11_UFLOAT_PACK32;
    case R9G9B9E5Sharedexp: return VK_FORMAT_E5B9G9R9_UFLOAT_PACK32;
    case B5G6R5Unorm: return VK_FORMAT_R5G6B5_UNORM_PACK16;
    case B5G5R5A1Unorm: return VK_FORMAT_A1R5G5B5_UNORM_PACK16;
    case B4G4R4A4Unorm: return VK_FORMAT_A4R4G4B4_UNORM_PACK16;
    case B8G8R8A8Typeless:
    case B8G8R8X8Typeless:
    case B8G8R8X8Unorm:
    case B8G8R8A8Unorm: return VK_FORMAT_B8G8R8A8_UNORM;
    case B8G8R8X8UnormSrgb:
    case B8G8R8A8UnormSrgb: return VK_FORMAT_B8G8R8A8_SRGB;
    case D16Unorm: return VK_FORMAT_D16_UNORM;
    case D32Float: return VK_FORMAT_D32_SFLOAT;
    case R24G8Typeless:
    case R24UnormX8Typeless:
    case X24TypelessG8Uint:
    case D24UnormS8Uint: return VK_FORMAT_D24_UNORM_S8_UINT;
    case R32G8X24Typeless:
    case R32FloatX8X24Typeless:
    case X32TypelessG8X24Uint:
    case D32FloatS8X24Uint: return VK_FORMAT_D32_SFLOAT_S8_UINT;
    case BC1Typeless:
    case BC1Unorm: return VK_FORMAT_BC1_RGBA_UNORM_BLOCK;
    case BC1UnormSrgb: return VK_FORMAT_BC1_RGBA_SRGB_BLOCK;
    case BC2Typeless:
    case BC2Unorm: return VK_FORMAT_BC2_UNORM_BLOCK;
    case BC2UnormSrgb: return VK_FORMAT_BC2_SRGB_BLOCK;
    case BC3Typeless:
    case BC3Unorm: return VK_FORMAT_BC3_UNORM_BLOCK;
    case BC3UnormSrgb: return VK_FORMAT_BC3_SRGB_BLOCK;
    case BC4Typeless:
    case BC4Unorm: return VK_FORMAT_BC4_UNORM_BLOCK;
    case BC4Snorm: return VK_FORMAT_BC4_SNORM_BLOCK;
    case BC5Typeless:
    case BC5Unorm: return VK_FORMAT_BC5_UNORM_BLOCK;
    case BC5Snorm: return VK_FORMAT_BC5_SNORM_BLOCK;
    case BC6HTypeless:
    case BC6HUf16: return VK_FORMAT_BC6H_UFLOAT_BLOCK;
    case BC6HSf16: return VK_FORMAT_BC6H_SFLOAT_BLOCK;
    case BC7Typeless:
    case BC7Unorm: return VK_FORMAT_BC7_UNORM_BLOCK;
    case BC7UnormSrgb: return VK_FORMAT_BC7_SRGB_BLOCK;
    default: return VK_FORMAT_UNDEFINED;
  }
}

VkFormat bitsFormat(uint32_t bytes) {
  switch (bytes) {
    case 1: return VK_FORMAT_R8_UINT;
    case 2: return VK_FORMAT_R16_UINT;
    case 4: return VK_FORMAT_R32_UINT;
    case 8: return VK_FORMAT_R32G32_UINT;
    case 16: return VK_FORMAT_R32G32B32A32_UINT;
    default: return VK_FORMAT_UNDEFINED;
  }
}

FormatTable::FormatTable(const std::function<Features(VkFormat)>& query) {
  for (const format::FormatInfo& row : format::allFormats()) {
    const VkFormat exact = exactFormat(row.format);
    if (exact != VK_FORMAT_UNDEFINED && !features_.contains(exact)) features_.emplace(exact, query(exact));
  }
}

FormatTable::FormatTable(VkPhysicalDevice physical)
    : FormatTable([&](VkFormat format) { return queryFeatures(physical, format); }) {}

FormatTable::Features FormatTable::features(VkFormat format) const {
  const auto found = features_.find(format);
  return found != features_.end() ? found->second : Features{};
}

bool FormatTable::has(VkFormat format, VkFormatFeatureFlags2 wanted) const {
  return (features(format).image & wanted) == wanted;
}

// Every substitute keeps each channel in its place. GPUs disagree on whether a swizzle moves the border
// colour, and a storage view can have none.
Storage FormatTable::storageFor(Format format, VkFormatFeatureFlags2 uses) const {
  Storage exact = {.format = exactFormat(format), .layout = format};
  switch (format::info(format).family) {
    case R32G32B32Typeless: return substitute(withFourthWord(format));
    case A8Unorm:
    case R8G8B8G8Unorm:
    case G8R8G8B8Unorm: return substitute(R8G8B8A8Unorm);
    case B4G4R4A4Unorm: return has(exact.format, uses) ? exact : substitute(R8G8B8A8Unorm);
    case B5G6R5Unorm:
    case B5G5R5A1Unorm: return has(exact.format, uses) ? exact : substitute(R16G16B16A16Unorm);
    case R24G8Typeless:
      if (!has(exact.format,
               VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT))
        exact = substitute(D32FloatS8X24Uint);
      [[fallthrough]];
    case R32G8X24Typeless: exact.aspects = kBothAspects; return exact;
    default:
      if (format::info(format).hasDepth) exact.aspects = VK_IMAGE_ASPECT_DEPTH_BIT;
      return exact;
  }
}

Storage FormatTable::storage(const core::ResourceDesc& desc) const {
  if (desc.usage.depthStencil && (desc.format == R32Typeless || desc.format == R16Typeless)) {
    return {.format = exactFormat(desc.format == R32Typeless ? D32Float : D16Unorm),
            .aspects = VK_IMAGE_ASPECT_DEPTH_BIT,
            .layout = desc.format};
  }
  // A pipeline knows only a target's DXGI format, so nothing else may decide how a target is kept.
  if (desc.usage.renderTarget || desc.sampleCount > 1) return storageFor(desc.format, kSampled | kDrawn);
  return storageFor(desc.format, desc.usage.unorderedAccess ? kSampled | kStored : kSampled);
}

TargetFormat FormatTable::target(Format format) const {
  const Storage kept = storageFor(format, kSampled | kDrawn);
  TargetFormat target = {.format = kept.format, .substitute = kept.substitute};
  const format::FormatInfo& row = format::info(format);
  for (uint32_t c = 0; c < row.channels.size() && !kept.isDepth(); ++c) {
    if (row.channels[c].present()) target.channels |= VK_COLOR_COMPONENT_R_BIT << c;
  }
  return target;
}

VkFormat viewFormat(const Storage& storage, Format view) {
  if (storage.isDepth()) return storage.format;
  if (format::info(view).family == R32G32B32Typeless) return exactFormat(withFourthWord(view));
  return storage.substitute ? storage.format : exactFormat(view);
}

// Drivers keep an image compressed if all of these can share the compression, so the list has no spare entry.
std::vector<VkFormat> viewFormats(const core::ResourceDesc& desc, const Storage& storage) {
  std::vector<VkFormat> formats = {storage.format};
  if (storage.isDepth()) return formats;
  const auto add = [&](VkFormat format) {
    if (std::ranges::find(formats, format) == formats.end()) formats.push_back(format);
  };
  for (const format::FormatInfo& row : format::allFormats()) {
    if (row.family == desc.format && !row.hasDepth) add(viewFormat(storage, row.format));
  }
  const uint32_t bytes = format::info(storage.layout).blockBytes;
  const format::FormatInfo& own = format::info(desc.format);
  // Samples are copied to and from depth as bits.
  if (desc.sampleCount > 1 && (own.family == R32Typeless || own.family == R16Typeless))
    add(bitsFormat(bytes));
  // A shader may declare 32-bit channels as integers.
  if (desc.usage.unorderedAccess && own.channels[0].bits == 32) add(bitsFormat(bytes));
  // Atomics are signed or not as the shader declares, and §5.3.9.5 lets a typeless texel be seen as a word.
  if (desc.usage.unorderedAccess && bytes == sizeof(uint32_t)) {
    if (own.isTypeless()) add(VK_FORMAT_R32_UINT);
    if (own.isTypeless() || own.family == R32Typeless) add(VK_FORMAT_R32_SINT);
    if (own.isTypeless()) add(VK_FORMAT_R32_SFLOAT);
  }
  return formats;
}

}  // namespace weft::vulkan
