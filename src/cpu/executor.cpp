#include "cpu/executor.h"

#include <algorithm>

#include "base/error.h"
#include "pipeline/transfer.h"

namespace weft::cpu {
namespace {

/// Bounds on what waits, so that memory and searches stay small whatever a program does.
constexpr size_t kMaxPassPieces = 1 << 16;
constexpr size_t kMaxWaitingClears = 32;
/// Each of a chunk's primitives could touch every tile, so chunks are shorter for very large targets.
constexpr uint32_t kMaxChunkPlacements = 1 << 22;

constexpr size_t kArenaBlockBytes = size_t{256} << 10;

bool sameSlice(const core::TargetView& a, const core::TargetView& b) {
  return a.resource == b.resource && a.mip == b.mip && a.firstSlice == b.firstSlice;
}

}  // namespace

Executor::Executor(Workers& workers)
    : HostExecutor(workers.pool),
      workers_(workers),
      runner_(workers),
      arena_(kArenaBlockBytes),
      stages_(arena_, workers.width, [this](core::Resource& resource) { notePassReads(resource); }),
      binder_(arena_, stages_) {}

void Executor::flush() {
  flushPass();
  flushClears(nullptr);
}

void Executor::run(const core::Draw& draw) {
  const auto bind = [&] {
    if (targets_ == nullptr) framebuffer_ = makeFramebuffer(attachmentViews(*draw.state->targets));
    targets_ = draw.state->targets;
    const GeometryDraw* bound = binder_.bind(draw);
    if (bound != nullptr) {
      const auto& compiled = static_cast<const Pipeline&>(*draw.state->pipeline);
      needCompiled(&compiled.vertexRoutine());
      needCompiled(compiled.pixelStages().variant(targets_->depthStencil, false).routine.get());
    }
    return bound;
  };
  if (targets_ != nullptr && targets_ != draw.state->targets && *targets_ != *draw.state->targets)
    flushPass();
  const GeometryDraw* bound = bind();
  if (bound == nullptr) return;

  const uint32_t limit = std::min(kMaxChunkPrimitives, kMaxChunkPlacements / framebuffer_.grid.count());
  for (chunker_.start(*bound, draw.arguments, workers_.pool); !chunker_.finished();) {
    if (pieceCount_ >= kMaxPassPieces) {
      flushPass();
      bound = bind();
    }
    pieceCount_ += chunks_.emplace_back(chunker_.next(*bound, limit, arena_)).pieces.size();
  }
}

void Executor::run(const core::Dispatch& /*dispatch*/) { failNotImplemented("compute shaders"); }

pipeline::Counters Executor::counters() { failNotImplemented("queries"); }

template <typename Clear>
void Executor::clearTarget(const Clear& clear) {
  const core::Resource& resource = *clear.view.resource;
  const core::Rect whole = wholeArea(clear.view);
  if (std::memcmp(&clear.rect, &whole, sizeof whole) != 0) {
    prepareToWrite(resource);
    pipeline::run(clear);
    return;
  }

  if (passWrites(resource) || passReads(resource)) flushPass();
  const ClearWords words = clearWords(clear);
  for (uint32_t slice = 0; slice < clear.view.sliceCount; ++slice) {
    core::TargetView view = clear.view;
    view.firstSlice += slice;
    const auto earlier = std::find_if(clears_.begin(), clears_.end(), [&view](const WaitingClear& each) {
      return sameSlice(each.view, view);
    });
    if (earlier == clears_.end()) {
      if (clears_.size() == kMaxWaitingClears) flushClears(nullptr);
      clears_.push_back({view, words});
      continue;
    }
    for (uint32_t word = 0; word < kMaxTexelWords; ++word) {
      earlier->words.value[word] = (earlier->words.value[word] & words.kept[word]) | words.value[word];
      earlier->words.kept[word] &= words.kept[word];
    }
  }
}

void Executor::notePassReads(core::Resource& resource) {
  const core::Resource*& recent =
      recentReads_[reinterpret_cast<uintptr_t>(&resource) / 16 % recentReads_.size()];
  if (recent == &resource) return;
  recent = &resource;
  if (reads_.insert(&resource).second) flushClears(&resource);
}

void Executor::needCompiled(LazyRoutine* routine) {
  if (routine == nullptr || routine->isCompiled()) return;
  if (std::find(uncompiled_.begin(), uncompiled_.end(), routine) == uncompiled_.end())
    uncompiled_.push_back(routine);
}

bool Executor::passReads(const core::Resource& resource) const {
  return stages_.mayReadAnything() || reads_.contains(&resource);
}

bool Executor::passWrites(const core::Resource& resource) const {
  const auto matches = [&resource](const core::TargetView& view) { return view.resource == &resource; };
  return targets_ != nullptr && (matches(targets_->depthStencil) ||
                                 std::any_of(targets_->colors.begin(), targets_->colors.end(), matches));
}

void Executor::prepareToRead(const core::Resource& resource) {
  if (passWrites(resource)) flushPass();
  flushClears(&resource);
}

void Executor::prepareToWrite(const core::Resource& resource) {
  if (passReads(resource)) flushPass();
  prepareToRead(resource);
}

void Executor::flushPass() {
  if (!chunks_.empty()) {
    // Of a pass's own targets, shaders may read only a read-only depth or stencil plane.
    const core::TargetView& depthStencil = targets_->depthStencil;
    if (stages_.mayReadAnything() && depthStencil.resource != nullptr &&
        (depthStencil.readOnlyDepth || depthStencil.readOnlyStencil))
      flushClears(depthStencil.resource);
    const AttachmentViews views = attachmentViews(*targets_);
    for (uint32_t i = 0; i < kAttachmentCount; ++i) {
      const auto clear = std::find_if(clears_.begin(), clears_.end(), [&](const WaitingClear& each) {
        return sameSlice(each.view, views[i]);
      });
      if (clear == clears_.end()) continue;
      const core::Rect area = wholeArea(views[i]);
      if (area.right == framebuffer_.width && area.bottom == framebuffer_.height) {
        framebuffer_.attachments[i].clear = clear->words;
        clears_.erase(clear);
      } else {
        flushClears(views[i].resource);
      }
    }
    if (stages_.mayReadAnything()) flushClears(nullptr);
    workers_.pool.forEach(uncompiled_.size(),
                          [this](uint32_t index, uint32_t) { uncompiled_[index]->compile(); });
    runner_.run(framebuffer_, chunks_);
  }
  targets_ = nullptr;
  chunks_.clear();
  pieceCount_ = 0;
  uncompiled_.clear();
  reads_.clear();
  recentReads_ = {};
  arena_.reset();
  binder_.forget();
  stages_.forget();
}

void Executor::flushClears(const core::Resource* resource) {
  const auto due = [resource](const WaitingClear& clear) {
    return resource == nullptr || clear.view.resource == resource;
  };
  for (const WaitingClear& clear : clears_) {
    if (!due(clear)) continue;
    Framebuffer framebuffer = makeFramebuffer({clear.view});
    framebuffer.attachments[0].clear = clear.words;
    runner_.run(framebuffer, {});
  }
  std::erase_if(clears_, due);
}

}  // namespace weft::cpu
