// The instructions that sample textures, load their texels, and ask about resources.
#pragma once

#include "vulkan/spirv/registers.h"

namespace weft::vulkan::spirv {

void translateTextureRead(Registers& registers, Descriptors& descriptors, StageIo& io,
                          const shader::Instruction& instruction);

}  // namespace weft::vulkan::spirv
