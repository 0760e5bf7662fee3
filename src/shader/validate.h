// The checks that let every back end trust a program.
#pragma once

#include "shader/program.h"

namespace weft::shader {

/// Throws an Error unless:
/// - each instruction has the operands that its opcode takes, and is legal in the program's stage;
/// - every register and binding that is used is declared, and no output or interpolated component twice;
/// - every index without a relative part is in range. Constant buffers are the exception: a read is checked
///   against the bound buffer when it runs (§7.5), as relative indices must be;
/// - flow control nests properly, a switch's cases are distinct immediates, each routine ends with ret, and
///   calls name a label and never recurse;
/// - the stage's layout is whole: a geometry shader's primitive, streams and counts; a hull or domain
///   shader's control points, domain and phases; a compute shader's thread group. The vertex count of each
///   input agrees with it;
/// - raw, structured, typed and atomic instructions name a resource or shared memory of their own kind;
/// - all is within the limits of §21, and those in limits.h.
void validate(const Program& program);

/// Throws an Error unless each element has a known type and lies within the registers.
void validate(const Signature& signature);

}  // namespace weft::shader
