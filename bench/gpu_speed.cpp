#include "gpu_speed.h"

#include <fmt/core.h>

#include <atomic>
#include <deque>
#include <thread>

#include "child.h"
#include "speed.h"

namespace weft::bench {
namespace {

/// A side, which drops out at its first failure.
struct Runner {
  Runner(const Scene& scene, const Setup& setup, GpuSide& place, const char* suffix)
      : process(scene, setup, false), result(place), fileSuffix(suffix) {}

  void attempt(const std::function<void()>& step) {
    if (!result.error.empty()) return;
    try {
      step();
    } catch (const std::runtime_error& error) {
      result.error = error.what();
    }
  }

  RendererProcess process;
  GpuSide& result;
  const char* fileSuffix;
  sample::Image picture;
};

void timeRunners(std::deque<Runner>& runners, const Schedule& schedule) {
  // They load side by side, because opening a card takes longer than all of a scene's frames.
  for (Runner& runner : runners) runner.attempt([&] { runner.process.awaitLoading(); });
  const auto timeFrame = [&](size_t side) {
    FrameTime time;
    runners[side].attempt([&] { time = runners[side].process.timeFrame(); });
    return time;
  };
  const std::vector<FrameTime> times = timeFrames(runners.size(), timeFrame, schedule);
  for (size_t side = 0; side < runners.size(); ++side) {
    Runner& runner = runners[side];
    runner.attempt([&] {
      runner.picture = runner.process.readPicture();
      runner.result.time = times[side];
      runner.result.hash = hashOf(runner.picture);
    });
    runner.process.dismiss();
  }
}

void measure(const Scene& scene, const Options& options, const std::string& card, GpuResult& result) {
  result.requiredPsnr = scene.requiredPsnr;
  std::deque<Runner> runners;
  if (options.weft) {
    runners.emplace_back(scene, gpuSetup(options, Side::Direct3D11, card), result.direct3D11, "weft");
    runners.emplace_back(scene, gpuSetup(options, Side::Direct3D12, card), result.direct3D12, "weft-d3d12");
  }
  if (options.llvmpipe) {
    runners.emplace_back(scene, gpuSetup(options, Side::CardOpenGl, card), result.openGl, "opengl");
  }
  timeRunners(runners, options.schedule);
  for (Runner& runner : runners) {
    if (!runner.result.time) continue;
    if (result.openGl.time && &runner.result != &result.openGl) {
      runner.result.psnr = sample::psnr(runner.picture, runners.back().picture);
    }
    if (options.pictureFolder.empty()) continue;
    sample::savePng(runner.picture,
                    fmt::format("{}/{}-{}.png", options.pictureFolder, result.name, runner.fileSuffix));
  }
}

}  // namespace

Setup gpuSetup(const Options& options, Side side, const std::string& card) {
  Setup setup = options.setup(side);
  setup.gpu = true;
  setup.card = card;
  setup.timeout = options.timeout;
  // A chosen Mesa would hide a real card's driver. It is only the peer of lavapipe, which calls itself
  // llvmpipe.
  if (card.find("llvmpipe") == std::string::npos) setup.vendorFile.clear();
  return setup;
}

std::vector<std::shared_future<Scene>> buildScenes(const Options& options) {
  std::vector<std::packaged_task<Scene()>> tasks;
  std::vector<std::shared_future<Scene>> scenes;
  scenes.reserve(options.scenes.size());
  for (const SceneRecipe& recipe : options.scenes)
    scenes.emplace_back(tasks.emplace_back(recipe.build).get_future());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(options.threads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < tasks.size(); i = next++) tasks[i]();
    });
  }
  return scenes;
}

GpuResult measureGpuSpeed(const std::string& name, const std::shared_future<Scene>& built,
                          const Options& options, const std::string& card) {
  GpuResult result{.name = name};
  try {
    measure(built.get(), options, card, result);
  } catch (const std::exception& error) {
    result.error = error.what();
  }
  return result;
}

}  // namespace weft::bench
