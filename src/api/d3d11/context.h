// Device contexts. Both kinds track their bindings. The immediate one records what has changed for the core
// when a draw needs it; a deferred one keeps its calls, to make them again on the immediate one.
//
// Calls that return nothing report a mistake and then do nothing, as Windows' runtime drops them.
#pragma once

#include <algorithm>
#include <functional>

#include "api/com/guard.h"
#include "api/com/part.h"
#include "api/d3d11/device_lock.h"
#include "api/d3d11/pipeline_cache.h"
#include "api/d3d11/recording.h"

namespace weft::d3d11 {

/// Bindings that can be swapped in. While it is the active state, the context has them.
class ContextState final : public ChildObject<ID3DDeviceContextState> {
 public:
  ContextState(Device& device, D3D_FEATURE_LEVEL chosen) : ChildObject(device), level(chosen) {}

  const D3D_FEATURE_LEVEL level;
  Bindings bindings;
};

/// It answers as Windows does when no tool is capturing.
class Annotation final : public com::Part<ID3DUserDefinedAnnotation> {
 public:
  explicit Annotation(IUnknown& owner) : Part(owner) {}

  INT BeginEvent(LPCWSTR) override { return -1; }
  INT EndEvent() override { return -1; }
  void SetMarker(LPCWSTR) override {}
  BOOL GetStatus() override { return FALSE; }
};

/// The calls that every shader stage has.
#define WEFT_STAGE_CALLS(XS, Name)                                                                           \
  void XS##SetShader(ID3D11##Name##Shader* shader, ID3D11ClassInstance* const* instances, UINT count)        \
      override {                                                                                             \
    setShader(__func__, Stage::Name, static_cast<Name##Shader*>(shader), instances, count);                  \
  }                                                                                                          \
  void XS##SetConstantBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers) override {               \
    setConstantBuffers(__func__, Stage::Name, first, count, buffers, nullptr, nullptr);                      \
  }                                                                                                          \
  void XS##SetConstantBuffers1(UINT first, UINT count, ID3D11Buffer* const* buffers,                         \
                               const UINT* firstConstants, const UINT* sizes) override {                     \
    setConstantBuffers(__func__, Stage::Name, first, count, buffers, firstConstants, sizes);                 \
  }                                                                                                          \
  void XS##SetShaderResources(UINT first, UINT count, ID3D11ShaderResourceView* const* views) override {     \
    setShaderResources(__func__, Stage::Name, first, count, views);                                          \
  }                                                                                                          \
  void XS##SetSamplers(UINT first, UINT count, ID3D11SamplerState* const* samplers) override {               \
    setSamplers(__func__, Stage::Name, first, count, samplers);                                              \
  }                                                                                                          \
  void XS##GetShader(ID3D11##Name##Shader** shader, ID3D11ClassInstance** instances, UINT* count) override { \
    const auto lock = lock_.protect();                                                                       \
    Shader* bound = getShader(Stage::Name, instances, count);                                                \
    if (shader) *shader = com::share(static_cast<Name##Shader*>(bound));                                     \
  }                                                                                                          \
  void XS##GetConstantBuffers(UINT first, UINT count, ID3D11Buffer** buffers) override {                     \
    getConstantBuffers(Stage::Name, first, count, buffers, nullptr, nullptr);                                \
  }                                                                                                          \
  void XS##GetConstantBuffers1(UINT first, UINT count, ID3D11Buffer** buffers, UINT* firstConstants,         \
                               UINT* sizes) override {                                                       \
    getConstantBuffers(Stage::Name, first, count, buffers, firstConstants, sizes);                           \
  }                                                                                                          \
  void XS##GetShaderResources(UINT first, UINT count, ID3D11ShaderResourceView** views) override {           \
    getSlots(state_.stage(Stage::Name).resources, first, count, views);                                      \
  }                                                                                                          \
  void XS##GetSamplers(UINT first, UINT count, ID3D11SamplerState** samplers) override {                     \
    getSlots(state_.stage(Stage::Name).samplers, first, count, samplers);                                    \
  }

class Context final : public ChildObject<ID3D11DeviceContext1, Child, ID3D11DeviceContext> {
  using Stage = shader::Stage;

 public:
  explicit Context(Device& device, D3D11_DEVICE_CONTEXT_TYPE type = D3D11_DEVICE_CONTEXT_IMMEDIATE);

  /// Empties the output slots that hold a view of the resource, as presenting does.
  void unbindOutputs(const Resource& resource);

  // context.cpp
  HRESULT QueryInterface(REFIID iid, void** object) override;
  void ClearState() override;
  void SwapDeviceContextState(ID3DDeviceContextState* state, ID3DDeviceContextState** previous) override;
  void Flush() override;
  D3D11_DEVICE_CONTEXT_TYPE GetType() override {
    return recording_ ? D3D11_DEVICE_CONTEXT_DEFERRED : D3D11_DEVICE_CONTEXT_IMMEDIATE;
  }
  UINT GetContextFlags() override { return 0; }

  // context_deferred.cpp
  HRESULT FinishCommandList(BOOL keepState, ID3D11CommandList** list) override;
  void ExecuteCommandList(ID3D11CommandList* list, BOOL keepState) override;

  // context_query.cpp
  void Begin(ID3D11Asynchronous* query) override;
  void End(ID3D11Asynchronous* query) override;
  HRESULT GetData(ID3D11Asynchronous* query, void* data, UINT size, UINT flags) override;
  void SetPredication(ID3D11Predicate* predicate, BOOL value) override;
  void GetPredication(ID3D11Predicate** predicate, BOOL* value) override;

  // context_input.cpp
  void IASetInputLayout(ID3D11InputLayout* layout) override;
  void IASetVertexBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers, const UINT* strides,
                          const UINT* offsets) override;
  void IASetIndexBuffer(ID3D11Buffer* buffer, DXGI_FORMAT format, UINT offset) override;
  void IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY topology) override;
  void IAGetInputLayout(ID3D11InputLayout** layout) override;
  void IAGetVertexBuffers(UINT first, UINT count, ID3D11Buffer** buffers, UINT* strides,
                          UINT* offsets) override;
  void IAGetIndexBuffer(ID3D11Buffer** buffer, DXGI_FORMAT* format, UINT* offset) override;
  void IAGetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY* topology) override;

  // context_shaders.cpp
  WEFT_STAGE_CALLS(VS, Vertex)
  WEFT_STAGE_CALLS(HS, Hull)
  WEFT_STAGE_CALLS(DS, Domain)
  WEFT_STAGE_CALLS(GS, Geometry)
  WEFT_STAGE_CALLS(PS, Pixel)
  WEFT_STAGE_CALLS(CS, Compute)

  // context_rasterizer.cpp
  void RSSetState(ID3D11RasterizerState* state) override;
  void RSSetViewports(UINT count, const D3D11_VIEWPORT* viewports) override;
  void RSSetScissorRects(UINT count, const D3D11_RECT* rects) override;
  void RSGetState(ID3D11RasterizerState** state) override;
  void RSGetViewports(UINT* count, D3D11_VIEWPORT* viewports) override;
  void RSGetScissorRects(UINT* count, D3D11_RECT* rects) override;

  // context_output.cpp
  void OMSetRenderTargets(UINT count, ID3D11RenderTargetView* const* views,
                          ID3D11DepthStencilView* depthView) override;
  void OMSetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView* const* views,
                                                 ID3D11DepthStencilView* depthView, UINT firstUnordered,
                                                 UINT unorderedCount,
                                                 ID3D11UnorderedAccessView* const* unorderedViews,
                                                 const UINT* initialCounts) override;
  void OMSetBlendState(ID3D11BlendState* state, const FLOAT factor[4], UINT sampleMask) override;
  void OMSetDepthStencilState(ID3D11DepthStencilState* state, UINT stencilReference) override;
  void OMGetRenderTargets(UINT count, ID3D11RenderTargetView** views,
                          ID3D11DepthStencilView** depthView) override;
  void OMGetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView** views,
                                                 ID3D11DepthStencilView** depthView, UINT firstUnordered,
                                                 UINT unorderedCount,
                                                 ID3D11UnorderedAccessView** unorderedViews) override;
  void OMGetBlendState(ID3D11BlendState** state, FLOAT factor[4], UINT* sampleMask) override;
  void OMGetDepthStencilState(ID3D11DepthStencilState** state, UINT* stencilReference) override;
  void CSSetUnorderedAccessViews(UINT first, UINT count, ID3D11UnorderedAccessView* const* views,
                                 const UINT* initialCounts) override;
  void CSGetUnorderedAccessViews(UINT first, UINT count, ID3D11UnorderedAccessView** views) override;
  void SOSetTargets(UINT count, ID3D11Buffer* const* buffers, const UINT* offsets) override;
  void SOGetTargets(UINT count, ID3D11Buffer** buffers) override;

  // context_clear.cpp
  void ClearRenderTargetView(ID3D11RenderTargetView* view, const FLOAT color[4]) override;
  void ClearDepthStencilView(ID3D11DepthStencilView* view, UINT flags, FLOAT depth, UINT8 stencil) override;
  void ClearUnorderedAccessViewUint(ID3D11UnorderedAccessView* view, const UINT values[4]) override;
  void ClearUnorderedAccessViewFloat(ID3D11UnorderedAccessView* view, const FLOAT values[4]) override;
  void ClearView(ID3D11View* view, const FLOAT color[4], const D3D11_RECT* rects, UINT count) override;
  void DiscardResource(ID3D11Resource* resource) override;
  void DiscardView(ID3D11View* view) override;
  void DiscardView1(ID3D11View* view, const D3D11_RECT*, UINT) override;

  // context_draw.cpp
  void Draw(UINT count, UINT first) override;
  void DrawIndexed(UINT count, UINT first, INT baseVertex) override;
  void DrawInstanced(UINT count, UINT instanceCount, UINT first, UINT firstInstance) override;
  void DrawIndexedInstanced(UINT count, UINT instanceCount, UINT first, INT baseVertex,
                            UINT firstInstance) override;
  void DrawInstancedIndirect(ID3D11Buffer* arguments, UINT offset) override;
  void DrawIndexedInstancedIndirect(ID3D11Buffer* arguments, UINT offset) override;
  void DrawAuto() override;
  void Dispatch(UINT x, UINT y, UINT z) override;
  void DispatchIndirect(ID3D11Buffer* arguments, UINT offset) override;

  // context_map.cpp
  HRESULT Map(ID3D11Resource* resource, UINT subresource, D3D11_MAP type, UINT flags,
              D3D11_MAPPED_SUBRESOURCE* mapped) override;
  void Unmap(ID3D11Resource* resource, UINT subresource) override;

  // context_transfer.cpp
  void UpdateSubresource(ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                         const void* data, UINT rowPitch, UINT depthPitch) override;
  void UpdateSubresource1(ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                          const void* data, UINT rowPitch, UINT depthPitch, UINT flags) override;
  void CopyResource(ID3D11Resource* destination, ID3D11Resource* source) override;
  void CopySubresourceRegion(ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y, UINT z,
                             ID3D11Resource* source, UINT sourceSubresource, const D3D11_BOX* box) override;
  void CopySubresourceRegion1(ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y,
                              UINT z, ID3D11Resource* source, UINT sourceSubresource, const D3D11_BOX* box,
                              UINT flags) override;
  void CopyStructureCount(ID3D11Buffer* destination, UINT offset, ID3D11UnorderedAccessView* view) override;
  void ResolveSubresource(ID3D11Resource* destination, UINT destinationSubresource, ID3D11Resource* source,
                          UINT sourceSubresource, DXGI_FORMAT format) override;
  void GenerateMips(ID3D11ShaderResourceView* view) override;
  void SetResourceMinLOD(ID3D11Resource* resource, FLOAT lod) override;
  FLOAT GetResourceMinLOD(ID3D11Resource* resource) override;

 private:
  /// Runs the body of a call.
  template <com::Floats kUses = com::kFloats, typename Body>
  HRESULT run(const char* call, Body&& body) {
    const auto lock = lock_.protect();
    return com::guard<kUses>(call, body);
  }

  /// Runs the body of a call with which the immediate context records commands.
  template <com::Floats kUses = com::kFloats, typename Body>
  void record(const char* call, Body&& body) {
    run<kUses>(call, [&] {
      body(stream_.list());
      stream_.endCall();
    });
  }

  /// On a deferred context, keeps a call that also changes this context's own bindings.
  template <typename... Arguments>
  void remember(Arguments... methodAndArguments) {
    if (recording_) [[unlikely]]
      recording_->add(methodAndArguments...);
  }

  /// Keeps a call that a deferred context has no other part in. It is checked when the list runs.
  template <typename... Arguments>
  void defer(const char* call, Arguments... methodAndArguments) {
    com::guard(call, [&] { recording_->add(methodAndArguments...); });
  }

  template <typename Slots, typename Interface>
  void getSlots(const Slots& slots, UINT first, UINT count, Interface** output) {
    const auto lock = lock_.protect();
    for (size_t i = 0; output && i < count; ++i)
      output[i] = first + i < slots.size() ? com::share(slots[first + i].get()) : nullptr;
  }

  /// The buffer is null or this device's. As on Windows, one that lacks `flag` empties the slot it is bound
  /// to.
  static Buffer* bindableBuffer(const char* call, ID3D11Buffer* buffer, UINT flag, const char* flagName) {
    auto* object = static_cast<Buffer*>(buffer);
    if (!object || (object->flags().bind & flag)) return object;
    reportMissingFlag(call, flagName);
    return nullptr;
  }
  static void reportMissingFlag(const char* call, const char* flagName);
  /// As bindableBuffer, and a buffer that is being written empties its slot too.
  Buffer* inputBuffer(const char* call, ID3D11Buffer* buffer, UINT flag, const char* flagName) const {
    Buffer* object = bindableBuffer(call, buffer, flag, flagName);
    return object && state_.writes(*object) ? nullptr : object;
  }

  void setTopology(const char* call, uint32_t topology);

  void replaceBindings(Bindings&& bindings);
  /// Takes a copy, or the defaults for null.
  void restoreBindings(const Bindings* bindings);
  void replay(const Recording& calls, bool keepState);

  Query& issuableQuery(ID3D11Asynchronous* query) const;
  bool isOpen(const Query& query) const;
  void begin(Query& query);
  void end(Query& query);
  /// Ends those that the program began and then released, so that the adapter stops counting.
  void endAbandonedQueries();
  void applyPredicate();

  void setShader(const char* call, Stage stage, Shader* shader, ID3D11ClassInstance* const* instances,
                 UINT instanceCount);
  Shader* getShader(Stage stage, ID3D11ClassInstance** instances, UINT* instanceCount);
  void setConstantBuffers(const char* call, Stage stage, UINT first, UINT count, ID3D11Buffer* const* buffers,
                          const UINT* firstConstants, const UINT* sizes);
  void getConstantBuffers(Stage stage, UINT first, UINT count, ID3D11Buffer** buffers, UINT* firstConstants,
                          UINT* sizes);
  void setShaderResources(const char* call, Stage stage, UINT first, UINT count,
                          ID3D11ShaderResourceView* const* views);
  void setSamplers(const char* call, Stage stage, UINT first, UINT count,
                   ID3D11SamplerState* const* samplers);

  void setOutputs(const char* call, UINT count, ID3D11RenderTargetView* const* views,
                  ID3D11DepthStencilView* depthView, UINT firstUnordered, UINT unorderedCount,
                  ID3D11UnorderedAccessView* const* unorderedViews, const UINT* initialCounts);
  /// Clears the way for what has just been put in an output slot.
  template <typename Output>
  void claim(const char* call, const Held<Output>& slot);
  void bindTargets(const char* call, std::span<RenderTargetView* const, core::kMaxRenderTargets> targets,
                   DepthStencilView* depth);
  void bindUnordered(const char* call, UnorderedBindings& slots, UINT first, UINT count,
                     ID3D11UnorderedAccessView* const* views, const UINT* initialCounts);
  void unbindUnordered(uint32_t first, uint32_t end);
  /// Sets the hidden count of a view or of a stream output buffer, unless `value` is -1.
  void setCounter(const core::BufferRange& counter, UINT value);

  void draw(const char* call, const core::DrawArguments& arguments);
  /// As record(), for a draw or dispatch, which the debug layer then checks.
  template <typename Body>
  void recordWork(const char* call, bool readsIndices, Body&& body);
  void recordChecked(const char* call, bool readsIndices,
                     const std::function<void(core::CommandList&)>& body);
  void drawIndirect(const char* call, bool indexed, ID3D11Buffer* arguments, UINT offset);
  /// A new batch's list knows nothing.
  void followBatch();
  void prepareDraw(core::CommandList& list, bool indexed);
  void prepareDispatch(core::CommandList& list);
  void applyFixedState(core::CommandList& list, uint64_t dirty);
  void applyPipeline(core::CommandList& list);
  void applyTargets(core::CommandList& list);
  void applyViewports(core::CommandList& list);
  void applyVertexBuffers(core::CommandList& list);
  void applyStreamOutputs(core::CommandList& list);
  template <Stage kStage>
  void applyTables(core::CommandList& list);

  /// Renames the buffer, and returns its new memory.
  std::byte* discard(Buffer& buffer);
  HRESULT mapStaging(Resource& resource, UINT subresource, uint32_t type, UINT flags,
                     D3D11_MAPPED_SUBRESOURCE& mapped);
  HRESULT mapDeferred(Resource& resource, D3D11_MAP type, D3D11_MAPPED_SUBRESOURCE& mapped);
  /// Does what a deferred context's Map with WRITE_DISCARD stands for.
  void replayMap(Resource* resource, std::span<const std::byte> contents);

  void update(const char* call, ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
              core::ConstTexels texels, UINT flags);
  void updateBuffer(Buffer& buffer, const core::Box& box, const void* data, UINT flags);
  void updateTexture(Resource& texture, UINT subresource, const core::Box& box, core::ConstTexels texels);
  void copyRegion(const char* call, ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y,
                  UINT z, ID3D11Resource* source, UINT sourceSubresource, const D3D11_BOX* box, UINT flags);

  DeviceLock idleLock_;  ///< A deferred context's, which is never turned on.
  DeviceLock& lock_;
  std::unique_ptr<Recording> recording_;  ///< Null just for the immediate context.
  uint64_t dirty_ = kEverything;          ///< What the open list does not know yet.

  // Only the immediate context uses these.
  CommandStream& stream_;
  PipelineCache pipelines_;
  DebugLayer* debugLayer_ = nullptr;
  uint64_t appliedSerial_ = 0;  ///< The batch that `dirty_` speaks of.
  uint32_t appliedVertexBufferEnd_ = 0;
  Held<ContextState> activeState_;  ///< Null until the first swap.

  Bindings state_;
  std::vector<Held<Query>> openQueries_;  ///< Begun, and not yet ended.

  Multithread multithread_{*this, lock_};
  Annotation annotation_{*this};
};

#undef WEFT_STAGE_CALLS

}  // namespace weft::d3d11
