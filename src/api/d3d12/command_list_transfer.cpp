// The calls of a command list that clear, write, copy and resolve resources, and its barriers.
#include <algorithm>
#include <bit>

#include "api/d3d12/command_list.h"
#include "api/d3d12/descriptor_heap.h"
#include "api/d3d12/resource.h"
#include "api/d3d12/texture_copy.h"
#include "core/checks.h"

namespace weft::d3d12 {
namespace {

std::vector<core::Rect> rectsOf(const D3D12_RECT* given, UINT count) {
  std::vector<core::Rect> rects;
  for (const D3D12_RECT& rect : arrayOf(given, count, "array of rectangles"))
    rects.push_back(std::bit_cast<core::Rect>(rect));
  return rects;
}

const Resource& keptDestination(Recording& recording, ID3D12Resource* given) {
  const Resource& resource = recording.keepResource(given, "destination");
  if (resource.heapType() == D3D12_HEAP_TYPE_UPLOAD)
    debug::refuse(
        kWrongState,
        "The {} is in an upload heap, which commands cannot write; use a default or read-back heap.",
        label("destination", resource.watched().get()));
  return resource;
}

/// The buffers of one heap have one core resource.
bool isViewOf(const core::UnorderedView& view, const Resource& resource) {
  return view.resource == &resource.core() &&
         (!resource.isBuffer() || view.desc.byteOffset - resource.offset() < resource.desc().Width);
}

void copyBytes(core::CommandList& commands, const core::BufferRange& to, const core::BufferRange& from) {
  commands.copyBuffer({to.buffer, to.offset, from});
}

void logCopy(ListLog& log, ID3D12Resource* destination, ID3D12Resource* source,
             uint32_t destinationSubresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
             uint32_t sourceSubresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES) {
  log.use(*Resource::from(destination), D3D12_RESOURCE_STATE_COPY_DEST, "the destination",
          destinationSubresource);
  // Direct3D has no state for a copy within one buffer, which Weft allows, so only the write is checked.
  if (source == destination && sourceSubresource == destinationSubresource) return;
  log.use(*Resource::from(source), D3D12_RESOURCE_STATE_COPY_SOURCE, "the source", sourceSubresource);
}

uint32_t subresourceOf(const D3D12_TEXTURE_COPY_LOCATION& location) {
  return location.Type == D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX ? location.SubresourceIndex : 0;
}

void writeImmediate(Recording& recording, const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER& write, uint32_t mode) {
  const core::BufferRange to = recording.keepWordAt(write.Dest, "The destination");
  if (ListLog* log = recording.log()) log->use(to, D3D12_RESOURCE_STATE_COPY_DEST, "the destination");
  // A write may overtake earlier work that does not touch its buffer, but a timestamp waits for all.
  if (mode == D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_OUT) {
    recording.commands().endQuery(
        {.type = core::QueryType::Timestamp, .result = {&recording.scratch(0, sizeof(uint64_t))}});
  }
  recording.commands().writeBuffer(*to.buffer, to.offset, std::as_bytes(std::span(&write.Value, 1)));
}

void checkState(const Resource& resource, const char* name, uint32_t state) {
  if ((state & ~(kWriteStates | kReadStates)) != 0)
    debug::refuse(kBarrierBits, "{} is {:#x}, which holds a state that this device does not have.", name,
                  state);
  if (combinesWriting(state))
    debug::refuse(kBarrierCombination,
                  "{} is {:#x}, but a state that writes cannot be combined with another.", name, state);
  if (const char* flag = missingFlag(state, resource.desc().Flags))
    debug::refuse(kBarrierNeedsFlag, "{} is {:#x}, which needs a {} made with D3D12_RESOURCE_FLAG_{}.", name,
                  state, label("resource", resource.watched().get()), flag);
}

void checkTransition(const D3D12_RESOURCE_TRANSITION_BARRIER& transition) {
  const Resource& resource = required(Resource::from(transition.pResource), "barrier's resource");
  if (transition.Subresource != D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES &&
      transition.Subresource >= resource.subresourceCount()) {
    debug::refuse(kBarrierSubresource, "The barrier names subresource {}, but the {} has {}.",
                  transition.Subresource, label("resource", resource.watched().get()),
                  resource.subresourceCount());
  }
  checkState(resource, "StateBefore", number(transition.StateBefore));
  checkState(resource, "StateAfter", number(transition.StateAfter));
}

}  // namespace

void CommandList::ClearRenderTargetView(D3D12_CPU_DESCRIPTOR_HANDLE handle, const FLOAT color[4],
                                        UINT rectCount, const D3D12_RECT* rects) {
  record(__func__, kDirect, [&] {
    std::array<float, 4> value;
    std::copy_n(&required(color, "colour"), value.size(), value.begin());
    const core::TargetView view = encoder_->recording().keepTarget(handle, D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
    if (log_) log_->use(view, D3D12_RESOURCE_STATE_RENDER_TARGET, "the target to clear");
    if (view.resource) encoder_->commands().clearRenderTarget(view, value, rectsOf(rects, rectCount));
  });
}

void CommandList::ClearDepthStencilView(D3D12_CPU_DESCRIPTOR_HANDLE handle, D3D12_CLEAR_FLAGS flags,
                                        FLOAT depth, UINT8 stencil, UINT rectCount, const D3D12_RECT* rects) {
  record(__func__, kDirect, [&] {
    const core::TargetView view = encoder_->recording().keepTarget(handle, D3D12_DESCRIPTOR_HEAP_TYPE_DSV);
    if (log_ && (number(flags) & D3D12_CLEAR_FLAG_DEPTH) != 0)
      log_->use(view, D3D12_RESOURCE_STATE_DEPTH_WRITE, "the depth target to clear");
    if (log_ && (number(flags) & D3D12_CLEAR_FLAG_STENCIL) != 0)
      log_->use(view, D3D12_RESOURCE_STATE_DEPTH_WRITE, "the stencil target to clear", 1);
    if (!view.resource) return;
    encoder_->commands().clearDepthStencil(
        view, (number(flags) & D3D12_CLEAR_FLAG_DEPTH) != 0 ? std::optional(depth) : std::nullopt,
        (number(flags) & D3D12_CLEAR_FLAG_STENCIL) != 0 ? std::optional(stencil) : std::nullopt,
        rectsOf(rects, rectCount));
  });
}

/// Both handles name the same view, so the shader-visible one is not needed.
template <typename Value>
void CommandList::clearUnorderedView(const char* call, D3D12_CPU_DESCRIPTOR_HANDLE handle,
                                     ID3D12Resource* resource, const Value* values, UINT rectCount,
                                     const D3D12_RECT* rects) {
  record(call, kDirectOrCompute, [&] {
    std::array<Value, 4> value;
    std::copy_n(&required(values, "array of values"), value.size(), value.begin());
    const Resource& viewed = recording_->keepResource(resource, "resource");
    const std::shared_lock lock(device().descriptorsMutex());
    const core::UnorderedView* view =
        DescriptorHeap::at<core::Descriptor>(device(), handle, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV)[0]
            .unorderedView();
    if (!view || !isViewOf(*view, viewed))
      failInvalid("The descriptor at the CPU handle is not an unordered access view of the resource.");
    encoder_->commands().clearUnorderedView(*view, value, rectsOf(rects, rectCount));
    if (log_) log_->use(*view, "the view to clear");
  });
}

void CommandList::ClearUnorderedAccessViewUint(D3D12_GPU_DESCRIPTOR_HANDLE,
                                               D3D12_CPU_DESCRIPTOR_HANDLE handle, ID3D12Resource* resource,
                                               const UINT values[4], UINT rectCount,
                                               const D3D12_RECT* rects) {
  clearUnorderedView(__func__, handle, resource, values, rectCount, rects);
}

void CommandList::ClearUnorderedAccessViewFloat(D3D12_GPU_DESCRIPTOR_HANDLE,
                                                D3D12_CPU_DESCRIPTOR_HANDLE handle, ID3D12Resource* resource,
                                                const FLOAT values[4], UINT rectCount,
                                                const D3D12_RECT* rects) {
  clearUnorderedView(__func__, handle, resource, values, rectCount, rects);
}

void CommandList::WriteBufferImmediate(UINT count, const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER* writes,
                                       const D3D12_WRITEBUFFERIMMEDIATE_MODE* modes) {
  record(__func__, kQueued | kShading, [&] {
    for (UINT i = 0; const auto& write : arrayOf(writes, count, "array of writes")) {
      const uint32_t mode = modes ? number(modes[i++]) : 0;
      core::checkRange("A write's mode", mode, 0, D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_OUT);
      encode([write, mode](Encoder& encoder) { writeImmediate(encoder.recording(), write, mode); });
    }
  });
}

void CommandList::CopyBufferRegion(ID3D12Resource* destination, UINT64 destinationOffset,
                                   ID3D12Resource* source, UINT64 sourceOffset, UINT64 size) {
  record(__func__, kQueued, [&] {
    copyBytes(encoder_->commands(), keptDestination(*recording_, destination).range(destinationOffset, size),
              recording_->keepResource(source, "source").range(sourceOffset, size));
    if (log_) logCopy(*log_, destination, source);
  });
}

void CommandList::CopyTextureRegion(const D3D12_TEXTURE_COPY_LOCATION* destination, UINT x, UINT y, UINT z,
                                    const D3D12_TEXTURE_COPY_LOCATION* source, const D3D12_BOX* box) {
  record(__func__, kQueued, [&] {
    keptDestination(*recording_, required(destination, "destination").pResource);
    recording_->keepResource(required(source, "source").pResource, "source");
    copyTextureRegion(*recording_, *destination, x, y, z, *source, box);
    if (log_)
      logCopy(*log_, destination->pResource, source->pResource, subresourceOf(*destination),
              subresourceOf(*source));
  });
}

void CommandList::CopyResource(ID3D12Resource* destination, ID3D12Resource* source) {
  record(__func__, kQueued, [&] {
    const Resource& to = keptDestination(*recording_, destination);
    const Resource& from = recording_->keepResource(source, "source");
    if (log_) logCopy(*log_, destination, source);
    if (!to.isBuffer() || !from.isBuffer()) return encoder_->commands().copyResource(to.core(), from.core());
    const uint64_t size = from.desc().Width;
    if (to.desc().Width != size) {
      failInvalid("The source has {} bytes and the destination {}; use CopyBufferRegion for different sizes.",
                  size, to.desc().Width);
    }
    copyBytes(encoder_->commands(), to.range(0, size), from.range(0, size));
  });
}

void CommandList::ResolveSubresource(ID3D12Resource* destination, UINT destinationSubresource,
                                     ID3D12Resource* source, UINT sourceSubresource, DXGI_FORMAT format) {
  record(__func__, kDirect, [&] {
    encoder_->commands().resolve({&keptDestination(*recording_, destination).core(), destinationSubresource,
                                  &recording_->keepResource(source, "source").core(), sourceSubresource,
                                  toFormat(format)});
    if (!log_) return;
    log_->use(*Resource::from(destination), D3D12_RESOURCE_STATE_RESOLVE_DEST, "the destination",
              destinationSubresource);
    log_->use(*Resource::from(source), D3D12_RESOURCE_STATE_RESOLVE_SOURCE, "the source", sourceSubresource);
  });
}

/// The contents become undefined, so they may as well stay.
void CommandList::DiscardResource(ID3D12Resource* resource, const D3D12_DISCARD_REGION*) {
  record(__func__, kDirectOrCompute, [&] { required(resource, "resource"); });
}

/// Adapters find hazards by themselves and keep one layout for every state, so a barrier is only checked.
void CommandList::ResourceBarrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers) {
  record(__func__, kQueued, [&] {
    for (const D3D12_RESOURCE_BARRIER& barrier : arrayOf(barriers, count, "array of barriers")) {
      if (number(barrier.Type) > D3D12_RESOURCE_BARRIER_TYPE_UAV)
        failInvalid("A barrier's type is {}; it must be TRANSITION, ALIASING or UAV.", number(barrier.Type));
      if (number(barrier.Flags) > D3D12_RESOURCE_BARRIER_FLAG_END_ONLY)
        failInvalid("A barrier's flags are {:#x}; they must be NONE, BEGIN_ONLY or END_ONLY.",
                    number(barrier.Flags));
      if (barrier.Type != D3D12_RESOURCE_BARRIER_TYPE_TRANSITION) continue;
      checkTransition(barrier.Transition);
      if (log_) log_->transition(barrier, type_);
    }
  });
}

}  // namespace weft::d3d12
