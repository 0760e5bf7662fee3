// Queues and fences over the core's, and the events that fences set.
#include "api/d3d12/queue.h"

#include "api/d3d12/list_log.h"
#include "api/dxgi/inspection.h"
#include "debug/draw_checks.h"
#include "platform/event.h"

namespace weft::d3d12 {
namespace {

/// Letting go of objects makes the adapter finish its work, so lists are held until a signal, or this many.
constexpr size_t kMaxHeld = 1024;

class Fence final : public Child<ID3D12Fence1, ID3D12Fence, ID3D12Pageable> {
 public:
  Fence(Device& device, uint64_t value, D3D12_FENCE_FLAGS flags)
      : Child(device), core_(std::make_shared<core::Fence>(value)), flags_(flags) {
    if (watched()) watched()->promised = value;
    device.removal().add(*core_);
  }

  static Fence& from(ID3D12Fence* fence) { return static_cast<Fence&>(required(fence, "fence")); }

  const std::shared_ptr<core::Fence>& core() const { return core_; }

  /// Calls `reached`, by which the program learns that the fence has reached the value.
  void notify(uint64_t value, std::function<void()> reached) {
    if (watched()) {
      core_->notify(value, [weak = std::weak_ptr(device().debugLayer())] {
        if (const auto layer = weak.lock()) layer->observe();
      });
    }
    core_->notify(value, std::move(reached));
  }

  UINT64 GetCompletedValue() override {
    const uint64_t value = core_->value();
    if (watched()) device().debugLayer()->observe();
    return device().removal().reason() == S_OK ? value : UINT64_MAX;
  }
  HRESULT SetEventOnCompletion(UINT64 value, HANDLE event) override {
    return com::guard(__func__, [&] {
      if (event) return notify(value, [reached = platform::findEvent(event)] { reached->set(); });
      core_->wait(value);
      if (watched()) device().debugLayer()->observe();
    });
  }
  HRESULT Signal(UINT64 value) override {
    return com::guard(__func__, [&] {
      if (watched()) device().debugLayer()->signal(nullptr, watched(), value);
      core_->signal(value);
    });
  }
  D3D12_FENCE_FLAGS GetCreationFlags() override { return flags_; }

 private:
  ~Fence() override { device().removal().forget(*core_); }

  std::shared_ptr<core::Fence> core_;
  D3D12_FENCE_FLAGS flags_;
};

void validate(const D3D12_COMMAND_QUEUE_DESC& desc) {
  listTypeName(desc.Type);
  if (desc.Type == D3D12_COMMAND_LIST_TYPE_BUNDLE)
    failInvalid("The queue's type is BUNDLE, but must be DIRECT, COMPUTE or COPY.");
  if (desc.Priority != D3D12_COMMAND_QUEUE_PRIORITY_NORMAL &&
      desc.Priority != D3D12_COMMAND_QUEUE_PRIORITY_HIGH)
    failInvalid("The queue's priority is {}, but must be NORMAL (0) or HIGH (100).", desc.Priority);
  if (number(desc.Flags) > D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT)
    failInvalid("The queue's flags are {:#x}, which are no D3D12_COMMAND_QUEUE_FLAGS.", number(desc.Flags));
  checkNodeMask(desc.NodeMask);
}

}  // namespace

const char* listTypeName(const D3D12_COMMAND_LIST_TYPE& type) {
  switch (number(type)) {
    case D3D12_COMMAND_LIST_TYPE_DIRECT: return "direct";
    case D3D12_COMMAND_LIST_TYPE_BUNDLE: return "bundle";
    case D3D12_COMMAND_LIST_TYPE_COMPUTE: return "compute";
    case D3D12_COMMAND_LIST_TYPE_COPY: return "copy";
    case D3D12_COMMAND_LIST_TYPE_VIDEO_DECODE:
    case D3D12_COMMAND_LIST_TYPE_VIDEO_PROCESS:
    case D3D12_COMMAND_LIST_TYPE_VIDEO_ENCODE: failNotImplemented("video queues and command lists");
    default:
      failInvalid("The command list type is {}; it must be DIRECT, BUNDLE, COMPUTE or COPY.", number(type));
  }
}

Queue::Queue(Device& device, const D3D12_COMMAND_QUEUE_DESC& desc)
    : Child(device),
      desc_(desc),
      indices_(device.core()),
      core_(device.core().createQueue((desc.Flags & D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT) == 0)) {
  if (watched()) lane_ = device.debugLayer()->addLane(desc.Type == D3D12_COMMAND_LIST_TYPE_COPY);
  device.addQueue(*this);
}

Queue::~Queue() {
  if (lane_) device().debugLayer()->removeLane(lane_);
  // The work runs out first, so that it keeps what other threads release meanwhile.
  std::unique_lock lock(mutex_);
  com::guard("Release", [this] { releaseHeld(); });
  std::unique_ptr<core::Queue> running = std::move(core_);
  lock.unlock();
  running.reset();
  device().removeQueue(*this);
}

std::optional<Error> Queue::failure() {
  const std::lock_guard lock(mutex_);
  return core_ ? core_->failure() : std::nullopt;
}

void Queue::releaseHeld() {
  if (held_.empty() || !core_) return;
  // The objects move only once nothing can fail, since they are in use.
  const auto batch = std::make_shared<decltype(held_)>();
  core_->call([this, queue = core_.get(), batch, reached = submitted_] {
    completed_ = reached;
    device().noteFailure(queue->failure());
  });
  batch->swap(held_);
}

void Queue::submit(std::shared_ptr<const core::CommandList> commands) {
  const std::lock_guard lock(mutex_);
  const core::CommandList& list = *commands;
  held_.push_back(std::move(commands));
  ++submitted_;
  core_->submit(list);
  if (held_.size() >= kMaxHeld) releaseHeld();
}

void Queue::call(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  try {
    releaseHeld();
  } catch (const std::bad_alloc&) {
    // The caller may rely on its action, and the objects can wait for the next chance.
    return core_->call(std::move(action));
  }
  core_->call(std::move(action));
}

void Queue::keep(const std::shared_ptr<const void>& object) {
  const std::lock_guard lock(mutex_);
  if (completed_ == submitted_) return;
  held_.push_back(object);
  releaseHeld();
}

void Queue::checkPresent(const Watch& buffer) {
  if (lane_) device().debugLayer()->present(*lane_, buffer);
}

void Queue::submitChecked(std::vector<ExecutableList>& batch) {
  DebugLayer& layer = *device().debugLayer();
  std::vector<Touch> touches;
  for (const ExecutableList& list : batch) {
    if (list.log) list.log->submit(touches);
  }
  const std::lock_guard lock(checkingMutex_);
  const uint64_t number = layer.execute(lane_, std::move(touches));
  for (ExecutableList& list : batch) {
    call([this, &layer, commands = list.commands] { debug::checkList(layer.sink(), *commands, indices_); });
    submit(std::move(list.commands));
  }
  call([lane = lane_, number] { lane->completed = number; });
}

void Queue::ExecuteCommandLists(UINT count, ID3D12CommandList* const* lists) {
  com::guard(__func__, [&] {
    if (count != 0) required(lists, "array of command lists");
    std::vector<ExecutableList> batch;
    for (UINT i = 0; i < count; ++i) {
      batch.push_back(executable(device(), required(lists[i], "command list")));
      if (batch.back().type != desc_.Type) {
        failInvalid("List {} is of the {} type, but a {} queue runs only lists of its own type.", i,
                    listTypeName(batch.back().type), listTypeName(desc_.Type));
      }
    }
    if (lane_) {
      submitChecked(batch);
    } else {
      for (ExecutableList& list : batch) submit(std::move(list.commands));
    }
    dxgi::awaitInspector(*core_);
  });
}

HRESULT Queue::Signal(ID3D12Fence* fence, UINT64 value) {
  return com::guard(__func__, [&] {
    const Fence& own = Fence::from(fence);
    if (lane_ && own.watched()) device().debugLayer()->signal(lane_.get(), own.watched(), value);
    const std::lock_guard lock(mutex_);
    releaseHeld();
    core_->signal(own.core(), value);
  });
}

HRESULT Queue::Wait(ID3D12Fence* fence, UINT64 value) {
  return com::guard(__func__, [&] {
    const Fence& own = Fence::from(fence);
    if (lane_ && own.watched()) device().debugLayer()->wait(*lane_, own.watched(), value);
    const std::lock_guard lock(mutex_);
    releaseHeld();
    core_->wait(own.core(), value);
  });
}

HRESULT Device::CreateCommandQueue(const D3D12_COMMAND_QUEUE_DESC* desc, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    validate(required(desc, "description"));
    return com::make<Queue>(*this, *desc);
  });
}

HRESULT Device::CreateFence(UINT64 value, D3D12_FENCE_FLAGS flags, REFIID iid, void** output) {
  return create(__func__, iid, output, [&] {
    constexpr uint32_t kShared = D3D12_FENCE_FLAG_SHARED | D3D12_FENCE_FLAG_SHARED_CROSS_ADAPTER;
    if ((number(flags) & ~(kShared | D3D12_FENCE_FLAG_NON_MONITORED)) != 0)
      failInvalid("The fence's flags are {:#x}, which are no D3D12_FENCE_FLAGS.", number(flags));
    if ((number(flags) & kShared) != 0) failNotImplemented("shared fences");
    return com::make<Fence>(*this, value, flags);
  });
}

HRESULT Device::SetEventOnMultipleFenceCompletion(ID3D12Fence* const* fences, const UINT64* values,
                                                  UINT count, D3D12_MULTIPLE_FENCE_WAIT_FLAGS flags,
                                                  HANDLE event) {
  return com::guard(__func__, [&] {
    if (count == 0) failInvalid("The number of fences is 0, but must be at least 1.");
    if (number(flags) > D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY)
      failInvalid("The flags are {:#x}, but must be ANY or ALL.", number(flags));
    required(fences, "array of fences");
    required(values, "array of values");
    for (UINT i = 0; i < count; ++i) required(fences[i], "fence");
    const auto done = event ? platform::findEvent(event)
                            : std::make_shared<platform::Event>(platform::Event::Reset::Manual);
    const auto missing =
        std::make_shared<std::atomic<int64_t>>(flags == D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY ? 1 : count);
    for (UINT i = 0; i < count; ++i) {
      Fence::from(fences[i]).notify(values[i], [done, missing] {
        if (--*missing == 0) done->set();
      });
    }
    platform::Event* const own[] = {done.get()};
    if (!event) platform::Event::wait(own, true, std::nullopt);
  });
}

}  // namespace weft::d3d12
