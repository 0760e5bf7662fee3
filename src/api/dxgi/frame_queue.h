// The frames that a swap chain has presented and its queue has not yet shown.
#pragma once

#include <deque>

#include "api/dxgi/presenter.h"
#include "core/command_list.h"
#include "platform/event.h"
#include "platform/window.h"

namespace weft::dxgi {

struct Presentation {
  UINT buffer = 0;
  core::Format format = core::Format::Unknown;
  platform::Extent size;  ///< Of the part that is shown.
  /// If more than 1, the contents of that many buffers then move down by one, and the first's go to the last.
  UINT rotatedBuffers = 0;
  std::shared_ptr<platform::Window> window;
  std::shared_ptr<platform::Event> shown;  ///< Set afterwards, if there is one.
};

class FrameQueue {
 public:
  explicit FrameQueue(Presenter& presenter) : presenter_(presenter) {}
  /// Waits for the frames.
  ~FrameQueue();

  /// Shows the frame once the work submitted so far is done.
  void push(const Presentation& presentation);

  uint64_t pushed() const { return pushed_; }
  uint64_t shown() const { return fence_->value(); }
  /// Waits until at most `frames` remain to be shown.
  void waitUntilAtMost(uint64_t frames) const;
  /// Waits for the frames, and frees the memory that suits the present buffers.
  void clear();

 private:
  /// What one frame's commands name.
  struct Slot {
    uint64_t serial = 0;
    core::CommandList list;
    std::shared_ptr<core::Resource> resolved;
    std::shared_ptr<core::Resource> readback;
  };

  Slot& takeSlot();
  void record(Slot& slot, const Presentation& presentation);

  Presenter& presenter_;
  std::shared_ptr<core::Fence> fence_ = std::make_shared<core::Fence>();
  uint64_t pushed_ = 0;
  std::deque<std::unique_ptr<Slot>> slots_;  ///< Oldest first.
};

}  // namespace weft::dxgi
