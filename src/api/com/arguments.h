// Reading a program's arguments: pointers that may be null, and enumerations with the core's numbers.
#pragma once

#include <dxgiformat.h>

#include <cstdint>
#include <cstring>
#include <span>

#include "base/error.h"
#include "format/format.h"

namespace weft::com {

/// Throws Error, naming `what`, for a null pointer.
template <typename T>
T& required(T* pointer, const char* what) {
  if (!pointer) failInvalid("The {} is null.", what);
  return *pointer;
}

/// Throws Error if there should be elements and the pointer is null.
template <typename T>
std::span<const T> arrayOf(const T* elements, size_t count, const char* what) {
  if (count == 0) return {};
  return {&required(elements, what), count};
}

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

/// The argument of CheckFeatureSupport. Throws Error if it is null or has another size.
template <typename Data>
Data& featureData(void* data, uint32_t size) {
  if (size != sizeof(Data))
    failInvalid("The size is {}; this feature's data has {} bytes.", size, sizeof(Data));
  return required(static_cast<Data*>(data), "feature's data");
}

/// Says no to everything, and returns the data for the caller to say yes where it can.
template <typename Data>
Data& deny(void* data, uint32_t size) {
  return featureData<Data>(data, size) = {};
}

}  // namespace weft::com
