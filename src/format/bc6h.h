// BC6H's modes, and its decoder (§19.5.13).
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "format/bptc.h"

namespace weft::format {

/// Consecutive bits of a block that hold `count` bits of one endpoint's channel, from bit `shift` up.
struct Bc6hField {
  uint8_t endpoint = 0;  ///< Two for each subset.
  uint8_t channel = 0;
  uint8_t shift = 0;
  uint8_t count = 0;
};

/// A block holds its mode's code, the fields in order, the partition, and the indices.
struct Bc6hMode {
  uint8_t code;
  uint8_t codeBits;
  uint8_t subsets;
  uint8_t endpointBits;
  std::array<uint8_t, 3> deltaBits;  ///< The stored width of every endpoint but the first.
  std::array<Bc6hField, 24> fields;  ///< Those left over have no bits.

  /// Whether the other endpoints are stored as signed differences from the first (§19.5.13.7).
  constexpr bool isTransformed() const { return deltaBits[0] != endpointBits; }
  constexpr uint32_t partitionBits() const { return subsets == 2 ? 5 : 0; }
  constexpr uint32_t indexBits() const { return subsets == 2 ? 3 : 4; }
};

/// The ten modes with two subsets, then the four with one, in the specification's order.
std::span<const Bc6hMode> bc6hModes();

/// Stretches an endpoint's channel of `bits` to the 16-bit range in which it is interpolated (§19.5.13.9).
constexpr int unquantizeBc6h(int value, uint32_t bits, bool isSigned) {
  constexpr uint32_t kWideBits = 16;
  if (bits >= kWideBits || value == 0) return value;
  const uint32_t from = bits - (isSigned ? 1 : 0), to = kWideBits - (isSigned ? 1 : 0);
  const uint32_t magnitude = value < 0 ? -value : value;
  const auto wide =
      static_cast<int>(magnitude >= lowBits(from) ? lowBits(to) : (2 * magnitude + 1) << (to - from - 1));
  return value < 0 ? -wide : wide;
}

/// Scales an interpolated value into the finite halves, and returns the half's bits (§19.5.13.10).
constexpr uint16_t finishBc6h(int value, bool isSigned) {
  constexpr int kHalfSign = 0x8000;
  const int magnitude = (value < 0 ? -value : value) * 31 >> (isSigned ? 5 : 6);
  return static_cast<uint16_t>(value < 0 && magnitude != 0 ? kHalfSign | magnitude : magnitude);
}

/// RGBA16 float texels, whose alpha is 1.
using Bc6hTexels = std::array<std::array<uint16_t, 4>, kBptcTexels>;

/// Decodes 16 bytes. The reserved modes give opaque black.
Bc6hTexels decodeBc6h(const void* block, bool isSigned);

}  // namespace weft::format
