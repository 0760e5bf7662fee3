// The fixed-function tessellator (§11.7).
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "shader/primitives.h"
#include "shader/program.h"

namespace weft::pipeline {

/// The numbers in a shader::TessellationLayout.
using enum shader::TessellatorDomain;
using enum shader::TessellatorPartitioning;
using enum shader::TessellatorOutput;

/// As the hull shader wrote them. Isolines have the density in edges[0] and the detail in edges[1].
struct TessellationFactors {
  std::array<float, 4> edges = {};
  std::array<float, 2> inside = {};
  bool operator==(const TessellationFactors&) const = default;
};

/// Where the factor that a hull shader's output declares by this system value belongs.
float& tessellationFactor(TessellationFactors& factors, shader::SystemValue value);

/// One patch's points, and the list of primitives over them in the winding that the layout asks for.
struct Tessellation {
  std::vector<std::array<float, 2>> points;  ///< u and v. A triangle's w is 1 - u - v, exactly.
  std::vector<uint16_t> indices;             ///< `corners` for each primitive.
  uint32_t corners = 0;
};

/// `layout` is the hull shader's. A culled patch has no points. `result` keeps its memory between calls.
void tessellate(const shader::TessellationLayout& layout, const TessellationFactors& factors,
                Tessellation& result);

}  // namespace weft::pipeline
