// The Direct3D 12 device. Each creation call is defined beside the class that it makes.
#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>
#include <vector>

#include "api/d3d12/address_space.h"
#include "api/d3d12/debug_layer.h"
#include "api/d3d12/object.h"
#include "api/d3d12/removal.h"
#include "base/hash.h"
#include "core/device.h"

namespace weft::d3d12 {

class DebugInterfaces;
class DescriptorHeap;
class DescriptorStore;
class Queue;
class Storage;
class ViewCache;

class Device final : public Object<ID3D12Device2, ID3D12Device1, ID3D12Device> {
 public:
  Device(std::unique_ptr<core::Device> core, LUID adapter);

  static Device& from(ID3D12Device& device) { return static_cast<Device&>(device); }

  core::Device& core() const { return *core_; }
  /// Null while the debug layer is off.
  const std::shared_ptr<DebugLayer>& debugLayer() const { return debugLayer_; }

  /// The buffers by their GPU virtual addresses, and the descriptor heaps by their handles.
  AddressSpace<Storage>& buffers() { return buffers_; }
  AddressSpace<DescriptorHeap>& descriptorHeaps() { return descriptorHeaps_; }
  /// Shared while descriptors are written, and exclusive while those of a dead resource are turned null.
  std::shared_mutex& descriptorsMutex() { return core_->descriptorsMutex(); }

  // `descriptorsMutex()` guards these two.
  /// All descriptors that can name a resource, whether their heap is alive or only a list keeps them.
  std::vector<std::weak_ptr<DescriptorStore>>& descriptorStores() { return descriptorStores_; }
  /// The owners of the resources that target descriptors can name.
  std::unordered_map<const core::Resource*, std::weak_ptr<core::Resource>>& targets() { return targets_; }

  /// Throws Error for an address in no buffer.
  Storage& storageAt(D3D12_GPU_VIRTUAL_ADDRESS address) const;

  /// The one sampler with this state, which lives as long as the device. Throws Error.
  core::Sampler* sampler(const D3D12_SAMPLER_DESC& desc);

  /// Keeps a dead resource's memory until every queue has run what it has been given, so that a program that
  /// releases too early does not crash.
  void retire(const std::shared_ptr<ViewCache>& views) noexcept;

  void addQueue(Queue& queue);
  void removeQueue(Queue& queue);

  /// Removes the device if a queue has this failure, or if its GPU has gone.
  void noteFailure(const std::optional<Error>& failure);
  Removal& removal() { return removal_; }

  // root_signature.cpp, pipeline_state*.cpp, query.cpp and command_*.cpp
  HRESULT CreateRootSignature(UINT nodeMask, const void* blob, SIZE_T size, REFIID iid,
                              void** output) override;
  HRESULT CreateGraphicsPipelineState(const D3D12_GRAPHICS_PIPELINE_STATE_DESC* desc, REFIID iid,
                                      void** output) override;
  HRESULT CreateComputePipelineState(const D3D12_COMPUTE_PIPELINE_STATE_DESC* desc, REFIID iid,
                                     void** output) override;
  HRESULT CreatePipelineState(const D3D12_PIPELINE_STATE_STREAM_DESC* desc, REFIID iid,
                              void** output) override;
  HRESULT CreateQueryHeap(const D3D12_QUERY_HEAP_DESC* desc, REFIID iid, void** output) override;
  HRESULT CreateCommandSignature(const D3D12_COMMAND_SIGNATURE_DESC* desc, ID3D12RootSignature* signature,
                                 REFIID iid, void** output) override;
  HRESULT CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE type, REFIID iid, void** output) override;
  HRESULT CreateCommandList(UINT nodeMask, D3D12_COMMAND_LIST_TYPE type, ID3D12CommandAllocator* allocator,
                            ID3D12PipelineState* initialState, REFIID iid, void** output) override;

  // device.cpp and device_support.cpp
  HRESULT QueryInterface(REFIID iid, void** object) override;
  UINT GetNodeCount() override { return 1; }
  LUID GetAdapterLuid() override { return adapter_; }
  HRESULT GetDeviceRemovedReason() override;
  HRESULT CheckFeatureSupport(D3D12_FEATURE feature, void* data, UINT size) override;
  // All memory is always resident, and the clock is the system's to set.
  HRESULT MakeResident(UINT, ID3D12Pageable* const*) override { return S_OK; }
  HRESULT Evict(UINT, ID3D12Pageable* const*) override { return S_OK; }
  HRESULT SetResidencyPriority(UINT, ID3D12Pageable* const*, const D3D12_RESIDENCY_PRIORITY*) override {
    return S_OK;
  }
  HRESULT SetStablePowerState(BOOL) override { return S_OK; }

  // queue.cpp
  HRESULT CreateCommandQueue(const D3D12_COMMAND_QUEUE_DESC* desc, REFIID iid, void** output) override;
  HRESULT CreateFence(UINT64 value, D3D12_FENCE_FLAGS flags, REFIID iid, void** output) override;
  HRESULT SetEventOnMultipleFenceCompletion(ID3D12Fence* const* fences, const UINT64* values, UINT count,
                                            D3D12_MULTIPLE_FENCE_WAIT_FLAGS flags, HANDLE event) override;

  // resource.cpp and resource_rules.cpp
  HRESULT CreateHeap(const D3D12_HEAP_DESC* desc, REFIID iid, void** output) override;
  HRESULT CreateCommittedResource(const D3D12_HEAP_PROPERTIES* properties, D3D12_HEAP_FLAGS flags,
                                  const D3D12_RESOURCE_DESC* desc, D3D12_RESOURCE_STATES state,
                                  const D3D12_CLEAR_VALUE* clearValue, REFIID iid, void** output) override;
  HRESULT CreatePlacedResource(ID3D12Heap* heap, UINT64 offset, const D3D12_RESOURCE_DESC* desc,
                               D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE* clearValue, REFIID iid,
                               void** output) override;
  D3D12_HEAP_PROPERTIES GetCustomHeapProperties(UINT nodeMask, D3D12_HEAP_TYPE type) override;
  D3D12_RESOURCE_ALLOCATION_INFO GetResourceAllocationInfo(UINT visibleMask, UINT count,
                                                           const D3D12_RESOURCE_DESC* descs) override;
  void GetCopyableFootprints(const D3D12_RESOURCE_DESC* desc, UINT first, UINT count, UINT64 baseOffset,
                             D3D12_PLACED_SUBRESOURCE_FOOTPRINT* layouts, UINT* rowCounts, UINT64* rowSizes,
                             UINT64* totalBytes) override;

  // descriptor_heap.cpp and view.cpp
  HRESULT CreateDescriptorHeap(const D3D12_DESCRIPTOR_HEAP_DESC* desc, REFIID iid, void** output) override;
  UINT GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE type) override;
  void CopyDescriptors(UINT destinationCount, const D3D12_CPU_DESCRIPTOR_HANDLE* destinations,
                       const UINT* destinationSizes, UINT sourceCount,
                       const D3D12_CPU_DESCRIPTOR_HANDLE* sources, const UINT* sourceSizes,
                       D3D12_DESCRIPTOR_HEAP_TYPE type) override;
  void CopyDescriptorsSimple(UINT count, D3D12_CPU_DESCRIPTOR_HANDLE destination,
                             D3D12_CPU_DESCRIPTOR_HANDLE source, D3D12_DESCRIPTOR_HEAP_TYPE type) override;
  void CreateConstantBufferView(const D3D12_CONSTANT_BUFFER_VIEW_DESC* desc,
                                D3D12_CPU_DESCRIPTOR_HANDLE handle) override;
  void CreateShaderResourceView(ID3D12Resource* resource, const D3D12_SHADER_RESOURCE_VIEW_DESC* desc,
                                D3D12_CPU_DESCRIPTOR_HANDLE handle) override;
  void CreateUnorderedAccessView(ID3D12Resource* resource, ID3D12Resource* counter,
                                 const D3D12_UNORDERED_ACCESS_VIEW_DESC* desc,
                                 D3D12_CPU_DESCRIPTOR_HANDLE handle) override;
  void CreateRenderTargetView(ID3D12Resource* resource, const D3D12_RENDER_TARGET_VIEW_DESC* desc,
                              D3D12_CPU_DESCRIPTOR_HANDLE handle) override;
  void CreateDepthStencilView(ID3D12Resource* resource, const D3D12_DEPTH_STENCIL_VIEW_DESC* desc,
                              D3D12_CPU_DESCRIPTOR_HANDLE handle) override;
  void CreateSampler(const D3D12_SAMPLER_DESC* desc, D3D12_CPU_DESCRIPTOR_HANDLE handle) override;

  // not_implemented.cpp
  HRESULT CreatePipelineLibrary(const void*, SIZE_T, REFIID, void** output) override;
  HRESULT CreateReservedResource(const D3D12_RESOURCE_DESC*, D3D12_RESOURCE_STATES, const D3D12_CLEAR_VALUE*,
                                 REFIID, void** output) override;
  void GetResourceTiling(ID3D12Resource*, UINT* tileCount, D3D12_PACKED_MIP_INFO*, D3D12_TILE_SHAPE*,
                         UINT* tilingCount, UINT, D3D12_SUBRESOURCE_TILING*) override;
  HRESULT CreateSharedHandle(ID3D12DeviceChild*, const SECURITY_ATTRIBUTES*, DWORD, LPCWSTR,
                             HANDLE* output) override;
  HRESULT OpenSharedHandle(HANDLE, REFIID, void** output) override;
  HRESULT OpenSharedHandleByName(LPCWSTR, DWORD, HANDLE* output) override;

 private:
  ~Device() override;
  void rename(std::string_view name) override { debug::setName(debugLayer_.get(), name); }

  std::shared_ptr<DebugLayer> debugLayer_ = DebugLayer::makeIfWanted();
  std::unique_ptr<DebugInterfaces> debugInterfaces_;
  std::unique_ptr<core::Device> core_;
  LUID adapter_;
  AddressSpace<Storage> buffers_;
  AddressSpace<DescriptorHeap> descriptorHeaps_;
  std::vector<std::weak_ptr<DescriptorStore>> descriptorStores_;
  std::unordered_map<const core::Resource*, std::weak_ptr<core::Resource>> targets_;

  std::mutex samplersMutex_;
  std::unordered_map<Hash, std::shared_ptr<core::Sampler>, Hash::Hasher> samplers_;

  std::mutex queuesMutex_;
  std::vector<Queue*> queues_;
  /// What a queue had no memory to hold. It stays as long as the device.
  std::shared_ptr<ViewCache> stranded_;
  Removal removal_;
};

/// An object that keeps its device alive. `Bases` are the interfaces between `Interface` and
/// ID3D12DeviceChild.
template <typename Interface, typename... Bases>
class Child : public Object<Interface, Bases..., ID3D12DeviceChild> {
 public:
  explicit Child(Device& device) : device_(&device) {
    if (device.debugLayer())
      watched_ = device.debugLayer()->watch(objectKind(static_cast<Interface*>(nullptr)));
  }

  Device& device() const { return *device_.Get(); }
  /// Null while the debug layer is off.
  const Watch& watched() const { return watched_; }

  HRESULT GetDevice(REFIID iid, void** output) override { return device_->QueryInterface(iid, output); }

 protected:
  ~Child() override {
    if (watched_) device_->debugLayer()->release(watched_);
    if (namesake_) debug::forgetName(namesake_);
  }

  /// The part that commands point at goes by this object's debug name too.
  void shareNameWith(const void* part) { namesake_ = part; }

 private:
  void rename(std::string_view name) override {
    debug::setName(watched_.get(), name);
    debug::setName(namesake_, name);
  }

  ComPtr<Device> device_;
  Watch watched_;
  const void* namesake_ = nullptr;
};

/// Throws Error if another device made the child.
template <typename Object>
void checkOwner(const Device& device, const Object& child, const char* name) {
  if (&child.device() != &device)
    failInvalid("The {} belongs to another device; make it with this one.", name);
}

}  // namespace weft::d3d12
