// The program in Direct3D 12.
#include <d3dx12.h>

#include <bit>
#include <cstring>

#include "faults/program.h"

namespace weft::test {
namespace {

constexpr UINT kRowPitch = 5 * D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
static_assert(kRowPitch >= Scene::kWidth * sizeof(Frame::value_type));

D3D12_SHADER_BYTECODE codeOf(const ComPtr<ID3DBlob>& blob) {
  return {blob->GetBufferPointer(), blob->GetBufferSize()};
}

/// For the calls that say in Win32's way why they failed.
HRESULT lastResult() { return HRESULT_FROM_WIN32(GetLastError()); }

}  // namespace

Program12::~Program12() {
  if (event) CloseHandle(event);
}

HRESULT Program12::run(const Scene& scene, Frame& frame) {
  WEFT_TRY(create(scene));
  WEFT_TRY(draw(scene));
  if (chain) WEFT_TRY(chain->Present(0, 0));
  return read(frame);
}

HRESULT Program12::create(const Scene& scene) {
  WEFT_TRY(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  const D3D12_COMMAND_QUEUE_DESC desc = {
      .Flags = scene.timesOut ? D3D12_COMMAND_QUEUE_FLAG_NONE : D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT};
  WEFT_TRY(device->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue)));
  WEFT_TRY(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
  event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  if (!event) return lastResult();
  return makeSwapChain(queue.Get(), scene.window, chain);
}

HRESULT Program12::makePipelines() {
  const Shaders& code = Shaders::get();
  WEFT_TRY(device->CreateRootSignature(0, code.root->GetBufferPointer(), code.root->GetBufferSize(),
                                       IID_PPV_ARGS(&root_)));
  const D3D12_COMPUTE_PIPELINE_STATE_DESC compute = {root_.Get(), codeOf(code.compute)};
  WEFT_TRY(device->CreateComputePipelineState(&compute, IID_PPV_ARGS(&compute_)));

  D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {.pRootSignature = root_.Get(),
                                             .VS = codeOf(code.vertex),
                                             .PS = codeOf(code.pixel),
                                             .BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT),
                                             .SampleMask = ~0U,
                                             .RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT),
                                             .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
                                             .NumRenderTargets = 1,
                                             .RTVFormats = {Scene::kFormat},
                                             .SampleDesc = {1, 0}};
  desc.RasterizerState.CullMode = D3D12_CULL_MODE_NONE;
  D3D12_RENDER_TARGET_BLEND_DESC& blend = desc.BlendState.RenderTarget[0];
  blend.BlendEnable = TRUE;
  blend.DestBlend = blend.DestBlendAlpha = D3D12_BLEND_ONE;
  WEFT_TRY(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&plain_)));
  desc.HS = codeOf(code.hull);
  desc.DS = codeOf(code.domain);
  desc.GS = codeOf(code.geometry);
  desc.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
  return device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&tessellating_));
}

HRESULT Program12::makeResources(const Scene& scene) {
  const CD3DX12_HEAP_DESC heap(D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT, D3D12_HEAP_TYPE_DEFAULT, 0,
                               D3D12_HEAP_FLAG_ALLOW_ONLY_NON_RT_DS_TEXTURES);
  WEFT_TRY(device->CreateHeap(&heap, IID_PPV_ARGS(&heap_)));
  const auto texel = CD3DX12_RESOURCE_DESC::Tex2D(Scene::kFormat, 1, 1, 1, 1, 1, 0,
                                                  D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
  WEFT_TRY(device->CreatePlacedResource(heap_.Get(), 0, &texel, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                                        nullptr, IID_PPV_ARGS(&texture_)));
  const CD3DX12_HEAP_PROPERTIES onDevice(D3D12_HEAP_TYPE_DEFAULT), readable(D3D12_HEAP_TYPE_READBACK);
  const auto frame = CD3DX12_RESOURCE_DESC::Tex2D(Scene::kFormat, Scene::kWidth, Scene::kHeight, 1, 1, 1, 0,
                                                  D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
  const CD3DX12_CLEAR_VALUE clear(Scene::kFormat, scene.background.data());
  WEFT_TRY(device->CreateCommittedResource(&onDevice, D3D12_HEAP_FLAG_NONE, &frame,
                                           D3D12_RESOURCE_STATE_RENDER_TARGET, &clear,
                                           IID_PPV_ARGS(&target_)));
  WEFT_TRY(target_->SetName(L"the target"));
  const auto rows = CD3DX12_RESOURCE_DESC::Buffer(UINT64{kRowPitch} * Scene::kHeight);
  WEFT_TRY(device->CreateCommittedResource(&readable, D3D12_HEAP_FLAG_NONE, &rows,
                                           D3D12_RESOURCE_STATE_COPY_DEST, nullptr,
                                           IID_PPV_ARGS(&readback_)));

  const D3D12_DESCRIPTOR_HEAP_DESC views = {D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2,
                                            D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  const D3D12_DESCRIPTOR_HEAP_DESC targets = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
  WEFT_TRY(device->CreateDescriptorHeap(&views, IID_PPV_ARGS(&views_)));
  WEFT_TRY(device->CreateDescriptorHeap(&targets, IID_PPV_ARGS(&targets_)));
  CD3DX12_CPU_DESCRIPTOR_HANDLE place(views_->GetCPUDescriptorHandleForHeapStart());
  device->CreateShaderResourceView(texture_.Get(), nullptr, place);
  place.Offset(1, device->GetDescriptorHandleIncrementSize(views.Type));
  device->CreateUnorderedAccessView(texture_.Get(), nullptr, nullptr, place);
  device->CreateRenderTargetView(target_.Get(), nullptr, targets_->GetCPUDescriptorHandleForHeapStart());
  return S_OK;
}

void Program12::record(const Scene& scene) {
  const auto transition = [&](ID3D12Resource* resource, D3D12_RESOURCE_STATES from,
                              D3D12_RESOURCE_STATES to) {
    const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, from, to);
    list_->ResourceBarrier(1, &barrier);
  };
  constexpr UINT kConstantWords = sizeof scene.constants / sizeof(uint32_t);
  const D3D12_GPU_DESCRIPTOR_HANDLE source = views_->GetGPUDescriptorHandleForHeapStart();
  const CD3DX12_GPU_DESCRIPTOR_HANDLE destination(
      source, 1, device->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV));
  list_->SetDescriptorHeaps(1, views_.GetAddressOf());
  list_->SetComputeRootSignature(root_.Get());
  list_->SetComputeRoot32BitConstants(0, kConstantWords, &scene.constants, 0);
  list_->SetComputeRootDescriptorTable(2, destination);
  list_->Dispatch(1, 1, 1);
  transition(texture_.Get(), D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
             D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);

  const D3D12_CPU_DESCRIPTOR_HANDLE target = targets_->GetCPUDescriptorHandleForHeapStart();
  const auto viewport = std::bit_cast<D3D12_VIEWPORT>(scene.viewport);
  const D3D12_RECT everything = {0, 0, Scene::kWidth, Scene::kHeight};
  list_->ClearRenderTargetView(target, scene.background.data(), 0, nullptr);
  list_->OMSetRenderTargets(1, &target, FALSE, nullptr);
  list_->RSSetViewports(1, &viewport);
  list_->RSSetScissorRects(1, &everything);
  list_->SetGraphicsRootSignature(root_.Get());
  list_->SetGraphicsRoot32BitConstants(0, kConstantWords, &scene.constants, 0);
  list_->SetGraphicsRootDescriptorTable(1, source);
  list_->SetPipelineState(plain_.Get());
  list_->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  list_->DrawInstanced(3, 1, 0, 0);
  if (scene.tessellates) {
    list_->SetPipelineState(tessellating_.Get());
    list_->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST);
    list_->DrawInstanced(3, 1, 0, 0);
  }

  transition(target_.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COPY_SOURCE);
  const CD3DX12_TEXTURE_COPY_LOCATION from(target_.Get(), 0);
  const CD3DX12_TEXTURE_COPY_LOCATION to(readback_.Get(),
                                         {0, {Scene::kFormat, Scene::kWidth, Scene::kHeight, 1, kRowPitch}});
  list_->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
}

HRESULT Program12::draw(const Scene& scene) {
  WEFT_TRY(makePipelines());
  WEFT_TRY(makeResources(scene));
  WEFT_TRY(device->CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE_DIRECT, IID_PPV_ARGS(&allocator_)));
  WEFT_TRY(device->CreateCommandList(0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator_.Get(), compute_.Get(),
                                     IID_PPV_ARGS(&list_)));
  record(scene);
  WEFT_TRY(list_->Close());
  ID3D12CommandList* const lists[] = {list_.Get()};
  queue->ExecuteCommandLists(1, lists);
  return S_OK;
}

HRESULT Program12::read(Frame& frame) {
  WEFT_TRY(queue->Signal(fence.Get(), 1));
  WEFT_TRY(fence->SetEventOnCompletion(1, event));
  if (WaitForSingleObject(event, INFINITE) != WAIT_OBJECT_0) return lastResult();
  if (fence->GetCompletedValue() == UINT64_MAX) return DXGI_ERROR_DEVICE_REMOVED;
  void* rows = nullptr;
  WEFT_TRY(readback_->Map(0, nullptr, &rows));
  for (size_t y = 0; y < Scene::kHeight; ++y) {
    std::memcpy(&frame[y * Scene::kWidth], static_cast<const char*>(rows) + y * kRowPitch,
                Scene::kWidth * sizeof frame[0]);
  }
  readback_->Unmap(0, nullptr);
  return S_OK;
}

}  // namespace weft::test
