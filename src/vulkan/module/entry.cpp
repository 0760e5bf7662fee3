// The GPU adapter's one exported symbol.
#include "vulkan/instance.h"

extern "C" [[gnu::visibility("default")]] weft::core::GpuModule* weftGpuModule() {
  return &weft::vulkan::Instance::get();
}
