// CopyTextureRegion: footprints in buffers, and the planes of depth-stencil textures.
#pragma once

#include "api/d3d12/command_allocator.h"

namespace weft::d3d12 {

/// Both locations have a resource. Throws Error.
void copyTextureRegion(Recording& recording, const D3D12_TEXTURE_COPY_LOCATION& destination, uint32_t x,
                       uint32_t y, uint32_t z, const D3D12_TEXTURE_COPY_LOCATION& source,
                       const D3D12_BOX* box);

}  // namespace weft::d3d12
