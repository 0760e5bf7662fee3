// Images into Direct3D 11 textures and back, through the public interfaces alone.
#include "api/tex/d3d11_textures.h"

#include <ScreenGrab.h>
#include <wrl/client.h>

#include <algorithm>

#include "api/com/guard.h"
#include "api/tex/convert.h"
#include "api/tex/files.h"

namespace weft::tex {

using namespace DirectX;
using Microsoft::WRL::ComPtr;

namespace {

constexpr UINT kCubeFaces = 6;

/// Files hold such textures, but Direct3D 11 refuses them.
bool endsInPartialBlocks(const TexMetadata& metadata) {
  const format::FormatInfo& info = formatInfo(metadata.format);
  return info.isCompressed() &&
         (metadata.width % info.blockWidth != 0 || metadata.height % info.blockHeight != 0);
}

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

/// Direct3D takes the slices of a level as one block of memory.
std::vector<D3D11_SUBRESOURCE_DATA> subresources(const Source& source) {
  const TexMetadata& metadata = source.metadata;
  std::vector<D3D11_SUBRESOURCE_DATA> all;
  for (size_t item = 0; item < metadata.arraySize; ++item) {
    for (size_t mip = 0; mip < metadata.mipLevels; ++mip) {
      const Image* slices = &source.images[metadata.ComputeIndex(mip, item, 0)];
      for (size_t z = 1; z < format::mipExtent(metadata.depth, mip); ++z) {
        if (slices[z].pixels != slices->pixels + z * slices->slicePitch ||
            slices[z].rowPitch != slices->rowPitch) {
          failInvalid(
              "Slice {} of level {} does not follow the one before it in memory; copy the images into a "
              "ScratchImage.",
              z, mip);
        }
      }
      all.push_back({slices->pixels, toUint32(slices->rowPitch, "row pitch"),
                     toUint32(slices->slicePitch, "slice pitch")});
    }
  }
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

bool isMultisampled(ID3D11Resource* resource, const image::TextureInfo& info) {
  if (info.dimension != image::Dimension::Texture2D) return false;
  D3D11_TEXTURE2D_DESC desc;
  static_cast<ID3D11Texture2D*>(resource)->GetDesc(&desc);
  return desc.SampleDesc.Count > 1;
}

ComPtr<ID3D11Resource> resolve(ID3D11Device* device, ID3D11DeviceContext* context, ID3D11Resource* source,
                               const image::TextureInfo& info) {
  const DXGI_FORMAT format = typedFormat(toDxgi(info.format));
  if (!supports(device, format, D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE)) {
    failInvalid("A multisampled {} texture cannot be resolved; load its samples in a shader instead.",
                format::info(info.format).name);
  }
  ComPtr<ID3D11Resource> resolved =
      makeResource(info, {.device = device, .usage = D3D11_USAGE_DEFAULT, .bindFlags = 0}, nullptr);
  for (UINT item = 0; item < info.arraySize; ++item)
    context->ResolveSubresource(resolved.Get(), item, source, item, format);
  return resolved;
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
  const ComPtr<ID3D11Resource> resolved =
      isMultisampled(source, info) ? resolve(device.Get(), context, source, info) : nullptr;
  context->CopyResource(staging.Get(), resolved ? resolved.Get() : source);
  for (UINT index = 0; index < info.arraySize * info.mipLevels; ++index) {
    const UINT mip = index % info.mipLevels;
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(context->Map(staging.Get(), index, D3D11_MAP_READ, 0, &mapped), "Map");
    for (size_t z = 0; z < format::mipExtent(info.depth, mip); ++z) {
      const image::Surface to = toSurface(*result.GetImage(mip, index / info.mipLevels, z));
      const std::byte* slice = static_cast<const std::byte*>(mapped.pData) + z * mapped.DepthPitch;
      image::copySurface({to.format, to.width, to.height, mapped.RowPitch, slice}, to);
    }
    context->Unmap(staging.Get(), index);
  }
  return result;
}

ScratchImage captureScreen(ID3D11DeviceContext* context, ID3D11Resource* source) {
  ScratchImage all = capture(context, source);
  if (all.GetMetadata().dimension != TEX_DIMENSION_TEXTURE2D) {
    throw ResultError(HRESULT_FROM_WIN32(ERROR_NOT_SUPPORTED),
                      "The resource is not a 2D texture; use CaptureTexture.");
  }
  all.OverrideFormat(typedFormat(all.GetMetadata().format));
  return all;
}

/// What ScreenGrab writes unless told otherwise; null for the texture's own layout.
const GUID* screenPixelFormat(DXGI_FORMAT format, REFGUID container) {
  const format::FormatInfo& info = formatInfo(format);
  if (!info.channels[1].present()) return &GUID_WICPixelFormat8bppGray;
  if (info.type() == format::NumericType::Float && container == GUID_ContainerFormatWmp) return nullptr;
  return format == DXGI_FORMAT_R16G16B16A16_UNORM ? &GUID_WICPixelFormat48bppRGB
                                                  : &GUID_WICPixelFormat24bppBGR;
}

HRESULT create(const char* call, const Source& source, Creation how, CREATETEX_FLAGS flags) {
  how.forceSrgb = flags & CREATETEX_FORCE_SRGB;
  how.ignoreSrgb = flags & CREATETEX_IGNORE_SRGB;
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
  DXGI_FORMAT format = source.metadata.format;
  if (forceSrgb || ignoreSrgb) format = forceSrgb ? MakeSRGB(format) : MakeLinear(format);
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
  if (!device) return false;
  try {
    toInfo(metadata);
  } catch (const std::exception&) {
    return false;
  }
  UINT shape = metadata.IsCubemap() ? D3D11_FORMAT_SUPPORT_TEXTURECUBE : D3D11_FORMAT_SUPPORT_TEXTURE2D;
  if (metadata.dimension == TEX_DIMENSION_TEXTURE1D) shape = D3D11_FORMAT_SUPPORT_TEXTURE1D;
  if (metadata.IsVolumemap()) shape = D3D11_FORMAT_SUPPORT_TEXTURE3D;
  const bool cubeArray = metadata.IsCubemap() && metadata.arraySize > kCubeFaces;
  if (cubeArray && device->GetFeatureLevel() < D3D_FEATURE_LEVEL_10_1) return false;
  return supports(device, metadata.format, shape) &&
         std::max({metadata.width, metadata.height, metadata.depth}) <= largestEdge(device, metadata);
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
  return guard(__func__, [&] {
    const ScratchImage all = captureScreen(context, source);
    Output(path).save(Source(*all.GetImages()).copy(), weft::image::FileKind::Dds);
  });
}

HRESULT SaveWICTextureToFile(ID3D11DeviceContext* context, ID3D11Resource* source, REFGUID container,
                             const wchar_t* path, const GUID* pixelFormat, const SetProperties& setProperties,
                             bool forceSRGB) noexcept {
  return guard(__func__, [&] {
    const ScratchImage all = captureScreen(context, source);
    const Image& top = *all.GetImages();
    savePicture(top, forceSRGB ? WIC_FLAGS_FORCE_SRGB : WIC_FLAGS_NONE, container, path,
                pixelFormat ? pixelFormat : screenPixelFormat(top.format, container), setProperties);
  });
}

}  // namespace DirectX
