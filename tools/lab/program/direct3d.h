// What all of the lab's Direct3D code needs.
#pragma once

#include <d3d11.h>
#include <wrl/client.h>

#include "base/error.h"

namespace weft::lab {

using Microsoft::WRL::ComPtr;

/// Throws Error, naming the call, if it failed.
inline void check(HRESULT result, const char* call) {
  if (FAILED(result)) failInvalid("{} failed with 0x{:08X}.", call, static_cast<uint32_t>(result));
}

}  // namespace weft::lab
