// Direct3D 12: one pass draws into a small texture, and the next one reads it.
#include "common/canvas12.h"

using namespace sample;

namespace {

constexpr UINT kTextureSize = 32;
constexpr float kPaper[] = {1, 1, 0.8F, 1};
constexpr UINT kRepeats[] = {1, 3};

// In the order of ROOT_SIGNATURE in the HLSL file.
enum RootParameter : UINT { TextureTable, RepeatsConstant };

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);
  const auto signature = canvas.createRootSignature(SHADER_FILE);
  const auto drawTriangle = canvas.createPipeline(
      canvas.describePipeline(signature.Get(), SHADER_FILE, "triangleVertex", "trianglePixel"));
  const auto showTexture = canvas.createPipeline(canvas.describePipeline(signature.Get(), SHADER_FILE));

  // One resource, with a descriptor for each of its two uses.
  auto desc = CD3DX12_RESOURCE_DESC::Tex2D(kColorFormat, kTextureSize, kTextureSize, 1, 1);
  desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
  const auto texture =
      canvas.createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_RENDER_TARGET);
  const auto targets = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  const D3D12_CPU_DESCRIPTOR_HANDLE target = targets->GetCPUDescriptorHandleForHeapStart();
  canvas.device->CreateRenderTargetView(texture.Get(), nullptr, target);
  canvas.device->CreateShaderResourceView(texture.Get(), nullptr,
                                          views->GetCPUDescriptorHandleForHeapStart());

  canvas.list->SetDescriptorHeaps(1, views.GetAddressOf());
  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);

  canvas.list->SetPipelineState(drawTriangle.Get());
  canvas.list->OMSetRenderTargets(1, &target, FALSE, nullptr);
  canvas.selectSquare(0, 0, kTextureSize);
  canvas.list->ClearRenderTargetView(target, kPaper, 0, nullptr);
  canvas.list->DrawInstanced(3, 1, 0, 0);

  // Without this barrier, a GPU may read the texture before it has finished writing it.
  canvas.transition(texture.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET,
                    D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);

  canvas.list->SetPipelineState(showTexture.Get());
  canvas.list->SetGraphicsRootDescriptorTable(TextureTable, views->GetGPUDescriptorHandleForHeapStart());
  for (UINT panel = 0; panel < std::size(kRepeats); ++panel) {
    canvas.list->SetGraphicsRoot32BitConstant(RepeatsConstant, kRepeats[panel], 0);
    canvas.selectPanel(panel);
    canvas.list->DrawInstanced(4, 1, 0, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv, {2, {"The texture, enlarged", "Repeated"}}, draw);
}
