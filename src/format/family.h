// The relatives of a format: those that differ from it only in what their bits mean.
#pragma once

#include "format/format.h"

namespace weft::format {

/// A UNORM format's sRGB or plain twin, or the format itself if it has none.
Format withSrgb(Format format, bool srgb);

/// The UNORM or else the FLOAT member of a typeless format's family. Any other format stays as it is.
Format withType(Format format);

}  // namespace weft::format
