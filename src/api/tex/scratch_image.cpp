// The containers: TexMetadata, ScratchImage and Blob.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "api/tex/bridge.h"
#include "image/process/process.h"

namespace DirectX {

using namespace weft;
using namespace weft::tex;

namespace {

constexpr size_t kPromisedAlignment = 16;
static_assert(alignof(std::max_align_t) >= kPromisedAlignment);

size_t mipExtent(size_t extent, size_t mip) { return format::mipExtent(extent, mip); }

uint8_t* allocateZeros(size_t size) {
  void* memory = std::calloc(std::max(size, kPromisedAlignment), 1);
  if (!memory) throw std::bad_alloc();
  return static_cast<uint8_t*>(memory);
}

/// The source may lie in `result`, which changes only at the end.
HRESULT initializeFrom(const char* call, const Source& source, CP_FLAGS flags, ScratchImage& result) {
  return guard(call, [&] {
    const std::vector<image::Surface> from = source.surfaces();
    ScratchImage copy;
    check(copy.Initialize(source.metadata, flags), "Allocating the copy");
    for (size_t i = 0; i < from.size(); ++i) image::copySurface(from[i], toSurface(copy.GetImages()[i]));
    result = std::move(copy);
  });
}

}  // namespace

size_t TexMetadata::ComputeIndex(size_t mip, size_t item, size_t slice) const noexcept {
  if (mip >= mipLevels || item >= arraySize || slice >= mipExtent(depth, mip)) return SIZE_MAX;
  if (!IsVolumemap()) return item * mipLevels + mip;
  size_t index = slice;
  for (size_t level = 0; level < mip; ++level) index += mipExtent(depth, level);
  return index;
}

uint32_t TexMetadata::CalculateSubresource(size_t mip, size_t item, size_t plane) const noexcept {
  if (mip >= mipLevels || item >= arraySize) return UINT32_MAX;
  return static_cast<uint32_t>((plane * arraySize + item) * mipLevels + mip);
}

ScratchImage& ScratchImage::operator=(ScratchImage&& other) noexcept {
  if (this == &other) return *this;
  Release();
  std::swap(count_, other.count_);
  std::swap(size_, other.size_);
  std::swap(metadata_, other.metadata_);
  std::swap(images_, other.images_);
  std::swap(pixels_, other.pixels_);
  return *this;
}

HRESULT ScratchImage::Initialize(const TexMetadata& metadata, CP_FLAGS flags) noexcept {
  return guard("ScratchImage::Initialize", [&] {
    ScratchImage made;
    TexMetadata& whole = made.metadata_ = metadata;
    CalculateMipLevels3D(whole.width, whole.height, whole.depth, whole.mipLevels);
    toInfo(whole);
    std::vector<Image> images;
    for (size_t item = 0; item < whole.arraySize; ++item) {
      for (size_t mip = 0; mip < whole.mipLevels; ++mip) {
        Image level = {mipExtent(whole.width, mip), mipExtent(whole.height, mip), whole.format};
        check(ComputePitch(level.format, level.width, level.height, level.rowPitch, level.slicePitch, flags),
              "ComputePitch");
        images.insert(images.end(), mipExtent(whole.depth, mip), level);
        made.size_ += level.slicePitch * mipExtent(whole.depth, mip);
      }
    }
    if ((flags & CP_FLAGS_LIMIT_4GB) && made.size_ > UINT32_MAX) {
      throw ResultError(
          HRESULT_FROM_WIN32(ERROR_ARITHMETIC_OVERFLOW),
          fmt::format("The images take {} bytes, which CP_FLAGS_LIMIT_4GB forbids.", made.size_));
    }
    made.pixels_ = allocateZeros(made.size_);
    made.images_ = reinterpret_cast<Image*>(allocateZeros(images.size() * sizeof(Image)));
    uint8_t* next = made.pixels_;
    for (Image& each : images) {
      each.pixels = std::exchange(next, next + each.slicePitch);
      made.images_[made.count_++] = each;
    }
    *this = std::move(made);
  });
}

HRESULT ScratchImage::Initialize1D(DXGI_FORMAT format, size_t length, size_t arraySize, size_t mipLevels,
                                   CP_FLAGS flags) noexcept {
  return Initialize({length, 1, 1, arraySize, mipLevels, 0, 0, format, TEX_DIMENSION_TEXTURE1D}, flags);
}

HRESULT ScratchImage::Initialize2D(DXGI_FORMAT format, size_t width, size_t height, size_t arraySize,
                                   size_t mipLevels, CP_FLAGS flags) noexcept {
  return Initialize({width, height, 1, arraySize, mipLevels, 0, 0, format, TEX_DIMENSION_TEXTURE2D}, flags);
}

HRESULT ScratchImage::Initialize3D(DXGI_FORMAT format, size_t width, size_t height, size_t depth,
                                   size_t mipLevels, CP_FLAGS flags) noexcept {
  return Initialize({width, height, depth, 1, mipLevels, 0, 0, format, TEX_DIMENSION_TEXTURE3D}, flags);
}

HRESULT ScratchImage::InitializeCube(DXGI_FORMAT format, size_t width, size_t height, size_t cubes,
                                     size_t mipLevels, CP_FLAGS flags) noexcept {
  const size_t faces = std::min(cubes, SIZE_MAX / kCubeFaces) * kCubeFaces;
  return Initialize(
      {width, height, 1, faces, mipLevels, TEX_MISC_TEXTURECUBE, 0, format, TEX_DIMENSION_TEXTURE2D}, flags);
}

HRESULT ScratchImage::InitializeFromImage(const Image& image, bool allow1D, CP_FLAGS flags) noexcept {
  return initializeFrom(__func__, {&image, 1, flatDimension(&image, 1, allow1D)}, flags, *this);
}

HRESULT ScratchImage::InitializeArrayFromImages(const Image* images, size_t count, bool allow1D,
                                                CP_FLAGS flags) noexcept {
  return initializeFrom(__func__, {images, count, flatDimension(images, count, allow1D)}, flags, *this);
}

HRESULT ScratchImage::InitializeCubeFromImages(const Image* images, size_t count, CP_FLAGS flags) noexcept {
  Source source(images, count, TEX_DIMENSION_TEXTURE2D);
  source.metadata.miscFlags = TEX_MISC_TEXTURECUBE;
  return initializeFrom(__func__, source, flags, *this);
}

HRESULT ScratchImage::Initialize3DFromImages(const Image* images, size_t depth, CP_FLAGS flags) noexcept {
  return initializeFrom(__func__, {images, depth, TEX_DIMENSION_TEXTURE3D}, flags, *this);
}

void ScratchImage::Release() noexcept {
  std::free(std::exchange(images_, nullptr));
  std::free(std::exchange(pixels_, nullptr));
  count_ = size_ = 0;
  metadata_ = {};
}

bool ScratchImage::OverrideFormat(DXGI_FORMAT format) noexcept {
  const format::FormatInfo& from = formatInfo(metadata_.format);
  const format::FormatInfo& to = formatInfo(format);
  if (!images_ || to.blockBytes != from.blockBytes || to.blockWidth != from.blockWidth) return false;
  for (Image& each : std::span(images_, count_)) each.format = format;
  metadata_.format = format;
  return true;
}

const Image* ScratchImage::GetImage(size_t mip, size_t item, size_t slice) const noexcept {
  const size_t index = metadata_.ComputeIndex(mip, item, slice);
  return index < count_ ? &images_[index] : nullptr;
}

bool ScratchImage::IsAlphaAllOpaque() const noexcept {
  if (!images_) return false;
  if (!HasAlpha(metadata_.format)) return true;
  // DirectXTex's thresholds, which let a block encoder be a step or two off.
  const float least = IsCompressed(metadata_.format) ? 0.99F : 0.997F;
  bool opaque = false;
  guard(__func__, [&] {
    for (const Image& each : std::span(images_, count_)) {
      const image::Surface surface = toSurface(each);
      for (uint32_t top = 0; top < surface.height; top += image::kBandRows) {
        for (const image::Color& color : image::readColors(surface.band(top, image::kBandRows))) {
          if (color[kAlpha] < least) return;
        }
      }
    }
    opaque = true;
  });
  return opaque;
}

Blob& Blob::operator=(Blob&& other) noexcept {
  if (this == &other) return *this;
  Release();
  std::swap(bytes_, other.bytes_);
  std::swap(size_, other.size_);
  return *this;
}

HRESULT Blob::Initialize(size_t size) noexcept {
  return guard("Blob::Initialize", [&] {
    if (size == 0) failInvalid("The size is 0.");
    std::free(std::exchange(bytes_, allocateZeros(size)));
    size_ = size;
  });
}

void Blob::Release() noexcept {
  std::free(std::exchange(bytes_, nullptr));
  size_ = 0;
}

HRESULT Blob::Resize(size_t size) noexcept {
  return guard("Blob::Resize", [&] {
    if (size == 0) failInvalid("The size is 0.");
    if (!bytes_) throw ResultError(E_UNEXPECTED, "The blob is empty; call Initialize.");
    uint8_t* moved = allocateZeros(size);
    std::memcpy(moved, bytes_, std::min(size, size_));
    std::free(std::exchange(bytes_, moved));
    size_ = size;
  });
}

HRESULT Blob::Trim(size_t size) noexcept {
  return guard("Blob::Trim", [&] {
    if (!bytes_) throw ResultError(E_UNEXPECTED, "The blob is empty; call Initialize.");
    if (size == 0 || size > size_) failInvalid("The size is {}, but must be from 1 to {}.", size, size_);
    size_ = size;
  });
}

}  // namespace DirectX
