// All kernels have one layout: two storage buffers, an image, and sixteen words of constants.
#include "vulkan/transfer/kernels.h"

#include <algorithm>
#include <span>

#include "base/bits.h"
#include "core/limits.h"
#include "vulkan/gpu.h"
#include "vulkan/transfer/auto_draw.comp.h"
#include "vulkan/transfer/bits_to_depth.frag.h"
#include "vulkan/transfer/cover.vert.h"
#include "vulkan/transfer/depth_to_bits.frag.h"
#include "vulkan/transfer/limit_dispatches.comp.h"
#include "vulkan/transfer/recode.comp.h"
#include "vulkan/transfer/reduce_1d.frag.h"
#include "vulkan/transfer/reduce_2d.frag.h"
#include "vulkan/transfer/reduce_3d.frag.h"
#include "vulkan/transfer/resolve.frag.h"
#include "vulkan/transfer/sum_queries.comp.h"

namespace weft::vulkan {
namespace {

using Code = std::span<const uint32_t>;
using Constants = std::array<uint32_t, 16>;

/// In the order of Kernel.
constexpr Code kCode[] = {kAutoDrawComp,    kLimitDispatchesComp, kRecodeComp,   kSumQueriesComp,
                          kBitsToDepthFrag, kDepthToBitsFrag,     kReduce1dFrag, kReduce2dFrag,
                          kReduce3dFrag,    kResolveFrag};

constexpr VkShaderStageFlags kStages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
constexpr uint32_t kGroupSize = 64;
constexpr uint32_t kImageBinding = 2;

bool isCompute(Kernel kernel) { return kernel < Kernel::BitsToDepth; }

class Stage {
 public:
  Stage(VkDevice device, VkShaderStageFlagBits stage, Code code) : device_(device) {
    const VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = code.size_bytes(),
                                             .pCode = code.data()};
    info.stage = stage;
    check(vkCreateShaderModule(device, &module, nullptr, &info.module), "vkCreateShaderModule");
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { vkDestroyShaderModule(device_, info.module, nullptr); }

  VkPipelineShaderStageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                          .pName = "main"};

 private:
  VkDevice device_;
};

VkPipeline makeCompute(VkDevice device, VkPipelineLayout layout, Kernel kernel) {
  const Stage stage(device, VK_SHADER_STAGE_COMPUTE_BIT, kCode[static_cast<size_t>(kernel)]);
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage.info, .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  return pipeline;
}

VkPipeline makeGraphics(VkDevice device, VkPipelineLayout layout, Kernel kernel, const Canvas& canvas) {
  const Stage vertex(device, VK_SHADER_STAGE_VERTEX_BIT, kCoverVert);
  const Stage fragment(device, VK_SHADER_STAGE_FRAGMENT_BIT, kCode[static_cast<size_t>(kernel)]);
  const std::array stages = {vertex.info, fragment.info};
  const bool toDepth = kernel == Kernel::BitsToDepth;
  const VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = toDepth ? 0U : 1U,
      .pColorAttachmentFormats = &canvas.format,
      .depthAttachmentFormat = toDepth ? canvas.format : VK_FORMAT_UNDEFINED};
  const VkPipelineVertexInputStateCreateInfo input = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewports = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo raster = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(canvas.sampleCount),
      .sampleShadingEnable = canvas.sampleCount > 1,
      .minSampleShading = 1};
  const VkPipelineDepthStencilStateCreateInfo depth = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = toDepth,
      .depthWriteEnable = toDepth,
      .depthCompareOp = VK_COMPARE_OP_ALWAYS};
  const VkPipelineColorBlendAttachmentState replace = {.colorWriteMask = lowBits(4)};
  const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = rendering.colorAttachmentCount,
      .pAttachments = &replace};
  constexpr std::array kDynamic = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const VkPipelineDynamicStateCreateInfo dynamic = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = kDynamic.size(),
      .pDynamicStates = kDynamic.data()};
  const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .pNext = &rendering,
                                             .stageCount = stages.size(),
                                             .pStages = stages.data(),
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &viewports,
                                             .pRasterizationState = &raster,
                                             .pMultisampleState = &samples,
                                             .pDepthStencilState = &depth,
                                             .pColorBlendState = &blend,
                                             .pDynamicState = &dynamic,
                                             .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  return pipeline;
}

}  // namespace

std::shared_ptr<Kernels> Kernels::of(const Gpu& gpu) {
  struct Registry {
    std::mutex mutex;
    std::map<const Gpu*, std::weak_ptr<Kernels>> entries;
  };
  // Never destroyed, because a program may make a queue while it exits.
  static auto* const registry = new Registry;
  const std::scoped_lock lock(registry->mutex);
  std::weak_ptr<Kernels>& entry = registry->entries[&gpu];
  std::shared_ptr<Kernels> kernels = entry.lock();
  if (kernels == nullptr) entry = kernels = std::make_shared<Kernels>(gpu.handle());
  return kernels;
}

Kernels::~Kernels() {
  for (const auto& [key, pipeline] : pipelines_) vkDestroyPipeline(device_, pipeline, nullptr);
  vkDestroyPipelineLayout(device_, layout_, nullptr);
  vkDestroyDescriptorSetLayout(device_, setLayout_, nullptr);
}

void Kernels::makeLayout() {
  constexpr std::array<VkDescriptorSetLayoutBinding, 3> kBindings = {{
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
      {kImageBinding, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
  }};
  const VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      .bindingCount = kBindings.size(),
      .pBindings = kBindings.data()};
  if (setLayout_ == VK_NULL_HANDLE)
    check(vkCreateDescriptorSetLayout(device_, &set, nullptr, &setLayout_), "vkCreateDescriptorSetLayout");
  const VkPushConstantRange constants = {kStages, 0, sizeof(Constants)};
  const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = 1,
                                           .pSetLayouts = &setLayout_,
                                           .pushConstantRangeCount = 1,
                                           .pPushConstantRanges = &constants};
  check(vkCreatePipelineLayout(device_, &info, nullptr, &layout_), "vkCreatePipelineLayout");
}

void Kernels::bind(Recorder& recorder, Kernel kernel, const Canvas& canvas) {
  recorder.keep(shared_from_this());
  const std::scoped_lock lock(mutex_);
  if (layout_ == VK_NULL_HANDLE) makeLayout();
  VkPipeline& pipeline = pipelines_[{kernel, canvas.format, canvas.sampleCount}];
  if (pipeline == VK_NULL_HANDLE) {
    pipeline = isCompute(kernel) ? makeCompute(device_, layout_, kernel)
                                 : makeGraphics(device_, layout_, kernel, canvas);
  }
  vkCmdBindPipeline(recorder.commands(),
                    isCompute(kernel) ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
                    pipeline);
}

void Kernels::dispatch(Recorder& recorder, Kernel kernel, size_t items, const Scratch& source,
                       const Scratch& destination, Arguments arguments) {
  VkCommandBuffer commands = recorder.commandsAfterBarrier();
  bind(recorder, kernel, {});
  const std::array<VkDescriptorBufferInfo, 2> buffers = {
      {{source.buffer, source.offset, source.size},
       {destination.buffer, destination.offset, destination.size}}};
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
  std::array writes = {write, write};
  for (uint32_t i = 0; i < writes.size(); ++i) {
    writes[i].dstBinding = i;
    writes[i].pBufferInfo = &buffers[i];
  }
  vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, writes.size(),
                            writes.data());
  Constants constants = {static_cast<uint32_t>(items)};
  std::ranges::copy(arguments, constants.begin() + 1);
  vkCmdPushConstants(commands, layout_, kStages, 0, sizeof constants, constants.data());
  const uint32_t groups = divideRoundingUp(items, kGroupSize);
  const uint32_t rows = divideRoundingUp(groups, core::kMaxGroupsPerAxis);
  vkCmdDispatch(commands, divideRoundingUp(groups, rows), rows, 1);
}

void Kernels::draw(Recorder& recorder, Kernel kernel, VkImageView source, const Canvas& canvas,
                   Arguments arguments) {
  VkCommandBuffer commands = recorder.commands();
  bind(recorder, kernel, canvas);
  const VkDescriptorImageInfo image = {.imageView = source, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstBinding = kImageBinding,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                      .pImageInfo = &image};
  vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &write);
  Constants constants = {};
  std::ranges::copy(arguments, constants.begin());
  vkCmdPushConstants(commands, layout_, kStages, 0, sizeof constants, constants.data());

  const VkRect2D area = {.extent = canvas.extent};
  const VkViewport viewport = {.width = static_cast<float>(area.extent.width),
                               .height = static_cast<float>(area.extent.height),
                               .maxDepth = 1};
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &area);

  const bool toDepth = kernel == Kernel::BitsToDepth;
  const VkRenderingAttachmentInfo attachment = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                                .imageView = canvas.view,
                                                .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                     .renderArea = area,
                                     .layerCount = 1,
                                     .colorAttachmentCount = toDepth ? 0U : 1U,
                                     .pColorAttachments = &attachment,
                                     .pDepthAttachment = toDepth ? &attachment : nullptr};
  vkCmdBeginRendering(commands, &rendering);
  vkCmdDraw(commands, 3, 1, 0, 0);
  vkCmdEndRendering(commands);
}

}  // namespace weft::vulkan
