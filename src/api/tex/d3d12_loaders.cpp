// DDSTextureLoader and WICTextureLoader: from a file to a Direct3D 12 texture and the data to fill it.
#include <cstring>

#include "api/com/guard.h"
#include "api/com/object.h"
#include "api/tex/convert.h"
#include "api/tex/d3d12_textures.h"
#include "api/tex/texture_rules.h"

namespace DirectX {

using namespace weft;
using namespace weft::tex;

namespace {

/// A file's texels, and the empty texture that they are for.
struct Loaded {
  image::Texture texels;
  Resource12 texture;

  /// For a copy of the texels' bytes at `data`.
  std::vector<D3D12_SUBRESOURCE_DATA> subresources(const void* data) const {
    const std::vector<Image> images = imagesOf(texels.info(), data);
    return prepareUpload({images.data(), images.size(), toMetadata(texels.info())});
  }

  std::unique_ptr<uint8_t[]> copyOfBytes() const {
    auto copy = std::make_unique_for_overwrite<uint8_t[]>(texels.bytes().size());
    std::memcpy(copy.get(), texels.bytes().data(), texels.bytes().size());
    return copy;
  }
};

Loaded withTexture(ID3D12Device* device, image::Texture texels, D3D12_RESOURCE_FLAGS resourceFlags,
                   CREATETEX_FLAGS flags, bool reserveMips) {
  if (endsInPartialBlocks(toMetadata(texels.info()))) texels = decodeForShaders(texels);
  image::TextureInfo info = texels.info();
  if (reserveMips) info.mipLevels = format::fullMipCount(info.width, info.height, info.depth);
  Resource12 texture = createTexture(device, toMetadata(info), resourceFlags, flags);
  return {std::move(texels), std::move(texture)};
}

/// What the caller of a DDS loader asks for, and where the facts about the file go.
struct DdsRequest {
  ID3D12Device* device;
  size_t maxsize;
  D3D12_RESOURCE_FLAGS resourceFlags;
  DDS_LOADER_FLAGS flags;
  DDS_ALPHA_MODE* alphaMode;
  bool* isCubeMap;

  /// Runs the call named `call`, which `deliver` completes.
  template <typename Deliver>
  HRESULT run(const char* call, const Input& input, const Deliver& deliver) const;
};

template <typename Deliver>
HRESULT DdsRequest::run(const char* call, const Input& input, const Deliver& deliver) const {
  if (alphaMode) *alphaMode = DDS_ALPHA_MODE_UNKNOWN;
  if (isCubeMap) *isCubeMap = false;
  return guard(call, [&] {
    requireNonNull(device, "device");
    Loaded loaded = withTexture(device, loadDds(input, flags, maxsize, largestEdge12), resourceFlags,
                                srgbFlags(flags), flags & (DDS_LOADER_MIP_AUTOGEN | DDS_LOADER_MIP_RESERVE));
    const image::TextureInfo info = loaded.texels.info();
    deliver(loaded);
    if (alphaMode) *alphaMode = static_cast<DDS_ALPHA_MODE>(info.alphaMode);
    if (isCubeMap) *isCubeMap = info.cube;
  });
}

/// Memory that lives as long as the texture whose private data it is.
class AttachedTexels final : public com::Object<IUnknown> {
 public:
  explicit AttachedTexels(image::Texture texels) : texels_(std::move(texels)) {}
  const void* data() const { return texels_.bytes().data(); }

 private:
  image::Texture texels_;
};

constexpr GUID kAttachedTexels = {
    0x6f1d52a8, 0x93c4, 0x4e07, {0xb1, 0x5e, 0x2a, 0x77, 0xc0, 0x49, 0xd8, 0x13}};

/// The loaders from memory give the caller nothing to own, so the subresources point into the file if its
/// last bytes are the texels, as they mostly are.
std::vector<D3D12_SUBRESOURCE_DATA> lastingSubresources(const Loaded& loaded,
                                                        std::span<const std::byte> file) {
  const std::span<const std::byte> texels = loaded.texels.bytes();
  if (texels.size() <= file.size()) {
    const std::byte* tail = file.last(texels.size()).data();
    if (std::memcmp(tail, texels.data(), texels.size()) == 0) return loaded.subresources(tail);
  }
  const auto attached = com::make<AttachedTexels>(loaded.texels);
  check(loaded.texture->SetPrivateDataInterface(kAttachedTexels, attached.Get()), "SetPrivateDataInterface");
  return loaded.subresources(attached->data());
}

HRESULT createDds(const char* call, ID3D12Device* device, ID3D12GraphicsCommandList* list, const Input& input,
                  Resource12& texture, Resource12& uploadHeap, size_t maxsize, DDS_ALPHA_MODE* alphaMode) {
  texture.Reset();
  uploadHeap.Reset();
  const DdsRequest request = {device, maxsize, D3D12_RESOURCE_FLAG_NONE, DDS_LOADER_DEFAULT, alphaMode};
  return request.run(call, input, [&](Loaded& loaded) {
    requireNonNull(list, "command list");
    uploadHeap =
        recordUpload(device, list, loaded.texture.Get(), loaded.subresources(loaded.texels.bytes().data()),
                     D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    texture = loaded.texture;
  });
}

HRESULT loadWic(const char* call, ID3D12Device* device, const Input& input, size_t maxsize,
                D3D12_RESOURCE_FLAGS resourceFlags, WIC_LOADER_FLAGS flags, ID3D12Resource** texture,
                std::unique_ptr<uint8_t[]>& decoded, D3D12_SUBRESOURCE_DATA& subresource) {
  com::clearOutput(texture);
  subresource = {};
  return guard(call, [&] {
    requireNonNull(device, "device");
    requireNonNull(texture, "pointer for the texture");
    const auto supported = [&](DXGI_FORMAT format) {
      return supports(device, format, D3D12_FORMAT_SUPPORT1_TEXTURE2D);
    };
    Loaded loaded =
        withTexture(device, loadPicture(input, flags, maxsize, largestEdge12, supported), resourceFlags,
                    srgbFlags(flags), flags & (WIC_LOADER_MIP_AUTOGEN | WIC_LOADER_MIP_RESERVE));
    decoded = loaded.copyOfBytes();
    subresource = loaded.subresources(decoded.get()).front();
    *texture = loaded.texture.Detach();
  });
}

}  // namespace

HRESULT LoadDDSTextureFromFileEx(ID3D12Device* device, const wchar_t* path, size_t maxsize,
                                 D3D12_RESOURCE_FLAGS resourceFlags, DDS_LOADER_FLAGS flags,
                                 ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& data,
                                 std::vector<D3D12_SUBRESOURCE_DATA>& subresources, DDS_ALPHA_MODE* alphaMode,
                                 bool* isCubeMap) noexcept {
  com::clearOutput(texture);
  subresources.clear();
  const DdsRequest request = {device, maxsize, resourceFlags, flags, alphaMode, isCubeMap};
  return request.run("LoadDDSTextureFromFile", path, [&](Loaded& loaded) {
    requireNonNull(texture, "pointer for the texture");
    data = loaded.copyOfBytes();
    subresources = loaded.subresources(data.get());
    *texture = loaded.texture.Detach();
  });
}

HRESULT LoadDDSTextureFromMemoryEx(ID3D12Device* device, const void* data, size_t size, size_t maxsize,
                                   D3D12_RESOURCE_FLAGS resourceFlags, DDS_LOADER_FLAGS flags,
                                   ID3D12Resource** texture,
                                   std::vector<D3D12_SUBRESOURCE_DATA>& subresources,
                                   DDS_ALPHA_MODE* alphaMode, bool* isCubeMap) noexcept {
  com::clearOutput(texture);
  subresources.clear();
  const DdsRequest request = {device, maxsize, resourceFlags, flags, alphaMode, isCubeMap};
  return request.run("LoadDDSTextureFromMemory", {data, size}, [&](Loaded& loaded) {
    requireNonNull(texture, "pointer for the texture");
    subresources = lastingSubresources(loaded, {static_cast<const std::byte*>(data), size});
    *texture = loaded.texture.Detach();
  });
}

HRESULT CreateDDSTextureFromFile12(ID3D12Device* device, ID3D12GraphicsCommandList* list, const wchar_t* path,
                                   Resource12& texture, Resource12& uploadHeap, size_t maxsize,
                                   DDS_ALPHA_MODE* alphaMode) noexcept {
  return createDds(__func__, device, list, path, texture, uploadHeap, maxsize, alphaMode);
}

HRESULT CreateDDSTextureFromMemory12(ID3D12Device* device, ID3D12GraphicsCommandList* list, const void* data,
                                     size_t size, Resource12& texture, Resource12& uploadHeap, size_t maxsize,
                                     DDS_ALPHA_MODE* alphaMode) noexcept {
  return createDds(__func__, device, list, {data, size}, texture, uploadHeap, maxsize, alphaMode);
}

HRESULT LoadWICTextureFromFileEx(ID3D12Device* device, const wchar_t* path, size_t maxsize,
                                 D3D12_RESOURCE_FLAGS resourceFlags, WIC_LOADER_FLAGS flags,
                                 ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& decoded,
                                 D3D12_SUBRESOURCE_DATA& subresource) noexcept {
  return loadWic("LoadWICTextureFromFile", device, path, maxsize, resourceFlags, flags, texture, decoded,
                 subresource);
}

HRESULT LoadWICTextureFromMemoryEx(ID3D12Device* device, const void* data, size_t size, size_t maxsize,
                                   D3D12_RESOURCE_FLAGS resourceFlags, WIC_LOADER_FLAGS flags,
                                   ID3D12Resource** texture, std::unique_ptr<uint8_t[]>& decoded,
                                   D3D12_SUBRESOURCE_DATA& subresource) noexcept {
  return loadWic("LoadWICTextureFromMemory", device, {data, size}, maxsize, resourceFlags, flags, texture,
                 decoded, subresource);
}

}  // namespace DirectX
