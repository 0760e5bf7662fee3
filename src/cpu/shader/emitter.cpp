// Puts a shader's code together: its instructions inside its control flow, then its outputs.
#include "cpu/shader/emitter.h"

#include <algorithm>

#include "base/error.h"
#include "core/draw_rules.h"
#include "cpu/jit/constants.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/shader/arithmetic.h"
#include "cpu/shader/code_size.h"
#include "cpu/shader/divergence.h"
#include "cpu/shader/doubles.h"
#include "cpu/shader/flow_emitter.h"
#include "cpu/shader/resource_access.h"
#include "shader/registers.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::Instruction;
using shader::Opcode;
using shader::RegisterType;

void collectOutput(const shader::IoDeclaration& declaration, const RegisterFile& registers,
                   std::array<Register, shader::kMaxIoRegisters>& outputs) {
  for (uint32_t c = 0; c < 4; ++c) {
    if ((declaration.mask >> c & 1) != 0) outputs[declaration.reg][c] = registers.output(declaration.reg, c);
  }
}

bool uses(const shader::Body& body, Opcode opcode) {
  return std::ranges::find(body.instructions, opcode, &Instruction::opcode) != body.instructions.end();
}

ShaderOutputs collectOutputs(const RegisterFile& registers, uint32_t width) {
  const std::vector<UInt>& slots = registers.state.slots;
  ShaderOutputs outputs;
  for (const shader::IoDeclaration& declaration : registers.body().outputs) {
    if (declaration.type == RegisterType::Output) {
      if (!registers.inputs().write) collectOutput(declaration, registers, outputs.registers);
    } else if (declaration.type == RegisterType::OutputCoverageMask) {
      outputs.coverage = slots[Slots::kCoverage];
    } else {
      outputs.depth = as<Float>(slots[Slots::kDepth]);
    }
  }
  if (uses(registers.body(), Opcode::Discard))
    outputs.discarded = splat(as<Int>(slots[Slots::kDiscarded]), width) < 0;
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

/// §22.8
void emitStreamEvent(const Instruction& instruction, const RegisterFile& registers) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  StreamEvent event = {.stream = instruction.src.empty() ? 0 : instruction.src[0].reg(),
                       .emits = opcode != Cut && opcode != CutStream,
                       .cuts = opcode != Emit && opcode != EmitStream,
                       .lanes = registers.writers()};
  for (const shader::IoDeclaration& declaration : registers.body().outputs) {
    if (declaration.stream == event.stream) collectOutput(declaration, registers, event.outputs);
  }
  registers.inputs().stream(event);
}

/// §22.4.23 to §22.4.25
Register emitEvaluation(const Instruction& instruction, const RegisterFile& registers) {
  InputPlace place;
  if (instruction.opcode != Opcode::EvalCentroid) {
    const Register operand = registers.read(instruction.src[1], 'i', 0b11);
    place = {instruction.opcode == Opcode::EvalSnapped ? InputPlace::Kind::Snapped : InputPlace::Kind::Sample,
             as<Int>(operand[0]), as<Int>(operand[1])};
  }
  return registers.evaluate(instruction.src[0], place, instruction.dst[0].mask);
}

Results compute(const Instruction& instruction, const RegisterFile& registers,
                const ResourceAccess& resources) {
  const shader::OpcodeInfo& row = shader::info(instruction.opcode);
  if (accessesResource(row.opcode)) return {resources.emit(instruction, registers)};
  if (evaluatesInput(row.opcode)) return {emitEvaluation(instruction, registers)};
  if (row.has(shader::kDouble)) return {emitDoubles(instruction, registers)};
  return emitArithmetic(instruction, registers);
}

}  // namespace

void emitInstruction(const Instruction& instruction, RegisterFile& registers,
                     const ResourceAccess& resources) {
  const shader::OpcodeInfo& row = shader::info(instruction.opcode);
  if (row.has(shader::kGeometryOnly)) return emitStreamEvent(instruction, registers);
  Results results = compute(instruction, registers, resources);
  std::array<UInt, 2> indices;
  for (size_t n = 0; n < instruction.dst.size(); ++n) indices[n] = registers.locate(instruction.dst[n]);
  for (size_t n = 0; n < instruction.dst.size(); ++n) {
    if (row.destinations[n] == 'r') continue;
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
  if (std::ranges::any_of(program.unorderedViews, &shader::ResourceDeclaration::rasterizerOrdered))
    failNotImplemented("rasterizer-ordered views");
  core::checkImplemented(program);
  checkSize(program);
}

ShaderOutputs emitShader(const shader::Program& program, Ptr<const StageBindings> bindings,
                         const ShaderInputs& inputs, uint32_t width) {
  FlowTree tree(inputs.body != nullptr ? *inputs.body : program);
  findDivergence(tree, inputs);
  RegisterFile registers(program, tree.slots, bindings, inputs, width);
  const ResourceAccess resources(program, bindings, inputs, width);
  const LaneState initial = registers.state;
  const Block abandon = newBlock();
  const LoopWatch watch(bindings);
  FlowEmitter flow(
      registers, width, [&](const Instruction& each) { emitInstruction(each, registers, resources); }, watch,
      abandon);
  if (!flow.emit(tree.nodes)) {
    enter(newBlock());
    registers.state = initial;
  }

  ShaderOutputs outputs = collectOutputs(registers, width);
  mergeAbandoned(outputs, abandon);
  if (uses(registers.body(), Opcode::Loop)) outputs.timedOut = watch.timedOut();
  return outputs;
}

}  // namespace weft::cpu
