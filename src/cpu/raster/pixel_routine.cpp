#include "cpu/raster/pixel_routine.h"

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/raster/interpolation.h"
#include "cpu/raster/output_merger.h"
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

ShaderOutputs shade(const shader::Program& program, Ptr<const RasterDraw> draw,
                    const Interpolator& interpolator, std::span<const Varying> varyings, Mask covered) {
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
  return emitShader(program, draw[&RasterDraw::bindings], inputs, covered.lanes());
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

}  // namespace

Routine compilePixelRoutine(const core::GraphicsPipelineDesc& desc, const RasterState& state,
                            std::span<const Varying> varyings, uint32_t width) {
  return compile<PixelFunction>(
      "pixel", [&](Ptr<const RasterDraw> draw, Ptr<Tile> tile, Ptr<const PixelJob> job) {
        forLoop(0, job[&PixelJob::count].load(), static_cast<int32_t>(width / 4), [&](Int first) {
          const Ptr<const uint32_t> words = job[&PixelJob::quads].load() + first;
          const Quads quads(words, width);
          const Interpolator interpolator(tile.cast<const Tile>(), quads);

          Mask covered = quads.covered();
          for (uint32_t i = 0; i < varyings.size(); ++i) {
            if (varyings[i].clipDistance)
              covered = covered & (interpolator.varying(i, varyings[i].mode) >= 0.0F);
          }
          ShaderOutputs outputs;
          if (desc.pixelShader)
            outputs = shade(desc.pixelShader->program(), draw, interpolator, varyings, covered);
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
        });
        returnValues(std::array{UInt(0).handle()});
      });
}

}  // namespace weft::cpu
