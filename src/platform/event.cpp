// The table of handles, and waiting on events.
#include "platform/event.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "base/error.h"

namespace weft::platform {
namespace {

/// As on Windows, handles are multiples of 4.
constexpr uintptr_t kHandleStep = 4;

struct Kernel {
  std::mutex handleMutex;
  std::unordered_map<void*, std::shared_ptr<KernelObject>> objects;
  uintptr_t lastHandle = 0;

  /// One lock guards all events, which makes a wait for several of them atomic.
  std::mutex eventMutex;
  std::condition_variable eventWasSet;
};

/// Never destroyed: a program's static objects may wait on fences as they die.
Kernel& kernel() {
  static Kernel& instance = *new Kernel;
  return instance;
}

}  // namespace

void* openHandle(std::shared_ptr<KernelObject> object) {
  const std::lock_guard lock(kernel().handleMutex);
  void* handle = reinterpret_cast<void*>(kernel().lastHandle += kHandleStep);
  kernel().objects.emplace(handle, std::move(object));
  return handle;
}

bool closeHandle(void* handle) {
  const std::lock_guard lock(kernel().handleMutex);
  return kernel().objects.erase(handle) != 0;
}

std::shared_ptr<KernelObject> findObject(void* handle) {
  const std::lock_guard lock(kernel().handleMutex);
  const auto found = kernel().objects.find(handle);
  return found == kernel().objects.end() ? nullptr : found->second;
}

std::shared_ptr<Event> findEvent(void* handle) {
  auto event = std::dynamic_pointer_cast<Event>(findObject(handle));
  if (!event) failInvalid("The handle {} is not an open event. Make one with CreateEvent.", handle);
  return event;
}

void Event::set() {
  {
    const std::lock_guard lock(kernel().eventMutex);
    signals_ = reset_ == Reset::Counted ? signals_ + 1 : 1;
  }
  kernel().eventWasSet.notify_all();
}

void Event::reset() {
  const std::lock_guard lock(kernel().eventMutex);
  signals_ = 0;
}

void Event::take() {
  if (reset_ != Reset::Manual && signals_ != 0) --signals_;
}

std::optional<uint32_t> Event::wait(std::span<Event* const> events, bool all,
                                    std::optional<uint32_t> milliseconds) {
  const auto isSet = [](const Event* event) { return event->signals_ != 0; };
  const auto ready = [&] {
    return all ? std::all_of(events.begin(), events.end(), isSet)
               : std::any_of(events.begin(), events.end(), isSet);
  };
  std::unique_lock lock(kernel().eventMutex);
  if (!milliseconds) {
    kernel().eventWasSet.wait(lock, ready);
  } else if (!kernel().eventWasSet.wait_for(lock, std::chrono::milliseconds(*milliseconds), ready)) {
    return std::nullopt;
  }
  const auto first = std::find_if(events.begin(), events.end(), isSet);
  for (Event* event : all ? events : std::span(first, 1)) event->take();
  return static_cast<uint32_t>(first - events.begin());
}

}  // namespace weft::platform
