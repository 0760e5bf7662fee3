// Noticing the exit early, waiting for the queues, and cutting Vulkan's functions off from the driver.
#include "vulkan/exit.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/error.h"
#include "vulkan/api.h"

namespace weft::vulkan {
namespace {

using namespace std::chrono_literals;

/// A signal handler may call exit() on the very thread that is waited for.
constexpr auto kLongestWait = 5s;

std::atomic<void (*)()> stopGpus = nullptr;
std::atomic<pid_t> owner = 0;
std::atomic<bool> exiting = false;
std::atomic<uint32_t> uses = 0;

/// It stands for every function, since on x86-64 a callee may ignore its arguments and a caller the result.
VkResult refuse() { return VK_ERROR_DEVICE_LOST; }

PFN_vkVoidFunction findRefusal(VkInstance /*instance*/, const char* /*name*/) {
  return reinterpret_cast<PFN_vkVoidFunction>(refuse);
}

void leaveDriver() {
  // A forked child has none of the threads.
  if (getpid() != owner || exiting.exchange(true)) return;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (uses != 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(100us);
  stopGpus.load()();
  VkInstance instance = volkGetLoadedInstance();
  volkInitializeCustom(findRefusal);
  volkLoadInstance(instance);
}

}  // namespace

void stopAtExit(void (*stop)()) {
  owner = getpid();
  if (stopGpus.exchange(stop) == nullptr) std::atexit(leaveDriver);
  // Drivers go on making statics, whose destructors precede that handler. The exiting thread's own objects
  // die before any of them.
  struct Watch {
    ~Watch() { leaveDriver(); }
  };
  if (gettid() == getpid()) {
    static thread_local const Watch watch;
  }
}

bool isExiting() { return exiting; }

DriverUse::DriverUse() {
  ++uses;
  if (!exiting) return;
  --uses;
  throw Error(ErrorCode::DeviceLost, "");
}

DriverUse::~DriverUse() { --uses; }

}  // namespace weft::vulkan
