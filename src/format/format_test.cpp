// The format table, texel conversion and block decoding, against values worked out from the specification.
#include "format/format.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "base/error.h"
#include "format/block_compression.h"
#include "format/texel.h"

namespace weft::format {
namespace {

using enum Format;
using testing::ElementsAre;
using testing::FloatNear;

uint32_t packed(Format format, const Texel& texel) {
  uint32_t word = 0;
  packTexel(format, texel, &word);
  return word;
}
uint32_t packedColor(Format format, const Color& color) { return packed(format, toTexel(color)); }
Color unpacked(Format format, uint32_t word) { return toColor(unpackTexel(format, &word)); }

TEST(FormatTable, RowsAreConsistentWithTheirFamilies) {
  EXPECT_EQ(allFormats().size(), 100U);
  for (const FormatInfo& row : allFormats()) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(&info(row.format), &row);
    EXPECT_EQ(info(row.family).blockBytes, row.blockBytes);
    EXPECT_TRUE(row.family == row.format || info(row.family).isTypeless());
    EXPECT_FALSE(row.isInteger() &&
                 (row.supports(Capability::Filterable) || row.supports(Capability::Blendable)));
    EXPECT_FALSE(row.isTypeless() && row.supports(Capability::ShaderLoad));
    EXPECT_EQ(row.hasDepth, row.supports(Capability::DepthTarget));
    for (const Channel& channel : row.channels) EXPECT_LE(channel.offset % 32 + channel.bits, 32);
  }
}

TEST(FormatTable, NumbersThatNameNoFormatAreUnsupported) {
  for (const uint32_t number : {0U, 100U, 116U, ~0U})
    EXPECT_FALSE(info(static_cast<Format>(number)).isSupported());
}

TEST(FormatTable, SizesRoundUpToWholeBlocks) {
  EXPECT_EQ(rowBytes(BC1Unorm, 5), 16U);
  EXPECT_EQ(rowCount(BC3Unorm, 1), 1U);
  EXPECT_EQ(imageBytes(R32G32B32A32Float, 16384, 16384), uint64_t{1} << 32);
  EXPECT_EQ(imageBytes(D32FloatS8X24Uint, 3, 2), 48U);
  EXPECT_EQ(fullMipCount(640, 480), 10U);
  EXPECT_EQ(mipExtent(5, 1), 2U);
  EXPECT_EQ(mipExtent(5, 40), 1U);
}

TEST(Texel, ChannelsLieWhereTheNameSays) {
  EXPECT_EQ(packedColor(B8G8R8A8Unorm, {1, 0, 0, 0}), 0x00FF0000U);
  EXPECT_EQ(packedColor(B5G6R5Unorm, {0, 1, 0, 0}), 0x07E0U);
  EXPECT_EQ(packedColor(R10G10B10A2Unorm, {0, 0, 0, 1}), 0xC0000000U);
  EXPECT_EQ(packed(D24UnormS8Uint, {toTexel({1})[0], 0x12}), 0x12FFFFFFU);
  EXPECT_THAT(unpacked(A8Unorm, 255), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(unpacked(B8G8R8X8Unorm, 0xFF), ElementsAre(0, 0, 1, 1));
  const uint32_t depthStencil = 0x12345678;
  EXPECT_THAT(unpackTexel(X24TypelessG8Uint, &depthStencil), ElementsAre(0, 0x12, 0, 1));
}

TEST(Texel, NormalisedValuesClampAndRound) {
  EXPECT_EQ(packedColor(R8G8B8A8Unorm, {0.5F, -1, 2, NAN}), 0x00FF0080U);
  EXPECT_EQ(packedColor(R8G8B8A8Snorm, {-0.5F, -2, 2, NAN}), 0x007F81C0U);
  EXPECT_THAT(unpacked(R8G8Snorm, 0x8180), ElementsAre(-1, -1, 0, 1));
}

TEST(Texel, IntegersClampAndSignExtend) {
  EXPECT_EQ(packed(R8G8Uint, {300, 7}), 0x07FFU);
  EXPECT_EQ(packed(R8G8Sint, {static_cast<uint32_t>(-300), 300}), 0x7F80U);
  const uint16_t minusTwo = 0xFFFE;
  EXPECT_THAT(unpackTexel(R16Sint, &minusTwo), ElementsAre(0xFFFFFFFE, 0, 0, 1));
}

TEST(Texel, SmallFloatsRoundTowardZeroAndKeepDenormals) {
  EXPECT_EQ(floatToHalf(1.0009F), 0x3C00);
  EXPECT_EQ(floatToHalf(-1e9F), 0xFBFF);
  EXPECT_EQ(floatToHalf(INFINITY), 0x7C00);
  EXPECT_EQ(floatToHalf(0x1.8p-24F), 1);
  EXPECT_TRUE(std::isnan(halfToFloat(floatToHalf(NAN))));
  EXPECT_EQ(packedColor(R11G11B10Float, {1, -1, 1e9F}), 15U << 6 | 0x3DFU << 22);
  EXPECT_THAT(unpacked(R11G11B10Float, 1 | 0x7BF << 11), ElementsAre(0x1p-20F, 65024, 0, 1));
}

TEST(Texel, SharedExponentFollowsTheLargestChannel) {
  EXPECT_EQ(packedColor(R9G9B9E5Sharedexp, {1, 0.5F, 0}), 256U | 128U << 9 | 16U << 27);
  EXPECT_THAT(unpacked(R9G9B9E5Sharedexp, packedColor(R9G9B9E5Sharedexp, {1.9999F, 0, -1})),
              ElementsAre(2, 0, 0, 1));
  EXPECT_EQ(unpacked(R9G9B9E5Sharedexp, packedColor(R9G9B9E5Sharedexp, {INFINITY}))[0], 65408);
}

TEST(Texel, SrgbLeavesAlphaLinear) {
  EXPECT_EQ(packedColor(R8G8B8A8UnormSrgb, {0.5F, 0, 1, 0.5F}), 0x80FF00BCU);
  EXPECT_THAT(unpacked(R8G8B8A8UnormSrgb, 0x33FF0080), ElementsAre(FloatNear(0.21586F, 1e-5F), 0, 1, 0.2F));
}

TEST(Texel, WritingWhatWasReadChangesNoValue) {
  std::mt19937 random(1);
  for (const FormatInfo& row : allFormats()) {
    if (!row.isSupported() || row.isTypeless() || needsDecoding(row.format)) continue;
    std::vector<uint8_t> bytes(row.blockBytes * 1024);
    for (uint8_t& byte : bytes) byte = random();
    std::vector<Texel> first(1024), second(1024);
    unpackRow(row.format, bytes.data(), first);
    packRow(row.format, first, bytes.data());
    unpackRow(row.format, bytes.data(), second);
    for (size_t i = 0; i < first.size() * 4; ++i) {
      if (row.type() == NumericType::Float && std::isnan(toColor(first[i / 4])[i % 4])) continue;
      ASSERT_EQ(first[i / 4][i % 4], second[i / 4][i % 4]) << row.name;
    }
  }
}

TEST(Texel, TypelessFormatsAreRefused) { EXPECT_THROW(unpacked(R8G8B8A8Typeless, 0), Error); }

Color texelOf(Format format, const std::vector<uint8_t>& block, uint32_t index) {
  return toColor(readTexel(format, block.data(), block.size(), index % 4, index / 4));
}

TEST(BlockCompression, Bc1HasFourColoursOrThreeAndTransparentBlack) {
  const std::vector<uint8_t> redToBlue{0x00, 0xF8, 0x1F, 0x00, 0b11100100, 0, 0, 0b01000000};
  EXPECT_THAT(texelOf(BC1Unorm, redToBlue, 0), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(texelOf(BC1Unorm, redToBlue, 2), ElementsAre(2 / 3.0F, 0, 1 / 3.0F, 1));
  EXPECT_THAT(texelOf(BC1Unorm, redToBlue, 15), ElementsAre(0, 0, 1, 1));
  const std::vector<uint8_t> blueToRed{0x1F, 0x00, 0x00, 0xF8, 0b11100100, 0, 0, 0};
  EXPECT_THAT(texelOf(BC1Unorm, blueToRed, 2), ElementsAre(127 / 255.0F, 0, 127 / 255.0F, 1));
  EXPECT_THAT(texelOf(BC1Unorm, blueToRed, 3), ElementsAre(0, 0, 0, 0));
}

TEST(BlockCompression, Bc2AndBc3AlwaysHaveFourColours) {
  std::vector<uint8_t> block{0, 0x30, 0, 0, 0, 0, 0, 0, 0x1F, 0x00, 0x00, 0xF8, 0b11100100, 0, 0, 0};
  EXPECT_THAT(texelOf(BC2Unorm, block, 3), ElementsAre(2 / 3.0F, 0, 1 / 3.0F, 0.2F));
  block[3] = 7 << 1;
  EXPECT_THAT(texelOf(BC3Unorm, block, 3), ElementsAre(2 / 3.0F, 0, 1 / 3.0F, 1));
}

TEST(BlockCompression, Bc4AndBc5KeepSixteenBitsAndExactEndpoints) {
  EXPECT_NEAR(texelOf(BC4Unorm, {255, 0, 2, 0, 0, 0, 0, 0}, 0)[0], 6 / 7.0, 1 / 65535.0);
  const std::vector<uint8_t> block{0x80, 100, 1 | 2 << 3, 0, 0, 0, 0, 0, 0, 0, 6 | 7 << 3, 0, 0, 0, 0, 0};
  EXPECT_THAT(texelOf(BC5Snorm, block, 0), ElementsAre(100 / 127.0F, -1, 0, 1));
  EXPECT_THAT(texelOf(BC5Snorm, block, 1), ElementsAre(FloatNear((-4 + 100 / 127.0F) / 5, 1e-6F), 1, 0, 1));
}

TEST(BlockCompression, ReservedModesAreBlack) {
  std::vector<uint8_t> block(16, 0xFF);
  for (const uint8_t code : {0b10011, 0b10111, 0b11011, 0b11111}) {
    block[0] = code;
    EXPECT_THAT(texelOf(BC6HUf16, block, 5), ElementsAre(0, 0, 0, 1));
    EXPECT_THAT(texelOf(BC6HSf16, block, 5), ElementsAre(0, 0, 0, 1));
  }
  block[0] = 0;
  EXPECT_THAT(texelOf(BC7Unorm, block, 5), ElementsAre(0, 0, 0, 0));
}

TEST(Subsampling, PairsShareRedAndBlue) {
  const std::vector<uint8_t> pair{51, 102, 153, 204};
  EXPECT_THAT(texelOf(R8G8B8G8Unorm, pair, 0), ElementsAre(0.2F, 0.4F, 0.6F, 1));
  EXPECT_THAT(texelOf(R8G8B8G8Unorm, pair, 1), ElementsAre(0.2F, 0.8F, 0.6F, 1));
  EXPECT_THAT(texelOf(G8R8G8B8Unorm, pair, 0), ElementsAre(0.4F, 0.2F, 0.8F, 1));
  EXPECT_THAT(texelOf(G8R8G8B8Unorm, pair, 1), ElementsAre(0.4F, 0.6F, 0.8F, 1));
  EXPECT_THROW(unpacked(R8G8B8G8Unorm, 0), Error);
}

TEST(Texel, ExtendedRangeReachesBelowZeroAndAboveOne) {
  EXPECT_EQ(packedColor(R10G10B10XrBiasA2Unorm, {0, 1, 9, 1}), 384U | 894U << 10 | 1023U << 20 | 3U << 30);
  EXPECT_THAT(unpacked(R10G10B10XrBiasA2Unorm, 129 | 384 << 10 | 894 << 20), ElementsAre(-0.5F, 0, 1, 0));
}

TEST(BlockCompression, PartialBlocksWriteOnlyTheImage) {
  const uint8_t white[8] = {0xFF, 0xFF};
  uint32_t image[6] = {};
  decodeImage(BC1Unorm, white, sizeof white, 2, 1, image, 3 * sizeof image[0]);
  EXPECT_THAT(image, ElementsAre(~0U, ~0U, 0, 0, 0, 0));
}

}  // namespace
}  // namespace weft::format
