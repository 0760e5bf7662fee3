// Choosing memory types, and sharing blocks of each among many resources.
#include "vulkan/memory.h"

#include <algorithm>
#include <utility>

#include "base/bits.h"
#include "base/error.h"
#include "vulkan/free_ranges.h"
#include "vulkan/gpu.h"

namespace weft::vulkan {
namespace {

constexpr VkDeviceSize kMebibyte = VkDeviceSize{1} << 20;
/// Each block of a pool is as large as the earlier ones together, within these bounds.
constexpr VkDeviceSize kFirstBlock = 16 * kMebibyte;
constexpr VkDeviceSize kLargestBlock = 128 * kMebibyte;
constexpr VkDeviceSize kLargestShared = kLargestBlock / 2;
/// A driver's wish that an image have memory to itself is granted from this size on.
constexpr VkDeviceSize kSmallestDedicated = kMebibyte;
/// Without a resizable BAR, the host reaches only 256 MiB of a card, which the driver needs too.
constexpr VkDeviceSize kPlenty = 1024 * kMebibyte;
constexpr VkDeviceSize kMapAlignment = 64;

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

constexpr VkBufferUsageFlags kEveryUsage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
    VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
    VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
    VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
    VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;

/// Lower is better.
int rank(VkMemoryPropertyFlags flags, VkDeviceSize heapSize, Placement placement) {
  const bool local = (flags & kLocal) != 0;
  const bool cached = (flags & kCached) != 0;
  switch (placement) {
    case Placement::Device: return (local ? 0 : 2) + ((flags & kMappable) != 0 ? 1 : 0);
    case Placement::Stream: return (!local ? 2 : heapSize >= kPlenty ? 0 : 4) + (cached ? 0 : 1);
    case Placement::Host: break;
  }
  return (cached ? 0 : 2) + (local ? 1 : 0);
}

VkBuffer createBuffer(VkDevice device, VkDeviceSize size, VkBufferUsageFlags usage) {
  const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
  VkBuffer buffer = VK_NULL_HANDLE;
  check(vkCreateBuffer(device, &info, nullptr, &buffer), "vkCreateBuffer");
  return buffer;
}

}  // namespace

std::vector<uint32_t> memoryTypesFor(const VkPhysicalDeviceMemoryProperties& properties,
                                     Placement placement) {
  std::vector<uint32_t> types;
  for (uint32_t type = 0; type < properties.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = properties.memoryTypes[type].propertyFlags;
    const bool special = (flags & ~(kLocal | kCached | kMappable)) != 0;
    if (!special && (placement == Placement::Device || (flags & kMappable) == kMappable))
      types.push_back(type);
  }
  std::ranges::stable_sort(types, {}, [&](uint32_t type) {
    const VkMemoryType& each = properties.memoryTypes[type];
    return rank(each.propertyFlags, properties.memoryHeaps[each.heapIndex].size, placement);
  });
  return types;
}

/// Images and buffers never share a block, so bufferImageGranularity does not matter.
struct MemoryPool {
  uint32_t type = 0;
  bool images = false;
  bool mapped = false;
  bool operator==(const MemoryPool&) const = default;
};

struct MemoryBlock {
  MemoryBlock(VkDevice owner, const MemoryPool& kind, VkDeviceSize size, bool forOne)
      : device(owner), pool(kind), whole(forOne), ranges(size) {}
  MemoryBlock(const MemoryBlock&) = delete;
  MemoryBlock& operator=(const MemoryBlock&) = delete;
  ~MemoryBlock() { vkFreeMemory(device, memory, nullptr); }

  VkDevice device;
  MemoryPool pool;
  bool whole;  ///< It holds one resource, and goes with it.
  FreeRanges ranges;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void* data = nullptr;
};

struct Allocator::Request {
  VkMemoryRequirements needs{};
  Placement placement = Placement::Device;
  VkImage image = VK_NULL_HANDLE;
  bool dedicated = false;

  MemoryPool pool(uint32_t type) const {
    return {type, image != VK_NULL_HANDLE, placement != Placement::Device};
  }
};

Allocation::~Allocation() {
  if (block_ != nullptr) allocator_->release(*this);
}

void Allocation::swap(Allocation& other) noexcept {
  std::swap(allocator_, other.allocator_);
  std::swap(block_, other.block_);
  std::swap(offset_, other.offset_);
  std::swap(size_, other.size_);
  std::swap(data_, other.data_);
}

Allocator::Allocator(VkDevice device, const VkPhysicalDeviceMemoryProperties& properties)
    : device_(device), properties_(properties) {
  for (size_t i = 0; i < types_.size(); ++i)
    types_[i] = memoryTypesFor(properties, static_cast<Placement>(i));
}

Allocator::~Allocator() = default;

Allocation Allocator::bind(VkBuffer buffer, Placement placement) {
  Request request = {.placement = placement};
  vkGetBufferMemoryRequirements(device_, buffer, &request.needs);
  request.needs.alignment = std::max(request.needs.alignment, kMapAlignment);
  Allocation allocation = allocate(request);
  bindAgain(buffer, allocation);
  return allocation;
}

void Allocator::bindAgain(VkBuffer buffer, const Allocation& allocation) {
  check(vkBindBufferMemory(device_, buffer, allocation.block_->memory, allocation.offset_),
        "vkBindBufferMemory");
}

Allocation Allocator::bind(VkImage image) {
  const VkImageMemoryRequirementsInfo2 info = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                               .image = image};
  VkMemoryDedicatedRequirements own = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
  VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &own};
  vkGetImageMemoryRequirements2(device_, &info, &needs);
  const bool dedicated =
      own.requiresDedicatedAllocation ||
      (own.prefersDedicatedAllocation && needs.memoryRequirements.size >= kSmallestDedicated);
  Allocation allocation =
      allocate({.needs = needs.memoryRequirements, .image = image, .dedicated = dedicated});
  check(vkBindImageMemory(device_, image, allocation.block_->memory, allocation.offset_),
        "vkBindImageMemory");
  return allocation;
}

uint64_t Allocator::localBytes() {
  const std::scoped_lock lock(mutex_);
  uint64_t bytes = 0;
  for (const auto& block : blocks_) {
    if ((properties_.memoryTypes[block->pool.type].propertyFlags & kLocal) != 0)
      bytes += block->ranges.size();
  }
  return bytes;
}

Allocation Allocator::allocate(const Request& request) {
  const std::scoped_lock lock(mutex_);
  for (const uint32_t type : types_[static_cast<size_t>(request.placement)]) {
    if ((request.needs.memoryTypeBits >> type & 1) == 0) continue;
    if (Allocation allocation = allocateFrom(type, request); allocation.block_ != nullptr) return allocation;
  }
  fail(ErrorCode::OutOfMemory, "The GPU has no memory left for {} bytes.", request.needs.size);
}

Allocation Allocator::allocateFrom(uint32_t type, const Request& request) {
  // Rounding up leaves no gap that is too small to use.
  const VkDeviceSize size = alignUp(request.needs.size, request.needs.alignment);
  if (!request.dedicated && size <= kLargestShared) {
    VkDeviceSize pooled = 0;
    for (const auto& block : blocks_) {
      if (block->whole || block->pool != request.pool(type)) continue;
      if (const auto offset = block->ranges.take(size, request.needs.alignment))
        return pieceOf(*block, *offset, size);
      pooled += block->ranges.size();
    }
    const VkDeviceSize blockSize = std::clamp(std::max(pooled, 2 * size), kFirstBlock, kLargestBlock);
    if (MemoryBlock* block = addBlock(type, blockSize, request, false)) {
      block->ranges.take(size, 1);
      return pieceOf(*block, 0, size);
    }
  }
  MemoryBlock* block = addBlock(type, request.needs.size, request, true);
  if (block == nullptr &&
      std::erase_if(blocks_, [](const auto& each) { return each->ranges.allFree(); }) != 0)
    block = addBlock(type, request.needs.size, request, true);
  if (block == nullptr) return {};
  block->ranges.take(request.needs.size, 1);
  return pieceOf(*block, 0, request.needs.size);
}

Allocation Allocator::pieceOf(MemoryBlock& block, VkDeviceSize offset, VkDeviceSize size) {
  Allocation allocation;
  allocation.allocator_ = this;
  allocation.block_ = &block;
  allocation.offset_ = offset;
  allocation.size_ = size;
  if (block.data != nullptr) allocation.data_ = static_cast<std::byte*>(block.data) + offset;
  return allocation;
}

MemoryBlock* Allocator::addBlock(uint32_t type, VkDeviceSize size, const Request& request, bool whole) {
  if (size > properties_.memoryHeaps[properties_.memoryTypes[type].heapIndex].size) return nullptr;
  auto block = std::make_unique<MemoryBlock>(device_, request.pool(type), size, whole);
  const VkMemoryDedicatedAllocateInfo own = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                             .image = request.image};
  const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .pNext = request.dedicated ? &own : nullptr,
                                     .allocationSize = size,
                                     .memoryTypeIndex = type};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  const VkResult result = vkAllocateMemory(device_, &info, nullptr, &memory);
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) return nullptr;
  check(result, "vkAllocateMemory");
  block->memory = memory;
  if (block->pool.mapped && vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &block->data) != VK_SUCCESS)
    return nullptr;
  return blocks_.emplace_back(std::move(block)).get();
}

void Allocator::release(const Allocation& allocation) {
  const std::scoped_lock lock(mutex_);
  MemoryBlock* block = allocation.block_;
  block->ranges.giveBack(allocation.offset_, allocation.size_);
  if (!block->ranges.allFree()) return;
  // Each pool keeps its largest empty block, so that a resource made and dropped each frame costs no call.
  if (!block->whole) {
    const auto spare = std::ranges::find_if(blocks_, [&](const auto& each) {
      return each.get() != block && each->pool == block->pool && each->ranges.allFree();
    });
    if (spare == blocks_.end()) return;
    if ((*spare)->ranges.size() < block->ranges.size()) block = spare->get();
  }
  std::erase_if(blocks_, [&](const auto& each) { return each.get() == block; });
}

DeviceBuffer::DeviceBuffer(Gpu& gpu, VkDeviceSize size, Placement placement)
    : device_(gpu.handle()), size_(size) {
  buffer_ = createBuffer(device_, size, kEveryUsage);
  try {
    memory_ = gpu.allocator().bind(buffer_, placement);
  } catch (...) {
    vkDestroyBuffer(device_, buffer_, nullptr);
    throw;
  }
}

DeviceBuffer::~DeviceBuffer() {
  vkDestroyBuffer(device_, readOnlyTexels_, nullptr);
  vkDestroyBuffer(device_, buffer_, nullptr);
}

VkBuffer DeviceBuffer::readOnlyTexels(Allocator& allocator) {
  if (readOnlyTexels_ == VK_NULL_HANDLE) {
    readOnlyTexels_ = createBuffer(device_, size_, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT);
    // Vulkan promises that fewer usages need no more of the memory.
    allocator.bindAgain(readOnlyTexels_, memory_);
  }
  return readOnlyTexels_;
}

}  // namespace weft::vulkan
