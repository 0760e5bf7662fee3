// Direct3D 12: a cube map, seen from inside as a sky and reflected in a mirror ball.
#include <DirectXTex.h>

#include "common/canvas12.h"

using namespace sample;

namespace {

constexpr UINT kFaceSize = 4;
// The faces are the items of an array, in the order +X, -X, +Y, -Y, +Z, -Z.
constexpr Rgba kFaceColors[] = {{240, 80, 60},  {60, 220, 220}, {80, 220, 100},
                                {220, 80, 220}, {80, 120, 240}, {240, 220, 60}};

// Chessboards. A white texel marks the top left of each.
DirectX::ScratchImage paintFaces() {
  DirectX::ScratchImage cube;
  check(cube.InitializeCube(kColorFormat, kFaceSize, kFaceSize, 1, 1), "InitializeCube");
  for (size_t face = 0; face < std::size(kFaceColors); ++face) {
    const Rgba light = kFaceColors[face];
    const Rgba dark = {uint8_t(light.r / 2), uint8_t(light.g / 2), uint8_t(light.b / 2)};
    auto* texels = reinterpret_cast<Rgba*>(cube.GetImage(0, face, 0)->pixels);
    for (UINT y = 0; y < kFaceSize; ++y) {
      for (UINT x = 0; x < kFaceSize; ++x) texels[y * kFaceSize + x] = (x + y) % 2 == 0 ? light : dark;
    }
    texels[0] = {255, 255, 255};
  }
  return cube;
}

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);
  const DirectX::ScratchImage faces = paintFaces();
  ComPtr<ID3D12Resource> cube;
  std::vector<D3D12_SUBRESOURCE_DATA> subresources;
  check(DirectX::CreateTexture(canvas.device.Get(), faces.GetMetadata(), &cube), "CreateTexture");
  check(DirectX::PrepareUpload(canvas.device.Get(), faces.GetImages(), faces.GetImageCount(),
                               faces.GetMetadata(), subresources),
        "PrepareUpload");
  canvas.upload(cube.Get(), subresources);

  // The resource is a plain array of six. Only this description makes a cube of it; the default view would
  // not.
  D3D12_SHADER_RESOURCE_VIEW_DESC view = {kColorFormat, D3D12_SRV_DIMENSION_TEXTURECUBE,
                                          D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  view.TextureCube = {.MipLevels = 1};
  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  canvas.device->CreateShaderResourceView(cube.Get(), &view, views->GetCPUDescriptorHandleForHeapStart());

  const auto signature = canvas.createRootSignature(SHADER_FILE);
  const ComPtr<ID3D12PipelineState> pipelines[] = {
      canvas.createPipeline(canvas.describePipeline(signature.Get(), SHADER_FILE, "vertexMain", "skyPixel")),
      canvas.createPipeline(
          canvas.describePipeline(signature.Get(), SHADER_FILE, "vertexMain", "ballPixel"))};
  canvas.list->SetDescriptorHeaps(1, views.GetAddressOf());
  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->SetGraphicsRootDescriptorTable(0, views->GetGPUDescriptorHandleForHeapStart());
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  for (UINT panel = 0; panel < std::size(pipelines); ++panel) {
    canvas.list->SetPipelineState(pipelines[panel].Get());
    canvas.selectPanel(panel);
    canvas.list->DrawInstanced(4, 1, 0, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) { return runLesson(argc, argv, {2, {"Sky", "Mirror ball"}}, draw); }
