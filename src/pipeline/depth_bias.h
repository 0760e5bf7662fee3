// Depth bias (§15.10).
#pragma once

#include <span>

#include "core/resource.h"
#include "pipeline/viewport.h"

namespace weft::pipeline {

/// What is added to the depth of a triangle's pixels, and to those of its edges in wireframe.
float depthBias(const core::RasterizerState& state, core::Format depthFormat,
                std::span<const ScreenPosition, 3> triangle);

}  // namespace weft::pipeline
