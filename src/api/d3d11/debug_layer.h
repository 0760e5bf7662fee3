// Direct3D 11's half of the debug layer.
#pragma once

#include <d3d11.h>
#include <d3d11sdklayers.h>

#include <map>
#include <mutex>

#include "api/com/part.h"
#include "api/d3d11/bindings.h"
#include "debug/index_reader.h"
#include "debug/sink.h"

namespace weft::d3d11 {

/// A part of `owner`, the device, whose identity and reference count it shares.
class DebugLayer final : public com::Part<ID3D11Debug> {
 public:
  explicit DebugLayer(IUnknown& owner);
  ~DebugLayer();

  ID3D11InfoQueue* infoQueue() const { return infoQueue_.get(); }

  /// Counts a child's first reference, or takes that back. Thread-safe.
  void countLive(Child& child, int change) noexcept;
  void reportAtExit();

  /// Checks a draw or dispatch that has just been recorded with these bindings.
  void checkCommand(const char* call, const core::Command& command, const Bindings& bindings,
                    debug::IndexReader& reader);

  // Each reports that the runtime has settled a hazard.
  void sayResourceIsOutput(const char* call, shader::Stage stage, UINT slot, const View& view);
  /// `unbound` holds the Dirty bits of the slots that were emptied for the new output.
  void sayOutputWasInput(const char* call, const Resource& resource, uint64_t unbound);

  HRESULT ReportLiveDeviceObjects(D3D11_RLDO_FLAGS flags) override;
  HRESULT SetFeatureMask(UINT mask) override;
  UINT GetFeatureMask() override { return 0; }
  HRESULT SetPresentPerRenderOpDelay(UINT milliseconds) override;
  UINT GetPresentPerRenderOpDelay() override { return 0; }
  HRESULT SetSwapChain(IDXGISwapChain* swapChain) override;
  HRESULT GetSwapChain(IDXGISwapChain** swapChain) override;
  HRESULT ValidateContext(ID3D11DeviceContext*) override;
  HRESULT ValidateContextForDispatch(ID3D11DeviceContext*) override;

 private:
  /// Returns the number of children that the program has references to.
  size_t reportLive(const char* call, bool each);

  debug::Sink sink_{debug::Api::Direct3D11};
  std::shared_ptr<ID3D11InfoQueue> infoQueue_;
  std::mutex liveMutex_;
  std::map<Child*, int> live_;
};

/// "texture 'Bricks'", or "unnamed texture", whether the layer is on or off.
std::string describeChild(const Child& child);

}  // namespace weft::d3d11
