// A graphics pipeline's fixed-function state, as Vulkan takes it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "vulkan/pipeline.h"
#include "vulkan/spirv/stages.h"

namespace weft::vulkan {

/// Throws Error if no draw with the description can work on the GPU.
void checkSupported(const Gpu& gpu, const core::GraphicsPipelineDesc& desc);

/// Whether the vertex shader declares the register that the attribute feeds.
bool isRead(const core::GraphicsPipelineDesc& desc, const core::VertexAttribute& attribute);

/// Whether primitives reach the rasterizer. If not, the VkPipeline has no attachments and no fragment state.
bool rasterizes(const core::GraphicsPipelineDesc& desc, core::Topology topology);

/// Its structures point at one another, so it stays where it is made.
class FixedState {
 public:
  /// Throws Error for what the GPU cannot do.
  FixedState(const Gpu& gpu, const GraphicsPipeline& pipeline, const Variant& variant);
  FixedState(const FixedState&) = delete;
  FixedState& operator=(const FixedState&) = delete;

  /// The part of the state that shaders carry out.
  const spirv::StageOptions& stageOptions() const { return options_; }
  VkGraphicsPipelineCreateInfo createInfo(std::span<const VkPipelineShaderStageCreateInfo> stages,
                                          VkPipelineLayout layout) const;

 private:
  void describeVertices();
  void describeAssembly();
  void describeRasterizer();
  void describeLines();
  void describeSamples();
  void describeDepthStencil();
  void describeTargets(uint32_t count);

  const Gpu& gpu_;
  const core::GraphicsPipelineDesc& desc_;
  const Variant& variant_;
  /// Of the primitives that reach the rasterizer; 0 for patches.
  uint32_t corners_;
  spirv::StageOptions options_;

  std::vector<VkVertexInputBindingDescription> bindings_;
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors_;
  std::vector<VkVertexInputAttributeDescription> attributes_;
  VkPipelineVertexInputDivisorStateCreateInfoEXT divisorState_{};
  VkPipelineVertexInputStateCreateInfo vertices_{};
  VkPipelineInputAssemblyStateCreateInfo assembly_{};
  VkPipelineTessellationStateCreateInfo tessellation_{};
  VkPipelineViewportStateCreateInfo viewports_{};
  VkPipelineRasterizationDepthClipStateCreateInfoEXT depthClip_{};
  VkPipelineRasterizationStateStreamCreateInfoEXT stream_{};
  VkPipelineRasterizationLineStateCreateInfoEXT lines_{};
  VkPipelineRasterizationStateCreateInfo rasterizer_{};
  std::array<VkSampleLocationEXT, core::kMaxSamples> centres_{};
  VkPipelineSampleLocationsStateCreateInfoEXT sampleLocations_{};
  VkPipelineMultisampleStateCreateInfo samples_{};
  VkPipelineDepthStencilStateCreateInfo depthStencil_{};
  std::array<VkPipelineColorBlendAttachmentState, core::kMaxRenderTargets> blends_{};
  VkPipelineColorBlendStateCreateInfo blend_{};
  std::array<VkFormat, core::kMaxRenderTargets> formats_{};
  std::array<VkSampleCountFlagBits, core::kMaxRenderTargets> targetSamples_{};
  VkAttachmentSampleCountInfoNV mixedSamples_{};
  VkPipelineRenderingCreateInfo rendering_{};
  VkPipelineDynamicStateCreateInfo dynamic_{};
};

}  // namespace weft::vulkan
