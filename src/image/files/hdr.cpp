// Radiance pictures: RGBE pixels, flat or in either run-length encoding, in any of the eight orientations.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

using Rgbe = std::array<uint8_t, 4>;

constexpr Layout kLayout{3, Sample::Float};
constexpr int kExponentBias = 128;
constexpr int kMantissaBits = 8;
// Lines of these lengths may be encoded a channel at a time, and then start with two of kChannelMark.
constexpr uint32_t kShortestEncoded = 8;
constexpr uint8_t kChannelMark = 2;
constexpr uint8_t kRun = 128;

struct Axis {
  char sign = 0;
  char name = 0;
  int64_t size = 0;

  /// Radiance's Y points up.
  size_t place(size_t index) const { return (sign == '+') == (name == 'X') ? index : size - 1 - index; }
};

struct Header {
  Axis slow;
  Axis fast;
  double exposure = 1;
};

std::string_view readLine(Bytes file, Reader& reader) {
  const size_t end = asText(reader.rest()).find('\n');
  if (end == std::string_view::npos) failCutOff(file, "the end of the Radiance header");
  const std::string_view line = asText(reader.take(end + 1, "the header"));
  return line.substr(0, line.find_last_not_of(" \r\n") + 1);
}

Header readHeader(Bytes file, Reader& reader) {
  Header header;
  for (std::string_view line; !(line = readLine(file, reader)).empty();) {
    const std::string_view value =
        line.substr(std::min(line.find_first_not_of("= \t", line.find('=')), line.size()));
    if (line.starts_with("FORMAT=") && value != "32-bit_rle_rgbe") {
      failNotImplemented("Radiance files with a FORMAT other than 32-bit_rle_rgbe");
    }
    if (line.starts_with("EXPOSURE=")) {
      double exposure = 0;
      std::from_chars(value.data(), value.data() + value.size(), exposure);
      if (exposure > 0 && std::isnormal(header.exposure * exposure)) header.exposure *= exposure;
    }
  }
  std::istringstream line{std::string(readLine(file, reader))};
  line.imbue(std::locale::classic());
  for (Axis* axis : {&header.slow, &header.fast}) {
    line >> axis->sign >> axis->name >> axis->size;
    if (!line || (axis->sign != '+' && axis->sign != '-') || (axis->name != 'X' && axis->name != 'Y') ||
        header.slow.name == header.fast.name) {
      failInvalid("The Radiance header is not followed by a size, such as '-Y 512 +X 1024'.");
    }
  }
  return header;
}

void readChannels(Reader& reader, std::span<Rgbe> line, std::string_view what) {
  for (size_t channel = 0; channel < 4; ++channel) {
    for (size_t x = 0; x < line.size();) {
      const auto code = reader.read<uint8_t>(what);
      const size_t count = code > kRun ? code - kRun : code;
      if (count > line.size() - x)
        failInvalid("The Radiance file is damaged: {} passes the line's end.", what);
      const Bytes run = reader.take(code > kRun ? 1 : count, what);
      for (size_t i = 0; i < count; ++i) line[x++][channel] = static_cast<uint8_t>(run[code > kRun ? 0 : i]);
    }
  }
}

/// In the older encoding, (1, 1, 1, n) repeats the last pixel, and each further one gives a higher byte of n.
void readScanline(Reader& reader, std::span<Rgbe> line, std::string_view what) {
  const auto first = Reader(reader).read<Rgbe>(what);
  if (line.size() >= kShortestEncoded && first[0] == kChannelMark && first[1] == kChannelMark &&
      first[2] < kRun) {
    if (first[2] * 256U + first[3] != line.size()) {
      failInvalid("The Radiance file is damaged: a line has {} pixels, not {}.", first[2] * 256 + first[3],
                  line.size());
    }
    reader.take(sizeof first, what);
    readChannels(reader, line, what);
    return;
  }
  for (size_t x = 0, shift = 0; x < line.size();) {
    const auto pixel = reader.read<Rgbe>(what);
    if (x == 0 || pixel[0] != 1 || pixel[1] != 1 || pixel[2] != 1) {
      line[x++] = pixel;
      shift = 0;
      continue;
    }
    const size_t count = size_t{pixel[3]} << shift;
    if (shift > 8 || count > line.size() - x)
      failInvalid("The Radiance file is damaged: {} passes the line's end.", what);
    std::fill_n(line.data() + x, count, line[x - 1]);
    x += count;
    shift += 8;
  }
}

/// Calls `visit(number, pixels)` for each line.
template <typename Visit>
void forEachLine(Reader reader, const Header& header, Visit visit) {
  std::vector<Rgbe> pixels(header.fast.size);
  for (int64_t line = 0; line < header.slow.size; ++line) {
    readScanline(reader, pixels, fmt::format("a run in line {} of {}", line + 1, header.slow.size));
    visit(line, pixels);
  }
}

Rgbe toRgbe(std::array<float, 3> color) {
  constexpr float kLargest = 0x1.FEp126F;
  constexpr float kSmallest = 1e-32F;
  for (float& value : color) value = value > 0 ? std::min(value, kLargest) : 0;
  const float largest = std::ranges::max(color);
  if (largest < kSmallest) return {};
  int exponent = 0;
  std::frexp(largest, &exponent);
  const auto mantissa = [&](float value) {
    return static_cast<uint8_t>(std::ldexp(value, kMantissaBits - exponent));
  };
  return {mantissa(color[0]), mantissa(color[1]), mantissa(color[2]),
          static_cast<uint8_t>(exponent + kExponentBias)};
}

void appendChannel(Buffer& file, std::span<const Rgbe> line, size_t channel) {
  constexpr size_t kShortestRun = 4;
  const auto runAt = [&](size_t x, size_t limit) {
    size_t count = 1;
    while (count < limit && x + count < line.size() && line[x + count][channel] == line[x][channel]) ++count;
    return count;
  };
  for (size_t x = 0; x < line.size();) {
    if (const size_t count = runAt(x, kRun - 1); count >= kShortestRun) {
      file.push_back(static_cast<std::byte>(kRun + count));
      file.push_back(std::byte{line[x][channel]});
      x += count;
      continue;
    }
    size_t count = 1;
    while (count < kRun && x + count < line.size() && runAt(x + count, kShortestRun) < kShortestRun) ++count;
    file.push_back(static_cast<std::byte>(count));
    for (; count != 0; --count) file.push_back(std::byte{line[x++][channel]});
  }
}

}  // namespace

Decoded readHdr(Bytes file, const Request& request) {
  Reader reader(file);
  const Header header = readHeader(file, reader);
  const Axis &slow = header.slow, &fast = header.fast;
  const bool rows = slow.name == 'Y';
  Decoded image{imageInfo(rows ? fast.size : slow.size, rows ? slow.size : fast.size, kLayout)};
  if (!request.texels) return image;

  // The first pass proves that the file holds the pixels.
  forEachLine(reader, header, [](size_t, std::span<const Rgbe>) {});
  // An exponent of 0 means black.
  std::array<float, 256> scale{};
  for (size_t code = 1; code < scale.size(); ++code) {
    scale[code] = static_cast<float>(
        std::ldexp(1 / header.exposure, static_cast<int>(code) - kExponentBias - kMantissaBits));
  }
  image.texels.resize(byteSize(image.info));
  forEachLine(reader, header, [&](size_t line, std::span<const Rgbe> pixels) {
    for (size_t i = 0; i < pixels.size(); ++i) {
      const Rgbe& pixel = pixels[i];
      std::array<float, 4> color{0, 0, 0, 1};
      for (size_t c = 0; c < 3; ++c) color[c] = (static_cast<float>(pixel[c]) + 0.5F) * scale[pixel[3]];
      const size_t at =
          rows ? slow.place(line) * fast.size + fast.place(i) : fast.place(i) * slow.size + slow.place(line);
      std::memcpy(&image.texels[at * sizeof color], color.data(), sizeof color);
    }
  });
  return image;
}

Buffer writeHdr(const Texture& texture, const SaveOptions& /*options*/) {
  const ConstSurface surface = texture.surface();
  const Buffer samples = samplesOf(surface, kLayout);
  Buffer file;
  appendText(file, fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", surface.height,
                               surface.width));
  std::vector<Rgbe> line(surface.width);
  for (Reader reader(samples); reader.left() != 0;) {
    for (Rgbe& pixel : line) pixel = toRgbe(reader.read<std::array<float, 3>>("a pixel"));
    if (line.size() < kShortestEncoded) {
      append(file, std::as_bytes(std::span(line)));
      continue;
    }
    appendValue(file, Rgbe{kChannelMark, kChannelMark, static_cast<uint8_t>(line.size() >> 8),
                           static_cast<uint8_t>(line.size())});
    for (size_t channel = 0; channel < 4; ++channel) appendChannel(file, line, channel);
  }
  return file;
}

}  // namespace weft::image::files
