// Building pipelines from bound objects.
#include "api/d3d11/pipeline_cache.h"

#include "api/d3d11/debug_layer.h"
#include "shader/program.h"

namespace weft::d3d11 {
namespace {

constexpr size_t kMaxPipelines = 4096;

void addTables(core::BindingLayout& layout, shader::Stage stage, const Shader* shader) {
  constexpr std::pair<SlotKind, core::DescriptorKind> kKinds[] = {
      {SlotKind::ConstantBuffer, core::DescriptorKind::ConstantBuffer},
      {SlotKind::ShaderResource, core::DescriptorKind::ShaderView},
      {SlotKind::Sampler, core::DescriptorKind::Sampler},
      {SlotKind::UnorderedView, core::DescriptorKind::UnorderedView}};
  if (!shader) return;
  for (const auto& [kind, descriptorKind] : kKinds) {
    if (shader->slots(kind).empty()) continue;
    const uint32_t index = tableIndex(stage, kind);
    if (index >= layout.tables.size()) layout.tables.resize(index + 1);
    core::TableLayout& table = layout.tables[index];
    table.visibility = stage;
    for (const uint8_t slot : shader->slots(kind)) {
      table.ranges.push_back({.kind = descriptorKind,
                              .firstRegister = slot,
                              .count = 1,
                              .tableOffset = static_cast<uint32_t>(table.ranges.size())});
    }
  }
}

std::vector<core::VertexAttribute> linkLayout(const InputLayout* layout, const Shader& vertex) {
  try {
    return core::linkInputLayout(layout ? layout->elements() : std::span<const core::InputElement>(),
                                 vertex.core()->program().inputSignature);
  } catch (const Error& error) {
    if (!layout) {
      debug::refuse(debug::kNoInputLayout,
                    "No input layout is set, but the {} has inputs. Call IASetInputLayout. {}",
                    describeChild(vertex), error.what());
    }
    debug::refuse(debug::kLinkageSemantic, "{} Add it to the {}, or set the layout that was made for the {}.",
                  error.what(), describeChild(*layout), describeChild(vertex));
  }
}

core::GraphicsPipelineDesc describe(const PipelineParts& parts) {
  auto bindings = std::make_shared<core::BindingLayout>();
  const auto take = [&](shader::Stage stage) -> std::shared_ptr<const core::Shader> {
    const Shader* shader = parts.shaders[static_cast<size_t>(stage)];
    addTables(*bindings, stage, shader);
    return shader ? shader->core() : nullptr;
  };
  core::GraphicsPipelineDesc desc;
  desc.bindings = bindings;
  desc.vertexShader = take(shader::Stage::Vertex);
  desc.hullShader = take(shader::Stage::Hull);
  desc.domainShader = take(shader::Stage::Domain);
  desc.geometryShader = take(shader::Stage::Geometry);
  desc.pixelShader = take(shader::Stage::Pixel);
  if (const Shader* geometry = parts.shaders[static_cast<size_t>(shader::Stage::Geometry)])
    desc.streamOutput = geometry->streamOutput();
  desc.attributes = linkLayout(parts.inputLayout, *parts.shaders[0]);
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
#pragma GCC unroll 8
  for (const core::Format format : key.targetFormats) hash = hash * kMultiplier + static_cast<size_t>(format);
#pragma GCC unroll 9
  for (const uint64_t object : key.objects) hash = hash * kMultiplier + object;
  return hash;
}

const core::GraphicsPipeline& PipelineCache::find(const PipelineParts& parts) {
  const auto& [vertex, hull, domain, geometry, pixel] = parts.shaders;
  if (!vertex) debug::refuse(debug::kNoVertexShader, "No vertex shader is bound; call VSSetShader.");
  const auto name = [](const auto* object) { return object ? object->hash().low : 0; };
  const Key key = {
      {name(vertex), name(hull), name(domain), name(geometry), name(pixel), name(parts.inputLayout),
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

const core::ComputePipeline& PipelineCache::findCompute(const Shader* shader) {
  if (!shader) failInvalid("No compute shader is bound; call CSSetShader.");
  if (const auto entry = computePipelines_.find(shader->hash()); entry != computePipelines_.end())
    return *entry->second;

  if (computePipelines_.size() >= kMaxPipelines) clear();
  auto bindings = std::make_shared<core::BindingLayout>();
  addTables(*bindings, shader::Stage::Compute, shader);
  return *computePipelines_.emplace(shader->hash(), device_.createComputePipeline({bindings, shader->core()}))
              .first->second;
}

void PipelineCache::clear() {
  for (auto& [key, pipeline] : pipelines_) stream_.retire(std::move(pipeline));
  for (auto& [key, pipeline] : computePipelines_) stream_.retire(std::move(pipeline));
  pipelines_.clear();
  computePipelines_.clear();
}

}  // namespace weft::d3d11
