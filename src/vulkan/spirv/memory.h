// Raw and structured buffers, unordered access, group-shared memory, atomic operations and barriers.
#pragma once

#include <map>

#include "vulkan/spirv/registers.h"

namespace weft::vulkan::spirv {

class Memory {
 public:
  Memory(Builder& builder, const shader::Program& program, Descriptors& descriptors)
      : builder_(builder), program_(program), descriptors_(descriptors) {}

  static bool handles(shader::Opcode opcode);
  void translate(Registers& registers, const shader::Instruction& instruction);

 private:
  struct Span;

  /// `element` counts only if the memory is structured.
  Span locate(const shader::Operand& memory, Value element, Value byteOffset);
  /// The words that a load or store starts at.
  Span addressed(Registers& registers, const shader::Instruction& instruction, const shader::Operand& memory);
  void load(Registers& registers, const shader::Instruction& instruction);
  void store(Registers& registers, const shader::Instruction& instruction);
  void accessTyped(Registers& registers, const shader::Instruction& instruction);
  Value atomic(Registers& registers, const shader::Instruction& instruction);
  Value count(const shader::Instruction& instruction);
  Value unlessHelper(Value result);
  void sync(uint32_t flags);

  Builder& builder_;
  const shader::Program& program_;
  Descriptors& descriptors_;
  std::map<uint32_t, Pointer> shared_;
};

}  // namespace weft::vulkan::spirv
