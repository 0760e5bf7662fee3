// Programs as assembly text, in the notation of Microsoft's compiler.
#pragma once

#include <string>

#include "shader/program.h"

namespace weft::shader {

/// The profile, the declarations and the indented instructions, one to a line.
std::string listing(const Program& program);

/// One instruction of `program`, such as "mad_sat r0.xy, v1.xyxx, cb0[2].xyxx, -r1.xxxx".
std::string listing(const Program& program, const Instruction& instruction);

}  // namespace weft::shader
