// Views that shaders address themselves: unordered access views, and raw and structured buffers.
//
// Only typed loads and stores need a routine. It is specialised on the format alone, and shared by all
// shaders.
#pragma once

#include <unordered_map>

#include "core/view.h"
#include "cpu/jit/compiler.h"
#include "cpu/texture/texel_codec.h"

namespace weft::cpu::texture {

struct MemoryView {
  uint8_t* data = nullptr;  ///< 16 bytes are readable here, and at any byte of the view.
  /// Of each coordinate: x or the element first, and the array slice last. A raw buffer's elements are words.
  std::array<uint32_t, 3> size = {};
  std::array<uint32_t, 3> pitch = {};  ///< In bytes.
  uint32_t levelCount = 0;
  uint32_t* counter = nullptr;  ///< May be null.
};

/// What an empty slot acts as.
const MemoryView& emptyMemoryView();

/// Throws Error if the view spans more than 32-bit offsets reach.
MemoryView describeMemory(core::Resource& resource, const core::ShaderViewDesc& desc,
                          const core::BufferRange& counter);

/// Generate calls of a TexelRoutines routine. A lane that is not `valid` loads zero in the stored channels.
Color emitTexelLoad(jit::Ptr<const void> routine, jit::Ptr<uint8_t> data, jit::UInt offsets, jit::Mask valid,
                    uint32_t width);
void emitTexelStore(jit::Ptr<const void> routine, jit::Ptr<uint8_t> data, jit::UInt offsets, jit::Mask lanes,
                    const Color& color, uint32_t width);

/// Compiles routines as they are first needed, and keeps them. Format::Unknown stands for an empty slot.
class TexelRoutines {
 public:
  explicit TexelRoutines(uint32_t width) : width_(width) {}

  const void* loader(format::Format format);
  const void* storer(format::Format format);

 private:
  uint32_t width_;
  std::unordered_map<format::Format, jit::Routine> loaders_;
  std::unordered_map<format::Format, jit::Routine> storers_;
};

}  // namespace weft::cpu::texture
