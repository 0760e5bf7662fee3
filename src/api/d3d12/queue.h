// Direct3D 12 command queues.
#pragma once

#include <functional>

#include "api/d3d12/device.h"
#include "debug/index_reader.h"

namespace weft::d3d12 {

class ListLog;

/// "direct", "bundle", "compute" or "copy". Throws Error for any other type.
const char* listTypeName(const D3D12_COMMAND_LIST_TYPE& type);

/// A closed command list, as a queue sees it.
struct ExecutableList {
  D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_DIRECT;
  /// The queue holds this until the commands have run, and lets go before any later signal.
  std::shared_ptr<const core::CommandList> commands;
  const ListLog* log = nullptr;  ///< It lives as long as the commands.
};

/// Throws Error if the list is open, failed to close, or is another device's. It is defined beside the
/// command list.
ExecutableList executable(const Device& device, ID3D12CommandList& list);

/// All calls are thread-safe.
class Queue final : public Child<ID3D12CommandQueue, ID3D12Pageable> {
 public:
  Queue(Device& device, const D3D12_COMMAND_QUEUE_DESC& desc);

  static Queue& from(ID3D12CommandQueue& queue) { return static_cast<Queue&>(queue); }

  /// Runs the commands after all earlier work, and holds them until then.
  void submit(std::shared_ptr<const core::CommandList> commands);
  /// Calls `action` on the queue's thread once earlier work is complete. It must not throw, or own the queue.
  void call(std::function<void()> action);
  /// Holds `object` until earlier work is complete.
  void keep(const std::shared_ptr<const void>& object);
  /// Has the debug layer check that the buffer can be presented after the work so far.
  void checkPresent(const Watch& buffer);
  std::optional<Error> failure();

  void ExecuteCommandLists(UINT count, ID3D12CommandList* const* lists) override;
  HRESULT Signal(ID3D12Fence* fence, UINT64 value) override;
  HRESULT Wait(ID3D12Fence* fence, UINT64 value) override;
  D3D12_COMMAND_QUEUE_DESC GetDesc() override { return desc_; }
  // Markers are for a capturing tool, and there is none.
  void SetMarker(UINT, const void*, UINT) override {}
  void BeginEvent(UINT, const void*, UINT) override {}
  void EndEvent() override {}

  // query.cpp
  HRESULT GetTimestampFrequency(UINT64* frequency) override;
  HRESULT GetClockCalibration(UINT64* timestamp, UINT64* performanceCount) override;

  // not_implemented.cpp
  void UpdateTileMappings(ID3D12Resource*, UINT, const D3D12_TILED_RESOURCE_COORDINATE*,
                          const D3D12_TILE_REGION_SIZE*, ID3D12Heap*, UINT, const D3D12_TILE_RANGE_FLAGS*,
                          const UINT*, const UINT*, D3D12_TILE_MAPPING_FLAGS) override;
  void CopyTileMappings(ID3D12Resource*, const D3D12_TILED_RESOURCE_COORDINATE*, ID3D12Resource*,
                        const D3D12_TILED_RESOURCE_COORDINATE*, const D3D12_TILE_REGION_SIZE*,
                        D3D12_TILE_MAPPING_FLAGS) override;

 private:
  ~Queue() override;

  /// Has the queue's thread let go of `held_` once earlier work is complete. The caller holds the mutex.
  void releaseHeld();
  void submitChecked(std::vector<ExecutableList>& batch);

  D3D12_COMMAND_QUEUE_DESC desc_;
  std::shared_ptr<Lane> lane_;  ///< Null while the debug layer is off.
  std::mutex checkingMutex_;    ///< Keeps the lane's batches in the order of the queue's.
  std::mutex mutex_;
  std::vector<std::shared_ptr<const void>> held_;
  uint64_t submitted_ = 0;
  std::atomic<uint64_t> completed_ = 0;
  debug::IndexReader indices_;         ///< For the queue's thread.
  std::unique_ptr<core::Queue> core_;  ///< Null once the destructor has begun.
};

}  // namespace weft::d3d12
