#include "vulkan/watchdog.h"

#include <algorithm>
#include <ctime>
#include <utility>

namespace weft::vulkan {

struct HungDevice {
  VkDevice device = VK_NULL_HANDLE;
  const HungDevice* next = nullptr;
};

namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kSoftwareTimeout{60};

std::atomic<const HungDevice*> hungDevices = nullptr;

bool isHung(VkDevice device) {
  for (const HungDevice* each = hungDevices; each != nullptr; each = each->next) {
    if (each->device == device) return true;
  }
  return false;
}

template <auto& kFunction, typename... Arguments>
void skipIfHung(void (*function)(VkDevice, Arguments...)) {
  static const auto kReal = function;
  kFunction = [](VkDevice device, Arguments... arguments) {
    if (!isHung(device)) kReal(device, arguments...);
  };
}

template <auto&... kFunctions>
void skipAllIfHung() {
  (skipIfHung<kFunctions>(kFunctions), ...);
}

}  // namespace

void spareHungDevices() {
  skipAllIfHung<vkDestroyBuffer, vkDestroyBufferView, vkDestroyCommandPool, vkDestroyDescriptorPool,
                vkDestroyDescriptorSetLayout, vkDestroyDevice, vkDestroyFence, vkDestroyImage,
                vkDestroyImageView, vkDestroyPipeline, vkDestroyPipelineLayout, vkDestroyQueryPool,
                vkDestroySampler, vkDestroySemaphore, vkFreeMemory>();
}

bool Watchdog::Stall::outlasts(const Timeout& timeout, Watchdog& watchdog) noexcept {
  if (watchdog.hasGivenUp()) return true;
  const auto now = std::chrono::steady_clock::now();
  // A longer gap was spent on something else, or stopped in a debugger.
  auto passed = std::min<std::chrono::nanoseconds>(now - std::exchange(lastCall_, now), 2 * kSlice);
  if (watchdog.software_) {
    const std::chrono::nanoseconds used =
        std::chrono::duration<int64_t, std::ratio<1, CLOCKS_PER_SEC>>(std::clock());
    passed = std::min(passed, used - std::exchange(processorTime_, used));
  }
  length_ += passed;
  const uint64_t progress = watchdog.progress_.load(std::memory_order_relaxed);
  if (std::exchange(progress_, progress) != progress || watchdog.exemption_.use_count() > 1) length_ = 0ns;
  if (length_ <= timeout.limit) return false;
  watchdog.giveUp(timeout);
  return true;
}

Watchdog::Watchdog(bool software)
    : software_(software), timeout_(adjust(Timeout::configured())), entry_(std::make_unique<HungDevice>()) {}

Watchdog::~Watchdog() = default;

Timeout Watchdog::adjust(const Timeout& timeout) const {
  return software_ ? timeout.withDefault(kSoftwareTimeout) : timeout;
}

void Watchdog::watch(VkDevice device) { device_ = entry_->device = device; }

void Watchdog::giveUp(const Timeout& timeout) noexcept {
  // Nobody may learn of it, and free something, before the device is in the list.
  std::call_once(listed_, [this] {
    HungDevice* entry = entry_.release();
    entry->next = hungDevices;
    while (!hungDevices.compare_exchange_weak(entry->next, entry)) {
    }
  });
  exceeded_ = timeout.limit;
}

void Watchdog::check() const {
  if (hasGivenUp()) Timeout{exceeded_}.failGpu();
}

bool Watchdog::awaitIdle(VkQueue queue, const Timeout& timeout) noexcept {
  const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  if (vkCreateFence(device_, &info, nullptr, &fence) != VK_SUCCESS) return !hasGivenUp();
  VkResult result = vkQueueSubmit2(queue, 0, nullptr, fence);
  if (result == VK_SUCCESS) {
    std::chrono::nanoseconds waited = 0ns;
    do {
      result = vkWaitForFences(device_, 1, &fence, VK_TRUE, kSlice.count());
      waited += kSlice;
    } while (result == VK_TIMEOUT &&
             (waited <= timeout.limit || (!hasGivenUp() && exemption_.use_count() > 1)));
  }
  if (result == VK_TIMEOUT) giveUp(timeout);
  vkDestroyFence(device_, fence, nullptr);
  return !hasGivenUp();
}

}  // namespace weft::vulkan
