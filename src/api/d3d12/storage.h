// The memory behind resources and heaps.
#pragma once

#include "api/d3d12/device.h"

namespace weft::d3d12 {

/// A core resource, its GPU virtual address if it is a buffer, and its views. Descriptors own nothing, and a
/// table may hold stale ones that no shader reads, so those that name the storage turn null when it dies.
class Storage {
 public:
  Storage(Device& device, const core::ResourceDesc& desc);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  core::Resource& core() const { return *objects_->resource; }
  const std::shared_ptr<core::Resource>& shared() const { return objects_->resource; }
  /// Owns the resource and its views.
  const auto& owner() const { return objects_; }
  D3D12_GPU_VIRTUAL_ADDRESS address() const { return address_; }
  /// At most `size` bytes from an address in this buffer on.
  core::BufferRange rangeAt(D3D12_GPU_VIRTUAL_ADDRESS address, uint32_t size = UINT32_MAX) const {
    return core::cutToBuffer({&core(), AddressSpace<Storage>::offsetOf(address), size});
  }

  /// Each gives the one view with this description, or throws Error. Safe from any thread.
  core::ShaderView* shaderView(const core::ShaderViewDesc& desc);
  core::UnorderedView* unorderedView(const core::ShaderViewDesc& desc,
                                     std::shared_ptr<core::Resource> counter, uint32_t counterOffset);

  /// Call before writing a descriptor that names the storage.
  void markDescribed() { described_.store(true, std::memory_order_relaxed); }

 private:
  struct CountedView {
    core::UnorderedView view;
    std::shared_ptr<core::Resource> counter;
  };
  struct Objects {
    std::shared_ptr<core::Resource> resource;
    std::unordered_map<Hash, std::shared_ptr<core::ShaderView>, Hash::Hasher> shaderViews;
    std::unordered_map<Hash, CountedView, Hash::Hasher> unorderedViews;
  };

  ComPtr<Device> device_;
  std::shared_ptr<Objects> objects_;
  D3D12_GPU_VIRTUAL_ADDRESS address_ = 0;
  std::mutex mutex_;
  std::atomic<bool> described_ = false;
};

}  // namespace weft::d3d12
