// The format table's capabilities as Direct3D's bits.
#include "api/com/format_support.h"

#include <d3d11.h>

#include <utility>

#include "core/multisample.h"
#include "format/unordered.h"

namespace weft::com {

uint32_t formatSupport(const format::FormatInfo& info) {
  using format::Capability;
  constexpr UINT kAnyTexture = D3D11_FORMAT_SUPPORT_MIP | D3D11_FORMAT_SUPPORT_CPU_LOCKABLE;
  constexpr std::pair<Capability, UINT> kBits[] = {
      {Capability::VertexBuffer, D3D11_FORMAT_SUPPORT_IA_VERTEX_BUFFER},
      {Capability::IndexBuffer, D3D11_FORMAT_SUPPORT_IA_INDEX_BUFFER},
      {Capability::BufferView, D3D11_FORMAT_SUPPORT_BUFFER},
      {Capability::Texture1D, D3D11_FORMAT_SUPPORT_TEXTURE1D | kAnyTexture},
      {Capability::Texture2D, D3D11_FORMAT_SUPPORT_TEXTURE2D | kAnyTexture},
      {Capability::Texture3D, D3D11_FORMAT_SUPPORT_TEXTURE3D | kAnyTexture},
      {Capability::TextureCube, D3D11_FORMAT_SUPPORT_TEXTURECUBE},
      {Capability::ShaderLoad, D3D11_FORMAT_SUPPORT_SHADER_LOAD},
      {Capability::Filterable, D3D11_FORMAT_SUPPORT_SHADER_SAMPLE},
      {Capability::Comparison, D3D11_FORMAT_SUPPORT_SHADER_SAMPLE_COMPARISON},
      {Capability::Gather, D3D11_FORMAT_SUPPORT_SHADER_GATHER},
      {Capability::Gather | Capability::Comparison, D3D11_FORMAT_SUPPORT_SHADER_GATHER_COMPARISON},
      {Capability::RenderTarget, D3D11_FORMAT_SUPPORT_RENDER_TARGET},
      {Capability::Blendable, D3D11_FORMAT_SUPPORT_BLENDABLE},
      {Capability::DepthTarget, D3D11_FORMAT_SUPPORT_DEPTH_STENCIL},
      {Capability::MipGeneration, D3D11_FORMAT_SUPPORT_MIP_AUTOGEN},
      {Capability::Display, D3D11_FORMAT_SUPPORT_DISPLAY},
  };
  UINT support = 0;
  for (const auto& [capability, bits] : kBits) {
    if (info.supports(capability)) support |= bits;
  }
  if (format::allowsUnorderedAccess(info)) support |= D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW;
  if (info.supports(Capability::VertexBuffer) && info.channels[0].bits == 32)
    support |= D3D11_FORMAT_SUPPORT_SO_BUFFER;
  if (core::canMultisample(info.format)) {
    if (support & (D3D11_FORMAT_SUPPORT_RENDER_TARGET | D3D11_FORMAT_SUPPORT_DEPTH_STENCIL))
      support |= D3D11_FORMAT_SUPPORT_MULTISAMPLE_RENDERTARGET;
    if (support & D3D11_FORMAT_SUPPORT_SHADER_LOAD) support |= D3D11_FORMAT_SUPPORT_MULTISAMPLE_LOAD;
    if (core::canResolve(info.format)) support |= D3D11_FORMAT_SUPPORT_MULTISAMPLE_RESOLVE;
  }
  if (support != 0 && format::info(info.family).isTypeless())
    support |= D3D11_FORMAT_SUPPORT_CAST_WITHIN_BIT_LAYOUT;
  return support;
}

uint32_t limitSupport(const core::Device& device, format::Format format, uint32_t support) {
  if ((support & D3D11_FORMAT_SUPPORT_BLENDABLE) && !device.canBlend(format))
    support &= ~D3D11_FORMAT_SUPPORT_BLENDABLE;
  return support;
}

uint32_t formatSupport2(const format::FormatInfo& info, const core::Capabilities& adapter) {
  constexpr UINT kAtomics =
      D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_ADD | D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_BITWISE_OPS |
      D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_COMPARE_STORE_OR_COMPARE_EXCHANGE |
      D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_EXCHANGE | D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_SIGNED_MIN_OR_MAX |
      D3D11_FORMAT_SUPPORT2_UAV_ATOMIC_UNSIGNED_MIN_OR_MAX;
  UINT support = 0;
  if (format::allowsUnorderedAccess(info))
    support |= D3D11_FORMAT_SUPPORT2_UAV_TYPED_LOAD | D3D11_FORMAT_SUPPORT2_UAV_TYPED_STORE;
  if (info.family == format::Format::R32Typeless && info.isInteger()) support |= kAtomics;
  if (adapter.logicOps && info.supports(format::Capability::RenderTarget) &&
      info.type() == format::NumericType::Uint)
    support |= D3D11_FORMAT_SUPPORT2_OUTPUT_MERGER_LOGIC_OP;
  return support;
}

uint32_t qualityLevels(const core::Device& device, format::Format format, uint32_t sampleCount) {
  const uint32_t levels = core::sampleQualityLevels(format, sampleCount);
  return levels != 0 && (sampleCount == 1 || device.hasSampleCount(format, sampleCount)) ? levels : 0;
}

}  // namespace weft::com
