// The messages of a device made with D3D11_CREATE_DEVICE_DEBUG.
#pragma once

#include <d3d11.h>
#include <d3d11sdklayers.h>

#include <memory>

namespace weft::d3d11 {

/// Stores the program's own messages and, as errors, all that the library prints while it lives. It shares
/// the identity and the reference count of `owner`.
std::shared_ptr<ID3D11InfoQueue> makeInfoQueue(IUnknown& owner);

}  // namespace weft::d3d11
