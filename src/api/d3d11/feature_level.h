// What a feature level below 11_0 takes away from resources and formats.
#pragma once

#include "api/d3d11/resource.h"

namespace weft::d3d11 {

/// The D3D11_FORMAT_SUPPORT bits of a format on a device of that level.
UINT formatSupport(DXGI_FORMAT format, D3D_FEATURE_LEVEL level);

/// Throws Error for a resource that needs a higher level.
void checkLevel(const core::ResourceDesc& shape, const ResourceFlags& flags, D3D_FEATURE_LEVEL level);

}  // namespace weft::d3d11
