// Blobs, as the compiler's calls take and give them.
#pragma once

#include <d3dcommon.h>

#include <span>
#include <string>

#include "api/com/guard.h"

namespace weft::d3dcompiler {

/// A new blob with a copy of `size` bytes; the caller owns its one reference.
ID3DBlob* makeBlob(const void* data, size_t size);

inline ID3DBlob* makeBlob(std::span<const uint8_t> bytes) { return makeBlob(bytes.data(), bytes.size()); }

/// A blob of `text` and a closing NUL.
ID3DBlob* makeTextBlob(const std::string& text);

/// Throws an Error if `data` is null.
std::span<const uint8_t> bytesOf(const void* data, size_t size);

inline constexpr HRESULT kFileNotFound = static_cast<HRESULT>(0x80070002);
inline constexpr HRESULT kInvalidCall = static_cast<HRESULT>(0x8876086C);

/// com::guard for the calls that answer a bad argument or damaged bytecode with D3DERR_INVALIDCALL.
template <typename Body>
HRESULT guardBytecode(const char* call, Body&& body) noexcept {
  const HRESULT status = com::guard(call, std::forward<Body>(body));
  return status == E_INVALIDARG ? kInvalidCall : status;
}

}  // namespace weft::d3dcompiler
