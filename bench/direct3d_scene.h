// A scene's formats and vertices in the terms that Direct3D 11 and 12 share.
#pragma once

#include <dxgiformat.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "scene.h"

namespace weft::bench {

inline std::string hlslPath(const std::string& shader) { return WEFT_SHADER_DIR "/" + shader + ".hlsl"; }

inline uint32_t levelCount(const Texture& texture) { return std::max<uint32_t>(texture.levels.size(), 1); }

inline DXGI_FORMAT dxgiFormat(TextureFormat format) {
  switch (format) {
    case TextureFormat::Rgba8: return DXGI_FORMAT_R8G8B8A8_UNORM;
    case TextureFormat::Rgba8Srgb: return DXGI_FORMAT_R8G8B8A8_UNORM_SRGB;
    case TextureFormat::Bc1: return DXGI_FORMAT_BC1_UNORM;
    case TextureFormat::Bc7: return DXGI_FORMAT_BC7_UNORM;
    case TextureFormat::Rgba16Float: return DXGI_FORMAT_R16G16B16A16_FLOAT;
    case TextureFormat::Rg11B10Float: return DXGI_FORMAT_R11G11B10_FLOAT;
    case TextureFormat::Depth32Float: return DXGI_FORMAT_D32_FLOAT;
  }
  return DXGI_FORMAT_UNKNOWN;
}

/// Depth that shaders read is stored without a type, and read as a colour.
inline DXGI_FORMAT storageFormat(TextureFormat format, Usage usage) {
  return format == TextureFormat::Depth32Float && usage.sampled ? DXGI_FORMAT_R32_TYPELESS
                                                                : dxgiFormat(format);
}

inline DXGI_FORMAT sampledFormat(TextureFormat format) {
  return format == TextureFormat::Depth32Float ? DXGI_FORMAT_R32_FLOAT : dxgiFormat(format);
}

template <typename Element>
constexpr std::array<Element, 3> kMeshElements = {{
    {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(sample::Vertex, position)},
    {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(sample::Vertex, normal)},
    {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(sample::Vertex, uv)},
}};

template <typename Element>
constexpr std::array<Element, 3> kOverlayElements = {{
    {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(OverlayVertex, position)},
    {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(OverlayVertex, uv)},
    {"COLOR", 0, DXGI_FORMAT_R8G8B8A8_UNORM, 0, offsetof(OverlayVertex, color)},
}};

}  // namespace weft::bench
