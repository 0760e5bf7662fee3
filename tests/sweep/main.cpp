// weft-sweep: a GPU as the judge of the CPU adapter's sampling. docs/conformance.md explains the method.
#include <fmt/core.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <set>

#include "sweep/report.h"

namespace weft::test::sweep {
namespace {

struct Options {
  RunOptions run;
  std::vector<std::string> groups;
  std::vector<uint32_t> numbers;
  uint32_t every = 1;
  bool strict = false;
  std::string detailsFile;
  std::string recordFile;
  std::string replayFile;
};

Options parseOptions(int argc, char** argv, const std::vector<Case>& cases) {
  std::set<std::string> groups;
  for (const Case& test : cases) groups.insert(test.group);
  Options options;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    options.run.processes = std::min(CPU_COUNT(&cores), 16);
  std::string judge = "gpu";
  CLI::App app(
      "Samples the same textures on the CPU adapter and on a GPU, and holds both against the specification. "
      "It fails if the CPU adapter is outside the tolerance, or if a case cannot run.");
  app.add_option("groups", options.groups, "The groups to run (default: all)")->check(CLI::IsMember(groups));
  app.add_option("--case", options.numbers, "Run only these cases, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(size_t{0}, cases.size() - 1));
  app.add_option("--every", options.every, "Run one case in this many")->check(CLI::Range(1, 1000));
  CLI::Option* judgeOption = app.add_option("--judge", judge, "The other adapter")
                                 ->check(CLI::IsMember({"gpu", "reference"}))
                                 ->capture_default_str();
  app.add_flag("--strict", options.strict,
               "Fail also if the judge or the reference adapter is outside the tolerance");
  app.add_option("--details", options.detailsFile,
                 "Write the worst cases into this file, with all their inputs");
  CLI::Option* record =
      app.add_option("--record", options.recordFile, "Write the judge's results into this file");
  app.add_option("--replay", options.replayFile, "Take the judge's results from a recording")
      ->check(CLI::ExistingFile)
      ->excludes(judgeOption)
      ->excludes(record);
  app.add_option("--processes", options.run.processes, "Cases that run at once")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  app.add_option("--time-limit", options.run.timeLimit, "Seconds after which to stop and report");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? EXIT_SUCCESS : 2);
  }
  if (options.replayFile.empty()) options.run.judge = judge == "gpu" ? Adapter::Gpu : Adapter::Reference;
  return options;
}

/// Opened before the sweep, so that a wrong name costs no run.
class OutputFile {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)) {
    if (path_.empty()) return;
    stream_.open(path_, std::ios::binary);
    fill([](std::ostream&) {});
  }

  void fill(const std::function<void(std::ostream&)>& writer) {
    if (path_.empty()) return;
    writer(stream_);
    if (!stream_.flush()) throw std::runtime_error(fmt::format("Cannot write {}.", path_));
  }

 private:
  std::string path_;
  std::ofstream stream_;
};

bool run(int argc, char** argv) {
  std::vector<Case> cases = planCases();
  const Options options = parseOptions(argc, argv, cases);
  Recording recording;
  recording.answers.resize(cases.size());
  if (!options.replayFile.empty()) {
    std::ifstream file(options.replayFile, std::ios::binary);
    recording = readRecording(file, cases.size());
  }
  std::erase_if(cases, [&](const Case& test) {
    return (!options.groups.empty() && std::ranges::count(options.groups, test.group) == 0) ||
           (!options.numbers.empty() && std::ranges::count(options.numbers, test.number) == 0) ||
           test.number % options.every != 0;
  });
  if (cases.empty()) throw std::runtime_error("No case is left to run.");
  OutputFile detailsFile(options.detailsFile);
  OutputFile recordFile(options.recordFile);

  const std::vector<Outcome> outcomes = runCases(cases, options.run, recording);
  fmt::print("{}", tables(recording.judge, outcomes));
  detailsFile.fill([&](std::ostream& stream) { stream << details(outcomes); });
  recordFile.fill([&](std::ostream& stream) { write(stream, recording); });
  return std::ranges::all_of(outcomes, [&](const Outcome& outcome) {
    const Tally& tally = outcome.verdict.tally;
    return outcome.failure.empty() && tally.cpu.count == 0 &&
           (!options.strict || tally.judge.count + tally.reference.count == 0);
  });
}

}  // namespace
}  // namespace weft::test::sweep

int main(int argc, char** argv) {
  try {
    return weft::test::sweep::run(argc, argv) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    fmt::print(stderr, "weft-sweep: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
