// Reading a view without a sampler: its shape, its texels, and the load and size instructions (§22.4).
//
// Every view is of a pipeline::HostResource; neither needs a device. A null view is an empty slot.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/view.h"
#include "pipeline/texture_shape.h"
#include "reference/numeric.h"
#include "shader/program.h"

namespace weft::reference {

using pipeline::shapeOf;
using pipeline::TextureShape;

using TexelOffset = std::array<int32_t, 3>;

/// A texel of a texture view. The level and the slice count from the view's first.
struct TexelAddress {
  uint32_t level = 0;
  uint32_t slice = 0;
  std::array<uint32_t, 3> position{};
  uint32_t sample = 0;
};

std::array<uint32_t, 3> levelSize(const core::ShaderView& view, uint32_t level);

/// The address is inside the view. The view's swizzle is not applied.
Register fetchTexel(const core::ShaderView& view, const TexelAddress& address);

Register applySwizzle(const core::ShaderView& view, const Register& texel);

/// Zero in the channels that the format stores, and the defaults in the others; not swizzled.
Register outOfBoundsTexel(core::Format format);

/// The resource clamp as a level of the view (§5.8.3).
float resourceClamp(const core::ShaderView& view);

/// Whether the resource clamp puts a level of the view out of bounds (§5.8.4, §5.8.5).
bool isClampedOff(const core::ShaderView& view, uint32_t level);

/// ld and ld2dms, on a texture or a typed buffer. The array slice follows the position, and the level is in
/// w.
Register load(const core::ShaderView* view, const Register& address, const TexelOffset& offset = {},
              uint32_t sample = 0);

/// The bytes from a raw or structured address to the end of the buffer, or of the structure. They are none if
/// the address is out of bounds. `stride` is 0 for raw memory, which has no elements.
std::span<std::byte> bytesFrom(std::span<std::byte> memory, uint32_t stride, uint32_t element,
                               uint32_t byteOffset);

/// Likewise in a view. They are none unless it is of the kind that the instruction takes.
std::span<std::byte> bytesFrom(core::Resource& buffer, const core::ShaderViewDesc& view,
                               core::ViewDimension kind, uint32_t element, uint32_t byteOffset);

/// The first four words, each 0 if it is not there.
Register readWords(std::span<const std::byte> bytes);

/// ld_raw and ld_structured: four consecutive words, each 0 if it is out of bounds.
Register loadRaw(const core::ShaderView* view, uint32_t byteOffset);
Register loadStructured(const core::ShaderView* view, uint32_t element, uint32_t byteOffset);

/// resinfo. `shape` is the declared one, which decides what is a reciprocal even in an empty slot.
Register resourceInfo(const core::ShaderView* view, const TextureShape& shape, uint32_t level,
                      shader::InfoType type);

/// What resinfo returns for the sizes that it has found.
Register asInfoType(Register sizes, const TextureShape& shape, shader::InfoType type);

/// 0 for an empty slot.
uint32_t sampleCount(const core::ShaderView* view);

/// samplepos: from the pixel's centre, in pixels. Zero for a sample that does not exist.
Register samplePosition(uint32_t count, uint32_t sample);

/// bufinfo: elements, or bytes for a raw buffer.
uint32_t bufferInfo(const core::ShaderView* view);

}  // namespace weft::reference
