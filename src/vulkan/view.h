// The descriptors through which a shader's declaration sees a view. One that does not suit it is null.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "core/view.h"
#include "shader/program.h"
#include "vulkan/buffer_views.h"
#include "vulkan/resource.h"
#include "vulkan/spirv/slots.h"

namespace weft::vulkan {

/// Thread-safe. Its handles belong to the resource, or to the BufferViews that it is given.
class ShaderView final : public core::ShaderView {
 public:
  /// Throws NotImplemented for a view that the GPU cannot give.
  ShaderView(core::Resource& resource, const core::ShaderViewDesc& desc);

  static const ShaderView& from(const core::ShaderView& view) { return static_cast<const ShaderView&>(view); }

  /// The resource, or null if it has died, as it may have under an unused entry of a descriptor heap.
  std::shared_ptr<Resource> retain() const { return owner_.lock(); }

  // Each is null if the declared shape or type does not suit the view, or the resource has died.
  VkImageView imageView(const shader::ResourceDeclaration& declaration, bool compared) const;
  VkBufferView bufferView(const shader::ResourceDeclaration& declaration, BufferViews& views) const;

  /// `compared` is whether the shader samples it with a comparison.
  bool hasStandIn(bool compared) const { return standIn_ != nullptr || (compared && comparedAsDepth_); }
  /// The image view's swizzle.
  const VkComponentMapping& components() const { return components_; }
  /// The image view's format, or undefined for a buffer.
  VkFormat imageFormat() const { return standIn_ ? standIn_->imageFormat() : key_.format; }

 private:
  void describeImage(const Image& image);

  std::weak_ptr<Resource> owner_;
  std::unique_ptr<ShaderView> standIn_;  ///< If there is one, it gives the handles.
  VkComponentMapping components_{};
  Image::ViewKey key_;
  uint32_t samples_ = 1;
  bool comparedAsDepth_ = false;
  // The view as it describes itself, made at first use.
  mutable std::atomic<VkImageView> image_ = VK_NULL_HANDLE;
  mutable std::atomic<VkBufferView> buffer_ = VK_NULL_HANDLE;
};

// The same for an unordered access view.
VkImageView storageImageView(const core::UnorderedView& view, const shader::ResourceDeclaration& declaration,
                             const spirv::Slot& slot);
VkBufferView storageBufferView(const core::UnorderedView& view,
                               const shader::ResourceDeclaration& declaration, const spirv::Slot& slot,
                               BufferViews& views);
/// One word of R32_UINT, or null if the view has no counter.
VkBufferView counterView(const core::UnorderedView& view, BufferViews& views);

}  // namespace weft::vulkan
