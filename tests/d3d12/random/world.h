// A device with all that random calls have made on it, and the sources of their arguments.
#pragma once

#include <d3d12sdklayers.h>

#include <algorithm>

#include "journal.h"
#include "support/random.h"

namespace weft::test {

using CommandList = ID3D12GraphicsCommandList2;

constexpr UINT64 kPage = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT;
/// Every word of a canary buffer. No call names one, so this may turn up nowhere else.
constexpr uint32_t kCanary = 0x5EC2E7A1;

/// The parameters of the root signature that the shaders are written for.
enum Parameter : UINT { kPicks, kRootCbv, kRootSrv, kRootUav, kAlarm, kViews, kSamplers, kParameterCount };
enum Program : UINT { kPlainDraw, kWritingDraw, kStreamingDraw, kPatchDraw, kDispatch, kProgramCount };

/// The root signature, which is in the vertex shader, and the pipelines' descriptions.
D3D12_SHADER_BYTECODE usualRootSignature();
D3D12_GRAPHICS_PIPELINE_STATE_DESC describeDraw(Program program, ID3D12RootSignature* root);
D3D12_COMPUTE_PIPELINE_STATE_DESC describeDispatch(ID3D12RootSignature* root);
constexpr DXGI_FORMAT kTargetFormat = DXGI_FORMAT_R32G32B32A32_UINT;
constexpr DXGI_FORMAT kDepthFormat = DXGI_FORMAT_D24_UNORM_S8_UINT;

template <typename T>
struct Pool {
  std::vector<ComPtr<T>> all;
  ComPtr<T> foreign;  ///< Of another device.
};

struct Signature {
  ComPtr<ID3D12CommandSignature> object;
  std::vector<D3D12_INDIRECT_ARGUMENT_DESC> arguments;
  UINT stride = 0;
};

struct Fence {
  ComPtr<ID3D12Fence> object;
  UINT64 promised = 0;
};

/// Addresses or handles that are, or once were, an object's.
struct Stretch {
  UINT64 start = 0;
  UINT64 size = 0;
};

/// Objects that suit each other, from which most lists start. Each may be replaced at any time.
struct Scene {
  ComPtr<ID3D12RootSignature> root;
  std::array<ComPtr<ID3D12PipelineState>, kProgramCount> pipelines;
  std::array<ComPtr<ID3D12DescriptorHeap>, D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES> heaps;
  ComPtr<ID3D12Resource> target;
  ComPtr<ID3D12Resource> depth;
};

/// What was done, over all seeds.
struct Tally {
  uint32_t lists = 0;
  uint32_t executed = 0;  ///< Lists that closed and reached a queue of their type.
  uint32_t recorded = 0;  ///< Calls in those lists.
  uint32_t refused = 0;   ///< Recording calls that failed.
  uint32_t created = 0;
  uint32_t notCreated = 0;
  uint32_t seedsThatDrew = 0;
};

struct World {
  World(uint32_t seed, Tally& counts) : random(seed), tally(counts) {}

  // Arguments. Most are right.

  /// `value`, or now and then one beside it or a wild one.
  UINT mostly(UINT value);
  UINT64 mostly64(UINT64 value);
  /// A number of elements of this size that is small, or that reaches across a page, or is wild.
  UINT reach(UINT elementBytes);
  /// In or near a buffer that is or was alive, but never in a canary.
  D3D12_GPU_VIRTUAL_ADDRESS address(UINT alignment);
  D3D12_CPU_DESCRIPTOR_HANDLE handle(UINT type);
  D3D12_GPU_DESCRIPTOR_HANDLE table(UINT type) { return {handleIn(type, true)}; }
  D3D12_BOX box(const D3D12_RESOURCE_DESC& desc);
  std::vector<D3D12_RECT> rects();

  template <typename T>
  ComPtr<T> any(const Pool<T>& pool) {
    if (pool.all.empty() || random.oneIn(20)) return random.oneIn(2) ? pool.foreign : nullptr;
    return oneOf(pool.all);
  }
  ComPtr<ID3D12Resource> buffer() { return any(random.oneIn(30) ? textures : buffers); }
  ComPtr<ID3D12Resource> texture() { return any(random.oneIn(30) ? buffers : textures); }
  ComPtr<ID3D12Resource> resource() { return any(random.oneIn(2) ? buffers : textures); }
  /// One that has the flag, if a few tries find one.
  ComPtr<ID3D12Resource> resourceWith(D3D12_RESOURCE_FLAGS flag);
  template <typename T>
  T& oneOf(std::vector<T>& all) {
    return all[random.below(all.size())];
  }
  template <typename T>
  const T& oneOf(const std::vector<T>& all) {
    return all[random.below(all.size())];
  }

  /// One time in `odds`, overwrites a word of a structure that has no pointers.
  template <typename T>
  T spoilt(T value, uint32_t odds = 4) {
    if (random.oneIn(odds)) spoil(&value, sizeof value);
    return value;
  }
  void spoil(void* data, size_t bytes);

  /// Grows with each message. The debug layer prints a sentence only once, but stores it each time.
  UINT64 heard() const;

  /// Makes a creation call, whose last two arguments it adds, and checks what comes back.
  template <typename T, typename Base, typename... P, typename... Stored>
  ComPtr<T> create(const char* name, HRESULT (Base::*method)(P...), const std::tuple<Stored...>& arguments) {
    Journal::note(textOfCall(name, arguments));
    void* output = this;
    const auto all = std::tuple_cat(arguments, std::tuple{__uuidof(T), &output});
    const UINT64 before = heard();
    const HRESULT result = bindCall<ID3D12Device2>(name, method, all).make(device.Get());
    ComPtr<T> made;
    made.Attach(static_cast<T*>(checkCreation(result, output, before)));
    return made;
  }

  Random random;
  Tally& tally;
  ComPtr<ID3D12Device2> device;
  ComPtr<ID3D12InfoQueue> messages;  ///< Null without the debug layer.

  Scene scene;
  Pool<ID3D12Resource> buffers;
  Pool<ID3D12Resource> textures;
  Pool<ID3D12Heap> heaps;
  Pool<ID3D12DescriptorHeap> descriptorHeaps;
  Pool<ID3D12RootSignature> roots;
  Pool<ID3D12PipelineState> pipelines;
  Pool<ID3D12CommandAllocator> allocators;
  Pool<CommandList> lists;
  Pool<CommandList> bundles;
  std::array<Pool<ID3D12QueryHeap>, D3D12_QUERY_HEAP_TYPE_SO_STATISTICS + 1> queryHeaps;  ///< By type.
  std::vector<ComPtr<ID3D12CommandQueue>> queues;
  std::vector<Signature> signatures;
  std::vector<Fence> fences;
  std::vector<Stretch> addresses;
  std::vector<Stretch> handles;

  /// Heaps whose pages 0, 2 and 5 of six are canaries, so that what is placed between has one on each side.
  std::vector<ComPtr<ID3D12Heap>> guardedHeaps;
  static constexpr UINT64 kGuardedPages = 6;
  static constexpr UINT64 kCanaryPages[] = {0, 2, 5};
  std::vector<ComPtr<ID3D12Resource>> canaries;
  /// A shader that reads a canary's word writes it here, where no later call overwrites it. The second word
  /// is set by every pixel that the writing shader shades.
  ComPtr<ID3D12Resource> alarm;
  /// For ExecuteIndirect. No address reaches it either, since a wild count of vertices would take hours.
  ComPtr<ID3D12Resource> records;
  UINT recordsEnd = 0;

 private:
  UINT64 handleIn(UINT type, bool forShaders);
  void* checkCreation(HRESULT result, void* output, UINT64 heardBefore);
};

#define WEFT_CREATE(world, Interface, method, ...) \
  (world).create<Interface>(#method, &ID3D12Device2::method, std::tuple{__VA_ARGS__})

// creation_calls.cpp
/// Makes the scene and a few of everything else.
void furnish(World& world);
void createSomething(World& world);
void releaseSomething(World& world);
/// Asks the device a question, or has the processor read or write a resource.
void askSomething(World& world);

// descriptor_calls.cpp
/// Writes a descriptor of this type, which is more often right if `careful`.
void describeSomething(World& world, UINT type, D3D12_CPU_DESCRIPTOR_HANDLE handle, bool careful);
void copyDescriptors(World& world);

// recording_calls.cpp
using ListCall = Call<CommandList, void>;
/// The calls that set all that a draw or dispatch needs, and then some random ones.
std::vector<ListCall> makeScript(World& world, D3D12_COMMAND_LIST_TYPE type);

// queue_calls.cpp
/// A bundle is only recorded.
void recordAndExecute(World& world, D3D12_COMMAND_LIST_TYPE type);
/// Closes, resets, executes, signals or waits, whether or not that is allowed now.
void disturbQueues(World& world);

}  // namespace weft::test
