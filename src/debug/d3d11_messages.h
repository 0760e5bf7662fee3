// The rows of the table of messages that only Direct3D 11 has.
#pragma once

#include <string_view>

#include "debug/messages.h"

namespace weft::debug {

// A resource that is bound for reading and for writing.
WEFT_MESSAGE(kVertexHazard, Warning, StateSetting, {3, "DEVICE_VSSETSHADERRESOURCES_HAZARD"}, {});
WEFT_MESSAGE(kHullHazard, Warning, StateSetting, {0x200015, "DEVICE_HSSETSHADERRESOURCES_HAZARD"}, {});
WEFT_MESSAGE(kDomainHazard, Warning, StateSetting, {0x200025, "DEVICE_DSSETSHADERRESOURCES_HAZARD"}, {});
WEFT_MESSAGE(kGeometryHazard, Warning, StateSetting, {5, "DEVICE_GSSETSHADERRESOURCES_HAZARD"}, {});
WEFT_MESSAGE(kPixelHazard, Warning, StateSetting, {7, "DEVICE_PSSETSHADERRESOURCES_HAZARD"}, {});
WEFT_MESSAGE(kComputeHazard, Warning, StateSetting, {0x2000a4, "DEVICE_CSSETSHADERRESOURCES_HAZARD"}, {});
WEFT_MESSAGE(kTargetHazard, Warning, StateSetting, {9, "DEVICE_OMSETRENDERTARGETS_HAZARD"}, {});
WEFT_MESSAGE(kTargetOrUnorderedHazard, Warning, StateSetting,
             {0x2000c2, "DEVICE_OMSETRENDERTARGETSANDUNORDEREDACCESSVIEWS_HAZARD"}, {});
WEFT_MESSAGE(kUnorderedHazard, Warning, StateSetting, {0x2000ca, "DEVICE_CSSETUNORDEREDACCESSVIEWS_HAZARD"},
             {});
WEFT_MESSAGE(kStreamHazard, Warning, StateSetting, {10, "DEVICE_SOSETTARGETS_HAZARD"}, {});

// Updates, copies and mapping.
WEFT_MESSAGE(kUpdateDestination, Error, ResourceManipulation,
             {289, "UPDATESUBRESOURCE_INVALIDDESTINATIONSTATE"}, {});
WEFT_MESSAGE(kCopyDestination, Error, ResourceManipulation, {285, "COPYRESOURCE_INVALIDDESTINATIONSTATE"},
             {});
WEFT_MESSAGE(kRegionDestination, Error, ResourceManipulation,
             {282, "COPYSUBRESOURCEREGION_INVALIDDESTINATIONSTATE"}, {});
WEFT_MESSAGE(kRegionDestinationSubresource, Error, ResourceManipulation,
             {278, "COPYSUBRESOURCEREGION_INVALIDDESTINATIONSUBRESOURCE"}, {});
WEFT_MESSAGE(kRegionSourceSubresource, Error, ResourceManipulation,
             {279, "COPYSUBRESOURCEREGION_INVALIDSOURCESUBRESOURCE"}, {});
WEFT_MESSAGE(kCountDestination, Error, ResourceManipulation,
             {0x2000f7, "COPYSTRUCTURECOUNT_INVALIDDESTINATIONSTATE"}, {});
WEFT_MESSAGE(kUpdateBox, Error, ResourceManipulation, {288, "UPDATESUBRESOURCE_INVALIDDESTINATIONBOX"}, {});
WEFT_MESSAGE(kMapType, Error, ResourceManipulation, {0x20003a, "RESOURCE_MAP_INVALIDMAPTYPE"}, {});
WEFT_MESSAGE(kMapFlags, Error, ResourceManipulation, {0x20003c, "RESOURCE_MAP_INVALIDFLAGS"}, {});
WEFT_MESSAGE(kNotMapped11, Error, ResourceManipulation, {0x200042, "RESOURCE_UNMAP_NOTMAPPED"}, {});

// Live objects.
WEFT_MESSAGE(kLiveBuffer11, Warning, StateCreation, {423, "LIVE_BUFFER"}, {});
WEFT_MESSAGE(kLiveTexture1D, Warning, StateCreation, {424, "LIVE_TEXTURE1D"}, {});
WEFT_MESSAGE(kLiveTexture2D, Warning, StateCreation, {425, "LIVE_TEXTURE2D"}, {});
WEFT_MESSAGE(kLiveTexture3D, Warning, StateCreation, {426, "LIVE_TEXTURE3D"}, {});
WEFT_MESSAGE(kLiveShaderResourceView, Warning, StateCreation, {427, "LIVE_SHADERRESOURCEVIEW"}, {});
WEFT_MESSAGE(kLiveRenderTargetView, Warning, StateCreation, {428, "LIVE_RENDERTARGETVIEW"}, {});
WEFT_MESSAGE(kLiveDepthStencilView, Warning, StateCreation, {429, "LIVE_DEPTHSTENCILVIEW"}, {});
WEFT_MESSAGE(kLiveUnorderedAccessView, Warning, StateCreation, {0x200096, "LIVE_UNORDEREDACCESSVIEW"}, {});
WEFT_MESSAGE(kLiveVertexShader, Warning, StateCreation, {430, "LIVE_VERTEXSHADER"}, {});
WEFT_MESSAGE(kLiveHullShader, Warning, StateCreation, {0x200065, "LIVE_HULLSHADER"}, {});
WEFT_MESSAGE(kLiveDomainShader, Warning, StateCreation, {0x200068, "LIVE_DOMAINSHADER"}, {});
WEFT_MESSAGE(kLiveGeometryShader, Warning, StateCreation, {431, "LIVE_GEOMETRYSHADER"}, {});
WEFT_MESSAGE(kLivePixelShader, Warning, StateCreation, {432, "LIVE_PIXELSHADER"}, {});
WEFT_MESSAGE(kLiveComputeShader, Warning, StateCreation, {0x200093, "LIVE_COMPUTESHADER"}, {});
WEFT_MESSAGE(kLiveInputLayout, Warning, StateCreation, {433, "LIVE_INPUTLAYOUT"}, {});
WEFT_MESSAGE(kLiveSampler, Warning, StateCreation, {434, "LIVE_SAMPLER"}, {});
WEFT_MESSAGE(kLiveBlendState, Warning, StateCreation, {435, "LIVE_BLENDSTATE"}, {});
WEFT_MESSAGE(kLiveDepthStencilState, Warning, StateCreation, {436, "LIVE_DEPTHSTENCILSTATE"}, {});
WEFT_MESSAGE(kLiveRasterizerState, Warning, StateCreation, {437, "LIVE_RASTERIZERSTATE"}, {});
WEFT_MESSAGE(kLiveQuery, Warning, StateCreation, {438, "LIVE_QUERY"}, {});
WEFT_MESSAGE(kLiveContext, Warning, StateCreation, {0x20004a, "LIVE_CONTEXT"}, {});
WEFT_MESSAGE(kLiveCommandList11, Warning, StateCreation, {0x200088, "LIVE_COMMANDLIST"}, {});
WEFT_MESSAGE(kLiveClassInstance, Warning, StateCreation, {0x20008b, "LIVE_CLASSINSTANCE"}, {});
WEFT_MESSAGE(kLiveClassLinkage, Warning, StateCreation, {0x20008e, "LIVE_CLASSLINKAGE"}, {});
WEFT_MESSAGE(kLiveContextState, Warning, StateCreation, {0x30000e, "LIVE_DEVICECONTEXTSTATE"}, {});

/// The row for a refusal that was thrown without one, as the core's are, or else kFailedCall.
const Message& rowOfRefusal11(std::string_view call, std::string_view text);

}  // namespace weft::debug
