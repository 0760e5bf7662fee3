// Reads settings from the environment.
#pragma once

#include <cstdlib>
#include <string_view>

namespace weft::platform {

/// Empty if the variable is unset.
inline std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

inline bool isSwitchedOn(const char* name) {
  const std::string_view value = setting(name);
  return !value.empty() && value != "0";
}

}  // namespace weft::platform
