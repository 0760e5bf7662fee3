// A bump allocator for data that dies together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace weft {

class Arena {
 public:
  explicit Arena(size_t blockSize = size_t{64} << 10) : blockSize_(blockSize) {}

  /// Uninitialised memory that stays where it is until reset(). `alignment` is a power of two.
  void* allocate(size_t size, size_t alignment) {
    const uintptr_t start = (next_ + alignment - 1) & ~(alignment - 1);
    if (start + size > end_) return allocateInNextBlock(size, alignment);
    next_ = start + size;
    return reinterpret_cast<void*>(start);
  }

  /// Room for `count` values, uninitialised.
  template <typename T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
  }

  template <typename T>
  T* create(const T& value) {
    return new (allocate<T>(1)) T(value);
  }

  template <typename T>
  std::span<T> copy(std::span<const T> values) {
    T* copies = allocate<T>(values.size());
    std::uninitialized_copy(values.begin(), values.end(), copies);
    return {copies, values.size()};
  }

  /// Frees everything at once, and keeps the memory for reuse.
  void reset();

 private:
  struct Block {
    std::unique_ptr<std::byte[]> memory;
    size_t size;
  };

  void* allocateInNextBlock(size_t size, size_t alignment);

  size_t blockSize_;
  std::vector<Block> blocks_;
  size_t usedBlocks_ = 0;
  uintptr_t next_ = 0;
  uintptr_t end_ = 0;
};

}  // namespace weft
