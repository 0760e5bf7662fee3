// For tests: runs one texture instruction on lanes held in memory.
#pragma once

#include <array>
#include <vector>

#include "cpu/jit/compiler.h"
#include "cpu/jit/float_mode.h"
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
    std::vector<uint32_t> in(kOperandWords * width_), out(4 * width_);
    const jit::FloatMode mode;
    for (size_t first = 0; first < lanes.size(); first += width_) {
      for (uint32_t lane = 0; lane < width_; ++lane) {
        const auto words = std::bit_cast<std::array<uint32_t, kOperandWords>>(lanes[first + lane]);
        for (uint32_t word = 0; word < kOperandWords; ++word) in[word * width_ + lane] = words[word];
      }
      entry(&site, in.data(), out.data());
      for (uint32_t i = 0; i < out.size(); ++i) results[first + i % width_][i / width_] = out[i];
    }
    return results;
  }

 private:
  static constexpr uint32_t kOperandWords = sizeof(Lane) / sizeof(uint32_t);
  using Caller = void(const SampleSite*, const uint32_t*, uint32_t*);

  const jit::Routine& callerOf(SampleOp op) {
    op.gatherChannel = 0;
    op.usedChannels = 0;
    for (const auto& [known, routine] : callers_) {
      if (known == op) return routine;
    }
    const auto body = [&](jit::Ptr<const SampleSite> site, jit::Ptr<const uint32_t> in,
                          jit::Ptr<uint32_t> out) {
      uint32_t word = 0;
      const auto read = [&]<typename T>(T& operand) { operand = as<T>((in + word++ * width_).load(width_)); };
      SampleOperands operands;
      for (auto& operand : operands.coordinates) read(operand);
      read(operands.lod);
      read(operands.reference);
      for (auto& operand : operands.ddx) read(operand);
      for (auto& operand : operands.ddy) read(operand);
      for (auto& operand : operands.offset) read(operand);
      const Color color = emitSample(op, site, operands, width_);
      for (uint32_t c = 0; c < color.size(); ++c) (out + c * width_).store(as<jit::UInt>(color[c]));
    };
    return callers_.emplace_back(op, jit::compile<Caller>("caller", body)).second;
  }

  uint32_t width_;
  SamplingRoutines routines_;
  std::vector<std::pair<SampleOp, jit::Routine>> callers_;
};

}  // namespace weft::cpu::texture
