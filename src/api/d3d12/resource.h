// Direct3D 12 buffers and textures, committed or placed.
#pragma once

#include "api/d3d12/resource_rules.h"
#include "api/d3d12/storage.h"

namespace weft::d3d12 {

class Resource final : public Child<ID3D12Resource, ID3D12Pageable> {
 public:
  /// Where a resource lives.
  struct Home {
    D3D12_HEAP_PROPERTIES properties;
    D3D12_HEAP_FLAGS flags;
    ComPtr<ID3D12Heap> heap;  ///< Null for a committed resource.
    std::shared_ptr<Storage> storage;
    uint32_t offset = 0;
  };

  Resource(Device& device, const D3D12_RESOURCE_DESC& desc, uint32_t state, Home home);

  /// Null for null.
  static Resource* from(ID3D12Resource* resource) { return static_cast<Resource*>(resource); }

  /// Its number of mip levels is never 0.
  const D3D12_RESOURCE_DESC& desc() const { return desc_; }
  bool isBuffer() const { return desc_.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER; }
  D3D12_HEAP_TYPE heapType() const { return home_.properties.Type; }
  Storage& storage() const { return *home_.storage; }

  /// For a placed buffer this is the whole heap's buffer, in which the resource starts at `offset()`. A
  /// texture has the typeless form of its format, so that views may cast it.
  core::Resource& core() const { return home_.storage->core(); }
  uint32_t offset() const { return home_.offset; }
  /// Throws Error unless the resource is a buffer that holds these bytes.
  core::BufferRange range(uint64_t offset, uint64_t size) const;

  /// Counts every plane. Subresource `i` is plane `i / n` of the core's subresource `i % n`, of `n`.
  uint32_t subresourceCount() const;

  HRESULT Map(UINT subresource, const D3D12_RANGE* readRange, void** data) override;
  void Unmap(UINT, const D3D12_RANGE*) override {}
  D3D12_RESOURCE_DESC GetDesc() override { return desc_; }
  D3D12_GPU_VIRTUAL_ADDRESS GetGPUVirtualAddress() override {
    return home_.storage->address() + home_.offset;
  }
  HRESULT WriteToSubresource(UINT subresource, const D3D12_BOX* box, const void* data, UINT rowPitch,
                             UINT slicePitch) override;
  HRESULT ReadFromSubresource(void* data, UINT rowPitch, UINT slicePitch, UINT subresource,
                              const D3D12_BOX* box) override;
  HRESULT GetHeapProperties(D3D12_HEAP_PROPERTIES* properties, D3D12_HEAP_FLAGS* flags) override;

 private:
  ~Resource() override;

  /// The bytes of its storage that a buffer's addresses reach.
  Placements::Place place() const;
  void checkMappable(UINT subresource) const;
  /// Copies a box between the texture and the program's memory, and waits for it.
  void transfer(UINT subresource, const D3D12_BOX* box, core::ConstTexels source, core::Texels destination);

  D3D12_RESOURCE_DESC desc_;
  Home home_;
};

}  // namespace weft::d3d12
