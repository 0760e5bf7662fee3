// Rows of any format as floats, and the loop that shares bands of rows among threads.
#pragma once

#include "image/process/process.h"

namespace weft::image {

/// The format in which a surface's numbers are read as they are stored: typed, and not sRGB. Throws Error if
/// there is none.
Format storedFormat(Format format);

bool isSrgb(Format format, Transfer transfer);
void decodeSrgb(std::span<Color> colors);
void encodeSrgb(std::span<Color> colors);

/// Move whole rows of stored values, from row `y` on. In a compressed format `y` starts a row of blocks, and
/// the rows end with one or with the surface.
void readRows(const ConstSurface& surface, uint32_t y, std::span<Color> colors);
void writeRows(std::span<const Color> colors, const Surface& surface, uint32_t y,
               const ConvertOptions& options = {});

/// Some rows of one of a list of surfaces.
struct Band {
  uint32_t surface = 0;
  uint32_t y = 0;
  uint32_t rows = 0;
};

/// Turns the texels written so far, over any number of loops, into calls of a Progress.
struct Tally {
  const Progress& progress;
  uint64_t total = 0;
  uint64_t done = 0;
};

uint64_t texelCount(std::span<const Surface> surfaces);

/// Covers the surfaces with bands of whole block rows, and calls `body` for each in parallel.
void forEachBand(std::span<const Surface> surfaces, WorkerPool& pool, Tally& tally,
                 const std::function<void(const Band&)>& body);

}  // namespace weft::image
