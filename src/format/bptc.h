// What BC6H and BC7 share (§19.5.13-14): the order of a block's bits, partitions, anchors and weights.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "base/bits.h"

namespace weft::format {

/// Texels are numbered along each row, from the top left.
constexpr uint32_t kBptcTexels = 16;
constexpr uint32_t kBptcPartitions = 64;
constexpr uint32_t kBptcMaxSubsets = 3;

/// The subset of each texel, in one bit, with texel 0 lowest (§19.5.14.5). BC6H uses the first 32.
inline constexpr std::array<uint16_t, kBptcPartitions> kTwoSubsetPartitions{
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80, 0xE800, 0xFFE8,
    0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310, 0x3100, 0x8CCE, 0x088C, 0x3110,
    0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA, 0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696,
    0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC, 0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720,
    0xC936, 0x936C, 0x39C6, 0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22};

/// The subset of each texel, in two bits (§19.5.14.6).
inline constexpr std::array<uint32_t, kBptcPartitions> kThreeSubsetPartitions{
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};

/// The anchor of subset 1 of two, and those of subsets 1 and 2 of three.
inline constexpr std::array<uint8_t, kBptcPartitions> kSecondOfTwoAnchors{
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
    8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
    2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15};
inline constexpr std::array<uint8_t, kBptcPartitions> kSecondOfThreeAnchors{
    3,  3,  15, 15, 8, 3,  15, 15, 8,  8,  6, 6,  6, 5,  3, 3,  3,  3,  8,  15, 3,  3,
    6,  10, 5,  8,  8, 6,  8,  5,  15, 15, 8, 15, 3, 5,  6, 10, 8,  15, 15, 3,  15, 5,
    15, 15, 15, 15, 3, 15, 5,  5,  5,  8,  5, 10, 5, 10, 8, 13, 15, 12, 3,  3};
inline constexpr std::array<uint8_t, kBptcPartitions> kThirdOfThreeAnchors{
    15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
    15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
    3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8};

/// The subset that a texel belongs to, in a block of one to three `subsets`.
constexpr uint32_t bptcSubset(uint32_t subsets, uint32_t partition, uint32_t texel) {
  if (subsets == 1) return 0;
  return subsets == 2 ? kTwoSubsetPartitions[partition] >> texel & 1
                      : kThreeSubsetPartitions[partition] >> (2 * texel) & 3;
}

/// A subset's anchor ("fix-up") texel, whose index is stored without its highest bit, which is 0.
constexpr uint32_t bptcAnchor(uint32_t subsets, uint32_t partition, uint32_t subset) {
  if (subset == 0) return 0;
  if (subsets == 2) return kSecondOfTwoAnchors[partition];
  return subset == 1 ? kSecondOfThreeAnchors[partition] : kThirdOfThreeAnchors[partition];
}

constexpr bool isBptcAnchor(uint32_t subsets, uint32_t partition, uint32_t texel) {
  return texel == bptcAnchor(subsets, partition, bptcSubset(subsets, partition, texel));
}

constexpr int kBptcWeightBits = 6;
constexpr int kBptcWholeWeight = 1 << kBptcWeightBits;

inline constexpr uint8_t kBptcWeights[3][16] = {
    {0, 21, 43, 64},
    {0, 9, 18, 27, 37, 46, 55, 64},
    {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

/// The second endpoint's share of kBptcWholeWeight, for an index of 2 to 4 bits.
constexpr int bptcWeight(uint32_t indexBits, uint32_t index) { return kBptcWeights[indexBits - 2][index]; }

constexpr int bptcInterpolate(int first, int second, int weight) {
  return (first * (kBptcWholeWeight - weight) + second * weight + kBptcWholeWeight / 2) >> kBptcWeightBits;
}

/// Takes the fields of a 16-byte block in order, from the lowest bit of its first byte.
class BptcReader {
 public:
  explicit BptcReader(const void* block) { std::memcpy(&rest_, block, sizeof rest_); }

  uint32_t take(uint32_t count) {
    const uint32_t field = static_cast<uint32_t>(rest_) & lowBits(count);
    rest_ >>= count;
    return field;
  }

  /// Takes an index for every texel, and returns their weights.
  std::array<uint8_t, kBptcTexels> takeWeights(uint32_t indexBits, uint32_t subsets, uint32_t partition) {
    std::array<uint8_t, kBptcTexels> weights;
    for (uint32_t i = 0; i < kBptcTexels; ++i)
      weights[i] = bptcWeight(indexBits, take(indexBits - (isBptcAnchor(subsets, partition, i) ? 1 : 0)));
    return weights;
  }

 private:
  __uint128_t rest_;
};

}  // namespace weft::format
