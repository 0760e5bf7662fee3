// Direct3D 12: a compressed DDS file with mips, drawn with samplers that are part of the root signature.
//
// The file comes from: weft texture convert letter.png -o letter.dds -f bc1 --mips
#include <DDSTextureLoader.h>

#include "common/canvas12.h"

using namespace sample;

namespace {

enum RootParameter : UINT { TextureTable, PanelConstant, RootParameterCount };

// Static samplers need no heap and no binding. Their border is transparent, black or white.
ComPtr<ID3D12RootSignature> createRootSignature(const Canvas12& canvas) {
  const CD3DX12_STATIC_SAMPLER_DESC wrapping(0, D3D12_FILTER_MIN_MAG_MIP_POINT);
  CD3DX12_STATIC_SAMPLER_DESC whiteBorder(1, D3D12_FILTER_MIN_MAG_MIP_POINT);
  whiteBorder.AddressU = whiteBorder.AddressV = D3D12_TEXTURE_ADDRESS_MODE_BORDER;
  whiteBorder.BorderColor = D3D12_STATIC_BORDER_COLOR_OPAQUE_WHITE;
  CD3DX12_STATIC_SAMPLER_DESC secondLevel(2, D3D12_FILTER_MIN_MAG_MIP_LINEAR);
  secondLevel.AddressU = secondLevel.AddressV = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
  secondLevel.MinLOD = 1;
  const D3D12_STATIC_SAMPLER_DESC samplers[] = {wrapping, whiteBorder, secondLevel};

  const CD3DX12_DESCRIPTOR_RANGE t0(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 0);
  CD3DX12_ROOT_PARAMETER parameters[RootParameterCount];
  parameters[TextureTable].InitAsDescriptorTable(1, &t0);
  parameters[PanelConstant].InitAsConstants(1, 0);
  return canvas.createRootSignature(
      CD3DX12_ROOT_SIGNATURE_DESC(RootParameterCount, parameters, std::size(samplers), samplers));
}

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);

  // This records the upload of every level, and the barrier after it. The blocks stay compressed.
  ComPtr<ID3D12Resource> letter, uploadBuffer;
  check(DirectX::CreateDDSTextureFromFile12(canvas.device.Get(), canvas.list.Get(), ASSETS L"/letter.dds",
                                            letter, uploadBuffer),
        "CreateDDSTextureFromFile12");
  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  canvas.device->CreateShaderResourceView(letter.Get(), nullptr, views->GetCPUDescriptorHandleForHeapStart());

  const auto signature = createRootSignature(canvas);
  const auto pipeline = canvas.createPipeline(canvas.describePipeline(signature.Get(), SHADER_FILE));
  canvas.list->SetDescriptorHeaps(1, views.GetAddressOf());
  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->SetPipelineState(pipeline.Get());
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  canvas.list->SetGraphicsRootDescriptorTable(TextureTable, views->GetGPUDescriptorHandleForHeapStart());
  for (UINT panel = 0; panel < sheet.titles.size(); ++panel) {
    canvas.list->SetGraphicsRoot32BitConstant(PanelConstant, panel, 0);
    canvas.selectPanel(panel);
    canvas.list->DrawInstanced(4, 1, 0, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv, {3, {"Point, wrap", "Point, white border", "Linear, clamp, MinLOD 1"}}, draw);
}
