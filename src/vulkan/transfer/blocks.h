// Moving boxes of blocks between buffers and images, in the bytes of their DXGI format.
#pragma once

#include <algorithm>

#include "vulkan/recorder.h"
#include "vulkan/resource.h"

namespace weft::vulkan {

class Transfers;

/// A box of blocks in a buffer, with any alignment.
struct Rows {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize rowPitch = 0;
  VkDeviceSize slicePitch = 0;

  Rows from(uint32_t y, uint32_t z) const {
    return {buffer, offset + y * rowPitch + z * slicePitch, rowPitch, slicePitch};
  }
};

/// A box of one subresource, in blocks.
struct Region {
  Image* image = nullptr;
  uint32_t subresource = 0;
  core::Box box;

  static Region whole(Image& image, uint32_t subresource);

  const format::FormatInfo& format() const { return format::info(image->desc().format); }
  VkDeviceSize rowBytes() const { return VkDeviceSize{box.extent.width} * format().blockBytes; }
  VkDeviceSize bytes() const { return rowBytes() * box.extent.height * box.extent.depth; }

  VkImageSubresourceLayers layers() const;
  // In texels. A block that reaches past the edge is cut off there.
  VkOffset3D offset() const;
  VkExtent3D extent() const;

  /// The box tightly packed, from the start of `scratch`.
  Rows packedIn(const Scratch& scratch) const {
    return {scratch.buffer, scratch.offset, rowBytes(), rowBytes() * box.extent.height};
  }

  /// Cuts the box into whole slices or rows of at most `maxBytes`, which is at least a row, and calls
  /// `visit(part, y, z)` with each and its place in the box.
  template <typename Visit>
  void forEachPart(VkDeviceSize maxBytes, const Visit& visit) const {
    const core::Extent& all = box.extent;
    const VkDeviceSize rows = maxBytes / rowBytes();
    const auto height = static_cast<uint32_t>(std::min<VkDeviceSize>(rows, all.height));
    const auto depth = static_cast<uint32_t>(std::clamp<VkDeviceSize>(rows / all.height, 1, all.depth));
    for (uint32_t z = 0; z < all.depth; z += depth) {
      for (uint32_t y = 0; y < all.height; y += height) {
        const core::Extent extent = {all.width, std::min(height, all.height - y),
                                     std::min(depth, all.depth - z)};
        visit(Region{image, subresource, {box.x, box.y + y, box.z + z, extent}}, y, z);
      }
    }
  }
};

core::Extent inBlocks(Format format, const core::Extent& texels);

// None of these starts with a barrier, so that independent ones can share the caller's.
void copyRows(Recorder& recorder, const Rows& to, const Rows& from, VkDeviceSize rowBytes,
              const core::Extent& blocks);
void upload(Transfers& transfers, const Region& to, const Rows& from);
void download(Transfers& transfers, const Rows& to, const Region& from);
/// `pattern` is one block over and over, for at least a row.
void fill(Transfers& transfers, const Region& to, const Scratch& pattern);

}  // namespace weft::vulkan
