// Each API's half of a swap chain: its buffers, and the queue in whose order they are presented.
#pragma once

#include <memory>

#include "api/dxgi/object.h"
#include "core/device.h"

namespace weft::dxgi {

/// It keeps its device alive.
class Presenter {
 public:
  virtual ~Presenter() = default;

  /// Direct3D 12 programs draw to each buffer in turn; Direct3D 11 programs always draw to buffer 0.
  virtual bool isDirect3D12() const = 0;
  virtual IUnknown& device() = 0;
  /// What the program gave to CreateSwapChain.
  virtual IUnknown& queue() = 0;
  virtual core::Device& core() = 0;

  /// Whether the device's feature level has swap chains of a format that Weft can display.
  virtual bool allowsFormat(DXGI_FORMAT) { return true; }

  /// Replaces the buffers with `count` new ones, or throws Error and keeps the old.
  virtual void makeBuffers(const DXGI_SWAP_CHAIN_DESC1& desc, UINT count) = 0;
  /// Whether the program still refers to a buffer.
  virtual bool buffersInUse() = 0;
  virtual IUnknown& buffer(UINT index) = 0;
  virtual std::shared_ptr<core::Resource> storage(UINT index) = 0;

  /// Takes the back buffer off the output merger, where the API has such a state.
  virtual void unbindBackBuffer() {}

  /// Gives the queue all that the program has asked for so far.
  virtual void flush() {}
  /// These two are as core::Queue's.
  virtual void submit(const core::CommandList& list) = 0;
  virtual void call(std::function<void()> action) = 0;
  /// For a debug layer: the buffer is about to be presented.
  virtual void checkPresent(UINT /*buffer*/) {}
  virtual bool failed() = 0;
};

}  // namespace weft::dxgi

// Each takes what a program gave to CreateSwapChain, and returns null if that is not of its API.

namespace weft::d3d11 {
std::unique_ptr<dxgi::Presenter> makePresenter(IUnknown& device);
}

namespace weft::d3d12 {
std::unique_ptr<dxgi::Presenter> makePresenter(IUnknown& queue);
}
