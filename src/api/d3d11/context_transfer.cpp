// Updates, copies, resolves and mip generation (§5.6).
#include <cmath>

#include "api/com/descriptions.h"
#include "api/d3d11/context.h"
#include "api/d3d11/debug_layer.h"
#include "api/d3d11/device.h"
#include "base/bits.h"
#include "debug/d3d11_messages.h"

namespace weft::d3d11 {
namespace {

enum class Access { Read, Write };

void checkWritable(const Resource& destination, const debug::Message& message) {
  if (destination.flags().usage != D3D11_USAGE_IMMUTABLE) return;
  debug::refuse(
      message,
      "The destination is IMMUTABLE, so the {} keeps its initial data. Make it with D3D11_USAGE_DEFAULT.",
      describeChild(destination));
}

/// Checks that a copy in the open batch may use the subresource, and lets Map know that it must wait for it.
void use(Resource& resource, UINT subresource, Access access, CommandStream& stream) {
  if (access == Access::Write) resource.mayAwaitCopy = true;
  if (resource.flags().usage != D3D11_USAGE_STAGING) return;
  Resource::Mapping& mapping = resource.mapping(subresource);
  if (mapping.mapped)
    failInvalid("The {}'s subresource {} is mapped; call Unmap first.",
                access == Access::Read ? "source" : "destination", subresource);
  stream.list();
  mapping.lastUse = stream.serial();
  if (access == Access::Write) mapping.lastWrite = stream.serial();
}

/// The region that a call names, which without a box is the whole subresource. Empty if the box is.
std::optional<core::Box> region(const Resource& resource, UINT subresource, const D3D11_BOX* box) {
  const core::ResourceDesc& shape = resource.shape();
  if (!box)
    return core::Box{.extent = resource.isBuffer() ? core::Extent{shape.width}
                                                   : core::mipExtent(shape, subresource % shape.mipLevels)};
  const core::Box part = com::toBox(*box);
  return part.extent.width != 0 ? std::optional(part) : std::nullopt;
}

void copyBuffer(CommandStream& stream, const Buffer& destination, uint32_t offset, const Buffer& source,
                uint32_t sourceOffset, uint32_t size) {
  destination.checkRange("The copy's destination", offset, size);
  source.checkRange("The copy's source", sourceOffset, size);
  core::BufferRange from = {source.storage().get(), source.storageOffset() + sourceOffset, size};
  // §5.6.2.1: the two ranges may overlap.
  if (&destination == &source && offset < sourceOffset + size && sourceOffset < offset + size) {
    const core::BufferRange between = stream.allocateUpload(size).range;
    stream.list().copyBuffer({between.buffer, between.offset, std::exchange(from, between)});
  }
  stream.list().copyBuffer({destination.storage().get(), destination.storageOffset() + offset, from});
}

void checkCopyable(const Resource& destination, const Resource& source) {
  if (destination.isBuffer() != source.isBuffer())
    failInvalid("The source and the destination are different types of resource.");
  const auto isCompressed = [](const Resource& each) {
    return format::info(each.shape().format).blockHeight > 1;
  };
  if (destination.device().GetFeatureLevel() < D3D_FEATURE_LEVEL_10_1 &&
      isCompressed(destination) != isCompressed(source))
    failInvalid("A copy between compressed and uncompressed formats needs feature level 10_1.");
}

void checkCopyFlags(UINT flags) {
  if (flags != 0 && flags != D3D11_COPY_NO_OVERWRITE && flags != D3D11_COPY_DISCARD)
    failInvalid("CopyFlags is {:#x}; it must be 0, NO_OVERWRITE or DISCARD.", flags);
}

/// Checked before the program's memory is read, since the box says how much of it there is.
void checkTextureBox(const core::ResourceDesc& shape, UINT subresource, const core::Box& box) {
  const format::FormatInfo& info = format::info(shape.format);
  const core::Extent size = core::mipExtent(shape, subresource % shape.mipLevels);
  if (box.x + box.extent.width > alignUp(size.width, info.blockWidth) ||
      box.y + box.extent.height > alignUp(size.height, info.blockHeight) ||
      box.z + box.extent.depth > size.depth) {
    failInvalid("The box ends at ({}, {}, {}), outside the subresource's {}x{}x{}.", box.x + box.extent.width,
                box.y + box.extent.height, box.z + box.extent.depth, size.width, size.height, size.depth);
  }
  // The last block of a small mip reaches past its texels.
  const auto cuts = [](uint32_t start, uint32_t length, uint32_t block, uint32_t edge) {
    return start % block != 0 || (length % block != 0 && start + length < edge);
  };
  if (cuts(box.x, box.extent.width, info.blockWidth, size.width) ||
      cuts(box.y, box.extent.height, info.blockHeight, size.height)) {
    failInvalid("The box is {}x{} texels at ({}, {}), but must be whole {}x{} blocks.", box.extent.width,
                box.extent.height, box.x, box.y, info.blockWidth, info.blockHeight);
  }
}

/// The bytes of a region with nothing between its rows.
struct PackedRegion {
  PackedRegion(const Resource& resource, const core::Extent& size)
      : format(resource.shape().format),
        extent(resource.isBuffer() ? core::Extent{size.width} : size),
        rowBytes(resource.isBuffer() ? size.width : format::rowBytes(format, size.width)),
        rows(resource.isBuffer() ? 1 : format::rowCount(format, size.height)) {}

  size_t bytes() const { return rowBytes * rows * extent.depth; }

  core::ConstTexels pack(core::ConstTexels source, std::byte* destination) const {
    std::byte* next = destination;
    for (uint32_t slice = 0; slice < extent.depth; ++slice) {
      for (uint32_t row = 0; row < rows; ++row)
        next = std::copy_n(source.data + slice * source.slicePitch + row * source.rowPitch, rowBytes, next);
    }
    return {destination, rowBytes, rowBytes * rows};
  }

  core::CopyLocation in(const core::BufferRange& range) const {
    return {.resource = range.buffer,
            .format = format,
            .extent = extent,
            .offset = range.offset,
            .rowPitch = static_cast<uint32_t>(rowBytes),
            .slicePitch = static_cast<uint32_t>(rowBytes * rows)};
  }

  core::Format format;
  core::Extent extent;
  size_t rowBytes;
  uint32_t rows;
};

/// The core copies only between distinct regions of textures of one dimension. Other copies pass through a
/// buffer.
void copyTexture(CommandStream& stream, core::CopyTexture copy, const Resource& destination,
                 const Resource& source) {
  const bool inPlace = &destination == &source && copy.destination.subresource == copy.source.subresource;
  if (inPlace || destination.shape().dimension != source.shape().dimension) {
    checkTextureBox(source.shape(), copy.source.subresource, copy.sourceBox);
    const PackedRegion packed(source, copy.sourceBox.extent);
    const core::CopyLocation between = packed.in(stream.allocateUpload(packed.bytes()).range);
    stream.list().copyTexture({.destination = between, .source = copy.source, .sourceBox = copy.sourceBox});
    copy.source = between;
    copy.sourceBox = {.extent = packed.extent};
  }
  stream.list().copyTexture(copy);
}

void checkUpdatable(const Resource& resource) {
  const uint32_t usage = resource.flags().usage;
  if (usage == D3D11_USAGE_DYNAMIC) failInvalid("The destination is DYNAMIC; write to it with Map.");
  if (usage == D3D11_USAGE_STAGING && resource.isBuffer())
    failInvalid("The destination is a STAGING buffer; write to it with Map.");
  if (resource.shape().sampleCount > 1)
    failInvalid("The destination is multisampled; clear it or draw to it.");
}

}  // namespace

void Context::updateBuffer(Buffer& buffer, const core::Box& box, const void* data, UINT flags) {
  const uint32_t size = box.extent.width;
  // Renaming happens now, before a predicate's value is known.
  if (buffer.isRenamable() && (size == buffer.size() || flags == D3D11_COPY_DISCARD) &&
      !stream_.isPredicated()) {
    std::memcpy(discard(buffer) + box.x, data, size);
    return;
  }
  const Upload upload = stream_.allocateUpload(size);
  std::memcpy(upload.data, data, size);
  stream_.list().copyBuffer({buffer.storage().get(), buffer.storageOffset() + box.x, upload.range});
  stream_.endCall();
}

void Context::updateTexture(Resource& texture, UINT subresource, const core::Box& box,
                            core::ConstTexels texels) {
  const PackedRegion packed(texture, box.extent);
  const Upload upload = stream_.allocateUpload(packed.bytes());
  packed.pack(texels, upload.data);
  stream_.list().copyTexture({{texture.storage().get(), subresource},
                              box.x,
                              box.y,
                              box.z,
                              packed.in(upload.range),
                              {.extent = box.extent}});
  stream_.endCall();
}

void Context::UpdateSubresource(ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                                const void* data, UINT rowPitch, UINT depthPitch) {
  update(__func__, destination, subresource, box, {static_cast<const std::byte*>(data), rowPitch, depthPitch},
         0);
}

void Context::UpdateSubresource1(ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                                 const void* data, UINT rowPitch, UINT depthPitch, UINT flags) {
  update(__func__, destination, subresource, box, {static_cast<const std::byte*>(data), rowPitch, depthPitch},
         flags);
}

void Context::update(const char* call, ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                     core::ConstTexels texels, UINT flags) {
  run<com::kNoFloats>(call, [&] {
    Resource& resource = Resource::from(device(), destination);
    debug::refusingAs(debug::kUpdateDestination, [&] { checkUpdatable(resource); });
    checkCopyFlags(flags);
    resource.checkSubresource(subresource);
    const std::optional<core::Box> part = region(resource, subresource, box);
    if (!part) return;
    required(texels.data, "source data");
    debug::refusingAs(debug::kUpdateBox, [&] {
      if (resource.isBuffer())
        return static_cast<Buffer&>(resource).checkRange("The box", part->x, part->extent.width);
      checkTextureBox(resource.shape(), subresource, *part);
    });
    if (recording_) {
      const PackedRegion packed(resource, part->extent);
      return recording_->add(&Context::update, call, destination, subresource, Array(box, 1),
                             packed.pack(texels, recording_->allocate(packed.bytes()).data()), flags);
    }
    checkWritable(resource, debug::kUpdateDestination);
    use(resource, subresource, Access::Write, stream_);
    if (resource.isBuffer()) return updateBuffer(static_cast<Buffer&>(resource), *part, texels.data, flags);
    updateTexture(resource, subresource, *part, texels);
  });
}

void Context::CopyResource(ID3D11Resource* destination, ID3D11Resource* source) {
  if (recording_) return defer(__func__, &Context::CopyResource, destination, source);
  record(__func__, [&](core::CommandList& list) {
    Resource& to = Resource::from(device(), destination);
    Resource& from = Resource::from(device(), source);
    checkCopyable(to, from);
    if (&to == &from) failInvalid("The source and the destination are the same resource.");
    checkWritable(to, debug::kCopyDestination);
    for (UINT i = 0; i < to.shape().subresourceCount(); ++i) use(to, i, Access::Write, stream_);
    for (UINT i = 0; i < from.shape().subresourceCount(); ++i) use(from, i, Access::Read, stream_);
    if (!to.isBuffer()) return list.copyResource(*to.storage(), *from.storage());

    const uint32_t size = from.shape().width;
    if (to.shape().width != size)
      failInvalid("The source has {} bytes and the destination {}; they must be equal.", size,
                  to.shape().width);
    copyBuffer(stream_, static_cast<Buffer&>(to), 0, static_cast<Buffer&>(from), 0, size);
  });
}

void Context::CopySubresourceRegion(ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y,
                                    UINT z, ID3D11Resource* source, UINT sourceSubresource,
                                    const D3D11_BOX* box) {
  copyRegion(__func__, destination, destinationSubresource, x, y, z, source, sourceSubresource, box, 0);
}

void Context::CopySubresourceRegion1(ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y,
                                     UINT z, ID3D11Resource* source, UINT sourceSubresource,
                                     const D3D11_BOX* box, UINT flags) {
  copyRegion(__func__, destination, destinationSubresource, x, y, z, source, sourceSubresource, box, flags);
}

void Context::copyRegion(const char* call, ID3D11Resource* destination, UINT destinationSubresource, UINT x,
                         UINT y, UINT z, ID3D11Resource* source, UINT sourceSubresource, const D3D11_BOX* box,
                         UINT flags) {
  if (recording_) {
    return defer(call, &Context::copyRegion, call, destination, destinationSubresource, x, y, z, source,
                 sourceSubresource, Array(box, 1), flags);
  }
  record(call, [&](core::CommandList&) {
    Resource& to = Resource::from(device(), destination);
    Resource& from = Resource::from(device(), source);
    checkCopyable(to, from);
    checkCopyFlags(flags);
    checkWritable(to, debug::kRegionDestination);
    debug::refusingAs(debug::kRegionDestinationSubresource,
                      [&] { to.checkSubresource(destinationSubresource); });
    debug::refusingAs(debug::kRegionSourceSubresource, [&] { from.checkSubresource(sourceSubresource); });
    use(to, destinationSubresource, Access::Write, stream_);
    use(from, sourceSubresource, Access::Read, stream_);
    const std::optional<core::Box> part = region(from, sourceSubresource, box);
    if (!part) return;
    if (to.isBuffer())
      return copyBuffer(stream_, static_cast<Buffer&>(to), x, static_cast<Buffer&>(from), part->x,
                        part->extent.width);
    const bool whole = (x | y | z) == 0 && part->extent == region(from, sourceSubresource, nullptr)->extent;
    if (!whole && ((to.flags().bind | from.flags().bind) & D3D11_BIND_DEPTH_STENCIL))
      failInvalid("A subresource of a texture made with D3D11_BIND_DEPTH_STENCIL is copied only whole.");
    copyTexture(stream_,
                {{to.storage().get(), destinationSubresource},
                 x,
                 y,
                 z,
                 {from.storage().get(), sourceSubresource},
                 *part},
                to, from);
  });
}

void Context::CopyStructureCount(ID3D11Buffer* destination, UINT offset, ID3D11UnorderedAccessView* view) {
  if (recording_) return defer(__func__, &Context::CopyStructureCount, destination, offset, view);
  record(__func__, [&](core::CommandList& list) {
    Buffer& buffer = required(unwrap<Buffer>(device(), destination), "destination");
    const core::BufferRange counter =
        required(unwrap<UnorderedAccessView>(device(), view), "view").core().counter;
    if (!counter.buffer)
      failInvalid("The view has no count; make it with D3D11_BUFFER_UAV_FLAG_APPEND or COUNTER.");
    if (offset % sizeof(UINT) != 0) failInvalid("The offset is {}; it must be a multiple of 4.", offset);
    buffer.checkRange("The count", offset, counter.size);
    checkWritable(buffer, debug::kCountDestination);
    use(buffer, 0, Access::Write, stream_);
    list.copyBuffer({buffer.storage().get(), buffer.storageOffset() + offset, counter});
  });
}

void Context::ResolveSubresource(ID3D11Resource* destination, UINT destinationSubresource,
                                 ID3D11Resource* source, UINT sourceSubresource, DXGI_FORMAT format) {
  if (recording_) {
    return defer(__func__, &Context::ResolveSubresource, destination, destinationSubresource, source,
                 sourceSubresource, format);
  }
  record(__func__, [&](core::CommandList& list) {
    const Resource& to = Resource::from(device(), destination);
    const Resource& from = Resource::from(device(), source);
    if (to.flags().usage != D3D11_USAGE_DEFAULT)
      failInvalid("The destination's Usage is {}; it must be DEFAULT.", to.flags().usage);
    list.resolve({to.storage().get(), destinationSubresource, from.storage().get(), sourceSubresource,
                  toFormat(format)});
  });
}

void Context::GenerateMips(ID3D11ShaderResourceView* view) {
  if (recording_) return defer(__func__, &Context::GenerateMips, view);
  record(__func__, [&](core::CommandList& list) {
    ShaderResourceView& object = required(unwrap<ShaderResourceView>(device(), view), "view");
    if (!(object.resource().flags().misc & D3D11_RESOURCE_MISC_GENERATE_MIPS)) {
      failInvalid(
          "The resource was made without D3D11_RESOURCE_MISC_GENERATE_MIPS, so its mips are left as they "
          "are.");
    }
    list.generateMips(object.current());
  });
}

void Context::SetResourceMinLOD(ID3D11Resource* resource, FLOAT lod) {
  if (recording_) return defer(__func__, &Context::SetResourceMinLOD, resource, lod);
  run(__func__, [&] {
    Resource& object = Resource::from(device(), resource);
    if (!(object.flags().misc & D3D11_RESOURCE_MISC_RESOURCE_CLAMP))
      failInvalid("The resource was made without D3D11_RESOURCE_MISC_RESOURCE_CLAMP.");
    if (std::isnan(lod) || lod < 0) failInvalid("MinLOD is {}; it must be at least 0.", lod);
    object.setMinLod(lod);
    dirty_ |= tableBits(SlotKind::ShaderResource);
  });
}

FLOAT Context::GetResourceMinLOD(ID3D11Resource* resource) {
  FLOAT lod = 0;
  run(__func__, [&] { lod = Resource::from(device(), resource).minLod(); });
  return lod;
}

}  // namespace weft::d3d11
