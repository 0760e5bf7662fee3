// What loading, uploading and capturing textures mean in both Direct3D 11 and 12.
#pragma once

#include <DDSTextureLoader.h>
#include <WICTextureLoader.h>

#include "api/tex/files.h"

namespace weft::tex {

/// The longest edge that a device allows such a texture.
using EdgeLimit = std::function<size_t(const DirectX::TexMetadata&)>;

/// A DDS loader's texture: without the levels that exceed `maxsize`, unless that is 0, or the device's limit.
image::Texture loadDds(const Input& input, DirectX::DDS_LOADER_FLAGS flags, size_t maxsize,
                       const EdgeLimit& largest);

/// A WIC loader's texture: scaled to those limits, in a format that the device supports.
image::Texture loadPicture(const Input& input, DirectX::WIC_LOADER_FLAGS flags, size_t maxsize,
                           const EdgeLimit& largest, const std::function<bool(DXGI_FORMAT)>& supported);

DirectX::CREATETEX_FLAGS srgbFlags(DirectX::DDS_LOADER_FLAGS flags);
DirectX::CREATETEX_FLAGS srgbFlags(DirectX::WIC_LOADER_FLAGS flags);

/// The format of a new texture: that of its images, with sRGB forced or ignored.
DXGI_FORMAT createdFormat(DXGI_FORMAT format, DirectX::CREATETEX_FLAGS flags);

/// Whether there can be such a texture, with no edge longer than `largestEdge`.
bool isPossible(const DirectX::TexMetadata& metadata, size_t largestEdge) noexcept;

/// Files hold such textures, but Direct3D refuses them.
bool endsInPartialBlocks(const DirectX::TexMetadata& metadata);

/// The images of a texture whose bytes lie at `data` as they do in an image::Texture.
std::vector<DirectX::Image> imagesOf(const image::TextureInfo& info, const void* data);

/// The first image of each subresource. Throws unless a level's slices are one block of memory, as Direct3D
/// takes them.
std::vector<const DirectX::Image*> firstSlices(const Source& source);

/// Copies a mapped subresource into its images.
void storeSubresource(const DirectX::ScratchImage& result, UINT index, const std::byte* data, size_t rowPitch,
                      size_t slicePitch);

[[noreturn]] void failUnresolvable(DXGI_FORMAT format);

/// The bodies of ScreenGrab's calls, given what was captured.
void saveScreenDds(DirectX::ScratchImage captured, const wchar_t* path);
void saveScreenPicture(DirectX::ScratchImage captured, REFGUID container, const wchar_t* path,
                       const GUID* pixelFormat, const SetProperties& setProperties, bool forceSrgb);

}  // namespace weft::tex
