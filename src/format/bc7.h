// BC7's modes, and its decoder (§19.5.14).
#pragma once

#include <array>
#include <cstdint>

#include "format/bptc.h"

namespace weft::format {

/// A low bit that all the channels of an endpoint share.
enum class Bc7PBits : uint8_t { None, PerEndpoint, PerSubset };

/// Mode n starts with n zeros and a one. The fields follow in the order of these members: all the reds
/// (subset by subset, two endpoints each) come before the greens, and the blues before the alphas.
struct Bc7Mode {
  uint8_t subsets;
  uint8_t partitionBits;
  uint8_t rotationBits;  ///< A rotation r above 0 exchanges alpha with channel r - 1 after decoding.
  uint8_t selectorBits;  ///< A selector of 1 gives the second indices to colour, and the first to alpha.
  uint8_t colorBits;     ///< Without the P-bit.
  uint8_t alphaBits;     ///< 0 for an opaque mode.
  Bc7PBits pBits;
  uint8_t indexBits;
  uint8_t secondIndexBits;  ///< 0 where alpha shares the colour's indices.
};

inline constexpr std::array<Bc7Mode, 8> kBc7Modes{{
    {3, 4, 0, 0, 4, 0, Bc7PBits::PerEndpoint, 3, 0},
    {2, 6, 0, 0, 6, 0, Bc7PBits::PerSubset, 3, 0},
    {3, 6, 0, 0, 5, 0, Bc7PBits::None, 2, 0},
    {2, 6, 0, 0, 7, 0, Bc7PBits::PerEndpoint, 2, 0},
    {1, 0, 2, 1, 5, 6, Bc7PBits::None, 2, 3},
    {1, 0, 2, 0, 7, 8, Bc7PBits::None, 2, 2},
    {1, 0, 0, 0, 7, 7, Bc7PBits::PerEndpoint, 4, 0},
    {2, 6, 0, 0, 5, 5, Bc7PBits::PerEndpoint, 2, 0},
}};

/// Widens an endpoint's channel of 5 to 8 `bits`, its P-bit included, by repeating the high bits.
constexpr uint8_t widenBc7(uint32_t value, uint32_t bits) {
  return static_cast<uint8_t>(value << (8 - bits) | value >> (2 * bits - 8));
}

/// RGBA8 texels.
using Bc7Texels = std::array<std::array<uint8_t, 4>, kBptcTexels>;

/// Decodes 16 bytes. The reserved mode gives transparent black.
Bc7Texels decodeBc7(const void* block);

}  // namespace weft::format
