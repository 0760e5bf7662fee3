// Chooses a kind of descriptor for each declaration.
#include "vulkan/spirv/slots.h"

#include "shader/registers.h"
#include "vulkan/spirv/usage.h"

namespace weft::vulkan::spirv {

shader::ResourceDimension withOneSample(shader::ResourceDimension dimension) {
  using enum shader::ResourceDimension;
  if (dimension == Texture2DMs) return Texture2D;
  return dimension == Texture2DMsArray ? Texture2DArray : dimension;
}

std::vector<Slot> slotsOf(const shader::Program& program) {
  using enum SlotKind;
  std::vector<Slot> slots;
  slots.reserve(program.constantBuffers.size() + program.samplers.size() + program.resources.size() +
                program.unorderedViews.size());
  for (uint32_t i = 0; i < program.constantBuffers.size(); ++i) slots.push_back({ConstantBuffer, i});
  const Usage usage(program);
  for (uint32_t i = 0; i < program.samplers.size(); ++i) {
    for (const uint32_t texture : usage.sampled[i]) {
      if (program.samplers[i].count == 1 || texture == *usage.sampled[i].begin())
        slots.push_back({Sampler, i});
      slots.back().textures.push_back(texture);
    }
  }
  for (uint32_t i = 0; i < program.resources.size(); ++i) {
    slots.push_back({.kind = isBuffer(program.resources[i].dimension) ? UniformTexelBuffer : SampledImage,
                     .declaration = i,
                     .compared = usage.compared[i]});
    if (withOneSample(program.resources[i].dimension) != program.resources[i].dimension)
      slots.push_back({.kind = SampledImage, .declaration = i, .oneSample = true});
  }
  for (uint32_t i = 0; i < program.unorderedViews.size(); ++i) {
    const ViewUsage& view = usage.views[i];
    slots.push_back({isBuffer(program.unorderedViews[i].dimension) ? StorageTexelBuffer : StorageImage, i,
                     view.atomic, view.read, view.written});
    if (view.counted) slots.push_back({Counter, i, true});
  }
  return slots;
}

}  // namespace weft::vulkan::spirv
