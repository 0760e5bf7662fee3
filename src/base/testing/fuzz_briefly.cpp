// Runs a fuzz target as an ordinary test, so that it and its seeds keep working between runs of libFuzzer.
#include <gtest/gtest.h>

#include <random>

#include "base/testing/fuzz.h"

namespace weft::fuzz {
namespace {

TEST(Fuzz, AcceptsItsSeeds) {
  const std::vector<Input> inputs = seeds();
  ASSERT_FALSE(inputs.empty());
  for (size_t i = 0; i < inputs.size(); ++i) EXPECT_TRUE(consume(inputs[i])) << "seed " << i;
}

TEST(Fuzz, SurvivesDamagedSeeds) {
  const std::vector<Input> inputs = seeds();
  std::mt19937 random(1);
  for (size_t round = 0; round < 300; ++round) {
    Input input = inputs[random() % inputs.size()];
    for (size_t i = 0; i <= round % 3; ++i) input[random() % input.size()] ^= std::byte(1 << random() % 8);
    if (round % 5 == 0) input.resize(random() % input.size());
    EXPECT_NO_THROW(consume(input)) << "round " << round;
  }
}

}  // namespace
}  // namespace weft::fuzz
