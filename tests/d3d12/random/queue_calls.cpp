// Random calls that open, close and execute lists, and that signal and wait.
#include "world.h"

namespace weft::test {
namespace {

/// Null if the device refuses.
ComPtr<CommandList> openList(World& world, UINT type) {
  const auto allocator = WEFT_CREATE(world, ID3D12CommandAllocator, CreateCommandAllocator, type);
  if (allocator) world.allocators.all.push_back(allocator);
  return WEFT_CREATE(world, CommandList, CreateCommandList, 0, type, allocator, nullptr);
}

ComPtr<ID3D12CommandQueue> queueOf(World& world, D3D12_COMMAND_LIST_TYPE type) {
  for (const auto& queue : world.queues) {
    if (queue->GetDesc().Type == type && !world.random.oneIn(10)) return queue;
  }
  return world.queues.emplace_back(
      WEFT_CREATE(world, ID3D12CommandQueue, CreateCommandQueue, D3D12_COMMAND_QUEUE_DESC{type}));
}

/// A list that is never executed, on which calls are tried out.
class Rehearsal {
 public:
  Rehearsal(World& world, D3D12_COMMAND_LIST_TYPE type) {
    check(world.device->CreateCommandAllocator(type, IID_PPV_ARGS(&allocator_)));
    check(world.device->CreateCommandList(0, type, allocator_.Get(), nullptr, IID_PPV_ARGS(&list_)));
  }

  CommandList* list() const { return list_.Get(); }
  void restart() const { check(list_->Reset(allocator_.Get(), nullptr)); }

 private:
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<CommandList> list_;
};

/// Most of a bundle's mistakes show only in the list that executes it.
bool canExecute(World& world, CommandList* bundle, const Rehearsal& host) {
  ID3D12DescriptorHeap* heaps[] = {world.scene.heaps[D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV].Get(),
                                   world.scene.heaps[D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER].Get()};
  host.list()->SetDescriptorHeaps(std::size(heaps), heaps);
  Journal::muted([&] { host.list()->ExecuteBundle(bundle); });
  const HRESULT result = host.list()->Close();
  host.restart();
  return SUCCEEDED(result);
}

/// One bad call spoils a list, so a rehearsal finds those calls and takes them out. What is left is all the
/// wildness that the device lets through.
void dropRefused(World& world, D3D12_COMMAND_LIST_TYPE type, std::vector<ListCall>& script) {
  const Rehearsal rehearsal(world, type);
  const Rehearsal host(world, D3D12_COMMAND_LIST_TYPE_DIRECT);
  CommandList* list = rehearsal.list();
  for (size_t next = 0; next < script.size();) {
    Journal::muted([&] {
      for (size_t i = 0; i < next; ++i) script[i].make(list);
    });
    const UINT64 before = world.heard();
    Journal::note("Trying " + script[next].text);
    script[next].make(list);
    const bool accepted =
        SUCCEEDED(list->Close()) && (type != D3D12_COMMAND_LIST_TYPE_BUNDLE || canExecute(world, list, host));
    rehearsal.restart();
    if (accepted) {
      ++next;
      continue;
    }
    EXPECT_GT(world.heard(), before) << script[next].text << " failed without a message.";
    ++world.tally.refused;
    script.erase(script.begin() + static_cast<ptrdiff_t>(next));
  }
}

void execute(const ComPtr<ID3D12CommandQueue>& queue, const std::vector<ComPtr<CommandList>>& lists) {
  std::vector<ID3D12CommandList*> plain(lists.size());
  std::ranges::transform(lists, plain.begin(), [](const auto& list) { return list.Get(); });
  WEFT_CALL(queue, ExecuteCommandLists, plain.size(), plain);
}

void useFence(World& world) {
  if (world.fences.empty() || world.queues.empty()) return;
  Random& random = world.random;
  Fence& fence = world.oneOf(world.fences);
  const ComPtr<ID3D12CommandQueue> queue = world.oneOf(world.queues);
  const ComPtr<ID3D12Fence> given = random.oneIn(20) ? nullptr : fence.object;
  const HRESULT expected = given ? S_OK : E_INVALIDARG;
  switch (random.below(4)) {
    // This may hold the queue back until it is released, by when much that its lists name has gone.
    case 0: EXPECT_EQ(WEFT_CALL(queue, Wait, given, world.mostly64(fence.promised + 1)), expected); break;
    case 1: EXPECT_EQ(WEFT_CALL(queue, Signal, given, world.mostly64(++fence.promised)), expected); break;
    case 2: EXPECT_EQ(WEFT_CALL(fence.object, Signal, world.mostly64(++fence.promised)), S_OK); break;
    default: {
      HANDLE event = CreateEventA(nullptr, FALSE, FALSE, nullptr);
      EXPECT_EQ(WEFT_CALL(fence.object, SetEventOnCompletion, world.mostly64(fence.promised + 1), event),
                S_OK);
      WEFT_CALL(world.device, SetEventOnMultipleFenceCompletion, std::array{given.Get()},
                std::array{world.mostly64(fence.promised)}, 1, world.mostly(0), event);
      CloseHandle(event);
      EXPECT_NE(WEFT_CALL(fence.object, SetEventOnCompletion, 0, event), S_OK);
    }
  }
}

}  // namespace

void recordAndExecute(World& world, D3D12_COMMAND_LIST_TYPE type) {
  Random& random = world.random;
  std::vector<ListCall> script = makeScript(world, type);
  if (!random.oneIn(10)) dropRefused(world, type, script);
  const ComPtr<CommandList> list = openList(world, type);
  ASSERT_TRUE(list);
  for (ListCall& call : script) {
    std::exchange(call, {}).on(list.Get());
    if (random.oneIn(40)) releaseSomething(world);
  }
  const bool bundle = type == D3D12_COMMAND_LIST_TYPE_BUNDLE;
  // Old bundles name much that has gone, so only a few are kept.
  if (bundle && world.bundles.all.size() >= 2) world.bundles.all.erase(world.bundles.all.begin());
  (bundle ? world.bundles : world.lists).all.push_back(list);
  world.tally.lists += !bundle;
  if (random.oneIn(20)) return;
  const HRESULT closed = WEFT_CALL(list, Close);
  if (bundle) return;

  while (random.oneIn(3)) releaseSomething(world);
  const ComPtr<ID3D12CommandQueue> queue = queueOf(world, type);
  const UINT64 before = world.heard();
  execute(queue, {list});
  if (FAILED(closed)) {
    EXPECT_GT(world.heard(), before) << "A list that failed to close was taken without a message.";
    return;
  }
  ++world.tally.executed;
  world.tally.recorded += script.size();
}

void disturbQueues(World& world) {
  Random& random = world.random;
  const ComPtr<CommandList> list = world.any(random.oneIn(4) ? world.bundles : world.lists);
  const ComPtr<ID3D12CommandAllocator> allocator = world.any(world.allocators);
  switch (random.below(12)) {
    case 0:
      if (list) WEFT_CALL(list, Close);
      return;
    case 1:
      if (list) WEFT_CALL(list, Reset, allocator, world.any(world.pipelines));
      return;
    case 2:
      if (list) WEFT_CALL(list, DrawInstanced, 3, 1, 0, 0);
      if (allocator) WEFT_CALL(allocator, Reset);
      return;
    case 3:
      WEFT_CREATE(world, CommandList, CreateCommandList, world.mostly(0), world.mostly(0), allocator,
                  world.any(world.pipelines));
      WEFT_CREATE(world, ID3D12CommandQueue, CreateCommandQueue, world.spoilt(D3D12_COMMAND_QUEUE_DESC(), 1));
      openList(world, world.mostly(random.below(8)));
      return;
    case 4:
      if (world.queues.empty()) return;
      std::swap(world.oneOf(world.queues), world.queues.back());
      Journal::note(textOf(world.queues.back()) + "->Release()");
      return world.queues.pop_back();
    case 5:
    case 6:
    case 7: {
      const auto queue = queueOf(world, D3D12_COMMAND_LIST_TYPE_DIRECT);
      return execute(queue, random.oneIn(2) ? std::vector{list} : std::vector{list, world.any(world.lists)});
    }
    default: return useFence(world);
  }
}

}  // namespace weft::test
