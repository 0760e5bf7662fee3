// The environment variables through which `weft run` reaches the debug layer.
#pragma once

#include <cstdlib>
#include <string_view>

namespace weft::debug {

constexpr const char* kDebugVariable = "WEFT_DEBUG";
/// An existing file, to which the first error is appended as soon as it is found.
constexpr const char* kErrorFileVariable = "WEFT_DEBUG_ERROR_FILE";

/// Whether every device is to have the layer, asked for or not.
inline bool isForced() {
  const char* value = std::getenv(kDebugVariable);
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

}  // namespace weft::debug
