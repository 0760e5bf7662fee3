// Map and Unmap (§5.6.1). Dynamic resources get fresh memory and never wait; staging ones wait for their
// copies.
#include "api/d3d11/context.h"
#include "api/d3d11/debug_layer.h"
#include "debug/d3d11_messages.h"

namespace weft::d3d11 {
namespace {

void checkDynamicMap(const Resource& resource, uint32_t type, UINT flags) {
  if (type != D3D11_MAP_WRITE_DISCARD && (type != D3D11_MAP_WRITE_NO_OVERWRITE || !resource.isBuffer())) {
    debug::refuse(
        debug::kMapType,
        "The map type is {}; a DYNAMIC resource takes WRITE_DISCARD, or WRITE_NO_OVERWRITE if it is a "
        "buffer.",
        type);
  }
  if (flags != 0)
    debug::refuse(debug::kMapFlags,
                  "MapFlags is {:#x}; it must be 0 for a DYNAMIC resource, which never waits.", flags);
}

void checkStagingMap(const Resource& resource, uint32_t type, UINT flags) {
  if (type < D3D11_MAP_READ || type > D3D11_MAP_READ_WRITE)
    debug::refuse(debug::kMapType, "The map type is {}; a STAGING resource takes READ, WRITE or READ_WRITE.",
                  type);
  const UINT needed = (type != D3D11_MAP_WRITE ? D3D11_CPU_ACCESS_READ : 0) |
                      (type != D3D11_MAP_READ ? D3D11_CPU_ACCESS_WRITE : 0);
  if (needed & ~resource.flags().cpuAccess) {
    debug::refuse(debug::kMapType, "The resource's CPUAccessFlags are {:#x}; map type {} needs {:#x}.",
                  resource.flags().cpuAccess, type, needed);
  }
  if (flags & ~D3D11_MAP_FLAG_DO_NOT_WAIT)
    debug::refuse(debug::kMapFlags, "MapFlags is {:#x}; the only flag is DO_NOT_WAIT.", flags);
}

/// How a dynamic texture's texels lie in the memory that the program writes.
core::CopyLocation uploadLayout(const core::ResourceDesc& shape) {
  return {.format = shape.format,
          .extent = core::mipExtent(shape, 0),
          .rowPitch = static_cast<uint32_t>(format::rowBytes(shape.format, shape.width)),
          .slicePitch = static_cast<uint32_t>(format::imageBytes(shape.format, shape.width, shape.height))};
}

uint64_t mappedBytes(const Resource& resource) {
  const core::ResourceDesc& shape = resource.shape();
  return resource.isBuffer() ? shape.width
                             : format::imageBytes(shape.format, shape.width, shape.height, shape.depth);
}

D3D11_MAPPED_SUBRESOURCE describeDynamic(const Resource& resource, std::byte* data) {
  if (resource.isBuffer()) return {data, resource.shape().width, resource.shape().width};
  const core::CopyLocation layout = uploadLayout(resource.shape());
  return {data, layout.rowPitch, layout.slicePitch};
}

std::byte* mapDynamicTexture(Resource& texture, CommandStream& stream) {
  Resource::Mapping& mapping = texture.mapping(0);
  if (!mapping.mapped) mapping.block = stream.takeBlock(mappedBytes(texture));
  mapping.mapped = true;
  return mapping.block.data;
}

void unmapDynamicTexture(Resource& texture, CommandStream& stream) {
  core::CopyLocation source = uploadLayout(texture.shape());
  UploadBlock& block = texture.mapping(0).block;
  source.resource = block.buffer.get();
  stream.recycle(std::move(block));
  core::CommandList& list = stream.list();
  // §20.2: no predicate applies to Map.
  if (stream.isPredicated()) list.suspendPredicate(true);
  list.copyTexture(
      {.destination = {texture.storage().get()}, .source = source, .sourceBox = {.extent = source.extent}});
  if (stream.isPredicated()) list.suspendPredicate(false);
  stream.endCall();
}

}  // namespace

std::byte* Context::discard(Buffer& buffer) {
  buffer.rename(stream_);
  const UINT bind = buffer.flags().bind;
  if (bind & D3D11_BIND_VERTEX_BUFFER) dirty_ |= kVertexBuffers;
  if (bind & D3D11_BIND_INDEX_BUFFER) dirty_ |= kIndexBuffer;
  if (bind & D3D11_BIND_SHADER_RESOURCE) dirty_ |= tableBits(SlotKind::ShaderResource);
#pragma GCC unroll 6
  for (size_t stage = 0; stage < state_.stages.size(); ++stage) {
    const StageBindings& bound = state_.stages[stage];
    if (!bound.shader) continue;
    for (const uint8_t slot : bound.shader->slots(SlotKind::ConstantBuffer)) {
      if (bound.constantBuffers[slot].buffer.get() == &buffer)
        dirty_ |= tableBit(static_cast<Stage>(stage), SlotKind::ConstantBuffer);
    }
  }
  stream_.endCall();
  return buffer.uploadData();
}

HRESULT Context::mapStaging(Resource& resource, UINT subresource, uint32_t type, UINT flags,
                            D3D11_MAPPED_SUBRESOURCE& mapped) {
  checkStagingMap(resource, type, flags);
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

// What NO_OVERWRITE adds later is uploaded with the discard: the calls in between promise not to read it.
HRESULT Context::mapDeferred(Resource& resource, D3D11_MAP type, D3D11_MAPPED_SUBRESOURCE& mapped) {
  std::byte*& data = recording_->discarded[&resource];
  if (type == D3D11_MAP_WRITE_DISCARD) {
    const std::span<std::byte> contents = recording_->allocate(mappedBytes(resource));
    recording_->add(&Context::replayMap, &resource, contents);
    data = contents.data();
  }
  if (!data) {
    return refuseWith(
        D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD, "Map",
        "In each command list, a resource must be mapped with WRITE_DISCARD before WRITE_NO_OVERWRITE.");
  }
  mapped = describeDynamic(resource, data);
  return S_OK;
}

void Context::replayMap(Resource* resource, std::span<const std::byte> contents) {
  D3D11_MAPPED_SUBRESOURCE mapped;
  if (FAILED(Map(resource->asInterface(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped))) return;
  std::memcpy(mapped.pData, contents.data(), contents.size());
  Unmap(resource->asInterface(), 0);
}

HRESULT Context::Map(ID3D11Resource* resource, UINT subresource, D3D11_MAP type, UINT flags,
                     D3D11_MAPPED_SUBRESOURCE* mapped) {
  return run<com::kNoFloats>(__func__, [&] {
    required(mapped, "D3D11_MAPPED_SUBRESOURCE").pData = nullptr;
    Resource& object = Resource::from(device(), resource);
    object.checkSubresource(subresource);
    if (recording_ && object.flags().usage != D3D11_USAGE_DYNAMIC)
      debug::refuse(debug::kMapType, "A deferred context can map only DYNAMIC resources.");
    if (object.flags().usage == D3D11_USAGE_STAGING)
      return mapStaging(object, subresource, number(type), flags, *mapped);
    if (object.flags().usage != D3D11_USAGE_DYNAMIC)
      debug::refuse(debug::kMapType,
                    "Only DYNAMIC and STAGING resources can be mapped, but the {} is {}. Make it with "
                    "D3D11_USAGE_DYNAMIC and D3D11_CPU_ACCESS_WRITE, or copy it to a STAGING one to read it.",
                    describeChild(object),
                    object.flags().usage == D3D11_USAGE_IMMUTABLE ? "IMMUTABLE" : "DEFAULT");

    checkDynamicMap(object, number(type), flags);
    if (recording_) return mapDeferred(object, type, *mapped);
    if (object.isBuffer()) {
      auto& buffer = static_cast<Buffer&>(object);
      *mapped = {type == D3D11_MAP_WRITE_DISCARD ? discard(buffer) : buffer.uploadData(), buffer.size(),
                 buffer.size()};
    } else {
      *mapped = describeDynamic(object, mapDynamicTexture(object, stream_));
    }
    return S_OK;
  });
}

void Context::Unmap(ID3D11Resource* resource, UINT subresource) {
  run<com::kNoFloats>(__func__, [&] {
    Resource& object = Resource::from(device(), resource);
    object.checkSubresource(subresource);
    const bool dynamic = object.flags().usage == D3D11_USAGE_DYNAMIC;
    if (dynamic && (object.isBuffer() || recording_)) return;
    const bool mappable = dynamic || (object.flags().usage == D3D11_USAGE_STAGING && !recording_);
    if (!mappable || !std::exchange(object.mapping(subresource).mapped, false))
      debug::refuse(debug::kNotMapped11, "Subresource {} is not mapped.", subresource);
    if (dynamic) unmapDynamicTexture(object, stream_);
  });
}

}  // namespace weft::d3d11
