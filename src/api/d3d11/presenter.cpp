// Direct3D 11's half of a swap chain.
#include "api/dxgi/presenter.h"

#include "api/d3d11/context.h"
#include "api/d3d11/device.h"
#include "api/d3d11/feature_level.h"

namespace weft::d3d11 {
namespace {

UINT bindFlags(DXGI_USAGE usage) {
  return (usage & DXGI_USAGE_RENDER_TARGET_OUTPUT ? D3D11_BIND_RENDER_TARGET : 0) |
         (usage & DXGI_USAGE_SHADER_INPUT ? D3D11_BIND_SHADER_RESOURCE : 0) |
         (usage & DXGI_USAGE_UNORDERED_ACCESS ? D3D11_BIND_UNORDERED_ACCESS : 0);
}

class Presenter final : public dxgi::Presenter {
 public:
  explicit Presenter(Device& device) : device_(&device) {}

  bool isDirect3D12() const override { return false; }
  IUnknown& device() override { return *device_.Get(); }
  IUnknown& queue() override { return device(); }
  core::Device& core() override { return device_->core(); }

  bool allowsFormat(DXGI_FORMAT format) override {
    return formatSupport(format, device_->GetFeatureLevel()) & D3D11_FORMAT_SUPPORT_DISPLAY;
  }

  void makeBuffers(const DXGI_SWAP_CHAIN_DESC1& desc, UINT count) override {
    const DXGI_FORMAT family = toDxgi(format::info(toFormat(desc.Format)).family);
    const D3D11_TEXTURE2D_DESC texture = {desc.Width,
                                          desc.Height,
                                          1,
                                          1,
                                          family,
                                          desc.SampleDesc,
                                          D3D11_USAGE_DEFAULT,
                                          bindFlags(desc.BufferUsage)};
    std::vector<Held<Resource>> buffers;
    while (buffers.size() < count) {
      const auto buffer = makeChild<Texture2D>(*device_.Get(), texture, nullptr);
      buffer->becomeBackBuffer(desc.Format, !buffers.empty());
      buffers.emplace_back(buffer.get());
    }
    buffers_ = std::move(buffers);
  }

  bool buffersInUse() override {
    if (std::ranges::any_of(buffers_, [](const auto& buffer) { return buffer->isReferenced(); })) return true;
    // A view that the program has released, but left bound, does not count.
    unbindBackBuffer();
    return std::ranges::any_of(buffers_, [](const auto& buffer) { return !buffer->hasOneHolder(); });
  }

  IUnknown& buffer(UINT index) override { return *buffers_[index]->asInterface(); }
  std::shared_ptr<core::Resource> storage(UINT index) override { return buffers_[index]->storage(); }

  void unbindBackBuffer() override { device_->immediateContext().unbindOutputs(*buffers_[0]); }

  void flush() override { device_->immediateContext().Flush(); }
  void submit(const core::CommandList& list) override { device_->stream().queue().submit(list); }
  void call(std::function<void()> action) override { device_->stream().queue().call(std::move(action)); }
  bool failed() override { return device_->GetDeviceRemovedReason() != S_OK; }

 private:
  com::ComPtr<Device> device_;
  std::vector<Held<Resource>> buffers_;
};

}  // namespace

std::unique_ptr<dxgi::Presenter> makePresenter(IUnknown& device) {
  com::ComPtr<ID3D11Device> own;
  if (FAILED(device.QueryInterface(IID_PPV_ARGS(&own)))) return nullptr;
  return std::make_unique<Presenter>(static_cast<Device&>(*own.Get()));
}

}  // namespace weft::d3d11
