// Random choices that depend only on a seed, and the seeds that a property test runs.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace weft::test {

/// 1 to `count`, unless WEFT_TEST_SEEDS names one seed or a range FIRST-LAST. Throws for any other value.
inline std::vector<uint32_t> seeds(uint32_t count) {
  uint32_t first = 1;
  uint32_t last = count;
  if (const char* setting = std::getenv("WEFT_TEST_SEEDS")) {
    const auto read = [](std::string_view text, uint32_t& value) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      return error == std::errc() && end == text.data() + text.size();
    };
    const std::string_view range = setting;
    if (!read(range.substr(0, range.find('-')), first) || !read(range.substr(range.find('-') + 1), last) ||
        last < first)
      throw std::invalid_argument("WEFT_TEST_SEEDS must be a number, or a range such as 1-1000.");
  }
  std::vector<uint32_t> all(size_t{last} - first + 1);
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// A linear congruential generator, of which only the upper half is used. Compilers evaluate a call's
/// arguments in different orders, so draw at most once among them; a list in braces is safe.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed * 0x9E3779B97F4A7C15) {}

  uint32_t bits() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return state_ >> 32;
  }
  uint32_t below(uint32_t limit) { return (uint64_t{bits()} * limit) >> 32; }
  bool oneIn(uint32_t count) { return below(count) == 0; }
  float between(float low, float high) { return low + (high - low) * (bits() >> 8) * 0x1p-24F; }
  std::array<float, 4> color() { return {between(0, 1), between(0, 1), between(0, 1), between(0, 1)}; }

  template <typename T, size_t N>
  T pick(const T (&choices)[N]) {
    return choices[below(N)];
  }
  template <typename Enum>
  Enum fromTo(Enum first, Enum last) {
    return static_cast<Enum>(first + below(last - first + 1));
  }

  /// A number at or beside a power of two, or just short of 2^32: where limits lie and sums wrap.
  uint32_t wildNumber() {
    if (oneIn(3)) return ~0U - below(4) * pick({1U, 3U, 16U});
    const uint32_t power = 1U << below(32);
    return power + below(3) - 1;
  }
  /// A NaN, an infinity, or a number that is huge, tiny or zero, of either sign.
  float wildFloat() {
    const float size = pick({__builtin_nanf(""), __builtin_inff(), 3.4e38F, 0x1p31F, 1e9F, 1e-40F, 0.0F});
    return oneIn(2) ? size : -size;
  }

 private:
  uint64_t state_;
};

}  // namespace weft::test
