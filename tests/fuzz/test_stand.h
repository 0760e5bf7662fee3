// Puts any one shader into a pipeline, and takes that through each adapter.
#pragma once

#include <functional>

#include "shader/bytes.h"
#include "shader/stage.h"

namespace weft::fuzz {

/// False if `step` refuses its input with an Error. A fault in Weft is no refusal, and is thrown on.
bool accepts(const std::function<void()>& step);

struct Trial {
  uint64_t choice = 0;       ///< Its bits choose the state around the shader.
  bool interpreted = false;  ///< Whether the reference adapter runs it.
  bool compiled = false;     ///< Whether the CPU adapter does.
};

/// Generates the shader's routines and its SPIR-V, and has LLVM and Khronos's validator check them. Returns
/// whether the CPU adapter takes it.
bool tryShader(shader::Stage stage, shader::ByteSpan bytecode, const Trial& trial);

}  // namespace weft::fuzz
