// The Direct3D 11 device, which makes every other object. All its calls are thread-safe.
#pragma once

#include <optional>

#include "api/d3d11/command_stream.h"
#include "api/d3d11/device_lock.h"
#include "api/d3d11/state.h"
#include "api/dxgi/device.h"
#include "debug/index_reader.h"

namespace weft::d3d11 {

class Context;

/// The first of `levels` that Weft has, or 11_0 if there is no list; nothing if it has none of them.
std::optional<D3D_FEATURE_LEVEL> chooseLevel(const D3D_FEATURE_LEVEL* levels, UINT count);

class Device final : public com::Object<ID3D11Device1, ID3D11Device> {
 public:
  /// Throws Error if the adapter cannot be loaded.
  Device(const com::ComPtr<dxgi::Adapter>& adapter, D3D_FEATURE_LEVEL level, UINT flags);

  core::Device& core() const { return *core_; }
  CommandStream& stream() { return stream_; }
  debug::IndexReader& indexReader() { return indexReader_; }
  Context& immediateContext() const { return *context_; }
  DeviceLock& lock() { return lock_; }
  /// Null while the layer is off.
  DebugLayer* debugLayer() const { return debugLayer_.get(); }
  /// A context state brings its own feature level.
  void setFeatureLevel(D3D_FEATURE_LEVEL level) { level_ = level; }

  // device.cpp
  HRESULT QueryInterface(REFIID iid, void** object) override;
  HRESULT GetPrivateData(REFGUID key, UINT* size, void* data) override {
    return privateData_.get(key, size, data);
  }
  HRESULT SetPrivateData(REFGUID key, UINT size, const void* data) override {
    return privateData_.set(key, size, data);
  }
  HRESULT SetPrivateDataInterface(REFGUID key, const IUnknown* object) override {
    return privateData_.setInterface(key, object);
  }
  D3D_FEATURE_LEVEL GetFeatureLevel() override { return level_; }
  UINT GetCreationFlags() override { return flags_; }
  HRESULT GetDeviceRemovedReason() override;
  HRESULT SetExceptionMode(UINT flags) override;
  UINT GetExceptionMode() override { return 0; }
  HRESULT OpenSharedResource(HANDLE, REFIID, void** output) override;
  HRESULT OpenSharedResource1(HANDLE, REFIID, void** output) override;
  HRESULT OpenSharedResourceByName(LPCWSTR, DWORD, REFIID, void** output) override;

  // device_support.cpp
  HRESULT CheckFormatSupport(DXGI_FORMAT format, UINT* support) override;
  HRESULT CheckMultisampleQualityLevels(DXGI_FORMAT format, UINT sampleCount, UINT* levels) override;
  HRESULT CheckFeatureSupport(D3D11_FEATURE feature, void* data, UINT size) override;
  void CheckCounterInfo(D3D11_COUNTER_INFO* info) override;

  // Beside the objects that they make.
  HRESULT CreateBuffer(const D3D11_BUFFER_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                       ID3D11Buffer** output) override;
  HRESULT CreateTexture1D(const D3D11_TEXTURE1D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                          ID3D11Texture1D** output) override;
  HRESULT CreateTexture2D(const D3D11_TEXTURE2D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                          ID3D11Texture2D** output) override;
  HRESULT CreateTexture3D(const D3D11_TEXTURE3D_DESC* desc, const D3D11_SUBRESOURCE_DATA* data,
                          ID3D11Texture3D** output) override;
  HRESULT CreateShaderResourceView(ID3D11Resource* resource, const D3D11_SHADER_RESOURCE_VIEW_DESC* desc,
                                   ID3D11ShaderResourceView** output) override;
  HRESULT CreateRenderTargetView(ID3D11Resource* resource, const D3D11_RENDER_TARGET_VIEW_DESC* desc,
                                 ID3D11RenderTargetView** output) override;
  HRESULT CreateDepthStencilView(ID3D11Resource* resource, const D3D11_DEPTH_STENCIL_VIEW_DESC* desc,
                                 ID3D11DepthStencilView** output) override;
  HRESULT CreateBlendState(const D3D11_BLEND_DESC* desc, ID3D11BlendState** output) override;
  HRESULT CreateDepthStencilState(const D3D11_DEPTH_STENCIL_DESC* desc,
                                  ID3D11DepthStencilState** output) override;
  HRESULT CreateRasterizerState(const D3D11_RASTERIZER_DESC* desc, ID3D11RasterizerState** output) override;
  HRESULT CreateSamplerState(const D3D11_SAMPLER_DESC* desc, ID3D11SamplerState** output) override;
  HRESULT CreateBlendState1(const D3D11_BLEND_DESC1* desc, ID3D11BlendState1** output) override;
  HRESULT CreateRasterizerState1(const D3D11_RASTERIZER_DESC1* desc,
                                 ID3D11RasterizerState1** output) override;
  void GetImmediateContext(ID3D11DeviceContext** context) override;
  void GetImmediateContext1(ID3D11DeviceContext1** context) override;
  HRESULT CreateDeferredContext1(UINT flags, ID3D11DeviceContext1** output) override;
  HRESULT CreateDeviceContextState(UINT flags, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                   UINT sdkVersion, REFIID emulated, D3D_FEATURE_LEVEL* chosenLevel,
                                   ID3DDeviceContextState** output) override;
  HRESULT CreateInputLayout(const D3D11_INPUT_ELEMENT_DESC* elements, UINT count, const void* bytecode,
                            SIZE_T size, ID3D11InputLayout** output) override;
  HRESULT CreateVertexShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage*,
                             ID3D11VertexShader** output) override;
  HRESULT CreatePixelShader(const void* bytecode, SIZE_T size, ID3D11ClassLinkage*,
                            ID3D11PixelShader** output) override;
  HRESULT CreateQuery(const D3D11_QUERY_DESC* desc, ID3D11Query** output) override;
  HRESULT CreateUnorderedAccessView(ID3D11Resource*, const D3D11_UNORDERED_ACCESS_VIEW_DESC*,
                                    ID3D11UnorderedAccessView** output) override;
  HRESULT CreateGeometryShader(const void*, SIZE_T, ID3D11ClassLinkage*,
                               ID3D11GeometryShader** output) override;
  HRESULT CreateGeometryShaderWithStreamOutput(const void*, SIZE_T, const D3D11_SO_DECLARATION_ENTRY*, UINT,
                                               const UINT*, UINT, UINT, ID3D11ClassLinkage*,
                                               ID3D11GeometryShader** output) override;
  HRESULT CreateHullShader(const void*, SIZE_T, ID3D11ClassLinkage*, ID3D11HullShader** output) override;
  HRESULT CreateDomainShader(const void*, SIZE_T, ID3D11ClassLinkage*, ID3D11DomainShader** output) override;
  HRESULT CreateComputeShader(const void*, SIZE_T, ID3D11ClassLinkage*,
                              ID3D11ComputeShader** output) override;
  HRESULT CreateClassLinkage(ID3D11ClassLinkage** output) override;
  HRESULT CreatePredicate(const D3D11_QUERY_DESC*, ID3D11Predicate** output) override;
  HRESULT CreateCounter(const D3D11_COUNTER_DESC*, ID3D11Counter** output) override;
  HRESULT CheckCounter(const D3D11_COUNTER_DESC*, D3D11_COUNTER_TYPE*, UINT*, LPSTR, UINT*, LPSTR, UINT*,
                       LPSTR, UINT*) override;
  HRESULT CreateDeferredContext(UINT, ID3D11DeviceContext** output) override;

 private:
  ~Device() override;

  std::atomic<D3D_FEATURE_LEVEL> level_;
  UINT flags_;
  com::PrivateData privateData_;
  dxgi::Device dxgi_;
  DeviceLock lock_;
  Multithread multithread_{*this, lock_};
  std::unique_ptr<DebugLayer> debugLayer_;

  // Each member from here on needs those above it while it is destroyed.
  std::unique_ptr<core::Device> core_;
  debug::IndexReader indexReader_{*core_};
  CommandStream stream_;
  StateTable blendStates_;
  StateTable depthStencilStates_;
  StateTable rasterizerStates_;
  StateTable samplerStates_;
  Held<Context> context_;
};

}  // namespace weft::d3d11
