// The descriptions that Direct3D 11 and 12 spell alike, as the core's. A `Desc` is either API's structure.
//
// What a disabled blend or test ignores may hold anything, so it is not read. Each function throws Error for
// a value that the core's type cannot hold; the core checks the others.
#pragma once

#include <span>
#include <vector>

#include "api/com/arguments.h"
#include "core/checks.h"
#include "core/fixed_state.h"
#include "core/input_layout.h"
#include "core/stream_output.h"
#include "debug/sink.h"

namespace weft::com {

/// A box with no volume has an extent of zeros.
template <typename Desc>
core::Box toBox(const Desc& box) {
  if (box.left >= box.right || box.top >= box.bottom || box.front >= box.back)
    return {box.left, box.top, box.front, {0, 0, 0}};
  return {box.left, box.top, box.front, {box.right - box.left, box.bottom - box.top, box.back - box.front}};
}

template <typename Desc>
core::BlendState toBlendState(const Desc& desc) {
  const auto equation = [](const auto& source, const auto& destination, const auto& op) {
    return core::BlendEquation{toCore<core::BlendFactor>(source), toCore<core::BlendFactor>(destination),
                               toCore<core::BlendOp>(op)};
  };
  core::BlendState state = {.alphaToCoverage = desc.AlphaToCoverageEnable != 0};
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    const auto& given = desc.RenderTarget[desc.IndependentBlendEnable ? slot : 0];
    core::TargetBlend& target = state.targets[slot];
    target.writeMask = given.RenderTargetWriteMask;
    if (given.LogicOpEnable && given.BlendEnable)
      failInvalid("LogicOpEnable and BlendEnable are both set for render target {}, which may have only one.",
                  slot);
    if (given.LogicOpEnable) target.logicOp = toCore<core::LogicOp>(given.LogicOp);
    if (!given.BlendEnable) continue;
    target.enable = true;
    target.color = equation(given.SrcBlend, given.DestBlend, given.BlendOp);
    target.alpha = equation(given.SrcBlendAlpha, given.DestBlendAlpha, given.BlendOpAlpha);
  }
  return state;
}

template <typename Desc>
core::DepthStencilState toDepthStencilState(const Desc& desc) {
  const auto face = [](const auto& ops) {
    return core::StencilFace{
        toCore<core::StencilOp>(ops.StencilFailOp), toCore<core::StencilOp>(ops.StencilDepthFailOp),
        toCore<core::StencilOp>(ops.StencilPassOp), toCore<core::Comparison>(ops.StencilFunc)};
  };
  core::DepthStencilState state = {
      .depthTest = desc.DepthEnable != 0, .depthWrite = false, .stencilTest = desc.StencilEnable != 0};
  if (state.depthTest) {
    core::checkRange("DepthWriteMask", number(desc.DepthWriteMask), 0, 1);
    state.depthWrite = number(desc.DepthWriteMask) != 0;
    state.depthComparison = toCore<core::Comparison>(desc.DepthFunc);
  }
  if (state.stencilTest) {
    state.stencilReadMask = desc.StencilReadMask;
    state.stencilWriteMask = desc.StencilWriteMask;
    state.front = face(desc.FrontFace);
    state.back = face(desc.BackFace);
  }
  return state;
}

/// Only Direct3D 11 can turn the scissor test off.
template <typename Desc>
core::RasterizerState toRasterizerState(const Desc& desc, bool scissor) {
  return {.fill = toCore<core::FillMode>(desc.FillMode),
          .cull = toCore<core::CullMode>(desc.CullMode),
          .frontCounterClockwise = desc.FrontCounterClockwise != 0,
          .depthBias = desc.DepthBias,
          .depthBiasClamp = desc.DepthBiasClamp,
          .slopeScaledDepthBias = desc.SlopeScaledDepthBias,
          .depthClip = desc.DepthClipEnable != 0,
          .scissor = scissor,
          .multisample = desc.MultisampleEnable != 0,
          .antialiasedLines = desc.AntialiasedLineEnable != 0,
          .forcedSampleCount = desc.ForcedSampleCount};
}

template <typename Desc>
core::SamplerDesc toSamplerDesc(const Desc& desc) {
  core::SamplerDesc sampler = {
      .address = {toCore<core::AddressMode>(desc.AddressU), toCore<core::AddressMode>(desc.AddressV),
                  toCore<core::AddressMode>(desc.AddressW)},
      .borderColor = std::to_array(desc.BorderColor),
      .lodBias = desc.MipLODBias,
      .minLod = desc.MinLOD,
      .maxLod = desc.MaxLOD};
  core::decodeFilter(number(desc.Filter), desc.MaxAnisotropy, sampler);
  if (sampler.reduction == core::Reduction::Comparison)
    sampler.comparison = toCore<core::Comparison>(desc.ComparisonFunc);
  return sampler;
}

/// The elements, checked and with their offsets resolved.
template <typename Desc>
std::vector<core::InputElement> toInputLayout(const Desc* descs, uint32_t count) {
  core::checkRange("The number of input elements", count, 0, core::kMaxVertexElements);
  std::vector<core::InputElement> elements;
  for (const Desc& desc : arrayOf(descs, count, "array of elements")) {
    core::checkRange("InputSlotClass", number(desc.InputSlotClass), 0, 1);
    elements.push_back({&required(desc.SemanticName, "SemanticName"),
                        desc.SemanticIndex,
                        {toFormat(desc.Format), desc.InputSlot, desc.AlignedByteOffset,
                         number(desc.InputSlotClass) != 0, desc.InstanceDataStepRate}});
  }
  core::resolveInputLayout(elements);
  return elements;
}

/// Links a layout that is being made to the signature that it is made for.
inline std::vector<core::VertexAttribute> linkNewLayout(std::span<const core::InputElement> elements,
                                                        const shader::Signature& inputs) {
  try {
    return core::linkInputLayout(elements, inputs);
  } catch (const Error& error) {
    debug::refuse(debug::kLayoutLacksSemantic, "{} Add one, or correct its SemanticName and SemanticIndex.",
                  error.what());
  }
}

template <typename Desc>
core::StreamOutputLayout toStreamOutput(const shader::Signature& outputs, const Desc* descs, uint32_t count,
                                        const uint32_t* strides, uint32_t strideCount,
                                        uint32_t rasterizedStream) {
  constexpr uint32_t kNoRasterizedStream = UINT32_MAX;
  core::checkRange("The number of stream output entries", count, 0,
                   core::kMaxStreams * core::kMaxStreamOutputComponents);
  std::vector<core::StreamOutputEntry> entries;
  for (const Desc& desc : arrayOf(descs, count, "stream output declaration")) {
    entries.push_back({desc.Stream, desc.SemanticName, desc.SemanticIndex, desc.StartComponent,
                       desc.ComponentCount, desc.OutputSlot});
  }
  return core::linkStreamOutput(
      outputs, entries, arrayOf(strides, strideCount, "array of strides"),
      rasterizedStream != kNoRasterizedStream ? std::optional(rasterizedStream) : std::nullopt);
}

}  // namespace weft::com
