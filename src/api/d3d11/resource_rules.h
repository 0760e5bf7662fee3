// The rules for resource descriptions that Direct3D 11 has and Direct3D 12 does not.
#pragma once

#include "api/d3d11/resource.h"

namespace weft::d3d11 {

/// Each throws Error for a description that breaks a rule.
void validateResource(const core::ResourceDesc& shape, const ResourceFlags& flags, D3D_FEATURE_LEVEL level);
void validateStructure(const D3D11_BUFFER_DESC& desc);

}  // namespace weft::d3d11
