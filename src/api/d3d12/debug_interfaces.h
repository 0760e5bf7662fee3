// The interfaces that a device has only with the debug layer.
#pragma once

#include "api/com/info_queue.h"
#include "api/com/part.h"
#include "api/d3d12/debug_layer.h"

namespace weft::d3d12 {

/// They share the device's identity and reference count.
class DebugInterfaces final : public com::Part<ID3D12DebugDevice> {
 public:
  DebugInterfaces(IUnknown& device, DebugLayer& layer)
      : Part(device), layer_(layer), queue_(device, layer.sink()) {}

  /// Null for any other interface. It adds no reference.
  IUnknown* find(REFIID iid);

  HRESULT SetFeatureMask(D3D12_DEBUG_FEATURE mask) override;
  D3D12_DEBUG_FEATURE GetFeatureMask() override { return D3D12_DEBUG_FEATURE_NONE; }
  HRESULT ReportLiveDeviceObjects(D3D12_RLDO_FLAGS flags) override;

 private:
  DebugLayer& layer_;
  com::InfoQueue<ID3D12InfoQueue, D3D12_MESSAGE, D3D12_INFO_QUEUE_FILTER,
                 D3D12_MESSAGE_ID_STRING_FROM_APPLICATION>
      queue_;
};

}  // namespace weft::d3d12
