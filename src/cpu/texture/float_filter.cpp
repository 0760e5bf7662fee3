// The general filter.
#include "cpu/texture/float_filter.h"

#include "base/bits.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/texture/tap_decoding.h"
#include "format/color.h"
#include "format/texel.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using format::NumericType;

/// The two texel indices of a kernel along one axis, before addressing. A point filter has only the first.
using IndexPair = std::array<Int, 2>;

Mask isOutside(Int index, Int size) { return as<UInt>(index) >= as<UInt>(size); }

Color selectColor(Mask condition, const Color& ifTrue, const Color& ifFalse) {
  Color color;
  for (size_t c = 0; c < color.size(); ++c) color[c] = select(condition, ifTrue[c], ifFalse[c]);
  return color;
}

Color fetchTexel(const Context& context, UInt offset) {
  return unpackForFiltering(context.stored, fetchWords(context, offset, texelWordCount(context.stored)));
}

Float clampToChannel(Float value, const format::FormatInfo& row, size_t c) {
  const format::Channel channel = row.channels[c];
  if (channel.type == NumericType::Float && channel.bits == 32) return value;
  const auto [low, high] = format::borderRange(row, c);
  const Float clamped = select(isNan(value), Float(0), clamp(value, low, high));
  if (channel.type == NumericType::Uint) return as<Float>(to<UInt>(clamped));
  return channel.type == NumericType::Sint ? as<Float>(to<Int>(clamped)) : clamped;
}

/// §7.18.9.1: clamped to the format's range, in the channels that the format has.
Color borderColor(const Context& context) {
  const format::FormatInfo& row = format::info(context.key.format);
  Color color;
  for (uint32_t c = 0; c < color.size(); ++c) {
    const Float given = (context.sampler[&SamplerData::borderColor] + c).load();
    color[c] = row.channels[c].present() ? clampToChannel(given, row, c)
                                         : as<Float>(UInt(format::defaultTexel(context.stored)[c]));
  }
  return color;
}

Color compareIfAsked(const Context& context, const Location& location, const Color& texel) {
  return context.key.reduction == core::Reduction::Comparison ? compare(context, location.reference, texel[0])
                                                              : texel;
}

std::vector<Color> fetchAddressed(const Context& context, const Location& location, const Level& level,
                                  const std::array<IndexPair, 3>& indices) {
  UInt base = level.offset() + location.layerOffset;
  if (context.shape.cube) base = base + as<UInt>(location.face) * context.view[&ViewData::arrayPitch].load();
  std::vector<Color> texels(context.key.isPoint() ? 1 : 1U << context.shape.axes);
  for (uint32_t tap = 0; tap < texels.size(); ++tap) {
    UInt offset = base;
    Mask outside = false;
    for (uint32_t axis = context.shape.axes; axis-- > 0;) {
      const Int index = indices[axis][tap >> axis & 1];
      offset =
          offset + as<UInt>(applyAddressMode(context, axis, index, level.size(axis))) * level.pitch(axis);
      if (context.key.address[axis] == core::AddressMode::Border)
        outside = outside | isOutside(index, level.size(axis));
    }
    const Color texel = fetchTexel(context, offset);
    texels[tap] =
        compareIfAsked(context, location,
                       context.key.hasBorder() ? selectColor(outside, borderColor(context), texel) : texel);
  }
  return texels;
}

/// Gives the tap that has no texel the mean of the other three (§7.18.12).
void fillCorners(const Context& context, std::vector<Color>& texels, const std::array<Mask, 4>& isCorner) {
  const ColorVariable mean(context.width);
  const auto average = [&] {
    // The corner tap read a copy of its neighbour in the same column, which serves as the base.
    Color base = texels[0], across = texels[1], diagonal = texels[3];
    for (uint32_t tap = 1; tap < texels.size(); ++tap) {
      base = selectColor(isCorner[tap], texels[tap], base);
      across = selectColor(isCorner[tap], texels[tap ^ 1], across);
      diagonal = selectColor(isCorner[tap], texels[tap ^ 3], diagonal);
    }
    mean.set(reduce(context, reduce(context, across, diagonal, 0.5F), base, 1.0F / 3));
  };
  ifThen(any(isCorner[0] | isCorner[1] | isCorner[2] | isCorner[3]), average, Likelihood::Unlikely);
  for (uint32_t tap = 0; tap < texels.size(); ++tap)
    texels[tap] = selectColor(isCorner[tap], mean.get(), texels[tap]);
}

std::vector<Color> fetchSeamless(const Context& context, const Location& location, const Level& level,
                                 const std::array<IndexPair, 3>& indices) {
  constexpr uint32_t kTaps = 4;
  const Int size = level.size(0);
  const auto texelOf = [&](uint32_t tap) {
    return CubeTexel{location.face, indices[0][tap & 1], indices[1][tap >> 1]};
  };
  const auto offsetOf = [&](const CubeTexel& texel) {
    return level.offset() + location.layerOffset +
           as<UInt>(texel.face) * context.view[&ViewData::arrayPitch].load() +
           as<UInt>(texel.y) * level.pitch(1) + as<UInt>(texel.x) * level.pitch(0);
  };

  std::vector<Variable<uint32_t>> offsets;
  std::array<Mask, kTaps> isCorner;
  for (uint32_t tap = 0; tap < kTaps; ++tap) {
    const CubeTexel texel = texelOf(tap);
    offsets.emplace_back(offsetOf(texel));
    isCorner[tap] = isOutside(texel.x, size) & isOutside(texel.y, size);
  }
  const auto fold = [&] {
    for (uint32_t tap = 0; tap < kTaps; ++tap) offsets[tap].set(offsetOf(foldOverEdge(texelOf(tap), size)));
  };
  ifThen(any((min(indices[0][0], indices[1][0]) < 0) | (max(indices[0][1], indices[1][1]) >= size)), fold,
         Likelihood::Unlikely);

  std::vector<Color> texels(kTaps);
  for (uint32_t tap = 0; tap < kTaps; ++tap)
    texels[tap] = compareIfAsked(context, location, fetchTexel(context, offsets[tap].get()));
  if (!format::info(context.stored).isInteger()) fillCorners(context, texels, isCorner);
  return texels;
}

Color filterKernel(const Context& context, const Location& location, const Level& level) {
  if (loadsPairs(context)) return filterPairs(context, location, placeKernel(context, location, level));
  Kernel kernel = fetchKernel(context, location, level);
  for (uint32_t axis = 0, count = kernel.texels.size() / 2; count > 0; ++axis, count /= 2) {
    for (uint32_t i = 0; i < count; ++i)
      kernel.texels[i] = reduce(context, kernel.texels[2 * i], kernel.texels[2 * i + 1], kernel.weight[axis]);
  }
  return kernel.texels[0];
}

/// A row's two texels as the filter weighs them. Normalised depths are compared as codes, which spares a
/// division.
std::array<Color, 2> decodeRow(const Context& context, const Location& location,
                               const std::array<TexelWords, 2>& words) {
  const format::Channel red = format::info(context.stored).channels[0];
  std::array<Color, 2> texels = unpackPair(context.stored, words);
  const auto code = [&](UInt word) { return to<Float>(as<Int>(word >> red.offset & lowBits(red.bits))); };
  for (uint32_t i = 0; i < texels.size(); ++i) {
    texels[i] = location.storedReference.isSet()
                    ? compare(context, code(location.storedReference), code(words[i][0]))
                    : compareIfAsked(context, location, texels[i]);
  }
  return texels;
}

/// Whether a texel of weight zero could reach the result, as a NaN or an extreme.
bool leaksAtWeightZero(const Context& context) {
  const core::Reduction reduction = context.key.reduction;
  if (reduction == core::Reduction::Average)
    return format::info(context.key.format).type() == NumericType::Float;
  return reduction != core::Reduction::Comparison;
}

Float reduceChannel(const Context& context, Float a, Float b, Float weight) {
  const core::Reduction reduction = context.key.reduction;
  if (reduction == core::Reduction::Minimum) return select(isNan(b), a, min(a, b));
  if (reduction == core::Reduction::Maximum) return select(isNan(b), a, max(a, b));
  if (reduction == core::Reduction::Comparison ||
      format::info(context.key.format).type() != NumericType::Float)
    return mulAdd(b - a, weight, a);
  // A difference would overflow, and turn infinities into NaN.
  return select(a == b, a, mulAdd(b, weight, a * (1.0F - weight)));
}

}  // namespace

Color reduce(const Context& context, const Color& a, const Color& b, Float weight) {
  Color color;
  for (size_t c = 0; c < color.size(); ++c) color[c] = reduceChannel(context, a[c], b[c], weight);
  return color;
}

Color compare(const Context& context, Float reference, Float red) {
  using enum core::Comparison;
  Mask passes = context.key.comparison == Always;
  switch (context.key.comparison) {
    case Less: passes = reference < red; break;
    case Equal: passes = reference == red; break;
    case LessEqual: passes = reference <= red; break;
    case Greater: passes = reference > red; break;
    case NotEqual: passes = reference != red; break;
    case GreaterEqual: passes = reference >= red; break;
    default: break;
  }
  const Float result = select(passes, Float(1), 0.0F);
  return {result, result, result, result};
}

Kernel fetchKernel(const Context& context, const Location& location, const Level& level) {
  Kernel kernel;
  std::array<IndexPair, 3> indices;
  for (uint32_t axis = 0; axis < context.shape.axes; ++axis) {
    const Int centre = kernelCentre(context, location, level, axis);
    const Int start = context.key.isPoint() ? centre : centre - kHalf;
    // At weight zero a filter reads its first texel twice, so that the next cannot leak a NaN or an extreme.
    const Int end = start + (isGather(context.key.op.kind) ? kOne : kOne - 1);
    indices[axis] = {start >> kFractionBits, end >> kFractionBits};
    kernel.weight[axis] = to<Float>(start & kFractionMask) * (1.0F / kOne);
  }
  const auto fetch = context.shape.cube && !context.key.isPoint() ? fetchSeamless : fetchAddressed;
  kernel.texels = fetch(context, location, level, indices);
  return kernel;
}

Color filterPairs(const Context& context, const Location& location, const PairedKernel& kernel) {
  const auto fraction = [&](uint32_t axis) { return kernel.start[axis] & kFractionMask; };
  const auto weight = [&](uint32_t axis) { return to<Float>(fraction(axis)) * (1.0F / kOne); };
  const auto blendRow = [&](uint32_t row, std::array<Color, 2> texels) {
    for (uint32_t i = 0; context.key.hasBorder() && i < texels.size(); ++i) {
      texels[i] = selectColor(kernel.isBorder(0, i) | kernel.isBorder(1, row),
                              compareIfAsked(context, location, borderColor(context)), texels[i]);
    }
    return reduce(context, texels[0], texels[1], weight(0));
  };
  if (context.key.reduction == core::Reduction::Average && tabulatesSrgb(context.stored, context.width)) {
    const std::array<Color, 4> texels = unpackSrgbKernels(context.stored, loadWordKernels(context, kernel));
    return reduce(context, blendRow(0, {texels[0], texels[1]}), blendRow(1, {texels[2], texels[3]}),
                  weight(1));
  }

  const auto filterRow = [&](uint32_t row) {
    std::array<TexelWords, 2> words = loadRow(context, kernel, row);
    for (uint32_t i = 0; leaksAtWeightZero(context) && i < texelWordCount(context.stored); ++i)
      words[1][i] = select(fraction(0) == 0, words[0][i], words[1][i]);
    return blendRow(row, decodeRow(context, location, words));
  };
  const ColorVariable color(context.width);
  color.set(filterRow(0));
  // A pass between images of one size seldom weights the lower row.
  ifThen(
      any(fraction(1) != 0), [&] { color.set(reduce(context, color.get(), filterRow(1), weight(1))); },
      Likelihood::Likely);
  return color.get();
}

Color filterFloat(const Context& context, const Location& location, const Level& level, const TapLine& taps) {
  if (!context.key.anisotropic) return filterKernel(context, location, level);
  // A running mean, unlike a sum, stays between the taps.
  const ColorVariable mean(context.width);
  const Variable done(Int(0));
  doWhile([&] {
    const Int tap = done.get();
    const Color color = filterKernel(context, locationOfTap(location, taps, tap), level);
    const Color merged =
        selectColor(tap == 0, color, reduce(context, mean.get(), color, 1.0F / to<Float>(tap + 1)));
    mean.set(selectColor(tap < taps.count, merged, mean.get()));
    done.set(tap + 1);
    return any(tap + 1 < taps.count);
  });
  return mean.get();
}

}  // namespace weft::cpu::texture
