// The interfaces through which a program switches the debug layer on and reads it.
#include "api/d3d12/debug_interfaces.h"

#include "api/d3d12/object.h"

namespace weft::d3d12 {
namespace {

/// Descriptors and the order of queues are always checked, so the further switches have nothing to change.
class Debug final : public com::Object<ID3D12Debug3, ID3D12Debug>, public ID3D12Debug1 {
 public:
  HRESULT QueryInterface(REFIID iid, void** object) override {
    if (iid == __uuidof(ID3D12Debug1))
      return com::queryInterface(static_cast<ID3D12Debug1*>(this), iid, object);
    return Object::QueryInterface(iid, object);
  }
  ULONG AddRef() override { return Object::AddRef(); }
  ULONG Release() override { return Object::Release(); }

  void EnableDebugLayer() override { DebugLayer::enable(); }
  void SetEnableGPUBasedValidation(BOOL) override {}
  void SetEnableSynchronizedCommandQueueValidation(BOOL) override {}
  void SetGPUBasedValidationFlags(D3D12_GPU_BASED_VALIDATION_FLAGS) override {}
};

}  // namespace

IUnknown* DebugInterfaces::find(REFIID iid) {
  if (iid == __uuidof(ID3D12InfoQueue)) return &queue_;
  return iid == __uuidof(ID3D12DebugDevice) ? this : nullptr;
}

HRESULT DebugInterfaces::SetFeatureMask(D3D12_DEBUG_FEATURE mask) {
  return number(mask) == 0 ? S_OK : com::notImplemented(__func__, "the debug layer's optional features");
}

HRESULT DebugInterfaces::ReportLiveDeviceObjects(D3D12_RLDO_FLAGS flags) {
  constexpr const char* kCall = "ReportLiveDeviceObjects";
  return com::guard(kCall, [&] { layer_.reportLive(kCall, (number(flags) & D3D12_RLDO_DETAIL) != 0); });
}

}  // namespace weft::d3d12

WEFT_EXPORT HRESULT D3D12GetDebugInterface(REFIID iid, void** output) {
  using namespace weft;
  return d3d12::create(__func__, iid, output, [] { return com::make<d3d12::Debug>(); });
}
