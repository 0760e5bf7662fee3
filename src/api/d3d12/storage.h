// The memory behind resources and heaps.
#pragma once

#include <algorithm>

#include "api/d3d12/device.h"
#include "api/d3d12/placements.h"
#include "api/d3d12/view_cache.h"

namespace weft::d3d12 {

/// A core resource with its views, and its GPU virtual address if it is a buffer. Descriptors own nothing,
/// and a table may hold stale ones that no shader reads, so those that name the storage turn null when it
/// dies.
class Storage {
 public:
  Storage(Device& device, const core::ResourceDesc& desc);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  core::Resource& core() const { return *shared(); }
  const std::shared_ptr<core::Resource>& shared() const { return views_->resource(); }
  const std::shared_ptr<ViewCache>& views() const { return views_; }

  D3D12_GPU_VIRTUAL_ADDRESS address() const { return address_; }
  /// The buffers that lie in it: one, unless it is a heap's.
  Placements& placements() { return placements_; }
  /// Whether an address in the storage's window is in one of its buffers, or at the end of one.
  bool holds(D3D12_GPU_VIRTUAL_ADDRESS address) const {
    const uint32_t offset = AddressSpace<Storage>::offsetOf(address);
    const uint32_t end = placements_.endAt(offset);
    return end != 0 && offset <= end;
  }
  /// At most `size` bytes from an address that it holds, as far as the end of that buffer.
  core::BufferRange rangeAt(D3D12_GPU_VIRTUAL_ADDRESS address, uint32_t size) const {
    const uint32_t offset = AddressSpace<Storage>::offsetOf(address);
    return {&core(), offset, std::min(size, std::max(placements_.endAt(offset), offset) - offset)};
  }

  /// Call before writing a descriptor that names the storage.
  void markDescribed() { described_.store(true, std::memory_order_relaxed); }

 private:
  ComPtr<Device> device_;
  std::shared_ptr<ViewCache> views_;
  Placements placements_;
  D3D12_GPU_VIRTUAL_ADDRESS address_ = 0;
  std::atomic<bool> described_ = false;
};

}  // namespace weft::d3d12
