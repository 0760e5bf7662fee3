// The shader instructions that work on each component by itself (§22.8 to §22.13).
#pragma once

#include <array>
#include <cstdint>

#include "shader/opcode.h"

namespace weft::reference {

struct ComponentResult {
  uint32_t first = 0;
  uint32_t second = 0;  ///< For an instruction with two destinations.
};

/// One component of an instruction, from its sources in assembly order. The caller applies modifiers and
/// saturation, and flushes denormals. Throws Error for an opcode of another kind.
ComponentResult computeComponent(shader::Opcode opcode, const std::array<uint32_t, 4>& sources);

}  // namespace weft::reference
