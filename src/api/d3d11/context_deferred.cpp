// Deferred contexts: finishing command lists, and running them (§6.3).
#include "api/d3d11/context.h"
#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"

namespace weft::d3d11 {
namespace {

/// Running a list and destroying it both take stack for each level.
constexpr uint32_t kMaxListDepth = 256;

template <typename Interface>
HRESULT createDeferred(const char* call, Device& device, UINT flags, Interface** output) {
  com::clearOutput(output);
  return com::guard(call, [&] {
    if (flags != 0) failInvalid("ContextFlags is {:#x}; it must be 0.", flags);
    if (device.GetCreationFlags() & D3D11_CREATE_DEVICE_SINGLETHREADED) {
      return refuseWith(DXGI_ERROR_INVALID_CALL, call,
                        "A device made with D3D11_CREATE_DEVICE_SINGLETHREADED has no deferred contexts.");
    }
    return handOver(makeChild<Context>(device, D3D11_DEVICE_CONTEXT_DEFERRED), output);
  });
}

}  // namespace

HRESULT Device::CreateDeferredContext(UINT flags, ID3D11DeviceContext** output) {
  return createDeferred(__func__, *this, flags, output);
}

HRESULT Device::CreateDeferredContext1(UINT flags, ID3D11DeviceContext1** output) {
  return createDeferred(__func__, *this, flags, output);
}

HRESULT Context::FinishCommandList(BOOL keepState, ID3D11CommandList** list) {
  com::clearOutput(list);
  if (!recording_)
    return refuseWith(DXGI_ERROR_INVALID_CALL, __func__,
                      "Only a deferred context has a command list to finish.");
  return run(__func__, [&] {
    while (!openQueries_.empty()) end(*openQueries_.back());
    auto next = std::make_unique<Recording>(device());
    if (keepState) next->start = std::make_unique<Bindings>(state_);
    const auto finished = makeChild<CommandList>(device(), std::exchange(recording_, std::move(next)));
    if (!keepState) replaceBindings({});
    finished.shareTo(list);
  });
}

void Context::ExecuteCommandList(ID3D11CommandList* list, BOOL keepState) {
  run(__func__, [&] {
    const Recording& calls = required(unwrap<CommandList>(device(), list), "command list").recording();
    for (const Held<Query>& open : openQueries_) {
      if (calls.queries.contains(open.get()))
        failInvalid("The command list uses a query that this context has begun; call End first.");
    }
    if (!recording_) return replay(calls, keepState);

    if (calls.depth >= kMaxListDepth)
      failInvalid("The command list has {} levels of lists within it, which is the limit.", calls.depth);
    recording_->add(&Context::ExecuteCommandList, list, keepState);
    recording_->depth = std::max(recording_->depth, calls.depth + 1);
    recording_->queries.insert(calls.queries.begin(), calls.queries.end());
    // The list may discard the same resources.
    recording_->discarded.clear();
    if (!keepState) replaceBindings({});
  });
}

void Context::replay(const Recording& calls, bool keepState) {
  const auto saved = keepState ? std::make_unique<Bindings>(std::move(state_)) : nullptr;
  restoreBindings(calls.start.get());
  calls.replay(*this);
  if (saved) return replaceBindings(std::move(*saved));
  restoreBindings(nullptr);
}

// Not inlined, so that the large temporary is on the stack for no more than one level of lists.
[[gnu::noinline]] void Context::restoreBindings(const Bindings* bindings) {
  replaceBindings(bindings ? Bindings(*bindings) : Bindings());
}

}  // namespace weft::d3d11
