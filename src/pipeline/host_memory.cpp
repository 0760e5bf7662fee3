#include "pipeline/host_memory.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "base/bits.h"
#include "base/error.h"

#ifdef WEFT_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace weft::pipeline {
namespace {

constexpr size_t kPage = size_t{4} << 10;
constexpr size_t kHugePage = size_t{2} << 20;

#ifdef WEFT_ADDRESS_SANITIZER
void poison(void* start, size_t bytes) { __asan_poison_memory_region(start, bytes); }
void unpoison(void* start, size_t bytes) { __asan_unpoison_memory_region(start, bytes); }
#else
void poison(void* /*start*/, size_t /*bytes*/) {}
void unpoison(void* /*start*/, size_t /*bytes*/) {}
#endif

/// Wider than the longest row, so that a stray row lands in it too.
constexpr size_t kFenceBytes = size_t{512} << 10;

std::byte* aligned(void* address, size_t alignment) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  return static_cast<std::byte*>(address) + (alignUp(number, alignment) - number);
}

}  // namespace

HostMemory::HostMemory(size_t bytes) {
  if (kFencesMemory) {
    allocateBetweenFences(bytes);
  } else if (bytes + 2 * kGuardBytes >= kHugePage) {
    allocateHugePages(bytes);
  } else {
    allocateOnHeap(bytes);
  }
  if (data_ == nullptr)
    fail(ErrorCode::OutOfMemory, "There is not enough memory for a resource of {} bytes.", bytes);
}

HostMemory::~HostMemory() {
  if (mappedBytes_ == 0) {
    std::free(allocation_);
    return;
  }
  if (kFencesMemory) {
    auto* start = static_cast<std::byte*>(allocation_);
    unpoison(start + kFenceBytes, 2 * kPage);
    unpoison(start + mappedBytes_ - kFenceBytes - 2 * kPage, 2 * kPage);
  }
  munmap(allocation_, mappedBytes_);
}

void HostMemory::allocateOnHeap(size_t bytes) {
  allocation_ = std::calloc(1, bytes + 2 * kGuardBytes + kCacheLine);
  if (allocation_ != nullptr) data_ = aligned(allocation_, kCacheLine) + kGuardBytes;
}

void HostMemory::allocateHugePages(size_t bytes) {
  const size_t guarded = bytes + 2 * kGuardBytes;
  if (!map(guarded + kHugePage, PROT_READ | PROT_WRITE)) return;
  std::byte* start = aligned(allocation_, kHugePage);
  // The tail stays in small pages, so that a resource takes no more than its size. A refusal costs only
  // speed.
  madvise(start, guarded / kHugePage * kHugePage, MADV_HUGEPAGE);
  data_ = start + kGuardBytes;
}

void HostMemory::allocateBetweenFences(size_t bytes) {
  const size_t open = alignUp(bytes + 2 * kGuardBytes, kPage);
  if (!map(open + 2 * kFenceBytes, PROT_NONE)) return;
  std::byte* start = static_cast<std::byte*>(allocation_) + kFenceBytes;
  if (mprotect(start, open, PROT_READ | PROT_WRITE) != 0) {
    munmap(allocation_, mappedBytes_);
    return;
  }
  // The size chooses the end, so that a test's resources try both, and a failure repeats.
  const bool touchesEnd = bytes / kCacheLine % 3 != 0;
  data_ = touchesEnd ? start + open - kGuardBytes - bytes : start + kGuardBytes;
  poison(start, data_ - start);
  poison(data_ + bytes, start + open - (data_ + bytes));
}

bool HostMemory::map(size_t bytes, int protection) {
  void* mapping = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return false;
  allocation_ = mapping;
  mappedBytes_ = bytes;
  return true;
}

}  // namespace weft::pipeline
