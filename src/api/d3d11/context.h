// The immediate context: it tracks bindings, and records what has changed when a draw needs it.
//
// Calls that return nothing report a mistake and then do nothing, as Windows' runtime drops them.
#pragma once

#include <algorithm>

#include "api/com/guard.h"
#include "api/d3d11/bindings.h"
#include "api/d3d11/pipeline_cache.h"

namespace weft::d3d11 {

/// The calls that every shader stage has for its slots.
#define WEFT_STAGE_SLOT_CALLS(XS, stage)                                                                 \
  void XS##SetConstantBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers) override {           \
    setConstantBuffers(__func__, stage, first, count, buffers);                                          \
  }                                                                                                      \
  void XS##SetShaderResources(UINT first, UINT count, ID3D11ShaderResourceView* const* views) override { \
    setShaderResources(__func__, stage, first, count, views);                                            \
  }                                                                                                      \
  void XS##SetSamplers(UINT first, UINT count, ID3D11SamplerState* const* samplers) override {           \
    setSamplers(__func__, stage, first, count, samplers);                                                \
  }                                                                                                      \
  void XS##GetConstantBuffers(UINT first, UINT count, ID3D11Buffer** buffers) override {                 \
    getSlots(bindings(stage).constantBuffers, first, count, buffers);                                    \
  }                                                                                                      \
  void XS##GetShaderResources(UINT first, UINT count, ID3D11ShaderResourceView** views) override {       \
    getSlots(bindings(stage).resources, first, count, views);                                            \
  }                                                                                                      \
  void XS##GetSamplers(UINT first, UINT count, ID3D11SamplerState** samplers) override {                 \
    getSlots(bindings(stage).samplers, first, count, samplers);                                          \
  }

class Context final : public ChildObject<ID3D11DeviceContext> {
  using Stage = shader::Stage;

 public:
  explicit Context(Device& device);

  // context.cpp
  void ClearState() override;
  void Flush() override;
  D3D11_DEVICE_CONTEXT_TYPE GetType() override { return D3D11_DEVICE_CONTEXT_IMMEDIATE; }
  UINT GetContextFlags() override { return 0; }
  HRESULT FinishCommandList(BOOL, ID3D11CommandList** list) override;
  void Begin(ID3D11Asynchronous* query) override;
  void End(ID3D11Asynchronous* query) override;
  HRESULT GetData(ID3D11Asynchronous* query, void* data, UINT size, UINT flags) override;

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
  WEFT_STAGE_SLOT_CALLS(VS, Stage::Vertex)
  WEFT_STAGE_SLOT_CALLS(HS, Stage::Hull)
  WEFT_STAGE_SLOT_CALLS(DS, Stage::Domain)
  WEFT_STAGE_SLOT_CALLS(GS, Stage::Geometry)
  WEFT_STAGE_SLOT_CALLS(PS, Stage::Pixel)
  WEFT_STAGE_SLOT_CALLS(CS, Stage::Compute)
  void VSSetShader(ID3D11VertexShader* shader, ID3D11ClassInstance* const*, UINT instanceCount) override;
  void PSSetShader(ID3D11PixelShader* shader, ID3D11ClassInstance* const*, UINT instanceCount) override;
  void VSGetShader(ID3D11VertexShader** shader, ID3D11ClassInstance**, UINT* instanceCount) override;
  void PSGetShader(ID3D11PixelShader** shader, ID3D11ClassInstance**, UINT* instanceCount) override;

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
                                                 ID3D11DepthStencilView* depthView, UINT, UINT unorderedCount,
                                                 ID3D11UnorderedAccessView* const* unorderedViews,
                                                 const UINT*) override;
  void OMSetBlendState(ID3D11BlendState* state, const FLOAT factor[4], UINT sampleMask) override;
  void OMSetDepthStencilState(ID3D11DepthStencilState* state, UINT stencilReference) override;
  void OMGetRenderTargets(UINT count, ID3D11RenderTargetView** views,
                          ID3D11DepthStencilView** depthView) override;
  void OMGetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView** views,
                                                 ID3D11DepthStencilView** depthView, UINT,
                                                 UINT unorderedCount,
                                                 ID3D11UnorderedAccessView** unorderedViews) override;
  void OMGetBlendState(ID3D11BlendState** state, FLOAT factor[4], UINT* sampleMask) override;
  void OMGetDepthStencilState(ID3D11DepthStencilState** state, UINT* stencilReference) override;
  void ClearRenderTargetView(ID3D11RenderTargetView* view, const FLOAT color[4]) override;
  void ClearDepthStencilView(ID3D11DepthStencilView* view, UINT flags, FLOAT depth, UINT8 stencil) override;

  // context_draw.cpp
  void Draw(UINT count, UINT first) override;
  void DrawIndexed(UINT count, UINT first, INT baseVertex) override;
  void DrawInstanced(UINT count, UINT instanceCount, UINT first, UINT firstInstance) override;
  void DrawIndexedInstanced(UINT count, UINT instanceCount, UINT first, INT baseVertex,
                            UINT firstInstance) override;

  // context_map.cpp
  HRESULT Map(ID3D11Resource* resource, UINT subresource, D3D11_MAP type, UINT flags,
              D3D11_MAPPED_SUBRESOURCE* mapped) override;
  void Unmap(ID3D11Resource* resource, UINT subresource) override;

  // context_transfer.cpp
  void UpdateSubresource(ID3D11Resource* destination, UINT subresource, const D3D11_BOX* box,
                         const void* data, UINT rowPitch, UINT depthPitch) override;
  void CopyResource(ID3D11Resource* destination, ID3D11Resource* source) override;
  void CopySubresourceRegion(ID3D11Resource* destination, UINT destinationSubresource, UINT x, UINT y, UINT z,
                             ID3D11Resource* source, UINT sourceSubresource, const D3D11_BOX* box) override;
  void GenerateMips(ID3D11ShaderResourceView* view) override;
  void SetResourceMinLOD(ID3D11Resource* resource, FLOAT lod) override;
  FLOAT GetResourceMinLOD(ID3D11Resource* resource) override;

  // not_implemented.cpp. Binding nothing succeeds, and getters return nothing.
  void HSSetShader(ID3D11HullShader* shader, ID3D11ClassInstance* const*, UINT) override;
  void DSSetShader(ID3D11DomainShader* shader, ID3D11ClassInstance* const*, UINT) override;
  void GSSetShader(ID3D11GeometryShader* shader, ID3D11ClassInstance* const*, UINT) override;
  void CSSetShader(ID3D11ComputeShader* shader, ID3D11ClassInstance* const*, UINT) override;
  void HSGetShader(ID3D11HullShader** shader, ID3D11ClassInstance**, UINT* instanceCount) override;
  void DSGetShader(ID3D11DomainShader** shader, ID3D11ClassInstance**, UINT* instanceCount) override;
  void GSGetShader(ID3D11GeometryShader** shader, ID3D11ClassInstance**, UINT* instanceCount) override;
  void CSGetShader(ID3D11ComputeShader** shader, ID3D11ClassInstance**, UINT* instanceCount) override;
  void CSSetUnorderedAccessViews(UINT, UINT count, ID3D11UnorderedAccessView* const* views,
                                 const UINT*) override;
  void CSGetUnorderedAccessViews(UINT, UINT count, ID3D11UnorderedAccessView** views) override;
  void SOSetTargets(UINT count, ID3D11Buffer* const* buffers, const UINT*) override;
  void SOGetTargets(UINT count, ID3D11Buffer** buffers) override;
  void SetPredication(ID3D11Predicate* predicate, BOOL value) override;
  void GetPredication(ID3D11Predicate** predicate, BOOL* value) override;
  void DrawAuto() override;
  void DrawInstancedIndirect(ID3D11Buffer*, UINT) override;
  void DrawIndexedInstancedIndirect(ID3D11Buffer*, UINT) override;
  void Dispatch(UINT, UINT, UINT) override;
  void DispatchIndirect(ID3D11Buffer*, UINT) override;
  void CopyStructureCount(ID3D11Buffer*, UINT, ID3D11UnorderedAccessView*) override;
  void ClearUnorderedAccessViewUint(ID3D11UnorderedAccessView*, const UINT[4]) override;
  void ClearUnorderedAccessViewFloat(ID3D11UnorderedAccessView*, const FLOAT[4]) override;
  void ResolveSubresource(ID3D11Resource*, UINT, ID3D11Resource*, UINT, DXGI_FORMAT) override;
  void ExecuteCommandList(ID3D11CommandList*, BOOL) override;

 private:
  /// What the open list does not know yet.
  enum Dirty : uint32_t {
    kPipeline = 1 << 0,
    kTargets = 1 << 1,
    kViewports = 1 << 2,
    kScissors = 1 << 3,
    kTopology = 1 << 4,
    kVertexBuffers = 1 << 5,
    kIndexBuffer = 1 << 6,
    kBlendFactor = 1 << 7,
    kStencilReference = 1 << 8,
    kFirstTable = 1 << 9,  ///< One bit follows for each further table.
    kFixedState = kFirstTable - 1,
    kEverything = ~0U,
  };

  /// No bit for the stages that never run.
  static constexpr uint32_t tableBit(Stage stage, SlotKind kind) {
    return stage == Stage::Vertex || stage == Stage::Pixel ? kFirstTable << tableIndex(stage, kind) : 0;
  }

  template <typename Slots, typename Interface>
  static void getSlots(const Slots& slots, UINT first, UINT count, Interface** output) {
    for (size_t i = 0; output && i < count; ++i)
      output[i] = first + i < slots.size() ? com::share(slots[first + i].get()) : nullptr;
  }

  /// Runs the body of a call that records commands.
  template <typename Body>
  void record(const char* call, Body&& body) {
    com::guard(call, [&] {
      body(stream_.list());
      stream_.endCall();
    });
  }

  StageBindings& bindings(Stage stage) { return stages_[static_cast<size_t>(stage)]; }

  /// As on Windows, a buffer that lacks `flag` empties the slot it is bound to.
  Buffer* bindableBuffer(const char* call, ID3D11Buffer* buffer, UINT flag, const char* flagName) const;

  void setShader(Stage stage, Shader* shader, UINT instanceCount);
  void setConstantBuffers(const char* call, Stage stage, UINT first, UINT count,
                          ID3D11Buffer* const* buffers);
  void setShaderResources(const char* call, Stage stage, UINT first, UINT count,
                          ID3D11ShaderResourceView* const* views);
  void setSamplers(const char* call, Stage stage, UINT first, UINT count,
                   ID3D11SamplerState* const* samplers);
  void unbindWrittenResources();

  void draw(const char* call, const core::DrawArguments& arguments);
  void applyFixedState(core::CommandList& list, uint32_t dirty);
  void applyPipeline(core::CommandList& list);
  void applyTargets(core::CommandList& list);
  void applyVertexBuffers(core::CommandList& list);
  void applyTables(core::CommandList& list, Stage stage);

  /// Renames the buffer, and returns its new memory.
  std::byte* discard(Buffer& buffer);
  HRESULT mapStaging(Resource& resource, UINT subresource, D3D11_MAP type, UINT flags,
                     D3D11_MAPPED_SUBRESOURCE& mapped);
  void updateBuffer(Buffer& buffer, const core::Box& box, const void* data);
  void updateTexture(Resource& texture, UINT subresource, const core::Box& box, core::ConstTexels texels);

  CommandStream& stream_;
  PipelineCache pipelines_;
  uint32_t dirty_ = kEverything;
  uint64_t appliedSerial_ = 0;  ///< The batch that `dirty_` speaks of.
  uint32_t appliedVertexBufferEnd_ = 0;

  InputBindings input_;
  std::array<StageBindings, shader::kStageCount> stages_;
  RasterizerBindings rasterizer_;
  OutputBindings output_;
  BOOL predicateValue_ = FALSE;
};

#undef WEFT_STAGE_SLOT_CALLS

}  // namespace weft::d3d11
