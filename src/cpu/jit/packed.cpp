// The intrinsics behind packed.h, and what stands in for them on older processors.
#include "cpu/jit/packed.h"

#include "cpu/jit/builder.h"
#include "cpu/jit/math.h"
#include "cpu/jit/target.h"

namespace weft::cpu::jit {

Short multiplyAddPairs(Byte a, SByte b) {
  if (!target().ssse3) {
    const UShort left = as<UShort>(a);
    const Short right = as<Short>(b);
    return as<Short>(left & 0xFF) * (right << 8 >> 8) + as<Short>(left >> 8) * (right >> 8);
  }
  constexpr NativeNames kNames = {"llvm.x86.ssse3.pmadd.ub.sw.128", "llvm.x86.avx2.pmadd.ub.sw",
                                  "llvm.x86.avx512.pmaddubs.w.512"};
  return Short::wrap(callNative(kNames, Element::Int16, {a.handle(), b.handle()}));
}

Int multiplyAddPairs(Short a, Short b) {
  constexpr NativeNames kNames = {"llvm.x86.sse2.pmadd.wd", "llvm.x86.avx2.pmadd.wd",
                                  "llvm.x86.avx512.pmaddw.d.512"};
  return Int::wrap(callNative(kNames, Element::Int32, {a.handle(), b.handle()}));
}

UInt lookUp(Ptr<const uint32_t> table, Int index) {
  constexpr uint32_t kHalfTable = kSmallTable / 2;
  if (!target().avx2 || index.lanes() < kHalfTable) return gather(table, as<UInt>(index));
  const auto permute = [&](UInt entries) {
    constexpr NativeNames kNames = {"", "llvm.x86.avx2.permd", "llvm.x86.avx512.permvar.si.512"};
    return UInt::wrap(callNative(kNames, Element::Int32, {entries.handle(), index.handle()}));
  };
  if (target().avx512 && index.lanes() == kSmallTable) return permute(table.load(kSmallTable));
  return select((index << 28) < 0, permute((table + kHalfTable).load(kHalfTable)),
                permute(table.load(kHalfTable)));
}

Byte lookUp(Ptr<const uint8_t> table, Byte index) {
  constexpr uint32_t kRegisterBytes = 64;
  const auto inHalf = [&](uint32_t first) {
    const std::array arguments = {(table + first).load(kRegisterBytes).handle(), index.handle(),
                                  (table + first + kRegisterBytes).load(kRegisterBytes).handle()};
    return Byte::wrap(
        ir::callNamed("llvm.x86.avx512.vpermi2var.qi.512", {Element::Int8, kRegisterBytes}, arguments));
  };
  return select(as<SByte>(index) < 0, inHalf(2 * kRegisterBytes), inHalf(0));
}

Float widenHalves(UShort halves) {
  const Builder& builder = Builder::current();
  LLVMTypeRef type = LLVMVectorType(LLVMHalfTypeInContext(builder.context), halves.lanes());
  return Float::wrap(LLVMBuildCast(builder.code, LLVMFPExt,
                                   LLVMBuildBitCast(builder.code, halves.handle(), type, ""),
                                   builder.type({Element::Float, halves.lanes()}), ""));
}

UShort narrowToHalves(Float values) {
  constexpr uint32_t kAvxLanes = 8, kAvx512Lanes = 16;
  const uint32_t lanes = values.lanes();
  const Handle towardZero = Int(3).handle();
  if (target().avx512 && lanes == kAvx512Lanes) {
    const std::array arguments = {values.handle(), towardZero, splat(Short(0), lanes).handle(),
                                  Short(-1).handle()};
    return UShort::wrap(
        ir::callNamed("llvm.x86.avx512.mask.vcvtps2ph.512", {Element::Int16, lanes}, arguments));
  }
  if (lanes > kAvxLanes)
    return generate(lanes / kAvxLanes,
                    [&](int i) { return narrowToHalves(slice(values, i * kAvxLanes, kAvxLanes)); });
  const std::string_view name = lanes == kAvxLanes ? "llvm.x86.vcvtps2ph.256" : "llvm.x86.vcvtps2ph.128";
  return slice(
      UShort::wrap(ir::callNamed(name, {Element::Int16, kAvxLanes}, std::array{values.handle(), towardZero})),
      0, lanes);
}

void prefetch(Ptr<const uint8_t> address) {
  const Int toRead = 0, toFirstLevel = 3, asData = 1;
  ir::callNamed("llvm.prefetch.p0", {},
                std::array{address.handle(), toRead.handle(), toFirstLevel.handle(), asData.handle()});
}

}  // namespace weft::cpu::jit
