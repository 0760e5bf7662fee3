// The report on one pixel, whose keys docs/inspector.md lists, and the forms in which it is shown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "explain/value.h"

namespace weft::explain {

struct Question {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t frame = 1;
  std::optional<std::string> target;  ///< A debug name, or a number from the report's list.
};

/// How the program ended.
struct Ending {
  int status = 0;
  int signal = 0;
  bool stopped = false;  ///< By the command, since it would not close.
};

/// Answers the question from the records that src/inspect wrote, one on each line.
Value buildReport(std::string_view records, const Question& question, const Ending& ending);

/// What is legal but probably unwanted in the report's draws.
Value advise(const Value& report);

/// A sentence of the story, and those that go into its detail. The pointers are into the report.
struct Passage {
  std::string text;
  std::vector<Passage> details;
  const Value* color = nullptr;   ///< The colour that it tells of.
  bool linear = false;            ///< That colour is in linear light.
  const Value* sample = nullptr;  ///< The texture sample that it introduces.

  /// The reference lasts until the next call.
  Passage& add(std::string sentence) { return details.emplace_back(Passage{.text = std::move(sentence)}); }
};

/// The one sentence that says what the pixel is, and why.
std::string summarize(const Value& report);
/// Its text is the summary, and its details are the chapters.
Passage tellStory(const Value& report);
/// The steps from a sample's coordinates to its result.
Passage tellSample(const Value& sample, const Value& report);
/// Such as `quad.hlsl:12: return color;`, or empty if the shader carries no lines.
std::string sourceLine(const Value& place);

std::string textReport(const Value& report);
std::string jsonReport(Value report);
/// `folder` holds the pictures that the records name.
std::string htmlReport(const Value& report, const std::string& folder);

}  // namespace weft::explain
