// The device's answers about what it can do.
#include "api/com/format_support.h"
#include "api/com/guard.h"
#include "api/d3d11/device.h"
#include "api/d3d11/feature_level.h"

namespace weft::d3d11 {
namespace {

using com::deny;
using com::featureData;

/// The options that came with Direct3D 11.1. Discards and copy flags are hints, which Weft does not take.
D3D11_FEATURE_DATA_D3D11_OPTIONS options(BOOL level10, BOOL level11, const core::Capabilities& adapter) {
  return {.OutputMergerLogicOp = level10 && adapter.logicOps,
          .UAVOnlyRenderingForcedSampleCount = level11,
          .ClearView = TRUE,
          .CopyWithOverlap = TRUE,
          .ConstantBufferPartialUpdate = TRUE,
          .ConstantBufferOffsetting = TRUE,
          .MapNoOverwriteOnDynamicConstantBuffer = TRUE,
          .MapNoOverwriteOnDynamicBufferSRV = TRUE,
          .MultisampleRTVWithForcedSampleCountOne = level11,
          .SAD4ShaderInstructions = level11,
          .ExtendedDoublesShaderInstructions = level11 && adapter.doubles};
}

void checkOptions(uint32_t feature, void* data, UINT size, D3D_FEATURE_LEVEL level,
                  const core::Capabilities& adapter) {
  const BOOL level10 = level >= D3D_FEATURE_LEVEL_10_0;
  const BOOL level11 = level >= D3D_FEATURE_LEVEL_11_0;
  switch (feature) {
    case D3D11_FEATURE_THREADING: featureData<D3D11_FEATURE_DATA_THREADING>(data, size) = {TRUE, TRUE}; break;
    case D3D11_FEATURE_D3D11_OPTIONS:
      featureData<D3D11_FEATURE_DATA_D3D11_OPTIONS>(data, size) = options(level10, level11, adapter);
      break;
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
      featureData<D3D11_FEATURE_DATA_D3D11_OPTIONS2>(data, size) = {
          .TypedUAVLoadAdditionalFormats = level11, .UnifiedMemoryArchitecture = adapter.unifiedMemory};
      break;
    case D3D11_FEATURE_DOUBLES:
      featureData<D3D11_FEATURE_DATA_DOUBLES>(data, size) = {level11 && adapter.doubles};
      break;
    case D3D11_FEATURE_D3D10_X_HARDWARE_OPTIONS:
      featureData<D3D11_FEATURE_DATA_D3D10_X_HARDWARE_OPTIONS>(data, size) = {level10};
      break;
    case D3D11_FEATURE_ARCHITECTURE_INFO: deny<D3D11_FEATURE_DATA_ARCHITECTURE_INFO>(data, size); break;
    case D3D11_FEATURE_SHADER_MIN_PRECISION_SUPPORT:
      deny<D3D11_FEATURE_DATA_SHADER_MIN_PRECISION_SUPPORT>(data, size);
      break;
    case D3D11_FEATURE_D3D11_OPTIONS1:
      deny<D3D11_FEATURE_DATA_D3D11_OPTIONS1>(data, size).MinMaxFiltering = adapter.minMaxFiltering;
      break;
    case D3D11_FEATURE_MARKER_SUPPORT: deny<D3D11_FEATURE_DATA_MARKER_SUPPORT>(data, size); break;
    case D3D11_FEATURE_D3D11_OPTIONS3:
      featureData<D3D11_FEATURE_DATA_D3D11_OPTIONS3>(data, size) = {level10 && adapter.layerFromAnyStage};
      break;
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
  *support = com::limitSupport(*core_, toFormat(format), formatSupport(format, level_));
  return *support != 0 ? S_OK : E_FAIL;
}

HRESULT Device::CheckMultisampleQualityLevels(DXGI_FORMAT format, UINT sampleCount, UINT* levels) {
  if (!levels || number(format) > DXGI_FORMAT_B4G4R4A4_UNORM) return E_INVALIDARG;
  *levels = 0;
  if (sampleCount == 0 || sampleCount > D3D11_MAX_MULTISAMPLE_SAMPLE_COUNT) return E_FAIL;
  *levels = com::qualityLevels(*core_, toFormat(format), sampleCount);
  return S_OK;
}

HRESULT Device::CheckFeatureSupport(D3D11_FEATURE feature, void* data, UINT size) {
  return com::guard(__func__, [&] {
    if (number(feature) == D3D11_FEATURE_FORMAT_SUPPORT) {
      auto& query = featureData<D3D11_FEATURE_DATA_FORMAT_SUPPORT>(data, size);
      return CheckFormatSupport(query.InFormat, &query.OutFormatSupport);
    }
    if (number(feature) == D3D11_FEATURE_FORMAT_SUPPORT2) {
      auto& query = featureData<D3D11_FEATURE_DATA_FORMAT_SUPPORT2>(data, size);
      UINT known = level_ >= D3D_FEATURE_LEVEL_10_0 ? D3D11_FORMAT_SUPPORT2_OUTPUT_MERGER_LOGIC_OP : 0;
      if (level_ >= D3D_FEATURE_LEVEL_11_0) known = ~0U;
      query.OutFormatSupport2 =
          com::formatSupport2(format::info(toFormat(query.InFormat)), core_->capabilities()) & known;
      return formatSupport(query.InFormat, level_) != 0 ? S_OK : E_FAIL;
    }
    checkOptions(number(feature), data, size, level_, core_->capabilities());
    return S_OK;
  });
}

void Device::CheckCounterInfo(D3D11_COUNTER_INFO* info) {
  if (info) *info = {};
}

}  // namespace weft::d3d11
