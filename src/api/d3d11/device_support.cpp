// The device's answers about what it can do.
#include "api/com/guard.h"
#include "api/d3d11/convert.h"
#include "api/d3d11/device.h"
#include "core/multisample.h"

namespace weft::d3d11 {
namespace {

using format::Capability;

UINT formatSupport(const format::FormatInfo& info) {
  constexpr UINT kAnyTexture = D3D11_FORMAT_SUPPORT_MIP | D3D11_FORMAT_SUPPORT_CPU_LOCKABLE;
  // Capability::Display is left out while there are no swap chains.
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
  };
  UINT support = 0;
  for (const auto& [capability, bits] : kBits) {
    if (info.supports(capability)) support |= bits;
  }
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

template <typename Data>
Data& featureData(void* data, UINT size) {
  if (size != sizeof(Data))
    failInvalid("The size is {}; this feature's data has {} bytes.", size, sizeof(Data));
  return required(static_cast<Data*>(data), "feature's data");
}

/// Says no to everything, and returns the data for the caller to say yes where it can.
template <typename Data>
Data& deny(void* data, UINT size) {
  return featureData<Data>(data, size) = {};
}

void checkOptions(uint32_t feature, void* data, UINT size) {
  switch (feature) {
    case D3D11_FEATURE_THREADING:
      deny<D3D11_FEATURE_DATA_THREADING>(data, size).DriverConcurrentCreates = TRUE;
      break;
    case D3D11_FEATURE_D3D11_OPTIONS: {
      auto& options = deny<D3D11_FEATURE_DATA_D3D11_OPTIONS>(data, size);
      options.MapNoOverwriteOnDynamicConstantBuffer = options.MapNoOverwriteOnDynamicBufferSRV = TRUE;
      break;
    }
    case D3D11_FEATURE_D3D9_OPTIONS: featureData<D3D11_FEATURE_DATA_D3D9_OPTIONS>(data, size) = {TRUE}; break;
    case D3D11_FEATURE_D3D9_OPTIONS1:
      featureData<D3D11_FEATURE_DATA_D3D9_OPTIONS1>(data, size) = {TRUE, TRUE, TRUE, TRUE};
      break;
    case D3D11_FEATURE_D3D9_SHADOW_SUPPORT:
      featureData<D3D11_FEATURE_DATA_D3D9_SHADOW_SUPPORT>(data, size) = {TRUE};
      break;
    case D3D11_FEATURE_D3D9_SIMPLE_INSTANCING_SUPPORT:
      featureData<D3D11_FEATURE_DATA_D3D9_SIMPLE_INSTANCING_SUPPORT>(data, size) = {TRUE};
      break;
    case D3D11_FEATURE_D3D11_OPTIONS2:
      deny<D3D11_FEATURE_DATA_D3D11_OPTIONS2>(data, size).UnifiedMemoryArchitecture = TRUE;
      break;
    case D3D11_FEATURE_DOUBLES: deny<D3D11_FEATURE_DATA_DOUBLES>(data, size); break;
    case D3D11_FEATURE_D3D10_X_HARDWARE_OPTIONS:
      deny<D3D11_FEATURE_DATA_D3D10_X_HARDWARE_OPTIONS>(data, size);
      break;
    case D3D11_FEATURE_ARCHITECTURE_INFO: deny<D3D11_FEATURE_DATA_ARCHITECTURE_INFO>(data, size); break;
    case D3D11_FEATURE_SHADER_MIN_PRECISION_SUPPORT:
      deny<D3D11_FEATURE_DATA_SHADER_MIN_PRECISION_SUPPORT>(data, size);
      break;
    case D3D11_FEATURE_D3D11_OPTIONS1:
      deny<D3D11_FEATURE_DATA_D3D11_OPTIONS1>(data, size).MinMaxFiltering = TRUE;
      break;
    case D3D11_FEATURE_MARKER_SUPPORT: deny<D3D11_FEATURE_DATA_MARKER_SUPPORT>(data, size); break;
    case D3D11_FEATURE_D3D11_OPTIONS3: deny<D3D11_FEATURE_DATA_D3D11_OPTIONS3>(data, size); break;
    case D3D11_FEATURE_GPU_VIRTUAL_ADDRESS_SUPPORT:
      deny<D3D11_FEATURE_DATA_GPU_VIRTUAL_ADDRESS_SUPPORT>(data, size);
      break;
    // The headers lack this feature's structure, which is one BOOL.
    case D3D11_FEATURE_D3D11_OPTIONS4: deny<BOOL>(data, size); break;
    case D3D11_FEATURE_SHADER_CACHE: deny<D3D11_FEATURE_DATA_SHADER_CACHE>(data, size); break;
    case D3D11_FEATURE_D3D11_OPTIONS5: deny<D3D11_FEATURE_DATA_D3D11_OPTIONS5>(data, size); break;
    default: failInvalid("The feature is {}, which is no D3D11_FEATURE.", feature);
  }
}

}  // namespace

HRESULT Device::CheckFormatSupport(DXGI_FORMAT format, UINT* support) {
  if (!support) return E_INVALIDARG;
  *support = formatSupport(format::info(toFormat(format)));
  return *support != 0 ? S_OK : E_FAIL;
}

HRESULT Device::CheckMultisampleQualityLevels(DXGI_FORMAT format, UINT sampleCount, UINT* levels) {
  if (!levels) return E_INVALIDARG;
  *levels = 0;
  if (number(format) > DXGI_FORMAT_B4G4R4A4_UNORM) return E_INVALIDARG;
  if (sampleCount == 0 || sampleCount > D3D11_MAX_MULTISAMPLE_SAMPLE_COUNT) return E_FAIL;
  *levels = core::sampleQualityLevels(toFormat(format), sampleCount);
  return S_OK;
}

HRESULT Device::CheckFeatureSupport(D3D11_FEATURE feature, void* data, UINT size) {
  return com::guard(__func__, [&] {
    if (feature == D3D11_FEATURE_FORMAT_SUPPORT) {
      auto& query = featureData<D3D11_FEATURE_DATA_FORMAT_SUPPORT>(data, size);
      return CheckFormatSupport(query.InFormat, &query.OutFormatSupport);
    }
    if (feature == D3D11_FEATURE_FORMAT_SUPPORT2) {
      auto& query = featureData<D3D11_FEATURE_DATA_FORMAT_SUPPORT2>(data, size);
      query.OutFormatSupport2 = 0;
      return format::info(toFormat(query.InFormat)).isSupported() ? S_OK : E_FAIL;
    }
    checkOptions(number(feature), data, size);
    return S_OK;
  });
}

void Device::CheckCounterInfo(D3D11_COUNTER_INFO* info) {
  if (info) *info = {};
}

}  // namespace weft::d3d11
