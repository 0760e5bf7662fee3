// Translating the core's commands into Vulkan's, on the queue's thread.
#pragma once

#include <memory>
#include <shared_mutex>

#include "core/queue.h"

namespace weft::vulkan {

class Gpu;

/// The GPU, and the mutex of core::Device::descriptorsMutex(), outlive the executor.
std::unique_ptr<core::Executor> makeExecutor(Gpu& gpu, std::shared_mutex& descriptorsMutex);

}  // namespace weft::vulkan
