// Command allocators, and the memory that they lend to command lists.
#pragma once

#include "api/d3d12/list_log.h"
#include "core/command_list.h"

namespace weft::d3d12 {

class Resource;
class ViewCache;

/// Part of a buffer, and where to get views of it. Both are null for address 0.
struct AddressedRange {
  core::BufferRange range;
  ViewCache* views = nullptr;
};

/// What a list records between Reset and Close. The list and each queue that runs it share it.
class Recording : public std::enable_shared_from_this<Recording> {
 public:
  explicit Recording(Device& device);
  ~Recording() { letGo(); }

  Device& device() const { return device_; }
  core::CommandList& commands() { return commands_; }
  /// Null while the debug layer is off.
  ListLog* log() const { return log_.get(); }
  void startLog() { log_ = std::make_unique<ListLog>(device_); }

  /// Forgets everything, and keeps the memory.
  void reset();

  /// Keeps an object that the commands point at.
  template <typename T>
  void keep(const std::shared_ptr<T>& object) {
    const void*& recent = recentlyKept_[reinterpret_cast<uintptr_t>(object.get()) % recentlyKept_.size()];
    if (recent == object.get()) return;
    kept_.push_back(object);
    recent = object.get();
  }

  /// Programs often let a resource go before they execute the list, so a command keeps those that it names.
  /// Throws Error, using `name`, for null or a resource of another device.
  const Resource& keepResource(ID3D12Resource* given, const char* name);

  /// At most `size` bytes from `address` on, whose buffer it keeps. Address 0 gives an empty slot. Throws
  /// Error for an address in no buffer.
  AddressedRange keepBufferAt(D3D12_GPU_VIRTUAL_ADDRESS address, uint32_t size);
  /// A word that commands write. Throws Error, starting with `what`, unless a buffer holds all of it.
  core::BufferRange keepWordAt(D3D12_GPU_VIRTUAL_ADDRESS address, const char* what);
  /// The view for a root SRV or UAV: a raw one, or a structured one if `stride` is not 0. Throws Error.
  core::Descriptor keepRootView(core::DescriptorKind kind, const AddressedRange& place, uint32_t stride);

  /// Each keeps the buffer, and returns the core's view. Throws Error for an address in no buffer.
  core::VertexBufferView keepView(const D3D12_VERTEX_BUFFER_VIEW& view) {
    return {keepBufferAt(view.BufferLocation, view.SizeInBytes).range, view.StrideInBytes};
  }
  core::IndexBufferView keepView(const D3D12_INDEX_BUFFER_VIEW& view) {
    return {keepBufferAt(view.BufferLocation, view.SizeInBytes).range, toFormat(view.Format)};
  }

  /// The view at a handle, whose resource it keeps. Throws Error unless the handle is in a heap of this type.
  core::TargetView keepTarget(D3D12_CPU_DESCRIPTOR_HANDLE handle, D3D12_DESCRIPTOR_HEAP_TYPE type);

  /// A constant buffer that holds the words, padded with zeros to whole vectors.
  core::BufferRange upload(std::span<const uint32_t> words);

  /// One of two buffers for copies to pass through, whose contents are undefined.
  core::Resource& scratch(uint32_t slot, uint32_t size);

  /// The commands, for a queue to hold until they have run. The result keeps the recording.
  std::shared_ptr<const core::CommandList> lend();
  /// For commands that are generated while the queue runs these: it lasts as long as the results of lend() so
  /// far.
  Recording& generatedRecording();

 private:
  struct Loan;

  /// Newest first, so that a view goes before its resource.
  void letGo();

  Device& device_;
  core::CommandList commands_;
  std::unique_ptr<ListLog> log_;
  std::vector<std::shared_ptr<const void>> kept_;
  /// Spares most calls the reference count. A prime length spreads aligned addresses.
  std::array<const void*, 61> recentlyKept_ = {};
  std::vector<std::shared_ptr<core::Resource>> uploadBlocks_;
  size_t uploadedBytes_ = 0;  ///< Counted through all the blocks.
  std::array<core::Resource*, 2> scratch_ = {};
  std::mutex loanMutex_;
  std::vector<std::weak_ptr<Loan>> loans_;
};

/// A pool of recordings. One is reused only when no list or queue has it, so resetting too early is harmless.
class RecordingPool {
 public:
  /// Throws Error if a list is recording already.
  std::shared_ptr<Recording> open(Device& device);
  void close() { recording_ = false; }
  /// Lets go of the objects that idle recordings keep. False if a list is recording.
  bool reset();

 private:
  std::vector<std::shared_ptr<Recording>> recordings_;
  std::atomic<bool> recording_ = false;
};

class CommandAllocator final : public Child<ID3D12CommandAllocator, ID3D12Pageable> {
 public:
  CommandAllocator(Device& device, D3D12_COMMAND_LIST_TYPE type) : Child(device), type_(type) {}

  static CommandAllocator& from(ID3D12CommandAllocator& allocator) {
    return static_cast<CommandAllocator&>(allocator);
  }

  D3D12_COMMAND_LIST_TYPE type() const { return type_; }
  const std::shared_ptr<RecordingPool>& pool() const { return pool_; }

  HRESULT Reset() override;

 private:
  D3D12_COMMAND_LIST_TYPE type_;
  std::shared_ptr<RecordingPool> pool_ = std::make_shared<RecordingPool>();
};

}  // namespace weft::d3d12
