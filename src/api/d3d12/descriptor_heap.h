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

/// An array of the core's descriptors, or of its target views. CPU and GPU handles are addresses in the
/// heap's window of Device::descriptorHeaps().
class DescriptorHeap final : public Child<ID3D12DescriptorHeap, ID3D12Pageable> {
 public:
  /// The distance between handles, in every type of heap.
  static constexpr uint32_t kIncrement = 32;

  DescriptorHeap(Device& device, const D3D12_DESCRIPTOR_HEAP_DESC& desc);

  /// Null for null.
  static DescriptorHeap* from(ID3D12DescriptorHeap* heap) { return static_cast<DescriptorHeap*>(heap); }

  D3D12_DESCRIPTOR_HEAP_TYPE type() const { return desc_.Type; }
  uint32_t count() const { return desc_.NumDescriptors; }
  bool shaderVisible() const { return (desc_.Flags & D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE) != 0; }

  /// A list that outlives the heap keeps these, and finds them null.
  const std::shared_ptr<core::Descriptor[]>& descriptors() const { return descriptors_; }

  /// The descriptors from `handle` to the end of this shader-visible heap. `descriptors` is null if the
  /// handle is not one of the heap's.
  core::DescriptorTable tableAt(D3D12_GPU_DESCRIPTOR_HANDLE handle) const {
    const uint64_t offset = handle.ptr - address_;
    if (offset % kIncrement != 0 || offset / kIncrement >= desc_.NumDescriptors) return {};
    const auto index = static_cast<uint32_t>(offset / kIncrement);
    return {descriptors_.get() + index, desc_.NumDescriptors - index};
  }

  /// The `count` descriptors at a handle into a heap of this type. `Element` is core::TargetView for render
  /// target and depth-stencil heaps, and core::Descriptor for the others. Throws Error for any other handle.
  template <typename Element>
  static std::span<Element> at(Device& device, D3D12_CPU_DESCRIPTOR_HANDLE handle,
                               D3D12_DESCRIPTOR_HEAP_TYPE type, uint32_t count = 1);

  /// Turns the descriptors that name `resource` null.
  void forget(const core::Resource& resource);

  D3D12_DESCRIPTOR_HEAP_DESC GetDesc() override { return desc_; }
  D3D12_CPU_DESCRIPTOR_HANDLE GetCPUDescriptorHandleForHeapStart() override { return {address_}; }
  D3D12_GPU_DESCRIPTOR_HANDLE GetGPUDescriptorHandleForHeapStart() override {
    return {shaderVisible() ? address_ : 0};
  }

 private:
  ~DescriptorHeap() override;

  D3D12_DESCRIPTOR_HEAP_DESC desc_;
  std::shared_ptr<core::Descriptor[]> descriptors_;
  std::vector<core::TargetView> targets_;
  /// No descriptor from here on has been touched, so forget() need not look at it.
  std::atomic<uint32_t> usedEnd_ = 0;
  uint64_t address_ = 0;
};

/// The descriptor behind a root SRV or UAV: a raw view, or a structured one if `stride` is not 0, from
/// `address` to the end of its buffer. The view lives as long as the buffer. Null for address 0. Throws
/// Error.
core::Descriptor rootViewAt(Device& device, core::DescriptorKind kind, D3D12_GPU_VIRTUAL_ADDRESS address,
                            uint32_t stride);

}  // namespace weft::d3d12
