// What the texture commands share: reading inputs, writing outputs safely, and words for a texture's shape.
#pragma once

#include <array>
#include <string>

#include "image/files/files.h"

namespace weft::texture {

using image::kAlpha;
using image::kCubeFaces;

constexpr std::array<std::string_view, kCubeFaces> kFaceNames = {"+X", "-X", "+Y", "-Y", "+Z", "-Z"};

struct Input {
  std::string path;
  image::FileKind kind = image::FileKind::Dds;
  image::Texture texture;

  /// A grey picture loads as a lone red channel.
  bool isGreyPicture() const {
    return kind != image::FileKind::Dds && !format::info(texture.info().format).channels[1].present();
  }
};

/// Errors name the file.
Input loadInput(const std::string& path);

class Output {
 public:
  /// Throws, before any work is spent, if the extension names no kind of file, the folder is missing or
  /// read-only, or the file is one of `inputs` under any name.
  Output(std::string path, std::span<const std::string> inputs);

  image::FileKind kind() const { return kind_; }

  /// Leaves the whole new file or what was there before, even if the user interrupts.
  void write(const image::Texture& texture, const image::SaveOptions& options = {}) const;

 private:
  std::string path_;
  image::FileKind kind_;
};

/// "1D", "2D", "3D" or "cube".
std::string_view dimensionName(const image::TextureInfo& info);

/// Such as "256", "256x128" and "256x128x16".
std::string sizeText(const image::TextureInfo& info);

}  // namespace weft::texture
