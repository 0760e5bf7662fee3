// The registers of one run of a shader, and how operands read and write them (§7.1 to §7.5, §22.19).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "pipeline/samples.h"
#include "reference/bindings.h"
#include "reference/numeric.h"
#include "shader/program.h"

namespace weft::reference {

using IoRegisters = std::array<Register, shader::kMaxIoRegisters>;

/// One component of a v# or o# register.
struct IoComponent {
  uint32_t reg = 0;
  uint32_t component = 0;
  shader::SystemValue systemValue = shader::SystemValue::None;
  shader::Interpolation interpolation = shader::Interpolation::Undefined;

  uint32_t& in(IoRegisters& registers) const { return registers[reg][component]; }
  float valueIn(const IoRegisters& registers) const { return asFloat(registers[reg][component]); }
};

/// Leaves out registers that have a name of their own, such as oDepth.
std::vector<IoComponent> declaredComponents(const std::vector<shader::IoDeclaration>& declarations,
                                            uint32_t stream = 0);

/// A value for each destination of an instruction.
using InstructionResult = std::array<Register, 2>;

/// The swizzle of a source reorders its value, and that of a resource the result.
inline Register swizzled(const Register& value, const shader::Operand& operand) {
  const shader::Swizzle& order = operand.swizzle;
  return {value[order[0]], value[order[1]], value[order[2]], value[order[3]]};
}

/// What a pixel shader's eval instructions ask of the rasterizer (§22.4.23 to §22.4.25).
class PixelInputs {
 public:
  virtual ~PixelInputs() = default;
  virtual pipeline::SampleOffset centroid() const = 0;
  virtual Register evaluate(uint32_t reg, pipeline::SampleOffset offset) const = 0;
};

/// Where a geometry shader's emit and cut instructions go.
class VertexStreams {
 public:
  virtual ~VertexStreams() = default;
  virtual void emit(uint32_t stream, const IoRegisters& vertex) = 0;
  virtual void cut(uint32_t stream) = 0;
};

/// One vertex, pixel, thread, or run of a geometry shader or of a hull shader's phase.
struct Invocation {
  // The caller sets those of these that the stage has. System values that have a v# register are among the
  // `inputs`.
  IoRegisters inputs{};
  std::span<const IoRegisters> inputVertices;  ///< v[][] and vicp[][].
  std::span<const IoRegisters> outputControlPoints;
  const IoRegisters* patchConstants = nullptr;
  Register domainPoint{};
  uint32_t primitiveId = 0;
  uint32_t instanceId = 0;  ///< Of a geometry shader, a fork or join phase, or an output control point.
  VertexStreams* streams = nullptr;

  uint32_t inputCoverage = 0;
  bool helper = false;  ///< A pixel that runs only for its neighbours' derivatives.
  const PixelInputs* pixel = nullptr;

  Register threadId{};
  Register groupId{};
  Register threadIdInGroup{};
  uint32_t threadIndex = 0;
  std::span<std::vector<std::byte>> sharedMemory;  ///< Parallel to the program's declarations.

  // The interpreter starts these at zero; but a fork or join phase's outputs at the patch's constants so far.
  IoRegisters outputs{};
  uint32_t outputDepth = 0;  ///< The bits of oDepth, oDepthGE or oDepthLE.
  uint32_t outputCoverage = 0;
  bool discarded = false;
  std::vector<Register> temps;
  std::vector<std::vector<Register>> indexableTemps;  ///< Parallel to the body's declarations.
  InstructionResult pending{};                        ///< Computed, but not yet written.
};

/// What all the invocations of a run share.
struct ShaderContext {
  const shader::Program& program;
  const shader::Body& body;  ///< The program's own, or one of its hull phases.
  const ShaderBindings& bindings;

  /// An observed pixel is the only one of its quad that is not a helper.
  bool isObserved(const Invocation& invocation) const {
    return bindings.observer != nullptr && invocation.pixel != nullptr && !invocation.helper &&
           !invocation.discarded;
  }
};

/// One invocation's view of all registers. `type` is the operand's letter in the table of opcodes. A relative
/// index that is out of range reads 0 and writes nothing.
class RegisterFile {
 public:
  RegisterFile(const ShaderContext& context, Invocation& invocation)
      : program_(context.program),
        body_(context.body),
        bindings_(context.bindings),
        invocation_(invocation) {}

  /// With the swizzle and modifiers applied, and a float's denormals flushed.
  Register read(const shader::Operand& source, char type) const;

  /// Likewise for an instruction's source, as the type that it takes.
  Register source(const shader::Instruction& instruction, size_t index) const {
    return read(instruction.src[index], shader::info(instruction.opcode).sources[index]);
  }

  /// Reads a pixel shader's input as it is at another point of the pixel.
  Register readAt(const shader::Operand& source, pipeline::SampleOffset offset) const;

  /// Fills the destinations with one result each, after working out where all of them are.
  void write(const shader::Instruction& instruction, std::span<const Register> results) const;

  /// The register that a t#, u#, s# or cb# operand names.
  template <typename Declaration>
  BindingElement choose(const shader::Operand& operand, const std::vector<Declaration>& declarations) const {
    const Declaration* declaration = shader::findBinding(declarations, operand.reg());
    return {static_cast<size_t>(declaration - declarations.data()),
            program_.isAtLeast(5, 1) ? resolve(operand.index[1]) - declaration->reg : 0,
            declaration->count != 1};
  }

 private:
  uint32_t resolve(const shader::Index& index) const;
  Register fetch(const shader::Operand& source) const;
  Register fetchConstant(const shader::Operand& source) const;
  Register fetchOfVertex(std::span<const IoRegisters> vertices, const shader::Operand& source) const;
  /// The components of a register that belongs to the invocation; empty for any other.
  std::span<uint32_t> storage(const shader::Operand& operand) const;

  const shader::Program& program_;
  const shader::Body& body_;
  const ShaderBindings& bindings_;
  Invocation& invocation_;
};

}  // namespace weft::reference
