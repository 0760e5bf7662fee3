// Constant folding of single lanes.
#include "hlsl/fold.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::hlsl {
namespace {

constexpr uint32_t kShiftMask = 31;

uint32_t truth(bool value) { return value ? kTrueBits : 0; }

uint32_t reversed(uint32_t bits) {
  uint32_t result = 0;
  for (uint32_t i = 0; i <= kShiftMask; ++i) result = result << 1 | (bits >> i & 1);
  return result;
}

std::optional<float> foldReal(const Instr& instr, float a, float b, float c) {
  switch (instr.opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Mul: return a * b;
    case Opcode::Div: return a / b;
    case Opcode::Mad: return a * b + c;
    case Opcode::Min: return std::fmin(a, b);
    case Opcode::Max: return std::fmax(a, b);
    case Opcode::Rcp: return 1 / a;
    case Opcode::Sqrt: return std::sqrt(a);
    case Opcode::Rsq: return static_cast<float>(1 / std::sqrt(double{a}));
    case Opcode::Exp: return std::exp2(a);
    case Opcode::Log: return std::log2(a);
    case Opcode::Frc: return std::min(a - std::floor(a), std::nextafter(1.0F, 0.0F));
    case Opcode::RoundNe: return std::nearbyint(a);
    case Opcode::RoundNi: return std::floor(a);
    case Opcode::RoundPi: return std::ceil(a);
    case Opcode::RoundZ: return std::trunc(a);
    case Opcode::SinCos: return instr.destination == 0 ? std::sin(a) : std::cos(a);
    case Opcode::DerivRtx:
    case Opcode::DerivRty:
    case Opcode::DerivRtxCoarse:
    case Opcode::DerivRtyCoarse:
    case Opcode::DerivRtxFine:
    case Opcode::DerivRtyFine: return 0.0F;
    default: return std::nullopt;
  }
}

std::optional<uint32_t> foldBits(const Instr& instr, uint32_t a, uint32_t b, uint32_t c) {
  const auto x = std::bit_cast<float>(a);
  const auto y = std::bit_cast<float>(b);
  const auto i = static_cast<int32_t>(a);
  const auto j = static_cast<int32_t>(b);
  switch (instr.opcode) {
    case Opcode::Mov: return a;
    case Opcode::MovC: return a != 0 ? b : c;
    case Opcode::Eq: return truth(x == y);
    case Opcode::Ne: return truth(x != y);
    case Opcode::Lt: return truth(x < y);
    case Opcode::Ge: return truth(x >= y);
    case Opcode::IEq: return truth(a == b);
    case Opcode::INe: return truth(a != b);
    case Opcode::ILt: return truth(i < j);
    case Opcode::IGe: return truth(i >= j);
    case Opcode::ULt: return truth(a < b);
    case Opcode::UGe: return truth(a >= b);
    case Opcode::And: return a & b;
    case Opcode::Or: return a | b;
    case Opcode::Xor: return a ^ b;
    case Opcode::Not: return ~a;
    case Opcode::IAdd: return a + b;
    case Opcode::INeg: return 0 - a;
    case Opcode::IMul: return a * b;
    case Opcode::UDiv: return b == 0 ? ~0U : instr.destination == 0 ? a / b : a % b;
    case Opcode::IMin: return static_cast<uint32_t>(std::min(i, j));
    case Opcode::IMax: return static_cast<uint32_t>(std::max(i, j));
    case Opcode::UMin: return std::min(a, b);
    case Opcode::UMax: return std::max(a, b);
    case Opcode::IShl: return a << (b & kShiftMask);
    case Opcode::IShr: return static_cast<uint32_t>(i >> (b & kShiftMask));
    case Opcode::UShr: return a >> (b & kShiftMask);
    case Opcode::CountBits: return std::popcount(a);
    case Opcode::FirstBitLo: return a == 0 ? ~0U : std::countr_zero(a);
    case Opcode::FirstBitHi: return a == 0 ? ~0U : std::countl_zero(a);
    case Opcode::FirstBitSHi: return i == 0 || i == -1 ? ~0U : std::countl_zero(i < 0 ? ~a : a);
    case Opcode::BfRev: return reversed(a);
    case Opcode::FtoI: return toInteger<int32_t>(x);
    case Opcode::FtoU: return toInteger<uint32_t>(x);
    case Opcode::ItoF: return std::bit_cast<uint32_t>(static_cast<float>(i));
    case Opcode::UtoF: return std::bit_cast<uint32_t>(static_cast<float>(a));
    default: break;
  }
  const std::optional<float> real = foldReal(instr, x, y, std::bit_cast<float>(c));
  return real ? std::optional(std::bit_cast<uint32_t>(*real)) : std::nullopt;
}

}  // namespace

std::optional<uint32_t> fold(const Instr& instr, std::array<uint32_t, kLanes> operands) {
  for (size_t i = 0; i < instr.sources.size(); ++i) {
    if (instr.sources[i].absolute) operands[i] &= ~kSignBit;
    if (instr.sources[i].negate) operands[i] ^= kSignBit;
  }
  const std::optional<uint32_t> bits = foldBits(instr, operands[0], operands[1], operands[2]);
  if (!bits || !instr.saturate) return bits;
  const auto value = std::bit_cast<float>(*bits);
  return std::bit_cast<uint32_t>(value > 0 ? std::min(value, 1.0F) : 0.0F);
}

}  // namespace weft::hlsl
