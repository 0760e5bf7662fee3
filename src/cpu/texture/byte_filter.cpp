// The filter for RGBA8 and its kin. Each row of a kernel is one 64-bit load. The 16 bytes of a kernel are
// regrouped into a word for each channel, and two multiply-add instructions then do that channel's whole
// filter:
//
//   bytes   upper left, lower left, upper right, lower right   each code - 128
//   words   left, right                                        times vertical weights that sum to 256
//   dword   sum                                                times horizontal weights that sum to 3 * 256
//
// Nothing is rounded. The factor 3 lets one multiplication turn the sum for a constant code c into exactly c
// / 255.
#include "cpu/texture/byte_filter.h"

#include "core/limits.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/jit/packed.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using core::AddressMode;

constexpr uint32_t kQuad = 4;
constexpr uint32_t kTexelBytes = 4;
constexpr int32_t kHorizontalFactor = 3;
constexpr int32_t kWeightSum = kHorizontalFactor * kOne * kOne;
constexpr int32_t kCodeBias = 128;
constexpr float kLargestCode = 255;

/// For each byte of a texel, a word in each lane.
using Sums = std::array<Int, kTexelBytes>;

/// Element k holds the kernels of every quad's lane k: upper left, upper right, lower left, lower right.
using Kernels = std::array<Float, kQuad>;

/// Where the kernel starts along one axis, in fixed point. It is right if the kernel lies inside the level;
/// if not, it is some position outside, which spares the checks that kernelCentre makes.
Int startIfInside(const Context& context, const Location& location, const Level& level, uint32_t axis) {
  const AddressMode mode = context.key.address[axis];
  const Float u = location.coordinates[axis];
  const bool isPlain =
      !context.key.op.hasOffset && !context.key.mixesFilters() && mode != AddressMode::Mirror;
  Int centre = isPlain ? roundToInt((mode == AddressMode::Wrap ? u - floor(u) : u) * level.scale(axis))
                       : kernelCentre(context, location, level, axis);
  // Mirroring the position gives what mirroring both taps gives.
  if (mode == AddressMode::Mirror) centre = min(centre, level.span(axis) * 2 - centre);
  return centre - kHalf;
}

Kernels loadInside(const Context& context, const Location& location, const Level& level, Int x, Int y) {
  const UInt row = as<UInt>(y) >> kFractionBits, column = as<UInt>(x) >> kFractionBits;
  const std::vector<UInt> texels =
      scalars(row * level.rowTexels() + (column + location.layerOffset / kTexelBytes));
  const auto loadPair = [&](uint32_t lane, bool lower) {
    const Ptr<const LevelData> data = level.ofLane(lane);
    Ptr<const uint8_t> first = context.view[&ViewData::texels].load() + data[&LevelData::offset].load();
    if (lower) first = first + data[&LevelData::rowPitch].load();
    return (first.cast<const uint32_t>() + texels[lane]).cast<const double>().load();
  };
  Kernels kernels;
  for (uint32_t k = 0; k < kQuad; ++k)
    kernels[k] =
        as<Float>(generate(context.width / 2, [&](int i) { return loadPair(i / 2 * kQuad + k, i & 1); }));
  return kernels;
}

/// Addresses and loads each texel alone, in a loop that keeps this rare path short.
Kernels loadAcrossEdges(const Context& context, const Location& location, const Level& level, Int x, Int y) {
  const Ptr<uint32_t> taps = stackArray<uint32_t>(kQuad * context.width);
  const auto offsetAlong = [&](uint32_t axis, Int start, Int next) {
    return as<UInt>(applyAddressMode(context, axis, (start >> kFractionBits) + next, level.size(axis))) *
           level.pitch(axis);
  };
  forLoop(0, kQuad, 1, [&](Int tap) {
    const UInt offset =
        level.offset() + location.layerOffset + offsetAlong(1, y, tap >> 1) + offsetAlong(0, x, tap & 1);
    (taps + tap * context.width).store(fetchWords(context, offset, 1)[0]);
  });
  const auto read = [&](uint32_t tap) { return as<Float>((taps + tap * context.width).load(context.width)); };
  return transposeQuads({read(0), read(1), read(2), read(3)});
}

/// The sums for codes less kCodeBias; 0 in lanes that are not active.
Sums weigh(const Kernels& kernels, Int x, Int y, Mask active) {
  constexpr int kKernelBytes = kQuad * kTexelBytes;
  constexpr int kTapOrder[] = {0, 2, 1, 3};
  Kernels regrouped;
  for (uint32_t k = 0; k < kQuad; ++k) {
    const Byte codes = as<Byte>(kernels[k]) ^ kCodeBias;
    regrouped[k] = as<Float>(shuffle(codes, codes, codes.lanes(), [&](int i) {
      return i / kKernelBytes * kKernelBytes + kTapOrder[i % kQuad] * kTexelBytes + i / kQuad % kTexelBytes;
    }));
  }
  const std::array<Float, kTexelBytes> channels = transposeQuads(regrouped);

  // The upper weight can be 256, which no byte holds. So it is 255 - fraction, and the upper texel is added
  // once more.
  const Byte fractions = shuffle(as<Byte>(y), as<Byte>(y), y.lanes() * 4, [](int i) { return i & ~3; });
  const Byte vertical = as<Byte>(as<UShort>(fractions) ^ 0x00FF);
  const Byte upperOnly = as<Byte>(splat(UShort(1), y.lanes() * 2));
  // The product puts the fraction in the upper half and subtracts it from the lower.
  const Int horizontal =
      select(active, (x & kFractionMask) * (kHorizontalFactor * 0xFFFF) + kHorizontalFactor * kOne, 0);
  Sums sums;
  for (uint32_t c = 0; c < kTexelBytes; ++c) {
    const SByte codes = as<SByte>(channels[c]);
    sums[c] = multiplyAddPairs(multiplyAddPairs(vertical, codes) + multiplyAddPairs(upperOnly, codes),
                               as<Short>(horizontal));
  }
  return sums;
}

/// Negative where a kernel that starts here is not wholly inside the level.
Int margin(const Level& level, uint32_t axis, Int start) { return start | (level.lastInside(axis) - start); }

/// Four vectors that change in branches or loops.
template <typename T>
class Four {
 public:
  using Values = std::array<Value<T>, 4>;
  explicit Four(uint32_t width)
      : parts_{Variable<T>(width, 0), Variable<T>(width, 0), Variable<T>(width, 0), Variable<T>(width, 0)} {}
  Values get() const { return {parts_[0].get(), parts_[1].get(), parts_[2].get(), parts_[3].get()}; }
  void set(const Values& values) const {
    for (size_t i = 0; i < values.size(); ++i) parts_[i].set(values[i]);
  }

 private:
  std::array<Variable<T>, 4> parts_;
};

/// Kernels that are loaded and wait to be weighed.
class KernelStash {
 public:
  explicit KernelStash(uint32_t capacity) : stash_(capacity) {}

  void put(Int place, const Kernels& kernels, Int x, Int y) {
    stash_.put(place, kernels[0], kernels[1], kernels[2], kernels[3], x, y);
  }

  Sums weighed(Int place, Mask active) const {
    Kernels kernels;
    Int x, y;
    stash_.take(place, kernels[0], kernels[1], kernels[2], kernels[3], x, y);
    return weigh(kernels, x, y, active);
  }

 private:
  Stash stash_;
};

/// `exactStart` gives an axis's start for kernels that cross an edge, for which x and y may be anything
/// outside.
void loadKernels(const Context& context, const Location& location, const Level& level, Int x, Int y,
                 const std::function<Int(uint32_t axis)>& exactStart, KernelStash& stash, Int place) {
  const auto inside = [&] { stash.put(place, loadInside(context, location, level, x, y), x, y); };
  const auto acrossEdges = [&] {
    const Int exactX = exactStart(0), exactY = exactStart(1);
    stash.put(place, loadAcrossEdges(context, location, level, exactX, exactY), exactX, exactY);
  };
  ifElse(any((margin(level, 0, x) | margin(level, 1, y)) < 0), acrossEdges, inside, Likelihood::Unlikely);
}

Level levelOf(const Context& context, const Footprint& footprint, Int second) {
  const Int rounding = context.key.mipFilter == core::Filter::Point ? kHalf : second * (kOne - 1);
  return {context, (footprint.lod + rounding) >> kFractionBits, footprint.sameInQuad};
}

Mask needsSecondLevel(const Context& context, const Footprint& footprint) {
  return context.key.mipFilter == core::Filter::Linear ? any((footprint.lod & kFractionMask) != 0) : false;
}

/// The weighted sums of the codes themselves, in the order red, green, blue, alpha.
Color unbiased(const Context& context, const Sums& sums, Int tapCount) {
  Color color;
  for (uint32_t c = 0; c < color.size(); ++c) {
    color[c] = to<Float>(sums[format::info(context.stored).channels[c].offset / 8] +
                         tapCount * (kCodeBias * kWeightSum));
  }
  return color;
}

Color blendLevels(const Footprint& footprint, Color finer, const Color& coarser) {
  const Float weight = to<Float>(footprint.lod & kFractionMask) * (1.0F / kOne);
  for (uint32_t c = 0; c < finer.size(); ++c) finer[c] = mulAdd(coarser[c] - finer[c], weight, finer[c]);
  return finer;
}

Color normalised(const Context& context, Color color, const TapLine& taps) {
  constexpr float kFullScale = kLargestCode * kWeightSum;
  for (Float& channel : color)
    channel =
        context.key.anisotropic ? channel / (to<Float>(taps.count) * kFullScale) : channel * (1 / kFullScale);
  if (!format::info(context.stored).channels[3].present()) color[3] = 1.0F;
  return color;
}

/// Walks the line of taps in fixed point, so that a tap's address is one addition away from the last one's.
Sums filterTapLine(const Context& context, const Location& location, const Level& level,
                   const TapLine& taps) {
  // Steps have extra fraction bits, lest their error add up. The longest still cannot overflow in 16 taps.
  constexpr int32_t kStepBits = 6;
  constexpr float kLongestStep = 1 << 26;
  std::array<Int, 2> centre, step, first;
  for (uint32_t axis = 0; axis < centre.size(); ++axis) {
    centre[axis] = kernelCentre(context, location, level, axis) - kHalf;
    step[axis] = roundToInt(
        clamp(taps.step[axis] * level.scale(axis) * (1 << kStepBits), -kLongestStep, kLongestStep));
    first[axis] = (1 << (kStepBits - 1)) - (step[axis] * (taps.count - 1) >> 1);
  }

  KernelStash kernels(core::kMaxAnisotropy);
  const Variable count(Int(0)), xTravel(first[0]), yTravel(first[1]);
  doWhile([&] {
    const std::array start = {centre[0] + (xTravel.get() >> kStepBits),
                              centre[1] + (yTravel.get() >> kStepBits)};
    loadKernels(
        context, location, level, start[0], start[1], [&](uint32_t axis) { return start[axis]; }, kernels,
        count.get());
    xTravel.set(xTravel.get() + step[0]);
    yTravel.set(yTravel.get() + step[1]);
    count.set(count.get() + 1);
    return any(count.get() < taps.count);
  });

  const Four<int32_t> totals(context.width);
  forLoop(0, count.get(), 1, [&](Int tap) {
    Sums sums = kernels.weighed(tap, tap < taps.count);
    for (uint32_t c = 0; c < kTexelBytes; ++c) sums[c] = sums[c] + totals.get()[c];
    totals.set(sums);
  });
  return totals.get();
}

Color filterAnisotropic(const Context& context, const Lookup& lookup) {
  const Footprint& footprint = lookup.footprint;
  const Four<float> color(context.width);
  forLoop(0, 1 + to<Int>(needsSecondLevel(context, footprint)), 1, [&](Int second) {
    const Sums sums =
        filterTapLine(context, lookup.location, levelOf(context, footprint, second), footprint.taps);
    const Color level = unbiased(context, sums, footprint.taps.count);
    ifElse(
        second == 0, [&] { color.set(level); },
        [&] { color.set(blendLevels(footprint, color.get(), level)); });
  });
  return normalised(context, color.get(), footprint.taps);
}

}  // namespace

bool canFilterBytes(const Context& context) {
  const format::FormatInfo& row = format::info(context.stored);
  const RoutineKey& key = context.key;
  return row.blockBytes == kTexelBytes && row.channels[0].bits == 8 &&
         row.type() == format::NumericType::Unorm && !row.srgb && context.shape.coordinates() == 2 &&
         key.reduction == core::Reduction::Average && !key.isPoint() && !key.hasBorder();
}

void filterBytes(const Context& context, const Batch& batch, const std::function<Lookup(Int)>& lookupOf,
                 const std::function<void(Int, const Color&)>& finish) {
  if (context.key.anisotropic) {
    batch.forEach([&](Int vector) { finish(vector, filterAnisotropic(context, lookupOf(vector))); });
    return;
  }

  const bool blends = context.key.mipFilter == core::Filter::Linear;
  std::array kernels = {KernelStash(batch.capacity), KernelStash(batch.capacity)};
  batch.forEach([&](Int vector) {
    const Lookup lookup = lookupOf(vector);
    const Location& location = lookup.location;
    const auto load = [&](int32_t second) {
      const Level level = levelOf(context, lookup.footprint, second);
      loadKernels(
          context, location, level, startIfInside(context, location, level, 0),
          startIfInside(context, location, level, 1),
          [&](uint32_t axis) { return kernelCentre(context, location, level, axis) - kHalf; },
          kernels[second], vector);
    };
    load(0);
    if (blends) ifThen(needsSecondLevel(context, lookup.footprint), [&] { load(1); });
  });

  batch.forEach([&](Int vector) {
    const Footprint footprint = lookupOf(vector).footprint;
    const auto sumsOf = [&](int32_t second) {
      return unbiased(context, kernels[second].weighed(vector, true), 1);
    };
    const Four<float> color(context.width);
    color.set(sumsOf(0));
    if (blends)
      ifThen(needsSecondLevel(context, footprint),
             [&] { color.set(blendLevels(footprint, color.get(), sumsOf(1))); });
    finish(vector, normalised(context, color.get(), footprint.taps));
  });
}

}  // namespace weft::cpu::texture
