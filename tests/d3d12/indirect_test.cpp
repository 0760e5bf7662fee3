// Command signatures and ExecuteIndirect.
#include <gmock/gmock.h>

#include "row_fixture.h"

namespace weft::test {
namespace {

using testing::ElementsAre;
using Argument = D3D12_INDIRECT_ARGUMENT_DESC;

constexpr Argument kDraw = {D3D12_INDIRECT_ARGUMENT_TYPE_DRAW};
constexpr Argument kDrawIndexed = {D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED};
constexpr Argument kDispatch = {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH};
constexpr Argument kVertices = {D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW};
constexpr Argument kIndices = {D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW};
constexpr Argument kConstantView = {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT_BUFFER_VIEW,
                                    .ConstantBufferView = {1}};
constexpr Argument kShaderView = {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW,
                                  .ShaderResourceView = {2}};
constexpr Argument kUnorderedView = {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW,
                                     .UnorderedAccessView = {3}};

constexpr Argument constants(UINT first, UINT count, UINT parameter = 0) {
  return {.Type = D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT, .Constant = {parameter, first, count}};
}

constexpr char kRoot[] =
    "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), RootConstants(num32BitConstants = 2, b0), CBV(b1), "
    "SRV(t0), UAV(u1)";
constexpr char kArguments[] = R"hlsl(
cbuffer Root : register(b0) { uint first, second; };
cbuffer Viewed : register(b1) { uint third; };
ByteAddressBuffer fourth : register(t0);
uint sum() { return first + second + third + fourth.Load(0); }
)hlsl";
constexpr char kDrawing[] = R"hlsl(
float4 vs(uint x : X) : SV_Position { return pointAt(x); }
uint ps() : SV_Target { return sum(); }
)hlsl";
constexpr char kAdding[] = R"hlsl(
RWByteAddressBuffer total : register(u1);
[numthreads(1, 1, 1)] void main() { total.InterlockedAdd(0, sum()); }
)hlsl";

uint32_t low(ID3D12Resource* buffer, uint32_t offset = 0) { return buffer->GetGPUVirtualAddress() + offset; }
uint32_t high(ID3D12Resource* buffer) { return buffer->GetGPUVirtualAddress() >> 32; }

class Indirect : public RowTest {
 protected:
  HRESULT trySignature(const std::vector<Argument>& arguments, UINT strideWords, ID3D12RootSignature* with) {
    const D3D12_COMMAND_SIGNATURE_DESC desc = {4 * strideWords, UINT(arguments.size()), arguments.data()};
    return device->CreateCommandSignature(&desc, with, IID_PPV_ARGS(&signature_));
  }

  ID3D12CommandSignature* makeSignature(const std::vector<Argument>& arguments, UINT strideWords,
                                        ID3D12RootSignature* with = nullptr) {
    check(trySignature(arguments, strideWords, with));
    return keep(signature_);
  }

  /// Vertex i is a point in pixel i, which gets the sum of the root arguments.
  ID3D12PipelineState* bindPoints(UINT first) {
    auto desc = describe(kRoot, std::string(kArguments) + kDrawing, kPoints);
    const D3D12_INPUT_ELEMENT_DESC element = {"X", 0, DXGI_FORMAT_R32_UINT};
    desc.InputLayout = {&element, 1};
    ID3D12PipelineState* state = bind(desc, D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
    const D3D12_VERTEX_BUFFER_VIEW vertices = {counting->GetGPUVirtualAddress(), 16, 4};
    const D3D12_INDEX_BUFFER_VIEW indices = {counting->GetGPUVirtualAddress(), 16, DXGI_FORMAT_R32_UINT};
    list->IASetVertexBuffers(0, 1, &vertices);
    list->IASetIndexBuffer(&indices);
    list->SetGraphicsRoot32BitConstant(0, first, 0);
    return state;
  }

  /// Each group adds the sum of the root arguments to the first word of `totals`.
  void bindAdding(UINT first) {
    bindCompute(root, std::string(kArguments) + kAdding);
    list->SetComputeRoot32BitConstant(0, first, 0);
    list->SetComputeRootUnorderedAccessView(3, totals->GetGPUVirtualAddress());
  }

  ID3D12RootSignature* root = makeRoot(kRoot);
  ID3D12Resource* counting = upload(Words{0, 1, 2, 3});
  ID3D12Resource* totals = makeWritable(2);

 private:
  ComPtr<ID3D12CommandSignature> signature_;
};
WEFT_ON_BOTH_ADAPTERS(Indirect);

TEST_P(Indirect, TheSmallerOfTheTwoCountsIsDrawn) {
  ID3D12CommandSignature* signature = makeSignature({kDraw}, 5);
  ID3D12Resource* records = upload(Words{1, 1, 0, 0, 9, 1, 1, 1, 0, 9, 1, 1, 2, 0, 9, 1, 1, 3, 0});
  bindPoints(7);
  list->ExecuteIndirect(signature, 4, records, 0, counting, 4);
  list->SetGraphicsRoot32BitConstant(0, 8, 0);
  list->ExecuteIndirect(signature, 1, records, 40, counting, 12);
  list->ExecuteIndirect(signature, 4, records, 0, counting, 0);
  EXPECT_THAT(drawn(), ElementsAre(7, 0, 8, 0));
}

TEST_P(Indirect, ABundleKeepsItsSignatureAndRecords) {
  const List bundle = makeList(D3D12_COMMAND_LIST_TYPE_BUNDLE);
  ID3D12Resource* records = upload(Words{2, 1, 2, uint32_t(-1), 0});
  bundle->SetPipelineState(bindPoints(5));
  bundle->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
  bundle->ExecuteIndirect(makeSignature({kDrawIndexed}, 5), 1, records, 0, nullptr, 0);
  check(bundle->Close());
  EXPECT_EQ(release(records), 0U);
  list->ExecuteBundle(bundle.commands.Get());
  EXPECT_THAT(drawn(), ElementsAre(0, 5, 5, 0));
}

TEST_P(Indirect, RecordsChangeRootArgumentsAndLeaveThemZero) {
  ID3D12Resource* hundred = upload(Words{100}, 256);
  ID3D12Resource* thousands = upload(Words{1000, 2000});
  ID3D12Resource* records =
      upload(Words{10, low(hundred), high(hundred), low(thousands, 4), high(thousands), 1, 1, 0, 0,  //
                   20, 0, 0, low(thousands), high(thousands), 2, 1, 1, 0});
  bindPoints(1);
  list->SetGraphicsRoot32BitConstant(0, 50, 1);
  list->SetGraphicsRootConstantBufferView(1, hundred->GetGPUVirtualAddress());
  list->ExecuteIndirect(makeSignature({constants(1, 1), kConstantView, kShaderView, kDraw}, 9, root), 2,
                        records, 0, nullptr, 0);
  list->DrawInstanced(1, 1, 3, 0);
  EXPECT_THAT(drawn(), ElementsAre(2111, 1021, 1021, 1));
}

TEST_P(Indirect, RecordsChangeVertexAndIndexBuffersAndLeaveThemNull) {
  ID3D12Resource* backwards = upload(Words{3, 2, 1, 0});
  ID3D12Resource* records = upload(Words{low(backwards), high(backwards), 16, 4,                     //
                                         low(counting, 4), high(counting), 4, DXGI_FORMAT_R32_UINT,  //
                                         1, 1, 0, 0, 0});
  bindPoints(6);
  list->ExecuteIndirect(makeSignature({kVertices, kIndices, kDrawIndexed}, 13), 1, records, 0, nullptr, 0);
  list->SetGraphicsRoot32BitConstant(0, 9, 0);
  list->DrawInstanced(1, 1, 3, 0);
  EXPECT_THAT(drawn(), ElementsAre(9, 0, 6, 0));
}

TEST_P(Indirect, RecordsThatAShaderWroteAreReadWhenTheListRuns) {
  ID3D12Resource* records = makeWritable(4);
  bindCompute(root, R"(RWByteAddressBuffer records : register(u1);
      [numthreads(1, 1, 1)] void main() { records.Store4(0, uint4(100, 2, 3, 4)); })");
  list->SetComputeRootUnorderedAccessView(3, records->GetGPUVirtualAddress());
  list->Dispatch(1, 1, 1);
  transition(records, kUnordered, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
  bindAdding(1);
  list->ExecuteIndirect(makeSignature({kDispatch}, 3), 1, records, 4, nullptr, 0);
  list->ExecuteIndirect(makeSignature({constants(0, 1), kDispatch}, 4, root), 1, records, 0, nullptr, 0);
  EXPECT_EQ(runAndReadWords(totals), (Words{24 + 2400, 0}));
}

TEST_P(Indirect, AListThatIsExecutedAgainReadsItsRecordsAgain) {
  ID3D12Resource* records = upload(Words{5, low(totals), high(totals), 1, 1, 1});
  bindAdding(0);
  list->ExecuteIndirect(makeSignature({constants(0, 1), kUnorderedView, kDispatch}, 6, root), 1, records, 0,
                        nullptr, 0);
  check(list->Close());
  ID3D12CommandList* const twice[] = {list.commands.Get(), list.commands.Get()};
  queue->ExecuteCommandLists(2, twice);
  finish(queue);
  map<uint32_t>(records)[0] = 7;
  map<uint32_t>(records)[1] = low(totals, 4);
  queue->ExecuteCommandLists(1, twice);
  list = makeList();
  EXPECT_EQ(runAndReadWords(totals), (Words{10, 7}));
}

TEST_P(Indirect, ABadRecordIsReportedAndEndsItsCall) {
  ID3D12Resource* records = upload(Words{low(totals), high(totals), 1, 1, 1, 0, 0xBAD, 1, 1, 1,  //
                                         low(totals), high(totals), 1, 1, 1});
  bindAdding(3);
  list->ExecuteIndirect(makeSignature({kUnorderedView, kDispatch}, 5, root), 3, records, 0, nullptr, 0);
  EXPECT_REPORTS(EXPECT_EQ(runAndReadWords(totals), (Words{3, 0})), "0xbad00000000 lies in no buffer");
  EXPECT_EQ(device->GetDeviceRemovedReason(), S_OK);
}

TEST_P(Indirect, BadSignaturesAreRefused) {
  const auto refuse = [&](const std::vector<Argument>& arguments, UINT strideWords,
                          ID3D12RootSignature* with) {
    EXPECT_EQ(trySignature(arguments, strideWords, with), E_INVALIDARG);
  };
  EXPECT_REPORTS(refuse({}, 4, nullptr), "one draw or dispatch");
  EXPECT_REPORTS(refuse({kDraw, kVertices}, 8, nullptr), "as its last argument");
  EXPECT_REPORTS(refuse({kDrawIndexed}, 4, nullptr), "at least 20");
  EXPECT_REPORTS(refuse({kDraw}, 4, root), "otherwise be null");
  EXPECT_REPORTS(refuse({kConstantView, kDraw}, 6, nullptr), "must be given");
  EXPECT_REPORTS(refuse({kIndices, kDraw}, 8, nullptr), "not DRAW_INDEXED");
  EXPECT_REPORTS(refuse({kVertices, kDispatch}, 8, nullptr), "is DISPATCH");
  EXPECT_REPORTS(refuse({constants(1, 2), kDraw}, 8, root), "root parameter 0 has 2");
  EXPECT_REPORTS(refuse({constants(0, 1U << 30), kDraw}, 8, root), "root parameter 0 has 2");
  EXPECT_REPORTS(refuse({constants(0, 1, 1), kDraw}, 8, root), "not 32-bit constants");
  EXPECT_REPORTS(refuse({constants(0, 2), constants(1, 1), kDraw}, 8, root), "the same thing");
}

TEST_P(Indirect, BadCallsAreNamed) {
  ID3D12CommandSignature* plain = makeSignature({kDraw}, 4);
  ID3D12CommandSignature* changing =
      makeSignature({constants(0, 1), kDispatch}, 4, makeRoot("RootConstants(num32BitConstants = 1, b0)"));
  EXPECT_COMPLAINT(list->ExecuteIndirect(plain, 2, counting, 0, nullptr, 0), "the buffer has 16");
  EXPECT_COMPLAINT(list->ExecuteIndirect(plain, 1, counting, 0, counting, 16), "the buffer has 16");
  bindPoints(0);
  EXPECT_COMPLAINT(list->ExecuteIndirect(plain, 1, counting, 0, counting, 2), "multiple of 4");
  bindAdding(0);
  EXPECT_COMPLAINT(list->ExecuteIndirect(changing, 1, counting, 0, nullptr, 0),
                   "the command signature was made with");
  list = makeList(D3D12_COMMAND_LIST_TYPE_COMPUTE);
  EXPECT_COMPLAINT(list->ExecuteIndirect(plain, 1, counting, 0, nullptr, 0), "cannot execute draws");
  list = makeList(D3D12_COMMAND_LIST_TYPE_BUNDLE);
  EXPECT_COMPLAINT(list->ExecuteIndirect(changing, 1, counting, 0, nullptr, 0), "In a bundle");
}

}  // namespace
}  // namespace weft::test
