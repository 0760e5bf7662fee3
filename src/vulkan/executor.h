// Translating the core's commands into Vulkan's, on the queue's thread.
#pragma once

#include <memory>

#include "core/queue.h"

namespace weft::vulkan {

class Gpu;

/// The GPU outlives the executor.
std::unique_ptr<core::Executor> makeExecutor(Gpu& gpu);

}  // namespace weft::vulkan
