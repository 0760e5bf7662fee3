// Runs a queue's commands, putting each off for as long as nothing can tell.
#pragma once

#include <unordered_set>
#include <vector>

#include "core/queue.h"
#include "cpu/binder.h"
#include "cpu/chunker.h"
#include "cpu/framebuffer.h"
#include "cpu/pass.h"

namespace weft::cpu {

/// Draws gather into a pass until the targets change or another command needs what the pass touches; commands
/// that do not, overtake it. A clear waits for the next pass on its target, whose tiles then start out
/// cleared.
class Executor final : public core::Executor {
 public:
  explicit Executor(Workers& workers);

  void execute(const core::CommandList& list) override;
  void finish() override;

 private:
  /// Of one whole slice. It comes before all the draws of the open pass.
  struct WaitingClear {
    core::TargetView view;
    ClearWords words;
  };

  void run(const core::Draw& draw);
  void run(const core::CopyBuffer& copy);
  void run(const core::CopyTexture& copy);
  void run(const core::GenerateMips& command);
  void run(const core::Resolve& resolve);
  void run(const core::ClearRenderTarget& clear) { clearTarget(clear); }
  void run(const core::ClearDepthStencil& clear) { clearTarget(clear); }
  template <typename Clear>
  void clearTarget(const Clear& clear);

  void notePassReads(core::Resource& resource);
  void needCompiled(LazyRoutine* routine);
  bool passReads(const core::Resource& resource) const;
  bool passWrites(const core::Resource& resource) const;
  void prepareToRead(const core::Resource& resource);
  void prepareToWrite(const core::Resource& resource);
  void flushPass();
  /// Null stands for every resource.
  void flushClears(const core::Resource* resource);

  Workers& workers_;
  PassRunner runner_;
  Arena arena_;
  Binder binder_;
  Chunker chunker_;
  std::vector<WaitingClear> clears_;

  // The open pass.
  const core::RenderTargets* targets_ = nullptr;
  Framebuffer framebuffer_;
  std::vector<Chunk> chunks_;
  size_t pieceCount_ = 0;
  std::vector<LazyRoutine*> uncompiled_;
  std::unordered_set<const core::Resource*> reads_;
  std::array<const core::Resource*, 64> recentReads_ = {};  ///< Spares most look-ups in `reads_`.
};

}  // namespace weft::cpu
