// Decoding of block-compressed formats (§19.5), and of the 4:2:2 formats, whose blocks are 2x1 (§19.4).
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/format.h"
#include "format/texel.h"

namespace weft::format {

/// Whether the format is R8G8_B8G8 or G8R8_G8B8.
bool isSubsampled(Format format);

/// Whether texels are read through the functions below, because a block holds several.
bool needsDecoding(Format format);

/// The format that blocks of a typed format decode to: RGBA8 (sRGB or not) for BC1 to BC3, BC7 and 4:2:2;
/// RGBA16 float for BC6H; and one or two channels for BC4 and BC5: UNORM16, or float where SNORM16 would miss
/// the endpoints. A format that needs no decoding is returned unchanged.
Format decodedFormat(Format format);

/// Decodes one block into rows of texels of decodedFormat(format).
void decodeBlock(Format format, const void* block, void* destination, size_t destinationPitch);

/// Decodes an image of `width` by `height` texels, which need not be whole blocks.
void decodeImage(Format format, const void* blocks, size_t blockRowPitch, uint32_t width, uint32_t height,
                 void* destination, size_t destinationPitch);

/// Reads texel (x, y) of an image in any typed format, compressed or not. `rowPitch` spans a row of blocks.
Texel readTexel(Format format, const void* image, size_t rowPitch, uint32_t x, uint32_t y);

}  // namespace weft::format
