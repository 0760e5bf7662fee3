// The coefficients are minimax fits over each reduced range; comments give their error before rounding.
#include "cpu/jit/transcendental.h"

#include <bit>
#include <limits>
#include <numbers>

#include "cpu/jit/math.h"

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
  // At these ends the scale's exponent field is that of zero and of infinity.
  const Float limited = clampKeepingNan(x, -kExponentBias, kExponentBias + 1);
  const Float whole = floor(limited);
  const auto scale = as<Float>((truncateToInt(whole) + kExponentBias) << kFractionBits);
  // 8.3e-8, relative.
  return scale * polynomial(limited - whole,
                            {1.0F, 0.693151312F, 0.24016445F, 0.0557999141F, 0.00901702933F, 0.00186713042F});
}

Float log2(Float x) {
  // x = 2^exponent * (1 + t), with 1 + t between the square roots of a half and of two.
  constexpr auto kRootHalf = std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2);
  const Int exponent = (as<Int>(x) - kRootHalf) >> kFractionBits;
  const Float t = as<Float>(as<Int>(x) - (exponent << kFractionBits)) - 1.0F;
  // 4.9e-8, absolute.
  const Float slope = polynomial(t, {1.44269477F, -0.721357148F, 0.480939441F, -0.360087256F, 0.2867076F,
                                     -0.250068764F, 0.236889097F, -0.145743572F});
  const Float result = select(x < Limits::infinity(), mulAdd(slope, t, to<Float>(exponent)), x);
  const Float withZero = select(x < Limits::min(), Float(-Limits::infinity()), result);
  // All ones is a NaN.
  return as<Float>(as<Int>(withZero) | widen(x <= -Limits::min()));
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
