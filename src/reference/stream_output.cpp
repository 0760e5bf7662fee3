// Room in the buffers, and the places of a vertex's elements.
#include "reference/stream_output.h"

#include <cstring>

#include "pipeline/host_resource.h"

namespace weft::reference {
namespace {

uint32_t filledBytes(const core::StreamOutputView& view) {
  uint32_t filled = 0;
  std::memcpy(&filled, pipeline::hostAddress(view.filled), sizeof filled);
  return filled;
}

/// An empty slot is full (§14.6).
bool hasRoom(const core::DrawState& state, uint32_t slot, uint64_t bytes) {
  if (slot >= state.streamOutputs.size()) return false;
  const core::StreamOutputView& view = state.streamOutputs[slot];
  return view.range.buffer != nullptr && filledBytes(view) + bytes <= view.range.size;
}

void append(const core::StreamOutputLayout& layout, uint32_t slot, const core::StreamOutputView& view,
            const Primitive& primitive) {
  // A program can lay a count inside a buffer that was just written.
  uint32_t filled = std::min<uint32_t>(filledBytes(view),
                                       view.range.size - layout.strides[slot] * primitive.vertices.size());
  for (const IoRegisters& vertex : primitive.vertices) {
    for (const core::StreamOutputElement& element : layout.elements) {
      if (element.slot != slot) continue;
      std::memcpy(pipeline::hostAddress(view.range) + filled + element.byteOffset,
                  &vertex[element.reg][element.firstComponent], element.componentCount * sizeof(uint32_t));
    }
    filled += layout.strides[slot];
  }
  std::memcpy(pipeline::hostAddress(view.filled), &filled, sizeof filled);
}

}  // namespace

void streamOut(const core::DrawState& state, const Primitive& primitive, core::StreamStatistics& statistics) {
  const core::StreamOutputLayout& layout = state.pipeline->desc().streamOutput;
  std::array<bool, core::kMaxStreams> used{};
  for (const core::StreamOutputElement& element : layout.elements)
    used[element.slot] |= element.stream == primitive.stream;
  if (std::ranges::find(used, true) == used.end()) return;

  ++statistics.primitivesNeeded;
  for (uint32_t slot = 0; slot < used.size(); ++slot) {
    if (used[slot] && !hasRoom(state, slot, layout.strides[slot] * primitive.vertices.size())) return;
  }
  ++statistics.primitivesWritten;
  for (uint32_t slot = 0; slot < used.size(); ++slot) {
    if (used[slot]) append(layout, slot, state.streamOutputs[slot], primitive);
  }
}

}  // namespace weft::reference
