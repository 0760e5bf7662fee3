// The debug layer's messages that only Direct3D 12 has.
#pragma once

#include <d3d12.h>
#include <d3d12sdklayers.h>

#include "debug/names.h"
#include "debug/sink.h"

namespace weft::d3d12 {

#define WEFT_ROW(name, severity, category, id) \
  inline constexpr debug::Message name = {     \
      debug::Severity::severity, debug::Category::category, {}, {D3D12_MESSAGE_ID_##id, #id}}

// Resource states.
WEFT_ROW(kWrongState, Error, Execution, INVALID_SUBRESOURCE_STATE);
WEFT_ROW(kWrongStateBefore, Error, ResourceManipulation, RESOURCE_BARRIER_BEFORE_AFTER_MISMATCH);
WEFT_ROW(kBarrierChangesNothing, Error, ResourceManipulation, RESOURCE_BARRIER_MATCHING_STATES);
WEFT_ROW(kBarrierSubresource, Error, ResourceManipulation, RESOURCE_BARRIER_INVALID_SUBRESOURCE);
WEFT_ROW(kBarrierBits, Error, ResourceManipulation, RESOURCE_BARRIER_RESERVED_BITS);
WEFT_ROW(kBarrierCombination, Error, ResourceManipulation, RESOURCE_BARRIER_INVALID_COMBINATION);
WEFT_ROW(kBarrierNeedsFlag, Error, ResourceManipulation, RESOURCE_BARRIER_MISSING_BIND_FLAGS);
WEFT_ROW(kBarrierHeap, Error, ResourceManipulation, RESOURCE_BARRIER_INVALID_HEAP);
WEFT_ROW(kBarrierListType, Error, ResourceManipulation, RESOURCE_BARRIER_INVALID_COMMAND_LIST_TYPE);
WEFT_ROW(kUnmatchedBegin, Error, ResourceManipulation, RESOURCE_BARRIER_UNMATCHED_BEGIN);
WEFT_ROW(kUnmatchedEnd, Error, ResourceManipulation, RESOURCE_BARRIER_UNMATCHED_END);
WEFT_ROW(kHalvesDiffer, Error, ResourceManipulation, RESOURCE_BARRIER_MISMATCHING_BEGIN_END);

// Descriptors.
WEFT_ROW(kBadHeaps, Error, Execution, SET_DESCRIPTOR_HEAP_INVALID);
WEFT_ROW(kBundleHeaps, Error, Execution, EXECUTE_BUNDLE_DESCRIPTOR_HEAP_MISMATCH);
WEFT_ROW(kBadHandle, Error, Execution, INVALID_DESCRIPTOR_HANDLE);
WEFT_ROW(kUninitialisedDescriptor, Error, Execution, GPU_BASED_VALIDATION_DESCRIPTOR_UNINITIALIZED);
WEFT_ROW(kDescriptorType, Error, Execution, GPU_BASED_VALIDATION_DESCRIPTOR_TYPE_MISMATCH);
WEFT_ROW(kDescriptorPastHeap, Error, Execution, GPU_BASED_VALIDATION_DESCRIPTOR_HEAP_INDEX_OUT_OF_BOUNDS);
WEFT_ROW(kDescriptorOfReleased, Error, Execution, DESCRIPTOR_HANDLE_WITH_INVALID_RESOURCE);

// Root arguments.
WEFT_ROW(kBadTable, Error, Execution, SET_DESCRIPTOR_TABLE_INVALID);
WEFT_ROW(kBadConstants, Error, Execution, SET_ROOT_CONSTANT_INVALID);
WEFT_ROW(kBadRootCbv, Error, Execution, SET_ROOT_CONSTANT_BUFFER_VIEW_INVALID);
WEFT_ROW(kBadRootSrv, Error, Execution, SET_ROOT_SHADER_RESOURCE_VIEW_INVALID);
WEFT_ROW(kBadRootUav, Error, Execution, SET_ROOT_UNORDERED_ACCESS_VIEW_INVALID);
WEFT_ROW(kUnsetTable, Error, Execution, COMMAND_LIST_DESCRIPTOR_TABLE_NOT_SET);
WEFT_ROW(kUnsetConstants, Error, Execution, GPU_BASED_VALIDATION_ROOT_ARGUMENT_UNINITIALIZED);
WEFT_ROW(kUnsetRootCbv, Error, Execution, COMMAND_LIST_ROOT_CONSTANT_BUFFER_VIEW_NOT_SET);
WEFT_ROW(kUnsetRootSrv, Error, Execution, COMMAND_LIST_ROOT_SHADER_RESOURCE_VIEW_NOT_SET);
WEFT_ROW(kUnsetRootUav, Error, Execution, COMMAND_LIST_ROOT_UNORDERED_ACCESS_VIEW_NOT_SET);
WEFT_ROW(kNoDrawRoot, Error, Execution, COMMAND_LIST_DRAW_ROOT_SIGNATURE_NOT_SET);
WEFT_ROW(kOtherDrawRoot, Error, Execution, COMMAND_LIST_DRAW_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kNoDispatchRoot, Error, Execution, COMMAND_LIST_DISPATCH_ROOT_SIGNATURE_NOT_SET);
WEFT_ROW(kOtherDispatchRoot, Error, Execution, COMMAND_LIST_DISPATCH_ROOT_SIGNATURE_MISMATCH);

// Pipeline states.
WEFT_ROW(kVertexRoot, Error, StateCreation, CREATEGRAPHICSPIPELINESTATE_VS_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kHullRoot, Error, StateCreation, CREATEGRAPHICSPIPELINESTATE_HS_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kDomainRoot, Error, StateCreation, CREATEGRAPHICSPIPELINESTATE_DS_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kGeometryRoot, Error, StateCreation, CREATEGRAPHICSPIPELINESTATE_GS_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kPixelRoot, Error, StateCreation, CREATEGRAPHICSPIPELINESTATE_PS_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kComputeRoot, Error, StateCreation, CREATECOMPUTEPIPELINESTATE_CS_ROOT_SIGNATURE_MISMATCH);
WEFT_ROW(kRootLacksFlag, Error, StateCreation, CREATEGRAPHICSPIPELINESTATE_MISSING_ROOT_SIGNATURE_FLAGS);
WEFT_ROW(kNoPipeline, Error, Execution, COMMAND_LIST_PIPELINE_STATE_NOT_SET);
WEFT_ROW(kTopologyType, Error, Execution, PRIMITIVE_TOPOLOGY_MISMATCH_PIPELINE_STATE);
WEFT_ROW(kTargetFormat, Error, Execution, RENDER_TARGET_FORMAT_MISMATCH_PIPELINE_STATE);
WEFT_ROW(kTargetSamples, Error, Execution, RENDER_TARGET_SAMPLE_DESC_MISMATCH_PIPELINE_STATE);
WEFT_ROW(kDepthFormat, Error, Execution, DEPTH_STENCIL_FORMAT_MISMATCH_PIPELINE_STATE);
WEFT_ROW(kNoScissor, Warning, Execution, DRAW_EMPTY_SCISSOR_RECTANGLE);

// Copies.
WEFT_ROW(kSourcePitch, Error, ResourceManipulation, COPYTEXTUREREGION_INVALIDSRCROWPITCH);
WEFT_ROW(kSourcePlacement, Error, ResourceManipulation, COPYTEXTUREREGION_INVALIDSRCPLACEMENT);
WEFT_ROW(kDestinationPitch, Error, ResourceManipulation, COPYTEXTUREREGION_INVALIDDSTROWPITCH);
WEFT_ROW(kDestinationPlacement, Error, ResourceManipulation, COPYTEXTUREREGION_INVALIDDSTPLACEMENT);

// The lives of lists and objects.
WEFT_ROW(kListOpen, Error, Execution, COMMAND_LIST_OPEN);
WEFT_ROW(kListClosed, Error, Execution, COMMAND_LIST_CLOSED);
WEFT_ROW(kExecutedOpen, Error, Execution, EXECUTECOMMANDLISTS_OPENCOMMANDLIST);
WEFT_ROW(kExecutedFailed, Error, Execution, EXECUTECOMMANDLISTS_FAILEDCOMMANDLIST);
WEFT_ROW(kAllocatorRecording, Error, Execution, COMMAND_ALLOCATOR_CANNOT_RESET);
WEFT_ROW(kAllocatorInUse, Error, Execution, COMMAND_ALLOCATOR_SYNC);
WEFT_ROW(kReleasedInUse, Error, Execution, OBJECT_DELETED_WHILE_STILL_IN_USE);
WEFT_ROW(kLiveQueue, Warning, StateCreation, LIVE_COMMANDQUEUE);
WEFT_ROW(kLiveAllocator, Warning, StateCreation, LIVE_COMMANDALLOCATOR);
WEFT_ROW(kLivePipeline, Warning, StateCreation, LIVE_PIPELINESTATE);
WEFT_ROW(kLiveList, Warning, StateCreation, LIVE_COMMANDLIST12);
WEFT_ROW(kLiveResource, Warning, StateCreation, LIVE_RESOURCE);
WEFT_ROW(kLiveDescriptorHeap, Warning, StateCreation, LIVE_DESCRIPTORHEAP);
WEFT_ROW(kLiveRootSignature, Warning, StateCreation, LIVE_ROOTSIGNATURE);
WEFT_ROW(kLiveHeap, Warning, StateCreation, LIVE_HEAP);
WEFT_ROW(kLiveFence, Warning, StateCreation, LIVE_MONITOREDFENCE);
WEFT_ROW(kLiveQueryHeap, Warning, StateCreation, LIVE_QUERYHEAP);
WEFT_ROW(kLiveCommandSignature, Warning, StateCreation, LIVE_COMMANDSIGNATURE);

#undef WEFT_ROW

/// As debug::named, but just `kind` without a name: these sentences are also printed while no names are kept.
inline std::string label(std::string_view kind, const void* object) {
  return debug::nameOf(object).empty() ? std::string(kind) : debug::named(kind, object);
}

}  // namespace weft::d3d12
