// Finding or making a resource's views.
#include "api/d3d12/view_cache.h"

#include <algorithm>
#include <bit>

#include "core/limits.h"

namespace weft::d3d12 {
namespace {

HashBuilder keyOf(const core::ShaderViewDesc& desc) {
  HashBuilder key;
  key.add(desc.dimension, desc.format, desc.firstMip, desc.mipCount, desc.firstSlice, desc.sliceCount,
          std::bit_cast<uint32_t>(desc.minLod), desc.swizzle, desc.byteOffset, desc.elementCount,
          desc.structureStride);
  return key;
}

}  // namespace

core::ShaderView* ViewCache::shaderView(const core::ShaderViewDesc& desc) {
  const Hash key = keyOf(desc).finish();
  const std::lock_guard lock(mutex_);
  auto found = shaderViews_.find(key);
  if (found == shaderViews_.end())
    found = shaderViews_.emplace(key, device_.createShaderView(*resource_, desc)).first;
  return found->second.get();
}

core::UnorderedView* ViewCache::unorderedView(const core::ShaderViewDesc& desc,
                                              std::shared_ptr<core::Resource> counter,
                                              uint32_t counterOffset) {
  core::UnorderedView view = {.resource = resource_.get(), .desc = desc};
  if (counter) view.counter = {counter.get(), counterOffset, sizeof(uint32_t)};
  core::introduce(view);
  const Hash key = keyOf(desc).add(view.counter.buffer, view.counter.offset).finish();
  const std::lock_guard lock(mutex_);
  return &unorderedViews_.try_emplace(key, CountedView{view, std::move(counter)}).first->second.view;
}

RootDescriptor ViewCache::rootDescriptor(core::DescriptorKind kind, const core::BufferRange& range,
                                         uint32_t stride) {
  const uint32_t elementBytes = stride != 0 ? stride : sizeof(uint32_t);
  const uint32_t count = std::min(range.size / elementBytes, core::kMaxBufferViewElements);
  if (count == 0) return {};
  const std::array identity = {static_cast<uint32_t>(kind), range.offset, count, stride};
  const Hash key = hashBytes(std::as_bytes(std::span(identity)));
  const std::lock_guard lock(mutex_);
  if (const auto found = rootDescriptors_.find(key); found != rootDescriptors_.end()) return found->second;

  if (rootDescriptors_.size() >= rootLimit_) {
    std::erase_if(rootDescriptors_, [](const auto& each) { return each.second.view.use_count() == 1; });
    rootLimit_ = std::max(kLeastRootLimit, 2 * rootDescriptors_.size());
  }
  const core::ShaderViewDesc desc = {
      .dimension = stride != 0 ? core::ViewDimension::StructuredBuffer : core::ViewDimension::RawBuffer,
      .byteOffset = range.offset,
      .elementCount = count,
      .structureStride = stride};
  RootDescriptor made;
  if (kind == core::DescriptorKind::ShaderView) {
    const auto view = device_.createShaderView(*resource_, desc);
    made = {core::Descriptor(view.get()), view};
  } else {
    const auto view = std::make_shared<core::UnorderedView>(core::UnorderedView{resource_.get(), desc});
    core::introduce(*view);
    made = {core::Descriptor(view.get()), view};
  }
  return rootDescriptors_.emplace(key, std::move(made)).first->second;
}

}  // namespace weft::d3d12
