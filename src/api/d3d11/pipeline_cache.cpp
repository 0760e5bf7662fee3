// Building pipelines from bound objects.
#include "api/d3d11/pipeline_cache.h"

#include "shader/program.h"

namespace weft::d3d11 {
namespace {

constexpr size_t kMaxPipelines = 4096;

void addTables(core::BindingLayout& layout, shader::Stage stage, const Shader* shader) {
  constexpr std::pair<SlotKind, core::DescriptorKind> kKinds[] = {
      {SlotKind::ConstantBuffer, core::DescriptorKind::ConstantBuffer},
      {SlotKind::ShaderResource, core::DescriptorKind::ShaderView},
      {SlotKind::Sampler, core::DescriptorKind::Sampler}};
  if (!shader) return;
  for (const auto& [kind, descriptorKind] : kKinds) {
    core::TableLayout& table = layout.tables[tableIndex(stage, kind)];
    table.visibility = stage;
    for (const uint8_t slot : shader->slots(kind)) {
      table.ranges.push_back({.kind = descriptorKind,
                              .firstRegister = slot,
                              .count = 1,
                              .tableOffset = static_cast<uint32_t>(table.ranges.size())});
    }
  }
}

core::GraphicsPipelineDesc describe(const PipelineParts& parts) {
  auto bindings = std::make_shared<core::BindingLayout>();
  bindings->tables.resize(tableIndex(shader::Stage::Pixel, SlotKind::Sampler) + 1);
  addTables(*bindings, shader::Stage::Vertex, parts.vertexShader);
  addTables(*bindings, shader::Stage::Pixel, parts.pixelShader);

  core::GraphicsPipelineDesc desc;
  desc.bindings = std::move(bindings);
  desc.vertexShader = parts.vertexShader->core();
  if (parts.pixelShader) desc.pixelShader = parts.pixelShader->core();
  const auto elements =
      parts.inputLayout ? parts.inputLayout->elements() : std::span<const core::InputElement>();
  desc.attributes = core::linkInputLayout(elements, desc.vertexShader->program().inputSignature);
  if (parts.rasterizer) desc.rasterizer = parts.rasterizer->core();
  if (parts.depthStencil) desc.depthStencil = parts.depthStencil->core();
  if (parts.readOnlyDepth) desc.depthStencil.depthWrite = false;
  if (parts.readOnlyStencil) desc.depthStencil.stencilWriteMask = 0;
  if (parts.blend) desc.blend = parts.blend->core();
  desc.sampleMask = parts.sampleMask;
  desc.sampleCount = parts.sampleCount;
  desc.targetFormats = parts.targetFormats;
  desc.depthFormat = parts.depthFormat;
  return desc;
}

}  // namespace

size_t PipelineCache::KeyHasher::operator()(const Key& key) const {
  constexpr size_t kMultiplier = 31;  // The objects' words are hashes already.
  size_t hash = key.sampleMask + static_cast<size_t>(key.depthFormat);
  for (const core::Format format : key.targetFormats) hash = hash * kMultiplier + static_cast<size_t>(format);
  for (const uint64_t object : key.objects) hash = hash * kMultiplier + object;
  return hash;
}

const core::GraphicsPipeline& PipelineCache::find(const PipelineParts& parts) {
  if (!parts.vertexShader) failInvalid("No vertex shader is bound; call VSSetShader.");
  const auto name = [](const auto* object) { return object ? object->hash().low : 0; };
  const Key key = {
      {name(parts.vertexShader->core().get()),
       name(parts.pixelShader ? parts.pixelShader->core().get() : nullptr), name(parts.inputLayout),
       name(parts.rasterizer), name(parts.depthStencil), name(parts.blend)},
      parts.targetFormats,
      parts.depthFormat,
      parts.sampleMask,
      parts.sampleCount,
      parts.readOnlyDepth,
      parts.readOnlyStencil};
  if (const auto entry = pipelines_.find(key); entry != pipelines_.end()) return *entry->second;

  if (pipelines_.size() >= kMaxPipelines) clear();
  return *pipelines_.emplace(key, device_.createPipeline(describe(parts))).first->second;
}

void PipelineCache::clear() {
  for (auto& [key, pipeline] : pipelines_) stream_.retire(std::move(pipeline));
  pipelines_.clear();
}

}  // namespace weft::d3d11
