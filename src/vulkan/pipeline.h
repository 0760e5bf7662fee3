// Core pipelines as VkPipelines.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>

#include "core/commands.h"
#include "vulkan/api.h"

namespace weft::vulkan {

class Gpu;
class Layout;

/// What Vulkan compiles into a pipeline, but Direct3D leaves to the draw.
struct Variant {
  core::Topology topology = core::Topology::Undefined;
  bool restarts = false;
  bool readOnlyDepth = false;
  bool readOnlyStencil = false;
  uint32_t layerCount = 0;  ///< 0 unless a shader chooses the layer.
  uint32_t emptySlots = 0;  ///< Bit n is set if vertex buffer n is read, but not bound.
  /// A stride that is shorter than its elements cannot be dynamic, and then none is.
  bool fixedStrides = false;
  std::array<uint16_t, core::kMaxVertexBuffers> strides = {};
  bool operator==(const Variant&) const = default;
};

/// It draws in a rendering that has `colorAttachmentCount()` colour attachments, null where the format is
/// Unknown, and a depth and a stencil attachment just where the depth format has that aspect.
///
/// These are dynamic in every pipeline, and so outlast a change of pipeline: viewports and scissors with
/// their count, blend constants and the stencil reference. Vertex binding n is slot n.
class GraphicsPipeline final : public core::GraphicsPipeline {
 public:
  struct Compiled {
    VkPipeline handle = VK_NULL_HANDLE;
    /// Whether vkCmdBindVertexBuffers2 is given strides. Bind the buffers again when this changes.
    bool dynamicStrides = true;
  };

  /// Throws Error for what the GPU cannot do.
  GraphicsPipeline(Gpu& gpu, core::GraphicsPipelineDesc desc);
  ~GraphicsPipeline() override;

  static const GraphicsPipeline& from(const core::GraphicsPipeline& pipeline) {
    return static_cast<const GraphicsPipeline&>(pipeline);
  }

  const Layout& vulkanLayout() const { return *layout_; }
  uint32_t colorAttachmentCount() const;
  /// 1, or kMaxViewports if a shader chooses among them.
  uint32_t viewportCount() const { return viewportCount_; }

  /// Depends on the state's topology, targets, index format, and which vertex buffers are bound with what
  /// strides. Thread-safe, and cheap but for the first time, when it compiles and may throw Error.
  Compiled compiled(const core::DrawState& state) const;

 private:
  struct Entry;

  Variant variantOf(const core::DrawState& state) const;
  const Entry* find(const Variant& variant) const;

  Gpu& gpu_;
  std::shared_ptr<const Layout> layout_;
  uint32_t viewportCount_ = 1;
  bool choosesLayer_ = false;
  /// Where each slot's last element ends; 0 for one that is not read.
  std::array<uint16_t, core::kMaxVertexBuffers> extents_ = {};
  mutable std::mutex compiling_;
  mutable std::atomic<const Entry*> newest_ = nullptr;
};

class ComputePipeline final : public core::ComputePipeline {
 public:
  ComputePipeline(Gpu& gpu, core::ComputePipelineDesc desc);
  ~ComputePipeline() override;

  static const ComputePipeline& from(const core::ComputePipeline& pipeline) {
    return static_cast<const ComputePipeline&>(pipeline);
  }

  const Layout& vulkanLayout() const { return *layout_; }
  VkPipeline handle() const { return handle_; }

 private:
  Gpu& gpu_;
  std::shared_ptr<const Layout> layout_;
  VkPipeline handle_ = VK_NULL_HANDLE;
};

/// Sets the viewports and scissors, in a rendering whose area is `area`. They depend on the state's own, and
/// on its pipeline's `viewportCount()` and `rasterizer.scissor`.
void setViewports(VkCommandBuffer commands, const Gpu& gpu, const core::DrawState& state, VkExtent2D area);

}  // namespace weft::vulkan
