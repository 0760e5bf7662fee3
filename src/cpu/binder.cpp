#include "cpu/binder.h"

#include <algorithm>

#include "base/prefetch.h"
#include "core/draw_rules.h"
#include "core/state_changes.h"
#include "pipeline/clipper.h"
#include "pipeline/host_resource.h"

namespace weft::cpu {
namespace {

constexpr std::array<std::byte, 4 * sizeof(float)> kEmptySlot = {};
/// Vertices are projected through this where nothing can be drawn.
constexpr core::Viewport kUnusedViewport = {.width = 1, .height = 1};

core::Rect enclose(const core::Rect& a, const core::Rect& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

StreamTargets streamTargets(std::span<const core::StreamOutputView> views) {
  StreamTargets targets;
  for (size_t slot = 0; slot < views.size(); ++slot) {
    const auto& [range, filled] = views[slot];
    if (range.buffer != nullptr)
      targets[slot] = {pipeline::hostAddress(range), range.size, pipeline::hostAddress(filled)};
  }
  return targets;
}

}  // namespace

const GeometryDraw* Binder::bind(const core::Draw& draw, bool counting) {
  const core::DrawState& state = *draw.state;
  const auto& compiled = static_cast<const Pipeline&>(*state.pipeline);
  prefetchLaterRecord<Intent::Read>(&state);
  fixedStateChanged_ = counting != geometry_.counting || !core::sameFixedState(state, previous_) ||
                       state.indexBuffer != previous_.indexBuffer;
  if (fixedStateChanged_ && !bindFixedState(state, counting)) {
    forget();
    return nullptr;
  }

  stages_.bind(state.bound(), previous_.bound(), shader::Stage::Vertex,
               compiled.stage(shader::Stage::Vertex).sites, geometry_.context.bindings);
  geometry_.staged = compiled.staged() != nullptr ? bindStaged(state, compiled) : nullptr;
  if (compiled.desc().pixelShader) {
    stages_.bind(state.bound(), previous_.bound(), shader::Stage::Pixel, compiled.pixelStages().sites(),
                 raster_.bindings);
  }
  bindArguments(draw);
  if (fixedStateChanged_) previous_ = state;
  previous_.tables = state.tables;

  GeometryDraw* bound = arena_.create(geometry_);
  prefetchLaterRecord<Intent::Write>(bound);
  bound->raster = rasterizes_ ? rasterDraw(areas_[0]) : nullptr;
  bound->viewports = compiled.geometry().linkage.viewportWord ? viewportDraws() : nullptr;
  return bound;
}

/// False if a draw can change and count nothing.
bool Binder::bindFixedState(const core::DrawState& state, bool counting) {
  const auto& compiled = static_cast<const Pipeline&>(*state.pipeline);
  const core::GraphicsPipelineDesc& desc = compiled.desc();
  const PixelStages::Variant& pixelStages =
      compiled.pixelStages().variant(state.targets->depthStencil, counting);
  const bool alwaysRuns = counting || compiled.writesMemory();
  if (!alwaysRuns && !pixelStages.state.hasEffect()) return false;

  const RasterLinkage& linkage = compiled.geometry().linkage;
  const bool samePipeline = state.pipeline == previous_.pipeline;
  if (!samePipeline || !core::identical(state.viewports, previous_.viewports) ||
      !core::identical(state.scissors, previous_.scissors)) {
    bindViewports(state, linkage.viewportWord ? core::kMaxViewports : 1);
  }
  if (!alwaysRuns && bounds_.empty()) return false;
  if (!samePipeline || !core::identical(state.vertexBuffers, previous_.vertexBuffers))
    geometry_.context.streams = bindStreams(state);

  raster_.blendConstant = state.blendConstant;
  raster_.stencilReference = state.stencilReference;
  raster_.state = &pixelStages.state;
  raster_.routine = pixelStages.routine ? &pixelStages.routine->routine() : nullptr;

  // Patches can be streamed out, but not rasterized (§11.8.1).
  const bool takesPrimitives = desc.hullShader || desc.geometryShader;
  const bool patches = core::controlPointCount(state.topology) != 0;
  geometry_.topology = state.topology;
  geometry_.shape = &pipeline::topologyShape(state.topology);
  // A whole primitive has its adjacent vertices, or all its control points.
  geometry_.corners = takesPrimitives || patches ? geometry_.shape->span : geometry_.shape->corners;
  geometry_.listsCorners = compiled.staged() != nullptr || patches;
  geometry_.reachesClipper = desc.streamOutput.rasterizedStream && (takesPrimitives || !patches);
  geometry_.context.flagMask = desc.rasterizer.depthClip ? ~0U : ~(pipeline::kClipNear | pipeline::kClipFar);
  geometry_.routine = &compiled.stage(shader::Stage::Vertex).routine->routine();
  geometry_.state = &compiled.geometry();
  geometry_.counting = counting;
  geometry_.layers = linkage.layerWord ? core::layerCount(*state.targets) : 1;
  geometry_.bounds = geometry_.reachesClipper ? bounds_ : core::Rect();
  rasterizes_ = pixelStages.state.hasEffect() && !geometry_.bounds.empty();
  return true;
}

void Binder::bindViewports(const core::DrawState& state, uint32_t count) {
  auto* transforms = arena_.allocate<pipeline::ViewportTransform>(count);
  geometry_.context.viewports = transforms;
  bounds_ = {};
  for (uint32_t i = 0; i < count; ++i) {
    const core::Rect bounds = core::drawBounds(state, i);
    const core::Viewport& viewport = bounds.empty() ? kUnusedViewport : state.viewports[i];
    transforms[i] = pipeline::viewportTransform(viewport);
    areas_[i] = {bounds, std::min(viewport.minDepth, viewport.maxDepth),
                 std::max(viewport.minDepth, viewport.maxDepth)};
    bounds_ = enclose(bounds_, bounds);
  }
}

const RasterDraw* Binder::rasterDraw(const Area& area) {
  RasterDraw* draw = arena_.create(raster_);
  draw->bounds = area.bounds;
  draw->minDepth = area.minDepth;
  draw->maxDepth = area.maxDepth;
  return draw;
}

const ViewportDraw* Binder::viewportDraws() {
  auto* draws = arena_.allocate<ViewportDraw>(areas_.size());
  for (size_t i = 0; i < areas_.size(); ++i)
    draws[i] = {areas_[i].bounds, areas_[i].bounds.empty() ? nullptr : rasterDraw(areas_[i])};
  return draws;
}

void Binder::bindArguments(const core::Draw& draw) {
  const core::DrawState& state = *draw.state;
  const core::DrawArguments& arguments = draw.arguments;
  geometry_.context.baseVertex =
      arguments.indexed ? static_cast<uint32_t>(arguments.baseVertex) : arguments.first;
  geometry_.context.firstInstance = arguments.firstInstance;
  if (!fixedStateChanged_ && arguments.indexed == geometry_.indexed && arguments.first == first_ &&
      arguments.count == count_)
    return;
  first_ = arguments.first;
  count_ = arguments.count;
  geometry_.indexed = arguments.indexed;
  geometry_.indices = arguments.indexed ? pipeline::indexStream(draw) : pipeline::IndexStream();
  if (arguments.indexed && state.indexBuffer.range.buffer != nullptr)
    stages_.willRead(*state.indexBuffer.range.buffer);
}

const StagedDraw* Binder::bindStaged(const core::DrawState& state, const Pipeline& compiled) {
  const auto bindStage = [&](shader::Stage stage, BoundStage& bound) {
    if (compiled.shader(stage) == nullptr) return;
    stages_.bind(state.bound(), previous_.bound(), stage, compiled.stage(stage).sites, bound.bindings);
    bound.routine = &compiled.stage(stage).routine->routine();
  };
  bindStage(shader::Stage::Hull, staged_.hull);
  bindStage(shader::Stage::Domain, staged_.domain);
  bindStage(shader::Stage::Geometry, staged_.geometry);
  staged_.state = compiled.staged();
  staged_.projection = compiled.projection() != nullptr ? &compiled.projection()->routine() : nullptr;
  staged_.streamTargets = streamTargets(state.streamOutputs);
  return arena_.create(staged_);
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
