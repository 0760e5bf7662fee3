// What the fuzz targets of texture files share. An input is two bytes of load flags, and then a file.
#pragma once

#include "base/testing/fuzz.h"
#include "image/files/files.h"

namespace weft::fuzz {

Input makeInput(std::span<const std::byte> file, const image::LoadOptions& options = {});

/// Loads the input's file if it is of this kind, and reads every surface. Nothing if it is refused.
std::optional<image::Texture> loadAndRead(std::span<const std::byte> input, image::FileKind kind);

/// Whether the slower checks are worth their time.
bool isSmall(const image::Texture& texture);

/// Whether the two agree in all but the alpha mode.
bool haveOneShape(const image::TextureInfo& a, const image::TextureInfo& b);

/// Throws what no parser does, and so makes a finding, unless `holds`.
void require(bool holds, const char* claim);

}  // namespace weft::fuzz
