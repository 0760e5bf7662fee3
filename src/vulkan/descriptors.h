// Keeping a command buffer's descriptors in step with the core's tables.
#pragma once

#include <array>
#include <memory>
#include <shared_mutex>
#include <span>
#include <vector>

#include "core/commands.h"
#include "vulkan/layout.h"
#include "vulkan/recorder.h"

namespace weft::vulkan {

class Buffer;
class BufferViews;

/// The descriptors of one bind point.
class Descriptors {
 public:
  using Tables = std::span<const core::DescriptorTable>;

  Descriptors(Recorder& recorder, VkPipelineBindPoint point, std::shared_mutex& arraysMutex);

  /// Records whatever differs from the call before.
  void bind(const Layout& layout, Tables tables);

  /// The constant buffers of the bound layout that lie in the two tables which a series varies.
  struct Varied {
    struct Buffer {
      uint32_t binding;
      uint32_t table;  ///< Of an item.
      uint32_t offset;
    };
    std::array<Buffer, kMaxPushed> buffers;
    uint32_t count = 0;
  };
  Varied variedBy(const core::DrawSeries& series) const;
  /// In place of bind(), when nothing but these has changed since.
  void push(const Varied& varied, const core::DrawSeries::Item& item);

  /// Call when something else may have bound descriptors, or the command buffer has changed.
  void forgetBindings() { layout_ = nullptr; }
  /// Call between lists, when tables at the same addresses may come to hold other descriptors.
  void forgetTables();

 private:
  /// Any one descriptor, as Vulkan takes it.
  struct Info {
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    VkBufferView texels = VK_NULL_HANDLE;
    bool operator==(const Info& other) const;
  };

  /// All that decides an array's binding and what is written to it. Pipelines that agree in these share a
  /// set.
  struct ArrayKey {
    core::DescriptorTable table;
    uint32_t offset = 0;
    uint32_t count = 0;
    shader::Stage stage{};
    spirv::SlotKind kind{};
    bool atomic = false;
    bool read = false;
    bool compared = false;
    bool readsIntegers = false;
    shader::ResourceDimension dimension{};
    shader::ReturnType returnType{};
    std::array<VkComponentSwizzle, 4> borderSwizzle{};
    bool borderSrgb = false;
    bool operator==(const ArrayKey&) const = default;
  };

  struct ArraySet {
    std::vector<ArrayKey> keys;  ///< One for each entry.
    LastingSet lasting;
    std::shared_ptr<BufferViews> bufferViews;
    uint64_t serial = 0;  ///< Of the last submission that used it.
  };

  static ArrayKey keyOf(const Layout::Entry& entry, Tables tables);

  void pushConstantBuffers(const Layout& layout, Tables tables, bool sameLayout, bool all);
  /// Adds a write to the first `count` of `pushWrites_`, unless the binding has that range already.
  void addPush(uint32_t binding, const core::DescriptorTable& table, uint32_t offset, bool always,
               uint32_t& count);
  void sendPushes(uint32_t count);
  /// Each returns a set with the tables' descriptors, which may be an earlier one.
  VkDescriptorSet viewSet(const Layout& layout, Tables tables);
  VkDescriptorSet arraySet(const Layout& layout, Tables tables);
  void writeArray(const ArraySet& to, const Layout::Entry& entry, Tables tables);
  void bindSet(const Layout& layout, SetIndex index, VkDescriptorSet set);

  VkDescriptorBufferInfo constantBuffer(const core::BufferRange& range);
  VkDescriptorBufferInfo realigned(const Buffer& buffer, uint32_t offset, uint32_t size);
  VkSampler sampler(const Layout::Entry& entry, const core::Sampler* given, Tables tables) const;
  Info resolve(const Layout::Entry& entry, const core::Descriptor& descriptor, Tables tables,
               BufferViews& views);

  Recorder& recorder_;
  VkPipelineBindPoint point_;
  VkDeviceSize constantAlignment_;
  std::shared_mutex& arraysMutex_;

  const Layout* layout_ = nullptr;
  const SharedLayout* shared_ = nullptr;
  std::array<VkDescriptorSet, kSetCount> bound_ = {};
  std::array<core::DescriptorTable, kMaxPushed> pushedFrom_;
  std::array<core::BufferRange, kMaxPushed> pushed_;
  std::array<VkDescriptorBufferInfo, kMaxPushed> pushInfos_ = {};
  std::array<VkWriteDescriptorSet, kMaxPushed> pushWrites_ = {};

  // A view set lasts as long as its submission, and a large array set as long as its list.
  uint64_t serial_ = 0;
  std::shared_ptr<BufferViews> bufferViews_;
  VkDescriptorSet viewSet_ = VK_NULL_HANDLE;
  const SharedLayout* viewLayout_ = nullptr;
  std::vector<core::DescriptorTable> viewTables_;  ///< One for each entry.
  std::vector<Info> viewInfos_;
  std::vector<VkWriteDescriptorSet> viewWrites_;
  std::vector<ArrayKey> arrayKeys_;
  std::vector<ArraySet> arraySets_;
};

}  // namespace weft::vulkan
