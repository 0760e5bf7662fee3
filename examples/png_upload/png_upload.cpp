// Direct3D 12: a PNG goes through an upload heap into a texture, and is drawn with samplers from a sampler
// heap.
#include <WICTextureLoader.h>

#include "common/canvas12.h"

using namespace sample;

namespace {

constexpr std::pair<D3D12_FILTER, D3D12_TEXTURE_ADDRESS_MODE> kSamplers[] = {
    {D3D12_FILTER_MIN_MAG_MIP_POINT, D3D12_TEXTURE_ADDRESS_MODE_WRAP},
    {D3D12_FILTER_MIN_MAG_MIP_LINEAR, D3D12_TEXTURE_ADDRESS_MODE_MIRROR}};

struct Texture {
  ComPtr<ID3D12Resource> resource;
  ComPtr<ID3D12Resource> uploadBuffer;  // Read when the list runs, not when it is recorded.
};

// The CPU cannot write a texture in the default heap. It writes a buffer in an upload heap, and the queue
// copies that.
Texture loadTexture(const Canvas12& canvas, const wchar_t* path) {
  Texture texture;
  std::unique_ptr<uint8_t[]> decoded;
  D3D12_SUBRESOURCE_DATA texels;
  check(DirectX::LoadWICTextureFromFile(canvas.device.Get(), path, &texture.resource, decoded, texels),
        "LoadWICTextureFromFile");

  // This can be more than the texels take, since rows in the buffer start at multiples of 256 bytes.
  const UINT64 size = GetRequiredIntermediateSize(texture.resource.Get(), 0, 1);
  texture.uploadBuffer = canvas.createResource(D3D12_HEAP_TYPE_UPLOAD, CD3DX12_RESOURCE_DESC::Buffer(size),
                                               D3D12_RESOURCE_STATE_GENERIC_READ);
  // Fills the buffer now, and records CopyTextureRegion, which promotes the texture from COMMON to COPY_DEST.
  UpdateSubresources(canvas.list.Get(), texture.resource.Get(), texture.uploadBuffer.Get(), 0, 0, 1, &texels);
  canvas.transition(texture.resource.Get(), D3D12_RESOURCE_STATE_COPY_DEST,
                    D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
  return texture;
}

ComPtr<ID3D12DescriptorHeap> createSamplers(const Canvas12& canvas) {
  auto heap = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, std::size(kSamplers));
  CD3DX12_CPU_DESCRIPTOR_HANDLE slot(heap->GetCPUDescriptorHandleForHeapStart());
  for (const auto& [filter, mode] : kSamplers) {
    const D3D12_SAMPLER_DESC desc = {
        .Filter = filter, .AddressU = mode, .AddressV = mode, .AddressW = mode, .MaxLOD = D3D12_FLOAT32_MAX};
    canvas.device->CreateSampler(&desc, slot);
    slot.Offset(canvas.device->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER));
  }
  return heap;
}

// Views and samplers live in different heaps, so each needs a table of its own.
enum RootParameter : UINT { TextureTable, SamplerTable, RootParameterCount };

ComPtr<ID3D12RootSignature> createRootSignature(const Canvas12& canvas) {
  const CD3DX12_DESCRIPTOR_RANGE t0(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 0);
  const CD3DX12_DESCRIPTOR_RANGE s0(D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, 1, 0);
  CD3DX12_ROOT_PARAMETER parameters[RootParameterCount];
  parameters[TextureTable].InitAsDescriptorTable(1, &t0, D3D12_SHADER_VISIBILITY_PIXEL);
  parameters[SamplerTable].InitAsDescriptorTable(1, &s0, D3D12_SHADER_VISIBILITY_PIXEL);
  return canvas.createRootSignature(CD3DX12_ROOT_SIGNATURE_DESC(RootParameterCount, parameters));
}

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);
  const Texture letter = loadTexture(canvas, ASSETS L"/letter.png");
  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  canvas.device->CreateShaderResourceView(letter.resource.Get(), nullptr,
                                          views->GetCPUDescriptorHandleForHeapStart());
  const auto samplers = createSamplers(canvas);
  const auto signature = createRootSignature(canvas);
  const auto pipeline = canvas.createPipeline(canvas.describePipeline(signature.Get(), SHADER_FILE));

  ID3D12DescriptorHeap* heaps[] = {views.Get(), samplers.Get()};
  canvas.list->SetDescriptorHeaps(std::size(heaps), heaps);
  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->SetPipelineState(pipeline.Get());
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  canvas.list->SetGraphicsRootDescriptorTable(TextureTable, views->GetGPUDescriptorHandleForHeapStart());

  // Changing the sampler is pointing its table at another place in the heap.
  CD3DX12_GPU_DESCRIPTOR_HANDLE sampler(samplers->GetGPUDescriptorHandleForHeapStart());
  for (UINT panel = 0; panel < std::size(kSamplers); ++panel) {
    canvas.list->SetGraphicsRootDescriptorTable(SamplerTable, sampler);
    canvas.selectPanel(panel);
    canvas.list->DrawInstanced(4, 1, 0, 0);
    sampler.Offset(canvas.device->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER));
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv, {2, {"Point, wrap", "Linear, mirror"}}, draw);
}
