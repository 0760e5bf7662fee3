// DirectXTex's GetMetadataFrom and LoadFrom calls.
#include "api/tex/files.h"
#include "base/file.h"

namespace weft::tex {

template <typename Read>
auto Input::checked(const Read& read) const {
  if (!named_ && bytes_.empty()) failInvalid("The file's memory is null or empty.");
  const std::string path = named_ ? narrowPath(path_) : "";
  try {
    return read(path);
  } catch (const FileError&) {
    throw;
  } catch (const image::CutOffError& error) {
    throw ResultError(HRESULT_FROM_WIN32(ERROR_HANDLE_EOF), error.what());
  } catch (const Error& error) {
    if (error.code() == ErrorCode::InvalidArgument) throw ResultError(E_FAIL, error.what());
    throw;
  }
}

image::Texture Input::load(const image::LoadOptions& options) const {
  return checked([&](const std::string& path) {
    return named_ ? image::loadTextureFile(path, options) : image::loadTexture(bytes_, options);
  });
}

image::TextureInfo Input::describe(const image::LoadOptions& options) const {
  return checked([&](const std::string& path) {
    return named_ ? image::describeTextureFile(path, options) : image::describeTexture(bytes_, options);
  });
}

}  // namespace weft::tex

namespace DirectX {

using namespace weft;
using namespace weft::tex;
using image::LoadOptions;
using image::SrgbRule;

namespace {

using ReadMetadata = std::function<void(IWICMetadataQueryReader*)>;

struct NoFlags {};
struct WicFlags {
  WIC_FLAGS flags;
  const ReadMetadata& readMetadata;
};

SrgbRule srgbRule(bool ignore, bool assume) {
  if (ignore) return SrgbRule::Ignore;
  return assume ? SrgbRule::Default : SrgbRule::FromFile;
}

LoadOptions toOptions(NoFlags) { return {}; }

LoadOptions toOptions(DDS_FLAGS flags) {
  LoadOptions options;
  options.forceRgb = flags & DDS_FLAGS_FORCE_RGB;
  options.no16Bpp = flags & DDS_FLAGS_NO_16BPP;
  options.legacyDword = flags & DDS_FLAGS_LEGACY_DWORD;
  options.noLegacyExpansion = flags & DDS_FLAGS_NO_LEGACY_EXPANSION;
  options.noR10B10Fixup = flags & DDS_FLAGS_NO_R10B10G10A2_FIXUP;
  options.expandLuminance = flags & DDS_FLAGS_EXPAND_LUMINANCE;
  options.badDxtnTails = flags & DDS_FLAGS_BAD_DXTN_TAILS;
  options.ignoreMips = flags & DDS_FLAGS_IGNORE_MIPS;
  return options;
}

LoadOptions toOptions(TGA_FLAGS flags) {
  LoadOptions options;
  options.srgb = srgbRule(flags & TGA_FLAGS_IGNORE_SRGB, flags & TGA_FLAGS_DEFAULT_SRGB);
  options.tgaBgr = flags & TGA_FLAGS_BGR;
  options.allowAllZeroAlpha = flags & TGA_FLAGS_ALLOW_ALL_ZERO_ALPHA;
  return options;
}

LoadOptions toOptions(const WicFlags& wic) {
  const WIC_FLAGS flags = wic.flags;
  if (wic.readMetadata) failNotImplemented("IWICMetadataQueryReader");
  refuseFlag(flags, WIC_FLAGS_ALLOW_MONO, "WIC_FLAGS_ALLOW_MONO");
  refuseFlag(flags, TEX_FILTER_DITHER_MASK, "WIC_FLAGS_DITHER and WIC_FLAGS_DITHER_DIFFUSION");
  LoadOptions options;
  options.srgb = srgbRule(flags & WIC_FLAGS_IGNORE_SRGB, flags & WIC_FLAGS_DEFAULT_SRGB);
  options.forceRgb = flags & WIC_FLAGS_FORCE_RGB;
  options.no16Bpp = flags & WIC_FLAGS_NO_16BPP;
  options.noX2Bias = flags & WIC_FLAGS_NO_X2_BIAS;
  options.allFrames = flags & WIC_FLAGS_ALL_FRAMES;
  return options;
}

template <typename Flags>
HRESULT describe(const char* call, const Input& input, Flags flags, TexMetadata& metadata) {
  return guard(call, [&] { metadata = toMetadata(input.describe(toOptions(flags))); });
}

template <typename Flags>
HRESULT load(const char* call, const Input& input, Flags flags, TexMetadata* metadata, ScratchImage& image) {
  const HRESULT result = guard(call, [&] {
    image = toScratchImage(input.load(toOptions(flags)));
    if (metadata) *metadata = image.GetMetadata();
  });
  if (FAILED(result)) image.Release();
  return result;
}

}  // namespace

HRESULT GetMetadataFromDDSMemory(const void* data, size_t size, DDS_FLAGS flags,
                                 TexMetadata& metadata) noexcept {
  return describe(__func__, {data, size}, flags, metadata);
}

HRESULT GetMetadataFromDDSFile(const wchar_t* path, DDS_FLAGS flags, TexMetadata& metadata) noexcept {
  return describe(__func__, path, flags, metadata);
}

HRESULT GetMetadataFromHDRMemory(const void* data, size_t size, TexMetadata& metadata) noexcept {
  return describe(__func__, {data, size}, NoFlags{}, metadata);
}

HRESULT GetMetadataFromHDRFile(const wchar_t* path, TexMetadata& metadata) noexcept {
  return describe(__func__, path, NoFlags{}, metadata);
}

HRESULT GetMetadataFromTGAMemory(const void* data, size_t size, TGA_FLAGS flags,
                                 TexMetadata& metadata) noexcept {
  return describe(__func__, {data, size}, flags, metadata);
}

HRESULT GetMetadataFromTGAMemory(const void* data, size_t size, TexMetadata& metadata) noexcept {
  return describe(__func__, {data, size}, TGA_FLAGS_NONE, metadata);
}

HRESULT GetMetadataFromTGAFile(const wchar_t* path, TGA_FLAGS flags, TexMetadata& metadata) noexcept {
  return describe(__func__, path, flags, metadata);
}

HRESULT GetMetadataFromTGAFile(const wchar_t* path, TexMetadata& metadata) noexcept {
  return describe(__func__, path, TGA_FLAGS_NONE, metadata);
}

HRESULT GetMetadataFromWICMemory(const void* data, size_t size, WIC_FLAGS flags, TexMetadata& metadata,
                                 const ReadMetadata& readMetadata) noexcept {
  return describe(__func__, {data, size}, WicFlags{flags, readMetadata}, metadata);
}

HRESULT GetMetadataFromWICFile(const wchar_t* path, WIC_FLAGS flags, TexMetadata& metadata,
                               const ReadMetadata& readMetadata) noexcept {
  return describe(__func__, path, WicFlags{flags, readMetadata}, metadata);
}

HRESULT LoadFromDDSMemory(const void* data, size_t size, DDS_FLAGS flags, TexMetadata* metadata,
                          ScratchImage& image) noexcept {
  return load(__func__, {data, size}, flags, metadata, image);
}

HRESULT LoadFromDDSFile(const wchar_t* path, DDS_FLAGS flags, TexMetadata* metadata,
                        ScratchImage& image) noexcept {
  return load(__func__, path, flags, metadata, image);
}

HRESULT LoadFromHDRMemory(const void* data, size_t size, TexMetadata* metadata,
                          ScratchImage& image) noexcept {
  return load(__func__, {data, size}, NoFlags{}, metadata, image);
}

HRESULT LoadFromHDRFile(const wchar_t* path, TexMetadata* metadata, ScratchImage& image) noexcept {
  return load(__func__, path, NoFlags{}, metadata, image);
}

HRESULT LoadFromTGAMemory(const void* data, size_t size, TGA_FLAGS flags, TexMetadata* metadata,
                          ScratchImage& image) noexcept {
  return load(__func__, {data, size}, flags, metadata, image);
}

HRESULT LoadFromTGAMemory(const void* data, size_t size, TexMetadata* metadata,
                          ScratchImage& image) noexcept {
  return load(__func__, {data, size}, TGA_FLAGS_NONE, metadata, image);
}

HRESULT LoadFromTGAFile(const wchar_t* path, TGA_FLAGS flags, TexMetadata* metadata,
                        ScratchImage& image) noexcept {
  return load(__func__, path, flags, metadata, image);
}

HRESULT LoadFromTGAFile(const wchar_t* path, TexMetadata* metadata, ScratchImage& image) noexcept {
  return load(__func__, path, TGA_FLAGS_NONE, metadata, image);
}

HRESULT LoadFromWICMemory(const void* data, size_t size, WIC_FLAGS flags, TexMetadata* metadata,
                          ScratchImage& image, const ReadMetadata& readMetadata) noexcept {
  return load(__func__, {data, size}, WicFlags{flags, readMetadata}, metadata, image);
}

HRESULT LoadFromWICFile(const wchar_t* path, WIC_FLAGS flags, TexMetadata* metadata, ScratchImage& image,
                        const ReadMetadata& readMetadata) noexcept {
  return load(__func__, path, WicFlags{flags, readMetadata}, metadata, image);
}

}  // namespace DirectX
