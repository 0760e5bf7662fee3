// Comparisons with a tolerance.
#include "support/fixture.h"

#include <cmath>

namespace weft::test {

testing::AssertionResult near(const Float4& actual, const Float4& expected, float tolerance) {
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i] || std::abs(actual[i] - expected[i]) <= tolerance) continue;
    return testing::AssertionFailure() << testing::PrintToString(actual) << " is not within " << tolerance
                                       << " of " << testing::PrintToString(expected);
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::test
