// What a sweep writes and reads: its tables, its worst cases, and the judge's recording.
#pragma once

#include <iosfwd>

#include "sweep/workers.h"

namespace weft::test::sweep {

/// Markdown: agreement by group, by dimension and by format.
std::string tables(const std::string& judge, const std::vector<Outcome>& outcomes);

/// A line for each case that failed or left the bounds, and the worst cases of each group in full.
std::string details(const std::vector<Outcome>& outcomes);

void write(std::ostream& stream, const Recording& recording);
/// Throws std::runtime_error unless the stream holds a recording of `caseCount` cases.
Recording readRecording(std::istream& stream, size_t caseCount);

}  // namespace weft::test::sweep
