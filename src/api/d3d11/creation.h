// The one shape of the device's creation calls.
#pragma once

#include "api/com/guard.h"
#include "api/d3d11/child.h"

namespace weft::d3d11 {

/// With no output, a creation call only checks its arguments.
template <typename T, typename Interface>
HRESULT handOver(const Held<T>& object, Interface** output) {
  object.shareTo(output);
  return output ? S_OK : S_FALSE;
}

/// `make` returns the new object, or throws Error.
template <typename Interface, typename Make>
HRESULT create(const char* call, Interface** output, Make make) {
  com::clearOutput(output);
  return com::guard(call, [&] { return handOver(make(), output); });
}

}  // namespace weft::d3d11
