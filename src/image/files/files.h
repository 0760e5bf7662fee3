// Reads and writes texture files. Every function throws Error, with a message that names the cause.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "image/texture.h"

namespace weft::image {

enum class FileKind : uint8_t { Dds, Tga, Hdr, Bmp, Png, Gif, Tiff, Jpeg, JpegXr };

/// A file ends before what its header promises.
class CutOffError : public Error {
 public:
  explicit CutOffError(const std::string& message) : Error(ErrorCode::InvalidArgument, message) {}
};

/// Such as "DDS" and "JPEG XR".
std::string_view kindName(FileKind kind);

/// Looks at the content alone. TGA has no signature, so it is a file with a plausible header and no other's.
std::optional<FileKind> detectKind(std::span<const std::byte> file);

/// The kind that a name's extension stands for, in any letter case. It is for choosing what to write.
std::optional<FileKind> kindFromExtension(std::string_view path);

/// How the format of a file that is not a DDS comes to be an sRGB one. No texel changes either way.
enum class SrgbRule : uint8_t {
  FromFile,  ///< If the file says so: PNG's sRGB or gAMA chunk, Exif's colour space, TGA's gamma.
  Default,   ///< The same, and also if the file says nothing.
  Ignore,    ///< Never.
  Force,     ///< Whenever the format has an sRGB twin. This rule alone applies to DDS too.
};

struct LoadOptions {
  SrgbRule srgb = SrgbRule::FromFile;
  bool forceRgb = false;   ///< B8G8R8A8 and B8G8R8X8 become R8G8B8A8. Only DDS and TGA load as those.
  bool no16Bpp = false;    ///< 5:6:5, 5:5:5:1 and 4:4:4:4 become R8G8B8A8.
  bool noX2Bias = false;   ///< R10G10B10_XR_BIAS_A2 becomes R10G10B10A2.
  bool allFrames = false;  ///< A GIF's frames and a TIFF's pages become array items.

  bool legacyDword = false;        ///< DDS: a legacy file's rows are padded to four bytes.
  bool noLegacyExpansion = false;  ///< DDS: refuse a format that must be widened, such as 24-bit RGB.
  bool noR10B10Fixup = false;      ///< DDS: believe the 10:10:10:2 masks, which D3DX writes swapped.
  bool expandLuminance = false;    ///< DDS: luminance becomes (l, l, l, a), not red and green.
  bool badDxtnTails = false;       ///< DDS: compressed levels under 4x4 are copied from the last whole one.
  bool ignoreMips = false;         ///< DDS: load only the top level.

  bool tgaBgr = false;             ///< TGA: keep B8G8R8A8 and B8G8R8X8.
  bool allowAllZeroAlpha = false;  ///< TGA: alpha that is zero throughout stays so, and is not made opaque.
};

Texture loadTexture(std::span<const std::byte> file, const LoadOptions& options = {});
/// The path is found as findFile() in base/file.h finds it. Every Error names the file, that for a lack of
/// memory too; one that cannot be read is a FileError.
Texture loadTextureFile(const std::string& path, const LoadOptions& options = {}, FileKind* kind = nullptr);

/// What loadTexture() would give, without decoding texels. An alpha mode that only texels show is Unknown.
TextureInfo describeTexture(std::span<const std::byte> file, const LoadOptions& options = {});
TextureInfo describeTextureFile(const std::string& path, const LoadOptions& options = {});

enum class DdsHeader : uint8_t {
  Automatic,      ///< Direct3D 9's where it can describe the texture, otherwise DX10.
  Dx10,           ///< With the alpha mode left out, as D3DX 10 and 11 need.
  Dx10AlphaMode,  ///< With it.
  Legacy,         ///< Direct3D 9's, dropping the sRGB mark, or an Error.
};

/// What a written PNG, TGA, TIFF or JPEG says about its colour space.
enum class ColorTag : uint8_t { FromFormat, Srgb, Linear };

struct SaveOptions {
  DdsHeader ddsHeader = DdsHeader::Automatic;
  ColorTag colorTag = ColorTag::FromFormat;
  bool allFrames = false;  ///< GIF and TIFF: write every array item or depth slice, not only the first.
  float quality = 0.9F;    ///< JPEG, from 0 to 1. JPEG XR is written without loss.
};

/// DDS holds the whole texture as it is. The other kinds hold its first surface, which may have any format
/// that can be decoded, in the nearest layout that they have. Values stay as stored, with no sRGB curve
/// applied; a lone red channel is written as grey.
std::vector<std::byte> encodeTexture(const Texture& texture, FileKind kind, const SaveOptions& options = {});

/// Replaces the file all at once or not at all.
void saveTextureFile(const Texture& texture, const std::string& path, FileKind kind,
                     const SaveOptions& options = {});

}  // namespace weft::image
