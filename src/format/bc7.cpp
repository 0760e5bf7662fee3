// The BC7 block decoder.
#include "format/bc7.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace weft::format {
namespace {

constexpr uint32_t kAlpha = 3;
constexpr uint8_t kOpaque = 255;

/// A colour's channels lie in the 16-bit lanes of one word, so that one multiplication interpolates all four.
/// In this order a shift and an or make them bytes.
constexpr std::array<uint32_t, 4> kLaneShifts = {0, 32, 16, 48};
constexpr uint64_t kEveryLane = 0x0001'0001'0001'0001;
constexpr uint64_t kAlphaLane = uint64_t{0xFFFF} << kLaneShifts[kAlpha];

/// §19.5.14.3.
template <size_t kNumber>
auto takeEndpoints(BptcReader& reader) {
  constexpr Bc7Mode kMode = kBc7Modes[kNumber];
  constexpr uint32_t kCount = 2 * kMode.subsets, kPBitWidth = kMode.pBits == Bc7PBits::None ? 0 : 1;
  constexpr std::array<uint32_t, 4> kBits{kMode.colorBits, kMode.colorBits, kMode.colorBits, kMode.alphaBits};
  std::array<uint32_t, 4> fields{};
#pragma GCC unroll 4
  for (uint32_t c = 0; c < kBits.size(); ++c) fields[c] = reader.take(kCount * kBits[c]);

  std::array<uint64_t, kCount> endpoints{};
  uint32_t pBit = 0;
#pragma GCC unroll 6
  for (uint32_t e = 0; e < kCount; ++e) {
    if (kMode.pBits == Bc7PBits::PerEndpoint || e % 2 == 0) pBit = reader.take(kPBitWidth);
#pragma GCC unroll 4
    for (uint32_t c = 0; c < kBits.size(); ++c) {
      const uint32_t value = fields[c] >> (e * kBits[c]) & lowBits(kBits[c]);
      const uint8_t wide =
          kBits[c] == 0 ? kOpaque : widenBc7(value << kPBitWidth | pBit, kBits[c] + kPBitWidth);
      endpoints[e] |= uint64_t{wide} << kLaneShifts[c];
    }
  }
  return endpoints;
}

/// All sixteen indices, `bits` each: the anchors get their highest bits back.
[[gnu::always_inline]] inline uint64_t takeIndices(BptcReader& reader, uint32_t bits, uint32_t subsets,
                                                   uint32_t partition) {
  const uint32_t half = kBptcTexels / 2 * bits;
  uint64_t indices = reader.take(half - subsets);
  indices |= uint64_t{reader.take(half)} << (half - subsets);
  const auto restore = [&](uint32_t anchor) {
    indices += indices & ~uint64_t{0} << (anchor * bits + bits - 1);
  };
  restore(0);
  if (subsets == 1) return indices;
  const uint32_t second = bptcAnchor(subsets, partition, 1),
                 last = bptcAnchor(subsets, partition, subsets - 1);
  if (subsets == kBptcMaxSubsets) restore(std::min(second, last));
  restore(std::max(second, last));
  return indices;
}

template <size_t kNumber>
Bc7Texels decodeMode(const void* block) {
  constexpr Bc7Mode kMode = kBc7Modes[kNumber];
  BptcReader reader(block);
  reader.take(kNumber + 1);
  const uint32_t partition = reader.take(kMode.partitionBits);
  const uint32_t rotation = reader.take(kMode.rotationBits);
  const uint32_t selector = reader.take(kMode.selectorBits);
  const auto endpoints = takeEndpoints<kNumber>(reader);
  const uint64_t firstIndices = takeIndices(reader, kMode.indexBits, kMode.subsets, partition);
  const uint64_t secondIndices =
      kMode.secondIndexBits == 0 ? 0 : takeIndices(reader, kMode.secondIndexBits, 1, 0);

  // bptcInterpolate(), as a start and a step for each set of indices. A negative step borrows from the next
  // lane, and the sum pays that back.
  const uint64_t secondLanes = kMode.secondIndexBits == 0 ? 0 : selector != 0 ? ~kAlphaLane : kAlphaLane;
  std::array<uint64_t, kMode.subsets> starts{}, firstSteps{};
  for (uint32_t subset = 0; subset < kMode.subsets; ++subset) {
    const uint64_t from = endpoints[2 * subset], to = endpoints[2 * subset + 1];
    starts[subset] = from * kBptcWholeWeight + kEveryLane * (kBptcWholeWeight / 2);
    firstSteps[subset] = (to & ~secondLanes) - (from & ~secondLanes);
  }
  const uint64_t secondStep = (endpoints[1] & secondLanes) - (endpoints[0] & secondLanes);

  std::array<uint32_t, kBptcTexels> words{};
#pragma GCC unroll 16
  for (uint32_t i = 0; i < kBptcTexels; ++i) {
    const auto weight = [i](uint64_t indices, uint32_t bits) {
      return bptcWeight(bits, indices >> (i * bits) & lowBits(bits));
    };
    const uint32_t subset = bptcSubset(kMode.subsets, partition, i);
    uint64_t lanes = starts[subset] + firstSteps[subset] * weight(firstIndices, kMode.indexBits);
    if constexpr (kMode.secondIndexBits != 0)
      lanes += secondStep * weight(secondIndices, kMode.secondIndexBits);
    lanes = lanes >> kBptcWeightBits & kEveryLane * UINT8_MAX;
    words[i] = static_cast<uint32_t>(lanes | lanes >> 24);
  }
  auto texels = std::bit_cast<Bc7Texels>(words);
  if (rotation != 0) {
    for (auto& texel : texels) std::swap(texel[rotation - 1], texel[kAlpha]);
  }
  return texels;
}

}  // namespace

Bc7Texels decodeBc7(const void* block) {
  static constexpr std::array kDecoders = {decodeMode<0>, decodeMode<1>, decodeMode<2>, decodeMode<3>,
                                           decodeMode<4>, decodeMode<5>, decodeMode<6>, decodeMode<7>};
  const uint32_t number = std::countr_zero(*static_cast<const uint8_t*>(block));
  return number < kDecoders.size() ? kDecoders[number](block) : Bc7Texels();
}

}  // namespace weft::format
