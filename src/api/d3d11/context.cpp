// The context as a whole: its interfaces, and resetting, swapping and flushing it.
#include "api/d3d11/context.h"

#include "api/d3d11/creation.h"
#include "api/d3d11/device.h"
#include "debug/sink.h"

namespace weft::d3d11 {

void Device::GetImmediateContext(ID3D11DeviceContext** context) { context_.shareTo(context); }

void Device::GetImmediateContext1(ID3D11DeviceContext1** context) { context_.shareTo(context); }

HRESULT Device::CreateDeviceContextState(UINT flags, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                         UINT /*sdkVersion*/, REFIID emulated, D3D_FEATURE_LEVEL* chosenLevel,
                                         ID3DDeviceContextState** output) {
  if (chosenLevel) *chosenLevel = {};
  return create(__func__, output, [&] {
    if (flags & ~D3D11_1_CREATE_DEVICE_CONTEXT_STATE_SINGLETHREADED)
      failInvalid("Flags is {:#x}; the only flag is SINGLETHREADED.", flags);
    if (!levels || levelCount == 0) failInvalid("A context state needs a list of feature levels.");
    if (emulated == __uuidof(ID3D10Device) || emulated == __uuidof(ID3D10Device1))
      failNotImplemented("Direct3D 10");
    if (emulated != __uuidof(ID3D11Device) && emulated != __uuidof(ID3D11Device1))
      failInvalid("EmulatedInterface must be ID3D11Device or ID3D11Device1.");
    const std::optional<D3D_FEATURE_LEVEL> level = chooseLevel(levels, levelCount);
    if (!level) failInvalid("The device has none of the feature levels.");
    if (chosenLevel) *chosenLevel = *level;
    return makeChild<ContextState>(*this, *level);
  });
}

Context::Context(Device& device, D3D11_DEVICE_CONTEXT_TYPE type)
    : ChildObject(device),
      lock_(type == D3D11_DEVICE_CONTEXT_IMMEDIATE ? device.lock() : idleLock_),
      stream_(device.stream()),
      pipelines_(device.core(), stream_) {
  if (type == D3D11_DEVICE_CONTEXT_DEFERRED) recording_ = std::make_unique<Recording>(device);
  if (!recording_) debugLayer_ = device.debugLayer();
}

HRESULT Context::QueryInterface(REFIID iid, void** object) {
  if (!object) return E_POINTER;
  if (iid == __uuidof(ID3DUserDefinedAnnotation)) {
    *object = com::share(&annotation_);
  } else if (iid == __uuidof(ID3D11Multithread) && !recording_) {
    *object = com::share(&multithread_);
  } else {
    return ChildObject::QueryInterface(iid, object);
  }
  return S_OK;
}

void Context::reportMissingFlag(const char* call, const char* flagName) {
  debug::reportFailure(
      debug::kFailedCall, call,
      std::string("The buffer was made without D3D11_BIND_") + flagName + ", so its slot is left empty.");
}

void Context::replaceBindings(Bindings&& bindings) {
  state_ = std::move(bindings);
  dirty_ = kEverything;
  applyPredicate();
}

void Context::ClearState() {
  run(__func__, [&] {
    remember(&Context::ClearState);
    replaceBindings({});
  });
}

void Context::SwapDeviceContextState(ID3DDeviceContextState* state, ID3DDeviceContextState** previous) {
  com::clearOutput(previous);
  run(__func__, [&] {
    if (recording_) failInvalid("Only the immediate context can swap its state.");
    auto* next = unwrap<ContextState>(device(), state);
    if (!next) return;
    if (!activeState_) activeState_ = makeChild<ContextState>(device(), device().GetFeatureLevel());
    activeState_.shareTo(previous);
    activeState_->bindings = std::exchange(state_, {});
    replaceBindings(std::exchange(next->bindings, {}));
    device().setFeatureLevel(next->level);
    activeState_.reset(next);
  });
}

void Context::Flush() {
  run(__func__, [&] {
    if (recording_) return;
    endAbandonedQueries();
    stream_.submit();
  });
}

void Context::unbindOutputs(const Resource& resource) {
  const auto lock = lock_.protect();
  dirty_ |= state_.unbindOutputs(resource, Footprint::whole(), nullptr);
}

}  // namespace weft::d3d11
