// Tracking root arguments, and choosing a pipeline for each draw.
#include "api/d3d12/command_state.h"

#include <bit>
#include <cstring>
#include <utility>

#include "api/d3d12/descriptor_heap.h"

namespace weft::d3d12 {
namespace {

using shader::RootParameterType;

constexpr uint32_t kMaxConstantBufferBytes = core::kMaxConstantBufferVectors * 4 * sizeof(float);

const char* nameOf(RootParameterType type) {
  constexpr const char* kNames[] = {"a descriptor table", "32-bit constants", "a constant buffer view",
                                    "a shader resource view", "an unordered access view"};
  return kNames[static_cast<size_t>(type)];
}

uint64_t bit(uint32_t index) { return uint64_t{1} << index; }

D3D12_PRIMITIVE_TOPOLOGY_TYPE typeOf(core::Topology topology) {
  using enum core::Topology;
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

}  // namespace

void RootArguments::setLayout(const RootLayout* layout) {
  if (layout_ && layout && layout_->matches(*layout)) return;
  layout_ = layout;
  layoutChanged_ = true;
  changed_ = 0;
  if (!layout) return;
  constants_ = {};
  for (uint32_t index = 0; index < layout->signature().parameters.size(); ++index) {
    arguments_[index] = {};
    changed_ |= bit(index);
  }
}

const shader::RootParameter& RootArguments::parameter(uint32_t index, RootParameterType type) const {
  if (!layout_) failInvalid("No root signature is set; set one before its arguments.");
  const std::vector<shader::RootParameter>& parameters = layout_->signature().parameters;
  if (index >= parameters.size())
    failInvalid("The root parameter is number {}, but the root signature has {}.", index, parameters.size());
  if (parameters[index].type != type)
    failInvalid("Root parameter {} is {}, not {}.", index, nameOf(parameters[index].type), nameOf(type));
  return parameters[index];
}

void RootArguments::setTable(Device& device, const BoundHeaps& heaps, uint32_t index,
                             D3D12_GPU_DESCRIPTOR_HANDLE handle) {
  const std::vector<shader::DescriptorRange>& ranges = parameter(index, RootParameterType::Table).ranges;
  if (ranges.empty()) return;
  const bool samplers = ranges[0].type == shader::RangeType::Sampler;
  const DescriptorHeap* heap = device.descriptorHeaps().find(handle.ptr);
  const bool bound = heap && heap == (samplers ? heaps.samplers : heaps.views);
  const core::DescriptorTable table = bound ? heap->tableAt(handle) : core::DescriptorTable();
  if (!table.descriptors) {
    failInvalid("The handle {:#x} for root parameter {} is not in the {} heap given to SetDescriptorHeaps.",
                handle.ptr, index, samplers ? "sampler" : "CBV_SRV_UAV");
  }
  arguments_[index].table = table;
  changed_ |= bit(index);
}

void RootArguments::setConstants(uint32_t index, uint32_t first, std::span<const std::byte> words) {
  const uint32_t available = parameter(index, RootParameterType::Constants).constantCount;
  if (const uint64_t end = first + words.size() / sizeof(uint32_t); end > available)
    failInvalid("The constants end at word {}, but root parameter {} has {}.", end, index, available);
  if (words.empty()) return;
  std::memcpy(&constants_[layout_->firstConstant(index) + first], words.data(), words.size());
  changed_ |= bit(index);
}

void RootArguments::setAddress(Recording& recording, RootParameterType type, uint32_t index,
                               D3D12_GPU_VIRTUAL_ADDRESS address) {
  parameter(index, type);
  const uint32_t alignment =
      type == RootParameterType::Cbv ? D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT : sizeof(uint32_t);
  if ((address & (alignment - 1)) != 0)
    failInvalid("The address is {:#x}, but {} must start at a multiple of {}.", address, nameOf(type),
                alignment);
  Argument& argument = arguments_[index];
  if (address == argument.address) return;
  argument.constants = recording.keepBufferAt(address, kMaxConstantBufferBytes);
  argument.address = address;
  changed_ |= bit(index);
}

void RootArguments::changePipeline(const Pipeline& pipeline) {
  for (const Pipeline::RootView& view : pipeline.rootViews()) changed_ |= bit(view.parameter);
}

void RootArguments::flushParameter(Recording& recording, const Pipeline& pipeline, uint32_t index) const {
  const shader::RootParameter& parameter = layout_->signature().parameters[index];
  const Argument& argument = arguments_[index];
  core::Descriptor descriptor;
  switch (parameter.type) {
    case RootParameterType::Table: return recording.commands().setTable(index, argument.table);
    case RootParameterType::Constants:
      descriptor = core::Descriptor(recording.upload(
          std::span(constants_).subspan(layout_->firstConstant(index), parameter.constantCount)));
      break;
    case RootParameterType::Cbv: descriptor = core::Descriptor(argument.constants); break;
    case RootParameterType::Srv:
      for (const Pipeline::RootView& view : pipeline.rootViews()) {
        if (view.parameter == index && argument.address != 0)
          descriptor = core::Descriptor(bufferViewAt(recording.device(), argument.address, view.stride));
      }
      break;
    case RootParameterType::Uav: break;  // No pipeline can declare one.
  }
  recording.commands().allocateTable(index, 1)[0] = descriptor;
}

void RootArguments::flush(Recording& recording, const Pipeline& pipeline) {
  if (layoutChanged_ && layout_) {
    auto index = static_cast<uint32_t>(layout_->signature().parameters.size());
    for (const std::vector<core::Descriptor>& table : layout_->samplerTables())
      recording.commands().setTable(index++, {table.data(), static_cast<uint32_t>(table.size())});
    layoutChanged_ = false;
  }
  for (; changed_ != 0; changed_ &= changed_ - 1)
    flushParameter(recording, pipeline, std::countr_zero(changed_));
}

void Encoder::clearState() {
  state_ = {};
  prepared_ = false;
  core::CommandList& list = commands();
  const core::DrawState initial;
  list.setRenderTargets({});
  list.setViewports({});
  list.setScissors({});
  list.setTopology(initial.topology);
  list.setVertexBuffers(0, std::array<core::VertexBufferView, core::kMaxVertexBuffers>());
  list.setIndexBuffer({});
  list.setBlendConstant(initial.blendConstant);
  list.setStencilReference(initial.stencilReference);
}

void Encoder::setPipeline(const std::shared_ptr<const Pipeline>& pipeline) {
  if (pipeline.get() == state_.pipeline) return;
  recording_.keep(pipeline);
  state_.pipeline = pipeline.get();
  prepared_ = false;
}

void Encoder::setTopology(core::Topology topology) {
  if (topology == state_.topology) return;
  commands().setTopology(topology);
  state_.topology = topology;
  prepared_ = false;
}

void Encoder::setTargets(const core::RenderTargets& targets) {
  commands().setRenderTargets(targets);
  state_.targets = setupOf(targets);
  prepared_ = false;
}

void Encoder::checkRootSignature() const {
  const RootLayout& needed = state_.pipeline->layout();
  if (const RootLayout* given = state_.graphics.layout()) {
    if (given->matches(needed)) return;
    failInvalid("The root signature that is set is not the one that the pipeline state was made with.");
  }
  if (!needed.bindings()->tables.empty())
    failInvalid("No root signature is set; call SetGraphicsRootSignature before drawing.");
}

void Encoder::preparePipeline() {
  if (state_.topology == core::Topology::Undefined)
    failInvalid("No primitive topology is set; call IASetPrimitiveTopology. A bundle must set its own.");
  if (typeOf(state_.topology) != state_.pipeline->topologyType() && !std::exchange(reportedTopology_, true)) {
    // Hardware draws in spite of it.
    report("Draw", "The primitive topology is not of the pipeline state's PrimitiveTopologyType.");
  }
  if (state_.targets) commands().setPipeline(&state_.pipeline->variant(*state_.targets));
  state_.graphics.changePipeline(*state_.pipeline);
  prepared_ = true;
}

void Encoder::draw(const core::DrawArguments& arguments) {
  if (arguments.count == 0 || arguments.instanceCount == 0) return;
  if (!state_.pipeline)
    failInvalid("No pipeline state is set; call SetPipelineState. A bundle must set its own.");
  checkRootSignature();
  if (!prepared_) preparePipeline();
  if (!state_.targets) return;
  state_.graphics.flush(recording_, *state_.pipeline);
  commands().draw(arguments);
}

void Encoder::runBundle(std::span<const BundleStep> steps) {
  const Pipeline* pipeline = std::exchange(state_.pipeline, nullptr);
  const core::Topology topology = std::exchange(state_.topology, core::Topology::Undefined);
  for (const BundleStep& step : steps) step(*this);
  if (!state_.pipeline) state_.pipeline = pipeline;
  if (state_.topology == core::Topology::Undefined) setTopology(topology);
  prepared_ = false;
}

}  // namespace weft::d3d12
