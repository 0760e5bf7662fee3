// Descriptors that a shader chooses as it runs (model 5.1).
//
// Generated code asks for each one when it needs it. So binding an array costs the same whatever its size,
// and a descriptor that no invocation chooses is never read, decoded or compiled for.
#pragma once

#include <exception>
#include <map>
#include <mutex>

#include "core/binding.h"
#include "cpu/shader/emitter.h"
#include "cpu/texture/memory_view.h"

namespace weft::cpu {

/// Binds views and samplers for the workers of one pass at a time, during which nothing else uses `routines`
/// and no resource that the pass reads changes.
class SiteResolver {
 public:
  explicit SiteResolver(texture::SamplingRoutines& routines);

  /// For the thread that prepares the pass. An unordered access view's resource counts as changed.
  texture::SampleSite bind(const SampleSiteDesc& site, core::Descriptor view, const core::Sampler* sampler);

  /// Any thread may call it. The result lasts until that thread's next call. It is null if binding failed.
  const texture::SampleSite* find(const SampleSiteDesc& site, core::Descriptor view,
                                  const core::Sampler* sampler) noexcept;

  /// Forgets what was found, as views may now die and resources change. Throws what made binding fail.
  void endPass();

 private:
  bool tryToBind(const SampleSiteDesc& site, core::Descriptor view, const core::Sampler* sampler,
                 texture::SampleSite& bound) noexcept;
  texture::SampleSite bindMemory(const SampleSiteDesc& site, core::Descriptor view);

  texture::SamplingRoutines& routines_;
  texture::TexelRoutines texelRoutines_;
  std::map<const void*, texture::MemoryView> memoryViews_;  ///< Of this pass, by the view's address.
  uint64_t pass_;  ///< No other pass of any resolver has this number.
  std::mutex mutex_;
  std::exception_ptr failure_;
};

/// Indices count from a declaration's first register, and any index is safe.
struct IndexedBindings {
  /// The four words of a vector of an element of Program::constantBuffers[declaration].
  static const float* constantOf(const IndexedBindings* bindings, uint32_t declaration, uint32_t index,
                                 uint32_t vector);
  /// What sites[site] is bound to, as SiteResolver::find() gives it.
  static const texture::SampleSite* siteOf(const IndexedBindings* bindings, uint32_t site,
                                           uint32_t resourceIndex, uint32_t samplerIndex);

  // Parallel to the program's declarations.
  const core::DescriptorTable* constantBuffers = nullptr;
  const core::DescriptorTable* resources = nullptr;
  const core::DescriptorTable* samplers = nullptr;
  const core::DescriptorTable* unorderedViews = nullptr;

  const SampleSiteDesc* sites = nullptr;
  SiteResolver* resolver = nullptr;

  // Generated code calls through these, and so holds no addresses.
  decltype(&constantOf) findConstant = constantOf;
  decltype(&siteOf) findSite = siteOf;
};

}  // namespace weft::cpu
