#include "base/arena.h"

#include <algorithm>

namespace weft {

void* Arena::allocateInNextBlock(size_t size, size_t alignment) {
  const size_t needed = std::max(blockSize_, size + alignment);
  if (usedBlocks_ == blocks_.size()) blocks_.push_back({nullptr, 0});
  Block& block = blocks_[usedBlocks_];
  if (block.size < needed) block = {std::make_unique_for_overwrite<std::byte[]>(needed), needed};
  ++usedBlocks_;
  next_ = reinterpret_cast<uintptr_t>(block.memory.get());
  end_ = next_ + block.size;
  return allocate(size, alignment);
}

void Arena::reset() {
  usedBlocks_ = 0;
  next_ = end_ = 0;
}

}  // namespace weft
