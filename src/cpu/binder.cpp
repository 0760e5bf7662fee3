#include "cpu/binder.h"

#include <algorithm>

#include "pipeline/clipper.h"
#include "pipeline/host_resource.h"

namespace weft::cpu {
namespace {

constexpr std::array<std::byte, 4 * sizeof(float)> kEmptySlot = {};
/// Vertices are projected through this where nothing can be drawn.
constexpr core::Viewport kUnusedViewport = {.width = 1, .height = 1};

template <typename T>
bool same(std::span<const T> a, std::span<const T> b) {
  return a.data() == b.data() && a.size() == b.size();
}

}  // namespace

const GeometryDraw* Binder::bind(const core::Draw& draw, bool counting) {
  const core::DrawState& state = *draw.state;
  const auto& compiled = static_cast<const Pipeline&>(*state.pipeline);
  const core::GraphicsPipelineDesc& desc = compiled.desc();
  const PixelStages::Variant& pixelStages =
      compiled.pixelStages().variant(state.targets->depthStencil, counting);
  const bool alwaysRuns = counting || compiled.writesMemory();
  if (!alwaysRuns && !pixelStages.state.hasEffect()) return nullptr;

  const bool samePipeline = state.pipeline == previous_.pipeline;
  if (!samePipeline || !same(state.viewports, previous_.viewports) ||
      !same(state.scissors, previous_.scissors)) {
    const core::Rect bounds = pipeline::drawBounds(state);
    if (!alwaysRuns && bounds.empty()) return nullptr;
    const core::Viewport& viewport = bounds.empty() ? kUnusedViewport : state.viewports[0];
    geometry_.bounds = raster_.bounds = bounds;
    geometry_.context.viewport = arena_.create(pipeline::viewportTransform(viewport));
    raster_.minDepth = std::min(viewport.minDepth, viewport.maxDepth);
    raster_.maxDepth = std::max(viewport.minDepth, viewport.maxDepth);
  }
  if (!samePipeline || !same(state.vertexBuffers, previous_.vertexBuffers))
    geometry_.context.streams = bindStreams(state);
  stages_.bind(state.bound(), previous_.bound(), shader::Stage::Vertex, compiled.vertexSites(),
               geometry_.context.bindings);
  if (desc.pixelShader) {
    stages_.bind(state.bound(), previous_.bound(), shader::Stage::Pixel, compiled.pixelStages().sites(),
                 raster_.bindings);
  }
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
    stages_.willRead(*state.indexBuffer.range.buffer);
  geometry_.counting = counting;
  const bool rasterizes = pixelStages.state.hasEffect() && !geometry_.bounds.empty();
  geometry_.raster = rasterizes ? arena_.create(raster_) : nullptr;
  return arena_.create(geometry_);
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
    stages_.willRead(*range.buffer);
    const uint32_t size = format::info(source.format).blockBytes;
    streams[i] = {pipeline::hostAddress(range), source.offset, stride,
                  range.size >= size ? range.size - size + 1 : 0, ~0U};
  }
  return streams;
}

}  // namespace weft::cpu
