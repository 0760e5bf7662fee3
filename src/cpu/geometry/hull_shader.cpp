#include "cpu/geometry/hull_shader.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/bits.h"
#include "core/draw_rules.h"
#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/timeout.h"
#include "pipeline/tessellator_axis.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::HullPhase;
using shader::RegisterType;
using shader::SystemValue;

struct HullJob {
  const float* inputs = nullptr;
  const uint32_t* indices = nullptr;
  const uint32_t* primitiveIds = nullptr;
  int32_t count = 0;
  float* patches = nullptr;
};

/// Returns zero, or kTimedOut.
using HullFunction = uint32_t(const StageBindings*, const HullJob*);

RegisterType instanceRegister(HullPhase::Kind kind) {
  switch (kind) {
    case HullPhase::Kind::ControlPoint: return RegisterType::OutputControlPointId;
    case HullPhase::Kind::Fork: return RegisterType::InputForkInstanceId;
    default: return RegisterType::InputJoinInstanceId;
  }
}

/// What a vector of patches reads and writes.
struct PatchRegisters {
  LaneRegisters inputs;
  LaneRegisters controlPoints;
  LaneRegisters constants;

  const LaneRegisters& named(RegisterType type) const {
    if (type == RegisterType::InputPatchConstant) return constants;
    return type == RegisterType::OutputControlPoint ? controlPoints : inputs;
  }
};

void runPhase(const shader::Program& program, const HullPhase& phase, Ptr<const StageBindings> bindings,
              const PatchRegisters& patch, ShaderInputs inputs, uint32_t width) {
  const bool perPoint = phase.kind == HullPhase::Kind::ControlPoint;
  const uint32_t count =
      perPoint ? program.tessellation.outputControlPoints : std::max(phase.instanceCount, 1U);
  forLoop(0, static_cast<int32_t>(count), 1, [&](Int instance) {
    inputs.body = &phase;
    inputs.special[instanceRegister(phase.kind)] = {as<Float>(instance)};
    inputs.read = [&](const InputRead& read) { return patch.named(read.type).read(read); };
    inputs.write = [&](UInt reg, const Register& values, Mask lanes) {
      if (perPoint) return patch.controlPoints.write(as<UInt>(instance), reg, values, lanes);
      patch.constants.write(0, reg, values, lanes);
    };
    returnIfTimedOut(emitShader(program, bindings, inputs, width));
  });
}

uint32_t estimatePrimitives(const pipeline::TessellationFactors& factors) {
  constexpr float kMaxFactor = pipeline::kMaxTessellationFactor;
  float largest = 1;
  for (const float factor : factors.edges) largest = std::max(largest, factor);
  for (const float factor : factors.inside) largest = std::max(largest, factor);
  // Fractional partitioning rounds up to the next odd or even number.
  const auto segments = static_cast<uint32_t>(std::min(largest + 2, kMaxFactor));
  return 2 * segments * segments;
}

}  // namespace

TessellationState tessellationState(const shader::Program& hull, const shader::Program& domain,
                                    uint32_t inputRegisters, uint32_t width) {
  const HullPhase* maker = core::controlPointPhase(hull);
  const LaneLayout controlPoints = {hull.tessellation.outputControlPoints,
                                    maker != nullptr ? recordRegisters(*maker) : inputRegisters, width};
  TessellationState state = {.layout = hull.tessellation,
                             .patches = {controlPoints, {1, 1, width}},
                             .recordWords = 4 * recordRegisters(domain)};
  LaneLayout& constants = state.patches.constants;
  for (const HullPhase& phase : hull.hullPhases) {
    if (phase.kind == HullPhase::Kind::ControlPoint) continue;
    constants.registers = std::max(constants.registers, recordRegisters(phase));
    for (const shader::IoDeclaration& output : phase.outputs) {
      if (output.systemValue < SystemValue::FirstTessFactor ||
          output.systemValue > SystemValue::LastTessFactor || output.mask == 0)
        continue;
      state.factors.push_back(
          {output.systemValue,
           controlPoints.words() + constants.offset(output.reg, std::countr_zero(output.mask))});
    }
  }
  return state;
}

Routine compileHullRoutine(const shader::Program& program, uint32_t inputRegisters,
                           const PatchLayout& layout) {
  const uint32_t width = layout.constants.width;
  const LaneLayout inputLayout = {program.tessellation.inputControlPoints, inputRegisters, width};
  const bool passesThrough =
      core::controlPointPhase(program) == nullptr && inputLayout.vertices == layout.controlPoints.vertices;
  return compile<HullFunction>("hull", [&](Ptr<const StageBindings> bindings, Ptr<const HullJob> job) {
    const Int count = job[&HullJob::count].load();
    forLoop(0, count, static_cast<int32_t>(width), [&](Int first) {
      const Ptr<float> words =
          job[&HullJob::patches].load() + first * static_cast<int32_t>(layout.words() / width);
      const LaneRegisters controlPoints(words, layout.controlPoints);
      const PatchRegisters patch = {passesThrough ? controlPoints : LaneRegisters(inputLayout), controlPoints,
                                    LaneRegisters(words + layout.controlPoints.words(), layout.constants)};
      const Int place = first + laneIndices(width);
      const UInt primitive = as<UInt>(min(place, count - 1));
      if (!passesThrough) controlPoints.clear();
      patch.constants.clear();
      patch.inputs.load(job[&HullJob::inputs].load(), job[&HullJob::indices].load(), primitive);

      ShaderInputs inputs;
      inputs.active = place < count;
      inputs.special[RegisterType::InputPrimitiveId] = {
          as<Float>(gather(job[&HullJob::primitiveIds].load(), primitive))};
      for (const HullPhase& phase : program.hullPhases) {
        if (!phase.instructions.empty()) runPhase(program, phase, bindings, patch, inputs, width);
      }
    });
    returnValues(std::array{UInt(0).handle()});
  });
}

size_t patchWords(const TessellationState& state, uint32_t count) {
  return size_t{state.patches.words()} * divideRoundingUp(count, state.patches.constants.width);
}

void runHullShader(const StagedDraw& draw, const PrimitiveList& input, float* words, Patch* patches) {
  const HullJob job = {input.records, input.indices.data(), input.ids.data(),
                       static_cast<int32_t>(input.count()), words};
  checkInTime(draw.hull.routine->entry<HullFunction>()(&draw.hull.bindings, &job), draw.hull.bindings,
              "hull");

  const TessellationState& state = *draw.state->tessellation;
  const uint32_t width = state.patches.constants.width;
  for (uint32_t i = 0; i < input.count(); ++i) {
    Patch patch = {.words = words + size_t{i / width} * state.patches.words() + i % width,
                   .id = input.ids[i]};
    for (const TessellationState::Factor& factor : state.factors)
      pipeline::tessellationFactor(patch.factors, factor.value) = patch.words[factor.offset];
    patch.estimate = estimatePrimitives(patch.factors);
    patches[i] = patch;
  }
}

}  // namespace weft::cpu
