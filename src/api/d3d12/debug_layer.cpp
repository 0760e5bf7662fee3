// Following objects through their lives, and replaying submitted work in the order that fences give it.
#include "api/d3d12/debug_layer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "api/com/guard.h"
#include "debug/settings.h"

namespace weft::d3d12 {
namespace {

std::atomic<bool> enabled = false;

struct Layers {
  std::mutex mutex;
  std::vector<std::weak_ptr<DebugLayer>> all;
};

/// Never destroyed: it is read after every static destructor has run.
Layers& layers() {
  static Layers& instance = *new Layers;
  return instance;
}

/// Runs after the program's own static destructors, which may release objects.
__attribute__((destructor)) void reportAtExit() { com::guard("At exit", DebugLayer::reportAllLive); }

bool isInUse(const Watched& object) {
  return std::ranges::any_of(object.lastUses, [](const auto& use) { return use.second > use.first->seen; });
}

}  // namespace

void DebugLayer::enable() { enabled = true; }

std::shared_ptr<DebugLayer> DebugLayer::makeIfWanted() {
  if (!enabled && !debug::isForced()) return nullptr;
  auto layer = std::make_shared<DebugLayer>();
  const std::lock_guard lock(layers().mutex);
  std::erase_if(layers().all, [](const auto& each) { return each.expired(); });
  layers().all.push_back(layer);
  return layer;
}

void DebugLayer::reportAllLive() {
  const std::lock_guard lock(layers().mutex);
  for (const auto& each : layers().all) {
    if (const auto layer = each.lock()) layer->reportLive("At exit", true);
  }
}

Watch DebugLayer::watch(ObjectKind kind) {
  auto object = std::make_shared<Watched>(kind);
  const std::lock_guard lock(mutex_);
  object->serial = ++made_;
  live_.emplace(object->serial, object);
  return object;
}

void DebugLayer::watchResource(const Watch& resource, const char* noun, ResourceStates states,
                               core::BufferRange place) {
  const std::lock_guard lock(mutex_);
  resource->kind.noun = noun;
  resource->states = std::move(states);
  resource->place = place;
  resources_.emplace(place.buffer, resource);
}

void DebugLayer::release(const Watch& object) noexcept {
  com::guard("Release", [&] {
    const std::lock_guard lock(mutex_);
    object->released = true;
    live_.erase(object->serial);
    const auto [first, end] = resources_.equal_range(object->place.buffer);
    const auto entry = std::find_if(first, end, [&](const auto& each) { return each.second == object; });
    if (entry != end) resources_.erase(entry);
    if (!isInUse(*object)) return;
    sink_.say(
        kReleasedInUse, "Release",
        "The {} is released while a queue may still be using it. Keep it until a fence, signalled after "
        "ExecuteCommandLists, has been reached.",
        object->name());
  });
}

Watch DebugLayer::find(const core::Resource* resource, uint32_t offset) {
  const std::lock_guard lock(mutex_);
  Watch found;
  for (auto [entry, end] = resources_.equal_range(resource); entry != end; ++entry) {
    const core::BufferRange& place = entry->second->place;
    if (offset < place.offset || offset - place.offset >= place.size) continue;
    if (found) return nullptr;
    found = entry->second;
  }
  return found;
}

void DebugLayer::checkReset(const Watched& allocator) {
  const std::lock_guard lock(mutex_);
  if (!isInUse(allocator)) return;
  sink_.say(
      kAllocatorInUse, "ID3D12CommandAllocator::Reset",
      "The {} is reset while a queue may still be running its lists. First wait for a fence signalled after "
      "ExecuteCommandLists, or give each frame in flight an allocator of its own.",
      allocator.name());
}

void DebugLayer::reportLive(const char* call, bool detail) {
  const std::lock_guard lock(mutex_);
  sink_.say(debug::kLiveDevice, call,
            "The {} is still alive, with {} of its objects. Release each, and then the device.",
            debug::named("device", this), live_.size());
  if (!detail) return;
  for (const auto& [serial, object] : live_) {
    sink_.say(*object->kind.live, call,
              "The {}, number {} of the device's objects, is still alive. Release it.", object->name(),
              serial);
  }
}

std::shared_ptr<Lane> DebugLayer::addLane(bool copies) {
  const std::lock_guard lock(mutex_);
  lanes_.push_back(std::make_shared<Lane>());
  lanes_.back()->copies = copies;
  return lanes_.back();
}

void DebugLayer::removeLane(const std::shared_ptr<Lane>& lane) {
  const std::lock_guard lock(mutex_);
  lane->seen = lane->submitted;
  lane->waiting.clear();
  std::erase(lanes_, lane);
}

void DebugLayer::observe() {
  const std::lock_guard lock(mutex_);
  for (const auto& lane : lanes_) lane->seen = lane->completed;
}

void DebugLayer::enqueue(Lane& lane, std::function<bool()> step) {
  lane.waiting.push_back(std::move(step));
  advance();
}

void DebugLayer::advance() {
  for (bool moved = true; moved;) {
    moved = false;
    for (const auto& lane : lanes_) {
      for (; !lane->waiting.empty() && lane->waiting.front()(); moved = true) lane->waiting.pop_front();
    }
  }
}

void DebugLayer::replay(const std::vector<Touch>& touches, bool copyQueue) {
  std::set<ResourceStates*> touched;
  for (const auto& [call, object, action] : touches) {
    if (!object->states) continue;
    const ResourceStates::Site site = {sink_, call, object->kind.noun, object.get()};
    if (const auto* use = std::get_if<Touch::Use>(&action))
      object->states->use(site, use->range, use->state, use->role);
    if (const auto* barrier = std::get_if<Transition>(&action)) object->states->transition(site, *barrier);
    touched.insert(&*object->states);
  }
  for (ResourceStates* states : touched) states->decay(copyQueue);
}

uint64_t DebugLayer::execute(const std::shared_ptr<Lane>& lane, std::vector<Touch> touches) {
  const std::lock_guard lock(mutex_);
  const uint64_t batch = ++lane->submitted;
  for (const Touch& touch : touches) {
    const bool firstTouch = std::exchange(touch.object->lastUses[lane], batch) != batch;
    if (!firstTouch || !touch.object->released) continue;
    sink_.say(kReleasedInUse, "ExecuteCommandLists",
              "The {}, which the list's {} uses, has been released. Keep it until a fence, signalled after "
              "ExecuteCommandLists, has been reached.",
              touch.object->name(), touch.call);
  }
  enqueue(*lane, [this, touches = std::move(touches), copies = lane->copies] {
    replay(touches, copies);
    return true;
  });
  return batch;
}

void DebugLayer::present(Lane& lane, const Watch& buffer) {
  const std::lock_guard lock(mutex_);
  enqueue(lane, [this, buffer] {
    replay({{"Present", buffer, Touch::Use{{}, D3D12_RESOURCE_STATE_PRESENT, "the frame to present"}}},
           false);
    return true;
  });
}

void DebugLayer::signal(Lane* lane, const Watch& fence, uint64_t value) {
  const std::lock_guard lock(mutex_);
  const auto promise = [fence, value] {
    fence->promised = value;
    return true;
  };
  if (lane) return enqueue(*lane, promise);
  promise();
  advance();
}

void DebugLayer::wait(Lane& lane, const Watch& fence, uint64_t value) {
  const std::lock_guard lock(mutex_);
  enqueue(lane, [fence, value] { return fence->promised >= value; });
}

}  // namespace weft::d3d12
