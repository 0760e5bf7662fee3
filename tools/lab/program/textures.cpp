// Loading or drawing the texture, and making its mips, ripmap and level colours.
#include "lab/program/textures.h"

#include <algorithm>

#include "image/process/process.h"
#include "texture/common.h"

namespace weft::lab {
namespace {

using format::Format;
using Rgba = std::array<uint8_t, 4>;

void fill(const image::Surface& surface, const std::function<Rgba(uint32_t x, uint32_t y)>& color) {
  for (uint32_t y = 0; y < surface.height; ++y) {
    for (uint32_t x = 0; x < surface.width; ++x) reinterpret_cast<Rgba*>(surface.row(y))[x] = color(x, y);
  }
}

image::Texture makeCheckerboard(const TextureSettings& settings) {
  const uint32_t size = settings.checkerSize;
  const uint32_t checks = settings.checks;
  image::Texture texture({.format = Format::R8G8B8A8Unorm, .width = size, .height = size});
  fill(texture.surface(), [&](uint32_t x, uint32_t y) -> Rgba {
    const uint32_t column = x * checks / size;
    const uint32_t row = y * checks / size;
    if ((column + row) % 2 == 0) return {255, 255, 255, 255};
    if (!settings.tint) return {0, 0, 0, 255};
    return {static_cast<uint8_t>(255 * column / checks), static_cast<uint8_t>(255 * row / checks), 0, 255};
  });
  return texture;
}

/// The levels of the file's first image, with 8 bits a channel if that holds them, or else as floats.
image::Texture decode(const texture::Input& input, WorkerPool& pool) {
  const image::TextureInfo& source = input.texture.info();
  const format::FormatInfo& stored = format::info(source.format);
  if (stored.isInteger())
    failInvalid("'{}' holds integers ({}), which no sampler can filter.", input.path, stored.name);
  const bool narrow =
      stored.type() == format::NumericType::Unorm &&
      std::ranges::all_of(stored.channels, [](const auto& channel) { return channel.bits <= 8; });
  const Format narrowFormat = stored.srgb ? Format::R8G8B8A8UnormSrgb : Format::R8G8B8A8Unorm;
  image::Texture texture(
      {.format = narrow ? narrowFormat : Format::R32G32B32A32Float,
       .width = source.width,
       .height = source.height,
       .mipLevels = std::min(source.mipLevels, format::fullMipCount(source.width, source.height))});
  image::ConvertOptions options = {.source = image::Transfer::Linear, .destination = image::Transfer::Linear};
  if (input.isGreyPicture()) {
    options.transform = [](std::span<image::Color> colors) {
      for (image::Color& color : colors) color[1] = color[2] = color[0];
    };
  }
  for (uint32_t level = 0; level < texture.info().mipLevels; ++level)
    image::convertSurface(input.texture.surface(level), texture.surface(level), pool, options);
  return texture;
}

image::Texture makeLevelColors(image::TextureInfo info) {
  constexpr Rgba kColors[] = {{255, 0, 0, 255},   {255, 128, 0, 255},  {255, 255, 0, 255},
                              {0, 255, 0, 255},   {0, 255, 255, 255},  {0, 0, 255, 255},
                              {255, 0, 255, 255}, {255, 255, 255, 255}};
  constexpr Rgba kGrey = {128, 128, 128, 255};
  info.format = Format::R8G8B8A8Unorm;
  image::Texture texture(info);
  for (uint32_t level = 0; level < info.mipLevels; ++level)
    fill(texture.surface(level),
         [&](uint32_t, uint32_t) { return level < std::size(kColors) ? kColors[level] : kGrey; });
  return texture;
}

}  // namespace

Textures::Textures(ID3D11Device* device, const TextureSettings& settings)
    : device_(device), settings_(settings), pool_(configuredThreadCount()) {
  if (settings.isCheckerboard()) {
    color_ = makeCheckerboard(settings);
  } else {
    const texture::Input input = texture::loadInput(settings.path);
    color_ = decode(input, pool_);
    linearLight_ = format::info(input.texture.info().format).type() == format::NumericType::Float;
  }
  if (info().format != Format::R32G32B32A32Float && settings.encoding != Encoding::File)
    color_.reinterpret(settings.encoding == Encoding::Srgb ? Format::R8G8B8A8UnormSrgb
                                                           : Format::R8G8B8A8Unorm);
  linearLight_ |= format::info(info().format).srgb;
  if (settings.mips == Mips::Generate || info().mipLevels == 1)
    color_ = image::generateMips(color_, 0, pool_);
}

RipLevels Textures::ripLevels() const {
  RipLevels levels{};
  for (size_t axis = 0; axis < 2; ++axis) {
    int start = 0;
    int extent = axis == 0 ? info().width : info().height;
    for (std::array<int, 4>& level : levels) {
      level[axis] = start;
      level[axis + 2] = extent;
      if (extent == 1) continue;
      start += extent;
      extent /= 2;
    }
  }
  return levels;
}

image::Texture Textures::makeRipmap() {
  constexpr uint32_t kLargest = D3D11_REQ_TEXTURE2D_U_OR_V_DIMENSION / 2;
  if (std::max(info().width, info().height) > kLargest) {
    failInvalid("The texture is {}x{}, but a ripmap can be made only up to {} a side.", info().width,
                info().height, kLargest);
  }
  const RipLevels levels = ripLevels();
  image::Texture ripmap({.format = info().format,
                         .width = static_cast<uint32_t>(levels.back()[0] + 1),
                         .height = static_cast<uint32_t>(levels.back()[1] + 1)});
  const size_t texelBytes = format::info(info().format).blockBytes;
  for (uint32_t x = 0; info().width >> x != 0; ++x) {
    const image::Texture column = image::resize(color_, {info().width >> x, info().height}, pool_);
    for (uint32_t y = 0; info().height >> y != 0; ++y) {
      const image::Texture part = image::resize(column, {info().width >> x, info().height >> y}, pool_);
      image::Surface place = ripmap.surface();
      place.data = place.row(levels[y][1]) + levels[x][0] * texelBytes;
      place.width = part.info().width;
      place.height = part.info().height;
      image::copySurface(part.surface(), place);
    }
  }
  return ripmap;
}

Textures::Binding Textures::upload(const image::Texture& texture, bool mips, std::string_view name) const {
  const image::TextureInfo& shape = texture.info();
  const CD3D11_TEXTURE2D_DESC desc(static_cast<DXGI_FORMAT>(shape.format), shape.width, shape.height, 1,
                                   mips ? shape.mipLevels : 1, D3D11_BIND_SHADER_RESOURCE,
                                   D3D11_USAGE_IMMUTABLE);
  Binding binding;
  std::vector<D3D11_SUBRESOURCE_DATA> levels;
  for (uint32_t level = 0; level < desc.MipLevels; ++level) {
    const image::ConstSurface surface = texture.surface(level);
    levels.push_back({surface.data, static_cast<UINT>(surface.rowPitch), 0});
    binding.bytes += surface.rowPitch * surface.height;
  }
  ComPtr<ID3D11Texture2D> resource;
  check(device_->CreateTexture2D(&desc, levels.data(), &resource), "CreateTexture2D");
  resource->SetPrivateData(WKPDID_D3DDebugObjectName, name.size(), name.data());
  check(device_->CreateShaderResourceView(resource.Get(), nullptr, &binding.view),
        "CreateShaderResourceView");
  return binding;
}

const Textures::Binding& Textures::get(Form form, bool mips) {
  Binding& binding = bindings_[{form, mips}];
  if (binding.view) return binding;
  switch (form) {
    case Form::Color:
      binding = upload(color_, mips, settings_.isCheckerboard() ? "checkerboard" : settings_.path);
      break;
    case Form::Red:
      binding = upload(image::convert(color_, Format::R32Float, pool_), mips, "red channel");
      break;
    case Form::Ripmap: binding = upload(makeRipmap(), mips, "ripmap"); break;
    case Form::LevelColors: binding = upload(makeLevelColors(info()), mips, "level colours"); break;
  }
  return binding;
}

}  // namespace weft::lab
