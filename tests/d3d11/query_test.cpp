// Queries and predication (§20).
#include "context_fixture.h"

namespace weft::test {
namespace {

class Queries : public ContextTest {
 protected:
  Queries() {
    useTarget(4, 2);
    useStandardPipeline();
  }

  ComPtr<ID3D11Predicate> makePredicate(bool result) {
    ComPtr<ID3D11Predicate> predicate;
    check(makeQuery(D3D11_QUERY_OCCLUSION_PREDICATE).As(&predicate));
    context->Begin(predicate.Get());
    if (result) fill({});
    context->End(predicate.Get());
    return predicate;
  }
};
WEFT_ON_EVERY_ADAPTER(Queries);

TEST_P(Queries, BracketsOverlapAndSpanFlushes) {
  const auto outer = makeQuery(D3D11_QUERY_OCCLUSION);
  const auto inner = makeQuery(D3D11_QUERY_PIPELINE_STATISTICS);
  context->Begin(outer.Get());
  fill();
  context->Begin(inner.Get());
  fill();
  context->Flush();
  fill();
  context->End(outer.Get());
  fill();
  context->End(inner.Get());
  EXPECT_EQ(resultOf<UINT64>(outer.Get()), 3U * 8);
  const auto statistics = resultOf<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(inner.Get());
  EXPECT_EQ(statistics.IAVertices, 9U);
  EXPECT_EQ(statistics.IAPrimitives, 3U);
}

// The target is of floats, since lavapipe counts no rectangle that it draws into eight-bit channels.
TEST_P(Queries, TheClipperCountsBothHalvesOfARectangle) {
  const auto query = makeQuery(D3D11_QUERY_PIPELINE_STATISTICS);
  context->Begin(query.Get());
  draw({at(0, 0), at(4, 0), at(0, 2), at(4, 2)}, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
  context->End(query.Get());
  const auto statistics = resultOf<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(query.Get());
  EXPECT_EQ(statistics.CInvocations, 2U);
  EXPECT_EQ(statistics.CPrimitives, 2U);
}

TEST_P(Queries, OneMayEncloseThousandsOfOthers) {
  constexpr UINT64 kRounds = 20;
  constexpr UINT64 kDraws = 100;
  const auto outer = makeQuery(D3D11_QUERY_OCCLUSION);
  const auto statistics = makeQuery(D3D11_QUERY_PIPELINE_STATISTICS);
  const auto inner = makeQuery(D3D11_QUERY_OCCLUSION);
  context->Begin(outer.Get());
  context->Begin(statistics.Get());
  for (UINT64 round = 0; round < kRounds; ++round) {
    for (UINT64 draw = 0; draw < kDraws; ++draw) {
      context->Begin(inner.Get());
      fill();
      context->End(inner.Get());
    }
    EXPECT_EQ(resultOf<UINT64>(inner.Get()), 8U);
  }
  context->End(outer.Get());
  context->End(statistics.Get());
  EXPECT_EQ(resultOf<UINT64>(outer.Get()), kRounds * kDraws * 8);
  EXPECT_EQ(resultOf<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(statistics.Get()).IAPrimitives, kRounds * kDraws);
}

TEST_P(Queries, ASecondBeginStartsAgainAndALoneEndCountsNothing) {
  const auto query = makeQuery(D3D11_QUERY_OCCLUSION);
  EXPECT_REFUSED(context->GetData(query.Get(), nullptr, 0, 0), DXGI_ERROR_INVALID_CALL, "call End");
  context->Begin(query.Get());
  fill();
  context->Begin(query.Get());
  EXPECT_REFUSED(context->GetData(query.Get(), nullptr, 0, 0), DXGI_ERROR_INVALID_CALL, "call End");
  fill();
  context->End(query.Get());
  EXPECT_EQ(resultOf<UINT64>(query.Get()), 8U);
  context->End(query.Get());
  EXPECT_EQ(resultOf<UINT64>(query.Get()), 0U);
  UINT small = 0;
  EXPECT_REFUSED(context->GetData(query.Get(), &small, sizeof small, 0), E_INVALIDARG, "0 or 8");
}

TEST_P(Queries, AQueryMayBeReleasedWhileItIsOpen) {
  const auto kept = makeQuery(D3D11_QUERY_OCCLUSION);
  context->Begin(kept.Get());
  for (int i = 0; i < 3; ++i) {
    context->Begin(makeQuery(D3D11_QUERY_OCCLUSION).Get());
    fill();
    context->Flush();
  }
  context->End(kept.Get());
  EXPECT_EQ(resultOf<UINT64>(kept.Get()), 3U * 8);
}

TEST_P(Queries, TimestampsDoNotGoBackwards) {
  const auto disjoint = makeQuery(D3D11_QUERY_TIMESTAMP_DISJOINT);
  const auto before = makeQuery(D3D11_QUERY_TIMESTAMP);
  const auto after = makeQuery(D3D11_QUERY_TIMESTAMP);
  EXPECT_REPORTED(context->Begin(before.Get()), "no beginning");
  context->Begin(disjoint.Get());
  context->End(before.Get());
  fill();
  context->End(after.Get());
  context->End(disjoint.Get());
  const auto clock = resultOf<D3D11_QUERY_DATA_TIMESTAMP_DISJOINT>(disjoint.Get());
  EXPECT_GT(clock.Frequency, 10'000'000U);  // §20.4.4
  EXPECT_FALSE(clock.Disjoint);
  EXPECT_GT(resultOf<UINT64>(before.Get()), 0U);
  EXPECT_GE(resultOf<UINT64>(after.Get()), resultOf<UINT64>(before.Get()));
}

TEST_P(Queries, OnlySomeArePredicatesAndThereAreNoCounters) {
  ComPtr<ID3D11Predicate> predicate;
  EXPECT_EQ(makeQuery(D3D11_QUERY_SO_OVERFLOW_PREDICATE_STREAM2).As(&predicate), S_OK);
  EXPECT_EQ(makeQuery(D3D11_QUERY_SO_STATISTICS_STREAM2).As(&predicate), E_NOINTERFACE);
  const CD3D11_QUERY_DESC occlusion(D3D11_QUERY_OCCLUSION);
  const CD3D11_QUERY_DESC hinted(D3D11_QUERY_OCCLUSION, D3D11_QUERY_MISC_PREDICATEHINT);
  const D3D11_COUNTER_DESC counter = {D3D11_COUNTER_DEVICE_DEPENDENT_0, 0};
  EXPECT_REFUSED(device->CreatePredicate(&occlusion, nullptr), E_INVALIDARG, "OCCLUSION_PREDICATE");
  EXPECT_REFUSED(device->CreateQuery(&hinted, nullptr), E_INVALIDARG, "PREDICATEHINT");
  EXPECT_REFUSED(device->CreateCounter(&counter, nullptr), E_INVALIDARG, "no counters");
}

TEST_P(Queries, WorkIsSkippedWhenTheResultEqualsTheValue) {
  for (const bool result : {false, true}) {
    for (const bool value : {false, true}) {
      clear();
      const auto predicate = makePredicate(result);
      context->SetPredication(predicate.Get(), value);
      clear({2});
      context->Flush();
      draw({at(0, 0, {1}), at(8, 0, {1}), at(0, 1, {1})});
      EXPECT_REPORTED(context->Begin(predicate.Get()), "SetPredication");
      context->SetPredication(nullptr, FALSE);
      EXPECT_EQ(picture(), result == value ? ".... ...." : "1111 2222");
      EXPECT_EQ(resultOf<BOOL>(predicate.Get()), BOOL{result});
    }
  }
}

TEST_P(Queries, UpdatesArePredicatedButMapsAndCountsAreNot) {
  const Words ones = {1, 1, 1, 1};
  const auto constants = makeWords(Words(4), D3D11_BIND_CONSTANT_BUFFER);
  const auto copied = makeWords(Words(4), 0);
  const auto texture =
      makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_UINT, 1, 1, 1, 1, D3D11_BIND_SHADER_RESOURCE,
                                        D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE));
  const Unordered list = makeUnordered(1, D3D11_BUFFER_UAV_FLAG_COUNTER);
  const UINT count = 5;

  context->SetPredication(makePredicate(true).Get(), TRUE);
  D3D11_MAPPED_SUBRESOURCE mapped;
  check(context->Map(texture.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
  *static_cast<uint32_t*>(mapped.pData) = 42;
  context->Unmap(texture.Get(), 0);
  context->CSSetUnorderedAccessViews(0, 1, list.view.GetAddressOf(), &count);
  context->UpdateSubresource(constants.Get(), 0, nullptr, ones.data(), 0, 0);
  context->CopyResource(copied.Get(), makeWords(ones, 0).Get());
  context->ClearState();

  context->CopyStructureCount(copied.Get(), 0, list.view.Get());
  EXPECT_EQ(read(texture.Get()).at<uint32_t>(0), 42U);
  EXPECT_EQ(wordsOf(constants), Words(4));
  EXPECT_EQ(wordsOf(copied), (Words{5, 0, 0, 0}));

  context->SetPredication(makePredicate(false).Get(), TRUE);
  context->UpdateSubresource(constants.Get(), 0, nullptr, ones.data(), 0, 0);
  EXPECT_EQ(wordsOf(constants), ones);
}

}  // namespace
}  // namespace weft::test
