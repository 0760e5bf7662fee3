// Direct3D 12: shadows. One pass draws depth as the light sees it, and the next tests against that depth with
// a comparison sampler.
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "common/canvas12.h"

using namespace sample;

namespace {

// Small, so that its texels show.
constexpr UINT kShadowMapSize = 96;

// In the order of ROOT_SIGNATURE in the HLSL file.
enum RootParameter : UINT { SceneBuffer, BoxConstants, ShadowMapTable };

struct Scene {
  glm::mat4 worldToCamera, worldToLight;
  glm::vec3 toLight;
};

struct Box {
  float low[4], high[4], paint[4];
};
constexpr Box kBoxes[] = {{{-3, -0.25F, -3}, {3, 0, 3}, {0.9F, 0.9F, 0.8F}},
                          {{-1.5F, 0, 0}, {-0.5F, 2, 1}, {0.9F, 0.4F, 0.3F}},
                          {{0, 0.75F, -1.75F}, {1.5F, 1, -0.5F}, {0.3F, 0.6F, 0.9F}}};

// Two clockwise triangles for each face of a box.
constexpr uint16_t kIndices[] = {0, 2, 3, 0, 3, 1, 5, 7, 6, 5, 6, 4, 4, 6, 2, 4, 2, 0,
                                 1, 3, 7, 1, 7, 5, 2, 6, 7, 2, 7, 3, 4, 0, 1, 4, 1, 5};

// Direct3D's conventions are GLM's LH (left-handed) and ZO (depth from zero to one).
Scene placeCameraAndLight() {
  const glm::vec3 origin(0), up(0, 1, 0), eye(3, 6, -6), sun(-4, 7, -4);
  return {glm::perspectiveLH_ZO(glm::radians(50.0F), 1.0F, 1.0F, 20.0F) * glm::lookAtLH(eye, origin, up),
          glm::orthoLH_ZO(-4.5F, 4.5F, -4.5F, 4.5F, 1.0F, 17.0F) * glm::lookAtLH(sun, origin, up),
          glm::normalize(sun)};
}

struct DepthBuffer {
  ComPtr<ID3D12Resource> texture;
  ComPtr<ID3D12DescriptorHeap> heap;
  D3D12_CPU_DESCRIPTOR_HANDLE view;
};

// Typeless, so that it can be written as D32_FLOAT and read as R32_FLOAT.
DepthBuffer createClearedDepth(const Canvas12& canvas, UINT width, UINT height) {
  auto desc = CD3DX12_RESOURCE_DESC::Tex2D(DXGI_FORMAT_R32_TYPELESS, width, height, 1, 1);
  desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
  DepthBuffer depth = {canvas.createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_DEPTH_WRITE),
                       canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1)};
  depth.view = depth.heap->GetCPUDescriptorHandleForHeapStart();
  const D3D12_DEPTH_STENCIL_VIEW_DESC view = {DXGI_FORMAT_D32_FLOAT, D3D12_DSV_DIMENSION_TEXTURE2D};
  canvas.device->CreateDepthStencilView(depth.texture.Get(), &view, depth.view);
  canvas.list->ClearDepthStencilView(depth.view, D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
  return depth;
}

ComPtr<ID3D12PipelineState> createPipeline(Canvas12& canvas, ID3D12RootSignature* signature,
                                           const char* vertexEntry, const char* pixelEntry,
                                           float slopeBias = 0) {
  auto desc = canvas.describePipeline(signature, SHADER_FILE, vertexEntry, pixelEntry);
  desc.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC(D3D12_DEFAULT);
  desc.DSVFormat = DXGI_FORMAT_D32_FLOAT;
  desc.RasterizerState.SlopeScaledDepthBias = slopeBias;
  return canvas.createPipeline(desc);
}

void drawBoxes(ID3D12GraphicsCommandList* list, ID3D12PipelineState* pipeline) {
  list->SetPipelineState(pipeline);
  for (const Box& box : kBoxes) {
    list->SetGraphicsRoot32BitConstants(BoxConstants, sizeof box / sizeof(float), &box, 0);
    list->DrawIndexedInstanced(std::size(kIndices), 1, 0, 0, 0);
  }
}

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);
  const auto signature = canvas.createRootSignature(SHADER_FILE);
  // A texel of the map has one depth, but a slanted surface has many within it, and would shade itself in
  // stripes. The bias pushes the stored depth back by as much as the surface recedes over two texels.
  const auto depthOnly = createPipeline(canvas, signature.Get(), "lightVertex", nullptr, 2);
  const ComPtr<ID3D12PipelineState> shaded[] = {
      createPipeline(canvas, signature.Get(), "cameraVertex", "hardPixel"),
      createPipeline(canvas, signature.Get(), "cameraVertex", "softPixel")};

  const DepthBuffer cameraDepth = createClearedDepth(canvas, sheet.width(), sheet.height());
  const DepthBuffer shadowMap = createClearedDepth(canvas, kShadowMapSize, kShadowMapSize);
  D3D12_SHADER_RESOURCE_VIEW_DESC view = {DXGI_FORMAT_R32_FLOAT, D3D12_SRV_DIMENSION_TEXTURE2D,
                                          D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  view.Texture2D = {.MipLevels = 1};
  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  canvas.device->CreateShaderResourceView(shadowMap.texture.Get(), &view,
                                          views->GetCPUDescriptorHandleForHeapStart());

  const Scene scene = placeCameraAndLight();
  const auto constants = canvas.createBuffer(&scene, sizeof scene);
  const auto indices = canvas.createBuffer(kIndices, sizeof kIndices);
  const D3D12_INDEX_BUFFER_VIEW indexView = {indices->GetGPUVirtualAddress(), sizeof kIndices,
                                             DXGI_FORMAT_R16_UINT};
  canvas.list->IASetIndexBuffer(&indexView);
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  canvas.list->SetDescriptorHeaps(1, views.GetAddressOf());
  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->SetGraphicsRootConstantBufferView(SceneBuffer, constants->GetGPUVirtualAddress());

  canvas.list->OMSetRenderTargets(0, nullptr, FALSE, &shadowMap.view);
  canvas.selectSquare(0, 0, kShadowMapSize);
  drawBoxes(canvas.list.Get(), depthOnly.Get());

  canvas.transition(shadowMap.texture.Get(), D3D12_RESOURCE_STATE_DEPTH_WRITE,
                    D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
  canvas.list->SetGraphicsRootDescriptorTable(ShadowMapTable, views->GetGPUDescriptorHandleForHeapStart());
  for (UINT panel = 0; panel < std::size(shaded); ++panel) {
    canvas.selectPanel(panel, &cameraDepth.view);
    drawBoxes(canvas.list.Get(), shaded[panel].Get());
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv, {2, {"Point comparison", "Linear comparison"}}, draw);
}
