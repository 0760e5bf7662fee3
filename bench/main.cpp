// The benchmark: Weft beside OpenGL. docs/performance.md explains the method.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "child.h"
#include "gpu_speed.h"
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

void show(const Options& options, const std::string& text) {
  if (!options.json) fmt::print("{}", text);
  std::fflush(stdout);
}

void show(const Options& options, const Table& table) {
  show(options, fmt::format("\n{}\n\n{}", table.title, toMarkdown(table)));
}

void saveJson(const Options& options, const std::string& json) {
  if (options.jsonFile.empty()) return;
  if (!(std::ofstream(options.jsonFile) << json).flush()) {
    throw std::runtime_error(fmt::format("Cannot write {}.", options.jsonFile));
  }
}

/// Both return whether every side drew every scene, and every pair of pictures agreed.
bool compareOnGpu(const Options& options) {
  GpuConditions conditions{{.processor = processorName(),
                            .threads = options.threads,
                            .timedFrames = options.schedule.rounds * options.schedule.framesPerRound}};
  conditions.adapter = describeSide(gpuSetup(options, Side::Direct3D11, ""));
  if (options.llvmpipe)
    conditions.peer = describeSide(gpuSetup(options, Side::CardOpenGl, conditions.adapter));
  show(options, describe(conditions));
  if (!options.markdown) show(options, gpuTableHead(conditions));
  const std::vector<std::shared_future<Scene>> scenes = buildScenes(options);
  std::vector<GpuResult> results;
  for (size_t i = 0; i < scenes.size(); ++i) {
    results.push_back(measureGpuSpeed(options.scenes[i].name, scenes[i], options, conditions.adapter));
    if (!options.markdown) show(options, tableRow(results.back()));
    saveJson(options, jsonReport(conditions, results));
  }
  if (options.markdown) {
    show(options, speedTable(results));
  } else {
    show(options, tableFoot(results));
  }
  if (options.json) fmt::print("{}", jsonReport(conditions, results));
  return std::ranges::all_of(results, [](const GpuResult& result) { return result.remark().empty(); });
}

bool compareOnProcessor(const Options& options) {
  const Conditions conditions{.processor = processorName(),
                              .peer = options.llvmpipe ? describeSide(options.setup(Side::Llvmpipe)) : "",
                              .threads = options.threads,
                              .timedFrames = options.schedule.rounds * options.schedule.framesPerRound};
  show(options, describe(conditions));
  std::vector<SceneResult> results;
  if (options.speed) {
    if (!options.markdown) show(options, tableHead(conditions));
    for (const SceneRecipe& recipe : options.scenes) {
      results.push_back(measureSpeed(recipe, options));
      if (!options.markdown) show(options, tableRow(results.back()));
    }
    if (options.markdown) {
      show(options, speedTable(results));
    } else {
      show(options, tableFoot(results));
    }
  }
  std::map<std::string, Table> tables;
  for (const Study& study : kStudies) {
    if (std::ranges::count(options.studies, study.name) == 0) continue;
    show(options, tables[study.name] = study.measure(options));
  }

  const std::string json = jsonReport(conditions, results, tables);
  if (options.json) fmt::print("{}", json);
  saveJson(options, json);
  return std::none_of(results.begin(), results.end(),
                      [](const SceneResult& result) { return result.picturesDisagree(); });
}

bool run(Options options) {
  const TemporaryFolder folder;
  if (options.llvmpipe && !options.mesaPrefix.empty())
    options.vendorFile = writeVendorFile(options.mesaPrefix, folder);
  if (!options.pictureFolder.empty()) std::filesystem::create_directories(options.pictureFolder);
  saveJson(options, "");
  return options.gpu ? compareOnGpu(options) : compareOnProcessor(options);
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
