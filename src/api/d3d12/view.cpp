// Writing descriptors: Direct3D 12's view descriptions as the core's.
#include <algorithm>

#include "api/d3d12/descriptor_heap.h"
#include "api/d3d12/resource.h"
#include "core/limits.h"
#include "core/view_shape.h"

namespace weft::d3d12 {
namespace {

using core::kAllTheRest;
using core::kCubeFaces;
using core::resolveCount;
using core::ViewDimension;
using format::Format;

constexpr uint32_t kWordBytes = 4;

/// What any kind of view description says about a texture.
struct Selection {
  ViewDimension dimension;
  uint32_t mip = 0;
  uint32_t firstSlice = 0;
  uint32_t sliceCount = 1;
  std::optional<uint32_t> plane;
};

Selection everything(const core::ResourceDesc& desc) {
  if (desc.dimension == core::Dimension::Buffer) failInvalid("A view of a buffer needs a description.");
  return {core::wholeDimension(desc), 0, 0, kAllTheRest};
}

/// The core checks that both are of one family. These are the further rules for casting a typed format.
Format viewFormat(const Resource& resource, DXGI_FORMAT given) {
  const format::FormatInfo& own = format::info(toFormat(resource.desc().Format));
  if (number(given) == DXGI_FORMAT_UNKNOWN) return own.format;
  const format::FormatInfo& view = format::info(toFormat(given));
  if (own.isTypeless() || view.family != own.family || planeCount(own.format) > 1) return toFormat(given);
  using Type = format::NumericType;
  const auto normalised = [](const format::FormatInfo& row) {
    return row.type() == Type::Unorm || row.type() == Type::Snorm;
  };
  if (own.type() != view.type() &&
      (own.type() == Type::Float || view.type() == Type::Float || (normalised(own) && normalised(view)))) {
    failInvalid("A {} texture cannot be viewed as {}; create it as {}.", own.name, view.name,
                format::info(own.family).name);
  }
  return view.format;
}

void checkPlane(const Selection& selection, Format view) {
  const uint32_t plane = planeOf(view);
  if (selection.plane.value_or(plane) != plane)
    failInvalid("PlaneSlice is {}, but the format {} reads plane {}.", selection.plane.value_or(plane),
                format::info(view).name, plane);
}

/// The slices of a view of one level, which for a volume are its depth slices.
uint32_t sliceCountOf(const core::ResourceDesc& desc, const Selection& selection) {
  return resolveCount(selection.sliceCount, selection.firstSlice, core::slicesOfLevel(desc, selection.mip));
}

[[noreturn]] void failDimension(uint32_t dimension, const char* type) {
  failInvalid("The view's dimension is {}, which is no {}.", dimension, type);
}

/// Where the elements start in the core's buffer. Throws Error unless the resource holds them.
uint32_t byteOffsetOf(const Resource& resource, uint64_t first, uint32_t count, uint32_t elementBytes) {
  if (first > core::kMaxResourceBytes)
    failInvalid("The view starts at element {}, past the end of any buffer.", first);
  return resource.range(first * elementBytes, uint64_t{count} * elementBytes).offset;
}

/// `Buffer` is D3D12_BUFFER_SRV or D3D12_BUFFER_UAV, whose RAW flags have one value.
template <typename Buffer>
core::ShaderViewDesc bufferView(const Resource& resource, DXGI_FORMAT format, const Buffer& given) {
  core::ShaderViewDesc view = {
      .dimension = ViewDimension::TypedBuffer, .format = toFormat(format), .elementCount = given.NumElements};
  uint32_t elementBytes = format::info(view.format).blockBytes;
  if ((number(given.Flags) & D3D12_BUFFER_SRV_FLAG_RAW) != 0) {
    view.dimension = ViewDimension::RawBuffer;
    elementBytes = kWordBytes;
  } else if (given.StructureByteStride != 0) {
    view.dimension = ViewDimension::StructuredBuffer;
    elementBytes = view.structureStride = given.StructureByteStride;
  }
  view.byteOffset = byteOffsetOf(resource, given.FirstElement, given.NumElements, elementBytes);
  return view;
}

core::ShaderViewDesc textureView(const Resource& resource, DXGI_FORMAT format, const Selection& selection,
                                 uint32_t mipCount, float minLod) {
  const core::ResourceDesc& desc = resource.core().desc();
  const core::ShaderViewDesc view = {
      .dimension = selection.dimension,
      .format = viewFormat(resource, format),
      .firstMip = selection.mip,
      .mipCount = resolveCount(mipCount, selection.mip, desc.mipLevels),
      .firstSlice = selection.firstSlice,
      .sliceCount = resolveCount(selection.sliceCount, selection.firstSlice, desc.arraySize),
      .minLod = minLod};
  checkPlane(selection, view.format);
  return view;
}

uint32_t cubeFaces(const Resource& resource, const D3D12_TEXCUBE_ARRAY_SRV& cubes) {
  if (cubes.NumCubes == kAllTheRest)
    return resolveCount(kAllTheRest, cubes.First2DArrayFace, resource.core().desc().arraySize) / kCubeFaces *
           kCubeFaces;
  if (cubes.NumCubes > core::kMaxArraySize / kCubeFaces)
    failInvalid("The view has {} cubes, but a texture holds at most {}.", cubes.NumCubes,
                core::kMaxArraySize / kCubeFaces);
  return cubes.NumCubes * kCubeFaces;
}

core::ShaderViewDesc shaderView(const Resource& resource, const D3D12_SHADER_RESOURCE_VIEW_DESC& desc) {
  const auto mips = [&](ViewDimension dimension, const auto& part, uint32_t firstSlice = 0,
                        uint32_t sliceCount = 1, std::optional<uint32_t> plane = {}) {
    return textureView(resource, desc.Format,
                       {dimension, part.MostDetailedMip, firstSlice, sliceCount, plane}, part.MipLevels,
                       part.ResourceMinLODClamp);
  };
  switch (number(desc.ViewDimension)) {
    case D3D12_SRV_DIMENSION_BUFFER: return bufferView(resource, desc.Format, desc.Buffer);
    case D3D12_SRV_DIMENSION_TEXTURE1D: return mips(ViewDimension::Texture1D, desc.Texture1D);
    case D3D12_SRV_DIMENSION_TEXTURE1DARRAY: {
      const auto& part = desc.Texture1DArray;
      return mips(ViewDimension::Texture1DArray, part, part.FirstArraySlice, part.ArraySize);
    }
    case D3D12_SRV_DIMENSION_TEXTURE2D:
      return mips(ViewDimension::Texture2D, desc.Texture2D, 0, 1, desc.Texture2D.PlaneSlice);
    case D3D12_SRV_DIMENSION_TEXTURE2DARRAY: {
      const auto& part = desc.Texture2DArray;
      return mips(ViewDimension::Texture2DArray, part, part.FirstArraySlice, part.ArraySize, part.PlaneSlice);
    }
    case D3D12_SRV_DIMENSION_TEXTURE2DMS:
      return textureView(resource, desc.Format, {ViewDimension::Texture2DMS}, 1, 0);
    case D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY: {
      const auto& part = desc.Texture2DMSArray;
      return textureView(resource, desc.Format,
                         {ViewDimension::Texture2DMSArray, 0, part.FirstArraySlice, part.ArraySize}, 1, 0);
    }
    case D3D12_SRV_DIMENSION_TEXTURE3D: return mips(ViewDimension::Texture3D, desc.Texture3D);
    case D3D12_SRV_DIMENSION_TEXTURECUBE:
      return mips(ViewDimension::TextureCube, desc.TextureCube, 0, kCubeFaces);
    case D3D12_SRV_DIMENSION_TEXTURECUBEARRAY: {
      const auto& part = desc.TextureCubeArray;
      return mips(ViewDimension::TextureCubeArray, part, part.First2DArrayFace, cubeFaces(resource, part));
    }
    default: failDimension(number(desc.ViewDimension), "D3D12_SRV_DIMENSION");
  }
}

std::array<core::Swizzle, 4> decodeMapping(UINT mapping) {
  if ((mapping & D3D12_SHADER_COMPONENT_MAPPING_ALWAYS_SET_BIT_AVOIDING_ZEROMEM_MISTAKES) == 0) {
    failInvalid(
        "Shader4ComponentMapping is {:#x}; set it to D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING, or make it "
        "with D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING.",
        mapping);
  }
  std::array<core::Swizzle, 4> swizzle{};
  for (uint32_t i = 0; i < swizzle.size(); ++i)
    swizzle[i] = static_cast<core::Swizzle>(mapping >> (D3D12_SHADER_COMPONENT_MAPPING_SHIFT * i) &
                                            D3D12_SHADER_COMPONENT_MAPPING_MASK);
  return swizzle;
}

template <typename Part>
Selection arraySlices(ViewDimension dimension, const Part& part, std::optional<uint32_t> plane = {}) {
  return {dimension, part.MipSlice, part.FirstArraySlice, part.ArraySize, plane};
}

Selection select(const D3D12_UNORDERED_ACCESS_VIEW_DESC& desc) {
  switch (number(desc.ViewDimension)) {
    case D3D12_UAV_DIMENSION_TEXTURE1D: return {ViewDimension::Texture1D, desc.Texture1D.MipSlice};
    case D3D12_UAV_DIMENSION_TEXTURE1DARRAY:
      return arraySlices(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D12_UAV_DIMENSION_TEXTURE2D:
      return {ViewDimension::Texture2D, desc.Texture2D.MipSlice, 0, 1, desc.Texture2D.PlaneSlice};
    case D3D12_UAV_DIMENSION_TEXTURE2DARRAY:
      return arraySlices(ViewDimension::Texture2DArray, desc.Texture2DArray, desc.Texture2DArray.PlaneSlice);
    case D3D12_UAV_DIMENSION_TEXTURE3D:
      return {ViewDimension::Texture3D, desc.Texture3D.MipSlice, desc.Texture3D.FirstWSlice,
              desc.Texture3D.WSize};
    default: failDimension(number(desc.ViewDimension), "D3D12_UAV_DIMENSION of this device");
  }
}

Selection select(const D3D12_RENDER_TARGET_VIEW_DESC& desc) {
  switch (number(desc.ViewDimension)) {
    case D3D12_RTV_DIMENSION_TEXTURE1D: return {ViewDimension::Texture1D, desc.Texture1D.MipSlice};
    case D3D12_RTV_DIMENSION_TEXTURE1DARRAY:
      return arraySlices(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D12_RTV_DIMENSION_TEXTURE2D:
      return {ViewDimension::Texture2D, desc.Texture2D.MipSlice, 0, 1, desc.Texture2D.PlaneSlice};
    case D3D12_RTV_DIMENSION_TEXTURE2DARRAY:
      return arraySlices(ViewDimension::Texture2DArray, desc.Texture2DArray, desc.Texture2DArray.PlaneSlice);
    case D3D12_RTV_DIMENSION_TEXTURE2DMS: return {ViewDimension::Texture2DMS};
    case D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY:
      return {ViewDimension::Texture2DMSArray, 0, desc.Texture2DMSArray.FirstArraySlice,
              desc.Texture2DMSArray.ArraySize};
    case D3D12_RTV_DIMENSION_TEXTURE3D:
      return {ViewDimension::Texture3D, desc.Texture3D.MipSlice, desc.Texture3D.FirstWSlice,
              desc.Texture3D.WSize};
    default: failDimension(number(desc.ViewDimension), "D3D12_RTV_DIMENSION");
  }
}

Selection select(const D3D12_DEPTH_STENCIL_VIEW_DESC& desc) {
  switch (number(desc.ViewDimension)) {
    case D3D12_DSV_DIMENSION_TEXTURE1D: return {ViewDimension::Texture1D, desc.Texture1D.MipSlice};
    case D3D12_DSV_DIMENSION_TEXTURE1DARRAY:
      return arraySlices(ViewDimension::Texture1DArray, desc.Texture1DArray);
    case D3D12_DSV_DIMENSION_TEXTURE2D: return {ViewDimension::Texture2D, desc.Texture2D.MipSlice};
    case D3D12_DSV_DIMENSION_TEXTURE2DARRAY:
      return arraySlices(ViewDimension::Texture2DArray, desc.Texture2DArray);
    case D3D12_DSV_DIMENSION_TEXTURE2DMS: return {ViewDimension::Texture2DMS};
    case D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY:
      return {ViewDimension::Texture2DMSArray, 0, desc.Texture2DMSArray.FirstArraySlice,
              desc.Texture2DMSArray.ArraySize};
    default: failDimension(number(desc.ViewDimension), "D3D12_DSV_DIMENSION");
  }
}

/// A 2D view may name a multisampled texture, as tutorials with a switch for multisampling have it.
template <typename Desc>
core::TargetView targetView(const Resource& resource, const Desc* given) {
  const core::ResourceDesc& desc = resource.core().desc();
  const Selection selection = given ? select(*given) : everything(desc);
  if (core::resourceDimension(selection.dimension) != desc.dimension) {
    failInvalid("The view is of a {}D texture, but the resource is not one.",
                static_cast<int>(core::resourceDimension(selection.dimension)));
  }
  const Format format = viewFormat(resource, given ? given->Format : DXGI_FORMAT_UNKNOWN);
  checkPlane(selection, format);
  return {&resource.core(), format, selection.mip, selection.firstSlice, sliceCountOf(desc, selection)};
}

core::TargetView bufferTargetView(const Resource& resource, const D3D12_RENDER_TARGET_VIEW_DESC& desc) {
  if ((resource.desc().Flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET) == 0)
    failInvalid("The resource was created without ALLOW_RENDER_TARGET, so it cannot have such a view.");
  const Format format = toFormat(desc.Format);
  return {.resource = &resource.core(),
          .format = format,
          .byteOffset = byteOffsetOf(resource, desc.Buffer.FirstElement, desc.Buffer.NumElements,
                                     format::info(format).blockBytes),
          .elementCount = desc.Buffer.NumElements};
}

core::UnorderedView* unorderedView(const Resource& resource, const Resource* counter,
                                   const D3D12_UNORDERED_ACCESS_VIEW_DESC* desc) {
  if ((resource.desc().Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) == 0)
    failInvalid("The resource was created without ALLOW_UNORDERED_ACCESS, so it cannot have such a view.");
  core::ShaderViewDesc view;
  if (desc && number(desc->ViewDimension) == D3D12_UAV_DIMENSION_BUFFER) {
    view = bufferView(resource, desc->Format, desc->Buffer);
  } else {
    const Selection selection = desc ? select(*desc) : everything(resource.core().desc());
    view = textureView(resource, desc ? desc->Format : DXGI_FORMAT_UNKNOWN, selection, 1, 0);
    view.sliceCount = sliceCountOf(resource.core().desc(), selection);
  }
  if (!counter) return resource.storage().views()->unorderedView(view);
  checkOwner(resource.device(), *counter, "counter");
  if (!desc || view.dimension != ViewDimension::StructuredBuffer)
    failInvalid("Only a view of a structured buffer can have a counter.");
  const uint64_t offset = desc->Buffer.CounterOffsetInBytes;
  if (offset % D3D12_UAV_COUNTER_PLACEMENT_ALIGNMENT != 0)
    failInvalid("The counter's offset is {}, but must be a multiple of {}.", offset,
                D3D12_UAV_COUNTER_PLACEMENT_ALIGNMENT);
  return resource.storage().views()->unorderedView(view, counter->storage().shared(),
                                                   counter->range(offset, kWordBytes).offset);
}

/// Writes what `make` returns, or a null descriptor if it throws.
template <typename Make>
void write(const char* call, Device& device, D3D12_CPU_DESCRIPTOR_HANDLE handle,
           D3D12_DESCRIPTOR_HEAP_TYPE type, Make make) {
  using Element = decltype(make());
  Element element;
  com::guard(call, [&] { element = make(); });
  com::guard(call, [&] {
    const std::shared_lock lock(device.descriptorsMutex());
    assign(DescriptorHeap::at<Element>(device, handle, type).front(), element);
  });
}

/// The resource that a descriptor is about to name, or null for a null descriptor.
const Resource* described(const Device& device, ID3D12Resource* given, const void* desc) {
  if (!given && !desc)
    failInvalid("The resource and the description are both null; a null descriptor needs a description.");
  const Resource* resource = Resource::from(given);
  if (!resource) return nullptr;
  checkOwner(device, *resource, "resource");
  resource->storage().markDescribed();
  return resource;
}

}  // namespace

void Device::CreateConstantBufferView(const D3D12_CONSTANT_BUFFER_VIEW_DESC* desc,
                                      D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  write(__func__, *this, handle, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, [&] {
    if (!desc || desc->BufferLocation == 0) return core::Descriptor();
    constexpr uint32_t kAlignment = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT;
    constexpr uint32_t kMaxBytes = core::kMaxConstantBufferVectors * 4 * kWordBytes;
    if (desc->BufferLocation % kAlignment != 0)
      failInvalid("The constants' address is {:#x}, but must be a multiple of {}.", desc->BufferLocation,
                  kAlignment);
    if (desc->SizeInBytes % kAlignment != 0 || desc->SizeInBytes > kMaxBytes)
      failInvalid("The view has {} bytes, but must have a multiple of {}, up to {}.", desc->SizeInBytes,
                  kAlignment, kMaxBytes);
    Storage& storage = storageAt(desc->BufferLocation);
    storage.markDescribed();
    return core::Descriptor(storage.rangeAt(desc->BufferLocation, desc->SizeInBytes));
  });
}

void Device::CreateShaderResourceView(ID3D12Resource* given, const D3D12_SHADER_RESOURCE_VIEW_DESC* desc,
                                      D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  write(__func__, *this, handle, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, [&] {
    if (desc && number(desc->ViewDimension) == D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE)
      failNotImplemented("ray tracing");
    const Resource* resource = described(*this, given, desc);
    if (!resource) return core::Descriptor();
    if ((resource->desc().Flags & D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE) != 0)
      failInvalid("The resource was created with DENY_SHADER_RESOURCE, so it cannot have such a view.");
    core::ShaderViewDesc view = desc ? shaderView(*resource, *desc)
                                     : textureView(*resource, DXGI_FORMAT_UNKNOWN,
                                                   everything(resource->core().desc()), kAllTheRest, 0);
    if (desc) view.swizzle = decodeMapping(desc->Shader4ComponentMapping);
    return core::Descriptor(resource->storage().views()->shaderView(view));
  });
}

void Device::CreateUnorderedAccessView(ID3D12Resource* given, ID3D12Resource* counter,
                                       const D3D12_UNORDERED_ACCESS_VIEW_DESC* desc,
                                       D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  write(__func__, *this, handle, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, [&] {
    const Resource* resource = described(*this, given, desc);
    return resource ? core::Descriptor(unorderedView(*resource, Resource::from(counter), desc))
                    : core::Descriptor();
  });
}

void Device::CreateRenderTargetView(ID3D12Resource* given, const D3D12_RENDER_TARGET_VIEW_DESC* desc,
                                    D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  write(__func__, *this, handle, D3D12_DESCRIPTOR_HEAP_TYPE_RTV, [&] {
    const Resource* resource = described(*this, given, desc);
    if (!resource) return core::TargetView();
    const core::TargetView view = desc && number(desc->ViewDimension) == D3D12_RTV_DIMENSION_BUFFER
                                      ? bufferTargetView(*resource, *desc)
                                      : targetView(*resource, desc);
    core::validateRenderTarget(view);
    return view;
  });
}

void Device::CreateDepthStencilView(ID3D12Resource* given, const D3D12_DEPTH_STENCIL_VIEW_DESC* desc,
                                    D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  write(__func__, *this, handle, D3D12_DESCRIPTOR_HEAP_TYPE_DSV, [&] {
    const Resource* resource = described(*this, given, desc);
    if (!resource) return core::TargetView();
    core::TargetView view = targetView(*resource, desc);
    const uint32_t flags = desc ? number(desc->Flags) : 0;
    view.readOnlyDepth = (flags & D3D12_DSV_FLAG_READ_ONLY_DEPTH) != 0;
    view.readOnlyStencil = (flags & D3D12_DSV_FLAG_READ_ONLY_STENCIL) != 0;
    core::validateDepthStencil(view);
    return view;
  });
}

void Device::CreateSampler(const D3D12_SAMPLER_DESC* desc, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  write(__func__, *this, handle, D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER,
        [&] { return core::Descriptor(sampler(required(desc, "description"))); });
}

}  // namespace weft::d3d12
