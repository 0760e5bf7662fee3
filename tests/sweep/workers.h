// Runs cases in several processes, so that one that crashes or hangs loses no other.
#pragma once

#include <optional>

#include "sweep/verdict.h"

namespace weft::test::sweep {

/// All that the judge said about one case.
struct Answer {
  Results results;
  Results palette;  ///< For a format that needs the judge.
};

/// With it a sweep can be repeated, against a changed CPU adapter, on a machine that lacks the judge.
struct Recording {
  std::string judge;
  std::vector<std::optional<Answer>> answers;  ///< By the cases' numbers.
};

struct Outcome {
  const Case* test = nullptr;
  Verdict verdict;
  std::string failure;  ///< Why there is no verdict.
};

struct RunOptions {
  std::optional<Adapter> judge;  ///< Without it the recording answers.
  uint32_t processes = 1;
  uint32_t timeLimit = 0;  ///< In seconds, after which the remaining cases fail. 0 for none.
};

/// A live judge adds to `recording`, which has a place for every case. The caller must have made no device.
/// Throws std::runtime_error if an adapter cannot be opened.
std::vector<Outcome> runCases(const std::vector<Case>& cases, const RunOptions& options,
                              Recording& recording);

}  // namespace weft::test::sweep
