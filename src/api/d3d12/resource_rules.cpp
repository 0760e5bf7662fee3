// Checking heaps and resources, and laying them out.
#include "api/d3d12/resource_rules.h"

#include <algorithm>

#include "api/d3d12/device.h"
#include "base/bits.h"
#include "core/limits.h"
#include "core/multisample.h"

namespace weft::d3d12 {
namespace {

using format::Format;

constexpr uint64_t kSmallAlignment = D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT;
constexpr uint64_t kDefaultAlignment = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
constexpr uint64_t kMultisampleAlignment = D3D12_DEFAULT_MSAA_RESOURCE_PLACEMENT_ALIGNMENT;
constexpr uint32_t kTargetFlags =
    D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET | D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;

bool isBuffer(const D3D12_RESOURCE_DESC& desc) {
  return number(desc.Dimension) == D3D12_RESOURCE_DIMENSION_BUFFER;
}
bool has(const D3D12_RESOURCE_DESC& desc, uint32_t flags) { return (number(desc.Flags) & flags) != 0; }

void checkFlags(const D3D12_RESOURCE_DESC& desc) {
  constexpr uint32_t kBuilt = kTargetFlags | D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS |
                              D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE |
                              D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS;
  if (has(desc, D3D12_RESOURCE_FLAG_ALLOW_CROSS_ADAPTER)) failNotImplemented("cross-adapter resources");
  if (has(desc, ~kBuilt))
    failInvalid("The resource's flags are {:#x}, but this device knows only {:#x}.", number(desc.Flags),
                kBuilt);
  if (has(desc, D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS) &&
      (isBuffer(desc) || has(desc, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL) || desc.SampleDesc.Count > 1)) {
    failInvalid(
        "ALLOW_SIMULTANEOUS_ACCESS is not for buffers, depth-stencil targets or multisampled textures.");
  }
  if (desc.SampleDesc.Count > 1 && !has(desc, kTargetFlags))
    failInvalid("A multisampled texture needs ALLOW_RENDER_TARGET or ALLOW_DEPTH_STENCIL.");
}

void checkLayout(const D3D12_RESOURCE_DESC& desc) {
  const uint32_t layout = number(desc.Layout);
  if (isBuffer(desc) && layout != D3D12_TEXTURE_LAYOUT_ROW_MAJOR)
    failInvalid("The buffer's layout is {}, but must be D3D12_TEXTURE_LAYOUT_ROW_MAJOR.", layout);
  if (!isBuffer(desc) && layout != D3D12_TEXTURE_LAYOUT_UNKNOWN)
    failInvalid("The texture's layout is {}, but this device has only D3D12_TEXTURE_LAYOUT_UNKNOWN.", layout);
  const uint64_t alignment = desc.Alignment;
  if (alignment != 0 && alignment != kDefaultAlignment &&
      (isBuffer(desc) || (alignment != kSmallAlignment && alignment != kMultisampleAlignment))) {
    failInvalid("The alignment is {}, but must be 0 or 64 KiB, or for a texture 4 KiB or 4 MiB.", alignment);
  }
  core::checkSampleQuality(desc.SampleDesc.Count, desc.SampleDesc.Quality);
}

bool shadersCanRead(Format family) {
  return std::ranges::any_of(format::allFormats(), [&](const format::FormatInfo& row) {
    return row.family == family && row.supports(format::Capability::ShaderLoad);
  });
}

void checkState(const D3D12_HEAP_PROPERTIES& heap, const D3D12_RESOURCE_DESC& desc, uint32_t state) {
  constexpr uint32_t kReadback = D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_RESOLVE_DEST;
  if (heap.Type == D3D12_HEAP_TYPE_UPLOAD && (state & ~uint32_t{D3D12_RESOURCE_STATE_GENERIC_READ}) != 0)
    failInvalid("The initial state is {:#x}, but in an upload heap it must be GENERIC_READ.", state);
  if (heap.Type == D3D12_HEAP_TYPE_READBACK && (state & ~kReadback) != 0)
    failInvalid("The initial state is {:#x}, but in a read-back heap it must be COPY_DEST.", state);
  if (combinesWriting(state))
    failInvalid("The initial state is {:#x}, but a state that writes cannot be combined with another.",
                state);
  if (const char* flag = missingFlag(state, desc.Flags))
    failInvalid("The initial state {:#x} needs the resource flag {}.", state, flag);
}

void checkClearValue(const D3D12_RESOURCE_DESC& desc, const D3D12_CLEAR_VALUE& value) {
  if (isBuffer(desc) || !has(desc, kTargetFlags))
    failInvalid("Only a render target or depth-stencil texture has a clear value; pass null.");
  const format::FormatInfo& given = format::info(toFormat(value.Format));
  const format::FormatInfo& own = format::info(toFormat(desc.Format));
  if (given.isTypeless() || given.family != own.family)
    failInvalid("The clear value's format is {}, but must be that of a view of this {} texture.", given.name,
                own.name);
}

struct Footprint {
  D3D12_SUBRESOURCE_FOOTPRINT layout;
  uint32_t rows;
  uint64_t rowBytes;

  /// The last row is not padded.
  uint64_t bytes() const { return (uint64_t{rows} * layout.Depth - 1) * layout.RowPitch + rowBytes; }
};

Footprint footprintOf(const core::ResourceDesc& desc, Format given, uint32_t subresource) {
  const auto pitch = [](uint64_t bytes) {
    return static_cast<UINT>(alignUp(bytes, uint64_t{D3D12_TEXTURE_DATA_PITCH_ALIGNMENT}));
  };
  if (desc.dimension == core::Dimension::Buffer)
    return {{DXGI_FORMAT_UNKNOWN, desc.width, 1, 1, pitch(desc.width)}, 1, desc.width};
  const format::FormatInfo& plane = format::info(planeFormat(given, subresource / desc.subresourceCount()));
  const core::Extent extent = core::mipExtent(desc, subresource % desc.mipLevels);
  const uint64_t rowBytes = format::rowBytes(plane.format, extent.width);
  const uint32_t rows = format::rowCount(plane.format, extent.height);
  const auto width = static_cast<UINT>(rowBytes / plane.blockBytes * plane.blockWidth);
  return {
      {toDxgi(plane.format), width, rows * plane.blockHeight, extent.depth, pitch(rowBytes)}, rows, rowBytes};
}

}  // namespace

uint32_t planeOf(format::Format view) {
  const DXGI_FORMAT given = toDxgi(view);
  return given == DXGI_FORMAT_X24_TYPELESS_G8_UINT || given == DXGI_FORMAT_X32_TYPELESS_G8X24_UINT ? 1 : 0;
}

uint32_t planeCount(Format format) {
  const Format family = format::info(format).family;
  return family == toFormat(DXGI_FORMAT_R24G8_TYPELESS) || family == toFormat(DXGI_FORMAT_R32G8X24_TYPELESS)
             ? 2
             : 1;
}

Format planeFormat(Format format, uint32_t plane) {
  if (planeCount(format) == 1) return format;
  return toFormat(plane == 0 ? DXGI_FORMAT_R32_TYPELESS : DXGI_FORMAT_R8_TYPELESS);
}

core::ResourceDesc translate(const D3D12_RESOURCE_DESC& desc) {
  const uint32_t dimension = number(desc.Dimension);
  if (dimension < D3D12_RESOURCE_DIMENSION_BUFFER || dimension > D3D12_RESOURCE_DIMENSION_TEXTURE3D)
    failInvalid("The resource's dimension is {}, but must be a buffer's or a texture's, 1 to 4.", dimension);
  if (desc.Width > core::kMaxResourceBytes) {
    fail(isBuffer(desc) ? ErrorCode::OutOfMemory : ErrorCode::InvalidArgument,
         "The resource's width is {}, but may be at most {}.", desc.Width,
         isBuffer(desc) ? core::kMaxResourceBytes : core::kMaxTextureEdge);
  }
  checkFlags(desc);
  checkLayout(desc);
  const bool volume = dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D;
  core::ResourceDesc result = {
      .dimension = static_cast<core::Dimension>(dimension - D3D12_RESOURCE_DIMENSION_BUFFER),
      .format = toFormat(desc.Format),
      .width = static_cast<uint32_t>(desc.Width),
      .height = desc.Height,
      .depth = volume ? desc.DepthOrArraySize : 1U,
      .arraySize = volume ? 1U : desc.DepthOrArraySize,
      .mipLevels = desc.MipLevels,
      .sampleCount = desc.SampleDesc.Count,
      .usage = {.renderTarget = has(desc, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET),
                .depthStencil = has(desc, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
                .unorderedAccess = has(desc, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS)}};
  if (desc.MipLevels == 0 && !isBuffer(desc))
    result.mipLevels = result.sampleCount > 1 ? 1 : core::fullMipCount(result);
  core::validate(result);
  result.format = format::info(result.format).family;
  result.usage.shaderResource = !has(desc, D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE) &&
                                (isBuffer(desc) || shadersCanRead(result.format));
  return result;
}

D3D12_RESOURCE_ALLOCATION_INFO allocationInfo(const D3D12_RESOURCE_DESC& desc) {
  const core::ResourceDesc shape = translate(desc);
  if (isBuffer(desc)) return {alignUp(uint64_t{desc.Width}, kDefaultAlignment), kDefaultAlignment};
  const auto mipBytes = [&](uint32_t mip) {
    const core::Extent extent = core::mipExtent(shape, mip);
    return format::imageBytes(shape.format, extent.width, extent.height, extent.depth) * shape.sampleCount;
  };
  uint64_t bytes = 0;
  for (uint32_t mip = 0; mip < shape.mipLevels; ++mip) bytes += mipBytes(mip) * shape.arraySize;

  // The next smaller alignment is granted on request, to a texture whose top level fits in the usual one.
  const bool multisampled = shape.sampleCount > 1;
  const uint64_t usual = multisampled ? kMultisampleAlignment : kDefaultAlignment;
  const uint64_t smaller = multisampled ? kDefaultAlignment : kSmallAlignment;
  const bool granted =
      desc.Alignment == smaller && mipBytes(0) <= usual && (multisampled || !has(desc, kTargetFlags));
  const uint64_t alignment = granted ? smaller : std::max<uint64_t>(usual, desc.Alignment);
  return {alignUp(bytes, alignment), alignment};
}

void validateHeap(const D3D12_HEAP_PROPERTIES& properties, uint32_t flags) {
  const uint32_t type = number(properties.Type);
  const uint32_t page = number(properties.CPUPageProperty);
  const uint32_t pool = number(properties.MemoryPoolPreference);
  if (type < D3D12_HEAP_TYPE_DEFAULT || type > D3D12_HEAP_TYPE_CUSTOM)
    failInvalid("The heap's type is {}, but must be DEFAULT, UPLOAD, READBACK or CUSTOM, 1 to 4.", type);
  if (type != D3D12_HEAP_TYPE_CUSTOM &&
      (page != D3D12_CPU_PAGE_PROPERTY_UNKNOWN || pool != D3D12_MEMORY_POOL_UNKNOWN))
    failInvalid("The heap's CPU page property is {} and its pool {}, but only a custom heap may set them.",
                page, pool);
  if (type == D3D12_HEAP_TYPE_CUSTOM &&
      (page == D3D12_CPU_PAGE_PROPERTY_UNKNOWN || page > D3D12_CPU_PAGE_PROPERTY_WRITE_BACK ||
       pool != D3D12_MEMORY_POOL_L0)) {
    failInvalid(
        "The custom heap's CPU page property is {} and its pool {}, but it needs a known property and "
        "D3D12_MEMORY_POOL_L0.",
        page, pool);
  }
  checkNodeMask(properties.CreationNodeMask);
  checkNodeMask(properties.VisibleNodeMask);
  constexpr uint32_t kBuilt = D3D12_HEAP_FLAG_DENY_BUFFERS | D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS |
                              D3D12_HEAP_FLAG_ALLOW_DISPLAY | D3D12_HEAP_FLAG_ALLOW_SHADER_ATOMICS |
                              D3D12_HEAP_FLAG_CREATE_NOT_RESIDENT | D3D12_HEAP_FLAG_CREATE_NOT_ZEROED;
  if ((flags & ~kBuilt) != 0) failNotImplemented("shared, protected and write-watched heaps");
}

void validatePlacement(const D3D12_HEAP_PROPERTIES& properties, uint32_t flags,
                       const D3D12_RESOURCE_DESC& desc, uint32_t state, const D3D12_CLEAR_VALUE* clearValue) {
  const uint32_t denial = isBuffer(desc)            ? D3D12_HEAP_FLAG_DENY_BUFFERS
                          : has(desc, kTargetFlags) ? D3D12_HEAP_FLAG_DENY_RT_DS_TEXTURES
                                                    : D3D12_HEAP_FLAG_DENY_NON_RT_DS_TEXTURES;
  if ((flags & denial) != 0)
    failInvalid("The heap's flags are {:#x}, of which {:#x} denies this kind of resource.", flags, denial);
  const bool writable = has(desc, kTargetFlags | D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
  if (properties.Type == D3D12_HEAP_TYPE_UPLOAD || properties.Type == D3D12_HEAP_TYPE_READBACK) {
    if (!isBuffer(desc))
      failInvalid(
          "Upload and read-back heaps hold only buffers; put the texture in a default heap, and copy with "
          "CopyTextureRegion.");
    if (writable)
      failInvalid("A buffer in an upload or read-back heap cannot be a target or have unordered access.");
  }
  checkState(properties, desc, state);
  if (clearValue) checkClearValue(desc, *clearValue);
}

core::Memory memoryOf(const D3D12_HEAP_PROPERTIES& properties) {
  if (properties.Type == D3D12_HEAP_TYPE_READBACK) return core::Memory::Readback;
  const bool hidden = properties.Type == D3D12_HEAP_TYPE_DEFAULT ||
                      properties.CPUPageProperty == D3D12_CPU_PAGE_PROPERTY_NOT_AVAILABLE;
  return hidden ? core::Memory::Device : core::Memory::Upload;
}

D3D12_HEAP_PROPERTIES Device::GetCustomHeapProperties(UINT, D3D12_HEAP_TYPE type) {
  const bool mappable = number(type) == D3D12_HEAP_TYPE_UPLOAD || number(type) == D3D12_HEAP_TYPE_READBACK;
  return {D3D12_HEAP_TYPE_CUSTOM,
          mappable ? D3D12_CPU_PAGE_PROPERTY_WRITE_BACK : D3D12_CPU_PAGE_PROPERTY_NOT_AVAILABLE,
          D3D12_MEMORY_POOL_L0, 1, 1};
}

D3D12_RESOURCE_ALLOCATION_INFO Device::GetResourceAllocationInfo(UINT visibleMask, UINT count,
                                                                 const D3D12_RESOURCE_DESC* descs) {
  D3D12_RESOURCE_ALLOCATION_INFO total = {0, kSmallAlignment};
  const HRESULT result = com::guard(__func__, [&] {
    checkNodeMask(visibleMask);
    if (count != 0) required(descs, "array of descriptions");
    for (UINT i = 0; i < count; ++i) {
      const D3D12_RESOURCE_ALLOCATION_INFO one = allocationInfo(descs[i]);
      total = {alignUp(total.SizeInBytes, one.Alignment) + one.SizeInBytes,
               std::max(total.Alignment, one.Alignment)};
    }
  });
  if (FAILED(result)) return {UINT64_MAX, kDefaultAlignment};
  return {alignUp(total.SizeInBytes, total.Alignment), total.Alignment};
}

void Device::GetCopyableFootprints(const D3D12_RESOURCE_DESC* desc, UINT first, UINT count, UINT64 baseOffset,
                                   D3D12_PLACED_SUBRESOURCE_FOOTPRINT* layouts, UINT* rowCounts,
                                   UINT64* rowSizes, UINT64* totalBytes) {
  const HRESULT result = com::guard(__func__, [&] {
    const core::ResourceDesc shape = translate(required(desc, "description"));
    const uint32_t subresources = shape.subresourceCount() * planeCount(shape.format);
    if (uint64_t{first} + count > subresources)
      failInvalid("{} subresources from number {} on are asked for, but the resource has {}.", count, first,
                  subresources);
    uint64_t end = 0;
    for (UINT i = 0; i < count; ++i) {
      const Footprint footprint = footprintOf(shape, toFormat(desc->Format), first + i);
      const uint64_t offset = alignUp(end, uint64_t{D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT});
      if (layouts) layouts[i] = {baseOffset + offset, footprint.layout};
      if (rowCounts) rowCounts[i] = footprint.rows;
      if (rowSizes) rowSizes[i] = footprint.rowBytes;
      end = offset + footprint.bytes();
    }
    if (totalBytes) *totalBytes = end;
  });
  if (SUCCEEDED(result)) return;
  // Direct3D answers a bad question with all ones.
  const auto spoil = [](auto* values, size_t length) {
    if (values) std::memset(values, UINT8_MAX, length * sizeof *values);
  };
  spoil(layouts, count);
  spoil(rowCounts, count);
  spoil(rowSizes, count);
  spoil(totalBytes, 1);
}

}  // namespace weft::d3d12
