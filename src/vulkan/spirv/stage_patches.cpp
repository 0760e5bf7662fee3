// A packed patch is an array of Uint4 with the linked components of each control point in turn.
#include "vulkan/spirv/stage_patches.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "shader/primitives.h"
#include "vulkan/spirv/stage_io.h"

namespace weft::vulkan::spirv {
namespace {

constexpr uint32_t kMaxWords = 4 * shader::kMaxIoRegisters;
/// Of one vertex, on every GPU that has VK_EXT_transform_feedback.
constexpr uint32_t kMaxStreamedBytes = 512;

const Link& linkOf(const Stages& stages) { return stages.links.inputsOf(shader::Stage::Geometry); }

uint32_t pointCountOf(const Stages& stages) {
  if (!stages.desc.geometryShader) return stages.options.streamedPatchSize;
  return shader::vertexCountOf(stages.desc.geometryShader->program().geometry.inputPrimitive);
}

uint32_t wordsPerPoint(const Link& link) {
  uint32_t words = 0;
  for (const Varying& varying : link.varyings) words += varying.count;
  return words;
}

uint32_t vectorCount(const Stages& stages) {
  const uint32_t words = pointCountOf(stages) * wordsPerPoint(linkOf(stages));
  const uint32_t limit = std::min(kMaxWords, stages.options.maxGeometryInputs);
  if (words > limit)
    failNotImplemented(fmt::format(
        "reading or streaming out over {} components of an untessellated patch on this GPU", limit));
  return std::max((words + 3) / 4, 1U);
}

std::vector<uint32_t> makeShader(spv::ExecutionModel model, const std::function<void(Builder&)>& body) {
  Builder builder;
  builder.require(model == spv::ExecutionModelGeometry ? spv::CapabilityGeometry
                                                       : spv::CapabilityTessellation);
  const Id main = builder.newId();
  builder.define(main, [&] { body(builder); });
  return builder.finish(model, main);
}

}  // namespace

bool packsPatches(const core::GraphicsPipelineDesc& desc) {
  if (!desc.geometryShader) return false;
  const uint32_t count = shader::vertexCountOf(desc.geometryShader->program().geometry.inputPrimitive);
  return count == 5 || count > 6;
}

std::vector<uint32_t> packingHullShader(const Stages& stages) {
  return makeShader(spv::ExecutionModelTessellationControl, [&](Builder& builder) {
    const uint32_t count = pointCountOf(stages);
    builder.executionMode(spv::ExecutionModeOutputVertices, {count});
    const Varyings inputs(builder, linkOf(stages), spv::StorageClassInput, count);
    const Varyings outputs(builder, linkOf(stages), spv::StorageClassOutput, count);
    const Value point = builder.builtIn(spv::BuiltInInvocationId, kUint).load();
    outputs.store([&](uint32_t reg) { return inputs.loadOfVertex(reg, point); }, 0, point);
    const Pointer levels =
        builder.builtIn(spv::BuiltInTessLevelOuter, builder.arrayOf(kFloat, 4), spv::StorageClassOutput);
    builder.decorate(levels, spv::DecorationPatch);
    for (const uint32_t i : {0, 1}) levels[i].store(builder.constant(kFloat, 1));
  });
}

std::vector<uint32_t> packingDomainShader(const Stages& stages) {
  return makeShader(spv::ExecutionModelTessellationEvaluation, [&](Builder& builder) {
    builder.executionMode(spv::ExecutionModeIsolines);
    builder.executionMode(spv::ExecutionModeSpacingEqual);
    builder.executionMode(spv::ExecutionModeVertexOrderCw);
    const uint32_t vectors = vectorCount(stages);
    const Varyings inputs(builder, linkOf(stages), spv::StorageClassInput, pointCountOf(stages));
    std::vector<Value> words;
    for (uint32_t point = 0; point < pointCountOf(stages); ++point) {
      for (const auto& [varying, pointer] : inputs.variables()) {
        const Value value = pointer[point].load();
        for (uint32_t c = 0; c < varying->count; ++c) words.push_back(value[c]);
      }
    }
    words.resize(size_t{4} * vectors, builder.uint(0));
    const Pointer packed = builder.variable(builder.arrayOf(kUint4, vectors), spv::StorageClassOutput);
    builder.decorate(packed, spv::DecorationLocation, {0U});
    for (uint32_t i = 0; i < vectors; ++i) packed[i].store(join(std::span(words).subspan(size_t{4} * i, 4)));
  });
}

uint32_t streamedPatchSize(const core::GraphicsPipelineDesc& desc, core::Topology topology) {
  if (desc.hullShader || desc.geometryShader || desc.streamOutput.elements.empty()) return 0;
  const uint32_t count = core::controlPointCount(topology);
  return count > 3 ? count : 0;
}

std::vector<uint32_t> streamingGeometryShader(const Stages& stages) {
  const uint32_t count = pointCountOf(stages);
  const auto& strides = stages.desc.streamOutput.strides;
  if (count * std::reduce(strides.begin(), strides.end(), 0U) > kMaxStreamedBytes)
    failNotImplemented("streaming out patches of over 3 control points and over 512 bytes on a GPU");
  return makeShader(spv::ExecutionModelGeometry, [&](Builder& builder) {
    builder.executionMode(spv::ExecutionModeInputLines);
    builder.executionMode(spv::ExecutionModeOutputPoints);
    builder.executionMode(spv::ExecutionModeOutputVertices, {1U});
    builder.executionMode(spv::ExecutionModeInvocations, {1U});
    const PackedPatch patch(builder, stages);
    uint32_t word = 0;
    for (uint32_t point = 0; point < count; ++point) {
      for (const Varying& varying : linkOf(stages).varyings) {
        const uint32_t slot = varying.streamed->slot;
        const Value whole = patch.load(varying.reg, builder.uint(point));
        for (uint32_t c = 0; c < varying.count; ++c, ++word) {
          const Pointer output = builder.variable(kUint, spv::StorageClassOutput);
          builder.decorate(output, spv::DecorationLocation, {word / 4});
          builder.decorate(output, spv::DecorationComponent, {word % 4});
          streamOut(output, slot, point * strides[slot] + varying.streamedOffset() + c * sizeof(uint32_t),
                    count * strides[slot]);
          output.store(whole[varying.first + c]);
        }
      }
    }
    builder.emit(spv::OpEmitVertex);
  });
}

PackedPatch::PackedPatch(Builder& builder, const Stages& stages)
    : builder_(builder),
      link_(linkOf(stages)),
      pointCount_(pointCountOf(stages)),
      line_(builder.variable(builder.arrayOf(builder.arrayOf(kUint4, vectorCount(stages)), 2),
                             spv::StorageClassInput)) {
  builder.decorate(line_, spv::DecorationLocation, {0U});
}

Value PackedPatch::load(uint32_t reg, Value point) const {
  std::array<Value, 4> components;
  components.fill(builder_.uint(0));
  const Value start = min(point, pointCount_ - 1) * wordsPerPoint(link_);
  uint32_t skipped = 0;
  for (const Varying& varying : link_.varyings) {
    for (uint32_t c = 0; varying.reg == reg && c < varying.count; ++c) {
      const Value word = start + (skipped + c);
      components[varying.first + c] =
          builder_.compute(spv::OpVectorExtractDynamic, kUint, {line_[0][word >> 2].load(), word & 3});
    }
    skipped += varying.count;
  }
  return select(point < pointCount_, join(components), 0);
}

}  // namespace weft::vulkan::spirv
