#include "cpu/raster/pixel_routine.h"

#include <algorithm>
#include <map>

#include "cpu/jit/control.h"
#include "cpu/jit/math.h"
#include "cpu/raster/interpolation.h"
#include "cpu/raster/output_merger.h"
#include "cpu/shader/early_samples.h"
#include "cpu/timeout.h"
#include "pipeline/samples.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::SystemValue;

constexpr size_t kMaxShortInstructions = 48;

/// A mask for each sample.
using Samples = std::vector<Mask>;

Mask anyOf(const Samples& samples) {
  Mask result = false;
  for (const Mask& sample : samples) result = result | sample;
  return result;
}

/// What is left of `live` after discard, the shader's coverage and alpha to coverage (§17.17, §17.18).
Samples survivors(const ShaderOutputs& outputs, bool alphaToCoverage, Samples live) {
  const Float alpha = outputs.registers[0][3];
  for (uint32_t sample = 0; sample < live.size(); ++sample) {
    if (outputs.discarded.isSet()) live[sample] = live[sample] & ~outputs.discarded;
    if (outputs.coverage.isSet()) {
      live[sample] = live[sample] & ((outputs.coverage & 1U << sample) != 0);
    } else if (alphaToCoverage && alpha.isSet()) {
      live[sample] = live[sample] & (alpha >= (sample + 0.5F) / live.size());
    }
  }
  return live;
}

Samples testLate(Ptr<const PixelJob> job, Int firstQuad, Float depth, Samples live) {
  const uint32_t width = live[0].lanes();
  Ptr<float> depths = Ptr<float>::null();
  if (depth.isSet()) {
    depths = stackArray<float>(width);
    depths.store(splat(depth, width));
  }
  for (uint32_t sample = 0; sample < live.size(); ++sample) {
    const UInt passed = call(job[&PixelJob::testLate].load(), job[&PixelJob::tester].load(),
                             job[&PixelJob::quads].load() + firstQuad, width / 4, sample,
                             depths.cast<const float>(), bits(live[sample]));
    live[sample] = (passed & (UInt(1) << as<UInt>(laneIndices(width)))) != 0;
  }
  return live;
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

  Quads quadsFrom(Int first) const {
    return {job[&PixelJob::quads].load() + first, job[&PixelJob::samples].load() + first, state, width};
  }
  Interpolator at(const Quads& quads, const Point& point, bool onePrimitive = false) const {
    return {tile.cast<const Tile>(), quads, point, onePrimitive};
  }

  Samples unclipped(const Quads& quads, Samples samples) const {
    for (uint32_t i = 0; i < varyings.size(); ++i) {
      for (uint32_t sample = 0; varyings[i].clipDistance && sample < samples.size(); ++sample) {
        samples[sample] =
            samples[sample] & (at(quads, quads.atSample(sample)).varying(i, varyings[i].mode) >= 0.0F);
      }
    }
    return samples;
  }

  Float systemValue(const Quads& quads, const Samples& covered, const shader::IoDeclaration& input,
                    uint32_t component, bool onePrimitive) const {
    const auto interpolator = [&] {
      return at(quads, quads.at(placeOf(input.interpolation), covered), onePrimitive);
    };
    switch (input.systemValue) {
      case SystemValue::Position: return interpolator().position(component);
      case SystemValue::IsFrontFace: return as<Float>(interpolator().perQuad(&Interpolants::frontFacing));
      case SystemValue::PrimitiveId: return as<Float>(interpolator().perQuad(&Interpolants::primitiveId));
      case SystemValue::SampleIndex: return as<Float>(quads.sampleIndex());
      default: return {};
    }
  }

  using Registers = decltype(ShaderInputs::registers);

  Registers interpolate(const Quads& quads, const Samples& covered, bool onePrimitive) const {
    Registers registers;
    for (const shader::IoDeclaration& input : desc.pixelShader->program().inputs) {
      if (input.type != shader::RegisterType::Input) continue;
      for (uint32_t component = 0; component < 4; ++component) {
        if ((input.mask >> component & 1) != 0)
          registers[input.reg][component] = systemValue(quads, covered, input, component, onePrimitive);
      }
    }
    for (uint32_t i = 0; i < varyings.size(); ++i) {
      const Varying& varying = varyings[i];
      if (varying.clipDistance) continue;
      registers[varying.reg][varying.component] =
          at(quads, quads.at(varying.place, covered), onePrimitive).varying(i, varying.mode);
    }
    return registers;
  }

  /// Whether interpolating and merging are enough of the work for a second copy of each to pay for compiling
  /// it.
  bool hasShortcuts() const {
    return width > 4 && desc.pixelShader &&
           desc.pixelShader->program().instructions.size() <= kMaxShortInstructions;
  }
  Mask shortcutIf(Mask condition) const { return condition & job[&PixelJob::largePrimitives].load(); }

  ShaderInputs inputsOf(const Quads& quads) const {
    ShaderInputs inputs = {.coverage = 0, .sampleCount = state.sampleCount};
    const Samples covered = unclipped(quads, quads.covered());
    for (uint32_t sample = 0; sample < covered.size(); ++sample)
      inputs.coverage = inputs.coverage | to<UInt>(covered[sample]) << sample;
    if (!hasShortcuts()) {
      inputs.registers = interpolate(quads, covered, false);
      return inputs;
    }
    std::map<uint32_t, Variable<float>> values;
    const auto fill = [&](bool onePrimitive) {
      const Registers registers = interpolate(quads, covered, onePrimitive);
      for (uint32_t i = 0; i < 4 * registers.size(); ++i) {
        const Float value = registers[i / 4][i % 4];
        if (value.isSet()) values.try_emplace(i, width, value).first->second.set(value);
      }
    };
    ifElse(shortcutIf(quads.shareOnePrimitive()), [&] { fill(true); }, [&] { fill(false); });
    for (const auto& [i, value] : values) inputs.registers[i / 4][i % 4] = value.get();
    return inputs;
  }

  /// §22.4.23 to §22.4.25
  Float evaluate(const Quads& quads, uint32_t reg, uint32_t component, const InputPlace& place) const {
    const auto found = std::ranges::find_if(varyings, [&](const Varying& each) {
      return !each.clipDistance && each.reg == reg && each.component == component;
    });
    if (found == varyings.end()) return 0.0F;
    const Point point = place.kind == InputPlace::Kind::Sample ? quads.atSample(place.x)
                        : place.kind == InputPlace::Kind::Snapped
                            ? quads.atOffset(place.x, place.y)
                            : quads.at(VaryingPlace::Centroid, unclipped(quads, quads.covered()));
    return at(quads, point).varying(found - varyings.begin(), found->mode);
  }

  /// With a forced sample count, a pixel with any coverage reaches all the samples of the targets (§3.5.6.2).
  Samples inTargets(const Samples& rasterized) const {
    if (!state.forcesSamples()) return rasterized;
    Samples samples(state.targetSampleCount);
    for (uint32_t i = 0; i < samples.size(); ++i)
      samples[i] = anyOf(rasterized) & Mask((state.targetSampleMask >> i & 1) != 0);
    return samples;
  }

  /// §20.4.6. `rasterized` is what reached the shader, and `live` what reaches the targets.
  void count(Samples rasterized, const Samples& live) const {
    const bool testsFirst =
        desc.pixelShader && (desc.pixelShader->program().globalFlags & shader::kForceEarlyDepthStencil) != 0;
    if (!testsFirst || state.testsLate()) {
      for (uint32_t i = 0; i < rasterized.size(); ++i)
        rasterized[i] = rasterized[i] & (state.forcesSamples() ? anyOf(live) : live[i]);
    }
    const Ptr<uint64_t> total = job[&PixelJob::samplesPassed].load();
    for (const Mask& sample : rasterized)
      total.store(total.load() +
                  to<ULong>(UInt::wrap(ir::elementwise("llvm.ctpop", {bits(sample).handle()}))));
  }

  /// §3.4.4
  void fadeLines(const Quads& quads, Float& alpha) const {
    if (!pipeline::antialiasesLines(state.rasterizer) || !alpha.isSet() ||
        format::info(desc.targetFormats[0]).isInteger())
      return;
    const Variable<float> faded(width, alpha);
    ifThen(job[&PixelJob::antialiasedLines].load(), [&] { faded.set(alpha * quads.lineCoverage()); });
    alpha = faded.get();
  }

  void shadeAndMerge(Int firstQuad, const EarlySamples* early, Int vectorInBatch) const {
    const Quads quads = quadsFrom(firstQuad);
    ShaderOutputs outputs;
    if (desc.pixelShader) {
      ShaderInputs inputs = inputsOf(quads);
      inputs.earlySamples = early;
      inputs.vectorInBatch = vectorInBatch;
      if (state.writesMemory) inputs.active = anyOf(unclipped(quads, quads.live()));
      inputs.evaluate = [&](uint32_t reg, uint32_t component, const InputPlace& place) {
        return evaluate(quads, reg, component, place);
      };
      outputs = emitShader(desc.pixelShader->program(), draw[&RasterDraw::bindings], inputs, width);
    }
    returnIfTimedOut(outputs);
    fadeLines(quads, outputs.registers[0][3]);
    const Samples rasterized = unclipped(quads, quads.live());
    Samples live = survivors(outputs, desc.blend.alphaToCoverage, inTargets(rasterized));
    if (state.testsLate()) live = testLate(job, firstQuad, outputs.depth, live);
    if (state.counts) count(rasterized, live);

    const Mask adjacent = hasShortcuts() ? shortcutIf(quads.areAdjacent()) : Mask();
    for (uint32_t target = 0; target < core::kMaxRenderTargets; ++target) {
      if (state.writeMasks[target] == 0) continue;
      core::TargetBlend blend = desc.blend.targets[target];
      blend.writeMask = state.writeMasks[target];
      for (uint32_t sample = 0; sample < live.size(); ++sample) {
        mergeOutput(desc.targetFormats[target], blend,
                    {outputs.registers[target], outputs.registers[1], draw[&RasterDraw::blendConstant]},
                    {tile[&Tile::planes] + (planeOffset(target, 0) + sample * kSampleStride), quads,
                     live[sample], adjacent});
      }
    }
  }

  void generate() const {
    const auto quadsPerVector = static_cast<int32_t>(width / 4);
    const Int vectors = (job[&PixelJob::count].load() + (quadsPerVector - 1)) / quadsPerVector;

    if (!desc.pixelShader || findEarlySamples(desc.pixelShader->program()).empty()) {
      forLoop(0, vectors, 1, [&](Int vector) { shadeAndMerge(vector * quadsPerVector, nullptr, {}); });
      return;
    }

    const shader::Program& program = desc.pixelShader->program();
    const EarlySamples early(program, draw[&RasterDraw::bindings], width);
    forLoop(0, vectors, texture::SampleBatch::kCapacity, [&](Int first) {
      const Int length = min(vectors - first, texture::SampleBatch::kCapacity);
      forLoop(0, length, 1, [&](Int vector) {
        early.collect(vector, inputsOf(quadsFrom((first + vector) * quadsPerVector)));
      });
      early.run(length);
      forLoop(0, length, 1,
              [&](Int vector) { shadeAndMerge((first + vector) * quadsPerVector, &early, vector); });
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
