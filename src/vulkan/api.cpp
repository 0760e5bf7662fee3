// Vulkan's results as errors.
#include "vulkan/api.h"

#include <atomic>

#include "base/error.h"

namespace weft::vulkan {
namespace {

std::atomic<uint32_t> losses = 0;

}  // namespace

uint32_t lossCount() { return losses; }

void failCall(VkResult result, const char* call) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
      fail(ErrorCode::OutOfMemory, "The Vulkan driver ran out of the host's memory in {}.", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_FRAGMENTATION: fail(ErrorCode::OutOfMemory, "The GPU ran out of memory in {}.", call);
    case VK_ERROR_TOO_MANY_OBJECTS:
      fail(ErrorCode::OutOfMemory, "The Vulkan driver allows no more objects from {}.", call);
    case VK_ERROR_DEVICE_LOST:
      ++losses;
      fail(ErrorCode::DeviceLost, "The GPU was lost, as the Vulkan driver reported in {}.", call);
    default: fail(ErrorCode::Internal, "{} failed with the VkResult {}.", call, static_cast<int>(result));
  }
}

}  // namespace weft::vulkan
