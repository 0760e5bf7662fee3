// Direct3D 12: one patch, cut into more and more triangles that follow a curve ever more closely.
//
// The hull shader says how finely to cut, the fixed tessellator cuts a unit square, and the domain shader
// puts each new vertex in its place.
#include "common/canvas12.h"

using namespace sample;

namespace {

constexpr UINT kControlPoints = 4;
constexpr UINT kSegments[] = {2, 4, 8, 32};

Image draw(const Sheet& sheet) {
  Canvas12 canvas(sheet);
  const auto signature = canvas.createRootSignature(SHADER_FILE);
  const auto hullCode = compileShader(SHADER_FILE, "hullMain", "hs_5_1");
  const auto domainCode = compileShader(SHADER_FILE, "domainMain", "ds_5_1");

  auto desc = canvas.describePipeline(signature.Get(), SHADER_FILE);
  desc.HS = CD3DX12_SHADER_BYTECODE(hullCode.Get());
  desc.DS = CD3DX12_SHADER_BYTECODE(domainCode.Get());
  desc.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
  const auto solid = canvas.createPipeline(desc);
  desc.RasterizerState.FillMode = D3D12_FILL_MODE_WIREFRAME;
  const auto wireframe = canvas.createPipeline(desc);

  canvas.list->SetGraphicsRootSignature(signature.Get());
  canvas.list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_4_CONTROL_POINT_PATCHLIST);
  UINT panel = 0;
  for (ID3D12PipelineState* pipeline : {solid.Get(), wireframe.Get()}) {
    canvas.list->SetPipelineState(pipeline);
    for (const UINT segments : kSegments) {
      canvas.list->SetGraphicsRoot32BitConstant(0, segments, 0);
      canvas.selectPanel(panel++);
      canvas.list->DrawInstanced(kControlPoints, 1, 0, 0);
    }
  }
  return canvas.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Sheet sheet = {.columns = std::size(kSegments)};
  for (const UINT segments : kSegments) sheet.titles.push_back("Factor " + std::to_string(segments));
  sheet.titles.resize(2 * std::size(kSegments), "... as a wireframe");
  return runLesson(argc, argv, sheet, draw);
}
