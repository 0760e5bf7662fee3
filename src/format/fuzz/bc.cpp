// Fuzzes the block decoders. An input is a byte each for the format, the width, the height and the padding of
// rows, and then blocks. A whole image must agree with its texels read singly, and leave the padding alone.
#include <algorithm>
#include <random>
#include <stdexcept>

#include "base/testing/fuzz.h"
#include "format/block_compression.h"

namespace weft::fuzz {
namespace {

using format::Format;

constexpr size_t kHeaderBytes = 4;
constexpr uint32_t kLongestEdge = 13;
constexpr std::byte kUntouched{0xA5};

const std::vector<Format>& decodedFormats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> all;
    for (const format::FormatInfo& row : format::allFormats()) {
      if (format::needsDecoding(row.format) && !row.isTypeless()) all.push_back(row.format);
    }
    return all;
  }();
  return formats;
}

}  // namespace

std::vector<Input> seeds() {
  std::mt19937 random(1);
  std::vector<Input> inputs;
  for (size_t number = 0; number < decodedFormats().size(); ++number) {
    const format::FormatInfo& row = format::info(decodedFormats()[number]);
    // BC6H's mode is the lowest five bits of a block, and BC7's is its lowest bit that is set.
    const bool bc6h = row.encoding == format::Encoding::Bc6H, bc7 = row.encoding == format::Encoding::Bc7;
    for (uint32_t mode = 0; mode < (bc6h ? 32U : 9U); ++mode) {
      const uint32_t width = 1 + mode % 7, height = 1 + mode % 5;
      Input input(kHeaderBytes + format::imageBytes(row.format, width, height));
      std::ranges::generate(input, [&] { return static_cast<std::byte>(random()); });
      input[0] = static_cast<std::byte>(number);
      input[1] = static_cast<std::byte>(width - 1);
      input[2] = static_cast<std::byte>(height - 1);
      if (bc6h || bc7) input[kHeaderBytes] = static_cast<std::byte>(bc7 ? 1 << mode : mode);
      inputs.push_back(input);
    }
  }
  return inputs;
}

bool consume(std::span<const std::byte> input) {
  if (input.size() < kHeaderBytes) return false;
  const auto field = [&](size_t at) { return static_cast<uint32_t>(input[at]); };
  const Format stored = decodedFormats()[field(0) % decodedFormats().size()];
  const uint32_t width = 1 + field(1) % kLongestEdge, height = 1 + field(2) % kLongestEdge;
  const size_t size = format::imageBytes(stored, width, height);
  if (input.size() - kHeaderBytes < size) return false;

  // Both buffers end where the image does, so that the sanitizer sees a step past it.
  const Input blocks(&input[kHeaderBytes], &input[kHeaderBytes] + size);
  const Format plain = format::decodedFormat(stored);
  const size_t blockPitch = format::rowBytes(stored, width), rowBytes = format::rowBytes(plain, width);
  const size_t pitch = rowBytes + field(3) % 8;
  Input image(pitch * (height - 1) + rowBytes, kUntouched);
  format::decodeImage(stored, blocks.data(), blockPitch, width, height, image.data(), pitch);

  for (uint32_t y = 0; y < height; ++y) {
    // Reading a texel decodes its whole block, so a row gives only two: one that moves along, and its last.
    for (const uint32_t x : {(y * 3 + field(3)) % width, width - 1}) {
      if (format::readTexel(stored, blocks.data(), blockPitch, x, y) !=
          format::readTexel(plain, image.data(), pitch, x, y))
        throw std::logic_error("A texel of the image differs from the same texel read alone.");
    }
    for (size_t at = y * pitch + rowBytes; at < std::min((y + 1) * pitch, image.size()); ++at) {
      if (image[at] != kUntouched) throw std::logic_error("Decoding wrote between the rows.");
    }
  }
  return true;
}

}  // namespace weft::fuzz
