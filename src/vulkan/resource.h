// Buffers and images, and the Vulkan views of them that last as long as they do.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/resource.h"
#include "core/view.h"
#include "vulkan/formats.h"
#include "vulkan/memory.h"

namespace weft::vulkan {

class Gpu;

/// A Buffer or an Image. Thread-safe. Its contents start undefined, and an image's layout too.
class Resource : public core::Resource, public std::enable_shared_from_this<Resource> {
 public:
  struct StandInKey {
    Format format = Format::Unknown;
    uint32_t first = 0;  ///< A byte of a buffer, or a slice of a volume.
    uint32_t count = 0;  ///< Of elements or slices.
    uint32_t mip = 0;
    std::array<core::Swizzle, 4> swizzle{};
    auto operator<=>(const StandInKey&) const = default;
  };

  ~Resource() override;

  static Resource& from(core::Resource& resource) { return static_cast<Resource&>(resource); }

  Gpu& gpu() const { return gpu_; }

  /// Has draws and dispatches look for stand-ins for as long as this resource lives.
  void expectStandIns();
  Resource& standIn(const StandInKey& key, const std::function<std::shared_ptr<Resource>()>& make);

 protected:
  Resource(Gpu& gpu, const core::ResourceDesc& desc) : core::Resource(desc), gpu_(gpu) {}

 private:
  Gpu& gpu_;
  std::mutex standInMutex_;
  bool expectsStandIns_ = false;
  std::map<StandInKey, std::shared_ptr<Resource>> standIns_;
};

/// Whether the resource is an Image: a texture in device memory.
inline bool isImage(const core::ResourceDesc& desc) {
  return desc.dimension != core::Dimension::Buffer && desc.memory == core::Memory::Device;
}

/// A buffer, or a mappable texture in its DXGI format's own bytes. It has a VkBuffer to itself, with every
/// usage.
class Buffer final : public Resource {
 public:
  /// Rows and slices are tightly packed. The offset is a multiple of 64 and of the format's block.
  struct Layout {
    VkDeviceSize offset = 0;
    VkDeviceSize rowPitch = 0;
    VkDeviceSize slicePitch = 0;
  };

  /// Of a uniform and storage texel buffer, as far as the format allows each.
  struct ViewKey {
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkDeviceSize offset = 0;
    VkDeviceSize bytes = 0;
    auto operator<=>(const ViewKey&) const = default;
  };

  Buffer(Gpu& gpu, const core::ResourceDesc& desc);
  ~Buffer() override;

  static Buffer& from(core::Resource& resource) { return static_cast<Buffer&>(resource); }

  VkBuffer handle() const { return buffer_.handle(); }
  /// The resource's bytes, padded to a multiple of 16.
  VkDeviceSize size() const { return buffer_.size(); }
  /// Null in device memory. Reading an upload buffer here may be slow.
  std::byte* data() const { return buffer_.data(); }
  Layout layout(uint32_t subresource) const;
  core::Texels map(uint32_t subresource) override;

  /// Null if the view is new, and the buffer already keeps `room` others.
  VkBufferView keptView(const ViewKey& key, size_t room);
  /// The caller destroys it.
  VkBufferView createView(const ViewKey& key);

 private:
  VkBufferView createViewLocked(const ViewKey& key);

  std::vector<Layout> levels_;  ///< Of the first array slice, and then where the second starts.
  DeviceBuffer buffer_;
  std::mutex mutex_;
  std::map<ViewKey, VkBufferView> views_;
};

/// Every image can be copied to and from, and sampled. It can be drawn to if it is a target, is multisampled
/// or has a depth format. It can be a storage image if it has unordered access.
class Image final : public Resource {
 public:
  struct ViewKey {
    VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
    /// One of viewFormats().
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT;
    VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
    uint32_t firstMip = 0;
    uint32_t mipCount = 1;
    /// Of a volume, these are depth slices in an attachment or storage view, and 0 and 1 in a sampled one.
    uint32_t firstSlice = 0;
    uint32_t sliceCount = 1;
    /// Of a sampled view. Each is a VkComponentSwizzle.
    std::array<uint8_t, 4> components{};
    float minLod = 0;
    auto operator<=>(const ViewKey&) const = default;
  };

  Image(Gpu& gpu, const core::ResourceDesc& desc);
  ~Image() override;

  static Image& from(core::Resource& resource) { return static_cast<Image&>(resource); }

  VkImage handle() const { return image_; }
  const Storage& storage() const { return storage_; }
  VkImageUsageFlags usage() const { return usage_; }
  VkImageSubresourceRange wholeRange() const {
    return {storage_.aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
  }
  core::Texels map(uint32_t subresource) override;
  void expectUnorderedView(const core::ShaderViewDesc& view) override;

  /// Whether a view may have the format.
  bool allows(VkFormat format) const;
  VkImageView view(const ViewKey& key);
  /// An attachment with a layer for each slice, in FormatTable::target()'s format and with all its aspects.
  VkImageView targetView(const core::TargetView& target);

 private:
  void create();
  VkImageView createView(const ViewKey& key) const;

  Storage storage_;
  std::vector<VkFormat> viewFormats_;
  VkImageUsageFlags usage_ = 0;
  VkImage image_ = VK_NULL_HANDLE;
  Allocation memory_;
  std::mutex mutex_;
  std::map<ViewKey, VkImageView> views_;
};

/// The sample counts that a 2D target of the format can have.
VkSampleCountFlags sampleCountsOf(const Gpu& gpu, Format format);

/// Null for an empty slot.
inline VkBuffer bufferOf(const core::BufferRange& range) {
  return range.buffer != nullptr ? Buffer::from(*range.buffer).handle() : VK_NULL_HANDLE;
}

}  // namespace weft::vulkan
