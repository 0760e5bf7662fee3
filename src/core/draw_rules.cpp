#include "core/draw_rules.h"

#include <algorithm>
#include <cmath>

#include "base/bits.h"
#include "base/error.h"
#include "shader/interpolation.h"

namespace weft::core {
namespace {

using shader::RegisterType;

int32_t floorToInt(float value) { return static_cast<int32_t>(std::floor(value)); }

Rect cutToView(const Rect& rect, const TargetView& view) {
  if (view.resource == nullptr) return rect;
  const Extent extent = targetExtent(view);
  return intersect(rect, {0, 0, static_cast<int32_t>(extent.width), static_cast<int32_t>(extent.height)});
}

}  // namespace

const shader::HullPhase* controlPointPhase(const shader::Program& hull) {
  const auto found = std::ranges::find_if(hull.hullPhases, [](const shader::HullPhase& phase) {
    return phase.kind == shader::HullPhase::Kind::ControlPoint && !phase.outputs.empty() &&
           !phase.instructions.empty();
  });
  return found != hull.hullPhases.end() ? &*found : nullptr;
}

Rect intersect(const Rect& a, const Rect& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

Rect drawBounds(const DrawState& state, uint32_t viewport) {
  if (viewport >= state.viewports.size()) return {};
  const Viewport& area = state.viewports[viewport];
  Rect bounds = intersect({floorToInt(area.left), floorToInt(area.top), floorToInt(area.left + area.width),
                           floorToInt(area.top + area.height)},
                          {0, 0, kMaxTextureEdge, kMaxTextureEdge});
  if (state.pipeline->desc().rasterizer.scissor)
    bounds = intersect(bounds, viewport < state.scissors.size() ? state.scissors[viewport] : Rect{});
  for (const TargetView& view : state.targets->colors) bounds = cutToView(bounds, view);
  bounds = cutToView(bounds, state.targets->depthStencil);
  return bounds.empty() ? Rect{} : bounds;
}

uint32_t layerCount(const RenderTargets& targets) {
  uint32_t count = targets.depthStencil.resource != nullptr ? targets.depthStencil.sliceCount : UINT32_MAX;
  for (const TargetView& view : targets.colors) {
    if (view.resource != nullptr) count = std::min(count, view.sliceCount);
  }
  return count != UINT32_MAX ? count : 1;
}

bool hasTargets(const GraphicsPipelineDesc& desc) {
  return desc.depthFormat != Format::Unknown || desc.targetFormats != decltype(desc.targetFormats){};
}

uint32_t targetSampleMask(const GraphicsPipelineDesc& desc) {
  return (hasTargets(desc) ? desc.sampleMask : ~0U) & lowBits(desc.sampleCount);
}

bool shadesPerSample(const GraphicsPipelineDesc& desc) {
  if (!desc.pixelShader || desc.sampleCount == 1 || desc.rasterizer.forcedSampleCount != 0) return false;
  return std::ranges::any_of(desc.pixelShader->program().inputs, [](const shader::IoDeclaration& input) {
    return input.systemValue == shader::SystemValue::SampleIndex || isAtSample(input.interpolation);
  });
}

bool writesDepth(const shader::Program& program) {
  return program.hasOutput(RegisterType::OutputDepth) ||
         program.hasOutput(RegisterType::OutputDepthGreaterEqual) ||
         program.hasOutput(RegisterType::OutputDepthLessEqual);
}

bool writesTarget(const shader::Program& program, uint32_t target) {
  return std::ranges::any_of(program.outputs, [target](const shader::IoDeclaration& output) {
    return output.type == RegisterType::Output && output.reg == target;
  });
}

HeldIndices heldIndices(const IndexBufferView& view, uint32_t first, uint32_t count) {
  const uint32_t stored = view.range.buffer != nullptr ? indexCount(view) : 0;
  const uint32_t period = 1U << (32 - indexShift(view));
  const uint32_t start = first & (period - 1);
  if (start < stored) return {0, start, std::min(count, stored - start)};
  const uint32_t skipped = period - start;
  if (stored == 0 || skipped >= count) return {};
  return {skipped, 0, std::min(count - skipped, stored)};
}

void checkImplemented(const shader::Program& program) {
  if (program.hasOutput(RegisterType::OutputStencilRef)) failNotImplemented("SV_StencilRef");
  for (const shader::IoDeclaration& input : program.inputs) {
    if (input.type == RegisterType::InputInnerCoverage) failNotImplemented("SV_InnerCoverage");
  }
}

}  // namespace weft::core
