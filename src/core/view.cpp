// Which views a resource can have (§5.2).
#include "core/view.h"

#include <algorithm>

#include "core/checks.h"
#include "core/limits.h"
#include "core/view_shape.h"
#include "format/unordered.h"

namespace weft::core {
namespace {

using format::Capability;

constexpr uint32_t kWordBytes = 4;

void checkCast(Format resource, Format view) {
  if (view == resource || format::info(view).family == resource) return;
  failInvalid(
      "A {} texture cannot be viewed as {}: the formats must be equal, or the texture's the typeless form of "
      "the view's.",
      format::info(resource).name, format::info(view).name);
}

bool readsAsWords(Format format) {
  using enum Format;
  return format == R8G8B8A8Typeless || format == R10G10B10A2Typeless || format == R16G16Typeless ||
         format == B8G8R8A8Typeless || format == B8G8R8X8Typeless;
}

void validateBufferView(const ResourceDesc& resource, const ShaderViewDesc& view) {
  const uint32_t bytes = elementBytes(view);
  checkRange("The view's number of elements", view.elementCount, 1, kMaxBufferViewElements);
  if (const uint32_t alignment = std::min(bytes, kWordBytes); view.byteOffset % alignment != 0) {
    failInvalid("The view starts at byte {}, but must start at a multiple of {}.", view.byteOffset,
                alignment);
  }
  const uint64_t end = view.byteOffset + uint64_t{view.elementCount} * bytes;
  if (end > resource.width)
    failInvalid("The view ends at byte {}, but the buffer has {}.", end, resource.width);
}

void validateSlices(const ResourceDesc& resource, const ShaderViewDesc& view) {
  checkSpan("array slices", view.firstSlice, view.sliceCount, resource.arraySize);
  switch (view.dimension) {
    case ViewDimension::Texture1DArray:
    case ViewDimension::Texture2DArray:
    case ViewDimension::Texture2DMSArray: break;
    case ViewDimension::TextureCube:
      checkRange("A cube view's number of slices", view.sliceCount, kCubeFaces, kCubeFaces);
      [[fallthrough]];
    case ViewDimension::TextureCubeArray:
      if (view.sliceCount % kCubeFaces != 0) {
        failInvalid("The view has {} slices, but each cube takes six.", view.sliceCount);
      }
      if (resource.width != resource.height) {
        failInvalid("The texture is {}x{}, but a cube's faces are square.", resource.width, resource.height);
      }
      break;
    default: checkRange("The number of slices in a view that is not an array", view.sliceCount, 1, 1); break;
  }
}

const char* dimensionName(Dimension dimension) {
  constexpr const char* kNames[] = {"buffer", "1D texture", "2D texture", "3D texture"};
  return kNames[static_cast<size_t>(dimension)];
}

const ResourceDesc& resourceOf(const TargetView& view) {
  if (view.resource == nullptr) failInvalid("The view has no resource.");
  return view.resource->desc();
}

void validateTargetShape(const ResourceDesc& resource, const TargetView& view) {
  checkCast(resource.format, view.format);
  checkRange("The view's mip level", view.mip, 0, resource.mipLevels - 1);
  checkSpan("slices", view.firstSlice, view.sliceCount, slicesOfLevel(resource, view.mip));
}

}  // namespace

Extent targetExtent(const TargetView& view) {
  if (view.resource->desc().dimension == Dimension::Buffer) return {view.elementCount};
  const Extent extent = mipExtent(view.resource->desc(), view.mip);
  return {extent.width, extent.height};
}

uint32_t elementBytes(const ShaderViewDesc& view) {
  if (view.dimension == ViewDimension::TypedBuffer) {
    return checkFormat(view.format, Capability::BufferView, "for a view of a buffer").blockBytes;
  }
  const bool raw = view.dimension == ViewDimension::RawBuffer;
  if (view.format != Format::Unknown && !(raw && view.format == Format::R32Typeless)) {
    failInvalid("A raw or structured view cannot have the format {}.", format::info(view.format).name);
  }
  if (raw) return kWordBytes;
  checkRange("The structure stride", view.structureStride, kWordBytes, kMaxStructureStride);
  if (view.structureStride % kWordBytes != 0) {
    failInvalid("The structure stride is {}, but must be a multiple of 4.", view.structureStride);
  }
  return view.structureStride;
}

void validate(const ResourceDesc& resource, const ShaderViewDesc& view) {
  checkEnum("The view's dimension", view.dimension, ViewDimension::TypedBuffer,
            ViewDimension::TextureCubeArray);
  if (!resource.usage.shaderResource) {
    failInvalid("The resource was not created for use as a shader resource, so it cannot have such a view.");
  }
  if (const Dimension viewed = resourceDimension(view.dimension); viewed != resource.dimension) {
    failInvalid("The view is of a {}, but the resource is a {}.", dimensionName(viewed),
                dimensionName(resource.dimension));
  }
  for (const Swizzle source : view.swizzle)
    checkEnum("A component mapping", source, Swizzle::R, Swizzle::One);
  if (resource.dimension == Dimension::Buffer) return validateBufferView(resource, view);

  if (view.dimension == ViewDimension::Texture2DMS || view.dimension == ViewDimension::Texture2DMSArray) {
    checkRange("A multisampled view's number of mip levels", view.mipCount, 1, 1);
  } else if (resource.sampleCount > 1) {
    failInvalid("The texture has {} samples, so its view must be a TEXTURE2DMS or TEXTURE2DMSARRAY.",
                resource.sampleCount);
  }
  checkFormat(view.format, Capability::ShaderLoad, "for a shader resource view");
  checkCast(resource.format, view.format);
  checkSpan("mip levels", view.firstMip, view.mipCount, resource.mipLevels);
  validateSlices(resource, view);
  if (!(view.minLod >= 0))
    failInvalid("The resource's LOD clamp is {}, but must be at least 0.", view.minLod);
}

void validate(const UnorderedView& view) {
  if (view.resource == nullptr) failInvalid("The view has no resource.");
  ResourceDesc resource = view.resource->desc();
  if (!resource.usage.unorderedAccess) {
    failInvalid("The resource was not created for unordered access, so it cannot have such a view.");
  }
  if (resource.sampleCount > 1) failInvalid("A multisampled texture cannot have an unordered access view.");
  if (view.desc.dimension >= ViewDimension::TextureCube) {
    failInvalid("An unordered access view cannot be a cube; view its faces as an array.");
  }
  const format::FormatInfo& row = format::info(view.desc.format);
  if (isTyped(view.desc) && !format::allowsUnorderedAccess(row))
    failInvalid("An unordered access view cannot have the format {}.", row.name);
  if (view.counter.buffer != nullptr) checkBuffer("The view's counter", view.counter, kWordBytes);
  ShaderViewDesc asShaderView = view.desc;
  checkRange("The view's mip level", view.desc.firstMip, 0, resource.mipLevels - 1);
  // §5.3.9.5: a shader can read such a texture in place, and unpack it itself.
  if (row.family == Format::R32Typeless && readsAsWords(resource.format))
    resource.format = Format::R32Typeless;
  if (resource.dimension == Dimension::Texture3D) {
    checkSpan("slices", view.desc.firstSlice, view.desc.sliceCount,
              mipExtent(resource, view.desc.firstMip).depth);
    asShaderView.firstSlice = 0;
    asShaderView.sliceCount = 1;
  }
  resource.usage.shaderResource = true;
  validate(resource, asShaderView);
}

void introduce(const UnorderedView& view) {
  validate(view);
  view.resource->expectUnorderedView(view.desc);
}

void validateRenderTarget(const TargetView& view) {
  const ResourceDesc& resource = resourceOf(view);
  if (!resource.usage.renderTarget) {
    failInvalid("The resource was not created for use as a render target, so it cannot have such a view.");
  }
  checkFormat(view.format, Capability::RenderTarget, "for a render target view");
  if (resource.dimension != Dimension::Buffer) return validateTargetShape(resource, view);
  checkRange("The number of elements in a render target view", view.elementCount, 1, kMaxTextureEdge);
  validateBufferView(resource, {.dimension = ViewDimension::TypedBuffer,
                                .format = view.format,
                                .byteOffset = view.byteOffset,
                                .elementCount = view.elementCount});
}

void validateDepthStencil(const TargetView& view) {
  const ResourceDesc& resource = resourceOf(view);
  if (!resource.usage.depthStencil) {
    failInvalid(
        "The resource was not created for use as a depth-stencil target, so it cannot have such a view.");
  }
  checkFormat(view.format, Capability::DepthTarget, "for a depth-stencil view");
  validateTargetShape(resource, view);
}

}  // namespace weft::core
