// Which bytes of a heap belong to a buffer.
#pragma once

#include <d3d12.h>

#include <atomic>
#include <mutex>
#include <vector>

namespace weft::d3d12 {

/// An address names no resource, and buffers may overlap. So what starts at an address may run as far as any
/// buffer that holds the address, and never into a neighbour. Thread-safe.
class Placements {
 public:
  struct Place {
    uint32_t start = 0;  ///< The start of a page, as for every placed buffer.
    uint32_t end = 0;
    bool operator==(const Place&) const = default;
  };

  explicit Placements(uint32_t heapBytes) : ends_(heapBytes / kPageBytes + 1) {}

  void add(Place place);
  void remove(Place place) noexcept;

  /// The furthest end of the buffers that reach the page of `offset`, or 0. It takes no lock.
  uint32_t endAt(uint32_t offset) const {
    const uint32_t page = offset / kPageBytes;
    return page < ends_.size() ? ends_[page].load(std::memory_order_relaxed) : 0;
  }

 private:
  static constexpr uint32_t kPageBytes = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;

  std::mutex mutex_;
  std::vector<Place> places_;  ///< In the order of their starts.
  std::vector<std::atomic<uint32_t>> ends_;
};

}  // namespace weft::d3d12
