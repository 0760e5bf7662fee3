// The BC7 encoder (§19.5.14): it fits each mode to its likeliest partitions, and keeps the least squared
// error.
#include "format/bc7.h"

#include <cfloat>

#include "image/process/line_fit.h"

namespace weft::image {
namespace {

using format::Bc7Mode;
using format::Bc7PBits;
using format::kBc7Modes;

constexpr uint32_t kSeparateAlphaCoarse = 4, kSeparateAlphaFine = 5, kOneLine = 6, kTwoLinesWithAlpha = 7;
constexpr uint32_t kRefits = 3;
constexpr uint32_t kPartitionsTried = 6;
constexpr Vec kColorOnly{1, 1, 1, 0}, kAlphaOnly{0, 0, 0, 1};

/// How one line is stored. A channel with no bits is 0, in the points too.
struct Precision {
  uint32_t colorBits;
  uint32_t alphaBits;
  Bc7PBits pBits;
  uint32_t indexBits;
};

struct Endpoint {
  std::array<uint8_t, 4> stored{};
  uint8_t pBit = 0;
  Vec value{};
};
using Endpoints = std::array<Endpoint, 2>;

struct Candidate {
  uint32_t mode = 0;
  uint32_t partition = 0;
  uint32_t rotation = 0;
  uint32_t selector = 0;
  std::array<Endpoints, format::kBptcMaxSubsets> endpoints{};
  Indices indices{};
  Indices secondIndices{};
  float error = 0;
};

Endpoint quantize(Vec value, const Precision& precision, uint32_t pBit) {
  const uint32_t extra = precision.pBits != Bc7PBits::None ? 1 : 0;
  Endpoint endpoint{.pBit = static_cast<uint8_t>(pBit)};
  for (uint32_t c = 0; c <= kAlpha; ++c) {
    const uint32_t bits = c == kAlpha ? precision.alphaBits : precision.colorBits;
    if (bits == 0) continue;
    const float scaled = (value[c] * (lowBits(bits + extra) / kByteMax) - pBit) * (extra ? 0.5F : 1);
    endpoint.stored[c] = std::clamp<int>(nearest(scaled), 0, lowBits(bits));
    endpoint.value[c] = format::widenBc7(endpoint.stored[c] << extra | pBit, bits + extra);
  }
  return endpoint;
}

/// The P-bits worth trying: bit n is set for the pair (n % 2, n / 2).
uint32_t pBitPairs(const Points& points, const Precision& precision) {
  constexpr uint32_t kZeros = 0b0001, kOnes = 0b1000, kAny = 0b1111;
  if (precision.pBits == Bc7PBits::None) return kZeros;
  if (precision.pBits == Bc7PBits::PerSubset) return kZeros | kOnes;
  const auto alphaIs = [&](float alpha) {
    return std::all_of(points.at.begin(), points.at.begin() + points.count,
                       [&](Vec point) { return point[kAlpha] == alpha; });
  };
  // What is wholly opaque or wholly clear stays so, even at a cost in colour.
  if (precision.alphaBits == 0) return kAny;
  if (alphaIs(kByteMax)) return kOnes;
  return alphaIs(0) ? kZeros : kAny;
}

/// Fits one line, sets its points' indices, and returns the squared error.
float fitLine(const Points& points, const Precision& precision, Endpoints& best, Indices& indices) {
  const uint32_t pairs = pBitPairs(points, precision), highestPBit = pairs > 1 ? 1 : 0;
  Line line = principalLine(points);
  float least = FLT_MAX;
  for (uint32_t round = 0; round <= kRefits && least > 0; ++round) {
    if (round > 0) line = refitLine(points, indices, precision.indexBits);
    std::array<Endpoints, 2> byPBit;
    for (uint32_t p = 0; p <= highestPBit; ++p)
      byPBit[p] = {quantize(line[0], precision, p), quantize(line[1], precision, p)};
    const float before = least;
    for (uint32_t pair = 0; pairs >> pair != 0; ++pair) {
      if ((pairs >> pair & 1) == 0) continue;
      const Endpoint &first = byPBit[pair % 2][0], &second = byPBit[pair / 2][1];
      Indices tried = indices;
      const float error = assignIndices(points, {first.value, second.value}, precision.indexBits, tried);
      if (error >= least) continue;
      least = error;
      best = {first, second};
      indices = tried;
    }
    if (least == before) break;
  }
  const uint32_t last = lowBits(precision.indexBits);
  if (indices[points.anchor] > last / 2) {
    std::swap(best[0], best[1]);
    for (uint32_t i = 0; i < points.count; ++i) indices[points.texel[i]] ^= last;
  }
  return least;
}

Vectors masked(Vectors block, Vec mask) {
  for (Vec& texel : block) texel *= mask;
  return block;
}

/// Modes 0 to 3, 6 and 7.
void tryPartition(const Vectors& block, uint32_t number, uint32_t partition, Candidate& best) {
  const Bc7Mode& mode = kBc7Modes[number];
  Candidate candidate{number, partition};
  for (uint32_t subset = 0; subset < mode.subsets && candidate.error < best.error; ++subset) {
    candidate.error += fitLine(Points(block, mode.subsets, partition, subset),
                               {mode.colorBits, mode.alphaBits, mode.pBits, mode.indexBits},
                               candidate.endpoints[subset], candidate.indices);
  }
  if (candidate.error < best.error) best = candidate;
}

/// Modes 4 and 5, in which one channel has a line of its own.
void trySeparateAlpha(Vectors block, uint32_t number, uint32_t rotation, uint32_t selector, Candidate& best) {
  const Bc7Mode& mode = kBc7Modes[number];
  for (Vec& texel : block) {
    if (rotation == 0) break;
    const float alpha = texel[kAlpha];
    texel[kAlpha] = texel[rotation - 1];
    texel[rotation - 1] = alpha;
  }
  Candidate candidate{number, 0, rotation, selector};
  const uint32_t indexBits[] = {mode.indexBits, mode.secondIndexBits};
  Indices* indices[] = {&candidate.indices, &candidate.secondIndices};
  candidate.error = fitLine(Points(masked(block, kColorOnly), 1, 0, 0),
                            {mode.colorBits, 0, mode.pBits, indexBits[selector]}, candidate.endpoints[0],
                            *indices[selector]);
  if (candidate.error >= best.error) return;
  Endpoints alpha;
  candidate.error +=
      fitLine(Points(masked(block, kAlphaOnly), 1, 0, 0),
              {0, mode.alphaBits, mode.pBits, indexBits[1 - selector]}, alpha, *indices[1 - selector]);
  for (uint32_t end = 0; end < 2; ++end)
    candidate.endpoints[0][end].stored[kAlpha] = alpha[end].stored[kAlpha];
  if (candidate.error < best.error) best = candidate;
}

/// Mode 5 holds any one colour exactly: what its 7 bits miss lies a third of the way between two that they
/// hit.
Candidate solid(Vec color) {
  const Bc7Mode& mode = kBc7Modes[kSeparateAlphaFine];
  Candidate candidate{kSeparateAlphaFine};
  candidate.indices.fill(1);
  auto& [first, second] = candidate.endpoints[0];
  for (uint32_t c = 0; c < kAlpha; ++c) {
    const auto value = static_cast<int>(color[c]);
    first.stored[c] = second.stored[c] = value / 2;
    const int held = format::widenBc7(value / 2, mode.colorBits);
    // Neighbours are 2 apart, and 3 in the middle of the range; 21/64 of either rounds to 1.
    second.stored[c] += value - held;
  }
  first.stored[kAlpha] = second.stored[kAlpha] = static_cast<uint8_t>(color[kAlpha]);
  return candidate;
}

void tryPartitions(const Vectors& block, std::initializer_list<uint32_t> modes, uint32_t tried,
                   Candidate& best) {
  if (best.error == 0) return;
  const Bc7Mode& first = kBc7Modes[*modes.begin()];
  const auto order = rankPartitions(block, first.subsets, 1U << first.partitionBits, first.indexBits);
  for (uint32_t i = 0; i < tried; ++i) {
    for (const uint32_t mode : modes) tryPartition(block, mode, order[i], best);
  }
}

Candidate search(const Vectors& block, Effort effort) {
  const auto isFirst = [&](Vec texel) { return dot(texel - block[0], texel - block[0]) == 0; };
  if (std::ranges::all_of(block, isFirst)) return solid(block[0]);
  const bool opaque = std::ranges::all_of(block, [](Vec texel) { return texel[kAlpha] == kByteMax; });
  const bool quick = effort == Effort::Quick;

  Candidate best{.error = FLT_MAX};
  tryPartition(block, kOneLine, 0, best);
  for (uint32_t rotation = 0; rotation <= (quick ? 0 : kAlpha) && best.error > 0; ++rotation) {
    trySeparateAlpha(block, kSeparateAlphaFine, rotation, 0, best);
    for (const uint32_t selector : {0, 1})
      trySeparateAlpha(block, kSeparateAlphaCoarse, rotation, selector, best);
  }
  const uint32_t tried = quick ? 1 : kPartitionsTried;
  if (!opaque) {
    tryPartitions(block, {kTwoLinesWithAlpha}, tried, best);
    return best;
  }
  const Vectors colors = masked(block, kColorOnly);
  tryPartitions(colors, {1, 3}, tried, best);
  if (!quick) {
    tryPartitions(colors, {0}, tried / 2, best);
    tryPartitions(colors, {2}, tried / 2, best);
  }
  return best;
}

void write(const Candidate& candidate, std::byte* out) {
  const Bc7Mode& mode = kBc7Modes[candidate.mode];
  BitWriter writer;
  writer.put(1U << candidate.mode, candidate.mode + 1);
  writer.put(candidate.partition, mode.partitionBits);
  writer.put(candidate.rotation, mode.rotationBits);
  writer.put(candidate.selector, mode.selectorBits);
  const auto lines = std::span(candidate.endpoints).first(mode.subsets);
  for (uint32_t c = 0; c <= kAlpha; ++c) {
    for (const Endpoints& line : lines) {
      for (const Endpoint& end : line)
        writer.put(end.stored[c], c == kAlpha ? mode.alphaBits : mode.colorBits);
    }
  }
  for (const Endpoints& line : lines) {
    if (mode.pBits != Bc7PBits::None) writer.put(line[0].pBit, 1);
    if (mode.pBits == Bc7PBits::PerEndpoint) writer.put(line[1].pBit, 1);
  }
  putIndices(writer, candidate.indices, mode.indexBits, mode.subsets, candidate.partition);
  if (mode.secondIndexBits != 0) putIndices(writer, candidate.secondIndices, mode.secondIndexBits, 1, 0);
  writer.copyTo(out);
}

}  // namespace

void encodeBc7(const Block& block, Effort effort, std::byte* out) {
  Vectors codes{};
  for (uint32_t i = 0; i < kBlockTexels; ++i) {
    for (uint32_t c = 0; c <= kAlpha; ++c) codes[i][c] = toByte(block[i][c]);
  }
  write(search(codes, effort), out);
}

}  // namespace weft::image
