// Shader resource, unordered access, render target and depth-stencil views.
#pragma once

#include "api/d3d11/resource.h"

namespace weft::d3d11 {

/// The part of a resource that a view reads or writes, by which hazards are found. A buffer is all one part.
struct Footprint {
  static constexpr uint8_t kColorOrDepth = 1;
  static constexpr uint8_t kStencil = 2;

  uint32_t firstMip = 0;
  uint32_t mipCount = 1;
  uint32_t firstSlice = 0;  ///< Depth slices, for a 3D texture.
  uint32_t sliceCount = 1;
  uint8_t planes = kColorOrDepth;  ///< A depth-stencil view's leaves out what is read-only.

  static Footprint whole() { return {0, UINT32_MAX, 0, UINT32_MAX, kColorOrDepth | kStencil}; }
  bool overlaps(const Footprint& other) const {
    return (planes & other.planes) && firstMip < other.firstMip + other.mipCount &&
           other.firstMip < firstMip + mipCount && firstSlice < other.firstSlice + other.sliceCount &&
           other.firstSlice < firstSlice + sliceCount;
  }
};

class View : public Child {
 public:
  Resource& resource() const { return *resource_; }
  const Footprint& footprint() const { return footprint_; }
  bool overlaps(const View& other) const {
    return &resource() == &other.resource() && footprint_.overlaps(other.footprint_);
  }

 protected:
  explicit View(Resource& resource) : Child(resource.device()), resource_(&resource) {}

  Footprint footprint_;

 private:
  Held<Resource> resource_;
};

/// A view through which the output merger writes.
class OutputView : public View {
 public:
  const core::TargetView& target() const { return target_; }
  core::Extent extent() const { return core::targetExtent(target_); }

 protected:
  using View::View;

  /// Aims the view at `footprint_`.
  void setTarget(DXGI_FORMAT format);

  core::TargetView target_;
};

template <typename Interface, typename Desc, typename Base>
class ViewObject : public ChildObject<Interface, Base, ID3D11View> {
 public:
  using ChildObject<Interface, Base, ID3D11View>::ChildObject;

  void GetResource(ID3D11Resource** output) final {
    if (output) *output = com::share(this->resource().asInterface());
  }
  void GetDesc(Desc* desc) final {
    if (desc) *desc = desc_;
  }

 protected:
  Desc desc_{};
};

// A null description views the whole resource, or for an output its first mip. The constructors throw Error.

class ShaderResourceView final
    : public ViewObject<ID3D11ShaderResourceView, D3D11_SHADER_RESOURCE_VIEW_DESC, View> {
 public:
  ShaderResourceView(Resource& resource, const D3D11_SHADER_RESOURCE_VIEW_DESC* desc);
  ~ShaderResourceView() override { retire(); }

  /// The core's view of the resource as it is now. Only for the context's thread.
  core::ShaderView& current() {
    if (!view_ || version_ != resource().version()) follow();
    return *view_;
  }

 private:
  const void* coreObject() const override { return view_.get(); }
  void describeTexture();
  void follow();
  void retire();

  core::ShaderViewDesc coreDesc_;  ///< Before renaming and the resource's clamp.
  std::shared_ptr<core::Resource> storage_;
  std::shared_ptr<core::ShaderView> view_;
  uint64_t version_ = 0;
};

class UnorderedAccessView final
    : public ViewObject<ID3D11UnorderedAccessView, D3D11_UNORDERED_ACCESS_VIEW_DESC, View> {
 public:
  UnorderedAccessView(Resource& resource, const D3D11_UNORDERED_ACCESS_VIEW_DESC* desc);
  ~UnorderedAccessView() override;

  core::UnorderedView& core() const { return *view_; }

 private:
  const void* coreObject() const override { return view_.get(); }
  void describeBuffer();

  std::shared_ptr<core::UnorderedView> view_;
  std::shared_ptr<core::Resource> counter_;
};

class RenderTargetView final
    : public ViewObject<ID3D11RenderTargetView, D3D11_RENDER_TARGET_VIEW_DESC, OutputView> {
 public:
  RenderTargetView(Resource& resource, const D3D11_RENDER_TARGET_VIEW_DESC* desc);
};

class DepthStencilView final
    : public ViewObject<ID3D11DepthStencilView, D3D11_DEPTH_STENCIL_VIEW_DESC, OutputView> {
 public:
  DepthStencilView(Resource& resource, const D3D11_DEPTH_STENCIL_VIEW_DESC* desc);
};

}  // namespace weft::d3d11
