// Texture sampling in three steps: choose a level of detail, choose the taps, filter them (§7.18).
//
// Every view is of a pipeline::HostResource; neither needs a device. A null view is an empty slot.
#pragma once

#include <optional>
#include <vector>

#include "core/sampler.h"
#include "reference/cube.h"
#include "reference/texture.h"

namespace weft::reference {

/// The change of the coordinate from one pixel to the next.
struct Gradients {
  Vector3 x{};
  Vector3 y{};
  /// Cubes: the direction at which they were taken, if it is not the sample's own. A quad shares its first
  /// lane's.
  std::optional<Vector3> origin;
};

struct SampleRequest {
  /// As the instruction has it: the position or direction, then the array index.
  std::array<float, 4> coordinate{};
  TexelOffset offset{};
  std::optional<Gradients> gradients;
  /// Added to the level that the gradients give; with none, it is the level itself.
  float lod = 0;
  /// Makes the lookup a comparison, whose result fills all four components.
  std::optional<float> reference;
};

struct LevelOfDetail {
  float unclamped = 0;  ///< With both biases.
  float clamped = 0;    ///< By the sampler, the resource and the view; a multiple of 1/256.
  bool magnify = true;
  /// Anisotropic filtering averages this many probes, `probeStep` apart in (u, v) and centred on the
  /// coordinate.
  uint32_t probes = 1;
  std::array<double, 2> probeStep{};
};

/// One texel's part in a result.
struct Tap {
  TexelAddress address;
  bool border = false;  ///< The border colour stands in for the texel.
  double weight = 0;
};

/// The three steps, for a texture view whose resource clamp leaves it a level. No tap has zero weight.
LevelOfDetail chooseLevelOfDetail(const core::ShaderView& view, const core::SamplerDesc& sampler,
                                  const SampleRequest& request);
std::vector<Tap> chooseTaps(const core::ShaderView& view, const core::SamplerDesc& sampler,
                            const SampleRequest& request, const LevelOfDetail& lod);
Register filterTaps(const core::ShaderView& view, const core::SamplerDesc& sampler,
                    const SampleRequest& request, const std::vector<Tap>& taps);

/// sample, sample_b, sample_d, sample_l, sample_c and sample_c_lz.
Register sample(const core::ShaderView* view, const core::SamplerDesc& sampler, const SampleRequest& request);

/// The gather4 family: `channel` of the four bilinear taps on the view's top level.
Register gather(const core::ShaderView* view, const core::SamplerDesc& sampler, const SampleRequest& request,
                uint32_t channel);

/// lod: (clamped, unclamped, 0, 0).
Register queryLod(const core::ShaderView* view, const core::SamplerDesc& sampler,
                  const SampleRequest& request);

}  // namespace weft::reference
