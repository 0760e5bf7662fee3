// Direct3D 11: twelve vertices drawn in every topology that needs no tessellator, in order and through
// indices.
#include <cmath>
#include <numbers>

#include "common/canvas11.h"

using namespace sample;

namespace {

// The vertices of adjacency are meant for a geometry shader. Without one they are skipped.
constexpr std::pair<D3D11_PRIMITIVE_TOPOLOGY, const char*> kTopologies[] = {
    {D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, "Points"},
    {D3D11_PRIMITIVE_TOPOLOGY_LINELIST, "Line list"},
    {D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP, "Line strip"},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST, "Triangle list"},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP, "Triangle strip"},
    {D3D11_PRIMITIVE_TOPOLOGY_LINELIST_ADJ, "Line list, adjacency"},
    {D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ, "Line strip, adjacency"},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST_ADJ, "Triangle list, adjacency"},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ, "Triangle strip, adjacency"}};

constexpr UINT kVertexCount = 12;

// Backwards, in two runs. An index of all ones cuts a strip, and drops an unfinished primitive of a list.
constexpr uint16_t kCut = 0xFFFF;
constexpr uint16_t kIndices[] = {11, 10, 9, 8, 7, 6, kCut, 5, 4, 3, 2, 1, 0};

struct Vertex {
  float x, y;
  Rgba color;
};

// A zigzag around a circle, clockwise from the top, and from red to blue.
Vertex zigzag(UINT index) {
  const double angle = index * 2 * std::numbers::pi / kVertexCount;
  const double radius = index % 2 == 0 ? 90 : 45;
  // In the middle of a pixel, where a point lights just that one.
  const auto centered = [](double pixels) { return float((std::round(pixels) + 0.5) * 2 / kPanelSize); };
  const int step = 20 * index;
  return {centered(radius * std::sin(angle)),
          centered(radius * std::cos(angle)),
          {uint8_t(255 - step), uint8_t(index % 2 == 0 ? 110 : 220), uint8_t(35 + step)}};
}

// The context keeps a reference to whatever is bound to it.
void bindGeometry(const Canvas11& canvas) {
  const D3D11_INPUT_ELEMENT_DESC elements[] = {
      {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, x)},
      {"COLOR", 0, DXGI_FORMAT_R8G8B8A8_UNORM, 0, offsetof(Vertex, color)}};
  ComPtr<ID3D11InputLayout> layout;
  check(canvas.device->CreateInputLayout(elements, std::size(elements), canvas.vertexCode->GetBufferPointer(),
                                         canvas.vertexCode->GetBufferSize(), &layout),
        "CreateInputLayout");
  canvas.context->IASetInputLayout(layout.Get());

  Vertex vertices[kVertexCount];
  for (UINT index = 0; index < kVertexCount; ++index) vertices[index] = zigzag(index);
  const auto vertexBuffer =
      createImmutableBuffer(canvas.device.Get(), D3D11_BIND_VERTEX_BUFFER, vertices, sizeof vertices);
  const UINT stride = sizeof(Vertex), offset = 0;
  canvas.context->IASetVertexBuffers(0, 1, vertexBuffer.GetAddressOf(), &stride, &offset);

  const auto indexBuffer =
      createImmutableBuffer(canvas.device.Get(), D3D11_BIND_INDEX_BUFFER, kIndices, sizeof kIndices);
  canvas.context->IASetIndexBuffer(indexBuffer.Get(), DXGI_FORMAT_R16_UINT, 0);
}

Image draw(const Sheet& sheet) {
  const Canvas11 canvas(sheet, SHADER_FILE);
  bindGeometry(canvas);

  // By default, triangles whose vertices run anticlockwise are not drawn.
  CD3D11_RASTERIZER_DESC desc(D3D11_DEFAULT);
  desc.CullMode = D3D11_CULL_NONE;
  ComPtr<ID3D11RasterizerState> bothSides;
  check(canvas.device->CreateRasterizerState(&desc, &bothSides), "CreateRasterizerState");
  canvas.context->RSSetState(bothSides.Get());

  UINT panel = 0;
  for (const auto& [topology, name] : kTopologies) {
    canvas.context->IASetPrimitiveTopology(topology);
    canvas.selectPanel(panel++);
    canvas.context->Draw(kVertexCount, 0);
    canvas.selectPanel(panel++);
    canvas.context->DrawIndexed(std::size(kIndices), 0, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Sheet sheet = {.columns = 6};
  for (const auto& [topology, name] : kTopologies)
    sheet.titles.insert(sheet.titles.end(), {name, "... indexed, with a cut"});
  return runLesson(argc, argv, sheet, draw);
}
