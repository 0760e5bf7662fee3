// Arithmetic on constants, as the instructions define it (§22).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "hlsl/ir.h"

namespace weft::hlsl {

/// Rounds toward zero and clamps; NaN gives 0.
template <typename Integer>
uint32_t toInteger(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return static_cast<uint32_t>(static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max())));
}

/// One lane of `instr`, given each source's bits before its modifiers. Nothing if the opcode is not folded.
std::optional<uint32_t> fold(const Instr& instr, std::array<uint32_t, kLanes> operands);

}  // namespace weft::hlsl
