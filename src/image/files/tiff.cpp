// TIFF, through libtiff. Grey and RGB samples keep their precision; the rest goes through its RGBA reader.
#include <tiffio.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "base/bits.h"
#include "base/memory.h"
#include "image/files/exif.h"
#include "image/files/pixels.h"

namespace weft::image::files {
namespace {

// Enough for a strip that holds the largest texture.
constexpr tmsize_t kLargestAllocation = tmsize_t{4} << 30;
constexpr size_t kReasonBytes = 1024;

/// libtiff crashes if it cannot allocate its tables of tags, which it does for each directory.
void needRoomForDirectory() {
  if (!hasRoomFor(1 << 20)) throw std::bad_alloc();
}

class Tiff {
 public:
  /// With a `path`, it reads from there, and `file` is empty.
  explicit Tiff(MemoryFile& file, const char* path = nullptr) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    needRoomForDirectory();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kLargestAllocation);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_ = path ? TIFFOpenExt(path, "rmD", options.get())
                 : TIFFClientOpenExt(
                       "TIFF", file.writing ? "w" : "rm", &file, read, write, seek,
                       [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get());
    check(tiff_ != nullptr, "directory");
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff() { TIFFClose(tiff_); }

  TIFF* get() const { return tiff_; }

  void check(bool succeeded, std::string_view part) const {
    if (succeeded) return;
    file_.failIfStarved(fmt::format("TIFF {}", part));
    failInvalid("The TIFF {} cannot be {}: {}.", part, file_.writing ? "written" : "read", message_.data());
  }

  void nextPage() const {
    needRoomForDirectory();
    check(TIFFReadDirectory(tiff_), "directory");
  }

  template <typename T = uint16_t>
  T field(uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(tiff_, tag, &value);
    return value;
  }

 private:
  static MemoryFile& fileOf(thandle_t handle) { return *static_cast<MemoryFile*>(handle); }
  static tmsize_t read(thandle_t handle, void* data, tmsize_t count) {
    return static_cast<tmsize_t>(fileOf(handle).read(data, static_cast<size_t>(count)));
  }
  static tmsize_t write(thandle_t handle, void* data, tmsize_t count) {
    return fileOf(handle).write(data, static_cast<size_t>(count)) ? count : 0;
  }
  static toff_t size(thandle_t handle) { return fileOf(handle).content().size(); }
  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    MemoryFile& file = fileOf(handle);
    return file.position = offset + (from == SEEK_CUR ? file.position : from == SEEK_END ? size(handle) : 0);
  }
  [[gnu::format(printf, 4, 0)]] static int onError(TIFF* /*tiff*/, void* self, const char* /*module*/,
                                                   const char* text, va_list arguments) {
    auto& message = static_cast<Tiff*>(self)->message_;
    std::vsnprintf(message.data(), message.size(), text, arguments);
    return 1;
  }

  MemoryFile& file_;
  TIFF* tiff_ = nullptr;
  std::array<char, 256> message_{"damaged data"};
};

struct Page {
  TextureInfo info;
  Layout layout;
  bool direct = false;  ///< The file's samples are those of `layout`, with perhaps more after them.
  bool inverted = false;
  bool premultiplied = false;
};

std::optional<Sample> sampleOf(const Tiff& tiff) {
  const uint16_t bits = tiff.field(TIFFTAG_BITSPERSAMPLE);
  const uint16_t type = tiff.field(TIFFTAG_SAMPLEFORMAT);
  if (type == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32))
    return bits == 16 ? Sample::Half : Sample::Float;
  if (type == SAMPLEFORMAT_UINT && (bits == 8 || bits == 16))
    return bits == 8 ? Sample::Unorm8 : Sample::Unorm16;
  return std::nullopt;
}

Page describePage(const Tiff& tiff) {
  const uint16_t photometric = tiff.field(TIFFTAG_PHOTOMETRIC);
  const bool grey = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE;
  const uint32_t samples = tiff.field(TIFFTAG_SAMPLESPERPIXEL);
  const uint32_t colors = grey ? 1 : 3;
  const std::optional<Sample> sample = sampleOf(tiff);
  uint16_t extraCount = 0;
  const uint16_t* extras = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &extraCount, &extras);

  Page page{.inverted = photometric == PHOTOMETRIC_MINISWHITE};
  page.direct = sample && samples >= colors && (grey || photometric == PHOTOMETRIC_RGB) &&
                !(page.inverted && sample > Sample::Unorm16);
  if (page.direct) {
    page.layout = {std::min(samples, colors + 1), sample.value_or(Sample::Unorm8)};
  } else {
    std::array<char, kReasonBytes> reason{};
    if (!TIFFRGBAImageOK(tiff.get(), reason.data()))
      failNotImplemented(fmt::format("this kind of TIFF ({})", reason.data()));
    page.layout = {extraCount != 0 ? 4 : colors};
  }
  page.info = imageInfo(tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH),
                        page.layout);
  // The RGBA reader always premultiplies.
  page.premultiplied =
      page.layout.hasAlpha() && extraCount != 0 && (extras[0] == EXTRASAMPLE_ASSOCALPHA || !page.direct);
  return page;
}

void checkExtents(const Tiff& tiff, Bytes file) {
  const bool tiled = TIFFIsTiled(tiff.get());
  const uint32_t count = tiled ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
  for (uint32_t i = 0; i < count; ++i) {
    Reader(file, TIFFGetStrileOffset(tiff.get(), i))
        .need(TIFFGetStrileByteCount(tiff.get(), i),
              fmt::format("{} {} of {}", tiled ? "tile" : "strip", i + 1, count));
  }
}

/// The rows that one strip or one row of tiles holds.
uint32_t bandRows(const Tiff& tiff, const Page& page) {
  const auto rows = tiff.field<uint32_t>(TIFFIsTiled(tiff.get()) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  return std::clamp(rows, 1U, page.info.height);
}

uint64_t bestRatio(uint16_t compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return 1032;
    case COMPRESSION_LZW: return 4096;
    default: return 32768;  // Zstandard's.
  }
}

/// Memory for a band is taken before it is decoded, so the file must be long enough for a large one.
void checkBandSize(const Tiff& tiff, const Page& page, Bytes file) {
  constexpr uint64_t kSmallBand = 16 << 20;
  const bool tiled = TIFFIsTiled(tiff.get());
  uint64_t bytes = tiled ? TIFFTileSize64(tiff.get()) : TIFFStripSize64(tiff.get());
  tiff.check(bytes != 0, "pixels");
  if (bytes > kLargestAllocation)
    failInvalid("A TIFF strip or tile has {} bytes, but the limit is {} GiB.", bytes,
                kLargestAllocation >> 30);
  if (tiled) bytes *= divideRoundingUp(uint64_t{page.info.width}, tiff.field<uint32_t>(TIFFTAG_TILEWIDTH));
  if (bytes > kSmallBand)
    needPlausibleSize(file, page.info, bytes / bestRatio(tiff.field(TIFFTAG_COMPRESSION)));
}

/// Pages that nothing has written to cost no memory.
auto untouched(size_t bytes) { return std::make_unique_for_overwrite<std::byte[]>(bytes); }

/// The rows from `top` on that one strip or one row of tiles holds, in the page's layout.
Buffer readBand(const Tiff& tiff, const Page& page, uint32_t top, uint32_t rows) {
  const bool tiled = TIFFIsTiled(tiff.get());
  const bool planar = tiff.field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const uint32_t width = page.info.width;
  const size_t columns = tiled ? tiff.field<uint32_t>(TIFFTAG_TILEWIDTH) : width;
  const size_t pixelBytes = page.layout.rowBytes(1);
  const size_t taken = planar ? page.layout.sampleBytes() : pixelBytes;
  const size_t stride =
      planar ? taken : size_t{tiff.field(TIFFTAG_SAMPLESPERPIXEL)} * page.layout.sampleBytes();
  const tmsize_t size = tiled ? TIFFTileSize(tiff.get()) : TIFFStripSize(tiff.get());
  const auto piece = untouched(size);

  Buffer band;
  for (size_t plane = 0; plane < pixelBytes / taken; ++plane) {
    for (size_t left = 0; left < width; left += columns) {
      const auto sample = static_cast<uint16_t>(plane);
      const tmsize_t got =
          tiled ? TIFFReadTile(tiff.get(), piece.get(), static_cast<uint32_t>(left), top, 0, sample)
                : TIFFReadEncodedStrip(tiff.get(), TIFFComputeStrip(tiff.get(), top, sample), piece.get(),
                                       size);
      tiff.check(got >= static_cast<tmsize_t>(rows * columns * stride), "pixels");
      band.resize(rows * page.layout.rowBytes(width));
      for (size_t y = 0; y < rows; ++y) {
        for (size_t x = 0; x < std::min(columns, width - left); ++x) {
          std::memcpy(&band[(y * width + left + x) * pixelBytes + plane * taken],
                      &piece[(y * columns + x) * stride], taken);
        }
      }
    }
  }
  for (size_t at = 0; page.inverted && at < band.size(); ++at) {
    if (at % pixelBytes < page.layout.sampleBytes()) band[at] = ~band[at];
  }
  return band;
}

void readDirect(const Tiff& tiff, const Page& page, Decoded& image) {
  const TextureInfo& info = page.info;
  const uint32_t step = bandRows(tiff, page);
  for (uint32_t top = 0; top < info.height; top += step) {
    const uint32_t rows = std::min(step, info.height - top);
    const Buffer band = readBand(tiff, page, top, rows);
    widen(page.layout, band.data(), size_t{rows} * info.width, addRows(image, rows));
  }
}

void readAsRgba(const Tiff& tiff, const Page& page, Decoded& image) {
  const TextureInfo& info = page.info;
  TIFFRGBAImage reader{};
  std::array<char, kReasonBytes> reason{};
  if (!TIFFRGBAImageBegin(&reader, tiff.get(), 1, reason.data()))
    failInvalid("The TIFF pixels cannot be read: {}.", reason.data());
  const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> ending(&reader, TIFFRGBAImageEnd);
  // Asking for the file's own orientation keeps the rows as they are stored.
  reader.req_orientation = reader.orientation;
  const uint32_t step = bandRows(tiff, page);
  const size_t pitch = size_t{info.width} * kRgba8Bytes;
  const auto band = untouched(step * pitch);
  for (uint32_t top = 0; top < info.height; top += step) {
    const uint32_t rows = std::min(step, info.height - top);
    reader.row_offset = static_cast<int>(top);
    tiff.check(TIFFRGBAImageGet(&reader, reinterpret_cast<uint32_t*>(band.get()), info.width, rows),
               "pixels");
    repack(masksOf(Format::R8G8B8A8Unorm), {band.get(), rows * pitch}, info.format, addRows(image, rows));
  }
}

TextureInfo describePages(Bytes file, bool allPages) {
  MemoryFile source{file};
  const Tiff tiff(source);
  TextureInfo info = describePage(tiff).info;
  while (allPages && !TIFFLastDirectory(tiff.get())) {
    tiff.nextPage();
    const TextureInfo page = describePage(tiff).info;
    ++info.arraySize;
    if (page.width != info.width || page.height != info.height || page.format != info.format) {
      failInvalid("The TIFF file's page {} is {}x{} {}, but an array needs every page to be {}x{} {}.",
                  info.arraySize, page.width, page.height, format::info(page.format).name, info.width,
                  info.height, format::info(info.format).name);
    }
    if (page.alphaMode != info.alphaMode) info.alphaMode = AlphaMode::Unknown;
    byteSize(info);
  }
  return info;
}

/// Returns its place in the file.
uint64_t writeSrgbDirectory(const Tiff& tiff) {
  uint64_t offset = 0;
  TIFFFreeDirectory(tiff.get());
  TIFFCreateEXIFDirectory(tiff.get());
  TIFFSetField(tiff.get(), EXIFTAG_COLORSPACE, 1);
  tiff.check(TIFFWriteCustomDirectory(tiff.get(), &offset), "directory");
  TIFFFreeDirectory(tiff.get());
  TIFFCreateDirectory(tiff.get());
  return offset;
}

void writePage(const Tiff& tiff, const ConstSurface& surface, AlphaMode alphaMode) {
  const Layout layout = layoutFor(surface.format, Sample::Float);
  const auto set = [&](uint32_t tag, uint32_t value) { TIFFSetField(tiff.get(), tag, value); };
  set(TIFFTAG_IMAGEWIDTH, surface.width);
  set(TIFFTAG_IMAGELENGTH, surface.height);
  set(TIFFTAG_SAMPLESPERPIXEL, layout.channels);
  set(TIFFTAG_BITSPERSAMPLE, 8 * layout.sampleBytes());
  set(TIFFTAG_SAMPLEFORMAT, layout.sample >= Sample::Half ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  set(TIFFTAG_PHOTOMETRIC, layout.channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff.get(), 0));
  const uint16_t extra =
      alphaMode == AlphaMode::Premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA;
  if (layout.hasAlpha()) TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, 1, &extra);

  Buffer pixels = samplesOf(surface, layout);
  for (uint32_t y = 0; y < surface.height; ++y) {
    tiff.check(TIFFWriteScanline(tiff.get(), &pixels[y * layout.rowBytes(surface.width)], y, 0) == 1,
               "pixels");
  }
  needRoomForDirectory();
  tiff.check(TIFFWriteDirectory(tiff.get()), "directory");
}

}  // namespace

void checkTiffFile(const std::string& path) {
  MemoryFile none;
  errno = 0;
  describePage(Tiff(none, path.c_str()));
}

Decoded readTiff(Bytes file, const Request& request) {
  Decoded image{describePages(file, request.allFrames), exifSaysSrgb(file)};
  if (!request.texels) return image;

  MemoryFile source{file};
  const Tiff tiff(source);
  for (uint32_t item = 0; item < image.info.arraySize; ++item) {
    if (item != 0) tiff.nextPage();
    const Page page = describePage(tiff);
    checkExtents(tiff, file);
    checkBandSize(tiff, page, file);
    (page.direct ? readDirect : readAsRgba)(tiff, page, image);
    if (page.premultiplied) straightenAlpha(page.layout, std::span(image.texels).last(byteSize(page.info)));
  }
  return image;
}

Buffer writeTiff(const Texture& texture, const SaveOptions& options) {
  MemoryFile file{.writing = true};
  {
    const Tiff tiff(file);
    if (srgbTag(texture, options) == true)
      TIFFSetField(tiff.get(), TIFFTAG_EXIFIFD, writeSrgbDirectory(tiff));
    for (const ConstSurface& surface : framesOf(texture, options))
      writePage(tiff, surface, texture.info().alphaMode);
  }
  return file.takeOutput();
}

}  // namespace weft::image::files
