// Where a pipeline's registers lie in Vulkan's descriptor sets.
#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/pipeline.h"
#include "vulkan/api.h"
#include "vulkan/spirv/slots.h"

namespace weft::vulkan {

class Gpu;

/// Sets go by how often they change.
enum SetIndex : uint8_t {
  kConstantSet,  ///< Constant buffers, which are pushed.
  kViewSet,      ///< Other single descriptors, and the constant buffers that are too many to push.
  kArraySet,
  kSetCount,
};

constexpr uint32_t kMaxPushed = 32;

/// The Vulkan objects, which pipelines with the same bindings share so that descriptors stay bound.
struct SharedLayout {
  explicit SharedLayout(VkDevice owner) : device(owner) {}
  SharedLayout(const SharedLayout&) = delete;
  SharedLayout& operator=(const SharedLayout&) = delete;
  ~SharedLayout();

  VkDevice device;
  VkPipelineLayout handle = VK_NULL_HANDLE;
  std::array<VkDescriptorSetLayout, kSetCount> sets = {};
  std::array<std::vector<VkDescriptorPoolSize>, kSetCount> sizes;
};

class Layout {
 public:
  /// One binding. Its number is its index in its set.
  struct Entry {
    spirv::Slot slot;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    core::BindingLocation location;
    shader::Stage stage = shader::Stage::Vertex;
    VkShaderStageFlags readers = 0;                ///< `stage`, and any others that share a constant buffer.
    const shader::Binding* declaration = nullptr;  ///< Of the type that the slot's kind says.
    bool cut = false;                              ///< An unbounded array that ends before its range does.

    // Of a sampler, since Vulkan's depend on what they read.
    bool readsIntegers = false;
    std::optional<core::BindingLocation> texture;  ///< The first that it reads, unless that is in an array.
  };

  /// The pipeline's shaders outlive the layout. Throws Error if they need more than the GPU can bind.
  Layout(Gpu& gpu, const core::Pipeline& pipeline);

  VkPipelineLayout handle() const { return shared_->handle; }
  /// The stage's slotsOf(), with sets, bindings and counts filled in.
  std::span<const spirv::Slot> slots(shader::Stage stage) const { return slots_[static_cast<size_t>(stage)]; }

  const std::shared_ptr<const SharedLayout>& shared() const { return shared_; }
  std::span<const Entry> entries(SetIndex set) const { return entries_[set]; }
  /// Whether the shaders take anything but pushed constant buffers from the table.
  bool fillsSets(uint32_t table) const { return fillsSets_[table]; }
  /// Whether some texture is sampled with a comparison.
  bool compares() const { return compares_; }

 private:
  std::array<std::vector<spirv::Slot>, shader::kStageCount> slots_;
  std::array<std::vector<Entry>, kSetCount> entries_;
  std::shared_ptr<const SharedLayout> shared_;
  std::bitset<core::kMaxTables> fillsSets_;
  bool compares_ = false;
};

}  // namespace weft::vulkan
