// Direct3D 11: the same nine points, drawn as they are and through two geometry shaders.
//
// A geometry shader gets one whole primitive, and appends any number of others, which may be of another kind.
#include "common/canvas11.h"

using namespace sample;

namespace {

constexpr UINT kPointCount = 9;

ComPtr<ID3D11GeometryShader> createGeometryShader(const Canvas11& canvas, const char* entryPoint) {
  const ComPtr<ID3DBlob> code = compileShader(SHADER_FILE, entryPoint, "gs_5_0");
  ComPtr<ID3D11GeometryShader> shader;
  check(
      canvas.device->CreateGeometryShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &shader),
      "CreateGeometryShader");
  return shader;
}

Image draw(const Sheet& sheet) {
  const Canvas11 canvas(sheet, SHADER_FILE);
  const ComPtr<ID3D11GeometryShader> shaders[] = {nullptr, createGeometryShader(canvas, "square"),
                                                  createGeometryShader(canvas, "pinwheel")};

  // The topology is what goes into the geometry shader, not what comes out.
  canvas.context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  for (UINT panel = 0; panel < std::size(shaders); ++panel) {
    canvas.context->GSSetShader(shaders[panel].Get(), nullptr, 0);
    canvas.selectPanel(panel);
    canvas.context->Draw(kPointCount, 0);
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  return runLesson(argc, argv,
                   {3, {"No geometry shader", "A square for each point", "Five instances of each"}}, draw);
}
