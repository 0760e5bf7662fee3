// DDS headers and the order of surfaces. Sizes and flags that say nothing new are ignored when reading,
// because exporters get them wrong.
#include <algorithm>
#include <bit>

#include "image/files/dds_format.h"

namespace weft::image::files {
namespace {

using format::mipExtent;

struct Header {
  static constexpr uint32_t kAlways = 0x1007;  // Caps, height, width and pixel format.
  static constexpr uint32_t kPitch = 0x8;
  static constexpr uint32_t kMipCount = 0x20000;
  static constexpr uint32_t kLinearSize = 0x80000;
  static constexpr uint32_t kDepth = 0x800000;

  static constexpr uint32_t kCapsComplex = 0x8;
  static constexpr uint32_t kCapsTexture = 0x1000;
  static constexpr uint32_t kCapsMips = 0x400000;
  static constexpr uint32_t kCaps2Cube = 0x200;
  static constexpr uint32_t kCaps2Faces = 0xFC00;
  static constexpr uint32_t kCaps2Volume = 0x200000;
  static constexpr uint32_t kExporterName = 9;  // In `reserved`.

  uint32_t magic = fourCc("DDS ");
  uint32_t size = sizeof(Header) - sizeof(magic);
  uint32_t flags = kAlways;
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t pitchOrLinearSize = 0;
  uint32_t depth = 0;
  uint32_t mipCount = 0;
  std::array<uint32_t, 11> reserved{};
  DdsPixelFormat pixels;
  uint32_t caps = kCapsTexture;
  uint32_t caps2 = 0;
  std::array<uint32_t, 3> unused{};
};
static_assert(sizeof(Header) == 128);

struct Dx10Header {
  static constexpr uint32_t kTexture1D = 2;
  static constexpr uint32_t kTexture3D = 4;
  static constexpr uint32_t kCube = 0x4;
  static constexpr uint32_t kAlphaModeMask = 0x7;

  uint32_t format = 0;
  uint32_t dimension = 0;
  uint32_t flags = 0;
  uint32_t arraySize = 0;
  uint32_t flags2 = 0;
};

struct Contents {
  TextureInfo info;
  DdsStorage storage;
  uint32_t storedLevels = 1;
  uint32_t wholeLevels = UINT32_MAX;  ///< Those after them hold no usable data.

  uint64_t surfaceBytes(uint32_t mip) const {
    return storage.surfaceBytes(mipExtent(info.width, mip), mipExtent(info.height, mip));
  }
  uint64_t levelOffset(uint32_t mip) const {
    uint64_t bytes = 0;
    for (uint32_t level = 0; level < mip; ++level)
      bytes += surfaceBytes(level) * mipExtent(info.depth, level);
    return bytes;
  }
};

void readLegacy(const Header& header, const Request& request, Contents& contents) {
  TextureInfo& info = contents.info;
  contents.storage = legacyStorage(header.pixels, request);
  if (header.reserved[Header::kExporterName] == fourCc("NVTT") &&
      (header.pixels.flags & DdsPixelFormat::kNvidiaSrgb)) {
    contents.storage.format = withSrgb(contents.storage.format, true);
  }
  info.alphaMode = contents.storage.alphaMode;
  if (header.caps2 & Header::kCaps2Cube) {
    const int faces = std::popcount(header.caps2 & Header::kCaps2Faces);
    if (faces != 0 && faces != kCubeFaces)
      failInvalid("The DDS file has {} faces of a cube, but a cube needs all six.", faces);
    info.cube = true;
    info.arraySize = kCubeFaces;
  } else if ((header.caps2 & Header::kCaps2Volume) || ((header.flags & Header::kDepth) && header.depth > 1)) {
    info.dimension = Dimension::Texture3D;
  }
}

void readDx10(const Dx10Header& header, Contents& contents) {
  TextureInfo& info = contents.info;
  contents.storage = dx10Storage(header.format);
  if (header.dimension < Dx10Header::kTexture1D || header.dimension > Dx10Header::kTexture3D) {
    failInvalid("The DDS file's resource dimension is {}, but must be 2 (1D), 3 (2D) or 4 (3D).",
                header.dimension);
  }
  info.dimension = static_cast<Dimension>(header.dimension - Dx10Header::kTexture1D);
  if (info.dimension == Dimension::Texture1D) info.height = std::max(info.height, 1U);
  info.cube = info.dimension == Dimension::Texture2D && (header.flags & Dx10Header::kCube);
  const uint64_t items = uint64_t{std::max(header.arraySize, 1U)} * (info.cube ? kCubeFaces : 1);
  info.arraySize = static_cast<uint32_t>(std::min<uint64_t>(items, UINT32_MAX));
  const auto mode = static_cast<AlphaMode>(header.flags2 & Dx10Header::kAlphaModeMask);
  info.alphaMode =
      mode != AlphaMode::Unknown && mode <= AlphaMode::Custom ? mode : contents.storage.alphaMode;
}

/// Settles, by the length of the data, what a header leaves in doubt.
void fitToData(const Header& header, uint64_t bytes, Contents& contents) {
  TextureInfo& info = contents.info;
  const uint64_t item = contents.levelOffset(info.mipLevels);
  // The array size counts faces, not cubes.
  if (info.cube && info.arraySize % (kCubeFaces * kCubeFaces) == 0 &&
      bytes == item * info.arraySize / kCubeFaces) {
    info.arraySize /= kCubeFaces;
  }
  // Only the Direct3D 9 header says "cube".
  if (!info.cube && (header.caps2 & Header::kCaps2Cube) && info.dimension == Dimension::Texture2D) {
    if (bytes >= item * info.arraySize * kCubeFaces) info.arraySize *= kCubeFaces;
    info.cube = info.arraySize % kCubeFaces == 0;
  }
  // Levels claimed beyond 1x1 may be in the file or not.
  constexpr uint32_t kMostLevels = 32;
  const bool stored = header.mipCount > info.mipLevels && header.mipCount <= kMostLevels &&
                      bytes >= contents.levelOffset(header.mipCount) * info.arraySize;
  contents.storedLevels = stored ? header.mipCount : info.mipLevels;
}

Contents readHeaders(Reader& reader, const Request& request) {
  const auto header = reader.read<Header>("the DDS header");
  Contents contents{{.width = header.width, .height = header.height}};
  TextureInfo& info = contents.info;
  if (header.pixels.hasCode() && header.pixels.code == fourCc("DX10")) {
    readDx10(reader.read<Dx10Header>("the DX10 header"), contents);
  } else {
    readLegacy(header, request, contents);
  }
  info.format = contents.storage.format;
  if (info.dimension == Dimension::Texture3D) info.depth = std::max(header.depth, 1U);
  byteSize(info);
  info.mipLevels = std::clamp(header.mipCount, 1U, format::fullMipCount(info.width, info.height, info.depth));
  if (contents.storage.kind == DdsStorage::Kind::Palette) {
    contents.storage.palette = reader.take(uint64_t{kPaletteSize} * kRgba8Bytes, "the palette");
  }
  fitToData(header, reader.left(), contents);

  if (request.ignoreMips) info.mipLevels = 1;
  if (request.badDxtnTails && format::info(info.format).isCompressed()) {
    const uint32_t blocks = std::min(info.width, info.height) / format::info(info.format).blockWidth;
    contents.wholeLevels = std::max<uint32_t>(std::bit_width(blocks), 1);
  }
  return contents;
}

/// Calls `visit(mip, item, slice, offset)` for each surface that is loaded, with its place in the data.
template <typename Visit>
void forEachSurface(const Contents& contents, Visit visit) {
  const uint64_t itemBytes = contents.levelOffset(contents.storedLevels);
  for (uint32_t item = 0; item < contents.info.arraySize; ++item) {
    for (uint32_t mip = 0; mip < contents.info.mipLevels; ++mip) {
      const uint32_t from = std::min(mip, contents.wholeLevels - 1);
      const uint64_t level = item * itemBytes + contents.levelOffset(from);
      for (uint32_t slice = 0; slice < mipExtent(contents.info.depth, mip); ++slice) {
        visit(mip, item, slice, level + slice * contents.surfaceBytes(from));
      }
    }
  }
}

void checkLength(Bytes file, uint64_t bytes, const Contents& contents) {
  const TextureInfo& info = contents.info;
  forEachSurface(contents, [&](uint32_t mip, uint32_t item, uint32_t slice, uint64_t offset) {
    if (offset + contents.surfaceBytes(mip) <= bytes) return;
    std::string place =
        fmt::format("mip level {} ({}x{})", mip, mipExtent(info.width, mip), mipExtent(info.height, mip));
    if (info.arraySize > 1) place += fmt::format(" of {} {}", info.cube ? "face" : "array item", item);
    if (info.depth > 1) place += fmt::format(", depth slice {}", slice);
    const uint64_t all = contents.levelOffset(contents.storedLevels) * info.arraySize;
    failCutOff(file, fmt::format("the last {} of its {} bytes of texels, missing from {} on", all - bytes,
                                 all, place));
  });
}

/// Nothing if the texture gets a DX10 header.
std::optional<DdsPixelFormat> chooseLegacy(const TextureInfo& info, DdsHeader wanted) {
  const bool premultiplied = info.alphaMode == AlphaMode::Premultiplied;
  const bool single = info.arraySize == (info.cube ? kCubeFaces : 1);
  if (wanted == DdsHeader::Legacy) {
    if (!single)
      failInvalid("A Direct3D 9 DDS header cannot describe an array of {}; use the DX10 header.",
                  info.arraySize);
    const auto pixels = legacyPixelFormat(withSrgb(info.format, false), premultiplied);
    if (!pixels) {
      failInvalid("A Direct3D 9 DDS header cannot describe {}; use the DX10 header.",
                  format::info(info.format).name);
    }
    return pixels;
  }
  const bool keepsAlphaMode = premultiplied
                                  ? info.format == Format::BC2Unorm || info.format == Format::BC3Unorm
                                  : info.alphaMode != AlphaMode::Custom;
  // Readers disagree about the masks of 10:10:10:2.
  const bool fits = single && keepsAlphaMode && info.dimension != Dimension::Texture1D &&
                    info.format != Format::R10G10B10A2Unorm;
  return wanted == DdsHeader::Automatic && fits ? legacyPixelFormat(info.format, premultiplied)
                                                : std::nullopt;
}

Header makeHeader(const TextureInfo& info) {
  Header header{.height = info.height, .width = info.width, .depth = info.depth, .mipCount = info.mipLevels};
  const bool compressed = format::info(info.format).isCompressed();
  header.flags |= Header::kMipCount | (compressed ? Header::kLinearSize : Header::kPitch);
  header.pitchOrLinearSize =
      static_cast<uint32_t>(format::imageBytes(info.format, info.width, compressed ? info.height : 1));
  if (info.mipLevels > 1) header.caps |= Header::kCapsMips;
  if (info.cube) header.caps2 = Header::kCaps2Cube | Header::kCaps2Faces;
  if (info.dimension == Dimension::Texture3D) {
    header.flags |= Header::kDepth;
    header.caps2 = Header::kCaps2Volume;
  }
  if (info.mipLevels > 1 || header.caps2 != 0) header.caps |= Header::kCapsComplex;
  return header;
}

}  // namespace

Decoded readDds(Bytes file, const Request& request) {
  Reader reader(file);
  const Contents contents = readHeaders(reader, request);
  Decoded image{contents.info};
  const uint64_t size = byteSize(image.info);
  if (!request.texels) return image;

  checkLength(file, reader.left(), contents);
  image.texels.resize(size);
  std::byte* out = image.texels.data();
  forEachSurface(contents, [&](uint32_t mip, uint32_t /*item*/, uint32_t /*slice*/, uint64_t offset) {
    const TextureInfo& info = contents.info;
    const uint32_t width = mipExtent(info.width, mip);
    const uint32_t height = mipExtent(info.height, mip);
    contents.storage.decode(reader.rest().subspan(offset),
                            {info.format, width, height, format::rowBytes(info.format, width), out});
    out += format::imageBytes(info.format, width, height);
  });
  return image;
}

Buffer writeDds(const Texture& texture, const SaveOptions& options) {
  const TextureInfo& info = texture.info();
  const std::optional<DdsPixelFormat> legacy = chooseLegacy(info, options.ddsHeader);
  Header header = makeHeader(info);
  header.pixels = legacy.value_or(DdsPixelFormat{.flags = DdsPixelFormat::kFourCc, .code = fourCc("DX10")});
  Buffer file;
  appendValue(file, header);
  if (!legacy) {
    appendValue(file, Dx10Header{.format = static_cast<uint32_t>(info.format),
                                 .dimension = Dx10Header::kTexture1D + static_cast<uint32_t>(info.dimension),
                                 .flags = info.cube ? Dx10Header::kCube : 0,
                                 .arraySize = info.arraySize / (info.cube ? kCubeFaces : 1),
                                 .flags2 = options.ddsHeader == DdsHeader::Dx10
                                               ? 0
                                               : static_cast<uint32_t>(info.alphaMode)});
  }
  append(file, texture.bytes());
  return file;
}

}  // namespace weft::image::files
