// Random calls that write and copy descriptors.
#include "world.h"

namespace weft::test {
namespace {

constexpr UINT kAll = ~0U;

D3D12_RESOURCE_DESC shapeOf(const ComPtr<ID3D12Resource>& resource) {
  return resource ? resource->GetDesc() : Shape::Buffer(kPage);
}

bool isBuffer(const D3D12_RESOURCE_DESC& shape) { return shape.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER; }

/// The number that SRVs, UAVs and RTVs all give to the dimension of the whole texture.
UINT dimensionOf(const D3D12_RESOURCE_DESC& shape) {
  if (shape.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE1D) return D3D12_SRV_DIMENSION_TEXTURE1DARRAY;
  if (shape.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D) return D3D12_SRV_DIMENSION_TEXTURE3D;
  return shape.SampleDesc.Count > 1 ? D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY
                                    : D3D12_SRV_DIMENSION_TEXTURE2DARRAY;
}

/// Makes the view raw, structured or typed, and has it end with the buffer.
template <typename Desc>
void viewBuffer(World& world, Desc& desc, UINT64 bytes) {
  const UINT kind = world.random.below(3);
  const UINT stride = kind == 0 ? world.random.pick({4U, 4U, 12U}) : 4;
  const UINT count = bytes / stride;
  const UINT first = world.random.oneIn(2) ? 0 : world.random.below(count);
  desc.ViewDimension = static_cast<decltype(desc.ViewDimension)>(D3D12_SRV_DIMENSION_BUFFER);
  desc.Format = std::array{DXGI_FORMAT_UNKNOWN, DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R32_UINT}[kind];
  desc.Buffer = {first, count - first, kind == 0 ? stride : 0};
  desc.Buffer.Flags = static_cast<decltype(desc.Buffer.Flags)>(kind == 1 ? D3D12_BUFFER_SRV_FLAG_RAW : 0);
}

/// One level's slices, for a view that is written.
template <typename Desc>
void viewLevel(World& world, Desc& desc, const D3D12_RESOURCE_DESC& shape) {
  const UINT mip = world.random.below(shape.MipLevels);
  const UINT slice = world.random.below(shape.DepthOrArraySize);
  // A depth-stencil view has no dimension for buffers.
  const UINT dimension = dimensionOf(shape) - std::is_same_v<Desc, D3D12_DEPTH_STENCIL_VIEW_DESC>;
  desc.ViewDimension = static_cast<decltype(desc.ViewDimension)>(dimension);
  desc.Texture2DArray = {mip, slice, world.random.pick({1U, kAll})};
  if (shape.SampleDesc.Count > 1) desc.Texture2DArray = {slice, 1};
}

/// Textures often get their default view.
template <typename Desc>
std::optional<Desc> offered(World& world, const Desc& desc, const D3D12_RESOURCE_DESC& shape, UINT odds) {
  if (world.random.oneIn(isBuffer(shape) ? 30 : 3)) return {};
  return world.spoilt(desc, odds);
}

void describeConstants(World& world, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  const D3D12_CONSTANT_BUFFER_VIEW_DESC desc = {world.address(256),
                                                world.mostly(world.random.pick({256U, 4096U, 65536U}))};
  WEFT_CALL(world.device, CreateConstantBufferView, desc, handle);
}

void describeShaderView(World& world, D3D12_CPU_DESCRIPTOR_HANDLE handle, UINT odds) {
  const ComPtr<ID3D12Resource> resource = world.resource();
  const D3D12_RESOURCE_DESC shape = shapeOf(resource);
  D3D12_SHADER_RESOURCE_VIEW_DESC desc = {.Shader4ComponentMapping =
                                              D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  if (isBuffer(shape)) {
    viewBuffer(world, desc, shape.Width);
  } else {
    desc.ViewDimension = world.random.oneIn(2) ? static_cast<D3D12_SRV_DIMENSION>(dimensionOf(shape))
                                               : world.random.fromTo(D3D12_SRV_DIMENSION_TEXTURE2D,
                                                                     D3D12_SRV_DIMENSION_TEXTURECUBEARRAY);
    desc.Texture2DArray = {world.random.below(shape.MipLevels), kAll};
    if (desc.ViewDimension % 2 != 0 && desc.ViewDimension != D3D12_SRV_DIMENSION_TEXTURECUBE)
      desc.Texture2DArray.ArraySize = kAll;
    if (shape.Format == kDepthFormat) desc.Format = DXGI_FORMAT_R24_UNORM_X8_TYPELESS;
  }
  WEFT_CALL(world.device, CreateShaderResourceView, resource, offered(world, desc, shape, odds), handle);
}

void describeUnorderedView(World& world, D3D12_CPU_DESCRIPTOR_HANDLE handle, UINT odds) {
  const auto resource = world.resourceWith(D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
  const D3D12_RESOURCE_DESC shape = shapeOf(resource);
  D3D12_UNORDERED_ACCESS_VIEW_DESC desc = {};
  ComPtr<ID3D12Resource> counter;
  if (isBuffer(shape)) {
    viewBuffer(world, desc, shape.Width);
    if (world.random.oneIn(desc.Buffer.StructureByteStride != 0 ? 2 : 20)) counter = world.buffer();
    desc.Buffer.CounterOffsetInBytes = world.random.pick<UINT64>({0, 0, 4096, kPage});
  } else {
    viewLevel(world, desc, shape);
  }
  WEFT_CALL(world.device, CreateUnorderedAccessView, resource, counter, offered(world, desc, shape, odds),
            handle);
}

void describeSampler(World& world, D3D12_CPU_DESCRIPTOR_HANDLE handle, UINT odds) {
  Random& random = world.random;
  const auto mode = random.pick({D3D12_TEXTURE_ADDRESS_MODE_WRAP, D3D12_TEXTURE_ADDRESS_MODE_BORDER});
  D3D12_SAMPLER_DESC desc = {D3D12_FILTER_MIN_MAG_MIP_LINEAR, mode, mode, mode};
  desc.MaxLOD = random.oneIn(odds) ? random.wildFloat() : D3D12_FLOAT32_MAX;
  WEFT_CALL(world.device, CreateSampler, world.spoilt(desc, odds), handle);
}

void describeRenderTarget(World& world, D3D12_CPU_DESCRIPTOR_HANDLE handle, UINT odds) {
  const auto resource = world.resourceWith(D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
  const D3D12_RESOURCE_DESC shape = shapeOf(resource);
  D3D12_RENDER_TARGET_VIEW_DESC desc = {};
  if (isBuffer(shape)) {
    const UINT count = 1 + world.random.below(8);
    desc = {kTargetFormat, D3D12_RTV_DIMENSION_BUFFER, {{shape.Width / 16 - count, count}}};
  } else {
    viewLevel(world, desc, shape);
  }
  WEFT_CALL(world.device, CreateRenderTargetView, resource, offered(world, desc, shape, odds), handle);
}

void describeDepthStencil(World& world, D3D12_CPU_DESCRIPTOR_HANDLE handle, UINT odds) {
  const auto resource = world.resourceWith(D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL);
  const D3D12_RESOURCE_DESC shape = shapeOf(resource);
  D3D12_DEPTH_STENCIL_VIEW_DESC desc = {.Flags = static_cast<D3D12_DSV_FLAGS>(world.random.below(4))};
  if (shape.Format == DXGI_FORMAT_R32G8X24_TYPELESS) desc.Format = DXGI_FORMAT_D32_FLOAT_S8X24_UINT;
  viewLevel(world, desc, shape);
  WEFT_CALL(world.device, CreateDepthStencilView, resource, offered(world, desc, shape, odds), handle);
}

}  // namespace

void describeSomething(World& world, UINT type, D3D12_CPU_DESCRIPTOR_HANDLE handle, bool careful) {
  const UINT odds = careful ? 20 : 2;
  switch (type) {
    case D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER: return describeSampler(world, handle, odds);
    case D3D12_DESCRIPTOR_HEAP_TYPE_RTV: return describeRenderTarget(world, handle, odds);
    case D3D12_DESCRIPTOR_HEAP_TYPE_DSV: return describeDepthStencil(world, handle, odds);
    default: break;
  }
  if (world.random.oneIn(5)) return describeConstants(world, handle);
  world.random.pick({describeShaderView, describeUnorderedView})(world, handle, odds);
}

void copyDescriptors(World& world) {
  Random& random = world.random;
  const UINT type = random.pick({0U, 0U, random.below(D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES)});
  if (random.oneIn(2)) {
    return WEFT_CALL(world.device, CopyDescriptorsSimple, world.mostly(random.below(4)), world.handle(type),
                     world.handle(type), world.mostly(type));
  }
  const Words sizes = {world.mostly(random.below(3)), world.mostly(random.below(3))};
  const auto starts = [&] { return std::vector{world.handle(type), world.handle(type)}; };
  WEFT_CALL(world.device, CopyDescriptors, 2, starts(), sizes, 2, starts(),
            Words{world.mostly(sizes[1]), sizes[0]}, world.mostly(type));
}

}  // namespace weft::test
