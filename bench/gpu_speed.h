// One scene's frame time and picture on a GPU, through Weft and through the card's own OpenGL.
#pragma once

#include <future>

#include "gpu_report.h"
#include "options.h"

namespace weft::bench {

/// `card` is the name of Weft's GPU adapter.
Setup gpuSetup(const Options& options, Side side, const std::string& card);

/// Builds the chosen scenes on several threads, which have all ended when it returns.
std::vector<std::shared_future<Scene>> buildScenes(const Options& options);

/// What fails, crashes or hangs is named in the result, and the other sides go on.
GpuResult measureGpuSpeed(const std::string& name, const std::shared_future<Scene>& built,
                          const Options& options, const std::string& card);

}  // namespace weft::bench
