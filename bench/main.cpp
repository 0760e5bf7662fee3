// The benchmark: Weft beside llvmpipe. docs/performance.md explains the method.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "llvmpipe.h"
#include "options.h"
#include "report.h"

namespace weft::bench {
namespace {

constexpr double kRequiredPsnr = 40;
/// Neither API fixes the taps or the weights of an anisotropic filter.
constexpr double kRequiredAnisotropicPsnr = 35;

std::string processorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

SceneResult runScene(const SceneRecipe& recipe, const Options& options) {
  const Scene scene = recipe.build();
  const auto weft = options.weft ? makeDirect3D11Renderer(scene) : nullptr;
  const auto direct3D12 = options.weft ? makeDirect3D12Renderer(scene) : nullptr;
  const auto llvmpipe = options.llvmpipe ? makeOpenGlRenderer(scene) : nullptr;
  std::vector<Renderer*> renderers = {weft.get(), direct3D12.get(), llvmpipe.get()};
  std::erase(renderers, nullptr);
  const std::vector<FrameTime> times = timeFrames(renderers, options.schedule);

  SceneResult result{
      .name = recipe.name,
      .requiredPsnr = scene.filter == Filter::Anisotropic ? kRequiredAnisotropicPsnr : kRequiredPsnr};
  if (weft) {
    result.weft = times[0];
    result.direct3D12 = times[1];
    if (weft->readPicture().pixels != direct3D12->readPicture().pixels) {
      throw std::runtime_error(fmt::format("Direct3D 11 and 12 drew {} differently.", recipe.name));
    }
  }
  if (llvmpipe) result.llvmpipe = times.back();
  if (weft && llvmpipe) result.psnr = sample::psnr(weft->readPicture(), llvmpipe->readPicture());
  if (!options.pictureFolder.empty()) {
    const std::string stem = options.pictureFolder + "/" + recipe.name;
    if (weft) sample::savePng(weft->readPicture(), stem + "-weft.png");
    if (llvmpipe) sample::savePng(llvmpipe->readPicture(), stem + "-llvmpipe.png");
  }
  return result;
}

/// Returns whether every pair of pictures agreed.
bool run(const Options& options) {
  for (const char* variable : {"WEFT_THREADS", "LP_NUM_THREADS"}) {
    setenv(variable, std::to_string(options.threads).c_str(), 1);
  }
  if (!options.pictureFolder.empty()) std::filesystem::create_directories(options.pictureFolder);
  const Conditions conditions{.processor = processorName(),
                              .peer = options.llvmpipe ? LlvmpipeContext(1, 1).description() : "",
                              .threads = options.threads,
                              .timedFrames = options.schedule.rounds * options.schedule.framesPerRound};

  if (!options.json) fmt::print("{}", tableHead(conditions));
  std::vector<SceneResult> results;
  for (const SceneRecipe& recipe : options.scenes) {
    std::fflush(stdout);
    results.push_back(runScene(recipe, options));
    if (!options.json) fmt::print("{}", tableRow(results.back()));
  }
  fmt::print("{}", options.json ? jsonReport(conditions, results) : tableFoot(results));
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
