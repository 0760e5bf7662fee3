// Checking the arrays and objects that a program passes.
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

class Device;

/// Throws Error if another device made the object.
template <typename Object>
void checkOwner(const Device& device, const Object& object, const char* name) {
  if (&object.device() != &device)
    failInvalid("The {} belongs to another device; make it with this one.", name);
}

}  // namespace weft::d3d12
