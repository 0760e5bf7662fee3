// Reference counts, private data, and how long objects live.
#include <thread>

#include "d3d11/object_fixture.h"

namespace weft::test {
namespace {

constexpr GUID kKey = {1, 2, 3, {4}};

/// Attached to an object as private data, it shows whether the object still exists.
struct Witness : IUnknown {
  HRESULT QueryInterface(REFIID, void**) override { return E_NOINTERFACE; }
  ULONG AddRef() override { return ++count; }
  ULONG Release() override { return --count; }
  ULONG count = 0;
};

using Lifetime = ObjectTest;

TEST_F(Lifetime, EachChildAddsOneReferenceToItsDevice) {
  const ULONG before = references(device.Get());
  auto buffer = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Float4{});
  auto copy = buffer;
  EXPECT_EQ(references(device.Get()), before + 1);
  EXPECT_EQ(copy.Reset(), 1U);
  EXPECT_EQ(buffer.Reset(), 0U);
  EXPECT_EQ(references(device.Get()), before);
}

TEST_F(Lifetime, TheImmediateContextCountsAsAChild) {
  ID3D11DeviceContext* address = context.Get();
  EXPECT_EQ(references(device.Get()), 2U);
  EXPECT_EQ(context.Reset(), 0U);
  EXPECT_EQ(references(device.Get()), 1U);
  device->GetImmediateContext(&context);
  EXPECT_EQ(context.Get(), address);
  EXPECT_EQ(references(context.Get()), 1U);
}

TEST_F(Lifetime, BindingsAndViewsKeepObjectsAliveUnseen) {
  Witness witness;
  auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 4, 4));
  check(texture->SetPrivateDataInterface(kKey, &witness));
  auto view = makeView(texture.Get());
  context->PSSetShaderResources(0, 1, view.GetAddressOf());
  const ID3D11Resource* address = texture.Get();
  EXPECT_EQ(texture.Reset(), 0U);
  EXPECT_EQ(view.Reset(), 0U);
  EXPECT_EQ(references(device.Get()), 2U);
  EXPECT_EQ(witness.count, 1U);

  ComPtr<ID3D11Resource> resource;
  boundToPixelStage()->GetResource(&resource);
  EXPECT_EQ(resource.Get(), address);
  EXPECT_EQ(resource.Reset(), 0U);
  context->ClearState();
  EXPECT_EQ(witness.count, 0U);
}

TEST_F(Lifetime, ADeviceDiesWithItsLastChildAndTakesItsBindings) {
  Witness witness;
  ComPtr<ID3D11Buffer> last;
  {
    Renderer other(Adapter::Reference);
    other.useTarget(4, 4);
    check(other.target.view->SetPrivateDataInterface(kKey, &witness));
    last = other.makeBuffer(D3D11_BIND_VERTEX_BUFFER, Float4{});
  }
  EXPECT_EQ(witness.count, 1U);
  last.Reset();
  EXPECT_EQ(witness.count, 0U);
}

TEST_F(Lifetime, RecordedCommandsOutliveTheirObjects) {
  auto source = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{1, 2, 3, 4});
  const auto destination = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{});
  context->CopyResource(destination.Get(), source.Get());
  source.Reset();
  source = makeBuffer(D3D11_BIND_VERTEX_BUFFER, Uint4{9, 9, 9, 9});
  EXPECT_EQ(read(destination.Get()).at<Uint4>(0), (Uint4{1, 2, 3, 4}));
}

TEST_F(Lifetime, QueryInterfaceKnowsEachBase) {
  const auto texture = makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 4, 4));
  ComPtr<ID3D11Resource> resource;
  ComPtr<ID3D11DeviceChild> child;
  ComPtr<ID3D11Buffer> buffer;
  ComPtr<ID3D11View> view;
  EXPECT_EQ(texture.As(&resource), S_OK);
  EXPECT_EQ(texture.As(&child), S_OK);
  EXPECT_EQ(texture.As(&buffer), E_NOINTERFACE);
  EXPECT_EQ(makeView(texture.Get()).As(&view), S_OK);
  EXPECT_EQ(references(texture.Get()), 3U);
}

TEST_F(Lifetime, PrivateDataIsSizedCopiedAndRemoved) {
  const uint64_t given = 0x1122334455667788;
  uint64_t got = 0;
  UINT size = 1;
  EXPECT_EQ(device->GetPrivateData(kKey, &size, &got), DXGI_ERROR_NOT_FOUND);
  EXPECT_EQ(size, 0U);
  EXPECT_EQ(device->SetPrivateData(kKey, 0, nullptr), S_FALSE);
  check(device->SetPrivateData(kKey, sizeof given, &given));
  EXPECT_EQ(device->GetPrivateData(kKey, &size, &got), DXGI_ERROR_MORE_DATA);
  EXPECT_EQ(size, sizeof given);
  EXPECT_EQ(device->GetPrivateData(kKey, &size, &got), S_OK);
  EXPECT_EQ(got, given);
  EXPECT_EQ(device->SetPrivateData(kKey, 0, nullptr), S_OK);
  EXPECT_EQ(device->GetPrivateData(kKey, &size, nullptr), DXGI_ERROR_NOT_FOUND);
}

TEST_F(Lifetime, APrivateInterfaceIsCounted) {
  Witness witness;
  IUnknown* got = nullptr;
  UINT size = sizeof(void*);
  check(context->SetPrivateDataInterface(kKey, &witness));
  check(context->GetPrivateData(kKey, &size, &got));
  EXPECT_EQ(got, &witness);
  EXPECT_EQ(witness.count, 2U);
  check(context->SetPrivateDataInterface(kKey, nullptr));
  EXPECT_EQ(witness.count, 1U);
}

TEST_F(Lifetime, ThreadsCreateAndReleaseWhileTheContextWorks) {
  constexpr uint32_t kRounds = 500;
  const auto counter = makeBuffer(D3D11_BIND_VERTEX_BUFFER, uint32_t{0});
  const ULONG before = references(device.Get());
  const auto churn = [&] {
    const D3D11_SAMPLER_DESC desc = sampling(D3D11_FILTER_ANISOTROPIC);
    for (uint32_t i = 0; i < kRounds; ++i) {
      ComPtr<ID3D11SamplerState> first;
      ComPtr<ID3D11SamplerState> second;
      EXPECT_EQ(device->CreateSamplerState(&desc, &first), S_OK);
      EXPECT_EQ(device->CreateSamplerState(&desc, &second), S_OK);
      EXPECT_EQ(first.Get(), second.Get());
      makeView(makeTexture(CD3D11_TEXTURE2D_DESC(kColor, 4, 4)).Get());
    }
  };
  {
    const std::jthread threads[] = {std::jthread(churn), std::jthread(churn), std::jthread(churn)};
    for (uint32_t i = 1; i <= kRounds; ++i) {
      context->UpdateSubresource(counter.Get(), 0, nullptr, &i, 0, 0);
      context->Flush();
    }
  }
  EXPECT_EQ(read(counter.Get()).at<uint32_t>(0), kRounds);
  EXPECT_EQ(references(device.Get()), before);
}

}  // namespace
}  // namespace weft::test
