// The BC7 block decoder.
#include "format/bc7.h"

#include <bit>
#include <utility>

namespace weft::format {
namespace {

constexpr uint32_t kAlpha = 3;
constexpr uint8_t kOpaque = 255;

using Endpoints = std::array<std::array<uint8_t, 4>, size_t{2} * kBptcMaxSubsets>;

/// §19.5.14.3.
Endpoints takeEndpoints(BptcReader& reader, const Bc7Mode& mode) {
  const uint32_t count = 2 * mode.subsets, pBitWidth = mode.pBits == Bc7PBits::None ? 0 : 1;
  const std::array<uint32_t, 4> bits{mode.colorBits, mode.colorBits, mode.colorBits, mode.alphaBits};
  Endpoints endpoints{};
  for (uint32_t c = 0; c < bits.size(); ++c) {
    for (uint32_t e = 0; e < count; ++e) endpoints[e][c] = reader.take(bits[c]);
  }
  uint32_t pBit = 0;
  for (uint32_t e = 0; e < count; ++e) {
    if (mode.pBits == Bc7PBits::PerEndpoint || e % 2 == 0) pBit = reader.take(pBitWidth);
    for (uint32_t c = 0; c < bits.size(); ++c) {
      uint8_t& value = endpoints[e][c];
      value = bits[c] == 0 ? kOpaque : widenBc7(value << pBitWidth | pBit, bits[c] + pBitWidth);
    }
  }
  return endpoints;
}

}  // namespace

Bc7Texels decodeBc7(const void* block) {
  const uint32_t number = std::countr_zero(*static_cast<const uint8_t*>(block));
  if (number >= kBc7Modes.size()) return {};
  const Bc7Mode& mode = kBc7Modes[number];
  BptcReader reader(block);
  reader.take(number + 1);
  const uint32_t partition = reader.take(mode.partitionBits);
  const uint32_t rotation = reader.take(mode.rotationBits);
  const uint32_t selector = reader.take(mode.selectorBits);
  const Endpoints endpoints = takeEndpoints(reader, mode);
  auto colorWeights = reader.takeWeights(mode.indexBits, mode.subsets, partition);
  auto alphaWeights =
      mode.secondIndexBits == 0 ? colorWeights : reader.takeWeights(mode.secondIndexBits, 1, 0);
  if (selector != 0) std::swap(colorWeights, alphaWeights);

  Bc7Texels texels;
  for (uint32_t i = 0; i < kBptcTexels; ++i) {
    const uint32_t first = 2 * bptcSubset(mode.subsets, partition, i);
    for (uint32_t c = 0; c <= kAlpha; ++c) {
      texels[i][c] = bptcInterpolate(endpoints[first][c], endpoints[first + 1][c],
                                     c == kAlpha ? alphaWeights[i] : colorWeights[i]);
    }
    if (rotation != 0) std::swap(texels[i][rotation - 1], texels[i][kAlpha]);
  }
  return texels;
}

}  // namespace weft::format
