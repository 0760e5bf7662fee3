#include "cpu/stage_binder.h"

#include <algorithm>
#include <utility>

#include "pipeline/descriptor_array.h"
#include "pipeline/host_resource.h"

namespace weft::cpu {
namespace {

constexpr uint32_t kVectorBytes = 4 * sizeof(float);

[[gnu::always_inline]] inline bool changed(const core::BoundTables& now, const core::BoundTables& before,
                                           std::span<const core::BindingLocation> locations) {
  if (now.pipeline != before.pipeline) return true;
  for (const core::BindingLocation location : locations) {
    if (now.tables[location.table] != before.tables[location.table]) return true;
  }
  return false;
}

}  // namespace

StageBinder::StageBinder(Arena& arena, uint32_t width, std::function<void(core::Resource&)> willRead)
    : arena_(arena), sampling_(width), willRead_(std::move(willRead)) {}

void StageBinder::forget() {
  mayReadAnything_ = false;
  resolver_.endPass();
}

void StageBinder::bind(const core::BoundTables& now, const core::BoundTables& before, shader::Stage stage,
                       std::span<const SampleSiteDesc> sites, StageBindings& bindings) {
  const shader::Program& program = now.pipeline->shader(stage)->program();
  const core::StageLocations& locations = now.pipeline->locations(stage);
  bindings.watchdog = &watchdog_;
  bool arraysChanged = false;
  if (changed(now, before, locations.constantBuffers)) {
    const auto& declarations = program.constantBuffers;
    auto* buffers = arena_.allocate<ConstantBufferBinding>(declarations.size());
    for (size_t i = 0; i < declarations.size(); ++i) {
      if (declarations[i].count != 1) {
        arraysChanged = true;
        continue;
      }
      buffers[i] = bindConstants(now.descriptor(locations.constantBuffers[i]).constantBuffer(),
                                 declarations[i].vectorCount);
    }
    bindings.constantBuffers = buffers;
  }
  if (changed(now, before, locations.resources) || changed(now, before, locations.samplers) ||
      changed(now, before, locations.unorderedViews)) {
    const auto element = [&](core::BindingLocation array, uint32_t index) {
      return now.descriptor({array.table, array.offset + index});
    };
    auto* bound = arena_.allocate<texture::SampleSite>(sites.size());
    for (size_t i = 0; i < sites.size(); ++i) {
      const SampleSiteDesc& site = sites[i];
      if (site.indexed) {
        arraysChanged = true;
        continue;
      }
      const core::Descriptor view =
          element((site.unordered ? locations.unorderedViews : locations.resources)[site.resource],
                  site.resourceElement);
      if (view.shaderView() != nullptr) willRead_(view.shaderView()->resource());
      if (const core::UnorderedView* unordered = view.unorderedView()) {
        willRead_(*unordered->resource);
        if (unordered->counter.buffer != nullptr) willRead_(*unordered->counter.buffer);
      }
      bound[i] = resolver_.bind(
          site, view,
          site.sampler ? element(locations.samplers[*site.sampler], site.samplerElement).sampler() : nullptr);
    }
    bindings.sites = bound;
  }
  if (arraysChanged) bindings.indexed = bindArrays(now, program, sites);
}

const IndexedBindings* StageBinder::bindArrays(const core::BoundTables& now, const shader::Program& program,
                                               std::span<const SampleSiteDesc> sites) {
  const auto arraysOf = [&](core::DescriptorKind kind, const auto& declarations, const auto& locations) {
    auto* arrays = arena_.allocate<core::DescriptorTable>(declarations.size());
    for (size_t i = 0; i < declarations.size(); ++i)
      arrays[i] = pipeline::descriptorArray(now, locations[i], kind, declarations[i]);
    return arrays;
  };
  mayReadAnything_ = true;
  const core::StageLocations& locations = now.pipeline->locations(program.stage);
  return arena_.create(IndexedBindings{
      .constantBuffers =
          arraysOf(core::DescriptorKind::ConstantBuffer, program.constantBuffers, locations.constantBuffers),
      .resources = arraysOf(core::DescriptorKind::ShaderView, program.resources, locations.resources),
      .samplers = arraysOf(core::DescriptorKind::Sampler, program.samplers, locations.samplers),
      .unorderedViews =
          arraysOf(core::DescriptorKind::UnorderedView, program.unorderedViews, locations.unorderedViews),
      .sites = sites.data(),
      .resolver = &resolver_});
}

/// A buffer that is shorter than the shader declares is read through a copy padded with zeros.
ConstantBufferBinding StageBinder::bindConstants(const core::BufferRange& range, uint32_t declaredVectors) {
  const uint32_t needed = declaredVectors != 0 ? declaredVectors : core::kMaxConstantBufferVectors;
  const uint32_t present = std::min(range.size / kVectorBytes, core::kMaxConstantBufferVectors);
  if (range.buffer != nullptr) willRead_(*range.buffer);
  const auto* data = reinterpret_cast<const float*>(pipeline::hostAddress(range));
  if (present >= needed) return {data, present};

  auto* padded = arena_.allocate<float>(4 * needed);
  std::fill(std::copy_n(data, 4 * present, padded), padded + 4 * needed, 0.0F);
  return {padded, needed};
}

}  // namespace weft::cpu
