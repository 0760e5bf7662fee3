// Recording the commands that fill or move texels: clears, copies and resolves (§5.6), and mip generation.
#include <algorithm>
#include <cstring>

#include "base/bits.h"
#include "core/checks.h"
#include "core/command_list.h"
#include "core/multisample.h"
#include "format/texel.h"

namespace weft::core {
namespace {

using format::FormatInfo;

/// Calls `record` with each rectangle that touches an image, cut down to it.
template <typename Record>
void forEachClearRect(const Extent& extent, std::span<const Rect> rects, Record record) {
  const Rect whole = {0, 0, static_cast<int32_t>(extent.width), static_cast<int32_t>(extent.height)};
  if (rects.empty()) record(whole);
  for (const Rect& rect : rects) {
    const Rect cut = {std::max(rect.left, 0), std::max(rect.top, 0), std::min(rect.right, whole.right),
                      std::min(rect.bottom, whole.bottom)};
    if (!cut.empty()) record(cut);
  }
}

bool isBuffer(const Resource& resource) { return resource.desc().dimension == Dimension::Buffer; }

bool overlap(uint64_t a, uint64_t b, uint64_t length) { return a < b + length && b < a + length; }

void checkBytes(std::string_view end, const Resource* buffer, uint64_t offset, uint64_t size) {
  if (buffer == nullptr || !isBuffer(*buffer)) failInvalid("The copy's {} must be a buffer.", end);
  if (offset + size <= buffer->desc().width) return;
  failInvalid("The copy's {} ends at byte {}, but the buffer has {}.", end, offset + size,
              buffer->desc().width);
}

/// The image at one end of a texture copy.
struct CopyImage {
  std::string_view end;
  const FormatInfo& format;
  Extent extent;

  Extent inBlocks(const Extent& texels) const {
    return {static_cast<uint32_t>(divideRoundingUp(uint64_t{texels.width}, format.blockWidth)),
            format::rowCount(format.format, texels.height), texels.depth};
  }

  /// The last block of a small mip reaches past its texels, and may be copied whole.
  void checkRegion(uint32_t x, uint32_t y, uint32_t z, const Extent& blocks) const {
    if (x % format.blockWidth != 0 || y % format.blockHeight != 0) {
      failInvalid("The copy's {} starts at ({}, {}), but must start at the corner of a {}x{} block.", end, x,
                  y, format.blockWidth, format.blockHeight);
    }
    const Extent available = inBlocks(extent);
    if (uint64_t{x / format.blockWidth} + blocks.width > available.width ||
        uint64_t{y / format.blockHeight} + blocks.height > available.height ||
        uint64_t{z} + blocks.depth > available.depth) {
      failInvalid("The copy's {} is {}x{}x{} texels at ({}, {}, {}), which does not fit in {}x{}x{}.", end,
                  uint64_t{blocks.width} * format.blockWidth, uint64_t{blocks.height} * format.blockHeight,
                  blocks.depth, x, y, z, extent.width, extent.height, extent.depth);
    }
  }
};

CopyImage checkedBufferImage(std::string_view end, const CopyLocation& location) {
  const Extent& extent = location.extent;
  const FormatInfo& row =
      checkFormat(location.format, format::Capability::Texture2D, "for texels in a buffer");
  checkRange("The width of an image in a buffer", extent.width, 1, kMaxTextureEdge);
  checkRange("The height of an image in a buffer", extent.height, 1, kMaxTextureEdge);
  checkRange("The depth of an image in a buffer", extent.depth, 1, kMaxVolumeEdge);
  const uint64_t rowBytes = format::rowBytes(row.format, extent.width);
  const uint64_t rows = format::rowCount(row.format, extent.height);
  const uint64_t sliceBytes = (rows - 1) * location.rowPitch + rowBytes;
  if (rows > 1 && location.rowPitch < rowBytes) {
    failInvalid("The row pitch of the copy's {} is {}, but a row takes {} bytes.", end, location.rowPitch,
                rowBytes);
  }
  if (extent.depth > 1 && location.slicePitch < sliceBytes) {
    failInvalid("The slice pitch of the copy's {} is {}, but a slice takes {} bytes.", end,
                location.slicePitch, sliceBytes);
  }
  checkBytes(end, location.resource, location.offset,
             uint64_t{extent.depth - 1} * location.slicePitch + sliceBytes);
  return {end, row, extent};
}

CopyImage checkedImage(std::string_view end, const CopyLocation& location) {
  if (location.resource == nullptr) failInvalid("The copy has no {}.", end);
  if (isBuffer(*location.resource)) return checkedBufferImage(end, location);
  const ResourceDesc& desc = location.resource->desc();
  if (location.subresource >= desc.subresourceCount()) {
    failInvalid("The copy's {} is subresource {}, but the texture has {}.", end, location.subresource,
                desc.subresourceCount());
  }
  return {end, format::info(desc.format), mipExtent(desc, location.subresource % desc.mipLevels)};
}

// §5.6.2, §19.5.15
void checkCopyFormats(const FormatInfo& destination, const FormatInfo& source) {
  if (destination.family == source.family) return;
  const auto holdsBitsOf = [](const FormatInfo& plain, const FormatInfo& packed) {
    using enum Format;
    return (packed.isCompressed() || packed.encoding == format::Encoding::SharedExponent) &&
           plain.blockBytes == packed.blockBytes &&
           (plain.family == R32Typeless || plain.family == R32G32Typeless ||
            plain.family == R16G16B16A16Typeless || plain.family == R32G32B32A32Typeless);
  };
  if (holdsBitsOf(destination, source) || holdsBitsOf(source, destination)) return;
  failInvalid("A copy from {} to {} would need a conversion; the formats must have the same typeless form.",
              source.name, destination.name);
}

void checkWholeBlocks(const CopyImage& source, const Box& box) {
  const auto whole = [](uint32_t start, uint32_t length, uint32_t block, uint32_t edge) {
    return length % block == 0 || start + length >= edge;
  };
  if (whole(box.x, box.extent.width, source.format.blockWidth, source.extent.width) &&
      whole(box.y, box.extent.height, source.format.blockHeight, source.extent.height)) {
    return;
  }
  failInvalid("The copy's source is {}x{} texels, but must be whole {}x{} blocks.", box.extent.width,
              box.extent.height, source.format.blockWidth, source.format.blockHeight);
}

void checkDistinct(const CopyTexture& copy) {
  const Resource& destination = *copy.destination.resource;
  const Resource& source = *copy.source.resource;
  if (isBuffer(destination) && isBuffer(source)) {
    if (&destination == &source) failInvalid("An image cannot be copied within one buffer.");
    return;
  }
  if (!isBuffer(destination) && !isBuffer(source) &&
      destination.desc().dimension != source.desc().dimension) {
    failInvalid("The copy's source and destination must be textures of the same dimension.");
  }
  const Box& box = copy.sourceBox;
  if (&destination == &source && copy.destination.subresource == copy.source.subresource &&
      overlap(copy.x, box.x, box.extent.width) && overlap(copy.y, box.y, box.extent.height) &&
      overlap(copy.z, box.z, box.extent.depth)) {
    failInvalid("The copy's source and destination overlap; copy through another texture.");
  }
}

void checkSameSamples(const ResourceDesc& destination, const ResourceDesc& source) {
  if (destination.sampleCount == source.sampleCount) return;
  failInvalid(
      "The copy's source has a sample count of {} and its destination {}, but they must match; resolve a "
      "multisampled texture to read it.",
      source.sampleCount, destination.sampleCount);
}

void validate(const CopyTexture& copy) {
  const CopyImage destination = checkedImage("destination", copy.destination);
  const CopyImage source = checkedImage("source", copy.source);
  checkCopyFormats(destination.format, source.format);
  const Box& box = copy.sourceBox;
  const Extent blocks = source.inBlocks(box.extent);
  source.checkRegion(box.x, box.y, box.z, blocks);
  checkWholeBlocks(source, box);
  destination.checkRegion(copy.x, copy.y, copy.z, blocks);
  checkDistinct(copy);
  checkSameSamples(copy.destination.resource->desc(), copy.source.resource->desc());
  if (copy.source.resource->desc().sampleCount > 1 &&
      (box.extent != source.extent || box.extent != destination.extent)) {
    failInvalid(
        "The copy is of {}x{} texels, but a multisampled subresource is copied only whole, to one of the "
        "same size.",
        box.extent.width, box.extent.height);
  }
}

/// The size of one end of a resolve.
Extent checkedResolveEnd(std::string_view end, const Resource* texture, uint32_t subresource, Format format) {
  if (texture == nullptr || texture->desc().dimension != Dimension::Texture2D)
    failInvalid("The resolve's {} must be a 2D texture.", end);
  const ResourceDesc& desc = texture->desc();
  if (subresource >= desc.subresourceCount()) {
    failInvalid("The resolve's {} is subresource {}, but the texture has {}.", end, subresource,
                desc.subresourceCount());
  }
  if (desc.format != format && desc.format != format::info(format).family) {
    failInvalid("The resolve's {} is {}, but must be the resolve's format, {}, or its typeless form.", end,
                format::info(desc.format).name, format::info(format).name);
  }
  return mipExtent(desc, subresource % desc.mipLevels);
}

// §5.6.6
void validate(const Resolve& resolve) {
  if (!canResolve(resolve.format)) {
    failInvalid(
        "The format {} cannot be resolved; use a render target format that is neither typeless nor of "
        "integers.",
        format::info(resolve.format).name);
  }
  const Extent to =
      checkedResolveEnd("destination", resolve.destination, resolve.destinationSubresource, resolve.format);
  const Extent from = checkedResolveEnd("source", resolve.source, resolve.sourceSubresource, resolve.format);
  if (resolve.source->desc().sampleCount == 1)
    failInvalid("The resolve's source is not multisampled; copy it instead.");
  checkRange("The sample count of the resolve's destination", resolve.destination->desc().sampleCount, 1, 1);
  if (to != from) {
    failInvalid("The resolve's source is {}x{} and its destination {}x{}, but their sizes must match.",
                from.width, from.height, to.width, to.height);
  }
}

// §5.6.3
void checkSameShape(const ResourceDesc& destination, const ResourceDesc& source) {
  if (destination.dimension != source.dimension) {
    failInvalid("A whole resource can be copied only to one of the same dimension.");
  }
  if (destination.mipLevels != source.mipLevels || destination.arraySize != source.arraySize) {
    failInvalid("The source has {} mip levels and {} slices, but the destination has {} and {}.",
                source.mipLevels, source.arraySize, destination.mipLevels, destination.arraySize);
  }
  checkCopyFormats(format::info(destination.format), format::info(source.format));
  checkSameSamples(destination, source);
  const auto blocks = [](const ResourceDesc& desc, uint32_t mip) {
    return CopyImage{.format = format::info(desc.format)}.inBlocks(mipExtent(desc, mip));
  };
  for (uint32_t mip = 0; mip < source.mipLevels; ++mip) {
    if (blocks(destination, mip) == blocks(source, mip)) continue;
    failInvalid("The source is {}x{}x{} and the destination {}x{}x{}, but their sizes must match.",
                source.width, source.height, source.depth, destination.width, destination.height,
                destination.depth);
  }
}

}  // namespace

void CommandList::clearRenderTarget(const TargetView& view, const std::array<float, 4>& color,
                                    std::span<const Rect> rects) {
  validateRenderTarget(view);
  forEachClearRect(targetExtent(view), rects,
                   [&](const Rect& rect) { commands_.emplace_back(ClearRenderTarget{view, color, rect}); });
}

void CommandList::clearDepthStencil(const TargetView& view, std::optional<float> depth,
                                    std::optional<uint8_t> stencil, std::span<const Rect> rects) {
  validateDepthStencil(view);
  const float value = depth.value_or(0);
  ClearDepthStencil clear = {
      .view = view,
      .clearDepth = depth && !view.readOnlyDepth,
      .clearStencil = stencil && !view.readOnlyStencil && format::info(view.format).hasStencil,
      .depth = value > 0 ? std::min(value, 1.0F) : 0,  // A NaN clears to 0.
      .stencil = stencil.value_or(0)};
  if (!clear.clearDepth && !clear.clearStencil) return;
  forEachClearRect(targetExtent(view), rects, [&](const Rect& rect) {
    clear.rect = rect;
    commands_.emplace_back(clear);
  });
}

void CommandList::clearUnorderedTexels(const UnorderedView& view, const std::array<std::byte, 16>& texel,
                                       std::span<const Rect> rects) {
  const Extent extent = isBuffer(*view.resource) ? Extent{view.desc.elementCount}
                                                 : mipExtent(view.resource->desc(), view.desc.firstMip);
  forEachClearRect(extent, rects,
                   [&](const Rect& rect) { commands_.emplace_back(ClearUnorderedView{view, texel, rect}); });
}

void CommandList::clearUnorderedView(const UnorderedView& view, const std::array<uint32_t, 4>& bits,
                                     std::span<const Rect> rects) {
  validate(view);
  std::array<uint32_t, 4> words = {};
  if (!isTyped(view.desc)) {
    words[0] = bits[0];
  } else {
    const auto& channels = format::info(view.desc.format).channels;
    for (size_t c = 0; c < channels.size(); ++c) {
      if (channels[c].present())
        words[channels[c].offset / 32] |= (bits[c] & lowBits(channels[c].bits)) << channels[c].offset % 32;
    }
  }
  clearUnorderedTexels(view, std::bit_cast<std::array<std::byte, 16>>(words), rects);
}

void CommandList::clearUnorderedView(const UnorderedView& view, const std::array<float, 4>& color,
                                     std::span<const Rect> rects) {
  validate(view);
  const format::NumericType type = format::info(view.desc.format).type();
  if (!isTyped(view.desc) || type == format::NumericType::Uint || type == format::NumericType::Sint)
    failInvalid(
        "Only a view of a FLOAT, UNORM or SNORM format can be cleared to floats; clear it to integers.");
  std::array<std::byte, 16> texel = {};
  format::packTexel(view.desc.format, format::toTexel(color), texel.data());
  clearUnorderedTexels(view, texel, rects);
}

void CommandList::writeBuffer(Resource& buffer, uint32_t offset, std::span<const std::byte> data) {
  checkBytes("destination", &buffer, offset, data.size());
  if (data.empty()) return;
  commands_.emplace_back(
      WriteBuffer{{&buffer, offset, static_cast<uint32_t>(data.size())}, arena_.copy(data).data()});
}

void CommandList::copyBuffer(const CopyBuffer& copy) {
  const BufferRange& source = copy.source;
  if (source.size == 0) return;
  checkBytes("source", source.buffer, source.offset, source.size);
  checkBytes("destination", copy.destination, copy.destinationOffset, source.size);
  if (copy.destination == source.buffer && overlap(copy.destinationOffset, source.offset, source.size)) {
    failInvalid("The copy's source and destination overlap; copy through another buffer.");
  }
  commands_.emplace_back(copy);
}

void CommandList::copyTexture(const CopyTexture& copy) {
  const Extent& extent = copy.sourceBox.extent;
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
  validate(copy);
  commands_.emplace_back(copy);
}

void CommandList::copyResource(Resource& destination, Resource& source) {
  if (&destination == &source) failInvalid("A resource cannot be copied to itself.");
  const ResourceDesc& desc = source.desc();
  checkSameShape(destination.desc(), desc);
  if (isBuffer(source)) return copyBuffer({&destination, 0, {&source, 0, desc.width}});
  for (uint32_t subresource = 0; subresource < desc.subresourceCount(); ++subresource) {
    commands_.emplace_back(
        CopyTexture{.destination = {&destination, subresource},
                    .source = {&source, subresource},
                    .sourceBox = {.extent = mipExtent(desc, subresource % desc.mipLevels)}});
  }
}

void CommandList::resolve(const Resolve& resolve) {
  validate(resolve);
  commands_.emplace_back(resolve);
}

void CommandList::generateMips(const ShaderView& view) {
  // Direct3D ignores the call for a view that cannot be filtered and drawn to.
  if (isBuffer(view.resource()) || view.desc().mipCount < 2 || !view.resource().desc().usage.renderTarget ||
      !format::info(view.desc().format).supports(format::Capability::MipGeneration)) {
    return;
  }
  commands_.emplace_back(GenerateMips{&view});
}

}  // namespace weft::core
