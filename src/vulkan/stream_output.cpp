// Direct3D's count of filled bytes is what Vulkan keeps in a counter buffer.
#include "vulkan/stream_output.h"

#include "vulkan/recorder.h"
#include "vulkan/transfer/kernels.h"

namespace weft::vulkan {
namespace {

struct Slots {
  std::array<VkBuffer, core::kMaxStreams> buffers{};
  std::array<VkDeviceSize, core::kMaxStreams> offsets{};
};

/// Null unless the pipeline writes to the slot and it has some room.
const core::StreamOutputView* viewOf(const core::DrawState& state, uint32_t slot) {
  if (slot >= state.streamOutputs.size() || state.pipeline->desc().streamOutput.strides[slot] == 0)
    return nullptr;
  const core::StreamOutputView& view = state.streamOutputs[slot];
  return view.range.size != 0 ? &view : nullptr;
}

Slots countersOf(const core::DrawState& state) {
  Slots counters;
  for (uint32_t slot = 0; slot < core::kMaxStreams; ++slot) {
    const core::StreamOutputView* view = viewOf(state, slot);
    if (view == nullptr) continue;
    const Scratch filled = bytesOf(view->filled);
    counters.buffers[slot] = filled.buffer;
    counters.offsets[slot] = filled.offset;
  }
  return counters;
}

}  // namespace

void beginStreamOutput(Recorder& recorder, const core::DrawState& state) {
  Slots slots;
  std::array<VkDeviceSize, core::kMaxStreams> sizes{};
  for (uint32_t slot = 0; slot < core::kMaxStreams; ++slot) {
    const core::StreamOutputView* view = viewOf(state, slot);
    // An empty slot is full (§14.6). Vulkan wants a buffer all the same.
    const Scratch bytes = view != nullptr ? bytesOf(view->range) : recorder.deviceScratch(sizeof(uint32_t));
    slots.buffers[slot] = bytes.buffer;
    slots.offsets[slot] = bytes.offset;
    if (view != nullptr) sizes[slot] = bytes.size;
  }
  vkCmdBindTransformFeedbackBuffersEXT(recorder.commands(), 0, core::kMaxStreams, slots.buffers.data(),
                                       slots.offsets.data(), sizes.data());
  const Slots counters = countersOf(state);
  vkCmdBeginTransformFeedbackEXT(recorder.commands(), 0, core::kMaxStreams, counters.buffers.data(),
                                 counters.offsets.data());
}

void endStreamOutput(Recorder& recorder, const core::DrawState& state) {
  const Slots counters = countersOf(state);
  vkCmdEndTransformFeedbackEXT(recorder.commands(), 0, core::kMaxStreams, counters.buffers.data(),
                               counters.offsets.data());
}

}  // namespace weft::vulkan
