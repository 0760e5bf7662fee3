// What the specification allows a sample to be. It shares no code with any adapter.
#pragma once

#include <set>

#include "sweep/operands.h"

namespace weft::test::sweep {

/// How a result came about.
struct Trace {
  Range lod;                     ///< After biases and clamps. Empty for a load or a gather.
  std::set<std::string> texels;  ///< Each that may count, with its place, value and bytes.
};

/// Bounds the result over every choice that is left to an implementation. The bounds hold for any that
/// conforms, but not every value between them is one that a conforming implementation can give.
Ranges allowedResult(const Case& test, const Operands& operands, size_t pixel, Trace* trace = nullptr);

}  // namespace weft::test::sweep
