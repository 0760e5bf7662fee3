// Limits that Direct3D does not have, but that bound the time and memory which any bytecode can cost.
// Direct3D's own are in program.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::shader {

inline constexpr size_t kMaxProgramBytes = size_t{16} << 20;
inline constexpr uint32_t kMaxInstructions = 1 << 18;
/// What a copy of the callee for each call, or specialising for class instances, may add.
inline constexpr uint32_t kMaxAddedInstructions = 1 << 16;
inline constexpr uint32_t kMaxDeclarations = 1 << 16;
/// Of each of the kinds b, s, t and u. An array counts once.
inline constexpr uint32_t kMaxBindings = 4096;
/// Relative indices inside one another, as in x0[x1[r0.x].x].
inline constexpr uint32_t kMaxIndexNesting = 2;
/// One for each scalar of each stream.
inline constexpr uint32_t kMaxSignatureElements = 512;

}  // namespace weft::shader
