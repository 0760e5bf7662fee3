// Choosing taps and filtering them (§7.18.5 to §7.18.12).
#include "reference/sampler.h"

#include <algorithm>
#include <cmath>

#include "format/color.h"

namespace weft::reference {
namespace {

using core::AddressMode;

/// Texel coordinates are fixed point with exactly eight fraction bits.
constexpr int32_t kFractionBits = 8;
constexpr int32_t kOneTexel = 1 << kFractionBits;

/// Far enough outside a one-texel image that no offset (-32 to 31) brings a coordinate back.
constexpr float kFarOutside = 64;

using TexelIndex = std::array<int32_t, 3>;

/// §7.18.6. It drops whole repeats of the texture, so that the coordinate fits fixed point.
float reduceRange(float u, AddressMode mode) {
  float reduced = std::clamp(u, -kFarOutside, kFarOutside);
  if (mode == AddressMode::Wrap) reduced = u - std::floor(u);
  if (mode == AddressMode::Mirror) reduced = u - 2 * std::floor(u / 2);
  return std::isnan(reduced) ? 0 : reduced;
}

/// §7.18.9. Nothing means the border.
std::optional<int32_t> applyAddressMode(int32_t i, int32_t size, AddressMode mode) {
  const int32_t reflected = i >= 0 ? i : -1 - i;
  switch (mode) {
    case AddressMode::Wrap: return (i % size + size) % size;
    case AddressMode::Mirror: return std::min(reflected % (2 * size), 2 * size - 1 - reflected % (2 * size));
    case AddressMode::Clamp: return std::clamp(i, 0, size - 1);
    case AddressMode::MirrorOnce: return std::min(reflected, size - 1);
    case AddressMode::Border: break;
  }
  return i >= 0 && i < size ? std::optional(i) : std::nullopt;
}

uint32_t nearestLayer(float index, uint32_t count) {
  return static_cast<uint32_t>(clampNumber(std::nearbyint(index), 0, static_cast<float>(count - 1)));
}

/// The texels around a coordinate on one level, and the share of the second along each axis.
struct Cell {
  TexelIndex first{};
  std::array<double, 3> fraction{};
  std::array<int64_t, 3> dropped{};  ///< The texels in the whole repeats that reduceRange() took off.
};

/// Collects the taps of one request.
class TapFinder {
 public:
  TapFinder(const core::ShaderView& view, const core::SamplerDesc& sampler, const SampleRequest& request)
      : view_(view),
        shape_(shapeOf(view.desc().dimension)),
        modes_(sampler.address),
        offset_(request.offset),
        position_{request.coordinate[0], request.coordinate[1], request.coordinate[2]} {
    const uint32_t slices = view.desc().sliceCount;
    if (shape_.cube) {
      const CubePoint point = projectOnCube(position_);
      position_ = {point.u, point.v, 0};
      face_ = point.face;
      if (shape_.array) slice_ = kCubeFaces * nearestLayer(request.coordinate[3], slices / kCubeFaces);
      modes_.fill(AddressMode::Clamp);
      offset_ = {};
    } else if (shape_.array) {
      slice_ = nearestLayer(request.coordinate[shape_.axes], slices);
    }
  }

  /// The coordinate within one image.
  const Vector3& position() const { return position_; }

  /// §7.18.7 and §7.18.8.
  Cell locate(const Vector3& position, uint32_t level, core::Filter filter) const {
    const std::array<uint32_t, 3> size = levelSize(view_, level);
    Cell cell;
    for (uint32_t axis = 0; axis < shape_.axes; ++axis) {
      const float reduced = reduceRange(position[axis], modes_[axis]);
      const auto repeats = static_cast<int32_t>(toInteger<int32_t>(std::nearbyint(position[axis] - reduced)));
      cell.dropped[axis] = int64_t{repeats} * size[axis];
      const float scaled = reduced * static_cast<float>(size[axis] * kOneTexel);
      auto fixed = static_cast<int32_t>(std::nearbyint(scaled));
      if (filter == core::Filter::Linear) {
        fixed -= kOneTexel / 2;
        cell.fraction[axis] = static_cast<double>(fixed & (kOneTexel - 1)) / kOneTexel;
      }
      cell.first[axis] = (fixed >> kFractionBits) + offset_[axis];
    }
    return cell;
  }

  void addLevel(std::vector<Tap>& taps, const Vector3& position, uint32_t level, core::Filter filter,
                double weight) const {
    const Cell cell = locate(position, level, filter);
    for (uint32_t corner = 0; corner < 1U << shape_.axes; ++corner) {
      TexelIndex index = cell.first;
      double share = weight;
      for (uint32_t axis = 0; axis < shape_.axes; ++axis) {
        const bool second = (corner >> axis & 1) != 0;
        index[axis] += second ? 1 : 0;
        share *= second ? cell.fraction[axis] : 1 - cell.fraction[axis];
      }
      if (share > 0) addTexel(taps, cell, index, level, filter, share);
    }
  }

  /// `index` may lie outside the image.
  void addTexel(std::vector<Tap>& taps, const Cell& cell, const TexelIndex& index, uint32_t level,
                core::Filter filter, double weight) const {
    if (shape_.cube && filter == core::Filter::Linear) {
      addCubeTexel(taps, index[0], index[1], level, weight);
      return;
    }
    const std::array<uint32_t, 3> size = levelSize(view_, level);
    Tap tap = {.address = {level, slice_ + face_}, .weight = weight};
    for (uint32_t axis = 0; axis < shape_.axes; ++axis) {
      const std::optional<int32_t> inside =
          applyAddressMode(index[axis], static_cast<int32_t>(size[axis]), modes_[axis]);
      tap.address.position[axis] = inside.value_or(0);
      tap.border |= !inside;
      tap.unwrapped[axis] = cell.dropped[axis] + index[axis];
    }
    taps.push_back(tap);
  }

 private:
  /// §7.18.12.
  void addCubeTexel(std::vector<Tap>& taps, int32_t x, int32_t y, uint32_t level, double weight) const {
    const auto size = static_cast<int32_t>(levelSize(view_, level)[0]);
    const int32_t insideX = std::clamp(x, 0, size - 1);
    const int32_t insideY = std::clamp(y, 0, size - 1);
    if (x != insideX && y != insideY) {
      // Only three texels meet at a corner of the cube, and they share the weight of the fourth.
      addCubeTexel(taps, insideX, insideY, level, weight / 3);
      addCubeTexel(taps, x, insideY, level, weight / 3);
      addCubeTexel(taps, insideX, y, level, weight / 3);
      return;
    }
    CubeTexel texel = {face_, x, y};
    if (x != insideX || y != insideY) texel = crossCubeEdge(texel, size);
    const TexelAddress address = {
        level, slice_ + texel.face, {static_cast<uint32_t>(texel.x), static_cast<uint32_t>(texel.y), 0}};
    taps.push_back({.address = address, .weight = weight, .unwrapped = {x, y, 0}});
  }

  const core::ShaderView& view_;
  TextureShape shape_;
  std::array<AddressMode, 3> modes_;
  TexelOffset offset_;
  Vector3 position_;
  uint32_t slice_ = 0;  ///< A cube's first.
  uint32_t face_ = 0;
};

/// §7.18.9.1.
Register borderTexel(const format::FormatInfo& format, const std::array<float, 4>& color) {
  Register texel = format::defaultTexel(format.format);
  for (size_t c = 0; c < texel.size(); ++c) {
    if (!format.channels[c].present()) continue;
    const auto [low, high] = format::borderRange(format, c);
    const bool holdsAnything = format.type() == format::NumericType::Float && format.channels[c].bits == 32;
    const float value = holdsAnything ? color[c] : std::isnan(color[c]) ? 0 : std::clamp(color[c], low, high);
    texel[c] = format.isInteger() ? static_cast<uint32_t>(static_cast<int64_t>(value)) : asBits(value);
  }
  return texel;
}

/// §22.4.19.
Register compareTexel(const format::FormatInfo& format, core::Comparison comparison, float reference,
                      float texel) {
  const format::Channel red = format.channels[0];
  const float quantized = asFloat(format::unpackChannel(red, format::packChannel(red, asBits(reference))));
  const uint32_t result = asBits(compare(comparison, flushDenormal(quantized), flushDenormal(texel)) ? 1 : 0);
  return {result, result, result, result};
}

bool isTexture(const core::ShaderView* view) {
  return view != nullptr && shapeOf(view->desc().dimension).axes != 0;
}

bool hasNoLevel(const core::ShaderView& view) { return isClampedOff(view, view.desc().mipCount - 1); }

/// §5.8.5, §5.8.6.1.
Register clampedOffResult(const core::ShaderView& view, const core::SamplerDesc& sampler,
                          const SampleRequest& request) {
  if (request.reference)
    return compareTexel(format::info(view.desc().format), sampler.comparison, *request.reference, 0);
  return applySwizzle(view, outOfBoundsTexel(view.desc().format));
}

}  // namespace

std::vector<Tap> chooseTaps(const core::ShaderView& view, const core::SamplerDesc& sampler,
                            const SampleRequest& request, const LevelOfDetail& lod) {
  // §7.18.10.
  const double level = sampler.mipFilter == core::Filter::Point ? std::floor(lod.clamped + 0.5) : lod.clamped;
  const auto finer = static_cast<uint32_t>(level);
  const double coarserShare = level - finer;
  const core::Filter filter = lod.magnify ? sampler.magFilter : sampler.minFilter;

  const TapFinder finder(view, sampler, request);
  std::vector<Tap> taps;
  for (uint32_t probe = 0; probe < lod.probes; ++probe) {
    Vector3 position = finder.position();
    const double steps = probe - (lod.probes - 1) / 2.0;
    for (size_t axis = 0; axis < lod.probeStep.size(); ++axis) {
      position[axis] = static_cast<float>(position[axis] + steps * lod.probeStep[axis]);
    }
    finder.addLevel(taps, position, finer, filter, (1 - coarserShare) / lod.probes);
    if (coarserShare > 0) finder.addLevel(taps, position, finer + 1, filter, coarserShare / lod.probes);
  }
  return taps;
}

std::array<std::vector<Tap>, 4> chooseGatherTaps(const core::ShaderView& view,
                                                 const core::SamplerDesc& sampler,
                                                 const SampleRequest& request) {
  // Counter-clockwise from the lower left (§22.4.2).
  constexpr std::array<TexelIndex, 4> kCorners = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
  const TapFinder finder(view, sampler, request);
  const Cell cell = finder.locate(finder.position(), 0, core::Filter::Linear);
  std::array<std::vector<Tap>, 4> taps;
  for (size_t c = 0; c < taps.size(); ++c) {
    const TexelIndex index = {cell.first[0] + kCorners[c][0], cell.first[1] + kCorners[c][1], cell.first[2]};
    finder.addTexel(taps[c], cell, index, 0, core::Filter::Linear, 1);
  }
  return taps;
}

Register readTap(const core::ShaderView& view, const core::SamplerDesc& sampler, const SampleRequest& request,
                 const Tap& tap) {
  const format::FormatInfo& format = format::info(view.desc().format);
  const Register texel =
      tap.border ? borderTexel(format, sampler.borderColor) : fetchTexel(view, tap.address);
  if (request.reference)
    return compareTexel(format, sampler.comparison, *request.reference, asFloat(texel[0]));
  return applySwizzle(view, texel);
}

Register filterTaps(const core::ShaderView& view, const core::SamplerDesc& sampler,
                    const SampleRequest& request, const std::vector<Tap>& taps) {
  // Integers cannot be filtered, and what sampling them gives is undefined.
  if (format::info(view.desc().format).isInteger()) {
    return readTap(view, sampler, request, *std::ranges::max_element(taps, {}, &Tap::weight));
  }
  std::array<double, 4> result{};
  for (const Tap& tap : taps) {
    const Register texel = readTap(view, sampler, request, tap);
    const bool first = &tap == taps.data();
    for (size_t c = 0; c < result.size(); ++c) {
      const double value = flushDenormal(asFloat(texel[c]));
      switch (sampler.reduction) {
        case core::Reduction::Minimum: result[c] = first ? value : std::fmin(result[c], value); break;
        case core::Reduction::Maximum: result[c] = first ? value : std::fmax(result[c], value); break;
        default: result[c] = first ? tap.weight * value : result[c] + tap.weight * value;
      }
    }
  }
  Register bits;
  for (size_t c = 0; c < bits.size(); ++c) bits[c] = asBits(flushDenormal(static_cast<float>(result[c])));
  return bits;
}

Register sample(const core::ShaderView* view, const core::SamplerDesc& sampler,
                const SampleRequest& request) {
  if (!isTexture(view)) return {};
  if (hasNoLevel(*view)) return clampedOffResult(*view, sampler, request);
  const LevelOfDetail lod = chooseLevelOfDetail(*view, sampler, request);
  return filterTaps(*view, sampler, request, chooseTaps(*view, sampler, request, lod));
}

Register gather(const core::ShaderView* view, const core::SamplerDesc& sampler, const SampleRequest& request,
                uint32_t channel) {
  if (!isTexture(view)) return {};
  Register result;
  if (isClampedOff(*view, 0)) {
    result.fill(clampedOffResult(*view, sampler, request)[channel]);
    return result;
  }
  core::SamplerDesc averaging = sampler;
  averaging.reduction = core::Reduction::Average;

  const std::array<std::vector<Tap>, 4> corners = chooseGatherTaps(*view, sampler, request);
  for (size_t c = 0; c < result.size(); ++c) {
    const std::vector<Tap>& taps = corners[c];
    // A real texel keeps its bits; only the missing one at a cube's corner is computed.
    result[c] = (taps.size() == 1 ? readTap(*view, sampler, request, taps[0])
                                  : filterTaps(*view, averaging, request, taps))[channel];
  }
  return result;
}

Register queryLod(const core::ShaderView* view, const core::SamplerDesc& sampler,
                  const SampleRequest& request) {
  if (!isTexture(view)) return {};
  const LevelOfDetail lod = chooseLevelOfDetail(*view, sampler, request);
  return format::toTexel({hasNoLevel(*view) ? 0 : lod.clamped, lod.unclamped, 0, 0});
}

}  // namespace weft::reference
