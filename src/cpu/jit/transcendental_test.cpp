// The polynomials against the C library in double precision, and the special cases of §22.10.
#include "cpu/jit/transcendental.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "cpu/jit/compiler.h"
#include "cpu/jit/float_mode.h"

namespace weft::cpu::jit {
namespace {

constexpr double kTolerance = 0x1p-21;
constexpr float kDenormal = 1e-40F;

class Compiled {
 public:
  explicit Compiled(Float (*function)(Float))
      : routine_(compile<void(float*)>("function", [&](Ptr<float> p) { p.store(function(p.load(4))); })) {}

  float operator()(float x) const {
    const FloatMode mode;
    float lanes[] = {x, x, x, x};
    routine_.entry<void(float*)>()(lanes);
    return lanes[3];
  }

 private:
  Routine routine_;
};

/// The largest error over a million evenly spaced points.
template <typename Error>
double worst(double from, double to, const Error& error) {
  constexpr int kSteps = 1000003;
  double largest = 0;
  for (int i = 0; i <= kSteps; ++i) {
    const double each = std::abs(error(static_cast<float>(from + (to - from) * i / kSteps)));
    if (!(each <= largest)) largest = std::isnan(each) ? INFINITY : each;
  }
  return largest;
}

TEST(Transcendental, Exp2IsWithinTolerance) {
  const Compiled f(exp2);
  const auto error = [&](float x) { return f(x) / std::exp2(double{x}) - 1; };
  EXPECT_LT(worst(-126, 127.99999, error), kTolerance);
  EXPECT_LT(worst(-1e-3, 1e-3, error), kTolerance);
  for (int n = -126; n < 128; ++n) EXPECT_EQ(f(static_cast<float>(n)), std::ldexp(1.0F, n));
  EXPECT_EQ(f(-INFINITY), 0);
  EXPECT_EQ(f(-126.5F), 0);
  EXPECT_EQ(f(-kDenormal), 1);
  EXPECT_EQ(f(128), INFINITY);
  EXPECT_EQ(f(INFINITY), INFINITY);
  EXPECT_TRUE(std::isnan(f(NAN)));
}

TEST(Transcendental, Log2IsWithinTolerance) {
  const Compiled f(log2);
  const auto error = [&](float x) {
    const double exact = std::log2(double{x});
    return (f(x) - exact) / std::max(1.0, std::abs(exact));
  };
  EXPECT_LT(worst(0.25, 4, error), kTolerance);
  EXPECT_LT(worst(-126, 127.99, [&](float power) { return error(std::exp2(power)); }), kTolerance);
  for (int n = -126; n < 128; ++n) EXPECT_EQ(f(std::ldexp(1.0F, n)), n);
  for (const float zero : {0.0F, -0.0F, kDenormal, -kDenormal}) EXPECT_EQ(f(zero), -INFINITY);
  for (const float outside : {-1.0F, -INFINITY, NAN}) EXPECT_TRUE(std::isnan(f(outside)));
  EXPECT_EQ(f(INFINITY), INFINITY);
}

TEST(Transcendental, EveryWidthGivesTheSameBits) {
  constexpr uint32_t kLanes = 16;
  using Words = std::array<uint32_t, kLanes>;
  for (Float (*function)(Float) :
       {static_cast<Float (*)(Float)>(exp2), static_cast<Float (*)(Float)>(log2)}) {
    const Routine routine = compile<void(float*, float*)>("widths", [&](Ptr<float> wide, Ptr<float> narrow) {
      wide.store(function(wide.load(kLanes)));
      for (uint32_t i = 0; i < kLanes; i += 4) (narrow + i).store(function((narrow + i).load(4)));
    });
    const FloatMode mode;
    // Every sign, exponent and high fraction, with the floats on either side.
    for (uint32_t high = 0; high < 1U << 20; ++high) {
      std::array<float, kLanes> wide{};
      for (uint32_t i = 0; i < kLanes; ++i) wide[i] = std::bit_cast<float>((high << 12) + i - kLanes / 2);
      std::array<float, kLanes> narrow = wide;
      routine.entry<void(float*, float*)>()(wide.data(), narrow.data());
      ASSERT_EQ(std::bit_cast<Words>(wide), std::bit_cast<Words>(narrow)) << "near bits " << (high << 12);
    }
  }
}

TEST(Transcendental, SineAndCosineAreWithinTolerance) {
  constexpr double kRange = 100 * std::numbers::pi;
  const Compiled s(sin);
  const Compiled c(cos);
  EXPECT_LT(worst(-kRange, kRange, [&](float x) { return s(x) - std::sin(double{x}); }), 2 * kTolerance);
  EXPECT_LT(worst(-kRange, kRange, [&](float x) { return c(x) - std::cos(double{x}); }), 2 * kTolerance);
  EXPECT_EQ(std::bit_cast<uint32_t>(s(-0.0F)), 0x80000000U);
  EXPECT_EQ(std::bit_cast<uint32_t>(s(kDenormal)), 0U);
  EXPECT_EQ(c(0), 1);
  for (const Compiled* f : {&s, &c}) {
    EXPECT_LE(worst(-1, 127.99, [&](float power) { return (*f)(std::exp2(power)); }), 1);
    for (const float outside : {INFINITY, -INFINITY, NAN}) EXPECT_TRUE(std::isnan((*f)(outside)));
  }
}

}  // namespace
}  // namespace weft::cpu::jit
