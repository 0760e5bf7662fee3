// Creating resources, and renaming buffers.
#include "api/d3d11/resource.h"

#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"
#include "api/d3d11/resource_rules.h"
#include "base/bits.h"
#include "core/multisample.h"

namespace weft::d3d11 {
namespace {

/// A buffer's copies lie on separate cache lines, so that writing one does not disturb the workers reading
/// another.
constexpr uint32_t kRenameAlignment = 64;
constexpr uint32_t kMaxGrownBlockSize = 64U << 10;

template <typename Desc>
ResourceFlags flagsOf(const Desc& desc) {
  return {number(desc.Usage), desc.BindFlags, desc.CPUAccessFlags, desc.MiscFlags};
}

core::ResourceDesc shapeOf(const D3D11_BUFFER_DESC& desc) {
  validateStructure(desc);
  return {.width = desc.ByteWidth};
}

core::ResourceDesc shapeOf(const D3D11_TEXTURE1D_DESC& desc) {
  return {.dimension = core::Dimension::Texture1D,
          .format = toFormat(desc.Format),
          .width = desc.Width,
          .arraySize = desc.ArraySize,
          .mipLevels = desc.MipLevels};
}

core::ResourceDesc shapeOf(const D3D11_TEXTURE2D_DESC& desc) {
  core::checkSampleQuality(desc.SampleDesc.Count, desc.SampleDesc.Quality);
  return {.dimension = core::Dimension::Texture2D,
          .format = toFormat(desc.Format),
          .width = desc.Width,
          .height = desc.Height,
          .arraySize = desc.ArraySize,
          .mipLevels = desc.MipLevels,
          .sampleCount = desc.SampleDesc.Count};
}

core::ResourceDesc shapeOf(const D3D11_TEXTURE3D_DESC& desc) {
  return {.dimension = core::Dimension::Texture3D,
          .format = toFormat(desc.Format),
          .width = desc.Width,
          .height = desc.Height,
          .depth = desc.Depth,
          .mipLevels = desc.MipLevels};
}

core::ResourceDesc completeShape(core::ResourceDesc shape, const ResourceFlags& flags) {
  if (shape.mipLevels == 0) shape.mipLevels = core::fullMipCount(shape);
  if (flags.usage == D3D11_USAGE_STAGING) shape.memory = core::Memory::Readback;
  shape.usage.shaderResource = flags.bind & D3D11_BIND_SHADER_RESOURCE;
  shape.usage.renderTarget = flags.bind & D3D11_BIND_RENDER_TARGET;
  shape.usage.depthStencil = flags.bind & D3D11_BIND_DEPTH_STENCIL;
  shape.usage.unorderedAccess = flags.bind & D3D11_BIND_UNORDERED_ACCESS;
  return shape;
}

/// Pitches that the subresource's shape makes meaningless are often left unset, and are replaced.
std::vector<core::ConstTexels> initialTexels(const core::ResourceDesc& shape,
                                             const D3D11_SUBRESOURCE_DATA* data) {
  std::vector<core::ConstTexels> all(data ? shape.subresourceCount() : 0);
  for (uint32_t i = 0; i < all.size(); ++i) {
    if (!data[i].pSysMem) failInvalid("pSysMem is null in the initial data of subresource {}.", i);
    core::ConstTexels& texels = all[i];
    texels.data = static_cast<const std::byte*>(data[i].pSysMem);
    if (shape.dimension == core::Dimension::Buffer) {
      texels.rowPitch = texels.slicePitch = shape.width;
      continue;
    }
    const core::Extent extent = core::mipExtent(shape, i % shape.mipLevels);
    const uint32_t rows = format::rowCount(shape.format, extent.height);
    texels.rowPitch = rows > 1 ? data[i].SysMemPitch : format::rowBytes(shape.format, extent.width);
    texels.slicePitch = extent.depth > 1 ? data[i].SysMemSlicePitch : texels.rowPitch * rows;
  }
  return all;
}

/// Leaves out the smaller mips.
uint64_t approximateBytes(const core::ResourceDesc& shape) {
  if (shape.dimension == core::Dimension::Buffer) return shape.width;
  return format::imageBytes(shape.format, shape.width, shape.height, shape.depth) * shape.arraySize *
         shape.sampleCount;
}

template <typename T, typename Desc, typename Interface>
HRESULT createResource(const char* call, Device& device, const Desc* desc, const D3D11_SUBRESOURCE_DATA* data,
                       Interface** output) {
  return create(call, output, [&] { return makeChild<T>(device, required(desc, "description"), data); });
}

}  // namespace

Resource& Resource::from(const Device& device, ID3D11Resource* resource) {
  D3D11_RESOURCE_DIMENSION dimension{};
  required(resource, "resource").GetType(&dimension);
  switch (dimension) {
    case D3D11_RESOURCE_DIMENSION_BUFFER: return *unwrap<Buffer>(device, resource);
    case D3D11_RESOURCE_DIMENSION_TEXTURE1D: return *unwrap<Texture1D>(device, resource);
    case D3D11_RESOURCE_DIMENSION_TEXTURE2D: return *unwrap<Texture2D>(device, resource);
    case D3D11_RESOURCE_DIMENSION_TEXTURE3D: return *unwrap<Texture3D>(device, resource);
    default: failForeignObject();
  }
}

Resource::Resource(Device& device, const core::ResourceDesc& shape, const ResourceFlags& flags,
                   const D3D11_SUBRESOURCE_DATA* initialData)
    : Child(device), shape_(completeShape(shape, flags)), flags_(flags) {
  validateResource(shape_, flags, device.GetFeatureLevel());
  if (flags.usage == D3D11_USAGE_IMMUTABLE && !initialData)
    failInvalid("An IMMUTABLE resource needs initial data.");
  const std::vector<core::ConstTexels> texels = initialTexels(shape_, initialData);

  const bool dynamic = flags.usage == D3D11_USAGE_DYNAMIC;
  const bool updatedConstants =
      flags.usage == D3D11_USAGE_DEFAULT && flags.bind == D3D11_BIND_CONSTANT_BUFFER;
  if (isBuffer() && (dynamic || updatedConstants)) {
    block_ = UploadBlock::create(device.core(), shape_.width);
    if (initialData) std::memcpy(block_.data, texels[0].data, shape_.width);
    return;
  }
  block_.buffer = device.core().createResource(shape_, texels);
  if (dynamic || flags.usage == D3D11_USAGE_STAGING) mappings_.resize(shape_.subresourceCount());
}

Resource::~Resource() { device().stream().retire(std::move(block_.buffer), approximateBytes(shape_)); }

void Resource::markBackBuffer(core::Format format, bool readOnly) {
  shape_.format = format;
  flags_.swapChainUsage = DXGI_USAGE_BACK_BUFFER | (readOnly ? DXGI_USAGE_READ_ONLY : 0);
  if (readOnly) flags_.bind &= D3D11_BIND_SHADER_RESOURCE;
}

void Resource::failSubresource(UINT subresource) const {
  failInvalid("The subresource is {}, but the resource has only {}.", subresource, shape_.subresourceCount());
}

Buffer::Buffer(Device& device, const D3D11_BUFFER_DESC& desc, const D3D11_SUBRESOURCE_DATA* initialData)
    : ResourceObject(device, shapeOf(desc), flagsOf(desc), initialData) {
  desc_ = desc;
  if (!(desc.MiscFlags & D3D11_RESOURCE_MISC_BUFFER_STRUCTURED)) desc_.StructureByteStride = 0;
  if (desc.BindFlags & D3D11_BIND_STREAM_OUTPUT)
    filledSize_ = device.core().createResource({.width = sizeof(uint32_t)});
}

Buffer::~Buffer() {
  if (filledSize_) device().stream().retire(std::move(filledSize_));
}

void Buffer::checkRange(std::string_view what, uint32_t offset, uint32_t bytes) const {
  if (uint64_t{offset} + bytes <= size()) return;
  failInvalid("{} has {} bytes from offset {}, which run past the end of a buffer of {} bytes.", what, bytes,
              offset, size());
}

void Buffer::rename(CommandStream& stream) {
  ++version_;
  const uint64_t next = offset_ + alignUp(uint64_t{size()}, kRenameAlignment);
  if (next + size() <= block_.size) {
    offset_ = next;
    return;
  }
  // A buffer that fills its block within one batch gets a larger one, so that most renames only move the
  // offset, while the many buffers that change once a frame stay small.
  const bool grow = blockSerial_ == stream.serial() && block_.size < kMaxGrownBlockSize;
  stream.recycle(std::exchange(block_, stream.takeBlock(grow ? block_.size * 2 : block_.size)));
  blockSerial_ = stream.serial();
  offset_ = 0;
}

template <typename Interface, typename Desc, D3D11_RESOURCE_DIMENSION kDimension>
Texture<Interface, Desc, kDimension>::Texture(Device& device, const Desc& desc,
                                              const D3D11_SUBRESOURCE_DATA* initialData)
    : ResourceObject<Interface, Desc, kDimension>(device, shapeOf(desc), flagsOf(desc), initialData) {
  this->desc_ = desc;
  this->desc_.MipLevels = this->shape().mipLevels;
}

template class Texture<ID3D11Texture1D, D3D11_TEXTURE1D_DESC, D3D11_RESOURCE_DIMENSION_TEXTURE1D>;
template class Texture<ID3D11Texture2D, D3D11_TEXTURE2D_DESC, D3D11_RESOURCE_DIMENSION_TEXTURE2D>;
template class Texture<ID3D11Texture3D, D3D11_TEXTURE3D_DESC, D3D11_RESOURCE_DIMENSION_TEXTURE3D>;

HRESULT Device::CreateBuffer(const D3D11_BUFFER_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                             ID3D11Buffer** output) {
  return createResource<Buffer>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateTexture1D(const D3D11_TEXTURE1D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                ID3D11Texture1D** output) {
  return createResource<Texture1D>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateTexture2D(const D3D11_TEXTURE2D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                ID3D11Texture2D** output) {
  return createResource<Texture2D>(__func__, *this, desc, data, output);
}

HRESULT Device::CreateTexture3D(const D3D11_TEXTURE3D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                                ID3D11Texture3D** output) {
  return createResource<Texture3D>(__func__, *this, desc, data, output);
}

}  // namespace weft::d3d11
