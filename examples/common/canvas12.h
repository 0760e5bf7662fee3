// The start and the end of a short Direct3D 12 example, and the steps that several of them take.
#pragma once

#include <d3dx12.h>

#include "common/direct3d.h"
#include "common/lesson.h"

namespace sample {

constexpr DXGI_FORMAT kColorFormat = DXGI_FORMAT_R8G8B8A8_UNORM;

/// A device, a direct queue, an open command list and a cleared render target.
///
/// A list holds no references, so whatever it uses must live until finish() returns.
class Canvas12 {
 public:
  Canvas12(UINT width, UINT height);
  explicit Canvas12(const Sheet& sheet) : Canvas12(sheet.width(), sheet.height()) { sheet_ = sheet; }

  ComPtr<ID3D12Resource> createResource(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& desc,
                                        D3D12_RESOURCE_STATES state) const;
  /// A buffer in an upload heap, from which draws can read vertices, indices and constants.
  ComPtr<ID3D12Resource> createBuffer(const void* data, size_t size) const;
  /// Shaders can see it, if its type allows that.
  ComPtr<ID3D12DescriptorHeap> createHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count) const;
  ComPtr<ID3D12RootSignature> createRootSignature(const D3D12_ROOT_SIGNATURE_DESC& desc) const;
  /// From the macro ROOT_SIGNATURE of an HLSL file.
  ComPtr<ID3D12RootSignature> createRootSignature(const std::string& shaderFile) const;

  /// Triangles drawn to a kColorFormat target without depth, for the caller to adjust. `pixelEntry` may be
  /// null.
  D3D12_GRAPHICS_PIPELINE_STATE_DESC describePipeline(ID3D12RootSignature* signature,
                                                      const std::string& shaderFile,
                                                      const char* vertexEntry = "vertexMain",
                                                      const char* pixelEntry = "pixelMain");
  ComPtr<ID3D12PipelineState> createPipeline(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc) const;

  /// Records the filling of a new texture, which pixel shaders can then read. png_upload shows the steps.
  void upload(ID3D12Resource* texture, const std::vector<D3D12_SUBRESOURCE_DATA>& subresources);
  void transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) const;
  /// Sets the viewport and the scissor rectangle, which in Direct3D 12 is always on.
  void selectSquare(UINT left, UINT top, UINT size) const;
  /// Binds the render target, and selects a panel of it.
  void selectPanel(UINT panel, const D3D12_CPU_DESCRIPTOR_HANDLE* depth = nullptr) const;
  /// Binds the render target, and selects all of it.
  void selectAll(const D3D12_CPU_DESCRIPTOR_HANDLE* depth = nullptr) const;
  void clear(const float* color) const;
  /// Runs the list, waits for it, and opens it again.
  void flush();
  /// The same, and returns the picture.
  Image finish();

  ID3D12Resource* target() const { return target_.Get(); }

  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12GraphicsCommandList> list;

 private:
  void select(LONG left, LONG top, UINT width, UINT height) const;

  UINT width_;
  UINT height_;
  Sheet sheet_ = {};
  ComPtr<ID3D12Fence> fence_;
  ComPtr<ID3D12CommandQueue> queue_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12Resource> target_;
  ComPtr<ID3D12DescriptorHeap> targetHeap_;
  std::vector<ComPtr<ID3DBlob>> shaders_;
  std::vector<ComPtr<ID3D12Resource>> uploadBuffers_;
};

}  // namespace sample
