// The order of a hull shader's phases, and what passes from each stage to the next.
#include "reference/tessellation_stages.h"

namespace weft::reference {

TessellationStages::TessellationStages(const core::DrawState& state, core::PipelineStatistics& statistics,
                                       Observer* observer)
    : hullShader_(state.bound(), shader::Stage::Hull, observer),
      domainShader_(state.bound(), shader::Stage::Domain, observer),
      statistics_(statistics) {
  for (const shader::HullPhase& phase : hullShader_.program.hullPhases)
    phases_.emplace_back(hullShader_.program, phase);
}

void TessellationStages::run(const Primitive& patch, const PrimitiveSink& next) {
  runHullShader(patch);
  pipeline::tessellate(hullShader_.program.tessellation, factors(), mesh_);
  runDomainShader(patch.id);

  std::array<IoRegisters, 3> corners;
  for (size_t first = 0; first < mesh_.indices.size(); first += mesh_.corners) {
    for (uint32_t i = 0; i < mesh_.corners; ++i) corners[i] = vertices_[mesh_.indices[first + i]];
    next({std::span(corners).first(mesh_.corners), patch.id});
  }
}

/// Control points pass through unless a phase makes them (§10.6). Each run of a fork or join phase adds to
/// the patch's constants.
void TessellationStages::runHullShader(const Primitive& patch) {
  ++statistics_.hullInvocations;
  const shader::Program& program = hullShader_.program;
  controlPoints_.assign(patch.vertices.begin(), patch.vertices.end());
  controlPoints_.resize(program.tessellation.outputControlPoints);
  constants_ = {};

  Invocation invocation = {
      .inputVertices = patch.vertices, .outputControlPoints = controlPoints_, .primitiveId = patch.id};
  for (size_t i = 0; i < phases_.size(); ++i) {
    const shader::HullPhase& phase = program.hullPhases[i];
    const bool perPoint = phase.kind == shader::HullPhase::Kind::ControlPoint;
    const uint32_t count = perPoint ? controlPoints_.size() : std::max(phase.instanceCount, 1U);
    invocation.patchConstants = perPoint ? nullptr : &constants_;
    for (invocation.instanceId = 0; invocation.instanceId < count; ++invocation.instanceId) {
      phases_[i].run(hullShader_.bindings, {&invocation, 1});
      if (!phase.outputs.empty())
        (perPoint ? controlPoints_[invocation.instanceId] : constants_) = invocation.outputs;
    }
  }
}

pipeline::TessellationFactors TessellationStages::factors() const {
  pipeline::TessellationFactors found;
  for (const shader::HullPhase& phase : hullShader_.program.hullPhases) {
    for (const IoComponent& output : declaredComponents(phase.outputs)) {
      if (output.systemValue >= shader::SystemValue::FirstTessFactor &&
          output.systemValue <= shader::SystemValue::LastTessFactor)
        pipeline::tessellationFactor(found, output.systemValue) = flushDenormal(output.valueIn(constants_));
    }
  }
  return found;
}

void TessellationStages::runDomainShader(uint32_t patchId) {
  const bool hasW = domainShader_.program.tessellation.domain == pipeline::kTriangleDomain;
  Invocation invocation = {
      .inputVertices = controlPoints_, .patchConstants = &constants_, .primitiveId = patchId};
  vertices_.clear();
  for (const auto& [u, v] : mesh_.points) {
    ++statistics_.domainInvocations;
    invocation.domainPoint = format::toTexel({u, v, hasW ? 1 - u - v : 0, 0});
    domainShader_.run({&invocation, 1});
    vertices_.push_back(invocation.outputs);
  }
}

}  // namespace weft::reference
