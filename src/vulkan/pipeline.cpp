// Compiling pipelines, finding the variant that a draw needs, and its viewports.
#include "vulkan/pipeline.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "core/draw_rules.h"
#include "vulkan/gpu.h"
#include "vulkan/layout.h"
#include "vulkan/pipeline_state.h"
#include "vulkan/spirv/stage_patches.h"
#include "vulkan/spirv/stages.h"

namespace weft::vulkan {
namespace {

using shader::Stage;

/// A pipeline's shader modules, which are needed only while it compiles.
class Modules {
 public:
  explicit Modules(VkDevice device) : device_(device) { stages_.reserve(shader::kStageCount); }
  Modules(const Modules&) = delete;
  Modules& operator=(const Modules&) = delete;
  ~Modules() {
    for (const VkPipelineShaderStageCreateInfo& stage : stages_)
      vkDestroyShaderModule(device_, stage.module, nullptr);
  }

  void add(Stage stage, std::span<const uint32_t> code) {
    const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = code.size_bytes(),
                                           .pCode = code.data()};
    VkShaderModule module = VK_NULL_HANDLE;
    check(vkCreateShaderModule(device_, &info, nullptr, &module), "vkCreateShaderModule");
    // Vulkan's stages are bits in the same order.
    stages_.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                       .stage = static_cast<VkShaderStageFlagBits>(1U << static_cast<uint32_t>(stage)),
                       .module = module,
                       .pName = "main"});
  }

  std::span<const VkPipelineShaderStageCreateInfo> stages() const { return stages_; }

 private:
  VkDevice device_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
};

VkPipeline compile(const Gpu& gpu, const GraphicsPipeline& pipeline, const Variant& variant) {
  const FixedState state(gpu, pipeline, variant);
  const spirv::Stages stages(pipeline.desc(), state.stageOptions());
  const Layout& layout = pipeline.vulkanLayout();
  Modules modules(gpu.handle());
  for (const Stage stage : {Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel}) {
    const core::Shader* shader = pipeline.shader(stage);
    if (shader == nullptr || (stage == Stage::Pixel && !stages.options.rasterizes)) continue;
    modules.add(stage,
                spirv::translateStage(stages, shader->program(), layout.slots(stage), spirv::targetOf(gpu)));
  }
  const bool streamsPatches = stages.options.streamedPatchSize != 0;
  if (streamsPatches) modules.add(Stage::Geometry, spirv::streamingGeometryShader(stages));
  if (streamsPatches || spirv::packsPatches(pipeline.desc())) {
    modules.add(Stage::Hull, spirv::packingHullShader(stages));
    modules.add(Stage::Domain, spirv::packingDomainShader(stages));
  }
  const VkGraphicsPipelineCreateInfo info = state.createInfo(modules.stages(), layout.handle());
  VkPipeline handle = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(gpu.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &handle),
        "vkCreateGraphicsPipelines");
  return handle;
}

/// Vulkan cuts only at the index format's own largest value, so 0xFFFF among 32-bit indices stays a vertex.
bool restarts(core::StripCut cut, core::Format indexFormat) {
  switch (cut) {
    case core::StripCut::Disabled: return false;
    case core::StripCut::Ones16: return indexFormat != core::Format::R32Uint;
    case core::StripCut::Ones32: return indexFormat != core::Format::R16Uint;
    case core::StripCut::OnesOfIndexFormat: break;
  }
  return true;
}

}  // namespace

struct GraphicsPipeline::Entry {
  Variant variant;
  VkPipeline handle = VK_NULL_HANDLE;
  const Entry* older = nullptr;
};

GraphicsPipeline::GraphicsPipeline(Gpu& gpu, core::GraphicsPipelineDesc description)
    : core::GraphicsPipeline(std::move(description)),
      gpu_(gpu),
      layout_(std::make_shared<Layout>(gpu, *this)) {
  checkSupported(gpu, desc());
  if (spirv::findRasterized(desc(), shader::SystemValue::ViewportArrayIndex))
    viewportCount_ = core::kMaxViewports;
  choosesLayer_ = spirv::findRasterized(desc(), shader::SystemValue::RenderTargetArrayIndex).has_value();
  for (const core::VertexAttribute& attribute : desc().attributes) {
    if (!isRead(desc(), attribute)) continue;
    const core::VertexSource& source = attribute.source;
    extents_[source.slot] =
        std::max<uint16_t>(extents_[source.slot], source.offset + format::info(source.format).blockBytes);
  }
}

GraphicsPipeline::~GraphicsPipeline() {
  for (std::unique_ptr<const Entry> entry(newest_.load()); entry; entry.reset(entry->older))
    vkDestroyPipeline(gpu_.handle(), entry->handle, nullptr);
}

uint32_t GraphicsPipeline::colorAttachmentCount() const {
  uint32_t count = core::kMaxRenderTargets;
  while (count != 0 && desc().targetFormats[count - 1] == core::Format::Unknown) --count;
  return count;
}

GraphicsPipeline::Compiled GraphicsPipeline::compiled(const core::DrawState& state) const {
  const Variant variant = variantOf(state);
  const Entry* entry = find(variant);
  if (entry == nullptr) {
    const std::lock_guard lock(compiling_);
    entry = find(variant);
    if (entry == nullptr) newest_ = entry = new Entry{variant, compile(gpu_, *this, variant), newest_};
  }
  return {entry->handle, !variant.fixedStrides};
}

Variant GraphicsPipeline::variantOf(const core::DrawState& state) const {
  const core::TargetView& depth = state.targets->depthStencil;
  Variant variant = {.topology = state.topology,
                     .restarts = restarts(desc().stripCut, state.indexBuffer.format),
                     .readOnlyDepth = depth.readOnlyDepth && desc().depthStencil.depthWrite,
                     .readOnlyStencil = depth.readOnlyStencil && desc().depthStencil.stencilTest,
                     .layerCount = choosesLayer_ ? core::layerCount(*state.targets) : 0};
  for (uint32_t slot = 0; slot < vertexSlotCount(); ++slot) {
    if (extents_[slot] == 0) continue;
    const core::VertexBufferView& view = state.vertexBuffers[slot];
    if (view.range.buffer == nullptr) {
      variant.emptySlots |= 1U << slot;
    } else if (view.stride != 0 && view.stride < extents_[slot]) {
      variant.fixedStrides = true;
    }
  }
  for (uint32_t slot = 0; variant.fixedStrides && slot < vertexSlotCount(); ++slot)
    variant.strides[slot] = extents_[slot] != 0 ? state.vertexBuffers[slot].stride : 0;
  return variant;
}

const GraphicsPipeline::Entry* GraphicsPipeline::find(const Variant& variant) const {
  const Entry* entry = newest_;
  while (entry != nullptr && entry->variant != variant) entry = entry->older;
  return entry;
}

ComputePipeline::ComputePipeline(Gpu& gpu, core::ComputePipelineDesc description)
    : core::ComputePipeline(std::move(description)),
      gpu_(gpu),
      layout_(std::make_shared<Layout>(gpu, *this)) {
  Modules modules(gpu.handle());
  modules.add(Stage::Compute, spirv::translateCompute(desc().shader->program(),
                                                      layout_->slots(Stage::Compute), spirv::targetOf(gpu)));
  const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = modules.stages().front(),
                                            .layout = layout_->handle()};
  check(vkCreateComputePipelines(gpu.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &handle_),
        "vkCreateComputePipelines");
}

ComputePipeline::~ComputePipeline() { vkDestroyPipeline(gpu_.handle(), handle_, nullptr); }

void setViewports(VkCommandBuffer commands, const Gpu& gpu, const core::DrawState& state, VkExtent2D area) {
  const uint32_t count = GraphicsPipeline::from(*state.pipeline).viewportCount();
  const auto [widest, highest] = gpu.limits().maxViewportDimensions;
  std::array<VkViewport, core::kMaxViewports> viewports;
  std::array<VkRect2D, core::kMaxViewports> scissors;
  for (uint32_t i = 0; i < count; ++i) {
    const core::Rect bounds =
        core::intersect(core::drawBounds(state, i),
                        {0, 0, static_cast<int32_t>(area.width), static_cast<int32_t>(area.height)});
    if (bounds.empty()) {
      // Vulkan has no viewport without area.
      viewports[i] = {0, 1, 1, -1, 0, 1};
      scissors[i] = {};
      continue;
    }
    const core::Viewport& given = state.viewports[i];
    if (given.width > static_cast<float>(widest) || given.height > static_cast<float>(highest))
      failNotImplemented(fmt::format("viewports larger than {}x{} on this GPU", widest, highest));
    // Vulkan's y points down.
    viewports[i] = {given.left,    given.top + given.height, given.width,
                    -given.height, given.minDepth,           given.maxDepth};
    scissors[i] = {{bounds.left, bounds.top},
                   {static_cast<uint32_t>(bounds.right - bounds.left),
                    static_cast<uint32_t>(bounds.bottom - bounds.top)}};
  }
  vkCmdSetViewportWithCount(commands, count, viewports.data());
  vkCmdSetScissorWithCount(commands, count, scissors.data());
}

}  // namespace weft::vulkan
