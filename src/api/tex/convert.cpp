// DirectXTex's conversions: its flags as the options of src/image/process.
#include "api/tex/convert.h"

#include "image/process/process.h"

namespace weft::tex {

using namespace DirectX;
using format::NumericType;
using image::Color;
using image::Texture;
using image::Transfer;

namespace {

using Status = std::function<bool(size_t, size_t)>;

constexpr Color kLuminance = {0.2125F, 0.7154F, 0.0721F, 0};

Color unit(size_t channel) {
  Color weights = {};
  weights[channel] = 1;
  return weights;
}

size_t colorChannels(const format::FormatInfo& info) {
  return info.channels[0].present() + info.channels[1].present() + info.channels[2].present();
}

/// The weights of the source's channels in each of the destination's.
using Mix = std::array<Color, 4>;
constexpr Mix kUnmixed = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

Mix channelMix(const format::FormatInfo& from, const format::FormatInfo& to, uint32_t filter) {
  const size_t inputs = colorChannels(from);
  const size_t outputs = colorChannels(to);
  std::vector<Color> chosen;
  for (size_t channel = 0; channel < kUnmixed.size(); ++channel) {
    if ((filter & (TEX_FILTER_RGB_COPY_RED << channel)) && from.channels[channel].present())
      chosen.push_back(unit(channel));
  }
  Color grey = inputs == 3 && from.type() == NumericType::Unorm ? kLuminance : unit(0);
  if (chosen.size() == 1) grey = chosen[0];

  Mix mix = kUnmixed;
  if (outputs == 0) {
    if (!from.channels[kAlpha].present()) mix[kAlpha] = grey;
  } else if (inputs == 0) {
    if (!to.channels[kAlpha].present()) mix[0] = mix[1] = mix[2] = unit(kAlpha);
  } else if (inputs == 1) {
    if (outputs > 1 && !to.hasStencil) mix[1] = mix[2] = unit(0);
  } else if (inputs == 3 && outputs == 1) {
    mix[0] = grey;
  } else if (inputs == 3 && outputs == 2 && chosen.size() == 2) {
    mix[0] = chosen[0];
    mix[1] = chosen[1];
  }
  return mix;
}

bool isPositiveFloat(const format::FormatInfo& info) {
  return info.format == Format::R11G11B10Float || info.format == Format::R9G9B9E5Sharedexp ||
         info.format == Format::BC6HUf16;
}

struct Ramp {
  float scale = 1;
  float bias = 0;
};

/// DirectXTex stretches [0, 1] over [-1, 1] between UNORM and SNORM, and for floats when asked.
Ramp rangeChange(const format::FormatInfo& from, const format::FormatInfo& to, uint32_t filter) {
  const bool floats = filter & TEX_FILTER_FLOAT_X2BIAS;
  const auto isPositive = [&](const format::FormatInfo& info) {
    return info.type() == NumericType::Unorm || (floats && isPositiveFloat(info));
  };
  const auto isSigned = [&](const format::FormatInfo& info) {
    return info.type() == NumericType::Snorm ||
           (floats && info.type() == NumericType::Float && !isPositiveFloat(info));
  };
  if (isPositive(from) && isSigned(to)) return {2, -1};
  if (isSigned(from) && isPositive(to)) return {0.5F, 0.5F};
  return {};
}

Color mixed(const Color& color, const Mix& mix) {
  Color result = {};
  for (size_t out = 0; out < result.size(); ++out) {
    for (size_t in = 0; in < color.size(); ++in) {
      // An infinite channel must not spoil those that take none of it.
      if (mix[out][in] != 0) result[out] += mix[out][in] * color[in];
    }
  }
  return result;
}

/// `filter` may also hold TEX_COMPRESS_FLAGS' sRGB bits, which are the same.
image::ConvertOptions convertOptions(Format source, Format destination, uint32_t filter,
                                     bool makeOpaque = false) {
  refuseFlag(filter, TEX_FILTER_DITHER_MASK, "TEX_FILTER_DITHER and TEX_FILTER_DITHER_DIFFUSION");
  image::ConvertOptions options;
  if (filter & TEX_FILTER_SRGB_IN) options.source = Transfer::Srgb;
  if (filter & TEX_FILTER_SRGB_OUT) options.destination = Transfer::Srgb;
  const format::FormatInfo& from = formatInfo(typedFormat(toDxgi(source)));
  const format::FormatInfo& to = formatInfo(typedFormat(toDxgi(destination)));
  const Mix mix = channelMix(from, to, filter);
  const Ramp ramp = rangeChange(from, to, filter);
  if (mix == kUnmixed && ramp.scale == 1 && !makeOpaque) return options;
  options.transform = [=](std::span<Color> colors) {
    for (Color& color : colors) {
      for (float& value : color) value = value * ramp.scale + ramp.bias;
      color = mixed(color, mix);
      if (makeOpaque) color[kAlpha] = 1;
    }
  };
  return options;
}

/// For a call whose source and result have one format.
Transfer sharedTransfer(Format format, uint32_t flags) {
  const uint32_t srgb = flags & TEX_FILTER_SRGB;
  if (srgb == 0 || format::info(format).srgb) return Transfer::FromFormat;
  if (srgb != TEX_FILTER_SRGB)
    failNotImplemented("SRGB_IN or SRGB_OUT without the other, except in conversions");
  return Transfer::Srgb;
}

image::Filter toFilter(uint32_t mode) {
  switch (mode) {
    case TEX_FILTER_DEFAULT:
    case TEX_FILTER_BOX: return image::Filter::Box;
    case TEX_FILTER_POINT: return image::Filter::Point;
    case TEX_FILTER_LINEAR: return image::Filter::Linear;
    case TEX_FILTER_CUBIC: return image::Filter::Cubic;
    case TEX_FILTER_TRIANGLE: return image::Filter::Triangle;
    default: failInvalid("The filter's mode is {:#x}, which names none; give one mode at most.", mode);
  }
}

image::FilterOptions filterOptions(Format format, TEX_FILTER_FLAGS filter) {
  refuseFlag(filter, TEX_FILTER_DITHER_MASK, "TEX_FILTER_DITHER and TEX_FILTER_DITHER_DIFFUSION");
  const auto edge = [&](TEX_FILTER_FLAGS wrap, TEX_FILTER_FLAGS mirror) {
    if (filter & wrap) return image::Edge::Wrap;
    return filter & mirror ? image::Edge::Mirror : image::Edge::Clamp;
  };
  image::FilterOptions options;
  options.filter = toFilter(filter & TEX_FILTER_MODE_MASK);
  options.edgeU = edge(TEX_FILTER_WRAP_U, TEX_FILTER_MIRROR_U);
  options.edgeV = edge(TEX_FILTER_WRAP_V, TEX_FILTER_MIRROR_V);
  options.edgeW = edge(TEX_FILTER_WRAP_W, TEX_FILTER_MIRROR_W);
  options.transfer = sharedTransfer(format, filter);
  // DirectXTex's own filters treat the channels apart. Only WIC's weight colour by alpha.
  options.weightByAlpha = (filter & TEX_FILTER_FORCE_WIC) && !(filter & TEX_FILTER_SEPARATE_ALPHA);
  return options;
}

image::Progress toProgress(const Status& status, size_t total) {
  if (!status) return {};
  return [&status, total, callers = FloatGuard::callers()](double fraction) {
    const auto done = static_cast<size_t>(fraction * total);
    const FloatGuard floats(callers);
    if (!status(done, total)) throw ResultError(E_ABORT, "The status callback stopped the work.");
  };
}

/// Runs a call that makes `result` from a copy of `source`, so the two may share memory.
template <typename Body>
HRESULT derive(const char* call, const Source& source, ScratchImage& result, const Body& body) {
  return guard(call, [&] {
    WorkerPool pool(configuredThreadCount());
    result = toScratchImage(body(source.copy(), pool));
  });
}

HRESULT convert(const char* call, const Source& source, DXGI_FORMAT format, const ConvertOptions& asked,
                ScratchImage& result, const Status& status = {}) {
  return derive(call, source, result, [&](const Texture& texture, WorkerPool& pool) {
    image::ConvertOptions options = convertOptions(texture.info().format, toFormat(format), asked.filter);
    options.alphaThreshold = asked.threshold;
    return image::convert(texture, toFormat(format), pool, options,
                          toProgress(status, texture.info().height));
  });
}

HRESULT compress(const char* call, const Source& source, DXGI_FORMAT format, const CompressOptions& asked,
                 ScratchImage& result, const Status& status = {}) {
  return derive(call, source, result, [&](const Texture& texture, WorkerPool& pool) {
    if (!IsCompressed(format))
      failInvalid("{} is not a compressed format; use Convert.", formatInfo(format).name);
    refuseFlag(asked.flags, TEX_COMPRESS_DITHER, "TEX_COMPRESS_RGB_DITHER and TEX_COMPRESS_A_DITHER");
    // BC4 takes the red channel, not the luminance.
    const uint32_t filter = (asked.flags & TEX_FILTER_SRGB_MASK) | TEX_FILTER_RGB_COPY_RED;
    image::ConvertOptions options = convertOptions(texture.info().format, toFormat(format), filter);
    options.alphaThreshold = asked.threshold;
    if (asked.flags & TEX_COMPRESS_BC7_QUICK) options.effort = image::Effort::Quick;
    return image::convert(texture, toFormat(format), pool, options,
                          toProgress(status, texture.info().height));
  });
}

Format decompressedFormat(const format::FormatInfo& info) {
  const bool snorm = info.type() == NumericType::Snorm;
  switch (info.encoding) {
    case format::Encoding::Bc4: return snorm ? Format::R8Snorm : Format::R8Unorm;
    case format::Encoding::Bc5: return snorm ? Format::R8G8Snorm : Format::R8G8Unorm;
    case format::Encoding::Bc6H: return Format::R32G32B32A32Float;
    default: return info.srgb ? Format::R8G8B8A8UnormSrgb : Format::R8G8B8A8Unorm;
  }
}

HRESULT decompress(const Source& source, DXGI_FORMAT format, ScratchImage& result) {
  return derive("Decompress", source, result, [&](const Texture& texture, WorkerPool& pool) {
    const format::FormatInfo& from = format::info(texture.info().format);
    if (!from.isCompressed())
      failInvalid("The source is {}, which is not compressed; use Convert.", from.name);
    if (IsCompressed(format))
      failInvalid("The result cannot be {}, which is compressed.", formatInfo(format).name);
    const Format to = format == DXGI_FORMAT_UNKNOWN ? decompressedFormat(from) : toFormat(format);
    return image::convert(texture, to, pool, convertOptions(from.format, to, TEX_FILTER_DEFAULT));
  });
}

HRESULT generateMips(const char* call, const Source& source, TEX_FILTER_FLAGS filter, size_t levels,
                     ScratchImage& result) {
  return derive(call, source, result, [&](const Texture& texture, WorkerPool& pool) {
    return image::generateMips(texture, toUint32(levels, "mip count"), pool,
                               filterOptions(texture.info().format, filter));
  });
}

HRESULT premultiply(const Source& source, TEX_PMALPHA_FLAGS flags, ScratchImage& result) {
  return derive("PremultiplyAlpha", source, result, [&](const Texture& texture, WorkerPool& pool) {
    const Transfer transfer =
        flags & TEX_PMALPHA_IGNORE_SRGB ? Transfer::Linear : sharedTransfer(texture.info().format, flags);
    if (flags & TEX_PMALPHA_REVERSE) return image::unpremultiplyAlpha(texture, pool, transfer);
    if (source.metadata.IsPMAlpha())
      throw ResultError(E_FAIL, "The metadata says that alpha is premultiplied already.");
    return image::premultiplyAlpha(texture, pool, transfer);
  });
}

HRESULT flipRotate(const Source& source, TEX_FR_FLAGS flags, ScratchImage& result) {
  return derive("FlipRotate", source, result, [&](const Texture& texture, WorkerPool& pool) {
    return image::flipRotate(texture,
                             {.quarterTurns = flags & TEX_FR_ROTATE270,
                              .flipHorizontal = (flags & TEX_FR_FLIP_HORIZONTAL) != 0,
                              .flipVertical = (flags & TEX_FR_FLIP_VERTICAL) != 0},
                             pool);
  });
}

image::Surface cut(const Image& whole, const Rect& rect, std::string_view name) {
  image::Surface surface = toSurface(whole);
  const format::FormatInfo& info = formatInfo(whole.format);
  if (info.blockWidth != 1) {
    throw ResultError(
        HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED),
        fmt::format("The {} is {}, whose texels cannot be copied one by one.", name, info.name));
  }
  if (rect.w == 0 || rect.h == 0 || rect.x > whole.width || rect.w > whole.width - rect.x ||
      rect.y > whole.height || rect.h > whole.height - rect.y) {
    failInvalid("The {}x{} rectangle at ({}, {}) is empty or leaves the {}, which is {}x{}.", rect.w, rect.h,
                rect.x, rect.y, name, whole.width, whole.height);
  }
  surface.data = surface.row(rect.y) + rect.x * info.blockBytes;
  surface.width = rect.w;
  surface.height = rect.h;
  return surface;
}

}  // namespace

Texture convertStored(const Texture& source, DXGI_FORMAT format, bool makeOpaque) {
  WorkerPool pool(configuredThreadCount());
  image::ConvertOptions options =
      convertOptions(source.info().format, toFormat(format), TEX_FILTER_DEFAULT, makeOpaque);
  options.source = options.destination = Transfer::Linear;
  return image::convert(source, toFormat(format), pool, options);
}

Texture decodeForShaders(const Texture& source) {
  const format::FormatInfo& info = format::info(source.info().format);
  const bool snorm = info.type() == NumericType::Snorm;
  Format format = decompressedFormat(info);
  // BC4 and BC5 interpolate to 16 bits (§19.5.2), and BC6H decodes to halves.
  if (info.encoding == format::Encoding::Bc4) format = snorm ? Format::R16Snorm : Format::R16Unorm;
  if (info.encoding == format::Encoding::Bc5) format = snorm ? Format::R16G16Snorm : Format::R16G16Unorm;
  if (info.encoding == format::Encoding::Bc6H) format = Format::R16G16B16A16Float;
  WorkerPool pool(configuredThreadCount());
  return image::convert(source, format, pool, {.source = Transfer::Linear, .destination = Transfer::Linear});
}

Texture resize(const Texture& source, size_t width, size_t height, TEX_FILTER_FLAGS filter) {
  const image::TextureInfo& info = source.info();
  image::FilterOptions options = filterOptions(info.format, filter);
  // The default, WIC's Fant filter, averages when it shrinks and interpolates when it enlarges.
  if (options.filter == image::Filter::Box && (width > info.width || height > info.height))
    options.filter = image::Filter::Triangle;
  WorkerPool pool(configuredThreadCount());
  return image::resize(source, {toUint32(width, "width"), toUint32(height, "height"), info.depth}, pool,
                       options);
}

}  // namespace weft::tex

namespace DirectX {

using namespace weft::tex;

HRESULT Convert(const Image& image, DXGI_FORMAT format, TEX_FILTER_FLAGS filter, float threshold,
                ScratchImage& result) noexcept {
  return convert(__func__, image, format, {filter, threshold}, result);
}

HRESULT Convert(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                TEX_FILTER_FLAGS filter, float threshold, ScratchImage& result) noexcept {
  return convert(__func__, {images, count, metadata}, format, {filter, threshold}, result);
}

HRESULT ConvertEx(const Image& image, DXGI_FORMAT format, const ConvertOptions& options, ScratchImage& result,
                  const Status& status) noexcept {
  return convert(__func__, image, format, options, result, status);
}

HRESULT ConvertEx(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                  const ConvertOptions& options, ScratchImage& result, const Status& status) noexcept {
  return convert(__func__, {images, count, metadata}, format, options, result, status);
}

HRESULT Compress(const Image& image, DXGI_FORMAT format, TEX_COMPRESS_FLAGS flags, float threshold,
                 ScratchImage& result) noexcept {
  return compress(__func__, image, format, {flags, threshold}, result);
}

HRESULT Compress(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                 TEX_COMPRESS_FLAGS flags, float threshold, ScratchImage& result) noexcept {
  return compress(__func__, {images, count, metadata}, format, {flags, threshold}, result);
}

HRESULT CompressEx(const Image& image, DXGI_FORMAT format, const CompressOptions& options,
                   ScratchImage& result, const Status& status) noexcept {
  return compress(__func__, image, format, options, result, status);
}

HRESULT CompressEx(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                   const CompressOptions& options, ScratchImage& result, const Status& status) noexcept {
  return compress(__func__, {images, count, metadata}, format, options, result, status);
}

HRESULT Compress(ID3D11Device*, const Image& image, DXGI_FORMAT format, TEX_COMPRESS_FLAGS flags, float,
                 ScratchImage& result) noexcept {
  return compress(__func__, image, format, {flags, TEX_THRESHOLD_DEFAULT}, result);
}

HRESULT Compress(ID3D11Device*, const Image* images, size_t count, const TexMetadata& metadata,
                 DXGI_FORMAT format, TEX_COMPRESS_FLAGS flags, float, ScratchImage& result) noexcept {
  return compress(__func__, {images, count, metadata}, format, {flags, TEX_THRESHOLD_DEFAULT}, result);
}

HRESULT Decompress(const Image& image, DXGI_FORMAT format, ScratchImage& result) noexcept {
  return decompress(image, format, result);
}

HRESULT Decompress(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                   ScratchImage& result) noexcept {
  return decompress({images, count, metadata}, format, result);
}

HRESULT PremultiplyAlpha(const Image& image, TEX_PMALPHA_FLAGS flags, ScratchImage& result) noexcept {
  return premultiply(image, flags, result);
}

HRESULT PremultiplyAlpha(const Image* images, size_t count, const TexMetadata& metadata,
                         TEX_PMALPHA_FLAGS flags, ScratchImage& result) noexcept {
  return premultiply({images, count, metadata}, flags, result);
}

HRESULT FlipRotate(const Image& image, TEX_FR_FLAGS flags, ScratchImage& result) noexcept {
  return flipRotate(image, flags, result);
}

HRESULT FlipRotate(const Image* images, size_t count, const TexMetadata& metadata, TEX_FR_FLAGS flags,
                   ScratchImage& result) noexcept {
  return flipRotate({images, count, metadata}, flags, result);
}

HRESULT Resize(const Image& image, size_t width, size_t height, TEX_FILTER_FLAGS filter,
               ScratchImage& result) noexcept {
  return Resize(&image, 1, Source(image).metadata, width, height, filter, result);
}

HRESULT Resize(const Image* images, size_t count, const TexMetadata& metadata, size_t width, size_t height,
               TEX_FILTER_FLAGS filter, ScratchImage& result) noexcept {
  return guard(__func__, [&] {
    result = toScratchImage(resize(Source(images, count, metadata).copy(), width, height, filter));
  });
}

HRESULT GenerateMipMaps(const Image& image, TEX_FILTER_FLAGS filter, size_t levels, ScratchImage& result,
                        bool allow1D) noexcept {
  return generateMips(__func__, {&image, 1, flatDimension(&image, 1, allow1D)}, filter, levels, result);
}

HRESULT GenerateMipMaps(const Image* images, size_t count, const TexMetadata& metadata,
                        TEX_FILTER_FLAGS filter, size_t levels, ScratchImage& result) noexcept {
  return generateMips(__func__, {images, count, metadata}, filter, levels, result);
}

HRESULT GenerateMipMaps3D(const Image* slices, size_t depth, TEX_FILTER_FLAGS filter, size_t levels,
                          ScratchImage& result) noexcept {
  return generateMips(__func__, {slices, depth, TEX_DIMENSION_TEXTURE3D}, filter, levels, result);
}

HRESULT GenerateMipMaps3D(const Image* images, size_t count, const TexMetadata& metadata,
                          TEX_FILTER_FLAGS filter, size_t levels, ScratchImage& result) noexcept {
  return generateMips(__func__, {images, count, metadata}, filter, levels, result);
}

HRESULT CopyRectangle(const Image& source, const Rect& rect, const Image& destination,
                      TEX_FILTER_FLAGS filter, size_t x, size_t y) noexcept {
  return guard(__func__, [&] {
    const weft::image::Surface from = cut(source, rect, "source");
    const weft::image::Surface to = cut(destination, {x, y, rect.w, rect.h}, "destination");
    // Through a copy, because the two rectangles may overlap.
    Texture part({.format = from.format, .width = from.width, .height = from.height});
    weft::image::copySurface(from, part.surface());
    weft::WorkerPool pool(1);
    weft::image::convertSurface(part.surface(), to, pool, convertOptions(from.format, to.format, filter));
  });
}

}  // namespace DirectX
