// Creating buffers, images and their views.
#include "vulkan/resource.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/bits.h"
#include "base/error.h"
#include "core/view_shape.h"
#include "vulkan/gpu.h"
#include "vulkan/stand_in.h"

namespace weft::vulkan {
namespace {

using core::Dimension;

constexpr VkDeviceSize kMapAlignment = 64;
/// Shaders read a constant buffer in whole vectors.
constexpr VkDeviceSize kVectorBytes = 16;

std::vector<Buffer::Layout> layOut(const core::ResourceDesc& desc) {
  if (desc.dimension == Dimension::Buffer) return {};
  const VkDeviceSize alignment = std::lcm(kMapAlignment, format::info(desc.format).blockBytes);
  std::vector<Buffer::Layout> levels;
  VkDeviceSize offset = 0;
  for (uint32_t mip = 0; mip < desc.mipLevels; ++mip) {
    const core::Extent extent = core::mipExtent(desc, mip);
    const VkDeviceSize rowPitch = format::rowBytes(desc.format, extent.width);
    const VkDeviceSize slicePitch = rowPitch * format::rowCount(desc.format, extent.height);
    levels.push_back({offset, rowPitch, slicePitch});
    offset += alignUp(slicePitch * extent.depth, alignment);
  }
  levels.push_back({offset});
  return levels;
}

// The host reads back what shaders write to a mapped buffer, and textures are only copied from.
Placement placementOf(const core::ResourceDesc& desc) {
  if (desc.memory == core::Memory::Device) return Placement::Device;
  const bool written = desc.usage.unorderedAccess || desc.usage.renderTarget;
  const bool streams = desc.memory == core::Memory::Upload && desc.dimension == Dimension::Buffer && !written;
  return streams ? Placement::Stream : Placement::Host;
}

VkImageType imageType(Dimension dimension) {
  if (dimension == Dimension::Texture1D) return VK_IMAGE_TYPE_1D;
  return dimension == Dimension::Texture2D ? VK_IMAGE_TYPE_2D : VK_IMAGE_TYPE_3D;
}

VkImageUsageFlags usageOf(const core::ResourceDesc& desc, const Storage& storage,
                          VkFormatFeatureFlags2 features) {
  VkImageUsageFlags usage =
      VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
  if (storage.isDepth()) return usage | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  // Part of a volume is cleared by drawing to it.
  const bool volumeWritten = desc.dimension == Dimension::Texture3D && desc.usage.unorderedAccess;
  if (desc.usage.renderTarget || desc.sampleCount > 1 || volumeWritten)
    usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  // An sRGB texture may ask for unordered access, but can have no such view.
  if (desc.usage.unorderedAccess && (features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) != 0)
    usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  return usage;
}

VkImageCreateFlags flagsOf(const core::ResourceDesc& desc, VkImageUsageFlags usage) {
  if (desc.dimension == Dimension::Texture3D)
    return (usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0 ? VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT : 0;
  const bool cube = desc.dimension == Dimension::Texture2D && desc.usage.shaderResource &&
                    desc.width == desc.height && desc.arraySize >= core::kCubeFaces && desc.sampleCount == 1;
  return cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0;
}

void checkCreatable(const Gpu& gpu, const core::ResourceDesc& desc, const VkImageCreateInfo& image) {
  const VkPhysicalDeviceImageFormatInfo2 info = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
      .pNext = image.pNext,
      .format = image.format,
      .type = image.imageType,
      .tiling = image.tiling,
      .usage = image.usage,
      .flags = image.flags};
  VkImageFormatProperties2 answer = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2};
  const VkResult result = vkGetPhysicalDeviceImageFormatProperties2(gpu.physical(), &info, &answer);
  const std::string_view name = format::info(desc.format).name;
  if (result == VK_ERROR_FORMAT_NOT_SUPPORTED)
    fail(ErrorCode::NotImplemented, "This GPU has no {} texture of this dimension and usage.", name);
  check(result, "vkGetPhysicalDeviceImageFormatProperties2");
  const VkImageFormatProperties& most = answer.imageFormatProperties;
  if ((most.sampleCounts & image.samples) == 0)
    failInvalid("This GPU has no {} texture with {} samples.", name, desc.sampleCount);
  if (desc.width > most.maxExtent.width || desc.height > most.maxExtent.height ||
      desc.depth > most.maxExtent.depth || desc.arraySize > most.maxArrayLayers ||
      desc.mipLevels > most.maxMipLevels) {
    fail(ErrorCode::OutOfMemory,
         "A {} texture on this GPU has at most {}x{}x{} texels, {} slices and {} levels.", name,
         most.maxExtent.width, most.maxExtent.height, most.maxExtent.depth, most.maxArrayLayers,
         most.maxMipLevels);
  }
}

}  // namespace

VkSampleCountFlags sampleCountsOf(const Gpu& gpu, Format format) {
  const core::ResourceDesc desc = {.dimension = Dimension::Texture2D, .format = format, .sampleCount = 2};
  const Storage storage = gpu.formats().storage(desc);
  VkImageFormatProperties most;
  const VkResult result =
      vkGetPhysicalDeviceImageFormatProperties(gpu.physical(), storage.format, VK_IMAGE_TYPE_2D,
                                               VK_IMAGE_TILING_OPTIMAL, usageOf(desc, storage, 0), 0, &most);
  return result == VK_SUCCESS ? most.sampleCounts : VkSampleCountFlags{VK_SAMPLE_COUNT_1_BIT};
}

Resource::~Resource() {
  if (expectsStandIns_) --gpu_.standIns_;
}

void Resource::expectStandIns() {
  const std::scoped_lock lock(standInMutex_);
  if (!std::exchange(expectsStandIns_, true)) ++gpu_.standIns_;
}

Resource& Resource::standIn(const StandInKey& key, const std::function<std::shared_ptr<Resource>()>& make) {
  const std::scoped_lock lock(standInMutex_);
  std::shared_ptr<Resource>& copy = standIns_[key];
  if (!copy) copy = make();
  return *copy;
}

Buffer::Buffer(Gpu& gpu, const core::ResourceDesc& desc)
    : Resource(gpu, desc),
      levels_(layOut(desc)),
      buffer_(gpu,
              alignUp(levels_.empty() ? desc.width : levels_.back().offset * desc.arraySize, kVectorBytes),
              placementOf(desc)) {}

Buffer::~Buffer() {
  for (const auto& [key, view] : views_) vkDestroyBufferView(gpu().handle(), view, nullptr);
}

Buffer::Layout Buffer::layout(uint32_t subresource) const {
  if (levels_.empty()) return {0, desc().width, desc().width};
  Layout level = levels_[subresource % desc().mipLevels];
  level.offset += subresource / desc().mipLevels * levels_.back().offset;
  return level;
}

core::Texels Buffer::map(uint32_t subresource) {
  if (data() == nullptr) failInvalid("A buffer in the GPU's own memory cannot be mapped.");
  const Layout level = layout(subresource);
  return {data() + level.offset, level.rowPitch, level.slicePitch};
}

VkBufferView Buffer::keptView(const ViewKey& key, size_t room) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = views_.find(key); found != views_.end()) return found->second;
  if (views_.size() >= room) return VK_NULL_HANDLE;
  return views_.emplace(key, createViewLocked(key)).first->second;
}

VkBufferView Buffer::createView(const ViewKey& key) {
  const std::scoped_lock lock(mutex_);
  return createViewLocked(key);
}

VkBufferView Buffer::createViewLocked(const ViewKey& key) {
  const auto [format, offset, bytes] = key;
  const bool writable =
      (gpu().formats().features(format).buffer & VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT) != 0;
  const VkBufferViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
      .buffer = writable ? handle() : buffer_.readOnlyTexels(gpu().allocator()),
      .format = format,
      .offset = offset,
      .range = bytes};
  VkBufferView created = VK_NULL_HANDLE;
  check(vkCreateBufferView(gpu().handle(), &info, nullptr, &created), "vkCreateBufferView");
  return created;
}

Image::Image(Gpu& gpu, const core::ResourceDesc& desc)
    : Resource(gpu, desc),
      storage_(gpu.formats().storage(desc)),
      viewFormats_(viewFormats(desc, storage_)),
      usage_(usageOf(desc, storage_, gpu.formats().features(storage_.format).image)) {
  create();
  try {
    memory_ = gpu.allocator().bind(image_);
  } catch (...) {
    vkDestroyImage(gpu.handle(), image_, nullptr);
    throw;
  }
}

Image::~Image() {
  for (const auto& [key, view] : views_) vkDestroyImageView(gpu().handle(), view, nullptr);
  vkDestroyImage(gpu().handle(), image_, nullptr);
}

void Image::create() {
  const bool casts = viewFormats_.size() > 1;
  const VkImageFormatListCreateInfo list = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                            .viewFormatCount = static_cast<uint32_t>(viewFormats_.size()),
                                            .pViewFormats = viewFormats_.data()};
  const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = casts ? &list : nullptr,
      .flags = flagsOf(desc(), usage_) | (casts ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0),
      .imageType = imageType(desc().dimension),
      .format = storage_.format,
      .extent = {desc().width, desc().height, desc().depth},
      .mipLevels = desc().mipLevels,
      .arrayLayers = desc().arraySize,
      .samples = static_cast<VkSampleCountFlagBits>(desc().sampleCount),
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = usage_};
  checkCreatable(gpu(), desc(), info);
  check(vkCreateImage(gpu().handle(), &info, nullptr, &image_), "vkCreateImage");
}

core::Texels Image::map(uint32_t /*subresource*/) {
  failInvalid("A texture in the GPU's own memory cannot be mapped.");
}

bool Image::allows(VkFormat format) const {
  return std::ranges::find(viewFormats_, format) != viewFormats_.end();
}

void Image::expectUnorderedView(const core::ShaderViewDesc& view) {
  if (writesThroughStandIn(*this, view, true)) expectStandIns();
}

VkImageView Image::view(const ViewKey& key) {
  const std::scoped_lock lock(mutex_);
  VkImageView& view = views_[key];
  if (view == VK_NULL_HANDLE) view = createView(key);
  return view;
}

VkImageView Image::createView(const ViewKey& key) const {
  // An sRGB view of a storage image is legal only because it names its own usage.
  VkImageViewUsageCreateInfo usage = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                      .usage = key.usage};
  const VkImageViewMinLodCreateInfoEXT clamp = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_MIN_LOD_CREATE_INFO_EXT,
                                                .minLod = key.minLod};
  if (key.minLod > 0) usage.pNext = &clamp;

  const bool volume = key.type == VK_IMAGE_VIEW_TYPE_3D;
  const auto component = [&](size_t c) { return static_cast<VkComponentSwizzle>(key.components[c]); };
  const VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .pNext = &usage,
      .image = image_,
      .viewType = key.type,
      .format = key.format,
      .components = {component(0), component(1), component(2), component(3)},
      .subresourceRange = {key.aspects, key.firstMip, key.mipCount, volume ? 0 : key.firstSlice,
                           volume ? 1 : key.sliceCount}};
  VkImageView view = VK_NULL_HANDLE;
  check(vkCreateImageView(gpu().handle(), &info, nullptr, &view), "vkCreateImageView");
  return view;
}

VkImageView Image::targetView(const core::TargetView& target) {
  return view(
      {.type = desc().dimension == Dimension::Texture1D ? VK_IMAGE_VIEW_TYPE_1D_ARRAY
                                                        : VK_IMAGE_VIEW_TYPE_2D_ARRAY,
       .format = viewFormat(storage_, target.format),
       .usage = usage_ & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
       .aspects = storage_.aspects,
       .firstMip = target.mip,
       .firstSlice = target.firstSlice,
       .sliceCount = target.sliceCount});
}

}  // namespace weft::vulkan
