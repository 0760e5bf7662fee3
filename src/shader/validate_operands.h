// The checks of one instruction by itself.
#pragma once

#include "shader/program.h"

namespace weft::shader {

/// Whether it is the label of one of a class's functions.
bool startsFunctionBody(const Instruction& instruction);

/// `body` declares the temporaries, inputs and outputs; without one, any of those will do. What it throws is
/// the rest of a sentence whose subject is the instruction.
void checkOperands(const Program& program, const Body* body, const Instruction& instruction);

}  // namespace weft::shader
