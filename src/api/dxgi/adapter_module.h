// Loading the modules that implement adapters.
#pragma once

#include <memory>

#include "core/gpu_module.h"

namespace weft::dxgi {

class Presenter;

enum class AdapterKind { Cpu, Reference, Gpu };

struct AdapterId {
  AdapterKind kind = AdapterKind::Cpu;
  uint32_t gpu = 0;  ///< Its place in listGpus().

  bool operator==(const AdapterId&) const = default;
};

/// The first call loads Vulkan and its drivers. If that fails, the list is empty and says why.
const core::GpuList& listGpus();

std::string nameOf(AdapterId adapter);

/// The bytes that the process has taken from a GPU's own memory.
uint64_t usedGpuMemory(uint32_t gpu);

/// Loads the adapter's module from weft/ beside this library, for the life of the process. If WEFT_INSPECT
/// is set, the inspector wraps it. Throws Error.
std::unique_ptr<core::Device> createCoreDevice(AdapterId id);

/// Whether the inspector is recording the frame that the program is making.
bool isInspecting();

/// While inspecting, waits for the work submitted to a queue, so that it is recorded however the program
/// ends.
void awaitInspector(core::Queue& queue);

/// Tells the inspector, if there is one, that a frame ends with this buffer.
void endInspectedFrame(Presenter& presenter, uint32_t buffer, core::Format format);

}  // namespace weft::dxgi
