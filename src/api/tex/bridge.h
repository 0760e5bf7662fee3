// Between DirectXTex's types and those of src/image. Bad arguments throw Error.
#pragma once

#include <DirectXTex.h>

#include <string_view>

#include "base/error.h"
#include "base/float_guard.h"
#include "image/texture.h"

namespace weft::tex {

using format::Format;
using image::kAlpha;
using image::kCubeFaces;

/// A failure whose HRESULT no ErrorCode stands for.
class ResultError : public std::runtime_error {
 public:
  ResultError(HRESULT result, const std::string& message) : std::runtime_error(message), result_(result) {}
  HRESULT result() const { return result_; }

 private:
  HRESULT result_;
};

/// Throws a ResultError that names `what` if `result` is a failure.
void check(HRESULT result, std::string_view what);

HRESULT reportCurrentException(const char* call) noexcept;

/// Runs the body of the API call named `call` in Weft's floating-point mode, and turns an exception into a
/// message and an HRESULT.
template <typename Body>
HRESULT guard(const char* call, Body&& body) noexcept {
  const FloatGuard floats;
  try {
    body();
    return S_OK;
  } catch (...) {
    return reportCurrentException(call);
  }
}

void requireNonNull(const void* pointer, std::string_view name);

/// Throws NotImplemented if `flags` has any bit of `mask`.
void refuseFlag(uint32_t flags, uint32_t mask, std::string_view name);

constexpr Format toFormat(DXGI_FORMAT format) { return static_cast<Format>(format); }
constexpr DXGI_FORMAT toDxgi(Format format) { return static_cast<DXGI_FORMAT>(format); }
inline const format::FormatInfo& formatInfo(DXGI_FORMAT format) { return format::info(toFormat(format)); }

/// The UNORM or else the FLOAT member of a typeless format's family; any other format as it is.
DXGI_FORMAT typedFormat(DXGI_FORMAT format);

/// Throws if the value does not fit.
uint32_t toUint32(size_t value, std::string_view name);

/// Throws unless there can be such a texture.
image::TextureInfo toInfo(const DirectX::TexMetadata& metadata);
DirectX::TexMetadata toMetadata(const image::TextureInfo& info);

/// Throws unless the image has pixels, and a pitch that holds a row.
image::Surface toSurface(const DirectX::Image& image);

/// A texture's images as a caller hands them over.
struct Source {
  Source(const DirectX::Image* all, size_t total, const DirectX::TexMetadata& described)
      : images(all), count(total), metadata(described) {}
  /// Images of one size, as an array or as the slices of a volume.
  Source(const DirectX::Image* all, size_t total, DirectX::TEX_DIMENSION dimension);
  Source(const DirectX::Image& image) : Source(&image, 1, DirectX::TEX_DIMENSION_TEXTURE2D) {}

  /// Throws unless the images are those that the metadata describes. Gives them in the order of a Texture.
  std::vector<image::Surface> surfaces() const;
  image::Texture copy() const;

  const DirectX::Image* images;
  size_t count;
  DirectX::TexMetadata metadata = {};
};

/// The 1D dimension if it is allowed and the first image has one row, and otherwise 2D.
DirectX::TEX_DIMENSION flatDimension(const DirectX::Image* images, size_t count, bool allow1D);

DirectX::ScratchImage toScratchImage(const image::Texture& texture);

}  // namespace weft::tex
