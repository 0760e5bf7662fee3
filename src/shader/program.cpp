// Questions about a program.
#include "shader/program.h"

#include <algorithm>

namespace weft::shader {

bool Program::uses(Opcode opcode) const {
  return std::ranges::find(instructions, opcode, &Instruction::opcode) != instructions.end();
}

bool Program::hasOutput(RegisterType type) const {
  return std::ranges::find(outputs, type, &IoDeclaration::type) != outputs.end();
}

}  // namespace weft::shader
