// From tables of descriptors to the buffers, views and samplers that a shader reads.
#include "reference/bindings.h"

#include "core/pipeline.h"
#include "pipeline/descriptor_array.h"
#include "pipeline/host_resource.h"

namespace weft::reference {
namespace {

std::span<const std::byte> constantsOf(core::Descriptor descriptor) {
  const core::BufferRange range = descriptor.constantBuffer();
  return {pipeline::hostAddress(range), range.buffer != nullptr ? range.size : 0};
}

const core::ShaderView* viewOf(core::Descriptor descriptor) { return descriptor.shaderView(); }

const core::SamplerDesc* samplerOf(core::Descriptor descriptor) {
  return descriptor.sampler() != nullptr ? &descriptor.sampler()->desc() : nullptr;
}

template <typename Bound>
Bound find(const BindingElement& element, const std::vector<Bound>& singles,
           const std::vector<core::DescriptorTable>& arrays, Bound (*open)(core::Descriptor)) {
  if (element.inArray)
    return element.position < arrays.size() ? open(arrays[element.position][element.index]) : Bound{};
  return element.index == 0 && element.position < singles.size() ? singles[element.position] : Bound{};
}

}  // namespace

std::span<const std::byte> ShaderBindings::constantBuffer(const BindingElement& element) const {
  return find(element, constantBuffers, constantBufferArrays, constantsOf);
}

const core::ShaderView* ShaderBindings::resource(const BindingElement& element) const {
  return find(element, resources, resourceArrays, viewOf);
}

const core::SamplerDesc* ShaderBindings::sampler(const BindingElement& element) const {
  return find(element, samplers, samplerArrays, samplerOf);
}

const core::UnorderedView* ShaderBindings::unorderedView(const BindingElement& element) const {
  return element.position < unorderedViews.size()
             ? unorderedViews[element.position][element.index].unorderedView()
             : nullptr;
}

ShaderBindings resolveBindings(const core::BoundTables& bound, shader::Stage stage) {
  const shader::Program& program = bound.pipeline->shader(stage)->program();
  const auto resolve = [&](core::DescriptorKind kind, const auto& declarations, const auto& locations,
                           auto& singles, auto& arrays, auto open) {
    for (size_t i = 0; i < declarations.size(); ++i) {
      arrays.push_back(pipeline::descriptorArray(bound, locations[i], kind, declarations[i]));
      singles.push_back(open(declarations[i].count == 1 ? arrays.back()[0] : core::Descriptor()));
    }
  };
  const core::StageLocations& locations = bound.pipeline->locations(stage);
  ShaderBindings bindings;
  resolve(core::DescriptorKind::ConstantBuffer, program.constantBuffers, locations.constantBuffers,
          bindings.constantBuffers, bindings.constantBufferArrays, constantsOf);
  resolve(core::DescriptorKind::ShaderView, program.resources, locations.resources, bindings.resources,
          bindings.resourceArrays, viewOf);
  resolve(core::DescriptorKind::Sampler, program.samplers, locations.samplers, bindings.samplers,
          bindings.samplerArrays, samplerOf);
  for (size_t i = 0; i < program.unorderedViews.size(); ++i) {
    bindings.unorderedViews.push_back(pipeline::descriptorArray(
        bound, locations.unorderedViews[i], core::DescriptorKind::UnorderedView, program.unorderedViews[i]));
  }
  return bindings;
}

}  // namespace weft::reference
