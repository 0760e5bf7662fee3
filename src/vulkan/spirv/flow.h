// A body's routines as functions with structured control flow.
#pragma once

#include <functional>

#include "vulkan/spirv/registers.h"

namespace weft::vulkan::spirv {

/// Defines the main routine as `function`, and each subroutine. `execute` gets what is not control flow.
void defineRoutines(Registers& registers, const shader::Body& body, Id function,
                    const std::function<void(const shader::Instruction&)>& execute);

}  // namespace weft::vulkan::spirv
