// What generated code calls to reach an element of an array of descriptors.
#include "cpu/shader/indexed_bindings.h"

#include <xmmintrin.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "pipeline/host_resource.h"

namespace weft::cpu {
namespace {

constexpr std::array<float, 4> kZeroVector = {};

struct FoundSite {
  uint64_t pass = 0;
  const core::ShaderView* view = nullptr;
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

uint64_t bitsOf(const texture::SampleOp& op) {
  static_assert(std::has_unique_object_representations_v<texture::SampleOp> && sizeof op <= sizeof(uint64_t));
  uint64_t bits = 0;
  std::memcpy(&bits, &op, sizeof op);
  return bits;
}

size_t placeOf(uint64_t op, const core::ShaderView* view, const core::Sampler* sampler) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const uint64_t mixed = (op ^ reinterpret_cast<uintptr_t>(sampler)) * kGoldenRatio;
  return (mixed ^ reinterpret_cast<uintptr_t>(view)) * kGoldenRatio >> (64 - kFoundSiteBits);
}

}  // namespace

SiteResolver::SiteResolver(texture::SamplingRoutines& routines) : routines_(routines), pass_(nextPass()) {}

const texture::SampleSite* SiteResolver::find(const texture::SampleOp& op, const core::ShaderView* view,
                                              const core::Sampler* sampler) noexcept {
  const uint64_t opBits = bitsOf(op);
  FoundSite& found = foundSites[placeOf(opBits, view, sampler)];
  if (found.pass != pass_ || found.view != view || found.sampler != sampler || found.op != opBits) {
    texture::SampleSite site;
    if (!bind(op, view, sampler, site)) return nullptr;
    found = {pass_, view, sampler, opBits, site};
  }
  return &found.site;
}

// An exception cannot pass through generated code, so it waits for the end of the pass.
bool SiteResolver::bind(const texture::SampleOp& op, const core::ShaderView* view,
                        const core::Sampler* sampler, texture::SampleSite& site) noexcept {
  const std::lock_guard lock(mutex_);
  if (failure_) return false;
  // The caller flushes denormals, which would change the constants of a routine compiled here.
  const unsigned callersMode = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK);
  try {
    site = routines_.bind(op, view, sampler);
  } catch (...) {
    failure_ = std::current_exception();
  }
  _mm_setcsr(callersMode);
  return !failure_;
}

void SiteResolver::endPass() {
  pass_ = nextPass();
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
      desc.op, bindings->resources[desc.resource][resourceIndex].shaderView(),
      desc.sampler ? bindings->samplers[*desc.sampler][samplerIndex].sampler() : nullptr);
}

}  // namespace weft::cpu
