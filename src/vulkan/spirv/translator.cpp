// Sets a module up, and hands each instruction to the part that knows it.
#include "vulkan/spirv/translator.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "vulkan/spirv/arithmetic.h"
#include "vulkan/spirv/flow.h"
#include "vulkan/spirv/memory.h"
#include "vulkan/spirv/one_sample.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;

constexpr std::array<spv::ExecutionModel, shader::kStageCount> kModels = {
    spv::ExecutionModelVertex,
    spv::ExecutionModelTessellationControl,
    spv::ExecutionModelTessellationEvaluation,
    spv::ExecutionModelGeometry,
    spv::ExecutionModelFragment,
    spv::ExecutionModelGLCompute};

bool belongsToStage(const shader::OpcodeInfo& info) {
  return info.has(shader::kGeometryOnly) || info.opcode == Opcode::Discard ||
         (info.has(shader::kPixelOnly) && info.has(shader::kMultisample));
}

}  // namespace

struct Translator::Parts {
  Parts(const shader::Program& translated, std::span<const Slot> slots, const Target& driver)
      : program(translated),
        target(driver),
        descriptors(builder, program, slots,
                    [this](const shader::Index& index) { return registers->index(index); }),
        memory(builder, program, descriptors) {}

  void execute(const shader::Instruction& instruction) {
    const shader::OpcodeInfo& info = shader::info(instruction.opcode);
    // Each operation on doubles is rounded by itself (§3.1.4).
    builder.setPrecise((program.globalFlags & shader::kRefactoringAllowed) == 0 ||
                       instruction.preciseMask != 0 || info.has(shader::kDouble));
    if (belongsToStage(info)) {
      io->execute(instruction);
    } else if (Memory::handles(info.opcode)) {
      memory.translate(*registers, instruction);
    } else if (info.has(shader::kReadsResource) || info.has(shader::kMultisample)) {
      translateReadOfAnySamples(*registers, descriptors, *io, instruction);
    } else {
      translateArithmetic(*registers, instruction, target);
    }
    builder.setPrecise(false);
  }

  /// §3.1.3, §3.1.4.
  void controlFloats() {
    const bool doubles = descriptors.usage().doubles;
    if (doubles && !target.doubles) failNotImplemented("shaders with doubles on a GPU without them");
    const auto set = [&](bool wanted, spv::Capability capability, spv::ExecutionMode mode, uint32_t width) {
      if (!wanted) return;
      builder.require(capability);
      builder.executionMode(mode, {width});
    };
    set(target.flushesDenormals, spv::CapabilityDenormFlushToZero, spv::ExecutionModeDenormFlushToZero, 32);
    set(doubles && target.keepsDoubleDenormals, spv::CapabilityDenormPreserve,
        spv::ExecutionModeDenormPreserve, 64);
    set(target.keepsSpecialValues, spv::CapabilitySignedZeroInfNanPreserve,
        spv::ExecutionModeSignedZeroInfNanPreserve, 32);
    set(doubles && target.keepsSpecialDoubleValues, spv::CapabilitySignedZeroInfNanPreserve,
        spv::ExecutionModeSignedZeroInfNanPreserve, 64);
  }

  /// With a rasterizer-ordered view, the whole shader is the critical section.
  void writeMain() {
    const bool ordered =
        program.stage == shader::Stage::Pixel &&
        std::ranges::any_of(program.unorderedViews, &shader::ResourceDeclaration::rasterizerOrdered);
    if (ordered) {
      if (!target.interlock)
        failNotImplemented("rasterizer-ordered views on a GPU without fragment shader interlock");
      builder.requireExtension("SPV_EXT_fragment_shader_interlock");
      builder.require(spv::CapabilityFragmentShaderPixelInterlockEXT);
      builder.executionMode(spv::ExecutionModePixelInterlockOrderedEXT);
      builder.emit(spv::OpBeginInvocationInterlockEXT);
    }
    io->writeMain();
    if (ordered) builder.emit(spv::OpEndInvocationInterlockEXT);
  }

  const shader::Program& program;
  Target target;
  Builder builder;
  Descriptors descriptors;
  Memory memory;
  StageIo* io = nullptr;
  Registers* registers = nullptr;  ///< Of the body being translated.
  std::map<const shader::Body*, Id> functions;
};

Translator::Translator(const shader::Program& program, std::span<const Slot> slots, const Target& target)
    : parts_(std::make_unique<Parts>(program, slots, target)) {}

Translator::~Translator() = default;

std::vector<uint32_t> Translator::translate(StageIo& io) {
  const shader::Stage stage = program().stage;
  if (stage == shader::Stage::Hull || stage == shader::Stage::Domain)
    builder().require(spv::CapabilityTessellation);
  if (stage == shader::Stage::Geometry) builder().require(spv::CapabilityGeometry);
  parts_->io = &io;
  parts_->controlFloats();
  const Id main = builder().newId();
  builder().define(main, [&] { parts_->writeMain(); });
  return builder().finish(kModels[static_cast<size_t>(stage)], main);
}

Builder& Translator::builder() { return parts_->builder; }

const shader::Program& Translator::program() const { return parts_->program; }

void Translator::run(const shader::Body& body) {
  Id& function = parts_->functions[&body];
  if (function == 0) {
    function = builder().newId();
    Registers registers(builder(), program(), body, parts_->descriptors, *parts_->io);
    parts_->registers = &registers;
    defineRoutines(registers, body, function,
                   [&](const shader::Instruction& instruction) { parts_->execute(instruction); });
    parts_->registers = nullptr;
  }
  builder().call(function);
}

Value Translator::index(const shader::Index& index) {
  return index.relative ? parts_->registers->index(index) : builder().uint(index.offset);
}

Value Translator::source(const shader::Instruction& instruction, size_t position) {
  return parts_->registers->source(instruction, position);
}

Value Translator::condition(const shader::Instruction& instruction) {
  return parts_->registers->condition(instruction);
}

Value Translator::modified(const shader::Operand& source, Value whole) {
  return Registers::modified(source, pick(whole.as(Scalar::Float), source, shader::kMaskAll));
}

void Translator::write(const shader::Instruction& instruction, Value result) {
  const uint32_t mask = Registers::written(instruction);
  if (mask != 0) parts_->registers->write(instruction, pick(result, {}, mask));
}

}  // namespace weft::vulkan::spirv
