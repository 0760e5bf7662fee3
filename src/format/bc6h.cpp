// The bit layouts of BC6H's modes, and the block decoder.
#include "format/bc6h.h"

#include <algorithm>
#include <string_view>

namespace weft::format {
namespace {

constexpr uint32_t kChannels = 3;
constexpr uint16_t kHalfOne = 0x3C00;

constexpr uint8_t takeNumber(std::string_view& text) {
  uint8_t number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
    number = number * 10 + (text[0] - '0');
  return number;
}

/// Reads the notation of §19.5.13.5: "gy3:0" is bits 3 to 0 of the green of the third of endpoints w, x, y,
/// z.
constexpr decltype(Bc6hMode::fields) layout(std::string_view text) {
  decltype(Bc6hMode::fields) fields{};
  for (size_t at = 0; !text.empty(); ++at) {
    Bc6hField& field = fields.at(at);
    field.channel = std::string_view("rgb").find(text[0]);
    field.endpoint = text[1] - 'w';
    text.remove_prefix(2);
    const uint8_t highest = takeNumber(text);
    field.shift = highest;
    if (text.starts_with(':')) {
      text.remove_prefix(1);
      field.shift = takeNumber(text);
    }
    field.count = highest - field.shift + 1;
    if (!text.empty()) text.remove_prefix(1);
  }
  return fields;
}

constexpr Bc6hMode kModes[] = {
    {0b00,
     2,
     2,
     10,
     {5, 5, 5},
     layout("gy4 by4 bz4 rw9:0 gw9:0 bw9:0 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0 ry4:0 bz2 rz4:0 "
            "bz3")},
    {0b01,
     2,
     2,
     7,
     {6, 6, 6},
     layout("gy5 gz4 gz5 rw6:0 bz0 bz1 by4 gw6:0 by5 bz2 gy4 bw6:0 bz3 bz5 bz4 rx5:0 gy3:0 gx5:0 gz3:0 bx5:0 "
            "by3:0 ry5:0 rz5:0")},
    {0b00010,
     5,
     2,
     11,
     {5, 4, 4},
     layout(
         "rw9:0 gw9:0 bw9:0 rx4:0 rw10 gy3:0 gx3:0 gw10 bz0 gz3:0 bx3:0 bw10 bz1 by3:0 ry4:0 bz2 rz4:0 bz3")},
    {0b00110,
     5,
     2,
     11,
     {4, 5, 4},
     layout("rw9:0 gw9:0 bw9:0 rx3:0 rw10 gz4 gy3:0 gx4:0 gw10 gz3:0 bx3:0 bw10 bz1 by3:0 ry3:0 bz0 bz2 "
            "rz3:0 gy4 bz3")},
    {0b01010,
     5,
     2,
     11,
     {4, 4, 5},
     layout("rw9:0 gw9:0 bw9:0 rx3:0 rw10 by4 gy3:0 gx3:0 gw10 bz0 gz3:0 bx4:0 bw10 by3:0 ry3:0 bz1 bz2 "
            "rz3:0 bz4 bz3")},
    {0b01110,
     5,
     2,
     9,
     {5, 5, 5},
     layout("rw8:0 by4 gw8:0 gy4 bw8:0 bz4 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0 ry4:0 bz2 rz4:0 "
            "bz3")},
    {0b10010,
     5,
     2,
     8,
     {6, 5, 5},
     layout("rw7:0 gz4 by4 gw7:0 bz2 gy4 bw7:0 bz3 bz4 rx5:0 gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0 ry5:0 "
            "rz5:0")},
    {0b10110,
     5,
     2,
     8,
     {5, 6, 5},
     layout("rw7:0 bz0 by4 gw7:0 gy5 gy4 bw7:0 gz5 bz4 rx4:0 gz4 gy3:0 gx5:0 gz3:0 bx4:0 bz1 by3:0 ry4:0 bz2 "
            "rz4:0 bz3")},
    {0b11010,
     5,
     2,
     8,
     {5, 5, 6},
     layout("rw7:0 bz1 by4 gw7:0 by5 gy4 bw7:0 bz5 bz4 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx5:0 by3:0 ry4:0 bz2 "
            "rz4:0 bz3")},
    {0b11110,
     5,
     2,
     6,
     {6, 6, 6},
     layout("rw5:0 gz4 bz0 bz1 by4 gw5:0 gy5 by5 bz2 gy4 bw5:0 gz5 bz3 bz5 bz4 rx5:0 gy3:0 gx5:0 gz3:0 bx5:0 "
            "by3:0 ry5:0 rz5:0")},
    {0b00011, 5, 1, 10, {10, 10, 10}, layout("rw9:0 gw9:0 bw9:0 rx9:0 gx9:0 bx9:0")},
    {0b00111, 5, 1, 11, {9, 9, 9}, layout("rw9:0 gw9:0 bw9:0 rx8:0 rw10 gx8:0 gw10 bx8:0 bw10")},
    {0b01011,
     5,
     1,
     12,
     {8, 8, 8},
     layout("rw9:0 gw9:0 bw9:0 rx7:0 rw11 rw10 gx7:0 gw11 gw10 bx7:0 bw11 bw10")},
    {0b01111,
     5,
     1,
     16,
     {4, 4, 4},
     layout("rw9:0 gw9:0 bw9:0 rx3:0 rw15 rw14 rw13 rw12 rw11 rw10 gx3:0 gw15 gw14 gw13 gw12 gw11 gw10 bx3:0 "
            "bw15 bw14 bw13 bw12 bw11 bw10")},
};

int signExtend(uint32_t stored, uint32_t bits) {
  return static_cast<int32_t>(stored << (32 - bits)) >> (32 - bits);
}

using Endpoints = std::array<std::array<int, kChannels>, 4>;

/// §19.5.13.5-7 and §19.5.13.9.
Endpoints takeEndpoints(BptcReader& reader, const Bc6hMode& mode, bool isSigned) {
  uint32_t stored[4][kChannels] = {};
  for (const Bc6hField& field : mode.fields)
    stored[field.endpoint][field.channel] |= reader.take(field.count) << field.shift;
  Endpoints endpoints{};
  for (uint32_t e = 0; e < 2U * mode.subsets; ++e) {
    for (uint32_t c = 0; c < kChannels; ++c) {
      uint32_t bits = stored[e][c];
      if (e > 0 && mode.isTransformed())
        bits = (stored[0][c] + signExtend(bits, mode.deltaBits[c])) & lowBits(mode.endpointBits);
      const int value = isSigned ? signExtend(bits, mode.endpointBits) : static_cast<int>(bits);
      endpoints[e][c] = unquantizeBc6h(value, mode.endpointBits, isSigned);
    }
  }
  return endpoints;
}

}  // namespace

std::span<const Bc6hMode> bc6hModes() { return kModes; }

Bc6hTexels decodeBc6h(const void* block, bool isSigned) {
  Bc6hTexels texels;
  texels.fill({0, 0, 0, kHalfOne});
  const uint8_t firstByte = *static_cast<const uint8_t*>(block);
  const Bc6hMode* mode = std::find_if(std::begin(kModes), std::end(kModes), [&](const Bc6hMode& each) {
    return (firstByte & lowBits(each.codeBits)) == each.code;
  });
  if (mode == std::end(kModes)) return texels;

  BptcReader reader(block);
  reader.take(mode->codeBits);
  const Endpoints endpoints = takeEndpoints(reader, *mode, isSigned);
  const uint32_t partition = reader.take(mode->partitionBits());
  const auto weights = reader.takeWeights(mode->indexBits(), mode->subsets, partition);
  for (uint32_t i = 0; i < kBptcTexels; ++i) {
    const uint32_t first = 2 * bptcSubset(mode->subsets, partition, i);
    for (uint32_t c = 0; c < kChannels; ++c) {
      texels[i][c] =
          finishBc6h(bptcInterpolate(endpoints[first][c], endpoints[first + 1][c], weights[i]), isSigned);
    }
  }
  return texels;
}

}  // namespace weft::format
