// What the debug layer knows of one device: its objects, and how far its queues have got.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>
#include <variant>

#include "api/d3d12/resource_states.h"
#include "core/resource.h"

namespace weft::d3d12 {

/// A queue, as the layer follows it. The numbers count calls of ExecuteCommandLists.
struct Lane {
  bool copies = false;
  uint64_t submitted = 0;
  std::atomic<uint64_t> completed = 0;
  /// What was complete when the program last looked at a fence. Later work counts as running, so that finding
  /// a missing wait does not depend on timing.
  uint64_t seen = 0;
  /// Work whose states cannot be checked until a fence is signalled. Each returns whether it is done.
  std::deque<std::function<bool()>> waiting;
};

struct ObjectKind {
  const char* noun;
  const debug::Message* live;
};

constexpr ObjectKind objectKind(const ID3D12CommandQueue*) { return {"command queue", &kLiveQueue}; }
constexpr ObjectKind objectKind(const ID3D12CommandAllocator*) {
  return {"command allocator", &kLiveAllocator};
}
constexpr ObjectKind objectKind(const ID3D12CommandList*) { return {"command list", &kLiveList}; }
constexpr ObjectKind objectKind(const ID3D12PipelineState*) { return {"pipeline state", &kLivePipeline}; }
constexpr ObjectKind objectKind(const ID3D12Resource*) { return {"resource", &kLiveResource}; }
constexpr ObjectKind objectKind(const ID3D12DescriptorHeap*) {
  return {"descriptor heap", &kLiveDescriptorHeap};
}
constexpr ObjectKind objectKind(const ID3D12RootSignature*) {
  return {"root signature", &kLiveRootSignature};
}
constexpr ObjectKind objectKind(const ID3D12Heap*) { return {"heap", &kLiveHeap}; }
constexpr ObjectKind objectKind(const ID3D12Fence*) { return {"fence", &kLiveFence}; }
constexpr ObjectKind objectKind(const ID3D12QueryHeap*) { return {"query heap", &kLiveQueryHeap}; }
constexpr ObjectKind objectKind(const ID3D12CommandSignature*) {
  return {"command signature", &kLiveCommandSignature};
}

/// An object, as the layer follows it. Lists keep it after the object has gone. Its address is the key of the
/// object's name, and the layer's mutex guards what changes.
struct Watched {
  explicit Watched(ObjectKind given) : kind(given) {}
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  ~Watched() { debug::forgetName(this); }

  std::string name() const { return debug::named(kind.noun, this); }

  ObjectKind kind;
  uint64_t serial = 0;
  bool released = false;
  /// The last batch that used it on each queue.
  std::map<std::shared_ptr<Lane>, uint64_t> lastUses;

  // A resource's. A texture's range has no bounds.
  std::optional<ResourceStates> states;
  core::BufferRange place;

  /// A fence's value, once all signals that nothing holds back have run.
  uint64_t promised = 0;
};

using Watch = std::shared_ptr<Watched>;

/// One thing that a list does with an object.
struct Touch {
  struct Use {
    Subresources range;
    uint32_t state = 0;
    std::string role;
  };

  const char* call;
  Watch object;
  /// Empty if the object only has to live.
  std::variant<std::monostate, Use, Transition> action;
};

/// A device has one only while the layer is on. All calls are thread-safe.
class DebugLayer {
 public:
  /// Null unless the program or `weft run` has asked for the layer.
  static std::shared_ptr<DebugLayer> makeIfWanted();
  /// For devices that are made from now on.
  static void enable();
  /// Of every device that is still alive.
  static void reportAllLive();

  debug::Sink& sink() { return sink_; }

  Watch watch(ObjectKind kind);
  void watchResource(const Watch& resource, const char* noun, ResourceStates states, core::BufferRange place);
  /// The program has let go of the object.
  void release(const Watch& object) noexcept;
  /// The resource that holds this byte of a core resource. Null if none does, or if several alias there.
  Watch find(const core::Resource* resource, uint32_t offset = 0);
  void checkReset(const Watched& allocator);
  void reportLive(const char* call, bool detail);

  std::shared_ptr<Lane> addLane(bool copies);
  /// Its queue is about to finish its work and go.
  void removeLane(const std::shared_ptr<Lane>& lane);
  /// Checks one ExecuteCommandLists, and returns the number to give `completed` when it has run.
  uint64_t execute(const std::shared_ptr<Lane>& lane, std::vector<Touch> touches);
  void present(Lane& lane, const Watch& buffer);
  /// A null lane is the processor.
  void signal(Lane* lane, const Watch& fence, uint64_t value);
  void wait(Lane& lane, const Watch& fence, uint64_t value);
  /// The program has learned a fence's value.
  void observe();

 private:
  /// These need the lock.
  void enqueue(Lane& lane, std::function<bool()> step);
  void advance();
  void replay(const std::vector<Touch>& touches, bool copyQueue);

  debug::Sink sink_{debug::Api::Direct3D12};
  std::mutex mutex_;
  uint64_t made_ = 0;
  std::map<uint64_t, Watch> live_;  ///< By serial number.
  std::unordered_multimap<const core::Resource*, Watch> resources_;
  std::vector<std::shared_ptr<Lane>> lanes_;
};

}  // namespace weft::d3d12
