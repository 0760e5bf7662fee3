// Conversion, filtering and encoding, against values worked out by hand.
#include "image/process/process.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>

#include "base/error.h"
#include "format/bptc.h"

namespace weft::image {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using Floats = std::vector<float>;
constexpr Format kFloat = Format::R32G32B32A32Float;

WorkerPool pool(3);

Texture paint(const TextureInfo& info, const std::function<Color(uint32_t)>& colorOf) {
  Texture texture(info);
  uint32_t next = 0;
  for (const Surface& surface : texture.surfaces()) {
    std::vector<Color> colors(size_t{surface.width} * surface.height);
    for (Color& color : colors) color = colorOf(next++);
    writeColors(colors, surface, pool);
  }
  return texture;
}

TextureInfo flat(Format format, uint32_t width, uint32_t height = 1) {
  return {Dimension::Texture2D, format, width, height};
}

Texture line(Format format, const std::vector<Color>& colors) {
  return paint(flat(format, colors.size()), [&](uint32_t i) { return colors[i]; });
}

Texture counting(const TextureInfo& info) {
  return paint(info, [](uint32_t i) { return Color{static_cast<float>(i), 0, 0, 1}; });
}

Floats channel(const ConstSurface& surface, uint32_t c = 0) {
  Floats values;
  for (const Color& color : readColors(surface)) values.push_back(color[c]);
  return values;
}

auto near(const Floats& values, float tolerance = 1e-4F) { return Pointwise(FloatNear(tolerance), values); }

float worstError(const Texture& source, Format format, uint32_t channels = 4,
                 Effort effort = Effort::Normal) {
  const auto wanted = readColors(source.surface());
  const auto got = readColors(convert(source, format, pool, {.effort = effort}).surface());
  float worst = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    for (uint32_t c = 0; c < channels; ++c) worst = std::max(worst, std::abs(got[i][c] - wanted[i][c]));
  }
  return worst;
}

TEST(Convert, KeepsRedThroughEveryFormatThatHasIt) {
  const Texture red = paint(flat(kFloat, 5, 3), [](uint32_t) { return Color{1, 0, 0, 1}; });
  for (const format::FormatInfo& row : format::allFormats()) {
    if (!row.channels[0].present()) continue;
    EXPECT_EQ(worstError(red, row.format), 0) << row.name;
  }
}

TEST(Convert, AppliesSrgbOnlyWhenTheSidesDiffer) {
  const Texture grey = line(Format::R8G8B8A8UnormSrgb, {{128 / 255.0F, 0, 0, 128 / 255.0F}});
  EXPECT_THAT(readColors(grey.surface(), Light::Linear)[0], near({0.21586F, 0, 0, 0.50196F}));
  EXPECT_THAT(channel(convert(grey, Format::R8Unorm, pool).surface()), near({55 / 255.0F}));
  EXPECT_THAT(channel(convert(grey, Format::B8G8R8A8UnormSrgb, pool).surface()), near({128 / 255.0F}));
  EXPECT_THAT(channel(convert(grey, kFloat, pool, {.destination = Transfer::Srgb}).surface()),
              near({128 / 255.0F}));
}

TEST(Convert, RoundsToTheNearestAndClamps) {
  const Texture source = line(kFloat, {{0.9999F}, {-300}, {2.6F}, {NAN}});
  EXPECT_THAT(channel(convert(source, Format::R8Sint, pool).surface()), ElementsAre(1, -128, 3, 0));
  EXPECT_EQ(channel(convert(source, Format::R16Float, pool).surface())[0], 1);
}

TEST(Convert, NanIsZeroAndInfinitiesAreTheEndsOfEveryNormalisedFormat) {
  for (const format::FormatInfo& row : format::allFormats()) {
    const bool isSigned = row.type() == format::NumericType::Snorm;
    if ((!isSigned && row.type() != format::NumericType::Unorm) || row.hasStencil ||
        row.format == Format::R10G10B10XrBiasA2Unorm)
      continue;
    for (const auto& [given, wanted] :
         {std::pair{NAN, 0.0F}, {INFINITY, 1}, {-INFINITY, isSigned ? -1 : 0}}) {
      const Color color = readColors(line(row.format, {{given, given, given, given}}).surface())[0];
      for (uint32_t c = 0; c < color.size(); ++c)
        EXPECT_TRUE(!row.channels[c].present() || color[c] == wanted) << row.name << " " << given << " " << c;
    }
  }
}

/// Texels that mix ordinary values with the most awkward ones.
Texture awkward(uint32_t width, uint32_t height, uint32_t seed) {
  constexpr std::array kValues{NAN,   INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN,
                               -0.0F, 65520.0F, 0x1p32F,   1.0F,    0.3F};
  std::mt19937 random(seed);
  return paint(flat(kFloat, width, height), [&](uint32_t) {
    Color color;
    for (float& value : color) value = kValues[random() % kValues.size()];
    return color;
  });
}

TEST(Convert, OnlyFloatFormatsKeepNanAndInfinity) {
  for (const format::FormatInfo& row : format::allFormats()) {
    if (row.isTypeless() || row.format == Format::R1Unorm) continue;
    const bool keeps = row.type() == format::NumericType::Float && row.encoding == format::Encoding::Plain;
    const Texture source = awkward(7, row.isCompressed() ? 21 : 9, static_cast<uint32_t>(row.format));
    for (const Effort effort : {Effort::Quick, Effort::Normal}) {
      const Floats values = channel(convert(source, row.format, pool, {.effort = effort}).surface());
      EXPECT_EQ(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }), !keeps)
          << row.name;
    }
  }
}

TEST(Mips, NanAndInfinityReachOnlyTheTexelsThatCoverThem) {
  const Texture source = line(kFloat, {{NAN, INFINITY, 0, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}, {3, 3, 3, 1}});
  const auto level = readColors(generateMips(source, 2, pool).surface(1));
  EXPECT_THAT(level[0], ElementsAre(testing::IsNan(), INFINITY, 0.5, 1));
  EXPECT_THAT(level[1], ElementsAre(2, 2, 2, 1));
}

TEST(Mips, EveryFilterTakesAwkwardTexels) {
  for (const Filter filter : {Filter::Point, Filter::Box, Filter::Linear, Filter::Triangle, Filter::Cubic}) {
    // The sRGB curve clamps colour before it is filtered.
    const Texture source = unpremultiplyAlpha(premultiplyAlpha(awkward(9, 5, 1), pool), pool);
    const FilterOptions options{.filter = filter, .transfer = Transfer::Srgb};
    for (const Texture& result :
         {generateMips(source, 2, pool, options), resize(source, {13, 3}, pool, options)})
      EXPECT_THAT(channel(result.surfaces().back()),
                  testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1))));
  }
}

TEST(Convert, PairsShareTheirRedAndKeepTheirGreens) {
  const Texture pairs = line(Format::G8R8G8B8Unorm, {{0, 0.2F}, {0.8F, 1}, {1, 0.6F}});
  EXPECT_THAT(channel(pairs.surface(), 0), near({0.4F, 0.4F, 1}));
  EXPECT_THAT(channel(pairs.surface(), 1), near({0.2F, 1, 0.6F}));
}

TEST(Convert, RefusesWhatItCannotDo) {
  const Texture source = counting(flat(kFloat, 2));
  EXPECT_THROW(convert(source, Format::Unknown, pool), Error);
  EXPECT_THROW(convert(Texture(), kFloat, pool), Error);
  EXPECT_THROW(resize(source, {0, 1}, pool), Error);
  EXPECT_THROW(generateMips(source, 3, pool), Error);
}

TEST(Resize, FiltersHaveTheirTextbookWeights) {
  const Texture step = line(kFloat, {{0}, {16}});
  const auto doubled = [&](Filter filter, Edge edge) {
    return channel(resize(step, {4, 1}, pool, {filter, edge}).surface());
  };
  EXPECT_THAT(doubled(Filter::Point, Edge::Clamp), near({0, 0, 16, 16}));
  EXPECT_THAT(doubled(Filter::Linear, Edge::Clamp), near({0, 4, 12, 16}));
  EXPECT_THAT(doubled(Filter::Linear, Edge::Wrap), near({4, 4, 12, 12}));
  // Catmull-Rom a quarter of the way along has the weights (-9, 111, 29, -3) / 128.
  EXPECT_THAT(doubled(Filter::Cubic, Edge::Clamp), near({-1.125, 3.25, 12.75, 17.125}));
  EXPECT_THAT(doubled(Filter::Cubic, Edge::Mirror), near({-1.5, 3.25, 12.75, 17.5}));
  // (1, 3, 3, 1) / 8 over 0 0 1 2 and 1 2 3 3.
  EXPECT_THAT(channel(resize(counting(flat(kFloat, 1, 4)), {1, 2}, pool, {Filter::Triangle}).surface()),
              near({0.625, 2.375}));
}

TEST(Mips, OddSizesShareTheMiddleTexelAndKeepTheMean) {
  EXPECT_THAT(channel(generateMips(counting(flat(kFloat, 5)), 0, pool).surface(1)), near({0.8F, 3.2F}));
  const Texture volume = generateMips(counting({Dimension::Texture3D, kFloat, 3, 37, 5}), 0, pool);
  EXPECT_THAT(channel(volume.surface(5)), near({(3 * 37 * 5 - 1) / 2.0F}, 1e-3F));
}

TEST(Mips, FacesStayApart) {
  const Texture cube = generateMips(counting({Dimension::Texture2D, kFloat, 2, 2, 1, 6, 1, true}), 0, pool);
  for (uint32_t face = 0; face < 6; ++face)
    EXPECT_THAT(channel(cube.surface(1, face)), near({4 * face + 1.5F}));
}

TEST(Mips, SrgbIsAveragedInLinearLight) {
  for (const Format format : {Format::R8G8B8A8UnormSrgb, Format::BC7UnormSrgb}) {
    const Texture stripes = line(format, {{0, 0, 0, 1}, {1, 1, 1, 1}, {0, 0, 0, 1}, {1, 1, 1, 1}});
    EXPECT_THAT(channel(generateMips(stripes, 0, pool).surface(2)), near({188 / 255.0F}));
  }
}

TEST(Mips, TransparentColourBleedsOnlyWhenAsked) {
  const Texture source = line(kFloat, {{1, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 0}});
  const auto weighted = readColors(generateMips(source, 2, pool).surface(1));
  EXPECT_THAT(weighted[0], near({1, 0, 0, 0.5}));
  EXPECT_THAT(weighted[1], near({0, 0, 0.5, 0}));
  EXPECT_THAT(readColors(generateMips(source, 2, pool, {.weightByAlpha = false}).surface(1))[0],
              near({0.5, 0.5, 0, 0.5}));
}

TEST(Mips, ProgressRisesToOne) {
  std::vector<double> heard;
  generateMips(counting(flat(kFloat, 8, 100)), 0, pool, {}, [&](double part) { heard.push_back(part); });
  ASSERT_GT(heard.size(), 1U);
  EXPECT_TRUE(std::ranges::is_sorted(heard));
  EXPECT_EQ(heard.back(), 1);
}

TEST(Premultiply, ScalesColourAndIsUndone) {
  const Texture scaled = premultiplyAlpha(line(kFloat, {{1, 0.5, 0, 0.5}}), pool);
  EXPECT_EQ(scaled.info().alphaMode, AlphaMode::Premultiplied);
  EXPECT_THAT(readColors(scaled.surface())[0], near({0.5, 0.25, 0, 0.5}));
  EXPECT_THAT(readColors(unpremultiplyAlpha(scaled, pool).surface())[0], near({1, 0.5, 0, 0.5}));
}

TEST(FlipRotate, TurnsClockwiseAndThenMirrors) {
  const auto turned = [](Orientation orientation) {
    return channel(flipRotate(counting(flat(Format::R8Uint, 3, 2)), orientation, pool).surface());
  };
  EXPECT_THAT(turned({1}), ElementsAre(3, 0, 4, 1, 5, 2));
  EXPECT_THAT(turned({2}), ElementsAre(5, 4, 3, 2, 1, 0));
  EXPECT_THAT(turned({3}), ElementsAre(2, 5, 1, 4, 0, 3));
  EXPECT_THAT(turned({1, true}), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(turned({0, false, true}), ElementsAre(3, 4, 5, 0, 1, 2));
}

TEST(Encode, Bc1CutsAlphaAtTheThreshold) {
  const Texture source = line(kFloat, {{1, 1, 1, 0.4F}, {1, 1, 1, 0.6F}, {0, 0, 0, 1}});
  EXPECT_THAT(channel(convert(source, Format::BC1Unorm, pool).surface(), 3), ElementsAre(0, 1, 1));
  EXPECT_THAT(channel(convert(source, Format::BC1Unorm, pool, {.alphaThreshold = 0}).surface(), 3),
              ElementsAre(1, 1, 1));
}

TEST(Encode, Bc4HoldsBothKindsOfRampExactly) {
  for (const auto& [format, lowest, highest] :
       {std::tuple{Format::BC5Unorm, 0.0F, 255.0F}, {Format::BC5Snorm, -127.0F, 127.0F}}) {
    const float low = lowest + 100;
    const Floats sixAndEnds{lowest, highest, low, low + 9, low + 18, low + 27, low + 36, low + 45};
    const Texture source = paint(flat(kFloat, 4, 4), [&, top = highest](uint32_t i) {
      return Color{(low + i % 8 * 10) / top, sixAndEnds[i % 8] / top};
    });
    EXPECT_LT(worstError(source, format, 2), 1e-4);
  }
}

TEST(Encode, Bc7HoldsEverySolidColourExactly) {
  const Texture source = paint(flat(Format::R8G8B8A8Unorm, 4, 4 * 256), [](uint32_t i) {
    const uint32_t code = i / 16;
    return Color{code / 255.0F, (255 - code) / 255.0F, code * 7 % 256 / 255.0F, code / 255.0F};
  });
  EXPECT_EQ(worstError(source, Format::BC7Unorm), 0);
}

/// One block for each partition, whose subsets have two colours each, on lines far from one another.
Texture partitioned(uint32_t subsets, uint32_t partitions, const std::vector<Color>& colors) {
  return paint(flat(kFloat, 4, 4 * partitions), [&](uint32_t i) {
    return colors[2 * format::bptcSubset(subsets, i / 16, i % 16) + (i + i / 4) % 2];
  });
}

TEST(Encode, Bc7FindsEveryPartition) {
  std::vector<Color> colors{{1, 0, 0, 1},    {1, 0.3F, 0, 1}, {0, 1, 0, 1},
                            {0, 1, 0.3F, 1}, {0, 0, 1, 1},    {0.3F, 0, 1, 1}};
  // Half a step of the endpoints: 7 bits with two subsets, and 5 with three or with alpha, plus a P-bit's
  // pull.
  EXPECT_LT(worstError(partitioned(2, 64, colors), Format::BC7Unorm), 2.5 / 255);
  EXPECT_LT(worstError(partitioned(3, 64, colors), Format::BC7Unorm), 9.0 / 255);
  colors[0][3] = 0.5;
  EXPECT_LT(worstError(partitioned(2, 64, colors), Format::BC7Unorm), 9.0 / 255);
}

TEST(Encode, Bc6hFindsEveryPartition) {
  for (const auto& [format, s] : {std::pair{Format::BC6HUf16, 1.0F}, {Format::BC6HSf16, -1.0F}}) {
    const std::vector<Color> colors{{1.3F * s, 1, 1}, {1.3F * s, 1.1F, 1}, {s, 1.3F, 1}, {s, 1.3F, 1.1F}};
    // A step of 9 unsigned or 10 signed bits is 62 halves, each 1/1024 here.
    EXPECT_LT(worstError(partitioned(2, 32, colors), format, 3), 62.0 / 1024);
  }
}

TEST(Encode, Bc6hHoldsSolidHalvesExactlyAndClampsTheRest) {
  const auto through = [](Format format, Color color) {
    return readColors(line(format, {color}).surface())[0];
  };
  EXPECT_THAT(through(Format::BC6HUf16, {1, 1000.5, 0.125}), ElementsAre(1, 1000.5, 0.125, 1));
  EXPECT_THAT(through(Format::BC6HUf16, {-1, INFINITY, NAN}), ElementsAre(0, 65504, 0, 1));
  EXPECT_THAT(through(Format::BC6HSf16, {-1, -INFINITY, 3}), ElementsAre(-1, -65504, 3, 1));
}

TEST(Encode, GradientsOfAnySizeStayWithinAStep) {
  // A block spans 15/70 of the range, which BC1 cuts in three, before rounding to 5 bits.
  const Texture source = paint(flat(kFloat, 7, 9), [](uint32_t i) {
    const uint32_t y = i / 7;
    const float value = 0.25F + (i % 7 + 4 * y) / 70.0F;
    return Color{value, value, value, 1};
  });
  for (const Effort effort : {Effort::Quick, Effort::Normal}) {
    for (const Format format : {Format::BC1Unorm, Format::BC2Unorm, Format::BC3Unorm})
      EXPECT_LT(worstError(source, format, 4, effort), 15.0 / 70 / 6 + 1.0 / 62);
    for (const Format format : {Format::BC4Unorm, Format::BC4Snorm, Format::BC6HUf16, Format::BC7Unorm})
      EXPECT_LT(worstError(source, format, 1, effort), 15.0 / 70 / 7);
  }
}

}  // namespace
}  // namespace weft::image
