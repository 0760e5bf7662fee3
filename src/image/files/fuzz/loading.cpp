// Load flags as bits, and the checks that hold for every kind of file.
#include "image/files/fuzz/loading.h"

#include <tuple>

#include "image/process/process.h"

namespace weft::fuzz {
namespace {

using image::LoadOptions;

// The rule for sRGB has the lowest two bits, and these follow.
constexpr uint32_t kRuleBits = 2;
constexpr std::array kSwitches{
    &LoadOptions::forceRgb,        &LoadOptions::no16Bpp,           &LoadOptions::noX2Bias,
    &LoadOptions::legacyDword,     &LoadOptions::noLegacyExpansion, &LoadOptions::noR10B10Fixup,
    &LoadOptions::expandLuminance, &LoadOptions::badDxtnTails,      &LoadOptions::ignoreMips,
    &LoadOptions::tgaBgr,          &LoadOptions::allowAllZeroAlpha};

LoadOptions optionsOf(uint32_t flags) {
  LoadOptions options{.srgb = static_cast<image::SrgbRule>(flags % (1 << kRuleBits))};
  for (size_t i = 0; i < kSwitches.size(); ++i) options.*kSwitches[i] = flags >> (kRuleBits + i) & 1;
  return options;
}

}  // namespace

Input makeInput(std::span<const std::byte> file, const LoadOptions& options) {
  auto flags = static_cast<uint32_t>(options.srgb);
  for (size_t i = 0; i < kSwitches.size(); ++i) flags |= uint32_t{options.*kSwitches[i]} << (kRuleBits + i);
  Input input(2 + file.size());
  input[0] = static_cast<std::byte>(flags);
  input[1] = static_cast<std::byte>(flags >> 8);
  std::ranges::copy(file, input.begin() + 2);
  return input;
}

std::optional<image::Texture> loadAndRead(std::span<const std::byte> input, image::FileKind kind) {
  constexpr uint64_t kLargeImage = 1 << 20;
  constexpr size_t kLittleMoreThanAHeader = 256;
  if (input.size() < 2 || image::detectKind(input.subspan(2)) != kind) return std::nullopt;
  const LoadOptions options =
      optionsOf(static_cast<uint32_t>(input[0]) | static_cast<uint32_t>(input[1]) << 8);
  std::span<const std::byte> file = input.subspan(2);
  image::TextureInfo described;
  image::Texture texture;
  try {
    described = image::describeTexture(file, options);
    // Runs can spell out a large image, which would only be slow. What is left is a promise that is not kept.
    if (image::byteSize(described) > kLargeImage) {
      file = file.first(std::min(file.size(), kLittleMoreThanAHeader));
      described = image::describeTexture(file, options);
    }
    texture = image::loadTexture(file, options);
  } catch (const Error& error) {
    require(error.code() == ErrorCode::InvalidArgument || error.code() == ErrorCode::NotImplemented,
            "A refusal blames the file.");
    return std::nullopt;
  }
  require(haveOneShape(described, texture.info()), "A file loads as it is described.");

  const bool converts = isSmall(texture) && described.format != image::Format::R1Unorm;
  const std::byte* next = texture.bytes().data();
  for (const image::ConstSurface surface : texture.surfaces()) {
    require(surface.data == next, "Each surface follows the one before.");
    const size_t size = format::imageBytes(surface.format, surface.width, surface.height);
    Input copy(size);
    image::copySurface(surface,
                       {surface.format, surface.width, surface.height, surface.rowPitch, copy.data()});
    if (converts) image::readColors(surface, image::Light::Linear);
    next += size;
  }
  require(next == std::to_address(texture.bytes().end()), "The surfaces fill the texture.");
  return texture;
}

bool isSmall(const image::Texture& texture) {
  constexpr uint64_t kMostTexels = 1024;
  const image::TextureInfo& info = texture.info();
  return uint64_t{info.width} * info.height * info.depth * info.arraySize <= kMostTexels;
}

bool haveOneShape(const image::TextureInfo& a, const image::TextureInfo& b) {
  const auto shape = [](const image::TextureInfo& info) {
    return std::tuple(info.dimension, info.format, info.width, info.height, info.depth, info.arraySize,
                      info.mipLevels, info.cube);
  };
  return shape(a) == shape(b);
}

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("This does not hold: ") + claim);
}

}  // namespace weft::fuzz
