// Direct3D's enumerations as the core's, which have the same numbers.
#pragma once

#include <d3d11.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/error.h"
#include "format/format.h"

namespace weft::d3d11 {

/// The number in an enumeration from the program, which C++ would assume to be in range.
template <typename Enum>
uint32_t number(const Enum& value) {
  static_assert(sizeof(Enum) == sizeof(uint32_t));
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// Throws Error for a number too large for the core's byte. The core checks the others.
template <typename CoreEnum, typename Enum>
CoreEnum toCore(const Enum& value) {
  static_assert(sizeof(CoreEnum) == 1);
  if (number(value) > UINT8_MAX)
    failInvalid("A state has the value {}, which is none of its enumerators.", number(value));
  return static_cast<CoreEnum>(number(value));
}

inline format::Format toFormat(DXGI_FORMAT format) { return static_cast<format::Format>(format); }
inline DXGI_FORMAT toDxgi(format::Format format) { return static_cast<DXGI_FORMAT>(format); }

}  // namespace weft::d3d11
