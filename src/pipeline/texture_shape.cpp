#include "pipeline/texture_shape.h"

namespace weft::pipeline {

using shader::ResourceDimension;

ResourceDimension declaredAs(core::ViewDimension dimension) {
  using enum core::ViewDimension;
  switch (dimension) {
    case TypedBuffer: return ResourceDimension::Buffer;
    case RawBuffer: return ResourceDimension::RawBuffer;
    case StructuredBuffer: return ResourceDimension::StructuredBuffer;
    case Texture1D: return ResourceDimension::Texture1D;
    case Texture1DArray: return ResourceDimension::Texture1DArray;
    case Texture2D: return ResourceDimension::Texture2D;
    case Texture2DArray: return ResourceDimension::Texture2DArray;
    case Texture2DMS: return ResourceDimension::Texture2DMs;
    case Texture2DMSArray: return ResourceDimension::Texture2DMsArray;
    case Texture3D: return ResourceDimension::Texture3D;
    case TextureCube: return ResourceDimension::TextureCube;
    case TextureCubeArray: return ResourceDimension::TextureCubeArray;
  }
  return ResourceDimension::Unknown;
}

TextureShape shapeOf(ResourceDimension dimension) {
  using enum ResourceDimension;
  switch (dimension) {
    case Texture1D: return {.axes = 1};
    case Texture1DArray: return {.axes = 1, .array = true};
    case Texture2D:
    case Texture2DMs: return {.axes = 2};
    case Texture2DArray:
    case Texture2DMsArray: return {.axes = 2, .array = true};
    case Texture3D: return {.axes = 3};
    case TextureCube: return {.axes = 2, .cube = true};
    case TextureCubeArray: return {.axes = 2, .array = true, .cube = true};
    default: return {};
  }
}

}  // namespace weft::pipeline
