// Direct3D's enumerations as the core's, which have the same numbers.
#pragma once

#include <d3d11.h>

#include <algorithm>

#include "api/com/arguments.h"

namespace weft::d3d11 {

using com::number;
using com::toCore;
using com::toDxgi;
using com::toFormat;

}  // namespace weft::d3d11
