// Checking the state of the fixed-function stages.
#include "core/fixed_state.h"

#include <cmath>

#include "core/checks.h"

namespace weft::core {
namespace {

void checkComparison(std::string_view what, Comparison comparison) {
  checkEnum(what, comparison, Comparison::Never, Comparison::Always);
}

void checkFace(const StencilFace& face, const std::array<std::string_view, 4>& fields) {
  checkEnum(fields[0], face.fail, StencilOp::Keep, StencilOp::Decrement);
  checkEnum(fields[1], face.depthFail, StencilOp::Keep, StencilOp::Decrement);
  checkEnum(fields[2], face.pass, StencilOp::Keep, StencilOp::Decrement);
  checkComparison(fields[3], face.comparison);
}

void checkFactor(std::string_view what, BlendFactor factor) {
  using enum BlendFactor;
  if ((factor >= Zero && factor <= SrcAlphaSaturate) || (factor >= Constant && factor <= InvSrc1Alpha))
    return;
  failInvalid("{} is {}, which is not a blend factor.", what, static_cast<uint32_t>(factor));
}

void checkAlphaFactor(std::string_view what, BlendFactor factor) {
  using enum BlendFactor;
  checkFactor(what, factor);
  for (const BlendFactor color : {SrcColor, InvSrcColor, DestColor, InvDestColor, Src1Color, InvSrc1Color}) {
    if (factor != color) continue;
    failInvalid("{} is {}, a colour factor; use the alpha factor of the same name.", what,
                static_cast<uint32_t>(factor));
  }
}

}  // namespace

void validate(Topology topology) {
  using enum Topology;
  if (topology <= TriangleStrip || (topology >= LineListAdjacency && topology <= TriangleStripAdjacency))
    return;
  if (topology >= PatchList1 && topology <= PatchList32) return;
  failInvalid("The primitive topology is {}, which is not one of Direct3D's.",
              static_cast<uint32_t>(topology));
}

void validate(const RasterizerState& state) {
  checkEnum("FillMode", state.fill, FillMode::Wireframe, FillMode::Solid);
  checkEnum("CullMode", state.cull, CullMode::None, CullMode::Back);
  if (const uint32_t count = state.forcedSampleCount; count > kMaxForcedSamples || std::popcount(count) > 1) {
    failInvalid("ForcedSampleCount is {}, but must be 0, 1, 2, 4, 8 or 16.", count);
  }
  if (std::isnan(state.depthBiasClamp)) failInvalid("DepthBiasClamp is nan, but must be a number.");
  if (std::isnan(state.slopeScaledDepthBias))
    failInvalid("SlopeScaledDepthBias is nan, but must be a number.");
}

void validate(const DepthStencilState& state) {
  if (state.depthTest) checkComparison("DepthFunc", state.depthComparison);
  if (!state.stencilTest) return;
  checkFace(state.front, {"FrontFace.StencilFailOp", "FrontFace.StencilDepthFailOp",
                          "FrontFace.StencilPassOp", "FrontFace.StencilFunc"});
  checkFace(state.back, {"BackFace.StencilFailOp", "BackFace.StencilDepthFailOp", "BackFace.StencilPassOp",
                         "BackFace.StencilFunc"});
}

void validate(const BlendState& state) {
  for (const TargetBlend& target : state.targets) {
    checkRange<uint32_t>("RenderTargetWriteMask", target.writeMask, 0, TargetBlend().writeMask);
    checkEnum("LogicOp", target.logicOp, LogicOp::Clear, LogicOp::OrInverted);
    if (!target.enable) continue;
    if (target.logicOp != LogicOp::Copy)
      failInvalid("A target cannot have both blending and a logic operation.");
    checkFactor("SrcBlend", target.color.source);
    checkFactor("DestBlend", target.color.destination);
    checkEnum("BlendOp", target.color.op, BlendOp::Add, BlendOp::Max);
    checkAlphaFactor("SrcBlendAlpha", target.alpha.source);
    checkAlphaFactor("DestBlendAlpha", target.alpha.destination);
    checkEnum("BlendOpAlpha", target.alpha.op, BlendOp::Add, BlendOp::Max);
  }
}

// §15.6.1
void validate(const Viewport& viewport) {
  checkRange("The viewport's left edge", viewport.left, kViewportMin, kViewportMax);
  checkRange("The viewport's top edge", viewport.top, kViewportMin, kViewportMax);
  checkRange("The viewport's width", viewport.width, 0, kViewportMax - kViewportMin);
  checkRange("The viewport's height", viewport.height, 0, kViewportMax - kViewportMin);
  checkRange("The viewport's right edge", viewport.left + viewport.width, kViewportMin, kViewportMax);
  checkRange("The viewport's bottom edge", viewport.top + viewport.height, kViewportMin, kViewportMax);
  checkRange("The viewport's MinDepth", viewport.minDepth, 0, 1);
  checkRange("The viewport's MaxDepth", viewport.maxDepth, viewport.minDepth, 1);
}

}  // namespace weft::core
