// Swap chains, for both APIs.
#pragma once

#include "api/dxgi/object.h"

namespace weft::dxgi {

/// The call named `call`, which reports its own failures. `device` is a Direct3D 11 device or a Direct3D 12
/// queue.
HRESULT createSwapChain(const char* call, IDXGIFactory1& factory, IUnknown* device, HWND window,
                        const DXGI_SWAP_CHAIN_DESC1* desc, const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                        IDXGISwapChain1** output);

}  // namespace weft::dxgi
