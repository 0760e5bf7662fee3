#include "cpu/shader/shared_memory.h"

#include <algorithm>

#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/jit/progression.h"
#include "cpu/shader/memory_access.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Instruction;
using shader::Opcode;
using shader::Operand;
using shader::RegisterType;

constexpr uint32_t kWordBytes = 4;

bool loads(Opcode opcode) { return opcode == Opcode::LdRaw || opcode == Opcode::LdStructured; }

/// The word of its structure at which an access starts, if that is an immediate.
std::optional<uint32_t> fixedWord(const Instruction& instruction, uint32_t stride) {
  const bool atomic = isAtomic(instruction.opcode);
  const Operand& operand = instruction.src[atomic ? 0 : 1];
  if (stride == 0 || operand.type != RegisterType::Immediate32 || operand.negate || operand.absolute)
    return std::nullopt;
  return operand.value[operand.swizzle[atomic ? 1 : 0]] / kWordBytes;
}

/// The same place in some planes, which have a vector of zeros on either side.
struct Column {
  std::vector<Ptr<uint32_t>> planes;
  uint32_t wordCount = 0;
  UInt index;
  std::optional<Progression> run;  ///< Of `index`.

  /// Where the vector starts. If no lane is in range, it is all zeros.
  Int firstOfRun() const {
    const uint32_t width = index.lanes();
    return as<Int>(min(run->first + width, wordCount + width) - width);
  }

  Record load() const {
    const auto each = [&](const auto& word) {
      Record record;
      for (size_t i = 0; i < planes.size(); ++i) record[i] = word(planes[i]);
      return record;
    };
    const auto oneByOne = [&] {
      const UInt bounded = min(index, wordCount);
      return each([&](Ptr<uint32_t> plane) { return gather(plane, bounded); });
    };
    if (!run) return oneByOne();
    const auto together = [&] {
      const Int first = firstOfRun();
      return each([&](Ptr<uint32_t> plane) { return (plane + first).load(index.lanes()); });
    };
    return either(run->holds, planes.size(), index.lanes(), together, oneByOne);
  }

  void store(std::span<const UInt> words, Mask lanes) const {
    lanes = lanes & (index < wordCount);
    const auto oneByOne = [&] {
      const LaneArray indices(index);
      const std::vector<LaneArray> values(words.begin(), words.end());
      forEachLane(lanes, [&](UInt lane) {
        for (size_t i = 0; i < planes.size(); ++i) (planes[i] + indices[lane]).store(values[i][lane]);
      });
    };
    const auto together = [&] {
      const Int first = firstOfRun();
      for (size_t i = 0; i < planes.size(); ++i)
        (planes[i] + first).store(select(lanes, words[i], (planes[i] + first).load(index.lanes())));
    };
    if (!run) return oneByOne();
    if (isConstant(run->holds.handle())) return together();
    ifElse(run->holds, together, oneByOne);
  }
};

}  // namespace

SharedMemory::SharedMemory(const shader::Program& program, uint32_t width) {
  for (const shader::GroupSharedMemory& declaration : program.sharedMemory)
    placements_[declaration.reg] = {declaration, declaration.stride > kWordBytes};
  for (const Instruction& instruction : program.instructions) {
    const Operand* operand = findResourceOperand(instruction);
    if (operand == nullptr || operand->type != RegisterType::GroupSharedMemory) continue;
    Placement& placement = placements_.at(operand->reg());
    placement.inPlanes &= fixedWord(instruction, placement.declaration.stride).has_value();
  }
  const uint32_t vectorBytes = width * kWordBytes;
  if (!placements_.empty()) byteCount_ = vectorBytes;
  for (auto& [reg, placement] : placements_) {
    const uint32_t planeCount = placement.inPlanes ? placement.declaration.stride / kWordBytes : 1;
    placement.start = byteCount_;
    placement.wordCount = placement.declaration.byteCount / kWordBytes / planeCount;
    placement.pitch = ((placement.wordCount + width - 1) / width + 1) * vectorBytes;
    byteCount_ += planeCount * placement.pitch;
  }
}

Register SharedMemory::emit(const Instruction& instruction, Ptr<uint8_t> memory,
                            const RegisterFile& registers) const {
  const Placement& placement = placements_.at(findResourceOperand(instruction)->reg());
  const uint32_t stride = placement.declaration.stride;
  const WordAddress address(instruction, registers, stride != 0);
  const Mask lanes = registers.writers();
  const auto plane = [&](uint32_t n) { return memory + (placement.start + n * placement.pitch); };
  const uint32_t planeCount = placement.inPlanes ? stride / kWordBytes : 1;
  const std::optional<uint32_t> word = fixedWord(instruction, stride);
  const bool byPlanes = placement.inPlanes || (stride == kWordBytes && word);

  if (byPlanes && isAtomic(instruction.opcode)) {
    const Structures words = {plane(std::min(*word, planeCount - 1)), address.element * kWordBytes, 1,
                              (address.element < placement.wordCount) & (*word < planeCount)};
    return words.update(0, instruction, registers, lanes, true);
  }
  const std::vector<UInt> stored = loads(instruction.opcode) || isAtomic(instruction.opcode)
                                       ? std::vector<UInt>()
                                       : wordsStored(instruction, registers);
  const uint8_t words = loads(instruction.opcode) ? wordsLoaded(instruction) : (1 << stored.size()) - 1;
  Register result = {0.0F, 0.0F, 0.0F, 0.0F};
  if (byPlanes) {
    Column column = {{}, placement.wordCount, address.element, asProgression(address.element, 1)};
    std::vector<uint32_t> components;
    for (uint32_t c = 0; c < 4 && *word + c < planeCount; ++c) {
      if ((words >> c & 1) == 0) continue;
      components.push_back(c);
      column.planes.push_back(plane(*word + c).cast<uint32_t>());
    }
    if (!loads(instruction.opcode)) {
      column.store(stored, lanes);
      return {};
    }
    const Record record = column.load();
    for (size_t i = 0; i < components.size(); ++i) result[components[i]] = as<Float>(record[i]);
    return result;
  }

  Structures structures = {plane(0), 0, placement.wordCount, true};
  if (stride != 0) {
    structures = {plane(0), address.element * stride, stride / kWordBytes,
                  address.element < placement.declaration.byteCount / stride};
  }
  if (isAtomic(instruction.opcode))
    return structures.update(address.bytes, instruction, registers, lanes, true);
  if (loads(instruction.opcode)) return structures.load(address.bytes, words);
  structures.store(address.bytes, stored, lanes);
  return {};
}

}  // namespace weft::cpu
