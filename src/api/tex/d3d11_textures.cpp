// Images into Direct3D 11 textures and back, through the public interfaces alone.
#include "api/tex/d3d11_textures.h"

#include <ScreenGrab.h>
#include <wrl/client.h>

#include "api/com/guard.h"
#include "api/tex/convert.h"
#include "api/tex/texture_rules.h"

namespace weft::tex {

using namespace DirectX;
using Microsoft::WRL::ComPtr;

namespace {

/// `how` gives the usage and the flags.
ComPtr<ID3D11Resource> makeResource(const image::TextureInfo& info, const Creation& how,
                                    const D3D11_SUBRESOURCE_DATA* data) {
  const DXGI_FORMAT format = toDxgi(info.format);
  const UINT misc =
      (how.miscFlags & ~D3D11_RESOURCE_MISC_TEXTURECUBE) | (info.cube ? D3D11_RESOURCE_MISC_TEXTURECUBE : 0);
  if (info.dimension == image::Dimension::Texture1D) {
    const D3D11_TEXTURE1D_DESC desc = {info.width, info.mipLevels, info.arraySize,     format,
                                       how.usage,  how.bindFlags,  how.cpuAccessFlags, misc};
    ComPtr<ID3D11Texture1D> texture;
    check(how.device->CreateTexture1D(&desc, data, &texture), "CreateTexture1D");
    return texture;
  }
  if (info.dimension == image::Dimension::Texture3D) {
    const D3D11_TEXTURE3D_DESC desc = {info.width, info.height, info.depth,    info.mipLevels,
                                       format,     how.usage,   how.bindFlags, how.cpuAccessFlags,
                                       misc};
    ComPtr<ID3D11Texture3D> texture;
    check(how.device->CreateTexture3D(&desc, data, &texture), "CreateTexture3D");
    return texture;
  }
  const D3D11_TEXTURE2D_DESC desc = {info.width, info.height, info.mipLevels, info.arraySize,     format,
                                     {1, 0},     how.usage,   how.bindFlags,  how.cpuAccessFlags, misc};
  ComPtr<ID3D11Texture2D> texture;
  check(how.device->CreateTexture2D(&desc, data, &texture), "CreateTexture2D");
  return texture;
}

D3D11_SHADER_RESOURCE_VIEW_DESC wholeView(const image::TextureInfo& info) {
  D3D11_SHADER_RESOURCE_VIEW_DESC desc = {typedFormat(toDxgi(info.format))};
  const bool array = info.arraySize > (info.cube ? kCubeFaces : 1);
  // Each member of the union begins with the levels, and an array's goes on with its items.
  desc.Texture2DArray = {0, info.mipLevels, 0, array ? info.arraySize / (info.cube ? kCubeFaces : 1) : 0};
  if (info.dimension == image::Dimension::Texture1D) {
    desc.ViewDimension = array ? D3D11_SRV_DIMENSION_TEXTURE1DARRAY : D3D11_SRV_DIMENSION_TEXTURE1D;
  } else if (info.dimension == image::Dimension::Texture3D) {
    desc.ViewDimension = D3D11_SRV_DIMENSION_TEXTURE3D;
  } else if (info.cube) {
    desc.ViewDimension = array ? D3D11_SRV_DIMENSION_TEXTURECUBEARRAY : D3D11_SRV_DIMENSION_TEXTURECUBE;
  } else {
    desc.ViewDimension = array ? D3D11_SRV_DIMENSION_TEXTURE2DARRAY : D3D11_SRV_DIMENSION_TEXTURE2D;
  }
  return desc;
}

std::vector<D3D11_SUBRESOURCE_DATA> subresources(const Source& source) {
  std::vector<D3D11_SUBRESOURCE_DATA> all;
  for (const Image* level : firstSlices(source))
    all.push_back(
        {level->pixels, toUint32(level->rowPitch, "row pitch"), toUint32(level->slicePitch, "slice pitch")});
  return all;
}

image::TextureInfo describe(ID3D11Resource* resource) {
  D3D11_RESOURCE_DIMENSION dimension = D3D11_RESOURCE_DIMENSION_UNKNOWN;
  resource->GetType(&dimension);
  if (dimension == D3D11_RESOURCE_DIMENSION_TEXTURE1D) {
    D3D11_TEXTURE1D_DESC desc;
    static_cast<ID3D11Texture1D*>(resource)->GetDesc(&desc);
    return {
        image::Dimension::Texture1D, toFormat(desc.Format), desc.Width, 1, 1, desc.ArraySize, desc.MipLevels};
  }
  if (dimension == D3D11_RESOURCE_DIMENSION_TEXTURE2D) {
    D3D11_TEXTURE2D_DESC desc;
    static_cast<ID3D11Texture2D*>(resource)->GetDesc(&desc);
    const bool cube = desc.MiscFlags & D3D11_RESOURCE_MISC_TEXTURECUBE && desc.ArraySize % kCubeFaces == 0;
    return {image::Dimension::Texture2D,
            toFormat(desc.Format),
            desc.Width,
            desc.Height,
            1,
            desc.ArraySize,
            desc.MipLevels,
            cube};
  }
  if (dimension != D3D11_RESOURCE_DIMENSION_TEXTURE3D)
    failInvalid("The resource is a buffer, not a texture.");
  D3D11_TEXTURE3D_DESC desc;
  static_cast<ID3D11Texture3D*>(resource)->GetDesc(&desc);
  return {image::Dimension::Texture3D,
          toFormat(desc.Format),
          desc.Width,
          desc.Height,
          desc.Depth,
          1,
          desc.MipLevels};
}

/// A texture of one sample for each texel: the source, or else its average.
ComPtr<ID3D11Resource> resolved(ID3D11Device* device, ID3D11DeviceContext* context, ID3D11Resource* source) {
  ComPtr<ID3D11Texture2D> flat;
  if (FAILED(source->QueryInterface(IID_PPV_ARGS(&flat)))) return source;
  D3D11_TEXTURE2D_DESC desc;
  flat->GetDesc(&desc);
  if (desc.SampleDesc.Count == 1) return source;
  const DXGI_FORMAT format = typedFormat(desc.Format);
  if (!supports(device, format, D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE)) failUnresolvable(desc.Format);
  ComPtr<ID3D11Resource> result = makeResource(describe(source), {.device = device, .bindFlags = 0}, nullptr);
  for (UINT item = 0; item < desc.ArraySize; ++item)
    context->ResolveSubresource(result.Get(), item, source, item, format);
  return result;
}

ScratchImage capture(ID3D11DeviceContext* context, ID3D11Resource* source) {
  requireNonNull(context, "context");
  requireNonNull(source, "resource");
  ComPtr<ID3D11Device> device;
  context->GetDevice(&device);
  image::TextureInfo info = describe(source);
  ScratchImage result;
  check(result.Initialize(toMetadata(info)), "Allocating the result");
  const ComPtr<ID3D11Resource> staging = makeResource(info,
                                                      {.device = device.Get(),
                                                       .usage = D3D11_USAGE_STAGING,
                                                       .bindFlags = 0,
                                                       .cpuAccessFlags = D3D11_CPU_ACCESS_READ},
                                                      nullptr);
  context->CopyResource(staging.Get(), resolved(device.Get(), context, source).Get());
  for (UINT index = 0; index < info.arraySize * info.mipLevels; ++index) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context->Map(staging.Get(), index, D3D11_MAP_READ, 0, &mapped), "Map");
    storeSubresource(result, index, static_cast<const std::byte*>(mapped.pData), mapped.RowPitch,
                     mapped.DepthPitch);
    context->Unmap(staging.Get(), index);
  }
  return result;
}

HRESULT create(const char* call, const Source& source, Creation how, CREATETEX_FLAGS flags) {
  how.srgb = flags;
  return guard(call, [&] {
    how.begin();
    how.create(source);
  });
}

}  // namespace

void Creation::begin() const {
  com::clearOutput(texture);
  com::clearOutput(view);
  requireNonNull(device, "device");
  if (!texture && !view)
    failInvalid("There is no output: the pointers for the texture and the view are null.");
  if (view && !(bindFlags & D3D11_BIND_SHADER_RESOURCE))
    failInvalid("A view needs D3D11_BIND_SHADER_RESOURCE, but the bind flags are {:#x}.", bindFlags);
}

void Creation::create(const Source& source) const {
  source.surfaces();
  if (endsInPartialBlocks(source.metadata)) {
    const ScratchImage plain = toScratchImage(decodeForShaders(source.copy()));
    create({plain.GetImages(), plain.GetImageCount(), plain.GetMetadata()});
    return;
  }
  const std::vector<D3D11_SUBRESOURCE_DATA> data = subresources(source);
  const DXGI_FORMAT format = createdFormat(source.metadata.format, srgb);
  image::TextureInfo info = toInfo(source.metadata);
  info.format = toFormat(format);
  // A plain array of six can be asked for as a cube.
  info.cube |= (miscFlags & D3D11_RESOURCE_MISC_TEXTURECUBE) &&
               info.dimension == image::Dimension::Texture2D && info.arraySize % kCubeFaces == 0;

  const bool generate = context && view && info.mipLevels == 1 && usage == D3D11_USAGE_DEFAULT &&
                        supports(device, format, D3D11_FORMAT_SUPPORT_MIP_AUTOGEN);
  Creation how = *this;
  if (generate) {
    info.mipLevels = format::fullMipCount(info.width, info.height, info.depth);
    how.bindFlags |= D3D11_BIND_RENDER_TARGET;
    how.miscFlags |= D3D11_RESOURCE_MISC_GENERATE_MIPS;
  }
  ComPtr<ID3D11Resource> resource = makeResource(info, how, generate ? nullptr : data.data());
  if (view) {
    const D3D11_SHADER_RESOURCE_VIEW_DESC desc = wholeView(info);
    check(device->CreateShaderResourceView(resource.Get(), &desc, view), "CreateShaderResourceView");
  }
  if (generate) {
    for (UINT item = 0; item < info.arraySize; ++item) {
      context->UpdateSubresource(resource.Get(), item * info.mipLevels, nullptr, data[item].pSysMem,
                                 data[item].SysMemPitch, data[item].SysMemSlicePitch);
    }
    context->GenerateMips(*view);
  }
  if (texture) *texture = resource.Detach();
}

size_t largestEdge(ID3D11Device* device, const TexMetadata& metadata) {
  struct Limits {
    D3D_FEATURE_LEVEL level;
    size_t flat, cube, volume;
  };
  constexpr Limits kLimits[] = {{D3D_FEATURE_LEVEL_11_0, 16384, 16384, 2048},
                                {D3D_FEATURE_LEVEL_10_0, 8192, 8192, 2048},
                                {D3D_FEATURE_LEVEL_9_3, 4096, 4096, 256},
                                {D3D_FEATURE_LEVEL_9_1, 2048, 512, 256}};
  for (const Limits& limits : kLimits) {
    if (device->GetFeatureLevel() < limits.level) continue;
    if (metadata.IsVolumemap()) return limits.volume;
    return metadata.IsCubemap() ? limits.cube : limits.flat;
  }
  return 0;
}

bool supports(ID3D11Device* device, DXGI_FORMAT format, UINT wanted) {
  UINT support = 0;
  return SUCCEEDED(device->CheckFormatSupport(format, &support)) && (support & wanted) == wanted;
}

}  // namespace weft::tex

namespace DirectX {

using namespace weft::tex;

bool IsSupportedTexture(ID3D11Device* device, const TexMetadata& metadata) noexcept {
  if (!device || !isPossible(metadata, largestEdge(device, metadata))) return false;
  UINT shape = metadata.IsCubemap() ? D3D11_FORMAT_SUPPORT_TEXTURECUBE : D3D11_FORMAT_SUPPORT_TEXTURE2D;
  if (metadata.dimension == TEX_DIMENSION_TEXTURE1D) shape = D3D11_FORMAT_SUPPORT_TEXTURE1D;
  if (metadata.IsVolumemap()) shape = D3D11_FORMAT_SUPPORT_TEXTURE3D;
  const bool cubeArray = metadata.IsCubemap() && metadata.arraySize > kCubeFaces;
  if (cubeArray && device->GetFeatureLevel() < D3D_FEATURE_LEVEL_10_1) return false;
  return supports(device, metadata.format, shape);
}

HRESULT CreateTexture(ID3D11Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                      ID3D11Resource** texture) noexcept {
  return create(__func__, {images, count, metadata}, {.device = device, .texture = texture},
                CREATETEX_DEFAULT);
}

HRESULT CreateTextureEx(ID3D11Device* device, const Image* images, size_t count, const TexMetadata& metadata,
                        D3D11_USAGE usage, unsigned bindFlags, unsigned cpuAccessFlags, unsigned miscFlags,
                        CREATETEX_FLAGS flags, ID3D11Resource** texture) noexcept {
  Creation how = {device, nullptr, usage, bindFlags, cpuAccessFlags, miscFlags};
  how.texture = texture;
  return create(__func__, {images, count, metadata}, how, flags);
}

HRESULT CreateShaderResourceView(ID3D11Device* device, const Image* images, size_t count,
                                 const TexMetadata& metadata, ID3D11ShaderResourceView** view) noexcept {
  return create(__func__, {images, count, metadata}, {.device = device, .view = view}, CREATETEX_DEFAULT);
}

HRESULT CreateShaderResourceViewEx(ID3D11Device* device, const Image* images, size_t count,
                                   const TexMetadata& metadata, D3D11_USAGE usage, unsigned bindFlags,
                                   unsigned cpuAccessFlags, unsigned miscFlags, CREATETEX_FLAGS flags,
                                   ID3D11ShaderResourceView** view) noexcept {
  Creation how = {device, nullptr, usage, bindFlags, cpuAccessFlags, miscFlags};
  how.view = view;
  return create(__func__, {images, count, metadata}, how, flags);
}

HRESULT CaptureTexture(ID3D11Device* device, ID3D11DeviceContext* context, ID3D11Resource* source,
                       ScratchImage& result) noexcept {
  return guard(__func__, [&] {
    requireNonNull(device, "device");
    result = capture(context, source);
  });
}

HRESULT SaveDDSTextureToFile(ID3D11DeviceContext* context, ID3D11Resource* source,
                             const wchar_t* path) noexcept {
  return guard(__func__, [&] { saveScreenDds(capture(context, source), path); });
}

HRESULT SaveWICTextureToFile(ID3D11DeviceContext* context, ID3D11Resource* source, REFGUID container,
                             const wchar_t* path, const GUID* pixelFormat, const SetProperties& setProperties,
                             bool forceSRGB) noexcept {
  return guard(__func__, [&] {
    saveScreenPicture(capture(context, source), container, path, pixelFormat, setProperties, forceSRGB);
  });
}

}  // namespace DirectX
