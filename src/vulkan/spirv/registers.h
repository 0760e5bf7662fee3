// A body's operands as values: addressing, swizzles, modifiers and saturation.
#pragma once

#include <map>

#include "vulkan/spirv/descriptors.h"
#include "vulkan/spirv/translator.h"

namespace weft::vulkan::spirv {

/// The components of `whole` that `operand`'s swizzle sends to those in `mask`, side by side.
Value pick(Value whole, const shader::Operand& operand, uint32_t mask);

/// A register's bits as `scalar`, where a Bool stands for all ones or zero.
Value reinterpret(Value value, Scalar scalar);

/// Values hold only the components that an instruction writes, side by side. An r# keeps the value that was
/// last written to it, with its type, and needs a variable only to carry that past a branch.
class Registers {
 public:
  Registers(Builder& builder, const shader::Program& program, const shader::Body& body,
            Descriptors& descriptors, StageIo& io);

  Builder& builder() const { return builder_; }

  /// `kind` is a letter of the opcodes' table. 'x' leaves the type as it is, which may be Bool, and 'd' takes
  /// two components for each double.
  Value read(const shader::Operand& source, char kind, uint32_t mask = shader::kMaskAll);
  Value source(const shader::Instruction& instruction, size_t position, uint32_t mask = shader::kMaskAll);
  Value index(const shader::Index& index);
  Value condition(const shader::Instruction& instruction);
  static Value modified(const shader::Operand& source, Value value);

  /// The components that any of the instruction's destinations has.
  static uint32_t written(const shader::Instruction& instruction);
  /// A result for each destination, with the `written` components or one for them all.
  void write(const shader::Instruction& instruction, Value first, Value second = {});

  /// What is known of a component of an r#.
  struct Held {
    Value vector;
    uint32_t component = 0;
    bool stored = false;
  };
  using Known = std::map<uint32_t, Held>;

  /// Brings the variables up to date, as they must be before a branch. What it returns stays true in the
  /// blocks that the branch alone leads to.
  Known flush();
  /// Nothing is known where branches meet.
  void assume(Known known = {}) { known_ = std::move(known); }

 private:
  Value fetch(const shader::Operand& source, uint32_t mask, std::optional<Scalar> wanted);
  Value fetchTemp(const shader::Operand& source, uint32_t mask, std::optional<Scalar> wanted);
  Value fetchIndexable(const shader::Operand& source);
  Value fetchImmediateConstant(const shader::Index& element);
  void store(const shader::Operand& destination, Value value, uint32_t mask, Pointer element);
  Pointer tempVariable(uint32_t component);
  const shader::IndexableTemp& declarationOf(const shader::Operand& operand) const;
  Pointer indexableElement(const shader::Operand& operand, Value position);

  Builder& builder_;
  const shader::Program& program_;
  const shader::Body& body_;
  Descriptors& descriptors_;
  StageIo& io_;
  spv::StorageClass storage_;
  Known known_;
  std::map<uint32_t, Pointer> temps_;
  std::map<uint32_t, Pointer> indexables_;
  Pointer immediateConstants_;
};

}  // namespace weft::vulkan::spirv
