// The table of the debug layer's messages. Enumerators and identifiers have Direct3D's numbers.
//
// An error is what Direct3D refuses or leaves undefined. A warning is defined, but hardly ever meant.
#pragma once

#include <cstdint>

namespace weft::debug {

enum class Api : uint8_t { Direct3D11, Direct3D12 };

enum class Severity : uint8_t { Corruption, Error, Warning, Info, Message };

enum class Category : uint8_t {
  Application,
  Miscellaneous,
  Initialization,
  Cleanup,
  Compilation,
  StateCreation,
  StateSetting,
  StateGetting,
  ResourceManipulation,
  Execution,
  Shader,
};

/// A D3D11_MESSAGE_ID or D3D12_MESSAGE_ID, named without that prefix. The default is for an API that has
/// none.
struct Id {
  uint32_t number = 0;
  const char* name = "UNKNOWN";
};

/// A row of the table. It is known by its address, so declare it `inline constexpr`.
struct Message {
  Severity severity;
  Category category;
  Id d3d11;
  Id d3d12;

  const Id& id(Api api) const { return api == Api::Direct3D11 ? d3d11 : d3d12; }
};

#define WEFT_MESSAGE(name, severity, category, ...) \
  inline constexpr Message name = {Severity::severity, Category::category, __VA_ARGS__}

/// A failed call that has no row of its own.
WEFT_MESSAGE(kFailedCall, Error, Miscellaneous, {}, {});

// Linking stages.
WEFT_MESSAGE(kLayoutLacksSemantic, Error, StateCreation, {163, "CREATEINPUTLAYOUT_MISSINGELEMENT"},
             {65, "CREATEINPUTLAYOUT_MISSINGELEMENT"});
WEFT_MESSAGE(kLinkageSemantic, Error, Execution, {342, "DEVICE_SHADER_LINKAGE_SEMANTICNAME_NOT_FOUND"},
             {666, "CREATEGRAPHICSPIPELINESTATE_SHADER_LINKAGE_SEMANTICNAME_NOT_FOUND"});
WEFT_MESSAGE(kLinkageRegister, Error, Execution, {343, "DEVICE_SHADER_LINKAGE_REGISTERINDEX"},
             {660, "CREATEGRAPHICSPIPELINESTATE_SHADER_LINKAGE_REGISTERINDEX"});
WEFT_MESSAGE(kLinkageType, Error, Execution, {344, "DEVICE_SHADER_LINKAGE_COMPONENTTYPE"},
             {661, "CREATEGRAPHICSPIPELINESTATE_SHADER_LINKAGE_COMPONENTTYPE"});
WEFT_MESSAGE(kLinkageMask, Error, Execution, {345, "DEVICE_SHADER_LINKAGE_REGISTERMASK"},
             {662, "CREATEGRAPHICSPIPELINESTATE_SHADER_LINKAGE_REGISTERMASK"});

// The input assembler and the rasterizer.
WEFT_MESSAGE(kNoVertexShader, Error, Execution, {341, "DEVICE_DRAW_VERTEX_SHADER_NOT_SET"}, {});
WEFT_MESSAGE(kNoInputLayout, Error, Execution, {349, "DEVICE_DRAW_INPUTLAYOUT_NOT_SET"}, {});
WEFT_MESSAGE(kNoTopology, Error, Execution, {365, "DEVICE_DRAW_INVALID_PRIMITIVETOPOLOGY"},
             {219, "COMMAND_LIST_DRAW_INVALID_PRIMITIVETOPOLOGY"});
WEFT_MESSAGE(kNoViewport, Error, Execution, {384, "DEVICE_DRAW_VIEWPORT_NOT_SET"}, {});
WEFT_MESSAGE(kNoScissorRectangle, Warning, Execution, {}, {});
WEFT_MESSAGE(kNoTarget, Warning, Execution, {0x300161, "DEVICE_DRAW_RENDERTARGETVIEW_NOT_SET"}, {});
WEFT_MESSAGE(kNoVertexBuffer, Warning, Execution, {348, "DEVICE_DRAW_VERTEX_BUFFER_NOT_SET"},
             {202, "COMMAND_LIST_DRAW_VERTEX_BUFFER_NOT_SET"});
WEFT_MESSAGE(kStrideTooSmall, Warning, Execution, {355, "DEVICE_DRAW_VERTEX_BUFFER_STRIDE_TOO_SMALL"},
             {209, "COMMAND_LIST_DRAW_VERTEX_BUFFER_STRIDE_TOO_SMALL"});
WEFT_MESSAGE(kVerticesPastEnd, Warning, Execution, {356, "DEVICE_DRAW_VERTEX_BUFFER_TOO_SMALL"},
             {210, "COMMAND_LIST_DRAW_VERTEX_BUFFER_TOO_SMALL"});
WEFT_MESSAGE(kNoIndexBuffer, Warning, Execution, {357, "DEVICE_DRAW_INDEX_BUFFER_NOT_SET"},
             {211, "COMMAND_LIST_DRAW_INDEX_BUFFER_NOT_SET"});
WEFT_MESSAGE(kIndicesPastEnd, Warning, Execution, {359, "DEVICE_DRAW_INDEX_BUFFER_TOO_SMALL"},
             {213, "COMMAND_LIST_DRAW_INDEX_BUFFER_TOO_SMALL"});

// What shaders read and write.
WEFT_MESSAGE(kNoConstantBuffer, Warning, Execution, {350, "DEVICE_DRAW_CONSTANT_BUFFER_NOT_SET"}, {});
WEFT_MESSAGE(kNoSampler, Warning, Execution, {352, "DEVICE_DRAW_SAMPLER_NOT_SET"}, {});
WEFT_MESSAGE(kNoShaderView, Warning, Execution, {353, "DEVICE_DRAW_SHADERRESOURCEVIEW_NOT_SET"}, {});
WEFT_MESSAGE(kViewDimension, Error, Execution, {354, "DEVICE_DRAW_VIEW_DIMENSION_MISMATCH"},
             {940, "GPU_BASED_VALIDATION_SRV_RESOURCE_DIMENSION_MISMATCH"});
WEFT_MESSAGE(kViewType, Error, Execution, {361, "DEVICE_DRAW_RESOURCE_RETURN_TYPE_MISMATCH"}, {});
WEFT_MESSAGE(kSamplerMode, Error, Execution, {390, "DEVICE_DRAW_SAMPLER_MISMATCH"},
             {1006, "GPU_BASED_VALIDATION_SAMPLER_MODE_MISMATCH"});
WEFT_MESSAGE(kNoUnorderedView, Warning, Execution, {0x2000dd, "DEVICE_UNORDEREDACCESSVIEW_NOT_SET"}, {});
WEFT_MESSAGE(kUnorderedDimension, Error, Execution,
             {0x2000df, "DEVICE_UNORDEREDACCESSVIEW_DIMENSION_MISMATCH"},
             {941, "GPU_BASED_VALIDATION_UAV_RESOURCE_DIMENSION_MISMATCH"});
WEFT_MESSAGE(kUnorderedType, Error, Execution, {0x2000dc, "DEVICE_UNORDEREDACCESSVIEW_RETURN_TYPE_MISMATCH"},
             {});

// Live objects.
WEFT_MESSAGE(kLiveSummary, Warning, StateCreation, {422, "LIVE_OBJECT_SUMMARY"},
             {255, "LIVE_OBJECT_SUMMARY"});
WEFT_MESSAGE(kLiveDevice, Warning, StateCreation, {441, "LIVE_DEVICE"}, {274, "LIVE_DEVICE"});

}  // namespace weft::debug
