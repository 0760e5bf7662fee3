#include "cpu/jit/math.h"

#include <algorithm>

#include "cpu/jit/target.h"

namespace weft::cpu::jit {
namespace {

constexpr uint32_t kSseBits = 128;
constexpr uint32_t kAvx2Bits = 256;
constexpr uint32_t kAvx512Bits = 512;

uint32_t bitsOf(Type type) {
  switch (type.element) {
    case Element::Int8: return 8 * type.lanes;
    case Element::Int16: return 16 * type.lanes;
    case Element::Int32:
    case Element::Float: return 32 * type.lanes;
    default: return 64 * type.lanes;
  }
}

/// `count` lanes from `first` on; those past the vector's end repeat it.
Handle window(Handle vector, uint32_t first, uint32_t count) {
  const uint32_t lanes = ir::typeOf(vector).lanes;
  if (count == lanes) return vector;
  std::vector<int> indices(count);
  for (uint32_t i = 0; i < count; ++i) indices[i] = static_cast<int>((first + i) % lanes);
  return ir::shuffle(vector, vector, indices);
}

Float unary(std::string_view intrinsic, Float value) {
  return Float::wrap(ir::elementwise(intrinsic, {value.handle()}));
}

/// The AVX-512 conversions take a write mask and a rounding mode besides the value.
Int convertToInt(Float value, const NativeNames& names, std::string_view avx512) {
  constexpr uint32_t kLanes = 16;
  constexpr int32_t kCurrentRounding = 4;
  if (!target().avx512 || value.lanes() != kLanes)
    return Int::wrap(callNative(names, Element::Int32, {value.handle()}));
  const std::array arguments = {value.handle(), splat(Int(0), kLanes).handle(), Short(-1).handle(),
                                Int(kCurrentRounding).handle()};
  return Int::wrap(ir::callNamed(avx512, {Element::Int32, kLanes}, arguments));
}

}  // namespace

Float abs(Float value) { return unary("llvm.fabs", value); }
Float sqrt(Float value) { return unary("llvm.sqrt", value); }
Float floor(Float value) { return unary("llvm.floor", value); }
Float ceil(Float value) { return unary("llvm.ceil", value); }
Float trunc(Float value) { return unary("llvm.trunc", value); }
Float roundEven(Float value) { return unary("llvm.roundeven", value); }

Float mulAdd(Float a, Float b, Float c) {
  if (!target().fma) return a * b + c;
  return Float::wrap(ir::elementwise("llvm.fma", {a.handle(), b.handle(), c.handle()}));
}

Int roundToInt(Float value) {
  return convertToInt(value, {"llvm.x86.sse2.cvtps2dq", "llvm.x86.avx.cvt.ps2dq.256"},
                      "llvm.x86.avx512.mask.cvtps2dq.512");
}

Int truncateToInt(Float value) {
  return convertToInt(value, {"llvm.x86.sse2.cvttps2dq", "llvm.x86.avx.cvtt.ps2dq.256"},
                      "llvm.x86.avx512.mask.cvttps2dq.512");
}

std::array<Float, 4> transposeQuads(const std::array<Float, 4>& rows) {
  uint32_t lanes = 4;
  for (const Float& row : rows) lanes = std::max(lanes, row.lanes());
  // Lanes 0 to 3 of a pattern come from `a`'s group, and 4 to 7 from `b`'s.
  const auto mix = [lanes](Float a, Float b, std::array<int, 4> pattern) {
    return shuffle(splat(a, lanes), splat(b, lanes), lanes, [&](int lane) {
      const int source = pattern[lane & 3];
      return (lane & ~3) + (source & 3) + (source >= 4 ? lanes : 0);
    });
  };
  const Float low01 = mix(rows[0], rows[1], {0, 4, 1, 5});
  const Float low23 = mix(rows[2], rows[3], {0, 4, 1, 5});
  const Float high01 = mix(rows[0], rows[1], {2, 6, 3, 7});
  const Float high23 = mix(rows[2], rows[3], {2, 6, 3, 7});
  return {mix(low01, low23, {0, 1, 4, 5}), mix(low01, low23, {2, 3, 6, 7}), mix(high01, high23, {0, 1, 4, 5}),
          mix(high01, high23, {2, 3, 6, 7})};
}

Handle callNative(const NativeNames& names, Element result, std::initializer_list<Handle> operands) {
  uint32_t totalBits = 0;
  for (Handle operand : operands) totalBits = std::max(totalBits, bitsOf(ir::typeOf(operand)));
  uint32_t registerBits = kSseBits;
  std::string_view name = names.sse;
  if (target().avx512 && !names.avx512.empty() && totalBits >= kAvx512Bits) {
    registerBits = kAvx512Bits;
    name = names.avx512;
  } else if (target().avx2 && totalBits >= kAvx2Bits) {
    registerBits = kAvx2Bits;
    name = names.avx2;
  }

  const uint32_t resultBits = bitsOf({result, 1});
  std::vector<Handle> parts;
  for (uint32_t start = 0; start < totalBits; start += registerBits) {
    std::vector<Handle> arguments;
    for (Handle operand : operands) {
      const uint32_t laneBits = bitsOf({ir::typeOf(operand).element, 1});
      arguments.push_back(window(operand, start / laneBits, registerBits / laneBits));
    }
    parts.push_back(ir::callNamed(name, {result, registerBits / resultBits}, arguments));
  }
  return window(ir::join(parts), 0, totalBits / resultBits);
}

}  // namespace weft::cpu::jit
