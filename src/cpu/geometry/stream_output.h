// Stream output (§14). Workers set their vertices aside, and one thread then appends them in order.
#pragma once

#include "base/arena.h"
#include "core/commands.h"
#include "cpu/geometry/records.h"
#include "pipeline/counters.h"

namespace weft::cpu {

/// A StreamOutputLayout, word by word.
class StreamOutputPlan {
 public:
  struct Word {
    static constexpr uint32_t kUnwritten = ~0U;
    uint32_t source;  ///< In a record, unless the stage has no such register.
    uint32_t byteOffset;
  };
  struct Slot {
    uint32_t stream = 0;
    uint32_t stride = 0;
    std::vector<Word> words;

    bool takes(uint32_t from) const { return stream == from && !words.empty(); }
  };

  StreamOutputPlan() = default;
  /// `registers` is the last stage's recordRegisters().
  StreamOutputPlan(const core::StreamOutputLayout& layout, uint32_t registers);

  const std::array<Slot, core::kMaxStreams>& slots() const { return slots_; }
  bool takes(uint32_t stream) const;

 private:
  std::array<Slot, core::kMaxStreams> slots_;
};

/// An empty slot has no room (§14.6).
struct StreamTarget {
  std::byte* data = nullptr;
  uint32_t size = 0;
  std::byte* filled = nullptr;
};
using StreamTargets = std::array<StreamTarget, core::kMaxStreams>;

/// Primitives of one stream that wait for their turn.
class StreamBlock {
 public:
  StreamBlock(const StreamOutputPlan& plan, const StreamTargets& targets, uint32_t stream,
              const PrimitiveList& primitives, Arena& arena);

  /// What it took from the arena.
  size_t bytes() const { return bytes_; }
  /// Writes as many primitives as all the stream's buffers have room for (§14.5).
  void append(pipeline::Counters& counters) const;

 private:
  const StreamOutputPlan* plan_;
  const StreamTargets* targets_;
  uint32_t stream_;
  uint32_t primitiveCount_;
  uint32_t corners_;
  size_t bytes_ = 0;
  std::array<const float*, core::kMaxStreams> words_ = {};  ///< By slot: its vertices, without gaps.
};

}  // namespace weft::cpu
