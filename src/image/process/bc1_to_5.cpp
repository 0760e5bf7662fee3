// The BC1 to BC5 encoders. libsquish fits the colours; single channels are fitted here, as it takes neither
// signed values nor more than 8 bits.
#include <squish.h>

#include <cfloat>
#include <cstring>

#include "image/process/block.h"

namespace weft::image {
namespace {

constexpr size_t kHalfBlockBytes = 8;
constexpr int kSignedMax = 127;
constexpr int kLongSteps = 7;   ///< Between the endpoints, when the first is the greater.
constexpr int kShortSteps = 5;  ///< Otherwise; codes 6 and 7 are then the ends of the range.

/// One channel of a block, in the units of its endpoints (§19.5.9-10).
struct Samples {
  std::array<float, kBlockTexels> values;
  int lowest;
  int highest;
};

struct Ramp {
  int low = 0;
  int high = 0;
  int steps = kLongSteps;
  float error = FLT_MAX;
};

/// Scores a ramp, and gives its 3-bit codes if they are wanted.
float rampError(const Samples& samples, const Ramp& ramp, uint64_t* codes = nullptr) {
  const auto span = static_cast<float>(ramp.high - ramp.low);
  const float step = span / ramp.steps, perStep = span > 0 ? 1 / step : 0;
  float total = 0;
  for (uint32_t i = 0; i < kBlockTexels; ++i) {
    const float value = samples.values[i];
    const int rung = nearest(std::clamp(value - ramp.low, 0.0F, span) * perStep);
    const float miss = std::abs(ramp.low + rung * step - value);
    const float toLowest = value - samples.lowest, toHighest = samples.highest - value;
    const float toEnd = ramp.steps == kShortSteps ? std::min(toLowest, toHighest) : FLT_MAX;
    total += std::min(miss, toEnd) * std::min(miss, toEnd);
    if (!codes) continue;
    const int fromFirst = ramp.steps == kLongSteps ? kLongSteps - rung : rung;
    uint64_t code = fromFirst == ramp.steps ? 1 : fromFirst + (fromFirst != 0);
    if (toEnd < miss) code = kShortSteps + (toLowest < toHighest ? 1 : 2);
    *codes |= code << (3 * i);
  }
  return total;
}

/// Moves the endpoints, in ever smaller strides, for as long as that lowers the error.
Ramp descend(const Samples& samples, Ramp best, Effort effort) {
  if (best.steps == kLongSteps && best.low == best.high) return best;
  best.error = rampError(samples, best);
  constexpr int kStridesInSpan = 12;
  int stride = effort == Effort::Quick ? 0 : std::max(1, (best.high - best.low) / kStridesInSpan);
  while (stride > 0 && best.error > 0) {
    const Ramp centre = best;
    for (const int lowMove : {0, -stride, stride}) {
      for (const int highMove : {0, -stride, stride}) {
        Ramp ramp{std::max(centre.low + lowMove, samples.lowest),
                  std::min(centre.high + highMove, samples.highest), centre.steps};
        if (ramp.low >= ramp.high || (lowMove == 0 && highMove == 0)) continue;
        ramp.error = rampError(samples, ramp);
        if (ramp.error < best.error) best = ramp;
      }
    }
    if (best.error == centre.error) stride /= 2;
  }
  return best;
}

void encodeChannel(const Block& block, uint32_t channel, bool isSigned, Effort effort, std::byte* out) {
  Samples samples{{}, isSigned ? -kSignedMax : 0, isSigned ? kSignedMax : UINT8_MAX};
  Ramp whole{samples.highest, samples.lowest, kLongSteps},
      inner{samples.highest, samples.lowest, kShortSteps};
  for (uint32_t i = 0; i < kBlockTexels; ++i) {
    samples.values[i] = clampNumber(block[i][channel], isSigned ? -1 : 0, 1) * samples.highest;
    const int rounded = nearest(samples.values[i] - samples.lowest) + samples.lowest;
    for (Ramp* ramp : {&whole, &inner}) {
      if (ramp == &inner && (rounded == samples.lowest || rounded == samples.highest)) continue;
      ramp->low = std::min(ramp->low, rounded);
      ramp->high = std::max(ramp->high, rounded);
    }
  }
  inner.high = std::max(inner.high, inner.low);
  whole = descend(samples, whole, effort);
  inner = descend(samples, inner, effort);

  const Ramp& best = whole.error < inner.error ? whole : inner;
  uint64_t codes = 0;
  rampError(samples, best, &codes);
  out[0] = static_cast<std::byte>(best.steps == kLongSteps ? best.high : best.low);
  out[1] = static_cast<std::byte>(best.steps == kLongSteps ? best.low : best.high);
  std::memcpy(out + 2, &codes, kHalfBlockBytes - 2);
}

/// Writes a whole BC1 or BC2 block.
void encodeColors(const Block& block, bool isBc1, const ConvertOptions& options, std::byte* out) {
  uint8_t texels[kBlockTexels][4];
  for (uint32_t i = 0; i < kBlockTexels; ++i) {
    for (uint32_t c = 0; c <= kAlpha; ++c) texels[i][c] = toByte(block[i][c]);
    if (isBc1)
      texels[i][kAlpha] = clampNumber(block[i][kAlpha], 0, 1) < options.alphaThreshold ? 0 : UINT8_MAX;
  }
  const int fit = options.effort == Effort::Quick ? squish::kColourRangeFit : squish::kColourClusterFit;
  squish::Compress(texels[0], out, (isBc1 ? squish::kDxt1 : squish::kDxt3) | fit);
}

}  // namespace

void encodeBc1To5(const format::FormatInfo& row, const Block& block, const ConvertOptions& options,
                  std::byte* out) {
  using format::Encoding;
  if (row.encoding == Encoding::Bc4 || row.encoding == Encoding::Bc5) {
    for (uint32_t c = 0; c < row.blockBytes / kHalfBlockBytes; ++c)
      encodeChannel(block, c, row.type() == format::NumericType::Snorm, options.effort,
                    out + c * kHalfBlockBytes);
    return;
  }
  encodeColors(block, row.encoding == Encoding::Bc1, options, out);
  if (row.encoding == Encoding::Bc3) encodeChannel(block, kAlpha, false, options.effort, out);
}

}  // namespace weft::image
