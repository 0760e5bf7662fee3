// The life of a resource's memory.
#include "api/d3d12/storage.h"

#include "api/d3d12/descriptor_heap.h"

namespace weft::d3d12 {
namespace {

bool isTarget(const core::ResourceDesc& desc) { return desc.usage.renderTarget || desc.usage.depthStencil; }

}  // namespace

Storage::Storage(Device& device, const core::ResourceDesc& desc)
    : device_(&device), views_(std::make_shared<ViewCache>(device.core(), desc)), placements_(desc.width) {
  if (isTarget(desc)) {
    const std::lock_guard lock(device.descriptorsMutex());
    device.targets().insert_or_assign(&core(), shared());
  }
  // Last, since nothing would take the address back if a later step threw.
  if (desc.dimension == core::Dimension::Buffer) address_ = device.buffers().add(this);
}

Storage::~Storage() {
  if (address_ != 0) device_->buffers().remove(address_);
  if (described_ || isTarget(core().desc())) {
    const std::lock_guard lock(device_->descriptorsMutex());
    device_->targets().erase(&core());
    for (const std::weak_ptr<DescriptorStore>& each : device_->descriptorStores()) {
      if (const auto store = each.lock()) store->forget(core());
    }
  }
  device_->retire(views_);
}

}  // namespace weft::d3d12
