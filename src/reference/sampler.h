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

/// How far one pixel reaches along the screen's x and y, in texels of the view's top level.
struct PixelFootprint {
  std::array<double, 3> x{};
  std::array<double, 3> y{};
};

struct Ellipse {
  double major;  ///< Lengths in texels.
  double minor;
  std::array<double, 2> direction;  ///< Of the major axis; a unit vector unless the ellipse is a circle.
};

/// The request has gradients.
PixelFootprint measureFootprint(const core::ShaderView& view, const SampleRequest& request);
Ellipse fitEllipse(const PixelFootprint& footprint);

struct LevelOfDetail {
  float unbiased = 0;   ///< From the gradients alone.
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
  std::array<int64_t, 3> unwrapped{};  ///< The position before the address modes.
};

/// The three steps, for a texture view whose resource clamp leaves it a level. No tap has zero weight.
LevelOfDetail chooseLevelOfDetail(const core::ShaderView& view, const core::SamplerDesc& sampler,
                                  const SampleRequest& request);
std::vector<Tap> chooseTaps(const core::ShaderView& view, const core::SamplerDesc& sampler,
                            const SampleRequest& request, const LevelOfDetail& lod);
Register filterTaps(const core::ShaderView& view, const core::SamplerDesc& sampler,
                    const SampleRequest& request, const std::vector<Tap>& taps);

/// One tap's value, after the swizzle or the comparison.
Register readTap(const core::ShaderView& view, const core::SamplerDesc& sampler, const SampleRequest& request,
                 const Tap& tap);

/// The taps behind each component of a gather: one, or three at a cube's corner.
std::array<std::vector<Tap>, 4> chooseGatherTaps(const core::ShaderView& view,
                                                 const core::SamplerDesc& sampler,
                                                 const SampleRequest& request);

/// sample, sample_b, sample_d, sample_l, sample_c and sample_c_lz.
Register sample(const core::ShaderView* view, const core::SamplerDesc& sampler, const SampleRequest& request);

/// The gather4 family: `channel` of the four bilinear taps on the view's top level.
Register gather(const core::ShaderView* view, const core::SamplerDesc& sampler, const SampleRequest& request,
                uint32_t channel);

/// lod: (clamped, unclamped, 0, 0).
Register queryLod(const core::ShaderView* view, const core::SamplerDesc& sampler,
                  const SampleRequest& request);

}  // namespace weft::reference
