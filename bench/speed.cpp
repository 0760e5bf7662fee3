#include "speed.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <deque>

#include "child.h"

namespace weft::bench {

SceneResult measureSpeed(const SceneRecipe& recipe, const Options& options) {
  const Scene scene = recipe.build();
  std::deque<RendererProcess> sides;
  if (options.weft) {
    sides.emplace_back(scene, options.setup(Side::Direct3D11));
    sides.emplace_back(scene, options.setup(Side::Direct3D12));
  }
  if (options.llvmpipe) sides.emplace_back(scene, options.setup(Side::Llvmpipe));
  const std::vector<FrameTime> times =
      timeFrames(sides.size(), [&](size_t side) { return sides[side].timeFrame(); }, options.schedule);

  SceneResult result{.name = recipe.name, .requiredPsnr = scene.requiredPsnr};
  const auto save = [&](const sample::Image& picture, const char* side) {
    if (options.pictureFolder.empty()) return;
    sample::savePng(picture, fmt::format("{}/{}-{}.png", options.pictureFolder, recipe.name, side));
  };
  sample::Image picture;
  if (options.weft) {
    result.weft = times[0];
    result.direct3D12 = times[1];
    picture = sides[0].readPicture();
    result.hash = hashOf(picture);
    save(picture, "weft");
    if (picture.pixels != sides[1].readPicture().pixels) {
      throw std::runtime_error(fmt::format("Direct3D 11 and 12 drew {} differently.", recipe.name));
    }
  }
  if (options.llvmpipe) {
    result.llvmpipe = times.back();
    const sample::Image peer = sides.back().readPicture();
    save(peer, "llvmpipe");
    if (options.weft) result.psnr = sample::psnr(picture, peer);
  }
  return result;
}

std::string hashOf(const sample::Image& picture) {
  return fmt::format("{:016x}",
                     XXH3_64bits(picture.pixels.data(), picture.pixels.size() * sizeof(sample::Rgba)));
}

}  // namespace weft::bench
