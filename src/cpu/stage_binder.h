// Turns the descriptors that one stage declares into the plain pointers that its compiled routine reads.
#pragma once

#include <functional>

#include "base/arena.h"
#include "core/commands.h"
#include "cpu/shader/indexed_bindings.h"

namespace weft::cpu {

class StageBinder {
 public:
  /// `willRead` hears of each resource before work that reads or writes it is queued.
  StageBinder(Arena& arena, uint32_t width, std::function<void(core::Resource&)> willRead);

  void setTimeout(const Timeout& timeout) { watchdog_.timeout = timeout; }

  /// Updates `bindings`, which were made from `before` if that has the same pipeline. `sites` are the stage's
  /// sampleSites(), and outlive the pass. The pipeline has the stage.
  void bind(const core::BoundTables& now, const core::BoundTables& before, shader::Stage stage,
            std::span<const SampleSiteDesc> sites, StageBindings& bindings);
  void willRead(core::Resource& resource) const { willRead_(resource); }

  /// Whether a stage of this pass chooses descriptors as it runs. `willRead` does not hear of what it reads.
  bool mayReadAnything() const { return mayReadAnything_; }
  /// To be called when the pass has run and the arena is reset. Throws if a chosen descriptor could not be
  /// bound.
  void forget();

 private:
  const IndexedBindings* bindArrays(const core::BoundTables& now, const shader::Program& program,
                                    std::span<const SampleSiteDesc> sites);
  ConstantBufferBinding bindConstants(const core::BufferRange& range, uint32_t declaredVectors);

  Arena& arena_;
  texture::SamplingRoutines sampling_;
  SiteResolver resolver_{sampling_};
  Watchdog watchdog_;
  bool mayReadAnything_ = false;
  std::function<void(core::Resource&)> willRead_;
};

}  // namespace weft::cpu
