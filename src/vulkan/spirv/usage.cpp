// One pass over every instruction.
#include "vulkan/spirv/usage.h"

#include <algorithm>

#include "shader/registers.h"

namespace weft::vulkan::spirv {
namespace {

using shader::Opcode;

void note(Opcode opcode, ViewUsage& view) {
  switch (opcode) {
    case Opcode::ResInfo:
    case Opcode::BufInfo: break;
    case Opcode::LdUavTyped:
    case Opcode::LdRaw:
    case Opcode::LdStructured: view.read = true; break;
    case Opcode::StoreUavTyped:
    case Opcode::StoreRaw:
    case Opcode::StoreStructured: view.written = true; break;
    case Opcode::ImmAtomicAlloc:
    case Opcode::ImmAtomicConsume: view.counted = true; break;
    default: view.read = view.written = view.atomic = true;
  }
}

bool compares(Opcode opcode) {
  return opcode == Opcode::SampleC || opcode == Opcode::SampleCLz || opcode == Opcode::Gather4C ||
         opcode == Opcode::Gather4PoC;
}

bool hasLiteralOffset(const shader::Instruction& instruction) {
  return (instruction.opcode == Opcode::LdStructured || instruction.opcode == Opcode::StoreStructured) &&
         instruction.src[1].type == shader::RegisterType::Immediate32 && !instruction.src[1].negate &&
         !instruction.src[1].absolute;
}

}  // namespace

Usage::Usage(const shader::Program& program)
    : views(program.unorderedViews.size()),
      compared(program.resources.size()),
      sampled(program.samplers.size()) {
  for (const shader::Body* body : shader::bodies(program)) {
    for (const shader::Instruction& instruction : body->instructions) {
      doubles |= shader::info(instruction.opcode).has(shader::kDouble);
      syncsViews |= (instruction.syncFlags & (shader::kSyncViews | shader::kSyncViewsInGroup)) != 0;
      for (const auto* operands : {&instruction.dst, &instruction.src}) {
        for (const shader::Operand& operand : *operands) {
          if (operand.type == shader::RegisterType::Resource && compares(instruction.opcode))
            compared[positionOf(program.resources, operand)] = true;
          if (operand.type == shader::RegisterType::Sampler) {
            const auto texture =
                std::ranges::find(instruction.src, shader::RegisterType::Resource, &shader::Operand::type);
            sampled[positionOf(program.samplers, operand)].insert(positionOf(program.resources, *texture));
          }
          if (operand.type == shader::RegisterType::GroupSharedMemory && !hasLiteralOffset(instruction))
            sharedByWords.insert(operand.reg());
          if (operand.type != shader::RegisterType::UnorderedAccessView) continue;
          note(instruction.opcode, views[positionOf(program.unorderedViews, operand)]);
        }
      }
    }
  }
}

}  // namespace weft::vulkan::spirv
