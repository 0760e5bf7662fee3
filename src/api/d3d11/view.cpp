// Completing view descriptions, and turning them into the core's.
#include "api/d3d11/view.h"

#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"
#include "core/view_shape.h"

namespace weft::d3d11 {
namespace {

using core::Dimension;
using core::kAllTheRest;
using core::kCubeFaces;
using core::ViewDimension;

/// Where one arm of a description's union keeps its range. What the arm lacks is null.
struct Fields {
  ViewDimension dimension;
  UINT* firstMip = nullptr;
  UINT* mipCount = nullptr;
  UINT* firstSlice = nullptr;
  UINT* sliceCount = nullptr;  ///< Counts cubes, in an array of them.
};

[[noreturn]] void failDimension(uint32_t dimension) {
  failInvalid("ViewDimension is {}, which does not fit the resource.", dimension);
}

Fields fieldsOf(D3D11_SHADER_RESOURCE_VIEW_DESC& desc) {
  const auto mips = [](ViewDimension dimension, auto& arm) {
    return Fields{dimension, &arm.MostDetailedMip, &arm.MipLevels};
  };
  const auto array = [](ViewDimension dimension, auto& arm) {
    return Fields{dimension, &arm.MostDetailedMip, &arm.MipLevels, &arm.FirstArraySlice, &arm.ArraySize};
  };
  auto& cubes = desc.TextureCubeArray;
  auto& samples = desc.Texture2DMSArray;
  switch (number(desc.ViewDimension)) {
    case D3D11_SRV_DIMENSION_TEXTURE1D: return mips(ViewDimension::Texture1D, desc.Texture1D);
    case D3D11_SRV_DIMENSION_TEXTURE1DARRAY: return array(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D11_SRV_DIMENSION_TEXTURE2D: return mips(ViewDimension::Texture2D, desc.Texture2D);
    case D3D11_SRV_DIMENSION_TEXTURE2DARRAY: return array(ViewDimension::Texture2DArray, desc.Texture2DArray);
    case D3D11_SRV_DIMENSION_TEXTURE2DMS: return {ViewDimension::Texture2DMS};
    case D3D11_SRV_DIMENSION_TEXTURE2DMSARRAY:
      return {ViewDimension::Texture2DMSArray, nullptr, nullptr, &samples.FirstArraySlice,
              &samples.ArraySize};
    case D3D11_SRV_DIMENSION_TEXTURE3D: return mips(ViewDimension::Texture3D, desc.Texture3D);
    case D3D11_SRV_DIMENSION_TEXTURECUBE: return mips(ViewDimension::TextureCube, desc.TextureCube);
    case D3D11_SRV_DIMENSION_TEXTURECUBEARRAY:
      return {ViewDimension::TextureCubeArray, &cubes.MostDetailedMip, &cubes.MipLevels,
              &cubes.First2DArrayFace, &cubes.NumCubes};
    default: failDimension(number(desc.ViewDimension));
  }
}

template <typename Arm>
Fields targetArray(ViewDimension dimension, Arm& arm) {
  return {dimension, &arm.MipSlice, nullptr, &arm.FirstArraySlice, &arm.ArraySize};
}

Fields fieldsOf(D3D11_RENDER_TARGET_VIEW_DESC& desc) {
  auto& samples = desc.Texture2DMSArray;
  auto& volume = desc.Texture3D;
  switch (number(desc.ViewDimension)) {
    case D3D11_RTV_DIMENSION_TEXTURE1D: return {ViewDimension::Texture1D, &desc.Texture1D.MipSlice};
    case D3D11_RTV_DIMENSION_TEXTURE1DARRAY:
      return targetArray(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D11_RTV_DIMENSION_TEXTURE2D: return {ViewDimension::Texture2D, &desc.Texture2D.MipSlice};
    case D3D11_RTV_DIMENSION_TEXTURE2DARRAY:
      return targetArray(ViewDimension::Texture2DArray, desc.Texture2DArray);
    case D3D11_RTV_DIMENSION_TEXTURE2DMS: return {ViewDimension::Texture2DMS};
    case D3D11_RTV_DIMENSION_TEXTURE2DMSARRAY:
      return {ViewDimension::Texture2DMSArray, nullptr, nullptr, &samples.FirstArraySlice,
              &samples.ArraySize};
    case D3D11_RTV_DIMENSION_TEXTURE3D:
      return {ViewDimension::Texture3D, &volume.MipSlice, nullptr, &volume.FirstWSlice, &volume.WSize};
    default: failDimension(number(desc.ViewDimension));
  }
}

Fields fieldsOf(D3D11_DEPTH_STENCIL_VIEW_DESC& desc) {
  auto& samples = desc.Texture2DMSArray;
  switch (number(desc.ViewDimension)) {
    case D3D11_DSV_DIMENSION_TEXTURE1D: return {ViewDimension::Texture1D, &desc.Texture1D.MipSlice};
    case D3D11_DSV_DIMENSION_TEXTURE1DARRAY:
      return targetArray(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D11_DSV_DIMENSION_TEXTURE2D: return {ViewDimension::Texture2D, &desc.Texture2D.MipSlice};
    case D3D11_DSV_DIMENSION_TEXTURE2DARRAY:
      return targetArray(ViewDimension::Texture2DArray, desc.Texture2DArray);
    case D3D11_DSV_DIMENSION_TEXTURE2DMS: return {ViewDimension::Texture2DMS};
    case D3D11_DSV_DIMENSION_TEXTURE2DMSARRAY:
      return {ViewDimension::Texture2DMSArray, nullptr, nullptr, &samples.FirstArraySlice,
              &samples.ArraySize};
    default: failDimension(number(desc.ViewDimension));
  }
}

Fields fieldsOf(D3D11_UNORDERED_ACCESS_VIEW_DESC& desc) {
  auto& volume = desc.Texture3D;
  switch (number(desc.ViewDimension)) {
    case D3D11_UAV_DIMENSION_TEXTURE1D: return {ViewDimension::Texture1D, &desc.Texture1D.MipSlice};
    case D3D11_UAV_DIMENSION_TEXTURE1DARRAY:
      return targetArray(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D11_UAV_DIMENSION_TEXTURE2D: return {ViewDimension::Texture2D, &desc.Texture2D.MipSlice};
    case D3D11_UAV_DIMENSION_TEXTURE2DARRAY:
      return targetArray(ViewDimension::Texture2DArray, desc.Texture2DArray);
    case D3D11_UAV_DIMENSION_TEXTURE3D:
      return {ViewDimension::Texture3D, &volume.MipSlice, nullptr, &volume.FirstWSlice, &volume.WSize};
    default: failDimension(number(desc.ViewDimension));
  }
}

/// The description of all of a texture that has the dimension.
template <typename Desc>
Desc wholeTexture(ViewDimension dimension) {
  using enum ViewDimension;
  // D3D11_SRV_DIMENSION and its like have these in this order, with a gap where they lack one.
  constexpr bool kNoBuffer = std::is_same_v<Desc, D3D11_DEPTH_STENCIL_VIEW_DESC>;
  constexpr int kFirst = kNoBuffer ? int{D3D11_DSV_DIMENSION_TEXTURE1D} : int{D3D11_SRV_DIMENSION_TEXTURE1D};
  Desc desc{};
  desc.ViewDimension = static_cast<decltype(desc.ViewDimension)>(kFirst + static_cast<int>(dimension) -
                                                                 static_cast<int>(Texture1D));
  const Fields fields = fieldsOf(desc);
  if (fields.mipCount) *fields.mipCount = kAllTheRest;
  if (fields.sliceCount) *fields.sliceCount = kAllTheRest;
  return desc;
}

/// Replaces an unknown format and counts of "all the rest", as GetDesc shows them on Windows.
template <typename Desc>
Footprint complete(Desc& desc, const core::ResourceDesc& shape) {
  const Fields fields = fieldsOf(desc);
  if (core::resourceDimension(fields.dimension) != shape.dimension) failDimension(number(desc.ViewDimension));
  if (shape.sampleCount > 1 && fields.firstMip) {
    failInvalid("ViewDimension is {}; a texture with {} samples needs TEXTURE2DMS or TEXTURE2DMSARRAY.",
                number(desc.ViewDimension), shape.sampleCount);
  }
  if (desc.Format == DXGI_FORMAT_UNKNOWN) desc.Format = toDxgi(shape.format);

  const bool cubes =
      fields.dimension == ViewDimension::TextureCube || fields.dimension == ViewDimension::TextureCubeArray;
  const uint32_t slicesPerItem = cubes ? kCubeFaces : 1;
  Footprint footprint;
  footprint.sliceCount = slicesPerItem;
  if (fields.firstMip) footprint.firstMip = *fields.firstMip;
  if (fields.mipCount) {
    *fields.mipCount = core::resolveCount(*fields.mipCount, footprint.firstMip, shape.mipLevels);
    footprint.mipCount = *fields.mipCount;
  }
  if (fields.sliceCount) {
    const uint32_t slices = core::slicesOfLevel(shape, footprint.firstMip);
    footprint.firstSlice = *fields.firstSlice;
    if (*fields.sliceCount == kAllTheRest)
      *fields.sliceCount = core::resolveCount(kAllTheRest, footprint.firstSlice, slices) / slicesPerItem;
    footprint.sliceCount = std::min<uint64_t>(uint64_t{*fields.sliceCount} * slicesPerItem, UINT32_MAX);
  }
  return footprint;
}

void requireBindFlag(const Resource& resource, UINT flag, const char* name) {
  if (!(resource.flags().bind & flag))
    failInvalid("The resource's BindFlags are {:#x}; this view needs D3D11_BIND_{}.", resource.flags().bind,
                name);
}

UINT structureCount(const Resource& buffer) {
  const UINT stride = static_cast<const Buffer&>(buffer).desc().StructureByteStride;
  if (stride == 0)
    failInvalid("The description is null; only a structured buffer can be viewed without one.");
  return buffer.shape().width / stride;
}

core::ShaderViewDesc describeElements(const Resource& resource, DXGI_FORMAT format, UINT first, UINT count,
                                      bool raw) {
  const D3D11_BUFFER_DESC& buffer = static_cast<const Buffer&>(resource).desc();
  uint32_t elementBytes = format::info(toFormat(format)).blockBytes;
  core::ShaderViewDesc view = {.dimension = ViewDimension::TypedBuffer, .elementCount = count};
  if (raw) {
    if (!(buffer.MiscFlags & D3D11_RESOURCE_MISC_BUFFER_ALLOW_RAW_VIEWS) ||
        format != DXGI_FORMAT_R32_TYPELESS)
      failInvalid("A raw view needs the format R32_TYPELESS and a buffer made with BUFFER_ALLOW_RAW_VIEWS.");
    view.dimension = ViewDimension::RawBuffer;
  } else if (buffer.StructureByteStride != 0) {
    if (format != DXGI_FORMAT_UNKNOWN)
      failInvalid("Format is {}; a view of a structured buffer needs UNKNOWN.", number(format));
    view.dimension = ViewDimension::StructuredBuffer;
    view.structureStride = elementBytes = buffer.StructureByteStride;
  } else {
    view.format = toFormat(format);
  }
  view.byteOffset = std::min<uint64_t>(uint64_t{first} * elementBytes, buffer.ByteWidth);
  return view;
}

D3D11_UNORDERED_ACCESS_VIEW_DESC defaultUnorderedDesc(const Resource& resource) {
  using Desc = D3D11_UNORDERED_ACCESS_VIEW_DESC;
  if (!resource.isBuffer()) return wholeTexture<Desc>(core::wholeDimension(resource.shape()));
  Desc desc = {.ViewDimension = D3D11_UAV_DIMENSION_BUFFER};
  desc.Buffer.NumElements = structureCount(resource);
  return desc;
}

D3D11_SHADER_RESOURCE_VIEW_DESC defaultShaderDesc(const Resource& resource) {
  using Desc = D3D11_SHADER_RESOURCE_VIEW_DESC;
  if (resource.isBuffer()) {
    return CD3D11_SHADER_RESOURCE_VIEW_DESC(D3D11_SRV_DIMENSION_BUFFER, DXGI_FORMAT_UNKNOWN, 0,
                                            structureCount(resource));
  }
  if (!(resource.flags().misc & D3D11_RESOURCE_MISC_TEXTURECUBE))
    return wholeTexture<Desc>(core::wholeDimension(resource.shape()));
  const bool several = resource.shape().arraySize >= 2 * kCubeFaces;
  return wholeTexture<Desc>(several ? ViewDimension::TextureCubeArray : ViewDimension::TextureCube);
}

}  // namespace

void OutputView::setTarget(DXGI_FORMAT format) {
  target_ = {resource().storage().get(), toFormat(format), footprint_.firstMip, footprint_.firstSlice,
             footprint_.sliceCount};
}

ShaderResourceView::ShaderResourceView(Resource& resource, const D3D11_SHADER_RESOURCE_VIEW_DESC* desc)
    : ViewObject(resource) {
  requireBindFlag(resource, D3D11_BIND_SHADER_RESOURCE, "SHADER_RESOURCE");
  desc_ = desc ? *desc : defaultShaderDesc(resource);
  if (resource.isBuffer()) {
    const uint32_t dimension = number(desc_.ViewDimension);
    const bool extended = dimension == D3D11_SRV_DIMENSION_BUFFEREX;
    if (dimension != D3D11_SRV_DIMENSION_BUFFER && !extended) failDimension(dimension);
    coreDesc_ = describeElements(resource, desc_.Format, desc_.Buffer.FirstElement, desc_.Buffer.NumElements,
                                 extended && (desc_.BufferEx.Flags & D3D11_BUFFEREX_SRV_FLAG_RAW));
  } else {
    describeTexture();
  }
  core::validate(resource.shape(), coreDesc_);
  // The context's thread may be renaming a dynamic buffer, so its view waits for the first use. A texture's
  // is made now, for an adapter's refusal to reach the caller; version 0 has no clamp.
  if (!resource.isBuffer()) view_ = device().core().createShaderView(*resource.storage(), coreDesc_);
}

void ShaderResourceView::describeTexture() {
  const core::ResourceDesc& shape = resource().shape();
  footprint_ = complete(desc_, shape);
  coreDesc_ = {fieldsOf(desc_).dimension, toFormat(desc_.Format), footprint_.firstMip,
               footprint_.mipCount,       footprint_.firstSlice,  footprint_.sliceCount};

  const bool cubeArray = coreDesc_.dimension == ViewDimension::TextureCubeArray;
  if ((cubeArray || coreDesc_.dimension == ViewDimension::TextureCube) &&
      !(resource().flags().misc & D3D11_RESOURCE_MISC_TEXTURECUBE)) {
    failInvalid("A cube view needs a texture made with D3D11_RESOURCE_MISC_TEXTURECUBE.");
  }
  if (cubeArray && device().GetFeatureLevel() < D3D_FEATURE_LEVEL_10_1)
    failInvalid("Arrays of cubes need feature level 10_1.");

  if (shape.dimension == Dimension::Texture3D) footprint_.sliceCount = shape.depth;
  if (desc_.Format == DXGI_FORMAT_X24_TYPELESS_G8_UINT || desc_.Format == DXGI_FORMAT_X32_TYPELESS_G8X24_UINT)
    footprint_.planes = Footprint::kStencil;
}

void ShaderResourceView::follow() {
  core::ShaderViewDesc desc = coreDesc_;
  desc.byteOffset += resource().storageOffset();
  desc.minLod = resource().minLod();
  std::shared_ptr<core::ShaderView> view = device().core().createShaderView(*resource().storage(), desc);
  retire();
  view_ = std::move(view);
  storage_ = resource().storage();
  version_ = resource().version();
  publishName();
}

void ShaderResourceView::retire() {
  device().stream().retire(std::move(view_));
  device().stream().retire(std::move(storage_));
}

UnorderedAccessView::UnorderedAccessView(Resource& resource, const D3D11_UNORDERED_ACCESS_VIEW_DESC* desc)
    : ViewObject(resource), view_(std::make_shared<core::UnorderedView>()) {
  requireBindFlag(resource, D3D11_BIND_UNORDERED_ACCESS, "UNORDERED_ACCESS");
  desc_ = desc ? *desc : defaultUnorderedDesc(resource);
  view_->resource = resource.storage().get();
  if (resource.isBuffer()) {
    describeBuffer();
  } else {
    footprint_ = complete(desc_, resource.shape());
    view_->desc = {fieldsOf(desc_).dimension, toFormat(desc_.Format), footprint_.firstMip, 1,
                   footprint_.firstSlice,     footprint_.sliceCount};
  }
  if (core::isTyped(view_->desc) && device().GetFeatureLevel() < D3D_FEATURE_LEVEL_11_0)
    failInvalid("Below feature level 11_0, an unordered access view must be raw or structured.");
  core::introduce(*view_);
}

UnorderedAccessView::~UnorderedAccessView() {
  device().stream().retire(std::move(view_));
  device().stream().retire(std::move(counter_));
}

void UnorderedAccessView::describeBuffer() {
  if (number(desc_.ViewDimension) != D3D11_UAV_DIMENSION_BUFFER) failDimension(number(desc_.ViewDimension));
  const UINT flags = desc_.Buffer.Flags;
  const bool counted = flags == D3D11_BUFFER_UAV_FLAG_APPEND || flags == D3D11_BUFFER_UAV_FLAG_COUNTER;
  const bool raw = flags == D3D11_BUFFER_UAV_FLAG_RAW;
  if (flags != 0 && !counted && !raw)
    failInvalid("Flags is {:#x}; it must be 0, RAW, APPEND or COUNTER.", flags);
  view_->desc =
      describeElements(resource(), desc_.Format, desc_.Buffer.FirstElement, desc_.Buffer.NumElements, raw);
  if (!counted) return;
  if (view_->desc.dimension != ViewDimension::StructuredBuffer)
    failInvalid("The flags APPEND and COUNTER need a structured buffer.");
  counter_ = device().core().createResource({.width = sizeof(UINT), .usage = {.unorderedAccess = true}});
  view_->counter = {counter_.get(), 0, sizeof(UINT)};
}

RenderTargetView::RenderTargetView(Resource& resource, const D3D11_RENDER_TARGET_VIEW_DESC* desc)
    : ViewObject(resource) {
  requireBindFlag(resource, D3D11_BIND_RENDER_TARGET, "RENDER_TARGET");
  if (resource.isBuffer()) {
    desc_ = required(desc, "description");
    if (number(desc_.ViewDimension) != D3D11_RTV_DIMENSION_BUFFER) failDimension(number(desc_.ViewDimension));
    const core::ShaderViewDesc elements =
        describeElements(resource, desc_.Format, desc_.Buffer.FirstElement, desc_.Buffer.NumElements, false);
    setTarget(desc_.Format);
    target_.byteOffset = elements.byteOffset;
    target_.elementCount = elements.elementCount;
  } else {
    desc_ =
        desc ? *desc : wholeTexture<D3D11_RENDER_TARGET_VIEW_DESC>(core::wholeDimension(resource.shape()));
    footprint_ = complete(desc_, resource.shape());
    setTarget(desc_.Format);
  }
  core::validateRenderTarget(target_);
}

DepthStencilView::DepthStencilView(Resource& resource, const D3D11_DEPTH_STENCIL_VIEW_DESC* desc)
    : ViewObject(resource) {
  requireBindFlag(resource, D3D11_BIND_DEPTH_STENCIL, "DEPTH_STENCIL");
  desc_ = desc ? *desc : wholeTexture<D3D11_DEPTH_STENCIL_VIEW_DESC>(core::wholeDimension(resource.shape()));
  if (desc_.Flags & ~(D3D11_DSV_READ_ONLY_DEPTH | D3D11_DSV_READ_ONLY_STENCIL)) {
    failInvalid("Flags is {:#x}; only READ_ONLY_DEPTH and READ_ONLY_STENCIL exist.", desc_.Flags);
  }
  footprint_ = complete(desc_, resource.shape());
  setTarget(desc_.Format);
  target_.readOnlyDepth = desc_.Flags & D3D11_DSV_READ_ONLY_DEPTH;
  target_.readOnlyStencil = desc_.Flags & D3D11_DSV_READ_ONLY_STENCIL;
  core::validateDepthStencil(target_);
  footprint_.planes = (target_.readOnlyDepth ? 0 : Footprint::kColorOrDepth) |
                      (target_.readOnlyStencil ? 0 : Footprint::kStencil);
}

HRESULT Device::CreateShaderResourceView(ID3D11Resource* resource,
                                         const D3D11_SHADER_RESOURCE_VIEW_DESC* desc,
                                         ID3D11ShaderResourceView** output) {
  return create(__func__, output,
                [&] { return makeChild<ShaderResourceView>(Resource::from(*this, resource), desc); });
}

HRESULT Device::CreateRenderTargetView(ID3D11Resource* resource, const D3D11_RENDER_TARGET_VIEW_DESC* desc,
                                       ID3D11RenderTargetView** output) {
  return create(__func__, output,
                [&] { return makeChild<RenderTargetView>(Resource::from(*this, resource), desc); });
}

HRESULT Device::CreateDepthStencilView(ID3D11Resource* resource, const D3D11_DEPTH_STENCIL_VIEW_DESC* desc,
                                       ID3D11DepthStencilView** output) {
  return create(__func__, output,
                [&] { return makeChild<DepthStencilView>(Resource::from(*this, resource), desc); });
}

HRESULT Device::CreateUnorderedAccessView(ID3D11Resource* resource,
                                          const D3D11_UNORDERED_ACCESS_VIEW_DESC* desc,
                                          ID3D11UnorderedAccessView** output) {
  return create(__func__, output,
                [&] { return makeChild<UnorderedAccessView>(Resource::from(*this, resource), desc); });
}

}  // namespace weft::d3d11
