// Draws that are far larger than the CPU adapter's chunks, jobs and rounds, on one thread and on several.
#include <sys/resource.h>

#include <algorithm>
#include <numeric>

#include "rendering/geometry_stages.h"
#include "support/fixture.h"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

/// A device reads the variable when it is created.
class WithThreads : public testing::TestWithParam<int> {
  Variable threads_{"WEFT_THREADS", std::to_string(GetParam()).c_str()};
};

const std::string kNumbered = "struct Numbered { uint id : ID; };\n";

/// Quads of one control point, each with all its factors at `factor`, which may depend on `patch[0].id`.
std::string quads(const std::string& factor, const std::string& domainShader) {
  return kNumbered + R"(
    struct Factors { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };
    Factors constants(InputPatch<Numbered, 1> patch) { return (Factors)(float)()" +
         factor + R"(); }
    [domain("quad")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(1)]
    [patchconstantfunc("constants")]
    Numbered hull(InputPatch<Numbered, 1> patch) { return patch[0]; }
    #define DOMAIN_INPUTS Factors factors, float2 uv : SV_DomainLocation, OutputPatch<Numbered, 1> patch
    [domain("quad")] )" +
         domainShader;
}

const std::string kFillingDomainShader =
    "float4 domain(DOMAIN_INPUTS) : SV_Position { return float4(uv * 2 - 1, 0, 1); }";

class CpuAmplification : public WithThreads, public Renderer {
 protected:
  CpuAmplification() : Renderer(Adapter::Cpu) {
    useTarget(64, 64);
    useStandardPipeline();
    useVertexShader("uint main(uint id : SV_VertexID) : ID { return id; }");
    usePixelShader("float4 main() : SV_Target { return 1; }");
  }

  void drawIds(D3D11_PRIMITIVE_TOPOLOGY topology, UINT count) {
    context->IASetPrimitiveTopology(topology);
    context->Draw(count, 0);
  }

  Floats streamIds(D3D11_PRIMITIVE_TOPOLOGY topology, UINT count, UINT floats) {
    const ComPtr<ID3D11Buffer> buffer = makeStreamBuffer(*this, floats);
    useStreamBuffers(*this, {buffer.Get()});
    drawIds(topology, count);
    return readStream(*this, buffer);
  }

  D3D11_QUERY_DATA_PIPELINE_STATISTICS countIds(D3D11_PRIMITIVE_TOPOLOGY topology, UINT count) {
    return measure<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(*this, D3D11_QUERY_PIPELINE_STATISTICS,
                                                         [&] { drawIds(topology, count); });
  }

  bool allPixelsAre(float value) {
    return std::ranges::all_of(read().all(), [value](const Float4& pixel) { return pixel[0] == value; });
  }

  /// Binds zeros as u1.
  ComPtr<ID3D11Buffer> useCounts(UINT count) {
    const ComPtr<ID3D11Buffer> buffer = makeBuffer(D3D11_BIND_UNORDERED_ACCESS, std::vector<uint32_t>(count));
    D3D11_UNORDERED_ACCESS_VIEW_DESC desc = {DXGI_FORMAT_R32_UINT, D3D11_UAV_DIMENSION_BUFFER};
    desc.Buffer.NumElements = count;
    ComPtr<ID3D11UnorderedAccessView> view;
    check(device->CreateUnorderedAccessView(buffer.Get(), &desc, &view));
    context->OMSetRenderTargetsAndUnorderedAccessViews(1, target.view.GetAddressOf(), nullptr, 1, 1,
                                                       view.GetAddressOf(), nullptr);
    return buffer;
  }
};
INSTANTIATE_TEST_SUITE_P(Threads, CpuAmplification, testing::Values(1, 5), testing::PrintToStringParamName());

Floats counting(size_t count) {
  Floats numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return numbers;
}

long peakMegabytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

TEST_P(CpuAmplification, TheLargestGeometryShaderStreamsInOrderOverSeveralRoundsUntilTheBufferIsFull) {
  useStreamOutput(*this,
                  compile(kNumbered + R"(
    struct Out { float data : DATA; };
    [instance(32)] [maxvertexcount(1024)]
    void main(point Numbered v[1], uint instance : SV_GSInstanceID, inout PointStream<Out> stream) {
      for (uint i = 0; i < 1024; ++i) stream.Append((Out)(float)((v[0].id * 32 + instance) * 1024 + i));
    })",
                          "main", "gs_5_0"),
                  streamingData(1));
  constexpr UINT kPoints = 130;
  constexpr UINT kRoom = 4'000'001;
  Floats streamed;
  const auto counts = measure<D3D11_QUERY_DATA_SO_STATISTICS>(*this, D3D11_QUERY_SO_STATISTICS, [&] {
    streamed = streamIds(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, kPoints, kRoom);
  });
  EXPECT_TRUE(streamed == counting(kRoom));
  EXPECT_EQ(counts.NumPrimitivesWritten, kRoom);
  EXPECT_EQ(counts.PrimitivesStorageNeeded, kPoints * 32 * 1024);
}

TEST_P(CpuAmplification, AStripWithAdjacencyKeepsItsNeighboursAcrossChunks) {
  useStreamOutput(*this,
                  compile(kNumbered + R"(
    struct Out { float data : DATA; };
    [maxvertexcount(6)] void main(triangleadj Numbered v[6], inout PointStream<Out> stream) {
      for (uint i = 0; i < 6; ++i) stream.Append((Out)(float)v[i].id);
    })",
                          "main", "gs_5_0"),
                  streamingData(1));
  constexpr int kTriangles = 2001;
  Floats expected;
  for (int k = 0; k < kTriangles; ++k) {
    const float first = 2.0F * k;
    const float before = k == 0 ? 1 : first - 2;
    const float after = first + (k == kTriangles - 1 ? 5 : 6);
    const Floats even = {first, before, first + 2, after, first + 4, first + 3};
    const Floats odd = {first, first + 3, first + 4, after, first + 2, before};
    std::ranges::copy(k % 2 == 0 ? even : odd, std::back_inserter(expected));
  }
  EXPECT_TRUE(streamIds(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ, 2 * kTriangles + 4, 1 << 14) == expected);
}

TEST_P(CpuAmplification, PatchesKeepTheirOrderWhenTheirHullShadersRunInSeveralBatches) {
  // Two of every three are culled, and the others make two triangles.
  const std::string source =
      quads("patch[0].id % 3 == 0", "float domain(DOMAIN_INPUTS) : DATA { return patch[0].id / 3; }");
  useTessellation(*this, source);
  useStreamOutput(*this, compile(source, "domain", "ds_5_0"), streamingData(1));
  constexpr UINT kKept = 60'000;
  Floats expected;
  for (UINT i = 0; i < kKept; ++i) expected.insert(expected.end(), 6, static_cast<float>(i));
  EXPECT_TRUE(streamIds(patchList(1), 3 * kKept, 7 * kKept) == expected);
}

TEST_P(CpuAmplification, APatchThatIsSplitBetweenJobsMakesTheSameTrianglesInTheSameOrder) {
  const std::string source =
      quads("64 - patch[0].id * 21", "float2 domain(DOMAIN_INPUTS) : DATA { return uv + patch[0].id; }");
  useTessellation(*this, source);
  useStreamOutput(*this, compile(source, "domain", "ds_5_0"), streamingData(2));
  const Floats whole = streamIds(patchList(1), 4, 1 << 17);
  EXPECT_EQ(whole.size(), 2 * (64 * 64 + 43 * 43 + 22 * 22 + 1) * 3 * 2);

  // What a geometry shader may emit decides how finely a patch is split.
  useStreamOutput(*this,
                  compile(R"(
    struct Point { float2 data : DATA; };
    [maxvertexcount(500)] void main(triangle Point v[3], inout PointStream<Point> stream) {
      for (uint i = 0; i < 3; ++i) stream.Append(v[i]);
    })",
                          "main", "gs_5_0"),
                  streamingData(2));
  EXPECT_TRUE(streamIds(patchList(1), 4, 1 << 17) == whole);
}

TEST_P(CpuAmplification, TheFinestPatchesCoverEachPixelOnceInBoundedMemory) {
  useTessellation(*this, quads("64", kFillingDomainShader));
  useAddition();
  drawIds(patchList(1), 1);
  ASSERT_TRUE(allPixelsAre(1));

  // All at once, these would take 130 MB.
  constexpr UINT kPatches = 1000;
  const long before = peakMegabytes();
  const auto counts = countIds(patchList(1), kPatches);
  EXPECT_TRUE(allPixelsAre(kPatches + 1));
  EXPECT_EQ(counts.HSInvocations, kPatches);
  EXPECT_EQ(counts.DSInvocations, kPatches * 65 * 65);
  EXPECT_EQ(counts.CPrimitives, kPatches * 8192);
  EXPECT_LT(peakMegabytes() - before, 80);
}

TEST_P(CpuAmplification, EachInvocationWritesMemoryOnceThoughRoundsEndAndLanesAreSpare) {
  const std::string counts = "RWBuffer<uint> counts : register(u1);\n";
  useVertexShader(counts +
                  "uint main(uint id : SV_VertexID) : ID { InterlockedAdd(counts[0], 1); return id; }");
  useTessellation(*this, counts + "float tally() { InterlockedAdd(counts[1], 1); return 50; }\n" +
                             quads("tally()", kFillingDomainShader));
  useGeometryShader(*this, counts + R"(
    struct Corner { float4 position : SV_Position; };
    [maxvertexcount(3)] void main(triangle Corner v[3], inout TriangleStream<Corner> stream) {
      InterlockedAdd(counts[2], 1);
      for (uint i = 0; i < 3; ++i) stream.Append(v[i]);
    })");
  useAddition();
  constexpr UINT kPatches = 101;
  const ComPtr<ID3D11Buffer> buffer = useCounts(3);
  drawIds(patchList(1), kPatches);
  EXPECT_EQ(read(buffer.Get()).all<uint32_t>(), (std::vector<uint32_t>{kPatches, kPatches, kPatches * 5000}));
  EXPECT_TRUE(allPixelsAre(kPatches));
}

TEST_P(CpuAmplification, AVertexShaderThatWritesMemoryRunsOnlyForIndexedVerticesAndNeedsNoViewport) {
  useVertexShader(R"(
    RWBuffer<uint> counts : register(u1);
    float4 main(uint id : SV_VertexID) : SV_Position { counts[id] = 1; return 0; })");
  const ComPtr<ID3D11Buffer> buffer = useCounts(6);
  context->RSSetViewports(0, nullptr);
  useIndices(std::vector<uint16_t>{0, 2, 4, 4, 2, 1}, DXGI_FORMAT_R16_UINT);
  context->DrawIndexed(6, 0, 0);
  EXPECT_EQ(read(buffer.Get()).all<uint32_t>(), (std::vector<uint32_t>{1, 1, 1, 0, 1, 0}));
}

// §22.3.5
TEST_P(CpuAmplification, AGeometryShaderEndsAtItsLastVertex) {
  useGeometryShader(*this, kNumbered + R"(
    RWBuffer<uint> counts : register(u1);
    [maxvertexcount(4)] void main(point Numbered v[1], inout PointStream<Numbered> stream) {
      for (uint i = 0; i < 0x7FFFFFFF; ++i) {
        if (i >= v[0].id) stream.Append(v[0]);
        InterlockedAdd(counts[v[0].id], 1);
      }
    })");
  const ComPtr<ID3D11Buffer> buffer = useCounts(3);
  EXPECT_EQ(countIds(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, 3).GSPrimitives, 12);
  EXPECT_EQ(read(buffer.Get()).all<uint32_t>(), (std::vector<uint32_t>{3, 4, 5}));
}

TEST_P(CpuAmplification, PrimitivesKeepTheirOrderBetweenViewportsThatOverlap) {
  useTarget(128, 2);
  const D3D11_VIEWPORT viewports[] = {{0, 0, 80, 2, 0, 1}, {40, 0, 88, 2, 0, 1}, {60, 0, 10, 2, 0, 1}};
  context->RSSetViewports(3, viewports);
  useGeometryShader(*this, kNumbered + R"(
    struct Out { float4 position : SV_Position; float id : ID; uint viewport : SV_ViewportArrayIndex; };
    [maxvertexcount(3)] void main(point Numbered v[1], inout TriangleStream<Out> stream) {
      for (uint i = 0; i < 3; ++i) {
        // Large enough to be clipped, and a fourth viewport that is not set.
        Out corner = {i == 1 ? 4000 : -1, i == 2 ? 4000 : -1, 0, 1, v[0].id, v[0].id % 4};
        stream.Append(corner);
      }
    })");
  usePixelShader(
      "float4 main(float4 position : SV_Position, nointerpolation float id : ID) : SV_Target { return id; }");
  drawIds(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, 4001);
  const Image image = read();
  for (UINT x = 0; x < 128; ++x) EXPECT_EQ(image.at(x, 1)[0], x < 80 ? 4000 : 3997) << x;
}

TEST_P(CpuAmplification, EachOf2048SlicesGetsItsOwnClearsAndPrimitives) {
  constexpr UINT kSlices = 2048;
  const ComPtr<ID3D11Texture2D> texture = makeTexture(
      {2, 1, 1, kSlices, DXGI_FORMAT_R32_FLOAT, {1, 0}, D3D11_USAGE_DEFAULT, D3D11_BIND_RENDER_TARGET});
  const auto clearSlices = [&](UINT first, UINT count, float value) {
    D3D11_RENDER_TARGET_VIEW_DESC desc = {DXGI_FORMAT_R32_FLOAT, D3D11_RTV_DIMENSION_TEXTURE2DARRAY};
    desc.Texture2DArray = {0, first, count};
    ComPtr<ID3D11RenderTargetView> view;
    check(device->CreateRenderTargetView(texture.Get(), &desc, &view));
    context->ClearRenderTargetView(view.Get(), Float4{value}.data());
    return view;
  };
  useVertexShader(R"(
    struct Out { float4 position : SV_Position; uint layer : SV_RenderTargetArrayIndex; };
    Out main(uint id : SV_VertexID) { Out result = {0, 0, 0, 1, id}; return result; })");
  usePixelShader(
      "float4 main(float4 position : SV_Position, uint layer : SV_RenderTargetArrayIndex) : SV_Target { "
      "return layer; }");
  useViewport({0, 0, 1, 1, 0, 1});
  useAddition();

  // The pass takes the middle of one waiting clear, and then finds two in its slices.
  clearSlices(0, kSlices, 10'000);
  const ComPtr<ID3D11RenderTargetView> middle = clearSlices(8, kSlices - 16, 20'000);
  context->OMSetRenderTargets(1, middle.GetAddressOf(), nullptr);
  drawIds(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, kSlices - 16);
  clearSlices(8, 1, 30'000);
  clearSlices(9, 1, 40'000);
  drawIds(D3D11_PRIMITIVE_TOPOLOGY_POINTLIST, kSlices - 16);

  const auto slice = [&](UINT index) { return read(texture.Get(), index).all<float>(); };
  for (const UINT outside : {0U, 7U, kSlices - 8, kSlices - 1})
    EXPECT_EQ(slice(outside), (Floats{10'000, 10'000}));
  EXPECT_EQ(slice(8), (Floats{30'000, 30'000}));
  EXPECT_EQ(slice(9), (Floats{40'001, 40'000}));
  for (const UINT layer : {2U, 1535U, 1536U, kSlices - 17})
    EXPECT_EQ(slice(8 + layer), (Floats{20'000.0F + 2 * layer, 20'000}));
}

}  // namespace
}  // namespace weft::test
