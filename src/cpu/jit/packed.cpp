// Dot products of neighbouring narrow lanes.
#include "cpu/jit/packed.h"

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

}  // namespace weft::cpu::jit
