#include "sweep/report.h"

#include <fmt/core.h>

#include <istream>
#include <ostream>

namespace weft::test::sweep {
namespace {

constexpr size_t kShownCases = 60;

using Key = std::string (*)(const Case&);
using Part = std::pair<std::string, std::vector<const Outcome*>>;

std::string groupOf(const Case& test) { return test.group; }

/// In the order of first appearance.
std::vector<Part> split(const std::vector<Outcome>& outcomes, Key key) {
  std::vector<Part> parts;
  for (const Outcome& outcome : outcomes) {
    const std::string name = key(*outcome.test);
    if (name.empty()) continue;
    auto part = std::ranges::find(parts, name, &Part::first);
    if (part == parts.end()) part = parts.insert(part, {name, {}});
    part->second.push_back(&outcome);
  }
  return parts;
}

/// Rounded down, so that 100% means all.
std::string share(uint64_t count, uint64_t whole) {
  const uint64_t hundredths = 10000 * count / whole;
  return fmt::format("{}.{:02}%", hundredths / 100, hundredths % 100);
}

std::string describe(const Faults& faults) {
  return faults.count == 0 ? "0" : fmt::format("{} (by {:.2g})", faults.count, faults.largest);
}

std::string row(const Part& part) {
  Tally tally;
  size_t failed = 0;
  for (const Outcome* outcome : part.second) {
    tally += outcome->verdict.tally;
    failed += outcome->failure.empty() ? 0 : 1;
  }
  const std::string name = failed == 0 ? part.first : fmt::format("{} ({} cases failed)", part.first, failed);
  if (tally.samples == 0) return fmt::format("| {} | 0 | | | | | | | |\n", name);
  const auto samples = static_cast<double>(tally.samples);
  return fmt::format("| {} | {} | {} | {} | {:.2g} | {:.2g} | {:.2g} | {} | {} |\n", name, tally.samples,
                     share(tally.identical, tally.samples), share(tally.within, tally.samples),
                     tally.differenceSum / samples, tally.largestDifference, tally.widthSum / samples,
                     describe(tally.cpu), describe(tally.judge));
}

std::string table(const char* heading, const std::vector<Outcome>& outcomes, Key key) {
  std::string text = fmt::format(
      "\n| {} | Samples | Identical | Within tolerance | Mean difference | Largest | Mean tolerance | CPU "
      "outside | "
      "Judge outside |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      heading);
  for (const Part& part : split(outcomes, key)) text += row(part);
  return text;
}

bool hasFault(const Outcome& outcome) {
  const Tally& tally = outcome.verdict.tally;
  return !outcome.failure.empty() || tally.within < tally.samples || tally.reference.count > 0;
}

std::string headline(const Outcome& outcome) {
  const Tally& tally = outcome.verdict.tally;
  const std::string result = !outcome.failure.empty()
                                 ? "FAILED. " + outcome.failure
                                 : fmt::format("outside: CPU {}, judge {}, reference {}", describe(tally.cpu),
                                               describe(tally.judge), describe(tally.reference));
  return fmt::format("{} => {}\n", describe(*outcome.test), result);
}

std::string recordingHead(size_t caseCount) {
  return fmt::format("weft-sweep recording of {} cases", caseCount);
}

}  // namespace

std::string tables(const std::string& judge, const std::vector<Outcome>& outcomes) {
  // Levels of detail are counted in levels, which would swamp the other differences.
  const Key shape = [](const Case& test) -> std::string {
    return test.texels == Texels::Levels ? "" : kShapeNames[static_cast<size_t>(test.shape)];
  };
  const Key format = [](const Case& test) { return test.texels == Texels::Levels ? "" : test.format->name; };
  return fmt::format("The CPU adapter against {}, in {} cases\n", judge, outcomes.size()) +
         table("Group", outcomes, groupOf) + table("Dimension", outcomes, shape) +
         table("Format", outcomes, format);
}

std::string details(const std::vector<Outcome>& outcomes) {
  std::string text = "# Cases with a fault\n\n";
  for (const Outcome& outcome : outcomes) {
    if (hasFault(outcome)) text += headline(outcome);
  }
  for (auto& [group, members] : split(outcomes, groupOf)) {
    std::ranges::sort(members, std::greater(), [](const Outcome* outcome) {
      const Tally& tally = outcome->verdict.tally;
      return std::array{tally.cpu.largest, tally.judge.largest, tally.reference.largest,
                        tally.largestDifference};
    });
    text += fmt::format("\n# The worst of {}\n", group);
    for (size_t i = 0; i < std::min(members.size(), kShownCases); ++i) {
      if (i > 0 && (!hasFault(*members[i]) || !members[i]->failure.empty())) break;
      text += "\n" + headline(*members[i]) + members[i]->verdict.worstSamples;
    }
  }
  return text;
}

void write(std::ostream& stream, const Recording& recording) {
  stream << recordingHead(recording.answers.size()) << '\n' << recording.judge << '\n';
  for (const std::optional<Answer>& answer : recording.answers) {
    stream.put(answer ? 1 : 0);
    if (answer) stream.write(reinterpret_cast<const char*>(&*answer), sizeof *answer);
  }
}

Recording readRecording(std::istream& stream, size_t caseCount) {
  std::string head;
  Recording recording;
  std::getline(std::getline(stream, head), recording.judge);
  if (head != recordingHead(caseCount))
    throw std::runtime_error("The file is not a " + recordingHead(caseCount) + ".");
  recording.answers.resize(caseCount);
  for (std::optional<Answer>& answer : recording.answers) {
    if (stream.get() == 1) stream.read(reinterpret_cast<char*>(&answer.emplace()), sizeof *answer);
  }
  if (!stream) throw std::runtime_error("The recording ends early.");
  return recording;
}

}  // namespace weft::test::sweep
