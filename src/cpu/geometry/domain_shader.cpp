#include "cpu/geometry/domain_shader.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/hash.h"
#include "cpu/jit/control.h"
#include "cpu/timeout.h"

namespace weft::cpu {
namespace {

using namespace jit;
using shader::RegisterType;

struct DomainJob {
  const float* patch = nullptr;
  const float* points = nullptr;  ///< u and v of each, with kMaxWidth to spare.
  int32_t count = 0;
  uint32_t primitiveId = 0;
  float* records = nullptr;
};

/// Returns zero, or kTimedOut.
using DomainFunction = uint32_t(const StageBindings*, const DomainJob*);

/// Integer partitioning rounds factors up (§11.7.7), so those that round alike can share a pattern.
void roundUp(std::span<float> factors) {
  for (float& factor : factors) factor = factor > 0 ? std::ceil(factor) : 0;
}

}  // namespace

Routine compileDomainRoutine(const shader::Program& program, const PatchLayout& layout) {
  const uint32_t width = layout.constants.width;
  const uint32_t registers = recordRegisters(program);
  const bool hasW = program.tessellation.domain == pipeline::kTriangleDomain;
  return compile<DomainFunction>("domain", [&](Ptr<const StageBindings> bindings, Ptr<const DomainJob> job) {
    const Int count = job[&DomainJob::count].load();
    const Ptr<const float> patch = job[&DomainJob::patch].load();
    forLoop(0, count, static_cast<int32_t>(width), [&](Int first) {
      const Float pairs = (job[&DomainJob::points].load() + 2 * first).load(2 * width);
      const Float u = shuffle(pairs, pairs, width, [](int lane) { return 2 * lane; });
      const Float v = shuffle(pairs, pairs, width, [](int lane) { return 2 * lane + 1; });

      ShaderInputs inputs;
      inputs.active = first + laneIndices(width) < count;
      inputs.special[RegisterType::InputDomainPoint] = {u, v, hasW ? 1.0F - u - v : 0.0F};
      inputs.special[RegisterType::InputPrimitiveId] = {as<Float>(job[&DomainJob::primitiveId].load())};
      inputs.read = [&](const InputRead& read) {
        if (read.type != RegisterType::InputPatchConstant)
          return readOneLane(patch, layout.controlPoints, read);
        return readOneLane(patch + layout.controlPoints.words(), layout.constants, read);
      };
      const ShaderOutputs outputs = emitShader(program, bindings, inputs, width);
      returnIfTimedOut(outputs);
      storeOutputs(job[&DomainJob::records].load() + first * static_cast<int32_t>(4 * registers), outputs,
                   registers, width);
    });
    returnValues(std::array{UInt(0).handle()});
  });
}

PrimitiveList DomainShaderStage::run(const PatchRange& range, core::PipelineStatistics& statistics) {
  const StagedDraw& draw = *range.draw->staged;
  const TessellationState& state = *draw.state->tessellation;
  const uint32_t corners = std::min<uint32_t>(state.layout.outputPrimitive, pipeline::kClockwiseOutput);
  recordCount_ = 0;
  indices_.clear();
  ids_.clear();
  for (const Patch& patch : range.patches) {
    const pipeline::Tessellation& mesh = tessellate(state.layout, patch.factors);
    if (mesh.indices.empty()) continue;
    const size_t firstIndex = indices_.size();
    if (range.partCount == 1) {
      points_ = mesh.points;
      indices_.insert(indices_.end(), mesh.indices.begin(), mesh.indices.end());
    } else {
      takePart(mesh, range.part, range.partCount);
    }
    for (uint32_t& index : std::span(indices_).subspan(firstIndex)) index += recordCount_;
    ids_.resize(indices_.size() / corners, patch.id);
    if (!points_.empty()) shadePoints(draw, patch);
  }
  if (range.draw->counting) statistics.domainInvocations += recordCount_;
  return {records_.data(), state.recordWords, corners, indices_, ids_};
}

const pipeline::Tessellation& DomainShaderStage::tessellate(const shader::TessellationLayout& layout,
                                                            pipeline::TessellationFactors factors) {
  if (layout.partitioning == pipeline::kIntegerPartitioning) {
    roundUp(factors.edges);
    roundUp(factors.inside);
  }
  decltype(Pattern::key) key = {layout.domain, layout.partitioning, layout.outputPrimitive,
                                std::bit_cast<uint32_t>(layout.maxFactor.value_or(0))};
  std::ranges::copy(std::bit_cast<std::array<uint32_t, 6>>(factors), key.begin() + 4);
  Pattern& pattern = patterns_[hashBytes(std::as_bytes(std::span(key))).low % patterns_.size()];
  if (pattern.key != key) {
    pattern.key = {};
    pipeline::tessellate(layout, factors, pattern.mesh);
    pattern.key = key;
  }
  return pattern.mesh;
}

/// Appends the part's primitives, and lists just the points that they use.
void DomainShaderStage::takePart(const pipeline::Tessellation& mesh, uint32_t part, uint32_t partCount) {
  const size_t primitives = mesh.indices.size() / mesh.corners;
  const auto start = [&](size_t index) { return primitives * index / partCount * mesh.corners; };
  constexpr uint32_t kUnused = ~0U;
  const auto used = std::span(mesh.indices).first(start(part + 1)).subspan(start(part));
  if (places_.size() < mesh.points.size()) places_.resize(mesh.points.size(), kUnused);
  points_.clear();
  for (const uint16_t index : used) {
    if (places_[index] == kUnused) {
      places_[index] = points_.size();
      points_.push_back(mesh.points[index]);
    }
    indices_.push_back(places_[index]);
  }
  for (const uint16_t index : used) places_[index] = kUnused;
}

void DomainShaderStage::shadePoints(const StagedDraw& draw, const Patch& patch) {
  const uint32_t count = points_.size();
  const size_t words = draw.state->tessellation->recordWords;
  points_.resize(count + kMaxWidth, Point(points_.back()));
  if (const size_t needed = (recordCount_ + points_.size()) * words; records_.size() < needed)
    records_.resize(needed);
  const DomainJob job = {patch.words, points_.front().data(), static_cast<int32_t>(count), patch.id,
                         &records_[recordCount_ * words]};
  checkInTime(draw.domain.routine->entry<DomainFunction>()(&draw.domain.bindings, &job), draw.domain.bindings,
              "domain");
  recordCount_ += count;
}

}  // namespace weft::cpu
