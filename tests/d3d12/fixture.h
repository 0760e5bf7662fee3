// What every Direct3D 12 test starts from: a device on each adapter, a direct queue and an open list.
#pragma once

#include <d3d12.h>
#include <d3dx12.h>
#include <gtest/gtest.h>
#include <wrl/client.h>

#include <array>
#include <span>
#include <string>
#include <vector>

#include "support/adapters.h"

namespace weft::test {

using Microsoft::WRL::ComPtr;
using Shape = CD3DX12_RESOURCE_DESC;
using Words = std::vector<uint32_t>;

constexpr auto kUnordered = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;

/// Ends the test, by throwing, unless `result` is S_OK.
void check(HRESULT result);

/// Ends the test with the compiler's messages if it fails.
ComPtr<ID3DBlob> compile(const std::string& source, const char* entry, const char* profile, UINT flags = 0);

/// Solid triangles into one target, without blending or depth. It does not keep the shaders alive.
D3D12_GRAPHICS_PIPELINE_STATE_DESC describePipeline(ID3DBlob* vs, ID3DBlob* ps, DXGI_FORMAT format);

template <typename Calls>
std::string printedBy(Calls calls) {
  testing::internal::CaptureStderr();
  calls();
  return testing::internal::GetCapturedStderr();
}

template <typename T>
T* map(ID3D12Resource* buffer) {
  void* data = nullptr;
  check(buffer->Map(0, nullptr, &data));
  return static_cast<T*>(data);
}

/// A command list with an allocator of its own.
struct List {
  ComPtr<ID3D12CommandAllocator> allocator;
  ComPtr<ID3D12GraphicsCommandList> commands;

  ID3D12GraphicsCommandList* operator->() const { return commands.Get(); }
};

/// An object that is given as a plain pointer is kept by the fixture until
/// release() or the end of the test, so that lists may name it.
class Direct3D12Test : public testing::TestWithParam<Adapter> {
 protected:
  Direct3D12Test();
  ~Direct3D12Test() override;

  template <typename Object>
  Object* keep(const ComPtr<Object>& object) {
    check(object ? S_OK : E_POINTER);
    kept_.emplace_back(object.Get());
    return object.Get();
  }

  /// Drops the fixture's reference, and says how many are left.
  ULONG release(IUnknown* object);

  List makeList(D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_DIRECT) const;
  ID3D12CommandQueue* makeQueue(D3D12_COMMAND_LIST_TYPE type);
  ID3D12Fence* makeFence();

  /// Null if the device refuses.
  ComPtr<ID3D12DescriptorHeap> tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count,
                                           bool visible = false) const;
  ID3D12DescriptorHeap* makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count, bool visible = false);
  D3D12_CPU_DESCRIPTOR_HANDLE at(ID3D12DescriptorHeap* heap, UINT index) const;

  /// Null if the device refuses.
  ComPtr<ID3D12Resource> tryCreate(
      const D3D12_RESOURCE_DESC& shape,
      const D3D12_HEAP_PROPERTIES& heap = CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_DEFAULT),
      D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON) const;
  ID3D12Resource* create(const D3D12_RESOURCE_DESC& shape, D3D12_RESOURCE_STATES state,
                         D3D12_HEAP_TYPE type = D3D12_HEAP_TYPE_DEFAULT);
  ID3D12Resource* makeReadback(UINT64 bytes);

  /// A buffer of zeros that allows unordered access.
  ID3D12Resource* makeWritable(UINT words, D3D12_RESOURCE_STATES state = kUnordered);

  /// From the text of a [RootSignature] attribute.
  ID3D12RootSignature* makeRoot(const std::string& text);
  ID3D12PipelineState* makePipeline(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc);
  /// Sets a root signature and a pipeline state made from `main` on `list`, and returns the state.
  ID3D12PipelineState* bindCompute(ID3D12RootSignature* root, const std::string& source);

  /// An upload buffer that starts with `values`, and is at least `leastBytes` long.
  template <typename T>
  ID3D12Resource* upload(const std::vector<T>& values, UINT64 leastBytes = 0) {
    return uploadBytes(std::as_bytes(std::span(values)), leastBytes);
  }

  void transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) const;

  /// Records a copy of a subresource, which is in `state` before and after, into a new readback buffer.
  ID3D12Resource* readBack(ID3D12Resource* texture, D3D12_RESOURCE_STATES state, UINT subresource = 0);

  /// Closes `list`, gives it to `queue` and opens it again.
  void execute() const;

  /// Returns once the queue has done all that it was given.
  void finish(ID3D12CommandQueue* busy);

  /// The start of a readback buffer, once `queue` has finished.
  template <typename T>
  T await(ID3D12Resource* buffer) {
    finish(queue);
    return *map<T>(buffer);
  }

  /// Runs `list`, and gives the start of the subresource's first row.
  template <typename T>
  T runAndRead(ID3D12Resource* texture, D3D12_RESOURCE_STATES state, UINT subresource = 0) {
    ID3D12Resource* buffer = readBack(texture, state, subresource);
    execute();
    return await<T>(buffer);
  }

  /// Runs `list`, and gives all of a buffer, which is in `state` before and after.
  Words runAndReadWords(ID3D12Resource* buffer, D3D12_RESOURCE_STATES state = kUnordered);

  /// What the calls report, given that they make Close fail.
  template <typename Calls>
  std::string complaint(Calls calls, HRESULT expected = E_INVALIDARG) {
    std::string text = printedBy(calls);
    EXPECT_EQ(list->Close(), expected) << text;
    EXPECT_EQ(list->Reset(list.allocator.Get(), nullptr), S_OK);
    return text;
  }

  ComPtr<ID3D12Device2> device;
  ID3D12CommandQueue* queue = nullptr;
  List list;

  /// Debian's, of Mesa 25.0. Direct3D shows no driver's version, but the later ones have eight samples.
  bool onOldLavapipe() const {
    D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS levels = {DXGI_FORMAT_R8G8B8A8_UNORM, 8};
    check(device->CheckFeatureSupport(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, &levels, sizeof levels));
    return levels.NumQualityLevels == 0 && onLavapipe();
  }

 private:
  ID3D12Resource* uploadBytes(std::span<const std::byte> bytes, UINT64 leastBytes);

  Variable choice_{"WEFT_ADAPTER", settingOf(GetParam())};
  std::vector<ComPtr<IUnknown>> kept_;
};

}  // namespace weft::test

#define EXPECT_REPORTS(call, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, printedBy([&] { call; }))
#define EXPECT_SILENT(call) EXPECT_EQ(printedBy([&] { call; }), "")

/// The calls make `list` fail to close, with a message that has these words.
#define EXPECT_COMPLAINT(calls, words) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, complaint([&] { calls; }))

#define WEFT_ON_BOTH_ADAPTERS(Suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(weft::test::testedAdapters()), \
                           testing::PrintToStringParamName())
