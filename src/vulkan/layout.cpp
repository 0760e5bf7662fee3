// Giving each register a binding, and sharing the layouts that result.
#include "vulkan/layout.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.h"
#include "core/binding_range.h"
#include "vulkan/gpu.h"

namespace weft::vulkan {
namespace {

using spirv::SlotKind;

/// Sets have a fixed size, so an unbounded array ends somewhere.
constexpr uint32_t kMaxUnboundedViews = 1U << 17;
constexpr uint32_t kMaxUnboundedSamplers = 2048;

constexpr VkShaderStageFlags stageBit(shader::Stage stage) {
  switch (stage) {
    case shader::Stage::Vertex: return VK_SHADER_STAGE_VERTEX_BIT;
    case shader::Stage::Hull: return VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    case shader::Stage::Domain: return VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    case shader::Stage::Geometry: return VK_SHADER_STAGE_GEOMETRY_BIT;
    case shader::Stage::Pixel: return VK_SHADER_STAGE_FRAGMENT_BIT;
    default: return VK_SHADER_STAGE_COMPUTE_BIT;
  }
}

Layout::Entry entryOf(const shader::Program& program, const core::StageLocations& locations,
                      const spirv::Slot& slot) {
  const auto entry = [&](VkDescriptorType type, const auto& declarations, const auto& places) {
    return Layout::Entry{slot,
                         type,
                         places[slot.declaration],
                         program.stage,
                         stageBit(program.stage),
                         &declarations[slot.declaration]};
  };
  switch (slot.kind) {
    case SlotKind::ConstantBuffer:
      return entry(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, program.constantBuffers, locations.constantBuffers);
    case SlotKind::Sampler: return entry(VK_DESCRIPTOR_TYPE_SAMPLER, program.samplers, locations.samplers);
    case SlotKind::SampledImage:
      return entry(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, program.resources, locations.resources);
    case SlotKind::UniformTexelBuffer:
      return entry(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, program.resources, locations.resources);
    case SlotKind::StorageImage:
      return entry(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, program.unorderedViews, locations.unorderedViews);
    default:
      return entry(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, program.unorderedViews, locations.unorderedViews);
  }
}

/// A sampler that reads both floats and integers must filter, which gathering integers ignores.
void describeTextures(Layout::Entry& sampler, const shader::Program& program,
                      const core::StageLocations& locations) {
  sampler.readsIntegers = true;
  for (const uint32_t index : sampler.slot.textures) {
    const shader::ResourceDeclaration& texture = program.resources[index];
    const shader::ReturnType type = texture.returnType[0];
    sampler.readsIntegers &= type == shader::ReturnType::Sint || type == shader::ReturnType::Uint;
    if (!sampler.texture && texture.count == 1) sampler.texture = locations.resources[index];
  }
}

/// The pushed entry, if any, that reads the same constant buffer for another stage.
Layout::Entry* sameConstants(std::span<Layout::Entry> pushed, const Layout::Entry& entry) {
  if (entry.slot.kind != SlotKind::ConstantBuffer || entry.declaration->count != 1) return nullptr;
  const auto found = std::ranges::find_if(pushed, [&](const Layout::Entry& each) {
    return each.location.table == entry.location.table && each.location.offset == entry.location.offset &&
           (each.readers & entry.readers) == 0;
  });
  return found != pushed.end() ? &*found : nullptr;
}

core::DescriptorKind coreKind(SlotKind kind) {
  switch (kind) {
    case SlotKind::ConstantBuffer: return core::DescriptorKind::ConstantBuffer;
    case SlotKind::Sampler: return core::DescriptorKind::Sampler;
    case SlotKind::SampledImage:
    case SlotKind::UniformTexelBuffer: return core::DescriptorKind::ShaderView;
    default: return core::DescriptorKind::UnorderedView;
  }
}

/// How many descriptors of the type one stage may have.
uint32_t stageLimit(const VkPhysicalDeviceLimits& limits, VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: return limits.maxPerStageDescriptorUniformBuffers;
    case VK_DESCRIPTOR_TYPE_SAMPLER: return limits.maxPerStageDescriptorSamplers;
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: return limits.maxPerStageDescriptorSampledImages;
    default: return limits.maxPerStageDescriptorStorageImages;
  }
}

bool isUnbounded(const Layout::Entry& entry) {
  return entry.declaration->count == shader::Binding::kUnbounded;
}

/// Gives each array its length, and one more for the null at its end. Unbounded ones share half of what the
/// GPU allows.
void sizeArrays(const Gpu& gpu, const core::BindingLayout& layout, std::span<Layout::Entry> arrays) {
  const auto unbounded = static_cast<uint32_t>(std::ranges::count_if(arrays, isUnbounded));
  for (Layout::Entry& entry : arrays) {
    const uint32_t limit = std::min(stageLimit(gpu.limits(), entry.type), gpu.limits().maxPerStageResources);
    uint32_t length = entry.declaration->count;
    if (isUnbounded(entry)) {
      const uint32_t rest = core::restOfRange(layout.tables[entry.location.table], coreKind(entry.slot.kind),
                                              *entry.declaration)
                                .value_or(1);
      length = std::min({rest, std::max(limit / 2 / unbounded, 1U),
                         entry.slot.kind == SlotKind::Sampler ? kMaxUnboundedSamplers : kMaxUnboundedViews});
      entry.cut = length < rest;
    }
    if (length >= limit) {
      fail(ErrorCode::NotImplemented,
           "The {} shader declares an array of {} descriptors, but this GPU binds at most {}.",
           shader::stageName(entry.stage), length, limit - 1);
    }
    entry.slot.count = length + 1;
  }
}

void createSet(SharedLayout& shared, SetIndex set, std::span<const Layout::Entry> entries) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::map<VkDescriptorType, uint32_t> counts;
  for (const Layout::Entry& entry : entries) {
    bindings.push_back({.binding = entry.slot.binding,
                        .descriptorType = entry.type,
                        .descriptorCount = entry.slot.count,
                        .stageFlags = entry.readers});
    counts[entry.type] += entry.slot.count;
  }
  for (const auto& [type, count] : counts) shared.sizes[set].push_back({type, count});

  const auto count = static_cast<uint32_t>(bindings.size());
  const std::vector<VkDescriptorBindingFlags> flags(count, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  const VkDescriptorSetLayoutBindingFlagsCreateInfo partial = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
      .bindingCount = count,
      .pBindingFlags = flags.data()};
  VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                          .pNext = set == kArraySet ? &partial : nullptr,
                                          .bindingCount = count,
                                          .pBindings = bindings.data()};
  if (set == kConstantSet) info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
  check(vkCreateDescriptorSetLayout(shared.device, &info, nullptr, &shared.sets[set]),
        "vkCreateDescriptorSetLayout");
}

using Sets = std::array<std::vector<Layout::Entry>, kSetCount>;

std::shared_ptr<const SharedLayout> create(VkDevice device, const Sets& sets) {
  auto shared = std::make_shared<SharedLayout>(device);
  uint32_t count = kSetCount;
  while (count != 0 && sets[count - 1].empty()) --count;
  for (uint32_t set = 0; set < count; ++set) createSet(*shared, static_cast<SetIndex>(set), sets[set]);
  const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = count,
                                           .pSetLayouts = shared->sets.data()};
  check(vkCreatePipelineLayout(device, &info, nullptr, &shared->handle), "vkCreatePipelineLayout");
  return shared;
}

std::shared_ptr<const SharedLayout> share(VkDevice device, const Sets& sets) {
  using Key = std::pair<VkDevice, std::vector<std::array<uint32_t, 4>>>;
  struct Known {
    std::mutex mutex;
    std::map<Key, std::weak_ptr<const SharedLayout>> layouts;
  };
  // Never destroyed, since a program may make pipelines as it exits.
  static Known& known = *new Known;

  Key key = {device, {}};
  for (const auto& entries : sets) {
    for (const Layout::Entry& entry : entries) {
      key.second.push_back(
          {entry.slot.set, static_cast<uint32_t>(entry.type), entry.slot.count, entry.readers});
    }
  }
  const std::lock_guard lock(known.mutex);
  std::weak_ptr<const SharedLayout>& weak = known.layouts[key];
  std::shared_ptr<const SharedLayout> shared = weak.lock();
  if (!shared) weak = shared = create(device, sets);
  return shared;
}

}  // namespace

SharedLayout::~SharedLayout() {
  vkDestroyPipelineLayout(device, handle, nullptr);
  for (VkDescriptorSetLayout set : sets) vkDestroyDescriptorSetLayout(device, set, nullptr);
}

Layout::Layout(Gpu& gpu, const core::Pipeline& pipeline) {
  const uint32_t pushable = std::min(gpu.abilities().maxPushDescriptors, kMaxPushed);
  for (size_t index = 0; index < shader::kStageCount; ++index) {
    const auto stage = static_cast<shader::Stage>(index);
    const core::Shader* shader = pipeline.shader(stage);
    if (shader == nullptr) continue;
    slots_[index] = spirv::slotsOf(shader->program());
    for (spirv::Slot& slot : slots_[index]) {
      Entry entry = entryOf(shader->program(), pipeline.locations(stage), slot);
      if (slot.kind == SlotKind::Sampler)
        describeTextures(entry, shader->program(), pipeline.locations(stage));
      if (Entry* earlier = sameConstants(entries_[kConstantSet], entry)) {
        earlier->readers |= entry.readers;
        slot.set = kConstantSet;
        slot.binding = earlier->slot.binding;
        continue;
      }
      const bool pushed = slot.kind == SlotKind::ConstantBuffer && entries_[kConstantSet].size() < pushable;
      slot.set = entry.declaration->count != 1 ? kArraySet : pushed ? kConstantSet : kViewSet;
      slot.binding = entries_[slot.set].size();
      if (slot.set != kConstantSet) fillsSets_.set(entry.location.table);
      compares_ |= slot.compared;
      entry.slot = slot;
      entries_[slot.set].push_back(entry);
    }
  }

  sizeArrays(gpu, pipeline.layout(), entries_[kArraySet]);
  for (std::vector<spirv::Slot>& slots : slots_) {
    for (spirv::Slot& slot : slots) slot.count = entries_[slot.set][slot.binding].slot.count;
  }
  shared_ = share(gpu.handle(), entries_);
}

}  // namespace weft::vulkan
