// The objects behind a Windows HANDLE, and the events on which threads wait.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace weft::platform {

class KernelObject {
 public:
  virtual ~KernelObject() = default;
};

/// Gives `object` a handle, which keeps it alive until closeHandle(). No handle is ever given out twice.
void* openHandle(std::shared_ptr<KernelObject> object);

/// Returns false if `handle` is not open.
bool closeHandle(void* handle);

/// Null if `handle` is not open.
std::shared_ptr<KernelObject> findObject(void* handle);

/// Safe to use from any thread.
class Event final : public KernelObject {
 public:
  enum class Reset : uint8_t {
    Automatic,  ///< A wait that succeeds takes the signal.
    Manual,
    Counted,  ///< A semaphore: each set() lets one wait through.
  };

  explicit Event(Reset reset, uint32_t signals = 0) : reset_(reset), signals_(signals) {}

  void set();
  void reset();

  /// Waits for one of `events`, or for all at once. Returns the index of the first one signalled, or nothing
  /// once `milliseconds` have passed.
  static std::optional<uint32_t> wait(std::span<Event* const> events, bool all,
                                      std::optional<uint32_t> milliseconds);

 private:
  void take();

  Reset reset_;
  uint32_t signals_;
};

/// The event that `handle` names. It may be set after the handle is closed. Throws Error for any other
/// handle.
std::shared_ptr<Event> findEvent(void* handle);

}  // namespace weft::platform
