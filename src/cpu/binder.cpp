#include "cpu/binder.h"

#include <algorithm>
#include <utility>

#include "pipeline/clipper.h"
#include "pipeline/descriptor_array.h"
#include "pipeline/host_resource.h"

namespace weft::cpu {
namespace {

constexpr uint32_t kVectorBytes = 4 * sizeof(float);

constexpr std::array<std::byte, kVectorBytes> kEmptySlot = {};

template <typename T>
bool same(std::span<const T> a, std::span<const T> b) {
  return a.data() == b.data() && a.size() == b.size();
}

}  // namespace

Binder::Binder(Arena& arena, uint32_t width, std::function<void(core::Resource&)> willRead)
    : arena_(arena), sampling_(width), willRead_(std::move(willRead)) {}

const GeometryDraw* Binder::bind(const core::Draw& draw) {
  const core::DrawState& state = *draw.state;
  const auto& compiled = static_cast<const Pipeline&>(*state.pipeline);
  const core::GraphicsPipelineDesc& desc = compiled.desc();
  const Pipeline::PixelStages& pixelStages = compiled.pixelStages(state.targets->depthStencil);
  if (pixelStages.state.sampleMask == 0 || pixelStages.state.writtenAttachments == 0) return nullptr;

  const bool samePipeline = state.pipeline == previous_.pipeline;
  if (!samePipeline || !same(state.viewports, previous_.viewports) ||
      !same(state.scissors, previous_.scissors)) {
    const core::Rect bounds = pipeline::drawBounds(state);
    if (bounds.empty()) return nullptr;
    const core::Viewport& viewport = state.viewports[0];
    geometry_.bounds = raster_.bounds = bounds;
    geometry_.context.viewport = arena_.create(pipeline::viewportTransform(viewport));
    raster_.minDepth = std::min(viewport.minDepth, viewport.maxDepth);
    raster_.maxDepth = std::max(viewport.minDepth, viewport.maxDepth);
  }
  if (!samePipeline || !same(state.vertexBuffers, previous_.vertexBuffers))
    geometry_.context.streams = bindStreams(state);
  bindStage(state, shader::Stage::Vertex, desc.vertexShader.get(), geometry_.context.bindings);
  bindStage(state, shader::Stage::Pixel, pixelStages.routine ? desc.pixelShader.get() : nullptr,
            raster_.bindings);
  previous_ = state;

  raster_.blendConstant = state.blendConstant;
  raster_.stencilReference = state.stencilReference;
  raster_.state = &pixelStages.state;
  raster_.routine = pixelStages.routine ? &pixelStages.routine->routine() : nullptr;

  const core::DrawArguments& arguments = draw.arguments;
  geometry_.context.baseVertex =
      arguments.indexed ? static_cast<uint32_t>(arguments.baseVertex) : arguments.first;
  geometry_.context.firstInstance = arguments.firstInstance;
  geometry_.context.flagMask = desc.rasterizer.depthClip ? ~0U : ~(pipeline::kClipNear | pipeline::kClipFar);
  geometry_.routine = &compiled.vertexRoutine().routine();
  geometry_.state = &compiled.geometry();
  geometry_.shape = &pipeline::topologyShape(state.topology);
  geometry_.indexed = arguments.indexed;
  geometry_.indices = arguments.indexed ? pipeline::indexStream(draw) : pipeline::IndexStream();
  if (arguments.indexed && state.indexBuffer.range.buffer != nullptr)
    willRead_(*state.indexBuffer.range.buffer);
  geometry_.raster = arena_.create(raster_);
  return arena_.create(geometry_);
}

void Binder::forget() {
  previous_ = {};
  if (std::exchange(mayReadAnything_, false)) resolver_.endPass();
}

const AttributeStream* Binder::bindStreams(const core::DrawState& state) {
  const std::vector<core::VertexAttribute>& attributes = state.pipeline->desc().attributes;
  auto* streams = arena_.allocate<AttributeStream>(attributes.size());
  for (size_t i = 0; i < attributes.size(); ++i) {
    const core::VertexSource& source = attributes[i].source;
    streams[i] = {.buffer = kEmptySlot.data()};
    if (source.slot >= state.vertexBuffers.size()) continue;
    const auto& [range, stride] = state.vertexBuffers[source.slot];
    if (range.buffer == nullptr) continue;
    willRead_(*range.buffer);
    const uint32_t size = format::info(source.format).blockBytes;
    streams[i] = {pipeline::hostAddress(range), source.offset, stride,
                  range.size >= size ? range.size - size + 1 : 0, ~0U};
  }
  return streams;
}

bool Binder::changed(const core::DrawState& state, std::span<const core::BindingLocation> locations) const {
  if (state.pipeline != previous_.pipeline) return true;
  return std::any_of(locations.begin(), locations.end(), [&](core::BindingLocation location) {
    const core::DescriptorTable now = state.tables[location.table];
    const core::DescriptorTable before = previous_.tables[location.table];
    return now.descriptors != before.descriptors || now.count != before.count;
  });
}

void Binder::bindStage(const core::DrawState& state, shader::Stage stage, const core::Shader* shader,
                       StageBindings& bindings) {
  if (shader == nullptr) return;
  const core::StageLocations& locations = state.pipeline->locations(stage);
  bool arraysChanged = false;
  if (changed(state, locations.constantBuffers)) {
    const auto& declarations = shader->program().constantBuffers;
    auto* buffers = arena_.allocate<ConstantBufferBinding>(declarations.size());
    for (size_t i = 0; i < declarations.size(); ++i) {
      if (declarations[i].count != 1) {
        arraysChanged = true;
        continue;
      }
      buffers[i] = bindConstants(state.descriptor(locations.constantBuffers[i]).constantBuffer(),
                                 declarations[i].vectorCount);
    }
    bindings.constantBuffers = buffers;
  }
  if (changed(state, locations.resources) || changed(state, locations.samplers)) {
    const std::vector<SampleSiteDesc>& descs = static_cast<const Pipeline&>(*state.pipeline).sites(stage);
    const auto element = [&](core::BindingLocation array, uint32_t index) {
      return state.descriptor({array.table, array.offset + index});
    };
    auto* sites = arena_.allocate<texture::SampleSite>(descs.size());
    for (size_t i = 0; i < descs.size(); ++i) {
      const SampleSiteDesc& site = descs[i];
      if (site.indexed) {
        arraysChanged = true;
        continue;
      }
      const core::ShaderView* view =
          element(locations.resources[site.resource], site.resourceElement).shaderView();
      if (view != nullptr) willRead_(view->resource());
      sites[i] = sampling_.bind(
          site.op, view,
          site.sampler ? element(locations.samplers[*site.sampler], site.samplerElement).sampler() : nullptr);
    }
    bindings.sites = sites;
  }
  if (arraysChanged) bindings.indexed = bindArrays(state, shader->program());
}

const IndexedBindings* Binder::bindArrays(const core::DrawState& state, const shader::Program& program) {
  const auto arraysOf = [&](core::DescriptorKind kind, const auto& declarations, const auto& locations) {
    auto* arrays = arena_.allocate<core::DescriptorTable>(declarations.size());
    for (size_t i = 0; i < declarations.size(); ++i)
      arrays[i] = pipeline::descriptorArray(state, locations[i], kind, declarations[i]);
    return arrays;
  };
  mayReadAnything_ = true;
  const core::StageLocations& locations = state.pipeline->locations(program.stage);
  return arena_.create(IndexedBindings{
      .constantBuffers =
          arraysOf(core::DescriptorKind::ConstantBuffer, program.constantBuffers, locations.constantBuffers),
      .resources = arraysOf(core::DescriptorKind::ShaderView, program.resources, locations.resources),
      .samplers = arraysOf(core::DescriptorKind::Sampler, program.samplers, locations.samplers),
      .sites = static_cast<const Pipeline&>(*state.pipeline).sites(program.stage).data(),
      .resolver = &resolver_});
}

/// A buffer that is shorter than the shader declares is read through a copy padded with zeros.
ConstantBufferBinding Binder::bindConstants(const core::BufferRange& range, uint32_t declaredVectors) {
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
