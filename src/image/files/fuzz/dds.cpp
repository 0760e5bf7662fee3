// Fuzzes the DDS reader. What loads must come back the same from the writer, under both kinds of header.
#include "image/files/dds_format.h"
#include "image/files/fuzz/loading.h"
#include "image/files/testing/dds_words.h"

namespace weft::fuzz {
namespace {

using image::files::fourCc;
using image::test::Dds;
using Pixels = image::files::DdsPixelFormat;

// Enough for 5x3 texels of any format, and their mips.
constexpr uint32_t kWords = 72;

void addMasks(std::vector<Input>& inputs) {
  const std::initializer_list<uint32_t> layouts[] = {
      {Pixels::kRgb, 0, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000},
      {Pixels::kRgb, 0, 32, 0xFF, 0xFF00, 0xFF0000, 0},
      {Pixels::kRgb, 0, 32, 0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000},
      {Pixels::kRgb, 0, 32, 0xFFFF0000, 0xFFFF, 0, 0},
      {Pixels::kRgb, 0, 32, 0xFFFFFFFF, 0, 0, 0},
      {Pixels::kRgb, 0, 24, 0xFF0000, 0xFF00, 0xFF, 0},
      {Pixels::kRgb, 0, 16, 0xF800, 0x7E0, 0x1F, 0},
      {Pixels::kRgb, 0, 16, 0x7C00, 0x3E0, 0x1F, 0},
      {Pixels::kRgb, 0, 16, 0xF00, 0xF0, 0xF, 0},
      {Pixels::kRgb, 0, 8, 0xE0, 0x1C, 0x3, 0},
      {Pixels::kLuminance, 0, 8, 0xF, 0, 0, 0xF0},
      {Pixels::kLuminance, 0, 8, 0xFF, 0, 0, 0xFF00},
      {Pixels::kLuminance | Pixels::kAlphaPixels, 0, 16, 0, 0, 0, 0},
      {Pixels::kAlphaOnly, 0, 8, 0, 0, 0, 0xFF},
      {Pixels::kSigned, 0, 16, 0xFF, 0xFF00, 0, 0}};
  for (const std::initializer_list<uint32_t> layout : layouts) {
    const Dds file = Dds(5, 3).set(Dds::PixelFlags, layout).counting(kWords / 4);
    inputs.push_back(makeInput(file.bytes()));
    inputs.push_back(makeInput(file.bytes(), {.forceRgb = true,
                                              .no16Bpp = true,
                                              .legacyDword = true,
                                              .noR10B10Fixup = true,
                                              .expandLuminance = true}));
  }
  for (const uint32_t bits : {8U, 16U})
    inputs.push_back(
        makeInput(Dds(5, 3).set(Dds::PixelFlags, {Pixels::kPalette, 0, bits}).counting(256 + 8).bytes()));
}

void addFormats(std::vector<Input>& inputs) {
  const auto add = [&](Dds file, const image::LoadOptions& options = {}) {
    inputs.push_back(makeInput(file.set(Dds::Mips, {2}).counting(kWords).bytes(), options));
  };
  for (const char* code : {"DXT1", "DXT2", "DXT3", "DXT4", "DXT5", "RXGB", "ATI1", "BC4S", "ATI2", "BC5S",
                           "BC6H", "BC7L", "RGBG", "GRGB", "UYVY", "YUY2", "NV12"})
    add(Dds(5, 3).set(Dds::PixelFlags, {Pixels::kFourCc, fourCc(code)}));
  for (const uint32_t number : {36U, 110U, 113U, 116U})
    add(Dds(5, 3).set(Dds::PixelFlags, {0, number}), {.noLegacyExpansion = true});
  add(Dds(5, 3)
          .set(Dds::Exporter, {fourCc("NVTT")})
          .set(Dds::PixelFlags, {Pixels::kFourCc | Pixels::kNvidiaSrgb, fourCc("DXT1")}));
  for (const format::FormatInfo& row : format::allFormats())
    add(Dds(5, 3).dx10(static_cast<uint32_t>(row.format)));
  // The YUV formats, and A4B4G4R4.
  for (const uint32_t number : {100U, 101U, 102U, 103U, 104U, 105U, 107U, 108U, 109U, 191U})
    add(Dds(5, 3).dx10(number));
  add(Dds(5, 3).dx10(static_cast<uint32_t>(image::Format::R10G10B10XrBiasA2Unorm)), {.noX2Bias = true});
}

void addShapes(std::vector<Input>& inputs) {
  constexpr uint32_t kCube = 0xFE00, kVolume = 0x200000, kDx10Cube = 4;
  const auto legacy = [] { return Dds(4, 4).set(Dds::PixelFlags, {Pixels::kFourCc, fourCc("DXT1")}); };
  const auto dx10 = [](uint32_t height) {
    return Dds(4, height).dx10(static_cast<uint32_t>(image::Format::R8Unorm));
  };
  for (Dds file :
       {legacy().set(Dds::Caps2, {kCube}), legacy().set(Dds::Caps2, {kVolume}).set(Dds::Depth, {5}),
        dx10(0).set(Dds::Dimension, {2, 0, 3}), dx10(4).set(Dds::Dimension, {3, 0, 3, 2}),
        dx10(4).set(Dds::Dimension, {3, kDx10Cube, 2}), dx10(4).set(Dds::Caps2, {kCube}),
        dx10(3).set(Dds::Dimension, {4}).set(Dds::Depth, {5})}) {
    file.counting(kWords);
    for (const uint32_t mips : {0U, 3U, 5U}) inputs.push_back(makeInput(file.set(Dds::Mips, {mips}).bytes()));
    inputs.push_back(makeInput(file.bytes(), {.srgb = image::SrgbRule::Force, .badDxtnTails = true}));
    inputs.push_back(makeInput(file.bytes(), {.ignoreMips = true}));
  }
  // An array size that counts faces.
  inputs.push_back(makeInput(dx10(4).set(Dds::Misc, {kDx10Cube, 6}).counting(24).bytes()));
}

}  // namespace

std::vector<Input> seeds() {
  std::vector<Input> inputs;
  addMasks(inputs);
  addFormats(inputs);
  addShapes(inputs);
  return inputs;
}

bool consume(std::span<const std::byte> input) {
  using image::DdsHeader;
  const std::optional<image::Texture> texture = loadAndRead(input, image::FileKind::Dds);
  if (!texture) return false;
  for (const DdsHeader header : {DdsHeader::Automatic, DdsHeader::Dx10AlphaMode}) {
    const image::Texture again =
        image::loadTexture(image::encodeTexture(*texture, image::FileKind::Dds, {.ddsHeader = header}));
    require(haveOneShape(again.info(), texture->info()), "Saving keeps the shape and the format.");
    require(std::memcmp(again.bytes().data(), texture->bytes().data(), again.bytes().size()) == 0,
            "Saving keeps the texels.");
    require(header == DdsHeader::Automatic || again.info().alphaMode == texture->info().alphaMode,
            "A DX10 header keeps the alpha mode.");
  }
  return true;
}

}  // namespace weft::fuzz
