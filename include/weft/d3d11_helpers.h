/* The CD3D11_ helpers that mingw-w64's d3d11.h lacks. The staged d3d11.h includes this file at its end. */
#pragma once

#if defined(__cplusplus) && !defined(D3D11_NO_HELPERS) && !defined(CINTERFACE)
extern "C++" {

namespace WeftHelpers {

template <typename Desc, typename Texture>
Desc describe(Texture* texture) {
  Desc desc;
  texture->GetDesc(&desc);
  return desc;
}

inline DXGI_FORMAT formatOr(DXGI_FORMAT given, DXGI_FORMAT fallback) {
  return given == DXGI_FORMAT_UNKNOWN ? fallback : given;
}

/* A count of -1 means all that follow `first`. */
inline UINT countOrRest(UINT count, UINT first, UINT total) {
  return count == UINT(-1) ? total - first : count;
}

}  // namespace WeftHelpers

#define WEFT_HELPER_BASICS(Base)                       \
  C##Base() = default;                                 \
  explicit C##Base(const Base& other) : Base(other) {} \
  WEFT_ADDRESSABLE(C##Base)

struct CD3D11_RECT : D3D11_RECT {
  WEFT_HELPER_BASICS(D3D11_RECT)
  explicit CD3D11_RECT(LONG Left, LONG Top, LONG Right, LONG Bottom) : D3D11_RECT{Left, Top, Right, Bottom} {}
};

struct CD3D11_BOX : D3D11_BOX {
  WEFT_HELPER_BASICS(D3D11_BOX)
  explicit CD3D11_BOX(LONG Left, LONG Top, LONG Front, LONG Right, LONG Bottom, LONG Back)
      : D3D11_BOX{UINT(Left), UINT(Top), UINT(Front), UINT(Right), UINT(Bottom), UINT(Back)} {}
};

struct CD3D11_VIEWPORT : D3D11_VIEWPORT {
  WEFT_HELPER_BASICS(D3D11_VIEWPORT)
  explicit CD3D11_VIEWPORT(FLOAT left, FLOAT top, FLOAT width, FLOAT height, FLOAT minDepth = 0,
                           FLOAT maxDepth = 1)
      : D3D11_VIEWPORT{left, top, width, height, minDepth, maxDepth} {}

  /* From (left, top) to the far corner of the level that the view shows. */
  explicit CD3D11_VIEWPORT(ID3D11Texture2D* texture, ID3D11RenderTargetView* view, FLOAT left = 0,
                           FLOAT top = 0, FLOAT minDepth = 0, FLOAT maxDepth = 1)
      : D3D11_VIEWPORT{left, top, 0, 0, minDepth, maxDepth} {
    const auto size = WeftHelpers::describe<D3D11_TEXTURE2D_DESC>(texture);
    const auto target = WeftHelpers::describe<D3D11_RENDER_TARGET_VIEW_DESC>(view);
    const UINT mip = target.ViewDimension >= D3D11_RTV_DIMENSION_TEXTURE2DMS ? 0 : target.Texture2D.MipSlice;
    Width = FLOAT(size.Width >> mip ? size.Width >> mip : 1) - left;
    Height = FLOAT(size.Height >> mip ? size.Height >> mip : 1) - top;
  }
};

struct CD3D11_TEXTURE1D_DESC : D3D11_TEXTURE1D_DESC {
  WEFT_HELPER_BASICS(D3D11_TEXTURE1D_DESC)
  explicit CD3D11_TEXTURE1D_DESC(DXGI_FORMAT format, UINT width, UINT arraySize = 1, UINT mipLevels = 0,
                                 UINT bindFlags = D3D11_BIND_SHADER_RESOURCE,
                                 D3D11_USAGE usage = D3D11_USAGE_DEFAULT, UINT cpuAccessFlags = 0,
                                 UINT miscFlags = 0)
      : D3D11_TEXTURE1D_DESC{width, mipLevels, arraySize,      format,
                             usage, bindFlags, cpuAccessFlags, miscFlags} {}
};

struct CD3D11_TEXTURE3D_DESC : D3D11_TEXTURE3D_DESC {
  WEFT_HELPER_BASICS(D3D11_TEXTURE3D_DESC)
  explicit CD3D11_TEXTURE3D_DESC(DXGI_FORMAT format, UINT width, UINT height, UINT depth, UINT mipLevels = 0,
                                 UINT bindFlags = D3D11_BIND_SHADER_RESOURCE,
                                 D3D11_USAGE usage = D3D11_USAGE_DEFAULT, UINT cpuAccessFlags = 0,
                                 UINT miscFlags = 0)
      : D3D11_TEXTURE3D_DESC{width, height,    depth,          mipLevels, format,
                             usage, bindFlags, cpuAccessFlags, miscFlags} {}
};

struct CD3D11_COUNTER_DESC : D3D11_COUNTER_DESC {
  WEFT_HELPER_BASICS(D3D11_COUNTER_DESC)
  explicit CD3D11_COUNTER_DESC(D3D11_COUNTER counter, UINT miscFlags = 0)
      : D3D11_COUNTER_DESC{counter, miscFlags} {}
};

struct CD3D11_DEPTH_STENCIL_VIEW_DESC : D3D11_DEPTH_STENCIL_VIEW_DESC {
  WEFT_HELPER_BASICS(D3D11_DEPTH_STENCIL_VIEW_DESC)
  explicit CD3D11_DEPTH_STENCIL_VIEW_DESC(D3D11_DSV_DIMENSION dimension,
                                          DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN, UINT mipSlice = 0,
                                          UINT firstSlice = 0, UINT arraySize = -1, UINT flags = 0) {
    Format = format;
    ViewDimension = dimension;
    Flags = flags;
    /* Every other member of the union starts as this one does. */
    Texture2DArray = {mipSlice, firstSlice, arraySize};
    if (dimension == D3D11_DSV_DIMENSION_TEXTURE2DMSARRAY) Texture2DMSArray = {firstSlice, arraySize};
  }
  explicit CD3D11_DEPTH_STENCIL_VIEW_DESC(ID3D11Texture1D* texture, D3D11_DSV_DIMENSION dimension,
                                          DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN, UINT mipSlice = 0,
                                          UINT firstSlice = 0, UINT arraySize = -1, UINT flags = 0) {
    const auto desc = WeftHelpers::describe<D3D11_TEXTURE1D_DESC>(texture);
    *this = CD3D11_DEPTH_STENCIL_VIEW_DESC(
        dimension, WeftHelpers::formatOr(format, desc.Format), mipSlice, firstSlice,
        WeftHelpers::countOrRest(arraySize, firstSlice, desc.ArraySize), flags);
  }
  explicit CD3D11_DEPTH_STENCIL_VIEW_DESC(ID3D11Texture2D* texture, D3D11_DSV_DIMENSION dimension,
                                          DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN, UINT mipSlice = 0,
                                          UINT firstSlice = 0, UINT arraySize = -1, UINT flags = 0) {
    const auto desc = WeftHelpers::describe<D3D11_TEXTURE2D_DESC>(texture);
    *this = CD3D11_DEPTH_STENCIL_VIEW_DESC(
        dimension, WeftHelpers::formatOr(format, desc.Format), mipSlice, firstSlice,
        WeftHelpers::countOrRest(arraySize, firstSlice, desc.ArraySize), flags);
  }
};

struct CD3D11_UNORDERED_ACCESS_VIEW_DESC : D3D11_UNORDERED_ACCESS_VIEW_DESC {
  WEFT_HELPER_BASICS(D3D11_UNORDERED_ACCESS_VIEW_DESC)
  /* For a buffer, `mipSlice` is the first element and `firstSlice` the number of elements. */
  explicit CD3D11_UNORDERED_ACCESS_VIEW_DESC(D3D11_UAV_DIMENSION dimension,
                                             DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN, UINT mipSlice = 0,
                                             UINT firstSlice = 0, UINT arraySize = -1, UINT flags = 0) {
    Format = format;
    ViewDimension = dimension;
    Texture2DArray = {mipSlice, firstSlice, arraySize};
    if (dimension == D3D11_UAV_DIMENSION_BUFFER) Buffer = {mipSlice, firstSlice, flags};
  }
  explicit CD3D11_UNORDERED_ACCESS_VIEW_DESC(ID3D11Buffer*, DXGI_FORMAT format, UINT firstElement,
                                             UINT elementCount, UINT flags = 0)
      : CD3D11_UNORDERED_ACCESS_VIEW_DESC(D3D11_UAV_DIMENSION_BUFFER, format, firstElement, elementCount, 0,
                                          flags) {}
  explicit CD3D11_UNORDERED_ACCESS_VIEW_DESC(ID3D11Texture2D* texture, D3D11_UAV_DIMENSION dimension,
                                             DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN, UINT mipSlice = 0,
                                             UINT firstSlice = 0, UINT arraySize = -1) {
    const auto desc = WeftHelpers::describe<D3D11_TEXTURE2D_DESC>(texture);
    *this = CD3D11_UNORDERED_ACCESS_VIEW_DESC(
        dimension, WeftHelpers::formatOr(format, desc.Format), mipSlice, firstSlice,
        WeftHelpers::countOrRest(arraySize, firstSlice, desc.ArraySize));
  }
};

#undef WEFT_HELPER_BASICS

/* mingw-w64 declares the constructors below without defining them. */

inline CD3D11_SHADER_RESOURCE_VIEW_DESC::CD3D11_SHADER_RESOURCE_VIEW_DESC(ID3D11Buffer*, DXGI_FORMAT format,
                                                                          UINT firstElement,
                                                                          UINT elementCount, UINT flags)
    : CD3D11_SHADER_RESOURCE_VIEW_DESC(D3D11_SRV_DIMENSION_BUFFEREX, format, firstElement, elementCount, 0, 0,
                                       flags) {}

inline CD3D11_SHADER_RESOURCE_VIEW_DESC::CD3D11_SHADER_RESOURCE_VIEW_DESC(
    ID3D11Texture1D* texture, D3D11_SRV_DIMENSION dimension, DXGI_FORMAT format, UINT mostDetailedMip,
    UINT mipLevels, UINT firstSlice, UINT arraySize) {
  const auto desc = WeftHelpers::describe<D3D11_TEXTURE1D_DESC>(texture);
  *this = CD3D11_SHADER_RESOURCE_VIEW_DESC(
      dimension, WeftHelpers::formatOr(format, desc.Format), mostDetailedMip,
      WeftHelpers::countOrRest(mipLevels, mostDetailedMip, desc.MipLevels), firstSlice,
      WeftHelpers::countOrRest(arraySize, firstSlice, desc.ArraySize));
}

inline CD3D11_SHADER_RESOURCE_VIEW_DESC::CD3D11_SHADER_RESOURCE_VIEW_DESC(
    ID3D11Texture2D* texture, D3D11_SRV_DIMENSION dimension, DXGI_FORMAT format, UINT mostDetailedMip,
    UINT mipLevels, UINT firstSlice, UINT arraySize) {
  const auto desc = WeftHelpers::describe<D3D11_TEXTURE2D_DESC>(texture);
  const UINT slicesPerItem = dimension == D3D11_SRV_DIMENSION_TEXTURECUBEARRAY ? 6 : 1;
  if (arraySize == UINT(-1)) arraySize = (desc.ArraySize - firstSlice) / slicesPerItem;
  *this = CD3D11_SHADER_RESOURCE_VIEW_DESC(
      dimension, WeftHelpers::formatOr(format, desc.Format), mostDetailedMip,
      WeftHelpers::countOrRest(mipLevels, mostDetailedMip, desc.MipLevels), firstSlice, arraySize);
}

inline CD3D11_SHADER_RESOURCE_VIEW_DESC::CD3D11_SHADER_RESOURCE_VIEW_DESC(ID3D11Texture3D* texture,
                                                                          DXGI_FORMAT format,
                                                                          UINT mostDetailedMip,
                                                                          UINT mipLevels) {
  const auto desc = WeftHelpers::describe<D3D11_TEXTURE3D_DESC>(texture);
  *this = CD3D11_SHADER_RESOURCE_VIEW_DESC(
      D3D11_SRV_DIMENSION_TEXTURE3D, WeftHelpers::formatOr(format, desc.Format), mostDetailedMip,
      WeftHelpers::countOrRest(mipLevels, mostDetailedMip, desc.MipLevels));
}

inline CD3D11_RENDER_TARGET_VIEW_DESC::CD3D11_RENDER_TARGET_VIEW_DESC(ID3D11Texture1D* texture,
                                                                      D3D11_RTV_DIMENSION dimension,
                                                                      DXGI_FORMAT format, UINT mipSlice,
                                                                      UINT firstSlice, UINT arraySize) {
  const auto desc = WeftHelpers::describe<D3D11_TEXTURE1D_DESC>(texture);
  *this = CD3D11_RENDER_TARGET_VIEW_DESC(dimension, WeftHelpers::formatOr(format, desc.Format), mipSlice,
                                         firstSlice,
                                         WeftHelpers::countOrRest(arraySize, firstSlice, desc.ArraySize));
}

inline CD3D11_RENDER_TARGET_VIEW_DESC::CD3D11_RENDER_TARGET_VIEW_DESC(ID3D11Texture2D* texture,
                                                                      D3D11_RTV_DIMENSION dimension,
                                                                      DXGI_FORMAT format, UINT mipSlice,
                                                                      UINT firstSlice, UINT arraySize) {
  const auto desc = WeftHelpers::describe<D3D11_TEXTURE2D_DESC>(texture);
  *this = CD3D11_RENDER_TARGET_VIEW_DESC(dimension, WeftHelpers::formatOr(format, desc.Format), mipSlice,
                                         firstSlice,
                                         WeftHelpers::countOrRest(arraySize, firstSlice, desc.ArraySize));
}

inline CD3D11_RENDER_TARGET_VIEW_DESC::CD3D11_RENDER_TARGET_VIEW_DESC(ID3D11Texture3D* texture,
                                                                      DXGI_FORMAT format, UINT mipSlice,
                                                                      UINT firstSlice, UINT sliceCount) {
  const auto desc = WeftHelpers::describe<D3D11_TEXTURE3D_DESC>(texture);
  const UINT depth = desc.Depth >> mipSlice ? desc.Depth >> mipSlice : 1;
  *this = CD3D11_RENDER_TARGET_VIEW_DESC(D3D11_RTV_DIMENSION_TEXTURE3D,
                                         WeftHelpers::formatOr(format, desc.Format), mipSlice, firstSlice,
                                         WeftHelpers::countOrRest(sliceCount, firstSlice, depth));
}
}
#endif
