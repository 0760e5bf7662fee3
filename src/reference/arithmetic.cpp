// One line for each component-wise instruction.
#include "reference/arithmetic.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "base/bits.h"
#include "base/error.h"
#include "reference/numeric.h"

namespace weft::reference {
namespace {

using shader::Opcode;

constexpr uint32_t kAllOnes = ~0U;
constexpr uint32_t kShiftMask = 31;
constexpr float kJustBelowOne = 1 - std::numeric_limits<float>::epsilon() / 2;

uint32_t positionFromTop(uint32_t bits) { return bits != 0 ? std::countl_zero(bits) : kAllOnes; }

/// The result has the sign of the field if `Integer` has one (§22.11.6, §22.11.11).
template <typename Integer>
uint32_t extractField(uint32_t width, uint32_t offset, uint32_t bits) {
  if (width == 0) return 0;
  if (width + offset >= 32) return static_cast<Integer>(bits) >> offset;
  return static_cast<Integer>(bits << (32 - width - offset)) >> (32 - width);
}

uint32_t insertField(uint32_t width, uint32_t offset, uint32_t field, uint32_t bits) {
  const uint32_t mask = lowBits(width) << offset;
  return (field << offset & mask) | (bits & ~mask);
}

uint32_t reverseBits(uint32_t bits) {
  uint32_t reversed = 0;
  for (uint32_t i = 0; i < 32; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

/// §22.12.15.
uint32_t maskedSumOfDifferences(uint32_t reference, uint32_t source, uint64_t sum) {
  for (uint32_t shift = 0; shift < 32; shift += 8) {
    const int32_t wanted = static_cast<uint8_t>(reference >> shift);
    if (wanted != 0) sum += std::abs(wanted - static_cast<uint8_t>(source >> shift));
  }
  return static_cast<uint32_t>(std::min<uint64_t>(sum, kAllOnes));
}

ComponentResult highAndLow(uint64_t product) {
  return {static_cast<uint32_t>(product >> 32), static_cast<uint32_t>(product)};
}

std::optional<float> floatArithmetic(Opcode opcode, float a, float b, float c) {
  switch (opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Mul: return a * b;
    case Opcode::Mad: return std::fma(a, b, c);
    case Opcode::Div: return a / b;
    case Opcode::Rcp: return 1 / a;
    case Opcode::Sqrt: return std::sqrt(a);
    case Opcode::Rsq: return 1 / std::sqrt(a);
    case Opcode::Exp: return std::exp2(a);
    case Opcode::Log: return std::log2(a);
    case Opcode::Min: return a < b || std::isnan(b) ? a : b;
    case Opcode::Max: return a >= b || std::isnan(b) ? a : b;
    // The difference rounds to 1 for a tiny negative number, but the range is [0, 1) (§22.10.7).
    case Opcode::Frc: return std::min(a - std::floor(a), kJustBelowOne);
    case Opcode::RoundNe: return std::nearbyint(a);
    case Opcode::RoundNi: return std::floor(a);
    case Opcode::RoundPi: return std::ceil(a);
    case Opcode::RoundZ: return std::trunc(a);
    default: return std::nullopt;
  }
}

std::optional<uint32_t> floatToBits(Opcode opcode, float a, float b) {
  switch (opcode) {
    case Opcode::Eq: return truth(a == b);
    case Opcode::Ne: return truth(a != b);
    case Opcode::Lt: return truth(a < b);
    case Opcode::Ge: return truth(a >= b);
    case Opcode::FtoI: return toInteger<int32_t>(a);
    case Opcode::FtoU: return toInteger<uint32_t>(a);
    case Opcode::F32toF16: return format::floatToHalf(a);
    default: return std::nullopt;
  }
}

std::optional<uint32_t> integerArithmetic(Opcode opcode, uint32_t a, uint32_t b, uint32_t c) {
  const auto signedA = static_cast<int32_t>(a);
  const auto signedB = static_cast<int32_t>(b);
  switch (opcode) {
    case Opcode::IAdd: return a + b;
    case Opcode::INeg: return 0 - a;
    case Opcode::IMad:
    case Opcode::UMad: return a * b + c;
    case Opcode::IMin: return std::min(signedA, signedB);
    case Opcode::IMax: return std::max(signedA, signedB);
    case Opcode::UMin: return std::min(a, b);
    case Opcode::UMax: return std::max(a, b);
    case Opcode::Msad: return maskedSumOfDifferences(a, b, c);
    case Opcode::IEq: return truth(a == b);
    case Opcode::INe: return truth(a != b);
    case Opcode::ILt: return truth(signedA < signedB);
    case Opcode::IGe: return truth(signedA >= signedB);
    case Opcode::ULt: return truth(a < b);
    case Opcode::UGe: return truth(a >= b);
    case Opcode::ItoF: return asBits(static_cast<float>(signedA));
    case Opcode::UtoF: return asBits(static_cast<float>(a));
    case Opcode::F16toF32: return asBits(format::halfToFloat(static_cast<uint16_t>(a)));
    default: return std::nullopt;
  }
}

std::optional<uint32_t> bitOperation(Opcode opcode, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  switch (opcode) {
    case Opcode::Mov: return a;
    case Opcode::MovC: return a != 0 ? b : c;
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    case Opcode::IShl: return a << (b & kShiftMask);
    case Opcode::IShr: return static_cast<int32_t>(a) >> (b & kShiftMask);
    case Opcode::UShr: return a >> (b & kShiftMask);
    case Opcode::CountBits: return std::popcount(a);
    case Opcode::FirstBitHi: return positionFromTop(a);
    case Opcode::FirstBitSHi: return positionFromTop(static_cast<int32_t>(a) < 0 ? ~a : a);
    case Opcode::FirstBitLo: return a != 0 ? std::countr_zero(a) : kAllOnes;
    case Opcode::UBfe: return extractField<uint32_t>(a & kShiftMask, b & kShiftMask, c);
    case Opcode::IBfe: return extractField<int32_t>(a & kShiftMask, b & kShiftMask, c);
    case Opcode::Bfi: return insertField(a & kShiftMask, b & kShiftMask, c, d);
    case Opcode::BfRev: return reverseBits(a);
    default: return std::nullopt;
  }
}

std::optional<ComponentResult> twoResults(Opcode opcode, uint32_t a, uint32_t b, uint32_t c) {
  switch (opcode) {
    case Opcode::SinCos: return ComponentResult{asBits(std::sin(asFloat(a))), asBits(std::cos(asFloat(a)))};
    case Opcode::IMul: return highAndLow(int64_t{static_cast<int32_t>(a)} * static_cast<int32_t>(b));
    case Opcode::UMul: return highAndLow(uint64_t{a} * b);
    case Opcode::UDiv: return b != 0 ? ComponentResult{a / b, a % b} : ComponentResult{kAllOnes, kAllOnes};
    case Opcode::UAddC: return ComponentResult{a + b, a + b < a ? 1U : 0U};
    case Opcode::USubB: return ComponentResult{a - b, a < b ? 1U : 0U};
    case Opcode::SwapC: return a != 0 ? ComponentResult{c, b} : ComponentResult{b, c};
    default: return std::nullopt;
  }
}

}  // namespace

ComponentResult computeComponent(Opcode opcode, const std::array<uint32_t, 4>& sources) {
  const auto [a, b, c, d] = sources;
  if (const auto value = floatArithmetic(opcode, asFloat(a), asFloat(b), asFloat(c))) return {asBits(*value)};
  if (const auto value = bitOperation(opcode, a, b, c, d)) return {*value};
  if (const auto value = floatToBits(opcode, asFloat(a), asFloat(b))) return {*value};
  if (const auto value = integerArithmetic(opcode, a, b, c)) return {*value};
  if (const auto values = twoResults(opcode, a, b, c)) return *values;
  fail(ErrorCode::Internal, "The instruction {} does not work on single components.",
       shader::info(opcode).name);
}

}  // namespace weft::reference
