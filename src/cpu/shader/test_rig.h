// For tests: one program, run by compiled code and by the reference interpreter.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cstring>

#include "cpu/jit/compiler.h"
#include "cpu/jit/float_mode.h"
#include "cpu/shader/emitter.h"
#include "cpu/shader/indexed_bindings.h"
#include "reference/interpreter.h"
#include "shader/listing.h"
#include "shader/test_assembler.h"
#include "shader/validate.h"

namespace weft::cpu::test {

using reference::Invocation;
using shader::test::assemble;
using Words = std::array<uint32_t, 4>;

constexpr uint32_t kWidths[] = {4, 8, 16};
constexpr uint32_t kLanes = 16;
constexpr uint32_t kRasterizerSamples = 4;
constexpr uint32_t kInputs = 4;
constexpr uint32_t kOutputs = shader::kMaxPixelOutputs;

inline uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

/// What a program is run on. The view and the sampler are the CPU adapter's.
struct Scene {
  std::vector<Invocation> lanes = std::vector<Invocation>(kLanes);
  std::array<Words, 4> constants{};
  core::ShaderView* view = nullptr;
  const core::Sampler* sampler = nullptr;
  // What the first declaration of each kind holds if it is an array, or is indexed as one.
  core::DescriptorTable buffers;
  core::DescriptorTable views;
  core::DescriptorTable samplers;
  core::DescriptorTable unorderedViews;  ///< Of the first declaration, whatever its size.
};

inline std::vector<Invocation> interpret(const shader::Program& program, Scene scene) {
  const reference::ShaderBindings bindings = {{std::as_bytes(std::span(scene.constants))},
                                              {scene.view},
                                              {scene.sampler ? &scene.sampler->desc() : nullptr},
                                              {scene.buffers},
                                              {scene.views},
                                              {scene.samplers},
                                              kRasterizerSamples,
                                              {scene.unorderedViews}};
  for (uint32_t first = 0; first < kLanes; first += 4) {
    reference::Interpreter(program).run(bindings, std::span(scene.lanes).subspan(first, 4));
  }
  return scene.lanes;
}

class CompiledShader {
 public:
  CompiledShader(const shader::Program& program, uint32_t width)
      : width_(width), sites_(sampleSites(program)), sampling_(width) {
    shader::validate(program);
    checkSupported(program);
    routine_ =
        jit::compile<Entry>("shader", [&](jit::Ptr<const StageBindings> bindings, jit::Ptr<uint32_t> rows) {
          const auto row = [&](uint32_t n) { return rows + n * kLanes; };
          ShaderInputs inputs = {.sampleCount = kRasterizerSamples};
          for (uint32_t n = 0; n < 4 * kInputs; ++n)
            inputs.registers[n / 4][n % 4] = as<jit::Float>(row(n).load(width));
          inputs.coverage = row(kCoverage).load(width);
          const ShaderOutputs outputs = emitShader(program, bindings, inputs, width);
          const auto store = [&]<typename T>(uint32_t n, jit::Value<T> value) {
            if (value.isSet()) row(n).store(splat(as<jit::UInt>(value), width));
          };
          for (uint32_t n = 0; n < 4 * kOutputs; ++n) store(n, outputs.registers[n / 4][n % 4]);
          store(kDepth, outputs.depth);
          store(kCoverage, outputs.coverage);
          if (outputs.discarded.isSet()) store(kDiscarded, widen(outputs.discarded));
          if (outputs.timedOut.isSet()) store(kTimedOut, widen(outputs.timedOut));
          firstOutputIsScalar = outputs.registers[0][0].isScalar();
        });
  }

  std::vector<Invocation> run(Scene scene) {
    uint32_t rows[kRowCount][kLanes] = {};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      for (uint32_t n = 0; n < 4 * kInputs; ++n) rows[n][lane] = scene.lanes[lane].inputs[n / 4][n % 4];
      rows[kCoverage][lane] = scene.lanes[lane].inputCoverage;
    }
    SiteResolver resolver(sampling_);
    std::vector<texture::SampleSite> sites;
    sites.reserve(sites_.size());
    for (const SampleSiteDesc& site : sites_) {
      const core::Descriptor view = site.unordered ? scene.unorderedViews[site.resourceElement]
                                    : scene.view   ? core::Descriptor(scene.view)
                                                   : scene.views[site.resourceElement];
      const core::Sampler* sampler =
          scene.sampler ? scene.sampler : scene.samplers[site.samplerElement].sampler();
      sites.push_back(site.indexed ? texture::SampleSite()
                                   : resolver.bind(site, view, site.sampler ? sampler : nullptr));
    }
    const ConstantBufferBinding buffer = {reinterpret_cast<const float*>(scene.constants.data()), 4};
    const IndexedBindings indexed = {&scene.buffers,        &scene.views,  &scene.samplers,
                                     &scene.unorderedViews, sites_.data(), &resolver};
    const StageBindings bindings = {&buffer, sites.data(), &indexed, &watchdog};
    for (uint32_t first = 0; first < kLanes; first += width_) {
      const jit::FloatMode mode;
      routine_.entry<Entry>()(&bindings, &rows[0][first]);
    }
    resolver.endPass();
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      Invocation& result = scene.lanes[lane];
      for (uint32_t n = 0; n < 4 * kOutputs; ++n) result.outputs[n / 4][n % 4] = rows[n][lane];
      result.outputDepth = rows[kDepth][lane];
      result.outputCoverage = rows[kCoverage][lane];
      result.discarded = rows[kDiscarded][lane] != 0;
    }
    timedOut = rows[kTimedOut][0] != 0;
    return scene.lanes;
  }

  bool firstOutputIsScalar = false;
  Watchdog watchdog;
  bool timedOut = false;

 private:
  using Entry = void(const StageBindings*, uint32_t*);
  /// Each row of the routine's data is one component in every lane. Outputs replace inputs.
  enum Row : uint8_t { kDepth = 4 * kOutputs, kCoverage, kDiscarded, kTimedOut, kRowCount };

  uint32_t width_;
  std::vector<SampleSiteDesc> sites_;
  texture::SamplingRoutines sampling_;
  jit::Routine routine_;
};

/// Compares compiled code with the interpreter. `same(actual, expected, reg)` judges one component.
template <typename Same>
testing::AssertionResult agree(const shader::Program& program, CompiledShader& compiled, const Scene& scene,
                               const Same& same) {
  const std::vector<Invocation> expected = interpret(program, scene);
  const std::vector<Invocation> actual = compiled.run(scene);
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    if (actual[lane].discarded != expected[lane].discarded) {
      return testing::AssertionFailure() << "Only one discards lane " << lane << " of\n" << listing(program);
    }
    for (uint32_t n = 0; n < 4 * kOutputs && !expected[lane].discarded; ++n) {
      const uint32_t a = actual[lane].outputs[n / 4][n % 4];
      const uint32_t e = expected[lane].outputs[n / 4][n % 4];
      if (same(a, e, n / 4)) continue;
      const auto& in = scene.lanes[lane].inputs;
      return testing::AssertionFailure()
             << fmt::format("o{}.{} of lane {} is {:#x}, not {:#x}; the inputs are {:#x}, {:#x}, {:#x} in\n",
                            n / 4, "xyzw"[n % 4], lane, a, e, in[0][n % 4], in[1][n % 4], in[2][n % 4])
             << listing(program);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::cpu::test
