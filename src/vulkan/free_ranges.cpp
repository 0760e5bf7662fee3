// Best-fit bookkeeping of free ranges.
#include "vulkan/free_ranges.h"

#include <new>

#include "base/bits.h"

namespace weft::vulkan {
namespace {

/// Alignment leaves many small gaps, and trying them all would make allocation take linear time.
constexpr int kMisalignedTries = 8;

}  // namespace

FreeRanges::FreeRanges(uint64_t size) : size_(size) { add(0, size); }

std::optional<uint64_t> FreeRanges::take(uint64_t size, uint64_t alignment) {
  auto found = bySize_.lower_bound({size, 0});
  for (int tries = 1; found != bySize_.end(); ++tries) {
    const auto [length, start] = *found;
    const uint64_t offset = alignUp(start, alignment);
    if (offset + size <= start + length) {
      remove(start, length);
      add(start, offset - start);
      add(offset + size, start + length - offset - size);
      taken_ += size;
      return offset;
    }
    found = tries < kMisalignedTries ? std::next(found) : bySize_.lower_bound({size + alignment - 1, 0});
  }
  return std::nullopt;
}

void FreeRanges::giveBack(uint64_t offset, uint64_t size) noexcept {
  taken_ -= size;
  uint64_t end = offset + size;
  if (const auto after = byOffset_.find(end); after != byOffset_.end()) {
    end += after->second;
    remove(after->first, after->second);
  }
  if (const auto next = byOffset_.lower_bound(offset); next != byOffset_.begin()) {
    const auto [start, length] = *std::prev(next);
    if (start + length == offset) {
      offset = start;
      remove(start, length);
    }
  }
  try {
    add(offset, end - offset);
  } catch (const std::bad_alloc&) {
    return;
  }
}

void FreeRanges::add(uint64_t offset, uint64_t size) {
  if (size == 0) return;
  byOffset_.emplace(offset, size);
  bySize_.emplace(size, offset);
}

void FreeRanges::remove(uint64_t offset, uint64_t size) {
  bySize_.erase({size, offset});
  byOffset_.erase(offset);
}

}  // namespace weft::vulkan
