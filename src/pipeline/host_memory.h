// The memory behind a resource.
#pragma once

#include <cstddef>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define WEFT_ADDRESS_SANITIZER
#endif
#endif

namespace weft::pipeline {

/// The address sanitizer does not see generated code. So under it each HostMemory lies between inaccessible
/// pages, and the guard bytes at one of its ends touch one.
#ifdef WEFT_ADDRESS_SANITIZER
constexpr bool kFencesMemory = true;
#else
constexpr bool kFencesMemory = false;
#endif

constexpr size_t kCacheLine = 64;

/// Bytes on either side of the memory that generated code may read, so that its vector loads need no edge
/// case. They never reach a result.
constexpr size_t kGuardBytes = 64;

/// Zeros that start on a cache line, and take no pages until they are touched.
class HostMemory {
 public:
  /// `bytes` is a whole number of cache lines. Throws Error if there is not enough memory.
  explicit HostMemory(size_t bytes);
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory();

  std::byte* data() const { return data_; }

 private:
  // Each leaves `data_` null if it fails.
  void allocateOnHeap(size_t bytes);
  void allocateHugePages(size_t bytes);
  void allocateBetweenFences(size_t bytes);
  bool map(size_t bytes, int protection);

  void* allocation_ = nullptr;
  size_t mappedBytes_ = 0;  ///< 0 if the allocation is on the heap.
  std::byte* data_ = nullptr;
};

}  // namespace weft::pipeline
