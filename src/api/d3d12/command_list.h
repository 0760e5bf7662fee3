// Graphics command lists of all four types.
#pragma once

#include "api/d3d12/command_state.h"
#include "api/d3d12/queue.h"

namespace weft::d3d12 {

/// A call that fails is reported at once, and makes Close fail. A bundle keeps its calls, and makes them on
/// the encoder of each list that executes it.
class CommandList final : public Child<ID3D12GraphicsCommandList2, ID3D12GraphicsCommandList1,
                                       ID3D12GraphicsCommandList, ID3D12CommandList> {
 public:
  /// The list starts open. Throws Error.
  CommandList(Device& device, D3D12_COMMAND_LIST_TYPE type, ID3D12CommandAllocator* allocator,
              ID3D12PipelineState* initialState);

  /// Throws Error unless the list was closed without an error.
  ExecutableList executable() const;

  // command_list.cpp
  D3D12_COMMAND_LIST_TYPE GetType() override { return type_; }
  HRESULT Close() override;
  HRESULT Reset(ID3D12CommandAllocator* allocator, ID3D12PipelineState* initialState) override;
  void ClearState(ID3D12PipelineState* state) override;
  void ExecuteBundle(ID3D12GraphicsCommandList* bundle) override;
  // Markers are for a capturing tool, and there is none.
  void SetMarker(UINT, const void*, UINT) override {}
  void BeginEvent(UINT, const void*, UINT) override {}
  void EndEvent() override {}

  // command_list_draw.cpp
  void SetPipelineState(ID3D12PipelineState* state) override;
  void SetDescriptorHeaps(UINT count, ID3D12DescriptorHeap* const* heaps) override;
  void IASetPrimitiveTopology(D3D12_PRIMITIVE_TOPOLOGY topology) override;
  void IASetIndexBuffer(const D3D12_INDEX_BUFFER_VIEW* view) override;
  void IASetVertexBuffers(UINT firstSlot, UINT count, const D3D12_VERTEX_BUFFER_VIEW* views) override;
  void SOSetTargets(UINT firstSlot, UINT count, const D3D12_STREAM_OUTPUT_BUFFER_VIEW* views) override;
  void RSSetViewports(UINT count, const D3D12_VIEWPORT* viewports) override;
  void RSSetScissorRects(UINT count, const D3D12_RECT* rects) override;
  void OMSetBlendFactor(const FLOAT factor[4]) override;
  void OMSetStencilRef(UINT reference) override;
  void OMSetRenderTargets(UINT count, const D3D12_CPU_DESCRIPTOR_HANDLE* handles, BOOL contiguous,
                          const D3D12_CPU_DESCRIPTOR_HANDLE* depthStencil) override;
  void DrawInstanced(UINT count, UINT instanceCount, UINT first, UINT firstInstance) override;
  void DrawIndexedInstanced(UINT count, UINT instanceCount, UINT first, INT baseVertex,
                            UINT firstInstance) override;
  void Dispatch(UINT x, UINT y, UINT z) override;

  // Draws and dispatches have the same calls for their root arguments.
#define WEFT_ROOT_CALLS(Point)                                                                            \
  void Set##Point##RootSignature(ID3D12RootSignature* signature) override {                               \
    setRootSignature(__func__, BindPoint::Point, signature);                                              \
  }                                                                                                       \
  void Set##Point##RootDescriptorTable(UINT index, D3D12_GPU_DESCRIPTOR_HANDLE handle) override {         \
    setRootTable(__func__, BindPoint::Point, index, handle);                                              \
  }                                                                                                       \
  void Set##Point##Root32BitConstant(UINT index, UINT value, UINT offset) override {                      \
    setRootConstants(__func__, BindPoint::Point, index, 1, &value, offset);                               \
  }                                                                                                       \
  void Set##Point##Root32BitConstants(UINT index, UINT count, const void* values, UINT offset) override { \
    setRootConstants(__func__, BindPoint::Point, index, count, values, offset);                           \
  }                                                                                                       \
  void Set##Point##RootConstantBufferView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) override {       \
    setRootAddress(__func__, BindPoint::Point, shader::RootParameterType::Cbv, index, address);           \
  }                                                                                                       \
  void Set##Point##RootShaderResourceView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) override {       \
    setRootAddress(__func__, BindPoint::Point, shader::RootParameterType::Srv, index, address);           \
  }                                                                                                       \
  void Set##Point##RootUnorderedAccessView(UINT index, D3D12_GPU_VIRTUAL_ADDRESS address) override {      \
    setRootAddress(__func__, BindPoint::Point, shader::RootParameterType::Uav, index, address);           \
  }
  WEFT_ROOT_CALLS(Graphics)
  WEFT_ROOT_CALLS(Compute)
#undef WEFT_ROOT_CALLS

  // command_list_transfer.cpp
  void ClearRenderTargetView(D3D12_CPU_DESCRIPTOR_HANDLE handle, const FLOAT color[4], UINT rectCount,
                             const D3D12_RECT* rects) override;
  void ClearDepthStencilView(D3D12_CPU_DESCRIPTOR_HANDLE handle, D3D12_CLEAR_FLAGS flags, FLOAT depth,
                             UINT8 stencil, UINT rectCount, const D3D12_RECT* rects) override;
  void ClearUnorderedAccessViewUint(D3D12_GPU_DESCRIPTOR_HANDLE, D3D12_CPU_DESCRIPTOR_HANDLE handle,
                                    ID3D12Resource* resource, const UINT values[4], UINT rectCount,
                                    const D3D12_RECT* rects) override;
  void ClearUnorderedAccessViewFloat(D3D12_GPU_DESCRIPTOR_HANDLE, D3D12_CPU_DESCRIPTOR_HANDLE handle,
                                     ID3D12Resource* resource, const FLOAT values[4], UINT rectCount,
                                     const D3D12_RECT* rects) override;
  void WriteBufferImmediate(UINT count, const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER* writes,
                            const D3D12_WRITEBUFFERIMMEDIATE_MODE* modes) override;
  void CopyBufferRegion(ID3D12Resource* destination, UINT64 destinationOffset, ID3D12Resource* source,
                        UINT64 sourceOffset, UINT64 size) override;
  void CopyTextureRegion(const D3D12_TEXTURE_COPY_LOCATION* destination, UINT x, UINT y, UINT z,
                         const D3D12_TEXTURE_COPY_LOCATION* source, const D3D12_BOX* box) override;
  void CopyResource(ID3D12Resource* destination, ID3D12Resource* source) override;
  void ResolveSubresource(ID3D12Resource* destination, UINT destinationSubresource, ID3D12Resource* source,
                          UINT sourceSubresource, DXGI_FORMAT format) override;
  void DiscardResource(ID3D12Resource* resource, const D3D12_DISCARD_REGION* region) override;
  void ResourceBarrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers) override;

  // command_signature.cpp
  void ExecuteIndirect(ID3D12CommandSignature* signature, UINT maxCount, ID3D12Resource* records,
                       UINT64 recordsOffset, ID3D12Resource* count, UINT64 countOffset) override;

  // query.cpp
  void BeginQuery(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index) override;
  void EndQuery(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index) override;
  void ResolveQueryData(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT first, UINT count,
                        ID3D12Resource* destination, UINT64 offset) override;
  void SetPredication(ID3D12Resource* buffer, UINT64 offset, D3D12_PREDICATION_OP operation) override;

  // not_implemented.cpp. Turning a feature off is accepted.
  void CopyTiles(ID3D12Resource*, const D3D12_TILED_RESOURCE_COORDINATE*, const D3D12_TILE_REGION_SIZE*,
                 ID3D12Resource*, UINT64, D3D12_TILE_COPY_FLAGS) override;
  void AtomicCopyBufferUINT(ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT, ID3D12Resource* const*,
                            const D3D12_SUBRESOURCE_RANGE_UINT64*) override;
  void AtomicCopyBufferUINT64(ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT, ID3D12Resource* const*,
                              const D3D12_SUBRESOURCE_RANGE_UINT64*) override;
  void OMSetDepthBounds(FLOAT min, FLOAT max) override;
  void SetSamplePositions(UINT samples, UINT, D3D12_SAMPLE_POSITION*) override;
  void SetViewInstanceMask(UINT) override;
  void ResolveSubresourceRegion(ID3D12Resource*, UINT, UINT, UINT, ID3D12Resource*, UINT, D3D12_RECT*,
                                DXGI_FORMAT, D3D12_RESOLVE_MODE) override;

 private:
  /// Sets of list types.
  static constexpr uint32_t kDirect = 1 << D3D12_COMMAND_LIST_TYPE_DIRECT;
  static constexpr uint32_t kGraphics = kDirect | 1 << D3D12_COMMAND_LIST_TYPE_BUNDLE;
  static constexpr uint32_t kDirectOrCompute = kDirect | 1 << D3D12_COMMAND_LIST_TYPE_COMPUTE;
  static constexpr uint32_t kShading = kGraphics | kDirectOrCompute;
  static constexpr uint32_t kQueued = kDirectOrCompute | 1 << D3D12_COMMAND_LIST_TYPE_COPY;

  ~CommandList() override;

  void open(ID3D12CommandAllocator* allocator, ID3D12PipelineState* initialState);
  void checkClosed() const;
  bool isBundle() const { return type_ == D3D12_COMMAND_LIST_TYPE_BUNDLE; }
  [[noreturn]] void refuseCall() const;
  void noteFailure(HRESULT result);
  void notImplemented(const char* call, const char* feature);

  /// Runs the body of a call that lists of these types take.
  template <com::Floats kUses = com::kFloats, typename Body>
  void record(const char* call, uint32_t types, Body body) noexcept {
    const HRESULT result = com::guard<kUses>(call, [&] {
      if (!pool_ || (types >> type_ & 1) == 0) refuseCall();
      if (log_) log_->enter(call);
      body();
    });
    if (FAILED(result)) noteFailure(result);
  }

  /// Calls `step` with the encoder now or, in a bundle, later. It must capture by value.
  template <typename Step>
  void encode(Step step) {
    if (isBundle()) {
      steps_.emplace_back(std::move(step));
    } else {
      step(*encoder_);
    }
  }

  /// The values, for a step to capture: a bundle copies them.
  template <typename T>
  std::span<const T> lasting(std::span<const T> values) {
    return isBundle() ? stepData_.copy(values) : values;
  }

  void setPipeline(ID3D12PipelineState* state);
  void setRootSignature(const char* call, BindPoint point, ID3D12RootSignature* signature);
  void setRootTable(const char* call, BindPoint point, UINT index, D3D12_GPU_DESCRIPTOR_HANDLE handle);
  void setRootConstants(const char* call, BindPoint point, UINT index, UINT count, const void* values,
                        UINT offset);
  void setRootAddress(const char* call, BindPoint point, shader::RootParameterType type, UINT index,
                      D3D12_GPU_VIRTUAL_ADDRESS address);
  static uint32_t typesOf(BindPoint point) { return point == BindPoint::Graphics ? kGraphics : kShading; }
  template <typename Value>
  void clearUnorderedView(const char* call, D3D12_CPU_DESCRIPTOR_HANDLE handle, ID3D12Resource* resource,
                          const Value* values, UINT rectCount, const D3D12_RECT* rects);

  D3D12_COMMAND_LIST_TYPE type_;
  std::shared_ptr<RecordingPool> pool_;  ///< Null when the list is closed.
  std::shared_ptr<Recording> recording_;
  ListLog* log_ = nullptr;  ///< The recording's.
  Watch allocator_;
  std::optional<Encoder> encoder_;
  HRESULT result_ = S_OK;  ///< The first failure since the list was opened.
  std::vector<core::Query> openQueries_;
  std::vector<BundleStep> steps_;
  Arena stepData_{size_t{1} << 10};
};

}  // namespace weft::d3d12
