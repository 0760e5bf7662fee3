// The environment variables through which the weft command reaches the debug layer.
#pragma once

#include "base/environment.h"

namespace weft::debug {

constexpr const char* kDebugVariable = "WEFT_DEBUG";
/// An existing file, to which the first error is appended as soon as it is found.
constexpr const char* kErrorFileVariable = "WEFT_DEBUG_ERROR_FILE";

/// Whether `weft explain` has started the program.
inline bool isInspected() { return isSet("WEFT_INSPECT"); }

/// Whether every device is to have the layer, asked for or not.
inline bool isForced() { return isSwitchedOn(kDebugVariable); }

}  // namespace weft::debug
