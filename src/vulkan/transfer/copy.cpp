// Copies of every kind, and the first contents of resources.
#include <cstring>

#include "base/bits.h"
#include "vulkan/gpu.h"
#include "vulkan/transfer/blocks.h"
#include "vulkan/transfer/kernels.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

constexpr VkDeviceSize kWord = sizeof(uint32_t);

/// One end of a texture copy.
struct End {
  const core::CopyLocation& location;
  core::Box blocks;

  End(const core::CopyLocation& where, uint32_t x, uint32_t y, uint32_t z, const core::Extent& extent)
      : location(where), blocks{x / format().blockWidth, y / format().blockHeight, z, extent} {}

  const format::FormatInfo& format() const { return format::info(location.texelFormat()); }
  bool isImage() const { return vulkan::isImage(location.resource->desc()); }
  Region region() const { return {&Image::from(*location.resource), location.subresource, blocks}; }

  Rows rows() const {
    const Buffer& buffer = Buffer::from(*location.resource);
    const Buffer::Layout layout =
        buffer.desc().dimension == core::Dimension::Buffer
            ? Buffer::Layout{location.offset, location.rowPitch, location.slicePitch}
            : buffer.layout(location.subresource);
    const VkDeviceSize offset = layout.offset + VkDeviceSize{blocks.x} * format().blockBytes;
    return Rows{buffer.handle(), offset, layout.rowPitch, layout.slicePitch}.from(blocks.y, blocks.z);
  }
};

/// Vulkan copies between images that hold the same bytes, unless only one is of depth. It measures a copy in
/// the source's texels, which cannot describe a block that is cut off at only one end.
bool copiesStraight(const Region& to, const Region& from) {
  const Storage& a = to.image->storage();
  const Storage& b = from.image->storage();
  if (a.substitute != b.substitute || a.aspects != b.aspects) return false;
  const auto shortfall = [](const Region& region) {
    return std::pair(region.box.extent.width * region.format().blockWidth - region.extent().width,
                     region.box.extent.height * region.format().blockHeight - region.extent().height);
  };
  return shortfall(to) == shortfall(from);
}

/// Between a depth image and a colour one. No buffer can hold samples.
void copySamples(Transfers& transfers, const Region& to, const Region& from) {
  const uint32_t bytes = to.format().blockBytes;
  const auto keyOf = [&](const Region& region, VkImageUsageFlags usage) {
    const Storage& storage = region.image->storage();
    return Image::ViewKey{.format = storage.isDepth() ? storage.format : bitsFormat(bytes),
                          .usage = usage,
                          .aspects = storage.aspects,
                          .firstSlice = region.subresource};
  };
  const bool toDepth = to.image->storage().isDepth();
  const Image::ViewKey target =
      keyOf(to, toDepth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  const core::ResourceDesc& desc = to.image->desc();
  transfers.kernels().draw(
      transfers.recorder(), toDepth ? Kernel::BitsToDepth : Kernel::DepthToBits,
      from.image->view(keyOf(from, VK_IMAGE_USAGE_SAMPLED_BIT)),
      {to.image->view(target), target.format, {desc.width, desc.height}, desc.sampleCount}, {bytes});
}

void copyImages(Transfers& transfers, const Region& to, const Region& from) {
  Recorder& recorder = transfers.recorder();
  if (copiesStraight(to, from)) {
    const VkImageCopy copy = {from.layers(), from.offset(), to.layers(), to.offset(), from.extent()};
    return vkCmdCopyImage(recorder.commands(), from.image->handle(), VK_IMAGE_LAYOUT_GENERAL,
                          to.image->handle(), VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  }
  if (to.image->desc().sampleCount > 1) return copySamples(transfers, to, from);
  const Rows between = from.packedIn(recorder.deviceScratch(from.bytes()));
  download(transfers, between, from);
  recorder.commandsAfterBarrier();
  upload(transfers, to, between);
}

void enterGeneralLayout(Recorder& recorder, const Image& image) {
  const VkImageMemoryBarrier2 barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
      .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
      .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
      .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
      .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image.handle(),
      .subresourceRange = image.wholeRange()};
  const VkDependencyInfo dependency = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                       .imageMemoryBarrierCount = 1,
                                       .pImageMemoryBarriers = &barrier};
  vkCmdPipelineBarrier2(recorder.commands(), &dependency);
}

void zero(Transfers& transfers, Image& image) {
  Recorder& recorder = transfers.recorder();
  const core::ResourceDesc& desc = image.desc();
  const VkImageSubresourceRange range = image.wholeRange();
  if (image.storage().isDepth()) {
    const VkClearDepthStencilValue value = {};
    return vkCmdClearDepthStencilImage(recorder.commands(), image.handle(), VK_IMAGE_LAYOUT_GENERAL, &value,
                                       1, &range);
  }
  const format::FormatInfo& row = format::info(desc.format);
  if (!row.isCompressed()) {
    VkClearColorValue value = {};
    if (image.storage().substitute && row.type() == format::NumericType::Unorm && !row.channels[3].present())
      value.float32[3] = 1;
    return vkCmdClearColorImage(recorder.commands(), image.handle(), VK_IMAGE_LAYOUT_GENERAL, &value, 1,
                                &range);
  }
  constexpr VkDeviceSize kMaxZeros = VkDeviceSize{4} << 20;
  const Scratch zeros = recorder.deviceScratch(std::min(Region::whole(image, 0).bytes(), kMaxZeros));
  vkCmdFillBuffer(recorder.commands(), zeros.buffer, zeros.offset, zeros.size, 0);
  recorder.commandsAfterBarrier();
  for (uint32_t i = 0; i < desc.subresourceCount(); ++i) fill(transfers, Region::whole(image, i), zeros);
}

void initializeImage(Transfers& transfers, Image& image, std::span<const core::ConstTexels> data) {
  Recorder& recorder = transfers.recorder();
  enterGeneralLayout(recorder, image);
  if (data.empty()) return zero(transfers, image);
  for (uint32_t i = 0; i < data.size(); ++i) {
    const Region region = Region::whole(image, i);
    const Scratch staging = recorder.hostScratch(region.bytes());
    std::byte* to = staging.data;
    for (size_t z = 0; z < region.box.extent.depth; ++z) {
      for (size_t y = 0; y < region.box.extent.height; ++y, to += region.rowBytes())
        std::memcpy(to, data[i].data + z * data[i].slicePitch + y * data[i].rowPitch, region.rowBytes());
    }
    upload(transfers, region, region.packedIn(staging));
  }
}

void initializeBuffer(Recorder& recorder, const Buffer& buffer, std::span<const core::ConstTexels> data) {
  // The memory may have been another resource's.
  VkCommandBuffer commands = recorder.commandsAfterBarrier();
  if (data.empty()) return vkCmdFillBuffer(commands, buffer.handle(), 0, VK_WHOLE_SIZE, 0);
  const Scratch staging = recorder.hostScratch(buffer.size());
  const uint32_t bytes = buffer.desc().width;
  std::memcpy(staging.data, data[0].data, bytes);
  std::memset(staging.data + bytes, 0, buffer.size() - bytes);
  const VkBufferCopy copy = {staging.offset, 0, buffer.size()};
  vkCmdCopyBuffer(commands, staging.buffer, buffer.handle(), 1, &copy);
}

}  // namespace

Transfers::Transfers(Recorder& recorder) : recorder_(recorder), kernels_(Kernels::of(recorder.gpu())) {}

void Transfers::initialize(core::Resource& resource, std::span<const core::ConstTexels> data) {
  if (isImage(resource.desc())) return initializeImage(*this, Image::from(resource), data);
  initializeBuffer(recorder_, Buffer::from(resource), data);
}

void Transfers::run(const core::CopyBuffer& copy) {
  const VkBufferCopy region = {copy.source.offset, copy.destinationOffset, copy.source.size};
  vkCmdCopyBuffer(recorder_.commandsAfterBarrier(), bufferOf(copy.source),
                  Buffer::from(*copy.destination).handle(), 1, &region);
}

void Transfers::run(const core::WriteBuffer& write) {
  constexpr uint32_t kMaxUpdateBytes = 65536;
  const core::BufferRange& to = write.destination;
  VkCommandBuffer commands = recorder_.commandsAfterBarrier();
  if (to.offset % kWord == 0 && to.size % kWord == 0 && to.size <= kMaxUpdateBytes)
    return vkCmdUpdateBuffer(commands, bufferOf(to), to.offset, to.size, write.data);
  const Scratch staging = recorder_.hostScratch(to.size);
  std::memcpy(staging.data, write.data, to.size);
  const VkBufferCopy region = {staging.offset, to.offset, to.size};
  vkCmdCopyBuffer(commands, staging.buffer, bufferOf(to), 1, &region);
}

void Transfers::run(const core::CopyTexture& copy) {
  const core::Box& box = copy.sourceBox;
  const core::Extent blocks = inBlocks(copy.source.texelFormat(), box.extent);
  const End to(copy.destination, copy.x, copy.y, copy.z, blocks);
  const End from(copy.source, box.x, box.y, box.z, blocks);
  recorder_.commandsAfterBarrier();
  if (to.isImage() && from.isImage()) return copyImages(*this, to.region(), from.region());
  if (to.isImage()) return upload(*this, to.region(), from.rows());
  if (from.isImage()) return download(*this, to.rows(), from.region());
  copyRows(recorder_, to.rows(), from.rows(), VkDeviceSize{blocks.width} * from.format().blockBytes, blocks);
}

std::vector<std::byte> Transfers::read(const core::BufferRange& range) {
  if (range.size == 0) return {};
  const std::byte* bytes = Buffer::from(*range.buffer).data();
  std::shared_ptr<DeviceBuffer> staging;
  if (bytes != nullptr) {
    bytes += range.offset;
  } else {
    staging = std::make_shared<DeviceBuffer>(recorder_.gpu(), range.size, Placement::Host);
    recorder_.keep(staging);
    const VkBufferCopy region = {range.offset, 0, range.size};
    vkCmdCopyBuffer(recorder_.commandsAfterBarrier(), bufferOf(range), staging->handle(), 1, &region);
    bytes = staging->data();
  }
  recorder_.wait(recorder_.submit());
  return {bytes, bytes + range.size};
}

}  // namespace weft::vulkan
