// Direct3D 12's half of a swap chain.
#include "api/dxgi/presenter.h"

#include <algorithm>

#include "api/d3d12/queue.h"
#include "api/d3d12/resource.h"

namespace weft::d3d12 {
namespace {

class Presenter final : public dxgi::Presenter {
 public:
  explicit Presenter(Queue& queue) : queue_(&queue) {}

  bool isDirect3D12() const override { return true; }
  IUnknown& device() override { return queue_->device(); }
  IUnknown& queue() override { return *queue_.Get(); }
  core::Device& core() override { return queue_->device().core(); }

  void makeBuffers(const DXGI_SWAP_CHAIN_DESC1& desc, UINT count) override {
    if (desc.BufferUsage & DXGI_USAGE_UNORDERED_ACCESS)
      failInvalid("Direct3D 12's back buffers cannot have DXGI_USAGE_UNORDERED_ACCESS.");
    const D3D12_RESOURCE_DESC texture = {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                         .Alignment = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT,
                                         .Width = desc.Width,
                                         .Height = desc.Height,
                                         .DepthOrArraySize = 1,
                                         .MipLevels = 1,
                                         .Format = desc.Format,
                                         .SampleDesc = {1, 0},
                                         .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
    // The memory is typeless, since a UNORM back buffer may be viewed as sRGB.
    const core::ResourceDesc memory = {.dimension = core::Dimension::Texture2D,
                                       .format = format::info(static_cast<core::Format>(desc.Format)).family,
                                       .width = desc.Width,
                                       .height = desc.Height,
                                       .usage = {.shaderResource = true, .renderTarget = true}};
    Device& owner = queue_->device();
    std::vector<ComPtr<Resource>> buffers;
    while (buffers.size() < count) {
      Resource::Home home = {
          .properties = {.Type = D3D12_HEAP_TYPE_DEFAULT, .CreationNodeMask = 1, .VisibleNodeMask = 1},
          .flags = D3D12_HEAP_FLAG_ALLOW_DISPLAY,
          .storage = std::make_shared<Storage>(owner, memory)};
      buffers.push_back(com::make<Resource>(owner, texture, D3D12_RESOURCE_STATE_PRESENT, std::move(home)));
    }
    buffers_ = std::move(buffers);
  }

  bool buffersInUse() override {
    return std::ranges::any_of(buffers_,
                               [](const auto& buffer) { return com::share(buffer.Get())->Release() > 1; });
  }

  IUnknown& buffer(UINT index) override { return *buffers_[index].Get(); }
  std::shared_ptr<core::Resource> storage(UINT index) override { return buffers_[index]->storage().shared(); }

  void checkPresent(UINT index) override { queue_->checkPresent(buffers_[index]->watched()); }
  void submit(const core::CommandList& list) override {
    // The caller keeps the list, so the pointer owns nothing.
    queue_->submit({std::shared_ptr<void>(), &list});
  }
  void call(std::function<void()> action) override { queue_->call(std::move(action)); }
  bool failed() override { return queue_->device().GetDeviceRemovedReason() != S_OK; }

 private:
  ComPtr<Queue> queue_;
  std::vector<ComPtr<Resource>> buffers_;
};

}  // namespace

std::unique_ptr<dxgi::Presenter> makePresenter(IUnknown& queue) {
  ComPtr<ID3D12CommandQueue> own;
  if (FAILED(queue.QueryInterface(IID_PPV_ARGS(&own))) ||
      own->GetDesc().Type != D3D12_COMMAND_LIST_TYPE_DIRECT)
    return nullptr;
  return std::make_unique<Presenter>(Queue::from(*own.Get()));
}

}  // namespace weft::d3d12
