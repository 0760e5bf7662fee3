// Decodes texels from the specification's formulas, with its tolerances and without Weft's help.
#include "sweep/texel_formats.h"

#include <stdexcept>

namespace weft::test::sweep {
namespace {

using enum Number;

/// A float32 quotient is within one unit of its last place (§3.1.3.1), and is rounded once more at most.
constexpr double kQuotientError = 0x1p-22;
constexpr double kCode = 1.0 / 255;
/// §3.2.3.7, in codes.
constexpr double kSrgbError = 0.5;
/// §19.5.2: a share of the distance between a block's endpoints.
constexpr double kEndpointError = 0.03;

std::string nameOf(const TestFormat& format) {
  constexpr const char* kSuffixes[] = {"_UNORM", "_UNORM_SRGB", "_SNORM", "_UINT", "_SINT", "_FLOAT"};
  std::string name;
  for (size_t i = 0; format.channels[i] != 0; ++i)
    name += format.channels[i] + std::to_string(format.bits[i]);
  return name + kSuffixes[static_cast<size_t>(format.number)];
}

std::vector<TexelFormat> listFormats() {
  using enum Packing;
  constexpr std::array kBytes = {8, 8, 8, 8};
  std::vector<TexelFormat> formats;
  for (const TestFormat& format : testFormats()) formats.push_back({nameOf(format), format});
  const TexelFormat others[] = {
      {"D16_UNORM", {DXGI_FORMAT_R16_UNORM, "R", {16}, Unorm}, Plain, DXGI_FORMAT_R16_TYPELESS},
      {"D32_FLOAT", {DXGI_FORMAT_R32_FLOAT, "R", {32}, Float}, Plain, DXGI_FORMAT_R32_TYPELESS},
      {"R24_UNORM_X8",
       {DXGI_FORMAT_R24_UNORM_X8_TYPELESS, "RX", {24, 8}, Unorm},
       Plain,
       DXGI_FORMAT_R24G8_TYPELESS},
      {"X24_G8_UINT",
       {DXGI_FORMAT_X24_TYPELESS_G8_UINT, "XG", {24, 8}, Uint},
       Plain,
       DXGI_FORMAT_R24G8_TYPELESS},
      {"R32_FLOAT_X8X24",
       {DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS, "RX", {32, 32}, Float},
       Plain,
       DXGI_FORMAT_R32G8X24_TYPELESS},
      {"X32_G8X24_UINT",
       {DXGI_FORMAT_X32_TYPELESS_G8X24_UINT, "XGX", {32, 8, 24}, Uint},
       Plain,
       DXGI_FORMAT_R32G8X24_TYPELESS},
      {"R9G9B9E5_SHAREDEXP", {DXGI_FORMAT_R9G9B9E5_SHAREDEXP, "RGB", {13, 13, 13}, Float}, SharedExponent},
      {"R8G8_B8G8_UNORM", {DXGI_FORMAT_R8G8_B8G8_UNORM, "RGB", kBytes, Unorm}, Rgbg},
      {"G8R8_G8B8_UNORM", {DXGI_FORMAT_G8R8_G8B8_UNORM, "RGB", kBytes, Unorm}, Grgb},
      {"BC1_UNORM", {DXGI_FORMAT_BC1_UNORM, "RGBA", kBytes, Unorm}, Bc1},
      {"BC1_UNORM_SRGB", {DXGI_FORMAT_BC1_UNORM_SRGB, "RGBA", kBytes, Srgb}, Bc1},
      {"BC2_UNORM", {DXGI_FORMAT_BC2_UNORM, "RGBA", kBytes, Unorm}, Bc2},
      {"BC2_UNORM_SRGB", {DXGI_FORMAT_BC2_UNORM_SRGB, "RGBA", kBytes, Srgb}, Bc2},
      {"BC3_UNORM", {DXGI_FORMAT_BC3_UNORM, "RGBA", kBytes, Unorm}, Bc3},
      {"BC3_UNORM_SRGB", {DXGI_FORMAT_BC3_UNORM_SRGB, "RGBA", kBytes, Srgb}, Bc3},
      {"BC4_UNORM", {DXGI_FORMAT_BC4_UNORM, "R", {16}, Unorm}, Bc4},
      {"BC4_SNORM", {DXGI_FORMAT_BC4_SNORM, "R", {16}, Snorm}, Bc4},
      {"BC5_UNORM", {DXGI_FORMAT_BC5_UNORM, "RG", {16, 16}, Unorm}, Bc5},
      {"BC5_SNORM", {DXGI_FORMAT_BC5_SNORM, "RG", {16, 16}, Snorm}, Bc5},
      {"BC6H_UF16", {DXGI_FORMAT_BC6H_UF16, "RGB", {16, 16, 16}, Float}, Bc6h},
      {"BC6H_SF16", {DXGI_FORMAT_BC6H_SF16, "RGB", {16, 16, 16}, Float}, Bc6h},
      {"BC7_UNORM", {DXGI_FORMAT_BC7_UNORM, "RGBA", kBytes, Unorm}, Bc7},
      {"BC7_UNORM_SRGB", {DXGI_FORMAT_BC7_UNORM_SRGB, "RGBA", kBytes, Srgb}, Bc7}};
  formats.insert(formats.end(), std::begin(others), std::end(others));
  return formats;
}

uint32_t field(const uint8_t* bytes, uint32_t first, uint32_t count) {
  uint32_t value = 0;
  for (uint32_t bit = 0; bit < count; ++bit)
    value |= (bytes[(first + bit) / 8] >> (first + bit) % 8 & 1U) << bit;
  return value;
}

/// 0, 1 and -1 are exact in every conversion (§3.2.3, §19.5.2).
Range within(double value, double error) {
  return Range::around(value, value == 0 || std::abs(value) == 1 ? 0 : error);
}

Range fromSrgb(const Range& encoded) {
  const Range codes =
      (encoded.width() > 0 ? encoded.widened(kSrgbError * kCode) : within(encoded.low, kSrgbError * kCode))
          .clamped(0, 1);
  return {srgbToLinear(codes.low), srgbToLinear(codes.high)};
}

/// §19.5.6.
Ranges decodeColor(const uint8_t* block, uint32_t texel, bool alwaysFourColors, bool srgb) {
  const bool four = alwaysFourColors || field(block, 0, 16) > field(block, 16, 16);
  const uint32_t index = field(block, 32 + 2 * texel, 2);
  Ranges color;
  color.fill(Range::around(0));
  if (index == 3 && !four) return color;
  const double share = index < 2 ? index : four ? (index - 1) / 3.0 : 0.5;
  constexpr std::pair<uint32_t, uint32_t> kFields[] = {{11, 5}, {5, 6}, {0, 5}};
  for (size_t c = 0; c < std::size(kFields); ++c) {
    const auto [first, bits] = kFields[c];
    double raw[2];
    double promoted[2];
    for (uint32_t end = 0; end < 2; ++end) {
      const uint32_t code = field(block, 16 * end + first, bits);
      raw[end] = code / (std::ldexp(1, bits) - 1);
      promoted[end] = (code << (8 - bits) | code >> (2 * bits - 8)) / 255.0;
    }
    const double distance = std::max(std::abs(raw[0] - raw[1]), std::abs(promoted[0] - promoted[1]));
    // A palette finer than the sRGB table may lose one more code on its way there.
    color[c] = within(std::lerp(promoted[0], promoted[1], share),
                      (srgb ? 2 : 1) * kCode + kEndpointError * distance);
    if (srgb) color[c] = fromSrgb(color[c]);
  }
  color[3] = Range::around(1);
  return color;
}

/// §19.5.8 to §19.5.10.
Range decodeRamp(const uint8_t* block, uint32_t texel, bool isSigned, double absoluteError) {
  const auto code = [&](size_t end) { return isSigned ? static_cast<int8_t>(block[end]) : int{block[end]}; };
  const auto value = [&](size_t end) { return std::max(code(end) / (isSigned ? 127.0 : 255.0), -1.0); };
  const uint32_t index = field(block, 16 + 3 * texel, 3);
  if (index < 2) return within(value(index), kQuotientError);
  const bool eight = code(0) > code(1);
  if (!eight && index >= 6) return Range::around(index == 7 ? 1 : isSigned ? -1 : 0);
  const double mixed = std::lerp(value(0), value(1), (index - 1) / (eight ? 7.0 : 5.0));
  const double error = absoluteError + kEndpointError * std::abs(value(0) - value(1));
  // Whether a sum of opposite signs is exactly zero depends on its rounding.
  return isSigned && mixed == 0 ? Range::around(0, error) : within(mixed, error);
}

}  // namespace

bool TexelFormat::canCompare() const {
  return isDepth() ? !isInteger()
                   : view.format == DXGI_FORMAT_R16_UNORM || view.format == DXGI_FORMAT_R32_FLOAT;
}

uint32_t TexelFormat::blockWidth() const {
  return packing == Packing::Rgbg || packing == Packing::Grgb ? 2 : blockHeight();
}

int TexelFormat::bitsOf(size_t channel) const {
  const size_t place = std::string_view(view.channels).find("RGBA"[channel]);
  return place == std::string_view::npos ? 0 : view.bits[place];
}

std::vector<uint8_t> TexelFormat::randomBlock(Random& random) const {
  std::vector<uint8_t> bytes(texelBytes(view.format));
  if (packing == Packing::Plain) {
    std::copy_n(view.randomTexels(random, 2).rbegin(), bytes.size(), bytes.rbegin());
    if (isDepth() && view.bits[0] == 32) {
      const float depth = random.between(0, 1);
      std::memcpy(bytes.data(), &depth, sizeof depth);
    }
    return bytes;
  }
  for (uint8_t& byte : bytes) byte = random.bits();
  // The lowest set bit names the mode, and none the reserved one. Otherwise half the blocks would be of mode
  // 0.
  if (packing == Packing::Bc7) bytes[0] = (bytes[0] | 1) << random.below(9);
  return bytes;
}

Ranges TexelFormat::convert(const std::array<double, 4>& stored) const {
  Ranges ranges;
  for (size_t c = 0; c < ranges.size(); ++c) {
    const bool exact = isInteger() || view.number == Float;
    ranges[c] = view.number == Srgb && c < 3
                    ? fromSrgb(Range::around(stored[c]))
                    : within(stored[c], exact ? 0 : std::abs(stored[c]) * kQuotientError);
  }
  return ranges;
}

Ranges TexelFormat::decode(const uint8_t* block, uint32_t x, uint32_t y) const {
  const uint32_t texel = 4 * y + x;
  const bool isSigned = view.number == Snorm;
  Ranges ranges = outOfBounds();
  switch (packing) {
    case Packing::Plain: {
      TestFormat linear = view;
      if (view.number == Srgb) linear.number = Unorm;
      return convert(linear.decode(block));
    }
    case Packing::SharedExponent: {
      const double unit = std::ldexp(1, static_cast<int>(field(block, 27, 5)) - 24);
      return convert({unit * field(block, 0, 9), unit * field(block, 9, 9), unit * field(block, 18, 9), 1});
    }
    case Packing::Rgbg: return convert({block[0] / 255.0, block[1 + 2 * x] / 255.0, block[2] / 255.0, 1});
    case Packing::Grgb: return convert({block[1] / 255.0, block[size_t{2} * x] / 255.0, block[3] / 255.0, 1});
    case Packing::Bc1: return decodeColor(block, texel, false, view.number == Srgb);
    case Packing::Bc2:
    case Packing::Bc3:
      ranges = decodeColor(block + 8, texel, true, view.number == Srgb);
      ranges[3] = packing == Packing::Bc2 ? within(field(block, 4 * texel, 4) / 15.0, kCode)
                                          : decodeRamp(block, texel, false, kCode);
      return ranges;
    case Packing::Bc4:
    case Packing::Bc5:
      for (size_t c = 0; bitsOf(c) != 0; ++c)
        ranges[c] = decodeRamp(block + 8 * c, texel, isSigned, step(c, {}));
      return ranges;
    default: throw std::invalid_argument("Only the judge decodes " + name + ".");
  }
}

Ranges TexelFormat::outOfBounds() const {
  return {Range::around(0), Range::around(0), Range::around(0), Range::around(bitsOf(3) == 0 ? 1 : 0)};
}

Ranges TexelFormat::border(const float (&color)[4]) const {
  const bool isFloat = view.number == Float;
  const bool isSigned =
      view.number == Snorm || (isFloat && bitsOf(0) >= 16 && view.format != DXGI_FORMAT_BC6H_UF16);
  const double most = isFloat ? HUGE_VAL : 1;
  const double least = isSigned ? -most : 0;
  Ranges exact = outOfBounds();
  for (size_t c = 0; c < exact.size(); ++c) {
    if (bitsOf(c) != 0) exact[c] = Range::around(color[c]).clamped(least, most);
  }
  // Snapping to the format rounds within 0.6 of a step (§3.2.3.6), or truncates a float (§3.2.2).
  Ranges ranges;
  for (size_t c = 0; c < exact.size(); ++c) {
    ranges[c] = within(exact[c].low, (isFloat ? 1 : 0.6) * step(c, exact)).clamped(least, most);
  }
  return ranges;
}

double TexelFormat::step(size_t channel, const Ranges& values) const {
  const int bits = bitsOf(channel);
  if (bits == 0) return 0;
  if (view.number == Snorm) return 1 / (std::ldexp(1, bits - 1) - 1);
  if (view.number == Unorm || (view.number == Srgb && channel == 3)) return 1 / (std::ldexp(1, bits) - 1);
  double magnitude = values[channel].magnitude();
  if (view.number == Srgb) return kCode * std::max(1 / 12.92, 2.4 / 1.055 * std::pow(magnitude, 1.4 / 2.4));
  if (bits == 32) return std::ldexp(magnitude, -23);
  if (packing == Packing::SharedExponent) {
    magnitude = std::max({values[0].magnitude(), values[1].magnitude(), values[2].magnitude()});
  }
  constexpr double kSmallestNormal = 0x1p-14;
  return std::ldexp(std::max(magnitude, kSmallestNormal), bits == 16 ? -10 : 5 - bits);
}

const std::vector<TexelFormat>& texelFormats() {
  static const std::vector<TexelFormat> formats = listFormats();
  return formats;
}

const TexelFormat& texelFormat(std::string_view name) {
  for (const TexelFormat& format : texelFormats()) {
    if (format.name == name) return format;
  }
  throw std::invalid_argument("There is no format " + std::string(name) + ".");
}

}  // namespace weft::test::sweep
