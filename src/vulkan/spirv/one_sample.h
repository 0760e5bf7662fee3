// Multisampled declarations, to which Direct3D lets a program bind a texture of one sample.
#pragma once

#include "vulkan/spirv/registers.h"

namespace weft::vulkan::spirv {

/// translateTextureRead(), for a texture of any number of samples.
void translateReadOfAnySamples(Registers& registers, Descriptors& descriptors, StageIo& io,
                               const shader::Instruction& instruction);

}  // namespace weft::vulkan::spirv
