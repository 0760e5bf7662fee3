// Noting which states a list's commands need, and checking root arguments and descriptors.
#include "api/d3d12/list_log.h"

#include <algorithm>

#include "api/d3d12/command_state.h"
#include "api/d3d12/descriptor_heap.h"
#include "api/d3d12/queue.h"
#include "api/d3d12/resource.h"

namespace weft::d3d12 {
namespace {

using core::DescriptorKind;
using shader::RootParameterType;

/// A volume's slices are no subresources.
Subresources rangeOf(const core::Resource& resource, Subresources range) {
  if (resource.desc().dimension == core::Dimension::Buffer) return {};
  if (resource.desc().dimension == core::Dimension::Texture3D) range.firstSlice = 0;
  return range;
}

Touch touchView(DebugLayer& layer, const char* call, const core::Resource& resource,
                const core::ShaderViewDesc& view, uint32_t state, std::string role) {
  const Subresources range = {view.firstMip, view.mipCount, view.firstSlice, view.sliceCount,
                              planeOf(view.format)};
  return {call, layer.find(&resource, view.byteOffset),
          Touch::Use{rangeOf(resource, range), state, std::move(role)}};
}

/// Its object is null for a null descriptor or a sampler.
Touch touchDescriptor(DebugLayer& layer, const char* call, const core::Descriptor& descriptor,
                      const UsedRegister& used) {
  if (const core::ShaderView* view = descriptor.shaderView()) {
    const uint32_t state = used.stage == shader::Stage::Pixel
                               ? D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE
                               : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    return touchView(layer, call, view->resource(), view->desc(), state, used.description);
  }
  if (const core::UnorderedView* view = descriptor.unorderedView())
    return touchView(layer, call, *view->resource, view->desc, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                     used.description);
  const core::BufferRange constants = descriptor.constantBuffer();
  return {call, layer.find(constants.buffer, constants.offset),
          Touch::Use{{}, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER, used.description}};
}

struct KindWords {
  const char* noun;
  const char* maker;
};

KindWords wordsFor(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::ConstantBuffer: return {"a constant buffer view", "CreateConstantBufferView"};
    case DescriptorKind::ShaderView: return {"a shader resource view", "CreateShaderResourceView"};
    case DescriptorKind::UnorderedView: return {"an unordered access view", "CreateUnorderedAccessView"};
    default: return {"a sampler", "CreateSampler"};
  }
}

struct Finding {
  const debug::Message* message;
  std::string trouble;
};

/// What is wrong with the descriptor that a register finds in a heap's table.
std::optional<Finding> inspect(const core::DescriptorTable& table, const UsedRegister& used) {
  if (used.location.offset >= table.count)
    return Finding{&kDescriptorPastHeap,
                   "is past the heap's end. Make the heap larger, or start the table earlier"};
  const core::Descriptor descriptor = table[used.location.offset];
  const char* maker = wordsFor(used.kind).maker;
  if (used.kind == DescriptorKind::Sampler ? !descriptor.sampler() : isUnwritten(descriptor)) {
    return Finding{
        &kUninitialisedDescriptor,
        fmt::format("is uninitialised. Write it with {} before ExecuteCommandLists, or correct the "
                    "table's handle",
                    maker)};
  }
  if (isOrphaned(descriptor)) {
    return Finding{
        &kDescriptorOfReleased,
        "names a resource that has been released. Keep the resource, or write the descriptor again"};
  }
  if (descriptor.kind() == used.kind || descriptor.kind() == DescriptorKind::Null) return {};
  return Finding{&kDescriptorType, fmt::format("is {}. Write it with {}, or correct the table's handle",
                                               wordsFor(descriptor.kind()).noun, maker)};
}

void reportUnset(debug::Sink& sink, const char* call, const RootLayout& layout, uint32_t parameter,
                 const UsedRegister& used) {
  constexpr std::pair<const debug::Message*, const char*> kTypes[] = {
      {&kUnsetTable, "DescriptorTable"},
      {&kUnsetConstants, "32BitConstants"},
      {&kUnsetRootCbv, "ConstantBufferView"},
      {&kUnsetRootSrv, "ShaderResourceView"},
      {&kUnsetRootUav, "UnorderedAccessView"}};
  const auto [message, setter] = kTypes[static_cast<size_t>(layout.signature().parameters[parameter].type)];
  sink.say(*message, call,
           "Root parameter {} of the {} is not set, but it holds {}. Call Set{}Root{} after setting the root "
           "signature.",
           parameter, debug::named("root signature", &layout), used.description,
           used.stage == shader::Stage::Compute ? "Compute" : "Graphics", setter);
}

/// The states that barriers may name in a list of this type.
uint32_t statesOf(D3D12_COMMAND_LIST_TYPE list) {
  constexpr uint32_t kCopies = D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_COPY_SOURCE;
  if (list == D3D12_COMMAND_LIST_TYPE_COPY) return kCopies;
  if (list != D3D12_COMMAND_LIST_TYPE_COMPUTE) return UINT32_MAX;
  return kCopies | D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER | D3D12_RESOURCE_STATE_UNORDERED_ACCESS |
         D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT;
}

bool writesStencil(const core::DepthStencilState& state) {
  const auto changes = [](const core::StencilFace& face) {
    return face.fail != core::StencilOp::Keep || face.depthFail != core::StencilOp::Keep ||
           face.pass != core::StencilOp::Keep;
  };
  return state.stencilWriteMask != 0 && (changes(state.front) || changes(state.back));
}

}  // namespace

void ListLog::add(Touch touch) {
  if (touch.object) entries_.emplace_back(std::move(touch));
}

void ListLog::need(const Watch& object) { add({call_, object}); }

void ListLog::setPipeline(const Pipeline* pipeline) {
  if (pipeline) need(pipeline->watched());
}

void ListLog::setHeaps(const DescriptorHeap* views, const DescriptorHeap* samplers) {
  const auto note = [&](const DescriptorHeap* heap) -> Heap {
    if (!heap) return {};
    need(heap->watched());
    const std::span<const core::Descriptor> all = heap->store()->descriptors();
    return {heap->watched(), all.data() + all.size(), static_cast<uint32_t>(all.size())};
  };
  views_ = note(views);
  samplers_ = note(samplers);
}

void ListLog::use(const Resource& resource, uint32_t state, const char* role, uint32_t subresource) {
  const Watch& watched = resource.watched();
  const bool all = subresource == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
  add({call_, watched, Touch::Use{all ? Subresources() : watched->states->only(subresource), state, role}});
}

void ListLog::use(const core::BufferRange& range, uint32_t state, std::string role) {
  add({call_, layer_.find(range.buffer, range.offset), Touch::Use{{}, state, std::move(role)}});
}

void ListLog::use(const core::TargetView& view, uint32_t state, std::string role, uint32_t plane) {
  if (!view.resource) return;
  const Subresources range = rangeOf(*view.resource, {view.mip, 1, view.firstSlice, view.sliceCount, plane});
  add({call_, layer_.find(view.resource, view.byteOffset), Touch::Use{range, state, std::move(role)}});
}

void ListLog::use(const core::UnorderedView& view, std::string role) {
  add(touchView(layer_, call_, *view.resource, view.desc, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                std::move(role)));
}

void ListLog::transition(const D3D12_RESOURCE_BARRIER& barrier, D3D12_COMMAND_LIST_TYPE list) {
  const D3D12_RESOURCE_TRANSITION_BARRIER& given = barrier.Transition;
  const Resource& resource = *Resource::from(given.pResource);
  if (&resource.device() != &device_) return;
  const Transition change = {given.Subresource, number(given.StateBefore), number(given.StateAfter),
                             number(barrier.Flags)};
  if (change.before == change.after) {
    return layer_.sink().say(
        kBarrierChangesNothing, call_,
        "The {} has a barrier from {} to the same state. Leave it out, or use a UAV barrier to "
        "order unordered accesses.",
        resource.watched()->name(), stateName(change.before));
  }
  if (const uint32_t foreign = (change.before | change.after) & ~statesOf(list); foreign != 0) {
    layer_.sink().say(
        kBarrierListType, call_,
        "The barrier of the {} names {}, which a {} list does not have. Record it in a direct list.",
        resource.watched()->name(), stateName(foreign), listTypeName(list));
  }
  add({call_, resource.watched(), change});
}

void ListLog::checkTarget(const core::TargetView& view, D3D12_CPU_DESCRIPTOR_HANDLE handle) {
  if (view != kUnwrittenTarget && view != kOrphanedTarget) return;
  const DescriptorHeap& heap = *device_.descriptorHeaps().find(handle.ptr);
  const bool unwritten = view == kUnwrittenTarget;
  layer_.sink().say(
      unwritten ? kBadHandle : kDescriptorOfReleased, call_,
      "Descriptor {} of the {} {}. Write it with {} first, or correct the handle.",
      AddressSpace<DescriptorHeap>::offsetOf(handle.ptr) / DescriptorHeap::kIncrement, heap.watched()->name(),
      unwritten ? "is uninitialised" : "names a resource that has been released",
      heap.type() == D3D12_DESCRIPTOR_HEAP_TYPE_RTV ? "CreateRenderTargetView" : "CreateDepthStencilView");
}

void ListLog::work(const core::Command& command, const Pipeline& pipeline, const RootArguments& root) {
  if (silent_) return;
  if (const auto* draw = std::get_if<core::Draw>(&command)) {
    drawn(*draw->state, draw->arguments.indexed);
    shaded(draw->state->tables, pipeline, root);
  } else if (const auto* draws = std::get_if<core::DrawIndirect>(&command)) {
    drawn(*draws->state, draws->indexed);
    shaded(draws->state->tables, pipeline, root);
  } else if (const auto* dispatch = std::get_if<core::Dispatch>(&command)) {
    shaded(dispatch->tables, pipeline, root);
  } else if (const auto* dispatches = std::get_if<core::DispatchIndirect>(&command)) {
    shaded(dispatches->dispatch.tables, pipeline, root);
  }
}

void ListLog::useDepthStencil(const core::DrawState& state) {
  const core::DepthStencilState& tests = state.pipeline->desc().depthStencil;
  const auto usePlane = [&](uint32_t plane, bool writes, const char* role) {
    use(state.targets->depthStencil,
        writes ? D3D12_RESOURCE_STATE_DEPTH_WRITE : D3D12_RESOURCE_STATE_DEPTH_READ, role, plane);
  };
  if (tests.depthTest) usePlane(0, tests.depthWrite, "the depth target");
  if (tests.stencilTest) usePlane(1, writesStencil(tests), "the stencil target");
}

void ListLog::drawn(const core::DrawState& state, bool indexed) {
  const core::GraphicsPipelineDesc& pipeline = state.pipeline->desc();
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    if (state.targets->colors[slot].resource && pipeline.blend.targets[slot].writeMask != 0)
      use(state.targets->colors[slot], D3D12_RESOURCE_STATE_RENDER_TARGET,
          fmt::format("render target {}", slot));
  }
  useDepthStencil(state);
  for (uint32_t slot = 0; slot < state.vertexBuffers.size(); ++slot) {
    if (std::ranges::none_of(pipeline.attributes, [&](const auto& each) { return each.source.slot == slot; }))
      continue;
    use(state.vertexBuffers[slot].range, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER,
        fmt::format("vertex buffer {}", slot));
  }
  if (indexed) use(state.indexBuffer.range, D3D12_RESOURCE_STATE_INDEX_BUFFER, "the index buffer");

  const core::Resource* target = state.targets->colors[0].resource;
  if (!target) target = state.targets->depthStencil.resource;
  if (target && !state.viewports.empty() && state.scissors.empty()) {
    layer_.sink().say(
        kNoScissor, call_,
        "No scissor rectangle is set, and Direct3D 12 always tests one, so nothing is drawn to the {}. "
        "Call RSSetScissorRects with the target's size.",
        debug::named("target", target));
  }
}

void ListLog::shaded(std::span<const core::DescriptorTable> tables, const Pipeline& pipeline,
                     const RootArguments& root) {
  if (!root.layout()) return;
  const std::vector<shader::RootParameter>& parameters = root.layout()->signature().parameters;
  uint64_t checked = 0;
  uint64_t good = 0;
  for (const UsedRegister& used : pipeline.usedRegisters()) {
    const std::optional<uint32_t> index = pipeline.parameterOf(used.location.table);
    if (!index) continue;
    const uint64_t bit = uint64_t{1} << *index;
    if (used.optional && !root.isSet(*index)) continue;
    if ((std::exchange(checked, checked | bit) & bit) != 0) continue;
    const core::DescriptorTable& table = tables[used.location.table];
    const Heap& heap = used.kind == DescriptorKind::Sampler ? samplers_ : views_;
    if (!root.isSet(*index)) {
      reportUnset(layer_.sink(), call_, *root.layout(), *index, used);
    } else if (parameters[*index].type == RootParameterType::Table &&
               table.descriptors + table.count != heap.end) {
      layer_.sink().say(
          kBadTable, call_,
          "The table of root parameter {}, which holds {}, is from an earlier heap, but "
          "SetDescriptorHeaps has since set {}. Keep a draw's descriptors in one heap of each type, and "
          "set the tables again after SetDescriptorHeaps.",
          *index, used.description, heap.watched ? "the " + heap.watched->name() : "none of its type");
    } else {
      good |= bit;
    }
  }
  entries_.emplace_back(Shading{call_, &pipeline, tables, good, views_, samplers_});
}

void ListLog::readDescriptors(const Shading& shading, std::vector<Touch>& touches) const {
  const std::vector<shader::RootParameter>& parameters = shading.pipeline->layout().signature().parameters;
  for (const UsedRegister& used : shading.pipeline->usedRegisters()) {
    const std::optional<uint32_t> index = shading.pipeline->parameterOf(used.location.table);
    if (!index || used.indexed || (shading.goodParameters >> *index & 1) == 0) continue;
    const core::DescriptorTable& table = shading.tables[used.location.table];
    if (const auto finding =
            parameters[*index].type == RootParameterType::Table ? inspect(table, used) : std::nullopt) {
      if (used.optional) continue;
      const Heap& heap = used.kind == DescriptorKind::Sampler ? shading.samplers : shading.views;
      layer_.sink().say(*finding->message, shading.call,
                        "Descriptor {} of the {}, which root parameter {} gives to {}, {}.",
                        uint64_t{heap.count} - table.count + used.location.offset, heap.watched->name(),
                        *index, used.description, finding->trouble);
      continue;
    }
    Touch touch = touchDescriptor(layer_, shading.call, table[used.location.offset], used);
    if (touch.object) touches.push_back(std::move(touch));
  }
}

void ListLog::submit(std::vector<Touch>& touches) const {
  const std::shared_lock lock(device_.descriptorsMutex());
  for (const auto& entry : entries_) {
    if (const auto* touch = std::get_if<Touch>(&entry)) {
      touches.push_back(*touch);
    } else {
      readDescriptors(std::get<Shading>(entry), touches);
    }
  }
}

}  // namespace weft::d3d12
