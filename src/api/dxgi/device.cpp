// The DXGI device's own calls.
#include "api/dxgi/device.h"

#include <algorithm>

#include "api/com/guard.h"

namespace weft::dxgi {

HRESULT Device::GetAdapter(IDXGIAdapter** adapter) {
  if (!adapter) return E_INVALIDARG;
  *adapter = com::share(adapter_.Get());
  return S_OK;
}

HRESULT Device::CreateSurface(const DXGI_SURFACE_DESC*, UINT, DXGI_USAGE, const DXGI_SHARED_RESOURCE*,
                              IDXGISurface**) {
  return com::notImplemented("CreateSurface", "surfaces that belong to no texture");
}

HRESULT Device::QueryResourceResidency(IUnknown* const* resources, DXGI_RESIDENCY* residency, UINT count) {
  if (!resources || !residency) return E_INVALIDARG;
  std::fill_n(residency, count, DXGI_RESIDENCY_FULLY_RESIDENT);
  return S_OK;
}

HRESULT Device::SetGPUThreadPriority(INT priority) {
  constexpr INT kMaxPriority = 7;
  if (priority < -kMaxPriority || priority > kMaxPriority) return E_INVALIDARG;
  priority_ = priority;
  return S_OK;
}

HRESULT Device::GetGPUThreadPriority(INT* priority) {
  if (!priority) return E_POINTER;
  *priority = priority_;
  return S_OK;
}

HRESULT Device::SetMaximumFrameLatency(UINT latency) {
  constexpr UINT kMaxFrameLatency = 16;
  if (latency > kMaxFrameLatency) return DXGI_ERROR_INVALID_CALL;
  frameLatency_ = latency == 0 ? kDefaultFrameLatency : latency;
  return S_OK;
}

HRESULT Device::GetMaximumFrameLatency(UINT* latency) {
  if (!latency) return DXGI_ERROR_INVALID_CALL;
  *latency = frameLatency_;
  return S_OK;
}

/// An offer lets the system discard contents, which Weft never does.
HRESULT Device::OfferResources(UINT count, IDXGIResource* const* resources, DXGI_OFFER_RESOURCE_PRIORITY) {
  return count > 0 && !resources ? E_INVALIDARG : S_OK;
}

HRESULT Device::ReclaimResources(UINT count, IDXGIResource* const* resources, BOOL* discarded) {
  if (count > 0 && !resources) return E_INVALIDARG;
  if (discarded) std::fill_n(discarded, count, FALSE);
  return S_OK;
}

HRESULT Device::EnqueueSetEvent(HANDLE) { return com::notImplemented(__func__, "events on a DXGI device"); }

}  // namespace weft::dxgi
