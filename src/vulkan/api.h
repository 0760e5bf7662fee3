// Vulkan's declarations, and its results as errors. volk finds the loader at run time.
#pragma once

#include <volk.h>

namespace weft::vulkan {

/// Throws the Error that the result stands for: OutOfMemory, DeviceLost or Internal.
[[noreturn]] void failCall(VkResult result, const char* call);

/// How often failCall() has been told of a lost device, on any GPU.
uint32_t lossCount();

inline void check(VkResult result, const char* call) {
  if (result < VK_SUCCESS) failCall(result, call);
}

/// Puts `link` first among the structures that extend `head`.
template <typename Head, typename Link>
void chain(Head& head, Link& link) {
  link.pNext = head.pNext;
  head.pNext = &link;
}

}  // namespace weft::vulkan
