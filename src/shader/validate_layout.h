// The checks of what each stage declares about itself.
#pragma once

#include "shader/program.h"

namespace weft::shader {

/// Throws an Error, with `what` in its sentence, if the value is above the limit.
void checkLimit(uint64_t value, uint64_t limit, std::string_view what);

void checkInstructionCount(size_t count);

/// A geometry, hull, domain or compute shader's layout, and the inputs and outputs that must agree with it.
void checkLayout(const Program& program);

/// That the tables of Program::linkage name only what exists.
void checkLinkage(const Program& program);

}  // namespace weft::shader
