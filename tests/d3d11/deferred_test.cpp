// Deferred contexts and command lists (§6.3).
#include <d3d11_4.h>

#include <thread>

#include "context_fixture.h"

namespace weft::test {
namespace {

class Deferred : public ContextTest {
 protected:
  Deferred() { useTarget(4, 1); }

  ComPtr<ID3D11DeviceContext> makeDeferred() {
    ComPtr<ID3D11DeviceContext> made;
    check(device->CreateDeferredContext(0, &made));
    return made;
  }

  static ComPtr<ID3D11CommandList> finish(ID3D11DeviceContext& recorder, BOOL keepState = FALSE) {
    ComPtr<ID3D11CommandList> list;
    check(recorder.FinishCommandList(keepState, &list));
    return list;
  }

  /// Sends the fixture's calls to the deferred context while `body` runs.
  template <typename Body>
  ComPtr<ID3D11CommandList> record(Body body, BOOL keepState = FALSE) {
    std::swap(context, deferred);
    body();
    std::swap(context, deferred);
    return finish(*deferred.Get(), keepState);
  }

  void useAddingPipeline() {
    context->OMSetRenderTargets(1, target.view.GetAddressOf(), nullptr);
    useViewport({0, 0, 4, 1, 0, 1});
    useStandardPipeline();
    useAddition();
  }

  static uint32_t* map(ID3D11DeviceContext& recorder, ID3D11Resource* resource, D3D11_MAP type) {
    D3D11_MAPPED_SUBRESOURCE mapped;
    check(recorder.Map(resource, 0, type, 0, &mapped));
    return static_cast<uint32_t*>(mapped.pData);
  }

  ComPtr<ID3D11DeviceContext> deferred = makeDeferred();
};
WEFT_ON_EVERY_ADAPTER(Deferred);

TEST_P(Deferred, AListKeepsWhatItNamesAndRunsOnlyWhenExecuted) {
  // The shaders, states and vertices are released before the list is finished.
  const auto list = record([&] {
    useAddingPipeline();
    fill();
  });
  EXPECT_EQ(deferred->GetType(), D3D11_DEVICE_CONTEXT_DEFERRED);
  EXPECT_EQ(references(target.view.Get()), 1U);
  deferred.Reset();
  EXPECT_EQ(picture(), "....");
  context->ExecuteCommandList(list.Get(), FALSE);
  context->ExecuteCommandList(list.Get(), FALSE);
  EXPECT_EQ(picture(), "2222");
}

TEST_P(Deferred, StateIsNeitherInheritedNorLeftBehind) {
  useAddingPipeline();
  const auto bare = record([&] { fill(); });
  EXPECT_REPORTED(context->ExecuteCommandList(bare.Get(), TRUE), "No vertex shader");
  const auto narrow = record(
      [&] {
        useAddingPipeline();
        useViewport({0, 0, 1, 1, 0, 1});
        fill();
      },
      TRUE);
  const auto continued = record([&] { fill(); });
  context->ExecuteCommandList(continued.Get(), TRUE);
  context->ExecuteCommandList(narrow.Get(), TRUE);
  fill();
  EXPECT_EQ(picture(), "3111");

  context->ExecuteCommandList(narrow.Get(), FALSE);
  for (const auto& each : {context, deferred}) {
    ComPtr<ID3D11RenderTargetView> bound;
    each->OMGetRenderTargets(1, &bound, nullptr);
    EXPECT_FALSE(bound);
  }
}

TEST_P(Deferred, ListsNest) {
  const auto inner = record([&] {
    useAddingPipeline();
    useViewport({3, 0, 1, 1, 0, 1});
    fill();
  });
  auto outer = record([&] {
    useAddingPipeline();
    context->ExecuteCommandList(inner.Get(), TRUE);
    fill();
    context->ExecuteCommandList(inner.Get(), FALSE);
  });
  for (int depth = 1; depth < 256; ++depth)
    outer = record([&] { context->ExecuteCommandList(outer.Get(), TRUE); });
  EXPECT_REPORTED(deferred->ExecuteCommandList(outer.Get(), TRUE), "256 levels");
  context->ExecuteCommandList(outer.Get(), FALSE);
  EXPECT_EQ(picture(), "1113");
}

TEST_P(Deferred, MapNeedsADiscardInEachList) {
  const auto buffer = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Words{7, 7}, D3D11_USAGE_DYNAMIC);
  const auto texture =
      makeTexture(CD3D11_TEXTURE2D_DESC(DXGI_FORMAT_R32_UINT, 1, 1, 1, 1, D3D11_BIND_SHADER_RESOURCE,
                                        D3D11_USAGE_DYNAMIC, D3D11_CPU_ACCESS_WRITE));
  const auto copy = makeWords(Words(2), 0);
  ID3D11DeviceContext& recorder = *deferred.Get();
  std::fill_n(map(recorder, buffer.Get(), D3D11_MAP_WRITE_DISCARD), 2, 1);
  recorder.Unmap(buffer.Get(), 0);
  recorder.CopyResource(copy.Get(), buffer.Get());
  map(recorder, buffer.Get(), D3D11_MAP_WRITE_DISCARD)[0] = 2;
  recorder.Unmap(buffer.Get(), 0);
  map(recorder, buffer.Get(), D3D11_MAP_WRITE_NO_OVERWRITE)[1] = 3;
  recorder.Unmap(buffer.Get(), 0);
  map(recorder, texture.Get(), D3D11_MAP_WRITE_DISCARD)[0] = 4;
  recorder.Unmap(texture.Get(), 0);
  const auto list = finish(recorder, TRUE);

  D3D11_MAPPED_SUBRESOURCE mapped;
  EXPECT_REFUSED(recorder.Map(buffer.Get(), 0, D3D11_MAP_WRITE_NO_OVERWRITE, 0, &mapped),
                 D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD, "WRITE_DISCARD");
  EXPECT_REFUSED(recorder.Map(copy.Get(), 0, D3D11_MAP_READ, 0, &mapped), E_INVALIDARG, "only DYNAMIC");
  EXPECT_EQ(wordsOf(buffer), (Words{7, 7}));
  context->ExecuteCommandList(list.Get(), FALSE);
  EXPECT_EQ(wordsOf(copy), (Words{1, 1}));
  EXPECT_EQ(wordsOf(buffer), (Words{2, 3}));
  EXPECT_EQ(read(texture.Get()).at<uint32_t>(0), 4U);
}

TEST_P(Deferred, AnUpdateTakesItsDataAtOnce) {
  const auto texture = makeTexture(3, 2, DXGI_FORMAT_R32_UINT, Words(6));
  Words rows = {1, 2, 9, 9, 3, 4};
  CD3D11_BOX box(1, 0, 0, 3, 2, 1);
  deferred->UpdateSubresource(texture.Get(), 0, &box, rows.data(), 16, 0);
  std::ranges::fill(rows, 0);
  box.right = 1000;
  EXPECT_REPORTED(deferred->UpdateSubresource(texture.Get(), 0, &box, rows.data(), 16, 0), "outside");
  context->ExecuteCommandList(finish(*deferred.Get()).Get(), FALSE);
  EXPECT_EQ(read(texture.Get()).all<uint32_t>(), (Words{0, 1, 2, 0, 3, 4}));
}

TEST_P(Deferred, FinishingEndsItsQueries) {
  const auto inside = makeQuery(D3D11_QUERY_OCCLUSION);
  const auto around = makeQuery(D3D11_QUERY_OCCLUSION);
  const auto list = record([&] {
    useAddingPipeline();
    fill();
    context->Begin(inside.Get());
    fill();
  });
  EXPECT_REFUSED(deferred->GetData(inside.Get(), nullptr, 0, 0), DXGI_ERROR_INVALID_CALL, "immediate");
  context->Begin(around.Get());
  context->Begin(inside.Get());
  EXPECT_REPORTED(context->ExecuteCommandList(list.Get(), FALSE), "has begun");
  context->End(inside.Get());
  context->ExecuteCommandList(list.Get(), FALSE);
  context->End(around.Get());
  EXPECT_EQ(resultOf<UINT64>(inside.Get()), 4U);
  EXPECT_EQ(resultOf<UINT64>(around.Get()), 8U);
}

TEST_P(Deferred, APredicateStaysOnItsOwnSideOfAList) {
  ComPtr<ID3D11Predicate> nothingPassed;
  check(makeQuery(D3D11_QUERY_OCCLUSION_PREDICATE).As(&nothingPassed));
  context->End(nothingPassed.Get());
  const auto list = record([&] {
    clear({1});
    context->SetPredication(nothingPassed.Get(), FALSE);
    clear({2});
  });
  context->SetPredication(nothingPassed.Get(), FALSE);
  context->ExecuteCommandList(list.Get(), TRUE);
  clear({3});
  context->ExecuteCommandList(finish(*deferred.Get()).Get(), FALSE);
  EXPECT_EQ(picture(), "1111");
}

TEST_P(Deferred, ThreadsRecordAtOnceWithTheSameObjects) {
  constexpr uint32_t kThreads = 4;
  constexpr uint32_t kSteps = 200;
  const Unordered sums = makeUnordered(kThreads);
  const auto constants = makeBuffer(D3D11_BIND_CONSTANT_BUFFER, Uint4{}, D3D11_USAGE_DYNAMIC);
  const auto shader = makeCompute(
      "RWStructuredBuffer<uint> sums; uint slot, step; [numthreads(1, 1, 1)] void main() { sums[slot] += "
      "step; }");
  ComPtr<ID3D11CommandList> lists[kThreads];
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (uint32_t slot = 0; slot < kThreads; ++slot) {
    threads.emplace_back([&, slot] {
      const auto recorder = makeDeferred();
      recorder->CSSetShader(shader.Get(), nullptr, 0);
      recorder->CSSetConstantBuffers(0, 1, constants.GetAddressOf());
      recorder->CSSetUnorderedAccessViews(0, 1, sums.view.GetAddressOf(), nullptr);
      for (uint32_t step = 1; step <= kSteps; ++step) {
        std::ranges::copy(Uint4{slot, step}, map(*recorder.Get(), constants.Get(), D3D11_MAP_WRITE_DISCARD));
        recorder->Unmap(constants.Get(), 0);
        recorder->Dispatch(1, 1, 1);
      }
      lists[slot] = finish(*recorder.Get());
    });
  }
  for (uint32_t slot = 0; slot < kThreads; ++slot) {
    threads[slot].join();
    context->ExecuteCommandList(lists[slot].Get(), FALSE);
  }
  EXPECT_EQ(wordsOf(sums.buffer), Words(kThreads, kSteps * (kSteps + 1) / 2));
}

TEST_P(Deferred, OnlyTheImmediateContextHasALockForThreadsToShareIt) {
  ComPtr<ID3D11Multithread> lock;
  EXPECT_EQ(deferred.As(&lock), E_NOINTERFACE);
  check(context.As(&lock));
  lock->SetMultithreadProtected(TRUE);
  useAddingPipeline();
  fill();
  const auto drawMany = [&] {
    for (int i = 0; i < 2000; ++i) {
      context->Draw(3, 0);
      if (i % 100 == 0) context->Flush();
    }
  };
  std::jthread other(drawMany);
  drawMany();
  other.join();
  EXPECT_EQ(read().at(0)[0], 4001);
}

TEST_P(Deferred, AnotherDevicesObjectsAreRefused) {
  Renderer other(Adapter::Reference);
  const Target foreign = other.makeTarget(1, 1);
  EXPECT_REPORTED(deferred->ClearRenderTargetView(foreign.view.Get(), Float4{}.data()), "another device");
  EXPECT_REPORTED(other.context->ExecuteCommandList(finish(*deferred.Get()).Get(), FALSE), "another device");
  EXPECT_REPORTED(context->ExecuteCommandList(nullptr, FALSE), "null");
}

}  // namespace
}  // namespace weft::test
