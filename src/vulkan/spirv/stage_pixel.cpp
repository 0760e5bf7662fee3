// A pixel shader's interpolated inputs, system values and targets (§16).
#include <algorithm>

#include "base/bits.h"
#include "core/draw_rules.h"
#include "shader/interpolation.h"
#include "vulkan/spirv/stage_io.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Interpolation;
using shader::Opcode;
using shader::RegisterType;
using shader::SystemValue;

constexpr Type kFloat2 = kFloat.times(2);

class PixelIo final : public GraphicsIo {
 public:
  PixelIo(Translator& translator, const Stages& stages)
      : GraphicsIo(translator, stages),
        desc_(stages.desc),
        perSample_(core::shadesPerSample(desc_)),
        inputs_(builder_, stages.links.inputsOf(program_.stage), spv::StorageClassInput) {
    for (const auto& [varying, pointer] : inputs_.variables()) {
      const Interpolation mode = varying->interpolation;
      if (mode == Interpolation::Constant) builder_.decorate(pointer, spv::DecorationFlat);
      if (isNoPerspective(mode)) builder_.decorate(pointer, spv::DecorationNoPerspective);
      if (isAtCentroid(mode)) builder_.decorate(pointer, spv::DecorationCentroid);
      if (isAtSample(mode)) builder_.decorate(pointer, spv::DecorationSample);
    }
  }

  void writeMain() override {
    builder_.executionMode(spv::ExecutionModeOriginUpperLeft);
    if ((program_.globalFlags & shader::kForceEarlyDepthStencil) != 0)
      builder_.executionMode(spv::ExecutionModeEarlyFragmentTests);
    if (perSample_) builder_.require(spv::CapabilitySampleRateShading);

    // These need the whole quad, before any of it branches or is discarded.
    for (const shader::IoDeclaration& input : program_.inputs) {
      if (input.type == RegisterType::InputCoverageMask) kept(coverageIn_, kUint).store(coverage());
      if (input.systemValue == SystemValue::Position)
        kept(position_, kFloat4).store(position(input.interpolation));
    }
    translator_.run(program_);
    writeTargets();
    writeDepth();
    writeCoverage();
  }

  Value load(const shader::Operand& source) override {
    switch (source.type) {
      case RegisterType::Input:
        return input(source, [this](const auto& variable) { return plain(variable); });
      case RegisterType::InputCoverageMask: return kept(coverageIn_, kUint).load();
      default: return GraphicsIo::load(source);
    }
  }

  void store(const shader::Operand& destination, Value value) override {
    switch (destination.type) {
      case RegisterType::OutputDepth:
      case RegisterType::OutputDepthGreaterEqual:
      case RegisterType::OutputDepthLessEqual: kept(depth_, kFloat).store(value[0]); break;
      case RegisterType::OutputCoverageMask: kept(coverageOut_, kUint).store(value[0]); break;
      default: GraphicsIo::store(destination, value);
    }
  }

  void execute(const shader::Instruction& instruction) override {
    switch (instruction.opcode) {
      case Opcode::Discard:
        // The pixel goes on as a helper, for its neighbours' derivatives (§16.13).
        builder_.require(spv::CapabilityDemoteToHelperInvocation);
        builder_.when(translator_.condition(instruction),
                      [this] { builder_.emit(spv::OpDemoteToHelperInvocation); });
        break;
      case Opcode::EvalCentroid:
      case Opcode::EvalSampleIndex:
      case Opcode::EvalSnapped: evaluate(instruction); break;
      default: GraphicsIo::execute(instruction);
    }
  }

 private:
  /// A variable that starts at zero, made on first use.
  Pointer& kept(Pointer& variable, Type type) {
    const Id id = builder_.typeId(type);
    if (variable.id == 0) variable = builder_.variable(id, spv::StorageClassPrivate, builder_.zeroOf(id));
    return variable;
  }

  Value sampleIndex() const { return perSample_ ? loadBuiltIn(spv::BuiltInSampleId) : builder_.uint(0); }

  /// After the sample mask, and zero for a helper (§16.3.2).
  Value coverage() {
    const Pointer words =
        builder_.builtIn(spv::BuiltInSampleMask, builder_.arrayOf(kUint, 1), spv::StorageClassInput);
    builder_.decorate(words, spv::DecorationFlat);
    Value mask = words[0].load();
    if (desc_.rasterizer.forcedSampleCount == 1)
      mask = min(mask, 1);
    else
      mask = mask & (stages_.options.sampleMask & lowBits(desc_.rasterSampleCount()));
    builder_.require(spv::CapabilityDemoteToHelperInvocation);
    return select(builder_.compute(spv::OpIsHelperInvocationEXT, kBool, {}), 0, mask);
  }

  /// From the pixel's centre (§3.5.5).
  Value centroidOffset() {
    const uint32_t all = lowBits(desc_.rasterSampleCount());
    const Value covered = coverage();
    const Value samples = select(covered != 0, covered, stages_.options.sampleMask & all);
    return select(samples == all, builder_.constant(kFloat2, 0),
                  samplePosition(rasterizerSampleCount(), apply(GLSLstd450FindILsb, {samples})));
  }

  /// Vulkan's is at the sample if samples are shaded, has no centroid, and holds 1 / w. That and z are linear
  /// on the screen, so their derivatives move them to where Direct3D wants them.
  Value position(Interpolation mode) {
    Value whole = builder_.builtIn(spv::BuiltInFragCoord, kFloat4).load();
    const bool atCentroid = isAtCentroid(mode) && desc_.rasterSampleCount() > 1;
    if (atCentroid || (perSample_ && !isAtSample(mode))) {
      Value wanted = apply(GLSLstd450Floor, {whole.first(2)}) + 0.5;
      if (atCentroid) wanted = wanted + centroidOffset();
      const Value step = wanted - whole.first(2);
      const Value rest = whole.swizzle({2, 3});
      whole =
          join({wanted, rest + apply(spv::OpDPdx, {rest}) * step[0] + apply(spv::OpDPdy, {rest}) * step[1]});
    }
    return join({whole.first(3), 1 / whole[3]});
  }

  Value atOffset(const Varyings::Variable& variable, Value offset) {
    if (variable.varying->interpolation == Interpolation::Constant) return variable.pointer.load();
    builder_.require(spv::CapabilityInterpolationFunction);
    return builder_.compute(GLSLstd450InterpolateAtOffset, kFloat.times(variable.varying->count),
                            {variable.pointer, offset});
  }

  Value atCentroid(const Varyings::Variable& variable) {
    if (variable.varying->interpolation == Interpolation::Constant || desc_.rasterSampleCount() == 1)
      return variable.pointer.load();
    builder_.require(spv::CapabilityInterpolationFunction);
    return builder_.compute(GLSLstd450InterpolateAtCentroid, kFloat.times(variable.varying->count),
                            {variable.pointer});
  }

  /// Shading samples moves only the inputs that ask for it (§3.5.4.1.1), where Vulkan may move them all.
  Value plain(const Varyings::Variable& variable) {
    const Interpolation mode = variable.varying->interpolation;
    if (!perSample_ || isAtSample(mode) || isAtCentroid(mode)) return variable.pointer.load();
    return atOffset(variable, builder_.constant(kFloat2, 0));
  }

  Value generated(SystemValue value, uint32_t component) {
    switch (value) {
      case SystemValue::Position: return kept(position_, kFloat4)[component].load().as(Scalar::Uint);
      case SystemValue::IsFrontFace:
        return select(builder_.builtIn(spv::BuiltInFrontFacing, kBool).load(), ~0U, 0);
      case SystemValue::SampleIndex: return sampleIndex();
      case SystemValue::PrimitiveId:
        builder_.require(spv::CapabilityGeometry);
        return loadBuiltIn(spv::BuiltInPrimitiveId);
      default: return builder_.uint(0);
    }
  }

  Value input(const shader::Operand& source, const Varyings::Reader& read) {
    return chooseRegister(source, [&](uint32_t reg) {
      Value whole = inputs_.load(reg, read);
      for (const shader::IoDeclaration& declared : program_.inputs) {
        if (declared.type != RegisterType::Input || declared.reg != reg) continue;
        for (const uint32_t c : componentsOf(declared.mask)) {
          const std::optional<RegisterComponent> from = sourceOf(desc_, declared, c);
          if (from && from->reg == reg && from->component == c) continue;
          const Value part =
              from ? inputs_.load(from->reg, read)[from->component] : generated(declared.systemValue, c);
          whole = builder_.compute(spv::OpCompositeInsert, kUint4, {part, whole, c});
        }
      }
      return whole;
    });
  }

  /// §22.4.23 to §22.4.25.
  void evaluate(const shader::Instruction& instruction) {
    const shader::Operand& source = instruction.src[0];
    Value offset;
    if (instruction.opcode == Opcode::EvalSampleIndex) {
      offset =
          samplePosition(rasterizerSampleCount(), translator_.source(instruction, 1)[0].as(Scalar::Uint));
    } else if (instruction.opcode == Opcode::EvalSnapped) {
      // The low four bits of each are a signed number of sixteenths.
      const Value sixteenths = translator_.source(instruction, 1).first(2).as(Scalar::Int) << 28 >> 28;
      offset = sixteenths.to(Scalar::Float) * (1.0 / 16);
    }
    const Value whole = input(source, [&](const Varyings::Variable& variable) {
      return offset.id != 0 ? atOffset(variable, offset) : atCentroid(variable);
    });
    translator_.write(instruction, translator_.modified(source, whole.as(Scalar::Float)));
  }

  /// Direct3D clamps an integer to the target's range, but a logic operation takes its low bits (§17.7.1).
  /// Vulkan leaves one that does not fit undefined.
  Value fitted(Value bits, const format::FormatInfo& format, core::LogicOp op) {
    const bool isSigned = format.type() == format::NumericType::Sint;
    const Scalar scalar = isSigned ? Scalar::Int : Scalar::Uint;
    if (format.channels[0].bits == 32) return bits.as(scalar);
    std::array<uint32_t, 4> largest = {};
    for (size_t c = 0; c < largest.size(); ++c)
      largest[c] = lowBits(format.channels[c].bits) >> (isSigned ? 1 : 0);
    const Value high = builder_.constantBits(scalar, largest);
    if (isSigned) return clamp(bits.as(scalar), ~high, high);
    return op != core::LogicOp::Copy ? bits & high : min(bits, high);
  }

  void writeTarget(uint32_t reg, uint32_t slot) {
    const format::FormatInfo& format = format::info(desc_.targetFormats[slot]);
    Value color = registers_.load(reg);
    color = format.isInteger() ? fitted(color, format, desc_.blend.targets[slot].logicOp)
                               : color.as(Scalar::Float);
    const Pointer output = builder_.variable(color.type, spv::StorageClassOutput);
    builder_.decorate(output, spv::DecorationLocation, {slot});
    if (reg != slot) builder_.decorate(output, spv::DecorationIndex, {1});
    output.store(color);
  }

  void writeTargets() {
    for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
      if ((stages_.options.writtenTargets >> slot & 1) != 0 || (slot == 0 && stages_.options.alphaToCoverage))
        writeTarget(slot, slot);
    }
    if (stages_.options.dualSource) writeTarget(1, 0);
  }

  /// The viewport's range is applied after the shader. NaN becomes its near end (§17.9).
  void writeDepth() {
    const bool greater = program_.hasOutput(RegisterType::OutputDepthGreaterEqual);
    const bool less = program_.hasOutput(RegisterType::OutputDepthLessEqual);
    if (!greater && !less && !program_.hasOutput(RegisterType::OutputDepth)) return;
    builder_.executionMode(spv::ExecutionModeDepthReplacing);
    if (greater || less)
      builder_.executionMode(greater ? spv::ExecutionModeDepthGreater : spv::ExecutionModeDepthLess);
    builder_.builtIn(spv::BuiltInFragDepth, kFloat, spv::StorageClassOutput)
        .store(clamp(kept(depth_, kFloat).load(), 0, 1));
  }

  void writeCoverage() {
    Value mask;
    if (program_.hasOutput(RegisterType::OutputCoverageMask)) {
      mask = kept(coverageOut_, kUint).load();
    } else if (stages_.options.alphaToCoverage && !format::info(desc_.targetFormats[0]).isInteger()) {
      // NaN covers nothing (§17.18), where Vulkan says nothing of it.
      mask = select(registers_.load(0U)[3].as(Scalar::Float) > 0, ~0U, 0);
    } else {
      return;
    }
    // The mask is of the target's one sample, which stands for all of the rasterizer's (§3.5.6.2).
    if (desc_.rasterizer.forcedSampleCount > 1) mask = select((mask & 1) != 0, ~0U, 0);
    builder_.builtIn(spv::BuiltInSampleMask, builder_.arrayOf(kUint, 1), spv::StorageClassOutput)[0].store(
        mask);
  }

  const core::GraphicsPipelineDesc& desc_;
  bool perSample_;
  Varyings inputs_;
  Pointer position_;
  Pointer coverageIn_;
  Pointer coverageOut_;
  Pointer depth_;
};

}  // namespace

std::unique_ptr<StageIo> makePixelIo(Translator& translator, const Stages& stages) {
  return std::make_unique<PixelIo>(translator, stages);
}

}  // namespace weft::vulkan::spirv
