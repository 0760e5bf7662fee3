// A core resource and its views: the part of a Storage that descriptors and commands point at.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/hash.h"
#include "core/device.h"

namespace weft::d3d12 {

/// What stands for a root SRV or UAV. The lists that use it keep the view.
struct RootDescriptor {
  core::Descriptor descriptor;
  std::shared_ptr<const void> view;
};

/// All calls are thread-safe, and may throw Error.
class ViewCache {
 public:
  ViewCache(core::Device& device, const core::ResourceDesc& desc)
      : device_(device), resource_(device.createResource(desc)) {}

  const std::shared_ptr<core::Resource>& resource() const { return resource_; }

  /// Each gives the one view with this description. Descriptors are copied without counting, so it lives as
  /// long as the cache.
  core::ShaderView* shaderView(const core::ShaderViewDesc& desc);
  core::UnorderedView* unorderedView(const core::ShaderViewDesc& desc,
                                     std::shared_ptr<core::Resource> counter = nullptr,
                                     uint32_t counterOffset = 0);

  /// A raw view of a range of this buffer, or a structured one if `stride` is not 0. Null if the range holds
  /// no whole element. Keep the cache for as long as the view.
  RootDescriptor rootDescriptor(core::DescriptorKind kind, const core::BufferRange& range, uint32_t stride);

  /// For Device::retire, which can thus chain caches without allocating.
  std::shared_ptr<ViewCache> nextStranded;

 private:
  struct CountedView {
    core::UnorderedView view;
    std::shared_ptr<core::Resource> counter;
  };
  template <typename View>
  using Map = std::unordered_map<Hash, View, Hash::Hasher>;

  /// Root descriptors that no list keeps are dropped when there are this many, or twice as many as were in
  /// use the last time.
  static constexpr size_t kLeastRootLimit = 4096;

  core::Device& device_;
  std::shared_ptr<core::Resource> resource_;
  std::mutex mutex_;
  Map<std::shared_ptr<core::ShaderView>> shaderViews_;
  Map<CountedView> unorderedViews_;
  Map<RootDescriptor> rootDescriptors_;
  size_t rootLimit_ = kLeastRootLimit;
};

}  // namespace weft::d3d12
