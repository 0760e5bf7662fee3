// What a sampling routine is specialised on, and what its generators share.
#pragma once

#include "cpu/texture/descriptors.h"
#include "cpu/texture/sampling.h"
#include "pipeline/texture_shape.h"

namespace weft::cpu::texture {

using core::kCubeFaces;
using pipeline::shapeOf;
using pipeline::TextureShape;

/// Sample, SampleBias, SampleCompare and Lod take differences across the quad.
bool hasImplicitDerivatives(SampleKind kind);
bool isGather(SampleKind kind);
/// Dimensions and SampleCount read no texels.
bool isQuery(SampleKind kind);
bool usesSampler(SampleKind kind);

enum class Contents : uint8_t {
  Unbound,
  Hidden,  ///< By the resource clamp: every read is out of bounds (§5.8.5).
  OneLevel,
  Levels,
};

/// State that cannot affect the result keeps its default, so that routines are shared widely.
struct RoutineKey {
  format::Format format = format::Format::Unknown;
  SampleOp op;
  Contents contents = Contents::Unbound;
  std::array<core::Swizzle, 4> swizzle = {core::Swizzle::R, core::Swizzle::G, core::Swizzle::B,
                                          core::Swizzle::A};
  core::Filter minFilter = core::Filter::Point;
  core::Filter magFilter = core::Filter::Point;
  core::Filter mipFilter = core::Filter::Point;
  bool anisotropic = false;
  core::Reduction reduction = core::Reduction::Average;
  core::Comparison comparison = core::Comparison::Never;
  std::array<core::AddressMode, 3> address = {core::AddressMode::Clamp, core::AddressMode::Clamp,
                                              core::AddressMode::Clamp};

  bool operator==(const RoutineKey&) const = default;

  bool isPoint() const { return minFilter == core::Filter::Point && magFilter == core::Filter::Point; }
  bool mixesFilters() const { return minFilter != magFilter; }
  bool hasBorder() const;

  struct Hasher {
    size_t operator()(const RoutineKey& key) const;
  };
};

/// A view reads as an empty slot through a declaration of any other dimension.
RoutineKey makeRoutineKey(const SampleOp& op, const View* view, const core::SamplerDesc& sampler);

/// The routine being generated.
struct Context {
  RoutineKey key;
  TextureShape shape;
  format::Format stored;  ///< The format in memory, which for a compressed view is that of the decoded copy.
  uint32_t width;
  jit::Ptr<const ViewData> view;
  jit::Ptr<const SamplerData> sampler;
};

}  // namespace weft::cpu::texture
