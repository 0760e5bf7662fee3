// The stage and shader model being compiled for.
#pragma once

#include <string>

#include "shader/stage.h"

namespace weft::hlsl {

struct Target {
  /// Major and minor version as two digits.
  enum Model : uint32_t { k40 = 40, k41 = 41, k50 = 50, k51 = 51 };

  shader::Stage stage = shader::Stage::Vertex;
  Model model = k50;
  std::string name;     ///< Such as "vs_4_0_level_9_1".
  bool legacy = false;  ///< Has the semantics and samplers of Direct3D 9.

  /// Whether bindings are ranges of registers in spaces, and may be indexed at run time.
  bool hasRanges() const { return model >= k51; }
  bool isPixel() const { return stage == shader::Stage::Pixel; }
  bool isCompute() const { return stage == shader::Stage::Compute; }
};

}  // namespace weft::hlsl
