#include "cpu/executor.h"

#include <algorithm>
#include <new>

#include "base/thread.h"
#include "pipeline/transfer.h"

namespace weft::cpu {
namespace {

/// A bound on what waits, so that memory stays small whatever a program does.
constexpr size_t kMaxPassPieces = 1 << 16;

constexpr size_t kArenaBlockBytes = size_t{256} << 10;

}  // namespace

Executor::Executor(Workers& workers)
    : HostExecutor(workers.pool),
      workers_(workers),
      runner_(workers),
      arena_(kArenaBlockBytes),
      stages_(arena_, workers.width, [this](core::Resource& resource) { notePassReads(resource); }),
      binder_(arena_, stages_),
      clears_(runner_) {}

void Executor::start(const Timeout& timeout) {
  if (!claimThreadStorage()) throw std::bad_alloc();
  stages_.setTimeout(timeout);
}

void Executor::flush() {
  flushPass();
  clears_.flush(nullptr);
}

void Executor::run(const core::Draw& draw) {
  const core::DrawState& state = *draw.state;
  const bool alone = static_cast<const Pipeline&>(*state.pipeline).writesMemory();
  if (targets_ != nullptr && (alone || (targets_ != state.targets && *targets_ != *state.targets)))
    flushPass();
  const GeometryDraw* bound = addToPass(draw);
  if (bound == nullptr) return;

  chunker_.start(*bound, draw.arguments, workers_.pool);
  if (counting()) chunker_.count(*bound, inputCounters_.statistics);
  const uint32_t limit = chunkLimit(*bound, framebuffer_.grid);
  while (!chunker_.finished()) {
    if (pieceCount_ >= kMaxPassPieces) {
      flushPass();
      bound = addToPass(draw);
    }
    pieceCount_ += chunks_.emplace_back(chunker_.next(*bound, limit, arena_)).pieces.size();
  }
  if (alone) flushPass();
}

const GeometryDraw* Executor::addToPass(const core::Draw& draw) {
  if (targets_ == nullptr) framebuffer_ = makeFramebuffer(attachmentViews(*draw.state->targets));
  targets_ = draw.state->targets;
  const jit::Deferral deferral(uncompiledSamplers_);
  const GeometryDraw* bound = binder_.bind(draw, counting());
  if (bound == nullptr || !binder_.fixedStateChanged()) return bound;

  counted_ = counted_ || counting();
  const auto& compiled = static_cast<const Pipeline&>(*draw.state->pipeline);
  for (LazyRoutine* routine : compiled.geometryRoutines()) needCompiled(routine);
  if (bound->raster != nullptr) {
    needCompiled(compiled.pixelStages().variant(targets_->depthStencil, counting()).routine.get());
    framebuffer_.grid.layers = std::max(framebuffer_.grid.layers, bound->layers);
    // Only a pass with no targets grows.
    if (bound->bounds.right > framebuffer_.width || bound->bounds.bottom > framebuffer_.height) {
      resize(framebuffer_, std::max(framebuffer_.width, bound->bounds.right),
             std::max(framebuffer_.height, bound->bounds.bottom));
    }
  }
  return bound;
}

void Executor::run(const core::Dispatch& dispatch) {
  flushPass();
  StageBindings bindings;
  const auto& compiled = static_cast<const ComputePipeline&>(*dispatch.pipeline);
  {
    const jit::Deferral deferral(uncompiledSamplers_);
    stages_.bind(dispatch.bound(), {}, shader::Stage::Compute, compiled.sites(), bindings);
  }
  needCompiled(&compiled.routine());
  compileNeeded();
  if (stages_.mayReadAnything()) clears_.flush(nullptr);
  inputCounters_.statistics.computeInvocations += dispatcher_.run(dispatch, bindings);
  flushPass();
}

pipeline::Counters Executor::counters() {
  if (counted_) flushPass();
  return inputCounters_ + runner_.counters();
}

template <typename Clear>
void Executor::clearTarget(const Clear& clear) {
  const core::Resource& resource = *clear.view.resource;
  const core::Rect whole = wholeArea(clear.view);
  if (resource.desc().dimension == core::Dimension::Buffer ||
      std::memcmp(&clear.rect, &whole, sizeof whole) != 0) {
    prepareToWrite(resource);
    pipeline::run(clear);
    return;
  }

  if (passWrites(resource) || passReads(resource)) flushPass();
  clears_.add(clear.view, clearWords(clear));
}

void Executor::notePassReads(core::Resource& resource) {
  const core::Resource*& recent =
      recentReads_[reinterpret_cast<uintptr_t>(&resource) / 16 % recentReads_.size()];
  if (recent == &resource) return;
  recent = &resource;
  if (reads_.insert(&resource).second) clears_.flush(&resource);
}

void Executor::needCompiled(LazyRoutine* routine) {
  if (routine == nullptr || routine->isCompiled()) return;
  if (std::find(uncompiled_.begin(), uncompiled_.end(), routine) == uncompiled_.end())
    uncompiled_.push_back(routine);
}

/// The slowest come first: samplers, and then pixel routines, each of which follows its draw's other
/// routines.
void Executor::compileNeeded() {
  const size_t count = uncompiledSamplers_.size() + uncompiled_.size();
  if (count == 0) return;
  workers_.pool.forEach(count, [&](uint32_t index, uint32_t) {
    if (index < uncompiledSamplers_.size()) return uncompiledSamplers_[index]->compile();
    uncompiled_[count - 1 - index]->compile();
  });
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
  clears_.flush(&resource);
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
      clears_.flush(depthStencil.resource);
    clears_.handOver(attachmentViews(*targets_), framebuffer_);
    if (stages_.mayReadAnything()) clears_.flush(nullptr);
    compileNeeded();
    runner_.run(framebuffer_, chunks_);
  }
  targets_ = nullptr;
  chunks_.clear();
  pieceCount_ = 0;
  counted_ = false;
  uncompiled_.clear();
  uncompiledSamplers_.clear();
  reads_.clear();
  recentReads_ = {};
  arena_.reset();
  binder_.forget();
  chunker_.forget();
  stages_.forget();
}

}  // namespace weft::cpu
