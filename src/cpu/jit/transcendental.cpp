// The coefficients are minimax fits over each reduced range; comments give their error before rounding.
#include "cpu/jit/transcendental.h"

#include <bit>
#include <limits>
#include <numbers>

#include "cpu/jit/math.h"
#include "cpu/jit/target.h"

namespace weft::cpu::jit {
namespace {

using Limits = std::numeric_limits<float>;

constexpr int32_t kFractionBits = 23;
constexpr int32_t kExponentBias = 127;
constexpr int32_t kSignShift = 31;

/// The coefficients start with the constant term.
Float polynomial(Float x, std::initializer_list<float> coefficients) {
  auto next = std::rbegin(coefficients);
  Float sum = *next++;
  while (next != std::rend(coefficients)) sum = mulAdd(sum, x, *next++);
  return sum;
}

/// c0 + x * (the rest), with the rest summed in pairs (Estrin's scheme). That takes a product or two more
/// than polynomial(), but about half the steps that wait for one another, and those are what a shader's pow()
/// costs.
Float shallowPolynomial(Float x, float constant, std::initializer_list<float> rest) {
  std::vector<Float> terms(rest.begin(), rest.end());
  for (Float power = x; terms.size() > 1; power = power * power) {
    std::vector<Float> pairs;
    for (size_t i = 0; i < terms.size(); i += 2)
      pairs.push_back(i + 1 < terms.size() ? mulAdd(terms[i + 1], power, terms[i]) : terms[i]);
    terms = std::move(pairs);
  }
  return mulAdd(terms[0], x, constant);
}

/// AVX-512 handles special cases in one instruction. It gives the same bits as the general code.
bool isZmm(Float x) { return target().avx512 && x.lanes() == 16; }

/// The intrinsic with all lanes on and the current rounding mode.
Float callZmm(std::string_view intrinsic, std::vector<Handle> arguments) {
  constexpr int32_t kCurrentRounding = 4;
  arguments.insert(arguments.end(), {Short(-1).handle(), Int(kCurrentRounding).handle()});
  return Float::wrap(ir::callNamed(intrinsic, {Element::Float, 16}, arguments));
}

/// 2^x for x from 0 to 1. 8.3e-8, relative.
Float exp2OfFraction(Float x) {
  return shallowPolynomial(x, 1.0F,
                           {0.693151312F, 0.24016445F, 0.0557999141F, 0.00901702933F, 0.00186713042F});
}

Float clampKeepingNan(Float x, float low, float high) { return min(Float(high), max(Float(low), x)); }

/// |x| as `angle` plus a whole number of half turns.
struct HalfTurns {
  Float angle;  ///< From -pi/2 to pi/2.
  Int flip;     ///< The sign bit, if the number is odd.
};

HalfTurns reduce(Float x) {
  // The high part has so few bits that its products are exact even without a fused multiply-add.
  constexpr float kPiHigh = 3.140625F;
  constexpr auto kPiLow = static_cast<float>(std::numbers::pi - kPiHigh);
  // Beyond this the angle is all rounding error. The margin lets the count be off by one at a boundary.
  constexpr float kLimit = std::numbers::pi_v<float> / 2 + 0x1p-12F;
  const Float turns = roundEven(abs(x) * std::numbers::inv_pi_v<float>);
  const Float angle = mulAdd(turns, -kPiLow, mulAdd(turns, -kPiHigh, abs(x)));
  return {clampKeepingNan(angle, -kLimit, kLimit), truncateToInt(turns) << kSignShift};
}

}  // namespace

Float exp2(Float x) {
  if (isZmm(x)) {
    // An infinite x has a NaN for its fraction, which scaling by an infinity turns into zero or infinity.
    return callZmm("llvm.x86.avx512.mask.scalef.ps.512",
                   {exp2OfFraction(x - floor(x)).handle(), x.handle(), x.handle()});
  }
  // At these ends the scale's exponent field is that of zero and of infinity.
  const Float limited = clampKeepingNan(x, -kExponentBias, kExponentBias + 1);
  const Float whole = floor(limited);
  return as<Float>((truncateToInt(whole) + kExponentBias) << kFractionBits) * exp2OfFraction(limited - whole);
}

Float log2(Float x) {
  // x = 2^exponent * (1 + t), with 1 + t between the square roots of a half and of two.
  constexpr auto kRootHalf = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  constexpr int32_t kFractionMask = (1 << kFractionBits) - 1;
  const Int shifted = as<Int>(x) - kRootHalf;
  const Float t = as<Float>((shifted & kFractionMask) + kRootHalf) - 1.0F;
  // 4.9e-8, absolute.
  const Float slope = shallowPolynomial(
      t, 1.44269477F,
      {-0.721357148F, 0.480939441F, -0.360087256F, 0.2867076F, -0.250068764F, 0.236889097F, -0.145743572F});
  const Float ordinary = mulAdd(slope, t, to<Float>(shifted >> kFractionBits));
  if (isZmm(x)) {
    // A digit for each class of x, from the right: NaN, signalling NaN, zero, one, -infinity, +infinity,
    // negative and positive. 0 keeps the result, 3 is the default NaN, 4 is -infinity and 5 is +infinity.
    constexpr int32_t kResponses = 0x03530433;
    return callZmm(
        "llvm.x86.avx512.mask.fixupimm.ps.512",
        {ordinary.handle(), x.handle(), splat(Int(kResponses), x.lanes()).handle(), Int(0).handle()});
  }
  // Only the last choice waits for the polynomial.
  constexpr uint32_t kDefaultNan = 0xFFC00000;
  const Mask tiny = x < Limits::min();
  const Float special =
      select(x > -Limits::min(), select(tiny, Float(-Limits::infinity()), x), as<Float>(UInt(kDefaultNan)));
  return select(~tiny & (x < Limits::infinity()), ordinary, special);
}

Float sin(Float x) {
  const auto [angle, flip] = reduce(x);
  // 4.7e-9, absolute.
  const Float value = angle * polynomial(angle * angle, {1.0F, -0.166666571F, 0.00833301729F,
                                                         -0.000198066153F, 2.60005499e-06F});
  const Int sign = as<Int>(x) & std::numeric_limits<int32_t>::min();
  return as<Float>(as<Int>(clampKeepingNan(value, -1.0F, 1.0F)) ^ flip ^ sign);
}

Float cos(Float x) {
  const auto [angle, flip] = reduce(x);
  // 5.3e-8, absolute.
  const Float value =
      polynomial(angle * angle, {1.0F, -0.499999323F, 0.0416639895F, -0.00138559274F, 2.31943906e-05F});
  return as<Float>(as<Int>(value) ^ flip);
}

}  // namespace weft::cpu::jit
