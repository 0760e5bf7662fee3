// What a shaded vertex holds: its screen position, then the values that its pixels need, packed four to a
// vector.
#pragma once

#include <cstdint>
#include <vector>

#include "pipeline/viewport.h"

namespace weft::shader {
struct Program;
}

namespace weft::cpu {

enum class VaryingMode : uint8_t { Perspective, Screen, Flat };

/// One component of an output register of the vertex shader.
struct Varying {
  uint8_t reg = 0;
  uint8_t component = 0;
  VaryingMode mode = VaryingMode::Perspective;
  bool clipDistance =
      false;  ///< It is not an input of the pixel shader, but removes pixels where it is negative.
};

/// `pixelShader` may be null.
std::vector<Varying> linkVaryings(const shader::Program& vertexShader, const shader::Program* pixelShader);

constexpr uint32_t kVertexHeaderWords = sizeof(pipeline::ScreenPosition) / 4;

/// The 32-bit words from one vertex to the next.
inline uint32_t vertexWords(size_t varyingCount) { return kVertexHeaderWords + (varyingCount + 3) / 4 * 4; }

}  // namespace weft::cpu
