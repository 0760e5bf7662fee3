#include "faults/allocations.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <ostream>

namespace weft::test {
namespace {

std::atomic<int64_t> live = 0;
std::atomic<int64_t> left = INT64_MAX;
std::atomic<bool> lasting = false;

void* allocate(size_t size, std::align_val_t alignment) {
  const int64_t before = left--;
  void* memory = nullptr;
  if (before == 0 || (before < 0 && lasting) ||
      posix_memalign(&memory, std::max(static_cast<size_t>(alignment), alignof(std::max_align_t)), size) != 0)
    return nullptr;
  ++live;
  return memory;
}

void* orThrow(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) {
  if (memory != nullptr) --live;
  std::free(memory);
}

}  // namespace

int64_t liveAllocations() { return live; }

std::ostream& operator<<(std::ostream& stream, Shortage shortage) {
  return stream << (shortage == Shortage::Lasting ? "a lasting shortage" : "one failure");
}

FailingAllocation::FailingAllocation(int64_t granted, Shortage shortage) {
  lasting = shortage == Shortage::Lasting;
  left = granted;
}

FailingAllocation::~FailingAllocation() { left = INT64_MAX; }

bool FailingAllocation::hasFailed() { return left < 0; }

}  // namespace weft::test

// Every form is replaced, since a sanitizer has its own of any that is not.
#define WEFT_REPLACE(new_, delete_)                                                               \
  void* operator new_(size_t size) { return orThrow(allocate(size, {})); }                        \
  void* operator new_(size_t size, std::align_val_t alignment) {                                  \
    return orThrow(allocate(size, alignment));                                                    \
  }                                                                                               \
  void* operator new_(size_t size, const std::nothrow_t&) noexcept { return allocate(size, {}); } \
  void* operator new_(size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {  \
    return allocate(size, alignment);                                                             \
  }                                                                                               \
  void operator delete_(void* memory) noexcept { release(memory); }                               \
  void operator delete_(void* memory, size_t) noexcept { release(memory); }                       \
  void operator delete_(void* memory, std::align_val_t) noexcept { release(memory); }             \
  void operator delete_(void* memory, size_t, std::align_val_t) noexcept { release(memory); }     \
  void operator delete_(void* memory, const std::nothrow_t&) noexcept { release(memory); }        \
  void operator delete_(void* memory, std::align_val_t, const std::nothrow_t&) noexcept { release(memory); }

using weft::test::allocate, weft::test::orThrow, weft::test::release;
WEFT_REPLACE(new, delete)
WEFT_REPLACE(new[], delete[])
