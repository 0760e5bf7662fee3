// Which buffers and textures can exist (§5.3, §21).
#include "core/resource.h"

#include <algorithm>

#include "core/checks.h"
#include "core/limits.h"
#include "core/multisample.h"
#include "format/unordered.h"

namespace weft::core {
namespace {

using format::Capability;

void validateBuffer(const ResourceDesc& desc) {
  if (desc.width == 0) failInvalid("A buffer's size is 0 bytes, but must be at least 1.");
  if (desc.format != Format::Unknown || desc.height != 1 || desc.depth != 1 || desc.subresourceCount() != 1 ||
      desc.mipLevels != 1 || desc.sampleCount != 1) {
    failInvalid("A buffer has only a size: its format must be UNKNOWN and every other count 1.");
  }
  if (desc.usage.depthStencil) failInvalid("A buffer cannot be a depth-stencil target; use a texture.");
}

void validateTextureShape(const ResourceDesc& desc) {
  const bool volume = desc.dimension == Dimension::Texture3D;
  const uint32_t maxEdge = volume ? kMaxVolumeEdge : kMaxTextureEdge;
  checkRange("The texture's width", desc.width, 1, maxEdge);
  checkRange("The texture's height", desc.height, 1, desc.dimension == Dimension::Texture1D ? 1 : maxEdge);
  checkRange("The texture's depth", desc.depth, 1, volume ? maxEdge : 1);
  checkRange("The texture's array size", desc.arraySize, 1, volume ? 1 : kMaxArraySize);
  checkRange("The texture's number of mip levels", desc.mipLevels, 1, fullMipCount(desc));
  checkSampleCount(desc.sampleCount);
}

/// A typeless texture may have a use if any format that it can be viewed as has it.
void checkViewable(Format format, Capability capability, std::string_view use) {
  const auto serves = [&](const format::FormatInfo& row) {
    return row.family == format && row.supports(capability);
  };
  const auto formats = format::allFormats();
  if (std::none_of(formats.begin(), formats.end(), serves)) checkFormat(format, capability, use);
}

void validateTextureFormat(const ResourceDesc& desc) {
  const format::FormatInfo& row = format::info(desc.format);
  if (row.format != Format::Unknown && !row.isSupported()) {
    failNotImplemented("the format " + std::string(row.name));
  }
  switch (desc.dimension) {
    case Dimension::Texture1D: checkFormat(desc.format, Capability::Texture1D, "for a 1D texture"); break;
    case Dimension::Texture2D: checkFormat(desc.format, Capability::Texture2D, "for a 2D texture"); break;
    default: checkFormat(desc.format, Capability::Texture3D, "for a 3D texture"); break;
  }
  if (desc.width % row.blockWidth != 0 || desc.height % row.blockHeight != 0) {
    failInvalid("The texture is {}x{}, but the size of a {} texture must be a multiple of {}x{}.", desc.width,
                desc.height, row.name, row.blockWidth, row.blockHeight);
  }
}

void validateTextureUsage(const ResourceDesc& desc) {
  const ResourceUsage& usage = desc.usage;
  if (usage.shaderResource) checkViewable(desc.format, Capability::ShaderLoad, "for a shader resource");
  if (usage.renderTarget) checkViewable(desc.format, Capability::RenderTarget, "for a render target");
  // As on Windows, it is enough that a format of the same family can be written: an sRGB texture may ask.
  const format::FormatInfo& own = format::info(desc.format);
  const auto writable = [&](const format::FormatInfo& row) {
    return row.family == own.family && format::allowsUnorderedAccess(row);
  };
  if (usage.unorderedAccess && !usage.depthStencil &&
      (own.hasDepth || std::ranges::none_of(format::allFormats(), writable)))
    failInvalid("A {} texture cannot have unordered access.", own.name);
  if (!usage.depthStencil) return;
  checkViewable(desc.format, Capability::DepthTarget, "for a depth-stencil target");
  if (desc.dimension == Dimension::Texture3D) failInvalid("A 3D texture cannot be a depth-stencil target.");
  if (usage.renderTarget || usage.unorderedAccess) {
    failInvalid("A depth-stencil target cannot also be a render target or have unordered access.");
  }
}

void validateMultisampling(const ResourceDesc& desc) {
  if (desc.sampleCount == 1) return;
  if (desc.dimension != Dimension::Texture2D) {
    failInvalid("The sample count is {}, but only a 2D texture can have more than 1.", desc.sampleCount);
  }
  checkRange("A multisampled texture's number of mip levels", desc.mipLevels, 1, 1);
  if (!canMultisample(desc.format)) {
    failInvalid("A {} texture cannot be multisampled; use a format that can be drawn to.",
                format::info(desc.format).name);
  }
  if (desc.memory != Memory::Device)
    failInvalid("A multisampled texture cannot be mapped; resolve it and copy the result.");
  if (desc.usage.unorderedAccess) failInvalid("A multisampled texture cannot have unordered access.");
}

void validateMemory(const ResourceDesc& desc) {
  checkEnum("The kind of memory", desc.memory, Memory::Device, Memory::Readback);
  // Direct3D 12's custom heaps have buffers that are both mapped and written by shaders.
  if (desc.memory == Memory::Device || (desc.dimension == Dimension::Buffer && desc.memory == Memory::Upload))
    return;
  const ResourceUsage& usage = desc.usage;
  if (usage.renderTarget || usage.depthStencil || usage.unorderedAccess) {
    failInvalid(
        "A texture or read-back buffer that can be mapped cannot be a target or have unordered access.");
  }
  if (usage.shaderResource) {
    failInvalid(
        "Of the resources that can be mapped, shaders read only upload buffers; copy this one first.");
  }
}

uint64_t totalBytes(const ResourceDesc& desc) {
  if (desc.dimension == Dimension::Buffer) return desc.width;
  uint64_t bytes = 0;
  for (uint32_t mip = 0; mip < desc.mipLevels; ++mip) {
    const Extent extent = mipExtent(desc, mip);
    bytes += format::imageBytes(desc.format, extent.width, extent.height, extent.depth);
  }
  return bytes * desc.arraySize * desc.sampleCount;
}

}  // namespace

uint32_t fullMipCount(const ResourceDesc& desc) {
  if (desc.dimension == Dimension::Buffer) return 1;
  return format::fullMipCount(desc.width, desc.height, desc.depth);
}

Extent mipExtent(const ResourceDesc& desc, uint32_t mip) {
  return {format::mipExtent(desc.width, mip), format::mipExtent(desc.height, mip),
          format::mipExtent(desc.depth, mip)};
}

void validate(const ResourceDesc& desc) {
  checkEnum("The resource's dimension", desc.dimension, Dimension::Buffer, Dimension::Texture3D);
  if (desc.dimension == Dimension::Buffer) {
    validateBuffer(desc);
  } else {
    validateTextureShape(desc);
    validateTextureFormat(desc);
    validateTextureUsage(desc);
    validateMultisampling(desc);
  }
  validateMemory(desc);
  if (const uint64_t bytes = totalBytes(desc); bytes > kMaxResourceBytes) {
    fail(ErrorCode::OutOfMemory, "The resource needs {} bytes, but may have at most {}.", bytes,
         kMaxResourceBytes);
  }
}

void validateInitialData(const ResourceDesc& desc, std::span<const ConstTexels> data) {
  if (data.empty()) return;
  if (desc.sampleCount > 1)
    failInvalid("A multisampled texture cannot have initial data; clear it or draw to it.");
  if (data.size() != desc.subresourceCount()) {
    failInvalid("There is initial data for {} subresources, but the resource has {}.", data.size(),
                desc.subresourceCount());
  }
  for (size_t i = 0; i < data.size(); ++i) {
    if (data[i].data == nullptr) failInvalid("The initial data of subresource {} is a null pointer.", i);
    if (desc.dimension == Dimension::Buffer) continue;
    const Extent extent = mipExtent(desc, i % desc.mipLevels);
    const uint64_t rowBytes = format::rowBytes(desc.format, extent.width);
    const uint32_t rows = format::rowCount(desc.format, extent.height);
    if (rows > 1 && data[i].rowPitch < rowBytes) {
      failInvalid("The initial data of subresource {} has a row pitch of {}, but a row takes {} bytes.", i,
                  data[i].rowPitch, rowBytes);
    }
    const uint64_t sliceBytes = (rows - 1) * data[i].rowPitch + rowBytes;
    if (extent.depth > 1 && data[i].slicePitch < sliceBytes) {
      failInvalid("The initial data of subresource {} has a slice pitch of {}, but a slice takes {} bytes.",
                  i, data[i].slicePitch, sliceBytes);
    }
  }
}

}  // namespace weft::core
