// Blobs, as the compiler's calls take and give them.
#pragma once

#include <d3dcommon.h>

#include <span>
#include <string>

namespace weft::d3dcompiler {

/// A new blob with a copy of `size` bytes; the caller owns its one reference.
ID3DBlob* makeBlob(const void* data, size_t size);

/// A blob of `text` and a closing NUL.
ID3DBlob* makeTextBlob(const std::string& text);

/// Throws an Error if `data` is null.
std::span<const uint8_t> bytesOf(const void* data, size_t size);

inline constexpr HRESULT kFileNotFound = static_cast<HRESULT>(0x80070002);

}  // namespace weft::d3dcompiler
