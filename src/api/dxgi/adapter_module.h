// Loading the modules that implement adapters.
#pragma once

#include <memory>

#include "core/gpu_module.h"

namespace weft::dxgi {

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

/// From a module in weft/ beside this library, which stays loaded. Throws Error.
void* loadFromModule(const char* file, const char* symbol);

template <typename Function>
Function loadFunction(const char* file, const char* symbol) {
  return reinterpret_cast<Function>(loadFromModule(file, symbol));
}

}  // namespace weft::dxgi
