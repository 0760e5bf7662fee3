// Public files against their expected values, our files against other programs, and damaged files.
#include "image/files/files.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "image/files/testing/dds_words.h"
#include "image/files/testing/expected.h"
#include "image/process/process.h"

namespace weft::image {
namespace {

using test::Dds;
using testing::HasSubstr;
using Buffer = std::vector<std::byte>;

constexpr std::array kExtensions{"dds", "tga", "hdr", "bmp", "png", "gif", "tif", "jpg", "jxr"};

FileKind kindOf(const std::string& extension) {
  return kindFromExtension("." + extension).value_or(FileKind::Dds);
}

template <typename Call>
std::string errorOf(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

test::Rgba meanOf(const ConstSurface& surface) {
  test::Rgba mean{};
  for (const Color& color : readColors(surface)) {
    for (size_t c = 0; c < 4; ++c) mean[c] += color[c] / static_cast<double>(surface.width * surface.height);
  }
  return mean;
}

auto shapeOf(const TextureInfo& info) {
  return std::tuple(info.dimension, info.width, info.height, info.depth, info.arraySize, info.mipLevels,
                    info.cube);
}

float largestDifference(const ConstSurface& a, const ConstSurface& b) {
  const std::vector<Color> left = readColors(a);
  const std::vector<Color> right = readColors(b);
  float largest = 0;
  for (size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
    for (size_t c = 0; c < 4; ++c) largest = std::max(largest, std::abs(left.at(i)[c] - right.at(i)[c]));
  }
  return largest;
}

/// Smooth, of an odd size, and with few enough colours for GIF.
Texture picture(Format format, bool alpha = false, uint32_t items = 1) {
  Texture texture({.format = format, .width = 19, .height = 11, .arraySize = items});
  for (uint32_t item = 0; item < items; ++item) {
    for (uint32_t i = 0; i < 19 * 11; ++i) {
      const uint32_t row = i / 19;
      const auto x = static_cast<float>(i % 19);
      const auto y = static_cast<float>(row);
      const Color color{x / 20, y / 12, static_cast<float>(item) / 4, alpha ? 1 - x / 30 : 1};
      const size_t size = format::info(format).blockBytes;
      format::packTexel(format, format::toTexel(color), texture.surface(0, item).data + i * size);
    }
  }
  return texture;
}

class InFolder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(::mkdtemp(folder_.data())); }
  void TearDown() override { std::filesystem::remove_all(folder_); }
  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  int run(const std::string& command) const {
    return std::system(("cd '" + folder_ + "' && " + command).c_str());
  }

 private:
  std::string folder_ = testing::TempDir() + "weft-files-XXXXXX";
};

TEST(Files, PublicFilesGiveTheirExpectedValues) {
  const std::vector<test::ExpectedTexture> files = test::expectedTextures();
  if (files.empty()) GTEST_SKIP() << test::kNoSharedTextures;
  for (const test::ExpectedTexture& file : files) {
    SCOPED_TRACE(file.name);
    Texture texture;
    ASSERT_EQ(errorOf([&] { texture = loadTextureFile(file.path); }), "no error");
    ASSERT_EQ(shapeOf(texture.info()), shapeOf(file.info));
    EXPECT_EQ(describeTextureFile(file.path).format, texture.info().format);
    EXPECT_TRUE(!file.name.ends_with(".dds") || texture.info().format == file.info.format);
    const auto matches = [&](const test::Rgba& got, const test::Rgba& want) {
      return file.matches(got, want);
    };
    EXPECT_PRED2(matches, meanOf(texture.surface()), file.mean);
    EXPECT_PRED2(matches, meanOf(texture.surfaces().back()), file.lastMean);
    const std::vector<Color> colors = readColors(texture.surface());
    for (const test::Probe& probe : file.probes) {
      const Color& got = colors[probe.y * file.info.width + probe.x];
      EXPECT_PRED2(matches, (test::Rgba{got[0], got[1], got[2], got[3]}), probe.value);
    }
  }
}

TEST_F(InFolder, OtherProgramsReadWhatWeWrite) {
  for (const std::string extension : kExtensions) {
    SCOPED_TRACE(extension);
    const bool lossy = extension == "jpg" || extension == "hdr";
    const Texture texture = picture(Format::B8G8R8A8Unorm, !lossy && extension != "gif");
    saveTextureFile(texture, path("ours." + extension), kindOf(extension));
    const std::string command = extension == "jxr"
                                    ? "JxrDecApp -i ours.jxr -o jxr.tif -c 22 && convert jxr.tif"
                                    : "convert ours." + extension;
    ASSERT_EQ(run(command + " -set colorspace sRGB -depth 8 rgba:raw"), 0);
    const Texture theirs({.format = Format::R8G8B8A8Unorm, .width = 19, .height = 11},
                         readWholeFile(path("raw")));
    EXPECT_LE(largestDifference(theirs.surface(), texture.surface()), lossy ? 0.03F : 0);
    const Texture ours = loadTextureFile(path("ours." + extension));
    EXPECT_LE(largestDifference(ours.surface(), texture.surface()), lossy ? 0.03F : 0);
  }
}

TEST_F(InFolder, ReadsTheLayoutsThatOtherProgramsWrite) {
  const Texture texture = picture(Format::R8G8B8A8Unorm);
  saveTextureFile(texture, path("in.png"), FileKind::Png);
  for (const std::string how :
       {"-define tiff:tile-geometry=16x16 tiff:", "-interlace plane tiff:", "-type palette tiff:",
        "-depth 16 -define tiff:endian=msb tiff64:", "bmp2:", "-type palette bmp3:", "-interlace line gif:",
        "-depth 32 -define quantum:format=floating-point -compress zip tiff:", "-compress rle tga:",
        "-interlace png png:", "-interlace png png8:",
        "-type palette -define tiff:rows-per-strip=4 -compress lzw tiff:",
        "-type palette -define tiff:tile-geometry=16x16 tiff:",
        "-type palette -define tiff:rows-per-strip=4 -orient bottom-left tiff:"}) {
    ASSERT_EQ(run("convert in.png -alpha off -orient top-left " + how + "out"), 0);
    EXPECT_LE(largestDifference(loadTextureFile(path("out")).surface(), texture.surface()), 1e-4F) << how;
  }
  for (const std::string how :
       {"-interlace jpeg jpg:", "-colorspace ycbcr -compress jpeg -define tiff:rows-per-strip=8 tiff:"}) {
    ASSERT_EQ(run("convert in.png -alpha off -quality 100 " + how + "out"), 0);
    EXPECT_LE(largestDifference(loadTextureFile(path("out")).surface(), texture.surface()), 0.03F) << how;
  }
}

TEST(Files, WideAndGreySamplesKeepTheirPrecision) {
  for (const FileKind kind : {FileKind::Png, FileKind::Tiff, FileKind::JpegXr}) {
    for (const Format format :
         {Format::R8Unorm, Format::R16Unorm, Format::R16G16B16A16Unorm, Format::R16G16B16A16Float,
          Format::R32Float, Format::R32G32B32Float, Format::R32G32B32A32Float}) {
      const Texture texture = picture(format, true);
      const Texture loaded = loadTexture(encodeTexture(texture, kind));
      const bool exact = kind == FileKind::Tiff || format::info(format).type() == format::NumericType::Unorm;
      EXPECT_LE(largestDifference(loaded.surface(), texture.surface()), exact ? 0 : 2e-4F)
          << kindName(kind) << format::info(format).name;
    }
  }
}

TEST(Files, FramesBecomeArrayItems) {
  const Texture texture = picture(Format::R8G8B8A8Unorm, false, 3);
  for (const FileKind kind : {FileKind::Gif, FileKind::Tiff}) {
    const Buffer file = encodeTexture(texture, kind, {.allFrames = true});
    EXPECT_EQ(loadTexture(file).info().arraySize, 1U);
    EXPECT_TRUE(std::ranges::equal(loadTexture(file, {.allFrames = true}).bytes(), texture.bytes()));
  }
}

TEST(Files, SrgbFollowsTheFileAndTheRule) {
  for (const FileKind kind : {FileKind::Png, FileKind::Tga, FileKind::Tiff, FileKind::Jpeg}) {
    const auto isSrgb = [&](Format format, SrgbRule rule) {
      return loadTexture(encodeTexture(picture(format), kind), {.srgb = rule}).info().format ==
             Format::R8G8B8A8UnormSrgb;
    };
    EXPECT_TRUE(isSrgb(Format::R8G8B8A8UnormSrgb, SrgbRule::FromFile)) << kindName(kind);
    EXPECT_FALSE(isSrgb(Format::R8G8B8A8UnormSrgb, SrgbRule::Ignore));
    EXPECT_FALSE(isSrgb(Format::R8G8B8A8Unorm, SrgbRule::FromFile));
    EXPECT_TRUE(isSrgb(Format::R8G8B8A8Unorm, SrgbRule::Default));
  }
}

TEST(Files, CutOffAndDamagedFilesGiveErrorsAndPrintNothing) {
  testing::internal::CaptureStderr();
  for (const std::string extension : kExtensions) {
    const Buffer file = encodeTexture(picture(Format::R8G8B8A8Unorm, true), kindOf(extension));
    for (const size_t size : {size_t{20}, file.size() / 2}) {
      EXPECT_THAT(errorOf([&] { loadTexture(std::span(file).first(size)); }), HasSubstr("cut off"))
          << extension << size;
    }
    for (size_t at = 0; at < file.size(); at += 7) {
      Buffer damaged = file;
      damaged[at] ^= std::byte{0x81};
      EXPECT_NE(errorOf([&] { loadTexture(damaged); }), "");
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(InFolder, CaseBackslashesAndExtensionsDoNotMatter) {
  std::filesystem::create_directory(path("Bäume"));
  saveTextureFile(picture(Format::R8Unorm), path("bÄume\\Ёлка.dds"), FileKind::Png);
  EXPECT_EQ(loadTextureFile(path(narrowPath(L"BÄUME\\ёЛКА.DDS"))).info().width, 19U);
  EXPECT_THAT(errorOf([&] { loadTextureFile(path("none.dds")); }), HasSubstr("No such file"));
}

TEST_F(InFolder, AFailedWriteLeavesTheOldFileAndNoOther) {
  writeFileAtomically(path("old"), Buffer(3));
  EXPECT_THROW(writeFileAtomically(path("old"), Buffer(5), false), FileError);
  EXPECT_THROW(saveTextureFile(Texture(), path("old"), FileKind::Png), Error);
  EXPECT_EQ(readWholeFile(path("old")).size(), 3U);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("")), {}), 1);
}

uint32_t wordOf(const Texture& texture, uint32_t mip = 0, uint32_t item = 0, size_t index = 0) {
  uint32_t word = 0;
  std::memcpy(&word, texture.surface(mip, item).data + 4 * index, 4);
  return word;
}

TEST(DdsFiles, CubeArraysAndIntegerArraysKeepEachItemsMipsTogether) {
  const Texture cubes = Dds(2, 2).dx10(42).set(Dds::Mips, {2}).set(Dds::Misc, {4, 2}).counting(60).load();
  EXPECT_EQ(shapeOf(cubes.info()), std::tuple(Dimension::Texture2D, 2U, 2U, 1U, 12U, 2U, true));
  EXPECT_EQ(wordOf(cubes, 1, 7), 7U * 5 + 4);
  EXPECT_EQ(shapeOf(loadTexture(encodeTexture(cubes, FileKind::Dds)).info()), shapeOf(cubes.info()));
  const Texture array = Dds(4, 1).dx10(43).set(Dds::Mips, {3}).set(Dds::Items, {3}).counting(21).load();
  EXPECT_EQ(array.info().format, Format::R32Sint);
  EXPECT_EQ(wordOf(array, 2, 1), 13U);
}

TEST(DdsFiles, ExportersMistakesAreForgiven) {
  EXPECT_EQ(Dds(4, 4).set(Dds::PixelSize, {24, 4, 0x31545844}).counting(2).load().info().format,
            Format::BC1Unorm);
  EXPECT_EQ(wordOf(Dds(2, 2).dx10(42).set(Dds::Mips, {4}).set(Dds::Items, {2}).counting(10).load(), 0, 1),
            5U);
  EXPECT_EQ(wordOf(Dds(2, 2).dx10(42).set(Dds::Mips, {4}).set(Dds::Items, {2}).counting(14).load(), 0, 1),
            7U);
  EXPECT_EQ(Dds(1, 1).dx10(42).set(Dds::Misc, {4, 6}).counting(6).load().info().arraySize, 6U);
}

TEST(DdsFiles, ACutOffFileNamesTheFirstSurfaceThatIsMissing) {
  EXPECT_THAT(errorOf([] { Dds(2, 2).dx10(42).set(Dds::Mips, {2}).set(Dds::Misc, {4}).counting(19).load(); }),
              HasSubstr("last 44 of its 120 bytes of texels, missing from mip level 1 (1x1) of face 3"));
  EXPECT_THAT(errorOf([] { Dds(16384, 16384).dx10(2).load(); }), HasSubstr("cut off"));
}

TEST(DdsFiles, PalettesLuminanceAndYuvBecomeRgba) {
  EXPECT_EQ(wordOf(Dds(4, 1).set(Dds::PixelFlags, {0x20, 0, 8}).counting(256).data({0x0700}).load(), 0, 0, 1),
            7U);
  const Dds grey = Dds(2, 1).set(Dds::PixelFlags, {0x20001, 0, 16, 0xFF, 0, 0, 0xFF00}).data({0x8040});
  EXPECT_EQ(grey.load().info().format, Format::R8G8Unorm);
  EXPECT_EQ(wordOf(grey.load({.expandLuminance = true})), 0x80404040);
  // BT.601: black and white are 16 and 235; red is (81, 90, 240), which rounds to 254.
  const Texture pair = Dds(2, 1).set(Dds::PixelFlags, {4, 0x32595559}).data({0x80EB8010}).load();
  EXPECT_EQ(wordOf(pair), 0xFF000000);
  EXPECT_EQ(wordOf(pair, 0, 0, 1), 0xFFFFFFFF);
  EXPECT_EQ(wordOf(Dds(1, 1).dx10(100).data({0x40515AF0}).load()), 0x400000FEU);
  EXPECT_EQ(wordOf(Dds(2, 1).dx10(85).data({0xF800}).load({.no16Bpp = true})), 0xFF0000FF);
  EXPECT_EQ(wordOf(Dds(1, 1).dx10(87).data({0x11223344}).load({.forceRgb = true})), 0x11443322U);
}

TEST(DdsFiles, SignedBc6HKeepsNegativeValues) {
  // Mode 11 with each first endpoint -511, which unquantises to the lowest half.
  const Texture texture =
      Dds(4, 4).dx10(96).data({3 | 0x201U << 5 | 0x201U << 15 | 1U << 25, 4, 0, 0}).load();
  EXPECT_EQ(readColors(texture.surface())[0], (Color{-65504, -65504, -65504, 1}));
}

TEST(DdsFiles, EveryFormatSurvivesSaving) {
  for (const format::FormatInfo& each : format::allFormats()) {
    if (each.blockBytes == 0) continue;
    const Texture texture({.format = each.format, .width = 5, .height = 3, .mipLevels = 2});
    EXPECT_EQ(loadTexture(encodeTexture(texture, FileKind::Dds)).info().format, each.format) << each.name;
  }
}

}  // namespace
}  // namespace weft::image
