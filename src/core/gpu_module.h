// The interface between the library and the module that drives GPUs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/device.h"

namespace weft::core {

enum class GpuKind : uint8_t { Discrete, Integrated, Virtual, Software };

struct GpuInfo {
  std::string name;
  std::string driver;  ///< Its name and version, for people.
  GpuKind kind = GpuKind::Discrete;
  uint32_t vendorId = 0;
  uint32_t deviceId = 0;
  uint64_t dedicatedMemory = 0;  ///< Bytes of the GPU's own; 0 if it uses the machine's.
  /// Empty if it is usable, and otherwise a sentence that says what it lacks.
  std::string problem;
};

struct GpuList {
  std::vector<GpuInfo> gpus;  ///< In the system's order, with the unusable and the software ones.
  /// If there are none, a sentence that says why, such as that there is no loader or no driver.
  std::string problem;
};

/// There is one in a process, and it is never destroyed. All calls are thread-safe.
class GpuModule {
 public:
  virtual ~GpuModule() = default;

  /// The same list on every call. Making it opens no GPU, prints nothing, and throws only for lack of memory.
  virtual const GpuList& list() = 0;
  /// A new device on a usable GPU of the list. Throws Error.
  virtual std::unique_ptr<Device> createDevice(uint32_t index) = 0;
  /// The bytes that the process has taken from that GPU's own memory; 0 if it is not open.
  virtual uint64_t usedMemory(uint32_t index) = 0;
};

/// The one symbol that the module exports.
using GpuModuleFunction = GpuModule* (*)();
constexpr const char* kGpuModuleSymbol = "weftGpuModule";

}  // namespace weft::core
