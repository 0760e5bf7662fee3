// Generates the reads and writes of a shader's operands.
#pragma once

#include <map>

#include "cpu/shader/emitter.h"
#include "cpu/shader/flow_tree.h"

namespace weft::cpu {

/// What is current at one point of the generated code.
///
/// Instructions replace a slot's value in every lane, running or not, and so need no masks. Control flow sets
/// aside the values of lanes that wait, and brings them back where the lanes meet again.
struct LaneState {
  std::vector<jit::UInt> slots;
  jit::Int running;  ///< All ones in the lanes that run. Not set while all of them do.
};

/// Registers that are indexed at run time, and so are in memory. They start as zero. Past their end, reads
/// give zero and writes are dropped.
class RegisterArray {
 public:
  /// On the stack.
  RegisterArray(uint32_t count, uint32_t width);
  /// In floatCount() floats of the caller's, which it clears before the first use.
  RegisterArray(uint32_t count, uint32_t width, jit::Ptr<float> data)
      : count_(count), width_(width), data_(data) {}

  static uint32_t floatCount(uint32_t count, uint32_t width);
  void clear() const;

  Register load(jit::UInt index, uint8_t components) const;
  /// Stores the components that are set.
  void store(jit::UInt index, const Register& values, jit::Int running) const;

 private:
  /// Where a register's first component is in each lane, or in lane 0 if the index is a scalar.
  jit::UInt position(jit::UInt index, uint32_t spare) const;

  uint32_t count_;
  uint32_t width_;
  jit::Ptr<float> data_;
};

/// Whether it is one of the eval instructions.
inline bool evaluatesInput(shader::Opcode opcode) {
  return opcode >= shader::Opcode::EvalSnapped && opcode <= shader::Opcode::EvalCentroid;
}

/// Where ShaderInputs::special has a component of a register.
uint32_t specialComponent(const shader::Operand& operand, uint32_t component);

class RegisterFile {
 public:
  RegisterFile(const shader::Program& program, const Slots& slots, jit::Ptr<const StageBindings> bindings,
               const ShaderInputs& inputs, uint32_t width);

  /// The given components, after the swizzle and modifiers; the others are not set. `kind` is the operand's
  /// letter in the opcode table.
  Register read(const shader::Operand& operand, char kind, uint8_t components) const;
  jit::Float readScalar(const shader::Operand& operand, char kind) const { return read(operand, kind, 1)[0]; }

  /// The same for an input register of a pixel shader, at another place.
  Register evaluate(const shader::Operand& operand, const InputPlace& place, uint8_t components) const;
  /// Whether all of an operand's components, or all of a resource's indices, are scalars.
  bool isUniform(const shader::Operand& operand) const;

  /// A destination's index, which must be taken before any result of the instruction is written.
  jit::UInt locate(const shader::Operand& operand) const;
  void write(const shader::Operand& operand, jit::UInt index, const Register& values);

  /// Which register of its declaration a t#, u#, s# or cb# operand names, counted from the first.
  jit::UInt choose(const shader::Operand& operand, const shader::Binding& declaration) const;

  jit::Float output(uint32_t reg, uint32_t component) const;

  /// The lanes whose effects count: they run, are active and have not been discarded. It is a vector.
  jit::Mask writers() const;

  /// Room on the stack for a vector of doubles, which all instructions share.
  jit::Ptr<double> scratch() const;

  const shader::Body& body() const { return body_; }
  const ShaderInputs& inputs() const { return inputs_; }

  LaneState state;

 private:
  jit::UInt resolve(const shader::Index& index) const;
  /// Before the swizzle.
  Register fetch(const shader::Operand& operand, uint8_t components) const;
  Register fetchInput(const shader::Operand& operand, uint8_t components) const;
  Register fetchConstant(const shader::Operand& operand, uint8_t components) const;
  Register fetchFromBufferArray(uint32_t declaration, jit::UInt buffer, jit::UInt vector,
                                uint8_t components) const;
  Register fetchImmediateConstant(const shader::Operand& operand, uint8_t components) const;
  void placeIndexedRegisters(const shader::Operand& operand);

  const shader::Program& program_;
  const shader::Body& body_;
  const Slots& slots_;
  jit::Ptr<const StageBindings> bindings_;
  const ShaderInputs& inputs_;
  uint32_t width_;
  std::map<uint32_t, RegisterArray> arrays_;
  std::optional<RegisterArray> inputArray_;
  std::optional<RegisterArray> outputArray_;
  jit::Ptr<const float> immediateConstants_;
  mutable jit::Ptr<double> scratch_;
};

}  // namespace weft::cpu
