// Exponentials, logarithms and sines as polynomials, so that they are quick and the same on every machine.
// Infinities, NaNs and denormals follow the tables of §22.10.
#pragma once

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

/// The relative error is below 2^-21, and integers give exact results.
Float exp2(Float x);

/// The error is below 2^-21: absolute from 0.5 to 2, and relative elsewhere. Powers of two are exact.
Float log2(Float x);

/// The absolute error is below 2^-20 within 100 pi of zero, and the result never leaves -1 to 1.
Float sin(Float x);
Float cos(Float x);

}  // namespace weft::cpu::jit
