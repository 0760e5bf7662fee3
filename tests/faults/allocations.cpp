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

void* allocate(size_t size, size_t alignment) {
  const int64_t before = left--;
  void* memory = nullptr;
  if (before == 0 || (before < 0 && lasting) ||
      posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0)
    throw std::bad_alloc();
  ++live;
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

// The library's other forms call these.
void* operator new(size_t size) { return weft::test::allocate(size, 1); }
void* operator new(size_t size, std::align_val_t alignment) {
  return weft::test::allocate(size, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { weft::test::release(memory); }
void operator delete(void* memory, size_t) noexcept { weft::test::release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { weft::test::release(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { weft::test::release(memory); }
