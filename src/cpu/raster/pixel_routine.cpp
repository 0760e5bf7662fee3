#include "cpu/raster/pixel_routine.h"

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/raster/interpolation.h"
#include "cpu/raster/output_merger.h"
#include "cpu/shader/early_samples.h"
#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::SystemValue;

Float systemValue(SystemValue value, uint32_t component, const Interpolator& interpolator) {
  switch (value) {
    case SystemValue::Position: return interpolator.position(component);
    case SystemValue::IsFrontFace: return as<Float>(interpolator.perQuad(&Interpolants::frontFacing));
    case SystemValue::PrimitiveId: return as<Float>(interpolator.perQuad(&Interpolants::primitiveId));
    default: return {};
  }
}

ShaderInputs inputsOf(const shader::Program& program, const Interpolator& interpolator,
                      std::span<const Varying> varyings, Mask covered) {
  ShaderInputs inputs;
  inputs.coverage = to<UInt>(covered);
  for (const shader::IoDeclaration& input : program.inputs) {
    if (input.type != shader::RegisterType::Input) continue;
    for (uint32_t component = 0; component < 4; ++component) {
      if ((input.mask >> component & 1) == 0) continue;
      inputs.registers[input.reg][component] = systemValue(input.systemValue, component, interpolator);
    }
  }
  for (uint32_t i = 0; i < varyings.size(); ++i) {
    const Varying& varying = varyings[i];
    if (!varying.clipDistance)
      inputs.registers[varying.reg][varying.component] = interpolator.varying(i, varying.mode);
  }
  return inputs;
}

/// What is left of `covered` after discard, the shader's coverage and alpha to coverage (§17.17, §17.18).
Mask survivors(const ShaderOutputs& outputs, bool alphaToCoverage, Mask covered) {
  if (outputs.discarded.isSet()) covered = covered & ~outputs.discarded;
  if (outputs.coverage.isSet()) return covered & ((outputs.coverage & 1) != 0);
  const Float alpha = outputs.registers[0][3];
  return alphaToCoverage && alpha.isSet() ? covered & (alpha >= 0.5F) : covered;
}

Mask testLate(Ptr<const PixelJob> job, Ptr<const uint32_t> quads, Float depth, Mask covered) {
  const uint32_t width = covered.lanes();
  Ptr<float> depths = Ptr<float>::null();
  if (depth.isSet()) {
    depths = stackArray<float>(width);
    depths.store(splat(depth, width));
  }
  const UInt passed = call(job[&PixelJob::testLate].load(), job[&PixelJob::tester].load(), quads, width / 4,
                           depths.cast<const float>(), bits(covered));
  return (passed & (UInt(1) << as<UInt>(laneIndices(width)))) != 0;
}

/// Generates the routine's body.
struct PixelGenerator {
  const core::GraphicsPipelineDesc& desc;
  const RasterState& state;
  std::span<const Varying> varyings;
  uint32_t width;
  Ptr<const RasterDraw> draw;
  Ptr<Tile> tile;
  Ptr<const PixelJob> job;

  Mask unclipped(const Quads& quads, const Interpolator& interpolator) const {
    Mask covered = quads.covered();
    for (uint32_t i = 0; i < varyings.size(); ++i) {
      if (varyings[i].clipDistance) covered = covered & (interpolator.varying(i, varyings[i].mode) >= 0.0F);
    }
    return covered;
  }

  void shadeAndMerge(Ptr<const uint32_t> words, const EarlySamples* early, Int vectorInBatch) const {
    const Quads quads(words, width);
    const Interpolator interpolator(tile.cast<const Tile>(), quads);
    Mask covered = unclipped(quads, interpolator);
    ShaderOutputs outputs;
    if (desc.pixelShader) {
      ShaderInputs inputs = inputsOf(desc.pixelShader->program(), interpolator, varyings, covered);
      inputs.earlySamples = early;
      inputs.vectorInBatch = vectorInBatch;
      outputs = emitShader(desc.pixelShader->program(), draw[&RasterDraw::bindings], inputs, width);
    }
    returnIfTimedOut(outputs);
    covered = survivors(outputs, desc.blend.alphaToCoverage, covered);
    if (state.testsLate()) covered = testLate(job, words, outputs.depth, covered);

    for (uint32_t target = 0; target < core::kMaxRenderTargets; ++target) {
      if (state.writeMasks[target] == 0) continue;
      core::TargetBlend blend = desc.blend.targets[target];
      blend.writeMask = state.writeMasks[target];
      mergeOutput(desc.targetFormats[target], blend,
                  {outputs.registers[target], outputs.registers[1], draw[&RasterDraw::blendConstant]},
                  {tile[&Tile::planes] + planeOffset(target, 0), quads, covered});
    }
  }

  void generate() const {
    const auto quadsPerVector = static_cast<int32_t>(width / 4);
    const Int vectors = (job[&PixelJob::count].load() + (quadsPerVector - 1)) / quadsPerVector;
    const auto wordsOf = [&](Int vector) { return job[&PixelJob::quads].load() + vector * quadsPerVector; };
    if (!desc.pixelShader || findEarlySamples(desc.pixelShader->program()).empty()) {
      forLoop(0, vectors, 1, [&](Int vector) { shadeAndMerge(wordsOf(vector), nullptr, {}); });
      return;
    }

    const shader::Program& program = desc.pixelShader->program();
    const EarlySamples early(program, draw[&RasterDraw::bindings], width);
    forLoop(0, vectors, texture::SampleBatch::kCapacity, [&](Int first) {
      const Int count = min(vectors - first, texture::SampleBatch::kCapacity);
      forLoop(0, count, 1, [&](Int vector) {
        const Quads quads(wordsOf(first + vector), width);
        const Interpolator interpolator(tile.cast<const Tile>(), quads);
        early.collect(vector, inputsOf(program, interpolator, varyings, unclipped(quads, interpolator)));
      });
      early.run(count);
      forLoop(0, count, 1, [&](Int vector) { shadeAndMerge(wordsOf(first + vector), &early, vector); });
    });
  }
};

}  // namespace

Routine compilePixelRoutine(const core::GraphicsPipelineDesc& desc, const RasterState& state,
                            std::span<const Varying> varyings, uint32_t width) {
  return compile<PixelFunction>("pixel",
                                [&](Ptr<const RasterDraw> draw, Ptr<Tile> tile, Ptr<const PixelJob> job) {
                                  PixelGenerator{desc, state, varyings, width, draw, tile, job}.generate();
                                  returnValues(std::array{UInt(0).handle()});
                                });
}

}  // namespace weft::cpu
