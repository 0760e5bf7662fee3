// Reads settings from the environment.
#pragma once

#include <cstdlib>
#include <string_view>

namespace weft {

/// Empty if the variable is unset. Its data() ends in a zero.
inline std::string_view environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? value : "";
}

/// An empty variable counts as unset.
inline bool isSet(const char* variable) { return !environment(variable).empty(); }

inline bool isSwitchedOn(const char* variable) { return isSet(variable) && environment(variable) != "0"; }

}  // namespace weft
