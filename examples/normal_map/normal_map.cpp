// Direct3D 12: a normal map gives two flat walls the lighting of studs.
#include <cmath>

#include "common/canvas12.h"

using namespace sample;

namespace {

struct Vertex {
  float position[3], normal[3], tangent[3], uv[2];
};

// Two walls meet in a corner that points at the viewer. A tangent is the direction in which u grows.
constexpr Vertex kWalls[] = {{{-1, 1, 0.85F}, {-0.6F, 0, -0.8F}, {0.8F, 0, -0.6F}, {0, 0}},
                             {{0, 1, 0.1F}, {-0.6F, 0, -0.8F}, {0.8F, 0, -0.6F}, {2, 0}},
                             {{-1, -1, 0.85F}, {-0.6F, 0, -0.8F}, {0.8F, 0, -0.6F}, {0, 3}},
                             {{0, -1, 0.1F}, {-0.6F, 0, -0.8F}, {0.8F, 0, -0.6F}, {2, 3}},
                             {{0, 1, 0.1F}, {0.6F, 0, -0.8F}, {0.8F, 0, 0.6F}, {0, 0}},
                             {{1, 1, 0.85F}, {0.6F, 0, -0.8F}, {0.8F, 0, 0.6F}, {2, 0}},
                             {{0, -1, 0.1F}, {0.6F, 0, -0.8F}, {0.8F, 0, 0.6F}, {0, 3}},
                             {{1, -1, 0.85F}, {0.6F, 0, -0.8F}, {0.8F, 0, 0.6F}, {2, 3}}};
constexpr UINT kWallVertices = 4;

constexpr D3D12_INPUT_ELEMENT_DESC kElements[] = {
    {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, position)},
    {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, normal)},
    {"TANGENT", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, tangent)},
    {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, uv)}};

// The cap of a unit sphere on a plane. Each part of a normal, from -1 to 1, is stored as 0 to 255.
Image paintStud() {
  constexpr UINT kSize = 64;
  constexpr double kCapRadius = 0.8;
  const auto encode = [](double part) { return uint8_t(std::lround((part + 1) / 2 * 255)); };
  Image map(kSize, kSize, {encode(0), encode(0), encode(1)});
  for (UINT row = 0; row < kSize; ++row) {
    for (UINT column = 0; column < kSize; ++column) {
      const double x = (2 * column + 1.0) / kSize - 1, y = (2 * row + 1.0) / kSize - 1;
      if (std::hypot(x, y) < kCapRadius)
        map.at(column, row) = {encode(x), encode(y), encode(std::sqrt(1 - x * x - y * y))};
    }
  }
  return map;
}

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);

  // Normals are not colours, so the format must not be an sRGB one.
  const Image stud = paintStud();
  const auto desc = CD3DX12_RESOURCE_DESC::Tex2D(DXGI_FORMAT_R8G8B8A8_UNORM, stud.width, stud.height, 1, 1);
  const auto map = canvas.createResource(D3D12_HEAP_TYPE_DEFAULT, desc, D3D12_RESOURCE_STATE_COPY_DEST);
  canvas.upload(map.Get(), {{stud.pixels.data(), stud.rowPitch()}});
  const auto views = canvas.createHeap(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
  canvas.device->CreateShaderResourceView(map.Get(), nullptr, views->GetCPUDescriptorHandleForHeapStart());

  const auto signature = canvas.createRootSignature(SHADER_FILE);
  std::vector<ComPtr<ID3D12PipelineState>> pipelines;
  for (const char* pixelEntry : {"mapPixel", "flatPixel", "bumpyPixel"}) {
    auto pipeline = canvas.describePipeline(signature.Get(), SHADER_FILE, "vertexMain", pixelEntry);
    pipeline.InputLayout = {kElements, std::size(kElements)};
    pipelines.push_back(canvas.createPipeline(pipeline));
  }

  const auto vertices = canvas.createBuffer(kWalls, sizeof kWalls);
  const D3D12_VERTEX_BUFFER_VIEW vertexView = {vertices->GetGPUVirtualAddress(), sizeof kWalls,
                                               sizeof(Vertex)};
  canvas.list->IASetVertexBuffers(0, 1, &vertexView);
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  canvas.list->SetDescriptorHeaps(1, views.GetAddressOf());
  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->SetGraphicsRootDescriptorTable(0, views->GetGPUDescriptorHandleForHeapStart());
  for (UINT panel = 0; panel < pipelines.size(); ++panel) {
    canvas.list->SetPipelineState(pipelines[panel].Get());
    canvas.selectPanel(panel);
    for (UINT first = 0; first < std::size(kWalls); first += kWallVertices)
      canvas.list->DrawInstanced(kWallVertices, 1, first, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv, {3, {"The normal map", "Lit without it", "Lit with it"}}, draw);
}
