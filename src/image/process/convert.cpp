// The operations that take each texel alone: conversion, premultiplication, turning and mirroring.
#include <cstring>

#include "base/error.h"
#include "format/block_compression.h"
#include "image/process/block.h"
#include "image/process/rows.h"

namespace weft::image {
namespace {

void convertSurfaces(std::span<const ConstSurface> sources, std::span<const Surface> destinations,
                     WorkerPool& pool, const ConvertOptions& options, const Progress& progress) {
  if (sources.empty()) failInvalid("The texture is empty.");
  const Format from = sources[0].format, to = destinations[0].format;
  const bool fromSrgb = isSrgb(from, options.source), toSrgb = isSrgb(to, options.destination);
  const bool sameNumbers = fromSrgb == toSrgb && !options.transform;
  const bool dropsAlpha = format::info(to).channels[kAlpha].bits == 1 && options.alphaThreshold <= 0;
  if (sameNumbers && !dropsAlpha && (from == to || storedFormat(from) == storedFormat(to))) {
    for (size_t i = 0; i < sources.size(); ++i) copySurface(sources[i], destinations[i]);
    if (progress) progress(1);
    return;
  }
  Tally tally{progress, texelCount(destinations)};
  forEachBand(destinations, pool, tally, [&](const Band& band) {
    std::vector<Color> colors(size_t{band.rows} * sources[band.surface].width);
    readRows(sources[band.surface], band.y, colors);
    if (fromSrgb && !sameNumbers) decodeSrgb(colors);
    if (options.transform) options.transform(colors);
    if (toSrgb && !sameNumbers) encodeSrgb(colors);
    writeRows(colors, destinations[band.surface], band.y, options);
  });
}

Texture changeAlphaMode(const Texture& source, AlphaMode mode, WorkerPool& pool, Transfer transfer,
                        const Progress& progress) {
  const auto scale = [mode](std::span<Color> colors) {
    for (Color& color : colors) {
      const float alpha = color[kAlpha];
      for (uint32_t c = 0; c < kAlpha; ++c) {
        if (mode == AlphaMode::Premultiplied) {
          color[c] *= alpha;
        } else if (alpha != 0) {
          color[c] /= alpha;
        }
      }
    }
  };
  Texture result = convert(source, source.info().format, pool,
                           {.source = transfer, .destination = transfer, .transform = scale}, progress);
  result.setAlphaMode(mode);
  return result;
}

void turnRow(const ConstSurface& source, const Surface& destination, uint32_t row, Orientation orientation) {
  const size_t bytes = format::info(source.format).blockBytes;
  const uint32_t y = orientation.flipVertical ? destination.height - 1 - row : row;
  const uint32_t right = source.width - 1, bottom = source.height - 1;
  for (uint32_t column = 0; column < destination.width; ++column) {
    const uint32_t x = orientation.flipHorizontal ? destination.width - 1 - column : column;
    const uint32_t origins[4][2] = {{x, y}, {y, bottom - x}, {right - x, bottom - y}, {right - y, x}};
    const auto [fromX, fromY] = origins[orientation.quarterTurns % 4];
    std::memcpy(destination.row(row) + column * bytes, source.row(fromY) + fromX * bytes, bytes);
  }
}

Texture turnTexels(const Texture& source, Orientation orientation, WorkerPool& pool,
                   const Progress& progress) {
  TextureInfo info = source.info();
  if (orientation.quarterTurns % 2 != 0) std::swap(info.width, info.height);
  if (info.dimension == Dimension::Texture1D && info.height > 1) info.dimension = Dimension::Texture2D;
  Texture result(info);
  const std::vector<ConstSurface> sources = source.surfaces();
  const std::vector<Surface> destinations = result.surfaces();
  Tally tally{progress, texelCount(destinations)};
  forEachBand(destinations, pool, tally, [&](const Band& band) {
    for (uint32_t y = band.y; y < band.y + band.rows; ++y)
      turnRow(sources[band.surface], destinations[band.surface], y, orientation);
  });
  return result;
}

}  // namespace

std::vector<Color> readColors(const ConstSurface& surface, Light light) {
  std::vector<Color> colors(size_t{surface.width} * surface.height);
  if (!colors.empty()) readRows(surface, 0, colors);
  if (light == Light::Linear && format::info(surface.format).srgb) decodeSrgb(colors);
  return colors;
}

void writeColors(std::span<const Color> colors, const Surface& surface, WorkerPool& pool, Light light) {
  if (colors.size() != size_t{surface.width} * surface.height)
    failInvalid("{} colours cannot fill a surface of {}x{}.", colors.size(), surface.width, surface.height);
  const ConstSurface source{Format::R32G32B32A32Float, surface.width, surface.height,
                            surface.width * sizeof(Color), std::as_bytes(colors).data()};
  convertSurface(source, surface, pool,
                 {.destination = light == Light::Linear ? Transfer::FromFormat : Transfer::Linear});
}

Texture convert(const Texture& source, Format format, WorkerPool& pool, const ConvertOptions& options,
                const Progress& progress) {
  TextureInfo info = source.info();
  info.format = format;
  Texture result(info);
  convertSurfaces(source.surfaces(), result.surfaces(), pool, options, progress);
  return result;
}

void convertSurface(const ConstSurface& source, const Surface& destination, WorkerPool& pool,
                    const ConvertOptions& options, const Progress& progress) {
  if (source.width != destination.width || source.height != destination.height) {
    failInvalid("A surface of {}x{} cannot be converted into one of {}x{}; resize it first.", source.width,
                source.height, destination.width, destination.height);
  }
  convertSurfaces({&source, 1}, {&destination, 1}, pool, options, progress);
}

Texture premultiplyAlpha(const Texture& source, WorkerPool& pool, Transfer transfer,
                         const Progress& progress) {
  return changeAlphaMode(source, AlphaMode::Premultiplied, pool, transfer, progress);
}

Texture unpremultiplyAlpha(const Texture& source, WorkerPool& pool, Transfer transfer,
                           const Progress& progress) {
  return changeAlphaMode(source, AlphaMode::Straight, pool, transfer, progress);
}

Texture flipRotate(const Texture& source, Orientation orientation, WorkerPool& pool,
                   const Progress& progress) {
  const Format stored = storedFormat(source.info().format);
  if (!format::needsDecoding(stored)) return turnTexels(source, orientation, pool, progress);
  const ConvertOptions keepNumbers{.source = Transfer::Linear, .destination = Transfer::Linear};
  const Texture plain = convert(source, format::decodedFormat(stored), pool, keepNumbers);
  return convert(turnTexels(plain, orientation, pool, {}), source.info().format, pool, keepNumbers, progress);
}

}  // namespace weft::image
