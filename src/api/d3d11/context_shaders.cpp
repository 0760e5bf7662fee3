// The shader stages' bindings.
#include "api/d3d11/context.h"
#include "api/d3d11/debug_layer.h"

namespace weft::d3d11 {
namespace {

// §5.3.4.3.2
void checkConstantRanges(UINT count, const UINT* firsts, const UINT* sizes) {
  constexpr UINT kAlignment = 16;
  if (!firsts || !sizes) failInvalid("pFirstConstant and pNumConstants must both be given, or both be null.");
  for (UINT i = 0; i < count; ++i) {
    if (firsts[i] % kAlignment == 0 && sizes[i] % kAlignment == 0 &&
        sizes[i] <= core::kMaxConstantBufferVectors)
      continue;
    failInvalid(
        "The range has {} constants from number {} on; both must be multiples of {}, and a range has at most "
        "{}.",
        sizes[i], firsts[i], kAlignment, core::kMaxConstantBufferVectors);
  }
}

/// For a shader that has interfaces, or follows one that had. Returns whether another program now runs.
bool bindWithInstances(const Device& device, StageBindings& bound, Shader* shader,
                       ID3D11ClassInstance* const* instances, UINT count) {
  const bool links = shader && shader->hasInterfaces();
  if (count > (links ? D3D11_SHADER_MAX_INTERFACES : 0))
    failInvalid("NumClassInstances is {}, which is more than the shader's interface slots.", count);
  if (count != 0) required(instances, "array of class instances");
  std::vector<Held<ClassInstance>> chosen(count);
  for (UINT i = 0; i < count; ++i) chosen[i].reset(unwrap<ClassInstance>(device, instances[i]));
  const Held<Shader> linked = links ? shader->link(chosen) : Held<Shader>(shader);
  bound.unlinked.reset(links ? shader : nullptr);
  bound.instances = std::move(chosen);
  return bound.shader.reset(linked.get());
}

}  // namespace

void Context::setShader(const char* call, Stage stage, Shader* shader, ID3D11ClassInstance* const* instances,
                        UINT instanceCount) {
  run<com::kNoFloats>(call, [&] {
    unwrap<Shader>(device(), shader);
    StageBindings& bound = state_.stage(stage);
    bool changed = false;
    if (instanceCount != 0 || bound.unlinked || (shader && shader->hasInterfaces())) {
      changed = bindWithInstances(device(), bound, shader, instances, instanceCount);
    } else {
      changed = bound.shader.reset(shader);
    }
    if (changed) dirty_ |= (stage == Stage::Compute ? kComputePipeline : kPipeline) | tableBits(stage);
    remember(&Context::setShader, call, stage, shader, Array(instances, instanceCount), instanceCount);
  });
}

Shader* Context::getShader(Stage stage, ID3D11ClassInstance** instances, UINT* instanceCount) {
  const StageBindings& bound = state_.stage(stage);
  if (instanceCount) {
    // The count comes in as the size of the array.
    const size_t given = instances ? std::min<size_t>(*instanceCount, bound.instances.size()) : 0;
    for (size_t i = 0; i < given; ++i) bound.instances[i].shareTo(&instances[i]);
    *instanceCount = static_cast<UINT>(bound.instances.size());
  }
  return bound.unlinked ? bound.unlinked.get() : bound.shader.get();
}

void Context::setConstantBuffers(const char* call, Stage stage, UINT first, UINT count,
                                 ID3D11Buffer* const* buffers, const UINT* firstConstants,
                                 const UINT* sizes) {
  run<com::kNoFloats>(call, [&] {
    auto& slots = state_.stage(stage).constantBuffers;
    checkSlots(first, count, slots.size());
    if (firstConstants || sizes) checkConstantRanges(count, firstConstants, sizes);
    checkOwners<Buffer>(device(), buffers, count);
    remember(&Context::setConstantBuffers, call, stage, first, count, Array(buffers, count),
             Array(firstConstants, count), Array(sizes, count));
    for (UINT i = 0; i < count; ++i) {
      Buffer* buffer =
          inputBuffer(call, buffers ? buffers[i] : nullptr, D3D11_BIND_CONSTANT_BUFFER, "CONSTANT_BUFFER");
      const UINT start = sizes ? firstConstants[i] : 0;
      const UINT size = sizes ? sizes[i] : core::kMaxConstantBufferVectors;
      ConstantBufferBinding& binding = slots[first + i];
      if (binding.buffer.reset(buffer) || binding.first != start || binding.count != size)
        dirty_ |= tableBit(stage, SlotKind::ConstantBuffer);
      binding.first = start;
      binding.count = size;
    }
  });
}

void Context::getConstantBuffers(Stage stage, UINT first, UINT count, ID3D11Buffer** buffers,
                                 UINT* firstConstants, UINT* sizes) {
  const auto lock = lock_.protect();
  const auto& slots = state_.stage(stage).constantBuffers;
  const ConstantBufferBinding empty;
  for (size_t i = 0; i < count; ++i) {
    const ConstantBufferBinding& binding = first + i < slots.size() ? slots[first + i] : empty;
    if (buffers) binding.buffer.shareTo(&buffers[i]);
    if (firstConstants) firstConstants[i] = binding.first;
    if (sizes) sizes[i] = binding.count;
  }
}

void Context::setShaderResources(const char* call, Stage stage, UINT first, UINT count,
                                 ID3D11ShaderResourceView* const* views) {
  run<com::kNoFloats>(call, [&] {
    StageBindings& bound = state_.stage(stage);
    checkSlots(first, count, bound.resources.size());
    checkOwners<ShaderResourceView>(device(), views, count);
    remember(&Context::setShaderResources, call, stage, first, count, Array(views, count));
    for (UINT i = 0; i < count; ++i) {
      auto* view = static_cast<ShaderResourceView*>(views ? views[i] : nullptr);
      if (view && state_.writes(view->resource(), view->footprint())) {
        if (debugLayer_) debugLayer_->sayResourceIsOutput(call, stage, first + i, *view);
        view = nullptr;
      }
      if (view) bound.resourceEnd = std::max(bound.resourceEnd, first + i + 1);
      if (bound.resources[first + i].reset(view)) dirty_ |= tableBit(stage, SlotKind::ShaderResource);
    }
  });
}

void Context::setSamplers(const char* call, Stage stage, UINT first, UINT count,
                          ID3D11SamplerState* const* samplers) {
  run<com::kNoFloats>(call, [&] {
    auto& slots = state_.stage(stage).samplers;
    checkSlots(first, count, slots.size());
    checkOwners<SamplerState>(device(), samplers, count);
    remember(&Context::setSamplers, call, stage, first, count, Array(samplers, count));
    for (UINT i = 0; i < count; ++i) {
      if (slots[first + i].reset(static_cast<SamplerState*>(samplers ? samplers[i] : nullptr)))
        dirty_ |= tableBit(stage, SlotKind::Sampler);
    }
  });
}

}  // namespace weft::d3d11
