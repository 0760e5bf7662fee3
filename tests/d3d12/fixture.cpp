// The objects and steps that the Direct3D 12 tests share.
#include "fixture.h"

#include <d3dcompiler.h>

#include <algorithm>
#include <stdexcept>

namespace weft::test {

void check(HRESULT result) {
  if (result != S_OK) throw std::runtime_error("A call failed with " + std::to_string(result) + ".");
}

ComPtr<ID3DBlob> compile(const std::string& source, const char* entry, const char* profile, UINT flags) {
  ComPtr<ID3DBlob> code, errors;
  const HRESULT result = D3DCompile(source.data(), source.size(), "test", nullptr, nullptr, entry, profile,
                                    flags, 0, &code, &errors);
  if (FAILED(result) && errors)
    throw std::runtime_error(static_cast<const char*>(errors->GetBufferPointer()));
  check(result);
  return code;
}

D3D12_GRAPHICS_PIPELINE_STATE_DESC describePipeline(ID3DBlob* vs, ID3DBlob* ps, DXGI_FORMAT format) {
  return {.VS = CD3DX12_SHADER_BYTECODE(vs),
          .PS = CD3DX12_SHADER_BYTECODE(ps),
          .BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT),
          .SampleMask = ~0U,
          .RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT),
          .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
          .NumRenderTargets = 1,
          .RTVFormats = {format},
          .SampleDesc = {1, 0}};
}

Direct3D12Test::Direct3D12Test() {
  check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  queue = makeQueue(D3D12_COMMAND_LIST_TYPE_DIRECT);
  list = makeList();
}

Direct3D12Test::~Direct3D12Test() = default;

ULONG Direct3D12Test::release(IUnknown* object) {
  for (ComPtr<IUnknown>& each : kept_)
    if (each.Get() == object) return each.Reset();
  throw std::logic_error("The fixture does not keep this object.");
}

List Direct3D12Test::makeList(D3D12_COMMAND_LIST_TYPE type) const {
  List made;
  check(device->CreateCommandAllocator(type, IID_PPV_ARGS(&made.allocator)));
  check(device->CreateCommandList(0, type, made.allocator.Get(), nullptr, IID_PPV_ARGS(&made.commands)));
  return made;
}

ID3D12CommandQueue* Direct3D12Test::makeQueue(D3D12_COMMAND_LIST_TYPE type) {
  const D3D12_COMMAND_QUEUE_DESC desc = {type};
  ComPtr<ID3D12CommandQueue> made;
  check(device->CreateCommandQueue(&desc, IID_PPV_ARGS(&made)));
  return keep(made);
}

ID3D12Fence* Direct3D12Test::makeFence() {
  ComPtr<ID3D12Fence> fence;
  check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
  return keep(fence);
}

ComPtr<ID3D12DescriptorHeap> Direct3D12Test::tryMakeHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count,
                                                         bool visible) const {
  const D3D12_DESCRIPTOR_HEAP_DESC desc = {
      type, count, visible ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
  ComPtr<ID3D12DescriptorHeap> heap;
  const HRESULT result = device->CreateDescriptorHeap(&desc, IID_PPV_ARGS(&heap));
  EXPECT_EQ(result == S_OK, heap.Get() != nullptr);
  return heap;
}

ID3D12DescriptorHeap* Direct3D12Test::makeHeap(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count, bool visible) {
  return keep(tryMakeHeap(type, count, visible));
}

D3D12_CPU_DESCRIPTOR_HANDLE Direct3D12Test::at(ID3D12DescriptorHeap* heap, UINT index) const {
  return {heap->GetCPUDescriptorHandleForHeapStart().ptr +
          size_t{index} * device->GetDescriptorHandleIncrementSize(heap->GetDesc().Type)};
}

ComPtr<ID3D12Resource> Direct3D12Test::tryCreate(const D3D12_RESOURCE_DESC& shape,
                                                 const D3D12_HEAP_PROPERTIES& heap,
                                                 D3D12_RESOURCE_STATES state) const {
  ComPtr<ID3D12Resource> resource;
  const HRESULT result = device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &shape, state, nullptr,
                                                         IID_PPV_ARGS(&resource));
  EXPECT_EQ(result == S_OK, resource.Get() != nullptr);
  return resource;
}

ID3D12Resource* Direct3D12Test::create(const D3D12_RESOURCE_DESC& shape, D3D12_RESOURCE_STATES state,
                                       D3D12_HEAP_TYPE type) {
  return keep(tryCreate(shape, CD3DX12_HEAP_PROPERTIES(type), state));
}

ID3D12Resource* Direct3D12Test::makeReadback(UINT64 bytes) {
  return create(Shape::Buffer(bytes), D3D12_RESOURCE_STATE_COPY_DEST, D3D12_HEAP_TYPE_READBACK);
}

ID3D12Resource* Direct3D12Test::makeWritable(UINT words, D3D12_RESOURCE_STATES state) {
  return create(Shape::Buffer(words * sizeof(uint32_t), D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS), state);
}

ID3D12RootSignature* Direct3D12Test::makeRoot(const std::string& text) {
  const auto blob = compile("#define ROOT \"" + text + '"', "ROOT", "rootsig_1_1");
  ComPtr<ID3D12RootSignature> root;
  check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&root)));
  return keep(root);
}

ID3D12PipelineState* Direct3D12Test::makePipeline(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& desc) {
  ComPtr<ID3D12PipelineState> state;
  check(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&state)));
  return keep(state);
}

ID3D12PipelineState* Direct3D12Test::bindCompute(ID3D12RootSignature* root, const std::string& source) {
  const auto code = compile(source, "main", "cs_5_1");
  const D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {root, CD3DX12_SHADER_BYTECODE(code.Get())};
  ComPtr<ID3D12PipelineState> state;
  check(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&state)));
  list->SetComputeRootSignature(root);
  list->SetPipelineState(state.Get());
  return keep(state);
}

ID3D12Resource* Direct3D12Test::uploadBytes(std::span<const std::byte> bytes, UINT64 leastBytes) {
  ID3D12Resource* buffer = create(Shape::Buffer(std::max<UINT64>(bytes.size(), leastBytes)),
                                  D3D12_RESOURCE_STATE_GENERIC_READ, D3D12_HEAP_TYPE_UPLOAD);
  std::copy(bytes.begin(), bytes.end(), map<std::byte>(buffer));
  return buffer;
}

void Direct3D12Test::transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES from,
                                D3D12_RESOURCE_STATES to) const {
  const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, from, to);
  list->ResourceBarrier(1, &barrier);
}

ID3D12Resource* Direct3D12Test::readBack(ID3D12Resource* texture, D3D12_RESOURCE_STATES state,
                                         UINT subresource) {
  const D3D12_RESOURCE_DESC shape = texture->GetDesc();
  D3D12_PLACED_SUBRESOURCE_FOOTPRINT placed;
  UINT rows = 0;
  device->GetCopyableFootprints(&shape, subresource, 1, 0, &placed, &rows, nullptr, nullptr);
  ID3D12Resource* buffer = makeReadback(UINT64{placed.Footprint.RowPitch} * rows * placed.Footprint.Depth);
  const CD3DX12_TEXTURE_COPY_LOCATION to(buffer, placed);
  const CD3DX12_TEXTURE_COPY_LOCATION from(texture, subresource);
  transition(texture, state, D3D12_RESOURCE_STATE_COPY_SOURCE);
  list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
  transition(texture, D3D12_RESOURCE_STATE_COPY_SOURCE, state);
  return buffer;
}

Words Direct3D12Test::runAndReadWords(ID3D12Resource* buffer, D3D12_RESOURCE_STATES state) {
  const UINT64 bytes = buffer->GetDesc().Width;
  ID3D12Resource* copy = makeReadback(bytes);
  transition(buffer, state, D3D12_RESOURCE_STATE_COPY_SOURCE);
  list->CopyResource(copy, buffer);
  transition(buffer, D3D12_RESOURCE_STATE_COPY_SOURCE, state);
  execute();
  finish(queue);
  Words words(bytes / sizeof(uint32_t));
  std::copy_n(map<uint32_t>(copy), words.size(), words.begin());
  return words;
}

void Direct3D12Test::execute() const {
  check(list->Close());
  ID3D12CommandList* lists[] = {list.commands.Get()};
  queue->ExecuteCommandLists(1, lists);
  check(list->Reset(list.allocator.Get(), nullptr));
}

void Direct3D12Test::finish(ID3D12CommandQueue* busy) {
  ID3D12Fence* fence = makeFence();
  check(busy->Signal(fence, 1));
  check(fence->SetEventOnCompletion(1, nullptr));
}

}  // namespace weft::test
