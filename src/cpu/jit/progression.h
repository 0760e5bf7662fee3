// Recognises vectors whose lanes rise in equal steps, as the addresses of neighbouring threads often do.
#pragma once

#include <optional>

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

struct Progression {
  UInt first;  ///< Lane 0.
  Mask holds;  ///< A scalar. It is a constant if the arithmetic that made the vector proves it.
};

/// Whether lane i is lane 0 plus i steps, modulo 2^32. Nothing if the vector is proved to have another step.
std::optional<Progression> asProgression(UInt vector, uint32_t step);

}  // namespace weft::cpu::jit
