// Draws with bytecode that Microsoft's FXC made: the shaders of vkd3d's triangle and gears demos, which
// scripts/fxc_samples.py extracts and names by checksum.
#include <cmath>
#include <fstream>

#include "support/fixture.h"

namespace weft::test {
namespace {

std::string sample(const std::string& name) {
  std::ifstream file(WEFT_FXC_SAMPLES "/" + name + ".dxbc", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class FxcBytecode : public AdapterTest {
 protected:
  /// Each semantic is a float4, packed in order. Returns false if the bytecode is absent.
  bool useShaders(const char* vertexName, const char* pixelName,
                  std::initializer_list<const char*> semantics) {
    const std::string vertexCode = sample(vertexName);
    const std::string pixelCode = sample(pixelName);
    if (vertexCode.empty() || pixelCode.empty()) return false;
    std::vector<D3D11_INPUT_ELEMENT_DESC> elements;
    for (const char* semantic : semantics) {
      elements.push_back({semantic, 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, D3D11_APPEND_ALIGNED_ELEMENT});
    }
    ComPtr<ID3D11VertexShader> vertexShader;
    ComPtr<ID3D11PixelShader> pixelShader;
    ComPtr<ID3D11InputLayout> layout;
    check(device->CreateVertexShader(vertexCode.data(), vertexCode.size(), nullptr, &vertexShader));
    check(device->CreatePixelShader(pixelCode.data(), pixelCode.size(), nullptr, &pixelShader));
    check(device->CreateInputLayout(elements.data(), elements.size(), vertexCode.data(), vertexCode.size(),
                                    &layout));
    context->VSSetShader(vertexShader.Get(), nullptr, 0);
    context->PSSetShader(pixelShader.Get(), nullptr, 0);
    context->IASetInputLayout(layout.Get());
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    useState(noCulling());
    useTarget(8, 8);
    return true;
  }
};
WEFT_ON_EVERY_ADAPTER(FxcBytecode);

constexpr const char* kSkipped =
    "Skipped: scripts/fxc_samples.py has not put these shaders in " WEFT_FXC_SAMPLES;

TEST_P(FxcBytecode, InterpolatesTheTrianglesColours) {
  if (!useShaders("vkd3d-triangle.11c98fa5", "vkd3d-triangle.50ef6d1a", {"POSITION", "COLOR"}))
    GTEST_SKIP() << kSkipped;
  draw({at(0, 0, {1, 0, 0, 1}), at(8, 0, {0, 1, 0, 1}), at(0, 8, {0, 0, 1, 1})});
  const Image image = read();
  EXPECT_TRUE(near(image.at(1, 2), {4.0F / 8, 1.5F / 8, 2.5F / 8, 1}));
  EXPECT_TRUE(near(image.at(7, 7), {}));
}

TEST_P(FxcBytecode, TransformsAndLightsAGear) {
  if (!useShaders("vkd3d-gears.525a16b9", "vkd3d-gears.fed33248",
                  {"POSITION", "NORMAL", "DIFFUSE", "TRANSFORM"})) {
    GTEST_SKIP() << kSkipped;
  }
  // Identity matrices for positions and normals.
  useConstants(std::vector<Float4>{
      {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}});
  std::vector<Float4> vertices;
  for (const Float4& position : {Float4{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}}) {
    // The cosine and sine of a quarter turn, which takes the triangle to the upper left, and no shift.
    vertices.insert(vertices.end(), {position, {0, 0, 1, 0}, {1, 0.5F, 0.25F, 0}, {0, 1, 0, 0}});
  }
  useVertices(0, vertices, 4 * sizeof(Float4));
  context->Draw(3, 0);

  // The leading vertex sees the light at (5, 5, 10), and the ambient term is 0.2.
  const float light = 10 / std::sqrt(150.0F) + 0.2F;
  const Image image = read();
  EXPECT_TRUE(near(image.at(3, 3), {light, light / 2, light / 4, 1}));
  EXPECT_TRUE(near(image.at(4, 3), {}));
}

}  // namespace
}  // namespace weft::test
