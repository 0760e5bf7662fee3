// Creating heaps and resources, and the processor's access to them.
#include "api/d3d12/resource.h"

#include <algorithm>

#include "api/com/descriptions.h"
#include "base/bits.h"
#include "core/command_list.h"
#include "core/limits.h"

namespace weft::d3d12 {
namespace {

constexpr uint64_t kPageBytes = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;

/// It allows all that a buffer in such a heap may do, since placed buffers share one.
core::ResourceDesc bufferDesc(uint32_t bytes, const D3D12_HEAP_PROPERTIES& heap) {
  const bool writable = heap.Type == D3D12_HEAP_TYPE_DEFAULT || heap.Type == D3D12_HEAP_TYPE_CUSTOM;
  return {.width = bytes,
          .memory = memoryOf(heap),
          .usage = {.shaderResource = heap.Type != D3D12_HEAP_TYPE_READBACK,
                    .renderTarget = writable,
                    .unorderedAccess = writable}};
}

/// Windows maps whole pages of 64 KiB, and some programs write past the size that they asked for.
uint32_t reachableBytes(const D3D12_RESOURCE_DESC& buffer, const D3D12_HEAP_PROPERTIES& heap) {
  const uint64_t bytes =
      memoryOf(heap) == core::Memory::Device ? buffer.Width : alignUp(uint64_t{buffer.Width}, kPageBytes);
  return static_cast<uint32_t>(std::min(bytes, core::kMaxResourceBytes));
}

/// Its buffers are ranges of one core buffer, so they alias. Each of its textures has memory of its own.
class Heap final : public Child<ID3D12Heap, ID3D12Pageable> {
 public:
  Heap(Device& device, const D3D12_HEAP_DESC& desc) : Child(device), desc_(desc) {
    if (desc_.Alignment == 0) desc_.Alignment = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
  }

  /// Made for the first buffer, since many heaps hold only textures.
  std::shared_ptr<Storage> buffer() {
    const std::lock_guard lock(mutex_);
    if (desc_.SizeInBytes > core::kMaxResourceBytes) failNotImplemented("buffers in heaps of 2 GiB or more");
    if (!buffer_) {
      buffer_ = std::make_shared<Storage>(
          device(), bufferDesc(static_cast<uint32_t>(desc_.SizeInBytes), desc_.Properties));
    }
    return buffer_;
  }

  D3D12_HEAP_DESC GetDesc() override { return desc_; }

 private:
  D3D12_HEAP_DESC desc_;
  std::mutex mutex_;
  std::shared_ptr<Storage> buffer_;
};

D3D12_HEAP_PROPERTIES onTheOnlyNode(D3D12_HEAP_PROPERTIES properties) {
  properties.CreationNodeMask = properties.VisibleNodeMask = 1;
  return properties;
}

/// The description as GetDesc gives it.
D3D12_RESOURCE_DESC complete(D3D12_RESOURCE_DESC desc, const core::ResourceDesc& shape) {
  desc.Alignment = allocationInfo(desc).Alignment;
  desc.MipLevels = static_cast<UINT16>(shape.mipLevels);
  return desc;
}

void checkFit(const D3D12_HEAP_DESC& heap, uint64_t offset, const D3D12_RESOURCE_DESC& desc) {
  const D3D12_RESOURCE_ALLOCATION_INFO needed = allocationInfo(desc);
  if (offset % needed.Alignment != 0)
    failInvalid("The offset in the heap is {}, but must be a multiple of the resource's alignment, {}.",
                offset, needed.Alignment);
  const uint64_t bytes = desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER ? desc.Width : needed.SizeInBytes;
  if (offset > heap.SizeInBytes || bytes > heap.SizeInBytes - offset)
    failInvalid("The resource takes {} bytes from offset {}, but the heap has {}.", bytes, offset,
                heap.SizeInBytes);
}

/// Copies the rows of an image that is laid out as `image` says.
void copyRows(core::Texels to, core::ConstTexels from, const core::CopyLocation& image) {
  const uint32_t rows = format::rowCount(image.format, image.extent.height);
  for (uint32_t z = 0; z < image.extent.depth; ++z) {
    for (uint32_t y = 0; y < rows; ++y)
      std::memcpy(to.data + z * to.slicePitch + y * to.rowPitch,
                  from.data + z * from.slicePitch + y * from.rowPitch, image.rowPitch);
  }
}

}  // namespace

Resource::Resource(Device& device, const D3D12_RESOURCE_DESC& desc, uint32_t state, Home home)
    : Child(device), desc_(desc), home_(std::move(home)) {
  if (!isBuffer() || !home_.heap) shareNameWith(&core());
  if (watched()) {
    const bool displayed = (home_.flags & D3D12_HEAP_FLAG_ALLOW_DISPLAY) != 0;
    const char* buffer = heapType() == D3D12_HEAP_TYPE_UPLOAD ? "upload buffer" : "buffer";
    const char* texture = displayed ? "back buffer" : "texture";
    device.debugLayer()->watchResource(
        watched(), isBuffer() ? buffer : texture,
        ResourceStates(desc_, planeCount(core().desc().format), heapType(), state),
        {&core(), home_.offset, isBuffer() ? static_cast<uint32_t>(desc_.Width) : UINT32_MAX});
  }
  if (isBuffer()) storage().placements().add(place());
}

Resource::~Resource() {
  if (isBuffer()) storage().placements().remove(place());
}

Placements::Place Resource::place() const {
  return {home_.offset,
          std::min(home_.offset + reachableBytes(desc_, home_.properties), core().desc().width)};
}

core::BufferRange Resource::range(uint64_t offset, uint64_t size) const {
  if (!isBuffer()) failInvalid("The resource is a texture, but must be a buffer.");
  if (offset > desc_.Width || size > desc_.Width - offset)
    failInvalid("The range has {} bytes from offset {}, but the buffer has {}.", size, offset, desc_.Width);
  return {&core(), static_cast<uint32_t>(home_.offset + offset), static_cast<uint32_t>(size)};
}

uint32_t Resource::subresourceCount() const {
  return core().desc().subresourceCount() * planeCount(core().desc().format);
}

void Resource::checkMappable(UINT subresource) const {
  if (memoryOf(home_.properties) == core::Memory::Device)
    failInvalid(
        "The processor cannot reach this resource's heap; copy through a buffer in an upload or read-back "
        "heap.");
  if (subresource >= subresourceCount())
    failInvalid("The subresource is {}, but the resource has {}.", subresource, subresourceCount());
}

HRESULT Resource::Map(UINT subresource, const D3D12_RANGE*, void** data) {
  com::clearOutput(data);
  return com::guard(__func__, [&] {
    checkMappable(subresource);
    if (!data) return;
    if (!isBuffer())
      failInvalid(
          "A texture's layout is private; map it with a null pointer, and use WriteToSubresource or "
          "ReadFromSubresource.");
    *data = core().map(0).data + home_.offset;
  });
}

void Resource::transfer(UINT subresource, const D3D12_BOX* box, core::ConstTexels source,
                        core::Texels destination) {
  if (isBuffer()) failInvalid("The resource is a buffer; use Map.");
  checkMappable(subresource);
  if (!source.data && !destination.data) failInvalid("The pointer to the texels is null.");
  const core::ResourceDesc& desc = core().desc();
  if (planeCount(desc.format) > 1) failNotImplemented("the processor's access to depth-stencil planes");
  const core::Extent whole = core::mipExtent(desc, subresource % desc.mipLevels);
  const core::Box region = box ? com::toBox(*box) : core::Box{.extent = whole};
  const core::Extent& extent = region.extent;
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return;
  const uint64_t rowBytes = format::rowBytes(desc.format, extent.width);
  const uint32_t rows = format::rowCount(desc.format, extent.height);
  if (rowBytes > format::rowBytes(desc.format, whole.width) ||
      rows > format::rowCount(desc.format, whole.height) || extent.depth > whole.depth) {
    failInvalid("The box is {}x{}x{}, but the subresource is {}x{}x{}.", extent.width, extent.height,
                extent.depth, whole.width, whole.height, whole.depth);
  }

  // The texels pass through a buffer, so that the adapter keeps what it derives from the texture up to date.
  const auto sliceBytes = static_cast<uint32_t>(rowBytes * rows);
  const auto staging =
      device().core().createResource({.width = sliceBytes * extent.depth,
                                      .memory = source.data ? core::Memory::Upload : core::Memory::Readback});
  const core::CopyLocation image = {staging.get(), 0, desc.format, extent, 0, static_cast<uint32_t>(rowBytes),
                                    sliceBytes};
  const core::CopyLocation texture = {&core(), subresource};
  std::byte* staged = staging->map(0).data;
  core::CommandList list;
  if (source.data) {
    list.copyTexture({texture, region.x, region.y, region.z, image, {.extent = extent}});
    copyRows({staged, rowBytes, sliceBytes}, source, image);
  } else {
    list.copyTexture({.destination = image, .source = texture, .sourceBox = region});
  }
  device().core().createQueue()->runAndWait(list);
  if (destination.data) copyRows(destination, {staged, rowBytes, sliceBytes}, image);
}

HRESULT Resource::WriteToSubresource(UINT subresource, const D3D12_BOX* box, const void* data, UINT rowPitch,
                                     UINT slicePitch) {
  return com::guard(__func__, [&] {
    transfer(subresource, box, {static_cast<const std::byte*>(data), rowPitch, slicePitch}, {});
  });
}

HRESULT Resource::ReadFromSubresource(void* data, UINT rowPitch, UINT slicePitch, UINT subresource,
                                      const D3D12_BOX* box) {
  return com::guard(__func__, [&] {
    transfer(subresource, box, {}, {static_cast<std::byte*>(data), rowPitch, slicePitch});
  });
}

HRESULT Resource::GetHeapProperties(D3D12_HEAP_PROPERTIES* properties, D3D12_HEAP_FLAGS* flags) {
  if (properties) *properties = home_.properties;
  if (flags) *flags = home_.flags;
  return S_OK;
}

HRESULT Device::CreateHeap(const D3D12_HEAP_DESC* given, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    D3D12_HEAP_DESC desc = required(given, "description");
    validateHeap(desc.Properties, number(desc.Flags));
    if (desc.SizeInBytes == 0) failInvalid("The heap's size is 0 bytes, but must be at least 1.");
    if (desc.Alignment != 0 && desc.Alignment != D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT &&
        desc.Alignment != D3D12_DEFAULT_MSAA_RESOURCE_PLACEMENT_ALIGNMENT) {
      failInvalid("The heap's alignment is {}, but must be 0, 64 KiB or 4 MiB.", desc.Alignment);
    }
    desc.Properties = onTheOnlyNode(desc.Properties);
    return com::make<Heap>(*this, desc);
  });
}

HRESULT Device::CreateCommittedResource(const D3D12_HEAP_PROPERTIES* properties, D3D12_HEAP_FLAGS flags,
                                        const D3D12_RESOURCE_DESC* desc, D3D12_RESOURCE_STATES state,
                                        const D3D12_CLEAR_VALUE* clearValue, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    validateHeap(required(properties, "pointer to the heap's properties"), number(flags));
    core::ResourceDesc shape = translate(required(desc, "description"));
    validatePlacement(*properties, flags, *desc, number(state), clearValue);
    if (shape.dimension == core::Dimension::Buffer) {
      const bool target = shape.usage.renderTarget;
      shape = bufferDesc(reachableBytes(*desc, *properties), *properties);
      shape.usage.renderTarget = target;
    }
    return com::make<Resource>(*this, complete(*desc, shape), number(state),
                               Resource::Home{.properties = onTheOnlyNode(*properties),
                                              .flags = flags,
                                              .storage = std::make_shared<Storage>(*this, shape)});
  });
}

HRESULT Device::CreatePlacedResource(ID3D12Heap* heap, UINT64 offset, const D3D12_RESOURCE_DESC* desc,
                                     D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE* clearValue,
                                     REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    auto& own = static_cast<Heap&>(required(heap, "heap"));
    checkOwner(*this, own, "heap");
    const D3D12_HEAP_DESC heapDesc = own.GetDesc();
    const core::ResourceDesc shape = translate(required(desc, "description"));
    validatePlacement(heapDesc.Properties, heapDesc.Flags, *desc, number(state), clearValue);
    checkFit(heapDesc, offset, *desc);
    const bool buffer = shape.dimension == core::Dimension::Buffer;
    return com::make<Resource>(*this, complete(*desc, shape), number(state),
                               Resource::Home{heapDesc.Properties, heapDesc.Flags, heap,
                                              buffer ? own.buffer() : std::make_shared<Storage>(*this, shape),
                                              buffer ? static_cast<uint32_t>(offset) : 0});
  });
}

}  // namespace weft::d3d12
