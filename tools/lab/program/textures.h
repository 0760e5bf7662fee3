// The lab's texture, in each of the forms that its filters and views read.
#pragma once

#include <map>

#include "base/worker_pool.h"
#include "image/texture.h"
#include "lab/program/direct3d.h"
#include "lab/settings.h"

namespace weft::lab {

enum class Form : uint8_t {
  Color,
  Red,          ///< As floats, which a comparison needs.
  Ripmap,       ///< Every halving of the width with every halving of the height, in one image.
  LevelColors,  ///< Each level in a colour of its own.
};

/// For each level: where its width and its height start in the ripmap, then that width and height.
using RipLevels = std::array<std::array<int, 4>, 16>;

class Textures {
 public:
  /// Throws Error if the file cannot be read or filtered.
  Textures(ID3D11Device* device, const TextureSettings& settings);

  const TextureSettings& settings() const { return settings_; }
  const image::TextureInfo& info() const { return color_.info(); }
  /// Whether shaders get light, which the picture must then encode as sRGB.
  bool isLinearLight() const { return linearLight_; }
  RipLevels ripLevels() const;

  struct Binding {
    ComPtr<ID3D11ShaderResourceView> view;
    uint64_t bytes = 0;
  };
  /// With all its levels, or only the top one. It is made at the first call.
  const Binding& get(Form form, bool mips);

 private:
  image::Texture makeRipmap();
  Binding upload(const image::Texture& texture, bool mips, std::string_view name) const;

  ID3D11Device* device_;
  TextureSettings settings_;
  WorkerPool pool_;
  image::Texture color_;
  bool linearLight_ = false;
  std::map<std::pair<Form, bool>, Binding> bindings_;
};

}  // namespace weft::lab
