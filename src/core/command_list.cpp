// Recording draws and their state. A setter compares before it validates, so that repeating state is cheap.
#include "core/command_list.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/load_alone.h"
#include "base/prefetch.h"
#include "core/checks.h"
#include "core/pipeline.h"

namespace weft::core {
namespace {

constexpr RenderTargets kNoTargets;

BufferRange checkedRange(const BufferRange& range) {
  if (range.buffer != nullptr && range.buffer->desc().dimension != Dimension::Buffer) {
    failInvalid("Vertices and indices must be in a buffer, but the resource is a texture.");
  }
  return cutToBuffer(range);
}

bool overlap(const TargetView& a, const TargetView& b) {
  if (a.resource == b.resource && a.elementCount != 0) {
    const auto end = [](const TargetView& view) {
      return view.byteOffset + view.elementCount * format::info(view.format).blockBytes;
    };
    return a.byteOffset < end(b) && b.byteOffset < end(a);
  }
  return a.resource == b.resource && a.mip == b.mip && a.firstSlice < b.firstSlice + b.sliceCount &&
         b.firstSlice < a.firstSlice + a.sliceCount;
}

/// The targets, with every empty slot in its default state.
RenderTargets checkedTargets(const RenderTargets& targets) {
  RenderTargets checked;
  for (uint32_t slot = 0; slot < kMaxRenderTargets; ++slot) {
    const TargetView& view = targets.colors[slot];
    if (view.resource == nullptr) continue;
    validateRenderTarget(view);
    for (uint32_t earlier = 0; earlier < slot; ++earlier) {
      if (!overlap(checked.colors[earlier], view)) continue;
      failInvalid("Render targets {} and {} share a subresource, but must be distinct.", earlier, slot);
    }
    checked.colors[slot] = view;
  }
  if (targets.depthStencil.resource != nullptr) {
    validateDepthStencil(targets.depthStencil);
    checked.depthStencil = targets.depthStencil;
  }
  return checked;
}

void checkSamples(const GraphicsPipelineDesc& pipeline, const TargetView& view) {
  if (view.resource == nullptr || view.resource->desc().sampleCount == pipeline.sampleCount) return;
  failInvalid("The {} target has a sample count of {}, but the pipeline was made for {}.",
              format::info(view.format).name, view.resource->desc().sampleCount, pipeline.sampleCount);
}

void checkFormats(const GraphicsPipelineDesc& pipeline, const RenderTargets& targets) {
  for (uint32_t slot = 0; slot < kMaxRenderTargets; ++slot) {
    if (targets.colors[slot].format == pipeline.targetFormats[slot]) continue;
    failInvalid("Render target {} has the format {}, but the pipeline was made for {}.", slot,
                format::info(targets.colors[slot].format).name,
                format::info(pipeline.targetFormats[slot]).name);
  }
  if (targets.depthStencil.format != pipeline.depthFormat) {
    failInvalid("The depth-stencil target has the format {}, but the pipeline was made for {}.",
                format::info(targets.depthStencil.format).name, format::info(pipeline.depthFormat).name);
  }
  for (const TargetView& view : targets.colors) checkSamples(pipeline, view);
  checkSamples(pipeline, targets.depthStencil);
}

/// Samples write "no scissor" as (0, 0, LONG_MAX, LONG_MAX), which is empty where `long` has 64 bits.
void warnOfLongMax(const Rect& scissor) {
  static std::atomic_flag warned;
  if (scissor != Rect{0, 0, -1, -1} || warned.test_and_set()) return;
  report("RSSetScissorRects",
         "The rectangle ends at (-1, -1), so nothing is drawn. If that was LONG_MAX, write INT_MAX.");
}

void validate(const IndirectArguments& arguments, uint32_t recordBytes) {
  const uint32_t count = arguments.maxCount;
  checkBuffer("The list of indirect arguments", arguments.records,
              count == 0 ? 0 : uint64_t{count - 1} * arguments.stride + recordBytes);
  if (arguments.count.buffer != nullptr) checkBuffer("The indirect count", arguments.count, sizeof(uint32_t));
}

void validate(const Query& query) {
  checkEnum("The query's type", query.type, QueryType::Occlusion, QueryType::AnyStreamOverflow);
  checkRange("The query's stream", query.stream, 0, kMaxStreams - 1);
  checkBuffer("The query's result", query.result, resultBytes(query.type));
}

template <typename T>
bool same(std::span<const T> a, std::span<const T> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

template <typename T>
void CommandList::change(T& field, const T& value) {
  if (field == value) return;
  field = value;
  snapshot_ = nullptr;
}

void CommandList::reset() {
  arena_.reset();
  commands_.clear();
  state_ = {};
  snapshot_ = nullptr;
  stateChecked_ = false;
  vertexBuffers_ = {};
  tables_ = {};
  varied_.reset();
  joinedDraws_ = 0;
  computePipeline_ = nullptr;
  computeTables_ = {};
}

void CommandList::setPipeline(const GraphicsPipeline* pipeline) {
  if (pipeline != state_.pipeline) stateChecked_ = false;
  change(state_.pipeline, pipeline);
}

void CommandList::setRenderTargets(const RenderTargets& targets) {
  if (state_.targets != nullptr && *state_.targets == targets) return;
  state_.targets = arena_.create(checkedTargets(targets));
  snapshot_ = nullptr;
  stateChecked_ = false;
}

void CommandList::setViewports(std::span<const Viewport> viewports) {
  if (same(viewports, state_.viewports)) return;
  checkRange("The number of viewports", viewports.size(), 0, kMaxViewports);
  for (const Viewport& viewport : viewports) validate(viewport);
  state_.viewports = arena_.copy(viewports);
  snapshot_ = nullptr;
}

void CommandList::setScissors(std::span<const Rect> scissors) {
  if (same(scissors, state_.scissors)) return;
  checkRange("The number of scissor rectangles", scissors.size(), 0, kMaxViewports);
  for (const Rect& scissor : scissors) warnOfLongMax(scissor);
  state_.scissors = arena_.copy(scissors);
  snapshot_ = nullptr;
}

void CommandList::setTopology(Topology topology) {
  if (topology == state_.topology) return;
  validate(topology);
  stateChecked_ = false;
  change(state_.topology, topology);
}

void CommandList::setVertexBuffers(uint32_t firstSlot, std::span<const VertexBufferView> views) {
  checkRange("The end of the vertex buffer slots", firstSlot + views.size(), 0, kMaxVertexBuffers);
  for (const VertexBufferView& view : views) {
    if (checkedRange(view.range).buffer != nullptr) {
      checkRange("A vertex buffer's stride", view.stride, 0, kMaxVertexStride);
    }
  }
  for (size_t i = 0; i < views.size(); ++i) {
    const size_t slot = firstSlot + i;
    const VertexBufferView view = {cutToBuffer(views[i].range),
                                   views[i].range.buffer != nullptr ? views[i].stride : 0};
    if (view == vertexBuffers_[slot]) continue;
    vertexBuffers_[slot] = view;
    if (slot >= state_.vertexBuffers.size()) continue;
    state_.vertexBuffers = {};
    snapshot_ = nullptr;
  }
}

void CommandList::setIndexBuffer(const IndexBufferView& view) {
  if (view == state_.indexBuffer) return;
  if (view.range.buffer == nullptr) return change(state_.indexBuffer, {});
  checkFormat(view.format, format::Capability::IndexBuffer, "for indices; use R16_UINT or R32_UINT");
  change(state_.indexBuffer, {checkedRange(view.range), view.format});
}

void CommandList::setStreamOutputs(std::span<const StreamOutputView> views) {
  if (same(views, state_.streamOutputs)) return;
  checkRange("The number of stream output buffers", views.size(), 0, kMaxStreams);
  const std::span<StreamOutputView> copies = arena_.copy(views);
  for (StreamOutputView& view : copies) {
    if (view.range.buffer == nullptr) {
      view = {};
      continue;
    }
    checkBuffer("Stream output", view.range, 0);
    checkBuffer("The count of streamed bytes", view.filled, sizeof(uint32_t));
    view.range = cutToBuffer(view.range);
  }
  state_.streamOutputs = copies;
  snapshot_ = nullptr;
}

void CommandList::setBlendConstant(const std::array<float, 4>& constant) {
  change(state_.blendConstant, constant);
}

void CommandList::setStencilReference(uint8_t reference) { change(state_.stencilReference, reference); }

inline bool CommandList::vary(uint32_t table) {
  if (!varied_) varied_ = {table, table};
  auto& [first, second] = *varied_;
  if (first == second) second = table;
  return first == table || second == table;
}

void CommandList::setTable(uint32_t index, DescriptorTable table) {
  checkRange("The descriptor table's index", index, 0, kMaxTables - 1);
  if (table.descriptors == nullptr) table.count = 0;
  if (table == tables_[index]) return;
  tables_[index] = table;
  if (index >= state_.tables.size()) return;
  if (allowsSeries_ && vary(index)) return;
  state_.tables = {};
  snapshot_ = nullptr;
}

std::span<Descriptor> CommandList::allocateDescriptors(uint32_t count) {
  auto* descriptors = arena_.allocate<Descriptor>(count);
  std::uninitialized_fill_n(descriptors, count, Descriptor());
  return {descriptors, count};
}

std::span<Descriptor> CommandList::allocateTable(uint32_t index, uint32_t count) {
  const std::span<Descriptor> descriptors = allocateDescriptors(count);
  setTable(index, {descriptors.data(), count});
  return descriptors;
}

const DrawState* CommandList::snapshot() {
  if (std::exchange(varied_, std::nullopt)) {
    state_.tables = {};
  } else if (snapshot_ != nullptr) {
    return snapshot_;
  }
  snapshot_ = nullptr;
  if (state_.pipeline == nullptr) failInvalid("No pipeline is set, but drawing needs one.");
  const GraphicsPipeline& pipeline = *state_.pipeline;
  if (state_.targets == nullptr) state_.targets = &kNoTargets;
  if (!stateChecked_) {
    validate(pipeline.desc(), state_.topology);
    checkFormats(pipeline.desc(), *state_.targets);
    stateChecked_ = true;
  }

  if (const size_t count = pipeline.vertexSlotCount(); count != state_.vertexBuffers.size()) {
    state_.vertexBuffers = arena_.copy<VertexBufferView>({vertexBuffers_.data(), count});
  }
  if (const size_t count = pipeline.desc().bindings->tables.size(); count != state_.tables.size()) {
    state_.tables = arena_.copy<DescriptorTable>({tables_.data(), count});
  }
  snapshot_ = arena_.create(state_);
  prefetchLaterRecord<Intent::Write>(snapshot_);
  return snapshot_;
}

void CommandList::draw(const DrawArguments& arguments) {
  if (arguments.count == 0 || arguments.instanceCount == 0) return;
  if (snapshot_ != nullptr && varied_) {
    drawInSeries(*varied_, arguments);
  } else {
    commands_.emplace_back(Draw{snapshot(), arguments});
  }
}

void CommandList::drawInSeries(const DrawSeries::Places& places, const DrawArguments& arguments) {
  constexpr size_t kFirstCapacity = 4;
  constexpr size_t kMaxCapacity = 256;
  auto* series = commands_.empty() ? nullptr : std::get_if<DrawSeries>(&commands_.back());
  const bool continues =
      series != nullptr && series->state == snapshot_ && series->places[1] == loadAlone(places[1]);
  if (continues && series->items.size() < seriesCapacity_) {
    ++joinedDraws_;
  } else {
    const size_t capacity = continues ? std::min(2 * seriesCapacity_, kMaxCapacity) : kFirstCapacity;
    const std::span items(arena_.allocate<DrawSeries::Item>(capacity), 0);
    series = &std::get<DrawSeries>(commands_.emplace_back(DrawSeries{snapshot_, places, items}));
    seriesCapacity_ = capacity;
  }
  series->items = {series->items.data(), series->items.size() + 1};
  auto* item = new (&series->items.back()) DrawSeries::Item;
  for (size_t i = 0; i < places.size(); ++i) {
    const DescriptorTable& table = tables_[places[i]];
    item->tables[i] = {loadAlone(table.descriptors), loadAlone(table.count)};
  }
  item->arguments = {loadAlone(arguments.indexed),       loadAlone(arguments.count),
                     loadAlone(arguments.first),         loadAlone(arguments.baseVertex),
                     loadAlone(arguments.instanceCount), loadAlone(arguments.firstInstance)};
}

void CommandList::drawIndirect(bool indexed, const IndirectArguments& arguments) {
  validate(arguments, (indexed ? 5 : 4) * sizeof(uint32_t));
  commands_.emplace_back(DrawIndirect{snapshot(), indexed, arguments});
}

void CommandList::drawAuto(const BufferRange& filled) {
  checkBuffer("The count of streamed bytes", filled, sizeof(uint32_t));
  const auto& [range, stride] = vertexBuffers_[0];
  if (stride != 0) commands_.emplace_back(DrawAuto{snapshot(), filled, range.offset, stride});
}

void CommandList::setComputeTable(uint32_t index, DescriptorTable table) {
  checkRange("The descriptor table's index", index, 0, kMaxTables - 1);
  computeTables_[index] = table.descriptors != nullptr ? table : DescriptorTable();
}

std::span<Descriptor> CommandList::allocateComputeTable(uint32_t index, uint32_t count) {
  const std::span<Descriptor> descriptors = allocateDescriptors(count);
  setComputeTable(index, {descriptors.data(), count});
  return descriptors;
}

Dispatch CommandList::dispatchState() {
  if (computePipeline_ == nullptr) failInvalid("No compute pipeline is set, but a dispatch needs one.");
  return {computePipeline_,
          arena_.copy<DescriptorTable>({computeTables_.data(), computePipeline_->layout().tables.size()})};
}

void CommandList::dispatch(const std::array<uint32_t, 3>& groups) {
  for (const uint32_t count : groups) checkRange("A number of thread groups", count, 0, kMaxGroupsPerAxis);
  if (std::ranges::count(groups, 0U) != 0) return;
  Dispatch command = dispatchState();
  command.groups = groups;
  commands_.emplace_back(command);
}

void CommandList::dispatchIndirect(const IndirectArguments& arguments) {
  validate(arguments, sizeof(Dispatch::groups));
  commands_.emplace_back(DispatchIndirect{dispatchState(), arguments});
}

void CommandList::generate(const CommandGenerator& generator, const IndirectArguments& arguments,
                           uint32_t recordBytes) {
  validate(arguments, recordBytes);
  commands_.emplace_back(Generated{&generator, arguments});
}

void CommandList::beginQuery(const Query& query) {
  validate(query);
  if (query.type == QueryType::Timestamp) failInvalid("A timestamp query has no beginning; only end it.");
  commands_.emplace_back(BeginQuery{query});
}

void CommandList::endQuery(const Query& query) {
  validate(query);
  commands_.emplace_back(EndQuery{query});
}

void CommandList::setPredicate(const SetPredicate& predicate) {
  if (predicate.value.buffer != nullptr) checkBuffer("The predicate", predicate.value, sizeof(uint64_t));
  commands_.emplace_back(predicate);
}

}  // namespace weft::core
