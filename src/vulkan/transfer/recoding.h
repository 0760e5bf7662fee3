// Converting between a format's own bytes and those that Vulkan copies to and from its image.
#pragma once

#include <array>

#include "vulkan/formats.h"
#include "vulkan/recorder.h"

namespace weft::vulkan {

class Transfers;

/// Whether the image is a substitute, or has depth and stencil, which Vulkan copies one at a time.
bool needsRecoding(const Storage& storage);

/// For a number of tightly packed blocks, which take at most kMaxRecodedBytes in either form.
class Recoding {
 public:
  /// Less than any storage buffer may hold, with bit offsets that fit a word.
  static constexpr VkDeviceSize kMaxRecodedBytes = VkDeviceSize{64} << 20;

  Recoding(Format format, const Storage& storage, size_t blocks);

  VkDeviceSize ownBytes() const { return size(own_); }
  VkDeviceSize storedBytes() const { return size(stored_); }
  /// Where the stored form's plane of stencil starts.
  VkDeviceSize stencilOffset() const { return size({stored_[0], 0}); }

  // Each starts with a barrier.
  void toStored(Transfers& transfers, const Scratch& own, const Scratch& stored) const;
  void toOwn(Transfers& transfers, const Scratch& stored, const Scratch& own) const;

 private:
  using PlaneBytes = std::array<uint32_t, 2>;  ///< Of one block.

  VkDeviceSize size(const PlaneBytes& bytes) const;

  size_t quads_;
  PlaneBytes own_{};
  PlaneBytes stored_{};
  uint32_t storedFill_ = 0;
  std::array<uint32_t, 6> fields_{};  ///< The own place in the low half, and the stored one in the high.
};

}  // namespace weft::vulkan
