// The benchmark: Weft beside llvmpipe. docs/performance.md explains the method.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "child.h"
#include "speed.h"
#include "studies.h"

namespace weft::bench {
namespace {

std::string processorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

/// Returns whether every pair of pictures agreed.
bool run(Options options) {
  const TemporaryFolder folder;
  if (options.llvmpipe && !options.mesaPrefix.empty())
    options.vendorFile = writeVendorFile(options.mesaPrefix, folder);
  if (!options.pictureFolder.empty()) std::filesystem::create_directories(options.pictureFolder);
  std::ofstream jsonFile;
  if (!options.jsonFile.empty()) jsonFile.open(options.jsonFile);
  const auto checkJsonFile = [&] {
    if (!jsonFile.flush()) throw std::runtime_error(fmt::format("Cannot write {}.", options.jsonFile));
  };
  checkJsonFile();
  const auto show = [&](const std::string& text) {
    if (!options.json) fmt::print("{}", text);
    std::fflush(stdout);
  };
  const auto showTable = [&](const Table& table) {
    show(fmt::format("\n{}\n\n{}", table.title, toMarkdown(table)));
  };

  const Conditions conditions{.processor = processorName(),
                              .peer = options.llvmpipe ? describeLlvmpipe(options.setup(Side::Llvmpipe)) : "",
                              .threads = options.threads,
                              .timedFrames = options.schedule.rounds * options.schedule.framesPerRound};
  show(describe(conditions));
  std::vector<SceneResult> results;
  if (options.speed) {
    if (!options.markdown) show(tableHead(conditions));
    for (const SceneRecipe& recipe : options.scenes) {
      results.push_back(measureSpeed(recipe, options));
      if (!options.markdown) show(tableRow(results.back()));
    }
    if (options.markdown) {
      showTable(speedTable(results));
    } else {
      show(tableFoot(results));
    }
  }
  std::map<std::string, Table> tables;
  for (const Study& study : kStudies) {
    if (std::ranges::count(options.studies, study.name) == 0) continue;
    showTable(tables[study.name] = study.measure(options));
  }

  const std::string json = jsonReport(conditions, results, tables);
  if (options.json) fmt::print("{}", json);
  if (jsonFile.is_open()) jsonFile << json;
  checkJsonFile();
  return std::none_of(results.begin(), results.end(),
                      [](const SceneResult& result) { return result.picturesDisagree(); });
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  try {
    return weft::bench::run(weft::bench::parseOptions(argc, argv)) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft-bench: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
