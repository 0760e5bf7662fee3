// Clears of targets, which are load operations, and of unordered views, which must store exact bits.
#include <cmath>
#include <cstring>
#include <optional>

#include "base/bits.h"
#include "format/color.h"
#include "format/texel.h"
#include "vulkan/gpu.h"
#include "vulkan/transfer/blocks.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

using format::NumericType;
using Bytes = std::array<std::byte, 16>;

constexpr size_t kAlpha = 3;
constexpr VkDeviceSize kWord = sizeof(uint32_t);

/// Unused bits are 0, but a substitute holds 1 for a missing alpha.
VkClearColorValue valueOf(Format format, const Bytes& bytes, bool substitute) {
  format::Texel texel = format::unpackTexel(format, bytes.data());
  if (!substitute && !format::info(format).channels[kAlpha].present()) texel[kAlpha] = 0;
  return std::bit_cast<VkClearColorValue>(texel);
}

/// The value that is sure to put these bytes in the image, if there is one.
std::optional<VkClearColorValue> exactValue(const Storage& storage, const Bytes& bytes) {
  constexpr float kSmallestNormalHalf = 0x1p-14F;
  if (storage.substitute) return std::nullopt;
  if (bytes == Bytes{}) return VkClearColorValue{};
  for (const format::FormatInfo& row : format::allFormats()) {
    if (row.family != format::info(storage.layout).family || row.srgb ||
        !row.supports(format::Capability::RenderTarget) || exactFormat(row.format) != storage.format) {
      continue;
    }
    const format::Texel texel = format::unpackTexel(row.format, bytes.data());
    const auto survives = [](float value) {
      return value == 0 || (std::isfinite(value) && std::abs(value) >= kSmallestNormalHalf);
    };
    Bytes again{};
    format::packTexel(row.format, texel, again.data());
    if (again == bytes &&
        (row.type() != NumericType::Float || std::ranges::all_of(format::toColor(texel), survives)))
      return valueOf(row.format, bytes, false);
  }
  return std::nullopt;
}

/// The texel over and over, for `bytes` or a megabyte, which is more than a row.
Scratch patternOf(Recorder& recorder, const Bytes& texel, uint32_t texelBytes, VkDeviceSize bytes) {
  constexpr VkDeviceSize kMaxBytes = VkDeviceSize{1} << 20;
  Scratch pattern = recorder.hostScratch(std::min(bytes, kMaxBytes));
  pattern.size = std::min(bytes, kMaxBytes) / texelBytes * texelBytes;
  for (size_t at = 0; at < pattern.size; at += texelBytes)
    std::memcpy(pattern.data + at, texel.data(), texelBytes);
  return pattern;
}

void fillBuffer(Recorder& recorder, core::Resource& resource, VkDeviceSize offset, VkDeviceSize size,
                const Bytes& texel, uint32_t texelBytes) {
  VkCommandBuffer commands = recorder.commandsAfterBarrier();
  VkBuffer buffer = Buffer::from(resource).handle();
  std::array<std::byte, kWord> word{};
  for (size_t i = 0; i < word.size(); ++i) word[i] = texel[i % texelBytes];
  bool isWords = offset % kWord == 0 && size % kWord == 0;
  for (size_t i = kWord; i < texelBytes; ++i) isWords = isWords && texel[i] == word[i % kWord];
  if (isWords) return vkCmdFillBuffer(commands, buffer, offset, size, std::bit_cast<uint32_t>(word));

  const Scratch pattern = patternOf(recorder, texel, texelBytes, size);
  std::vector<VkBufferCopy> runs;
  for (VkDeviceSize at = 0; at < size; at += pattern.size)
    runs.push_back({pattern.offset, offset + at, std::min(pattern.size, size - at)});
  vkCmdCopyBuffer(commands, pattern.buffer, buffer, runs.size(), runs.data());
}

VkRect2D areaOf(const core::Rect& rect) {
  return {{rect.left, rect.top},
          {static_cast<uint32_t>(rect.right - rect.left), static_cast<uint32_t>(rect.bottom - rect.top)}};
}

VkRenderingAttachmentInfo attachmentOf(const core::TargetView& view, bool clears, const VkClearValue& value) {
  return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = Image::from(*view.resource).targetView(view),
          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
          .loadOp = clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
          .clearValue = value};
}

void renderNothing(Recorder& recorder, const VkRenderingInfo& rendering) {
  VkCommandBuffer commands = recorder.commandsAfterBarrier();
  vkCmdBeginRendering(commands, &rendering);
  vkCmdEndRendering(commands);
}

}  // namespace

// Direct3D's rounding is done here, so that the driver's has nothing left to decide.
VkClearColorValue clearValue(const Gpu& gpu, core::Format format, const std::array<float, 4>& color) {
  return valueOf(format, format::clearTexel(format, color), gpu.formats().target(format).substitute);
}

void Transfers::run(const core::ClearRenderTarget& clear) {
  const core::TargetView& view = clear.view;
  const VkRect2D area = areaOf(clear.rect);
  if (!isImage(view.resource->desc())) {
    const VkDeviceSize bytes = format::info(view.format).blockBytes;
    return fillBuffer(recorder_, *view.resource, view.byteOffset + area.offset.x * bytes,
                      area.extent.width * bytes, format::clearTexel(view.format, clear.color), bytes);
  }
  const VkRenderingAttachmentInfo color =
      attachmentOf(view, true, {.color = clearValue(recorder_.gpu(), view.format, clear.color)});
  renderNothing(recorder_, {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .renderArea = area,
                            .layerCount = view.sliceCount,
                            .colorAttachmentCount = 1,
                            .pColorAttachments = &color});
}

void Transfers::run(const core::ClearDepthStencil& clear) {
  const VkClearValue value = {.depthStencil = {clear.depth, clear.stencil}};
  const VkRenderingAttachmentInfo depth = attachmentOf(clear.view, clear.clearDepth, value);
  const VkRenderingAttachmentInfo stencil = attachmentOf(clear.view, clear.clearStencil, value);
  renderNothing(recorder_,
                {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                 .renderArea = areaOf(clear.rect),
                 .layerCount = clear.view.sliceCount,
                 .pDepthAttachment = &depth,
                 .pStencilAttachment = format::info(clear.view.format).hasStencil ? &stencil : nullptr});
}

void Transfers::run(const core::ClearUnorderedView& clear) {
  const core::ShaderViewDesc& view = clear.view.desc;
  core::Resource& resource = *clear.view.resource;
  const VkRect2D area = areaOf(clear.rect);
  if (!isImage(resource.desc())) {
    const VkDeviceSize bytes = core::elementBytes(view);
    return fillBuffer(recorder_, resource, view.byteOffset + area.offset.x * bytes, area.extent.width * bytes,
                      clear.texel, core::isTyped(view) ? bytes : kWord);
  }

  Image& image = Image::from(resource);
  const core::ResourceDesc& desc = image.desc();
  const bool volume = desc.dimension == core::Dimension::Texture3D;
  const core::Box box = {static_cast<uint32_t>(area.offset.x),
                         static_cast<uint32_t>(area.offset.y),
                         volume ? view.firstSlice : 0,
                         {area.extent.width, area.extent.height, volume ? view.sliceCount : 1}};
  const VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, view.firstMip, 1,
                                         volume ? 0 : view.firstSlice, volume ? 1 : view.sliceCount};
  VkCommandBuffer commands = recorder_.commandsAfterBarrier();
  if (box.extent == core::mipExtent(desc, view.firstMip)) {
    if (const auto value = exactValue(image.storage(), clear.texel))
      return vkCmdClearColorImage(commands, image.handle(), VK_IMAGE_LAYOUT_GENERAL, &*value, 1, &range);
  }
  Region region = {.image = &image, .box = box};
  const Scratch pattern = patternOf(recorder_, clear.texel, region.format().blockBytes, region.bytes());
  for (uint32_t layer = 0; layer < range.layerCount; ++layer) {
    region.subresource = desc.subresource(view.firstMip, range.baseArrayLayer + layer);
    fill(*this, region, pattern);
  }
}

}  // namespace weft::vulkan
