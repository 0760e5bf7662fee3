// Descriptor heaps, and what their handles mean.
#pragma once

#include <span>

#include "api/d3d12/device.h"
#include "core/binding.h"

namespace weft::d3d12 {

// With the debug layer, descriptors that were never written, and those whose resource has gone, are null in
// ways that it can tell from a null descriptor, and that copying keeps.
inline core::Descriptor unwrittenDescriptor() {
  return core::Descriptor(static_cast<core::Sampler*>(nullptr));
}
inline core::Descriptor orphanedDescriptor() {
  return core::Descriptor(static_cast<core::ShaderView*>(nullptr));
}
inline bool isUnwritten(const core::Descriptor& descriptor) {
  return descriptor.kind() == core::DescriptorKind::Sampler && !descriptor.sampler();
}
inline bool isOrphaned(const core::Descriptor& descriptor) {
  return descriptor.kind() == core::DescriptorKind::ShaderView && !descriptor.shaderView();
}
constexpr core::TargetView kUnwrittenTarget = {.sliceCount = 0};
constexpr core::TargetView kOrphanedTarget = {.firstSlice = 1, .sliceCount = 0};

/// The contents of a heap: the core's descriptors, or its target views. A list that sets the heap keeps them.
class DescriptorStore {
 public:
  /// `marks` says whether to tell unwritten and orphaned descriptors from null ones.
  DescriptorStore(const D3D12_DESCRIPTOR_HEAP_DESC& desc, bool marks);

  /// Empty in a heap of targets. Queues may be reading these, so write them with store().
  std::span<const core::Descriptor> descriptors() const { return descriptors_; }
  /// `Element` is core::Descriptor or core::TargetView, whichever the heap holds, and the heap has so many.
  template <typename Element>
  std::span<Element> touch(uint32_t first, uint32_t count);

  /// Turns the descriptors that name `resource` null.
  void forget(const core::Resource& resource);

 private:
  std::vector<core::Descriptor> descriptors_;
  std::vector<core::TargetView> targets_;
  /// No descriptor from here on has been touched, so forget() need not look at it.
  std::atomic<uint32_t> touchedEnd_ = 0;
  bool marks_;
};

/// Writes an element of either kind.
inline void assign(core::Descriptor& element, const core::Descriptor& value) { element.store(value); }
inline void assign(core::TargetView& element, const core::TargetView& value) { element = value; }

/// CPU and GPU handles are addresses in the heap's window of Device::descriptorHeaps().
class DescriptorHeap final : public Child<ID3D12DescriptorHeap, ID3D12Pageable> {
 public:
  /// The distance between handles, in every type of heap.
  static constexpr uint32_t kIncrement = 32;

  DescriptorHeap(Device& device, const D3D12_DESCRIPTOR_HEAP_DESC& desc);

  /// Null for null.
  static DescriptorHeap* from(ID3D12DescriptorHeap* heap) { return static_cast<DescriptorHeap*>(heap); }

  D3D12_DESCRIPTOR_HEAP_TYPE type() const { return desc_.Type; }
  bool shaderVisible() const { return (desc_.Flags & D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE) != 0; }

  const std::shared_ptr<DescriptorStore>& store() const { return store_; }

  /// The descriptors from `handle` to the end of this shader-visible heap. `descriptors` is null if the
  /// handle is not one of the heap's.
  core::DescriptorTable tableAt(D3D12_GPU_DESCRIPTOR_HANDLE handle) const {
    const uint64_t offset = handle.ptr - address_;
    if (offset % kIncrement != 0 || offset / kIncrement >= desc_.NumDescriptors) return {};
    const auto index = static_cast<uint32_t>(offset / kIncrement);
    return {store_->descriptors().data() + index, desc_.NumDescriptors - index};
  }

  /// The `count` descriptors at a handle into a heap of this type. `Element` is core::TargetView for render
  /// target and depth-stencil heaps, and core::Descriptor for the others. Throws Error for any other handle.
  template <typename Element>
  static std::span<Element> at(Device& device, D3D12_CPU_DESCRIPTOR_HANDLE handle, uint32_t type,
                               uint32_t count = 1);

  D3D12_DESCRIPTOR_HEAP_DESC GetDesc() override { return desc_; }
  D3D12_CPU_DESCRIPTOR_HANDLE GetCPUDescriptorHandleForHeapStart() override { return {address_}; }
  D3D12_GPU_DESCRIPTOR_HANDLE GetGPUDescriptorHandleForHeapStart() override {
    return {shaderVisible() ? address_ : 0};
  }

 private:
  ~DescriptorHeap() override;

  D3D12_DESCRIPTOR_HEAP_DESC desc_;
  std::shared_ptr<DescriptorStore> store_;
  uint64_t address_ = 0;
};

}  // namespace weft::d3d12
