// Views: how shaders and the output merger see a resource.
#pragma once

#include <array>

#include "core/resource.h"

namespace weft::core {

enum class ViewDimension : uint8_t {
  TypedBuffer,
  RawBuffer,
  StructuredBuffer,
  Texture1D,
  Texture1DArray,
  Texture2D,
  Texture2DArray,
  Texture2DMS,
  Texture2DMSArray,
  Texture3D,
  TextureCube,
  TextureCubeArray,
};

enum class Swizzle : uint8_t { R, G, B, A, Zero, One };

/// Every count is explicit: the API layers resolve "all the rest".
struct ShaderViewDesc {
  ViewDimension dimension = ViewDimension::Texture2D;
  Format format = Format::Unknown;  ///< Unknown only for raw and structured buffers.
  uint32_t firstMip = 0;
  uint32_t mipCount = 1;
  uint32_t firstSlice = 0;
  uint32_t sliceCount = 1;  ///< Six for each cube.
  float minLod = 0;         ///< The resource clamp, counted from the resource's level 0 (§5.8).
  std::array<Swizzle, 4> swizzle = {Swizzle::R, Swizzle::G, Swizzle::B, Swizzle::A};

  // Buffers only. The offset is in bytes, so a view can follow a buffer that was renamed into a larger one.
  uint32_t byteOffset = 0;
  uint32_t elementCount = 0;  ///< 32-bit words, for a raw buffer.
  uint32_t structureStride = 0;
};

inline bool isTyped(const ShaderViewDesc& view) {
  return view.dimension != ViewDimension::RawBuffer && view.dimension != ViewDimension::StructuredBuffer;
}

/// Immutable. An adapter derives from it to keep what it has worked out about the view.
class ShaderView {
 public:
  ShaderView(Resource& resource, const ShaderViewDesc& desc) : resource_(&resource), desc_(desc) {}
  ShaderView(const ShaderView&) = delete;
  ShaderView& operator=(const ShaderView&) = delete;
  virtual ~ShaderView() = default;

  Resource& resource() const { return *resource_; }
  const ShaderViewDesc& desc() const { return desc_; }

 private:
  Resource* resource_;
  ShaderViewDesc desc_;
};

/// Immutable. It has one level, and no swizzle or clamp. A 3D texture's slices are its depth slices.
struct UnorderedView {
  Resource* resource = nullptr;
  ShaderViewDesc desc;
  BufferRange counter;  ///< Four bytes, or empty.
};

/// A render target or depth-stencil view. It is a value, copied when a command is recorded.
struct TargetView {
  Resource* resource = nullptr;  ///< Null for an empty slot.
  Format format = Format::Unknown;
  uint32_t mip = 0;
  uint32_t firstSlice = 0;  ///< An array slice, or a depth slice of a 3D texture.
  uint32_t sliceCount = 1;
  bool readOnlyDepth = false;
  bool readOnlyStencil = false;
  // A buffer is drawn to as one row of texels.
  uint32_t byteOffset = 0;
  uint32_t elementCount = 0;
  bool operator==(const TargetView&) const = default;
};

/// The width and height of one slice of a view that has a resource.
Extent targetExtent(const TargetView& view);

/// The bytes of one element of a view of a buffer.
uint32_t elementBytes(const ShaderViewDesc& view);

/// Each throws Error if the view does not fit the resource's shape, format or usage.
void validate(const ResourceDesc& resource, const ShaderViewDesc& view);
void validate(const UnorderedView& view);
void validateRenderTarget(const TargetView& view);
void validateDepthStencil(const TargetView& view);

/// Validates a view that an API is making, and tells its resource.
void introduce(const UnorderedView& view);

}  // namespace weft::core
