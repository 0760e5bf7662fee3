// The free parts of one block of memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace weft::vulkan {

/// Hands out the smallest range that fits, and joins neighbours when they come back.
class FreeRanges {
 public:
  explicit FreeRanges(uint64_t size);

  /// The offset of `size` bytes, at least 1, or nothing if no free range holds them.
  std::optional<uint64_t> take(uint64_t size, uint64_t alignment);
  /// If there is no memory to note it in, the range is not handed out again.
  void giveBack(uint64_t offset, uint64_t size) noexcept;

  uint64_t size() const { return size_; }
  bool allFree() const { return taken_ == 0; }

 private:
  void add(uint64_t offset, uint64_t size);
  void remove(uint64_t offset, uint64_t size);

  uint64_t size_;
  uint64_t taken_ = 0;
  std::map<uint64_t, uint64_t> byOffset_;
  std::set<std::pair<uint64_t, uint64_t>> bySize_;
};

}  // namespace weft::vulkan
