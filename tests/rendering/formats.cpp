// The table of formats, and their arithmetic.
#include "rendering/formats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace weft::test {
namespace {

using enum Number;

constexpr TestFormat kFormats[] = {
    {DXGI_FORMAT_R32G32B32A32_FLOAT, "RGBA", {32, 32, 32, 32}, Float, true},
    {DXGI_FORMAT_R32G32B32A32_UINT, "RGBA", {32, 32, 32, 32}, Uint, true},
    {DXGI_FORMAT_R32G32B32A32_SINT, "RGBA", {32, 32, 32, 32}, Sint, true},
    {DXGI_FORMAT_R32G32B32_FLOAT, "RGB", {32, 32, 32}, Float, true},
    {DXGI_FORMAT_R32G32B32_UINT, "RGB", {32, 32, 32}, Uint, true},
    {DXGI_FORMAT_R32G32B32_SINT, "RGB", {32, 32, 32}, Sint, true},
    {DXGI_FORMAT_R32G32_FLOAT, "RG", {32, 32}, Float, true},
    {DXGI_FORMAT_R32G32_UINT, "RG", {32, 32}, Uint, true},
    {DXGI_FORMAT_R32G32_SINT, "RG", {32, 32}, Sint, true},
    {DXGI_FORMAT_R32_FLOAT, "R", {32}, Float, true},
    {DXGI_FORMAT_R32_UINT, "R", {32}, Uint, true},
    {DXGI_FORMAT_R32_SINT, "R", {32}, Sint, true},
    {DXGI_FORMAT_R16G16B16A16_FLOAT, "RGBA", {16, 16, 16, 16}, Float, true},
    {DXGI_FORMAT_R16G16B16A16_UNORM, "RGBA", {16, 16, 16, 16}, Unorm, true},
    {DXGI_FORMAT_R16G16B16A16_UINT, "RGBA", {16, 16, 16, 16}, Uint, true},
    {DXGI_FORMAT_R16G16B16A16_SNORM, "RGBA", {16, 16, 16, 16}, Snorm, true},
    {DXGI_FORMAT_R16G16B16A16_SINT, "RGBA", {16, 16, 16, 16}, Sint, true},
    {DXGI_FORMAT_R16G16_FLOAT, "RG", {16, 16}, Float, true},
    {DXGI_FORMAT_R16G16_UNORM, "RG", {16, 16}, Unorm, true},
    {DXGI_FORMAT_R16G16_UINT, "RG", {16, 16}, Uint, true},
    {DXGI_FORMAT_R16G16_SNORM, "RG", {16, 16}, Snorm, true},
    {DXGI_FORMAT_R16G16_SINT, "RG", {16, 16}, Sint, true},
    {DXGI_FORMAT_R16_FLOAT, "R", {16}, Float, true},
    {DXGI_FORMAT_R16_UNORM, "R", {16}, Unorm, true},
    {DXGI_FORMAT_R16_UINT, "R", {16}, Uint, true},
    {DXGI_FORMAT_R16_SNORM, "R", {16}, Snorm, true},
    {DXGI_FORMAT_R16_SINT, "R", {16}, Sint, true},
    {DXGI_FORMAT_R8G8B8A8_UNORM, "RGBA", {8, 8, 8, 8}, Unorm, true},
    {DXGI_FORMAT_R8G8B8A8_UINT, "RGBA", {8, 8, 8, 8}, Uint, true},
    {DXGI_FORMAT_R8G8B8A8_SNORM, "RGBA", {8, 8, 8, 8}, Snorm, true},
    {DXGI_FORMAT_R8G8B8A8_SINT, "RGBA", {8, 8, 8, 8}, Sint, true},
    {DXGI_FORMAT_R8G8_UNORM, "RG", {8, 8}, Unorm, true},
    {DXGI_FORMAT_R8G8_UINT, "RG", {8, 8}, Uint, true},
    {DXGI_FORMAT_R8G8_SNORM, "RG", {8, 8}, Snorm, true},
    {DXGI_FORMAT_R8G8_SINT, "RG", {8, 8}, Sint, true},
    {DXGI_FORMAT_R8_UNORM, "R", {8}, Unorm, true},
    {DXGI_FORMAT_R8_UINT, "R", {8}, Uint, true},
    {DXGI_FORMAT_R8_SNORM, "R", {8}, Snorm, true},
    {DXGI_FORMAT_R8_SINT, "R", {8}, Sint, true},
    {DXGI_FORMAT_R10G10B10A2_UNORM, "RGBA", {10, 10, 10, 2}, Unorm, true},
    {DXGI_FORMAT_R10G10B10A2_UINT, "RGBA", {10, 10, 10, 2}, Uint, true},
    {DXGI_FORMAT_R11G11B10_FLOAT, "RGB", {11, 11, 10}, Float, true},
    {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, "RGBA", {8, 8, 8, 8}, Srgb, false},
    {DXGI_FORMAT_B8G8R8A8_UNORM, "BGRA", {8, 8, 8, 8}, Unorm, true},
    {DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, "BGRA", {8, 8, 8, 8}, Srgb, false},
    {DXGI_FORMAT_B8G8R8X8_UNORM, "BGRX", {8, 8, 8, 8}, Unorm, true},
    {DXGI_FORMAT_B8G8R8X8_UNORM_SRGB, "BGRX", {8, 8, 8, 8}, Srgb, false},
    {DXGI_FORMAT_A8_UNORM, "A", {8}, Unorm, false},
    {DXGI_FORMAT_B5G6R5_UNORM, "BGR", {5, 6, 5}, Unorm, false},
    {DXGI_FORMAT_B5G5R5A1_UNORM, "BGRA", {5, 5, 5, 1}, Unorm, false},
    {DXGI_FORMAT_B4G4R4A4_UNORM, "BGRA", {4, 4, 4, 4}, Unorm, false},
};

constexpr int kSmallExponentBits = 5;
constexpr int kSmallExponentBias = 15;

int mantissaBits(int bits) { return bits - kSmallExponentBits - (bits == 16 ? 1 : 0); }

double decodeFloat(uint32_t code, int bits) {
  if (bits == 32) return std::bit_cast<float>(code);
  const int fractionBits = mantissaBits(bits);
  const double fraction = std::ldexp(code % (1U << fractionBits), -fractionBits);
  const int exponent = static_cast<int>((code >> fractionBits) % (1U << kSmallExponentBits));
  const double magnitude = exponent == 0 ? std::ldexp(fraction, 1 - kSmallExponentBias)
                                         : std::ldexp(1 + fraction, exponent - kSmallExponentBias);
  return code >> (fractionBits + kSmallExponentBits) != 0 ? -magnitude : magnitude;
}

double decodeChannel(uint32_t code, int bits, Number number) {
  const double codes = std::ldexp(1, bits);
  const double withSign = code < codes / 2 ? code : code - codes;
  switch (number) {
    case Unorm: return code / (codes - 1);
    case Srgb: return srgbToLinear(code / (codes - 1));
    case Snorm: return std::max(-1.0, withSign / (codes / 2 - 1));
    case Uint: return code;
    case Sint: return withSign;
    default: return decodeFloat(code, bits);
  }
}

uint32_t randomCode(Random& random, int bits, Number number) {
  const uint32_t ones = ~0U >> (32 - bits);
  if (number != Float)
    return random.oneIn(4) ? random.pick({ones, ones / 2, ones / 2 + 1}) : random.bits() & ones;
  if (bits == 32) return std::bit_cast<uint32_t>(random.between(-1000, 1000));
  const uint32_t code = random.bits() & ones;
  const uint32_t exponent = ((1U << kSmallExponentBits) - 1) << mantissaBits(bits);
  return (code & exponent) == exponent ? code & ~exponent : code;
}

}  // namespace

std::string TestFormat::hlslType() const {
  return number == Uint ? "uint4" : number == Sint ? "int4" : "float4";
}

std::array<double, 4> TestFormat::decode(const uint8_t* texel) const {
  std::array<double, 4> value = {0, 0, 0, 1};
  int next = 0;
  for (size_t i = 0; channels[i] != 0; ++i) {
    uint32_t code = 0;
    for (int bit = 0; bit < bits[i]; ++bit, ++next) code |= (texel[next / 8] >> next % 8 & 1U) << bit;
    if (channels[i] == 'X') continue;
    const bool linearAlpha = number == Srgb && channels[i] == 'A';
    value[std::string_view("RGBA").find(channels[i])] =
        decodeChannel(code, bits[i], linearAlpha ? Unorm : number);
  }
  return value;
}

std::vector<uint8_t> TestFormat::randomTexels(Random& random, size_t count) const {
  std::vector<uint8_t> bytes(count * texelBytes(format));
  for (size_t next = size_t{8} * texelBytes(format); next < 8 * bytes.size();) {
    for (size_t i = 0; channels[i] != 0; ++i) {
      const uint32_t code = randomCode(random, bits[i], number);
      for (int bit = 0; bit < bits[i]; ++bit, ++next) bytes[next / 8] |= (code >> bit & 1U) << next % 8;
    }
  }
  return bytes;
}

std::span<const TestFormat> testFormats() { return kFormats; }

const TestFormat& testFormat(DXGI_FORMAT format) {
  for (const TestFormat& row : kFormats) {
    if (row.format == format) return row;
  }
  throw std::invalid_argument("The format is not in the table.");
}

double srgbToLinear(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

}  // namespace weft::test
