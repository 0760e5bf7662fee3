// weft texture convert: its options, and the recipe that they make.
#include <fmt/core.h>

#include "base/unicode.h"
#include "cli/command.h"
#include "texture/recipe.h"

namespace weft::texture {
namespace {

using cli::Arguments;
using cli::UsageError;
using image::FileKind;

// Each list is in the order of what it names.
constexpr std::string_view kFilters[] = {"point", "box", "linear", "triangle", "cubic"};
constexpr std::string_view kEdges[] = {"clamp", "wrap", "mirror"};
constexpr std::string_view kEfforts[] = {"quick", "normal"};
constexpr std::string_view kChannels[] = {"r", "g", "b", "a"};
constexpr std::string_view kHeaders[] = {"auto", "dx10", "dx9"};
constexpr image::DdsHeader kHeaderValues[] = {image::DdsHeader::Automatic, image::DdsHeader::Dx10AlphaMode,
                                              image::DdsHeader::Legacy};
constexpr std::string_view kFaces[] = {"+x", "-x", "+y", "-y", "+z", "-z", "0", "1", "2", "3", "4", "5"};

constexpr uint32_t kMostLevels = 15;
constexpr uint32_t kPercent = 100;

Resize parseResize(const std::string& text) {
  const auto number = [&](std::string_view digits) {
    const std::optional<uint32_t> value = cli::parseInteger(digits);
    if (value && *value >= 1 && *value <= image::kMaxEdge) return *value;
    throw UsageError(
        fmt::format("--resize is \"{}\", but must be like 512x256, 512x, x256, 64x64x16 or 50%, with numbers "
                    "from 1 to {}.",
                    text, image::kMaxEdge));
  };
  const std::string lower = lowerCase(text);
  const std::string_view all = lower;
  if (all.ends_with('%')) return {.percent = number(all.substr(0, all.size() - 1))};
  const size_t first = all.find('x');
  // A lone number could mean a width or a square, so it is refused as an empty height.
  const std::string_view width = all.substr(0, first), rest = first == all.npos ? "" : all.substr(first + 1);
  if (width.empty()) return {{0, number(rest), 0}};
  if (rest.empty() && first != all.npos) return {{number(width), 0, 0}};
  const size_t second = rest.find('x');
  return {{number(width), number(rest.substr(0, second)),
           second == rest.npos ? 0 : number(rest.substr(second + 1))}};
}

Shape readShape(const Arguments& arguments) {
  arguments.allowOneOf({"--volume", "--array"});
  arguments.allowOneOf({"--volume", "--cube"});
  if (arguments.has("--cube")) return Shape::Cube;
  if (arguments.has("--array")) return Shape::Array;
  if (arguments.has("--volume")) return Shape::Volume;
  const size_t count = arguments.list("IN").size();
  if (count == 1) return Shape::AsItIs;
  throw UsageError(
      fmt::format("There are {} inputs. Say what they make with --array, --cube or --volume.", count));
}

Recipe readRecipe(const Arguments& arguments) {
  arguments.allowOneOf({"--srgb", "--linear"});
  arguments.allowOneOf({"--mips", "--mip-levels"});
  Recipe recipe{.selection = {.mip = arguments.integer("--mip", 0, UINT32_MAX),
                              .slice = arguments.integer("--slice", 0, UINT32_MAX)},
                .channel = arguments.choice("--channel", kChannels),
                .shape = readShape(arguments),
                .mipLevels = arguments.has("--mips") ? 0 : arguments.integer("--mip-levels", 0, kMostLevels),
                .separateAlpha = arguments.has("--separate-alpha")};
  if (const auto name = arguments.text("--format")) recipe.format = parseFormat(*name);
  if (arguments.has("--srgb")) recipe.transfer = image::Transfer::Srgb;
  if (arguments.has("--linear")) recipe.transfer = image::Transfer::Linear;
  if (const auto face = arguments.choice("--face", kFaces)) recipe.selection.face = *face % kCubeFaces;
  if (const auto size = arguments.text("--resize")) recipe.resize = parseResize(*size);
  if (const auto filter = arguments.choice("--filter", kFilters))
    recipe.filter = static_cast<image::Filter>(*filter);
  if (const auto edge = arguments.choice("--edge", kEdges)) recipe.edge = static_cast<image::Edge>(*edge);
  if (const auto effort = arguments.choice("--effort", kEfforts))
    recipe.effort = static_cast<image::Effort>(*effort);
  if (const auto threshold = arguments.real("--alpha-threshold", 0, 1)) recipe.alphaThreshold = *threshold;
  return recipe;
}

/// What the output could not hold is refused, not dropped.
void checkKind(const Arguments& arguments, const Recipe& recipe) {
  const std::string_view kind = image::kindName(recipe.kind);
  if (arguments.has("--jpeg-quality") && recipe.kind != FileKind::Jpeg) {
    throw UsageError(fmt::format("--jpeg-quality needs a .jpg output, not a {} file.", kind));
  }
  if (recipe.kind == FileKind::Dds) return;
  for (const char* name : {"--mips", "--mip-levels", "--array", "--cube", "--volume", "--dds-header"}) {
    if (arguments.has(name))
      throw UsageError(fmt::format("{} needs a .dds output: a {} file holds one plain image.", name, kind));
  }
  if (!recipe.format) return;
  const format::FormatInfo& info = format::info(recipe.format->format);
  if (info.isCompressed() || info.isInteger() || info.type() == format::NumericType::Snorm) {
    throw UsageError(
        fmt::format("A {} file cannot hold {}. Write a .dds, or leave out --format.", kind, info.name));
  }
}

int run(const Arguments& arguments) {
  Recipe recipe = readRecipe(arguments);
  image::SaveOptions save;
  if (const auto header = arguments.choice("--dds-header", kHeaders)) save.ddsHeader = kHeaderValues[*header];
  if (const auto quality = arguments.integer("--jpeg-quality", 1, kPercent))
    save.quality = static_cast<float>(*quality) / kPercent;
  const std::vector<std::string> paths = arguments.list("IN");
  const Output output(*arguments.text("--output"), paths);
  recipe.kind = output.kind();
  checkKind(arguments, recipe);

  cli::ProgressReport progress(arguments.has("--quiet"));
  std::vector<Input> inputs;
  for (const std::string& path : paths) {
    progress.step("Reading")(static_cast<double>(inputs.size()) / paths.size());
    inputs.push_back(loadInput(path));
  }
  const Converted converted = follow(recipe, std::move(inputs), progress);
  if (converted.srgb) save.colorTag = image::ColorTag::Srgb;
  output.write(converted.texture, save);

  const image::TextureInfo& info = converted.texture.info();
  const format::FormatInfo& row = format::info(info.format);
  if (row.isCompressed() && (info.width % row.blockWidth != 0 || info.height % row.blockHeight != 0)) {
    progress.note(
        fmt::format("Direct3D needs the width and height of a compressed texture to be multiples of 4, but "
                    "these are {}x{}. See --resize.",
                    info.width, info.height));
  }
  return cli::kExitSuccess;
}

std::vector<cli::Option> options() {
  return {
      {.name = "IN",
       .help = "DDS, PNG, TGA, BMP, JPEG, TIFF, GIF, Radiance HDR or JPEG XR files.",
       .required = true,
       .repeated = true},
      {.name = "--output",
       .value = "OUT",
       .help = "The file to write, which may not be an input: .dds, or for one image .png, .tga, .bmp, .jpg, "
               ".tif, .gif, .hdr or .jxr.",
       .shortName = "-o",
       .required = true},
      cli::Option{"--format", "FORMAT",
                  "One of those below. By default the input's, or the nearest that the output can hold.",
                  "-f"}
          .among(shortFormatNames()),
      {"--srgb", "", "The colour is sRGB: filter it in linear light, and use the format's sRGB twin."},
      {"--linear", "", "The texels are not sRGB, whatever the input says."},
      {"--resize", "SIZE", "512x256, 50%, 64x64x16 for a volume, or 512x or x256 to keep the proportions."},
      {"--mips", "", "Make a full mip chain. By default the input's levels are kept."},
      {"--mip-levels", "N", "Make N levels in all: 1 drops the mips, and 0 is a full chain."},
      cli::Option{"--filter", "NAME",
                  "point, box, linear, triangle or cubic. By default triangle for --resize, box for mips, "
                  "and point for integer formats."}
          .among(kFilters),
      cli::Option{"--edge", "NAME", "What filters see past an edge: clamp (the default), wrap or mirror."}
          .among(kEdges),
      {"--separate-alpha", "", "Alpha is data: do not weight colour by it when filtering."},
      {"--array", "", "Join the inputs' images into an array."},
      {"--cube", "",
       "Join 6 images, in the order +X -X +Y -Y +Z -Z, into a cube, or a multiple of 6 into a cube array."},
      {"--volume", "", "Stack the inputs' images into a 3D texture."},
      {"--mip", "N", "Take only this level; 0 is the largest."},
      cli::Option{"--face", "FACE", "Take only this face of a cube: +x, -x, +y, -y, +z, -z, or 0 to 5."}
          .among(kFaces),
      {"--slice", "N",
       "Take only this slice of an array or a volume, or this cube of a cube array, counting from 0."},
      cli::Option{"--channel", "C", "Take only r, g, b or a, as grey."}.among(kChannels),
      cli::Option{"--effort", "NAME", "Of the BC encoders: quick, or normal (the default)."}.among(kEfforts),
      {"--alpha-threshold", "A",
       "Where alpha has one bit, as in BC1, values below A (0.5) are transparent. With 0 none is."},
      cli::Option{"--dds-header", "NAME",
                  "dx9, dx10, or auto (the default): dx9 if it can describe the texture."}
          .among(kHeaders),
      {"--jpeg-quality", "N", "From 1 to 100. The default is 90."},
      {"--quiet", "", "Show neither progress nor notes.", "-q"},
  };
}

constexpr const char* kExamples = R"(Examples:
  # Colour, with mips
  weft texture convert wall.png -o wall.dds -f bc7 --srgb --mips
  # A normal map
  weft texture convert bump.png -o bump.dds -f bc5 --mips
  # An HDR sky
  weft texture convert sky.hdr -o sky.dds -f bc6h --resize 50%
  # A cube
  weft texture convert {p,n}x.png {p,n}y.png {p,n}z.png -o box.dds --cube
  # One face and level
  weft texture convert box.dds -o top.png --face +y --mip 2
  # Alpha as a picture
  weft texture convert leaf.dds -o mask.png --channel a

Stored numbers are kept, except that sRGB colour is decoded into float formats
and encoded from them, and [0, 1] stands for the whole range of a signed or an
integer format. The output appears whole or not at all.

)";

cli::Command describe() {
  return {.name = "texture convert",
          .summary = "Change a texture's format, size or mips; join images, or take one out.",
          .options = options(),
          .details = kExamples + formatsHelp(),
          .run = run};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::texture
