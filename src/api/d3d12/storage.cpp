// The life of a resource's memory, and the cache of its views.
#include "api/d3d12/storage.h"

#include <bit>

#include "api/d3d12/descriptor_heap.h"

namespace weft::d3d12 {
namespace {

bool isTarget(const core::ResourceDesc& desc) { return desc.usage.renderTarget || desc.usage.depthStencil; }

HashBuilder keyOf(const core::ShaderViewDesc& desc) {
  HashBuilder key;
  key.add(desc.dimension, desc.format, desc.firstMip, desc.mipCount, desc.firstSlice, desc.sliceCount,
          std::bit_cast<uint32_t>(desc.minLod), desc.swizzle, desc.byteOffset, desc.elementCount,
          desc.structureStride);
  return key;
}

}  // namespace

Storage::Storage(Device& device, const core::ResourceDesc& desc)
    : device_(&device), objects_(std::make_shared<Objects>()) {
  objects_->resource = device.core().createResource(desc);
  if (desc.dimension == core::Dimension::Buffer) address_ = device.buffers().add(this);
  if (isTarget(desc)) {
    const std::lock_guard lock(device.descriptorsMutex());
    device.targets().emplace(&core(), shared());
  }
}

Storage::~Storage() {
  if (address_ != 0) device_->buffers().remove(address_);
  if (described_ || isTarget(core().desc())) {
    const std::lock_guard lock(device_->descriptorsMutex());
    device_->targets().erase(&core());
    device_->descriptorHeaps().forEach([&](DescriptorHeap& heap) { heap.forget(core()); });
  }
  device_->retire(std::move(objects_));
}

core::ShaderView* Storage::shaderView(const core::ShaderViewDesc& desc) {
  const Hash key = keyOf(desc).finish();
  const std::lock_guard lock(mutex_);
  auto& views = objects_->shaderViews;
  auto found = views.find(key);
  if (found == views.end()) found = views.emplace(key, device_->core().createShaderView(core(), desc)).first;
  return found->second.get();
}

core::UnorderedView* Storage::unorderedView(const core::ShaderViewDesc& desc,
                                            std::shared_ptr<core::Resource> counter, uint32_t counterOffset) {
  core::UnorderedView view = {.resource = &core(), .desc = desc};
  if (counter) view.counter = {counter.get(), counterOffset, sizeof(uint32_t)};
  core::validate(view);
  const Hash key = keyOf(desc).add(view.counter.buffer, view.counter.offset).finish();
  const std::lock_guard lock(mutex_);
  return &objects_->unorderedViews.try_emplace(key, CountedView{view, std::move(counter)}).first->second.view;
}

}  // namespace weft::d3d12
