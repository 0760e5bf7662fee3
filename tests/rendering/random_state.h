// Random fixed-function state.
#pragma once

#include "support/random.h"
#include "support/renderer.h"

namespace weft::test {

D3D11_RASTERIZER_DESC randomRasterizerState(Random& random);
D3D11_DEPTH_STENCIL_DESC randomDepthStencilState(Random& random);
/// For a target that does not clamp, only equations that keep values in hand are chosen.
D3D11_RENDER_TARGET_BLEND_DESC randomBlend(Random& random, bool targetClamps);

}  // namespace weft::test
