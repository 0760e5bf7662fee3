// Choices of state, weighted so that the common ones, which have fast paths, come up often.
#include "rendering/random_state.h"

namespace weft::test {
namespace {

D3D11_COMPARISON_FUNC randomComparison(Random& random) {
  return random.fromTo(D3D11_COMPARISON_NEVER, D3D11_COMPARISON_ALWAYS);
}

D3D11_DEPTH_STENCILOP_DESC randomStencilFace(Random& random) {
  const auto op = [&] { return random.fromTo(D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_DECR); };
  return {op(), op(), op(), random.oneIn(2) ? D3D11_COMPARISON_ALWAYS : randomComparison(random)};
}

D3D11_RENDER_TARGET_BLEND_DESC randomEquation(Random& random) {
  const auto factor = [&] {
    return random.oneIn(6) ? random.fromTo(D3D11_BLEND_BLEND_FACTOR, D3D11_BLEND_INV_BLEND_FACTOR)
                           : random.fromTo(D3D11_BLEND_ZERO, D3D11_BLEND_SRC_ALPHA_SAT);
  };
  // Factors taken from the destination can double an earlier rounding error with each layer. Using them only
  // on the source side, and then without the destination's own term, keeps errors from growing.
  const auto stable = [&] {
    const D3D11_BLEND source = factor();
    const bool feedsBack = source >= D3D11_BLEND_DEST_ALPHA && source <= D3D11_BLEND_SRC_ALPHA_SAT;
    const D3D11_BLEND destination =
        feedsBack ? D3D11_BLEND_ZERO : random.fromTo(D3D11_BLEND_ZERO, D3D11_BLEND_INV_SRC_ALPHA);
    return blending(source, destination, random.fromTo(D3D11_BLEND_OP_ADD, D3D11_BLEND_OP_MAX))
        .RenderTarget[0];
  };
  D3D11_RENDER_TARGET_BLEND_DESC desc = stable();
  const D3D11_RENDER_TARGET_BLEND_DESC alpha = stable();
  desc.SrcBlendAlpha = alpha.SrcBlendAlpha;
  desc.DestBlendAlpha = alpha.DestBlendAlpha;
  desc.BlendOpAlpha = alpha.BlendOpAlpha;
  return desc;
}

}  // namespace

D3D11_RASTERIZER_DESC randomRasterizerState(Random& random) {
  return {.FillMode = random.oneIn(6) ? D3D11_FILL_WIREFRAME : D3D11_FILL_SOLID,
          .CullMode = random.fromTo(D3D11_CULL_NONE, D3D11_CULL_BACK),
          .FrontCounterClockwise = random.oneIn(2),
          .DepthBias = random.pick({0, 0, 0, 300, -300}),
          .DepthBiasClamp = random.pick({0.0F, 0.001F, -0.001F}),
          .DepthClipEnable = !random.oneIn(4),
          .ScissorEnable = random.oneIn(4)};
}

D3D11_DEPTH_STENCIL_DESC randomDepthStencilState(Random& random) {
  const auto mask = [&] { return static_cast<UINT8>(random.oneIn(2) ? 0xFF : random.bits()); };
  return {
      .DepthEnable = !random.oneIn(5),
      .DepthWriteMask = random.oneIn(4) ? D3D11_DEPTH_WRITE_MASK_ZERO : D3D11_DEPTH_WRITE_MASK_ALL,
      .DepthFunc = random.pick({D3D11_COMPARISON_LESS, D3D11_COMPARISON_LESS_EQUAL, D3D11_COMPARISON_GREATER,
                                randomComparison(random), randomComparison(random)}),
      .StencilEnable = random.oneIn(3),
      .StencilReadMask = mask(),
      .StencilWriteMask = mask(),
      .FrontFace = randomStencilFace(random),
      .BackFace = randomStencilFace(random)};
}

D3D11_RENDER_TARGET_BLEND_DESC randomBlend(Random& random, bool targetClamps) {
  D3D11_RENDER_TARGET_BLEND_DESC desc =
      random
          .pick({blending(D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA),
                 blending(D3D11_BLEND_DEST_COLOR, D3D11_BLEND_ZERO),
                 blending(D3D11_BLEND_ONE, D3D11_BLEND_INV_SRC_ALPHA),
                 blending(D3D11_BLEND_ONE, D3D11_BLEND_ONE, D3D11_BLEND_OP_MIN)})
          .RenderTarget[0];
  if (targetClamps && random.oneIn(2)) desc = randomEquation(random);
  desc.BlendEnable = random.oneIn(2);
  if (random.oneIn(5)) desc.RenderTargetWriteMask = random.below(16);
  return desc;
}

}  // namespace weft::test
