// The embedded language's arithmetic beyond operators. Results are the same on every x86-64 processor that
// has fused multiply-add; on the others only mulAdd() differs.
#pragma once

#include <array>

#include "cpu/jit/value.h"

namespace weft::cpu::jit {

/// For floats, these give `b` if either is NaN, which takes one instruction: put the value that cannot be NaN
/// second.
template <typename T>
Value<T> min(Value<T> a, Same<T> b) {
  if constexpr (std::is_floating_point_v<T>) return select(a < b, a, b);
  return Value<T>::wrap(
      ir::elementwise(std::is_signed_v<T> ? "llvm.smin" : "llvm.umin", {a.handle(), b.handle()}));
}
template <typename T>
Value<T> max(Value<T> a, Same<T> b) {
  if constexpr (std::is_floating_point_v<T>) return select(a > b, a, b);
  return Value<T>::wrap(
      ir::elementwise(std::is_signed_v<T> ? "llvm.smax" : "llvm.umax", {a.handle(), b.handle()}));
}

/// NaN gives `low`.
template <typename T>
Value<T> clamp(Value<T> value, Same<T> low, Same<T> high) {
  return min(max(value, low), high);
}
inline Float saturate(Float value) { return clamp(value, 0.0F, 1.0F); }
inline Mask isNan(Float value) { return value != value; }  // NOLINT(misc-redundant-expression)

Float abs(Float value);
Float sqrt(Float value);
Float floor(Float value);
Float ceil(Float value);
Float trunc(Float value);
Float roundEven(Float value);

/// a * b + c, rounded once where the processor can.
Float mulAdd(Float a, Float b, Float c);

/// To the nearest even integer, and toward zero. NaN and values out of range give INT32_MIN.
Int roundToInt(Float value);
Int truncateToInt(Float value);

/// Transposes the 4x4 matrix that each group of four lanes forms across the four vectors.
std::array<Float, 4> transposeQuads(const std::array<Float, 4>& rows);

/// The names of one x86 intrinsic for 128-, 256- and 512-bit registers.
struct NativeNames {
  std::string_view sse;
  std::string_view avx2;
  std::string_view avx512;  ///< May be empty.
};

/// Applies an intrinsic whose operands and result are all one register wide to vectors of any one size:
/// longer ones are split, and shorter ones padded. The caller checks target() for instructions newer than
/// SSE2.
Handle callNative(const NativeNames& names, Element result, std::initializer_list<Handle> operands);

}  // namespace weft::cpu::jit
