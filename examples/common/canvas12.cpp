// Sets up, runs and reads back what every short Direct3D 12 example needs.
#include "common/canvas12.h"

#include <DirectXTex.h>

#include <cstring>
#include <stdexcept>

namespace sample {

Canvas12::Canvas12(UINT width, UINT height) : width_(width), height_(height) {
  check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)), "D3D12CreateDevice");
  const D3D12_COMMAND_QUEUE_DESC queue = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
  check(device->CreateCommandQueue(&queue, IID_PPV_ARGS(&queue_)), "CreateCommandQueue");
  check(device->CreateCommandAllocator(queue.Type, IID_PPV_ARGS(&allocator_)), "CreateCommandAllocator");
  check(device->CreateCommandList(0, queue.Type, allocator_.Get(), nullptr, IID_PPV_ARGS(&list)),
        "CreateCommandList");

  check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)), "CreateFence");

  auto desc = CD3DX12_RESOURCE_DESC::Tex2D(kColorFormat, width, height, 1, 1);
  desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
  target_ = createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_RENDER_TARGET);
  targetHeap_ = createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
  device->CreateRenderTargetView(target_.Get(), nullptr, targetHeap_->GetCPUDescriptorHandleForHeapStart());
  clear(kBackground);
}

ComPtr<ID3D12Resource> Canvas12::createResource(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& desc,
                                                D3D12_RESOURCE_STATES state) const {
  const CD3DX12_HEAP_PROPERTIES heap(type);
  ComPtr<ID3D12Resource> resource;
  check(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                        IID_PPV_ARGS(&resource)),
        "CreateCommittedResource");
  return resource;
}

ComPtr<ID3D12Resource> Canvas12::createBuffer(const void* data, size_t size) const {
  // Shaders read constants in blocks of this size.
  constexpr size_t kBlock = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT;
  const auto desc = CD3DX12_RESOURCE_DESC::Buffer((size + kBlock - 1) / kBlock * kBlock);
  auto buffer = createResource(D3D12_HEAP_TYPE_UPLOAD, desc, D3D12_RESOURCE_STATE_GENERIC_READ);
  void* mapped = nullptr;
  check(buffer->Map(0, nullptr, &mapped), "Map");
  std::memcpy(mapped, data, size);
  buffer->Unmap(0, nullptr);
  return buffer;
}

ComPtr<ID3D12DescriptorHeap> Canvas12::createHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count) const {
  D3D12_DESCRIPTOR_HEAP_DESC desc = {.Type = type, .NumDescriptors = count};
  if (type == D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV || type == D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER)
    desc.Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE;
  ComPtr<ID3D12DescriptorHeap> heap;
  check(device->CreateDescriptorHeap(&desc, IID_PPV_ARGS(&heap)), "CreateDescriptorHeap");
  return heap;
}

static ComPtr<ID3D12RootSignature> loadRootSignature(ID3D12Device* device, ID3DBlob* blob) {
  ComPtr<ID3D12RootSignature> signature;
  check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                    IID_PPV_ARGS(&signature)),
        "CreateRootSignature");
  return signature;
}

ComPtr<ID3D12RootSignature> Canvas12::createRootSignature(const D3D12_ROOT_SIGNATURE_DESC& desc) const {
  ComPtr<ID3DBlob> blob, messages;
  const HRESULT result = D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1, &blob, &messages);
  if (FAILED(result) && messages) throw std::runtime_error(static_cast<char*>(messages->GetBufferPointer()));
  check(result, "D3D12SerializeRootSignature");
  return loadRootSignature(device.Get(), blob.Get());
}

ComPtr<ID3D12RootSignature> Canvas12::createRootSignature(const std::string& shaderFile) const {
  return loadRootSignature(device.Get(), compileShader(shaderFile, "ROOT_SIGNATURE", "rootsig_1_1").Get());
}

D3D12_GRAPHICS_PIPELINE_STATE_DESC Canvas12::describePipeline(ID3D12RootSignature* signature,
                                                              const std::string& shaderFile,
                                                              const char* vertexEntry,
                                                              const char* pixelEntry) {
  const auto compile = [&](const char* entry, const char* profile) {
    return CD3DX12_SHADER_BYTECODE(shaders_.emplace_back(compileShader(shaderFile, entry, profile)).Get());
  };
  D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {};
  desc.pRootSignature = signature;
  desc.VS = compile(vertexEntry, "vs_5_1");
  if (pixelEntry) desc.PS = compile(pixelEntry, "ps_5_1");
  desc.BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT);
  desc.SampleMask = D3D12_DEFAULT_SAMPLE_MASK;
  desc.RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT);
  desc.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
  desc.NumRenderTargets = pixelEntry ? 1 : 0;
  desc.RTVFormats[0] = pixelEntry ? kColorFormat : DXGI_FORMAT_UNKNOWN;
  desc.SampleDesc.Count = 1;
  return desc;
}

ComPtr<ID3D12PipelineState> Canvas12::createPipeline(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc) const {
  ComPtr<ID3D12PipelineState> pipeline;
  check(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&pipeline)), "CreateGraphicsPipelineState");
  return pipeline;
}

void Canvas12::upload(ID3D12Resource* texture, const std::vector<D3D12_SUBRESOURCE_DATA>& subresources) {
  const UINT count = subresources.size();
  const auto desc = CD3DX12_RESOURCE_DESC::Buffer(GetRequiredIntermediateSize(texture, 0, count));
  uploadBuffers_.push_back(createResource(D3D12_HEAP_TYPE_UPLOAD, desc, D3D12_RESOURCE_STATE_GENERIC_READ));
  UpdateSubresources(list.Get(), texture, uploadBuffers_.back().Get(), 0, 0, count, subresources.data());
  transition(texture, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
}

void Canvas12::transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES before,
                          D3D12_RESOURCE_STATES after) const {
  const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, before, after);
  list->ResourceBarrier(1, &barrier);
}

void Canvas12::select(LONG left, LONG top, UINT width, UINT height) const {
  const CD3DX12_VIEWPORT viewport(left, top, width, height);
  const CD3DX12_RECT scissor(left, top, left + width, top + height);
  list->RSSetViewports(1, &viewport);
  list->RSSetScissorRects(1, &scissor);
}

void Canvas12::selectSquare(UINT left, UINT top, UINT size) const { select(left, top, size, size); }

void Canvas12::selectAll(const D3D12_CPU_DESCRIPTOR_HANDLE* depth) const {
  const D3D12_CPU_DESCRIPTOR_HANDLE view = targetHeap_->GetCPUDescriptorHandleForHeapStart();
  list->OMSetRenderTargets(1, &view, FALSE, depth);
  select(0, 0, width_, height_);
}

void Canvas12::selectPanel(UINT panel, const D3D12_CPU_DESCRIPTOR_HANDLE* depth) const {
  selectAll(depth);
  selectSquare(sheet_.left(panel), sheet_.top(panel), kPanelSize);
}

void Canvas12::clear(const float* color) const {
  list->ClearRenderTargetView(targetHeap_->GetCPUDescriptorHandleForHeapStart(), color, 0, nullptr);
}

void Canvas12::flush() {
  check(list->Close(), "Close");
  queue_->ExecuteCommandLists(1, CommandListCast(list.GetAddressOf()));
  const UINT64 done = fence_->GetCompletedValue() + 1;
  check(queue_->Signal(fence_.Get(), done), "Signal");
  // With no event, the call itself waits.
  check(fence_->SetEventOnCompletion(done, nullptr), "SetEventOnCompletion");
  uploadBuffers_.clear();
  check(allocator_->Reset(), "Reset");
  check(list->Reset(allocator_.Get(), nullptr), "Reset");
}

Image Canvas12::finish() {
  flush();
  DirectX::ScratchImage captured;
  check(DirectX::CaptureTexture(queue_.Get(), target_.Get(), false, captured), "CaptureTexture");
  Image image(width_, height_);
  std::memcpy(image.pixels.data(), captured.GetPixels(), captured.GetPixelsSize());
  return image;
}

}  // namespace sample
