// The order of the pipeline's stages, and the system values that pass between them.
#include "reference/draw.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/bits.h"
#include "base/error.h"
#include "core/pipeline.h"
#include "pipeline/line.h"
#include "pipeline/topology.h"
#include "reference/input_assembler.h"
#include "reference/interpreter.h"
#include "reference/output_merger.h"
#include "reference/rasterizer.h"

namespace weft::reference {
namespace {

using shader::Interpolation;
using shader::RegisterType;
using shader::SystemValue;

bool isPerSample(Interpolation mode) {
  return mode == Interpolation::LinearSample || mode == Interpolation::LinearNoPerspectiveSample;
}

bool isCentroid(Interpolation mode) {
  return mode == Interpolation::LinearCentroid || mode == Interpolation::LinearNoPerspectiveCentroid;
}

/// A shader, with what one draw binds to it.
struct BoundShader {
  BoundShader(const core::DrawState& state, const core::Shader& shader)
      : program(shader.program()),
        interpreter(program),
        bindings(resolveBindings(state, program.stage)),
        inputs(declaredComponents(program.inputs)),
        outputs(declaredComponents(program.outputs)) {}

  bool writes(uint32_t reg) const {
    return std::ranges::find(outputs, reg, &IoComponent::reg) != outputs.end();
  }

  const shader::Program& program;
  Interpreter interpreter;
  ShaderBindings bindings;
  std::vector<IoComponent> inputs;
  std::vector<IoComponent> outputs;
};

/// The vertex shader's results for one primitive, before clipping. The leading vertex is first.
struct ShadedPrimitive {
  uint32_t id = 0;
  std::span<const Invocation> vertices;

  float interpolate(const IoComponent& attribute, const Weights& weights) const {
    double value = weights[0] * attribute.valueIn(vertices[0].outputs);
    for (size_t i = 1; i < vertices.size(); ++i) value += weights[i] * attribute.valueIn(vertices[i].outputs);
    return flushDenormal(static_cast<float>(value));
  }
};

/// A pixel of a quad, which the primitive need not cover.
struct Pixel {
  const ScreenPrimitive* primitive = nullptr;
  int32_t x = 0;
  int32_t y = 0;
  uint32_t coverage = 0;  ///< A bit for each sample that is in the primitive and the sample mask (§16.3.2).

  Fragment at(pipeline::SampleOffset offset) const { return interpolate(*primitive, x, y, offset); }
};

using Pixels = std::array<Pixel, kQuadLanes>;

class DrawCall {
 public:
  explicit DrawCall(const core::Draw& command)
      : command_(command),
        state_(*command.state),
        desc_(state_.pipeline->desc()),
        bounds_(pipeline::drawBounds(state_)),
        offsets_(pipeline::sampleOffsets(desc_.sampleCount)),
        allSamples_(lowBits(desc_.sampleCount)),
        vertexShader_(state_, *desc_.vertexShader) {
    if (desc_.pixelShader) pixelShader_.emplace(state_, *desc_.pixelShader);
  }

  void run() {
    if (bounds_.empty()) return;
    assemblePrimitives(command_, [this](const AssembledPrimitive& primitive) { drawPrimitive(primitive); });
  }

 private:
  void drawPrimitive(const AssembledPrimitive& assembled) {
    const ShadedPrimitive shaded = shadeVertices(assembled);
    if (isRejectedByDistances(shaded)) return;
    for (const ScreenPrimitive& primitive :
         setUp(positionsOf(shaded), desc_.rasterizer, state_.viewports[0], desc_.depthFormat)) {
      rasterize(primitive, desc_.sampleCount, bounds_,
                [&](const Quad& quad) { drawQuad(shaded, primitive, quad); });
    }
  }

  ShadedPrimitive shadeVertices(const AssembledPrimitive& assembled) {
    const std::span vertices(vertices_.data(), assembled.corners);
    for (uint32_t i = 0; i < assembled.corners; ++i) {
      vertices[i].inputs = fetchVertex(command_, assembled.instanceId, assembled.vertexIds[i]);
    }
    vertexShader_.interpreter.run(vertexShader_.bindings, vertices);
    return {assembled.primitiveId, vertices};
  }

  /// A shader with no SV_Position leaves w at 0, so that nothing is drawn.
  std::vector<pipeline::ClipPosition> positionsOf(const ShadedPrimitive& shaded) const {
    std::vector<pipeline::ClipPosition> positions(shaded.vertices.size());
    for (const IoComponent& output : vertexShader_.outputs) {
      if (output.systemValue != SystemValue::Position) continue;
      for (size_t i = 0; i < positions.size(); ++i)
        positions[i][output.component] = output.valueIn(shaded.vertices[i].outputs);
    }
    return positions;
  }

  /// §15.4.1 and §15.4.2.
  bool isRejectedByDistances(const ShadedPrimitive& shaded) const {
    return std::ranges::any_of(vertexShader_.outputs, [&](const IoComponent& output) {
      const auto isInside = [&](const Invocation& vertex) {
        return flushDenormal(output.valueIn(vertex.outputs)) >= 0;
      };
      const auto isNan = [&](const Invocation& vertex) { return std::isnan(output.valueIn(vertex.outputs)); };
      return (output.systemValue == SystemValue::CullDistance &&
              std::ranges::none_of(shaded.vertices, isInside)) ||
             (output.systemValue == SystemValue::ClipDistance && std::ranges::any_of(shaded.vertices, isNan));
    });
  }

  /// Those of `samples` for which `test(sample)` holds.
  template <typename Test>
  uint32_t samplesWhere(uint32_t samples, const Test& test) const {
    for (uint32_t sample = 0; sample < desc_.sampleCount; ++sample) {
      if ((samples >> sample & 1) != 0 && !test(sample)) samples &= ~(1U << sample);
    }
    return samples;
  }

  bool passesClipDistances(const ShadedPrimitive& shaded, const Pixel& pixel, uint32_t sample) const {
    return std::ranges::all_of(vertexShader_.outputs, [&](const IoComponent& output) {
      return output.systemValue != SystemValue::ClipDistance ||
             shaded.interpolate(output, pixel.at(offsets_[sample]).perspective) >= 0;
    });
  }

  /// §16.4.
  bool shadesPerSample() const {
    return pixelShader_ && std::ranges::any_of(pixelShader_->inputs, [](const IoComponent& input) {
             return isPerSample(input.interpolation) || input.systemValue == SystemValue::SampleIndex;
           });
  }

  /// §3.5.4.
  void drawQuad(const ShadedPrimitive& shaded, const ScreenPrimitive& primitive, const Quad& quad) {
    Pixels pixels;
    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      Pixel& pixel = pixels[lane];
      pixel = {&primitive, quad.x + static_cast<int32_t>(lane % 2), quad.y + static_cast<int32_t>(lane / 2)};
      pixel.coverage = samplesWhere(quad.coverage[lane] & desc_.sampleMask, [&](uint32_t sample) {
        return passesClipDistances(shaded, pixel, sample);
      });
    }
    if (!shadesPerSample()) return shade(shaded, pixels, allSamples_);
    for (uint32_t sample = 0; sample < desc_.sampleCount; ++sample) shade(shaded, pixels, 1U << sample);
  }

  /// One run of the pixel shader, on behalf of all samples or of one, and the tests around it (§16.12).
  void shade(const ShadedPrimitive& shaded, const Pixels& pixels, uint32_t samples) {
    const bool testsEarly =
        !pixelShader_ || (pixelShader_->program.globalFlags & shader::kForceEarlyDepthStencil) != 0;
    std::array<uint32_t, kQuadLanes> live{};
    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      live[lane] = pixels[lane].coverage & samples;
      if (testsEarly) live[lane] = passingDepthStencil(pixels[lane], live[lane], std::nullopt);
      lanes_[lane].helper = live[lane] == 0;
    }
    if (!pixelShader_ || std::ranges::all_of(lanes_, &Invocation::helper)) return;

    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      lanes_[lane].primitiveId = shaded.id;
      lanes_[lane].inputCoverage = pixels[lane].coverage;
      for (const IoComponent& input : pixelShader_->inputs)
        input.in(lanes_[lane].inputs) = pixelInput(input, shaded, pixels[lane], std::countr_zero(samples));
    }
    pixelShader_->interpreter.run(pixelShader_->bindings, lanes_);

    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      const Pixel& pixel = pixels[lane];
      uint32_t kept = live[lane] & keptCoverage(lanes_[lane]);
      if (!testsEarly) kept = passingDepthStencil(pixel, kept, writtenDepth(lanes_[lane]));
      for (uint32_t sample = 0; sample < desc_.sampleCount; ++sample) {
        if ((kept >> sample & 1) != 0) writeColors({pixel.x, pixel.y, sample}, lanes_[lane]);
      }
    }
  }

  /// §3.5.5.
  pipeline::SampleOffset centroid(const Pixel& pixel) const {
    const uint32_t samples = pixel.coverage != 0 ? pixel.coverage : desc_.sampleMask & allSamples_;
    return samples == allSamples_ ? pipeline::SampleOffset{} : offsets_[std::countr_zero(samples)];
  }

  /// §16.3 and §16.4.
  uint32_t pixelInput(const IoComponent& input, const ShadedPrimitive& shaded, const Pixel& pixel,
                      uint32_t sample) const {
    pipeline::SampleOffset offset{};
    if (isPerSample(input.interpolation)) offset = offsets_[sample];
    if (isCentroid(input.interpolation)) offset = centroid(pixel);
    switch (input.systemValue) {
      case SystemValue::Position: {
        const Fragment fragment = pixel.at(offset);
        const float x = pixel.x + 0.5F + static_cast<float>(offset.x) / pipeline::kSubPixels;
        const float y = pixel.y + 0.5F + static_cast<float>(offset.y) / pipeline::kSubPixels;
        return format::toTexel({x, y, fragment.z, fragment.w})[input.component];
      }
      case SystemValue::IsFrontFace: return pixel.primitive->frontFacing ? ~0U : 0;
      case SystemValue::PrimitiveId: return shaded.id;
      case SystemValue::SampleIndex: return sample;
      case SystemValue::RenderTargetArrayIndex:
      case SystemValue::ViewportArrayIndex: return 0;
      default: break;
    }
    switch (input.interpolation) {
      case Interpolation::Linear:
      case Interpolation::LinearCentroid:
      case Interpolation::LinearSample:
        return asBits(shaded.interpolate(input, pixel.at(offset).perspective));
      case Interpolation::LinearNoPerspective:
      case Interpolation::LinearNoPerspectiveCentroid:
      case Interpolation::LinearNoPerspectiveSample:
        return asBits(shaded.interpolate(input, pixel.at(offset).screenLinear));
      default: return shaded.vertices[0].outputs[input.reg][input.component];
    }
  }

  /// §16.9.4, §16.13 and §17.18.
  uint32_t keptCoverage(const Invocation& result) const {
    if (result.discarded) return 0;
    if (pixelShader_->program.hasOutput(RegisterType::OutputCoverageMask)) return result.outputCoverage;
    if (!desc_.blend.alphaToCoverage || !pixelShader_->writes(0)) return allSamples_;
    const double alpha = clampNumber(asFloat(result.outputs[0][3]), 0, 1);
    return lowBits(static_cast<uint32_t>(std::lround(alpha * desc_.sampleCount)));
  }

  /// §16.9.2. Breaking the promise of a conservative depth is undefined, so it is not enforced.
  std::optional<float> writtenDepth(const Invocation& result) const {
    const shader::Program& program = pixelShader_->program;
    const bool written = program.hasOutput(RegisterType::OutputDepth) ||
                         program.hasOutput(RegisterType::OutputDepthGreaterEqual) ||
                         program.hasOutput(RegisterType::OutputDepthLessEqual);
    return written ? std::optional(asFloat(result.outputDepth)) : std::nullopt;
  }

  /// Tests and updates `samples`, each at its own depth unless the shader has written one for them all.
  uint32_t passingDepthStencil(const Pixel& pixel, uint32_t samples, std::optional<float> written) const {
    const float nearest = std::min(state_.viewports[0].minDepth, state_.viewports[0].maxDepth);
    const float farthest = std::max(state_.viewports[0].minDepth, state_.viewports[0].maxDepth);
    return samplesWhere(samples, [&](uint32_t sample) {
      const float depth = written ? *written : pixel.at(offsets_[sample]).z;
      const DepthStencilInput input = {clampNumber(flushDenormal(depth), nearest, farthest),
                                       state_.stencilReference, pixel.primitive->frontFacing};
      return testDepthStencil(state_.targets->depthStencil, {pixel.x, pixel.y, sample}, desc_.depthStencil,
                              input) == DepthStencilResult::Passed;
    });
  }

  /// A target whose register the shader does not declare is left alone (§16.9.1).
  void writeColors(const SampleAddress& address, const Invocation& result) const {
    for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
      const core::TargetView& view = state_.targets->colors[slot];
      if (view.resource == nullptr || !pixelShader_->writes(slot)) continue;
      writeColor(
          view, address, desc_.blend.targets[slot],
          {format::toColor(result.outputs[slot]), format::toColor(result.outputs[1]), state_.blendConstant});
    }
  }

  const core::Draw& command_;
  const core::DrawState& state_;
  const core::GraphicsPipelineDesc& desc_;
  core::Rect bounds_;
  std::span<const pipeline::SampleOffset> offsets_;
  uint32_t allSamples_;
  BoundShader vertexShader_;
  std::optional<BoundShader> pixelShader_;
  std::array<Invocation, 3> vertices_;
  std::array<Invocation, kQuadLanes> lanes_;
};

}  // namespace

void draw(const core::Draw& command) {
  if (pipeline::drawBounds(*command.state).empty()) return;
  try {
    DrawCall(command).run();
  } catch (const EndlessLoop& error) {
    report("Draw", std::string(error.what()) + " The rest of the draw was dropped.");
  }
}

}  // namespace weft::reference
