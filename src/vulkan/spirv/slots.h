// The Vulkan descriptors through which a translated shader reaches its registers.
#pragma once

#include <cstdint>
#include <vector>

#include "shader/program.h"

namespace weft::vulkan::spirv {

/// Raw and structured buffers, and counters, are texel buffers of R32_UINT, which may start at any word.
enum class SlotKind : uint8_t {
  ConstantBuffer,      ///< A uniform buffer. Program::constantBuffers.
  Sampler,             ///< Program::samplers.
  SampledImage,        ///< Program::resources.
  UniformTexelBuffer,  ///< Program::resources.
  StorageImage,        ///< Program::unorderedViews.
  StorageTexelBuffer,  ///< Program::unorderedViews.
  Counter,             ///< A storage texel buffer of one word. Program::unorderedViews.
};

struct Slot {
  SlotKind kind = SlotKind::ConstantBuffer;
  uint32_t declaration = 0;  ///< An index into the program's list for the kind.
  /// Atomics need the view as R32_UINT or R32_SINT, by the declared return type.
  bool atomic = false;
  bool read = false;       ///< The program loads from an unordered access view.
  bool written = false;    ///< It stores to one.
  bool compared = false;   ///< It samples the texture with a comparison.
  bool oneSample = false;  ///< The second slot of a multisampled declaration, for a texture of one sample.
  std::vector<uint32_t> textures;  ///< The Program::resources that a sampler reads through this slot.

  // The pipeline's layout fills these in.
  uint32_t set = 0;
  uint32_t binding = 0;
  /// More than 1 for an array. The shader sends an index past the declaration to the last, which is null.
  uint32_t count = 1;
};

/// The shape in which a multisampled declaration sees a texture of one sample. Any other stays as it is.
shader::ResourceDimension withOneSample(shader::ResourceDimension dimension);

/// One for each declaration, and one more for each multisampled one and each counter that the program uses.
/// Vulkan's samplers depend on what they read, so one that is not in an array has a slot for each texture.
std::vector<Slot> slotsOf(const shader::Program& program);

}  // namespace weft::vulkan::spirv
