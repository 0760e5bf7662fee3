// The registers of one run of a shader, and how operands read and write them (§7.1 to §7.5, §22.19).
#pragma once

#include <array>
#include <span>
#include <vector>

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
std::vector<IoComponent> declaredComponents(const std::vector<shader::IoDeclaration>& declarations);

/// One vertex or one pixel.
struct Invocation {
  // The caller sets these. System values that have a v# register are among the `inputs`.
  IoRegisters inputs{};
  uint32_t primitiveId = 0;
  uint32_t inputCoverage = 0;
  bool helper = false;  ///< A pixel that runs only for its neighbours' derivatives.

  // The interpreter starts these at zero.
  IoRegisters outputs{};
  uint32_t outputDepth = 0;  ///< The bits of oDepth, oDepthGE or oDepthLE.
  uint32_t outputCoverage = 0;
  bool discarded = false;
  std::vector<Register> temps;
  std::vector<std::vector<Register>> indexableTemps;  ///< Parallel to the program's declarations.
};

/// One invocation's view of all registers. `type` is the operand's letter in the table of opcodes. A relative
/// index that is out of range reads 0 and writes nothing.
class RegisterFile {
 public:
  RegisterFile(const shader::Program& program, const ShaderBindings& bindings, Invocation& invocation)
      : program_(program), bindings_(bindings), invocation_(invocation) {}

  /// With the swizzle and modifiers applied, and a float's denormals flushed.
  Register read(const shader::Operand& source, char type) const;

  /// Fills the destinations with one result each, after working out where all of them are.
  void write(const shader::Instruction& instruction, std::span<const Register> results) const;

  /// The register that a t#, s# or cb# operand names.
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
  /// The components of a register that belongs to the invocation; empty for any other.
  std::span<uint32_t> storage(const shader::Operand& operand) const;

  const shader::Program& program_;
  const ShaderBindings& bindings_;
  Invocation& invocation_;
};

}  // namespace weft::reference
