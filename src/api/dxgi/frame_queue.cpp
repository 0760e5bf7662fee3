// Reading a back buffer in its queue's order.
#include "api/dxgi/frame_queue.h"

#include "api/dxgi/screen.h"

namespace weft::dxgi {
namespace {

/// A program may exit straight after Present, so a captured frame is waited for. The wait has an end since a
/// Direct3D 12 queue may be held by a fence that the program signals only afterwards.
constexpr uint32_t kCaptureWaitMilliseconds = 5000;

}  // namespace

FrameQueue::~FrameQueue() { waitUntilAtMost(0); }

void FrameQueue::waitUntilAtMost(uint64_t frames) const {
  if (pushed_ > frames) fence_->wait(pushed_ - frames);
}

void FrameQueue::clear() {
  waitUntilAtMost(0);
  slots_.clear();
}

FrameQueue::Slot& FrameQueue::takeSlot() {
  if (slots_.empty() || slots_.front()->serial > shown())
    return *slots_.emplace_back(std::make_unique<Slot>());
  slots_.push_back(std::move(slots_.front()));
  slots_.pop_front();
  slots_.back()->list.reset();
  return *slots_.back();
}

void FrameQueue::record(Slot& slot, const Presentation& presentation) {
  core::Resource* source = presenter_.storage(presentation.buffer).get();
  core::ResourceDesc plain = {.dimension = core::Dimension::Texture2D,
                              .format = presentation.format,
                              .width = source->desc().width,
                              .height = source->desc().height};
  if (source->desc().sampleCount > 1) {
    if (!slot.resolved) slot.resolved = presenter_.core().createResource(plain);
    slot.list.resolve({.destination = slot.resolved.get(), .source = source, .format = presentation.format});
    source = slot.resolved.get();
  }
  plain.memory = core::Memory::Readback;
  if (!slot.readback) slot.readback = presenter_.core().createResource(plain);
  slot.list.copyResource(*slot.readback, *source);

  if (presentation.rotatedBuffers < 2) return;
  const UINT last = presentation.rotatedBuffers - 1;
  for (UINT i = 0; i < last; ++i) slot.list.copyResource(*presenter_.storage(i), *presenter_.storage(i + 1));
  slot.list.copyResource(*presenter_.storage(last), *slot.readback);
}

void FrameQueue::push(const Presentation& presentation) {
  presenter_.checkPresent(presentation.buffer);
  presenter_.flush();
  const bool captured = countForCapture();
  const bool seen = captured || presentation.window->showsFrames();
  core::ConstTexels texels;
  const core::CommandList* list = nullptr;
  if (seen || presentation.rotatedBuffers > 1) {
    Slot& slot = takeSlot();
    record(slot, presentation);
    const core::Texels mapped = slot.readback->map(0);
    texels = {mapped.data, mapped.rowPitch, mapped.slicePitch};
    slot.serial = pushed_ + 1;
    list = &slot.list;
  }
  const auto sent = captured ? std::make_shared<platform::Event>(platform::Event::Reset::Manual) : nullptr;
  // The swap chain keeps the window until its frames are shown, so this thread never destroys one.
  std::function<void()> show = [seen, texels, sent, format = presentation.format, size = presentation.size,
                                window = presentation.window.get(), fence = fence_, serial = pushed_ + 1,
                                shown = presentation.shown] {
    if (seen) showFrame(format, texels, size, *window, sent != nullptr);
    fence->signal(serial);
    if (sent) sent->set();
    if (shown) shown->set();
  };
  // All is allocated by now: nothing would wait for a list that was submitted without its call.
  if (list) presenter_.submit(*list);
  presenter_.call(std::move(show));
  ++pushed_;
  if (platform::Event* const event = sent.get())
    platform::Event::wait({&event, 1}, false, kCaptureWaitMilliseconds);
}

}  // namespace weft::dxgi
