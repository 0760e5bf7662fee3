// Sampler state as VkSamplers, of which equal ones are shared.
#include "vulkan/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>

#include "base/error.h"
#include "core/limits.h"
#include "format/color.h"
#include "vulkan/gpu.h"

namespace weft::vulkan {
namespace {

using core::AddressMode;
using Color = std::array<float, 4>;

/// For the adapter's own shaders.
constexpr uint32_t kReservedSamplers = 16;

/// What makes samplers differ, with whatever has no effect left at its default. No float is a NaN.
struct Key {
  VkFilter magFilter = VK_FILTER_NEAREST;
  VkFilter minFilter = VK_FILTER_NEAREST;
  VkSamplerMipmapMode mipFilter = VK_SAMPLER_MIPMAP_MODE_NEAREST;
  VkSamplerReductionMode reduction = VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE;
  std::array<VkSamplerAddressMode, 3> address{};
  uint32_t anisotropy = 1;
  bool compares = false;
  VkCompareOp comparison = VK_COMPARE_OP_NEVER;
  float lodBias = 0;
  float minLod = 0;
  float maxLod = 0;
  VkBorderColor border = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
  std::array<uint32_t, 4> customBorder{};
  std::array<VkComponentSwizzle, 4> components{};
  bool srgb = false;

  auto operator<=>(const Key&) const = default;
  bool isCustom() const {
    return border == VK_BORDER_COLOR_FLOAT_CUSTOM_EXT || border == VK_BORDER_COLOR_INT_CUSTOM_EXT;
  }
};

VkFilter filterOf(core::Filter filter) {
  return filter == core::Filter::Linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
}

VkSamplerAddressMode addressOf(AddressMode mode) {
  switch (mode) {
    case AddressMode::Wrap: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    case AddressMode::Mirror: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    case AddressMode::Border: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    case AddressMode::MirrorOnce: return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
    case AddressMode::Clamp: break;
  }
  return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

bool usesBorder(const core::SamplerDesc& desc) {
  return std::ranges::find(desc.address, AddressMode::Border) != desc.address.end();
}

std::array<VkComponentSwizzle, 4> componentsOf(const SamplerUse& use) {
  return {use.components.r, use.components.g, use.components.b, use.components.a};
}

bool isSwizzled(const SamplerUse& use) { return componentsOf(use) != std::array<VkComponentSwizzle, 4>{}; }

float orElse(float value, float ifNan) { return std::isnan(value) ? ifNan : value; }

bool suitsEveryFormat(const Color& color) {
  return std::ranges::all_of(color, [](float value) { return value >= 0 && value <= 1; });
}

/// Direct3D clamps a border to the format's range (§7.18.9.1). Vulkan leaves one outside it undefined.
Color borderFor(Color color, format::Format view) {
  for (float& value : color) value = orElse(value, 0);
  if (view == format::Format::Unknown) return color;
  const format::FormatInfo& row = format::info(view);
  for (size_t c = 0; c < color.size(); ++c) {
    // A substitute may have the channels that the format lacks.
    const auto [low, high] = row.channels[c].present() ? format::borderRange(row, c) : std::array{0.0F, 1.0F};
    color[c] = std::clamp(color[c], low, high);
  }
  // Stencil is green in Direct3D, and Vulkan may take it from red or green.
  if (!row.channels[0].present() && row.channels[1].present()) color[0] = color[1];
  return color;
}

void setBorder(Key& key, const core::SamplerDesc& desc, const SamplerUse& use, const Abilities& abilities) {
  const Color color = borderFor(desc.borderColor, use.format);
  const auto choose = [&](VkBorderColor real, VkBorderColor integer) {
    key.border = use.integer ? integer : real;
  };
  if (!usesBorder(desc) || color == Color{0, 0, 0, 0})
    return choose(VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK);
  if (color == Color{1, 1, 1, 1})
    return choose(VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK_BORDER_COLOR_INT_OPAQUE_WHITE);
  if (abilities.borderColorSwizzle && !abilities.borderColorSwizzleFromImage && isSwizzled(use)) {
    key.components = componentsOf(use);
    key.srgb = use.srgb;
  }
  if (color == Color{0, 0, 0, 1})
    return choose(VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK_BORDER_COLOR_INT_OPAQUE_BLACK);
  choose(VK_BORDER_COLOR_FLOAT_CUSTOM_EXT, VK_BORDER_COLOR_INT_CUSTOM_EXT);
  for (size_t c = 0; c < key.customBorder.size(); ++c) {
    const float value = color[c];
    const auto whole = static_cast<int64_t>(std::clamp<double>(value, INT32_MIN, UINT32_MAX));
    key.customBorder[c] = use.integer ? static_cast<uint32_t>(whole) : std::bit_cast<uint32_t>(value);
  }
}

Key keyOf(const core::SamplerDesc& desc, const SamplerUse& use, const Gpu& gpu) {
  Key key;
  if (!use.integer) {
    key.magFilter = filterOf(desc.magFilter);
    key.minFilter = filterOf(desc.minFilter);
    if (desc.mipFilter == core::Filter::Linear) key.mipFilter = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    if (desc.anisotropic)
      key.anisotropy = std::min(desc.maxAnisotropy, static_cast<uint32_t>(gpu.limits().maxSamplerAnisotropy));
  }
  if (use.comparison) {
    key.compares = true;
    // The two APIs list the comparisons in one order.
    key.comparison = static_cast<VkCompareOp>(static_cast<int>(desc.comparison) - 1);
  } else if (!use.integer && desc.reduction >= core::Reduction::Minimum) {
    key.reduction = desc.reduction == core::Reduction::Minimum ? VK_SAMPLER_REDUCTION_MODE_MIN
                                                               : VK_SAMPLER_REDUCTION_MODE_MAX;
  }
  std::ranges::transform(desc.address, key.address.begin(), addressOf);
  const float mostBias = gpu.limits().maxSamplerLodBias;
  key.lodBias = std::clamp(orElse(desc.lodBias, 0), -mostBias, mostBias);
  // Clamps outside the longest chain all act alike, and where the two cross, the minimum wins.
  constexpr auto kLevels = static_cast<float>(core::kMaxMipLevels);
  key.minLod = std::clamp(orElse(desc.minLod, 0), 0.0F, kLevels);
  key.maxLod = std::max(orElse(desc.maxLod, kLevels), key.minLod);
  if (key.maxLod >= kLevels) key.maxLod = VK_LOD_CLAMP_NONE;
  setBorder(key, desc, use, gpu.abilities());
  return key;
}

VkSampler createSampler(VkDevice device, const Key& key) {
  VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                              .magFilter = key.magFilter,
                              .minFilter = key.minFilter,
                              .mipmapMode = key.mipFilter,
                              .addressModeU = key.address[0],
                              .addressModeV = key.address[1],
                              .addressModeW = key.address[2],
                              .mipLodBias = key.lodBias,
                              .anisotropyEnable = key.anisotropy > 1,
                              .maxAnisotropy = static_cast<float>(key.anisotropy),
                              .compareEnable = key.compares,
                              .compareOp = key.comparison,
                              .minLod = key.minLod,
                              .maxLod = key.maxLod,
                              .borderColor = key.border};
  VkSamplerReductionModeCreateInfo reduction = {.sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
                                                .reductionMode = key.reduction};
  if (key.reduction != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE) chain(info, reduction);
  VkSamplerCustomBorderColorCreateInfoEXT color = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
      .customBorderColor = std::bit_cast<VkClearColorValue>(key.customBorder)};
  if (key.isCustom()) chain(info, color);
  VkSamplerBorderColorComponentMappingCreateInfoEXT mapping = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT,
      .components = {key.components[0], key.components[1], key.components[2], key.components[3]},
      .srgb = key.srgb};
  if (key.components != std::array<VkComponentSwizzle, 4>{}) chain(info, mapping);

  VkSampler sampler = VK_NULL_HANDLE;
  check(vkCreateSampler(device, &info, nullptr, &sampler), "vkCreateSampler");
  return sampler;
}

}  // namespace

/// A VkSampler outlives its last user until its place is needed, since programs remake the same few.
struct SamplerPool::State {
  explicit State(Gpu& owner) : gpu(owner) {}

  bool hasRoomFor(const Key& key) const {
    return samplers.size() + kReservedSamplers < gpu.limits().maxSamplerAllocationCount &&
           (!key.isCustom() || customCount < gpu.abilities().maxCustomBorderSamplers);
  }

  void dropUnused() {
    std::erase_if(samplers, [&](const auto& entry) {
      if (entry.second.use_count() > 1) return false;
      vkDestroySampler(gpu.handle(), *entry.second, nullptr);
      customCount -= entry.first.isCustom() ? 1 : 0;
      return true;
    });
  }

  const std::shared_ptr<const VkSampler>& find(const Key& key) {
    if (const auto found = samplers.find(key); found != samplers.end()) return found->second;
    if (!hasRoomFor(key)) dropUnused();
    if (!hasRoomFor(key))
      fail(ErrorCode::NotImplemented, "{} different samplers are in use, and this GPU allows no more.",
           samplers.size());
    auto sampler = std::make_shared<const VkSampler>(createSampler(gpu.handle(), key));
    customCount += key.isCustom() ? 1 : 0;
    return samplers.emplace(key, std::move(sampler)).first->second;
  }

  Gpu& gpu;
  std::mutex mutex;
  std::map<Key, std::shared_ptr<const VkSampler>> samplers;
  uint32_t customCount = 0;
  std::unique_ptr<Sampler> null;
};

SamplerPool::SamplerPool(Gpu& gpu) : state_(std::make_unique<State>(gpu)) {
  state_->null = std::make_unique<Sampler>(*this, core::SamplerDesc());
}

SamplerPool::~SamplerPool() {
  for (const auto& [key, sampler] : state_->samplers)
    vkDestroySampler(state_->gpu.handle(), *sampler, nullptr);
}

VkSampler SamplerPool::null(const SamplerUse& use) { return state_->null->handle(use); }

Sampler::Sampler(SamplerPool& pool, const core::SamplerDesc& desc) : core::Sampler(desc), pool_(pool) {
  if (desc.reduction >= core::Reduction::Minimum && !pool.state_->gpu.abilities().minMaxFilters)
    failNotImplemented("minimum and maximum filters on a GPU without samplerFilterMinmax");
}

bool Sampler::hasBorder() const { return usesBorder(desc()); }

VkSampler Sampler::handle(const SamplerUse& use) const {
  const bool plain = !hasBorder() || (!isSwizzled(use) && suitsEveryFormat(desc().borderColor));
  std::atomic<VkSampler>& known = plain_[(use.comparison ? 1 : 0) + (use.integer ? 2 : 0)];
  if (VkSampler sampler = known.load(std::memory_order_acquire); plain && sampler != VK_NULL_HANDLE)
    return sampler;

  SamplerPool::State& pool = *pool_.state_;
  const std::scoped_lock lock(pool.mutex);
  const std::shared_ptr<const VkSampler>& shared = pool.find(keyOf(desc(), use, pool.gpu));
  if (std::ranges::find(held_, shared) == held_.end()) held_.push_back(shared);
  if (plain) known.store(*shared, std::memory_order_release);
  return *shared;
}

}  // namespace weft::vulkan
