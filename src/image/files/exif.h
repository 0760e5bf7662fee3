// The one Exif tag that the readers and writers care about.
#pragma once

#include "image/files/codecs.h"

namespace weft::image::files {

/// What the ColorSpace tag says in a TIFF directory tree, which Exif and JPEG XR also use.
std::optional<bool> exifSaysSrgb(Bytes tiff);

/// A whole Exif tree that says sRGB and nothing else.
Buffer srgbExif();

}  // namespace weft::image::files
