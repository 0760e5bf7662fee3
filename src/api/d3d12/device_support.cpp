// The device's answers about what it can do.
#include <d3d11.h>

#include <algorithm>

#include "api/com/format_support.h"
#include "api/d3d12/device.h"
#include "api/d3d12/resource_rules.h"

namespace weft::d3d12 {
namespace {

using com::deny;
using com::featureData;

/// A resource has less than 2 GiB, and the process has 2^22 windows of 4 GiB.
constexpr UINT kResourceAddressBits = 31;
constexpr UINT kProcessAddressBits = 54;

HRESULT check(D3D12_FEATURE_DATA_FEATURE_LEVELS& query) {
  if (query.NumFeatureLevels == 0) failInvalid("The number of feature levels is 0, but must be at least 1.");
  required(query.pFeatureLevelsRequested, "array of feature levels");
  uint32_t best = 0;
  for (const D3D_FEATURE_LEVEL& level : std::span(query.pFeatureLevelsRequested, query.NumFeatureLevels)) {
    if (number(level) <= D3D_FEATURE_LEVEL_11_1) best = std::max(best, number(level));
  }
  query.MaxSupportedFeatureLevel = static_cast<D3D_FEATURE_LEVEL>(best);
  return best != 0 ? S_OK : DXGI_ERROR_UNSUPPORTED;
}

HRESULT check(D3D12_FEATURE_DATA_FORMAT_SUPPORT& query, const core::Device& device) {
  constexpr uint32_t kOnlyIn11 = D3D11_FORMAT_SUPPORT_CPU_LOCKABLE | D3D11_FORMAT_SUPPORT_MIP_AUTOGEN;
  const uint32_t support = number(query.Format) == DXGI_FORMAT_UNKNOWN
                               ? uint32_t{D3D12_FORMAT_SUPPORT1_BUFFER}
                               : com::formatSupport(format::info(toFormat(query.Format))) & ~kOnlyIn11;
  query.Support1 =
      static_cast<D3D12_FORMAT_SUPPORT1>(com::limitSupport(device, toFormat(query.Format), support));
  query.Support2 = static_cast<D3D12_FORMAT_SUPPORT2>(
      com::formatSupport2(format::info(toFormat(query.Format)), device.capabilities()));
  return support != 0 ? S_OK : E_FAIL;
}

HRESULT check(D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS& query, const core::Device& device) {
  query.NumQualityLevels = 0;
  if (query.SampleCount == 0 || query.SampleCount > D3D12_MAX_MULTISAMPLE_SAMPLE_COUNT) return E_FAIL;
  if (number(query.Flags) == D3D12_MULTISAMPLE_QUALITY_LEVELS_FLAG_NONE)
    query.NumQualityLevels = com::qualityLevels(device, toFormat(query.Format), query.SampleCount);
  return S_OK;
}

HRESULT check(D3D12_FEATURE_DATA_FORMAT_INFO& query) {
  const format::Format format = toFormat(query.Format);
  const bool known = format == format::Format::Unknown || format::info(format).isSupported();
  query.PlaneCount = known ? static_cast<UINT8>(planeCount(format)) : 0;
  return known ? S_OK : E_INVALIDARG;
}

// Programs try versions from the newest down until one is known, so these two refuse without a message.

HRESULT check(D3D12_FEATURE_DATA_SHADER_MODEL& query) {
  if (number(query.HighestShaderModel) < D3D_SHADER_MODEL_5_1) return E_INVALIDARG;
  query.HighestShaderModel = D3D_SHADER_MODEL_5_1;
  return S_OK;
}

HRESULT check(D3D12_FEATURE_DATA_ROOT_SIGNATURE& query) {
  const uint32_t version = number(query.HighestVersion);
  return version == D3D_ROOT_SIGNATURE_VERSION_1_0 || version == D3D_ROOT_SIGNATURE_VERSION_1_1
             ? S_OK
             : E_INVALIDARG;
}

HRESULT check(D3D12_FEATURE_DATA_COMMAND_QUEUE_PRIORITY& query) {
  const uint32_t type = number(query.CommandListType);
  query.PriorityForTypeIsSupported =
      (type == D3D12_COMMAND_LIST_TYPE_DIRECT || type == D3D12_COMMAND_LIST_TYPE_COMPUTE ||
       type == D3D12_COMMAND_LIST_TYPE_COPY) &&
      (query.Priority == D3D12_COMMAND_QUEUE_PRIORITY_NORMAL ||
       query.Priority == D3D12_COMMAND_QUEUE_PRIORITY_HIGH);
  return S_OK;
}

/// deny() for a question about one node.
template <typename Data>
Data& denyOnNode(void* data, UINT size) {
  if (const UINT node = featureData<Data>(data, size).NodeIndex; node != 0)
    failInvalid("The node is {}, but the device has only node 0.", node);
  return deny<Data>(data, size);
}

template <typename Data>
void describeArchitecture(void* data, UINT size, const core::Capabilities& adapter) {
  Data& architecture = denyOnNode<Data>(data, size);
  architecture.UMA = architecture.CacheCoherentUMA = adapter.unifiedMemory;
}

void checkOptions(uint32_t feature, void* data, UINT size, const core::Capabilities& adapter) {
  switch (feature) {
    case D3D12_FEATURE_D3D12_OPTIONS: {
      auto& options = deny<D3D12_FEATURE_DATA_D3D12_OPTIONS>(data, size);
      options.DoublePrecisionFloatShaderOps = adapter.doubles;
      options.OutputMergerLogicOp = adapter.logicOps;
      options.TypedUAVLoadAdditionalFormats = TRUE;
      options.VPAndRTArrayIndexFromAnyShaderFeedingRasterizerSupportedWithoutGSEmulation =
          adapter.layerFromAnyStage;
      options.ResourceBindingTier = D3D12_RESOURCE_BINDING_TIER_3;
      options.ResourceHeapTier = D3D12_RESOURCE_HEAP_TIER_2;
      options.MaxGPUVirtualAddressBitsPerResource = kResourceAddressBits;
      break;
    }
    case D3D12_FEATURE_D3D12_OPTIONS3: {
      auto& options = deny<D3D12_FEATURE_DATA_D3D12_OPTIONS3>(data, size);
      options.CopyQueueTimestampQueriesSupported = TRUE;
      options.CastingFullyTypedFormatSupported = TRUE;
      options.WriteBufferImmediateSupportFlags =
          D3D12_COMMAND_LIST_SUPPORT_FLAG_DIRECT | D3D12_COMMAND_LIST_SUPPORT_FLAG_BUNDLE |
          D3D12_COMMAND_LIST_SUPPORT_FLAG_COMPUTE | D3D12_COMMAND_LIST_SUPPORT_FLAG_COPY;
      break;
    }
    case D3D12_FEATURE_D3D12_OPTIONS4:
      deny<D3D12_FEATURE_DATA_D3D12_OPTIONS4>(data, size).MSAA64KBAlignedTextureSupported = TRUE;
      break;
    case D3D12_FEATURE_GPU_VIRTUAL_ADDRESS_SUPPORT:
      featureData<D3D12_FEATURE_DATA_GPU_VIRTUAL_ADDRESS_SUPPORT>(data, size) = {kResourceAddressBits,
                                                                                 kProcessAddressBits};
      break;
    case D3D12_FEATURE_ARCHITECTURE:
      describeArchitecture<D3D12_FEATURE_DATA_ARCHITECTURE>(data, size, adapter);
      break;
    case D3D12_FEATURE_ARCHITECTURE1:
      describeArchitecture<D3D12_FEATURE_DATA_ARCHITECTURE1>(data, size, adapter);
      break;
    case D3D12_FEATURE_PROTECTED_RESOURCE_SESSION_SUPPORT:
      denyOnNode<D3D12_FEATURE_DATA_PROTECTED_RESOURCE_SESSION_SUPPORT>(data, size);
      break;
    case D3D12_FEATURE_PROTECTED_RESOURCE_SESSION_TYPE_COUNT:
      denyOnNode<D3D12_FEATURE_DATA_PROTECTED_RESOURCE_SESSION_TYPE_COUNT>(data, size);
      break;
    case D3D12_FEATURE_PROTECTED_RESOURCE_SESSION_TYPES:
      if (const UINT count =
              featureData<D3D12_FEATURE_DATA_PROTECTED_RESOURCE_SESSION_TYPES>(data, size).Count) {
        failInvalid("The query asks for {} types of protected session, but the device has none.", count);
      }
      break;
    case D3D12_FEATURE_SERIALIZATION: denyOnNode<D3D12_FEATURE_DATA_SERIALIZATION>(data, size); break;
    case D3D12_FEATURE_SHADER_CACHE: deny<D3D12_FEATURE_DATA_SHADER_CACHE>(data, size); break;
    case D3D12_FEATURE_EXISTING_HEAPS: deny<D3D12_FEATURE_DATA_EXISTING_HEAPS>(data, size); break;
    case D3D12_FEATURE_CROSS_NODE: deny<D3D12_FEATURE_DATA_CROSS_NODE>(data, size); break;
    case D3D12_FEATURE_DISPLAYABLE: deny<D3D12_FEATURE_DATA_DISPLAYABLE>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS1: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS1>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS2: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS2>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS5: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS5>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS6: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS6>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS7: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS7>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS8: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS8>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS9: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS9>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS10: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS10>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS11: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS11>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS12: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS12>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS13: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS13>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS14: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS14>(data, size); break;
    case D3D12_FEATURE_D3D12_OPTIONS15: deny<D3D12_FEATURE_DATA_D3D12_OPTIONS15>(data, size); break;
    default: failInvalid("The feature is {}, which is no D3D12_FEATURE that this device knows.", feature);
  }
}

}  // namespace

HRESULT Device::CheckFeatureSupport(D3D12_FEATURE feature, void* data, UINT size) {
  return com::guard(__func__, [&] {
    switch (number(feature)) {
      case D3D12_FEATURE_FEATURE_LEVELS:
        return check(featureData<D3D12_FEATURE_DATA_FEATURE_LEVELS>(data, size));
      case D3D12_FEATURE_FORMAT_SUPPORT:
        return check(featureData<D3D12_FEATURE_DATA_FORMAT_SUPPORT>(data, size), *core_);
      case D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS:
        return check(featureData<D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS>(data, size), *core_);
      case D3D12_FEATURE_FORMAT_INFO: return check(featureData<D3D12_FEATURE_DATA_FORMAT_INFO>(data, size));
      case D3D12_FEATURE_SHADER_MODEL: return check(featureData<D3D12_FEATURE_DATA_SHADER_MODEL>(data, size));
      case D3D12_FEATURE_ROOT_SIGNATURE:
        return check(featureData<D3D12_FEATURE_DATA_ROOT_SIGNATURE>(data, size));
      case D3D12_FEATURE_COMMAND_QUEUE_PRIORITY:
        return check(featureData<D3D12_FEATURE_DATA_COMMAND_QUEUE_PRIORITY>(data, size));
      default: checkOptions(number(feature), data, size, core_->capabilities()); return S_OK;
    }
  });
}

}  // namespace weft::d3d12
