// The BC6H encoder (§19.5.13). It fits the 16-bit integers that the format interpolates, which are nearly the
// logarithms of the colours, so the error that it lowers is a relative one.
#include "format/bc6h.h"

#include <cfloat>

#include "image/process/line_fit.h"

namespace weft::image {
namespace {

using format::Bc6hMode;

constexpr uint32_t kWideBits = 16;
constexpr uint32_t kPartitions = 32;
constexpr uint32_t kPartitionsTried = 6;
constexpr uint32_t kRefits = 2;

using Lines = std::array<Line, 2>;

struct Candidate {
  const Bc6hMode* mode = nullptr;
  uint32_t partition = 0;
  int endpoints[4][kAlpha] = {};  ///< Quantised, but not yet made into differences.
  Indices indices{};
  float error = FLT_MAX;
};

/// The middle of the integers that format::finishBc6h turns into the half nearest to `value`.
float toWide(float value, bool isSigned) {
  constexpr float kLargestHalf = 65504;
  constexpr uint32_t kHalfMantissaBits = 10;
  const float clamped = clampNumber(value, isSigned ? -kLargestHalf : 0, kLargestHalf);
  const uint16_t half = format::floatToHalf(addHalfStep(std::abs(clamped), kHalfMantissaBits));
  const float wide = std::floor((half + 0.5F) * (isSigned ? 32 : 64) / 31 + 0.5F);
  return half == 0 ? 0 : std::copysign(wide, clamped);
}

int quantize(float wide, uint32_t bits, bool isSigned) {
  const auto largest = static_cast<float>(lowBits(kWideBits - (isSigned ? 1 : 0)));
  const float clamped = std::clamp(wide, isSigned ? -largest : 0, largest);
  const int magnitude = nearest(std::abs(clamped)) >> (kWideBits - bits);
  return clamped < 0 ? -magnitude : magnitude;
}

/// Turns a line so that the anchor is nearer its start. That cannot wait until after quantising, as in BC7,
/// because the other endpoints are stored relative to the first.
Line oriented(const Line& line, Vec anchor) {
  return dot(anchor * 2 - line[0] - line[1], line[1] - line[0]) > 0 ? Line{line[1], line[0]} : line;
}

Candidate evaluate(std::span<const Points> subsets, const Lines& lines, const Bc6hMode& mode, bool isSigned) {
  Candidate candidate{.mode = &mode, .error = 0};
  for (uint32_t subset = 0; subset < subsets.size(); ++subset) {
    Line decoded{};
    for (uint32_t end = 0; end < 2; ++end) {
      const uint32_t endpoint = 2 * subset + end;
      for (uint32_t c = 0; c < kAlpha; ++c) {
        int value = quantize(lines[subset][end][c], mode.endpointBits, isSigned);
        if (endpoint > 0 && mode.isTransformed()) {
          const int base = candidate.endpoints[0][c], reach = 1 << (mode.deltaBits[c] - 1);
          value = std::clamp(value, base - reach, base + reach - 1);
        }
        candidate.endpoints[endpoint][c] = value;
        decoded[end][c] = format::unquantizeBc6h(value, mode.endpointBits, isSigned);
      }
    }
    candidate.error += assignIndices(subsets[subset], decoded, mode.indexBits(), candidate.indices, true);
  }
  return candidate;
}

/// Tries every mode with this many subsets, refitting the lines to the winner's indices while that helps.
Candidate fit(const Vectors& block, std::span<const Points> subsets, bool isSigned) {
  Candidate best;
  for (uint32_t round = 0; round <= kRefits && best.error > 0; ++round) {
    Lines lines{};
    for (uint32_t i = 0; i < subsets.size(); ++i) {
      const Points& points = subsets[i];
      lines[i] = oriented(
          round == 0 ? principalLine(points) : refitLine(points, best.indices, best.mode->indexBits()),
          block[points.anchor]);
    }
    const float before = best.error;
    for (const Bc6hMode& mode : format::bc6hModes()) {
      if (mode.subsets != subsets.size()) continue;
      const Candidate candidate = evaluate(subsets, lines, mode, isSigned);
      if (candidate.error < best.error) best = candidate;
    }
    if (best.error == before) break;
  }
  return best;
}

void write(const Candidate& candidate, std::byte* out) {
  const Bc6hMode& mode = *candidate.mode;
  BitWriter writer;
  writer.put(mode.code, mode.codeBits);
  for (const format::Bc6hField& field : mode.fields) {
    int value = candidate.endpoints[field.endpoint][field.channel];
    if (field.endpoint > 0 && mode.isTransformed()) value -= candidate.endpoints[0][field.channel];
    writer.put(static_cast<uint32_t>(value) >> field.shift, field.count);
  }
  writer.put(candidate.partition, mode.partitionBits());
  putIndices(writer, candidate.indices, mode.indexBits(), mode.subsets, candidate.partition);
  writer.copyTo(out);
}

}  // namespace

void encodeBc6h(const Block& block, bool isSigned, Effort effort, std::byte* out) {
  Vectors wide{};
  for (uint32_t i = 0; i < kBlockTexels; ++i) {
    for (uint32_t c = 0; c < kAlpha; ++c) wide[i][c] = toWide(block[i][c], isSigned);
  }
  const Points whole[] = {{wide, 1, 0, 0}};
  Candidate best = fit(wide, whole, isSigned);
  if (best.error > 0) {
    const auto order = rankPartitions(wide, 2, kPartitions, format::bc6hModes()[0].indexBits());
    for (const uint32_t partition : std::span(order).first(effort == Effort::Quick ? 1 : kPartitionsTried)) {
      const Points halves[] = {{wide, 2, partition, 0}, {wide, 2, partition, 1}};
      Candidate candidate = fit(wide, halves, isSigned);
      candidate.partition = partition;
      if (candidate.error < best.error) best = candidate;
    }
  }
  write(best, out);
}

}  // namespace weft::image
