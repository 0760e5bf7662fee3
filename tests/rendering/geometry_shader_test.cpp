// Geometry shaders (§13) and stream output (§14).
#include <numeric>

#include "rendering/geometry_stages.h"
#include "rendering/old_lavapipe.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

using Floats = std::vector<float>;
using Statistics = D3D11_QUERY_DATA_PIPELINE_STATISTICS;
using StreamStatistics = D3D11_QUERY_DATA_SO_STATISTICS;

constexpr D3D11_PRIMITIVE_TOPOLOGY kPoints = D3D11_PRIMITIVE_TOPOLOGY_POINTLIST;
constexpr D3D11_PRIMITIVE_TOPOLOGY kTriangleStrip = D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP;
constexpr float kGap = kUnwritten;

/// Each vertex is its own number, plus 100 for each instance.
constexpr const char* kNumbering =
    "float main(uint id : SV_VertexID, uint instance : SV_InstanceID) : DATA { return id + 100 * instance; }";

const std::string kDeclarations = R"(
  struct Number { float value : DATA; };
  Number number(float value) { Number n; n.value = value; return n; }
  // The centre of a pixel in a viewport of 4 by 1.
  float4 column(float x) { return float4((x + 0.5) / 2 - 1, 0, 0.5, 1); }
)";

class GeometryShader : public AdapterTest {
 protected:
  GeometryShader() {
    useTarget(4, 1);
    useStandardPipeline();
    useVertexShader(kNumbering);
    context->IASetPrimitiveTopology(kPoints);
  }

  void useShader(const std::string& source) { useGeometryShader(*this, kDeclarations + source); }
  void useStreamed(const std::string& source, const StreamOutput& output = streamingData(1)) {
    useStreamOutput(*this, compile(kDeclarations + source, "main", "gs_5_0"), output);
  }

  /// Streams out the vertices that the shader is given.
  void useEcho(const std::string& primitive, UINT count) {
    useStreamed("static const uint n = " + std::to_string(count) + "; [maxvertexcount(32)] void main(" +
                primitive +
                ", inout PointStream<Number> s) { for (uint i = 0; i < n; ++i) s.Append(v[i]); }");
  }

  void usePixelValue(const std::string& inputs, const std::string& value) {
    usePixelShader("float4 main(float4 p : SV_Position, " + inputs + ") : SV_Target { return " + value +
                   "; }");
  }
};
WEFT_ON_EVERY_ADAPTER(GeometryShader);

TEST_P(GeometryShader, SeesStripsAsListsWithTheLeadingVertexFirst) {
  useEcho("line Number v[2]", 2);
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP, 3), (Floats{0, 1, 1, 2}));
  useEcho("triangle Number v[3]", 3);
  EXPECT_EQ(streamDraw(*this, kTriangleStrip, 5), (Floats{0, 1, 2, 1, 3, 2, 2, 3, 4}));
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST, 5, 2), (Floats{0, 1, 2, 100, 101, 102}));
}

TEST_P(GeometryShader, SeesAdjacentVertices) {
  useEcho("lineadj Number v[4]", 4);
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_LINELIST_ADJ, 9), (Floats{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ, 5), (Floats{0, 1, 2, 3, 1, 2, 3, 4}));
  useEcho("triangleadj Number v[6]", 6);
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST_ADJ, 11), (Floats{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ, 7), (Floats{0, 1, 2, 5, 4, 3}));
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ, 10),
            (Floats{0, 1, 2, 6, 4, 3, 2, 5, 6, 8, 4, 0, 4, 2, 6, 9, 8, 7}));
}

TEST_P(GeometryShader, ACutEndsAStripWithAdjacency) {
  useEcho("triangleadj Number v[6]", 6);
  const auto buffer = makeStreamBuffer(*this, 32);
  useStreamBuffers(*this, {buffer.Get()});
  useIndices(std::vector<uint16_t>{0, 1, 2, 3, 4, 5, 6, 0xFFFF, 10, 11, 12, 13, 14, 15},
             DXGI_FORMAT_R16_UINT);
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ);
  context->DrawIndexed(14, 0, 0);
  EXPECT_EQ(readStream(*this, buffer), (Floats{0, 1, 2, 5, 4, 3, 10, 11, 12, 15, 14, 13}));
}

TEST_P(GeometryShader, TakesPatchesThatAreNotTessellated) {
  useEcho("InputPatch<Number, 32> v", 32);
  Floats expected(64);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(streamDraw(*this, patchList(32), 70), expected);
}

TEST_P(GeometryShader, StripsEndAtCutsAndLoseWhatIsUnfinished) {
  const std::string body = R"(<Number> s) {
    for (uint i = 0; i < 10; ++i) {
      s.Append(number(v[0].value * 10 + i));
      if (i == 3 || i == 4 || i == 6) s.RestartStrip();
    }
  })";
  useStreamed("[maxvertexcount(10)] void main(point Number v[1], inout TriangleStream" + body);
  EXPECT_EQ(streamDraw(*this, kPoints, 2),
            (Floats{0, 1, 2, 1, 3, 2, 7, 8, 9, 10, 11, 12, 11, 13, 12, 17, 18, 19}));
  useStreamed("[maxvertexcount(10)] void main(point Number v[1], inout LineStream" + body);
  EXPECT_EQ(streamDraw(*this, kPoints, 1), (Floats{0, 1, 1, 2, 2, 3, 5, 6, 7, 8, 8, 9}));
}

TEST_P(GeometryShader, EmitsNoMoreThanItDeclares) {
  useStreamed(R"([maxvertexcount(3)] void main(point Number v[1], inout PointStream<Number> s) {
    for (uint i = 0; i < v[0].value * 2; ++i) s.Append(number(v[0].value * 10 + i));
  })");
  EXPECT_EQ(streamDraw(*this, kPoints, 4), (Floats{10, 11, 20, 21, 22, 30, 31, 32}));
}

TEST_P(GeometryShader, PointsMayFillAll1024Components) {
  useShader(R"(
    struct Out { float4 position : SV_Position; };
    [maxvertexcount(256)] void main(point Number v[1], inout PointStream<Out> s) {
      for (uint i = 0; i < 256; ++i) s.Append((Out)column(i % 3));
    })");
  usePixelShader("float4 main() : SV_Target { return 1; }");
  useAddition();
  context->Draw(1, 0);
  const Image image = read();
  EXPECT_EQ((Float4{image.at(0)[0], image.at(1)[0], image.at(2)[0], image.at(3)[0]}),
            (Float4{86, 85, 85, 0}));
}

TEST_P(GeometryShader, AGpuNamesOutputThatStreamingMakesTooLarge) {
  useStreamed(R"(
    struct Out { float4 position : SV_Position; };
    [maxvertexcount(256)] void main(point Number v[1], inout PointStream<Out> s) { s.Append((Out)column(0)); })",
              {{{0, "SV_Position", 0, 0, 4, 0}}, {16}, 0});
  usePixelShader("float4 main() : SV_Target { return 1; }");
  testing::internal::CaptureStderr();
  const Floats streamed = streamDraw(*this, kPoints, 1);
  // A GPU may have room for more than 1,024.
  const bool isNamed = testing::internal::GetCapturedStderr().find("256 vertices of 8") != std::string::npos;
  EXPECT_TRUE(GetParam() == Adapter::Gpu ? isNamed || !onLavapipe() : !isNamed);
  EXPECT_EQ(streamed, (isNamed ? Floats{} : Floats{-0.75F, 0, 0.5F, 1}));
}

TEST_P(GeometryShader, InstancesRunInOrderWithinEachPrimitiveAndAreCounted) {
  useStreamed(R"([instance(3)] [maxvertexcount(1)]
    void main(line Number v[2], uint id : SV_PrimitiveID, uint instance : SV_GSInstanceID, inout PointStream<Number> s) {
      if (instance != id) s.Append(number(id * 10 + instance));
    })");
  const auto counted = measure<Statistics>(*this, D3D11_QUERY_PIPELINE_STATISTICS, [&] {
    EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_LINELIST, 4, 2),
              (Floats{1, 2, 10, 12, 1, 2, 10, 12}));
  });
  EXPECT_EQ(counted.IAVertices, 8U);
  EXPECT_EQ(counted.IAPrimitives, 4U);
  // A card may shade a vertex once for all instances, if the shader cannot tell them apart.
  EXPECT_TRUE(counted.VSInvocations == 8 || (onCard() && counted.VSInvocations == 4))
      << counted.VSInvocations;
  EXPECT_EQ(counted.GSPrimitives, 8U);
  EXPECT_EQ(counted.CInvocations, 0U);
  if (onOldLavapipe(*this))
    GTEST_SKIP()
        << "Vulkan's \"Pipeline Statistics Queries\" counts each instance, but this lavapipe does not.";
  EXPECT_EQ(counted.GSInvocations, 12U);
}

TEST_P(GeometryShader, KeepsItsOrderOverManyPrimitivesOfUnevenSize) {
  useStreamed(R"([maxvertexcount(6)] void main(point Number v[1], inout PointStream<Number> s) {
    for (uint i = 0; i < uint(v[0].value) % 7; ++i) s.Append(number(v[0].value * 8 + i));
  })");
  Floats expected;
  for (UINT id = 0; id < 20000; ++id) {
    for (UINT i = 0; i < id % 7; ++i) expected.push_back(id * 8 + i);
  }
  EXPECT_TRUE(streamDraw(*this, kPoints, 20000) == expected);
}

TEST_P(GeometryShader, ExpandsAPointIntoTrianglesThatFaceOneWayAndTakeFlatValuesFromTheirLeaders) {
  useTarget(4, 4);
  useState(CD3D11_RASTERIZER_DESC(D3D11_DEFAULT));
  useShader(R"(
    struct Out { float4 position : SV_Position; nointerpolation float value : DATA; };
    [maxvertexcount(4)] void main(point Number v[1], inout TriangleStream<Out> s) {
      for (uint i = 0; i < 4; ++i) {
        Out o = {float4(i % 2 * 2.0 - 1, 1 - i / 2 * 2.0, 0, 1), i + 1};
        s.Append(o);
      }
    })");
  usePixelValue("nointerpolation float value : DATA", "value");
  context->Draw(1, 0);
  EXPECT_EQ(picture(), "1112 1122 1222 2222");
}

TEST_P(GeometryShader, WritesThePrimitiveIdAndClipDistances) {
  useShader(R"(
    struct Out { float4 position : SV_Position; float clip : SV_ClipDistance; uint id : SV_PrimitiveID; };
    [maxvertexcount(1)] void main(point Number v[1], uint id : SV_PrimitiveID, inout PointStream<Out> s) {
      Out o = {column(v[0].value), id == 2 ? -1 : 1, 9 - id};
      s.Append(o);
    })");
  usePixelValue("float clip : SV_ClipDistance, uint id : SV_PrimitiveID", "id");
  context->Draw(4, 0);
  EXPECT_EQ(picture(), "98.6");
}

/// A target of 4 by 1 pixels and four slices, of which the last three are bound, with a depth buffer.
class Layers : public GeometryShader {
 protected:
  Layers() {
    color_ = makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_FLOAT, 4, 1, 4, 1, D3D11_BIND_RENDER_TARGET));
    const CD3D11_RENDER_TARGET_VIEW_DESC slices(D3D11_RTV_DIMENSION_TEXTURE2DARRAY, DXGI_FORMAT_R32_FLOAT, 0,
                                                1, 3);
    ComPtr<ID3D11RenderTargetView> view;
    check(device->CreateRenderTargetView(color_.Get(), &slices, &view));
    context->ClearRenderTargetView(view.Get(), Float4().data());

    const auto depth =
        makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_D32_FLOAT, 4, 1, 3, 1, D3D11_BIND_DEPTH_STENCIL));
    ComPtr<ID3D11DepthStencilView> depthView;
    check(device->CreateDepthStencilView(depth.Get(), nullptr, &depthView));
    context->ClearDepthStencilView(depthView.Get(), D3D11_CLEAR_DEPTH, 1, 0);
    context->OMSetRenderTargets(1, view.GetAddressOf(), depthView.Get());
    usePixelValue("uint slice : SV_RenderTargetArrayIndex", "slice + 1");
  }

  Floats slice(UINT index) { return read(color_.Get(), index + 1).all<float>(); }

 private:
  ComPtr<ID3D11Texture2D> color_;
};
WEFT_ON_EVERY_ADAPTER(Layers);

TEST_P(Layers, TheLeadingVertexChoosesTheSliceAndOneOutOfRangeMeansTheFirst) {
  useShader(R"(
    struct Out { float4 position : SV_Position; uint slice : SV_RenderTargetArrayIndex; };
    [maxvertexcount(2)] void main(point Number v[1], inout LineStream<Out> s) {
      Out o = {column(v[0].value == 3 ? 2 : 0), v[0].value};
      s.Append(o);
      o.position.x += 1;
      o.slice = 1;
      s.Append(o);
    })");
  context->Draw(4, 0);
  // Each slice has its own depth, and the pixel shader sees the index as it was written.
  EXPECT_EQ(slice(0), (Floats{1, 1, 4, 4}));
  EXPECT_EQ(slice(1), (Floats{2, 2, 0, 0}));
  EXPECT_EQ(slice(2), (Floats{3, 3, 0, 0}));
}

TEST_P(Layers, AVertexShaderMayChooseTheSlice) {
  useVertexShader(kDeclarations + R"(
    void main(uint id : SV_InstanceID, out float4 position : SV_Position, out uint slice : SV_RenderTargetArrayIndex) {
      position = column(id);
      slice = 2 - id;
    })");
  context->DrawInstanced(1, 3, 0, 0);
  EXPECT_EQ(slice(0), (Floats{0, 0, 1, 0}));
  EXPECT_EQ(slice(1), (Floats{0, 2, 0, 0}));
  EXPECT_EQ(slice(2), (Floats{3, 0, 0, 0}));
}

TEST_P(GeometryShader, ChoosesAViewportWithItsScissorAndDepthRange) {
  useTarget(8, 1);
  useDepthTarget();
  D3D11_RASTERIZER_DESC rasterizer = noCulling();
  rasterizer.ScissorEnable = TRUE;
  useState(rasterizer);
  const D3D11_VIEWPORT viewports[] = {{0, 0, 2, 1, 0, 1}, {2, 0, 3, 1, 0, 0.5F}, {5, 0, 3, 1, 0.5F, 1}};
  const D3D11_RECT scissors[] = {{0, 0, 8, 1}, {0, 0, 4, 1}, {6, 0, 8, 1}};
  context->RSSetViewports(3, viewports);
  context->RSSetScissorRects(3, scissors);
  useShader(R"(
    struct Out { float4 position : SV_Position; uint viewport : SV_ViewportArrayIndex; };
    static const uint chosen[] = {3, 1, 2, 16};
    [maxvertexcount(3)] void main(point Number v[1], inout TriangleStream<Out> s) {
      for (uint i = 0; i < 3; ++i) {
        Out o = {float4(i % 2 * 4.0 - 1, 1 - i / 2 * 4.0, 0.5, 1), i == 0 ? chosen[v[0].value] : 0};
        s.Append(o);
      }
    })");
  usePixelValue("uint viewport : SV_ViewportArrayIndex", "viewport % 10");
  context->Draw(4, 0);
  // Viewport 3 is not set, and so is empty. There is no viewport 16, which means the first.
  EXPECT_EQ(picture(), "6611..22");
  EXPECT_EQ(read(depthTarget.texture.Get()).all<float>(),
            (Floats{0.5F, 0.5F, 0.25F, 0.25F, 1, 1, 0.75F, 0.75F}));
}

class Streaming : public GeometryShader {
 protected:
  /// Streams out of a vertex shader.
  void useSource(const std::string& source, const StreamOutput& output = streamingData(1),
                 const std::vector<D3D11_INPUT_ELEMENT_DESC>& elements = {}) {
    useVertexShader(source, elements);
    useStreamOutput(*this, compile(source, "main", "vs_5_0"), output);
  }

  /// Written and needed.
  std::array<UINT64, 2> drawCounted(UINT vertices, D3D11_QUERY stream = D3D11_QUERY_SO_STATISTICS) {
    const auto counted = measure<StreamStatistics>(*this, stream, [&] { context->Draw(vertices, 0); });
    return {counted.NumPrimitivesWritten, counted.PrimitivesStorageNeeded};
  }
};
WEFT_ON_EVERY_ADAPTER(Streaming);

TEST_P(Streaming, WithoutAGeometryShaderWritesListsOfTheDrawnVerticesOrOfControlPoints) {
  useSource(kNumbering);
  EXPECT_EQ(streamDraw(*this, kTriangleStrip, 4, 2),
            (Floats{0, 1, 2, 1, 3, 2, 100, 101, 102, 101, 103, 102}));
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ, 5), (Floats{1, 2, 2, 3}));
  EXPECT_EQ(streamDraw(*this, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ, 8), (Floats{0, 2, 4, 2, 6, 4}));
  EXPECT_EQ(streamDraw(*this, patchList(3), 5), (Floats{0, 1, 2}));
  for (const UINT size : {4, 5, 6, 32}) {
    Floats expected(size_t{2} * size);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(streamDraw(*this, patchList(size), 3 * size - 1), expected) << size;
  }
}

// §11.8.1.2
TEST_P(Streaming, PatchesAreCountedAndWrittenWhole) {
  useSource("float3 main(uint id : SV_VertexID) : DATA { return id + float3(0, 100, 200); }",
            {{{0, nullptr, 0, 0, 1, 0}, {0, "DATA", 0, 1, 2, 0}, {0, "DATA", 0, 0, 1, 1}}});
  const auto large = makeStreamBuffer(*this, 64);
  const auto small = makeStreamBuffer(*this, 11);
  useStreamBuffers(*this, {large.Get(), small.Get()});
  context->IASetPrimitiveTopology(patchList(4));
  EXPECT_EQ(drawCounted(12), (std::array<UINT64, 2>{2, 3}));
  context->IASetPrimitiveTopology(kPoints);
  context->Draw(1, 0);
  const Floats ids = {0, 1, 2, 3, 4, 5, 6, 7, 0};
  Floats expected;
  for (const float id : ids) expected.insert(expected.end(), {kGap, id + 100, id + 200});
  EXPECT_EQ(readStream(*this, large), expected);
  EXPECT_EQ(readStream(*this, small), ids);
}

TEST_P(Streaming, APatchOf128ComponentsFitsUnlessAGeometryShaderHasRoomForFewer) {
  useSource("float4 main(uint id : SV_VertexID) : DATA { return 4 * id + float4(0, 1, 2, 3); }",
            streamingData(4));
  testing::internal::CaptureStderr();
  const Floats streamed = streamDraw(*this, patchList(32), 32);
  const bool isNamed = testing::internal::GetCapturedStderr().find("over 64 components") != std::string::npos;
  EXPECT_TRUE(!isNamed || GetParam() == Adapter::Gpu);
  Floats expected(isNamed ? 0 : 128);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(streamed, expected);
}

TEST_P(Streaming, AGpuNamesAPatchThatIsTooLong) {
  useSource(kNumbering, {streamingData(1).entries, {16}});
  EXPECT_EQ(streamDraw(*this, patchList(32), 32).size(), 31 * 4 + 1U);
  useSource(kNumbering, {streamingData(1).entries, {20}});
  testing::internal::CaptureStderr();
  const size_t floats = streamDraw(*this, patchList(32), 32).size();
  const bool isNamed = testing::internal::GetCapturedStderr().find("over 512 bytes") != std::string::npos;
  EXPECT_EQ(isNamed, GetParam() == Adapter::Gpu);
  EXPECT_EQ(floats, isNamed ? 0 : 31 * 5 + 1U);
}

TEST_P(Streaming, PlacesComponentsInSeveralBuffersAndLeavesGapsAlone) {
  useSource(R"(void main(uint id : SV_VertexID, out float4 a : A, out float b : B, out float3 c : C) {
                 a = float4(1, 2, 3, 4) + 10 * id; b = 5 + 10 * id; c = float3(6, 7, 8) + 10 * id; })",
            {{{0, "C", 0, 1, 2, 0},
              {0, nullptr, 0, 0, 1, 0},
              {0, "A", 0, 0, 1, 0},
              {0, "A", 0, 3, 1, 1},
              {0, "B", 0, 0, 1, 1}},
             {16, 12}});
  const auto first = makeStreamBuffer(*this, 16);
  const auto second = makeStreamBuffer(*this, 16);
  useStreamBuffers(*this, {first.Get(), second.Get()}, 4);
  context->Draw(2, 0);
  EXPECT_EQ(readStream(*this, first), (Floats{kGap, 7, 8, kGap, 1, 17, 18, kGap, 11}));
  EXPECT_EQ(readStream(*this, second), (Floats{kGap, 4, 5, kGap, 14, 15}));
}

TEST_P(Streaming, KeepsEveryBit) {
  useSource(
      "uint4 main(uint id : SV_VertexID) : DATA { return uint4(1, 0x7F800001, 0x80000000, 0xFFFFFFFF) - id; "
      "}",
      streamingData(4));
  const auto buffer = makeStreamBuffer(*this, 4);
  useStreamBuffers(*this, {buffer.Get()});
  context->Draw(1, 0);
  EXPECT_EQ(read(buffer.Get()).at<Uint4>(0), (Uint4{1, 0x7F800001, 0x80000000, 0xFFFFFFFF}));
}

TEST_P(Streaming, AppendsAcrossDrawsAndBindings) {
  useSource(kNumbering);
  const auto buffer = makeStreamBuffer(*this, 16);
  useStreamBuffers(*this, {buffer.Get()});
  context->Draw(2, 0);
  context->Draw(3, 0);
  useStreamBuffers(*this, {});
  context->Draw(4, 0);
  useStreamBuffers(*this, {buffer.Get()}, ~0U);
  context->Draw(2, 0);
  EXPECT_EQ(readStream(*this, buffer), (Floats{0, 1, 0, 1, 2, 0, 1}));
  useStreamBuffers(*this, {buffer.Get()}, 12);
  context->Draw(1, 0);
  EXPECT_EQ(readStream(*this, buffer), (Floats{0, 1, 0, 0, 2, 0, 1}));
}

TEST_P(Streaming, StopsAtTheLastWholePrimitiveThatFitsEveryBuffer) {
  useSource("float2 main(uint id : SV_VertexID) : DATA { return float2(id, -1.0 - id); }",
            {{{0, "DATA", 0, 0, 1, 0}, {0, "DATA", 0, 1, 1, 1}}});
  const auto large = makeStreamBuffer(*this, 64);
  const auto small = makeStreamBuffer(*this, 8);
  useStreamBuffers(*this, {large.Get(), small.Get()});
  context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  EXPECT_EQ(drawCounted(12), (std::array<UINT64, 2>{2, 4}));
  EXPECT_EQ(readStream(*this, large), (Floats{0, 1, 2, 3, 4, 5}));

  // Smaller primitives still fit.
  context->IASetPrimitiveTopology(kPoints);
  EXPECT_FALSE(measure<BOOL>(*this, D3D11_QUERY_SO_OVERFLOW_PREDICATE, [&] { context->Draw(2, 0); }));
  EXPECT_TRUE(measure<BOOL>(*this, D3D11_QUERY_SO_OVERFLOW_PREDICATE, [&] { context->Draw(1, 0); }));
  EXPECT_EQ(readStream(*this, small), (Floats{-1, -2, -3, -4, -5, -6, -1, -2}));

  // An empty slot is full, and so is a buffer whose offset lies past its end.
  useStreamBuffers(*this, {large.Get()});
  EXPECT_EQ(drawCounted(3), (std::array<UINT64, 2>{0, 3}));
  useStreamBuffers(*this, {large.Get(), small.Get()}, 64);
  EXPECT_EQ(drawCounted(3), (std::array<UINT64, 2>{0, 3}));
}

TEST_P(Streaming, StreamsFillAtTheirOwnRatesAndAnyOneIsRasterized) {
  if (onOldLavapipe(*this)) GTEST_SKIP() << "This lavapipe lacks transformFeedbackRasterizationStreamSelect.";
  useStreamed(R"(
    struct Drawn { float4 position : SV_Position; float value : DATA; };
    [maxvertexcount(4)] void main(point Number v[1], inout PointStream<Number> all, inout PointStream<Drawn> odd) {
      all.Append(v[0]);
      Drawn d = {column(v[0].value), v[0].value + 5};
      if (uint(v[0].value) % 2 == 1) odd.Append(d);
      all.Append(number(-v[0].value - 1));
    })",
              {{{0, "DATA", 0, 0, 1, 1}, {1, "DATA", 0, 0, 1, 0}}, {4, 4}, 1});
  usePixelValue("float value : DATA", "value");
  const auto odd = makeStreamBuffer(*this, 16);
  const auto all = makeStreamBuffer(*this, 5);
  useStreamBuffers(*this, {odd.Get(), all.Get()});
  EXPECT_EQ(drawCounted(4, D3D11_QUERY_SO_STATISTICS_STREAM1), (std::array<UINT64, 2>{2, 2}));
  EXPECT_EQ(readStream(*this, odd), (Floats{6, 8}));
  EXPECT_EQ(readStream(*this, all), (Floats{0, -1, 1, -2, 2}));
  EXPECT_EQ(picture(), ".6.8");
}

TEST_P(Streaming, ComesBeforeClippingAndNeedsNoTargetOrViewport) {
  const std::string source = kDeclarations + R"(
    void main(uint id : SV_VertexID, out float4 position : SV_Position, out float4 color : COLOR) {
      position = column(id * 3);
      color = id + 1;
    })";
  const std::vector<D3D11_SO_DECLARATION_ENTRY> entries = {{0, "COLOR", 0, 0, 1, 0}};
  useSource(source, {entries});
  EXPECT_EQ(streamDraw(*this, kPoints, 3), (Floats{1, 2, 3}));
  EXPECT_EQ(picture(), "....");
  useSource(source, {entries, {4}, 0});
  EXPECT_EQ(streamDraw(*this, kPoints, 3), (Floats{1, 2, 3}));
  EXPECT_EQ(picture(), "1..2");
  context->OMSetRenderTargets(0, nullptr, nullptr);
  context->RSSetViewports(0, nullptr);
  EXPECT_EQ(streamDraw(*this, kPoints, 3), (Floats{1, 2, 3}));
}

TEST_P(Streaming, DrawAutoFeedsEachGenerationToTheNext) {
  std::array buffers = {makeStreamBuffer(*this, 64), makeStreamBuffer(*this, 64)};
  useSource(kNumbering);
  useStreamBuffers(*this, {buffers[0].Get()});
  context->Draw(3, 0);

  // Zero dies out, and any other n becomes n and n - 1.
  useVertexShader("float main(float value : DATA) : DATA { return value; }",
                  {{"DATA", 0, DXGI_FORMAT_R32_FLOAT}});
  useStreamed(R"([maxvertexcount(2)] void main(point Number v[1], inout PointStream<Number> s) {
    if (v[0].value == 0) return;
    s.Append(v[0]);
    s.Append(number(v[0].value - 1));
  })");
  const auto advance = [&](UINT offset) {
    const UINT stride = sizeof(float);
    useStreamBuffers(*this, {buffers[1].Get()});
    context->IASetVertexBuffers(0, 1, buffers[0].GetAddressOf(), &stride, &offset);
    context->DrawAuto();
    std::swap(buffers[0], buffers[1]);
  };
  advance(0);
  advance(0);
  EXPECT_EQ(readStream(*this, buffers[0]), (Floats{1, 0, 2, 1, 1, 0}));
  // The count is of what lies past the vertex buffer's offset (§8.9).
  const auto counted = measure<Statistics>(*this, D3D11_QUERY_PIPELINE_STATISTICS, [&] { advance(8); });
  EXPECT_EQ(counted.IAVertices, 4U);
  EXPECT_EQ(readStream(*this, buffers[0]), (Floats{2, 1, 1, 0, 1, 0}));
}

}  // namespace
}  // namespace weft::test
