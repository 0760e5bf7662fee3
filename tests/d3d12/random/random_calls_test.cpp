// Random sequences of right and wrong calls. WEFT_TEST_SEEDS runs other seeds.
#include <iostream>
#include <numeric>

#include "world.h"

namespace weft::test {
namespace {

constexpr int kSteps = 150;

ComPtr<ID3D12Device2> makeDevice(Adapter adapter, bool debug) {
  const Variable choice("WEFT_ADAPTER", settingOf(adapter));
  const Variable layer("WEFT_DEBUG", debug ? "1" : "0");
  ComPtr<ID3D12Device2> device;
  check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  return device;
}

ComPtr<ID3D12Resource> commit(ID3D12Device* device, const D3D12_RESOURCE_DESC& desc,
                              D3D12_HEAP_TYPE type = D3D12_HEAP_TYPE_DEFAULT) {
  const CD3DX12_HEAP_PROPERTIES heap(type);
  ComPtr<ID3D12Resource> resource;
  check(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, D3D12_RESOURCE_STATE_COMMON,
                                        nullptr, IID_PPV_ARGS(&resource)));
  return resource;
}

/// Runs what `record` records on a queue of its own, and waits.
void run(ID3D12Device* device, const std::function<void(CommandList*)>& record) {
  const D3D12_COMMAND_QUEUE_DESC desc = {};
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3D12CommandAllocator> allocator;
  ComPtr<CommandList> list;
  ComPtr<ID3D12Fence> fence;
  check(device->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue)));
  check(device->CreateCommandAllocator(desc.Type, IID_PPV_ARGS(&allocator)));
  check(device->CreateCommandList(0, desc.Type, allocator.Get(), nullptr, IID_PPV_ARGS(&list)));
  check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
  record(list.Get());
  check(list->Close());
  ID3D12CommandList* lists[] = {list.Get()};
  queue->ExecuteCommandLists(1, lists);
  check(queue->Signal(fence.Get(), 1));
  check(fence->SetEventOnCompletion(1, nullptr));
}

/// The bytes of each buffer, or of each texture's first subresource.
std::vector<std::string> contentsOf(ID3D12Device* device,
                                    const std::vector<ComPtr<ID3D12Resource>>& resources) {
  std::vector<ComPtr<ID3D12Resource>> copies;
  run(device, [&](CommandList* list) {
    for (const auto& resource : resources) {
      const D3D12_RESOURCE_DESC desc = resource->GetDesc();
      D3D12_PLACED_SUBRESOURCE_FOOTPRINT placed;
      UINT64 bytes = 0;
      device->GetCopyableFootprints(&desc, 0, 1, 0, &placed, nullptr, nullptr, &bytes);
      ID3D12Resource* copy =
          copies.emplace_back(commit(device, Shape::Buffer(bytes), D3D12_HEAP_TYPE_READBACK)).Get();
      const CD3DX12_TEXTURE_COPY_LOCATION to(copy, placed), from(resource.Get(), 0);
      if (desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) {
        list->CopyResource(copy, resource.Get());
      } else if (desc.SampleDesc.Count == 1) {
        list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
      }
    }
  });
  std::vector<std::string> contents;
  contents.reserve(copies.size());
  for (const auto& copy : copies) contents.emplace_back(map<char>(copy.Get()), copy->GetDesc().Width);
  return contents;
}

void addCanaries(World& world) {
  ID3D12Device* device = world.device.Get();
  const auto shape = Shape::Buffer(kPage);
  for (const D3D12_HEAP_TYPE type : {D3D12_HEAP_TYPE_UPLOAD, D3D12_HEAP_TYPE_DEFAULT}) {
    const CD3DX12_HEAP_DESC desc(World::kGuardedPages * kPage, type);
    ComPtr<ID3D12Heap>& heap = world.guardedHeaps.emplace_back();
    check(device->CreateHeap(&desc, IID_PPV_ARGS(&heap)));
    for (const UINT64 page : World::kCanaryPages) {
      check(device->CreatePlacedResource(heap.Get(), page * kPage, &shape, D3D12_RESOURCE_STATE_COMMON,
                                         nullptr, IID_PPV_ARGS(&world.canaries.emplace_back())));
    }
  }
  world.canaries.push_back(commit(device, shape));
  run(device, [&](CommandList* list) {
    for (size_t i = 0; i < world.canaries.size(); ++i) {
      if (i < std::size(World::kCanaryPages)) {
        std::fill_n(map<uint32_t>(world.canaries[i].Get()), kPage / sizeof kCanary, kCanary);
      } else {
        list->CopyResource(world.canaries[i].Get(), world.canaries[0].Get());
      }
    }
  });
  world.alarm = commit(device, Shape::Buffer(8, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
  world.records = commit(device, shape, D3D12_HEAP_TYPE_UPLOAD);
}

void addForeigners(World& world, ID3D12Device2* other) {
  const CD3DX12_HEAP_DESC heap(5 * kPage, D3D12_HEAP_TYPE_DEFAULT);
  const D3D12_DESCRIPTOR_HEAP_DESC views = {{}, 4, D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  const D3D12_QUERY_HEAP_DESC queries = {D3D12_QUERY_HEAP_TYPE_OCCLUSION, 4};
  const D3D12_SHADER_BYTECODE root = usualRootSignature();
  world.buffers.foreign = commit(other, Shape::Buffer(kPage, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
  world.textures.foreign =
      commit(other, Shape::Tex2D(kTargetFormat, 8, 8, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
  check(other->CreateHeap(&heap, IID_PPV_ARGS(&world.heaps.foreign)));
  check(other->CreateDescriptorHeap(&views, IID_PPV_ARGS(&world.descriptorHeaps.foreign)));
  check(other->CreateQueryHeap(&queries, IID_PPV_ARGS(&world.queryHeaps[0].foreign)));
  check(other->CreateRootSignature(0, root.pShaderBytecode, root.BytecodeLength,
                                   IID_PPV_ARGS(&world.roots.foreign)));
  const D3D12_COMPUTE_PIPELINE_STATE_DESC pipeline = describeDispatch(world.roots.foreign.Get());
  check(other->CreateComputePipelineState(&pipeline, IID_PPV_ARGS(&world.pipelines.foreign)));
  check(other->CreateCommandAllocator({}, IID_PPV_ARGS(&world.allocators.foreign)));
  check(other->CreateCommandList(0, {}, world.allocators.foreign.Get(), nullptr,
                                 IID_PPV_ARGS(&world.lists.foreign)));
  world.lists.foreign->SetPipelineState(world.pipelines.foreign.Get());
  world.lists.foreign->SetComputeRootSignature(world.roots.foreign.Get());
  world.lists.foreign->Dispatch(1, 1, 1);
  check(world.lists.foreign->Close());
}

void step(World& world) {
  const auto describe = [](World& w) {
    const UINT type = w.random.pick({0U, 0U, w.random.below(D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES)});
    describeSomething(w, type, w.handle(type), false);
  };
  const auto record = [](World& w) {
    const auto any = w.random.fromTo(D3D12_COMMAND_LIST_TYPE_DIRECT, D3D12_COMMAND_LIST_TYPE_COPY);
    recordAndExecute(w, w.random.oneIn(2) ? D3D12_COMMAND_LIST_TYPE_DIRECT : any);
  };
  world.random.pick<void (*)(World&)>({createSomething, createSomething, createSomething, releaseSomething,
                                       askSomething, describe, describe, copyDescriptors, record, record,
                                       disturbQueues, disturbQueues})(world);
}

void checkCanaries(World& world) {
  const std::string word(reinterpret_cast<const char*>(&kCanary), sizeof kCanary);
  const Words whole(kPage / sizeof kCanary, kCanary);
  for (const std::string& bytes : contentsOf(world.device.Get(), world.canaries))
    EXPECT_EQ(std::memcmp(bytes.data(), whole.data(), kPage), 0) << "A canary was written.";

  std::vector others = {world.alarm};
  others.insert(others.end(), world.buffers.all.begin(), world.buffers.all.end());
  others.insert(others.end(), world.textures.all.begin(), world.textures.all.end());
  const std::vector<std::string> contents = contentsOf(world.device.Get(), others);
  for (size_t i = 0; i < others.size(); ++i)
    EXPECT_EQ(contents[i].find(word), std::string::npos) << "A canary was read into " << textOf(others[i]);
  world.tally.seedsThatDrew += contents[0][sizeof kCanary] != 0;
}

/// Each pixel of a new target gets its number, counted from a root constant.
void checkPicture(ID3D12Device* device) {
  constexpr char kSource[] = R"hlsl(
    cbuffer Constants : register(b0) { uint first; };
    [RootSignature("RootConstants(num32BitConstants = 1, b0)")]
    float4 vs(uint id : SV_VertexID) : SV_Position { return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0, 1); }
    uint ps(float4 position : SV_Position) : SV_Target { return first + 64 * uint(position.y) + uint(position.x); })hlsl";
  static const auto vs = compile(kSource, "vs", "vs_5_1"), ps = compile(kSource, "ps", "ps_5_1");
  constexpr UINT kWidth = 64, kHeight = 4, kFirst = 1000;
  const auto target = commit(device, Shape::Tex2D(DXGI_FORMAT_R32_UINT, kWidth, kHeight, 1, 1, 1, 0,
                                                  D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
  const auto desc = describePipeline(vs.Get(), ps.Get(), DXGI_FORMAT_R32_UINT);
  const D3D12_DESCRIPTOR_HEAP_DESC heapDesc = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
  ComPtr<ID3D12RootSignature> root;
  ComPtr<ID3D12PipelineState> pipeline;
  ComPtr<ID3D12DescriptorHeap> heap;
  check(device->CreateRootSignature(0, vs->GetBufferPointer(), vs->GetBufferSize(), IID_PPV_ARGS(&root)));
  check(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&pipeline)));
  check(device->CreateDescriptorHeap(&heapDesc, IID_PPV_ARGS(&heap)));
  const D3D12_CPU_DESCRIPTOR_HANDLE view = heap->GetCPUDescriptorHandleForHeapStart();
  device->CreateRenderTargetView(target.Get(), nullptr, view);
  run(device, [&](CommandList* list) {
    const D3D12_VIEWPORT viewport = {0, 0, kWidth, kHeight, 0, 1};
    const D3D12_RECT scissor = {0, 0, kWidth, kHeight};
    list->SetPipelineState(pipeline.Get());
    list->SetGraphicsRootSignature(root.Get());
    list->SetGraphicsRoot32BitConstant(0, kFirst, 0);
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    list->RSSetViewports(1, &viewport);
    list->RSSetScissorRects(1, &scissor);
    list->OMSetRenderTargets(1, &view, FALSE, nullptr);
    list->DrawInstanced(3, 1, 0, 0);
  });
  Words expected(size_t{kWidth} * kHeight);
  std::iota(expected.begin(), expected.end(), kFirst);
  EXPECT_EQ(std::memcmp(contentsOf(device, {target})[0].data(), expected.data(),
                        sizeof(uint32_t) * expected.size()),
            0)
      << "The picture is wrong.";
}

void runSeed(Adapter adapter, uint32_t seed, Tally& tally) {
  const Journal journal(seed);
  ComPtr<ID3D12Device2> device = makeDevice(adapter, seed % 2 == 0);
  ComPtr<ID3D12Device2> other = makeDevice(Adapter::Reference, false);
  {
    World world(seed, tally);
    world.device = device;
    EXPECT_EQ(device.As(&world.messages) == S_OK, seed % 2 == 0);
    addCanaries(world);
    addForeigners(world, other.Get());
    furnish(world);
    recordAndExecute(world, D3D12_COMMAND_LIST_TYPE_BUNDLE);
    for (int i = 0; i < kSteps && !testing::Test::HasFailure(); ++i) step(world);
    // A queue that is released finishes its work, even if a fence holds it back.
    Journal::note("The queues are released.");
    world.queues.clear();
    Journal::muted([&] {
      checkCanaries(world);
      checkPicture(device.Get());
    });
    EXPECT_EQ(device->GetDeviceRemovedReason(), S_OK);
  }
  // Every object holds its device.
  EXPECT_EQ(device.Reset(), 0U);
  EXPECT_EQ(other.Reset(), 0U);
}

class RandomCalls : public testing::TestWithParam<Adapter> {};

TEST_P(RandomCalls, StayInsideTheirResourcesAndLeaveTheDeviceWorking) {
  Tally tally;
  const std::vector<uint32_t> all = seeds(GetParam() == Adapter::Reference ? 4 : 12);
  for (const uint32_t seed : all) {
    runSeed(GetParam(), seed, tally);
    if (HasFailure()) return;
  }
  std::cout << tally.executed << " of " << tally.lists << " lists ran, with " << tally.recorded << " calls; "
            << tally.refused << " calls were refused. " << tally.created << " creations succeeded and "
            << tally.notCreated << " failed.\n";
  if (all.size() < 4) return;
  // The calls must be neither too tame nor too wild to test anything.
  EXPECT_GT(tally.executed, tally.lists / 2);
  EXPECT_GT(tally.refused, tally.lists);
  EXPECT_GT(tally.notCreated, tally.created / 20);
  EXPECT_GT(tally.seedsThatDrew, all.size() / 2);
}

WEFT_ON_BOTH_ADAPTERS(RandomCalls);

}  // namespace
}  // namespace weft::test
