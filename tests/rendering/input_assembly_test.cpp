// Fetching vertices and assembling primitives (§8).
#include <algorithm>
#include <numeric>

#include "support/fixture.h"
#include "support/random.h"

namespace weft::test {
namespace {

constexpr D3D11_INPUT_CLASSIFICATION kPerInstance = D3D11_INPUT_PER_INSTANCE_DATA;
constexpr UINT kAppend = D3D11_APPEND_ALIGNED_ELEMENT;

class Fetching : public AdapterTest {
 protected:
  Fetching() {
    useTarget(8, 1);
    useStandardPipeline();
    useAddition();
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST);
  }

  /// Each vertex adds the expression `color` to the pixel whose number is the expression `column`.
  void usePlot(const std::string& inputs, const std::string& column, const std::string& color,
               const std::vector<D3D11_INPUT_ELEMENT_DESC>& elements = {}) {
    useVertexShader(
        "void main(" + inputs + ", out float4 position : SV_Position, out float4 color : COLOR) {" +
            "position = float4((" + column + " + 0.5) / 4 - 1, 0, 0, 1); color = " + color + "; }",
        elements);
  }

  /// Vertex i lights pixel i.
  void useColumns() {
    usePlot("float x : X", "x", "1", {{"X", 0, DXGI_FORMAT_R32_FLOAT}});
    useVertices(0, std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7}, sizeof(float));
  }

  std::string takePicture() {
    std::string text = picture();
    clear();
    return text;
  }
};
WEFT_ON_EVERY_ADAPTER(Fetching);

TEST_P(Fetching, EachOf32SlotsHasItsOwnStrideAndOffset) {
  std::vector<D3D11_INPUT_ELEMENT_DESC> elements;
  std::string weighted = "0";
  float expected = 0;
  for (UINT slot = 0; slot < 32; ++slot) {
    elements.push_back({"V", 31 - slot, DXGI_FORMAT_R32_FLOAT, slot, 4});
    const UINT stride = slot + 1;
    const UINT offset = slot % 3;
    std::vector<float> words(offset + stride + 2, -1);
    words.back() = slot;
    useVertices(slot, words, 4 * stride, 4 * offset);
    weighted += " + v[" + std::to_string(31 - slot) + "] * " + std::to_string(slot);
    expected += slot * slot;
  }
  usePlot("float v[32] : V", "0", weighted, elements);
  context->Draw(1, 1);
  EXPECT_EQ(read().at(0)[0], expected);
}

TEST_P(Fetching, ElementsMatchBySemanticInAnyCaseAndOrder) {
  usePlot("float a : TEXCOORD1, float b : texcoord, float c : Normal", "0", "float4(a, b, c, 0)",
          {{"NORMAL", 0, DXGI_FORMAT_R32_FLOAT, 0, 0},
           {"UNUSED", 0, DXGI_FORMAT_R32_FLOAT, 0, 4},
           {"TexCoord", 0, DXGI_FORMAT_R32_FLOAT, 0, 8},
           {"texcoord", 1, DXGI_FORMAT_R32_FLOAT, 0, 12}});
  useVertices(0, Float4{1, 2, 3, 4}, 16);
  context->Draw(1, 0);
  EXPECT_EQ(read().at(0), (Float4{4, 3, 1, 0}));
}

// §4.4.6
TEST_P(Fetching, AppendedElementsAreAlignedToTheirSize) {
  usePlot("uint a : A, uint b : B, uint c : C, uint d : D", "0", "float4(a, b, c, d)",
          {{"A", 0, DXGI_FORMAT_R8_UINT, 0, kAppend},
           {"B", 0, DXGI_FORMAT_R16_UINT, 0, kAppend},
           {"OTHER", 0, DXGI_FORMAT_R32_UINT, 1, kAppend},
           {"C", 0, DXGI_FORMAT_R16_UINT, 0, kAppend},
           {"D", 0, DXGI_FORMAT_R32_UINT, 0, kAppend}});
  useVertices(0, std::vector<uint8_t>{1, 9, 2, 0, 3, 0, 9, 9, 4, 0, 0, 0}, 12);
  context->Draw(1, 0);
  EXPECT_EQ(read().at(0), (Float4{1, 2, 3, 4}));
}

TEST_P(Fetching, AZeroStrideRepeatsOneElement) {
  useColumns();
  useVertices(0, 3.0F, 0);
  context->Draw(5, 100);
  EXPECT_EQ(picture(), "...5....");
}

TEST_P(Fetching, IndicesTakeAnOffsetAStartAndABase) {
  useColumns();
  useIndices(std::vector<uint16_t>{7, 7, 0, 2, 2, 7}, DXGI_FORMAT_R16_UINT, 2);
  context->DrawIndexed(3, 1, 3);
  EXPECT_EQ(takePicture(), "...1.2..");
  useIndices(std::vector<uint32_t>{100001, 100006, 0xFFFF}, DXGI_FORMAT_R32_UINT);
  context->DrawIndexed(2, 0, -100000);
  context->DrawIndexed(1, 2, 4 - 0xFFFF);
  EXPECT_EQ(takePicture(), ".1..1.1.");
}

// §8.19.1 and §8.19.2
TEST_P(Fetching, TheAddressOfAnIndexWrapsButNotToBeforeTheOffset) {
  usePlot("uint id : SV_VertexID", "id", "1");
  useIndices(std::vector<uint16_t>{7, 7, 1, 0xFFFF, 3, 4}, DXGI_FORMAT_R16_UINT, 4);
  context->DrawIndexed(2, 0x80000002, 0);
  EXPECT_EQ(takePicture(), "...11...");
  context->DrawIndexed(2, 0x40000002, 0);
  EXPECT_EQ(takePicture(), "2.......");
  context->DrawIndexed(8, -3, 0);
  EXPECT_EQ(takePicture(), "41.11...");
  useIndices(std::vector<uint32_t>{7, 5, 6}, DXGI_FORMAT_R32_UINT, 4);
  context->DrawIndexed(2, 0x3FFFFFFF, 0);
  EXPECT_EQ(takePicture(), "1....1..");
}

TEST_P(Fetching, ADrawMayDifferFromTheLastInAnyOneArgument) {
  const std::vector<float> weights = {1, 10, 100, 1000};
  const std::vector<uint16_t> indices = {3, 5, 0xFFFF, 1, 4, 2};
  usePlot("float x : X, float weight : W", "x", "weight",
          {{"X", 0, DXGI_FORMAT_R32_FLOAT}, {"W", 0, DXGI_FORMAT_R32_FLOAT, 1, 0, kPerInstance, 1}});
  useVertices(0, std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7}, sizeof(float));
  useVertices(1, weights, sizeof(float));
  useIndices(indices, DXGI_FORMAT_R16_UINT);
  for (const uint32_t seed : seeds(4)) {
    Random random(seed);
    UINT indexed = 1, count = 1, first = 0, base = 0, instances = 1, firstInstance = 0;
    const std::array<std::pair<UINT*, UINT>, 6> argumentsAndLimits = {
        {{&indexed, 2}, {&count, 6}, {&first, 4}, {&base, 3}, {&instances, 3}, {&firstInstance, 3}}};
    std::vector<Float4> expected(8);
    clear();
    for (UINT draw = 0; draw < 300; ++draw) {
      const auto [argument, limit] = argumentsAndLimits[random.below(argumentsAndLimits.size())];
      *argument = random.below(limit);
      indexed != 0 ? context->DrawIndexedInstanced(count, instances, first, base, firstInstance)
                   : context->DrawInstanced(count, instances, first, firstInstance);
      const auto drawn = weights.begin() + firstInstance;
      for (UINT i = first; i < first + count; ++i) {
        const UINT index = i < indices.size() ? indices[i] : 0;
        if (indexed != 0 && index == 0xFFFF) continue;
        for (float& channel : expected[indexed != 0 ? base + index : i])
          channel = std::accumulate(drawn, drawn + instances, channel);
      }
    }
    EXPECT_EQ(read().all<Float4>(), expected);
  }
}

TEST_P(Fetching, IndicesMayLieInRangesFarApart) {
  usePlot("uint id : SV_VertexID", "id % 8", "1");
  for (const uint32_t far : {8U, 4096U, 0x7FFFFFF0U, 0x80000000U, 0xFFFFFFF0U}) {
    useIndices(std::vector<uint32_t>{1, far + 4, 2, far + 6, 1, far + 4, far + 4}, DXGI_FORMAT_R32_UINT);
    context->DrawIndexed(7, 0, 0);
    EXPECT_EQ(takePicture(), ".21.3.1.") << far;
  }
}

TEST_P(Fetching, TheSameDrawFindsACutThatWasWrittenSinceTheLast) {
  usePlot("uint id : SV_VertexID", "id % 8", "1");
  const std::array<uint16_t, 3> before = {0, 1, 2};
  const std::array<uint16_t, 3> after = {0, 0xFFFF, 3};
  const CD3D11_BUFFER_DESC desc(sizeof before, D3D11_BIND_INDEX_BUFFER);
  ComPtr<ID3D11Buffer> buffer;
  ASSERT_EQ(device->CreateBuffer(&desc, nullptr, &buffer), S_OK);
  context->IASetIndexBuffer(buffer.Get(), DXGI_FORMAT_R16_UINT, 0);
  for (const auto& indices : {before, after}) {
    context->UpdateSubresource(buffer.Get(), 0, nullptr, indices.data(), 0, 0);
    context->DrawIndexed(3, 0, 0);
  }
  EXPECT_EQ(takePicture(), "2111....");
}

// §8.12
TEST_P(Fetching, TheCutIndexIsTestedBeforeTheBaseIsAdded) {
  useColumns();
  useIndices(std::vector<uint16_t>{0xFFFF, 0xFFFE}, DXGI_FORMAT_R16_UINT);
  context->DrawIndexed(2, 0, 3 - 0xFFFE);
  EXPECT_EQ(takePicture(), "...1....");
  useIndices(std::vector<uint32_t>{0xFFFFFFFF, 0xFFFFFFFE}, DXGI_FORMAT_R32_UINT);
  context->DrawIndexed(2, 0, 7);
  EXPECT_EQ(takePicture(), ".....1..");
}

// §8.16
TEST_P(Fetching, VertexIdIgnoresTheStartAndTheBase) {
  usePlot("uint id : SV_VertexID", "id", "1");
  context->Draw(3, 4);
  EXPECT_EQ(takePicture(), "111.....");
  useIndices(std::vector<uint16_t>{0, 6, 3}, DXGI_FORMAT_R16_UINT);
  context->DrawIndexed(2, 1, 1);
  EXPECT_EQ(takePicture(), "...1..1.");
}

// §8.18, §8.4.1
TEST_P(Fetching, InstancesStepAtTheirOwnRatesFromTheStartInstance) {
  usePlot("float a : A, float b : B, float c : C, uint id : SV_InstanceID", "id", "float4(a, b, c, 1)",
          {{"A", 0, DXGI_FORMAT_R32_FLOAT, 0, 0, kPerInstance, 1},
           {"B", 0, DXGI_FORMAT_R32_FLOAT, 1, 0, kPerInstance, 3},
           {"C", 0, DXGI_FORMAT_R32_FLOAT, 2, 0, kPerInstance, 0}});
  for (UINT slot = 0; slot < 3; ++slot) useVertices(slot, std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8}, 4);
  useIndices(std::vector<uint16_t>{9, 9}, DXGI_FORMAT_R16_UINT);
  const std::vector<Float4> expected = {{2, 2, 2, 1}, {3, 2, 2, 1}, {4, 2, 2, 1}, {5, 3, 2, 1},
                                        {6, 3, 2, 1}, {7, 3, 2, 1}, {8, 4, 2, 1}, {0, 0, 0, 0}};
  context->DrawInstanced(1, 7, 5, 2);
  EXPECT_EQ(read().all(), expected);
  clear();
  context->DrawIndexedInstanced(1, 7, 1, 5, 2);
  EXPECT_EQ(read().all(), expected);
}

// §8.19.2, §8.20
TEST_P(Fetching, VerticesOutOfBoundsReadZeroButKeepTheirFill) {
  usePlot("float4 v : V, uint id : SV_VertexID", "id", "v + 10", {{"V", 0, DXGI_FORMAT_R32G32B32_FLOAT}});
  const auto firstTwo = [&](UINT start) {
    clear();
    context->Draw(2, start);
    return std::array{read().at(0), read().at(1)};
  };
  constexpr Float4 kOutside = {10, 10, 10, 11};
  constexpr Float4 kUnbound = {10, 10, 10, 10};
  EXPECT_EQ(firstTwo(0), (std::array{kUnbound, kUnbound}));
  useVertices(0, std::vector<float>{1, 2, 3}, 12);
  EXPECT_EQ(firstTwo(0), (std::array{Float4{11, 12, 13, 11}, kOutside}));
  EXPECT_EQ(firstTwo(100000000), (std::array{kOutside, kOutside}));
  useVertices(0, std::vector<float>{1, 2, 3}, 12, 4000);
  EXPECT_EQ(firstTwo(0), (std::array{kOutside, kOutside}));
}

TEST_P(Fetching, AVertexBeforeTheOffsetIsOutOfBounds) {
  useColumns();
  useVertices(0, std::vector<float>{5, 6}, 4, 4);
  useIndices(std::vector<uint16_t>{0, 1}, DXGI_FORMAT_R16_UINT);
  context->DrawIndexed(2, 0, -1);
  EXPECT_EQ(picture(), "1.....1.");
}

TEST_P(Fetching, MissingIndicesReadAsZero) {
  useColumns();
  context->DrawIndexed(2, 0, 4);
  EXPECT_EQ(takePicture(), "....2...");
  useIndices(std::vector<uint16_t>{5, 6}, DXGI_FORMAT_R16_UINT);
  context->DrawIndexed(4, 1, 1);
  context->DrawIndexed(2, 100000000, 3);
  EXPECT_EQ(takePicture(), ".3.2...1");
}

/// A topology, and the list of the same primitives (§8.10, §8.14). The first vertex of each leads.
struct Assembly {
  D3D11_PRIMITIVE_TOPOLOGY topology;
  D3D11_PRIMITIVE_TOPOLOGY list;
  std::vector<uint32_t> ofEleven;  ///< The vertices drawn when there are eleven.
};

const Assembly kAssemblies[] = {
    {D3D11_PRIMITIVE_TOPOLOGY_POINTLIST,
     D3D11_PRIMITIVE_TOPOLOGY_POINTLIST,
     {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}},
    {D3D11_PRIMITIVE_TOPOLOGY_LINELIST, D3D11_PRIMITIVE_TOPOLOGY_LINELIST, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
    {D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP, D3D11_PRIMITIVE_TOPOLOGY_LINELIST, {0, 1, 1, 2, 2, 3, 3, 4, 4, 5,
                                                                             5, 6, 6, 7, 7, 8, 8, 9, 9, 10}},
    {D3D11_PRIMITIVE_TOPOLOGY_LINELIST_ADJ, D3D11_PRIMITIVE_TOPOLOGY_LINELIST, {1, 2, 5, 6}},
    {D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ,
     D3D11_PRIMITIVE_TOPOLOGY_LINELIST,
     {1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9}},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
     D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
     {0, 1, 2, 3, 4, 5, 6, 7, 8}},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP,
     D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
     {0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4, 4, 5, 6, 5, 7, 6, 6, 7, 8, 7, 9, 8, 8, 9, 10}},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST_ADJ, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST, {0, 2, 4}},
    {D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ,
     D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST,
     {0, 2, 4, 2, 6, 4, 4, 6, 8}},
};

/// Sums each primitive's coverage, leading vertex, number and facing.
class Topologies : public AdapterTest {
 protected:
  Topologies() {
    useTarget(32, 32);
    useStandardPipeline();
    useAddition();
    usePixelShader(R"(
      float4 main(float4 p : SV_Position, nointerpolation float4 c : COLOR, uint primitive : SV_PrimitiveID,
                  bool front : SV_IsFrontFace) : SV_Target {
        return float4(1, c.x, primitive, front);
      })");
    Random random(3);
    for (int i = 0; i < 22; ++i) {
      const float x = random.between(0, 32);
      vertices.push_back(at(x, random.between(0, 32), {static_cast<float>(i)}));
    }
  }

  std::vector<Float4> drawnAsList(const Assembly& assembly, const std::vector<uint32_t>& order, int times) {
    std::vector<Vertex> list(order.size());
    std::transform(order.begin(), order.end(), list.begin(), [&](uint32_t index) { return vertices[index]; });
    clear();
    for (int i = 0; i < times; ++i) draw(list, assembly.list);
    std::vector<Float4> pixels = read().all();
    EXPECT_NE(pixels, std::vector<Float4>(pixels.size()));
    clear();
    useVertices(0, vertices, sizeof(Vertex));
    context->IASetPrimitiveTopology(assembly.topology);
    return pixels;
  }

  std::vector<Vertex> vertices;
};
WEFT_ON_EVERY_ADAPTER(Topologies);

TEST_P(Topologies, EachDrawsItsPrimitivesAndDropsLeftovers) {
  for (const Assembly& assembly : kAssemblies) {
    const std::vector<Float4> expected = drawnAsList(assembly, assembly.ofEleven, 1);
    context->Draw(11, 0);
    EXPECT_TRUE(read().all() == expected) << "topology " << assembly.topology;
  }
}

// §8.12, §8.17
TEST_P(Topologies, CutsAndInstancesRestartEachButOnlyInstancesResetThePrimitiveId) {
  constexpr uint16_t kCut = 0xFFFF;
  useIndices(std::vector<uint16_t>{kCut, 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, kCut,
                                   kCut, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21},
             DXGI_FORMAT_R16_UINT);
  for (const Assembly& assembly : kAssemblies) {
    std::vector<uint32_t> order = assembly.ofEleven;
    for (const uint32_t index : assembly.ofEleven) order.push_back(index + 11);
    const std::vector<Float4> expected = drawnAsList(assembly, order, 2);
    context->DrawIndexedInstanced(25, 2, 0, 0, 0);
    EXPECT_TRUE(read().all() == expected) << "topology " << assembly.topology;
  }
}

TEST_P(Topologies, PrimitiveIdCountsCulledPrimitivesThroughALongDraw) {
  std::vector<Vertex> list(size_t{3} * 5000, at(-1, -1));
  list.insert(list.end(), {at(0, 0, {7}), at(9, 0), at(0, 9)});
  draw(list);
  EXPECT_EQ(read().at(1, 1), (Float4{1, 7, 5000, 1}));
}

TEST_P(Topologies, ALongStripKeepsItsWinding) {
  // Ten thousand slivers tile the target, so that each pixel is in exactly one, and all face the front.
  std::vector<Vertex> strip;
  for (int i = 0; i <= 5000; ++i) strip.insert(strip.end(), {at(i / 128.0F, 33), at(i / 128.0F, -1)});
  draw(strip, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  const Image image = read();
  for (UINT x = 0; x < 32; ++x) {
    // A centre lies on the left edge of the first sliver of a pair.
    EXPECT_EQ(image.at(x, x), (Float4{1, 1, 256.0F * x + 128, 1})) << x;
  }
}

}  // namespace
}  // namespace weft::test
