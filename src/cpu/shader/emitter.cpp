// Puts a shader's code together: its instructions inside its control flow, then its outputs.
#include "cpu/shader/emitter.h"

#include "base/error.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/shader/arithmetic.h"
#include "cpu/shader/divergence.h"
#include "cpu/shader/flow_emitter.h"
#include "cpu/shader/resource_access.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Instruction;
using shader::Opcode;
using shader::RegisterType;

ShaderOutputs collectOutputs(const shader::Program& program, const RegisterFile& registers, uint32_t width) {
  const std::vector<UInt>& slots = registers.state.slots;
  ShaderOutputs outputs;
  for (const shader::IoDeclaration& declaration : program.outputs) {
    if (declaration.type == RegisterType::Output) {
      for (uint32_t c = 0; c < 4; ++c) {
        if ((declaration.mask >> c & 1) != 0)
          outputs.registers[declaration.reg][c] = registers.output(declaration.reg, c);
      }
    } else if (declaration.type == RegisterType::OutputCoverageMask) {
      outputs.coverage = slots[Slots::kCoverage];
    } else {
      outputs.depth = as<Float>(slots[Slots::kDepth]);
    }
  }
  if (program.uses(Opcode::Discard)) outputs.discarded = splat(as<Int>(slots[Slots::kDiscarded]), width) < 0;
  return outputs;
}

/// Joins the path that abandons the shader to the open one, which made `outputs`.
void mergeAbandoned(ShaderOutputs& outputs, Block abandon) {
  const Block finished = newBlock();
  const Block after = newBlock();
  jump(finished);
  const auto merge = [&]<typename T>(Value<T>& output, T ifAbandoned) {
    if (!output.isSet()) return;
    enter(abandon);
    const Variable<T> variable(output.lanes(), ifAbandoned);
    enter(finished);
    variable.set(output);
    enter(after);
    output = variable.get();
  };
  for (Register& reg : outputs.registers) {
    for (Float& component : reg) merge(component, 0.0F);
  }
  merge(outputs.depth, 0.0F);
  merge(outputs.coverage, 0U);
  if (outputs.discarded.isSet()) {
    enter(finished);
    Int discarded = widen(outputs.discarded);
    merge(discarded, -1);
    outputs.discarded = discarded < 0;
  }
  for (const Block block : {abandon, finished}) {
    enter(block);
    jump(after);
  }
  enter(after);
}

void checkSupported(const Instruction& instruction) {
  const shader::OpcodeInfo& row = shader::info(instruction.opcode);
  const bool pullsAnInput = row.has(shader::kMultisample) && row.has(shader::kPixelOnly);
  const char* feature = row.has(shader::kDouble)      ? "double precision"
                        : row.has(shader::kUnordered) ? "unordered access"
                        : pullsAnInput                ? "pull-model interpolation"
                                                      : nullptr;
  if (feature)
    failNotImplemented(fmt::format("{}, which the shader instruction {} needs", feature, row.name));
}

}  // namespace

void emitInstruction(const Instruction& instruction, RegisterFile& registers,
                     const ResourceAccess& resources) {
  const shader::OpcodeInfo& row = shader::info(instruction.opcode);
  Results results = accessesResource(instruction.opcode) ? Results{resources.emit(instruction, registers)}
                                                         : emitArithmetic(instruction, registers);
  std::array<UInt, 2> indices;
  for (size_t n = 0; n < instruction.dst.size(); ++n) indices[n] = registers.locate(instruction.dst[n]);
  for (size_t n = 0; n < instruction.dst.size(); ++n) {
    const bool saturates = instruction.saturate && (row.destinations[n] == 'f' || row.destinations[n] == 'x');
    for (uint32_t c = 0; c < 4; ++c) {
      if (!instruction.dst[n].writes(c)) continue;
      if (row.destinations[n] == 'f') results[n][c] = flushedIfConstant(results[n][c]);
      if (saturates) results[n][c] = saturate(results[n][c]);
    }
    registers.write(instruction.dst[n], indices[n], results[n]);
  }
}

void checkSupported(const shader::Program& program) {
  if (program.stage != shader::Stage::Vertex && program.stage != shader::Stage::Pixel) {
    failNotImplemented(fmt::format("{} shaders", shader::stageName(program.stage)));
  }
  if (!program.unorderedViews.empty()) failNotImplemented("unordered access views");
  for (const auto* declarations : {&program.inputs, &program.outputs}) {
    for (const shader::IoDeclaration& declaration : *declarations) {
      if (declaration.type == RegisterType::OutputStencilRef ||
          declaration.type == RegisterType::InputInnerCoverage) {
        failNotImplemented(fmt::format("the shader register {}", shader::info(declaration.type).name));
      }
    }
  }
  for (const Instruction& instruction : program.instructions) checkSupported(instruction);
  if (program.uses(Opcode::Call) || program.uses(Opcode::CallC)) const FlowTree withinLimits(program);
}

ShaderOutputs emitShader(const shader::Program& program, Ptr<const StageBindings> bindings,
                         const ShaderInputs& inputs, uint32_t width) {
  FlowTree tree(program);
  findDivergence(tree, inputs);
  RegisterFile registers(program, tree.slots, bindings, inputs, width);
  const ResourceAccess resources(program, bindings, inputs, width);
  const LaneState initial = registers.state;
  const Block abandon = newBlock();
  FlowEmitter flow(
      registers, width, [&](const Instruction& each) { emitInstruction(each, registers, resources); },
      abandon);
  if (!flow.emit(tree.nodes)) {
    enter(newBlock());
    registers.state = initial;
  }

  ShaderOutputs outputs = collectOutputs(program, registers, width);
  mergeAbandoned(outputs, abandon);
  if (program.uses(Opcode::Loop)) outputs.timedOut = flow.timedOut();
  return outputs;
}

}  // namespace weft::cpu
