// A list shares what has not changed between its draws, so most comparisons here are of pointers.
#include "vulkan/draws.h"

#include <algorithm>
#include <utility>

#include "base/bits.h"
#include "base/prefetch.h"
#include "core/draw_rules.h"
#include "core/state_changes.h"
#include "vulkan/indirect.h"
#include "vulkan/pass.h"
#include "vulkan/pipeline_state.h"
#include "vulkan/queries.h"
#include "vulkan/resource.h"
#include "vulkan/stream_output.h"
#include "vulkan/transfer/transfer.h"

namespace weft::vulkan {
namespace {

using core::identical;
using core::indexCount;
using core::indexShift;

/// Enough that the copy has a buffer to itself, past whose end robust access reads zeros too.
constexpr uint32_t kMaxPaddingIndices = 1U << 18;

constexpr size_t kItemsPerPrefetch = 8;

/// Whether Vulkan can bind the view as it is.
bool isBindable(const core::IndexBufferView& view) {
  return indexCount(view) != 0 && (view.range.offset & lowBits(indexShift(view))) == 0;
}

/// Vulkan bounds indices only by their buffer, and upload memory goes on with other data after the view. In
/// device memory, where a copy for each draw would cost too much, the rest of the buffer stays readable.
bool endsInsideUpload(const core::BufferRange& range) {
  const core::ResourceDesc& buffer = range.buffer->desc();
  return buffer.memory == core::Memory::Upload && range.offset + range.size < buffer.width;
}

bool streamsOut(const core::GraphicsPipeline& pipeline) {
  return !pipeline.desc().streamOutput.elements.empty();
}

}  // namespace

Draws::Draws(Transfers& transfers, Queries& queries, Pass& pass, std::shared_mutex& descriptorsMutex)
    : transfers_(transfers),
      recorder_(transfers.recorder()),
      queries_(queries),
      pass_(pass),
      descriptors_(recorder_, VK_PIPELINE_BIND_POINT_GRAPHICS, descriptorsMutex) {}

void Draws::forgetLists() {
  last_ = nullptr;
  descriptors_.forgetTables();
}

inline VkCommandBuffer Draws::prepare(const core::DrawState& state) {
  if (last_ == nullptr || !pass_.isOpen() || !core::sameFixedState(state, *last_) ||
      state.indexBuffer.format != last_->indexBuffer.format) {
    apply(state);
  } else if (!identical(state.tables, last_->tables)) {
    descriptors_.bind(GraphicsPipeline::from(*state.pipeline).vulkanLayout(), state.tables);
  }
  last_ = &state;
  queries_.resume();
  if (streamsOut_) beginStreamOutput(recorder_, state);
  return recorder_.commands();
}

inline void Draws::conclude(const core::DrawState& state) {
  if (!alone_) return;
  if (streamsOut_) endStreamOutput(recorder_, state);
  pass_.end();
}

inline void Draws::bindIndices(VkBuffer buffer, VkDeviceSize offset, core::Format format) {
  const IndexBinding wanted = {buffer, offset, format};
  if (wanted == indices_) return;
  indices_ = wanted;
  vkCmdBindIndexBuffer(recorder_.commands(), buffer, offset,
                       format == core::Format::R16Uint ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
}

Scratch Draws::copyIndices(const core::IndexBufferView& view, uint32_t first, uint32_t count) {
  const uint32_t shift = indexShift(view);
  core::HeldIndices held = core::heldIndices(view, first, count);
  // The zeros before a wrap could fill 4 GiB.
  if (held.skipped > kMaxPaddingIndices) held = {};
  const uint64_t padded = uint64_t{held.skipped} + held.count + kMaxPaddingIndices;
  const VkDeviceSize bytes = std::min<uint64_t>(count, padded) << shift;
  pass_.end();
  const Scratch copy = recorder_.deviceScratch(alignUp(bytes, sizeof(uint32_t)));
  vkCmdFillBuffer(recorder_.commands(), copy.buffer, copy.offset, copy.size, 0);
  if (held.count == 0) return copy;
  pass_.flush();
  const VkBufferCopy region = {view.range.offset + (held.first << shift),
                               copy.offset + (held.skipped << shift), held.count << shift};
  vkCmdCopyBuffer(recorder_.commandsAfterBarrier(), bufferOf(view.range), copy.buffer, 1, &region);
  return copy;
}

void Draws::run(const core::Draw& draw) {
  const core::DrawState& state = *draw.state;
  const core::DrawArguments& given = draw.arguments;
  const core::IndexBufferView& view = state.indexBuffer;
  if (!given.indexed) {
    vkCmdDraw(prepare(state), given.count, given.instanceCount, given.first, given.firstInstance);
    return conclude(state);
  }
  const bool inPlace = isBindable(view) && uint64_t{given.first} + given.count <= indexCount(view);
  const Scratch indices = inPlace ? Scratch{bufferOf(view.range), view.range.offset}
                                  : copyIndices(view, given.first, given.count);
  VkCommandBuffer commands = prepare(state);
  bindIndices(indices.buffer, indices.offset, view.format);
  vkCmdDrawIndexed(commands, given.count, given.instanceCount, inPlace ? given.first : 0, given.baseVertex,
                   given.firstInstance);
  conclude(state);
}

size_t Draws::continueSeries(const core::DrawSeries& series, size_t first) {
  const size_t end = series.items.size();
  if (first == end || last_ == nullptr || !pass_.isOpen()) return first;
  const Layout& layout = GraphicsPipeline::from(*last_->pipeline).vulkanLayout();
  const auto& tablesBefore = series.items[first - 1].tables;
  const std::array fillsSets = {layout.fillsSets(series.places[0]), layout.fillsSets(series.places[1])};
  const auto changesSets = [&](const core::DrawSeries::Item& item) {
    return (fillsSets[0] && item.tables[0] != tablesBefore[0]) ||
           (fillsSets[1] && item.tables[1] != tablesBefore[1]);
  };
  if (changesSets(series.items[first])) return first;

  const core::IndexBufferView& view = last_->indexBuffer;
  const bool bound =
      isBindable(view) && indices_ == IndexBinding{bufferOf(view.range), view.range.offset, view.format};
  const uint32_t boundIndices = bound ? indexCount(view) : 0;
  const Descriptors::Varied varied = descriptors_.variedBy(series);
  VkCommandBuffer commands = recorder_.commands();
  for (size_t i = first; i < end; ++i) {
    const core::DrawSeries::Item& item = series.items[i];
    if (i % kItemsPerPrefetch == 1) {
      prefetchLaterRecord<Intent::Read>(&item);
      prefetchLaterRecord<Intent::Read>(item.tables[0].descriptors);
    }
    const core::DrawArguments& given = item.arguments;
    if (changesSets(item) || (given.indexed && uint64_t{given.first} + given.count > boundIndices)) return i;
    descriptors_.push(varied, item);
    if (given.indexed) {
      vkCmdDrawIndexed(commands, given.count, given.instanceCount, given.first, given.baseVertex,
                       given.firstInstance);
    } else {
      vkCmdDraw(commands, given.count, given.instanceCount, given.first, given.firstInstance);
    }
  }
  return end;
}

void Draws::run(const core::DrawIndirect& draw) {
  const core::DrawState& state = *draw.state;
  const core::IndexBufferView& view = state.indexBuffer;
  Scratch indices = {bufferOf(view.range), view.range.offset};
  if (draw.indexed && (!isBindable(view) || endsInsideUpload(view.range)))
    indices = copyIndices(view, 0, UINT32_MAX);
  VkCommandBuffer commands = prepare(state);
  if (draw.indexed) bindIndices(indices.buffer, indices.offset, view.format);
  drawIndirect(commands, draw);
  conclude(state);
}

void Draws::run(const core::DrawAuto& draw) {
  pass_.flush();
  const PreparedRecords records = vulkan::prepare(transfers_, draw);
  vkCmdDrawIndirect(prepare(*draw.state), records.buffer, records.offset, records.count,
                    sizeof(VkDrawIndirectCommand));
  conclude(*draw.state);
}

void Draws::apply(const core::DrawState& state) {
  bool all = last_ == nullptr || !pass_.isOpen();
  if (all || state.pipeline != last_->pipeline || state.targets != last_->targets ||
      state.topology != last_->topology || !identical(state.viewports, last_->viewports)) {
    streamsOut_ = streamsOut(*state.pipeline);
    rasterizes_ = rasterizes(state.pipeline->desc(), state.topology);
    alone_ = streamsOut_ || !rasterizes_ || state.pipeline->hasUnorderedAccess();
    if (alone_ || !pass_.suits(state)) {
      pass_.begin(state, rasterizes_);
      all = true;
    }
  }
  if (all) {
    descriptors_.forgetBindings();
    indices_ = {};
    compiled_ = {};
  }
  applyFixedState(state, all);
  if (all || state.pipeline != last_->pipeline || !identical(state.tables, last_->tables))
    descriptors_.bind(GraphicsPipeline::from(*state.pipeline).vulkanLayout(), state.tables);
}

inline void Draws::applyFixedState(const core::DrawState& state, bool all) {
  VkCommandBuffer commands = recorder_.commands();
  const GraphicsPipeline& pipeline = GraphicsPipeline::from(*state.pipeline);
  const bool newPipeline = all || state.pipeline != last_->pipeline;
  const bool newVertices = all || !identical(state.vertexBuffers, last_->vertexBuffers);
  if (newPipeline || newVertices || state.topology != last_->topology ||
      state.indexBuffer.format != last_->indexBuffer.format) {
    const GraphicsPipeline::Compiled before = std::exchange(compiled_, pipeline.compiled(state));
    const bool rebound = compiled_.handle != before.handle;
    if (rebound) vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, compiled_.handle);
    if (newVertices || compiled_.dynamicStrides != before.dynamicStrides) bindVertices(state);
  }

  const auto sameClipping = [&](const GraphicsPipeline& other) {
    return other.viewportCount() == pipeline.viewportCount() &&
           other.desc().rasterizer.scissor == pipeline.desc().rasterizer.scissor;
  };
  if (all || !identical(state.viewports, last_->viewports) || !identical(state.scissors, last_->scissors) ||
      (newPipeline && !sameClipping(GraphicsPipeline::from(*last_->pipeline))))
    setViewports(commands, recorder_.gpu(), state, pass_.area());
  if (!rasterizes_) return;
  if (all || state.blendConstant != last_->blendConstant)
    vkCmdSetBlendConstants(commands, state.blendConstant.data());
  if (all || state.stencilReference != last_->stencilReference)
    vkCmdSetStencilReference(commands, VK_STENCIL_FACE_FRONT_AND_BACK, state.stencilReference);
}

void Draws::bindVertices(const core::DrawState& state) {
  // Dynamic strides must be set even for a pipeline that reads no buffer.
  static constexpr core::VertexBufferView kNone[1];
  const std::span<const core::VertexBufferView> views =
      state.vertexBuffers.empty() ? kNone : state.vertexBuffers;
  std::array<VkBuffer, core::kMaxVertexBuffers> buffers;
  std::array<VkDeviceSize, core::kMaxVertexBuffers> offsets;
  std::array<VkDeviceSize, core::kMaxVertexBuffers> sizes;
  std::array<VkDeviceSize, core::kMaxVertexBuffers> strides;
  for (size_t slot = 0; slot < views.size(); ++slot) {
    const auto& [range, stride] = views[slot];
    const bool empty = range.size == 0;
    buffers[slot] = empty ? VK_NULL_HANDLE : bufferOf(range);
    offsets[slot] = empty ? 0 : range.offset;
    sizes[slot] = range.size;
    strides[slot] = empty ? 0 : stride;
  }
  vkCmdBindVertexBuffers2(recorder_.commands(), 0, views.size(), buffers.data(), offsets.data(), sizes.data(),
                          compiled_.dynamicStrides ? strides.data() : nullptr);
}

}  // namespace weft::vulkan
