// Which samples are shaded, tested, counted and written.
#include "reference/pixel_stages.h"

#include <algorithm>
#include <bit>

#include "base/bits.h"
#include "core/draw_rules.h"
#include "pipeline/clipper.h"

namespace weft::reference {
namespace {

using shader::RegisterType;
using shader::SystemValue;

/// Those of `samples` for which `test(sample)` holds.
template <typename Test>
uint32_t samplesWhere(uint32_t samples, const Test& test) {
  for (uint32_t sample = 0; sample < core::kMaxForcedSamples; ++sample) {
    if ((samples >> sample & 1) != 0 && !test(sample)) samples &= ~(1U << sample);
  }
  return samples;
}

}  // namespace

PixelStages::PixelStages(const core::DrawState& state, pipeline::Counters& counters, Observer* observer)
    : state_(state),
      desc_(state.pipeline->desc()),
      counters_(counters),
      observer_(observer),
      targetSampleMask_(core::targetSampleMask(desc_)),
      testsEarly_(!desc_.pixelShader ||
                  (desc_.pixelShader->program().globalFlags & shader::kForceEarlyDepthStencil) != 0) {
  const uint32_t sampleCount = desc_.rasterSampleCount();
  linkage_.outputs = declaredComponents(desc_.lastGeometryStage().program().outputs,
                                        desc_.streamOutput.rasterizedStream.value_or(0));
  linkage_.offsets = pipeline::sampleOffsets(sampleCount);
  // The mask is of the targets' samples, which a forced count has nothing to do with (§3.5.6.2).
  linkage_.sampleMask = desc_.rasterizer.forcedSampleCount != 0 ? lowBits(sampleCount) : targetSampleMask_;
  if (!desc_.pixelShader) return;
  shader_.emplace(state.bound(), shader::Stage::Pixel, observer);
  shader_->bindings.sampleCount = sampleCount;
  linkage_.inputs = declaredComponents(shader_->program.inputs);
}

void PixelStages::run(const Primitive& primitive) {
  ++counters_.statistics.clipperInvocations;
  const RasterInput input = rasterInput(primitive);
  const core::Rect area = bounds(input);
  if (!area.empty() && !input.rejectedByDistances) {
    viewport_ = state_.viewports[input.viewport];
    slice_ = input.slice;
    for (const ScreenPrimitive& onScreen : setUp(input.positions, desc_.rasterizer, viewport_,
                                                 desc_.depthFormat, counters_.statistics.clipperPrimitives)) {
      rasterize(onScreen, desc_.rasterSampleCount(), area,
                [&](const Quad& quad) { drawQuad(primitive, onScreen, quad); });
    }
  }
  if (observer_ != nullptr) observer_->rasterized(input);
}

RasterInput PixelStages::rasterInput(const Primitive& primitive) const {
  RasterInput input;
  input.viewport =
      pipeline::chosenViewport(linkage_.leadingValue(primitive, SystemValue::ViewportArrayIndex).value_or(0));
  input.slice = linkage_.leadingValue(primitive, SystemValue::RenderTargetArrayIndex).value_or(0);
  if (input.slice >= core::layerCount(*state_.targets)) input.slice = 0;
  input.rejectedByDistances = isRejectedByDistances(primitive);

  // A shader with no SV_Position leaves w at 0, so that nothing is drawn.
  input.positions.resize(primitive.vertices.size());
  for (const IoComponent& output : linkage_.outputs) {
    if (output.systemValue != SystemValue::Position) continue;
    for (size_t i = 0; i < input.positions.size(); ++i)
      input.positions[i][output.component] = flushDenormal(output.valueIn(primitive.vertices[i]));
  }
  return input;
}

/// An observed pixel needs its whole quad, for derivatives.
core::Rect PixelStages::bounds(const RasterInput& input) const {
  const core::Rect all = core::drawBounds(state_, input.viewport);
  if (observer_ == nullptr) return all;
  if (input.slice != 0) return {};
  const int32_t left = observer_->x & ~1;
  const int32_t top = observer_->y & ~1;
  return core::intersect(all, {left, top, left + 2, top + 2});
}

bool PixelStages::isIgnored(const Pixel& pixel) const {
  return observer_ != nullptr && (pixel.x != observer_->x || pixel.y != observer_->y);
}

/// §15.4.1 and §15.4.2.
bool PixelStages::isRejectedByDistances(const Primitive& primitive) const {
  return std::ranges::any_of(linkage_.outputs, [&](const IoComponent& output) {
    const auto isInside = [&](const IoRegisters& vertex) {
      return flushDenormal(output.valueIn(vertex)) >= 0;
    };
    const auto isNan = [&](const IoRegisters& vertex) { return std::isnan(output.valueIn(vertex)); };
    return (output.systemValue == SystemValue::CullDistance &&
            std::ranges::none_of(primitive.vertices, isInside)) ||
           (output.systemValue == SystemValue::ClipDistance &&
            std::ranges::any_of(primitive.vertices, isNan));
  });
}

bool PixelStages::passesClipDistances(const Pixel& pixel, uint32_t sample) const {
  return std::ranges::all_of(linkage_.outputs, [&](const IoComponent& output) {
    if (output.systemValue != SystemValue::ClipDistance) return true;
    constexpr float kLimit = pipeline::kLargestClipDistance;
    const Weights weights = pixel.at(linkage_.offsets[sample]).perspective;
    const std::span<const IoRegisters> vertices = pixel.primitive->vertices;
    double distance = 0;
    for (size_t i = 0; i < vertices.size(); ++i)
      distance += weights[i] * std::clamp(flushDenormal(output.valueIn(vertices[i])), -kLimit, kLimit);
    return distance >= 0;
  });
}

/// §3.5.4.
void PixelStages::drawQuad(const Primitive& primitive, const ScreenPrimitive& onScreen, const Quad& quad) {
  Pixels pixels;
  for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
    Pixel& pixel = pixels[lane];
    pixel = Pixel(linkage_, primitive, onScreen, quad.x + static_cast<int32_t>(lane % 2),
                  quad.y + static_cast<int32_t>(lane / 2));
    pixel.coverage = samplesWhere(quad.coverage[lane] & linkage_.sampleMask,
                                  [&](uint32_t sample) { return passesClipDistances(pixel, sample); });
    if (observer_ != nullptr && !isIgnored(pixel) && quad.coverage[lane] != 0)
      observer_->covered(pixel, quad.coverage[lane]);
  }
  if (!core::shadesPerSample(desc_)) return shade(pixels, ~0U);
  for (uint32_t sample = 0; sample < desc_.sampleCount; ++sample) shade(pixels, 1U << sample);
}

/// One run of the pixel shader, on behalf of all samples or of one, and the tests around it (§16.12).
void PixelStages::shade(const Pixels& pixels, uint32_t samples) {
  std::array<uint32_t, kQuadLanes> live{};
  for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
    live[lane] = inTargets(pixels[lane].coverage) != 0 ? pixels[lane].coverage & samples : 0;
    if (isIgnored(pixels[lane])) live[lane] = 0;
    if (testsEarly_) {
      live[lane] = passingDepthStencil(pixels[lane], live[lane], std::nullopt);
      counters_.samplesPassed += std::popcount(live[lane]);
    }
    lanes_[lane].helper = live[lane] == 0;
  }
  if (!shader_ || std::ranges::all_of(lanes_, &Invocation::helper)) return;

  counters_.statistics.pixelInvocations += std::ranges::count(lanes_, false, &Invocation::helper);
  for (uint32_t lane = 0; lane < kQuadLanes; ++lane)
    pixels[lane].feed(lanes_[lane], std::countr_zero(samples));
  shader_->run(lanes_);
  for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
    if (live[lane] != 0) merge(pixels[lane], live[lane], lanes_[lane]);
  }
}

/// With a forced sample count, a pixel with any coverage reaches all the samples of the targets (§3.5.6.2).
uint32_t PixelStages::inTargets(uint32_t rasterized) const {
  return desc_.rasterizer.forcedSampleCount != 0 && rasterized != 0 ? targetSampleMask_ : rasterized;
}

void PixelStages::merge(const Pixel& pixel, uint32_t rasterized, Invocation& result) {
  if (observer_ != nullptr) observer_->shaded(result);
  const float fade = alphaCoverage(*pixel.onScreen, pixel.x, pixel.y);
  if (fade != 1 && !format::info(desc_.targetFormats[0]).isInteger())
    result.outputs[0][3] = asBits(asFloat(result.outputs[0][3]) * fade);

  uint32_t kept = inTargets(rasterized) & keptCoverage(result);
  if (!testsEarly_ && kept != 0) {
    kept = passingDepthStencil(pixel, kept, writtenDepth(result));
    // The count is of the rasterizer's samples (§20.4.6).
    counters_.samplesPassed += std::popcount(desc_.rasterizer.forcedSampleCount != 0 ? rasterized : kept);
  }
  for (uint32_t sample = 0; sample < desc_.sampleCount; ++sample) {
    if ((kept >> sample & 1) == 0) continue;
    writeColors({pixel.x, pixel.y, sample, slice_}, result);
    if (observer_ != nullptr) observer_->merged(sample);
  }
}

/// §16.9.4, §16.13 and §17.18.
uint32_t PixelStages::keptCoverage(const Invocation& result) const {
  if (result.discarded) return 0;
  if (shader_->program.hasOutput(RegisterType::OutputCoverageMask)) return result.outputCoverage;
  if (!desc_.blend.alphaToCoverage || !core::writesTarget(shader_->program, 0)) return ~0U;
  const double alpha = clampNumber(asFloat(result.outputs[0][3]), 0, 1);
  return lowBits(static_cast<uint32_t>(std::lround(alpha * desc_.sampleCount)));
}

/// §16.9.2. Breaking the promise of a conservative depth is undefined, so it is not enforced.
std::optional<float> PixelStages::writtenDepth(const Invocation& result) const {
  return core::writesDepth(shader_->program) ? std::optional(asFloat(result.outputDepth)) : std::nullopt;
}

/// Tests and updates `samples`, each at its own depth unless the shader has written one for them all.
uint32_t PixelStages::passingDepthStencil(const Pixel& pixel, uint32_t samples,
                                          std::optional<float> written) const {
  const core::TargetView& view = state_.targets->depthStencil;
  if (view.resource == nullptr) return samples;
  const float nearest = std::min(viewport_.minDepth, viewport_.maxDepth);
  const float farthest = std::max(viewport_.minDepth, viewport_.maxDepth);
  return samplesWhere(samples, [&](uint32_t sample) {
    const float depth = written ? *written : pixel.at(linkage_.offsets[sample]).z;
    const DepthStencilInput input = {clampNumber(flushDenormal(depth), nearest, farthest),
                                     state_.stencilReference, pixel.onScreen->frontFacing};
    const DepthStencilResult result =
        testDepthStencil(view, {pixel.x, pixel.y, sample, slice_}, desc_.depthStencil, input);
    if (observer_ != nullptr) observer_->tested(sample, input, result);
    return result == DepthStencilResult::Passed;
  });
}

void PixelStages::writeColors(const SampleAddress& address, const Invocation& result) const {
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    const core::TargetView& view = state_.targets->colors[slot];
    if (view.resource == nullptr || !core::writesTarget(shader_->program, slot)) continue;
    writeColor(
        view, address, desc_.blend.targets[slot],
        {format::toColor(result.outputs[slot]), format::toColor(result.outputs[1]), state_.blendConstant});
  }
}

}  // namespace weft::reference
