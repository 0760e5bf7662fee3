// The device's life and interfaces.
#include "api/d3d11/device.h"

#include "api/com/guard.h"
#include "api/d3d11/context.h"
#include "api/d3d11/debug_layer.h"
#include "api/dxgi/removal_reason.h"
#include "debug/settings.h"

namespace weft::d3d11 {
namespace {

HRESULT refuseSharing(const char* call, void** output) {
  com::clearOutput(output);
  return com::notImplemented(call, "shared resources");
}

}  // namespace

Device::Device(const com::ComPtr<dxgi::Adapter>& adapter, D3D_FEATURE_LEVEL level, UINT flags)
    : level_(level),
      flags_(flags),
      dxgi_(*this, privateData_, adapter),
      debugLayer_((flags & D3D11_CREATE_DEVICE_DEBUG) || debug::isForced()
                      ? std::make_unique<DebugLayer>(*this)
                      : nullptr),
      core_(dxgi::createCoreDevice(adapter->id())),
      stream_(*core_, (flags & D3D11_CREATE_DEVICE_DISABLE_GPU_TIMEOUT) == 0, debugLayer_ != nullptr),
      context_(makeChild<Context>(*this)) {}

Device::~Device() = default;

HRESULT Device::QueryInterface(REFIID iid, void** object) {
  if (!object) return E_POINTER;
  if (dxgi::Device::implements(iid)) {
    *object = com::share(&dxgi_);
  } else if (iid == IID_ID3D11Multithread) {
    *object = com::share(&multithread_);
  } else if (iid == IID_ID3D11InfoQueue && debugLayer_) {
    *object = com::share(debugLayer_->infoQueue());
  } else if (iid == __uuidof(ID3D11Debug) && debugLayer_) {
    *object = com::share(debugLayer_.get());
  } else {
    return Object::QueryInterface(iid, object);
  }
  return S_OK;
}

HRESULT Device::GetDeviceRemovedReason() {
  return com::guard(__func__, [&] {
    return dxgi::removalReason(*core_, stream_.queue().failure(), DXGI_ERROR_DRIVER_INTERNAL_ERROR);
  });
}

HRESULT Device::SetExceptionMode(UINT flags) {
  return flags == 0 ? S_OK : com::notImplemented(__func__, "exception modes");
}

HRESULT Device::OpenSharedResource(HANDLE, REFIID, void** output) { return refuseSharing(__func__, output); }

HRESULT Device::OpenSharedResource1(HANDLE, REFIID, void** output) { return refuseSharing(__func__, output); }

HRESULT Device::OpenSharedResourceByName(LPCWSTR, DWORD, REFIID, void** output) {
  return refuseSharing(__func__, output);
}

}  // namespace weft::d3d11
