// Device memory, handed out in pieces of large blocks.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "vulkan/api.h"

namespace weft::vulkan {

class Allocator;
class Gpu;
struct MemoryBlock;

/// All but Device are mapped and coherent.
enum class Placement : uint8_t {
  Device,
  Stream,  ///< The host only writes it, and shaders read it: on the GPU, if the host can reach plenty there.
  Host,    ///< The host's cached memory, for staging and for whatever the host reads.
};

/// The memory types that can serve, best first.
std::vector<uint32_t> memoryTypesFor(const VkPhysicalDeviceMemoryProperties& properties, Placement placement);

/// A piece of memory, which is free again when this dies. Its contents start undefined.
class Allocation {
 public:
  Allocation() = default;
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Allocation();

  /// Null for Placement::Device, and otherwise 64-byte aligned.
  std::byte* data() const { return data_; }

 private:
  friend class Allocator;
  void swap(Allocation& other) noexcept;

  Allocator* allocator_ = nullptr;
  MemoryBlock* block_ = nullptr;
  VkDeviceSize offset_ = 0;
  VkDeviceSize size_ = 0;
  std::byte* data_ = nullptr;
};

/// Thread-safe.
class Allocator {
 public:
  Allocator(VkDevice device, const VkPhysicalDeviceMemoryProperties& properties);
  ~Allocator();

  // Each allocates memory and binds it, or throws OutOfMemory.
  Allocation bind(VkBuffer buffer, Placement placement);
  Allocation bind(VkImage image);
  /// Makes a second buffer of the same bytes.
  void bindAgain(VkBuffer buffer, const Allocation& allocation);

  /// What has been taken from the driver, of the GPU's own memory.
  uint64_t localBytes();

 private:
  friend class Allocation;
  struct Request;

  Allocation allocate(const Request& request);
  Allocation allocateFrom(uint32_t type, const Request& request);
  Allocation pieceOf(MemoryBlock& block, VkDeviceSize offset, VkDeviceSize size);
  MemoryBlock* addBlock(uint32_t type, VkDeviceSize size, const Request& request, bool whole);
  void release(const Allocation& allocation);

  VkDevice device_;
  VkPhysicalDeviceMemoryProperties properties_;
  std::array<std::vector<uint32_t>, 3> types_;  ///< For each Placement.
  std::mutex mutex_;
  std::vector<std::unique_ptr<MemoryBlock>> blocks_;
};

/// A buffer that has every usage, with its memory.
class DeviceBuffer {
 public:
  DeviceBuffer(Gpu& gpu, VkDeviceSize size, Placement placement);
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer();

  VkBuffer handle() const { return buffer_; }
  VkDeviceSize size() const { return size_; }
  std::byte* data() const { return memory_.data(); }
  /// The same bytes as a uniform texel buffer alone: a view's format must suit every usage of its buffer.
  VkBuffer readOnlyTexels(Allocator& allocator);

 private:
  VkDevice device_;
  VkDeviceSize size_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkBuffer readOnlyTexels_ = VK_NULL_HANDLE;
  Allocation memory_;
};

}  // namespace weft::vulkan
