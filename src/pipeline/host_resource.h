// Resources in ordinary memory, as both CPU adapters keep them.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "core/resource.h"
#include "core/view.h"
#include "pipeline/host_memory.h"

namespace weft::pipeline {

/// Rows lie one after another, and every subresource starts on a 64-byte boundary. All slices of an array are
/// laid out alike, `arrayPitch()` apart. Device memory pads a row pitch that would make a column of texels
/// share cache sets.
///
/// A multisampled subresource has an image for each sample, laid out as the depth slices of a volume are.
class HostResource : public core::Resource {
 public:
  HostResource(const core::ResourceDesc& desc, std::span<const core::ConstTexels> initialData);

  static HostResource& from(core::Resource& resource) { return static_cast<HostResource&>(resource); }

  core::Texels map(uint32_t subresource) override { return texels(subresource); }

  std::byte* data() const { return memory_.data(); }
  core::Texels texels(uint32_t subresource) const;
  size_t arrayPitch() const { return arrayPitch_; }

  /// Changes with each transfer into this resource, though not with each draw, so that data derived from it
  /// can tell when it is stale.
  uint64_t version() const { return version_.load(std::memory_order_relaxed); }
  void markChanged() { version_.fetch_add(1, std::memory_order_relaxed); }

  /// Holds what an adapter derives from the contents, for as long as the resource lives.
  std::shared_ptr<void>& attachment() { return attachment_; }

 private:
  struct Level {
    size_t offset;
    size_t rowPitch;
    size_t slicePitch;
  };

  /// Returns the size of the whole.
  size_t layOut();
  void upload(uint32_t subresource, const core::ConstTexels& source);

  std::vector<Level> levels_;
  size_t arrayPitch_ = 0;
  HostMemory memory_;
  std::atomic<uint64_t> version_ = 0;
  std::shared_ptr<void> attachment_;
};

/// The first byte of a range, or null for an empty slot.
inline std::byte* hostAddress(const core::BufferRange& range) {
  return range.buffer != nullptr ? HostResource::from(*range.buffer).data() + range.offset : nullptr;
}

/// The 2D image that is slice `slice` of a target view.
core::Texels targetTexels(const core::TargetView& view, uint32_t slice);

}  // namespace weft::pipeline
