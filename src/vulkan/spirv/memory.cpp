// A word that is out of range, or past the end of its structure, is not written. It reads as zero from a
// buffer, and as some other word from group-shared memory (§22.4.10, §22.4.12).
#include "vulkan/spirv/memory.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "shader/registers.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;
using shader::ResourceDimension;

constexpr uint32_t kWordBytes = 4;

/// A word past the end of any buffer. A structure that starts there does not wrap around, even in bytes.
constexpr uint32_t kNowhere = (1 << 30) - 1024;

spv::Op atomicOp(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case AtomicAnd:
    case ImmAtomicAnd: return spv::OpAtomicAnd;
    case AtomicOr:
    case ImmAtomicOr: return spv::OpAtomicOr;
    case AtomicXor:
    case ImmAtomicXor: return spv::OpAtomicXor;
    case AtomicIAdd:
    case ImmAtomicIAdd: return spv::OpAtomicIAdd;
    case AtomicIMax:
    case ImmAtomicIMax: return spv::OpAtomicSMax;
    case AtomicIMin:
    case ImmAtomicIMin: return spv::OpAtomicSMin;
    case AtomicUMax:
    case ImmAtomicUMax: return spv::OpAtomicUMax;
    case AtomicUMin:
    case ImmAtomicUMin: return spv::OpAtomicUMin;
    case AtomicCmpStore:
    case ImmAtomicCmpExch: return spv::OpAtomicCompareExchange;
    case ImmAtomicExch: return spv::OpAtomicExchange;
    default: fail(ErrorCode::Internal, "The instruction {} is not atomic.", shader::info(opcode).name);
  }
}

/// Direct3D's atomic operations order nothing but themselves. Only an exchange looks at `expected`.
Value update(spv::Op op, Pointer word, Value value, Value expected = {}) {
  Builder& builder = *word.builder;
  const Type type = builder.typeOf(word.pointee);
  const Value scope =
      builder.uint(word.storage == spv::StorageClassWorkgroup ? spv::ScopeWorkgroup : spv::ScopeDevice);
  const Value relaxed = builder.uint(spv::MemorySemanticsMaskNone);
  value = value.as(type.scalar);
  if (op != spv::OpAtomicCompareExchange) return builder.compute(op, type, {word, scope, relaxed, value});
  return builder.compute(op, type, {word, scope, relaxed, relaxed, value, expected.as(type.scalar)});
}

Pointer texelPointer(const Image& image, Value position) {
  Builder& builder = *position.builder;
  const Id texel = builder.typeId({image.texel});
  const Id pointer =
      builder.computeId(spv::OpImageTexelPointer, builder.pointerTo(texel, spv::StorageClassImage),
                        {image.pointer, image.texelAt(position), builder.uint(0)});
  return {&builder, image.marked(pointer), texel, spv::StorageClassImage};
}

Value readTexel(const Image& image, Value position) {
  return position.builder->compute(image.storage ? spv::OpImageRead : spv::OpImageFetch, {image.texel, 4},
                                   {image.load(), image.texelAt(position)});
}

void writeTexel(const Image& image, Value position, Value texel) {
  position.builder->emit(spv::OpImageWrite,
                         {image.load(), image.texelAt(position), reinterpret(texel, image.texel).splat(4)});
}

}  // namespace

/// Words from some address on, in a texel buffer or in group-shared memory.
struct Memory::Span {
  Image buffer;
  Pointer shared;
  uint32_t sharedWords = 0;
  uint32_t stride = 0;  ///< In words; 0 if raw.
  /// The words in each of `shared`'s elements. A GPU moves a vector at once, where its words one at a time
  /// would contend for memory banks with those of the next threads. If it is over 1, `offset` is a constant.
  uint32_t width = 1;
  Value element;
  Value structure;  ///< Its first word.
  Value offset;     ///< In words.

  Value position(uint32_t word) const {
    Builder& builder = *offset.builder;
    if (stride == 0) return offset + word;
    if (const auto known = builder.bitsOf(offset))
      return (*known)[0] + word < stride ? structure + ((*known)[0] + word) : builder.uint(kNowhere);
    const Value inner = offset + word;
    return select(inner < stride, structure + inner, kNowhere);
  }

  uint32_t literalOffset() const {
    return offset.builder->bitsOf(offset).value_or(std::array<uint32_t, 4>{})[0];
  }

  Value read(uint32_t word) const {
    if (shared.id == 0) return readTexel(buffer, position(word))[0];
    if (width == 1) return shared[min(position(word), sharedWords - 1)].load();
    const uint32_t inner = std::min(literalOffset() + word, stride - 1);
    return shared[min(element, sharedWords / stride - 1) * (stride / width) + inner / width]
        .load()[inner % width];
  }

  /// The words that `mask` names.
  void write(uint32_t mask, const std::array<Value, 4>& words) const {
    Builder& builder = *offset.builder;
    if (width > 1) return builder.when(element < sharedWords / stride, [&] { writeVectors(mask, words); });
    for (uint32_t c = 0; c < words.size(); ++c) {
      if ((mask >> c & 1) == 0) continue;
      const Value at = position(c);
      if (shared.id == 0) {
        writeTexel(buffer, at, words[c]);
      } else {
        builder.when(at < sharedWords, [&] { shared[at].store(words[c]); });
      }
    }
  }

  void writeVectors(uint32_t mask, const std::array<Value, 4>& words) const {
    const uint32_t all = (1U << width) - 1;
    for (uint32_t c = 0; c < words.size() && literalOffset() + c < stride; ++c) {
      if ((mask >> c & 1) == 0) continue;
      const uint32_t inner = literalOffset() + c;
      const Pointer vector = shared[element * (stride / width) + inner / width];
      if (inner % width == 0 && (mask >> c & all) == all) {
        vector.store(join(std::span(words).subspan(c, width)));
        c += width - 1;
      } else {
        vector[inner % width].store(words[c]);
      }
    }
  }
};

bool Memory::handles(Opcode opcode) {
  return shader::info(opcode).has(shader::kUnordered) || opcode == Opcode::LdRaw ||
         opcode == Opcode::LdStructured;
}

void Memory::translate(Registers& registers, const shader::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Sync: sync(instruction.syncFlags); break;
    case Opcode::LdRaw:
    case Opcode::LdStructured: load(registers, instruction); break;
    case Opcode::StoreRaw:
    case Opcode::StoreStructured: store(registers, instruction); break;
    case Opcode::LdUavTyped:
    case Opcode::StoreUavTyped: accessTyped(registers, instruction); break;
    case Opcode::ImmAtomicAlloc:
    case Opcode::ImmAtomicConsume: registers.write(instruction, unlessHelper(count(instruction))); break;
    default: {
      const Value before = atomic(registers, instruction);
      if (instruction.dst.size() == 2) registers.write(instruction, unlessHelper(before));
    }
  }
}

Memory::Span Memory::locate(const shader::Operand& memory, Value element, Value byteOffset) {
  Span span;
  if (memory.type == shader::RegisterType::GroupSharedMemory) {
    const auto declaration =
        std::ranges::find(program_.sharedMemory, memory.reg(), &shader::GroupSharedMemory::reg);
    span.sharedWords = declaration->byteCount / kWordBytes;
    span.stride = declaration->stride / kWordBytes;
    if (span.stride != 0 && !descriptors_.usage().sharedByWords.contains(memory.reg()))
      span.width = std::gcd(span.stride, kUint4.count);
    Pointer& array = shared_[memory.reg()];
    if (array.id == 0) {
      const Id type = builder_.arrayOf(kUint.times(span.width), span.sharedWords / span.width);
      array = builder_.variable(type, spv::StorageClassWorkgroup);
    }
    span.shared = array;
  } else {
    span.buffer = descriptors_.image(memory);
    if (span.buffer.declaration->dimension == ResourceDimension::StructuredBuffer)
      span.stride = span.buffer.declaration->stride / kWordBytes;
  }
  span.element = element;
  if (span.stride != 0) span.structure = min(element, kNowhere / span.stride) * span.stride;
  const auto known = builder_.bitsOf(byteOffset);
  span.offset = known ? builder_.uint((*known)[0] / kWordBytes) : byteOffset >> 2;
  return span;
}

Memory::Span Memory::addressed(Registers& registers, const shader::Instruction& instruction,
                               const shader::Operand& memory) {
  const Value first = registers.source(instruction, 0, 1);
  const bool raw = instruction.opcode == Opcode::LdRaw || instruction.opcode == Opcode::StoreRaw;
  return locate(memory, first, raw ? first : registers.source(instruction, 1, 1));
}

void Memory::load(Registers& registers, const shader::Instruction& instruction) {
  const shader::Operand& memory = instruction.src.back();
  const Span span = addressed(registers, instruction, memory);
  std::array<Value, 4> words;
  std::vector<Value> chosen;
  for (uint32_t c = 0; c < words.size(); ++c) {
    if (!instruction.dst[0].writes(c)) continue;
    Value& word = words[memory.swizzle[c]];
    if (word.id == 0) word = span.read(memory.swizzle[c]);
    chosen.push_back(word);
  }
  if (!chosen.empty()) registers.write(instruction, join(chosen));
}

void Memory::store(Registers& registers, const shader::Instruction& instruction) {
  const shader::Operand& memory = instruction.dst[0];
  const Span span = addressed(registers, instruction, memory);
  std::array<Value, 4> words;
  for (uint32_t c = 0; c < words.size(); ++c) {
    if (memory.writes(c))
      words[c] =
          reinterpret(registers.source(instruction, instruction.src.size() - 1, 1U << c), Scalar::Uint);
  }
  span.write(memory.mask, words);
}

void Memory::accessTyped(Registers& registers, const shader::Instruction& instruction) {
  const bool stores = instruction.opcode == Opcode::StoreUavTyped;
  const shader::Operand& view = stores ? instruction.dst[0] : instruction.src[1];
  const Image image = descriptors_.image(view);
  const Value position = registers.source(instruction, 0, (1U << image.shape.coordinates()) - 1);
  if (stores) {
    writeTexel(image, position, registers.source(instruction, 1));
  } else if (const uint32_t mask = Registers::written(instruction); mask != 0) {
    registers.write(instruction, pick(readTexel(image, position), view, mask));
  }
}

Value Memory::atomic(Registers& registers, const shader::Instruction& instruction) {
  const shader::Operand& memory = instruction.dst.back();
  const spv::Op op = atomicOp(instruction.opcode);
  const Value expected = registers.source(instruction, 1, 1);
  const Value value = op == spv::OpAtomicCompareExchange ? registers.source(instruction, 2, 1) : expected;
  const Value address = registers.source(instruction, 0);

  Span span = locate(memory, address[0], address[1]);
  const Image& image = span.buffer;
  if (span.shared.id == 0 && !isUntyped(image.declaration->dimension))
    return update(op, texelPointer(image, address.first(image.shape.coordinates())), value, expected);
  if (span.stride == 0) span.offset = address[0] >> 2;
  const Value at = span.position(0);
  if (span.shared.id == 0) return update(op, texelPointer(image, at), value, expected);
  return builder_.valueOrZero(at < span.sharedWords,
                              [&] { return update(op, span.shared[at], value, expected); });
}

// The result is the lower of the counter's two values, which is the element's index.
Value Memory::count(const shader::Instruction& instruction) {
  const Pointer counter = texelPointer(descriptors_.counter(instruction.dst[1]), builder_.uint(0));
  const Value one = builder_.uint(1);
  return instruction.opcode == Opcode::ImmAtomicAlloc ? update(spv::OpAtomicIAdd, counter, one)
                                                      : update(spv::OpAtomicISub, counter, one) - 1;
}

// An atomic operation gives a helper pixel an undefined value, on which a loop could wait for ever.
Value Memory::unlessHelper(Value result) {
  if (program_.stage != shader::Stage::Pixel) return result;
  builder_.require(spv::CapabilityDemoteToHelperInvocation);
  return select(builder_.compute(spv::OpIsHelperInvocationEXT, kBool, {}), 0, result);
}

void Memory::sync(uint32_t flags) {
  uint32_t semantics = 0;
  if ((flags & shader::kSyncShared) != 0) semantics |= spv::MemorySemanticsWorkgroupMemoryMask;
  // Drivers differ on which of the two covers texel buffers.
  if ((flags & (shader::kSyncViews | shader::kSyncViewsInGroup)) != 0)
    semantics |= spv::MemorySemanticsImageMemoryMask | spv::MemorySemanticsUniformMemoryMask;
  if (semantics != 0) semantics |= spv::MemorySemanticsAcquireReleaseMask;
  const Value group = builder_.uint(spv::ScopeWorkgroup);
  const Value scope = (flags & shader::kSyncViews) != 0 ? builder_.uint(spv::ScopeDevice) : group;
  if ((flags & shader::kSyncThreads) != 0) {
    builder_.emit(spv::OpControlBarrier, {group, scope, builder_.uint(semantics)});
  } else if (semantics != 0) {
    builder_.emit(spv::OpMemoryBarrier, {scope, builder_.uint(semantics)});
  }
}

}  // namespace weft::vulkan::spirv
