// The limits of the lower feature levels.
#include "api/d3d11/feature_level.h"

#include "api/com/format_support.h"
#include "core/view_shape.h"

namespace weft::d3d11 {
namespace {

using format::Encoding;
using format::Format;
using format::FormatInfo;
using format::NumericType;

constexpr D3D_FEATURE_LEVEL kAnyLevel = D3D_FEATURE_LEVEL_9_1;

// Each of these gives the first level at which a format has a use, if Weft gives it that use at all.

D3D_FEATURE_LEVEL levelToExist(const FormatInfo& row) {
  return row.encoding == Encoding::Bc6H || row.encoding == Encoding::Bc7 ? D3D_FEATURE_LEVEL_11_0 : kAnyLevel;
}

D3D_FEATURE_LEVEL levelToBlend(const FormatInfo& row) {
  if (row.type() == NumericType::Snorm) return D3D_FEATURE_LEVEL_10_1;
  if (row.format == Format::R16G16B16A16Float) return D3D_FEATURE_LEVEL_9_3;
  return row.channels[0].bits <= 8 ? kAnyLevel : D3D_FEATURE_LEVEL_10_0;
}

D3D_FEATURE_LEVEL levelToDisplay(const FormatInfo& row) {
  if (row.format == Format::R10G10B10XrBiasA2Unorm) return D3D_FEATURE_LEVEL_11_0;
  return row.channels[0].bits == 8 ? kAnyLevel : D3D_FEATURE_LEVEL_10_0;
}

/// Level 9 has the types of Direct3D 9's vertex declarations.
D3D_FEATURE_LEVEL levelForVertices(const FormatInfo& row) {
  using enum Format;
  switch (row.format) {
    case R32G32B32A32Float:
    case R32G32B32Float:
    case R32G32Float:
    case R32Float:
    case R16G16B16A16Snorm:
    case R16G16B16A16Sint:
    case R16G16Snorm:
    case R16G16Sint:
    case R8G8B8A8Unorm:
    case R8G8B8A8Uint: return kAnyLevel;
    case R16G16B16A16Float:
    case R16G16Float: return D3D_FEATURE_LEVEL_9_3;
    default: return D3D_FEATURE_LEVEL_10_0;
  }
}

uint32_t maxEdge(const core::ResourceDesc& shape, bool cube, D3D_FEATURE_LEVEL level) {
  if (shape.dimension == core::Dimension::Texture3D) {
    return level >= D3D_FEATURE_LEVEL_10_0 ? D3D11_REQ_TEXTURE3D_U_V_OR_W_DIMENSION
                                           : D3D_FL9_1_REQ_TEXTURE3D_U_V_OR_W_DIMENSION;
  }
  if (level >= D3D_FEATURE_LEVEL_11_0) return D3D11_REQ_TEXTURE2D_U_OR_V_DIMENSION;
  if (level >= D3D_FEATURE_LEVEL_10_0) return D3D10_REQ_TEXTURE2D_U_OR_V_DIMENSION;
  if (level == D3D_FEATURE_LEVEL_9_3) return D3D_FL9_3_REQ_TEXTURE2D_U_OR_V_DIMENSION;
  return cube ? D3D_FL9_1_REQ_TEXTURECUBE_DIMENSION : D3D_FL9_1_REQ_TEXTURE2D_U_OR_V_DIMENSION;
}

void require(D3D_FEATURE_LEVEL level, D3D_FEATURE_LEVEL needed, std::string_view what) {
  if (level >= needed) return;
  failInvalid("{} needs feature level {}_{}, and the device has {}_{}.", what, needed >> 12,
              (needed >> 8) & 0xF, level >> 12, (level >> 8) & 0xF);
}

}  // namespace

UINT formatSupport(DXGI_FORMAT format, D3D_FEATURE_LEVEL level) {
  const FormatInfo& row = format::info(toFormat(format));
  const std::pair<UINT, D3D_FEATURE_LEVEL> needs[] = {
      {~0U, levelToExist(row)},
      {D3D11_FORMAT_SUPPORT_BLENDABLE, levelToBlend(row)},
      {D3D11_FORMAT_SUPPORT_DISPLAY, levelToDisplay(row)},
      {D3D11_FORMAT_SUPPORT_IA_VERTEX_BUFFER, levelForVertices(row)},
      {D3D11_FORMAT_SUPPORT_IA_INDEX_BUFFER,
       row.format == Format::R32Uint ? D3D_FEATURE_LEVEL_9_2 : kAnyLevel},
      {D3D11_FORMAT_SUPPORT_BUFFER | D3D11_FORMAT_SUPPORT_SO_BUFFER | D3D11_FORMAT_SUPPORT_SHADER_LOAD |
           D3D11_FORMAT_SUPPORT_SHADER_SAMPLE_COMPARISON | D3D11_FORMAT_SUPPORT_MULTISAMPLE_LOAD,
       D3D_FEATURE_LEVEL_10_0},
      {D3D11_FORMAT_SUPPORT_SHADER_GATHER, D3D_FEATURE_LEVEL_10_1},
      {D3D11_FORMAT_SUPPORT_SHADER_GATHER_COMPARISON | D3D11_FORMAT_SUPPORT_TYPED_UNORDERED_ACCESS_VIEW,
       D3D_FEATURE_LEVEL_11_0},
  };
  UINT support = com::formatSupport(row);
  for (const auto& [bits, needed] : needs) {
    if (level < needed) support &= ~bits;
  }
  return support;
}

void checkLevel(const core::ResourceDesc& shape, const ResourceFlags& flags, D3D_FEATURE_LEVEL level) {
  const bool unordered = flags.bind & D3D11_BIND_UNORDERED_ACCESS;
  if (shape.dimension == core::Dimension::Buffer) {
    if (unordered) require(level, D3D_FEATURE_LEVEL_10_0, "Unordered access to a buffer");
    if (flags.bind & D3D11_BIND_STREAM_OUTPUT) require(level, D3D_FEATURE_LEVEL_10_0, "Stream output");
    if (flags.misc & D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS)
      require(level, D3D_FEATURE_LEVEL_11_0, "A buffer of indirect arguments");
    return;
  }
  const FormatInfo& row = format::info(shape.format);
  const bool cube = flags.misc & D3D11_RESOURCE_MISC_TEXTURECUBE;
  require(level, levelToExist(row), row.name);
  if (unordered) require(level, D3D_FEATURE_LEVEL_11_0, "Unordered access to a texture");
  if (cube && shape.arraySize > core::kCubeFaces) require(level, D3D_FEATURE_LEVEL_10_1, "An array of cubes");
  if (const uint32_t limit = maxEdge(shape, cube, level);
      std::max({shape.width, shape.height, shape.depth}) > limit) {
    failInvalid("The texture is {}x{}x{}; the device's feature level allows edges up to {}.", shape.width,
                shape.height, shape.depth, limit);
  }
}

}  // namespace weft::d3d11
