// The adapter's views and samplers, and the numbers in them that sampling routines read at run time.
#pragma once

#include <array>
#include <memory>

#include "core/sampler.h"
#include "core/view.h"

namespace weft::cpu::texture {

/// Texel coordinates and levels of detail are fixed point with this fraction (§7.18.16.1).
constexpr int32_t kFractionBits = 8;
constexpr int32_t kOne = 1 << kFractionBits;
constexpr int32_t kHalf = kOne / 2;
constexpr int32_t kFractionMask = kOne - 1;

/// Room for the 15 levels of a texture 16384 texels wide, in a table that one register can hold.
constexpr uint32_t kMaxLevels = 16;

/// A table for each number, with an entry for each level. Those with axes have three tables in a row.
struct alignas(64) LevelTables {
  std::array<float, 3 * size_t{kMaxLevels}>
      scale;  ///< Each edge in fixed-point steps, of which a texel has kOne.
  std::array<int32_t, 3 * size_t{kMaxLevels}> span;  ///< The same as integers.
  std::array<uint32_t, kMaxLevels> rowPitch;
  std::array<uint32_t, kMaxLevels> slicePitch;
  std::array<uint32_t, kMaxLevels> offset;  ///< From ViewData::texels.
};

struct ViewData {
  std::array<float, 4> derivativeScale;  ///< Width, width, height, height of the first level.
  std::array<float, 3> size;             ///< Of the first level.
  std::array<float, 2> texelSize;        ///< One over the width and height.
  const uint8_t* texels;                 ///< The first level of the first slice.
  uint32_t arrayPitch;
  uint32_t layerCount;  ///< Array slices, whole cubes, or a buffer's elements.
  uint32_t levelCount;
  uint32_t sampleCount;  ///< A level's samples are its slices.
  int32_t minLod;        ///< The resource clamp, in fixed point from the view's first level.
  int32_t maxLod;
  LevelTables levels;
};

/// The levels of detail are in fixed-point steps.
struct SamplerData {
  float lodBias;
  float minLod;
  float maxLod;
  float minorAxisFloor;  ///< 1 / MaxAnisotropy squared.
  float maxAnisotropy;
  std::array<float, 4> borderColor;
};

class DecodedCopy;

class View final : public core::ShaderView {
 public:
  /// Throws Error if the view spans more than 32-bit offsets reach.
  View(core::Resource& resource, const core::ShaderViewDesc& desc);

  /// Brings the decoded copy of a block-compressed resource up to date first.
  const ViewData& currentData() const;

  /// Whether the resource clamp hides every level (§5.8.5), and whether it hides the first.
  bool isEmpty() const { return data_.minLod > data_.maxLod; }
  bool hidesFirstLevel() const { return data_.minLod >= kOne; }

 private:
  void describeTexture();

  ViewData data_{};
  std::shared_ptr<DecodedCopy> decoded_;
};

class Sampler final : public core::Sampler {
 public:
  explicit Sampler(const core::SamplerDesc& desc);
  const SamplerData& data() const { return data_; }

 private:
  SamplerData data_;
};

}  // namespace weft::cpu::texture
