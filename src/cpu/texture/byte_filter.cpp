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
using Kernels = std::array<UInt, kQuad>;

/// Where the kernel starts along one axis, in fixed point and inside the level. Mirroring and clamping the
/// position gives the same result as doing so to both taps, so only wrapping ever separates them.
Int kernelStart(const Context& context, const Location& location, const Level& level, uint32_t axis) {
  const AddressMode mode = context.key.address[axis];
  const bool isPlain = !context.key.op.hasOffset && !context.key.mixesFilters();
  if (isPlain && mode == AddressMode::Clamp) {
    return roundToInt(
               clamp(location.coordinates[axis] * level.scale[axis], kHalf, level.scale[axis] - kHalf)) -
           kHalf;
  }
  const Int span = level.span(axis);
  const auto wrap = [&](Int position, Int period) {
    return wrapIndex(position >> kFractionBits, period >> kFractionBits, !context.key.op.hasOffset)
               << kFractionBits |
           (position & kFractionMask);
  };
  Int centre = kernelCentre(context, location, level, axis);
  if (mode == AddressMode::Wrap) {
    return isPlain ? as<Int>(min(as<UInt>(centre - kHalf), as<UInt>(centre + (span - kHalf))))
                   : wrap(centre - kHalf, span);
  }
  if (mode == AddressMode::Mirror) {
    if (!isPlain) centre = wrap(centre, span + span);
    centre = min(centre, span + span - centre);
  }
  if (mode == AddressMode::MirrorOnce) centre = max(centre, -centre);
  return clamp(centre - kHalf, 0, span - kOne);
}

Kernels loadKernels(const Context& context, UInt upper, UInt lower) {
  const Ptr<const uint8_t> texels = context.view[&ViewData::texels].load();
  const std::array rows = {scalars(upper), scalars(lower)};
  Kernels kernels;
  for (uint32_t k = 0; k < kQuad; ++k) {
    kernels[k] = as<UInt>(generate(context.width / 2, [&](int i) {
      return (texels + rows[i & 1][i / 2 * kQuad + k]).cast<const double>().load();
    }));
  }
  return kernels;
}

/// Loads the kernels, taking the right-hand texels from the rows' beginnings in lanes that wrap around.
Kernels loadWrappedKernels(const Context& context, UInt upper, UInt lower, Mask wraps, UInt rowBytes) {
  Kernels kernels = loadKernels(context, upper, lower);
  const std::array merged = {Variable(kernels[0]), Variable(kernels[1]), Variable(kernels[2]),
                             Variable(kernels[3])};
  const auto reload = [&] {
    // The second pairs begin with the right-hand texels.
    const UInt back = select(wraps, rowBytes, 0) - kTexelBytes;
    const Kernels right = loadKernels(context, upper - back, lower - back);
    for (uint32_t k = 0; k < kQuad; ++k) {
      merged[k].set(shuffle(kernels[k], right[k], context.width,
                            [&](int i) { return i & 1 ? context.width + i - 1 : i; }));
    }
  };
  ifThen(any(wraps), reload, Likelihood::Unlikely);
  return {merged[0].get(), merged[1].get(), merged[2].get(), merged[3].get()};
}

/// The sums for codes less kCodeBias; 0 in lanes that are not active.
Sums filterKernel(const Context& context, const Location& location, const Level& level, Mask active) {
  const Int x = kernelStart(context, location, level, 0);
  const Int y = kernelStart(context, location, level, 1);
  // A weight of 256 does not fit a byte. So at weight zero the upper row is read twice, and weighted 255
  // and 1.
  UInt nextY = as<UInt>(y + (kOne - 1));
  if (context.key.address[1] == AddressMode::Wrap) nextY = min(nextY, nextY - as<UInt>(level.span(1)));
  const UInt column = (as<UInt>(x) >> kFractionBits) * kTexelBytes + (level.offset + location.layerOffset);
  const UInt upper = (as<UInt>(y) >> kFractionBits) * level.pitch[1] + column;
  const UInt lower = (nextY >> kFractionBits) * level.pitch[1] + column;
  const Kernels kernels = context.key.address[0] == AddressMode::Wrap
                              ? loadWrappedKernels(context, upper, lower, x > level.span(0) - kOne,
                                                   as<UInt>(level.size(0)) * kTexelBytes)
                              : loadKernels(context, upper, lower);

  std::array<Float, kQuad> regrouped;
  for (uint32_t k = 0; k < kQuad; ++k) {
    constexpr int kTapOrder[] = {0, 2, 1, 3};
    const Byte codes = as<Byte>(kernels[k] ^ (kCodeBias * 0x01010101U));
    regrouped[k] = as<Float>(shuffle(codes, codes, codes.lanes(), [&](int i) {
      return (i & ~15) + kTapOrder[i & 3] * kTexelBytes + (i >> 2 & 3);
    }));
  }
  const std::array<Float, kTexelBytes> channels = transposeQuads(regrouped);

  // Each product puts the fraction in the upper of two fields and subtracts it from the lower.
  const Int vertical = max(y & kFractionMask, 1) * 0x00FF00FF + kOne * 0x00010001;
  const Int horizontal =
      select(active, (x & kFractionMask) * (kHorizontalFactor * 0xFFFF) + kHorizontalFactor * kOne, 0);
  Sums sums;
  for (uint32_t c = 0; c < kTexelBytes; ++c) {
    sums[c] =
        multiplyAddPairs(multiplyAddPairs(as<Byte>(vertical), as<SByte>(channels[c])), as<Short>(horizontal));
  }
  return sums;
}

Sums sumTaps(const Context& context, const Location& location, const Level& level, const TapLine& taps) {
  const auto zero = [&] { return Variable<int32_t>(context.width, 0); };
  const std::array totals = {zero(), zero(), zero(), zero()};
  const Variable done(Int(0));
  doWhile([&] {
    const Int tap = done.get();
    const Sums sums = filterKernel(context, locationOfTap(location, taps, tap), level, tap < taps.count);
    for (uint32_t c = 0; c < kTexelBytes; ++c) totals[c].set(totals[c].get() + sums[c]);
    done.set(tap + 1);
    return any(tap + 1 < taps.count);
  });
  return {totals[0].get(), totals[1].get(), totals[2].get(), totals[3].get()};
}

}  // namespace

bool canFilterBytes(const Context& context) {
  const format::FormatInfo& row = format::info(context.stored);
  const RoutineKey& key = context.key;
  return row.blockBytes == kTexelBytes && row.channels[0].bits == 8 &&
         row.type() == format::NumericType::Unorm && !row.srgb && context.shape.coordinates() == 2 &&
         key.reduction == core::Reduction::Average && !key.isPoint() && !key.hasBorder();
}

Color filterBytes(const Context& context, const Location& location, const Level& level, const TapLine& taps) {
  const bool anisotropic = context.key.anisotropic;
  const Sums sums =
      anisotropic ? sumTaps(context, location, level, taps) : filterKernel(context, location, level, true);
  const Int bias = (anisotropic ? taps.count : 1) * (kCodeBias * kWeightSum);
  Color color;
  for (uint32_t c = 0; c < color.size(); ++c)
    color[c] = to<Float>(sums[format::info(context.stored).channels[c].offset / 8] + bias);
  return color;
}

Color normaliseByteSums(const Context& context, const Color& sums, const TapLine& taps) {
  constexpr float kFullScale = kLargestCode * kWeightSum;
  Color color;
  for (uint32_t c = 0; c < color.size(); ++c) {
    color[c] =
        context.key.anisotropic ? sums[c] / (to<Float>(taps.count) * kFullScale) : sums[c] * (1 / kFullScale);
  }
  if (!format::info(context.stored).channels[3].present()) color[3] = 1.0F;
  return color;
}

}  // namespace weft::cpu::texture
