// The public headers as C++20: type sizes, interface identifiers, ComPtr and the helpers.
#include <d3d11.h>
#include <d3d12.h>
#include <d3dcompiler.h>
#include <gtest/gtest.h>
#include <ppl.h>
#include <wrl/client.h>

extern "C" const GUID* deviceIdFromC();
extern "C" ULONG addRefFromC(IUnknown* object);
D3D12_HEAP_TYPE heapTypeThroughTemporary();

namespace {

using Microsoft::WRL::ComPtr;

struct Counted : IUnknown {
  HRESULT QueryInterface(REFIID iid, void** object) override {
    *object = iid == IID_IUnknown ? this : nullptr;
    if (!*object) return E_NOINTERFACE;
    AddRef();
    return S_OK;
  }
  ULONG AddRef() override { return ++count; }
  ULONG Release() override { return --count; }
  ULONG count = 0;
};

TEST(Headers, TypesHaveTheirWindowsSizes) {
  EXPECT_EQ(sizeof(LONG), 4U);
  EXPECT_EQ(sizeof(GUID), 16U);
  EXPECT_EQ(sizeof(HWND), sizeof(void*));
  EXPECT_EQ(HRESULT_FROM_WIN32(ERROR_INVALID_PARAMETER), E_INVALIDARG);
}

TEST(Headers, EveryKindOfInterfaceHasItsIdentifier) {
  EXPECT_EQ(__uuidof(ID3D11Device).Data1, 0xdb6f6ddbU);
  EXPECT_EQ(__uuidof(ID3D12Device).Data1, 0x189819f1U);
  EXPECT_EQ(__uuidof(ID3DBlob).Data1, 0x8ba5fb08U);
  EXPECT_EQ(__uuidof(ID3D11ShaderReflection).Data1, 0x8d536ca1U);
  EXPECT_EQ(IID_ID3DDestructionNotifier.Data4[7], 0xf3);
  const ID3D11Device* device = nullptr;
  EXPECT_EQ(__uuidof(device), IID_ID3D11Device);
}

TEST(Headers, CSharesIdentifiersAndObjectsWithCxx) {
  EXPECT_EQ(deviceIdFromC(), &IID_ID3D11Device);
  Counted object;
  EXPECT_EQ(addRefFromC(&object), 1U);
}

TEST(Headers, HelpersFillTheirStructures) {
  EXPECT_EQ(heapTypeThroughTemporary(), D3D12_HEAP_TYPE_UPLOAD);
  EXPECT_EQ(CD3D11_VIEWPORT(0.0F, 0.0F, 4.0F, 2.0F).MaxDepth, 1.0F);
  EXPECT_EQ(CD3D11_BOX(1, 2, 3, 4, 5, 6).right, 4U);
  const CD3D11_DEPTH_STENCIL_VIEW_DESC view(D3D11_DSV_DIMENSION_TEXTURE2DMSARRAY, DXGI_FORMAT_D16_UNORM, 0, 2,
                                            3);
  EXPECT_EQ(view.Texture2DMSArray.FirstArraySlice, 2U);
}

TEST(ComPtr, HoldsOneReferencePerCopy) {
  Counted object;
  {
    ComPtr<Counted> first = &object;
    ComPtr<IUnknown> second = first;
    const ComPtr<IUnknown> third = std::move(second);
    EXPECT_EQ(object.count, 2U);
    first = nullptr;
    EXPECT_EQ(object.count, 1U);
  }
  EXPECT_EQ(object.count, 0U);
}

TEST(ComPtr, ComparesByAddress) {
  Counted a;
  Counted b;
  EXPECT_TRUE(ComPtr<IUnknown>(&a) != ComPtr<IUnknown>(&b));
  EXPECT_TRUE(ComPtr<IUnknown>(&a) == ComPtr<Counted>(&a));
  EXPECT_TRUE(ComPtr<IUnknown>() == nullptr);
  const bool held = ComPtr<IUnknown>(&a);
  EXPECT_TRUE(held);
}

TEST(ComPtr, ReleasesWhatItHeldWhenUsedAsAnOutput) {
  Counted a;
  Counted b;
  ComPtr<IUnknown> pointer = &a;
  EXPECT_EQ(b.QueryInterface(IID_PPV_ARGS(&pointer)), S_OK);
  EXPECT_EQ(a.count, 0U);
  EXPECT_EQ(b.count, 1U);
  ComPtr<ID3DBlob> blob;
  EXPECT_EQ(pointer.As(&blob), E_NOINTERFACE);
}

TEST(ParallelFor, VisitsEachIndexOnceAndPassesOnExceptions) {
  std::vector<int> visits(8);
  concurrency::parallel_for(-3, 5, 3, [&](int i) { ++visits.at(i + 3); });
  concurrency::parallel_for(6, 8, [&](int i) { ++visits.at(i); });
  concurrency::parallel_for(4, 4, [&](int i) { ++visits.at(i); });
  EXPECT_EQ(visits, (std::vector{1, 0, 0, 1, 0, 0, 2, 1}));
  EXPECT_THROW(concurrency::parallel_for(7, 9, [&](int i) { ++visits.at(i); }), std::out_of_range);
}

}  // namespace
