// The order of the pipeline's stages, and the system values that pass between them.
#include "reference/draw.h"

#include <algorithm>
#include <optional>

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

/// With one sample, the alpha from which alpha-to-coverage keeps a pixel.
constexpr float kCoveringAlpha = 0.5F;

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

struct Pixel {
  int32_t x = 0;
  int32_t y = 0;
  bool frontFacing = true;
  Fragment fragment;
};

class DrawCall {
 public:
  explicit DrawCall(const core::Draw& command)
      : command_(command),
        state_(*command.state),
        desc_(state_.pipeline->desc()),
        bounds_(pipeline::drawBounds(state_)),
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
      rasterize(primitive, bounds_, [&](const Quad& quad) { drawQuad(shaded, primitive, quad); });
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

  bool passesClipDistances(const ShadedPrimitive& shaded, const Fragment& fragment) const {
    return std::ranges::all_of(vertexShader_.outputs, [&](const IoComponent& output) {
      return output.systemValue != SystemValue::ClipDistance ||
             shaded.interpolate(output, fragment.perspective) >= 0;
    });
  }

  /// §16.12.
  void drawQuad(const ShadedPrimitive& shaded, const ScreenPrimitive& primitive, const Quad& quad) {
    const bool testsEarly =
        !pixelShader_ || (pixelShader_->program.globalFlags & shader::kForceEarlyDepthStencil) != 0;
    std::array<Pixel, kQuadLanes> pixels;
    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      Pixel& pixel = pixels[lane];
      pixel = {quad.x + static_cast<int32_t>(lane % 2), quad.y + static_cast<int32_t>(lane / 2),
               primitive.frontFacing};
      pixel.fragment = interpolate(primitive, pixel.x, pixel.y);
      const bool covered =
          (quad.coverage >> lane & desc_.sampleMask & 1) != 0 && passesClipDistances(shaded, pixel.fragment);
      lanes_[lane].inputCoverage = covered ? 1 : 0;
      lanes_[lane].helper = !covered || (testsEarly && !passesDepthStencil(pixel, pixel.fragment.z));
    }
    if (!pixelShader_ || std::ranges::all_of(lanes_, &Invocation::helper)) return;

    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      lanes_[lane].primitiveId = shaded.id;
      for (const IoComponent& input : pixelShader_->inputs)
        input.in(lanes_[lane].inputs) = pixelInput(input, shaded, pixels[lane]);
    }
    pixelShader_->interpreter.run(pixelShader_->bindings, lanes_);

    for (uint32_t lane = 0; lane < kQuadLanes; ++lane) {
      if (!keepsCoverage(lanes_[lane])) continue;
      if (testsEarly || passesDepthStencil(pixels[lane], depthOf(pixels[lane], lanes_[lane])))
        writeColors(pixels[lane], lanes_[lane]);
    }
  }

  /// §16.3 and §16.4. With one sample, the centroid and the sample are both the pixel's centre.
  static uint32_t pixelInput(const IoComponent& input, const ShadedPrimitive& shaded, const Pixel& pixel) {
    const Fragment& fragment = pixel.fragment;
    switch (input.systemValue) {
      case SystemValue::Position:
        return format::toTexel({pixel.x + 0.5F, pixel.y + 0.5F, fragment.z, fragment.w})[input.component];
      case SystemValue::IsFrontFace: return pixel.frontFacing ? ~0U : 0;
      case SystemValue::PrimitiveId: return shaded.id;
      case SystemValue::SampleIndex:
      case SystemValue::RenderTargetArrayIndex:
      case SystemValue::ViewportArrayIndex: return 0;
      default: break;
    }
    switch (input.interpolation) {
      case Interpolation::Linear:
      case Interpolation::LinearCentroid:
      case Interpolation::LinearSample: return asBits(shaded.interpolate(input, fragment.perspective));
      case Interpolation::LinearNoPerspective:
      case Interpolation::LinearNoPerspectiveCentroid:
      case Interpolation::LinearNoPerspectiveSample:
        return asBits(shaded.interpolate(input, fragment.screenLinear));
      default: return shaded.vertices[0].outputs[input.reg][input.component];
    }
  }

  /// §16.9.4, §16.13 and §17.18.
  bool keepsCoverage(const Invocation& result) const {
    if (result.helper || result.discarded) return false;
    if (pixelShader_->program.hasOutput(RegisterType::OutputCoverageMask))
      return (result.outputCoverage & 1) != 0;
    return !desc_.blend.alphaToCoverage || !pixelShader_->writes(0) ||
           asFloat(result.outputs[0][3]) >= kCoveringAlpha;
  }

  /// §16.9.2. Breaking the promise of a conservative depth is undefined, so it is not enforced.
  float depthOf(const Pixel& pixel, const Invocation& result) const {
    const shader::Program& program = pixelShader_->program;
    const bool written = program.hasOutput(RegisterType::OutputDepth) ||
                         program.hasOutput(RegisterType::OutputDepthGreaterEqual) ||
                         program.hasOutput(RegisterType::OutputDepthLessEqual);
    return written ? asFloat(result.outputDepth) : pixel.fragment.z;
  }

  bool passesDepthStencil(const Pixel& pixel, float depth) const {
    const auto [nearest, farthest] = std::minmax(state_.viewports[0].minDepth, state_.viewports[0].maxDepth);
    const DepthStencilInput input = {clampNumber(flushDenormal(depth), nearest, farthest),
                                     state_.stencilReference, pixel.frontFacing};
    return testDepthStencil(state_.targets->depthStencil, pixel.x, pixel.y, desc_.depthStencil, input) ==
           DepthStencilResult::Passed;
  }

  /// A target whose register the shader does not declare is left alone (§16.9.1).
  void writeColors(const Pixel& pixel, const Invocation& result) const {
    for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
      const core::TargetView& view = state_.targets->colors[slot];
      if (view.resource == nullptr || !pixelShader_->writes(slot)) continue;
      writeColor(
          view, pixel.x, pixel.y, desc_.blend.targets[slot],
          {format::toColor(result.outputs[slot]), format::toColor(result.outputs[1]), state_.blendConstant});
    }
  }

  const core::Draw& command_;
  const core::DrawState& state_;
  const core::GraphicsPipelineDesc& desc_;
  core::Rect bounds_;
  BoundShader vertexShader_;
  std::optional<BoundShader> pixelShader_;
  std::array<Invocation, 3> vertices_;
  std::array<Invocation, kQuadLanes> lanes_;
};

}  // namespace

void draw(const core::Draw& command) {
  pipeline::reportUnbuiltLineMode(*command.state);
  try {
    DrawCall(command).run();
  } catch (const EndlessLoop& error) {
    report("Draw", std::string(error.what()) + " The rest of the draw was dropped.");
  }
}

}  // namespace weft::reference
