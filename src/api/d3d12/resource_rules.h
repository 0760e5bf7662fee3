// Which heaps and resources can exist in Direct3D 12, and how large they are.
#pragma once

#include <d3d12.h>

#include "core/resource.h"

namespace weft::d3d12 {

/// Two for a format with depth and stencil, or a view of one; otherwise one.
uint32_t planeCount(format::Format format);
/// The plane that a view of this format reads.
uint32_t planeOf(format::Format view);
/// The format of a plane's texels in a buffer: R32_TYPELESS for depth beside stencil, R8_TYPELESS for
/// stencil.
format::Format planeFormat(format::Format format, uint32_t plane);

/// The core's description of such a resource in a default heap. Throws Error if none can exist.
core::ResourceDesc translate(const D3D12_RESOURCE_DESC& desc);

/// Throws Error if no such resource can exist.
D3D12_RESOURCE_ALLOCATION_INFO allocationInfo(const D3D12_RESOURCE_DESC& desc);

/// Throws Error if no heap can have these.
void validateHeap(const D3D12_HEAP_PROPERTIES& properties, uint32_t flags);
/// Throws Error unless such a heap can hold the resource, in this state and with this optional clear value.
void validatePlacement(const D3D12_HEAP_PROPERTIES& properties, uint32_t flags,
                       const D3D12_RESOURCE_DESC& desc, uint32_t state, const D3D12_CLEAR_VALUE* clearValue);

/// The memory of the heap's buffers.
core::Memory memoryOf(const D3D12_HEAP_PROPERTIES& properties);

}  // namespace weft::d3d12
