// Conversion, compression, resizing and mip chains of textures in memory. Bad arguments throw Error.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/worker_pool.h"
#include "format/texel.h"
#include "image/texture.h"

namespace weft::image {

using format::Color;

/// Hears what part of one operation is done, rising to 1. It is called from any worker, one call at a time,
/// and may throw to abandon the work.
using Progress = std::function<void(double fraction)>;

enum class Light : uint8_t {
  Stored,  ///< An sRGB format's code 128 is 128/255.
  Linear,  ///< As a shader sees it: that code is 0.216.
};

/// A multiple of every block's height. The whole of a large surface would take gigabytes as floats, so it is
/// read in bands of this many rows.
constexpr uint32_t kBandRows = 16;

/// A surface's texels, row after row. Missing channels are (0, 0, 0, 1) and integers keep their value. A
/// typeless format is read as its family's UNORM member, or else its FLOAT one.
std::vector<Color> readColors(const ConstSurface& surface, Light light = Light::Stored);

/// The reverse of readColors(), for any format, compressed ones too. Values are clamped to the format's
/// range.
void writeColors(std::span<const Color> colors, const Surface& surface, WorkerPool& pool,
                 Light light = Light::Stored);

/// Whether stored colour is sRGB-encoded.
enum class Transfer : uint8_t { FromFormat, Linear, Srgb };

enum class Effort : uint8_t { Quick, Normal };

struct ConvertOptions {
  /// Colour is decoded or encoded when the two differ. Give both the same value to keep the stored numbers.
  Transfer source = Transfer::FromFormat;
  Transfer destination = Transfer::FromFormat;
  /// Alpha below this becomes 0 where the destination has one bit for it. With 0, BC1 is opaque.
  float alphaThreshold = 0.5F;
  Effort effort = Effort::Normal;  ///< Of the block encoders.
  /// If set, changes each run of texels after decoding and before encoding. It is called from any worker.
  std::function<void(std::span<Color>)> transform;
};

/// Every surface in another format; either may be compressed, at any size. A conversion that changes nothing
/// copies the bytes.
Texture convert(const Texture& source, Format format, WorkerPool& pool, const ConvertOptions& options = {},
                const Progress& progress = {});

/// The same between two surfaces of one size.
void convertSurface(const ConstSurface& source, const Surface& destination, WorkerPool& pool,
                    const ConvertOptions& options = {}, const Progress& progress = {});

enum class Filter : uint8_t {
  Point,
  Box,       ///< The mean of the area covered, with parts of texels counted in part.
  Linear,    ///< Between the two nearest texels, as a sampler does.
  Triangle,  ///< Linear, widened when shrinking so that every texel counts.
  Cubic,     ///< Catmull-Rom, widened likewise.
};

enum class Edge : uint8_t { Clamp, Wrap, Mirror };

struct FilterOptions {
  Filter filter = Filter::Box;
  Edge edgeU = Edge::Clamp;
  Edge edgeV = Edge::Clamp;
  Edge edgeW = Edge::Clamp;
  Transfer transfer = Transfer::FromFormat;  ///< sRGB colour is filtered in linear light.
  /// Keeps the colour of transparent texels from bleeding. It has no effect when the texture's alpha mode is
  /// Premultiplied, Opaque or Custom, or its format is an integer one.
  bool weightByAlpha = true;
};

struct Extent {
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t depth = 1;
};

/// The top level of each item at another size, in the same format, with no further levels.
Texture resize(const Texture& source, Extent size, WorkerPool& pool, const FilterOptions& options = {},
               const Progress& progress = {});

/// The top level of each item, unchanged, and levels made from it: `levels` in all, or a full chain for 0.
/// Each is filtered from the one above before that was rounded. The faces of a cube are filtered apart.
Texture generateMips(const Texture& source, uint32_t levels, WorkerPool& pool,
                     const FilterOptions& options = {}, const Progress& progress = {});

/// Multiplies colour by alpha, in linear light if `transfer` says sRGB, and sets the alpha mode.
Texture premultiplyAlpha(const Texture& source, WorkerPool& pool, Transfer transfer = Transfer::FromFormat,
                         const Progress& progress = {});
/// The reverse. Colour stays as it is where alpha is 0.
Texture unpremultiplyAlpha(const Texture& source, WorkerPool& pool, Transfer transfer = Transfer::FromFormat,
                           const Progress& progress = {});

/// The rotation comes first.
struct Orientation {
  uint32_t quarterTurns = 0;  ///< Clockwise.
  bool flipHorizontal = false;
  bool flipVertical = false;
};

/// Turns and mirrors every surface. Uncompressed texels keep their bits; compressed ones are encoded anew.
Texture flipRotate(const Texture& source, Orientation orientation, WorkerPool& pool,
                   const Progress& progress = {});

}  // namespace weft::image
