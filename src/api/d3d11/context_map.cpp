// Map and Unmap (§5.6.1). Dynamic resources get fresh memory and never wait; staging ones wait for their
// copies.
#include "api/d3d11/context.h"
#include "api/d3d11/convert.h"

namespace weft::d3d11 {
namespace {

void checkDynamicMap(const Resource& resource, uint32_t type, UINT flags) {
  if (type != D3D11_MAP_WRITE_DISCARD && (type != D3D11_MAP_WRITE_NO_OVERWRITE || !resource.isBuffer())) {
    failInvalid(
        "The map type is {}; a DYNAMIC resource takes WRITE_DISCARD, or WRITE_NO_OVERWRITE if it is a "
        "buffer.",
        type);
  }
  if (flags != 0)
    failInvalid("MapFlags is {:#x}; it must be 0 for a DYNAMIC resource, which never waits.", flags);
}

void checkStagingMap(const Resource& resource, uint32_t type, UINT flags) {
  if (type < D3D11_MAP_READ || type > D3D11_MAP_READ_WRITE)
    failInvalid("The map type is {}; a STAGING resource takes READ, WRITE or READ_WRITE.", type);
  const UINT needed = (type != D3D11_MAP_WRITE ? D3D11_CPU_ACCESS_READ : 0) |
                      (type != D3D11_MAP_READ ? D3D11_CPU_ACCESS_WRITE : 0);
  if (needed & ~resource.flags().cpuAccess) {
    failInvalid("The resource's CPUAccessFlags are {:#x}; map type {} needs {:#x}.",
                resource.flags().cpuAccess, type, needed);
  }
  if (flags & ~D3D11_MAP_FLAG_DO_NOT_WAIT)
    failInvalid("MapFlags is {:#x}; the only flag is DO_NOT_WAIT.", flags);
}

/// How a dynamic texture's texels lie in the memory that the program writes.
core::CopyLocation uploadLayout(const core::ResourceDesc& shape) {
  return {.format = shape.format,
          .extent = core::mipExtent(shape, 0),
          .rowPitch = static_cast<uint32_t>(format::rowBytes(shape.format, shape.width)),
          .slicePitch = static_cast<uint32_t>(format::imageBytes(shape.format, shape.width, shape.height))};
}

D3D11_MAPPED_SUBRESOURCE mapDynamicTexture(Resource& texture, CommandStream& stream) {
  const core::ResourceDesc& shape = texture.shape();
  Resource::Mapping& mapping = texture.mapping(0);
  if (!mapping.mapped)
    mapping.block =
        stream.takeBlock(format::imageBytes(shape.format, shape.width, shape.height, shape.depth));
  mapping.mapped = true;
  const core::CopyLocation layout = uploadLayout(shape);
  return {mapping.block.data, layout.rowPitch, layout.slicePitch};
}

void unmapDynamicTexture(Resource& texture, CommandStream& stream) {
  core::CopyLocation source = uploadLayout(texture.shape());
  UploadBlock& block = texture.mapping(0).block;
  source.resource = block.buffer.get();
  stream.recycle(std::move(block));
  stream.list().copyTexture(
      {.destination = {texture.storage().get()}, .source = source, .sourceBox = {.extent = source.extent}});
  stream.endCall();
}

}  // namespace

std::byte* Context::discard(Buffer& buffer) {
  buffer.rename(stream_);
  const UINT bind = buffer.flags().bind;
  if (bind & D3D11_BIND_VERTEX_BUFFER) dirty_ |= kVertexBuffers;
  if (bind & D3D11_BIND_INDEX_BUFFER) dirty_ |= kIndexBuffer;
  for (const Stage stage : {Stage::Vertex, Stage::Pixel}) {
    if (bind & D3D11_BIND_SHADER_RESOURCE) dirty_ |= tableBit(stage, SlotKind::ShaderResource);
    const StageBindings& bound = bindings(stage);
    if (!bound.shader) continue;
    for (const uint8_t slot : bound.shader->slots(SlotKind::ConstantBuffer)) {
      if (bound.constantBuffers[slot].get() == &buffer) dirty_ |= tableBit(stage, SlotKind::ConstantBuffer);
    }
  }
  stream_.endCall();
  return buffer.uploadData();
}

HRESULT Context::mapStaging(Resource& resource, UINT subresource, D3D11_MAP type, UINT flags,
                            D3D11_MAPPED_SUBRESOURCE& mapped) {
  checkStagingMap(resource, number(type), flags);
  Resource::Mapping& mapping = resource.mapping(subresource);
  const uint64_t serial = type == D3D11_MAP_READ ? mapping.lastWrite : mapping.lastUse;
  if ((flags & D3D11_MAP_FLAG_DO_NOT_WAIT) && !stream_.poll(serial)) return DXGI_ERROR_WAS_STILL_DRAWING;
  stream_.wait(serial);
  if (stream_.failed()) return DXGI_ERROR_DEVICE_REMOVED;

  const core::Texels texels = resource.storage()->map(subresource);
  mapped = {texels.data, static_cast<UINT>(texels.rowPitch), static_cast<UINT>(texels.slicePitch)};
  if (resource.isBuffer()) mapped.RowPitch = mapped.DepthPitch = resource.shape().width;
  mapping.mapped = true;
  return S_OK;
}

HRESULT Context::Map(ID3D11Resource* resource, UINT subresource, D3D11_MAP type, UINT flags,
                     D3D11_MAPPED_SUBRESOURCE* mapped) {
  return com::guard(__func__, [&] {
    required(mapped, "D3D11_MAPPED_SUBRESOURCE") = {};
    Resource& object = Resource::from(device(), resource);
    object.checkSubresource(subresource);
    if (object.flags().usage == D3D11_USAGE_STAGING)
      return mapStaging(object, subresource, type, flags, *mapped);
    if (object.flags().usage != D3D11_USAGE_DYNAMIC)
      failInvalid("Only DYNAMIC and STAGING resources can be mapped.");

    checkDynamicMap(object, number(type), flags);
    if (object.isBuffer()) {
      auto& buffer = static_cast<Buffer&>(object);
      *mapped = {type == D3D11_MAP_WRITE_DISCARD ? discard(buffer) : buffer.uploadData(), buffer.size(),
                 buffer.size()};
    } else {
      *mapped = mapDynamicTexture(object, stream_);
    }
    return S_OK;
  });
}

void Context::Unmap(ID3D11Resource* resource, UINT subresource) {
  com::guard(__func__, [&] {
    Resource& object = Resource::from(device(), resource);
    object.checkSubresource(subresource);
    const bool dynamic = object.flags().usage == D3D11_USAGE_DYNAMIC;
    if (dynamic && object.isBuffer()) return;
    const bool mappable = dynamic || object.flags().usage == D3D11_USAGE_STAGING;
    if (!mappable || !std::exchange(object.mapping(subresource).mapped, false))
      failInvalid("Subresource {} is not mapped.", subresource);
    if (dynamic) unmapDynamicTexture(object, stream_);
  });
}

}  // namespace weft::d3d11
