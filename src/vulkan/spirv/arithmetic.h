// The instructions that compute from registers alone.
#pragma once

#include "vulkan/spirv/registers.h"

namespace weft::vulkan::spirv {

void translateArithmetic(Registers& registers, const shader::Instruction& instruction, const Target& target);

}  // namespace weft::vulkan::spirv
