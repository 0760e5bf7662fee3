// A graphics pipeline state's description as the core's.
#pragma once

#include "api/d3d12/device.h"

namespace weft::d3d12 {

inline std::span<const uint8_t> bytesOf(const D3D12_SHADER_BYTECODE& code) {
  return arrayOf(static_cast<const uint8_t*>(code.pShaderBytecode), code.BytecodeLength, "shader bytecode");
}

/// All but the bindings. Throws Error.
core::GraphicsPipelineDesc translate(core::Device& device, const D3D12_GRAPHICS_PIPELINE_STATE_DESC& given);

}  // namespace weft::d3d12
