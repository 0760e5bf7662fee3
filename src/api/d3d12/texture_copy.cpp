// Turning Direct3D 12's texture copies into the core's.
#include "api/d3d12/texture_copy.h"

#include <algorithm>
#include <climits>

#include "api/com/descriptions.h"
#include "api/d3d12/resource.h"

namespace weft::d3d12 {
namespace {

using core::CopyLocation;
using core::Format;

/// One end of a copy.
struct End {
  CopyLocation location;
  Format format = Format::Unknown;
  core::Extent extent;
  /// Of a texture that has two. The core interleaves them.
  std::optional<uint32_t> plane;
};

End footprintEnd(const Resource& buffer, const D3D12_PLACED_SUBRESOURCE_FOOTPRINT& placed, const char* name) {
  const D3D12_SUBRESOURCE_FOOTPRINT& footprint = placed.Footprint;
  if (!buffer.isBuffer()) failInvalid("The {} is a texture, so its type must be SUBRESOURCE_INDEX.", name);
  if (footprint.RowPitch % D3D12_TEXTURE_DATA_PITCH_ALIGNMENT != 0 ||
      placed.Offset % D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT != 0) {
    const bool source = std::string_view(name) == "source";
    const debug::Message& pitch = source ? kSourcePitch : kDestinationPitch;
    const debug::Message& placement = source ? kSourcePlacement : kDestinationPlacement;
    debug::refuse(
        footprint.RowPitch % D3D12_TEXTURE_DATA_PITCH_ALIGNMENT != 0 ? pitch : placement,
        "The {}'s RowPitch is {} and its Offset {} in the {}, but they must be multiples of {} and {}; "
        "GetCopyableFootprints gives such values.",
        name, footprint.RowPitch, placed.Offset, label("buffer", buffer.watched().get()),
        D3D12_TEXTURE_DATA_PITCH_ALIGNMENT, D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT);
  }
  const Format format = toFormat(footprint.Format);
  const core::Extent extent = {footprint.Width, footprint.Height, footprint.Depth};
  if (!format::info(format).isSupported())
    failInvalid("The {}'s footprint has the format {}, which cannot be copied.", name,
                format::info(format).name);
  if (std::min({extent.width, extent.height, extent.depth}) == 0 ||
      std::max({extent.width, extent.height, extent.depth}) > core::kMaxTextureEdge) {
    failInvalid("The {}'s footprint is {}x{}x{}, but each edge must be from 1 to {}.", name, extent.width,
                extent.height, extent.depth, core::kMaxTextureEdge);
  }
  const uint64_t rows = format::rowCount(format, extent.height);
  const uint64_t rowBytes = format::rowBytes(format, extent.width);
  if (rows * extent.depth > 1 && footprint.RowPitch < rowBytes)
    failInvalid("The {}'s RowPitch is {}, but a row takes {} bytes.", name, footprint.RowPitch, rowBytes);
  const uint64_t size = (rows * extent.depth - 1) * footprint.RowPitch + rowBytes;
  const core::BufferRange range = buffer.range(placed.Offset, size);
  return {{range.buffer, 0, format, extent, range.offset, footprint.RowPitch,
           static_cast<uint32_t>(rows * footprint.RowPitch)},
          format,
          extent};
}

End endOf(const D3D12_TEXTURE_COPY_LOCATION& given, const char* name) {
  const Resource& resource = *Resource::from(given.pResource);
  if (number(given.Type) == D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT)
    return footprintEnd(resource, given.PlacedFootprint, name);
  if (number(given.Type) != D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX)
    failInvalid("The {}'s type is {}; it must be SUBRESOURCE_INDEX or PLACED_FOOTPRINT.", name,
                number(given.Type));
  if (resource.isBuffer()) failInvalid("The {} is a buffer, so its type must be PLACED_FOOTPRINT.", name);
  if (given.SubresourceIndex >= resource.subresourceCount()) {
    failInvalid("The {} is subresource {}, but the texture has {}.", name, given.SubresourceIndex,
                resource.subresourceCount());
  }
  const core::ResourceDesc& desc = resource.core().desc();
  const uint32_t subresource = given.SubresourceIndex % desc.subresourceCount();
  End end = {
      {&resource.core(), subresource}, desc.format, core::mipExtent(desc, subresource % desc.mipLevels)};
  if (planeCount(desc.format) > 1) end.plane = given.SubresourceIndex / desc.subresourceCount();
  return end;
}

/// The format in which the end's plane, or else its whole texels, would lie in a buffer.
const format::FormatInfo& copiedFormat(const End& end) {
  return format::info(end.plane ? planeFormat(end.format, *end.plane) : end.format);
}

/// Copies some bytes of each texel between two images in buffers. To the core, a texel is then a row of bytes
/// and a row of texels is a slice.
void copyBytesOfTexels(core::CommandList& commands, const CopyLocation& to, uint32_t toByte,
                       const CopyLocation& from, uint32_t fromByte, uint32_t bytes) {
  for (uint32_t row = 0; row < to.extent.height; row += core::kMaxVolumeEdge) {
    const core::Extent extent = {bytes, to.extent.width,
                                 std::min(to.extent.height - row, core::kMaxVolumeEdge)};
    const auto asBytes = [&](const CopyLocation& image, uint32_t byte) {
      return CopyLocation{.resource = image.resource,
                          .format = Format::R8Uint,
                          .extent = extent,
                          .offset = image.offset + row * image.rowPitch + byte,
                          .rowPitch = format::info(image.format).blockBytes,
                          .slicePitch = image.rowPitch};
    };
    commands.copyTexture({.destination = asBytes(to, toByte),
                          .source = asBytes(from, fromByte),
                          .sourceBox = {.extent = extent}});
  }
}

/// Copies to or from one plane by way of scratch buffers, in which its bytes can be picked out.
void copyPlane(Recording& recording, const End& to, const core::Box& toBox, const End& from,
               const core::Box& fromBox) {
  const End& planar = from.plane ? from : to;
  if (copiedFormat(to).blockBytes != copiedFormat(from).blockBytes || copiedFormat(to).isCompressed() ||
      copiedFormat(from).isCompressed()) {
    failInvalid(
        "A copy from {} to {} would need a conversion; GetCopyableFootprints gives each plane's format.",
        copiedFormat(from).name, copiedFormat(to).name);
  }
  if (to.location.resource->desc().sampleCount > 1 || from.location.resource->desc().sampleCount > 1)
    failNotImplemented("copying one plane of a multisampled texture; use CopyResource");
  const core::Extent& extent = fromBox.extent;
  if (extent.width > planar.extent.width || extent.height > planar.extent.height || extent.depth != 1) {
    failInvalid("The box is {}x{}x{}, which does not fit in {}x{}x1.", extent.width, extent.height,
                extent.depth, planar.extent.width, planar.extent.height);
  }
  core::CommandList& commands = recording.commands();
  const auto stage = [&](const End& end, const core::Box& box, uint32_t slot) {
    const uint32_t pitch = extent.width * format::info(end.format).blockBytes;
    const CopyLocation image = {
        &recording.scratch(slot, pitch * extent.height), 0, end.format, extent, 0, pitch};
    commands.copyTexture({.destination = image, .source = end.location, .sourceBox = box});
    return image;
  };
  const auto channel = [](const End& end) {
    return format::info(format::info(end.format).family).channels[end.plane.value_or(0)];
  };
  const auto firstByte = [&](const End& end) { return end.plane ? channel(end).offset / CHAR_BIT : 0; };
  const CopyLocation source = stage(from, fromBox, 0);
  const CopyLocation merged = stage(to, toBox, 1);
  const uint32_t bytes = channel(to.plane ? to : from).bits / CHAR_BIT;
  copyBytesOfTexels(commands, merged, firstByte(to), source, firstByte(from), bytes);
  commands.copyTexture({to.location, toBox.x, toBox.y, toBox.z, merged, {.extent = extent}});
}

}  // namespace

void copyTextureRegion(Recording& recording, const D3D12_TEXTURE_COPY_LOCATION& destination, uint32_t x,
                       uint32_t y, uint32_t z, const D3D12_TEXTURE_COPY_LOCATION& source,
                       const D3D12_BOX* box) {
  const End to = endOf(destination, "destination");
  const End from = endOf(source, "source");
  const core::Box region = box ? com::toBox(*box) : core::Box{.extent = from.extent};
  if (region.extent.width == 0) return;
  if (to.plane || from.plane) return copyPlane(recording, to, {x, y, z, region.extent}, from, region);
  recording.commands().copyTexture({to.location, x, y, z, from.location, region});
}

}  // namespace weft::d3d12
