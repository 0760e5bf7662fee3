// Small checks that the validators of this folder share.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "core/limits.h"
#include "core/resource.h"
#include "format/format.h"

namespace weft::core {

/// Throws unless `value` is from `first` to `last`. A NaN never is.
template <typename T>
void checkRange(std::string_view what, T value, std::type_identity_t<T> first, std::type_identity_t<T> last) {
  if (value >= first && value <= last) return;
  if (first == last) failInvalid("{} is {}, but must be {}.", what, value, first);
  failInvalid("{} is {}, but must be from {} to {}.", what, value, first, last);
}

template <typename Enum>
void checkEnum(std::string_view what, Enum value, Enum first, Enum last) {
  checkRange(what, static_cast<uint32_t>(value), static_cast<uint32_t>(first), static_cast<uint32_t>(last));
}

/// Throws unless there is at least one of `things`, and all lie among the `available`.
inline void checkSpan(std::string_view things, uint32_t first, uint32_t count, uint32_t available) {
  if (count != 0 && uint64_t{first} + count <= available) return;
  failInvalid("The view has {} {} from number {} on, but needs at least one and the resource has {}.", count,
              things, first, available);
}

/// The row of a format that has `capability`. `use` completes "cannot be used".
inline const format::FormatInfo& checkFormat(format::Format format, format::Capability capability,
                                             std::string_view use) {
  const format::FormatInfo& row = format::info(format);
  if (row.supports(capability)) return row;
  failInvalid("The format {} ({}) cannot be used {}.", row.name, static_cast<uint32_t>(format), use);
}

/// Throws unless the range starts at a multiple of 4 in a buffer that holds `bytes` from there on.
inline void checkBuffer(std::string_view what, const BufferRange& range, uint64_t bytes) {
  if (range.buffer == nullptr || range.buffer->desc().dimension != Dimension::Buffer)
    failInvalid("{} must be in a buffer.", what);
  if (range.offset % 4 != 0)
    failInvalid("{} starts at byte {}, but must start at a multiple of 4.", what, range.offset);
  if (range.offset + bytes <= range.buffer->desc().width) return;
  failInvalid("{} ends at byte {}, but the buffer has {}.", what, range.offset + bytes,
              range.buffer->desc().width);
}

inline void checkSampleCount(uint32_t count) {
  if (std::has_single_bit(count) && count <= kMaxSamples) return;
  failInvalid("The sample count is {}, but must be 1, 2, 4 or 8.", count);
}

}  // namespace weft::core
