#include "cpu/geometry/stream_output.h"

#include <algorithm>
#include <cstring>

namespace weft::cpu {
namespace {

constexpr uint32_t kWordBytes = sizeof(float);

uint32_t filledBytes(const StreamTarget& target) {
  uint32_t filled = 0;
  if (target.filled != nullptr) std::memcpy(&filled, target.filled, sizeof filled);
  return filled;
}

/// Gaps keep what the buffer had.
void copyVertices(const StreamOutputPlan::Slot& slot, const float* words, size_t count, std::byte* out) {
  if (slot.words.size() * kWordBytes == slot.stride) {
    std::memcpy(out, words, count * slot.stride);
    return;
  }
  for (size_t vertex = 0; vertex < count; ++vertex, out += slot.stride) {
    for (const StreamOutputPlan::Word& word : slot.words)
      std::memcpy(out + word.byteOffset, words++, kWordBytes);
  }
}

}  // namespace

StreamOutputPlan::StreamOutputPlan(const core::StreamOutputLayout& layout, uint32_t registers) {
  for (const core::StreamOutputElement& element : layout.elements) {
    Slot& slot = slots_[element.slot];
    slot.stream = element.stream;
    slot.stride = layout.strides[element.slot];
    for (uint32_t i = 0; i < element.componentCount; ++i) {
      const uint32_t source = 4 * element.reg + element.firstComponent + i;
      slot.words.push_back(
          {element.reg < registers ? source : Word::kUnwritten, element.byteOffset + i * kWordBytes});
    }
  }
  for (Slot& slot : slots_) std::ranges::sort(slot.words, {}, &Word::byteOffset);
}

bool StreamOutputPlan::takes(uint32_t stream) const {
  return std::ranges::any_of(slots_, [stream](const Slot& slot) { return slot.takes(stream); });
}

StreamBlock::StreamBlock(const StreamOutputPlan& plan, const StreamTargets& targets, uint32_t stream,
                         const PrimitiveList& primitives, Arena& arena)
    : plan_(&plan),
      targets_(&targets),
      stream_(stream),
      primitiveCount_(primitives.count()),
      corners_(primitives.corners) {
  for (uint32_t i = 0; i < core::kMaxStreams; ++i) {
    const StreamOutputPlan::Slot& slot = plan.slots()[i];
    if (!slot.takes(stream)) continue;
    const size_t count = primitives.indices.size() * slot.words.size();
    auto* out = arena.allocate<float>(count);
    words_[i] = out;
    bytes_ += count * kWordBytes;
    for (const uint32_t index : primitives.indices) {
      const float* record = primitives.record(index);
      for (const StreamOutputPlan::Word& word : slot.words)
        *out++ = word.source != StreamOutputPlan::Word::kUnwritten ? record[word.source] : 0;
    }
  }
}

void StreamBlock::append(pipeline::Counters& counters) const {
  uint32_t written = primitiveCount_;
  for (uint32_t i = 0; i < core::kMaxStreams; ++i) {
    const StreamOutputPlan::Slot& slot = plan_->slots()[i];
    if (!slot.takes(stream_)) continue;
    const StreamTarget& target = (*targets_)[i];
    const uint32_t room = target.size - std::min(filledBytes(target), target.size);
    written = std::min(written, room / (slot.stride * corners_));
  }
  counters.streams[stream_].primitivesNeeded += primitiveCount_;
  counters.streams[stream_].primitivesWritten += written;

  for (uint32_t i = 0; i < core::kMaxStreams && written != 0; ++i) {
    const StreamOutputPlan::Slot& slot = plan_->slots()[i];
    if (!slot.takes(stream_)) continue;
    const StreamTarget& target = (*targets_)[i];
    const uint32_t bytes = written * corners_ * slot.stride;
    // A program can lay a count inside a buffer that was just written.
    const uint32_t start = std::min(filledBytes(target), target.size - bytes);
    copyVertices(slot, words_[i], size_t{written} * corners_, target.data + start);
    const uint32_t filled = start + bytes;
    std::memcpy(target.filled, &filled, sizeof filled);
  }
}

}  // namespace weft::cpu
