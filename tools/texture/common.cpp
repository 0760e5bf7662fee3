// The "weft texture" group, and its commands' dealings with files.
#include "texture/common.h"

#include "cli/command.h"
#include "cli/output.h"

namespace weft::texture {
namespace {

image::FileKind outputKind(const std::string& path) {
  if (const std::optional<image::FileKind> kind = image::kindFromExtension(path)) return *kind;
  throw cli::UsageError(
      fmt::format("The output '{}' must end in .dds, .png, .tga, .bmp, .jpg, .tif, .gif, .hdr or .jxr, which "
                  "sets its kind.",
                  path));
}

cli::Command describe() {
  return {.name = "texture", .summary = "Describe, convert and show texture files."};
}

const cli::Registration kRegistration(describe);

}  // namespace

Input loadInput(const std::string& path) {
  Input input{path};
  input.texture = image::loadTextureFile(path, {}, &input.kind);
  return input;
}

Output::Output(std::string path, std::span<const std::string> inputs)
    : path_(std::move(path)), kind_(outputKind(path_)) {
  cli::checkOutput(path_, inputs);
}

void Output::write(const image::Texture& texture, const image::SaveOptions& options) const {
  cli::writeOutput(path_, image::encodeTexture(texture, kind_, options));
}

std::string_view dimensionName(const image::TextureInfo& info) {
  if (info.cube) return "cube";
  if (info.dimension == image::Dimension::Texture1D) return "1D";
  return info.dimension == image::Dimension::Texture2D ? "2D" : "3D";
}

std::string sizeText(const image::TextureInfo& info) {
  if (info.dimension == image::Dimension::Texture1D) return fmt::format("{}", info.width);
  if (info.dimension == image::Dimension::Texture2D) return fmt::format("{}x{}", info.width, info.height);
  return fmt::format("{}x{}x{}", info.width, info.height, info.depth);
}

}  // namespace weft::texture
