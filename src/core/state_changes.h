// Telling quickly what has changed between two draws. A list shares the parts that have not.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "core/commands.h"

namespace weft::core {

/// Whether they are the same part, and not merely equal.
template <typename T>
bool identical(std::span<const T> a, std::span<const T> b) {
  return a.data() == b.data() && a.size() == b.size();
}

/// The commonest change is of the tables alone. The index buffer and the stream outputs are not compared.
inline bool sameFixedState(const DrawState& a, const DrawState& b) {
  using Words = std::array<uint64_t, 2>;
  return a.pipeline == b.pipeline && a.targets == b.targets && identical(a.viewports, b.viewports) &&
         identical(a.scissors, b.scissors) && identical(a.vertexBuffers, b.vertexBuffers) &&
         a.topology == b.topology && a.stencilReference == b.stencilReference &&
         std::bit_cast<Words>(a.blendConstant) == std::bit_cast<Words>(b.blendConstant);
}

}  // namespace weft::core
