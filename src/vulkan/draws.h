// Recording draws, with the state that differs from the draw before.
#pragma once

#include "core/commands.h"
#include "vulkan/descriptors.h"
#include "vulkan/pipeline.h"
#include "vulkan/recorder.h"

namespace weft::vulkan {

class Pass;
class Queries;
class Transfers;

/// State is bound afresh in each pass, so anything may come between two passes.
class Draws {
 public:
  Draws(Transfers& transfers, Queries& queries, Pass& pass, std::shared_mutex& descriptorsMutex);

  void run(const core::Draw& draw);
  void run(const core::DrawIndirect& draw);
  void run(const core::DrawAuto& draw);

  /// Goes on with a series whose item before `first` was the last draw, for as long as nothing changes but
  /// arguments and constant buffers. Returns the first item that it has left undone.
  size_t continueSeries(const core::DrawSeries& series, size_t first);

  /// Call when the lists of earlier draws may have gone, or their descriptors have changed.
  void forgetLists();

 private:
  /// Ends the pass, and copies `count` indices from `first` on. Those that the view lacks are 0 (§8.19.2).
  Scratch copyIndices(const core::IndexBufferView& view, uint32_t first, uint32_t count);
  void bindIndices(VkBuffer buffer, VkDeviceSize offset, core::Format format);

  /// Every draw lies between these two.
  VkCommandBuffer prepare(const core::DrawState& state);
  void conclude(const core::DrawState& state);

  void apply(const core::DrawState& state);
  void applyFixedState(const core::DrawState& state, bool all);
  void bindVertices(const core::DrawState& state);

  Transfers& transfers_;
  Recorder& recorder_;
  Queries& queries_;
  Pass& pass_;
  Descriptors descriptors_;

  const core::DrawState* last_ = nullptr;  ///< What is bound, if a pass is open.
  GraphicsPipeline::Compiled compiled_;
  bool streamsOut_ = false;
  bool rasterizes_ = true;
  bool alone_ = false;  ///< The draw has a pass to itself, since it writes memory or has no use for targets.

  struct IndexBinding {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    core::Format format = core::Format::Unknown;
    bool operator==(const IndexBinding&) const = default;
  };
  IndexBinding indices_;
};

}  // namespace weft::vulkan
