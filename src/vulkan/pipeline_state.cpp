// From Direct3D's fixed-function state to Vulkan's.
#include "vulkan/pipeline_state.h"

#include <algorithm>

#include "base/error.h"
#include "core/draw_rules.h"
#include "vulkan/formats.h"
#include "vulkan/gpu.h"
#include "vulkan/spirv/stage_patches.h"

namespace weft::vulkan {
namespace {

using core::BlendFactor;
using core::Topology;
using shader::RegisterType;

/// The stride is last, since not every pipeline has it.
constexpr std::array kDynamicStates = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                       VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, VK_DYNAMIC_STATE_BLEND_CONSTANTS,
                                       VK_DYNAMIC_STATE_STENCIL_REFERENCE,
                                       VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE};
constexpr float kQuadrilateralLineWidth = 1.4F;  // §3.4.5

/// Vulkan has patches only for tessellation, so others go as a list with as many vertices in each primitive.
VkPrimitiveTopology untessellatedTopology(const core::GraphicsPipelineDesc& desc, uint32_t points) {
  if (!desc.geometryShader && desc.streamOutput.elements.empty()) return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  if (points == 1) return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  if (points == 2) return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  if (points == 3) return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  return points == 4 ? VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY
                     : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
}

VkPrimitiveTopology topologyOf(const core::GraphicsPipelineDesc& desc, Topology topology) {
  switch (topology) {
    case Topology::PointList: return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    case Topology::LineList: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    case Topology::LineStrip: return VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
    case Topology::TriangleList: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    case Topology::TriangleStrip: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    case Topology::LineListAdjacency: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
    case Topology::LineStripAdjacency: return VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY;
    case Topology::TriangleListAdjacency: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
    case Topology::TriangleStripAdjacency: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
    default:
      return desc.hullShader || spirv::packsPatches(desc) || spirv::streamedPatchSize(desc, topology) != 0
                 ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                 : untessellatedTopology(desc, core::controlPointCount(topology));
  }
}

bool isStrip(Topology topology) {
  return topology == Topology::LineStrip || topology == Topology::TriangleStrip ||
         topology == Topology::LineStripAdjacency || topology == Topology::TriangleStripAdjacency;
}

uint32_t rasterizedCorners(const core::GraphicsPipelineDesc& desc, Topology topology) {
  if (desc.geometryShader) {
    topology = static_cast<Topology>(desc.geometryShader->program().geometry.streams.front().topology);
  } else if (desc.hullShader) {
    // The tessellator's primitives are points, lines, and triangles of either winding, in that order.
    return std::min(desc.hullShader->program().tessellation.outputPrimitive, 3U);
  }
  switch (topology) {
    case Topology::PointList: return 1;
    case Topology::LineList:
    case Topology::LineStrip:
    case Topology::LineListAdjacency:
    case Topology::LineStripAdjacency: return 2;
    default: return core::controlPointCount(topology) == 0 ? 3 : 0;
  }
}

bool hasRasterizedStream(const core::GraphicsPipelineDesc& desc) {
  if (!desc.geometryShader) return desc.streamOutput.rasterizedStream == 0U;
  return std::ranges::any_of(desc.geometryShader->program().geometry.streams, [&](const auto& stream) {
    return stream.index == desc.streamOutput.rasterizedStream;
  });
}

bool writesTarget(const core::GraphicsPipelineDesc& desc, uint32_t slot) {
  return desc.pixelShader && core::writesTarget(desc.pixelShader->program(), slot);
}

/// UNORM depth's unit of bias may be up to two steps in Vulkan, and is one in Direct3D (§15.10).
float biasUnitsPerStep(const Gpu& gpu, Format depthFormat) {
  const VkFormat stored = gpu.formats().target(depthFormat).format;
  const bool isUnorm = stored == VK_FORMAT_D16_UNORM || stored == VK_FORMAT_D24_UNORM_S8_UINT;
  return isUnorm && gpu.abilities().driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY ? 0.5F : 1;
}

// These enumerations have Direct3D's order, but count from 0.
template <typename To, typename From>
To fromOne(From value) {
  return static_cast<To>(static_cast<uint32_t>(value) - 1);
}

VkStencilOpState stencilState(const core::DepthStencilState& state, const core::StencilFace& face,
                              bool readOnly) {
  const auto op = [readOnly](core::StencilOp each) {
    return readOnly ? VK_STENCIL_OP_KEEP : fromOne<VkStencilOp>(each);
  };
  return {.failOp = op(face.fail),
          .passOp = op(face.pass),
          .depthFailOp = op(face.depthFail),
          .compareOp = fromOne<VkCompareOp>(face.comparison),
          .compareMask = state.stencilReadMask,
          .writeMask = readOnly ? 0U : state.stencilWriteMask};
}

/// `staleAlpha` is for a target that stores an alpha where its format has none, which counts as 1.
VkBlendFactor blendFactor(BlendFactor factor, bool staleAlpha) {
  switch (factor) {
    case BlendFactor::Zero: return VK_BLEND_FACTOR_ZERO;
    case BlendFactor::One: break;
    case BlendFactor::SrcColor: return VK_BLEND_FACTOR_SRC_COLOR;
    case BlendFactor::InvSrcColor: return VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR;
    case BlendFactor::SrcAlpha: return VK_BLEND_FACTOR_SRC_ALPHA;
    case BlendFactor::InvSrcAlpha: return VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    case BlendFactor::DestAlpha: return staleAlpha ? VK_BLEND_FACTOR_ONE : VK_BLEND_FACTOR_DST_ALPHA;
    case BlendFactor::InvDestAlpha:
      return staleAlpha ? VK_BLEND_FACTOR_ZERO : VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA;
    case BlendFactor::DestColor: return VK_BLEND_FACTOR_DST_COLOR;
    case BlendFactor::InvDestColor: return VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR;
    case BlendFactor::SrcAlphaSaturate:
      return staleAlpha ? VK_BLEND_FACTOR_ZERO : VK_BLEND_FACTOR_SRC_ALPHA_SATURATE;
    case BlendFactor::Constant: return VK_BLEND_FACTOR_CONSTANT_COLOR;
    case BlendFactor::InvConstant: return VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR;
    case BlendFactor::Src1Color: return VK_BLEND_FACTOR_SRC1_COLOR;
    case BlendFactor::InvSrc1Color: return VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR;
    case BlendFactor::Src1Alpha: return VK_BLEND_FACTOR_SRC1_ALPHA;
    case BlendFactor::InvSrc1Alpha: return VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA;
  }
  return VK_BLEND_FACTOR_ONE;
}

bool usesSecondSource(const core::TargetBlend& blend) {
  return blend.enable && std::max({blend.color.source, blend.color.destination, blend.alpha.source,
                                   blend.alpha.destination}) >= BlendFactor::Src1Color;
}

VkPipelineColorBlendAttachmentState blendState(const core::TargetBlend& blend, Format format,
                                               const TargetFormat& target) {
  const bool staleAlpha = (target.channels & VK_COLOR_COMPONENT_A_BIT) == 0 &&
                          (target.substitute || format::info(format).family == Format::B8G8R8X8Typeless);
  return {.blendEnable = blend.enable,
          .srcColorBlendFactor = blendFactor(blend.color.source, staleAlpha),
          .dstColorBlendFactor = blendFactor(blend.color.destination, staleAlpha),
          .colorBlendOp = fromOne<VkBlendOp>(blend.color.op),
          .srcAlphaBlendFactor = blendFactor(blend.alpha.source, staleAlpha),
          .dstAlphaBlendFactor = blendFactor(blend.alpha.destination, staleAlpha),
          .alphaBlendOp = fromOne<VkBlendOp>(blend.alpha.op),
          // Masking a channel that is not stored could cost a read of the target.
          .colorWriteMask =
              staleAlpha || target.substitute ? blend.writeMask & target.channels : blend.writeMask};
}

VkLogicOp logicOp(core::LogicOp op) {
  constexpr std::array kOps = {
      VK_LOGIC_OP_CLEAR,       VK_LOGIC_OP_SET,          VK_LOGIC_OP_COPY,       VK_LOGIC_OP_COPY_INVERTED,
      VK_LOGIC_OP_NO_OP,       VK_LOGIC_OP_INVERT,       VK_LOGIC_OP_AND,        VK_LOGIC_OP_NAND,
      VK_LOGIC_OP_OR,          VK_LOGIC_OP_NOR,          VK_LOGIC_OP_XOR,        VK_LOGIC_OP_EQUIVALENT,
      VK_LOGIC_OP_AND_REVERSE, VK_LOGIC_OP_AND_INVERTED, VK_LOGIC_OP_OR_REVERSE, VK_LOGIC_OP_OR_INVERTED};
  return kOps[static_cast<size_t>(op)];
}

void checkSamples(const Gpu& gpu, const core::GraphicsPipelineDesc& desc) {
  const Abilities& abilities = gpu.abilities();
  const uint32_t count = desc.rasterSampleCount();
  const bool differs = core::hasTargets(desc) && count != desc.sampleCount;
  if ((differs || !core::hasTargets(desc)) &&
      (gpu.limits().framebufferNoAttachmentsSampleCounts & count) == 0)
    failNotImplemented(fmt::format("rasterizing with {} samples on this GPU", count));
  if (differs &&
      !(count == 1 ? (abilities.sampleLocationCounts & desc.sampleCount) != 0 : abilities.mixedSamples)) {
    failNotImplemented(
        fmt::format("a ForcedSampleCount of {} for render targets with a sample count of {} on this GPU",
                    count, desc.sampleCount));
  }
}

/// Vulkan has one operation for all targets.
core::LogicOp commonLogicOp(const core::GraphicsPipelineDesc& desc) {
  std::optional<core::LogicOp> common;
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    if (desc.targetFormats[slot] == Format::Unknown) continue;
    if (common.value_or(desc.blend.targets[slot].logicOp) != desc.blend.targets[slot].logicOp)
      failNotImplemented("render targets with different logic operations on a GPU");
    common = desc.blend.targets[slot].logicOp;
  }
  return common.value_or(core::LogicOp::Copy);
}

}  // namespace

void checkSupported(const Gpu& gpu, const core::GraphicsPipelineDesc& desc) {
  const Abilities& abilities = gpu.abilities();
  for (const core::VertexAttribute& attribute : desc.attributes) {
    const core::VertexSource& source = attribute.source;
    if ((gpu.formats().features(exactFormat(source.format)).buffer & VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT) ==
        0)
      failNotImplemented(fmt::format("vertex elements of {} on this GPU", format::info(source.format).name));
    if (source.stepRate > std::max(abilities.maxVertexAttribDivisor, 1U))
      failNotImplemented(fmt::format("an instance step rate of {} on this GPU", source.stepRate));
  }
  if (hasRasterizedStream(desc) && desc.streamOutput.rasterizedStream != 0U &&
      abilities.transformFeedback.transformFeedbackRasterizationStreamSelect == VK_FALSE)
    failNotImplemented("rasterizing a stream other than the first on this GPU");
  for (uint32_t slot = 0; slot < core::kMaxRenderTargets; ++slot) {
    const Format format = desc.targetFormats[slot];
    if (desc.blend.targets[slot].enable && !gpu.formats().canBlend(format))
      failNotImplemented(fmt::format("blending into {} on this GPU", format::info(format).name));
  }
  if (commonLogicOp(desc) != core::LogicOp::Copy && !abilities.logicOp)
    failNotImplemented("logic operations on this GPU");
  checkSamples(gpu, desc);
}

bool isRead(const core::GraphicsPipelineDesc& desc, const core::VertexAttribute& attribute) {
  return std::ranges::count(desc.vertexShader->program().inputs, attribute.inputRegister,
                            &shader::IoDeclaration::reg) != 0;
}

// Patches can be streamed out, but not rasterized (§11.8.1).
bool rasterizes(const core::GraphicsPipelineDesc& desc, core::Topology topology) {
  return rasterizedCorners(desc, topology) != 0 && hasRasterizedStream(desc);
}

FixedState::FixedState(const Gpu& gpu, const GraphicsPipeline& pipeline, const Variant& variant)
    : gpu_(gpu),
      desc_(pipeline.desc()),
      variant_(variant),
      corners_(rasterizedCorners(desc_, variant.topology)) {
  options_.layerCount = variant.layerCount;
  options_.streamedPatchSize = spirv::streamedPatchSize(desc_, variant.topology);
  options_.maxGeometryInputs = gpu.limits().maxGeometryInputComponents;
  options_.maxGeometryOutputs = gpu.limits().maxGeometryTotalOutputComponents;
  options_.rasterizes = rasterizes(desc_, variant.topology);
  describeVertices();
  describeAssembly();
  describeTargets(pipeline.colorAttachmentCount());
  describeSamples();
  describeRasterizer();
  describeDepthStencil();
  if (!options_.rasterizes) {
    rendering_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
    blend_.attachmentCount = 0;
  }
  viewports_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
  dynamic_ = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = static_cast<uint32_t>(kDynamicStates.size() - (variant.fixedStrides ? 1 : 0)),
      .pDynamicStates = kDynamicStates.data()};
}

VkGraphicsPipelineCreateInfo FixedState::createInfo(std::span<const VkPipelineShaderStageCreateInfo> stages,
                                                    VkPipelineLayout layout) const {
  return {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &rendering_,
      .stageCount = static_cast<uint32_t>(stages.size()),
      .pStages = stages.data(),
      .pVertexInputState = &vertices_,
      .pInputAssemblyState = &assembly_,
      .pTessellationState = assembly_.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST ? &tessellation_ : nullptr,
      .pViewportState = &viewports_,
      .pRasterizationState = &rasterizer_,
      .pMultisampleState = &samples_,
      .pDepthStencilState = &depthStencil_,
      .pColorBlendState = &blend_,
      .pDynamicState = &dynamic_,
      .layout = layout};
}

/// An empty slot is left out: it gives an alpha of 0 (§8.20), where Vulkan's would give 1.
void FixedState::describeVertices() {
  for (const core::VertexAttribute& attribute : desc_.attributes) {
    const core::VertexSource& source = attribute.source;
    if ((variant_.emptySlots >> source.slot & 1) != 0 || !isRead(desc_, attribute)) continue;
    options_.fedRegisters |= 1U << attribute.inputRegister;
    attributes_.push_back({attribute.inputRegister, source.slot, exactFormat(source.format), source.offset});
    if (std::ranges::count(bindings_, source.slot, &VkVertexInputBindingDescription::binding) != 0) continue;
    bindings_.push_back({source.slot, variant_.strides[source.slot],
                         source.perInstance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
    if (source.perInstance && source.stepRate != 1) divisors_.push_back({source.slot, source.stepRate});
  }
  divisorState_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
                   .vertexBindingDivisorCount = static_cast<uint32_t>(divisors_.size()),
                   .pVertexBindingDivisors = divisors_.data()};
  vertices_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
               .pNext = divisors_.empty() ? nullptr : &divisorState_,
               .vertexBindingDescriptionCount = static_cast<uint32_t>(bindings_.size()),
               .pVertexBindingDescriptions = bindings_.data(),
               .vertexAttributeDescriptionCount = static_cast<uint32_t>(attributes_.size()),
               .pVertexAttributeDescriptions = attributes_.data()};
}

void FixedState::describeAssembly() {
  assembly_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
               .topology = topologyOf(desc_, variant_.topology),
               .primitiveRestartEnable =
                   variant_.restarts && (isStrip(variant_.topology) || gpu_.abilities().listRestart)};
  tessellation_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                   .patchControlPoints = core::controlPointCount(variant_.topology)};
  options_.makesPoints =
      corners_ == 1 || (corners_ == 0 && assembly_.topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
}

/// Viewports are upside down, which makes the framebuffer's coordinates Direct3D's, and so its windings too.
/// Vulkan's leading vertex is the first already.
void FixedState::describeRasterizer() {
  const core::RasterizerState& state = desc_.rasterizer;
  const bool isBiased = corners_ == 3 && (state.depthBias != 0 || state.slopeScaledDepthBias != 0);
  const bool isWireframe = corners_ == 3 && state.fill == core::FillMode::Wireframe;
  rasterizer_ = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .depthClampEnable = VK_TRUE,  // §17.9
      .rasterizerDiscardEnable = !options_.rasterizes,
      .polygonMode = isWireframe ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
      .cullMode = fromOne<VkCullModeFlags>(state.cull),
      .frontFace = state.frontCounterClockwise ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE,
      .depthBiasEnable = isBiased,
      .depthBiasConstantFactor =
          static_cast<float>(state.depthBias) * biasUnitsPerStep(gpu_, desc_.depthFormat),
      .depthBiasClamp = state.depthBiasClamp,
      .depthBiasSlopeFactor = state.slopeScaledDepthBias,
      .lineWidth = 1};
  depthClip_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
                .depthClipEnable = state.depthClip};
  chain(rasterizer_, depthClip_);
  if (options_.rasterizes && desc_.streamOutput.rasterizedStream != 0U) {
    stream_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT,
               .rasterizationStream = desc_.streamOutput.rasterizedStream.value_or(0)};
    chain(rasterizer_, stream_);
  }
  if (corners_ == 2 || isWireframe) describeLines();
}

/// §15.14.1. A GPU that lacks a kind of line draws its default kind.
void FixedState::describeLines() {
  const Abilities& abilities = gpu_.abilities();
  lines_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
  if (desc_.rasterizer.multisample) {
    if (abilities.wideLines) rasterizer_.lineWidth = kQuadrilateralLineWidth;
    if (abilities.rectangularLines) lines_.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT;
  } else if (!options_.alphaToCoverage) {
    // Vulkan allows these two kinds neither that nor the setting for sample shading, which shaders imply.
    samples_.sampleShadingEnable = VK_FALSE;
    if (desc_.rasterizer.antialiasedLines && abilities.smoothLines) {
      lines_.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH_EXT;
    } else if (abilities.bresenhamLines) {
      lines_.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
    }
  }
  if (lines_.lineRasterizationMode != VK_LINE_RASTERIZATION_MODE_DEFAULT_EXT) chain(rasterizer_, lines_);
}

void FixedState::describeSamples() {
  const uint32_t rasterCount = desc_.rasterSampleCount();
  const bool differs = core::hasTargets(desc_) && rasterCount != desc_.sampleCount;
  // The mask is of the targets' samples, and without any has no effect (§3.5.6.4).
  options_.sampleMask = core::hasTargets(desc_) ? desc_.sampleMask : ~0U;
  if (differs && rasterCount > 1) options_.sampleMask = (desc_.sampleMask & 1) != 0 ? ~0U : 0;
  // §17.18
  options_.alphaToCoverage = desc_.blend.alphaToCoverage && writesTarget(desc_, 0) &&
                             !desc_.pixelShader->program().hasOutput(RegisterType::OutputCoverageMask);
  samples_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
              .rasterizationSamples = static_cast<VkSampleCountFlagBits>(
                  differs ? std::max(rasterCount, desc_.sampleCount) : rasterCount),
              .sampleShadingEnable = core::shadesPerSample(desc_),
              .minSampleShading = core::shadesPerSample(desc_) ? 1.0F : 0,
              .pSampleMask = &options_.sampleMask,
              .alphaToCoverageEnable = options_.alphaToCoverage};
  if (differs && rasterCount == 1) {
    // All of the targets' samples follow the pixel's centre (§3.5.6.2).
    centres_.fill({0.5F, 0.5F});
    sampleLocations_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT,
                        .sampleLocationsEnable = VK_TRUE,
                        .sampleLocationsInfo = {.sType = VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT,
                                                .sampleLocationsPerPixel = samples_.rasterizationSamples,
                                                .sampleLocationGridSize = {1, 1},
                                                .sampleLocationsCount = desc_.sampleCount,
                                                .pSampleLocations = centres_.data()}};
    chain(samples_, sampleLocations_);
  } else if (differs) {
    targetSamples_.fill(VK_SAMPLE_COUNT_1_BIT);
    mixedSamples_ = {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_NV,
                     .colorAttachmentCount = rendering_.colorAttachmentCount,
                     .pColorAttachmentSamples = targetSamples_.data(),
                     .depthStencilAttachmentSamples = samples_.rasterizationSamples};
    chain(rendering_, mixedSamples_);
  }
}

void FixedState::describeDepthStencil() {
  const core::DepthStencilState& state = desc_.depthStencil;
  depthStencil_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                   .depthTestEnable = state.depthTest,
                   .depthWriteEnable = state.depthWrite && !variant_.readOnlyDepth,
                   .depthCompareOp = fromOne<VkCompareOp>(state.depthComparison),
                   .stencilTestEnable = state.stencilTest,
                   .front = stencilState(state, state.front, variant_.readOnlyStencil),
                   .back = stencilState(state, state.back, variant_.readOnlyStencil)};
}

/// A target whose register the shader does not declare is left alone (§16.9.1). So is any but the first when
/// the second output is a blend factor (§17.6).
void FixedState::describeTargets(uint32_t count) {
  options_.dualSource = count != 0 && desc_.targetFormats[0] != Format::Unknown && writesTarget(desc_, 0) &&
                        usesSecondSource(desc_.blend.targets[0]);
  for (uint32_t slot = 0; slot < count; ++slot) {
    const Format format = desc_.targetFormats[slot];
    const TargetFormat target = gpu_.formats().target(format);
    formats_[slot] = target.format;
    const core::TargetBlend& blend = desc_.blend.targets[slot];
    if (format == Format::Unknown || !writesTarget(desc_, slot) ||
        (slot != 0 && (options_.dualSource || usesSecondSource(blend))))
      continue;
    options_.writtenTargets |= 1U << slot;
    blends_[slot] = blendState(blend, format, target);
  }
  const core::LogicOp op = commonLogicOp(desc_);
  blend_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .logicOpEnable = op != core::LogicOp::Copy,
            .logicOp = logicOp(op),
            .attachmentCount = count,
            .pAttachments = blends_.data()};
  const format::FormatInfo& depth = format::info(desc_.depthFormat);
  const VkFormat depthFormat = gpu_.formats().target(desc_.depthFormat).format;
  rendering_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                .colorAttachmentCount = count,
                .pColorAttachmentFormats = formats_.data(),
                .depthAttachmentFormat = depth.hasDepth ? depthFormat : VK_FORMAT_UNDEFINED,
                .stencilAttachmentFormat = depth.hasStencil ? depthFormat : VK_FORMAT_UNDEFINED};
}

}  // namespace weft::vulkan
