// A hull shader's phases and factors, and a domain shader's inputs (§10 to §12).
#include <algorithm>

#include "core/draw_rules.h"
#include "shader/primitives.h"
#include "vulkan/spirv/stage_io.h"

namespace weft::vulkan::spirv {
namespace {

using shader::HullPhase;
using shader::RegisterType;
using shader::SystemValue;

constexpr float kMaxFactor = 64;
constexpr uint32_t kOuterLevels = 4;
constexpr uint32_t kInnerLevels = 2;
/// Up to this many instances of a phase are written out, so that the registers that they index are constants.
constexpr uint32_t kMaxUnrolledInstances = 8;

/// Vulkan's patches have at least one control point.
uint32_t outputPointCount(const Stages& stages) {
  return std::max(stages.desc.hullShader->program().tessellation.outputControlPoints, 1U);
}

/// Counts the outer levels, then the inner ones.
uint32_t levelOf(SystemValue factor) {
  // Declarations number a quad's six factors, then a triangle's four, then a line's detail and density.
  constexpr std::array<uint32_t, 12> kLevels = {0, 1, 2, 3, 4, 5, 0, 1, 2, 4, 1, 0};
  return kLevels[static_cast<uint32_t>(factor) - static_cast<uint32_t>(SystemValue::FirstTessFactor)];
}

/// Each invocation makes a control point, and the first then runs the fork and join phases.
class HullIo final : public GraphicsIo {
 public:
  HullIo(Translator& translator, const Stages& stages)
      : GraphicsIo(translator, stages),
        layout_(program_.tessellation),
        pointPhase_(core::controlPointPhase(program_)),
        inputs_(builder_, stages.links.inputsOf(program_.stage), spv::StorageClassInput,
                layout_.inputControlPoints),
        points_(builder_, stages.links.outputsOf(program_.stage), spv::StorageClassOutput,
                outputPointCount(stages)),
        constants_(builder_, stages.links.patchConstants(), spv::StorageClassOutput),
        patchRegisters_(translator),
        instance_(builder_.variable(kUint, spv::StorageClassPrivate)) {
    constants_.decorate(spv::DecorationPatch);
  }

  void writeMain() override {
    builder_.require(spv::CapabilityTessellation);
    builder_.executionMode(spv::ExecutionModeOutputVertices, {outputPointCount(stages_)});
    const Value point = loadBuiltIn(spv::BuiltInInvocationId);
    for (const HullPhase& phase : program_.hullPhases) {
      if (phase.kind == HullPhase::Kind::ControlPoint && layout_.outputControlPoints != 0)
        translator_.run(phase);
    }
    points_.store(
        [&](uint32_t reg) { return pointPhase_ ? registers_.load(reg) : inputs_.loadOfVertex(reg, point); },
        0, point);
    if (pointPhase_ != nullptr && readsOutputPoints()) {
      builder_.emit(spv::OpControlBarrier,
                    {builder_.uint(spv::ScopeWorkgroup), builder_.uint(spv::ScopeInvocation),
                     builder_.uint(spv::MemorySemanticsMaskNone)});
    }
    inPatchPhases_ = true;
    builder_.when(point == 0, [this] {
      for (const HullPhase& phase : program_.hullPhases) {
        if (phase.kind != HullPhase::Kind::ControlPoint) runInstances(phase);
      }
      constants_.store([this](uint32_t reg) { return patchRegisters_.load(reg); });
      writeLevels();
    });
  }

  Value load(const shader::Operand& source) override {
    switch (source.type) {
      case RegisterType::Input:
      case RegisterType::InputControlPoint: return loadOfVertex(inputs_, source);
      case RegisterType::OutputControlPoint: return loadOfVertex(pointPhase_ ? points_ : inputs_, source);
      case RegisterType::InputPatchConstant: return patchRegisters_.load(translator_.index(source.element()));
      case RegisterType::Output: return outputs().load(translator_.index(source.element()));
      case RegisterType::OutputControlPointId: return loadBuiltIn(spv::BuiltInInvocationId);
      case RegisterType::InputForkInstanceId:
      case RegisterType::InputJoinInstanceId: return instance_.load();
      default: return GraphicsIo::load(source);
    }
  }

  void store(const shader::Operand& destination, Value value) override {
    outputs().store(destination, value);
  }

 private:
  const OutputRegisters& outputs() const { return inPatchPhases_ ? patchRegisters_ : registers_; }

  bool readsOutputPoints() const {
    return std::ranges::any_of(program_.hullPhases, [](const HullPhase& phase) {
      return std::ranges::count(phase.inputs, RegisterType::OutputControlPoint,
                                &shader::IoDeclaration::type) != 0;
    });
  }

  void runInstances(const HullPhase& phase) {
    const auto run = [&](Value instance) {
      instance_.store(instance);
      translator_.run(phase);
    };
    if (phase.instanceCount > kMaxUnrolledInstances)
      return builder_.repeat(builder_.uint(phase.instanceCount), run);
    for (uint32_t i = 0; i < std::max(phase.instanceCount, 1U); ++i) run(builder_.uint(i));
  }

  /// An edge's factor that culls the patch stays one that does. Rounding to a power of two is the shader's
  /// own business (§11.7.7.1).
  Value level(Value factor, uint32_t index) const {
    const Value value = clamp(factor, 1, layout_.maxFactor.value_or(kMaxFactor));
    return index < kOuterLevels ? select(factor > 0, value, 0) : value;
  }

  void writeLevels() const {
    std::array<Value, kOuterLevels + kInnerLevels> levels;
    levels.fill(builder_.constant(kFloat, 0));
    for (const HullPhase& phase : program_.hullPhases) {
      for (const shader::IoDeclaration& output : phase.outputs) {
        if (output.systemValue < SystemValue::FirstTessFactor ||
            output.systemValue > SystemValue::LastTessFactor)
          continue;
        const uint32_t index = levelOf(output.systemValue);
        for (const uint32_t c : componentsOf(output.mask))
          levels[index] = level(patchRegisters_.load({output.reg, c}).as(Scalar::Float), index);
      }
    }
    const auto write = [&](spv::BuiltIn which, uint32_t first, uint32_t count) {
      const Pointer array = builder_.builtIn(which, builder_.arrayOf(kFloat, count), spv::StorageClassOutput);
      builder_.decorate(array, spv::DecorationPatch);
      for (uint32_t i = 0; i < count; ++i) array[i].store(levels[first + i]);
    };
    write(spv::BuiltInTessLevelOuter, 0, kOuterLevels);
    write(spv::BuiltInTessLevelInner, kOuterLevels, kInnerLevels);
  }

  const shader::TessellationLayout& layout_;
  const HullPhase* pointPhase_;
  Varyings inputs_;
  Varyings points_;
  Varyings constants_;
  OutputRegisters patchRegisters_;
  Pointer instance_;
  bool inPatchPhases_ = false;
};

class DomainIo final : public GraphicsIo {
 public:
  DomainIo(Translator& translator, const Stages& stages)
      : GraphicsIo(translator, stages),
        points_(builder_, stages.links.inputsOf(program_.stage), spv::StorageClassInput,
                outputPointCount(stages)),
        constants_(builder_, stages.links.patchConstants(), spv::StorageClassInput),
        outputs_(translator, stages) {
    constants_.decorate(spv::DecorationPatch);
  }

  void writeMain() override {
    builder_.require(spv::CapabilityTessellation);
    declareTessellator(stages_.desc.hullShader->program().tessellation);
    translator_.run(program_);
    outputs_.write(*this);
  }

  Value load(const shader::Operand& source) override {
    switch (source.type) {
      case RegisterType::InputControlPoint: return loadOfVertex(points_, source);
      case RegisterType::InputPatchConstant:
        return chooseRegister(source, [this](uint32_t reg) { return constants_.load(reg); });
      case RegisterType::InputDomainPoint:
        return builder_.builtIn(spv::BuiltInTessCoord, kFloat.times(3)).load().padded();
      default: return GraphicsIo::load(source);
    }
  }

 private:
  /// Vulkan's domain has its origin at the upper left, like Direct3D's, so the windings keep their names.
  void declareTessellator(const shader::TessellationLayout& layout) {
    builder_.executionMode(layout.domain == shader::kIsolineDomain    ? spv::ExecutionModeIsolines
                           : layout.domain == shader::kTriangleDomain ? spv::ExecutionModeTriangles
                                                                      : spv::ExecutionModeQuads);
    builder_.executionMode(
        layout.partitioning == shader::kOddPartitioning    ? spv::ExecutionModeSpacingFractionalOdd
        : layout.partitioning == shader::kEvenPartitioning ? spv::ExecutionModeSpacingFractionalEven
                                                           : spv::ExecutionModeSpacingEqual);
    builder_.executionMode(layout.outputPrimitive == shader::kCounterclockwiseOutput
                               ? spv::ExecutionModeVertexOrderCcw
                               : spv::ExecutionModeVertexOrderCw);
    if (layout.outputPrimitive == shader::kPointOutput) builder_.executionMode(spv::ExecutionModePointMode);
  }

  Varyings points_;
  Varyings constants_;
  VertexOutputs outputs_;
};

}  // namespace

std::unique_ptr<StageIo> makeHullIo(Translator& translator, const Stages& stages) {
  return std::make_unique<HullIo>(translator, stages);
}

std::unique_ptr<StageIo> makeDomainIo(Translator& translator, const Stages& stages) {
  return std::make_unique<DomainIo>(translator, stages);
}

}  // namespace weft::vulkan::spirv
