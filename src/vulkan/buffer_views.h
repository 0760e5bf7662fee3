// Views of buffers, without letting those that slide through a ring buffer pile up.
#pragma once

#include <map>
#include <utility>

#include "vulkan/resource.h"

namespace weft::vulkan {

/// A buffer keeps its first views for life. This owns the later ones, and so must outlive their use.
class BufferViews {
 public:
  struct Found {
    VkBufferView handle = VK_NULL_HANDLE;
    bool keptByBuffer = false;
  };

  /// `room` is how many views a buffer may keep.
  BufferViews(VkDevice device, size_t room) : device_(device), room_(room) {}
  BufferViews(const BufferViews&) = delete;
  BufferViews& operator=(const BufferViews&) = delete;
  ~BufferViews() {
    for (const auto& [key, view] : own_) vkDestroyBufferView(device_, view, nullptr);
  }

  Found get(Buffer& buffer, const Buffer::ViewKey& key) {
    if (VkBufferView kept = buffer.keptView(key, room_)) return {kept, true};
    VkBufferView& view = own_[{buffer.handle(), key}];
    if (view == VK_NULL_HANDLE) view = buffer.createView(key);
    return {view};
  }

 private:
  VkDevice device_;
  size_t room_;
  std::map<std::pair<VkBuffer, Buffer::ViewKey>, VkBufferView> own_;
};

}  // namespace weft::vulkan
