// Recycled memory that the program writes and commands read.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/device.h"

namespace weft::d3d11 {

/// An upload buffer whose size is a power of two, or the most that a buffer can have.
struct UploadBlock {
  std::shared_ptr<core::Resource> buffer;
  std::byte* data = nullptr;
  uint32_t size = 0;

  /// A new block of zeros. Thread-safe. Throws Error if `minimumSize` is more than a buffer can hold.
  static UploadBlock create(core::Device& device, uint64_t minimumSize);
};

/// Blocks that nothing uses, by size.
class UploadPool {
 public:
  /// A block with no buffer if the pool has none of the size.
  UploadBlock take(uint64_t minimumSize);
  void give(UploadBlock&& block);

 private:
  std::array<std::vector<UploadBlock>, 32> blocks_;  ///< Indexed by the logarithm of the size.
  uint64_t bytes_ = 0;
};

}  // namespace weft::d3d11
