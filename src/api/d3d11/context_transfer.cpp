// Updates, copies, resolves and mip generation (§5.6).
#include <cmath>

#include "api/d3d11/context.h"
#include "api/d3d11/convert.h"
#include "base/bits.h"

namespace weft::d3d11 {
namespace {

enum class Access { Read, Write };

/// Checks that a copy in the open batch may use the subresource, and lets Map know that it must wait for it.
void use(Resource& resource, UINT subresource, Access access, CommandStream& stream) {
  resource.checkSubresource(subresource);
  const D3D11_USAGE usage = resource.flags().usage;
  if (access == Access::Write && usage == D3D11_USAGE_IMMUTABLE) failInvalid("The destination is IMMUTABLE.");
  if (usage != D3D11_USAGE_STAGING) return;
  Resource::Mapping& mapping = resource.mapping(subresource);
  if (mapping.mapped)
    failInvalid("Subresource {} of the {} is mapped; call Unmap first.", subresource,
                access == Access::Read ? "source" : "destination");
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
  if (box->left >= box->right || box->top >= box->bottom || box->front >= box->back) return std::nullopt;
  return core::Box{box->left,
                   box->top,
                   box->front,
                   {box->right - box->left, box->bottom - box->top, box->back - box->front}};
}

// The core sees only the block that a renamed buffer lies in, so the buffer's own ends are checked here.
void checkBufferRange(const Buffer& buffer, uint32_t offset, uint32_t size) {
  if (uint64_t{offset} + size > buffer.size())
    failInvalid("{} bytes from offset {} run past the end of a buffer of {} bytes.", size, offset,
                buffer.size());
}

void copyBuffer(core::CommandList& list, const Buffer& destination, uint32_t offset, const Buffer& source,
                uint32_t sourceOffset, uint32_t size) {
  checkBufferRange(destination, offset, size);
  checkBufferRange(source, sourceOffset, size);
  list.copyBuffer({destination.storage().get(),
                   destination.storageOffset() + offset,
                   {source.storage().get(), source.storageOffset() + sourceOffset, size}});
}

void checkSameDimension(const Resource& destination, const Resource& source) {
  if (destination.shape().dimension != source.shape().dimension)
    failInvalid("The source and the destination are different types of resource.");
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
}

}  // namespace

void Context::updateBuffer(Buffer& buffer, const core::Box& box, const void* data) {
  const uint32_t size = box.extent.width;
  checkBufferRange(buffer, box.x, size);
  if (buffer.isRenamable() && size == buffer.size()) {
    std::memcpy(discard(buffer), data, size);
    return;
  }
  const Upload upload = stream_.allocateUpload(size);
  std::memcpy(upload.data, data, size);
  stream_.list().copyBuffer({buffer.storage().get(), buffer.storageOffset() + box.x, upload.range});
  stream_.endCall();
}

void Context::updateTexture(Resource& texture, UINT subresource, const core::Box& box,
                            core::ConstTexels texels) {
  checkTextureBox(texture.shape(), subresource, box);
  const core::Format format = texture.shape().format;
  const core::Extent extent = box.extent;
  const size_t rowBytes = format::rowBytes(format, extent.width);
  const uint32_t rows = format::rowCount(format, extent.height);
  const Upload upload = stream_.allocateUpload(rowBytes * rows * extent.depth);
  std::byte* next = upload.data;
  for (uint32_t slice = 0; slice < extent.depth; ++slice) {
    for (uint32_t row = 0; row < rows; ++row)
      next = std::copy_n(texels.data + slice * texels.slicePitch + row * texels.rowPitch, rowBytes, next);
  }
  const core::CopyLocation source = {.resource = upload.range.buffer,
                                     .format = format,
                                     .extent = extent,
                                     .offset = upload.range.offset,
                                     .rowPitch = static_cast<uint32_t>(rowBytes),
                                     .slicePitch = static_cast<uint32_t>(rowBytes * rows)};
  stream_.list().copyTexture(
      {{texture.storage().get(), subresource}, box.x, box.y, box.z, source, {.extent = extent}});
  stream_.endCall();
}

void Context::UpdateSubresource(ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                                const void* data, UINT rowPitch, UINT depthPitch) {
  com::guard(__func__, [&] {
    Resource& resource = Resource::from(device(), destination);
    if (resource.flags().usage == D3D11_USAGE_DYNAMIC)
      failInvalid("The destination is DYNAMIC; write to it with Map.");
    if (resource.shape().sampleCount > 1)
      failInvalid("The destination is multisampled; clear it or draw to it.");
    use(resource, subresource, Access::Write, stream_);
    const std::optional<core::Box> part = region(resource, subresource, box);
    if (!part) return;
    const std::byte* bytes = &required(static_cast<const std::byte*>(data), "source data");
    if (resource.isBuffer()) {
      updateBuffer(static_cast<Buffer&>(resource), *part, bytes);
    } else {
      updateTexture(resource, subresource, *part, {bytes, rowPitch, depthPitch});
    }
  });
}

void Context::CopyResource(ID3D11Resource* destination, ID3D11Resource* source) {
  record(__func__, [&](core::CommandList& list) {
    Resource& to = Resource::from(device(), destination);
    Resource& from = Resource::from(device(), source);
    checkSameDimension(to, from);
    if (&to == &from) failInvalid("The source and the destination are the same resource.");
    for (UINT i = 0; i < to.shape().subresourceCount(); ++i) use(to, i, Access::Write, stream_);
    for (UINT i = 0; i < from.shape().subresourceCount(); ++i) use(from, i, Access::Read, stream_);
    if (!to.isBuffer()) return list.copyResource(*to.storage(), *from.storage());

    const uint32_t size = from.shape().width;
    if (to.shape().width != size)
      failInvalid("The source has {} bytes and the destination {}; they must be equal.", size,
                  to.shape().width);
    copyBuffer(list, static_cast<Buffer&>(to), 0, static_cast<Buffer&>(from), 0, size);
  });
}

void Context::CopySubresourceRegion(ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y,
                                    UINT z, ID3D11Resource* source, UINT sourceSubresource,
                                    const D3D11_BOX* box) {
  record(__func__, [&](core::CommandList& list) {
    Resource& to = Resource::from(device(), destination);
    Resource& from = Resource::from(device(), source);
    checkSameDimension(to, from);
    use(to, destinationSubresource, Access::Write, stream_);
    use(from, sourceSubresource, Access::Read, stream_);
    const std::optional<core::Box> part = region(from, sourceSubresource, box);
    if (!part) return;
    if (to.isBuffer()) {
      copyBuffer(list, static_cast<Buffer&>(to), x, static_cast<Buffer&>(from), part->x, part->extent.width);
    } else {
      list.copyTexture({{to.storage().get(), destinationSubresource},
                        x,
                        y,
                        z,
                        {from.storage().get(), sourceSubresource},
                        *part});
    }
  });
}

void Context::ResolveSubresource(ID3D11Resource* destination, UINT destinationSubresource,
                                 ID3D11Resource* source, UINT sourceSubresource, DXGI_FORMAT format) {
  record(__func__, [&](core::CommandList& list) {
    const Resource& to = Resource::from(device(), destination);
    const Resource& from = Resource::from(device(), source);
    if (to.flags().usage != D3D11_USAGE_DEFAULT)
      failInvalid("The destination's Usage is {}; it must be DEFAULT.", number(to.flags().usage));
    list.resolve({to.storage().get(), destinationSubresource, from.storage().get(), sourceSubresource,
                  toFormat(format)});
  });
}

void Context::GenerateMips(ID3D11ShaderResourceView* view) {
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
  com::guard(__func__, [&] {
    Resource& object = Resource::from(device(), resource);
    if (!(object.flags().misc & D3D11_RESOURCE_MISC_RESOURCE_CLAMP))
      failInvalid("The resource was made without D3D11_RESOURCE_MISC_RESOURCE_CLAMP.");
    if (std::isnan(lod) || lod < 0) failInvalid("MinLOD is {}; it must be at least 0.", lod);
    object.setMinLod(lod);
    dirty_ |=
        tableBit(Stage::Vertex, SlotKind::ShaderResource) | tableBit(Stage::Pixel, SlotKind::ShaderResource);
  });
}

FLOAT Context::GetResourceMinLOD(ID3D11Resource* resource) {
  FLOAT lod = 0;
  com::guard(__func__, [&] { lod = Resource::from(device(), resource).minLod(); });
  return lod;
}

}  // namespace weft::d3d11
