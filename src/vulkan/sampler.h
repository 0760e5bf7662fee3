// Samplers. A Direct3D sampler becomes one of Vulkan's for each way in which shaders use it.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "core/sampler.h"
#include "format/format.h"
#include "vulkan/api.h"

namespace weft::vulkan {

class Gpu;

struct SamplerUse {
  bool comparison = false;  ///< The shader declares a comparison sampler.
  bool integer = false;     ///< It gathers from a texture of integers, which cannot be filtered.

  // Of the texture that it reads. Worth giving only if Sampler::hasBorder().
  VkComponentMapping components{};  ///< ShaderView::components().
  bool srgb = false;
  format::Format format = format::Format::Unknown;  ///< Unknown if it reads other textures too.
};

/// Shares equal samplers, because a GPU may allow only 4,000. Thread-safe.
class SamplerPool {
 public:
  explicit SamplerPool(Gpu& gpu);
  ~SamplerPool();

  /// What an empty slot does. Vulkan has no null sampler.
  VkSampler null(const SamplerUse& use);

 private:
  friend class Sampler;
  struct State;
  std::unique_ptr<State> state_;
};

/// Thread-safe.
class Sampler final : public core::Sampler {
 public:
  Sampler(SamplerPool& pool, const core::SamplerDesc& desc);

  static const Sampler& from(const core::Sampler& sampler) { return static_cast<const Sampler&>(sampler); }

  /// It lasts as long as this sampler.
  VkSampler handle(const SamplerUse& use) const;
  bool hasBorder() const;

 private:
  SamplerPool& pool_;
  /// By comparison and integer, for views that need no border of their own.
  mutable std::array<std::atomic<VkSampler>, 4> plain_{};
  /// What this sampler holds of the pool, whose lock guards it.
  mutable std::vector<std::shared_ptr<const VkSampler>> held_;
};

}  // namespace weft::vulkan
