// A program's declarations as a flat list, in the order and the form that FXC gives them. The token writer
// and the listing both follow it.
#pragma once

#include <string>

#include "shader/program.h"
#include "shader/tokens.h"

namespace weft::shader {

/// A declaration, or an executable instruction.
struct Statement {
  const Instruction* instruction = nullptr;
  token::Declaration kind{};
  uint32_t controls = 0;  ///< Bits of the opcode token, in place.
  std::optional<Operand> operand;
  std::vector<uint32_t> words;  ///< What follows the operand.
};

std::vector<Statement> statements(const Program& program);

/// The resource whose dimension and return type a model 5.0 instruction repeats.
std::optional<ResourceDeclaration> repeatedResource(const Program& program, const Instruction& instruction);

}  // namespace weft::shader
