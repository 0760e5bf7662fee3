#include "cpu/raster/raster_draw.h"

#include <utility>

#include "base/bits.h"
#include "core/draw_rules.h"
#include "pipeline/samples.h"

namespace weft::cpu {
namespace {

using shader::RegisterType;

constexpr core::DepthStencilState kNoTest = {.depthTest = false, .depthWrite = false};

uint8_t channelsOf(core::Format format) {
  uint8_t mask = 0;
  for (uint32_t channel = 0; channel < 4; ++channel)
    mask |= format::info(format).channels[channel].present() << channel;
  return mask;
}

bool changes(const core::StencilFace& face) {
  constexpr auto kKeep = core::StencilOp::Keep;
  return face.fail != kKeep || face.depthFail != kKeep || face.pass != kKeep;
}

/// The state without what has no buffer to act on, or no effect.
core::DepthStencilState effectiveTest(const core::GraphicsPipelineDesc& desc, bool readOnlyDepth,
                                      bool readOnlyStencil) {
  core::DepthStencilState test = desc.depthStencil;
  test.depthTest = test.depthTest && format::info(desc.depthFormat).hasDepth;
  test.depthWrite = test.depthWrite && test.depthTest && !readOnlyDepth;
  test.stencilTest = test.stencilTest && format::info(desc.depthFormat).hasStencil;
  if (!test.stencilTest || readOnlyStencil || !(changes(test.front) || changes(test.back)))
    test.stencilWriteMask = 0;
  return test;
}

/// A test that may run before the shader without writing, and before the late tests of earlier pixels have
/// written: it rejects only pixels that the real one would, because the draw's own writes only make it
/// stricter.
core::DepthStencilState cautiousTest(const core::DepthStencilState& test) {
  if (test.stencilTest || test.depthComparison == core::Comparison::NotEqual) return kNoTest;
  return {.depthTest = test.depthTest, .depthWrite = false, .depthComparison = test.depthComparison};
}

}  // namespace

DepthLayout depthLayout(core::Format format) {
  const format::FormatInfo& info = format::info(format);
  return {info.channels[0].bits, info.channels[1].offset / 32U, info.channels[1].offset % 32U};
}

RasterState::RasterState(const core::GraphicsPipelineDesc& desc, const Options& options)
    : sampleCount(desc.rasterSampleCount()),
      targetSampleCount(desc.sampleCount),
      targetSampleMask(core::targetSampleMask(desc)),
      hasShader(desc.pixelShader != nullptr),
      writesMemory(desc.pixelShader && !desc.pixelShader->program().unorderedViews.empty()),
      earlyTest(effectiveTest(desc, options.readOnlyDepth, options.readOnlyStencil)),
      lateTest(kNoTest),
      depthLayout(cpu::depthLayout(desc.depthFormat)),
      rasterizer(desc.rasterizer) {
  const shader::Program* program = desc.pixelShader ? &desc.pixelShader->program() : nullptr;
  sampleMask = forcesSamples() ? lowBits(sampleCount) : targetSampleMask;
  shadesEachSample = core::shadesPerSample(desc);
  const bool clipsPixels = options.clipsPixels;
  bool replacesPixels = sampleCount == 1;
  for (uint32_t target = 0; target < core::kMaxRenderTargets; ++target) {
    const core::TargetBlend& blend = desc.blend.targets[target];
    const uint8_t channels = channelsOf(desc.targetFormats[target]);
    if (program != nullptr && core::writesTarget(*program, target))
      writeMasks[target] = blend.writeMask & channels;
    if (writeMasks[target] != 0) {
      writtenAttachments |= 1U << target;
      blends = blends || blend.enable;
    }
    replacesPixels = replacesPixels && writeMasks[target] == channels && blend.logicOp == core::LogicOp::Copy;
  }
  const bool writesColor = writtenAttachments != 0;

  const bool writesTest = earlyTest.depthWrite || earlyTest.stencilWriteMask != 0;
  usedAttachments =
      writtenAttachments | (earlyTest.depthTest || earlyTest.stencilTest ? 1U << kDepthAttachment : 0);
  writtenAttachments |= writesTest ? 1U << kDepthAttachment : 0;

  const bool shaderRemoves =
      program != nullptr && (program->uses(shader::Opcode::Discard) || desc.blend.alphaToCoverage ||
                             program->hasOutput(RegisterType::OutputCoverageMask));
  const bool forcedEarly =
      program != nullptr && (program->globalFlags & shader::kForceEarlyDepthStencil) != 0;
  // §16.12
  if (program != nullptr && (core::writesDepth(*program) || writesMemory) && !forcedEarly) {
    lateTest = std::exchange(earlyTest, kNoTest);
  } else if (writesTest && (clipsPixels || (shaderRemoves && !forcedEarly))) {
    lateTest = std::exchange(earlyTest, cautiousTest(earlyTest));
  }

  countsEarly = options.counts && sampleCount == 1 && targetSampleCount == 1 && !testsLate() &&
                !shaderRemoves && !clipsPixels && !pipeline::antialiasesLines(rasterizer);
  counts = options.counts && !countsEarly;
  if (testsLate() || writesMemory || counts ||
      (writesColor && (!replacesPixels || blends || shaderRemoves || clipsPixels))) {
    shading = Shading::InOrder;
  } else if (writesColor) {
    shading = Shading::Deferred;
  }
}

}  // namespace weft::cpu
