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

/// The sums for codes less kCodeBias; 0 in lanes that are not active.
Sums weigh(const Context& context, const PairedKernel& kernel, Mask active) {
  const WordKernels kernels = loadWordKernels(context, kernel);
  const auto& [x, y] = kernel.start;
  constexpr int kKernelBytes = kQuad * kTexelBytes;
  constexpr int kTapOrder[] = {0, 2, 1, 3};
  WordKernels regrouped;
  for (uint32_t k = 0; k < kQuad; ++k) {
    const Byte codes = as<Byte>(kernels[k]) ^ kCodeBias;
    regrouped[k] = as<Float>(shuffle(codes, codes, codes.lanes(), [&](int i) {
      return i / kKernelBytes * kKernelBytes + kTapOrder[i % kQuad] * kTexelBytes + i / kQuad % kTexelBytes;
    }));
  }
  const std::array<Float, kTexelBytes> channels = transposeQuads(regrouped);

  // No byte holds a weight of 256. But at fraction 0 both rows are the same row, so 255 and 1 do as well.
  const Byte fractions = shuffle(as<Byte>(y), as<Byte>(y), y.lanes() * 4, [](int i) { return i & ~3; });
  const Byte vertical = as<Byte>((as<UShort>(max(fractions, 1)) ^ 0x00FF) + 1);
  // The product puts the fraction in the upper half and subtracts it from the lower.
  const Int horizontal =
      select(active, (x & kFractionMask) * (kHorizontalFactor * 0xFFFF) + kHorizontalFactor * kOne, 0);
  Sums sums;
  for (uint32_t c = 0; c < kTexelBytes; ++c)
    sums[c] = multiplyAddPairs(multiplyAddPairs(vertical, as<SByte>(channels[c])), as<Short>(horizontal));
  return sums;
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

}  // namespace

bool canFilterBytes(const Context& context) {
  const format::FormatInfo& row = format::info(context.stored);
  return loadsPairs(context) && row.blockBytes == kTexelBytes && row.channels[0].bits == 8 &&
         row.type() == format::NumericType::Unorm && !row.srgb &&
         context.key.reduction == core::Reduction::Average && !context.key.hasBorder();
}

Color filterBytePairs(const Context& context, const PairedKernel& kernel) {
  return unbiased(context, weigh(context, kernel, true), 1);
}

Color filterBytes(const Context& context, const Location& location, const Level& level, const TapLine& taps) {
  if (!context.key.anisotropic) return filterBytePairs(context, placeKernel(context, location, level));

  // Taps keep more precision near the origin.
  Location centre = location;
  for (uint32_t axis = 0; axis < taps.step.size(); ++axis) {
    const Float u = location.coordinates[axis];
    if (context.key.address[axis] == AddressMode::Wrap) centre.coordinates[axis] = u - floor(u);
  }
  KernelStash kernels(core::kMaxAnisotropy);
  const Variable count(Int(0));
  doWhile([&] {
    const Int tap = count.get();
    kernels.put(tap, placeKernel(context, locationOfTap(centre, taps, tap), level));
    count.set(tap + 1);
    return any(tap + 1 < taps.count);
  });

  const Four<int32_t> totals(context.width);
  forLoop(0, count.get(), 1, [&](Int tap) {
    const PairedKernel kernel = kernels.take(tap);
    prefetchBelow(context, kernel);
    Sums sums = weigh(context, kernel, tap < taps.count);
    for (uint32_t c = 0; c < kTexelBytes; ++c) sums[c] = sums[c] + totals.get()[c];
    totals.set(sums);
  });
  return unbiased(context, totals.get(), taps.count);
}

Color normaliseBytes(const Context& context, Color sums, const TapLine& taps) {
  constexpr float kFullScale = kLargestCode * kWeightSum;
  for (Float& channel : sums)
    channel =
        context.key.anisotropic ? channel / (to<Float>(taps.count) * kFullScale) : channel * (1 / kFullScale);
  if (!format::info(context.stored).channels[3].present()) sums[3] = 1.0F;
  return sums;
}

}  // namespace weft::cpu::texture
