// JPEG XR, through jxrlib.
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "base/bits.h"
#include "image/files/exif.h"
#include "image/files/isolation.h"
#include "image/files/pixels.h"

// It comes last because it defines min and max.
#include <JXRGlue.h>
#undef min
#undef max

namespace weft::image::files {
namespace {

constexpr uint8_t kPlanarAlpha = 2;
constexpr uint32_t kMacroblock = 16;
// Twice as far as jxrlib reads ahead of what it decodes.
constexpr uint64_t kReadAhead = 16384;

struct Stream : WMPStream {
  explicit Stream(MemoryFile& file) : WMPStream{} {
    state.pvObj = &file;
    Close = [](WMPStream**) -> ERR { return WMP_errSuccess; };
    EOS = [](WMPStream* self) -> Bool { return of(self).position >= of(self).content().size(); };
    Read = [](WMPStream* self, void* data, size_t count) {
      // jxrlib ignores a failed read, and would make up all the pixels that the header promises. Decoding has
      // a process of its own, so what the exception skips in the library does not matter.
      if (!of(self).writing && of(self).position > of(self).input.size() + kReadAhead)
        failCutOff(of(self).input, "the rest of the JPEG XR image");
      std::memset(data, 0, count);
      return result(of(self).read(data, count) == count);
    };
    Write = [](WMPStream* self, const void* data, size_t count) {
      return result(of(self).write(data, count));
    };
    SetPos = [](WMPStream* self, size_t position) {
      of(self).position = position;
      return result(true);
    };
    GetPos = [](WMPStream* self, size_t* position) {
      *position = of(self).position;
      return result(true);
    };
  }
  static MemoryFile& of(WMPStream* self) { return *static_cast<MemoryFile*>(self->state.pvObj); }
  static ERR result(bool succeeded) { return succeeded ? WMP_errSuccess : WMP_errFileIO; }
};

struct Releaser {
  template <typename Codec>
  void operator()(Codec* codec) const {
    codec->Release(&codec);
  }
};

void check(ERR result, std::string_view action) {
  if (result == WMP_errOutOfMemory || (Failed(result) && errno == ENOMEM)) throw std::bad_alloc();
  if (Failed(result)) failInvalid("Cannot {}: jxrlib gives error {}.", action, result);
}

/// Rows as jxrlib wants them: aligned, and padded to whole macroblocks. They cost no memory until written.
class Rows {
 public:
  Rows(uint32_t width, uint32_t height, uint32_t bitsPerPixel)
      : pitch_(alignUp(alignUp(width, kMacroblock) * bitsPerPixel / 8, FRAMEBUFFER_ALIGNMENT)),
        bytes_(std::calloc(size_t{pitch_} * alignUp(height, kMacroblock) + FRAMEBUFFER_ALIGNMENT, 1),
               std::free) {
    if (!bytes_) throw std::bad_alloc();
  }

  uint32_t pitch() const { return pitch_; }
  std::byte* row(size_t y) {
    const size_t padding = -reinterpret_cast<uintptr_t>(bytes_.get()) % FRAMEBUFFER_ALIGNMENT;
    return static_cast<std::byte*>(bytes_.get()) + padding + y * pitch_;
  }
  U8* data() { return reinterpret_cast<U8*>(row(0)); }

 private:
  uint32_t pitch_;
  std::unique_ptr<void, decltype(&std::free)> bytes_;
};

Layout layoutOf(const PKPixelInfo& pixel) {
  if (pixel.cfColorFormat != Y_ONLY && pixel.cfColorFormat != CF_RGB && pixel.cfColorFormat != CF_RGBE) {
    failNotImplemented("JPEG XR files with CMYK, YCC or n-channel pixels");
  }
  const uint32_t channels = pixel.cfColorFormat == Y_ONLY ? 1 : pixel.grBit & PK_pixfmtHasAlpha ? 4 : 3;
  switch (pixel.bdBitDepth) {
    case BD_10:
    case BD_16: return {channels, Sample::Unorm16};
    case BD_16F: return {channels, Sample::Half};
    case BD_16S:
    case BD_32S:
    case BD_32F: return {channels, Sample::Float};
    default: return {channels, pixel.cfColorFormat == CF_RGBE ? Sample::Float : Sample::Unorm8};
  }
}

/// One channel of a pixel whose values are fixed-point, or share an exponent.
float floatChannel(const PKPixelInfo& pixel, Bytes stored, size_t channel) {
  constexpr int kShortFraction = 13;
  constexpr int kLongFraction = 24;
  constexpr int kExponentBias = 128 + 8;
  if (pixel.bdBitDepth == BD_16S)
    return std::ldexp(static_cast<float>(Reader(stored, 2 * channel).read<int16_t>("a sample")),
                      -kShortFraction);
  if (pixel.bdBitDepth == BD_32S)
    return std::ldexp(static_cast<float>(Reader(stored, 4 * channel).read<int32_t>("a sample")),
                      -kLongFraction);
  const int exponent = static_cast<int>(stored[3]);
  return exponent == 0 ? 0 : std::ldexp(static_cast<float>(stored[channel]), exponent - kExponentBias);
}

void convertRow(const PKPixelInfo& pixel, Layout layout, const std::byte* row, uint32_t width,
                std::byte* out) {
  constexpr PixelMasks kRgb101010{4, {0x3FF00000, 0xFFC00, 0x3FF, 0}};
  const BITDEPTH_BITS depth = pixel.bdBitDepth;
  const size_t size = pixel.cbitUnit / 8;
  if (depth == BD_5 || depth == BD_565 || depth == BD_10) {
    repack(depth == BD_5    ? kBgr555
           : depth == BD_10 ? kRgb101010
                            : masksOf(Format::B5G6R5Unorm),
           {row, width * size}, layout.format(), out);
    return;
  }
  Buffer samples(layout.rowBytes(width));
  const size_t pixelBytes = layout.rowBytes(1);
  for (size_t x = 0; x < width; ++x) {
    if (depth == BD_1) {
      samples[x] = (row[x / 8] << x % 8 >> 7) == std::byte{} ? std::byte{} : std::byte{UINT8_MAX};
    } else if (layout.sample == Sample::Float && depth != BD_32F) {
      for (size_t c = 0; c < layout.channels; ++c) {
        const float value = floatChannel(pixel, {row + x * size, size}, c);
        std::memcpy(&samples[x * pixelBytes + c * sizeof value], &value, sizeof value);
      }
    } else {
      std::memcpy(&samples[x * pixelBytes], row + x * size, pixelBytes);
    }
  }
  if (pixel.grBit & PK_pixfmtBGR) swapRedAndBlue(samples, layout.channels);
  widen(layout, samples.data(), width, out);
}

void checkExtents(Bytes file, const WmpDEMisc& places) {
  Reader(file, places.uImageOffset).need(places.uImageByteCount, "the JPEG XR pixels");
  // In place of the alpha plane's length, jxrlib writes where it ends.
  if (places.uAlphaOffset != 0 && places.uAlphaByteCount != file.size()) {
    Reader(file, places.uAlphaOffset).need(places.uAlphaByteCount, "the JPEG XR alpha plane");
  }
}

PKPixelInfo pixelInfo(const PKPixelFormatGUID& name) {
  PKPixelInfo pixel{&name};
  check(PixelFormatLookup(&pixel, LOOKUP_FORWARD), "find the JPEG XR pixel format");
  return pixel;
}

const PKPixelFormatGUID& nameOf(Layout layout) {
  static const std::array<std::array<const PKPixelFormatGUID*, 3>, 4> kNames{{
      {&GUID_PKPixelFormat8bppGray, &GUID_PKPixelFormat24bppRGB, &GUID_PKPixelFormat32bppBGRA},
      {&GUID_PKPixelFormat16bppGray, &GUID_PKPixelFormat48bppRGB, &GUID_PKPixelFormat64bppRGBA},
      {&GUID_PKPixelFormat16bppGrayHalf, &GUID_PKPixelFormat48bppRGBHalf, &GUID_PKPixelFormat64bppRGBAHalf},
      {&GUID_PKPixelFormat32bppGrayFloat, &GUID_PKPixelFormat128bppRGBFloat,
       &GUID_PKPixelFormat128bppRGBAFloat},
  }};
  return *kNames[static_cast<size_t>(layout.sample)][layout.channels == 1 ? 0 : layout.channels - 2];
}

Decoded decode(Bytes file, const Request& request) {
  MemoryFile source{file};
  Stream stream(source);
  PKImageDecode* created = nullptr;
  check(PKImageDecode_Create_WMP(&created), "start the JPEG XR decoder");
  const std::unique_ptr<PKImageDecode, Releaser> decoder(created);
  const ERR opened = decoder->Initialize(decoder.get(), &stream);
  if (source.readPastEnd) failCutOff(file, "the rest of the JPEG XR header");
  check(opened, "read the JPEG XR header");

  const PKPixelInfo pixel = pixelInfo(decoder->guidPixFormat);
  const Layout layout = layoutOf(pixel);
  const CWMImageInfo& coded = decoder->WMP.wmiI;
  Decoded image{imageInfo(static_cast<int64_t>(coded.cWidth), static_cast<int64_t>(coded.cHeight), layout),
                exifSaysSrgb(file)};
  const TextureInfo& info = image.info;
  if (!request.texels) return image;

  checkExtents(file, decoder->WMP.wmiDEMisc);
  // A macroblock takes at least a bit.
  needPlausibleSize(file, info, uint64_t{info.width / kMacroblock} * (info.height / kMacroblock) / 8);
  decoder->WMP.wmiI.oOrientation = O_NONE;
  decoder->WMP.wmiSCP.uAlphaMode = layout.hasAlpha() ? kPlanarAlpha : 0;
  Rows rows(info.width, info.height, pixel.cbitUnit);
  const PKRect all{0, 0, static_cast<I32>(info.width), static_cast<I32>(info.height)};
  check(decoder->Copy(decoder.get(), &all, rows.data(), rows.pitch()), "read the JPEG XR pixels");
  for (uint32_t y = 0; y < info.height; ++y)
    convertRow(pixel, layout, rows.row(y), info.width, addRows(image, 1));
  if ((pixel.grBit & PK_pixfmtPreMul) && layout.hasAlpha()) straightenAlpha(layout, image.texels);
  return image;
}

}  // namespace

Decoded readJpegXr(Bytes file, const Request& request) {
  return readIsolated(decode, file, request, "JPEG XR");
}

Buffer writeJpegXr(const Texture& texture, const SaveOptions& /*options*/) {
  const ConstSurface surface = texture.surface();
  const Layout layout = layoutFor(surface.format, Sample::Float);
  const PKPixelInfo pixel = pixelInfo(nameOf(layout));
  Buffer samples = samplesOf(surface, layout);
  if (pixel.grBit & PK_pixfmtBGR) swapRedAndBlue(samples, layout.channels);
  Rows rows(surface.width, surface.height, pixel.cbitUnit);
  const size_t pixelBytes = layout.rowBytes(1);
  for (size_t y = 0; y < surface.height; ++y) {
    for (size_t x = 0; x < surface.width; ++x) {
      std::memcpy(rows.row(y) + x * pixel.cbitUnit / 8, &samples[(y * surface.width + x) * pixelBytes],
                  pixelBytes);
    }
  }

  // A quantiser of 1 loses nothing.
  CWMIStrCodecParam settings{.uiDefaultQPIndex = 1,
                             .uiDefaultQPIndexAlpha = 1,
                             .cfColorFormat = layout.channels == 1 ? Y_ONLY : YUV_444,
                             .bdBitDepth = BD_LONG,
                             .olOverlap = OL_NONE,
                             .bfBitstreamFormat = SPATIAL,
                             .uAlphaMode = layout.hasAlpha() ? kPlanarAlpha : uint8_t{0}};
  MemoryFile file{.writing = true};
  Stream stream(file);
  PKImageEncode* created = nullptr;
  check(PKImageEncode_Create_WMP(&created), "start the JPEG XR encoder");
  const std::unique_ptr<PKImageEncode, Releaser> encoder(created);
  constexpr std::string_view kAction = "write the JPEG XR file";
  check(encoder->Initialize(encoder.get(), &stream, &settings, sizeof settings), kAction);
  encoder->WMP.wmiSCP_Alpha.uiDefaultQPIndex = 1;
  check(encoder->SetPixelFormat(encoder.get(), nameOf(layout)), kAction);
  check(encoder->SetSize(encoder.get(), static_cast<I32>(surface.width), static_cast<I32>(surface.height)),
        kAction);
  check(encoder->WritePixels(encoder.get(), surface.height, rows.data(), rows.pitch()), kAction);
  return file.takeOutput();
}

}  // namespace weft::image::files
