// Resizing and mip chains: a separable filter, applied to one band of the result at a time.
#include <utility>

#include "format/block_compression.h"
#include "image/process/block.h"
#include "image/process/rows.h"

namespace weft::image {
namespace {

struct Tap {
  uint32_t source;
  float weight;
};

/// For each texel along one axis of the result, the texels that make it.
using Taps = std::vector<std::vector<Tap>>;

uint32_t address(int64_t index, int64_t size, Edge edge) {
  if (edge == Edge::Clamp) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t period = edge == Edge::Wrap ? size : 2 * size;
  const int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

double catmullRom(double x) {
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

/// The weight of a texel whose centre is `distance` from that of a result texel `scale` texels wide.
double weightAt(Filter filter, double distance, double scale) {
  const double widened = distance / std::max(scale, 1.0);
  switch (filter) {
    case Filter::Box:
      return std::max(0.0, std::min(distance + 0.5, scale / 2) - std::max(distance - 0.5, -scale / 2));
    case Filter::Linear: return std::max(0.0, 1 - distance);
    case Filter::Triangle: return std::max(0.0, 1 - widened);
    default: return catmullRom(widened);
  }
}

Taps makeTaps(uint32_t from, uint32_t to, Filter filter, Edge edge) {
  constexpr double kNegligible = 1e-9;
  const double scale = static_cast<double>(from) / to, reach = 2 * std::max(scale, 1.0);
  Taps all(to);
  for (uint32_t i = 0; i < to; ++i) {
    if (filter == Filter::Point) {
      all[i] = {{(2 * i + 1) * from / (2 * to), 1}};
      continue;
    }
    const double centre = (i + 0.5) * scale - 0.5;
    double total = 0;
    for (int64_t j = std::llround(centre - reach); j <= std::llround(centre + reach); ++j) {
      const double weight = weightAt(filter, std::abs(static_cast<double>(j) - centre), scale);
      if (std::abs(weight) < kNegligible) continue;
      all[i].push_back({address(j, from, edge), static_cast<float>(weight)});
      total += weight;
    }
    for (Tap& tap : all[i]) tap.weight = static_cast<float>(tap.weight / total);
  }
  return all;
}

/// A filtered texel, kept both ways because colour weighted by alpha is lost where all is transparent.
struct Sum {
  Vec plain{};
  Vec weighted{};  ///< Colour times alpha, then alpha.

  void add(const Sum& other, float weight) {
    plain += other.plain * weight;
    weighted += other.weighted * weight;
  }
};

/// One level of one item, as its depth slices.
using Slices = std::vector<ConstSurface>;

/// Filters one level into another.
class Resampler {
 public:
  Resampler(const Slices& source, Extent to, const FilterOptions& options)
      : source_(source),
        srgb_(isSrgb(source[0].format, options.transfer)),
        weightByAlpha_(options.weightByAlpha),
        across_(makeTaps(source[0].width, to.width, options.filter, options.edgeU)),
        down_(makeTaps(source[0].height, to.height, options.filter, options.edgeV)),
        through_(makeTaps(source.size(), to.depth, options.filter, options.edgeW)) {}

  /// A band of the result, in linear light.
  std::vector<Color> filter(const Band& band) const {
    struct Use {
      Tap tap;
      uint32_t row;
    };
    // In the source's order, so that each of its rows is read and filtered across once.
    std::vector<Use> uses;
    for (uint32_t row = 0; row < band.rows; ++row) {
      for (const Tap& tap : down_[band.y + row]) uses.push_back({tap, row});
    }
    std::ranges::stable_sort(uses, {}, [](const Use& use) { return use.tap.source; });

    const size_t width = across_.size();
    std::vector<Sum> sums(band.rows * width), line(width);
    std::vector<Color> scratch(source_[0].width);
    for (const Tap& slice : through_[band.surface]) {
      for (size_t i = 0; i < uses.size(); ++i) {
        const auto [tap, row] = uses[i];
        if (i == 0 || tap.source != uses[i - 1].tap.source)
          filterAcross(slice.source, tap.source, scratch, line);
        for (size_t x = 0; x < width; ++x) sums[row * width + x].add(line[x], tap.weight * slice.weight);
      }
    }
    std::vector<Color> colors(sums.size());
    for (size_t i = 0; i < sums.size(); ++i) colors[i] = resolve(sums[i]);
    return colors;
  }

 private:
  void filterAcross(uint32_t slice, uint32_t y, std::span<Color> scratch, std::span<Sum> line) const {
    readRows(source_[slice], y, scratch);
    if (srgb_) decodeSrgb(scratch);
    for (size_t x = 0; x < line.size(); ++x) {
      Sum sum;
      for (const Tap& tap : across_[x]) {
        const auto color = std::bit_cast<Vec>(scratch[tap.source]);
        sum.add({color, Vec{color[0], color[1], color[2], 1} * clampNumber(color[kAlpha], 0, 1)}, tap.weight);
      }
      line[x] = sum;
    }
  }

  Color resolve(const Sum& sum) const {
    constexpr float kLeastCoverage = 1e-6F;
    const float coverage = sum.weighted[kAlpha];
    Vec color = weightByAlpha_ && coverage > kLeastCoverage ? sum.weighted / coverage : sum.plain;
    color[kAlpha] = sum.plain[kAlpha];
    return std::bit_cast<Color>(color);
  }

  const Slices& source_;
  bool srgb_;
  bool weightByAlpha_;
  Taps across_, down_, through_;
};

std::vector<Surface> levelOf(Texture& texture, uint32_t mip, uint32_t item) {
  std::vector<Surface> slices(format::mipExtent(texture.info().depth, mip));
  for (uint32_t z = 0; z < slices.size(); ++z) slices[z] = texture.surface(mip, item, z);
  return slices;
}

/// An item's top level, whose rows can be read singly: a compressed one is decoded into `storage`.
Slices topLevel(const Texture& source, uint32_t item, Texture& storage, WorkerPool& pool) {
  const TextureInfo& info = source.info();
  Slices slices(info.depth);
  for (uint32_t z = 0; z < info.depth; ++z) slices[z] = source.surface(0, item, z);
  if (!format::info(info.format).isCompressed()) return slices;
  storage = Texture({info.dimension, format::decodedFormat(storedFormat(info.format)), info.width,
                     info.height, info.depth});
  for (uint32_t z = 0; z < info.depth; ++z) {
    convertSurface(slices[z], storage.surface(0, 0, z), pool, {Transfer::Linear, Transfer::Linear});
    slices[z] = storage.surface(0, 0, z);
  }
  return slices;
}

FilterOptions settle(FilterOptions options, const TextureInfo& info) {
  const format::FormatInfo& row = format::info(info.format);
  options.transfer = isSrgb(info.format, options.transfer) ? Transfer::Srgb : Transfer::Linear;
  options.weightByAlpha = options.weightByAlpha && row.channels[kAlpha].present() && !row.isInteger() &&
                          (info.alphaMode == AlphaMode::Unknown || info.alphaMode == AlphaMode::Straight);
  return options;
}

/// Makes each item's levels from `firstMip` on: the first from the source's top level, the others in a chain.
void filterLevels(const Texture& source, Texture& result, uint32_t firstMip, WorkerPool& pool,
                  const FilterOptions& given, const Progress& progress) {
  const TextureInfo& info = result.info();
  const FilterOptions options = settle(given, info);
  Tally tally{progress};
  for (uint32_t mip = firstMip; mip < info.mipLevels; ++mip)
    tally.total += texelCount(levelOf(result, mip, 0)) * info.arraySize;

  for (uint32_t item = 0; item < info.arraySize; ++item) {
    Texture above;
    Slices slices = topLevel(source, item, above, pool);
    FilterOptions reading = options;
    for (uint32_t mip = firstMip; mip < info.mipLevels; ++mip) {
      const std::vector<Surface> level = levelOf(result, mip, item);
      const Extent size{level[0].width, level[0].height, static_cast<uint32_t>(level.size())};
      const bool last = mip + 1 == info.mipLevels;
      Texture exact;
      if (!last)
        exact = Texture({info.dimension, Format::R32G32B32A32Float, size.width, size.height, size.depth});
      const Resampler resampler(slices, size, reading);
      forEachBand(level, pool, tally, [&](const Band& band) {
        std::vector<Color> colors = resampler.filter(band);
        if (!last)
          std::ranges::copy(std::as_bytes(std::span(colors)), exact.surface(0, 0, band.surface).row(band.y));
        if (options.transfer == Transfer::Srgb) encodeSrgb(colors);
        writeRows(colors, level[band.surface], band.y);
      });
      above = std::move(exact);
      slices = std::as_const(above).surfaces();
      reading.transfer = Transfer::Linear;
    }
  }
}

}  // namespace

Texture resize(const Texture& source, Extent size, WorkerPool& pool, const FilterOptions& options,
               const Progress& progress) {
  TextureInfo info = source.info();
  info.width = size.width;
  info.height = size.height;
  info.depth = size.depth;
  info.mipLevels = 1;
  Texture result(info);
  filterLevels(source, result, 0, pool, options, progress);
  return result;
}

Texture generateMips(const Texture& source, uint32_t levels, WorkerPool& pool, const FilterOptions& options,
                     const Progress& progress) {
  TextureInfo info = source.info();
  info.mipLevels = levels != 0 ? levels : format::fullMipCount(info.width, info.height, info.depth);
  Texture result(info);
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    for (uint32_t z = 0; z < info.depth; ++z)
      copySurface(source.surface(0, item, z), result.surface(0, item, z));
  }
  if (info.mipLevels > 1) {
    filterLevels(source, result, 1, pool, options, progress);
  } else if (progress) {
    progress(1);
  }
  return result;
}

}  // namespace weft::image
