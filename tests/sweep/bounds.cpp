// Follows §7.18 with intervals in the place of numbers.
#include "sweep/bounds.h"

#include <fmt/format.h>

#include <optional>

#include "sweep/cube.h"

namespace weft::test::sweep {
namespace {

/// Coordinates and levels of detail keep at least eight fraction bits (§7.18.16.1).
constexpr double kFixedStep = 1.0 / 256;
/// Of a conversion to fixed point (§3.2.4.1) or to a normalised format (§3.2.3.6), in steps.
constexpr double kConversionError = 0.6;
/// §7.18.11 names no precision for its logarithm, so it gets that of its result.
constexpr double kLogarithmError = (kConversionError + 0.5) * kFixedStep;
/// Weights may be processed in less than float32 (§7.18.8), so their products may be rounded like the
/// weights.
constexpr double kWeightError = kFixedStep / 2;
/// Each interpolation has at least the format's precision (§7.18.16.2). In floats it is three operations
/// (§3.1).
constexpr double kFloatLerpError = 1.5;
/// Range reduction and scaling round once each in float32 (§7.18.6), and a cube's projection three times
/// more.
constexpr double kScalingError = 0x1p-23;
constexpr double kProjectionError = 0x1p-22;

/// A number that eight fraction bits can hold has no other within the tolerance.
Range toFixed(double value, double earlierError = 0) {
  const bool exact = value / kFixedStep == std::floor(value / kFixedStep);
  return Range::around(value, exact ? 0 : kConversionError * kFixedStep + earlierError);
}

/// The ends and the whole numbers between them, which is where an interpolation has its extremes.
std::vector<double> turningPoints(const Range& range) {
  std::vector<double> points = {range.low};
  for (auto i = static_cast<int32_t>(std::floor(range.low)) + 1; i < range.high; ++i) points.push_back(i);
  if (range.width() > 0) points.push_back(range.high);
  return points;
}

/// §7.18.9. Nothing means the border.
std::optional<int32_t> address(int32_t i, int32_t size, D3D11_TEXTURE_ADDRESS_MODE mode) {
  if (i >= 0 && i < size) return i;
  const int32_t folded = i < 0 ? -i - 1 : i;
  switch (mode) {
    case D3D11_TEXTURE_ADDRESS_WRAP: return i < 0 ? size - 1 - folded % size : i % size;
    case D3D11_TEXTURE_ADDRESS_MIRROR:
      return folded / size % 2 == 0 ? folded % size : size - 1 - folded % size;
    case D3D11_TEXTURE_ADDRESS_CLAMP: return i < 0 ? 0 : size - 1;
    case D3D11_TEXTURE_ADDRESS_MIRROR_ONCE: return std::min(folded, size - 1);
    default: return std::nullopt;
  }
}

template <size_t N>
Vector toVector(const std::array<float, N>& values) {
  return {values[0], values[1], values[2]};
}

/// One level's part in a result.
struct Kernel {
  Ranges mean;
  Ranges taps;  ///< Spans all that may have a weight.
  /// The minimum of the taps that must have a weight is at most `high`, and their maximum at least `low`.
  Ranges certain;
};

class Bounder {
 public:
  Bounder(const Case& test, const Operands& operands, size_t pixel, Trace* trace)
      : test_(test),
        sampler_(test.sampler),
        operands_(operands),
        pixel_(pixel),
        input_(operands.inputs[pixel]),
        trace_(trace),
        position_(toVector(input_.at)),
        offset_(test.literalOffset()),
        border_(test.format->border(sampler_.BorderColor)) {
    if (test.offset == Offset::PerPixel) offset_ = {input_.whole[0], input_.whole[1], 0};
    if (test.isArray()) {
      // §22.4.15.
      layer_ = std::clamp(static_cast<int32_t>(std::nearbyint(input_.at[test.components()])), 0,
                          test.viewElements() - 1);
    }
    if (test.isCube()) {
      layer_ *= kCubeFaces;
      face_ = faceOf(position_);
      position_ = project(face_, position_);
    }
  }

  Ranges result() const {
    if (test_.operation == Operation::Load) return load();
    if (test_.gathers()) return gather();
    const Range lod = levelOfDetail();
    if (trace_) trace_->lod = lod;
    Ranges result;
    if (lod.low <= 0) include(result, filter(lod, D3D11_DECODE_MAG_FILTER(sampler_.Filter) != 0));
    if (lod.high > 0) include(result, filter(lod, D3D11_DECODE_MIN_FILTER(sampler_.Filter) != 0));
    return result;
  }

 private:
  bool isAnisotropic() const {
    return (sampler_.Filter & D3D11_ANISOTROPIC_FILTERING_BIT) != 0 &&
           (test_.usesQuads() || test_.operation == Operation::Grad);
  }

  Ranges stored(int32_t level, int32_t layer, const Int3& at) const {
    const Subresource& image =
        operands_.texture[(test_.firstLayer + layer) * test_.levels + test_.firstLevel + level];
    const Int3 size = test_.sizeOf(level);
    const Ranges& value = image.texels[(at[2] * size[1] + at[1]) * size[0] + at[0]];
    if (trace_) {
      const TexelFormat& format = *test_.format;
      const size_t count = texelBytes(format.view.format);
      const uint8_t* bytes =
          &image.bytes[at[2] * image.slicePitch + at[1] / format.blockHeight() * image.rowPitch +
                       at[0] / format.blockWidth() * count];
      trace_->texels.insert(fmt::format("level {} layer {} ({}) = {:.7g} {:.7g} {:.7g} {:.7g}, bytes {:02x}",
                                        level, layer, fmt::join(at, ", "), value[0].middle(),
                                        value[1].middle(), value[2].middle(), value[3].middle(),
                                        fmt::join(bytes, bytes + count, "")));
    }
    return value;
  }

  /// §22.4.6.
  Ranges load() const {
    size_t next = test_.axes();
    const int32_t layer = test_.isArray() ? input_.whole[next++] : 0;
    const int32_t level = input_.whole[next];
    const auto outside = [](int32_t i, int32_t count) { return i < 0 || i >= count; };
    if (outside(layer, test_.viewElements()) || outside(level, test_.viewLevels()))
      return test_.format->outOfBounds();
    Int3 at{};
    for (size_t axis = 0; axis < test_.axes(); ++axis) {
      at[axis] = input_.whole[axis] + offset_[axis];
      if (outside(at[axis], test_.sizeOf(level)[axis])) return test_.format->outOfBounds();
    }
    return stored(level, layer, at);
  }

  /// §22.4.19.
  Ranges compared(const Ranges& texel, bool isBorder) const {
    if (!test_.compares()) return texel;
    Range reference = Range::around(input_.scalar);
    Range red = texel[0];
    if (test_.format->view.number == Number::Unorm) {
      const double largest = std::round(1 / test_.format->step(0, {}));
      const Range scaled = (reference.clamped(0, 1) * largest).widened(kConversionError);
      reference = {std::ceil(scaled.low), std::floor(scaled.high)};
      red = isBorder ? red * largest : Range::around(std::round(red.middle() * largest));
    }
    // From 0, the bits of a comparison function stand for less, equal and greater.
    const uint32_t passing = sampler_.ComparisonFunc - D3D11_COMPARISON_NEVER;
    const uint32_t possible = (reference.low < red.high ? 1 : 0) |
                              (reference.low <= red.high && reference.high >= red.low ? 2 : 0) |
                              (reference.high > red.low ? 4 : 0);
    const Range result = {(possible & ~passing) != 0 ? 0.0 : 1.0, (possible & passing) != 0 ? 1.0 : 0.0};
    return {result, result, result, result};
  }

  /// §7.18.12.
  Ranges cubeTap(int32_t level, int32_t x, int32_t y) const {
    const int32_t size = test_.sizeOf(level)[0];
    const int32_t insideX = std::clamp(x, 0, size - 1);
    const int32_t insideY = std::clamp(y, 0, size - 1);
    if (x == insideX || y == insideY) {
      CubeTexel texel{face_, x, y};
      if (x != insideX || y != insideY) texel = acrossEdge(texel, size);
      return compared(stored(level, layer_ + texel.face, {texel.x, texel.y, 0}), false);
    }
    const Ranges three[] = {cubeTap(level, x, insideY), cubeTap(level, insideX, y),
                            cubeTap(level, insideX, insideY)};
    Ranges corner;
    // Neither §22.4.3 nor §5.9.4.5.6 says how the missing texel is made from the three.
    if (test_.operation == Operation::GatherCompare || reduction() >= Reduction::Minimum) {
      for (const Ranges& texel : three) include(corner, texel);
      return corner;
    }
    for (size_t c = 0; c < corner.size(); ++c) {
      corner[c] = (three[0][c] + three[1][c] + three[2][c]) * (1.0 / 3);
      corner[c].include((three[0][c] + three[1][c]) * 0.5);
    }
    if (test_.gathers()) {
      Ranges all;
      for (const Ranges& texel : three) include(all, texel);
      for (size_t c = 0; c < corner.size(); ++c) corner[c] = corner[c].widened(2 * lerpError(c, all));
    }
    return corner;
  }

  Ranges tap(int32_t level, Int3 at) const {
    if (test_.isCube()) return cubeTap(level, at[0], at[1]);
    const D3D11_TEXTURE_ADDRESS_MODE modes[] = {sampler_.AddressU, sampler_.AddressV, sampler_.AddressW};
    const Int3 size = test_.sizeOf(level);
    for (size_t axis = 0; axis < test_.axes(); ++axis) {
      const std::optional<int32_t> inside = address(at[axis] + offset_[axis], size[axis], modes[axis]);
      if (!inside) {
        if (trace_) trace_->texels.insert(fmt::format("level {} border", level));
        return compared(border_, true);
      }
      at[axis] = *inside;
    }
    return compared(stored(level, layer_, at), false);
  }

  /// In texels, before the offset (§7.18.7, §7.18.8).
  Range scaled(int32_t level, size_t axis, bool linear) const {
    if (axis >= test_.axes()) return Range::around(0);
    const double size = test_.sizeOf(level)[axis];
    const double value = position_[axis] * size - (linear ? 0.5 : 0);
    if (test_.isCube()) return Range::around(value, kConversionError * kFixedStep + size * kProjectionError);
    return toFixed(value, size * kScalingError * std::clamp(std::abs(position_[axis]), 1.0, 2.0));
  }

  /// Visits every texel from the floor of each range's low end to the floor of its high end.
  template <typename Visit>
  static void forTexels(const Range& u, const Range& v, const Range& w, Visit visit) {
    const auto floor = [](double value) { return static_cast<int32_t>(std::floor(value)); };
    for (int32_t z = floor(w.low); z <= floor(w.high); ++z) {
      for (int32_t y = floor(v.low); y <= floor(v.high); ++y) {
        for (int32_t x = floor(u.low); x <= floor(u.high); ++x) visit(Int3{x, y, z});
      }
    }
  }

  /// §22.4.2.
  Ranges gather() const {
    constexpr Int3 kCorners[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    Ranges result;
    forTexels(scaled(0, 0, true), scaled(0, 1, true), Range::around(0), [&](const Int3& at) {
      for (size_t i = 0; i < result.size(); ++i) {
        result[i].include(tap(0, {at[0] + kCorners[i][0], at[1] + kCorners[i][1], 0})[test_.channel]);
      }
    });
    return result;
  }

  /// §7.18.11: from no correction of the derivatives to the ideal one, since approximations of it are
  /// allowed.
  Range derivedLod(const Input& input) const {
    const Int3 size = test_.sizeOf(0);
    Vector slopes[] = {toVector(input.dx), toVector(input.dy)};
    for (Vector& slope : slopes) {
      if (test_.isCube()) {
        const int32_t face = faceOf(toVector(input.at));
        const Vector at = onFace(face, toVector(input.at));
        const Vector change = onFace(face, slope);
        const auto quotient = [&](size_t i) {
          return (at[2] * change[i] - at[i] * change[2]) / (2 * at[2] * at[2]);
        };
        slope = {quotient(0), quotient(1), 0};
      }
      for (size_t axis = 0; axis < slope.size(); ++axis) slope[axis] *= size[axis];
    }
    const double xx = dot(slopes[0], slopes[0]);
    const double yy = dot(slopes[1], slopes[1]);
    const double xy = dot(slopes[0], slopes[1]);
    const double area = std::sqrt(std::max(xx * yy - xy * xy, 0.0));
    constexpr double kShortest = 0x1p-64;
    Range lod;
    for (const double squared : {std::max(xx, yy), (xx + yy + std::hypot(xx - yy, 2 * xy)) / 2}) {
      const double major = std::max(std::sqrt(squared), kShortest);
      const double length = isAnisotropic() ? std::max(area / major, major / sampler_.MaxAnisotropy) : major;
      lod.include(Range::around(std::log2(length), kLogarithmError));
    }
    // The minor axis may be raised to one texel.
    if (isAnisotropic()) lod.high = std::max(lod.high, 0.0);
    return lod;
  }

  Range levelOfDetail() const {
    Range lod = Range::around(0);
    if (test_.operation == Operation::Grad || test_.usesQuads()) lod = derivedLod(input_);
    if (test_.usesQuads()) {
      // A quad may share one level of detail (§22.4.15), which in a cube depends on the pixel.
      for (const size_t flip : {1U, kTargetWidth, kTargetWidth + 1})
        lod.include(derivedLod(operands_.inputs[pixel_ ^ flip]));
    }
    if (test_.operation == Operation::Level || test_.operation == Operation::Bias)
      lod = lod + toFixed(input_.scalar);
    lod = lod + toFixed(sampler_.MipLODBias);
    const Range most = toFixed(sampler_.MaxLOD);
    lod = {std::min(lod.low, most.low), std::min(lod.high, most.high)};
    const auto raise = [&](const Range& least) {
      lod = {std::max(lod.low, least.low), std::max(lod.high, least.high)};
    };
    raise(toFixed(sampler_.MinLOD));
    // §5.8.3.
    if (test_.resourceClamp > 0) raise(toFixed(double{test_.resourceClamp} - test_.firstLevel));
    return lod;
  }

  Kernel pointKernel(int32_t level) const {
    Ranges taps;
    const Int3 size = test_.sizeOf(level);
    forTexels(scaled(level, 0, false), scaled(level, 1, false), scaled(level, 2, false), [&](const Int3& at) {
      include(taps, tap(level, at));
      // Only linear filters must spill over a cube's edge.
      if (test_.isCube())
        include(taps, tap(level, {std::clamp(at[0], 0, size[0] - 1), std::clamp(at[1], 0, size[1] - 1), 0}));
    });
    return {taps, taps, taps};
  }

  /// No taps or weights are specified, so all that holds is §7.18.16.3, over the box around the footprint.
  Kernel anisotropicKernel(int32_t level) const {
    const auto span = [&](size_t axis) {
      const double reach =
          (std::abs(input_.dx[axis]) + std::abs(input_.dy[axis])) / 2 * test_.sizeOf(level)[axis];
      return scaled(level, axis, true).widened(reach) + Range{0, 1};
    };
    Ranges taps;
    forTexels(span(0), span(1), Range::around(0), [&](const Int3& at) { include(taps, tap(level, at)); });
    return {taps, taps, taps};
  }

  void addInterpolation(Kernel& kernel, int32_t level, const Vector& position, double levelWeight) const {
    Ranges sum;
    sum.fill(Range::around(0));
    Ranges certain;
    certain.fill({-HUGE_VAL, HUGE_VAL});
    for (uint32_t corner = 0; corner < 1U << test_.axes(); ++corner) {
      Int3 at{};
      double weight = 1;
      for (size_t axis = 0; axis < test_.axes(); ++axis) {
        at[axis] = static_cast<int32_t>(std::floor(position[axis]) + (corner >> axis & 1));
        weight *= 1 - std::abs(position[axis] - at[axis]);
      }
      if (weight <= 0) continue;
      const Ranges texel = tap(level, at);
      include(kernel.taps, texel);
      for (size_t c = 0; c < sum.size(); ++c) {
        sum[c] = sum[c] + texel[c] * weight;
        if (weight * levelWeight >= kFixedStep) certain[c] = overlap(certain[c], texel[c]);
      }
    }
    include(kernel.mean, sum);
    include(kernel.certain, certain);
  }

  static Range overlap(const Range& a, const Range& b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
  }

  Kernel kernelOf(int32_t level, bool linear, double weight) const {
    if (isAnisotropic()) return anisotropicKernel(level);
    if (!linear) return pointKernel(level);
    Kernel kernel;
    for (const double w : turningPoints(scaled(level, 2, true))) {
      for (const double v : turningPoints(scaled(level, 1, true))) {
        for (const double u : turningPoints(scaled(level, 0, true)))
          addInterpolation(kernel, level, {u, v, w}, weight);
      }
    }
    return kernel;
  }

  Reduction reduction() const { return static_cast<Reduction>(sampler_.Filter >> kReductionShift); }

  double lerpError(size_t channel, const Ranges& taps) const {
    const bool isFloat = test_.format->view.number == Number::Float;
    const double error = (isFloat ? kFloatLerpError : kConversionError) *
                         test_.format->step(test_.compares() ? 0 : channel, taps);
    return std::max(error, kFloatLerpError * 0x1p-23 * taps[channel].magnitude());
  }

  /// The result at one level of detail.
  Ranges blend(double lod, bool linear) const {
    const auto finer = static_cast<int32_t>(lod);
    const double share = lod - finer;
    Kernel kernel = kernelOf(finer, linear, 1 - share);
    if (share > 0) {
      const Kernel coarser = kernelOf(finer + 1, linear, share);
      include(kernel.taps, coarser.taps);
      for (size_t c = 0; c < kernel.mean.size(); ++c) {
        kernel.mean[c] = kernel.mean[c] * (1 - share) + coarser.mean[c] * share;
        kernel.certain[c] = overlap(kernel.certain[c], coarser.certain[c]);
      }
    }
    const size_t lerps = (linear ? test_.axes() : 0) + (share > 0 ? 1 : 0);
    Ranges result;
    for (size_t c = 0; c < result.size(); ++c) {
      const Range& taps = kernel.taps[c];
      if (reduction() == Reduction::Minimum) {
        result[c] = {taps.low, kernel.certain[c].high};
      } else if (reduction() == Reduction::Maximum) {
        result[c] = {kernel.certain[c].low, taps.high};
      } else if (lerps == 0) {
        result[c] = kernel.mean[c];
      } else {
        // The errors of the weights sum to zero, so each acts on at most half the spread of the taps.
        const double weights = lerps > 1 && test_.texels != Texels::Levels
                                   ? std::ldexp(kWeightError, static_cast<int>(lerps)) * taps.width() / 2
                                   : 0;
        const double rounding = lerpError(c, kernel.taps);
        // §7.18.16.3, to the nearest value of the format.
        result[c] = overlap(kernel.mean[c].widened(weights + static_cast<double>(lerps) * rounding),
                            taps.widened(rounding));
      }
    }
    return result;
  }

  /// §7.18.10.
  Ranges filter(Range lod, bool linear) const {
    if (D3D11_DECODE_MIP_FILTER(sampler_.Filter) == D3D11_FILTER_TYPE_POINT) {
      lod = {std::floor(lod.low + 0.5), std::floor(lod.high + 0.5)};
    }
    Ranges result;
    for (const double each : turningPoints(lod.clamped(0, test_.viewLevels() - 1)))
      include(result, blend(each, linear));
    return result;
  }

  const Case& test_;
  const D3D11_SAMPLER_DESC& sampler_;
  const Operands& operands_;
  size_t pixel_;
  const Input& input_;
  Trace* trace_;
  Vector position_;  ///< Within one image.
  Int3 offset_;
  Ranges border_;
  int32_t layer_ = 0;  ///< In the view; a cube's first.
  int32_t face_ = 0;
};

}  // namespace

Ranges allowedResult(const Case& test, const Operands& operands, size_t pixel, Trace* trace) {
  return Bounder(test, operands, pixel, trace).result();
}

}  // namespace weft::test::sweep
