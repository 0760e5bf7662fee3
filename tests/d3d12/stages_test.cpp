// The optional stages and states of a graphics pipeline, and the queries that count their work.
#include <gmock/gmock.h>

#include <algorithm>

#include "row_fixture.h"

namespace weft::test {
namespace {

using testing::ElementsAre;

constexpr char kFill[] = R"hlsl(
cbuffer Constants : register(b0) { uint value; };
float4 vs(uint id : SV_VertexID) : SV_Position { return corner(id); }
uint ps(float4 position : SV_Position) : SV_Target { return value + position.x; }
)hlsl";
constexpr char kConstantRoot[] = "RootFlags(ALLOW_STREAM_OUTPUT), RootConstants(num32BitConstants = 1, b0)";

constexpr char kStages[] = R"hlsl(
cbuffer Constants : register(b0) { uint added; };
struct Vertex { float4 position : SV_Position; uint value : VALUE; };
Vertex vs(uint id : SV_VertexID) { Vertex v = {pointAt(id), 10 * (id + 1)}; return v; }
uint ps(Vertex v) : SV_Target { return v.value; }

[maxvertexcount(2)] void gs(point Vertex v[1], inout PointStream<Vertex> points) {
  points.Append(v[0]);
  Vertex shifted = {v[0].position + float4(1, 0, 0, 0), v[0].value + added};
  points.Append(shifted);
}
struct Other { float4 position : SV_Position; uint value : OTHER; };
[maxvertexcount(1)] void unlinked(point Other v[1], inout PointStream<Vertex> points) { points.Append((Vertex)v[0]); }

struct Factors { float edges[2] : SV_TessFactor; uint bonus : BONUS; };
Factors factors() { Factors f = {1, 3, added}; return f; }
[domain("isoline")] [partitioning("integer")] [outputtopology("point")] [outputcontrolpoints(2)]
[patchconstantfunc("factors")]
Vertex hs(InputPatch<Vertex, 2> ends, uint i : SV_OutputControlPointID) { return ends[1 - i]; }
[domain("isoline")] Vertex ds(Factors f, float2 at : SV_DomainLocation, OutputPatch<Vertex, 2> ends) {
  uint step = round(3 * at.x);
  Vertex v = {pointAt(step), ends[step & 1].value + step * f.bonus};
  return v;
}
)hlsl";

class Stages : public RowTest {
 protected:
  void bindFill(UINT value) {
    bind(describe(kConstantRoot, kFill, kTriangles), D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    list->SetGraphicsRoot32BitConstant(0, value, 0);
  }

  void refuse(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc) {
    EXPECT_EQ(device->CreateGraphicsPipelineState(&desc, __uuidof(ID3D12PipelineState), nullptr),
              E_INVALIDARG);
  }

  /// Streams each vertex's VALUE and a gap, and draws nothing.
  D3D12_GRAPHICS_PIPELINE_STATE_DESC describeStream(const char* root = kConstantRoot) {
    static constexpr D3D12_SO_DECLARATION_ENTRY kEntries[] = {{0, "VALUE", 0, 0, 1, 0},
                                                              {0, nullptr, 0, 0, 1, 0}};
    auto desc = describe(root, kStages, kPoints);
    desc.StreamOutput = {kEntries, 2, nullptr, 0, D3D12_SO_NO_RASTERIZED_STREAM};
    return desc;
  }

  /// Room for three vertices, and then the count of bytes.
  ID3D12Resource* bindStreamBuffer() {
    ID3D12Resource* buffer = makeWritable(7, D3D12_RESOURCE_STATE_STREAM_OUT);
    const D3D12_STREAM_OUTPUT_BUFFER_VIEW view = {buffer->GetGPUVirtualAddress(), 24,
                                                  buffer->GetGPUVirtualAddress() + 24};
    list->SOSetTargets(0, 1, &view);
    return buffer;
  }
};
WEFT_ON_BOTH_ADAPTERS(Stages);

TEST_P(Stages, AGeometryShaderReadsRootArgumentsThatOnlyItSees) {
  auto desc = describe("RootConstants(num32BitConstants = 1, b0, visibility = SHADER_VISIBILITY_GEOMETRY)",
                       kStages, kPoints);
  desc.GS = code(kStages, "gs", "gs");
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  list->SetGraphicsRoot32BitConstant(0, 5, 0);
  list->DrawInstanced(2, 1, 0, 0);
  EXPECT_THAT(drawn(), ElementsAre(10, 20, 15, 25));

  desc.pRootSignature = makeRoot("RootFlags(DENY_GEOMETRY_SHADER_ROOT_ACCESS), CBV(b0)");
  EXPECT_REPORTS(refuse(desc), "deny it access");
  desc.GS = code(kStages, "unlinked", "gs");
  EXPECT_REPORTS(refuse(desc), "geometry shader takes OTHER0, which the vertex shader does not output");
}

TEST_P(Stages, APatchIsTessellated) {
  auto desc = describe(kConstantRoot, kStages, kPoints);
  desc.HS = code(kStages, "hs", "hs");
  EXPECT_REPORTS(refuse(desc), "a hull and a domain shader");
  desc.DS = code(kStages, "ds", "ds");
  EXPECT_REPORTS(refuse(desc), "needs PATCH");
  desc.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH;
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_2_CONTROL_POINT_PATCHLIST);
  list->SetGraphicsRoot32BitConstant(0, 100, 0);
  EXPECT_SILENT(list->DrawInstanced(2, 1, 0, 0));
  EXPECT_THAT(drawn(), ElementsAre(20, 110, 220, 310));

  bind(desc, D3D_PRIMITIVE_TOPOLOGY_3_CONTROL_POINT_PATCHLIST);
  EXPECT_COMPLAINT(list->DrawInstanced(3, 1, 0, 0), "patches of 2 control points");
}

TEST_P(Stages, StreamOutputAppendsUntilItsBufferIsFull) {
  bind(describeStream(), D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  ID3D12Resource* buffer = bindStreamBuffer();
  list->DrawInstanced(2, 1, 0, 0);
  list->DrawInstanced(2, 1, 0, 0);
  EXPECT_EQ(runAndReadWords(buffer, D3D12_RESOURCE_STATE_STREAM_OUT), (Words{10, 0, 20, 0, 10, 0, 24}));
  EXPECT_EQ(drawn(), Row());

  EXPECT_REPORTS(refuse(describeStream("CBV(b0)")), "ALLOW_STREAM_OUTPUT");
  const D3D12_STREAM_OUTPUT_BUFFER_VIEW uncounted = {buffer->GetGPUVirtualAddress(), 24, 0};
  EXPECT_COMPLAINT(list->SOSetTargets(0, 1, &uncounted), "count of streamed bytes");
  EXPECT_COMPLAINT(list->SOSetTargets(3, 2, nullptr), "stream output slots");
}

TEST_P(Stages, ACountThatStreamingOverwritesCannotLeadOutsideItsBuffer) {
  if (GetParam() == Adapter::Gpu) GTEST_SKIP() << "What a GPU writes is undefined.";
  const D3D12_SO_DECLARATION_ENTRY entries[] = {{0, "VALUE", 0, 0, 1, 0}, {0, "SV_Position", 0, 3, 1, 1}};
  auto desc = describeStream();
  desc.StreamOutput.pSODeclaration = entries;
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  ID3D12Resource* buffer = makeWritable(7, D3D12_RESOURCE_STATE_STREAM_OUT);
  const D3D12_GPU_VIRTUAL_ADDRESS start = buffer->GetGPUVirtualAddress();
  // The first slot's vertex, which is 10, lands on the second slot's count.
  const D3D12_STREAM_OUTPUT_BUFFER_VIEW views[] = {{start, 4, start + 4}, {start + 8, 4, start}};
  list->SOSetTargets(0, 2, views);
  list->DrawInstanced(1, 1, 0, 0);
  EXPECT_EQ(runAndReadWords(buffer, D3D12_RESOURCE_STATE_STREAM_OUT),
            (Words{4, 4, std::bit_cast<uint32_t>(1.0F), 0, 0, 0, 0}));
}

TEST_P(Stages, ALogicOperationCombinesBits) {
  list->ClearRenderTargetView(rtv, std::array{6.0F, 0.0F, 0.0F, 0.0F}.data(), 0, nullptr);
  auto desc = describe(kConstantRoot, kFill, kTriangles);
  desc.BlendState.RenderTarget[0].LogicOpEnable = TRUE;
  desc.BlendState.RenderTarget[0].LogicOp = D3D12_LOGIC_OP_XOR;
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(drawn(), ElementsAre(6, 7, 4, 5));

  desc.RTVFormats[0] = DXGI_FORMAT_R32_FLOAT;
  EXPECT_REPORTS(refuse(desc), "needs a UINT format");
  desc.BlendState.RenderTarget[0].BlendEnable = TRUE;
  EXPECT_REPORTS(refuse(desc), "may have only one");
}

TEST_P(Stages, ADrawWithoutTargetsWritesARootViewWithForcedSamples) {
  if (onOldLavapipe()) GTEST_SKIP() << "This lavapipe has at most four samples.";
  auto desc = describe("UAV(u0)", R"(RWStructuredBuffer<uint> masks : register(u0);
      float4 vs(uint id : SV_VertexID) : SV_Position { return corner(id); }
      void ps(float4 position : SV_Position, uint mask : SV_Coverage) {
        // Clipping may split the triangle, and then each part covers some of a pixel's samples.
        InterlockedOr(masks[position.x], mask);
      })",
                       kTriangles);
  desc.NumRenderTargets = 0;
  desc.RTVFormats[0] = DXGI_FORMAT_UNKNOWN;
  desc.RasterizerState.ForcedSampleCount = 8;
  ID3D12Resource* masks = makeWritable(5);
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  list->SetGraphicsRootUnorderedAccessView(0, masks->GetGPUVirtualAddress());
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_EQ(runAndReadWords(masks), (Words{255, 255, 255, 255, 0}));
}

TEST_P(Stages, PartOfAPlacedBufferIsARenderTarget) {
  constexpr UINT64 kPage = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
  const CD3DX12_HEAP_DESC heapDesc(2 * kPage, D3D12_HEAP_TYPE_DEFAULT);
  ComPtr<ID3D12Heap> heap;
  check(device->CreateHeap(&heapDesc, IID_PPV_ARGS(&heap)));
  const auto shape = Shape::Buffer(20, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
  ComPtr<ID3D12Resource> buffer;
  check(device->CreatePlacedResource(heap.Get(), kPage, &shape, kDrawn, nullptr, IID_PPV_ARGS(&buffer)));
  const D3D12_RENDER_TARGET_VIEW_DESC view = {kFormat, D3D12_RTV_DIMENSION_BUFFER, {{1, 3}}};
  device->CreateRenderTargetView(buffer.Get(), &view, rtv);
  bindFill(7);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_EQ(runAndReadWords(buffer.Get(), kDrawn), (Words{0, 7, 8, 9, 0}));
  EXPECT_REPORTS(device->CreateRenderTargetView(makeWritable(4), &view, rtv), "ALLOW_RENDER_TARGET");
}

TEST_P(Stages, TwoStagesReadOneRootViewWithDifferentStrides) {
  auto desc = describe("SRV(t0)", R"(StructuredBuffer<uint2> pairs : register(t0);
      float4 vs(uint id : SV_VertexID) : SV_Position { return pointAt(pairs[id].y); }
      uint ps() : SV_Target { return 0; })",
                       kPoints);
  desc.PS = code(R"(StructuredBuffer<uint> words : register(t0);
      uint ps(float4 position : SV_Position) : SV_Target { return words[position.x]; })",
                 "ps", "ps");
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  list->SetGraphicsRootShaderResourceView(0, upload(Words{8, 2, 9, 0})->GetGPUVirtualAddress());
  list->DrawInstanced(2, 1, 0, 0);
  EXPECT_THAT(drawn(), ElementsAre(8, 0, 9, 0));
}

TEST_P(Stages, AVertexShaderChoosesTheSliceAsAdvertised) {
  CD3DX12FeatureSupport support;
  check(support.Init(device.Get()));
  ASSERT_TRUE(support.VPAndRTArrayIndexFromAnyShaderFeedingRasterizerSupportedWithoutGSEmulation());
  target =
      create(Shape::Tex2D(kFormat, kWidth, 1, 2, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET), kDrawn);
  device->CreateRenderTargetView(target, nullptr, rtv);
  bind(describe(kConstantRoot, R"(
      float4 vs(uint id : SV_VertexID, out uint slice : SV_RenderTargetArrayIndex) : SV_Position {
        slice = id & 1;
        return pointAt(id);
      }
      uint ps() : SV_Target { return 1; })",
                kPoints),
       D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  list->DrawInstanced(3, 1, 0, 0);
  EXPECT_THAT(drawn(), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(runAndRead<Row>(target, kDrawn, 1), ElementsAre(0, 1, 0, 0));
}

class Queries : public Stages {
 protected:
  ID3D12QueryHeap* makeQueries(D3D12_QUERY_HEAP_TYPE type, UINT count = 1) {
    const D3D12_QUERY_HEAP_DESC desc = {type, count};
    ComPtr<ID3D12QueryHeap> heap;
    check(device->CreateQueryHeap(&desc, IID_PPV_ARGS(&heap)));
    return keep(heap);
  }

  /// Runs `list`, and gives the first `count` results.
  template <typename T>
  T resolve(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT count = 1, UINT first = 0) {
    ID3D12Resource* buffer = makeReadback(sizeof(T));
    list->ResolveQueryData(heap, type, first, count, buffer, 0);
    execute();
    return await<T>(buffer);
  }

  using Pair = std::array<uint64_t, 2>;
};
WEFT_ON_BOTH_ADAPTERS(Queries);

TEST_P(Queries, OcclusionQueriesNest) {
  constexpr auto kCounted = D3D12_QUERY_TYPE_OCCLUSION;
  constexpr auto kBinary = D3D12_QUERY_TYPE_BINARY_OCCLUSION;
  ID3D12QueryHeap* heap = makeQueries(D3D12_QUERY_HEAP_TYPE_OCCLUSION, 4);
  bindFill(0);
  list->BeginQuery(heap, kCounted, 0);
  list->BeginQuery(heap, kBinary, 2);
  list->DrawInstanced(3, 1, 0, 0);
  list->EndQuery(heap, kBinary, 2);
  list->BeginQuery(heap, kCounted, 1);
  list->DrawInstanced(3, 2, 0, 0);
  list->EndQuery(heap, kCounted, 0);
  list->EndQuery(heap, kCounted, 1);
  list->BeginQuery(heap, kBinary, 3);
  list->EndQuery(heap, kBinary, 3);
  EXPECT_THAT(resolve<Pair>(heap, kCounted, 2), ElementsAre(3 * kWidth, 2 * kWidth));
  EXPECT_THAT(resolve<Pair>(heap, kBinary, 2, 2), ElementsAre(1, 0));
}

TEST_P(Queries, StatisticsCountEachStage) {
  constexpr auto kType = D3D12_QUERY_TYPE_PIPELINE_STATISTICS;
  ID3D12QueryHeap* heap = makeQueries(D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS, 2);
  auto desc = describe(kConstantRoot, kStages, kPoints);
  desc.GS = code(kStages, "gs", "gs");
  bind(desc, D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  list->BeginQuery(heap, kType, 1);
  list->DrawInstanced(2, 1, 0, 0);
  bindCompute(desc.pRootSignature, "[numthreads(3, 2, 1)] void main() {}");
  list->Dispatch(1, 1, 5);
  list->EndQuery(heap, kType, 1);
  const auto counts = resolve<D3D12_QUERY_DATA_PIPELINE_STATISTICS>(heap, kType, 1, 1);
  EXPECT_EQ(counts.IAVertices, 2U);
  EXPECT_EQ(counts.GSInvocations, 2U);
  EXPECT_EQ(counts.GSPrimitives, 4U);
  EXPECT_EQ(counts.HSInvocations, 0U);
  EXPECT_EQ(counts.CSInvocations, 30U);
}

TEST_P(Queries, StreamStatisticsCountWhatDidNotFit) {
  ID3D12QueryHeap* heap = makeQueries(D3D12_QUERY_HEAP_TYPE_SO_STATISTICS, 2);
  bind(describeStream(), D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  bindStreamBuffer();
  list->BeginQuery(heap, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0, 0);
  list->BeginQuery(heap, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM1, 1);
  list->DrawInstanced(5, 1, 0, 0);
  list->EndQuery(heap, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0, 0);
  list->EndQuery(heap, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM1, 1);
  EXPECT_THAT(resolve<Pair>(heap, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0), ElementsAre(3, 5));
  EXPECT_THAT(resolve<Pair>(heap, D3D12_QUERY_TYPE_SO_STATISTICS_STREAM1, 1, 1), ElementsAre(0, 0));
}

TEST_P(Queries, TimestampsOfEveryQueueLieBetweenTwoCalibrations) {
  for (const auto type :
       {D3D12_COMMAND_LIST_TYPE_DIRECT, D3D12_COMMAND_LIST_TYPE_COMPUTE, D3D12_COMMAND_LIST_TYPE_COPY}) {
    queue = makeQueue(type);
    list = makeList(type);
    ID3D12QueryHeap* heap =
        makeQueries(type == D3D12_COMMAND_LIST_TYPE_COPY ? D3D12_QUERY_HEAP_TYPE_COPY_QUEUE_TIMESTAMP
                                                         : D3D12_QUERY_HEAP_TYPE_TIMESTAMP,
                    2);
    UINT64 frequency = 0, before = 0, after = 0, counter = 0;
    LARGE_INTEGER firstCount, lastCount;
    check(queue->GetTimestampFrequency(&frequency));
    EXPECT_GT(frequency, 10'000'000U);
    QueryPerformanceCounter(&firstCount);
    check(queue->GetClockCalibration(&before, &counter));
    QueryPerformanceCounter(&lastCount);
    EXPECT_TRUE(
        std::ranges::is_sorted(std::array{firstCount.QuadPart, LONGLONG(counter), lastCount.QuadPart}));
    for (const UINT index : {0, 1}) list->EndQuery(heap, D3D12_QUERY_TYPE_TIMESTAMP, index);
    const auto stamps = resolve<Pair>(heap, D3D12_QUERY_TYPE_TIMESTAMP, 2);
    check(queue->GetClockCalibration(&after, &counter));
    EXPECT_TRUE(std::ranges::is_sorted(std::array<uint64_t, 5>{1, before, stamps[0], stamps[1], after}));
  }
}

TEST_P(Queries, APredicateSkipsDrawsAndClearsButNotResolving) {
  constexpr auto kType = D3D12_QUERY_TYPE_OCCLUSION;
  ID3D12QueryHeap* heap = makeQueries(D3D12_QUERY_HEAP_TYPE_OCCLUSION);
  // Only the upper half of the second value is set.
  ID3D12Resource* values = upload(Words{0, 0, 0, 1});
  ID3D12Resource* passed = makeReadback(8);
  bindFill(1);
  list->SetPredication(values, 8, D3D12_PREDICATION_OP_EQUAL_ZERO);
  list->BeginQuery(heap, kType, 0);
  list->DrawInstanced(3, 1, 0, 0);
  list->SetPredication(values, 0, D3D12_PREDICATION_OP_EQUAL_ZERO);
  list->SetGraphicsRoot32BitConstant(0, 50, 0);
  list->DrawInstanced(3, 1, 0, 0);
  list->SetPredication(values, 8, D3D12_PREDICATION_OP_NOT_EQUAL_ZERO);
  list->EndQuery(heap, kType, 0);
  list->ResolveQueryData(heap, kType, 0, 1, passed, 0);
  list->ClearRenderTargetView(rtv, std::array<float, 4>().data(), 0, nullptr);
  list->ClearState(nullptr);
  EXPECT_THAT(drawn(), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(*map<uint64_t>(passed), kWidth);
}

TEST_P(Queries, MistakesAreNamed) {
  constexpr auto kType = D3D12_QUERY_TYPE_OCCLUSION;
  ID3D12QueryHeap* heap = makeQueries(D3D12_QUERY_HEAP_TYPE_OCCLUSION, 2);
  ID3D12Resource* buffer = makeReadback(16);
  EXPECT_COMPLAINT(list->BeginQuery(heap, kType, 2), "the heap has 2");
  EXPECT_COMPLAINT(list->EndQuery(heap, kType, 0), "has not begun");
  EXPECT_COMPLAINT(list->EndQuery(heap, D3D12_QUERY_TYPE_TIMESTAMP, 0), "cannot hold");
  EXPECT_COMPLAINT(
      list->BeginQuery(makeQueries(D3D12_QUERY_HEAP_TYPE_TIMESTAMP), D3D12_QUERY_TYPE_TIMESTAMP, 0),
      "no beginning");
  EXPECT_COMPLAINT(list->ResolveQueryData(heap, kType, 0, 1, buffer, 4), "multiple of 8");
  EXPECT_COMPLAINT(list->ResolveQueryData(heap, kType, 0, 2, buffer, 8), "the buffer has 16");
  EXPECT_COMPLAINT(list->SetPredication(buffer, 16, D3D12_PREDICATION_OP_EQUAL_ZERO), "the buffer has 16");
  list->BeginQuery(heap, kType, 0);
  EXPECT_REPORTS(EXPECT_EQ(list->Close(), E_INVALIDARG), "begun and not ended");
  list = makeList(D3D12_COMMAND_LIST_TYPE_COMPUTE);
  EXPECT_COMPLAINT(list->BeginQuery(heap, kType, 0), "no queries but timestamps");
  const D3D12_QUERY_HEAP_DESC empty = {D3D12_QUERY_HEAP_TYPE_OCCLUSION, 0};
  EXPECT_REPORTS(device->CreateQueryHeap(&empty, __uuidof(ID3D12QueryHeap), nullptr),
                 "number of queries is 0");
}

}  // namespace
}  // namespace weft::test
