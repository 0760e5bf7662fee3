// The shader stages' bindings.
#include "api/d3d11/context.h"

namespace weft::d3d11 {

void Context::setShader(Stage stage, Shader* shader, UINT instanceCount) {
  if (instanceCount != 0) failNotImplemented("class linkage");
  if (!bindings(stage).shader.reset(shader)) return;
  dirty_ |= kPipeline | tableBit(stage, SlotKind::ConstantBuffer) |
            tableBit(stage, SlotKind::ShaderResource) | tableBit(stage, SlotKind::Sampler);
}

void Context::VSSetShader(ID3D11VertexShader* shader, ID3D11ClassInstance* const*, UINT instanceCount) {
  com::guard(__func__,
             [&] { setShader(Stage::Vertex, unwrap<VertexShader>(device(), shader), instanceCount); });
}

void Context::PSSetShader(ID3D11PixelShader* shader, ID3D11ClassInstance* const*, UINT instanceCount) {
  com::guard(__func__,
             [&] { setShader(Stage::Pixel, unwrap<PixelShader>(device(), shader), instanceCount); });
}

void Context::VSGetShader(ID3D11VertexShader** shader, ID3D11ClassInstance**, UINT* instanceCount) {
  if (shader) *shader = com::share(static_cast<VertexShader*>(bindings(Stage::Vertex).shader.get()));
  if (instanceCount) *instanceCount = 0;
}

void Context::PSGetShader(ID3D11PixelShader** shader, ID3D11ClassInstance**, UINT* instanceCount) {
  if (shader) *shader = com::share(static_cast<PixelShader*>(bindings(Stage::Pixel).shader.get()));
  if (instanceCount) *instanceCount = 0;
}

void Context::setConstantBuffers(const char* call, Stage stage, UINT first, UINT count,
                                 ID3D11Buffer* const* buffers) {
  com::guard(call, [&] {
    auto& slots = bindings(stage).constantBuffers;
    checkSlots(first, count, slots.size());
    for (UINT i = 0; i < count; ++i) {
      Buffer* buffer =
          bindableBuffer(call, buffers ? buffers[i] : nullptr, D3D11_BIND_CONSTANT_BUFFER, "CONSTANT_BUFFER");
      if (slots[first + i].reset(buffer)) dirty_ |= tableBit(stage, SlotKind::ConstantBuffer);
    }
  });
}

void Context::setShaderResources(const char* call, Stage stage, UINT first, UINT count,
                                 ID3D11ShaderResourceView* const* views) {
  com::guard(call, [&] {
    StageBindings& bound = bindings(stage);
    checkSlots(first, count, bound.resources.size());
    for (UINT i = 0; i < count; ++i) {
      auto* view = unwrap<ShaderResourceView>(device(), views ? views[i] : nullptr);
      // Outputs win: what is being written cannot be read.
      if (view && output_.writes(*view)) view = nullptr;
      if (view) bound.resourceEnd = std::max(bound.resourceEnd, first + i + 1);
      if (bound.resources[first + i].reset(view)) dirty_ |= tableBit(stage, SlotKind::ShaderResource);
    }
  });
}

void Context::setSamplers(const char* call, Stage stage, UINT first, UINT count,
                          ID3D11SamplerState* const* samplers) {
  com::guard(call, [&] {
    auto& slots = bindings(stage).samplers;
    checkSlots(first, count, slots.size());
    for (UINT i = 0; i < count; ++i) {
      if (slots[first + i].reset(unwrap<SamplerState>(device(), samplers ? samplers[i] : nullptr)))
        dirty_ |= tableBit(stage, SlotKind::Sampler);
    }
  });
}

void Context::unbindWrittenResources() {
  for (size_t stage = 0; stage < stages_.size(); ++stage) {
    for (Held<ShaderResourceView>& view :
         std::span(stages_[stage].resources).first(stages_[stage].resourceEnd)) {
      if (!view || !output_.writes(*view)) continue;
      view.reset();
      dirty_ |= tableBit(static_cast<Stage>(stage), SlotKind::ShaderResource);
    }
  }
}

}  // namespace weft::d3d11
