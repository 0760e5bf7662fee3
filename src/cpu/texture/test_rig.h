// For tests: runs one texture instruction on lanes held in memory.
#pragma once

#include <array>
#include <vector>

#include "cpu/jit/compiler.h"
#include "cpu/jit/control.h"
#include "cpu/jit/float_mode.h"
#include "cpu/jit/math.h"
#include "cpu/texture/sampling.h"
#include "format/texel.h"

namespace weft::cpu::texture {

/// One lane's SampleOperands.
struct Lane {
  std::array<float, 4> coordinates{};
  float lod = 0;
  float reference = 0;
  std::array<float, 3> ddx{};
  std::array<float, 3> ddy{};
  std::array<int32_t, 3> offset{};
};

class TestRig {
 public:
  explicit TestRig(uint32_t width) : width_(width), routines_(width) {}

  /// The number of lanes is a multiple of the width.
  std::vector<format::Texel> run(const SampleOp& op, const core::ShaderView* view,
                                 const core::Sampler* sampler, const std::vector<Lane>& lanes) {
    const SampleSite site = routines_.bind(op, view, sampler);
    auto* const entry = callerOf(op).entry<Caller>();
    std::vector<format::Texel> results(lanes.size());
    std::vector<uint32_t> in(kOperandWords * lanes.size()), out(4 * lanes.size());
    const auto place = [&](size_t lane, uint32_t words, uint32_t word) {
      return (lane / width_ * words + word) * width_ + lane % width_;
    };
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const auto words = std::bit_cast<std::array<uint32_t, kOperandWords>>(lanes[lane]);
      for (uint32_t word = 0; word < kOperandWords; ++word)
        in[place(lane, kOperandWords, word)] = words[word];
    }
    {
      const jit::FloatMode mode;
      entry(&site, in.data(), out.data(), static_cast<int32_t>(lanes.size() / width_));
    }
    for (size_t i = 0; i < out.size(); ++i) results[i / 4][i % 4] = out[place(i / 4, 4, i % 4)];
    return results;
  }

 private:
  static constexpr uint32_t kOperandWords = sizeof(Lane) / sizeof(uint32_t);
  using Caller = void(const SampleSite*, const uint32_t*, uint32_t*, int32_t);

  SampleOperands readOperands(jit::Ptr<const uint32_t> in, jit::Int vector) const {
    uint32_t word = 0;
    const auto read = [&]<typename T>(T& operand) {
      operand = as<T>((in + vector * (kOperandWords * width_) + word++ * width_).load(width_));
    };
    SampleOperands operands;
    for (auto& operand : operands.coordinates) read(operand);
    read(operands.lod);
    read(operands.reference);
    for (auto& operand : operands.ddx) read(operand);
    for (auto& operand : operands.ddy) read(operand);
    for (auto& operand : operands.offset) read(operand);
    return operands;
  }

  const jit::Routine& callerOf(SampleOp op) {
    op.gatherChannel = 0;
    for (const auto& [known, routine] : callers_) {
      if (known == op) return routine;
    }
    const auto body = [&](jit::Ptr<const SampleSite> site, jit::Ptr<const uint32_t> in,
                          jit::Ptr<uint32_t> out, jit::Int vectors) {
      const auto write = [&](jit::Int vector, const Color& color) {
        for (int32_t c = 0; c < 4; ++c)
          (out + (vector * 4 + c) * width_).store(as<jit::UInt>(splat(color[c], width_)));
      };
      if (!op.batched) {
        jit::forLoop(0, vectors, 1,
                     [&](jit::Int i) { write(i, emitSample(op, site, readOperands(in, i), width_)); });
        return;
      }
      const SampleBatch batch(op, width_);
      jit::forLoop(0, vectors, SampleBatch::kCapacity, [&](jit::Int first) {
        const jit::Int count = min(vectors - first, SampleBatch::kCapacity);
        jit::forLoop(0, count, 1, [&](jit::Int i) { batch.setOperands(i, readOperands(in, first + i)); });
        batch.run(site, count);
        jit::forLoop(0, count, 1, [&](jit::Int i) { write(first + i, batch.result(i)); });
      });
    };
    return callers_.emplace_back(op, jit::compile<Caller>("caller", body)).second;
  }

  uint32_t width_;
  SamplingRoutines routines_;
  std::vector<std::pair<SampleOp, jit::Routine>> callers_;
};

}  // namespace weft::cpu::texture
