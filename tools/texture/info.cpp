// weft texture info.
#include <fmt/core.h>

#include "cli/command.h"
#include "cli/json.h"
#include "image/process/process.h"
#include "texture/common.h"

namespace weft::texture {
namespace {

using image::kBandRows;
using Mean = std::array<double, 4>;

/// Bands are summed in order, so the result does not depend on the number of threads.
Mean meanOf(const image::ConstSurface& surface, WorkerPool& pool) {
  std::vector<Mean> sums((surface.height + kBandRows - 1) / kBandRows);
  pool.forEach(sums.size(), [&](uint32_t band, uint32_t) {
    Mean sum{};
    for (const image::Color& color : image::readColors(surface.band(band * kBandRows, kBandRows))) {
      for (size_t c = 0; c < sum.size(); ++c) sum[c] += color[c];
    }
    sums[band] = sum;
  });
  Mean mean{};
  for (size_t c = 0; c < mean.size(); ++c) {
    for (const Mean& sum : sums) mean[c] += sum[c];
    mean[c] /= static_cast<double>(surface.width) * surface.height;
  }
  return mean;
}

std::string_view alphaModeName(image::AlphaMode mode) {
  switch (mode) {
    case image::AlphaMode::Straight: return "straight";
    case image::AlphaMode::Premultiplied: return "premultiplied";
    case image::AlphaMode::Opaque: return "opaque";
    case image::AlphaMode::Custom: return "custom";
    default: return "unknown";
  }
}

std::string dxgiName(const image::TextureInfo& info) {
  return fmt::format("DXGI_FORMAT_{}", format::info(info.format).name);
}

void printJson(const Input& input, const Mean& first, const Mean& last) {
  const image::TextureInfo& info = input.texture.info();
  cli::JsonObject json;
  json.set("dimension", dimensionName(info));
  json.set("width", info.width);
  json.set("height", info.height);
  json.set("depth", info.depth);
  json.set("array_size", info.arraySize);
  json.set("mip_levels", info.mipLevels);
  json.set("dxgi_format", dxgiName(info));
  json.set("mean_rgba", first);
  json.set("last_mean_rgba", last);
  json.set("alpha_mode", alphaModeName(info.alphaMode));
  json.set("file_kind", image::kindName(input.kind));
  json.set("texel_bytes", input.texture.bytes().size());
  fmt::print("{}\n", json.text());
}

void printText(const Input& input, const Mean& first, const Mean& last) {
  const image::TextureInfo& info = input.texture.info();
  const auto line = [](std::string_view name, const auto& value) { fmt::print("  {:<16}{}\n", name, value); };
  const auto rgba = [](const Mean& mean) {
    return fmt::format("{:.6g}, {:.6g}, {:.6g}, {:.6g}", mean[0], mean[1], mean[2], mean[3]);
  };
  fmt::print("{}\n", input.path);
  line("file kind", image::kindName(input.kind));
  line("dimension", dimensionName(info));
  line("size", sizeText(info));
  line("array size", info.arraySize);
  line("mip levels", fmt::format("{} of {} possible", info.mipLevels,
                                 format::fullMipCount(info.width, info.height, info.depth)));
  line("format", dxgiName(info));
  line("alpha mode", alphaModeName(info.alphaMode));
  line("texel bytes", input.texture.bytes().size());
  line("mean RGBA", rgba(first));
  line("last mean RGBA", rgba(last));
}

int run(const cli::Arguments& arguments) {
  const Input input = loadInput(*arguments.text("FILE"));
  WorkerPool pool(configuredThreadCount());
  const std::vector<image::ConstSurface> surfaces = input.texture.surfaces();
  const Mean first = meanOf(surfaces.front(), pool);
  const Mean last = surfaces.size() == 1 ? first : meanOf(surfaces.back(), pool);
  (arguments.has("--json") ? printJson : printText)(input, first, last);
  return cli::kExitSuccess;
}

cli::Command describe() {
  return {.name = "texture info",
          .summary = "Print a texture file's shape, format and mean colour.",
          .options = {{.name = "FILE",
                       .help = "A DDS, PNG, TGA, BMP, JPEG, TIFF, GIF, Radiance HDR or JPEG XR file. Its "
                               "content tells its kind.",
                       .required = true},
                      {"--json", "", "Print one JSON object."}},
          .details = R"(JSON keys:
  dimension             "1D", "2D", "3D" or "cube"
  width, height, depth  of the top level, in texels
  array_size            a cube counts 6
  mip_levels
  dxgi_format           such as "DXGI_FORMAT_BC7_UNORM_SRGB"
  mean_rgba             of the first image, as stored: sRGB is not decoded
  last_mean_rgba        of the last slice of the last item's smallest mip
  alpha_mode            "unknown", "straight", "premultiplied", "opaque" or
                        "custom"
  file_kind             such as "DDS"
  texel_bytes           the memory that all the images take

Examples:
  weft texture info bricks.dds
  weft texture info sky.dds --json | jq .mip_levels
)",
          .run = run};
}

const cli::Registration kRegistration(describe);

}  // namespace
}  // namespace weft::texture
