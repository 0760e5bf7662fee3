// Holds the adapters' results for one case against each other and against the specification.
#pragma once

#include "sweep/operands.h"

namespace weft::test::sweep {

/// One adapter's samples that lie outside the specification's bounds.
struct Faults {
  uint64_t count = 0;
  double largest = 0;  ///< The distance to the bounds.
};

/// A sample counts by its worst channel. Distances are shares of the texture's largest value, if that is
/// above 1, except where the texels are the levels' numbers.
struct Tally {
  uint64_t samples = 0;
  uint64_t identical = 0;  ///< On the CPU adapter and the judge.
  uint64_t within = 0;     ///< Both are inside the bounds.
  double differenceSum = 0;
  double largestDifference = 0;
  double widthSum = 0;  ///< Of the bounds.
  Faults cpu;
  Faults judge;
  Faults reference;

  Tally& operator+=(const Tally& other);
};

struct Verdict {
  Tally tally;
  std::string worstSamples;  ///< All that is needed to work them out by hand.
};

Verdict judgeResults(const Case& test, const Operands& operands, const Results& cpu, const Results& judge,
                     const Results& reference);

/// One line.
std::string describe(const Case& test);

}  // namespace weft::test::sweep
