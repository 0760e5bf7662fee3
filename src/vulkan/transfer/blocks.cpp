// Vulkan copies straight between a buffer and an image only if every pitch and offset is a whole number of
// blocks, and the image holds the format's own bytes. Anything else passes through packed scratch memory.
#include "vulkan/transfer/blocks.h"

#include <vector>

#include "base/bits.h"
#include "vulkan/transfer/recoding.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

/// No substitute is more than four times the size of its format.
constexpr VkDeviceSize kMaxPartBytes = Recoding::kMaxRecodedBytes / 4;

enum class Direction : uint8_t { ToImage, FromImage };

/// The same box, with pitches that are never stepped over made as simple as they can be.
Rows simplified(Rows rows, VkDeviceSize rowBytes, const core::Extent& blocks) {
  if (blocks.height == 1) rows.rowPitch = blocks.depth == 1 ? rowBytes : rows.slicePitch;
  if (blocks.depth == 1) rows.slicePitch = rows.rowPitch * blocks.height;
  return rows;
}

VkDeviceSize offsetAlignment(const Region& region) {
  return region.image->storage().isDepth() ? sizeof(uint32_t) : region.format().blockBytes;
}

bool copiesStraight(const Region& region, const Rows& rows) {
  return !needsRecoding(region.image->storage()) && rows.offset % offsetAlignment(region) == 0 &&
         rows.rowPitch % region.format().blockBytes == 0 && rows.slicePitch % rows.rowPitch == 0 &&
         rows.slicePitch <= INT32_MAX;
}

/// Rows and slices are `row` and `slice` blocks apart.
VkBufferImageCopy copyOf(const Region& region, VkDeviceSize offset, uint32_t row, uint32_t slice) {
  return {.bufferOffset = offset,
          .bufferRowLength = row * region.format().blockWidth,
          .bufferImageHeight = slice * region.format().blockHeight,
          .imageSubresource = region.layers(),
          .imageOffset = region.offset(),
          .imageExtent = region.extent()};
}

void record(VkCommandBuffer commands, Direction direction, const Region& region, VkBuffer buffer,
            const VkBufferImageCopy& copy) {
  if (direction == Direction::ToImage) {
    vkCmdCopyBufferToImage(commands, buffer, region.image->handle(), VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  } else {
    vkCmdCopyImageToBuffer(commands, region.image->handle(), VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &copy);
  }
}

void copyStraight(VkCommandBuffer commands, Direction direction, const Region& region, const Rows& rows) {
  record(commands, direction, region, rows.buffer,
         copyOf(region, rows.offset, rows.rowPitch / region.format().blockBytes,
                rows.slicePitch / rows.rowPitch));
}

void copyPlanes(Recorder& recorder, Direction direction, const Region& region, const Recoding& recoding,
                const Scratch& stored) {
  const Storage& storage = region.image->storage();
  VkBufferImageCopy copy = copyOf(region, stored.offset, region.box.extent.width, region.box.extent.height);
  if (storage.isDepth()) copy.imageSubresource.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
  record(recorder.commands(), direction, region, stored.buffer, copy);
  if (!storage.isDepth()) return;
  copy.bufferOffset += recoding.stencilOffset();
  copy.imageSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
  // The aspects may share memory, so two writes must not run together.
  record(direction == Direction::ToImage ? recorder.commandsAfterBarrier() : recorder.commands(), direction,
         region, stored.buffer, copy);
}

Recoding recodingOf(const Region& region) {
  return {region.format().format, region.image->storage(), region.bytes() / region.format().blockBytes};
}

void uploadPart(Transfers& transfers, const Region& to, const Rows& from) {
  Recorder& recorder = transfers.recorder();
  if (!needsRecoding(to.image->storage())) {
    const Rows packed = to.packedIn(recorder.deviceScratch(to.bytes()));
    copyRows(recorder, packed, from, to.rowBytes(), to.box.extent);
    return copyStraight(recorder.commandsAfterBarrier(), Direction::ToImage, to, packed);
  }
  const Recoding recoding = recodingOf(to);
  const Scratch own = recorder.deviceScratch(recoding.ownBytes());
  const Scratch stored = recorder.deviceScratch(recoding.storedBytes());
  copyRows(recorder, to.packedIn(own), from, to.rowBytes(), to.box.extent);
  recoding.toStored(transfers, own, stored);
  recorder.commandsAfterBarrier();
  copyPlanes(recorder, Direction::ToImage, to, recoding, stored);
}

Rows downloadPacked(Transfers& transfers, const Region& from) {
  Recorder& recorder = transfers.recorder();
  if (!needsRecoding(from.image->storage())) {
    const Rows packed = from.packedIn(recorder.deviceScratch(from.bytes()));
    copyStraight(recorder.commands(), Direction::FromImage, from, packed);
    return packed;
  }
  const Recoding recoding = recodingOf(from);
  const Scratch own = recorder.deviceScratch(recoding.ownBytes());
  const Scratch stored = recorder.deviceScratch(recoding.storedBytes());
  copyPlanes(recorder, Direction::FromImage, from, recoding, stored);
  recoding.toOwn(transfers, stored, own);
  return from.packedIn(own);
}

}  // namespace

core::Extent inBlocks(Format format, const core::Extent& texels) {
  return {divideRoundingUp(texels.width, format::info(format).blockWidth),
          format::rowCount(format, texels.height), texels.depth};
}

Region Region::whole(Image& image, uint32_t subresource) {
  const core::ResourceDesc& desc = image.desc();
  return {&image,
          subresource,
          {.extent = inBlocks(desc.format, core::mipExtent(desc, subresource % desc.mipLevels))}};
}

VkImageSubresourceLayers Region::layers() const {
  const uint32_t levels = image->desc().mipLevels;
  return {image->storage().aspects, subresource % levels, subresource / levels, 1};
}

VkOffset3D Region::offset() const {
  return {static_cast<int32_t>(box.x * format().blockWidth),
          static_cast<int32_t>(box.y * format().blockHeight), static_cast<int32_t>(box.z)};
}

VkExtent3D Region::extent() const {
  const core::Extent level = core::mipExtent(image->desc(), layers().mipLevel);
  const VkOffset3D start = offset();
  return {std::min(box.extent.width * format().blockWidth, level.width - start.x),
          std::min(box.extent.height * format().blockHeight, level.height - start.y), box.extent.depth};
}

void copyRows(Recorder& recorder, const Rows& to, const Rows& from, VkDeviceSize rowBytes,
              const core::Extent& blocks) {
  std::vector<VkBufferCopy> runs;
  for (uint32_t z = 0; z < blocks.depth; ++z) {
    for (uint32_t y = 0; y < blocks.height; ++y) {
      const VkBufferCopy row = {from.from(y, z).offset, to.from(y, z).offset, rowBytes};
      if (!runs.empty() && runs.back().srcOffset + runs.back().size == row.srcOffset &&
          runs.back().dstOffset + runs.back().size == row.dstOffset) {
        runs.back().size += rowBytes;
      } else {
        runs.push_back(row);
      }
    }
  }
  vkCmdCopyBuffer(recorder.commands(), from.buffer, to.buffer, runs.size(), runs.data());
}

void upload(Transfers& transfers, const Region& to, const Rows& from) {
  const Rows rows = simplified(from, to.rowBytes(), to.box.extent);
  if (copiesStraight(to, rows))
    return copyStraight(transfers.recorder().commands(), Direction::ToImage, to, rows);
  to.forEachPart(kMaxPartBytes, [&](const Region& part, uint32_t y, uint32_t z) {
    uploadPart(transfers, part, from.from(y, z));
  });
}

void download(Transfers& transfers, const Rows& to, const Region& from) {
  Recorder& recorder = transfers.recorder();
  const Rows rows = simplified(to, from.rowBytes(), from.box.extent);
  if (copiesStraight(from, rows)) return copyStraight(recorder.commands(), Direction::FromImage, from, rows);
  from.forEachPart(kMaxPartBytes, [&](const Region& part, uint32_t y, uint32_t z) {
    const Rows packed = downloadPacked(transfers, part);
    recorder.commandsAfterBarrier();
    copyRows(recorder, to.from(y, z), packed, part.rowBytes(), part.box.extent);
  });
}

void fill(Transfers& transfers, const Region& to, const Scratch& pattern) {
  to.forEachPart(pattern.size, [&](const Region& part, uint32_t /*y*/, uint32_t /*z*/) {
    upload(transfers, part, part.packedIn(pattern));
  });
}

}  // namespace weft::vulkan
