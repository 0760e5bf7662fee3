// Texture files, conversions and their way into Direct3D, under the names of Microsoft's DirectXTex.
//
// A call that fails says why on standard error. Functions that take memory take `const void*`, which accepts
// every pointer type that a version of DirectXTex has asked for.
#pragma once

#include <DirectXMath.h>
#include <d3d11_1.h>
#include <d3d12.h>
#include <weft/tex_flags.h>
#include <wincodec.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#define DIRECTX_TEX_VERSION 211

#pragma GCC visibility push(default)
namespace DirectX {

// Formats

constexpr bool IsValid(DXGI_FORMAT format) noexcept {
  constexpr size_t kLastFormat = 191;
  return static_cast<size_t>(format) >= 1 && static_cast<size_t>(format) <= kLastFormat;
}
bool IsCompressed(DXGI_FORMAT format) noexcept;
bool IsPacked(DXGI_FORMAT format) noexcept;
bool IsVideo(DXGI_FORMAT format) noexcept;
bool IsPlanar(DXGI_FORMAT format, bool direct3D12 = false) noexcept;
bool IsPalettized(DXGI_FORMAT format) noexcept;
bool IsDepthStencil(DXGI_FORMAT format) noexcept;
bool IsSRGB(DXGI_FORMAT format) noexcept;
bool IsBGR(DXGI_FORMAT format) noexcept;
bool IsTypeless(DXGI_FORMAT format, bool partialTypeless = true) noexcept;
bool HasAlpha(DXGI_FORMAT format) noexcept;

/// These sizes are 0 for an unknown or a video format.
size_t BitsPerPixel(DXGI_FORMAT format) noexcept;
size_t BitsPerColor(DXGI_FORMAT format) noexcept;
/// 0 unless the format is compressed.
size_t BytesPerBlock(DXGI_FORMAT format) noexcept;
FORMAT_TYPE FormatDataType(DXGI_FORMAT format) noexcept;

HRESULT ComputePitch(DXGI_FORMAT format, size_t width, size_t height, size_t& rowPitch, size_t& slicePitch,
                     CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
size_t ComputeScanlines(DXGI_FORMAT format, size_t height) noexcept;
/// Turns a `mipLevels` of 0 into the length of a full chain. False if it is more than that.
bool CalculateMipLevels(size_t width, size_t height, size_t& mipLevels) noexcept;
bool CalculateMipLevels3D(size_t width, size_t height, size_t depth, size_t& mipLevels) noexcept;

/// Each gives the format itself if it has no such relative.
DXGI_FORMAT MakeSRGB(DXGI_FORMAT format) noexcept;
DXGI_FORMAT MakeLinear(DXGI_FORMAT format) noexcept;
DXGI_FORMAT MakeTypeless(DXGI_FORMAT format) noexcept;
DXGI_FORMAT MakeTypelessUNORM(DXGI_FORMAT format) noexcept;
DXGI_FORMAT MakeTypelessFLOAT(DXGI_FORMAT format) noexcept;

// Images in memory

struct TexMetadata {
  size_t width;
  size_t height;
  size_t depth;
  size_t arraySize;  ///< Six for each cube.
  size_t mipLevels;
  uint32_t miscFlags;
  uint32_t miscFlags2;
  DXGI_FORMAT format;
  TEX_DIMENSION dimension;

  /// An image's place in ScratchImage::GetImages(), or size_t(-1) if there is no such image.
  size_t ComputeIndex(size_t mip, size_t item, size_t slice) const noexcept;
  /// Direct3D's number for a subresource, or uint32_t(-1).
  uint32_t CalculateSubresource(size_t mip, size_t item, size_t plane = 0) const noexcept;

  bool IsCubemap() const noexcept { return (miscFlags & TEX_MISC_TEXTURECUBE) != 0; }
  bool IsVolumemap() const noexcept { return dimension == TEX_DIMENSION_TEXTURE3D; }
  bool IsPMAlpha() const noexcept { return GetAlphaMode() == TEX_ALPHA_MODE_PREMULTIPLIED; }
  TEX_ALPHA_MODE GetAlphaMode() const noexcept {
    return static_cast<TEX_ALPHA_MODE>(miscFlags2 & TEX_MISC2_ALPHA_MODE_MASK);
  }
  void SetAlphaMode(TEX_ALPHA_MODE mode) noexcept { miscFlags2 = (miscFlags2 ^ GetAlphaMode()) | mode; }
};

/// One 2D image. It does not own its pixels.
struct Image {
  size_t width;
  size_t height;
  DXGI_FORMAT format;
  size_t rowPitch;
  size_t slicePitch;
  uint8_t* pixels;
};

/// Owns the images of a texture: by item, then level, then depth slice, in one block aligned to 16 bytes.
class ScratchImage {
 public:
  ScratchImage() noexcept = default;
  ScratchImage(ScratchImage&& other) noexcept { *this = std::move(other); }
  ScratchImage& operator=(ScratchImage&& other) noexcept;
  ~ScratchImage() { Release(); }

  /// The pixels are zeros. A `mipLevels` of 0 asks for a full chain.
  HRESULT Initialize(const TexMetadata& metadata, CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT Initialize1D(DXGI_FORMAT format, size_t length, size_t arraySize, size_t mipLevels,
                       CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT Initialize2D(DXGI_FORMAT format, size_t width, size_t height, size_t arraySize, size_t mipLevels,
                       CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT Initialize3D(DXGI_FORMAT format, size_t width, size_t height, size_t depth, size_t mipLevels,
                       CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT InitializeCube(DXGI_FORMAT format, size_t width, size_t height, size_t cubes, size_t mipLevels,
                         CP_FLAGS flags = CP_FLAGS_NONE) noexcept;

  /// These copy images of one size and format.
  HRESULT InitializeFromImage(const Image& image, bool allow1D = false,
                              CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT InitializeArrayFromImages(const Image* images, size_t count, bool allow1D = false,
                                    CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT InitializeCubeFromImages(const Image* images, size_t count,
                                   CP_FLAGS flags = CP_FLAGS_NONE) noexcept;
  HRESULT Initialize3DFromImages(const Image* images, size_t depth, CP_FLAGS flags = CP_FLAGS_NONE) noexcept;

  void Release() noexcept;
  /// Changes what the bytes mean, not the bytes.
  bool OverrideFormat(DXGI_FORMAT format) noexcept;

  const TexMetadata& GetMetadata() const noexcept { return metadata_; }
  /// Null if there is no such image.
  const Image* GetImage(size_t mip, size_t item, size_t slice) const noexcept;
  const Image* GetImages() const noexcept { return images_; }
  size_t GetImageCount() const noexcept { return count_; }
  uint8_t* GetPixels() const noexcept { return pixels_; }
  size_t GetPixelsSize() const noexcept { return size_; }
  bool IsAlphaAllOpaque() const noexcept;

 private:
  size_t count_ = 0;
  size_t size_ = 0;
  TexMetadata metadata_ = {};
  Image* images_ = nullptr;
  uint8_t* pixels_ = nullptr;
};

/// Owns the bytes of a file, aligned to 16.
class Blob {
 public:
  Blob() noexcept = default;
  Blob(Blob&& other) noexcept { *this = std::move(other); }
  Blob& operator=(Blob&& other) noexcept;
  ~Blob() { Release(); }

  HRESULT Initialize(size_t size) noexcept;
  void Release() noexcept;
  /// Keeps the contents, but may move them.
  HRESULT Resize(size_t size) noexcept;
  /// Shortens in place.
  HRESULT Trim(size_t size) noexcept;

  uint8_t* GetBufferPointer() const noexcept { return bytes_; }
  const uint8_t* GetConstBufferPointer() const noexcept { return bytes_; }
  size_t GetBufferSize() const noexcept { return size_; }

 private:
  uint8_t* bytes_ = nullptr;
  size_t size_ = 0;
};

// Reading files. Each call reads every kind of file, which it tells from the content. Weft has no WIC
// objects, so a call that is given a callback for one fails with E_NOTIMPL.

HRESULT GetMetadataFromDDSMemory(const void* data, size_t size, DDS_FLAGS flags,
                                 TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromDDSFile(const wchar_t* path, DDS_FLAGS flags, TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromHDRMemory(const void* data, size_t size, TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromHDRFile(const wchar_t* path, TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromTGAMemory(const void* data, size_t size, TGA_FLAGS flags,
                                 TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromTGAMemory(const void* data, size_t size, TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromTGAFile(const wchar_t* path, TGA_FLAGS flags, TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromTGAFile(const wchar_t* path, TexMetadata& metadata) noexcept;
HRESULT GetMetadataFromWICMemory(
    const void* data, size_t size, WIC_FLAGS flags, TexMetadata& metadata,
    const std::function<void(IWICMetadataQueryReader*)>& readMetadata = nullptr) noexcept;
HRESULT GetMetadataFromWICFile(
    const wchar_t* path, WIC_FLAGS flags, TexMetadata& metadata,
    const std::function<void(IWICMetadataQueryReader*)>& readMetadata = nullptr) noexcept;

HRESULT LoadFromDDSMemory(const void* data, size_t size, DDS_FLAGS flags, TexMetadata* metadata,
                          ScratchImage& image) noexcept;
HRESULT LoadFromDDSFile(const wchar_t* path, DDS_FLAGS flags, TexMetadata* metadata,
                        ScratchImage& image) noexcept;
HRESULT LoadFromHDRMemory(const void* data, size_t size, TexMetadata* metadata, ScratchImage& image) noexcept;
HRESULT LoadFromHDRFile(const wchar_t* path, TexMetadata* metadata, ScratchImage& image) noexcept;
HRESULT LoadFromTGAMemory(const void* data, size_t size, TGA_FLAGS flags, TexMetadata* metadata,
                          ScratchImage& image) noexcept;
HRESULT LoadFromTGAMemory(const void* data, size_t size, TexMetadata* metadata, ScratchImage& image) noexcept;
HRESULT LoadFromTGAFile(const wchar_t* path, TGA_FLAGS flags, TexMetadata* metadata,
                        ScratchImage& image) noexcept;
HRESULT LoadFromTGAFile(const wchar_t* path, TexMetadata* metadata, ScratchImage& image) noexcept;
HRESULT LoadFromWICMemory(
    const void* data, size_t size, WIC_FLAGS flags, TexMetadata* metadata, ScratchImage& image,
    const std::function<void(IWICMetadataQueryReader*)>& readMetadata = nullptr) noexcept;
HRESULT LoadFromWICFile(const wchar_t* path, WIC_FLAGS flags, TexMetadata* metadata, ScratchImage& image,
                        const std::function<void(IWICMetadataQueryReader*)>& readMetadata = nullptr) noexcept;

// Writing files. A file is replaced whole, or not at all.

HRESULT SaveToDDSMemory(const Image& image, DDS_FLAGS flags, Blob& blob) noexcept;
HRESULT SaveToDDSMemory(const Image* images, size_t count, const TexMetadata& metadata, DDS_FLAGS flags,
                        Blob& blob) noexcept;
HRESULT SaveToHDRMemory(const Image& image, Blob& blob) noexcept;
HRESULT SaveToTGAMemory(const Image& image, TGA_FLAGS flags, Blob& blob,
                        const TexMetadata* metadata = nullptr) noexcept;
HRESULT SaveToTGAMemory(const Image& image, Blob& blob, const TexMetadata* metadata = nullptr) noexcept;
HRESULT SaveToWICMemory(const Image& image, WIC_FLAGS flags, REFGUID container, Blob& blob,
                        const GUID* pixelFormat = nullptr,
                        const std::function<void(IPropertyBag2*)>& setProperties = nullptr) noexcept;
HRESULT SaveToWICMemory(const Image* images, size_t count, WIC_FLAGS flags, REFGUID container, Blob& blob,
                        const GUID* pixelFormat = nullptr,
                        const std::function<void(IPropertyBag2*)>& setProperties = nullptr) noexcept;

HRESULT SaveToDDSFile(const Image& image, DDS_FLAGS flags, const wchar_t* path) noexcept;
HRESULT SaveToDDSFile(const Image* images, size_t count, const TexMetadata& metadata, DDS_FLAGS flags,
                      const wchar_t* path) noexcept;
HRESULT SaveToHDRFile(const Image& image, const wchar_t* path) noexcept;
HRESULT SaveToTGAFile(const Image& image, TGA_FLAGS flags, const wchar_t* path,
                      const TexMetadata* metadata = nullptr) noexcept;
HRESULT SaveToTGAFile(const Image& image, const wchar_t* path,
                      const TexMetadata* metadata = nullptr) noexcept;
HRESULT SaveToWICFile(const Image& image, WIC_FLAGS flags, REFGUID container, const wchar_t* path,
                      const GUID* pixelFormat = nullptr,
                      const std::function<void(IPropertyBag2*)>& setProperties = nullptr) noexcept;
HRESULT SaveToWICFile(const Image* images, size_t count, WIC_FLAGS flags, REFGUID container,
                      const wchar_t* path, const GUID* pixelFormat = nullptr,
                      const std::function<void(IPropertyBag2*)>& setProperties = nullptr) noexcept;

/// The container GUID of a kind of file; GUID_NULL for an unknown one.
REFGUID GetWICCodec(WICCodecs codec) noexcept;

// Conversions. The result may be the ScratchImage that owns the source.

constexpr float TEX_THRESHOLD_DEFAULT = 0.5F;
constexpr float TEX_ALPHA_WEIGHT_DEFAULT = 1.0F;

struct ConvertOptions {
  TEX_FILTER_FLAGS filter;
  float threshold;
};

struct CompressOptions {
  TEX_COMPRESS_FLAGS flags;
  float threshold;
  float alphaWeight;
};

/// Colour becomes its luminance in a format that has only red, unless a TEX_FILTER_RGB_COPY flag says
/// otherwise.
HRESULT Convert(const Image& image, DXGI_FORMAT format, TEX_FILTER_FLAGS filter, float threshold,
                ScratchImage& result) noexcept;
HRESULT Convert(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                TEX_FILTER_FLAGS filter, float threshold, ScratchImage& result) noexcept;

/// `status` hears the work done and its total, from any thread. If it returns false the call gives E_ABORT.
HRESULT ConvertEx(const Image& image, DXGI_FORMAT format, const ConvertOptions& options, ScratchImage& result,
                  const std::function<bool(size_t, size_t)>& status = nullptr) noexcept;
HRESULT ConvertEx(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                  const ConvertOptions& options, ScratchImage& result,
                  const std::function<bool(size_t, size_t)>& status = nullptr) noexcept;

/// In BC1, alpha below `threshold` becomes transparent.
HRESULT Compress(const Image& image, DXGI_FORMAT format, TEX_COMPRESS_FLAGS flags, float threshold,
                 ScratchImage& result) noexcept;
HRESULT Compress(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                 TEX_COMPRESS_FLAGS flags, float threshold, ScratchImage& result) noexcept;

HRESULT CompressEx(const Image& image, DXGI_FORMAT format, const CompressOptions& options,
                   ScratchImage& result,
                   const std::function<bool(size_t, size_t)>& status = nullptr) noexcept;
HRESULT CompressEx(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                   const CompressOptions& options, ScratchImage& result,
                   const std::function<bool(size_t, size_t)>& status = nullptr) noexcept;

/// These too encode on the processor, and `alphaWeight` has no effect.
HRESULT Compress(ID3D11Device* device, const Image& image, DXGI_FORMAT format, TEX_COMPRESS_FLAGS flags,
                 float alphaWeight, ScratchImage& result) noexcept;
HRESULT Compress(ID3D11Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                 DXGI_FORMAT format, TEX_COMPRESS_FLAGS flags, float alphaWeight,
                 ScratchImage& result) noexcept;

/// DXGI_FORMAT_UNKNOWN picks a format that holds the values.
HRESULT Decompress(const Image& image, DXGI_FORMAT format, ScratchImage& result) noexcept;
HRESULT Decompress(const Image* images, size_t count, const TexMetadata& metadata, DXGI_FORMAT format,
                   ScratchImage& result) noexcept;

/// The result has one level.
HRESULT Resize(const Image& image, size_t width, size_t height, TEX_FILTER_FLAGS filter,
               ScratchImage& result) noexcept;
HRESULT Resize(const Image* images, size_t count, const TexMetadata& metadata, size_t width, size_t height,
               TEX_FILTER_FLAGS filter, ScratchImage& result) noexcept;

HRESULT PremultiplyAlpha(const Image& image, TEX_PMALPHA_FLAGS flags, ScratchImage& result) noexcept;
HRESULT PremultiplyAlpha(const Image* images, size_t count, const TexMetadata& metadata,
                         TEX_PMALPHA_FLAGS flags, ScratchImage& result) noexcept;

HRESULT FlipRotate(const Image& image, TEX_FR_FLAGS flags, ScratchImage& result) noexcept;
HRESULT FlipRotate(const Image* images, size_t count, const TexMetadata& metadata, TEX_FR_FLAGS flags,
                   ScratchImage& result) noexcept;

/// `levels` counts the top one; 0 asks for a full chain.
HRESULT GenerateMipMaps(const Image& image, TEX_FILTER_FLAGS filter, size_t levels, ScratchImage& result,
                        bool allow1D = false) noexcept;
HRESULT GenerateMipMaps(const Image* images, size_t count, const TexMetadata& metadata,
                        TEX_FILTER_FLAGS filter, size_t levels, ScratchImage& result) noexcept;
HRESULT GenerateMipMaps3D(const Image* slices, size_t depth, TEX_FILTER_FLAGS filter, size_t levels,
                          ScratchImage& result) noexcept;
HRESULT GenerateMipMaps3D(const Image* images, size_t count, const TexMetadata& metadata,
                          TEX_FILTER_FLAGS filter, size_t levels, ScratchImage& result) noexcept;

struct Rect {
  size_t x;
  size_t y;
  size_t w;
  size_t h;

  Rect() = default;
  Rect(size_t left, size_t top, size_t width, size_t height) noexcept
      : x(left), y(top), w(width), h(height) {}
};

/// Copies to (x, y) of `destination`, converting if the formats differ. Neither may be compressed.
HRESULT CopyRectangle(const Image& source, const Rect& rect, const Image& destination,
                      TEX_FILTER_FLAGS filter, size_t x, size_t y) noexcept;

// Direct3D 11

bool IsSupportedTexture(ID3D11Device* device, const TexMetadata& metadata) noexcept;

HRESULT CreateTexture(ID3D11Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                      ID3D11Resource** texture) noexcept;
HRESULT CreateTextureEx(ID3D11Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                        D3D11_USAGE usage, unsigned bindFlags, unsigned cpuAccessFlags, unsigned miscFlags,
                        CREATETEX_FLAGS flags, ID3D11Resource** texture) noexcept;
/// The form of older versions.
inline HRESULT CreateTextureEx(ID3D11Device* device, const Image* images, size_t count,
                               const TexMetadata& metadata, D3D11_USAGE usage, unsigned bindFlags,
                               unsigned cpuAccessFlags, unsigned miscFlags, bool forceSRGB,
                               ID3D11Resource** texture) noexcept {
  return CreateTextureEx(device, images, count, metadata, usage, bindFlags, cpuAccessFlags, miscFlags,
                         forceSRGB ? CREATETEX_FORCE_SRGB : CREATETEX_DEFAULT, texture);
}

HRESULT CreateShaderResourceView(ID3D11Device* device, const Image* images, size_t count,
                                 const TexMetadata& metadata, ID3D11ShaderResourceView** view) noexcept;
HRESULT CreateShaderResourceViewEx(ID3D11Device* device, const Image* images, size_t count,
                                   const TexMetadata& metadata, D3D11_USAGE usage, unsigned bindFlags,
                                   unsigned cpuAccessFlags, unsigned miscFlags, CREATETEX_FLAGS flags,
                                   ID3D11ShaderResourceView** view) noexcept;
/// The form of older versions.
inline HRESULT CreateShaderResourceViewEx(ID3D11Device* device, const Image* images, size_t count,
                                          const TexMetadata& metadata, D3D11_USAGE usage, unsigned bindFlags,
                                          unsigned cpuAccessFlags, unsigned miscFlags, bool forceSRGB,
                                          ID3D11ShaderResourceView** view) noexcept {
  return CreateShaderResourceViewEx(device, images, count, metadata, usage, bindFlags, cpuAccessFlags,
                                    miscFlags, forceSRGB ? CREATETEX_FORCE_SRGB : CREATETEX_DEFAULT, view);
}

/// Reads back every subresource of a 1D, 2D or 3D texture.
HRESULT CaptureTexture(ID3D11Device* device, ID3D11DeviceContext* context, ID3D11Resource* source,
                       ScratchImage& result) noexcept;

// Direct3D 12

bool IsSupportedTexture(ID3D12Device* device, const TexMetadata& metadata) noexcept;

/// An empty texture in the default heap, in the COMMON state.
HRESULT CreateTexture(ID3D12Device* device, const TexMetadata& metadata, ID3D12Resource** texture) noexcept;
HRESULT CreateTextureEx(ID3D12Device* device, const TexMetadata& metadata, D3D12_RESOURCE_FLAGS resourceFlags,
                        CREATETEX_FLAGS flags, ID3D12Resource** texture) noexcept;
/// The form of older versions.
inline HRESULT CreateTextureEx(ID3D12Device* device, const TexMetadata& metadata,
                               D3D12_RESOURCE_FLAGS resourceFlags, bool forceSRGB,
                               ID3D12Resource** texture) noexcept {
  return CreateTextureEx(device, metadata, resourceFlags,
                         forceSRGB ? CREATETEX_FORCE_SRGB : CREATETEX_DEFAULT, texture);
}

/// What UpdateSubresources needs to fill such a texture. It points into the images.
HRESULT PrepareUpload(ID3D12Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                      std::vector<D3D12_SUBRESOURCE_DATA>& subresources) noexcept;

/// Waits for the queue, and reads back every subresource of a texture that is in the state `before`.
HRESULT CaptureTexture(ID3D12CommandQueue* queue, ID3D12Resource* source, bool isCubeMap,
                       ScratchImage& result,
                       D3D12_RESOURCE_STATES before = D3D12_RESOURCE_STATE_RENDER_TARGET,
                       D3D12_RESOURCE_STATES after = D3D12_RESOURCE_STATE_RENDER_TARGET) noexcept;

}  // namespace DirectX
#pragma GCC visibility pop
