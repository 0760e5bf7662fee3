// What generated code calls to reach an element of an array of descriptors.
#include "cpu/shader/indexed_bindings.h"

#include <xmmintrin.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "cpu/jit/float_mode.h"
#include "pipeline/host_resource.h"
#include "pipeline/texture_shape.h"

namespace weft::cpu {
namespace {

constexpr std::array<float, 4> kZeroVector = {};

struct FoundSite {
  uint64_t pass = 0;
  const void* view = nullptr;
  const core::Sampler* sampler = nullptr;
  uint64_t op = 0;
  texture::SampleSite site;
};

/// Each thread remembers what it has found, so that it seldom takes the resolver's lock.
constexpr uint32_t kFoundSiteBits = 10;
thread_local std::array<FoundSite, size_t{1} << kFoundSiteBits> foundSites;

uint64_t nextPass() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

/// All that a site's binding depends on, besides its descriptors.
uint64_t bitsOf(const SampleSiteDesc& site) {
  static_assert(std::has_unique_object_representations_v<texture::SampleOp> &&
                sizeof site.op < sizeof(uint64_t));
  uint64_t bits = 0;
  std::memcpy(&bits, &site.op, sizeof site.op);
  return bits << 8 | static_cast<uint8_t>(site.access);
}

const void* objectOf(const SampleSiteDesc& site, core::Descriptor view) {
  return site.unordered ? static_cast<const void*>(view.unorderedView()) : view.shaderView();
}

size_t placeOf(uint64_t op, const void* view, const core::Sampler* sampler) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const uint64_t mixed = (op ^ reinterpret_cast<uintptr_t>(sampler)) * kGoldenRatio;
  return (mixed ^ reinterpret_cast<uintptr_t>(view)) * kGoldenRatio >> (64 - kFoundSiteBits);
}

}  // namespace

SiteResolver::SiteResolver(texture::SamplingRoutines& routines)
    : routines_(routines), texelRoutines_(routines.width()), pass_(nextPass()) {}

texture::SampleSite SiteResolver::bind(const SampleSiteDesc& site, core::Descriptor view,
                                       const core::Sampler* sampler) {
  if (site.access != SampleSiteDesc::Access::TextureUnit) return bindMemory(site, view);
  return routines_.bind(site.op, view.shaderView(), sampler);
}

texture::SampleSite SiteResolver::bindMemory(const SampleSiteDesc& site, core::Descriptor view) {
  const void* object = objectOf(site, view);
  core::UnorderedView found;
  if (object != nullptr) {
    found = site.unordered ? *view.unorderedView()
                           : core::UnorderedView{&view.shaderView()->resource(), view.shaderView()->desc()};
  }
  texture::SampleSite bound = {.view = &texture::emptyMemoryView()};
  core::Format format = core::Format::Unknown;
  if (object != nullptr && pipeline::declaredAs(found.desc.dimension) == site.op.dimension) {
    auto known = memoryViews_.find(object);
    if (known == memoryViews_.end())
      known =
          memoryViews_.emplace(object, texture::describeMemory(*found.resource, found.desc, found.counter))
              .first;
    bound.view = &known->second;
    format = found.desc.format;
    if (site.unordered) pipeline::HostResource::from(*found.resource).markChanged();
  }
  if (site.access == SampleSiteDesc::Access::TypedLoad) bound.routine = texelRoutines_.loader(format);
  if (site.access == SampleSiteDesc::Access::TypedStore) bound.routine = texelRoutines_.storer(format);
  return bound;
}

const texture::SampleSite* SiteResolver::find(const SampleSiteDesc& site, core::Descriptor view,
                                              const core::Sampler* sampler) noexcept {
  const uint64_t op = bitsOf(site);
  const void* object = objectOf(site, view);
  FoundSite& found = foundSites[placeOf(op, object, sampler)];
  if (found.pass != pass_ || found.view != object || found.sampler != sampler || found.op != op) {
    texture::SampleSite bound;
    if (!tryToBind(site, view, sampler, bound)) return nullptr;
    found = {pass_, object, sampler, op, bound};
  }
  return &found.site;
}

// An exception cannot pass through generated code, so it waits for the end of the pass.
bool SiteResolver::tryToBind(const SampleSiteDesc& site, core::Descriptor view, const core::Sampler* sampler,
                             texture::SampleSite& bound) noexcept {
  const std::lock_guard lock(mutex_);
  if (failure_) return false;
  // The caller flushes denormals, which would change the constants of a routine compiled here.
  const unsigned callersMode = _mm_getcsr();
  _mm_setcsr(jit::FloatMode::kKeepingDenormals);
  try {
    bound = bind(site, view, sampler);
  } catch (...) {
    failure_ = std::current_exception();
  }
  _mm_setcsr(callersMode);
  return !failure_;
}

void SiteResolver::endPass() {
  pass_ = nextPass();
  memoryViews_.clear();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

const float* IndexedBindings::constantOf(const IndexedBindings* bindings, uint32_t declaration,
                                         uint32_t index, uint32_t vector) {
  const core::BufferRange range = bindings->constantBuffers[declaration][index].constantBuffer();
  if (vector >= range.size / sizeof kZeroVector || vector >= shader::kMaxConstantVectors)
    return kZeroVector.data();
  return reinterpret_cast<const float*>(pipeline::hostAddress(range) + vector * sizeof kZeroVector);
}

const texture::SampleSite* IndexedBindings::siteOf(const IndexedBindings* bindings, uint32_t site,
                                                   uint32_t resourceIndex, uint32_t samplerIndex) {
  const SampleSiteDesc& desc = bindings->sites[site];
  return bindings->resolver->find(
      desc, (desc.unordered ? bindings->unorderedViews : bindings->resources)[desc.resource][resourceIndex],
      desc.sampler ? bindings->samplers[*desc.sampler][samplerIndex].sampler() : nullptr);
}

}  // namespace weft::cpu
