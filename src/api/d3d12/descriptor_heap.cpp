// Creating descriptor heaps, finding descriptors by handle, and copying them.
#include "api/d3d12/descriptor_heap.h"

#include <algorithm>
#include <functional>

namespace weft::d3d12 {
namespace {

bool holdsTargets(uint32_t type) {
  return type == D3D12_DESCRIPTOR_HEAP_TYPE_RTV || type == D3D12_DESCRIPTOR_HEAP_TYPE_DSV;
}

/// Throws Error for a number that is no type.
const char* nameOf(uint32_t type) {
  constexpr const char* kNames[] = {"CBV_SRV_UAV", "SAMPLER", "RTV", "DSV"};
  if (type >= std::size(kNames)) failInvalid("The descriptor heap's type is {}, but must be 0 to 3.", type);
  return kNames[type];
}

void validate(const D3D12_DESCRIPTOR_HEAP_DESC& desc) {
  const char* name = nameOf(number(desc.Type));
  checkNodeMask(desc.NodeMask);
  if (number(desc.Flags) > D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE)
    failInvalid("The heap's flags are {:#x}, but must be NONE or SHADER_VISIBLE.", number(desc.Flags));
  const bool visible = desc.Flags == D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE;
  if (visible && holdsTargets(desc.Type)) failInvalid("A heap of type {} cannot be shader-visible.", name);
  uint32_t limit = UINT32_MAX / DescriptorHeap::kIncrement;
  if (visible) {
    limit = desc.Type == D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER
                ? D3D12_MAX_SHADER_VISIBLE_SAMPLER_HEAP_SIZE
                : D3D12_MAX_SHADER_VISIBLE_DESCRIPTOR_HEAP_SIZE_TIER_2;
  }
  if (desc.NumDescriptors == 0 || desc.NumDescriptors > limit) {
    failInvalid("The heap has {} descriptors, but a {}{} heap may have 1 to {}.", desc.NumDescriptors,
                visible ? "shader-visible " : "", name, limit);
  }
}

const core::Resource* resourceOf(const core::Descriptor& descriptor) {
  if (const core::ShaderView* view = descriptor.shaderView()) return &view->resource();
  if (const core::UnorderedView* view = descriptor.unorderedView()) return view->resource;
  return descriptor.constantBuffer().buffer;
}

/// One side of CopyDescriptors.
struct Ranges {
  UINT count;
  const D3D12_CPU_DESCRIPTOR_HANDLE* starts;
  const UINT* sizes;  ///< Null if each range has one descriptor.

  UINT size(UINT range) const { return sizes ? sizes[range] : 1; }
  uint64_t total() const {
    uint64_t sum = 0;
    for (UINT range = 0; range < count; ++range) sum += size(range);
    return sum;
  }
};

template <typename Element>
void checkRanges(Device& device, const Ranges& ranges, uint32_t type) {
  for (UINT range = 0; range < ranges.count; ++range) {
    if (ranges.size(range) != 0)
      DescriptorHeap::at<Element>(device, ranges.starts[range], type, ranges.size(range));
  }
}

/// The two may overlap.
template <typename Element>
void copyElements(Element* to, const Element* from, size_t count) {
  if (std::less<const Element*>()(to, from)) {
    for (size_t i = 0; i < count; ++i) assign(to[i], from[i]);
  } else {
    for (size_t i = count; i-- > 0;) assign(to[i], from[i]);
  }
}

template <typename Element>
void copyRanges(Device& device, const Ranges& destinations, const Ranges& sources, uint32_t type) {
  // A bad call copies nothing. The first range of each side is checked before any copy anyway.
  if (destinations.count > 1) checkRanges<Element>(device, destinations, type);
  if (sources.count > 1) checkRanges<Element>(device, sources, type);
  std::span<Element> to;
  std::span<Element> from;
  UINT nextTo = 0;
  UINT nextFrom = 0;
  const auto refill = [&](std::span<Element>& rest, const Ranges& ranges, UINT& next) {
    for (; rest.empty() && next < ranges.count; ++next) {
      if (ranges.size(next) != 0)
        rest = DescriptorHeap::at<Element>(device, ranges.starts[next], type, ranges.size(next));
    }
    return !rest.empty();
  };
  while (refill(to, destinations, nextTo) && refill(from, sources, nextFrom)) {
    const size_t count = std::min(to.size(), from.size());
    copyElements(to.data(), from.data(), count);
    to = to.subspan(count);
    from = from.subspan(count);
  }
}

void copy(Device& device, const Ranges& destinations, const Ranges& sources, uint32_t type) {
  if (destinations.count != 0) required(destinations.starts, "array of destination handles");
  if (sources.count != 0) required(sources.starts, "array of source handles");
  if (destinations.total() != sources.total()) {
    failInvalid(
        "The destination ranges have {} descriptors and the source ranges {}, but they must have as many.",
        destinations.total(), sources.total());
  }
  const std::shared_lock lock(device.descriptorsMutex());
  if (holdsTargets(type)) return copyRanges<core::TargetView>(device, destinations, sources, type);
  copyRanges<core::Descriptor>(device, destinations, sources, type);
}

}  // namespace

DescriptorStore::DescriptorStore(const D3D12_DESCRIPTOR_HEAP_DESC& desc, bool marks) : marks_(marks) {
  if (holdsTargets(desc.Type)) {
    targets_.resize(desc.NumDescriptors, marks ? kUnwrittenTarget : core::TargetView());
  } else {
    descriptors_.resize(desc.NumDescriptors, marks ? unwrittenDescriptor() : core::Descriptor());
  }
}

template <typename Element>
std::span<Element> DescriptorStore::touch(uint32_t first, uint32_t count) {
  uint32_t end = touchedEnd_.load(std::memory_order_relaxed);
  while (end < first + count && !touchedEnd_.compare_exchange_weak(end, first + count)) {
  }
  if constexpr (std::is_same_v<Element, core::TargetView>) {
    return {targets_.data() + first, count};
  } else {
    return {descriptors_.data() + first, count};
  }
}

void DescriptorStore::forget(const core::Resource& resource) {
  if (targets_.empty()) {
    for (core::Descriptor& descriptor : std::span(descriptors_).first(touchedEnd_)) {
      if (resourceOf(descriptor) == &resource)
        descriptor.store(marks_ ? orphanedDescriptor() : core::Descriptor());
    }
  } else {
    for (core::TargetView& view : std::span(targets_).first(touchedEnd_)) {
      if (view.resource == &resource) view = marks_ ? kOrphanedTarget : core::TargetView();
    }
  }
}

DescriptorHeap::DescriptorHeap(Device& device, const D3D12_DESCRIPTOR_HEAP_DESC& desc)
    : Child(device), desc_(desc), store_(std::make_shared<DescriptorStore>(desc, watched() != nullptr)) {
  if (desc.Type != D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER) {
    const std::lock_guard lock(device.descriptorsMutex());
    auto& stores = device.descriptorStores();
    if (stores.size() == stores.capacity()) {
      std::erase_if(stores, [](const auto& each) { return each.expired(); });
      stores.reserve(2 * stores.size());
    }
    stores.push_back(store_);
  }
  address_ = device.descriptorHeaps().add(this);
}

DescriptorHeap::~DescriptorHeap() { device().descriptorHeaps().remove(address_); }

template <typename Element>
std::span<Element> DescriptorHeap::at(Device& device, D3D12_CPU_DESCRIPTOR_HANDLE handle, uint32_t type,
                                      uint32_t count) {
  DescriptorHeap* heap = device.descriptorHeaps().find(handle.ptr);
  if (!heap)
    debug::refuse(kBadHandle, "The descriptor handle {:#x} lies in no heap that is alive.", handle.ptr);
  if (number(heap->desc_.Type) != type)
    debug::refuse(kBadHandle, "The handle lies in a heap of type {}, but this call needs one of type {}.",
                  nameOf(heap->type()), nameOf(type));
  const uint32_t offset = AddressSpace<DescriptorHeap>::offsetOf(handle.ptr);
  if (offset % kIncrement != 0) {
    debug::refuse(
        kBadHandle,
        "The handle is {} bytes into its heap, but must be a multiple of GetDescriptorHandleIncrementSize, "
        "{}.",
        offset, kIncrement);
  }
  const uint32_t first = offset / kIncrement;
  if (uint64_t{first} + count > heap->desc_.NumDescriptors)
    debug::refuse(kBadHandle, "The call reaches descriptor {}, but the heap has {}.",
                  uint64_t{first} + count - 1, heap->desc_.NumDescriptors);
  return heap->store_->touch<Element>(first, count);
}

template std::span<core::Descriptor> DescriptorHeap::at(Device&, D3D12_CPU_DESCRIPTOR_HANDLE, uint32_t,
                                                        uint32_t);
template std::span<core::TargetView> DescriptorHeap::at(Device&, D3D12_CPU_DESCRIPTOR_HANDLE, uint32_t,
                                                        uint32_t);

HRESULT Device::CreateDescriptorHeap(const D3D12_DESCRIPTOR_HEAP_DESC* desc, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    validate(required(desc, "description"));
    return com::make<DescriptorHeap>(*this, *desc);
  });
}

UINT Device::GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE type) {
  return number(type) < D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES ? DescriptorHeap::kIncrement : 0;
}

void Device::CopyDescriptors(UINT destinationCount, const D3D12_CPU_DESCRIPTOR_HANDLE* destinations,
                             const UINT* destinationSizes, UINT sourceCount,
                             const D3D12_CPU_DESCRIPTOR_HANDLE* sources, const UINT* sourceSizes,
                             D3D12_DESCRIPTOR_HEAP_TYPE type) {
  com::guard<com::kNoFloats>(__func__, [&] {
    copy(*this, {destinationCount, destinations, destinationSizes}, {sourceCount, sources, sourceSizes},
         number(type));
  });
}

void Device::CopyDescriptorsSimple(UINT count, D3D12_CPU_DESCRIPTOR_HANDLE destination,
                                   D3D12_CPU_DESCRIPTOR_HANDLE source, D3D12_DESCRIPTOR_HEAP_TYPE type) {
  com::guard<com::kNoFloats>(
      __func__, [&] { copy(*this, {1, &destination, &count}, {1, &source, &count}, number(type)); });
}

}  // namespace weft::d3d12
