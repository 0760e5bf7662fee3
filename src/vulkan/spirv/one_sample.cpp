// Vulkan forbids an image of one sample where a shader's type is multisampled. So such a declaration has a
// descriptor of each type, at least one of which is null, and the shader asks which to read.
#include "vulkan/spirv/one_sample.h"

#include <algorithm>

#include "vulkan/spirv/textures.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;

/// Reading it gives what is out of bounds.
constexpr uint32_t kMissingLevel = 16;

/// Unlike an ordinary load, it takes no level from its address.
void loadOnlySample(Registers& registers, const Image& image, const shader::Instruction& instruction) {
  Builder& builder = registers.builder();
  const uint32_t count = image.shape.coordinates();
  const std::array<uint32_t, 3> offset = {static_cast<uint32_t>(instruction.texelOffset[0]),
                                          static_cast<uint32_t>(instruction.texelOffset[1])};
  const Value position = registers.source(instruction, 0, (1U << count) - 1) +
                         builder.constantBits(Scalar::Int, std::span(offset).first(count));
  const Value level = instruction.opcode == Opcode::LdMs
                          ? select(registers.source(instruction, 2, 1) != 0, builder.uint(kMissingLevel), 0)
                          : builder.uint(0);
  const Value texel = builder.compute(spv::OpImageFetch, {image.texel, 4},
                                      {image.load(), position, spv::ImageOperandsLodMask, level});
  registers.write(instruction, pick(texel, instruction.src[1], Registers::written(instruction)));
}

}  // namespace

void translateReadOfAnySamples(Registers& registers, Descriptors& descriptors, StageIo& io,
                               const shader::Instruction& instruction) {
  const auto read = [&] { translateTextureRead(registers, descriptors, io, instruction); };
  const auto subject =
      std::ranges::find(instruction.src, shader::RegisterType::Resource, &shader::Operand::type);
  if (subject == instruction.src.end() || Registers::written(instruction) == 0 ||
      !descriptors.isMultisampled(*subject))
    return read();

  Builder& builder = registers.builder();
  builder.require(spv::CapabilityImageQuery);
  const Image image = descriptors.image(*subject);
  const Value size =
      builder.compute(spv::OpImageQuerySize, kUint.times(image.shape.coordinates()), {image.load()});
  const Value multisampled = size[0] != 0;
  const Registers::Known known = registers.flush();
  builder.when(
      multisampled,
      [&] {
        registers.assume(known);
        read();
        registers.flush();
      },
      [&] {
        registers.assume(known);
        descriptors.setOneSample(true);
        if (instruction.opcode == Opcode::Ld || instruction.opcode == Opcode::LdMs) {
          loadOnlySample(registers, descriptors.image(*subject), instruction);
        } else {
          read();
        }
        descriptors.setOneSample(false);
        registers.flush();
      });
  registers.assume();
}

}  // namespace weft::vulkan::spirv
