// Inputs are first brought to a working format that holds the output's numbers, so that they can be joined
// and filtered, and are rounded or compressed once, at the end.
#include "texture/recipe.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace weft::texture {
namespace {

using format::FormatInfo;
using format::NumericType;
using image::Color;
using image::FileKind;
using image::Texture;
using image::TextureInfo;
using image::Transfer;

constexpr uint32_t kByteBits = 8;
constexpr uint32_t kShortBits = 16;
constexpr uint32_t kColorChannels = 3;

/// What all the inputs together need of a format.
struct Demands {
  bool oneFormat = true;
  bool oneChannel = true;  ///< Red alone.
  bool anyAlpha = false;
  bool anyFloat = false;
  bool allUnorm = true;
  bool anySrgb = false;
  bool anySrgbDds = false;
  bool anyMips = false;
  uint32_t bits = 0;
};

bool isRedAlone(const FormatInfo& info) { return channelCount(info) == 1 && info.channels[0].present(); }

Demands demandsOf(std::span<const Input> inputs) {
  Demands demands;
  for (const Input& input : inputs) {
    const FormatInfo& info = typedInfo(input.texture.info().format);
    demands.oneFormat &= input.texture.info().format == inputs.front().texture.info().format;
    demands.oneChannel &= isRedAlone(info);
    demands.anyAlpha |= info.channels[kAlpha].present();
    demands.anyFloat |= info.type() == NumericType::Float;
    demands.allUnorm &= info.type() == NumericType::Unorm;
    demands.anySrgb |= info.srgb;
    demands.anySrgbDds |= info.srgb && input.kind == FileKind::Dds;
    demands.anyMips |= input.texture.info().mipLevels > 1;
    if (info.type() != NumericType::Float) demands.bits = std::max(demands.bits, channelBits(info));
  }
  return demands;
}

/// The format with no --format, before the question of sRGB.
Format defaultFormat(const Recipe& recipe, const Demands& demands, Format first) {
  const bool dds = recipe.kind == FileKind::Dds;
  if (dds && demands.oneFormat && !recipe.channel) return first;
  const bool grey = recipe.channel || demands.oneChannel;
  const bool holdsFloats = dds || recipe.kind == FileKind::Tiff || recipe.kind == FileKind::JpegXr;
  if (recipe.kind == FileKind::Hdr || (holdsFloats && demands.anyFloat) || (dds && !demands.allUnorm)) {
    return grey ? Format::R32Float : Format::R32G32B32A32Float;
  }
  if (demands.bits > kByteBits) return grey ? Format::R16Unorm : Format::R16G16B16A16Unorm;
  return grey ? Format::R8Unorm : Format::R8G8B8A8Unorm;
}

Format outputFormat(const Recipe& recipe, const Demands& demands, Format first) {
  if (recipe.format && recipe.format->exact) return recipe.format->format;
  const Format format = recipe.format ? recipe.format->format : defaultFormat(recipe, demands, first);
  if (recipe.transfer != Transfer::FromFormat) return withSrgb(format, recipe.transfer == Transfer::Srgb);
  // Many programs mark every PNG as sRGB, normal maps too, so that mark does not choose a named format's
  // twin.
  return withSrgb(format, !recipe.channel && (recipe.format ? demands.anySrgbDds : demands.anySrgb));
}

/// Whether UNORM colour, in the inputs or the output, is sRGB-encoded.
bool worksInSrgb(const Recipe& recipe, const Demands& demands, const FormatInfo& output) {
  if (recipe.transfer != Transfer::FromFormat) return recipe.transfer == Transfer::Srgb;
  return output.srgb || (demands.anySrgb && !recipe.channel && channelCount(output) >= kColorChannels);
}

/// value * scale + bias.
struct Line {
  float scale = 1;
  float bias = 0;
};

/// From [0, 1] to the range that a channel of another type gives the same meaning.
Line spread(const format::Channel& unorm, const format::Channel& other) {
  const auto codes = [](uint32_t bits) { return std::ldexp(1.0F, std::min(bits, kShortBits)); };
  switch (other.type) {
    case NumericType::Snorm: return {2, -1};
    case NumericType::Uint: return {codes(std::min(unorm.bits, other.bits)) - 1, 0};
    case NumericType::Sint:
      return {codes(std::min(unorm.bits, other.bits)) - 1, -codes(std::min(unorm.bits, other.bits)) / 2};
    default: return {};
  }
}

Line rangeChange(const format::Channel& from, const format::Channel& to) {
  if (from.type == NumericType::Unorm) return spread(from, to);
  if (to.type != NumericType::Unorm) return {};
  const Line line = spread(to, from);
  return {1 / line.scale, -line.bias / line.scale};
}

/// What turns an input's stored numbers into the output's.
image::ConvertOptions numberChange(const Recipe& recipe, const Input& input, const FormatInfo& to,
                                   bool srgb) {
  const FormatInfo& from = typedInfo(input.texture.info().format);
  const bool fromFloat = from.type() == NumericType::Float, toFloat = to.type() == NumericType::Float;
  const bool curved = srgb && recipe.channel != kAlpha;
  const bool decode = curved && from.type() == NumericType::Unorm && toFloat;
  const bool encode = curved ? fromFloat && to.type() == NumericType::Unorm : to.srgb && !srgb;

  // A grey picture loads as red alone, but is meant as grey.
  const bool grey =
      isRedAlone(from) && (input.kind != FileKind::Dds || recipe.kind != FileKind::Dds) && !isRedAlone(to);
  const bool alphaAlone = !to.channels[0].present();
  std::array<uint32_t, 4> sources = {0, 1, 2, kAlpha};
  if (recipe.channel || grey) {
    const uint32_t source = recipe.channel.value_or(0);
    sources = {source, source, source, alphaAlone ? source : kAlpha};
  }
  std::array<Line, 4> lines;
  bool changes = recipe.channel || grey;
  for (size_t c = 0; c < lines.size(); ++c) {
    lines[c] = rangeChange(from.channels[sources[c]], to.channels[c]);
    changes |= lines[c].scale != 1 || lines[c].bias != 0;
  }
  if (recipe.channel && !alphaAlone) lines[kAlpha] = {0, 1};

  image::ConvertOptions options{.source = decode ? Transfer::Srgb : Transfer::Linear,
                                .destination = encode ? Transfer::Srgb : Transfer::Linear,
                                .alphaThreshold = recipe.alphaThreshold,
                                .effort = recipe.effort};
  if (!changes) return options;
  options.transform = [sources, lines](std::span<Color> colors) {
    for (Color& color : colors) {
      const Color old = color;
      for (size_t c = 0; c < old.size(); ++c) {
        color[c] = lines[c].scale == 0 ? lines[c].bias : old[sources[c]] * lines[c].scale + lines[c].bias;
      }
    }
  };
  return options;
}

image::Extent newSize(const Resize& resize, const TextureInfo& first) {
  const auto scaled = [](uint32_t edge, double ratio) {
    return static_cast<uint32_t>(std::max(std::lround(edge * ratio), 1L));
  };
  if (resize.percent != 0) {
    const double ratio = resize.percent / 100.0;
    return {scaled(first.width, ratio),
            first.dimension == image::Dimension::Texture1D ? 1 : scaled(first.height, ratio),
            first.dimension == image::Dimension::Texture3D ? scaled(first.depth, ratio) : 0};
  }
  image::Extent size = resize.size;
  if (size.width == 0) size.width = scaled(first.width, static_cast<double>(size.height) / first.height);
  if (size.height == 0) {
    size.height = first.dimension == image::Dimension::Texture1D
                      ? 1
                      : scaled(first.height, static_cast<double>(size.width) / first.width);
  }
  return size;
}

class Conversion {
 public:
  Conversion(const Recipe& recipe, std::vector<Input> inputs, cli::ProgressReport& progress)
      : recipe_(recipe),
        inputs_(std::move(inputs)),
        progress_(progress),
        demands_(demandsOf(inputs_)),
        output_(outputFormat(recipe, demands_, inputs_.front().texture.info().format)),
        srgb_(worksInSrgb(recipe, demands_, typedInfo(output_))),
        mipLevels_(recipe.mipLevels) {
    // Resizing and stacking lose the levels that the inputs brought.
    if (!mipLevels_ && demands_.anyMips && (recipe.resize || recipe.shape == Shape::Volume)) mipLevels_ = 0;
    if (mipLevels_ == 1U) mipLevels_.reset();
  }

  Converted run() {
    checkJoin(inputs_, recipe_.shape, recipe_.resize.has_value());
    const Format working = workingFormat();
    const image::Extent size =
        recipe_.resize ? newSize(*recipe_.resize, inputs_.front().texture.info()) : image::Extent{};
    for (Input& input : inputs_) {
      input.texture = image::convert(input.texture, working, pool_,
                                     numberChange(recipe_, input, typedInfo(output_), srgb_),
                                     progress_.step(fmt::format("Converting {}", input.path)));
      if (recipe_.channel) input.texture.setAlphaMode(image::AlphaMode::Unknown);
      if (!recipe_.resize) continue;
      const TextureInfo& own = input.texture.info();
      const uint32_t depth = recipe_.resize->percent != 0 ? newSize(*recipe_.resize, own).depth : size.depth;
      resize(input.texture, {size.width, size.height, own.depth > 1 ? depth : 0});
    }
    Texture texture = join(std::move(inputs_), recipe_.shape);
    if (size.depth != 0 && recipe_.resize && recipe_.resize->percent == 0) resize(texture, size);
    const TextureInfo& info = texture.info();
    if (info.cube && recipe_.shape != Shape::AsItIs && info.width != info.height) {
      failInvalid("A cube's faces must be square, but these are {}. Use --resize NxN.", sizeText(info));
    }
    if (mipLevels_) {
      texture = image::generateMips(texture, *mipLevels_, pool_, filterOptions(image::Filter::Box),
                                    progress_.step("Making mips"));
    }
    if (working != output_) {
      texture = image::convert(texture, output_, pool_,
                               {Transfer::Linear, Transfer::Linear, recipe_.alphaThreshold, recipe_.effort},
                               progress_.step(fmt::format("Encoding {}", format::info(output_).name)));
    }
    if (recipe_.kind != FileKind::Dds && (recipe_.channel || !demands_.anyAlpha))
      texture.setAlphaMode(image::AlphaMode::Opaque);
    return {std::move(texture), outputIsSrgb()};
  }

 private:
  bool outputIsSrgb() const {
    const FormatInfo& output = typedInfo(output_);
    return output.srgb || (srgb_ && output.type() == NumericType::Unorm && recipe_.channel != kAlpha);
  }

  Format workingFormat() const {
    if (!recipe_.resize && !mipLevels_) return output_;
    // New mips for a compressed texture leave its top level's blocks alone.
    const bool unchanged =
        demands_.oneFormat && inputs_.front().texture.info().format == output_ && !recipe_.channel;
    if (unchanged && !recipe_.resize) return output_;
    const FormatInfo& output = typedInfo(output_);
    // Bytes lose nothing that the output could show, and take a quarter of the memory.
    const bool bytes = demands_.allUnorm && demands_.bits <= kByteBits &&
                       output.type() == NumericType::Unorm && channelBits(output) <= kByteBits;
    return bytes ? Format::R8G8B8A8Unorm : Format::R32G32B32A32Float;
  }

  image::FilterOptions filterOptions(image::Filter usual) const {
    const FormatInfo& output = typedInfo(output_);
    return {.filter = recipe_.filter.value_or(output.isInteger() ? image::Filter::Point : usual),
            .edgeU = recipe_.edge,
            .edgeV = recipe_.edge,
            .edgeW = recipe_.edge,
            .transfer = outputIsSrgb() ? Transfer::Srgb : Transfer::Linear,
            .weightByAlpha = !recipe_.separateAlpha && output.channels[kAlpha].present() &&
                             !output.isInteger() && output.type() != NumericType::Snorm};
  }

  /// A depth of 0 stays as it is.
  void resize(Texture& texture, image::Extent size) {
    const TextureInfo& info = texture.info();
    if (size.depth == 0) size.depth = info.depth;
    if (size.depth > 1 && info.dimension != image::Dimension::Texture3D) {
      failInvalid("--resize gives a depth of {}, but the texture is {}, not a volume.", size.depth,
                  dimensionName(info));
    }
    if (info.cube && size.width != size.height) {
      failInvalid("A cube's faces must be square, but --resize makes them {}x{}.", size.width, size.height);
    }
    if (size.width == info.width && size.height == info.height && size.depth == info.depth) return;
    texture = image::resize(texture, size, pool_, filterOptions(image::Filter::Triangle),
                            progress_.step("Resizing"));
  }

  const Recipe& recipe_;
  std::vector<Input> inputs_;
  cli::ProgressReport& progress_;
  WorkerPool pool_{configuredThreadCount()};
  Demands demands_;
  Format output_;
  bool srgb_;
  std::optional<uint32_t> mipLevels_;
};

/// Every kind of file but DDS holds one image.
void keepFirstImage(Input& input, FileKind kind, cli::ProgressReport& progress) {
  const TextureInfo info = input.texture.info();
  if (info.arraySize > 1 || info.depth > 1) {
    progress.note(
        fmt::format("A {} file holds one image, so it gets the first of {}. Choose another with {}.",
                    image::kindName(kind), info.arraySize * info.depth, info.cube ? "--face" : "--slice"));
  }
  select(input, {.mip = 0, .face = info.cube ? std::optional(0U) : std::nullopt, .slice = 0});
}

}  // namespace

Converted follow(const Recipe& recipe, std::vector<Input> inputs, cli::ProgressReport& progress) {
  for (Input& input : inputs) {
    Selection selection = recipe.selection;
    if (recipe.mipLevels) selection.mostLevels = 1;
    select(input, selection);
    if (recipe.kind != FileKind::Dds) keepFirstImage(input, recipe.kind, progress);
  }
  return Conversion(recipe, std::move(inputs), progress).run();
}

}  // namespace weft::texture
