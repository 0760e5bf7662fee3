// Robust access and null descriptors give most of Direct3D's results out of range. Queries, sample indices
// and cube directions need more care.
#include "vulkan/spirv/textures.h"

#include <algorithm>

#include "core/multisample.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;
using shader::RegisterType;

constexpr uint32_t kWordBytes = 4;

const shader::Operand& subjectOf(const shader::Instruction& instruction) {
  return *std::ranges::find_if(instruction.src, [](const shader::Operand& operand) {
    return operand.type == RegisterType::Resource || operand.type == RegisterType::UnorderedAccessView ||
           operand.type == RegisterType::Rasterizer;
  });
}

/// Results have four components, or one for them all.
class TextureRead {
 public:
  TextureRead(Registers& registers, Descriptors& descriptors, const shader::Instruction& instruction)
      : registers_(registers),
        descriptors_(descriptors),
        builder_(registers.builder()),
        instruction_(instruction),
        image_(descriptors.image(subjectOf(instruction))),
        shape_(image_.shape) {}

  Value result() {
    switch (instruction_.opcode) {
      case Opcode::Ld:
      case Opcode::LdMs: return fetch();
      case Opcode::ResInfo: return resourceInfo();
      case Opcode::BufInfo: return bufferInfo();
      case Opcode::Lod: return levelOfDetail();
      default: return sample();
    }
  }

  Value sampleCount() { return shape_.multisampled ? query(spv::OpImageQuerySamples) : min(levelCount(), 1); }

 private:
  Value source(size_t position, uint32_t count) {
    return registers_.source(instruction_, position, (1U << count) - 1);
  }
  Value lastScalar() { return source(instruction_.src.size() - 1, 1); }

  const shader::Operand& samplerOperand() const {
    return *std::ranges::find(instruction_.src, RegisterType::Sampler, &shader::Operand::type);
  }

  Id sampledImage() {
    const Handle sampler = descriptors_.sampler(samplerOperand(), subjectOf(instruction_));
    const Id type = builder_.typeId(spv::OpTypeSampledImage, {image_.pointer.pointee});
    return sampler.marked(
        image_.marked(builder_.computeId(spv::OpSampledImage, type, {image_.load(), sampler.load()})));
  }

  /// Nothing if it is zero, or the resource takes none.
  Value immediateOffset(uint32_t count) {
    std::array<uint32_t, 3> offset{};
    std::copy_n(instruction_.texelOffset.begin(), shape_.axes, offset.begin());
    if (offset == decltype(offset){} || shape_.dimension == spv::DimCube ||
        shape_.dimension == spv::DimBuffer)
      return {};
    return builder_.constantBits(Scalar::Int, std::span(offset).first(count));
  }

  /// gather4_po honours six bits (§22.4.4).
  Value programmableOffset() {
    builder_.require(spv::CapabilityImageGatherExtended);
    return source(1, 2) << 26 >> 26;
  }

  Value fetch() {
    Value position = source(0, shape_.coordinates());
    if (const Value offset = immediateOffset(shape_.coordinates()); offset.id != 0)
      position = position + offset;
    Value sample = builder_.uint(0);
    if (shape_.multisampled && instruction_.opcode == Opcode::LdMs) {
      // Drivers bound the position, but not all bound the sample.
      const Value held = lastScalar().as(Scalar::Uint) < sampleCount();
      sample = select(held, lastScalar().as(Scalar::Uint), sample);
      position = position.as(Scalar::Uint) | select(held, builder_.uint(0), builder_.uint(INT32_MAX));
    }
    Words operands = {image_.load(), image_.texelAt(position)};
    if (shape_.multisampled) {
      operands.insert(operands.end(), {spv::ImageOperandsSampleMask, sample});
    } else if (shape_.dimension != spv::DimBuffer) {
      operands.insert(operands.end(), {spv::ImageOperandsLodMask, registers_.source(instruction_, 0, 0x8)});
    }
    return builder_.compute(spv::OpImageFetch, {image_.texel, 4}, operands);
  }

  /// The part of a cube's gradient that lies along the direction has no effect (§7.18.11). It is taken out,
  /// because some drivers compare the two ends of a gradient in place of differentiating.
  Value gradient(size_t position) {
    const Value given = source(position, shape_.directions());
    if (shape_.dimension != spv::DimCube) return given;
    const Value direction = source(0, 3);
    const Value size = apply(GLSLstd450FAbs, {direction});
    const auto major = [&](Value vector) {
      return select(size[2] >= max(size[0], size[1]), vector[2],
                    select(size[1] >= size[0], vector[1], vector[0]));
    };
    return given - direction * (major(given) / major(direction));
  }

  /// A cube's direction that cannot be divided by its length becomes +X. lavapipe would read past the
  /// texture.
  Value coordinates() {
    const Value given = source(0, shape_.coordinates());
    if (shape_.dimension != spv::DimCube) return given;
    const Value size = apply(GLSLstd450FAbs, {given.first(3)});
    const Value length = size[0] + size[1] + size[2];
    const Value usable = (length > 1e-37) & (length < 1e38);
    const Value direction = select(usable, given.first(3), builder_.constant(kFloat, 1).padded(3));
    return shape_.array ? join({direction, given[3]}) : direction;
  }

  Value sample() {
    Words operands = {0, coordinates()};
    Words options = {spv::ImageOperandsMaskNone};
    const auto add = [&](spv::ImageOperandsMask option, const Words& values) {
      options[0].bits |= option;
      options.insert(options.end(), values.begin(), values.end());
    };
    spv::Op op = spv::OpImageSampleExplicitLod;
    switch (instruction_.opcode) {
      case Opcode::SampleL: add(spv::ImageOperandsLodMask, {lastScalar()}); break;
      case Opcode::SampleD: add(spv::ImageOperandsGradMask, {gradient(3), gradient(4)}); break;
      case Opcode::SampleB: add(spv::ImageOperandsBiasMask, {lastScalar()}); [[fallthrough]];
      case Opcode::Sample: op = spv::OpImageSampleImplicitLod; break;
      case Opcode::SampleC: op = spv::OpImageSampleDrefImplicitLod; break;
      case Opcode::SampleCLz:
        op = spv::OpImageSampleDrefExplicitLod;
        add(spv::ImageOperandsLodMask, {builder_.constant(kFloat, 0)});
        break;
      case Opcode::Gather4C:
      case Opcode::Gather4PoC: op = spv::OpImageDrefGather; break;
      default: op = spv::OpImageGather; operands.emplace_back(builder_.uint(samplerOperand().swizzle[0]));
    }
    const bool filtersComparisons =
        op == spv::OpImageSampleDrefImplicitLod || op == spv::OpImageSampleDrefExplicitLod;
    if (filtersComparisons || op == spv::OpImageDrefGather) operands.emplace_back(lastScalar());

    if (instruction_.opcode == Opcode::Gather4Po || instruction_.opcode == Opcode::Gather4PoC) {
      add(spv::ImageOperandsOffsetMask, {programmableOffset()});
    } else if (const Value offset = immediateOffset(shape_.axes); offset.id != 0) {
      add(spv::ImageOperandsConstOffsetMask, {offset});
    }
    if (options.size() > 1) operands.insert(operands.end(), options.begin(), options.end());
    operands[0] = sampledImage();
    return builder_.compute(op, {image_.texel, filtersComparisons ? 1U : 4U}, operands);
  }

  Value query(spv::Op op, uint32_t count = 1, Words operands = {}) {
    builder_.require(spv::CapabilityImageQuery);
    operands.insert(operands.begin(), image_.load());
    return builder_.compute(op, kUint.times(count), operands);
  }

  bool hasLevels() const {
    return !image_.storage && !shape_.multisampled && shape_.dimension != spv::DimBuffer;
  }

  Value size(Value level = {}) {
    const uint32_t count = shape_.axes + (shape_.array ? 1 : 0);
    return hasLevels() ? query(spv::OpImageQuerySizeLod, count, {level})
                       : query(spv::OpImageQuerySize, count);
  }

  /// 0 for a null descriptor.
  Value levelCount() { return hasLevels() ? query(spv::OpImageQueryLevels) : min(size()[0], 1); }

  Value levelOfDetail() {
    const Value bound = levelCount() != 0;
    const Value position = source(0, shape_.directions());
    const Value levels = builder_.compute(spv::OpImageQueryLod, kFloat.times(2), {sampledImage(), position});
    return select(bound, levels, 0).padded();
  }

  /// §22.4.14.
  Value resourceInfo() {
    const Value level = source(0, 1);
    const Value levels = levelCount();
    // Only a null descriptor lacks level 0, and its size is zero. So most shaders need not ask for the
    // levels.
    const auto known = builder_.bitsOf(level);
    const Value exists = level < levels;
    const Value extent =
        known && (*known)[0] == 0 ? size(level) : select(exists, size(select(exists, level, 0)), 0);
    const Value sizes = join({extent.padded(3), levels});
    if (instruction_.infoType == shader::InfoType::Uint) return sizes;
    const Value reals = sizes.to(Scalar::Float);
    if (instruction_.infoType == shader::InfoType::Float) return reals;
    std::array<Value, 4> parts;
    for (uint32_t c = 0; c < parts.size(); ++c) parts[c] = c < shape_.axes ? 1 / reals[c] : reals[c];
    return join(parts);
  }

  /// §22.4.1.
  Value bufferInfo() {
    switch (image_.declaration->dimension) {
      case shader::ResourceDimension::RawBuffer: return size() * kWordBytes;
      case shader::ResourceDimension::StructuredBuffer:
        return size() / (image_.declaration->stride / kWordBytes);
      default: return size();
    }
  }

  Registers& registers_;
  Descriptors& descriptors_;
  Builder& builder_;
  const shader::Instruction& instruction_;
  Image image_;
  ImageShape shape_;
};

}  // namespace

Value samplePosition(Value sampleCount, Value sample) {
  constexpr uint32_t kPerWord = 8;
  Builder& builder = *sample.builder;
  const Value count = sampleCount.as(Scalar::Uint);
  const Value entry = count - 1 + sample;
  std::array<Value, 2> position;
  for (size_t axis = 0; axis < position.size(); ++axis) {
    // At four bits each, an axis's table fits in one vector.
    std::array<uint32_t, 4> table{};
    for (size_t i = 0; i < core::kSamplePatterns.size(); ++i)
      table[i / kPerWord] |= (core::kSamplePatterns[i][axis] & 0xFU) << (28 - i % kPerWord * 4);
    const Value word = builder.compute(spv::OpVectorExtractDynamic, kInt,
                                       {builder.constantBits(Scalar::Int, table), entry / kPerWord & 3});
    position[axis] = word << entry % kPerWord * 4 >> 28;
  }
  return select(count > sample, join(position).to(Scalar::Float) * 0.0625, 0);
}

void translateTextureRead(Registers& registers, Descriptors& descriptors, StageIo& io,
                          const shader::Instruction& instruction) {
  const uint32_t mask = Registers::written(instruction);
  if (mask == 0) return;
  const shader::Operand& subject = subjectOf(instruction);
  const auto sampleCount = [&] {
    return subject.type == RegisterType::Rasterizer
               ? io.rasterizerSampleCount()
               : TextureRead(registers, descriptors, instruction).sampleCount();
  };
  Value result;
  if (instruction.opcode == Opcode::SamplePos) {
    const Value count = sampleCount();
    result = samplePosition(count, registers.source(instruction, 1, 1)).padded();
  } else if (instruction.opcode == Opcode::SampleInfo) {
    result = sampleCount()
                 .to(instruction.infoType == shader::InfoType::Uint ? Scalar::Uint : Scalar::Float)
                 .padded();
  } else {
    result = TextureRead(registers, descriptors, instruction).result();
  }
  registers.write(instruction, pick(result, subject, mask));
}

}  // namespace weft::vulkan::spirv
