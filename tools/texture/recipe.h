// What "weft texture convert" is asked to do, and the doing of it.
#pragma once

#include "cli/progress.h"
#include "image/process/process.h"
#include "texture/formats.h"
#include "texture/shape.h"

namespace weft::texture {

/// An edge of 0 is not given. A missing width or height keeps the proportions, and a missing depth stays.
struct Resize {
  image::Extent size = {0, 0, 0};
  uint32_t percent = 0;  ///< If not 0, it stands for all three edges.
};

struct Recipe {
  image::FileKind kind = image::FileKind::Dds;
  std::optional<NamedFormat> format;
  image::Transfer transfer = image::Transfer::FromFormat;  ///< What the user says of the colour.
  Selection selection;
  std::optional<uint32_t> channel;
  Shape shape = Shape::AsItIs;
  std::optional<Resize> resize;
  std::optional<uint32_t> mipLevels;  ///< To make anew; 0 for a full chain.
  std::optional<image::Filter> filter;
  image::Edge edge = image::Edge::Clamp;
  bool separateAlpha = false;
  float alphaThreshold = image::ConvertOptions().alphaThreshold;
  image::Effort effort = image::Effort::Normal;
};

struct Converted {
  image::Texture texture;
  bool srgb = false;  ///< Its colour is sRGB-encoded, even if its format has no way to say so.
};

/// Selects, resizes, joins, makes mips and encodes, in that order.
Converted follow(const Recipe& recipe, std::vector<Input> inputs, cli::ProgressReport& progress);

}  // namespace weft::texture
