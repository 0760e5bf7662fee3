// Tracking root arguments, and choosing a pipeline for each draw and dispatch.
#include "api/d3d12/command_state.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "api/d3d12/descriptor_heap.h"
#include "base/load_alone.h"

namespace weft::d3d12 {
namespace {

using shader::RootParameterType;

constexpr uint32_t kMaxConstantBufferBytes = core::kMaxConstantBufferVectors * 4 * sizeof(float);

uint64_t bit(uint32_t index) { return uint64_t{1} << index; }

core::BufferRange copyFresh(const core::BufferRange& range) {
  return {loadAlone(range.buffer), loadAlone(range.offset), loadAlone(range.size)};
}

D3D12_PRIMITIVE_TOPOLOGY_TYPE typeOf(core::Topology topology) {
  using enum core::Topology;
  if (core::controlPointCount(topology) != 0) return D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
  switch (topology) {
    case PointList: return D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT;
    case LineList:
    case LineStrip:
    case LineListAdjacency:
    case LineStripAdjacency: return D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE;
    default: return D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
  }
}

std::optional<TargetSetup> setupOf(const core::RenderTargets& targets) {
  TargetSetup setup;
  const core::Resource* any = nullptr;
  if (const core::TargetView& view = targets.depthStencil; view.resource) {
    setup = {
        .depth = view.format, .readOnlyDepth = view.readOnlyDepth, .readOnlyStencil = view.readOnlyStencil};
    any = view.resource;
  }
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    if (!targets.colors[slot].resource) continue;
    setup.colors[slot] = targets.colors[slot].format;
    any = targets.colors[slot].resource;
  }
  if (!any) return {};
  setup.sampleCount = any->desc().sampleCount;
  return setup;
}

void checkRootSignature(BindPoint point, const RootLayout* given, const RootLayout& needed) {
  const bool draws = point == BindPoint::Graphics;
  if (given) {
    if (given->matches(needed)) return;
    debug::refuse(draws ? kOtherDrawRoot : kOtherDispatchRoot,
                  "The {} that is set is not the one that the pipeline state was made with. Set that {}.",
                  given->name(), needed.name());
  }
  if (needed.bindings()->tables.empty()) return;
  debug::refuse(
      draws ? kNoDrawRoot : kNoDispatchRoot, "No root signature is set; call {}.",
      draws ? "SetGraphicsRootSignature before drawing" : "SetComputeRootSignature before dispatching");
}

/// What to do about a table's handle that is not in the heap that is set. `heap` is the one that it points
/// at.
std::string adviceOnTable(const DescriptorHeap* heap, bool samplers, const BoundHeaps& heaps) {
  const DescriptorStore* bound = samplers ? heaps.samplers : heaps.views;
  if (!heap || heap->store().get() == bound || !heap->shaderVisible())
    return "Add a number of increments to GetGPUDescriptorHandleForHeapStart of a shader-visible heap.";
  const std::string name = label("heap", heap->watched().get());
  if (samplers != (heap->type() == D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER))
    return fmt::format("It is in a {} of the other type; correct the handle or the parameter's number.",
                       name);
  if (!bound)
    return fmt::format("This list has set none; call SetDescriptorHeaps with the handle's {} first.", name);
  return fmt::format(
      "It is in a second {}, but tables can come from only one of each type; copy the descriptors into one.",
      name);
}

}  // namespace

void RootArguments::setLayout(const RootLayout* layout) {
  if (layout_ && layout && layout_->matches(*layout)) return;
  layout_ = layout;
  set_ = 0;
  changeAll();
  if (!layout) return;
  constants_ = {};
  std::fill_n(arguments_.begin(), layout->signature().parameters.size(), Argument());
}

void RootArguments::changeAll() {
  const size_t count = layout_ ? layout_->signature().parameters.size() : 0;
  layoutChanged_ = true;
  changed_ = count < shader::kMaxRootWords ? bit(count) - 1 : UINT64_MAX;
}

inline const shader::RootParameter& RootArguments::parameter(uint32_t index, RootParameterType type) const {
  if (!layout_) debug::refuse(misuseOf(type), "No root signature is set; set one before its arguments.");
  return layout_->parameter(index, type);
}

void RootArguments::setTable(Device& device, const BoundHeaps& heaps, uint32_t index,
                             D3D12_GPU_DESCRIPTOR_HANDLE handle) {
  const std::vector<shader::DescriptorRange>& ranges = parameter(index, RootParameterType::Table).ranges;
  if (ranges.empty()) return;
  const bool samplers = ranges[0].type == shader::RangeType::Sampler;
  const DescriptorHeap* heap = device.descriptorHeaps().find(handle.ptr);
  const bool bound = heap && heap->store().get() == (samplers ? heaps.samplers : heaps.views);
  const core::DescriptorTable table = bound ? heap->tableAt(handle) : core::DescriptorTable();
  if (!table.descriptors) {
    debug::refuse(
        kBadTable,
        "The handle {:#x} for root parameter {} is not in the {} heap given to SetDescriptorHeaps. {}",
        handle.ptr, index, samplers ? "sampler" : "CBV_SRV_UAV", adviceOnTable(heap, samplers, heaps));
  }
  arguments_[index].table = table;
  set_ |= bit(index);
  changed_ |= bit(index);
}

void RootArguments::setConstants(uint32_t index, uint32_t first, std::span<const std::byte> words) {
  const uint32_t available = parameter(index, RootParameterType::Constants).constantCount;
  if (const uint64_t end = first + words.size() / sizeof(uint32_t); end > available)
    debug::refuse(kBadConstants, "The constants end at word {}, but root parameter {} has {}.", end, index,
                  available);
  if (words.empty()) return;
  std::memcpy(&constants_[layout_->firstConstant(index) + first], words.data(), words.size());
  set_ |= bit(index);
  changed_ |= bit(index);
}

void RootArguments::setAddress(Recording& recording, RootParameterType type, uint32_t index,
                               D3D12_GPU_VIRTUAL_ADDRESS address) {
  parameter(index, type);
  const uint32_t alignment =
      type == RootParameterType::Cbv ? D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT : sizeof(uint32_t);
  if ((address & (alignment - 1)) != 0)
    debug::refuse(misuseOf(type), "The address is {:#x}, but {} must start at a multiple of {}.", address,
                  nameOf(type), alignment);
  Argument& argument = arguments_[index];
  set_ |= bit(index);
  if (address == argument.address) return;
  const auto [range, views] =
      recording.keepBufferAt(address, type == RootParameterType::Cbv ? kMaxConstantBufferBytes : UINT32_MAX);
  argument.place = {copyFresh(range), views};
  argument.address = address;
  changed_ |= bit(index);
}

void RootArguments::changePipeline(const Pipeline& pipeline) {
  for (const Pipeline::RootView& view : pipeline.rootViews()) changed_ |= bit(view.parameter);
}

void RootArguments::give(core::CommandList& list, uint32_t index, core::DescriptorTable table) const {
  if (point_ == BindPoint::Graphics) return list.setTable(index, table);
  list.setComputeTable(index, table);
}

void RootArguments::give(core::CommandList& list, uint32_t index, core::Descriptor descriptor) const {
  (point_ == BindPoint::Graphics ? list.allocateTable(index, 1) : list.allocateComputeTable(index, 1))[0] =
      descriptor;
}

inline void RootArguments::flushParameter(Recording& recording, core::CommandList& list,
                                          const Pipeline& pipeline, uint32_t index) const {
  const shader::RootParameter& parameter = layout_->signature().parameters[index];
  const Argument& argument = arguments_[index];
  switch (parameter.type) {
    case RootParameterType::Table: return give(list, index, argument.table);
    case RootParameterType::Constants: {
      const auto words =
          std::span(constants_).subspan(layout_->firstConstant(index), parameter.constantCount);
      return give(list, index, core::Descriptor(recording.upload(words)));
    }
    case RootParameterType::Cbv: return give(list, index, core::Descriptor(copyFresh(argument.place.range)));
    case RootParameterType::Srv:
    case RootParameterType::Uav: break;
  }
  const auto kind = parameter.type == RootParameterType::Srv ? core::DescriptorKind::ShaderView
                                                             : core::DescriptorKind::UnorderedView;
  for (const Pipeline::RootView& view : pipeline.rootViews()) {
    if (view.parameter == index)
      give(list, view.table, recording.keepRootView(kind, argument.place, view.stride));
  }
}

void RootArguments::flush(Recording& recording, core::CommandList& list, const Pipeline& pipeline) {
  if (layoutChanged_ && layout_) {
    auto index = static_cast<uint32_t>(layout_->signature().parameters.size());
    for (const std::vector<core::Descriptor>& table : layout_->samplerTables())
      give(list, index++, core::DescriptorTable{table.data(), static_cast<uint32_t>(table.size())});
    layoutChanged_ = false;
  }
  for (; changed_ != 0; changed_ &= changed_ - 1)
    flushParameter(recording, list, pipeline, std::countr_zero(changed_));
}

void Encoder::clearState() {
  state_ = {};
  prepared_.reset();
  core::CommandList& list = commands();
  const core::DrawState initial;
  list.setRenderTargets({});
  list.setViewports({});
  list.setScissors({});
  list.setTopology(initial.topology);
  list.setVertexBuffers(0, std::array<core::VertexBufferView, core::kMaxVertexBuffers>());
  list.setIndexBuffer({});
  list.setStreamOutputs({});
  list.setPredicate({});
  list.setBlendConstant(initial.blendConstant);
  list.setStencilReference(initial.stencilReference);
}

void Encoder::setPipeline(const std::shared_ptr<const Pipeline>& pipeline) {
  if (pipeline.get() == state_.pipeline) return;
  recording_.keep(pipeline);
  if (ListLog* log = recording_.log()) log->setPipeline(pipeline.get());
  state_.pipeline = pipeline.get();
  prepared_.reset();
}

void Encoder::setTopology(core::Topology topology) {
  if (topology == state_.topology) return;
  commands().setTopology(topology);
  state_.topology = topology;
  prepared_.reset();
}

void Encoder::setTargets(const core::RenderTargets& targets) {
  commands().setRenderTargets(targets);
  state_.targets = setupOf(targets);
  prepared_.reset();
}

void Encoder::setStreamOutput(uint32_t slot, const core::StreamOutputView& view) {
  auto views = state_.streamOutputs;
  views[slot] = view;
  commands().setStreamOutputs(views);
  state_.streamOutputs = views;
}

void Encoder::checkTopology() {
  if (state_.topology == core::Topology::Undefined)
    debug::refuse(debug::kNoTopology,
                  "No primitive topology is set; call IASetPrimitiveTopology. A bundle must set its own.");
  if (typeOf(state_.topology) != state_.pipeline->topologyType() && !std::exchange(reportedTopology_, true)) {
    // Hardware draws in spite of it.
    debug::reportFailure(kTopologyType, "Draw",
                         fmt::format("The primitive topology is not of the pipeline state's "
                                     "PrimitiveTopologyType. It is {}; set another, "
                                     "or change the {}.",
                                     static_cast<int>(state_.topology), label("state", state_.pipeline)));
  }
}

void Encoder::preparePipeline(BindPoint point) {
  const Pipeline& pipeline = *state_.pipeline;
  if (point == BindPoint::Compute) {
    if (!pipeline.compute()) failInvalid("The pipeline state is for drawing; set one with a compute shader.");
    commands().setComputePipeline(pipeline.compute());
  } else {
    if (pipeline.compute())
      failInvalid("The pipeline state is for dispatches; set one with a vertex shader.");
    checkTopology();
    commands().setPipeline(&pipeline.variant(state_.targets.value_or(pipeline.withoutTargets())));
  }
}

const Pipeline& Encoder::prepare(BindPoint point) {
  if (!state_.pipeline)
    debug::refuse(kNoPipeline, "No pipeline state is set; call SetPipelineState. A bundle must set its own.");
  const Pipeline& pipeline = *state_.pipeline;
  RootArguments& root = arguments(point);
  if (prepared_ != point) preparePipeline(point);
  checkRootSignature(point, root.layout(), pipeline.layout());
  if (std::exchange(prepared_, point) != point) root.changePipeline(pipeline);
  root.flush(recording_, commands(), pipeline);
  return pipeline;
}

inline void Encoder::logWork(BindPoint point) {
  if (ListLog* log = recording_.log())
    log->work(commands().commands().back(), *state_.pipeline, arguments(point));
}

void Encoder::draw(const core::DrawArguments& arguments) {
  if (arguments.count == 0 || arguments.instanceCount == 0) return;
  prepare(BindPoint::Graphics);
  commands().draw(arguments);
  logWork(BindPoint::Graphics);
}

void Encoder::dispatch(const std::array<uint32_t, 3>& groups) {
  if (std::ranges::count(groups, 0U) != 0) return;
  prepare(BindPoint::Compute);
  commands().dispatch(groups);
  logWork(BindPoint::Compute);
}

void Encoder::workIndirectly(BindPoint point, bool indexed, const core::IndirectArguments& arguments) {
  if (prepare(point).compute()) {
    commands().dispatchIndirect(arguments);
  } else {
    commands().drawIndirect(indexed, arguments);
  }
  logWork(point);
}

void Encoder::runBundle(std::span<const BundleStep> steps) {
  const Pipeline* pipeline = std::exchange(state_.pipeline, nullptr);
  const core::Topology topology = std::exchange(state_.topology, core::Topology::Undefined);
  for (const BundleStep& step : steps) step(*this);
  if (!state_.pipeline) state_.pipeline = pipeline;
  if (state_.topology == core::Topology::Undefined) setTopology(topology);
  prepared_.reset();
}

}  // namespace weft::d3d12
