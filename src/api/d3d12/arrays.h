// Arrays that a program passes as a pointer and a count.
#pragma once

#include <span>

#include "api/com/arguments.h"

namespace weft::d3d12 {

/// Throws Error if there should be elements and the pointer is null.
template <typename T>
std::span<const T> arrayOf(const T* elements, size_t count, const char* name) {
  if (count == 0) return {};
  return {&com::required(elements, name), count};
}

}  // namespace weft::d3d12
