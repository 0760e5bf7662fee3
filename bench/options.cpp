// Reads the command line with CLI11.
#include "options.h"

#include <fmt/core.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "studies.h"

namespace weft::bench {
namespace {

/// llvmpipe starts no more, and the two sides must get the same number.
constexpr uint32_t kMaxThreads = 16;
constexpr uint32_t kMaxCount = 1'000'000;
/// A card's frames are short, and its clocks take some of them to rise.
constexpr Schedule kGpuSchedule{.warmUpFrames = 10, .framesPerRound = 25, .turnLimit = 30};

uint32_t availableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

std::vector<Setup> Options::everySide() const {
  std::vector<Setup> setups;
  if (weft) setups = {setup(Side::Direct3D11), setup(Side::Direct3D12)};
  if (llvmpipe) setups.push_back(setup(Side::Llvmpipe));
  return setups;
}

std::vector<Setup> Options::rivals() const {
  std::vector<Setup> setups = everySide();
  std::erase_if(setups, [](const Setup& each) { return each.side == Side::Direct3D12; });
  return setups;
}

Options parseOptions(int argc, char** argv) {
  std::vector<std::string> known;
  std::string sceneList = "Scenes:";
  for (const SceneRecipe& recipe : sceneRecipes()) {
    known.push_back(recipe.name);
    sceneList += fmt::format("\n  {:<14}{}", recipe.name, recipe.description);
  }

  std::vector<std::string> measurable = {"all", "speed"};
  std::string studyList = fmt::format("Measurements:\n  {:<14}frame times and pictures", "speed");
  for (const Study& study : kStudies) {
    measurable.emplace_back(study.name);
    studyList += fmt::format("\n  {:<14}{}", study.name, study.description);
  }

  std::vector<std::string> measured = {"speed"};
  Options options{.threads = std::min(availableCores(), kMaxThreads)};
  std::vector<std::string> chosen;
  std::string only;
  CLI::App app(
      "Draws each scene through Weft and through OpenGL, on the processor or on a GPU, and compares "
      "pictures and frame times.");
  app.footer(sceneList + "\n\n" + studyList);
  app.add_option("scenes", chosen, "The scenes to draw (default: all)")
      ->check(CLI::IsMember(known).description(""));
  CLI::Option* gpu =
      app.add_flag("--gpu", options.gpu,
                   "Compare Weft's GPU adapter with OpenGL on the same card. Unless told otherwise, "
                   "it draws 10 frames to warm up, and up to 25 in a turn");
  app.add_option("--measure", measured, "Measurements, separated by commas, or all (default: speed)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(measurable).description(""));
  app.add_option("--mesa", options.mesaPrefix, "The prefix of the Mesa to compare with, or system")
      ->envname("WEFT_BENCH_MESA");
  const auto addCount = [&](const char* name, uint32_t& count, const char* help, uint32_t low,
                            uint32_t high) {
    return app.add_option(name, count, help)->check(CLI::Range(low, high))->capture_default_str();
  };
  const CLI::Option* frames =
      addCount("--frames", options.schedule.framesPerRound,
               "Timed frames in a turn; unless given, a very slow side draws fewer", 1, kMaxCount);
  addCount("--rounds", options.schedule.rounds, "Turns that each side gets", 1, kMaxCount);
  const CLI::Option* warmUp = addCount("--warm-up", options.schedule.warmUpFrames,
                                       "Untimed frames before the first round", 0, kMaxCount);
  addCount("--threads", options.threads, "Threads for each side", 1, kMaxThreads)->envname("WEFT_THREADS");
  addCount("--timeout", options.timeout, "Seconds after which a silent side is given up", 1, kMaxCount)
      ->needs(gpu);
  app.add_option("--only", only, "Run one side, for a profiler")
      ->check(CLI::IsMember({"weft", "llvmpipe", "opengl"}));
  app.add_option("--save", options.pictureFolder, "Write each side's pictures into this folder");
  app.add_flag("--json", options.json, "Print JSON instead of a table");
  app.add_flag("--markdown", options.markdown, "Print the table of frame times as Markdown, like the others");
  app.add_option("--json-file", options.jsonFile, "Write the JSON into this file as well");
  try {
    app.parse(argc, argv);
    if (options.gpu && measured != std::vector<std::string>{"speed"}) {
      throw CLI::ValidationError("--gpu", "Only speed is measured on a GPU.");
    }
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? EXIT_SUCCESS : 2);
  }

  if (options.gpu) {
    if (warmUp->count() == 0) options.schedule.warmUpFrames = kGpuSchedule.warmUpFrames;
    if (frames->count() == 0) options.schedule.framesPerRound = kGpuSchedule.framesPerRound;
    options.schedule.turnLimit = kGpuSchedule.turnLimit;
  }
  if (frames->count() > 0) options.schedule.turnLimit = std::numeric_limits<double>::infinity();
  const auto wanted = [&](const char* name) {
    return std::ranges::count(measured, name) + std::ranges::count(measured, "all") > 0;
  };
  options.speed = wanted("speed");
  for (const Study& study : kStudies) {
    if (wanted(study.name)) options.studies.emplace_back(study.name);
  }
  if (options.mesaPrefix == "system") options.mesaPrefix.clear();
  options.scenesNamed = !chosen.empty();
  options.weft = only.empty() || only == "weft";
  options.llvmpipe = only != "weft";
  for (const SceneRecipe& recipe : sceneRecipes()) {
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), recipe.name))
      options.scenes.push_back(recipe);
  }
  return options;
}

}  // namespace weft::bench
