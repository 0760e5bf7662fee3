// One component of each arithmetic instruction.
#include "cpu/shader/arithmetic.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "cpu/jit/math.h"
#include "cpu/jit/transcendental.h"
#include "cpu/texture/texel_codec.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Opcode;
using enum Opcode;

constexpr size_t kMaxSources = 4;
constexpr uint32_t kWordBits = 32;
constexpr uint32_t kShiftMask = kWordBits - 1;
constexpr uint32_t kAllOnes = ~0U;
constexpr float kTwoTo31 = 0x1p31F;

/// One component of each source, as each type.
struct Sources {
  std::array<Float, kMaxSources> f;

  Int i(size_t n) const { return as<Int>(f[n]); }
  UInt u(size_t n) const { return as<UInt>(f[n]); }
};

/// One component of one or two results, from any type. A Mask becomes all ones or zero.
struct Result {
  Float first;
  Float second;

  Result() = default;
  template <typename T>
  Result(Value<T> value) : first(bitsOf(value)) {}
  template <typename T, typename U>
  Result(Value<T> a, Value<U> b) : first(bitsOf(a)), second(bitsOf(b)) {}

  template <typename T>
  static Float bitsOf(Value<T> value) {
    return as<Float>(value);
  }
  static Float bitsOf(Mask mask) { return as<Float>(widen(mask)); }
};

/// Counts bits with an LLVM intrinsic that gives 32 for zero.
UInt countZeros(std::string_view intrinsic, UInt value) {
  const uint32_t lanes = value.lanes();
  const std::string name =
      lanes == 1 ? fmt::format("{}.i32", intrinsic) : fmt::format("{}.v{}i32", intrinsic, lanes);
  const std::array arguments = {value.handle(), Mask(false).handle()};
  return select(value == 0, UInt(kAllOnes),
                UInt::wrap(ir::callNamed(name, {Element::Int32, lanes}, arguments)));
}

UInt unary(std::string_view intrinsic, UInt value) {
  return UInt::wrap(ir::elementwise(intrinsic, {value.handle()}));
}

Int floatToInt(Float value) {
  // Overflow converts to the lowest integer, whose complement is the highest.
  return (truncateToInt(value) ^ widen(value >= kTwoTo31)) & widen(~isNan(value));
}

Int floatToUnsigned(Float value) {
  const Float positive = max(value, 0.0F);
  const Int low = truncateToInt(positive);
  // From 2^31 on, `low` is just the top bit, and the second conversion gives the rest.
  return low | (truncateToInt(positive - kTwoTo31) & (low >> kShiftMask)) | widen(positive >= 2 * kTwoTo31);
}

Float fraction(Float value) {
  // A tiny negative value's difference would round up to one.
  constexpr float kBelowOne = 1.0F - std::numeric_limits<float>::epsilon() / 2;
  return min(Float(kBelowOne), value - floor(value));
}

Float difference(Float value, std::array<int, 4> to, std::array<int, 4> from) {
  return quadShuffle(value, to[0], to[1], to[2], to[3]) -
         quadShuffle(value, from[0], from[1], from[2], from[3]);
}

template <typename T>
Value<T> extractBits(UInt widthOperand, UInt offsetOperand, Value<T> value) {
  const UInt width = widthOperand & kShiftMask;
  const UInt offset = offsetOperand & kShiftMask;
  // Shifting down first fills the top as the specification does for a field that runs off the word.
  const auto spare = as<Value<T>>((kWordBits - width) & kShiftMask);
  return select(width == 0, Value<T>(0), ((value >> as<Value<T>>(offset)) << spare) >> spare);
}

UInt insertBits(const Sources& s) {
  const UInt offset = s.u(1) & kShiftMask;
  const UInt field = ((UInt(1) << (s.u(0) & kShiftMask)) - 1) << offset;
  return ((s.u(2) << offset) & field) | (s.u(3) & ~field);
}

Result divide(UInt a, UInt b) {
  const auto byZero = as<UInt>(widen(b == 0));
  const UInt quotient = a / (b | byZero);
  return {quotient | byZero, (a - quotient * b) | byZero};
}

UInt maskedDifferences(UInt reference, UInt source, UInt accumulator) {
  constexpr uint32_t kByte = 0xFF;
  UInt sum = 0;
  for (uint32_t shift = 0; shift < kWordBits; shift += 8) {
    const UInt a = (reference >> shift) & kByte;
    const UInt b = (source >> shift) & kByte;
    sum = sum + select(a == 0, UInt(0), max(a, b) - min(a, b));
  }
  return min(accumulator, ~sum) + sum;
}

std::optional<Result> floatComponent(Opcode opcode, const Sources& s) {
  const auto& [a, b, c, unused] = s.f;
  switch (opcode) {
    case Mov: return a;
    case MovC: return select(s.u(0) != 0, b, c);
    case SwapC: return Result(select(s.u(0) != 0, c, b), select(s.u(0) != 0, b, c));
    case Add: return a + b;
    case Mul: return a * b;
    case Mad: return mulAdd(a, b, c);
    case Div: return a / b;
    case Rcp: return 1.0F / a;
    case Sqrt: return sqrt(a);
    case Rsq: return 1.0F / sqrt(a);
    case Min: return select(isNan(b), a, min(a, b));
    case Max: return select(isNan(b), a, max(a, b));
    case Frc: return fraction(a);
    case RoundNe: return roundEven(a);
    case RoundNi: return floor(a);
    case RoundPi: return ceil(a);
    case RoundZ: return trunc(a);
    case Exp: return exp2(a);
    case Log: return log2(a);
    case SinCos: return Result(sin(a), cos(a));
    case Eq: return a == b;
    case Ne: return a != b;
    case Lt: return a < b;
    case Ge: return a >= b;
    case DerivRtx:
    case DerivRtxCoarse: return difference(a, {1, 1, 1, 1}, {0, 0, 0, 0});
    case DerivRty:
    case DerivRtyCoarse: return difference(a, {2, 2, 2, 2}, {0, 0, 0, 0});
    case DerivRtxFine: return difference(a, {1, 1, 3, 3}, {0, 0, 2, 2});
    case DerivRtyFine: return difference(a, {2, 3, 2, 3}, {0, 1, 0, 1});
    case FtoI: return floatToInt(a);
    case FtoU: return floatToUnsigned(a);
    case ItoF: return to<Float>(s.i(0));
    case UtoF: return to<Float>(s.u(0));
    case F16toF32: return texture::unpackTexels(format::Format::R16Float, {s.u(0)})[0];
    case F32toF16: return texture::packTexels(format::Format::R16Float, {a, a, a, a})[0];
    default: return std::nullopt;
  }
}

Result integerComponent(Opcode opcode, const Sources& s) {
  switch (opcode) {
    case IAdd: return s.i(0) + s.i(1);
    case INeg: return -s.i(0);
    case IMad:
    case UMad: return s.i(0) * s.i(1) + s.i(2);
    case IMul: return {to<Int>((to<Long>(s.i(0)) * to<Long>(s.i(1))) >> kWordBits), s.i(0) * s.i(1)};
    case UMul: return {to<UInt>((to<ULong>(s.u(0)) * to<ULong>(s.u(1))) >> kWordBits), s.u(0) * s.u(1)};
    case UDiv: return divide(s.u(0), s.u(1));
    case UAddC: return {s.u(0) + s.u(1), to<UInt>(s.u(0) + s.u(1) < s.u(0))};
    case USubB: return {s.u(0) - s.u(1), to<UInt>(s.u(0) < s.u(1))};
    case IMin: return min(s.i(0), s.i(1));
    case IMax: return max(s.i(0), s.i(1));
    case UMin: return min(s.u(0), s.u(1));
    case UMax: return max(s.u(0), s.u(1));
    case IEq: return s.i(0) == s.i(1);
    case INe: return s.i(0) != s.i(1);
    case ILt: return s.i(0) < s.i(1);
    case IGe: return s.i(0) >= s.i(1);
    case ULt: return s.u(0) < s.u(1);
    case UGe: return s.u(0) >= s.u(1);
    case And: return s.u(0) & s.u(1);
    case Or: return s.u(0) | s.u(1);
    case Xor: return s.u(0) ^ s.u(1);
    case Not: return ~s.u(0);
    case IShl: return s.u(0) << (s.u(1) & kShiftMask);
    case IShr: return s.i(0) >> (s.i(1) & kShiftMask);
    case UShr: return s.u(0) >> (s.u(1) & kShiftMask);
    case UBfe: return extractBits(s.u(0), s.u(1), s.u(2));
    case IBfe: return extractBits(s.u(0), s.u(1), s.i(2));
    case Bfi: return insertBits(s);
    case BfRev: return unary("llvm.bitreverse", s.u(0));
    case CountBits: return unary("llvm.ctpop", s.u(0));
    case FirstBitLo: return countZeros("llvm.cttz", s.u(0));
    case FirstBitHi: return countZeros("llvm.ctlz", s.u(0));
    case FirstBitSHi: return countZeros("llvm.ctlz", as<UInt>(s.i(0) ^ (s.i(0) >> kShiftMask)));
    case Msad: return maskedDifferences(s.u(0), s.u(1), s.u(2));
    default: failNotImplemented(fmt::format("the shader instruction {}", shader::info(opcode).name));
  }
}

uint32_t dotLength(Opcode opcode) { return opcode == Dp2 ? 2 : opcode == Dp3 ? 3 : opcode == Dp4 ? 4 : 0; }

}  // namespace

uint8_t componentsRead(Opcode opcode, uint8_t written) {
  // Only instructions without traits, and derivatives, are sure to work component by component.
  if ((shader::info(opcode).traits & ~shader::kPixelOnly) != 0 || opcode == Discard) return shader::kMaskAll;
  const uint32_t length = dotLength(opcode);
  return length == 0 ? written : (1 << length) - 1;
}

Results emitArithmetic(const shader::Instruction& instruction, const RegisterFile& registers) {
  const Opcode opcode = instruction.opcode;
  uint8_t written = 0;
  for (const shader::Operand& operand : instruction.dst) written |= operand.mask;
  std::vector<Register> sources;
  sources.reserve(instruction.src.size());
  for (size_t n = 0; n < instruction.src.size(); ++n) {
    sources.push_back(
        registers.read(instruction.src[n], shader::info(opcode).sources[n], componentsRead(opcode, written)));
  }

  Results results;
  if (const uint32_t length = dotLength(opcode)) {
    Float sum = sources[0][0] * sources[1][0];
    for (uint32_t c = 1; c < length; ++c) sum = mulAdd(sources[0][c], sources[1][c], sum);
    results[0].fill(sum);
    return results;
  }
  // With an immediate second, the test for NaN folds away.
  if ((opcode == Min || opcode == Max) && instruction.src[0].type == shader::RegisterType::Immediate32) {
    std::swap(sources[0], sources[1]);
  }
  for (uint32_t c = 0; c < 4; ++c) {
    if ((written >> c & 1) == 0) continue;
    // A scalar condition on vector values would become a branch, so the sources are widened first.
    uint32_t lanes = 1;
    for (const Register& source : sources) lanes = std::max(lanes, source[c].lanes());
    Sources component;
    for (size_t n = 0; n < sources.size(); ++n) component.f[n] = splat(sources[n][c], lanes);
    const std::optional<Result> real = floatComponent(opcode, component);
    const Result result = real ? *real : integerComponent(opcode, component);
    results[0][c] = result.first;
    results[1][c] = result.second;
  }
  return results;
}

}  // namespace weft::cpu
