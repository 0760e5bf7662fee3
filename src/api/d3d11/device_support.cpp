// The device's answers about what it can do.
#include "api/com/format_support.h"
#include "api/com/guard.h"
#include "api/d3d11/convert.h"
#include "api/d3d11/device.h"
#include "core/multisample.h"

namespace weft::d3d11 {
namespace {

using com::deny;
using com::featureData;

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
  *support = com::formatSupport(format::info(toFormat(format)));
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
