// Picks the codec for a file, and applies the options that are the same for every kind.
#include "image/files/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/descriptor.h"
#include "base/file.h"
#include "base/unicode.h"
#include "image/files/pixels.h"

namespace weft::image {
namespace {

using namespace files;
using namespace std::string_view_literals;

struct Codec {
  std::string_view name;
  std::array<std::string_view, 4> signatures;
  std::array<std::string_view, 4> extensions;
  Decoded (*read)(Bytes, const Request&);
  Buffer (*write)(const Texture&, const SaveOptions&);
};

// In FileKind's order.
constexpr std::array<Codec, 9> kCodecs{{
    {"DDS", {"DDS "}, {".dds"}, readDds, writeDds},
    {"TGA", {}, {".tga"}, readTga, writeTga},
    {"Radiance HDR", {"#?"}, {".hdr"}, readHdr, writeHdr},
    {"BMP", {"BM"}, {".bmp"}, readBmp, writeBmp},
    {"PNG", {"\x89PNG"}, {".png"}, readPng, writePng},
    {"GIF", {"GIF8"}, {".gif"}, readGif, writeGif},
    {"TIFF", {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, {".tif", ".tiff"}, readTiff, writeTiff},
    {"JPEG", {"\xFF\xD8\xFF"}, {".jpg", ".jpeg", ".jpe", ".jfif"}, readJpeg, writeJpeg},
    {"JPEG XR", {"II\xBC"}, {".jxr", ".wdp", ".hdp"}, readJpegXr, writeJpegXr},
}};

const Codec& codecOf(FileKind kind) { return kCodecs.at(static_cast<size_t>(kind)); }

Format wantedLayout(Format format, const LoadOptions& options) {
  const format::FormatInfo& info = format::info(format);
  if (options.forceRgb &&
      (info.family == Format::B8G8R8A8Typeless || info.family == Format::B8G8R8X8Typeless)) {
    return info.isTypeless() ? Format::R8G8B8A8Typeless : withSrgb(Format::R8G8B8A8Unorm, info.srgb);
  }
  if (options.no16Bpp && info.blockBytes == 2 && info.channels[2].present()) return Format::R8G8B8A8Unorm;
  if (options.noX2Bias && format == Format::R10G10B10XrBiasA2Unorm) return Format::R10G10B10A2Unorm;
  return format;
}

/// The extended range has 0 at code 384 and 1 at 894.
void removeBias(Buffer& texels) {
  constexpr uint32_t kZero = 384;
  constexpr uint32_t kSpan = 510;
  constexpr uint32_t kBits = 10;
  constexpr uint32_t kTop = (1 << kBits) - 1;
  for (size_t at = 0; at < texels.size(); at += sizeof(uint32_t)) {
    uint32_t texel = 0;
    std::memcpy(&texel, &texels[at], sizeof texel);
    for (uint32_t shift = 0; shift < 3 * kBits; shift += kBits) {
      const uint32_t code = std::clamp(texel >> shift & kTop, kZero, kZero + kSpan) - kZero;
      texel = (texel & ~(kTop << shift)) | (code * kTop + kSpan / 2) / kSpan << shift;
    }
    std::memcpy(&texels[at], &texel, sizeof texel);
  }
}

void changeLayout(Decoded& image, Format to) {
  const Format from = std::exchange(image.info.format, to);
  const uint64_t size = byteSize(image.info);
  if (from == to || image.texels.empty()) return;
  if (from == Format::R10G10B10XrBiasA2Unorm) {
    removeBias(image.texels);
    return;
  }
  Buffer texels(size);
  repack(masksOf(from), image.texels, to, texels.data());
  image.texels = std::move(texels);
}

Decoded decode(Bytes file, const Request& request) {
  if (file.empty()) failInvalid("The file is empty.");
  const std::optional<FileKind> kind = detectKind(file);
  if (!kind)
    failInvalid("The file is not a DDS, TGA, Radiance HDR, BMP, PNG, GIF, TIFF, JPEG or JPEG XR image.");
  errno = 0;
  Decoded image = codecOf(*kind).read(file, request);
  image.kind = *kind;
  changeLayout(image, wantedLayout(image.info.format, request));
  const bool asks = *kind != FileKind::Dds && request.srgb != SrgbRule::Ignore;
  if (request.srgb == SrgbRule::Force || (asks && image.srgb.value_or(request.srgb == SrgbRule::Default))) {
    image.info.format = withSrgb(image.info.format, true);
  }
  return image;
}

/// A long file that is no image, or one past a limit, is refused by its header before it fills the memory.
void checkBeforeReading(const std::string& path, const LoadOptions& options) {
  constexpr off_t kLongFile = 16 << 20;
  constexpr off_t kMaxFileBytes = off_t{16} << 30;
  constexpr size_t kHeaderBytes = 1 << 20;
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < kLongFile) return;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Buffer start(kHeaderBytes);
  if (::read(file.get(), start.data(), start.size()) != std::ssize(start)) return;
  try {
    if (detectKind(start) == FileKind::Tiff) {
      checkTiffFile(path);
    } else {
      decode(start, {options, false});
    }
  } catch (const CutOffError&) {  // NOLINT(bugprone-empty-catch): the header is longer, and is checked later.
  }
  if (status.st_size > kMaxFileBytes)
    failInvalid("The file has {} bytes, but the limit is {} GiB.", status.st_size, kMaxFileBytes >> 30);
}

Decoded decodeFile(const std::string& path, const Request& request) {
  const auto named = [&](const char* cause) { return fmt::format("Cannot load '{}'. {}", path, cause); };
  try {
    checkBeforeReading(findFile(path), request);
    return decode(readWholeFile(path), request);
  } catch (const FileError&) {
    throw;
  } catch (const CutOffError& error) {
    throw CutOffError(named(error.what()));
  } catch (const Error& error) {
    throw Error(error.code(), named(error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::OutOfMemory, named(kNoMemory));
  }
}

}  // namespace

std::string_view kindName(FileKind kind) { return codecOf(kind).name; }

std::optional<FileKind> detectKind(std::span<const std::byte> file) {
  for (size_t kind = 0; kind < kCodecs.size(); ++kind) {
    for (const std::string_view signature : kCodecs[kind].signatures) {
      if (!signature.empty() && asText(file).starts_with(signature)) return static_cast<FileKind>(kind);
    }
  }
  return looksLikeTga(file) ? std::optional(FileKind::Tga) : std::nullopt;
}

std::optional<FileKind> kindFromExtension(std::string_view path) {
  const std::string lower = lowerCase(path);
  for (size_t kind = 0; kind < kCodecs.size(); ++kind) {
    for (const std::string_view extension : kCodecs[kind].extensions) {
      if (!extension.empty() && lower.ends_with(extension)) return static_cast<FileKind>(kind);
    }
  }
  return std::nullopt;
}

Texture loadTexture(std::span<const std::byte> file, const LoadOptions& options) {
  Decoded image = decode(file, {options, true});
  return {image.info, std::move(image.texels)};
}

Texture loadTextureFile(const std::string& path, const LoadOptions& options, FileKind* kind) {
  Decoded image = decodeFile(path, {options, true});
  if (kind) *kind = image.kind;
  return {image.info, std::move(image.texels)};
}

TextureInfo describeTexture(std::span<const std::byte> file, const LoadOptions& options) {
  return decode(file, {options, false}).info;
}

TextureInfo describeTextureFile(const std::string& path, const LoadOptions& options) {
  return decodeFile(path, {options, false}).info;
}

std::vector<std::byte> encodeTexture(const Texture& texture, FileKind kind, const SaveOptions& options) {
  if (texture.bytes().empty()) failInvalid("The texture is empty.");
  errno = 0;
  return codecOf(kind).write(texture, options);
}

void saveTextureFile(const Texture& texture, const std::string& path, FileKind kind,
                     const SaveOptions& options) {
  writeFileAtomically(path, encodeTexture(texture, kind, options));
}

}  // namespace weft::image
