// The layout and allocation of resources in ordinary memory.
#include "pipeline/host_resource.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "base/bits.h"
#include "base/error.h"

namespace weft::pipeline {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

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
    : Resource(desc) {
  layOut();
  allocate(arrayPitch_ * desc.arraySize);
  for (uint32_t i = 0; i < initialData.size(); ++i) upload(i, initialData[i]);
}

HostResource::~HostResource() {
  if (mappedBytes_ != 0) {
    munmap(allocation_, mappedBytes_);
  } else {
    std::free(allocation_);
  }
}

void HostResource::layOut() {
  if (desc().dimension == core::Dimension::Buffer) {
    levels_.push_back({0, desc().width, desc().width});
    arrayPitch_ = alignUp(size_t{desc().width}, kCacheLine);
    return;
  }
  for (uint32_t mip = 0; mip < desc().mipLevels; ++mip) {
    const core::Extent extent = core::mipExtent(desc(), mip);
    const size_t rowPitch = rowPitchOf(desc(), extent);
    const size_t slicePitch = rowPitch * format::rowCount(desc().format, extent.height);
    levels_.push_back({arrayPitch_, rowPitch, slicePitch});
    arrayPitch_ += alignUp(slicePitch * extent.depth * desc().sampleCount, kCacheLine);
  }
}

// Both sources of memory give zeros without touching the pages.
void HostResource::allocate(size_t bytes) {
  const size_t guarded = bytes + 2 * kResourceGuardBytes;
  const bool huge = guarded >= kHugePage;
  const size_t alignment = huge ? kHugePage : kCacheLine;
  if (huge) {
    void* mapping =
        mmap(nullptr, guarded + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    allocation_ = mapping != MAP_FAILED ? mapping : nullptr;
    mappedBytes_ = guarded + alignment;
  } else {
    allocation_ = std::calloc(1, guarded + alignment);
  }
  if (allocation_ == nullptr) {
    fail(ErrorCode::OutOfMemory, "There is not enough memory for a resource of {} bytes.", bytes);
  }
  auto* start = reinterpret_cast<std::byte*>(alignUp(reinterpret_cast<uintptr_t>(allocation_), alignment));
  // The tail stays in small pages, so that a resource takes no more than its size. A refusal costs only
  // speed.
  if (huge) madvise(start, guarded / kHugePage * kHugePage, MADV_HUGEPAGE);
  data_ = start + kResourceGuardBytes;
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
  return {data_ + subresource / levels_.size() * arrayPitch_ + level.offset, level.rowPitch,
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
