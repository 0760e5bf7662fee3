// Tiles flow like words. The levels of one item, or the slices of one level, stay on a line where they can.
#include "texture/sheet_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "texture/canvas.h"
#include "texture/common.h"

namespace weft::texture {
namespace {

// In pixels. The first three bound a picture's longer edge, and the fourth its shorter one.
constexpr uint32_t kLargestTop = 1024;
constexpr uint32_t kSmallestTop = 256;
constexpr uint32_t kSmallestTile = 32;
constexpr uint32_t kThinnestTile = 16;
constexpr uint32_t kGap = 12;
/// Pictures are halved until the sheet is about this small, or they can shrink no more.
constexpr uint64_t kAreaGoal = 8'000'000;
constexpr double kAspectGoal = 1.8;
constexpr size_t kMostTilesWithLargeText = 256;

using Group = std::vector<Tile>;

std::string itemName(const image::TextureInfo& info, uint32_t item) {
  if (!info.cube) return info.arraySize > 1 ? fmt::format("slice {}\n", item) : "";
  const std::string face = fmt::format("face {}\n", kFaceNames[item % kCubeFaces]);
  return info.arraySize > kCubeFaces ? fmt::format("cube {}\n{}", item / kCubeFaces, face) : face;
}

std::vector<Group> labelledGroups(const image::Texture& texture) {
  const image::TextureInfo& info = texture.info();
  const bool volume = info.dimension == image::Dimension::Texture3D;
  std::vector<Group> groups(volume ? info.mipLevels : info.arraySize);
  for (uint32_t item = 0; item < info.arraySize; ++item) {
    for (uint32_t mip = 0; mip < info.mipLevels; ++mip) {
      for (uint32_t slice = 0; slice < format::mipExtent(info.depth, mip); ++slice) {
        const image::ConstSurface surface = texture.surface(mip, item, slice);
        const std::string name = volume ? fmt::format("slice {}\n", slice) : itemName(info, item);
        groups[volume ? mip : item].push_back(
            {surface, fmt::format("{}mip {}\n{}x{}", name, mip, surface.width, surface.height)});
      }
    }
  }
  return groups;
}

/// Scales by 2^exponent, or by as much more as makes a small level visible.
void setSize(Tile& tile, int exponent) {
  const image::ConstSurface& surface = tile.surface;
  while (std::ldexp(std::max(surface.width, surface.height), exponent) < kSmallestTile) ++exponent;
  const auto scaled = [&](uint32_t extent) {
    return std::max(static_cast<uint32_t>(std::ceil(std::ldexp(extent, exponent))), kThinnestTile);
  };
  tile.shrink = 1U << std::max(-exponent, 0);
  tile.width = scaled(surface.width);
  tile.height = scaled(surface.height);
}

uint32_t cellWidth(const Tile& tile, uint32_t textScale) {
  return std::max(tile.width, Canvas::textWidth(tile.label) * textScale) + kGap;
}

uint32_t groupWidth(const Group& group, uint32_t textScale) {
  uint32_t width = 0;
  for (const Tile& tile : group) width += cellWidth(tile, textScale);
  return width;
}

uint32_t labelHeight(const Tile& tile, uint32_t textScale) {
  return Canvas::textHeight(tile.label) * textScale;
}

/// Sizes every tile, and returns the area that they need.
uint64_t setSizes(std::vector<Group>& groups, int exponent, uint32_t textScale) {
  uint64_t area = 0;
  for (Group& group : groups) {
    for (Tile& tile : group) setSize(tile, exponent);
    const Tile& tallest = group.front();
    area +=
        uint64_t{groupWidth(group, textScale)} * (tallest.height + labelHeight(tallest, textScale) + kGap);
  }
  return area;
}

void flow(std::vector<Group>& groups, uint32_t lineWidth, SheetLayout& layout) {
  uint32_t x = 0;
  uint32_t y = 0;
  const auto makeRoom = [&](uint32_t width) {
    if (x == 0 || x + width <= lineWidth) return;
    x = 0;
    y = layout.height + kGap;
  };
  for (Group& group : groups) {
    makeRoom(groupWidth(group, layout.textScale));
    for (Tile& tile : group) {
      const uint32_t width = cellWidth(tile, layout.textScale);
      makeRoom(width);
      tile.x = x;
      tile.labelY = y;
      tile.y = y + labelHeight(tile, layout.textScale);
      x += width;
      layout.width = std::max(layout.width, x - kGap);
      layout.height = std::max(layout.height, tile.y + tile.height);
      layout.tiles.push_back(std::move(tile));
    }
  }
}

}  // namespace

SheetLayout layOutSheet(const image::Texture& texture) {
  const image::TextureInfo& info = texture.info();
  std::vector<Group> groups = labelledGroups(texture);
  SheetLayout layout{.textScale = texture.surfaces().size() <= kMostTilesWithLargeText ? 2U : 1U};

  const uint32_t edge = std::max(info.width, info.height);
  int exponent = 0;
  while (std::ldexp(edge, exponent + 1) <= kSmallestTop) ++exponent;
  while (std::ldexp(edge, exponent) > kLargestTop) --exponent;
  uint64_t area = setSizes(groups, exponent, layout.textScale);
  while (area > kAreaGoal && std::ldexp(edge, exponent) > kSmallestTile) {
    area = setSizes(groups, --exponent, layout.textScale);
  }

  auto lineWidth = static_cast<uint32_t>(std::sqrt(area * kAspectGoal));
  if (info.dimension != image::Dimension::Texture3D) {
    for (const Group& group : groups) lineWidth = std::max(lineWidth, groupWidth(group, layout.textScale));
  }
  flow(groups, lineWidth, layout);
  return layout;
}

}  // namespace weft::texture
