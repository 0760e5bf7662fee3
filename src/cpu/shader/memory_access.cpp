#include "cpu/shader/memory_access.h"

#include <bit>

#include "cpu/jit/atomic.h"
#include "cpu/jit/control.h"
#include "cpu/texture/memory_view.h"
#include "pipeline/texture_shape.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using shader::RegisterType;
using shader::ResourceDimension;
using texture::MemoryView;
using enum Opcode;

constexpr uint32_t kWordBytes = 4;

Register repeated(UInt word) { return {as<Float>(word), as<Float>(word), as<Float>(word), as<Float>(word)}; }

UInt readWord(const RegisterFile& registers, const Instruction& instruction, size_t source) {
  const char kind = shader::info(instruction.opcode).sources[source];
  return as<UInt>(registers.readScalar(instruction.src[source], kind));
}

Update updateOf(Opcode opcode) {
  switch (opcode) {
    case AtomicIAdd:
    case ImmAtomicIAdd: return Update::Add;
    case AtomicAnd:
    case ImmAtomicAnd: return Update::And;
    case AtomicOr:
    case ImmAtomicOr: return Update::Or;
    case AtomicXor:
    case ImmAtomicXor: return Update::Xor;
    case AtomicIMax:
    case ImmAtomicIMax: return Update::SignedMax;
    case AtomicIMin:
    case ImmAtomicIMin: return Update::SignedMin;
    case AtomicUMax:
    case ImmAtomicUMax: return Update::UnsignedMax;
    case AtomicUMin:
    case ImmAtomicUMin: return Update::UnsignedMin;
    default: return Update::Exchange;
  }
}

/// `result(lane)` in each of `lanes`, and zero in the others.
UInt collect(Mask lanes, const std::function<UInt(UInt lane)>& result) {
  const Ptr<uint32_t> results = stackArray<uint32_t>(lanes.lanes());
  results.store(splat(UInt(0), lanes.lanes()));
  forEachLane(lanes, [&](UInt lane) { (results + lane).store(result(lane)); });
  return results.load(lanes.lanes());
}

/// Lanes that add to the same word need just one atomic operation. Returns what each would have found there.
UInt addTogether(Ptr<uint32_t> word, UInt addends, Mask lanes) {
  const LaneArray each(addends);
  const Variable sum(UInt(0)), before(UInt(0));
  const UInt earlier = collect(lanes, [&](UInt lane) {
    const UInt partial = sum.get();
    sum.set(partial + each[lane]);
    return partial;
  });
  ifThen(any(lanes), [&] { before.set(atomicUpdate(Update::Add, word, sum.get())); });
  return select(lanes, earlier + before.get(), 0);
}

/// §22.17.17 and §22.17.18
UInt count(Ptr<const MemoryView> view, bool down, Mask lanes) {
  const Ptr<uint32_t> counter = view[&MemoryView::counter].load();
  lanes = lanes & Mask::wrap(ir::compare(ir::Relation::NotEqual, counter.handle(), ir::nullPointer(), false));
  const UInt before = addTogether(counter, down ? ~0U : 1U, lanes);
  return down ? before - to<UInt>(lanes) : before;
}

UInt sizeOf(Ptr<const MemoryView> view, uint32_t axis) { return (view[&MemoryView::size] + axis).load(); }
UInt pitchOf(Ptr<const MemoryView> view, uint32_t axis) { return (view[&MemoryView::pitch] + axis).load(); }

/// §22.4.14
Register measure(Ptr<const MemoryView> view, ResourceDimension dimension, UInt level) {
  Register result = repeated(0);
  for (uint32_t axis = 0; axis < pipeline::shapeOf(dimension).addressComponents(); ++axis)
    result[axis] = as<Float>(select(level == 0, sizeOf(view, axis), 0));
  result[3] = as<Float>(view[&MemoryView::levelCount].load());
  return result;
}

/// Each lane's texel, which has a word for atomic operations only if that is its size.
Structures locateTexels(Ptr<const MemoryView> view, ResourceDimension dimension, const Operand& address,
                        const RegisterFile& registers) {
  const uint32_t axes = pipeline::shapeOf(dimension).addressComponents();
  const Register coordinates = registers.read(address, 'u', (1 << axes) - 1);
  Structures texels = {view[&MemoryView::data].load(), 0, to<UInt>(pitchOf(view, 0) == kWordBytes), true};
  for (uint32_t axis = 0; axis < axes; ++axis) {
    texels.start = texels.start + as<UInt>(coordinates[axis]) * pitchOf(view, axis);
    texels.exists = texels.exists & (as<UInt>(coordinates[axis]) < sizeOf(view, axis));
  }
  return texels;
}

Register accessTyped(const Instruction& instruction, const Structures& texels, Ptr<const void> routine,
                     const RegisterFile& registers, Mask lanes) {
  const uint32_t width = lanes.lanes();
  if (isAtomic(instruction.opcode)) return texels.update(0, instruction, registers, lanes, false);
  if (instruction.opcode == LdUavTyped)
    return texture::emitTexelLoad(routine, texels.base, texels.start, texels.exists, width);
  texture::emitTexelStore(routine, texels.base, texels.start, lanes & texels.exists,
                          registers.read(instruction.src[1], 'x', shader::kMaskAll), width);
  return {};
}

Register accessWords(const Instruction& instruction, Ptr<const MemoryView> view, bool structured,
                     const RegisterFile& registers, Mask lanes) {
  const WordAddress address(instruction, registers, structured);
  Structures memory = {view[&MemoryView::data].load(), 0, sizeOf(view, 0), true};
  if (structured) {
    const UInt stride = pitchOf(view, 0);
    memory = {memory.base, address.element * stride, stride / kWordBytes, address.element < sizeOf(view, 0)};
  }
  if (isAtomic(instruction.opcode)) return memory.update(address.bytes, instruction, registers, lanes, false);
  if (instruction.opcode == LdRaw || instruction.opcode == LdStructured)
    return memory.load(address.bytes, wordsLoaded(instruction));
  memory.store(address.bytes, wordsStored(instruction, registers), lanes);
  return {};
}

}  // namespace

const Operand* findResourceOperand(const Instruction& instruction) {
  for (const auto* operands : {&instruction.dst, &instruction.src}) {
    for (const Operand& operand : *operands) {
      if (operand.type == RegisterType::Resource || operand.type == RegisterType::UnorderedAccessView ||
          operand.type == RegisterType::GroupSharedMemory)
        return &operand;
    }
  }
  return nullptr;
}

bool isAtomic(Opcode opcode) {
  return (opcode >= AtomicAnd && opcode <= AtomicUMin) ||
         (opcode >= ImmAtomicIAdd && opcode <= ImmAtomicUMin);
}

bool returnsFromAtomic(Opcode opcode) { return opcode >= ImmAtomicAlloc && opcode <= ImmAtomicUMin; }

WordAddress::WordAddress(const Instruction& instruction, const RegisterFile& registers, bool structured)
    : bytes(readWord(registers, instruction, 0)) {
  if (!structured) return;
  element = bytes;
  bytes = isAtomic(instruction.opcode) ? as<UInt>(registers.read(instruction.src[0], 'u', 0b10)[1])
                                       : readWord(registers, instruction, 1);
}

uint8_t wordsLoaded(const Instruction& instruction) {
  uint8_t words = 0;
  for (uint32_t c = 0; c < 4; ++c) words |= instruction.dst[0].writes(c) << instruction.src.back().swizzle[c];
  return words;
}

std::vector<UInt> wordsStored(const Instruction& instruction, const RegisterFile& registers) {
  const Register values = registers.read(instruction.src.back(), 'x', shader::kMaskAll);
  std::vector<UInt> words;
  for (uint32_t c = 0; c < 4 && instruction.dst[0].mask >> c != 0; ++c) words.push_back(as<UInt>(values[c]));
  return words;
}

Register Structures::load(UInt offset, uint8_t words) const {
  Register result;
  if (words == 0) return result;
  const auto first = static_cast<uint32_t>(std::countr_zero(words));
  const uint32_t count = std::bit_width(words) - first;
  const auto inside = [&](uint32_t word) { return offset / kWordBytes + word < wordCount; };
  const Record record = loadRecords(base, start + (offset & ~(kWordBytes - 1)) + first * kWordBytes,
                                    exists & inside(first), count * kWordBytes);
  for (uint32_t i = 0; i < count; ++i)
    result[first + i] = as<Float>(i == 0 ? record[0] : record[i] & as<UInt>(widen(inside(first + i))));
  return result;
}

void Structures::store(UInt offset, const std::vector<UInt>& words, Mask lanes) const {
  if (words.empty()) return;
  const auto count = static_cast<uint32_t>(words.size());
  const auto reaches = [&](UInt word) { return lanes & exists & (offset / kWordBytes + word < wordCount); };
  const UInt position = start + (offset & ~(kWordBytes - 1));
  Record record;
  std::ranges::copy(words, record.begin());
  const Mask whole = reaches(count - 1);
  storeRecords(base, position, whole, record, count * kWordBytes);
  if (count == 1) return;

  const auto storeParts = [&] {
    forLoop(0, static_cast<int32_t>(count - 1), 1, [&](Int index) {
      const auto word = as<UInt>(index);
      UInt value = words[0];
      for (uint32_t i = 1; i + 1 < count; ++i) value = select(word == i, words[i], value);
      scatterRecords(base, position + word * kWordBytes, reaches(word) & ~whole, {value}, kWordBytes);
    });
  };
  ifThen(any(reaches(0) & ~whole), storeParts, Likelihood::Unlikely);
}

Register Structures::update(UInt offset, const Instruction& instruction, const RegisterFile& registers,
                            Mask lanes, bool isPrivate) const {
  lanes = lanes & exists & (offset / kWordBytes < wordCount);
  const UInt position = start + (offset & ~(kWordBytes - 1));
  const Update kind = updateOf(instruction.opcode);
  const UInt operands = readWord(registers, instruction, instruction.src.size() - 1);
  if (kind == Update::Add && position.isScalar() && !isPrivate)
    return repeated(addTogether((base + position).cast<uint32_t>(), operands, lanes));

  const bool compares = instruction.src.size() == 3;
  const LaneArray positions(position), operand(operands);
  const LaneArray expected(compares ? readWord(registers, instruction, 1) : 0);
  const auto updateLane = [&](UInt lane) {
    const auto word = (base + positions[lane]).cast<uint32_t>();
    if (!isPrivate) {
      return compares ? atomicCompareExchange(word, expected[lane], operand[lane])
                      : atomicUpdate(kind, word, operand[lane]);
    }
    const UInt before = word.load();
    const UInt after = updated(kind, before, operand[lane]);
    word.store(compares ? select(before == expected[lane], after, before) : after);
    return before;
  };
  if (returnsFromAtomic(instruction.opcode)) return repeated(collect(lanes, updateLane));
  forEachLane(lanes, updateLane);
  return {};
}

Register emitMemoryAccess(const Instruction& instruction, ResourceDimension dimension,
                          Ptr<const texture::SampleSite> site, const RegisterFile& registers, Mask lanes) {
  const auto view = site[&texture::SampleSite::view].load().cast<const MemoryView>();
  const bool raw = dimension == ResourceDimension::RawBuffer;
  switch (instruction.opcode) {
    case BufInfo: return repeated(sizeOf(view, 0) * (raw ? kWordBytes : 1));
    case ResInfo: return measure(view, dimension, readWord(registers, instruction, 0));
    case ImmAtomicAlloc: return repeated(count(view, false, lanes));
    case ImmAtomicConsume: return repeated(count(view, true, lanes));
    default: break;
  }
  if (raw || dimension == ResourceDimension::StructuredBuffer)
    return accessWords(instruction, view, !raw, registers, lanes);
  return accessTyped(instruction, locateTexels(view, dimension, instruction.src[0], registers),
                     site[&texture::SampleSite::routine].load(), registers, lanes);
}

}  // namespace weft::cpu
