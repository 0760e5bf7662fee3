// The interface between the library and the pixel inspector's module.
#pragma once

#include <memory>
#include <string>

#include "core/device.h"

namespace weft::core {

struct InspectorSettings {
  int32_t x = 0;
  int32_t y = 0;
  uint64_t frame = 1;  ///< Counted from 1.
  std::string folder;
  /// The debug name of a Resource, ShaderView or Sampler; empty if it has none.
  std::string (*nameOf)(const void* object) = nullptr;
  /// The text of a file that the program compiled a shader from; empty if it must be read from disk.
  std::string (*sourceOf)(const Hash& shader, const std::string& file) = nullptr;
};

/// There is one in a process, and it is never destroyed. All calls are thread-safe.
class Inspector {
 public:
  virtual ~Inspector() = default;

  /// A device that does what `adapter` does, and records what happens to the pixel. The adapter keeps its
  /// resources in ordinary memory.
  virtual std::unique_ptr<Device> wrap(std::unique_ptr<Device> adapter) = 0;
  /// Ends a frame. It is called on the presenting queue's thread, and does not throw.
  virtual void present(Resource& buffer, Format format) = 0;
  /// Whether the records have reached their limit.
  virtual bool isFull() const = 0;
  /// Whether a queue's thread is at work.
  virtual bool isBusy() const = 0;
};

/// The one symbol that the module exports. It throws Error if the records cannot be written.
using CreateInspectorFunction = Inspector* (*)(const InspectorSettings&);
constexpr const char* kCreateInspectorSymbol = "weftCreateInspector";

}  // namespace weft::core
