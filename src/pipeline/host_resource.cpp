// The layout of resources in ordinary memory.
#include "pipeline/host_resource.h"

#include <cstring>

#include "base/bits.h"

namespace weft::pipeline {
namespace {

/// Rows a multiple of this apart fall into at most 8 of a first-level cache's 64 sets.
constexpr size_t kAliasingPitch = 512;

size_t rowPitchOf(const core::ResourceDesc& desc, const core::Extent& extent) {
  const size_t bytes = format::rowBytes(desc.format, extent.width);
  const bool aliases = desc.memory == core::Memory::Device && bytes % kAliasingPitch == 0 &&
                       format::rowCount(desc.format, extent.height) > 1;
  // A pitch stays a whole number of texels.
  return aliases && kCacheLine % format::info(desc.format).blockBytes == 0 ? bytes + kCacheLine : bytes;
}

}  // namespace

HostResource::HostResource(const core::ResourceDesc& desc, std::span<const core::ConstTexels> initialData)
    : Resource(desc), memory_(layOut()) {
  for (uint32_t i = 0; i < initialData.size(); ++i) upload(i, initialData[i]);
}

size_t HostResource::layOut() {
  if (desc().dimension == core::Dimension::Buffer) {
    levels_.push_back({0, desc().width, desc().width});
    arrayPitch_ = alignUp(size_t{desc().width}, kCacheLine);
    return arrayPitch_;
  }
  for (uint32_t mip = 0; mip < desc().mipLevels; ++mip) {
    const core::Extent extent = core::mipExtent(desc(), mip);
    const size_t rowPitch = rowPitchOf(desc(), extent);
    const size_t slicePitch = rowPitch * format::rowCount(desc().format, extent.height);
    levels_.push_back({arrayPitch_, rowPitch, slicePitch});
    arrayPitch_ += alignUp(slicePitch * extent.depth * desc().sampleCount, kCacheLine);
  }
  return arrayPitch_ * desc().arraySize;
}

void HostResource::upload(uint32_t subresource, const core::ConstTexels& source) {
  const core::Texels destination = texels(subresource);
  if (desc().dimension == core::Dimension::Buffer) {
    std::memcpy(destination.data, source.data, desc().width);
    return;
  }
  const core::Extent extent = core::mipExtent(desc(), subresource % desc().mipLevels);
  const size_t rowBytes = format::rowBytes(desc().format, extent.width);
  const uint32_t rows = format::rowCount(desc().format, extent.height);
  for (uint32_t z = 0; z < extent.depth; ++z) {
    for (uint32_t y = 0; y < rows; ++y) {
      std::memcpy(destination.data + z * destination.slicePitch + y * destination.rowPitch,
                  source.data + z * source.slicePitch + y * source.rowPitch, rowBytes);
    }
  }
}

core::Texels HostResource::texels(uint32_t subresource) const {
  const Level& level = levels_[subresource % levels_.size()];
  return {data() + subresource / levels_.size() * arrayPitch_ + level.offset, level.rowPitch,
          level.slicePitch};
}

core::Texels targetTexels(const core::TargetView& view, uint32_t slice) {
  const HostResource& resource = HostResource::from(*view.resource);
  const bool volume = resource.desc().dimension == core::Dimension::Texture3D;
  core::Texels texels = resource.texels(view.mip);
  texels.data +=
      (view.firstSlice + slice) * (volume ? texels.slicePitch : resource.arrayPitch()) + view.byteOffset;
  return texels;
}

}  // namespace weft::pipeline
