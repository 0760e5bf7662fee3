// Buffers and textures.
#pragma once

#include <vector>

#include "api/d3d11/child.h"
#include "api/d3d11/command_stream.h"
#include "api/d3d11/resource_dxgi.h"

namespace weft::d3d11 {

/// The part of a description that all four kinds of resource have, and the core does not.
struct ResourceFlags {
  uint32_t usage = D3D11_USAGE_DEFAULT;
  UINT bind = 0;
  UINT cpuAccess = 0;
  UINT misc = 0;
  DXGI_USAGE swapChainUsage = 0;  ///< BACK_BUFFER and READ_ONLY.
};

class Resource : public Child {
 public:
  /// The resource behind an interface pointer. Throws Error if it is null or another device's.
  static Resource& from(const Device& device, ID3D11Resource* resource);

  virtual ID3D11Resource* asInterface() = 0;

  const core::ResourceDesc& shape() const { return shape_; }
  const ResourceFlags& flags() const { return flags_; }
  bool isBuffer() const { return shape_.dimension == core::Dimension::Buffer; }

  /// Where the contents are now. A buffer's start at `storageOffset()`, and move when it is renamed.
  const std::shared_ptr<core::Resource>& storage() const { return block_.buffer; }
  uint32_t storageOffset() const { return offset_; }
  /// Changes whenever shader views of the resource must be made again.
  uint64_t version() const { return version_; }

  float minLod() const { return minLod_; }
  void setMinLod(float lod) {
    minLod_ = lod;
    ++version_;
  }

  /// Throws Error if the resource has no such subresource.
  void checkSubresource(UINT subresource) const {
    if (subresource >= shape_.subresourceCount()) failSubresource(subresource);
  }

  /// What Map must know about one subresource of a staging resource or dynamic texture.
  struct Mapping {
    bool mapped = false;
    uint64_t lastUse = 0;  ///< Batch serials.
    uint64_t lastWrite = 0;
    UploadBlock block;  ///< What the program is writing, for a dynamic texture.
  };
  Mapping& mapping(UINT subresource) { return mappings_[subresource]; }

  /// Set by each copy into the resource. The debug layer clears it when it has waited for them.
  bool mayAwaitCopy = false;

 protected:
  /// Throws Error if Direct3D 11 refuses the description. A `mipLevels` of 0 asks for a full chain.
  Resource(Device& device, const core::ResourceDesc& shape, const ResourceFlags& flags,
           const D3D11_SUBRESOURCE_DATA* initialData);
  ~Resource() override;

  /// A buffer that can be renamed shares its storage with others.
  const void* coreObject() const final { return block_.data ? nullptr : block_.buffer.get(); }

  void markBackBuffer(core::Format format, bool readOnly);
  /// Null if the resource has no such face.
  void* findDxgiFace(REFIID iid);

  /// Only a buffer that can be renamed has `data` and `size` set.
  UploadBlock block_;
  uint32_t offset_ = 0;
  uint64_t version_ = 0;
  std::atomic<UINT> evictionPriority_ = DXGI_RESOURCE_PRIORITY_NORMAL;

 private:
  [[noreturn]] void failSubresource(UINT subresource) const;

  core::ResourceDesc shape_;
  ResourceFlags flags_;
  float minLod_ = 0;
  std::vector<Mapping> mappings_;
  DxgiResource dxgiResource_{*this};
  DxgiSurface dxgiSurface_{*this};
};

template <typename Interface, typename Desc, D3D11_RESOURCE_DIMENSION kDimension>
class ResourceObject : public ChildObject<Interface, Resource, ID3D11Resource> {
 public:
  using ChildObject<Interface, Resource, ID3D11Resource>::ChildObject;

  ID3D11Resource* asInterface() final { return this; }

  HRESULT QueryInterface(REFIID iid, void** object) final {
    void* face = object ? this->findDxgiFace(iid) : nullptr;
    if (!face) return ChildObject<Interface, Resource, ID3D11Resource>::QueryInterface(iid, object);
    this->AddRef();
    *object = face;
    return S_OK;
  }

  void GetType(D3D11_RESOURCE_DIMENSION* dimension) final {
    if (dimension) *dimension = kDimension;
  }
  void SetEvictionPriority(UINT priority) final { this->evictionPriority_ = priority; }
  UINT GetEvictionPriority() final { return this->evictionPriority_; }
  void GetDesc(Desc* desc) final {
    if (desc) *desc = desc_;
  }

  const Desc& desc() const { return desc_; }

 protected:
  Desc desc_{};
};

class Buffer final : public ResourceObject<ID3D11Buffer, D3D11_BUFFER_DESC, D3D11_RESOURCE_DIMENSION_BUFFER> {
 public:
  Buffer(Device& device, const D3D11_BUFFER_DESC& desc, const D3D11_SUBRESOURCE_DATA* initialData);
  ~Buffer() override;

  uint32_t size() const { return desc_.ByteWidth; }
  /// The word in which stream output keeps how far it has filled the buffer; empty without that bind flag.
  core::BufferRange filledSize() const { return {filledSize_.get(), 0, filledSize_ ? 4U : 0U}; }

  /// The contents from `offset` on; empty if that is past the end.
  core::BufferRange range(uint32_t offset = 0) const {
    if (offset >= size()) return {block_.buffer.get(), offset_, 0};
    return {block_.buffer.get(), offset_ + offset, size() - offset};
  }

  /// Throws Error unless the buffer holds the bytes. The core cannot tell: it sees a renamed buffer's whole
  /// block.
  void checkRange(std::string_view what, uint32_t offset, uint32_t bytes) const;

  /// Dynamic buffers and default constant buffers live in upload memory, and can be renamed.
  bool isRenamable() const { return block_.data; }
  std::byte* uploadData() const { return block_.data + offset_; }
  /// Moves to memory that no command reads, leaving the contents undefined.
  void rename(CommandStream& stream);

 private:
  std::shared_ptr<core::Resource> filledSize_;
  uint64_t blockSerial_ = UINT64_MAX;  ///< The batch during which `block_` was taken.
};

template <typename Interface, typename Desc, D3D11_RESOURCE_DIMENSION kDimension>
class Texture final : public ResourceObject<Interface, Desc, kDimension> {
 public:
  Texture(Device& device, const Desc& desc, const D3D11_SUBRESOURCE_DATA* initialData);

  /// Gives a typeless texture a format of its family; views may still take any other. A read-only buffer
  /// shows the bind flags that it was made with, but has only shader resource views.
  void becomeBackBuffer(DXGI_FORMAT format, bool readOnly) {
    this->desc_.Format = format;
    this->markBackBuffer(static_cast<core::Format>(format), readOnly);
  }
};

using Texture1D = Texture<ID3D11Texture1D, D3D11_TEXTURE1D_DESC, D3D11_RESOURCE_DIMENSION_TEXTURE1D>;
using Texture2D = Texture<ID3D11Texture2D, D3D11_TEXTURE2D_DESC, D3D11_RESOURCE_DIMENSION_TEXTURE2D>;
using Texture3D = Texture<ID3D11Texture3D, D3D11_TEXTURE3D_DESC, D3D11_RESOURCE_DIMENSION_TEXTURE3D>;

}  // namespace weft::d3d11
