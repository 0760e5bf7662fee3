// Command buffers, scratch memory and descriptor pools, each used again once its submission has run.
#include "vulkan/recorder.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "base/bits.h"
#include "vulkan/gpu.h"
#include "vulkan/memory.h"
#include "vulkan/watchdog.h"

namespace weft::vulkan {
namespace {

/// Anything over half of this gets a buffer of its own.
constexpr VkDeviceSize kBlockBytes = 256 << 10;
/// A multiple of every alignment that Vulkan may ask for, and of the 12 bytes of the widest odd texel.
constexpr VkDeviceSize kScratchAlignment = 768;
constexpr size_t kMaxSpareBlocks = 32;
constexpr size_t kMaxSubmissionsInFlight = 64;

constexpr uint32_t kSetsPerPool = 256;
constexpr uint32_t kDescriptorsPerPool = 2048;
constexpr size_t kMaxSpareLargePools = 16;
constexpr VkDescriptorType kDescriptorTypes[] = {VK_DESCRIPTOR_TYPE_SAMPLER,
                                                 VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                                 VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                                 VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                                 VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                                                 VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};

void barrier(VkCommandBuffer commands, bool toHost) {
  const VkMemoryBarrier2 memory = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
      .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
      .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT | (toHost ? VK_PIPELINE_STAGE_2_HOST_BIT : 0),
      .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT};
  const VkDependencyInfo dependency = {
      .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &memory};
  vkCmdPipelineBarrier2(commands, &dependency);
}

class DescriptorPool {
 public:
  DescriptorPool(VkDevice device, uint32_t sets, std::span<const VkDescriptorPoolSize> sizes)
      : device_(device), capacity_(sets), sizes_(sizes.begin(), sizes.end()) {
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = sets,
                                             .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                             .pPoolSizes = sizes.data()};
    check(vkCreateDescriptorPool(device, &info, nullptr, &pool_), "vkCreateDescriptorPool");
  }
  DescriptorPool(const DescriptorPool&) = delete;
  DescriptorPool& operator=(const DescriptorPool&) = delete;
  ~DescriptorPool() { vkDestroyDescriptorPool(device_, pool_, nullptr); }

  bool wasMadeFor(std::span<const VkDescriptorPoolSize> sizes) const {
    return std::ranges::equal(sizes_, sizes, [](VkDescriptorPoolSize a, VkDescriptorPoolSize b) {
      return a.type == b.type && a.descriptorCount == b.descriptorCount;
    });
  }

  /// Null if the pool is full, which an empty one never is.
  VkDescriptorSet allocate(VkDescriptorSetLayout layout) {
    if (used_ == capacity_) return VK_NULL_HANDLE;
    const VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = pool_,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    const VkResult result = vkAllocateDescriptorSets(device_, &info, &set);
    if (used_ != 0 && (result == VK_ERROR_OUT_OF_POOL_MEMORY || result == VK_ERROR_FRAGMENTED_POOL))
      return VK_NULL_HANDLE;
    check(result, "vkAllocateDescriptorSets");
    ++used_;
    return set;
  }

  void reset() {
    if (std::exchange(used_, 0) != 0)
      check(vkResetDescriptorPool(device_, pool_, 0), "vkResetDescriptorPool");
  }

 private:
  VkDevice device_;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  uint32_t capacity_;
  uint32_t used_ = 0;
  std::vector<VkDescriptorPoolSize> sizes_;
};

/// Each holds one set of long arrays. On a card, making one allocates and maps memory.
using LargePools = std::vector<std::shared_ptr<DescriptorPool>>;

bool isSpare(const std::shared_ptr<DescriptorPool>& pool) { return pool.use_count() == 1; }

using Blocks = std::vector<std::unique_ptr<DeviceBuffer>>;

/// What one submission ties up.
struct Batch {
  explicit Batch(VkDevice owner) : device(owner) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { vkDestroyCommandPool(device, pool, nullptr); }

  VkDevice device;
  VkCommandPool pool = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  uint64_t serial = 0;

  // Scratch on the device, then on the host. The last block of each is being filled.
  std::array<Blocks, 2> blocks;
  std::array<VkDeviceSize, 2> usedBytes = {};
  std::deque<DescriptorPool> descriptorPools;
  size_t fullPools = 0;
  std::vector<std::shared_ptr<const void>> kept;
};

std::unique_ptr<Batch> makeBatch(const Gpu& gpu) {
  auto batch = std::make_unique<Batch>(gpu.handle());
  const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                        .queueFamilyIndex = gpu.queueFamily()};
  check(vkCreateCommandPool(gpu.handle(), &pool, nullptr, &batch->pool), "vkCreateCommandPool");
  const VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = batch->pool,
                                              .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(gpu.handle(), &buffer, &batch->commands), "vkAllocateCommandBuffers");
  return batch;
}

}  // namespace

struct Recorder::State {
  Gpu& gpu;
  VkSemaphore timeline = VK_NULL_HANDLE;
  uint64_t completed = 0;
  Timeout timeout = gpu.watchdog().timeout();
  bool exempt = false;  ///< Whether its queue was asked to have no timeout.
  Watchdog::Stall stall;
  uint64_t seen = 0;  ///< The timeline's value when it was last read.
  std::unique_ptr<Batch> current;
  std::deque<std::unique_ptr<Batch>> running;
  std::vector<std::unique_ptr<Batch>> spare;
  std::array<Blocks, 2> spareBlocks;
  LargePools largePools;  ///< The one that was taken last is last.

  Batch& batch() {
    if (current) return *current;
    if (spare.empty()) return *(current = makeBatch(gpu));
    current = std::move(spare.back());
    spare.pop_back();
    check(vkResetCommandPool(gpu.handle(), current->pool, 0), "vkResetCommandPool");
    for (DescriptorPool& pool : current->descriptorPools) pool.reset();
    current->fullPools = 0;
    return *current;
  }

  Scratch scratch(VkDeviceSize size, bool onHost) {
    const Placement placement = onHost ? Placement::Host : Placement::Device;
    Batch& own = batch();
    if (size > kBlockBytes / 2) {
      const auto buffer = std::make_shared<DeviceBuffer>(gpu, size, placement);
      own.kept.push_back(buffer);
      return {buffer->handle(), 0, size, buffer->data()};
    }
    Blocks& blocks = own.blocks[onHost];
    VkDeviceSize& used = own.usedBytes[onHost];
    if (blocks.empty() || used + std::max<VkDeviceSize>(size, 1) > kBlockBytes) {
      Blocks& unused = spareBlocks[onHost];
      if (unused.empty()) unused.push_back(std::make_unique<DeviceBuffer>(gpu, kBlockBytes, placement));
      blocks.push_back(std::move(unused.back()));
      unused.pop_back();
      used = 0;
    }
    const DeviceBuffer& block = *blocks.back();
    const VkDeviceSize offset = std::exchange(used, used + alignUp(size, kScratchAlignment));
    return {block.handle(), offset, size, onHost ? block.data() + offset : nullptr};
  }

  std::shared_ptr<DescriptorPool> largePool(std::span<const VkDescriptorPoolSize> sizes) {
    const auto found = std::ranges::find_if(
        largePools, [&](const auto& pool) { return isSpare(pool) && pool->wasMadeFor(sizes); });
    if (found == largePools.end())
      return largePools.emplace_back(std::make_shared<DescriptorPool>(gpu.handle(), 1, sizes));
    std::rotate(found, found + 1, largePools.end());
    largePools.back()->reset();
    return largePools.back();
  }

  void trimLargePools() {
    for (size_t count = std::ranges::count_if(largePools, isSpare); count > kMaxSpareLargePools; --count)
      largePools.erase(std::ranges::find_if(largePools, isSpare));
  }

  void retireCompleted() {
    while (!running.empty() && running.front()->serial <= completed) {
      std::unique_ptr<Batch> done = std::move(running.front());
      running.pop_front();
      done->kept.clear();
      for (size_t side = 0; side < spareBlocks.size(); ++side) {
        for (auto& block : done->blocks[side]) {
          if (spareBlocks[side].size() < kMaxSpareBlocks) spareBlocks[side].push_back(std::move(block));
        }
        done->blocks[side].clear();
      }
      trimLargePools();
      spare.push_back(std::move(done));
    }
  }

  void note(uint64_t counter) {
    if (std::exchange(seen, counter) != counter) gpu.watchdog().noteProgress();
  }

  /// VK_TIMEOUT if `longest` has passed, or the GPU has been given up.
  VkResult waitFor(uint64_t value, std::chrono::nanoseconds longest) {
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &timeline,
                                      .pValues = &value};
    if (gpu.watchdog().hasGivenUp()) return VK_TIMEOUT;
    for (;; longest -= Watchdog::kSlice) {
      const VkResult result =
          vkWaitSemaphores(gpu.handle(), &info, std::min(longest, Watchdog::kSlice).count());
      if (result != VK_TIMEOUT || longest <= Watchdog::kSlice) return result;
      // Getting as far as an earlier submission is progress too.
      if (uint64_t now = 0; vkGetSemaphoreCounterValue(gpu.handle(), timeline, &now) == VK_SUCCESS) note(now);
      if (stall.outlasts(timeout, gpu.watchdog())) return VK_TIMEOUT;
    }
  }
};

Recorder::Recorder(Gpu& gpu) : gpu_(gpu), state_(new State{gpu}) {
  const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
  check(vkCreateSemaphore(gpu.handle(), &info, nullptr, &state_->timeline), "vkCreateSemaphore");
}

Recorder::~Recorder() {
  drain();
  vkDestroySemaphore(gpu_.handle(), state_->timeline, nullptr);
}

void Recorder::setTimeout(const Timeout& timeout) {
  state_->timeout = gpu_.watchdog().adjust(timeout);
  state_->exempt = timeout.limit == Timeout::kNever;
}

// If this fails, the device is lost and uses nothing any more, or is hung and has nothing freed.
void Recorder::drain() noexcept { state_->waitFor(submitted_, Timeout::kNever); }

VkCommandBuffer Recorder::begin() {
  VkCommandBuffer commands = state_->batch().commands;
  const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands, &info), "vkBeginCommandBuffer");
  return open_ = commands;
}

VkCommandBuffer Recorder::commandsAfterBarrier() {
  // Every submission ends with one.
  if (open_ == VK_NULL_HANDLE) return begin();
  barrier(open_, false);
  return open_;
}

Scratch Recorder::hostScratch(VkDeviceSize size) { return state_->scratch(size, true); }

Scratch Recorder::deviceScratch(VkDeviceSize size) { return state_->scratch(size, false); }

LastingSet Recorder::allocateSet(VkDescriptorSetLayout layout, std::span<const VkDescriptorPoolSize> sizes) {
  if (std::ranges::any_of(sizes, [](auto size) { return size.descriptorCount > kDescriptorsPerPool; })) {
    const std::shared_ptr<DescriptorPool> pool = state_->largePool(sizes);
    keep(pool);
    return {pool->allocate(layout), pool};
  }
  Batch& batch = state_->batch();
  for (;; ++batch.fullPools) {
    if (batch.fullPools == batch.descriptorPools.size()) {
      std::vector<VkDescriptorPoolSize> usual;
      for (const VkDescriptorType type : kDescriptorTypes) usual.push_back({type, kDescriptorsPerPool});
      batch.descriptorPools.emplace_back(gpu_.handle(), kSetsPerPool, usual);
    }
    if (VkDescriptorSet set = batch.descriptorPools[batch.fullPools].allocate(layout)) return {set};
  }
}

void Recorder::keep(std::shared_ptr<const void> object) { state_->batch().kept.push_back(std::move(object)); }

uint64_t Recorder::submit() {
  if (!state_->current) return submitted_;
  if (state_->exempt) keep(gpu_.watchdog().exemption());
  barrier(commands(), true);
  const VkCommandBufferSubmitInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                            .commandBuffer = std::exchange(open_, VK_NULL_HANDLE)};
  std::unique_ptr<Batch> batch = std::move(state_->current);
  check(vkEndCommandBuffer(buffer.commandBuffer), "vkEndCommandBuffer");
  const VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                        .semaphore = state_->timeline,
                                        .value = serial(),
                                        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  // Room is made first: a batch that is running must not be lost.
  std::unique_ptr<Batch>& place = state_->running.emplace_back();
  try {
    gpu_.submit({.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                 .commandBufferInfoCount = 1,
                 .pCommandBufferInfos = &buffer,
                 .signalSemaphoreInfoCount = 1,
                 .pSignalSemaphoreInfos = &signal});
  } catch (...) {
    state_->running.pop_back();
    throw;
  }
  batch->serial = ++submitted_;
  place = std::move(batch);
  if (state_->running.size() > kMaxSubmissionsInFlight) wait(state_->running.front()->serial);
  return submitted_;
}

bool Recorder::wait(uint64_t submission, std::chrono::nanoseconds timeout) {
  if (submission <= state_->completed) return true;
  if (timeout.count() != 0) check(state_->waitFor(submission, timeout), "vkWaitSemaphores");
  gpu_.watchdog().check();
  uint64_t value = 0;
  check(vkGetSemaphoreCounterValue(gpu_.handle(), state_->timeline, &value), "vkGetSemaphoreCounterValue");
  // Some drivers release the waiters of a lost device by raising the counter as far as it goes.
  if (value > submitted_) failCall(VK_ERROR_DEVICE_LOST, "vkGetSemaphoreCounterValue");
  state_->completed = value;
  state_->note(value);
  state_->retireCompleted();
  if (submission > value && state_->stall.outlasts(state_->timeout, gpu_.watchdog())) gpu_.watchdog().check();
  return submission <= value;
}

}  // namespace weft::vulkan
