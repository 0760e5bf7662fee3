// Letting the debug layer see indices, which a GPU keeps where the host cannot read them.
#pragma once

#include "core/commands.h"
#include "core/device.h"

namespace weft::debug {

/// One thread uses it at a time.
class IndexReader {
 public:
  explicit IndexReader(core::Device& device) : device_(device) {}

  /// The start of a range that is not empty, valid until the next call. Work that writes the buffer must be
  /// complete.
  const std::byte* read(const core::BufferRange& range);

 private:
  const std::byte* fetch(const core::BufferRange& range);

  core::Device& device_;
  std::shared_ptr<core::Resource> copy_;
  std::unique_ptr<core::Queue> queue_;
};

}  // namespace weft::debug
