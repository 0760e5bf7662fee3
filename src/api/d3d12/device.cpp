// Creating the device, and what it keeps for its children: addresses, samplers and objects that queues still
// use.
#include "api/d3d12/device.h"

#include <algorithm>
#include <utility>

#include "api/com/descriptions.h"
#include "api/d3d12/debug_interfaces.h"
#include "api/d3d12/queue.h"
#include "api/d3d12/storage.h"
#include "api/dxgi/adapter.h"
#include "api/dxgi/factory.h"
#include "api/dxgi/removal_reason.h"

namespace weft::d3d12 {
namespace {

/// Null, after a message, if a GPU is demanded and there is none.
ComPtr<dxgi::Adapter> chooseAdapter(IUnknown* given) {
  if (!given)
    return dxgi::createAdapter(dxgi::defaultAdapter("D3D12CreateDevice", dxgi::AdapterRole::Hardware));
  ComPtr<IDXGIAdapter> adapter;
  if (FAILED(given->QueryInterface(IID_PPV_ARGS(&adapter))))
    failInvalid("The adapter is no IDXGIAdapter; pass one from a DXGI factory, or null.");
  return dxgi::Adapter::from(*adapter.Get());
}

}  // namespace

Device::Device(std::unique_ptr<core::Device> core, LUID adapter) : core_(std::move(core)), adapter_(adapter) {
  if (debugLayer_) debugInterfaces_ = std::make_unique<DebugInterfaces>(*this, *debugLayer_);
}

Device::~Device() {
  while (stranded_) stranded_ = std::move(stranded_->nextStranded);
  debug::forgetName(debugLayer_.get());
}

HRESULT Device::QueryInterface(REFIID iid, void** object) {
  IUnknown* found = debugInterfaces_ && object ? debugInterfaces_->find(iid) : nullptr;
  if (!found) return Object::QueryInterface(iid, object);
  *object = com::share(found);
  return S_OK;
}

Storage& Device::storageAt(D3D12_GPU_VIRTUAL_ADDRESS address) const {
  Storage* storage = buffers_.find(address);
  if (!storage || !storage->holds(address))
    failInvalid("The GPU virtual address {:#x} lies in no buffer that is alive.", address);
  return *storage;
}

core::Sampler* Device::sampler(const D3D12_SAMPLER_DESC& desc) {
  const Hash key = hashBytes(std::as_bytes(std::span(&desc, 1)));
  const std::lock_guard lock(samplersMutex_);
  auto found = samplers_.find(key);
  if (found == samplers_.end())
    found = samplers_.emplace(key, core_->createSampler(com::toSamplerDesc(desc))).first;
  return found->second.get();
}

void Device::retire(const std::shared_ptr<ViewCache>& views) noexcept {
  const std::lock_guard lock(queuesMutex_);
  const HRESULT result = com::guard("Release", [&] {
    for (Queue* queue : queues_) queue->keep(views);
  });
  if (FAILED(result)) views->nextStranded = std::exchange(stranded_, views);
}

void Device::addQueue(Queue& queue) {
  const std::lock_guard lock(queuesMutex_);
  queues_.push_back(&queue);
}

void Device::removeQueue(Queue& queue) {
  const std::lock_guard lock(queuesMutex_);
  std::erase(queues_, &queue);
}

void Device::noteFailure(const std::optional<Error>& failure) {
  const HRESULT reason = dxgi::removalReason(*core_, failure, DXGI_ERROR_DEVICE_HUNG);
  if (reason != S_OK) removal_.remove(reason);
}

HRESULT Device::GetDeviceRemovedReason() {
  const std::lock_guard lock(queuesMutex_);
  for (Queue* queue : queues_) noteFailure(queue->failure());
  noteFailure(std::nullopt);
  return removal_.reason();
}

}  // namespace weft::d3d12

WEFT_EXPORT HRESULT D3D12CreateDevice(IUnknown* adapter, D3D_FEATURE_LEVEL minimumLevel, REFIID iid,
                                      void** output) {
  using namespace weft;
  com::clearOutput(output);
  return com::guard(__func__, [&] {
    const auto chosen = d3d12::chooseAdapter(adapter);
    if (!chosen) return DXGI_ERROR_UNSUPPORTED;
    switch (com::number(minimumLevel)) {
      case D3D_FEATURE_LEVEL_1_0_CORE:
      case D3D_FEATURE_LEVEL_11_0:
      case D3D_FEATURE_LEVEL_11_1: break;
      case D3D_FEATURE_LEVEL_12_0:
      case D3D_FEATURE_LEVEL_12_1:
      case D3D_FEATURE_LEVEL_12_2:
        report("D3D12CreateDevice",
               "The feature level asked for is too high; ask for D3D_FEATURE_LEVEL_11_0 or 11_1.");
        return DXGI_ERROR_UNSUPPORTED;
      default:
        failInvalid("The feature level is {:#x}, but Direct3D 12 starts at D3D_FEATURE_LEVEL_11_0.",
                    com::number(minimumLevel));
    }
    if (!output) return S_FALSE;
    return com::make<d3d12::Device>(dxgi::createCoreDevice(chosen->id()), chosen->luid())
        ->QueryInterface(iid, output);
  });
}

WEFT_EXPORT HRESULT D3D12EnableExperimentalFeatures(UINT count, const IID*, void*, UINT*) {
  return count == 0 ? S_OK : E_NOINTERFACE;
}
