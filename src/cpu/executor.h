// Runs a queue's commands, putting each off for as long as nothing can tell.
#pragma once

#include <unordered_set>
#include <vector>

#include "cpu/binder.h"
#include "cpu/chunker.h"
#include "cpu/compute/dispatcher.h"
#include "cpu/jit/backlog.h"
#include "cpu/waiting_clears.h"
#include "pipeline/host_executor.h"

namespace weft::cpu {

/// Draws gather into a pass until the targets change or another command needs what the pass touches; commands
/// that do not, overtake it. A clear waits for the next pass on its target, whose tiles then start out
/// cleared. A draw that writes anything but its targets is a pass of its own.
class Executor final : public pipeline::HostExecutor {
 public:
  explicit Executor(Workers& workers);

 private:
  void start(const Timeout& timeout) override;
  void run(const core::Draw& draw) override;
  void run(const core::Dispatch& dispatch) override;
  void run(const core::ClearRenderTarget& clear) override { clearTarget(clear); }
  void run(const core::ClearDepthStencil& clear) override { clearTarget(clear); }
  void flush() override;
  pipeline::Counters counters() override;
  template <typename Clear>
  void clearTarget(const Clear& clear);

  /// Opens a pass if none is open. Null if the draw can change nothing.
  const GeometryDraw* addToPass(const core::Draw& draw);
  void notePassReads(core::Resource& resource);
  void needCompiled(LazyRoutine* routine);
  void compileNeeded();
  bool passReads(const core::Resource& resource) const;
  bool passWrites(const core::Resource& resource) const;
  void prepareToRead(const core::Resource& resource) override;
  void prepareToWrite(const core::Resource& resource) override;
  void flushPass();

  Workers& workers_;
  PassRunner runner_;
  Arena arena_;
  StageBinder stages_;
  Binder binder_;
  Chunker chunker_;
  WaitingClears clears_;
  Dispatcher dispatcher_{workers_.pool};
  pipeline::Counters inputCounters_;  ///< The input assembler's and of dispatches; the runner has the others.

  // The open pass.
  const core::RenderTargets* targets_ = nullptr;
  Framebuffer framebuffer_;
  std::vector<Chunk> chunks_;
  size_t pieceCount_ = 0;
  bool counted_ = false;  ///< Whether a query was open for any of its draws.
  std::vector<LazyRoutine*> uncompiled_;
  jit::Backlog uncompiledSamplers_;
  std::unordered_set<const core::Resource*> reads_;
  std::array<const core::Resource*, 64> recentReads_ = {};  ///< Spares most look-ups in `reads_`.
};

}  // namespace weft::cpu
