// DirectXTex's rules for changing a texture's format and size.
#pragma once

#include "api/tex/bridge.h"

namespace weft::tex {

/// Another format for the same stored numbers: no sRGB curve is applied. Grey spreads to colour and colour
/// becomes grey as in Convert().
image::Texture convertStored(const image::Texture& source, DXGI_FORMAT format, bool makeOpaque = false);

/// A compressed texture in a plain format that gives a shader the same values.
image::Texture decodeForShaders(const image::Texture& source);

/// The body of Resize().
image::Texture resize(const image::Texture& source, size_t width, size_t height,
                      DirectX::TEX_FILTER_FLAGS filter);

}  // namespace weft::tex
