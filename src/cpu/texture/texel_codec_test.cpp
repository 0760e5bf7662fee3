// The SIMD texel conversions against the scalar ones, for every format.
#include "cpu/texture/texel_codec.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "cpu/jit/compiler.h"
#include "cpu/jit/float_mode.h"
#include "format/texel.h"

namespace weft::cpu::texture {
namespace {

using namespace jit;
using format::Texel;

constexpr uint32_t kWidth = 8;
using Lanes = std::array<std::array<uint32_t, kWidth>, 4>;
using Conversion = void(const uint32_t*, uint32_t*);

/// Runs a conversion from four words to four words on `inputs`, a vector at a time.
std::vector<Texel> convert(const std::vector<Texel>& inputs,
                           const std::function<TexelWords(const TexelWords&)>& generator) {
  const Routine routine = compile<Conversion>("convert", [&](Ptr<const uint32_t> in, Ptr<uint32_t> out) {
    TexelWords words;
    for (uint32_t i = 0; i < 4; ++i) words[i] = (in + i * kWidth).load(kWidth);
    words = generator(words);
    for (uint32_t i = 0; i < 4; ++i) (out + i * kWidth).store(splat(words[i].isSet() ? words[i] : 0, kWidth));
  });
  const FloatMode mode;
  std::vector<Texel> outputs(inputs.size());
  for (size_t first = 0; first < inputs.size(); first += kWidth) {
    Lanes in, out;
    for (uint32_t i = 0; i < 4 * kWidth; ++i) in[i % 4][i / 4] = inputs[first + i / 4][i % 4];
    routine.entry<Conversion>()(in[0].data(), out[0].data());
    for (uint32_t i = 0; i < 4 * kWidth; ++i) outputs[first + i / 4][i % 4] = out[i % 4][i / 4];
  }
  return outputs;
}

/// Random bits, floats in and around the normalised range, and the special values.
std::vector<Texel> awkwardWords() {
  const float special[] = {0,    -0.0F,    1,        -1,       0.5F,      0.7F, 65504,
                           1e9F, 0x1p-14F, 0x1p-20F, INFINITY, -INFINITY, NAN};
  std::mt19937 random(1);
  std::vector<Texel> texels(4096);
  for (Texel& texel : texels) {
    for (uint32_t& word : texel) {
      word = random();
      if (random() % 2 == 0)
        word = std::bit_cast<uint32_t>(std::uniform_real_distribution(-1.1F, 1.1F)(random));
      if (random() % 8 == 0) word = std::bit_cast<uint32_t>(special[random() % std::size(special)]);
    }
  }
  return texels;
}

TEST(TexelCodec, UnpacksEveryFormatAsTheScalarCodeDoes) {
  const std::vector<Texel> stored = awkwardWords();
  for (const format::FormatInfo& row : format::allFormats()) {
    if (!row.isSupported() || row.isTypeless() || row.encoding >= format::Encoding::Other) continue;
    const std::vector<Texel> values = convert(stored, [&](const TexelWords& words) {
      const Color color = unpackTexels(row.format, words);
      return TexelWords{as<UInt>(color[0]), as<UInt>(color[1]), as<UInt>(color[2]), as<UInt>(color[3])};
    });
    for (size_t i = 0; i < stored.size(); ++i) {
      const Texel expected = format::unpackTexel(row.format, stored[i].data());
      if (!row.srgb) {
        ASSERT_EQ(values[i], expected) << row.name;
      }
      for (uint32_t c = 0; c < 4 && row.srgb; ++c) {
        const float value = format::toColor(expected)[c];
        ASSERT_NEAR(format::toColor(values[i])[c], value, value == 0 || value == 1 ? 0 : 1e-5) << row.name;
      }
    }
  }
}

TEST(TexelCodec, PacksEveryTargetFormatAsTheScalarCodeDoes) {
  const std::vector<Texel> values = awkwardWords();
  for (const format::FormatInfo& row : format::allFormats()) {
    if (!row.supports(format::Capability::RenderTarget) && !row.hasDepth) continue;
    const std::vector<Texel> stored = convert(values, [&](const TexelWords& in) {
      return packTexels(row.format, {as<Float>(in[0]), as<Float>(in[1]), as<Float>(in[2]), as<Float>(in[3])});
    });
    for (size_t i = 0; i < values.size(); ++i) {
      Texel expected{};
      format::packTexel(row.format, values[i], expected.data());
      if (!row.srgb) {
        ASSERT_EQ(stored[i], expected) << row.name;
      }
      for (uint32_t c = 0; c < 3 && row.srgb; ++c) {
        const float ideal = 255 * format::linearToSrgb(format::toColor(values[i])[c]);
        ASSERT_NEAR(stored[i][0] >> row.channels[c].offset & 255, ideal, 0.51) << row.name;
      }
    }
  }
}

TEST(TexelCodec, SrgbCodesSurviveReadingAndWriting) {
  constexpr format::Format kFormat = format::Format::R8G8B8A8UnormSrgb;
  std::vector<Texel> codes(256);
  for (uint32_t code = 0; code < codes.size(); ++code) codes[code] = {code * 0x01010101};
  EXPECT_EQ(
      convert(codes, [](const TexelWords& in) { return packTexels(kFormat, unpackTexels(kFormat, in)); }),
      codes);
}

}  // namespace
}  // namespace weft::cpu::texture
